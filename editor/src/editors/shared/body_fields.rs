//! The fields for movement, sight and hearing, which entities and archetypes share.

use prowl_core::brains::utility::Archetype;
use prowl_core::perception::{Hearing, Sight};
use prowl_nav::NavSettings;

use super::filter_fields;
use crate::session::Session;
use crate::widgets::{Form, Item, hint};

/// An entity's or an archetype's own.
pub struct Body<'a> {
    pub movement: &'a mut Option<NavSettings>,
    pub sight: &'a mut Option<Sight>,
    pub hearing: &'a mut Option<Hearing>,
}

/// `inherited` has what applies while a part is switched off, and is called `giver`.
pub fn show(form: &mut Form, body: Body, inherited: &Archetype, giver: &str, session: &Session) {
    let inherits = |form: &mut Form, does: bool, verb: &str| {
        if does {
            hint(form.ui, &format!("It {verb} as {giver} says. Tick this to differ."));
        }
    };
    movement(form, body.movement, inherited, session);
    inherits(form, body.movement.is_none() && inherited.movement.is_some(), "moves");
    sight(form, body.sight, inherited);
    inherits(form, body.sight.is_none() && inherited.sight.is_some(), "sees");
    hearing(form, body.hearing, inherited, body.sight.is_some() || inherited.sight.is_some());
    inherits(form, body.hearing.is_none() && inherited.hearing.is_some(), "hears");
}

fn movement(form: &mut Form, movement: &mut Option<NavSettings>, inherited: &Archetype, session: &Session) {
    let start = || inherited.movement.clone().unwrap_or_default();
    form.part("Movement", "Lets it find paths and walk them.", movement, start, |form, movement| {
        form.number("Speed", "Its full speed.", &mut movement.speed, "m/s", 0.0..=1000.0);
        form.number(
            "Acceleration",
            "How quickly it speeds up and slows down.",
            &mut movement.acceleration,
            "m/s²",
            0.01..=1e6,
        );
        form.number("Turn speed", "How quickly it turns.", &mut movement.turn_speed, "°/s", 0.0..=1e6);
        form.number(
            "Stop distance",
            "How near a goal counts as arriving.",
            &mut movement.stopping_distance,
            "m",
            0.0..=1000.0,
        );
        form.number(
            "Radius",
            "The radius of its body. Its distance from walls comes from the bake.",
            &mut movement.radius,
            "m",
            0.0..=1000.0,
        );
        form.number(
            "Re-path every",
            "How often it plans again while following something.",
            &mut movement.repath_interval,
            "s",
            0.0..=1000.0,
        );
        form.flag("Face forward", "It turns to face the way it walks.", &mut movement.face_movement);
        form.flag(
            "Avoids others",
            "It steps round other agents. They step round it either way.",
            &mut movement.avoidance,
        );
        form.number(
            "Weight",
            "Of two that meet, the heavier gives way less.",
            &mut movement.avoidance_weight,
            "",
            0.01..=1000.0,
        );
        let tip = "For a game that moves it by a capsule, centred on its position.";
        form.number_or("Capsule height", tip, &mut movement.capsule_height, 1.8, "m", 0.01..=1000.0);
        let (tip, usual) =
            ("From its feet up to its position, if not half its capsule.", movement.effective_feet_offset());
        form.number_or("Feet offset", tip, &mut movement.feet_offset, usual, "m", -1000.0..=1000.0);
        let profiles = session.level().into_iter().flat_map(|(_, level)| &level.profiles);
        let named = profiles.map(|profile| Item::new(Some(profile.name.clone()), &profile.name));
        let (items, missing) = (
            std::iter::once(Item::new(None, "Main")).chain(named).collect(),
            format!("{} (missing)", movement.profile.as_deref().unwrap_or_default()),
        );
        form.pick(
            "Navmesh",
            "The profile of the level whose navmesh it walks.",
            &mut movement.profile,
            items,
            &missing,
        );
        filter_fields::show(form, &mut movement.filter, &session.navigation().area_names(), "As the level says");
    });
}

fn sight(form: &mut Form, sight: &mut Option<Sight>, inherited: &Archetype) {
    let start = || inherited.sight.clone().unwrap_or_default();
    form.part("Sight", "Lets it notice targets, and remember them.", sight, start, |form, sight| {
        form.words("Looks for", "Entities with any of these tags are targets.", &mut sight.target_tags);
        form.number("Range", "How far away it notices a target.", &mut sight.range, "m", 0.0..=1e6);
        form.number(
            "Lose range",
            "How far away a target that is seen stays seen. Never less than the range.",
            &mut sight.lose_range,
            "m",
            0.0..=1e6,
        );
        form.number(
            "View angle",
            "The full angle of the view cone. 360° is all round.",
            &mut sight.angle,
            "°",
            0.0..=360.0,
        );
        form.number(
            "Memory",
            "How long it remembers a target that it no longer senses.",
            &mut sight.memory,
            "s",
            0.0..=1e6,
        );
        let tip = "How long it takes to notice someone at the far edge of its cone. It is quicker for the near and the central. 0 is at once.";
        form.number("Notice time", tip, &mut sight.notice_time, "s", 0.0..=1e6);
        if sight.notice_time > 0.0 {
            form.number("Calm time", "How long a nearly full suspicion takes to drain away.", &mut sight.calm_time, "s", 0.0..=1e6);
        }
        form.words("Blocked by", "The sight layers of the geometry that it cannot see through.", &mut sight.blocked_by);
        form.number("Eye height", "From its feet to its eyes.", &mut sight.eye_height, "m", 0.0..=1000.0);
        form.number(
            "Target height",
            "From a target's feet to the point that must be in view.",
            &mut sight.target_height,
            "m",
            0.0..=1000.0,
        );
        form.number("Look every", "The time between sight checks.", &mut sight.interval, "s", 0.0..=1000.0);
    });
}

fn hearing(form: &mut Form, hearing: &mut Option<Hearing>, inherited: &Archetype, has_sight: bool) {
    let start = || inherited.hearing.clone().unwrap_or_default();
    form.part("Hearing", "Lets it hear noises, and the targets that make them.", hearing, start, |form, hearing| {
        form.number("Hears within", "Beyond this it hears nothing, however loud.", &mut hearing.range, "m", 0.0..=1e6);
        form.number("Linger", "How long heard_noise and noise_position stay set.", &mut hearing.linger, "s", 0.0..=1e6);
        form.words("Ignores", "The kinds of noise that it pays no heed to, such as footsteps.", &mut hearing.ignores);
        if !has_sight {
            form.words("Listens for", "Entities with any of these tags are targets.", &mut hearing.target_tags);
            form.number(
                "Memory",
                "How long it remembers a target that it no longer hears.",
                &mut hearing.memory,
                "s",
                0.0..=1e6,
            );
        }
    });
}
