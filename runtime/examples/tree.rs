//! Using only a behavior tree, with no Prowl world. The game's own nodes access the game's data directly.

use prowl_runtime::brain::{Brain, Library};
use prowl_runtime::logic::{Clock, Context, Declaration, Host, Param, Registry, Status, Task};
use prowl_runtime::math::Random;
use prowl_runtime::project::Storage;

/// A tree in the editor's file format. `Storage::folder` reads such files from disk.
const TREE: &str = "(root: Selector(children: [
    r#game.HasAmmo(children: [r#game.Fire(burst: 3)]),
    Sequence(children: [Wait(seconds: 1), r#game.Reload()]),
]))";

#[derive(Default)]
struct Turret {
    ammo: u32,
    shots: u32,
}

/// The host, which defines the agent data that nodes can access.
struct Game;

impl Host for Game {
    type Agent<'a> = &'a mut Turret;
}

/// All turrets share one instance, so the number of shots left in a burst goes in `State`.
struct Fire {
    burst: u32,
}

impl Task<Game> for Fire {
    type State = u32;

    fn enter(&self, _: &mut Context<Game>) -> u32 {
        self.burst
    }

    fn tick(&self, left: &mut u32, cx: &mut Context<Game>) -> Status {
        if cx.agent.ammo == 0 || *left == 0 {
            return Status::Succeeded;
        }
        cx.agent.ammo -= 1;
        cx.agent.shots += 1;
        *left -= 1;
        Status::Running
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut registry = Registry::<Game>::without_world();
    registry.add_condition(Declaration::new("HasAmmo", "Whether it can fire."), |_| {
        |cx: &mut Context<Game>| cx.agent.ammo > 0
    });
    registry.add_simple_task(Declaration::new("Reload", "Fills the magazine."), |_| {
        |cx: &mut Context<Game>| {
            cx.agent.ammo = 6;
            Status::Succeeded
        }
    });
    let fire = Declaration::new("Fire", "Fires a burst.").param(Param::count("burst", 1, "How many shots.").fixed());
    registry.add_task(fire, |args| Fire { burst: args.fixed::<i64>("burst").unwrap_or(1) as u32 });

    // The library is compiled once. Each turret has only a brain, which is a blackboard and a few bytes.
    let library = Library::load(&Storage::memory([("turret.tree.ron", TREE.as_bytes())]), &registry)?;
    let mut brain = Brain::new(&library, library.first(), Random::new(7, 0)).ok_or("the tree cannot run")?;
    let mut turret = Turret::default();
    for tick in 0..40 {
        brain.think(&library, &mut turret, Clock { tick, rate: 10 });
    }
    println!("In four seconds the turret has fired {} shots.", turret.shots);
    assert_eq!(turret.shots, 12, "it empties two magazines");
    Ok(())
}
