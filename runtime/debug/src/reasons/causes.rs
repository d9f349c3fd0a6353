//! Explains a key's value or a failed move: by perception, by navigation, or because nothing writes the key.

use glam::Vec3;
use prowl_core::logic::{Comparison, Key, KeyDeclaration, Reading, Sense, Value, did_you_mean};
use prowl_core::perception::Sight;
use prowl_core::tactics::TrackerState;
use prowl_core::world::EntityRef;
use prowl_nav::{Changes, DEFAULT_SNAP_RANGE, NavMesh, PathTest, Volume};

use super::Reason;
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

fn of_hearing(agent: EntityRef) -> String {
    let Some((senses, hearing)) = agent.data.body.senses.as_ref().zip(agent.hearing()) else {
        return format!("{} has no hearing.", agent.name());
    };
    match senses.last_noise.point() {
        Some(at) => format!("It heard a noise {} m away.", number(at.distance(agent.feet().position))),
        None => format!(
            "It has heard nothing in the last {} s, and hearing range is {} m.",
            number(hearing.linger),
            number(hearing.range)
        ),
    }
}

/// Sentences on what the agent senses of its target. With no target, they are about the nearest entity that it looks
/// for.
pub(crate) fn of_perception(agent: EntityRef) -> Vec<String> {
    let world = agent.world;
    let here = agent.feet().position;
    let Some(senses) = &agent.data.body.senses else {
        return vec![format!("{} has neither sight nor hearing.", agent.name())];
    };
    let mut sentences = Vec::new();
    let known = senses.awareness.current();
    let is_wanted = |other: &EntityRef| {
        other.id() != agent.id() && other.data.body.tags.iter().any(|tag| senses.target_tags.contains(tag))
    };
    let distance = |other: &EntityRef| other.feet().position.distance(here);
    let nearest = || world.entities().filter(is_wanted).min_by(|a, b| distance(a).total_cmp(&distance(b)));
    let Some(other) = known.and_then(|target| world.entity(target.entity)).or_else(nearest) else {
        let tags = Vec::from_iter(senses.target_tags.iter().map(|tag| format!("`{}`", world.view.tags.name(tag.0))));
        return vec![if tags.is_empty() {
            "It looks for no tag.".to_owned()
        } else {
            format!("No entity has the tag {}, which it looks for.", tags.join(" or "))
        }];
    };
    let name = other.name();
    let away = number((distance(&other) * 10.0).round() / 10.0);
    if known.is_some_and(|target| target.visible) {
        return vec![format!("{name} is in sight, {away} m away.")];
    } else if let Some(target) = known {
        let how = match target.sense {
            Sense::Sight => "It last saw",
            Sense::Hearing => "It last heard",
            Sense::Damage => "It was last hurt by",
            Sense::Squad => "Its squad last reported",
            _ => "It last sensed",
        };
        let ago = number(world.clock().seconds_since(target.sensed_at + 1));
        let memory = number(senses.memory());
        sentences.push(format!("{how} {name} {ago} s ago, and it remembers for {memory} s."));
    }
    sentences.push(match &senses.sight {
        Some(sight) => format!("{name} is {away} m away{}.", why_unseen(other, agent, sight)),
        None => format!("{name} is {away} m away, and {} has no sight.", agent.name()),
    });
    sentences
}

/// The end of a sentence that says why the agent does not see `other`.
fn why_unseen(other: EntityRef, agent: EntityRef, sight: &Sight) -> String {
    let pose = agent.feet();
    let at = other.feet().position;
    let stage = agent.world.stage();
    let eye = pose.position + Vec3::Y * sight.eye_height;
    let aim = at + Vec3::Y * sight.target_height;
    let level = agent.awareness().map_or(0.0, |awareness| awareness.level_of(other.id()));
    if pose.position.distance(at) > sight.range {
        format!(" and sight range is {} m", number(sight.range))
    } else if sight.angle < 360.0 && pose.degrees_to(at) > sight.angle / 2.0 {
        format!(" and {:.0}° to the side, and it sees {}° to each side", pose.degrees_to(at), number(sight.angle / 2.0))
    } else if let Some(hit) = stage.rays().first_hit_on(eye, aim, &sight.blocked_by) {
        format!(", behind “{}”", stage.geometry().name_at(hit.triangle))
    } else if other.data.body.visibility == 0.0 && sight.notice_time > 0.0 {
        ", with a visibility of 0".to_owned()
    } else if level > 0.0 && level < 1.0 {
        format!(" and in view, and is {:.0}% of the way to being noticed", level * 100.0)
    } else {
        format!(" and has just come into view, and it looks every {} s", number(sight.interval))
    }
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
    let has_path =
        |mesh: &NavMesh| mesh.query(&nav.settings.filter).path_exists(here, goal, PathTest::Exact) == Ok(true);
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
    } else if mesh.query(&Default::default()).path_exists(here, goal, PathTest::Exact) == Ok(true) {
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
