//! Checks the movement and the senses that entities and archetypes have.

use prowl_nav::{AreaRule, Filter, NavSettings};

use super::{Hearing, Sight};
use crate::logic::{Compiler, FindingCode};

/// Reports area costs that are out of range.
pub(crate) fn check_filter(filter: &Filter, compiler: &mut Compiler) {
    compiler.in_field("filter", |compiler| {
        for (area, rule) in &filter.areas {
            if let AreaRule::Cost(cost) = rule
                && !AreaRule::COSTS.contains(cost)
            {
                let (least, most) = AreaRule::COSTS.into_inner();
                compiler.error(
                    FindingCode::OutOfRange,
                    format!("The cost of `{area}` is {cost}, but must be from {least} to {most}."),
                );
            }
        }
    });
}

/// Reports the settings of an entity or an archetype that are out of range.
pub(crate) fn check_body(
    movement: Option<&NavSettings>,
    sight: Option<&Sight>,
    hearing: Option<&Hearing>,
    compiler: &mut Compiler,
) {
    if let Some(movement) = movement {
        compiler.in_field("movement", |compiler| {
            compiler.require("speed", movement.speed, 0.0..=1000.0);
            compiler.require("acceleration", movement.acceleration, 0.01..=1e6);
            compiler.require("turn_speed", movement.turn_speed, 0.0..=1e6);
            compiler.require("stopping_distance", movement.stopping_distance, 0.0..=1000.0);
            compiler.require("radius", movement.radius, 0.0..=1000.0);
            compiler.require("capsule_height", movement.height(), 0.01..=1000.0);
            compiler.require("feet_offset", movement.feet_offset.unwrap_or(0.0), -1000.0..=1000.0);
            compiler.require("avoidance_weight", movement.avoidance_weight, 0.01..=1000.0);
            check_filter(&movement.filter, compiler);
            compiler.require("repath_interval", movement.repath_interval, 0.0..=1000.0);
        });
    }
    if let Some(sight) = sight {
        compiler.in_field("sight", |compiler| {
            compiler.require("range", sight.range, 0.0..=1e6);
            compiler.require("lose_range", sight.lose_range, 0.0..=1e6);
            compiler.require("angle", sight.angle, 0.0..=360.0);
            compiler.require("vertical_angle", sight.vertical_angle, 0.0..=180.0);
            compiler.require("rate", sight.rate, 0.0..=1000.0);
            compiler.require("near_range", sight.near_range, 0.0..=1e6);
            compiler.require("near_rate", sight.near_rate, 0.0..=1000.0);
            compiler.require("peripheral_range", sight.peripheral_range, 0.0..=1e6);
            compiler.require("peripheral_angle", sight.peripheral_angle, 0.0..=360.0);
            compiler.require("peripheral_rate", sight.peripheral_rate, 0.0..=1000.0);
            compiler.require("eye_height", sight.eye_height, 0.0..=1000.0);
            compiler.require("target_height", sight.target_height, 0.0..=1000.0);
            compiler.require("interval", sight.interval, 0.0..=1000.0);
            compiler.require("memory", sight.memory, 0.0..=1e6);
            compiler.require("notice_time", sight.notice_time, 0.0..=1e6);
            compiler.require("calm_time", sight.calm_time, 0.0..=1e6);
        });
    }
    if let Some(hearing) = hearing {
        compiler.in_field("hearing", |compiler| {
            compiler.require("range", hearing.range, 0.0..=1e6);
            compiler.require("through_walls", hearing.through_walls, 0.0..=1.0);
            compiler.require("linger", hearing.linger, 0.0..=1e6);
            compiler.require("memory", hearing.memory, 0.0..=1e6);
        });
    }
}
