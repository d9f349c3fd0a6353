//! The guard sample with no window. The game moves the player, who hides and then steps in front of the guard. The
//! example fails unless the guard patrols, sees the player and chases it.
//!
//! A game would use `bevy::prelude::*` and `DefaultPlugins`, and let time pass by itself.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_app::{ScheduleRunnerPlugin, TaskPoolPlugin};
use bevy_asset::{AssetPlugin, AssetServer};
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use prowl_bevy::prelude::*;
use prowl_bevy::runtime::logic::Signal;

/// The time limit, in seconds of world time.
const PATIENCE: u64 = 30;

#[derive(Component)]
struct Guard;

#[derive(Component)]
struct Player;

/// How far the example has progressed.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
enum Act {
    #[default]
    Opening,
    Patrolling,
    PlayerInView,
    Seen,
    Chasing,
}

fn main() -> AppExit {
    let assets = AssetPlugin {
        file_path: concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets").to_owned(),
        watch_for_changes_override: Some(false),
        ..AssetPlugin::default()
    };
    App::new()
        .add_plugins((TaskPoolPlugin::default(), TimePlugin, TransformPlugin, assets))
        .add_plugins(ScheduleRunnerPlugin::run_loop(Duration::from_millis(1)))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_plugins(ProwlPlugin::default())
        .init_resource::<Act>()
        .add_systems(Startup, set_up)
        .add_systems(FixedUpdate, direct.after(ProwlSystems).run_if(resource_exists::<ProwlWorld>))
        .add_systems(Update, fail_on_error)
        .run()
}

fn set_up(assets: Res<AssetServer>, mut commands: Commands) {
    commands.insert_resource(ProwlLevel::new(assets.load("guard/prowl.ron")).with_seed(Seed(7)));
    commands.spawn((Player, ProwlEntity::named("Player"), MovedByGame, Transform::from_xyz(13.5, 0.0, -10.5)));
    commands.spawn((Guard, ProwlEntity::named("Guard"))).observe(follow_guard);
}

fn follow_guard(event: On<ProwlEvent>, player: Single<Entity, With<Player>>, mut act: ResMut<Act>) {
    let (next, news) = match (&event.kind, *act) {
        (EventKind::Brain(Signal::StateEntered(state)), Act::Opening) if &**state == "Patrol" => {
            (Act::Patrolling, "The guard sets out on patrol.")
        }
        (EventKind::TargetPerceived(_), Act::PlayerInView) if event.other == Some(*player) => {
            (Act::Seen, "The guard sees the player.")
        }
        (EventKind::Brain(Signal::StateEntered(state)), Act::Seen) if &**state == "Chase" => {
            (Act::Chasing, "The guard gives chase.")
        }
        _ => return,
    };
    println!("Tick {:>3}: {news}", event.tick);
    *act = next;
}

fn direct(
    guard: Single<&Transform, With<Guard>>,
    mut player: Single<&mut Transform, (With<Player>, Without<Guard>)>,
    world: Res<ProwlWorld>,
    mut act: ResMut<Act>,
    mut exit: MessageWriter<AppExit>,
) {
    let clock = world.clock();
    match *act {
        // Its route begins at x = -7.
        Act::Patrolling if guard.translation.x > -3.0 => {
            // Off the route, so that a guard who keeps patrolling never comes near.
            player.translation = guard.translation + guard.forward() * 7.0 + guard.right() * 4.0;
            println!("Tick {:>3}: The guard has walked 4 m, and the player steps out.", clock.tick);
            *act = Act::PlayerInView;
        }
        Act::Chasing if guard.translation.distance(player.translation) < 2.0 => {
            println!("Tick {:>3}: The guard has caught up.", clock.tick);
            exit.write(AppExit::Success);
        }
        _ if clock.tick > PATIENCE * u64::from(clock.rate) => {
            eprintln!("After {PATIENCE} s, the story has got no further than {:?}.", *act);
            exit.write(AppExit::error());
        }
        _ => {}
    }
}

fn fail_on_error(mut errors: MessageReader<ProwlError>, mut exit: MessageWriter<AppExit>) {
    for error in errors.read() {
        eprintln!("{error}");
        exit.write(AppExit::error());
    }
}
