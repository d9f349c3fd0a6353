//! The built-in nodes, and the registries that hold them.

mod aggro;
mod alert;
mod change_agent;
mod claims;
mod combat;
mod cooldown;
mod distance_to_key;
mod doors;
mod face;
mod fight_inputs;
mod flee;
mod look_around;
mod meet;
mod move_to;
mod order;
mod outcome;
mod parallel;
mod path_exists;
mod patrol;
mod patrol_point;
mod queries;
mod ranked;
mod repeat;
mod requests;
mod ring;
mod script_calls;
mod search;
mod signals;
mod smart_object;
mod spawning;
mod stealth;
mod tactic;
mod time_limit;
mod tracker;
mod values;
mod vision;
mod wait;
mod wander;
mod waypoint;

use crate::logic::{Host, Registry};
use crate::sim::Sim;

impl<H: Host> Registry<H> {
    /// Creates a registry with only the kinds that need no world, for a game that runs brains by themselves.
    pub fn without_world() -> Self {
        let mut registry = Self::empty();
        crate::brains::tree::register(&mut registry);
        crate::brains::utility::register(&mut registry);
        parallel::register(&mut registry);
        ranked::register(&mut registry);
        outcome::register(&mut registry);
        repeat::register(&mut registry);
        cooldown::register(&mut registry);
        time_limit::register(&mut registry);
        wait::register(&mut registry);
        values::register(&mut registry);
        signals::register(&mut registry);
        script_calls::register(&mut registry);
        registry.is_open_to_game = true;
        registry
    }
}

impl Registry<Sim> {
    /// Creates a registry with every built-in kind.
    pub fn standard() -> Self {
        let mut registry = Self::without_world();
        registry.is_open_to_game = false;
        move_to::register(&mut registry);
        wander::register(&mut registry);
        patrol::register(&mut registry);
        patrol_point::register(&mut registry);
        flee::register(&mut registry);
        face::register(&mut registry);
        look_around::register(&mut registry);
        stealth::register(&mut registry);
        order::register(&mut registry);
        path_exists::register(&mut registry);
        requests::register(&mut registry);
        distance_to_key::register(&mut registry);
        vision::register(&mut registry);
        combat::register(&mut registry);
        alert::register(&mut registry);
        tracker::register(&mut registry);
        aggro::register(&mut registry);
        tactic::register(&mut registry);
        ring::register(&mut registry);
        queries::register(&mut registry);
        claims::register(&mut registry);
        smart_object::register(&mut registry);
        spawning::register(&mut registry);
        change_agent::register(&mut registry);
        doors::register(&mut registry);
        meet::register(&mut registry);
        search::register(&mut registry);
        fight_inputs::register(&mut registry);
        registry.node_recorder = Some(crate::sim::with_recorder);
        registry.is_open_to_game = true;
        registry
    }
}
