//! Explains what an agent sees and hears, and what it does not.

use glam::Vec3;
use prowl_core::logic::Sense;
use prowl_core::perception::Sight;
use prowl_core::world::EntityRef;

use super::words::number;

pub(crate) fn of_hearing(agent: EntityRef) -> String {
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
    sentences.extend(super::squad::of_unreported(agent, other.id()));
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
