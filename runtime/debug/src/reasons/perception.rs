//! Explains what an agent sees and hears, and what it does not.

use glam::Vec3;
use prowl_base::math::Pose;
use prowl_core::logic::Sense;
use prowl_core::perception::{Look, NoticedThing, Sight, SightZone};
use prowl_core::sim::senses::Medium;
use prowl_core::world::EntityRef;

use super::words::{number, tenths};

/// A muffled noise is named for at least this many seconds.
const RECENT: f32 = 10.0;

pub(crate) fn of_hearing(agent: EntityRef) -> String {
    let Some((senses, hearing)) = agent.data.body.senses.as_ref().zip(agent.hearing()) else {
        return format!("{} has no hearing.", agent.name());
    };
    let heard = senses.awareness.last_noise();
    let mut sentence = match senses.last_noise.point() {
        Some(at) => {
            let through = if heard.is_some_and(|heard| heard.is_muffled) { ", through a wall" } else { "" };
            format!("It heard a noise {} m away{through}.", number(at.distance(agent.feet().position)))
        }
        None => format!(
            "It has heard nothing in the last {} s, and hearing range is {} m.",
            number(hearing.linger),
            number(hearing.range)
        ),
    };
    sentence.extend(of_muffled_noise(agent).map(|muffled| format!(" {muffled}")));
    sentence
}

/// A recent noise that the agent would have heard in the open.
fn of_muffled_noise(agent: EntityRef) -> Option<String> {
    let (hearing, clock) = (agent.hearing()?, agent.world.clock());
    let noise = agent.awareness()?.sense_records.as_ref()?.muffled.as_ref()?;
    if clock.has_passed(hearing.linger.max(RECENT), noise.tick) {
        return None;
    }
    let surroundings = agent.world.view.surroundings();
    let wall = surroundings.wall_between(noise.position, noise.listener);
    let wall = wall.map_or("a door or an obstacle".to_owned(), |wall| surroundings.describe(wall.by));
    let kind = noise.kind.as_ref().map(|kind| format!(" ({kind})")).unwrap_or_default();
    Some(format!(
        "A noise{kind} {} s ago, {} m away, was muffled by {wall}: its reach of {} m is {} m through that, and no open way \
         is short enough.",
        tenths(clock.seconds_since(noise.tick + 1)),
        tenths(noise.position.distance(noise.listener)),
        tenths(noise.reach),
        tenths(noise.reach * hearing.through_walls),
    ))
}

/// What the agent has noticed, or why it has not.
pub(crate) fn of_noticing(agent: EntityRef) -> String {
    let world = agent.world;
    let Some(sight) = agent.sight() else { return format!("{} has no sight.", agent.name()) };
    let noticed = agent.awareness().map_or(&[][..], |awareness| awareness.noticed());
    let is_new = |other: &EntityRef| noticed.iter().all(|it| it.thing != NoticedThing::Entity(other.id()));
    let has_tag = |other: &EntityRef| {
        other.data.body.tags.iter().any(|tag| sight.notices.iter().any(|name| name == world.view.tags.name(tag.0)))
    };
    let distance = |other: &EntityRef| other.feet().position.distance(agent.feet().position);
    let others = world.entities().filter(|other| other.id() != agent.id()).filter(has_tag).filter(is_new);
    let unnoticed = others.min_by(|a, b| distance(a).total_cmp(&distance(b))).map(|other| {
        let sight = Sight { notice_time: 0.0, ..sight.clone() };
        format!("{} is {} m away{}.", other.name(), tenths(distance(&other)), why_unseen(other, agent, &sight))
    });
    let last = noticed.last().map(|last| {
        let name = match &last.thing {
            NoticedThing::Entity(entity) => world.name_of(*entity).map_or("a thing".to_owned(), ToString::to_string),
            NoticedThing::Door(name) => format!("the open door “{name}”"),
            _ => "a thing".to_owned(),
        };
        let ago = tenths(world.clock().seconds_since(last.tick + 1));
        format!("It noticed {name} {ago} s ago, and notices each thing once.")
    });
    let sentences = Vec::from_iter(last.into_iter().chain(unnoticed));
    if sentences.is_empty() { "It has seen nothing that is out of place.".to_owned() } else { sentences.join(" ") }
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
    let away = tenths(distance(&other));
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
    sentences.extend(of_muffled_noise(agent));
    sentences.extend(super::squad::of_unreported(agent, other.id()));
    sentences
}

/// The end of a sentence that says why the agent does not see `other`.
fn why_unseen(other: EntityRef, agent: EntityRef, sight: &Sight) -> String {
    let pose = agent.feet();
    let at = other.feet().position;
    let view = &agent.world.view;
    let look = Look {
        pose,
        target: at,
        own_height_scale: agent.data.body.eye_height_scale(),
        target_height_scale: other.data.body.height_scale(),
    };
    if sight.zone_of(&pose, at, false).is_none() {
        return why_in_no_zone(pose, at, sight);
    }
    let medium = Medium::Sight(&sight.blocked_by);
    let blockers =
        Vec::from_iter(sight.lines(&look).map(|[from, to]| view.surroundings().first_blocker(from, to, medium)));
    let Some(first) = blockers.first() else {
        let side = if at.y > pose.position.y { "above" } else { "below" };
        let rise = tenths((at.y - pose.position.y).abs());
        return format!(" and {rise} m {side} it, and it sees {}° up and down", number(sight.vertical_angle / 2.0));
    };
    if let Some(first) = first.filter(|_| blockers.iter().all(Option::is_some)) {
        let crouching = if other.is_crouching() { "crouching " } else { "" };
        return format!(", {crouching}behind {}", view.surroundings().describe(first.by));
    }
    let awareness = agent.awareness().map_or(0.0, |awareness| awareness.level_of(other.id()));
    let has_meter = sight.notice_time > 0.0 && awareness < 1.0;
    let shadow = view.shadow_at(at).filter(|_| sight.zone_of(&pose, at, false) != Some(SightZone::Near));
    let mut words = match shadow {
        Some(shadow) if !has_meter && !sight.is_near_enough_in_shadow(&pose, at, shadow.visibility) => {
            let range = tenths(sight.range * shadow.visibility);
            return format!(", in the shadow “{}”, where it is noticed only within {range} m", shadow.name);
        }
        Some(shadow) => {
            format!(", in the shadow “{}” with a visibility of {},", shadow.name, number(shadow.visibility))
        }
        None => String::new(),
    };
    if has_meter && shadow.is_some_and(|shadow| shadow.visibility == 0.0) {
        words += " and cannot be seen there";
    } else if has_meter && other.data.body.visibility == 0.0 {
        return ", with a visibility of 0".to_owned();
    } else if awareness > 0.0 && awareness < 1.0 {
        let partly = if blockers.iter().any(Option::is_some) { "partly " } else { "" };
        words += &format!(" and {partly}in view, and is {:.0}% of the way to being noticed", awareness * 100.0);
    } else {
        words += &format!(" and has just come into view, and it looks every {} s", number(sight.interval));
    }
    words
}

fn why_in_no_zone(pose: Pose, at: Vec3, sight: &Sight) -> String {
    let extents = SightZone::ALL.map(|zone| sight.extent_of(zone));
    let in_range = extents.into_iter().filter(|&(range, _)| range > 0.0 && pose.position.distance(at) <= range);
    let Some(angle) = in_range.map(|(_, angle)| angle).reduce(f32::max) else {
        return format!(" and sight range is {} m", number(sight.range));
    };
    let aside = pose.degrees_to(at);
    if sight.peripheral_range > 0.0 && aside <= sight.peripheral_angle / 2.0 {
        return format!(" and {aside:.0}° to the side, where it sees only {} m far", number(sight.peripheral_range));
    }
    format!(" and {aside:.0}° to the side, and it sees {}° to each side", number(angle / 2.0))
}
