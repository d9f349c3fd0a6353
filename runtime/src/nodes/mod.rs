//! The built-in nodes, and the registries that hold them.

mod cooldown;
mod distance_to_key;
mod face;
mod flee;
mod move_to;
mod order;
mod outcome;
mod parallel;
mod path_exists;
mod patrol;
mod patrol_point;
mod ranked;
mod repeat;
mod requests;
mod script_calls;
mod signals;
mod time_limit;
mod values;
mod wait;
mod wander;

use crate::logic::{Host, Registry};
use crate::sim::Sim;

impl<H: Host> Registry<H> {
    /// The kinds that need only a blackboard and a clock, for a game that runs brains with no world.
    pub fn without_world() -> Self {
        let mut registry = Self::empty();
        crate::tree::register(&mut registry);
        crate::utility::register(&mut registry);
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
    /// Every built-in kind.
    pub fn standard() -> Self {
        let mut registry = Self::without_world();
        registry.is_open_to_game = false;
        move_to::register(&mut registry);
        wander::register(&mut registry);
        patrol::register(&mut registry);
        patrol_point::register(&mut registry);
        flee::register(&mut registry);
        face::register(&mut registry);
        order::register(&mut registry);
        path_exists::register(&mut registry);
        requests::register(&mut registry);
        distance_to_key::register(&mut registry);
        registry.is_open_to_game = true;
        registry
    }
}
