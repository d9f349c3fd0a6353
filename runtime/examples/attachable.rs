//! A game with no window that the editor can attach to. It runs the guard sample, or a project, until you stop it.
//!
//! `cargo run -p prowl-runtime --features link --example attachable [PORT [PROJECT]]`, and then `prowl attach`.

use std::time::Duration;

use prowl_runtime::link::{DEFAULT_PORT, DebugLink};
use prowl_runtime::logic::{Registry, Signal};
use prowl_runtime::project::Storage;
use prowl_runtime::{EventKind, Project, Seed, World};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut args = std::env::args().skip(1);
    let mut link = DebugLink::listen(args.next().map_or(Ok(DEFAULT_PORT), |port| port.parse())?)?;
    let files = args.next().map_or_else(|| Storage::memory(prowl_samples::GUARD.files()), Storage::folder);
    let project = Project::from_storage(files, Registry::standard())?;
    let mut world = World::new(&project, project.find_level(None)?.as_str(), Seed(7))?;
    println!("Listening on {}", link.address());

    loop {
        link.step(&mut world);
        if let Some(reason) = link.take_closure() {
            println!("Link closed. {reason}");
        }
        for event in world.events() {
            let (Some(name), EventKind::Brain(signal)) = (world.name_of(event.agent), &event.kind) else { continue };
            match signal {
                Signal::StateEntered(state) => println!("{:.1} s: {name} enters {state}", world.clock().seconds()),
                Signal::Logged(text) => println!("{:.1} s: {name} logs {text}", world.clock().seconds()),
                _ => {}
            }
        }
        std::thread::sleep(Duration::from_secs(1) / world.clock().rate);
    }
}
