//! A Prowl world inside a game. The game does the movement and the ray casts, plays animations, and saves.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use prowl_runtime::logic::{Context, Declaration, EntityId, Registry, Status};
use prowl_runtime::math::Pose;
use prowl_runtime::nav::Mover;
use prowl_runtime::project::Storage;
use prowl_runtime::sim::{RequestId, RequestKind, Sim};
use prowl_runtime::{EventKind, Input, Project, Seed, Vec3, World};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const SWING_SECONDS: f32 = 0.5;

/// The game's own state. Nodes and ray casts can access it from several threads.
#[derive(Default)]
struct Shared {
    is_smoke_gone: AtomicBool,
    wounds: AtomicU32,
}

/// The game's side of an agent: a character controller and an animator.
#[derive(Clone)]
struct Character {
    id: EntityId,
    position: Vec3,
    /// The request for the animation that is playing, and the tick on which it ends.
    animation: Option<(RequestId, u64)>,
}

fn load_world(shared: &Arc<Shared>) -> Outcome<World> {
    let mut registry = Registry::standard();
    let node_state = shared.clone();
    let ray_state = shared.clone();
    registry.add_simple_task(Declaration::new("Hit", "Hurts the player."), move |_| {
        let shared = node_state.clone();
        move |_: &mut Context<Sim>| {
            shared.wounds.fetch_add(1, Relaxed);
            Status::Succeeded
        }
    });
    // Load from bytes, as from a pack file. `Storage::folder` reads the files from disk instead.
    let files = Storage::memory([
        ("prowl.ron", &include_bytes!("ai/prowl.ron")[..]),
        ("yard.level.ron", include_bytes!("ai/yard.level.ron")),
        ("brute.prefab.ron", include_bytes!("ai/brute.prefab.ron")),
        ("brute.tree.ron", include_bytes!("ai/brute.tree.ron")),
    ]);
    let mut world = World::new(&Project::from_storage(files, registry)?, "yard", Seed(7))?;
    world.set_ray_cast(Some(Arc::new(move |_from, _to, _layers| ray_state.is_smoke_gone.load(Relaxed))));
    world.send(Input::ExpectAnswers(true))?;
    Ok(world)
}

fn play(world: &mut World, brute: &mut Character, seconds: f32) -> Outcome<()> {
    for _ in 0..world.clock().ticks_in(seconds) {
        world.step();
        let clock = world.clock();
        for event in world.events().iter().filter(|event| event.agent == brute.id) {
            match &event.kind {
                EventKind::TargetPerceived(_) => println!("{:.2} s: the brute sees the player", clock.seconds()),
                EventKind::Request(request, RequestKind::Animation, name) => {
                    println!("{:.2} s: it plays {name}", clock.seconds());
                    brute.animation = Some((*request, clock.after(SWING_SECONDS)));
                }
                EventKind::RequestCancelled(_) => brute.animation = None,
                _ => {}
            }
        }
        if let Some((request, _)) = brute.animation.take_if(|(_, end)| clock.tick >= *end) {
            world.send(Input::Answer(brute.id, request, true))?;
        }

        // Prowl gives the desired velocity. The game moves the character, and reports its new position.
        let agent = world.entity(brute.id).ok_or("the brute is gone")?;
        brute.position += agent.nav().map_or(Vec3::ZERO, |nav| nav.desired_velocity()) / clock.rate as f32;
        world.send(Input::Place(brute.id, Pose { position: brute.position, ..agent.pose() }))?;
    }
    Ok(())
}

fn main() -> Outcome<()> {
    let shared = Arc::new(Shared::default());
    let mut world = load_world(&shared)?;
    let position = Vec3::new(0.0, 0.0, 4.0);
    let mut brute = Character { id: world.spawn("brute", position)?, position, animation: None };
    world.send(Input::SetMover(brute.id, Mover::Game))?;

    play(&mut world, &mut brute, 2.0)?;
    assert_eq!(brute.position, position, "it sees nothing through the game's smoke");
    shared.is_smoke_gone.store(true, Relaxed);
    play(&mut world, &mut brute, 1.0)?;

    // Save in the middle of the chase, and keep playing.
    let save = world.snapshot();
    let mut saved_brute = brute.clone();
    play(&mut world, &mut brute, 4.0)?;
    assert!(shared.wounds.load(Relaxed) > 0, "it has caught the player");

    println!("Loading a save of {} bytes.", save.len());
    let mut loaded = load_world(&shared)?;
    loaded.restore(&save)?;
    play(&mut loaded, &mut saved_brute, 4.0)?;
    assert_eq!(loaded.hash(), world.hash(), "the loaded game goes exactly the same way");
    Ok(())
}
