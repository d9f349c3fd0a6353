//! Explains a key's value or a failed move: by perception, by navigation, or because nothing writes the key.

use glam::Vec3;
use prowl_core::logic::{Comparison, Key, KeyDeclaration, Reading, SenseKey, Value, did_you_mean};
use prowl_core::tactics::TrackerState;
use prowl_core::world::EntityRef;
use prowl_nav::{Changes, DEFAULT_SNAP_RANGE, NavMesh, PathTest, Volume};

use super::Reason;
use super::perception::{of_hearing, of_noticing, of_perception};
use super::words::{number, point, shown};

const TARGET_KEYS: [Key; 8] = [
    Key::TARGET,
    Key::HAS_TARGET,
    Key::TARGET_VISIBLE,
    Key::TARGET_POSITION,
    Key::TARGET_DISTANCE,
    Key::TARGET_CONFIDENCE,
    Key::TARGET_AGE,
    Key::TARGET_AWARENESS,
];
/// Meters within which the nearest floor is looked for.
const FAR: f32 = 1000.0;
/// At most this many disabled links, and this many obstacles, are tried as the cause of a blocked path.
const MAX_TRIED: usize = 16;

pub(crate) fn of_reading(reading: &Reading, agent: EntityRef) -> Reason {
    let world = agent.world;
    let names = &world.view.names;
    let key = format!("`{}`", names.key_name(reading.key));
    let (key, causes) = match &reading.of {
        None => (key, of_key(reading.key, agent)),
        Some((_, Some(owner @ Value::Entity(_)))) => (format!("{key} of {}", shown(Some(owner), world)), Vec::new()),
        Some((owner, _)) => return of_unset(*owner, agent),
    };
    let value = shown(reading.value.as_ref(), world);
    let operand = shown(reading.operand.0.as_ref(), world);
    let operand = reading.operand.1.map_or(operand.clone(), |key| format!("`{}` ({operand})", names.key_name(key)));
    let relation = reading.comparison.to_string();
    let clause = match (reading.comparison, reading.holds) {
        (Comparison::IsSet, true) | (Comparison::IsNotSet, false) => format!("{key} is set"),
        (Comparison::IsSet | Comparison::IsNotSet, _) => format!("{key} is not set"),
        (Comparison::Equal, true) => format!("{key} is {operand}"),
        (Comparison::NotEqual, false) => format!("{key} is {value}, and must not be"),
        (_, true) => format!("{key} is {value}, which {relation} {operand}"),
        (_, false) => format!("{key} is {value}, and must be{} {operand}", relation.trim_start_matches("is")),
    };
    Reason { clause, causes }
}

pub(crate) fn of_unset(key: Key, agent: EntityRef) -> Reason {
    Reason { clause: format!("`{}` is not set", agent.world.view.names.key_name(key)), causes: of_key(key, agent) }
}

/// Sentences that say where a key's value comes from.
pub(crate) fn of_key(key: Key, agent: EntityRef) -> Vec<String> {
    let world = agent.world;
    let names = &world.view.names;
    let name = names.key_name(key);
    let settings = world.assets.settings();
    if TARGET_KEYS.contains(&key) {
        return of_perception(agent);
    } else if [Key::HEARD_NOISE, Key::NOISE_POSITION].contains(&key) {
        return vec![of_hearing(agent)];
    }
    match world.view.project_names.sense_keys.find(key) {
        Some(SenseKey::NoiseKind | SenseKey::NoiseLoudness | SenseKey::NoiseMaker) => return vec![of_hearing(agent)],
        Some(SenseKey::NoticedPosition | SenseKey::NoticedEntity | SenseKey::NoticedDoor) => {
            return vec![of_noticing(agent)];
        }
        None => {}
    }
    let mut origins = agent.data.trees(world.library()).flat_map(|(_, tree, _)| &tree.origins);
    if let Some(writer) = origins.find(|origin| origin.perceives && origin.keys.contains(&(key, true))) {
        let search = agent.tracker().filter(|it| it.state() != TrackerState::Engaged);
        return std::iter::once(format!("{} writes that key from what the agent senses.", writer.title))
            .chain(search.map(|it| format!("Its search time is {} s.", number(it.search_time))))
            .chain(of_perception(agent))
            .collect();
    }
    let built_in = Vec::from_iter(KeyDeclaration::built_in().map(|key| key.name));
    let is_supplied = settings.keys.iter().any(|it| it.name == name && it.from_game);
    if is_supplied
        || built_in.iter().any(|it| it == name)
        || world.logic.written.contains(&key)
        || settings.damage_key == name
    {
        if is_supplied && agent.key(name).is_none() {
            return vec!["The game should write that key, and has not.".to_owned()];
        }
        return Vec::new();
    }
    let written = world.logic.written.iter().map(|&key| names.key_name(key)).chain(built_in.iter().map(String::as_str));
    let declared = settings.keys.iter().map(|key| key.name.as_str());
    let hint = did_you_mean(name, written.chain(declared).filter(|other| *other != name)).unwrap_or_default();
    vec![format!("No logic writes `{name}`.{hint}")]
}

/// Why the agent cannot walk to a point. `None` if it can.
pub(crate) fn of_path_to(goal: Vec3, agent: EntityRef) -> Option<String> {
    let body = &agent.data.body;
    let world = agent.world;
    let here = agent.feet().position;
    let Some(nav) = agent.nav() else { return Some(format!("{} has no movement.", agent.name())) };
    let mesh = world.stage().mesh(body.profile())?;
    if nav.is_trapped() {
        let enabled = world.obstacles().filter(|(.., blocks)| *blocks);
        let gap = |volume: &Volume| volume.position.distance(here) - volume.size().length() / 2.0;
        let (name, ..) = enabled.min_by(|a, b| gap(&a.1).total_cmp(&gap(&b.1)))?;
        return Some(format!("{} is trapped: the obstacle “{name}” covers it, and there is no way out.", agent.name()));
    }
    let has_path = |mesh: &NavMesh| nav.query(mesh).path_exists(here, goal, PathTest::Exact) == Ok(true);
    let gap =
        |at: Vec3| mesh.closest_point(at, FAR).ok().flatten().map_or(f32::MAX, |floor| floor.position.distance(at));
    if has_path(mesh) {
        if mesh.has_floor_for(goal) {
            return None;
        }
        let goal = point(goal);
        return Some(format!("Its goal {goal} is not on the floor, so it must come within range in a straight line."));
    } else if gap(here) > DEFAULT_SNAP_RANGE {
        return Some(format!(
            "{} stands off the navmesh, {} m from the nearest floor.",
            agent.name(),
            number(gap(here))
        ));
    }
    if let Some(cause) = super::doors::of_locked_door(goal, agent) {
        return Some(cause);
    }
    let goal_text = point(goal);
    let blocking = Vec::from_iter(world.obstacles().filter(|(.., blocks)| *blocks));
    let has_path_after = |change: &dyn Fn(&mut Changes) -> bool| {
        let mut mesh = mesh.clone();
        mesh.change(change) && has_path(&mesh)
    };
    let remove_all =
        |changes: &mut Changes| blocking.iter().filter(|(name, ..)| changes.remove_obstacle(name)).count() > 0;
    let closed = Vec::from_iter(mesh.links().filter(|(link, _)| !link.enabled).map(|(link, _)| link.name.as_str()));
    let with_link = |name: &str| has_path_after(&|changes| changes.set_link_enabled(name, true));
    Some(if let Some(link) = closed.iter().take(MAX_TRIED).find(|name| with_link(name)) {
        format!("The link “{link}” on the way to {goal_text} is switched off.")
    } else if has_path_after(&remove_all) {
        match blocking
            .iter()
            .take(MAX_TRIED)
            .find(|(name, ..)| has_path_after(&|changes| changes.remove_obstacle(name)))
        {
            Some((name, ..)) => format!("The obstacle “{name}” blocks the way to {goal_text}."),
            None => format!("Obstacles block the way to {goal_text}."),
        }
    } else if gap(goal) > DEFAULT_SNAP_RANGE {
        format!("Its goal {goal_text} is off the navmesh, {} m from the nearest floor.", number(gap(goal)))
    } else if mesh.query(&Default::default()).with_keys(nav.keys).path_exists(here, goal, PathTest::Exact) == Ok(true) {
        match world.added_areas().take(MAX_TRIED).find(|(name, _)| has_path_after(&|changes| changes.remove_area(name)))
        {
            Some((name, area)) => {
                format!("The area “{name}” is on every way to {goal_text}, and its filter forbids {}.", area.area)
            }
            None => format!("Its filter forbids an area or a link on every way to {goal_text}."),
        }
    } else {
        format!("No floor or link connects its position to its goal {goal_text}.")
    })
}
