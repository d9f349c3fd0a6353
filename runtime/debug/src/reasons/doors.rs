//! Doors as the cause of a failed or a delayed move.

use glam::Vec3;
use prowl_core::places::Door;
use prowl_core::sim::doors::DoorState;
use prowl_core::world::EntityRef;
use prowl_nav::{KeyRing, Path, PathStatus};

use super::words::point;

/// Names the first door that is locked against the agent, if it could walk to a point with every key.
pub(super) fn of_locked_door(goal: Vec3, agent: EntityRef) -> Option<String> {
    let world = agent.world;
    let is_barred = |door: &&DoorState| door.is_locked() && !door.is_passable() && !agent.has_key_to(door.name());
    let barred = Vec::from_iter(world.doors().filter(is_barred));
    if barred.is_empty() {
        return None;
    }
    let mesh = world.stage().mesh(agent.data.body.profile())?;
    let mut path = Path::default();
    agent.nav()?.query(mesh).with_keys(KeyRing::MASTER).find_path(agent.feet().position, goal, &mut path).ok()?;
    if path.status() != PathStatus::Complete {
        return None;
    }
    let mut legs = path.corners().zip(path.corners().skip(1));
    let door = legs.find_map(|(from, to)| {
        let on_leg = barred.iter().filter(|door| door.is_passed_by(from, to));
        on_leg.min_by(|a, b| a.distance_to(from).total_cmp(&b.distance_to(from)))
    })?;
    let (name, goal) = (door.name(), point(goal));
    Some(match keys_of(door.definition()) {
        Some(keys) => {
            format!("The door “{name}” on the way to {goal} is locked, and {} lacks its key: {keys}.", agent.name())
        }
        None => format!("The door “{name}” on the way to {goal} is locked, and no team or tag has its key."),
    })
}

/// Why the agent cannot work the door with this name by hand, or else the door beside it.
pub(crate) fn of_missing_key(name: Option<&str>, agent: EntityRef) -> Option<String> {
    let here = agent.feet().position;
    let nearest = || agent.world.doors().min_by(|a, b| a.distance_to(here).total_cmp(&b.distance_to(here)));
    let door =
        name.map_or_else(nearest, |name| agent.world.door(name)).filter(|door| !agent.has_key_to(door.name()))?;
    let state = if door.is_locked() { "is locked" } else { "needs a key to be locked" };
    let keys = keys_of(door.definition()).map(|keys| format!(": {keys}")).unwrap_or_default();
    Some(format!("the door “{}” {state}, and {} lacks its key{keys}", door.name(), agent.name()))
}

fn keys_of(door: &Door) -> Option<String> {
    let tags = door.key_tags.iter().map(|tag| format!("the tag `{tag}`"));
    let keys = Vec::from_iter(tags.chain(door.key_teams.iter().map(|team| format!("team {team}"))));
    if keys.is_empty() { None } else { Some(keys.join(" or ")) }
}

pub(super) fn of_door_at_hand(agent: EntityRef) -> Option<String> {
    let door = agent.waiting_at_door()?;
    let game = if door.awaits_game() { " The game has not answered the request to open it." } else { "" };
    Some(format!("{} is waiting for the door “{}” to open.{game}", agent.name(), door.name()))
}
