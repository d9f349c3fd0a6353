//! The fields for movement and sight, which entities and archetypes share.

use prowl_runtime::nav::NavSettings;
use prowl_runtime::perception::Sight;

use crate::widgets::{Form, hint};

/// `inherited` is what applies while a part is switched off, and comes from `giver`.
pub fn show(
    form: &mut Form,
    movement: &mut Option<NavSettings>,
    sight: &mut Option<Sight>,
    inherited: (Option<NavSettings>, Option<Sight>),
    giver: &str,
) {
    let start = || inherited.0.unwrap_or_default();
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
    });
    if movement.is_none() && inherited.0.is_some() {
        hint(form.ui, &format!("It moves as {giver} says. Tick this to differ."));
    }

    let start = || inherited.1.clone().unwrap_or_default();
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
            "How long it remembers a target that is out of sight.",
            &mut sight.memory,
            "s",
            0.0..=1e6,
        );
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
    if sight.is_none() && inherited.1.is_some() {
        hint(form.ui, &format!("It sees as {giver} says. Tick this to differ."));
    }
}
