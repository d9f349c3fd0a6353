//! The fields for movement, sight and hearing, which entities and archetypes share.

use prowl_core::brains::utility::Archetype;
use prowl_core::perception::{Hearing, Sight};
use prowl_nav::NavSettings;

use super::filter_fields;
use crate::session::Session;
use crate::widgets::{Form, Item, hint};

/// The movement and senses of an entity or an archetype.
pub struct Body<'a> {
    pub movement: &'a mut Option<NavSettings>,
    pub sight: &'a mut Option<Sight>,
    pub hearing: &'a mut Option<Hearing>,
}

/// A part that is switched off comes from `inherited`. `source_name` is how hints refer to that archetype.
pub fn show(form: &mut Form, body: Body, inherited: &Archetype, source_name: &str, session: &Session) {
    let inherits = |form: &mut Form, is_inherited: bool, part: &str| {
        if is_inherited {
            hint(form.ui, &format!("{part} is inherited from {source_name}. Check the box to override it."));
        }
    };
    movement(form, body.movement, inherited, session);
    inherits(form, body.movement.is_none() && inherited.movement.is_some(), "Movement");
    sight(form, body.sight, inherited);
    inherits(form, body.sight.is_none() && inherited.sight.is_some(), "Sight");
    hearing(form, body.hearing, inherited, body.sight.is_some() || inherited.sight.is_some());
    inherits(form, body.hearing.is_none() && inherited.hearing.is_some(), "Hearing");
}

fn movement(form: &mut Form, movement: &mut Option<NavSettings>, inherited: &Archetype, session: &Session) {
    let start = || inherited.movement.clone().unwrap_or_default();
    form.part("Movement", "Adds a nav agent, which finds and follows paths.", movement, start, |form, movement| {
        form.number("Speed", "The maximum speed.", &mut movement.speed, "m/s", 0.0..=1000.0);
        form.number(
            "Acceleration",
            "How quickly the agent speeds up and slows down.",
            &mut movement.acceleration,
            "m/s²",
            0.01..=1e6,
        );
        form.number("Turn speed", "How quickly the agent turns.", &mut movement.turn_speed, "°/s", 0.0..=1e6);
        form.number(
            "Stop distance",
            "The agent has arrived when it is this close to its goal.",
            &mut movement.stopping_distance,
            "m",
            0.0..=1000.0,
        );
        form.number(
            "Radius",
            "The agent's radius for avoiding other agents. The bake sets its distance from walls.",
            &mut movement.radius,
            "m",
            0.0..=1000.0,
        );
        form.number(
            "Re-path every",
            "The time between path searches while the agent follows something.",
            &mut movement.repath_interval,
            "s",
            0.0..=1000.0,
        );
        form.flag(
            "Face forward",
            "The agent turns to face the direction that it moves in.",
            &mut movement.face_movement,
        );
        form.flag(
            "Avoids others",
            "The agent steers around other agents. Others steer around it even if this is off.",
            &mut movement.avoidance,
        );
        form.number(
            "Weight",
            "Avoidance priority. When two agents meet, the one with more weight yields less.",
            &mut movement.avoidance_weight,
            "",
            0.01..=1000.0,
        );
        let tip = "Set this if your game moves the agent with a capsule that is centered on its position.";
        form.number_or("Capsule height", tip, &mut movement.capsule_height, 1.8, "m", 0.01..=1000.0);
        let tip = "The height of the agent's position above its feet. The default is half the capsule height.";
        let usual = movement.effective_feet_offset();
        form.number_or("Feet offset", tip, &mut movement.feet_offset, usual, "m", -1000.0..=1000.0);
        let profiles = session.level().into_iter().flat_map(|(_, level)| &level.profiles);
        let named = profiles.map(|profile| Item::new(Some(profile.name.clone()), &profile.name));
        let items = std::iter::once(Item::new(None, "Main")).chain(named).collect();
        let missing = format!("{} (missing)", movement.profile.as_deref().unwrap_or_default());
        form.pick(
            "Navmesh",
            "The level's navmesh profile that this agent uses.",
            &mut movement.profile,
            items,
            &missing,
        );
        filter_fields::show(form, &mut movement.filter, &session.navigation().area_names(), "Use the level's setting");
    });
}

fn sight(form: &mut Form, sight: &mut Option<Sight>, inherited: &Archetype) {
    let start = || inherited.sight.clone().unwrap_or_default();
    form.part("Sight", "Lets the agent see and remember targets.", sight, start, |form, sight| {
        form.words("Looks for", "Entities with any of these tags are targets.", &mut sight.target_tags);
        sight_zones(form, sight);
        form.heading("Noticing");
        let tip =
            "The agent notices each entity with one of these tags once, such as a body. It does not become a target.";
        form.words("Notices", tip, &mut sight.notices);
        form.flag(
            "Notices doors",
            "The agent notices a door that stands open and should be shut.",
            &mut sight.notices_doors,
        );
        form.number(
            "Memory",
            "How long the agent remembers a target that it no longer senses.",
            &mut sight.memory,
            "s",
            0.0..=1e6,
        );
        let tip = "The time to notice a target at the cone's far edge. Closer or more central is faster. 0 is instant.";
        form.number("Notice time", tip, &mut sight.notice_time, "s", 0.0..=1e6);
        if sight.notice_time > 0.0 {
            form.number(
                "Calm time",
                "How long almost full suspicion takes to fall to 0.",
                &mut sight.calm_time,
                "s",
                0.0..=1e6,
            );
        }
        form.heading("Line of sight");
        form.words(
            "Blocked by",
            "Geometry, obstacles and shut doors on these sight layers block the agent's line of sight.",
            &mut sight.blocked_by,
        );
        form.number(
            "Eye height",
            "The height of the agent's eyes above its feet.",
            &mut sight.eye_height,
            "m",
            0.0..=1000.0,
        );
        form.number(
            "Target height",
            "The height above a target's feet of the point that must be visible.",
            &mut sight.target_height,
            "m",
            0.0..=1000.0,
        );
        form.number("Look every", "The time between sight checks.", &mut sight.interval, "s", 0.0..=1000.0);
    });
}

fn sight_zones(form: &mut Form, sight: &mut Sight) {
    let rate_tip = "A multiplier on how quickly a target in this zone is noticed. It needs a notice time.";
    form.heading("Central zone");
    form.number("Range", "The maximum distance at which the agent notices a target.", &mut sight.range, "m", 0.0..=1e6);
    let tip = "The distance up to which a target that is already seen stays seen. It is at least the range.";
    form.number("Lose range", tip, &mut sight.lose_range, "m", 0.0..=1e6);
    form.number("View angle", "The field of view. 360° sees in all directions.", &mut sight.angle, "°", 0.0..=360.0);
    let tip = "The full height of the view cone. 180° sees straight up and down.";
    form.number("Vertical angle", tip, &mut sight.vertical_angle, "°", 0.0..=180.0);
    form.number("Central rate", rate_tip, &mut sight.rate, "×", 0.0..=100.0);

    form.heading("Peripheral zone");
    let tip = "How far the agent sees out of the corner of its eye. 0 turns this zone off.";
    form.number("Side range", tip, &mut sight.peripheral_range, "m", 0.0..=1e6);
    if sight.peripheral_range > 0.0 {
        let tip = "The full angle of the peripheral zone. Make it wider than the view angle.";
        form.number("Side angle", tip, &mut sight.peripheral_angle, "°", 0.0..=360.0);
        form.number("Side rate", rate_tip, &mut sight.peripheral_rate, "×", 0.0..=100.0);
    }

    form.heading("Near zone");
    let tip = "Within this distance, the agent senses a target in any direction. 0 turns this zone off.";
    form.number("Near range", tip, &mut sight.near_range, "m", 0.0..=1e6);
    if sight.near_range > 0.0 {
        form.number("Near rate", rate_tip, &mut sight.near_rate, "×", 0.0..=100.0);
    }
}

fn hearing(form: &mut Form, hearing: &mut Option<Hearing>, inherited: &Archetype, has_sight: bool) {
    let start = || inherited.hearing.clone().unwrap_or_default();
    form.part(
        "Hearing",
        "Lets the agent hear noises, and detect the targets that make them.",
        hearing,
        start,
        |form, hearing| {
            form.number(
                "Hears within",
                "The maximum hearing distance, even for loud noises.",
                &mut hearing.range,
                "m",
                0.0..=1e6,
            );
            let tip = "A multiplier on the reach of a noise that comes through a wall, a floor or a shut door.";
            form.number("Through walls", tip, &mut hearing.through_walls, "×", 0.0..=1.0);
            form.number(
                "Linger",
                "How long the keys heard_noise and noise_position stay set.",
                &mut hearing.linger,
                "s",
                0.0..=1e6,
            );
            form.words(
                "Ignores",
                "The kinds of noise that the agent ignores, such as footsteps.",
                &mut hearing.ignores,
            );
            if !has_sight {
                form.words("Listens for", "Entities with any of these tags are targets.", &mut hearing.target_tags);
                form.number(
                    "Memory",
                    "How long the agent remembers a target that it no longer hears.",
                    &mut hearing.memory,
                    "s",
                    0.0..=1e6,
                );
            }
        },
    );
}
