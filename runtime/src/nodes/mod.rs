//! The built-in tasks, a file each, and the registries that hold them.

mod distance_to_key;
mod move_to;
mod order;
mod patrol;
mod set_value;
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
        wait::register(&mut registry);
        set_value::register(&mut registry);
        registry
    }
}

impl Registry<Sim> {
    /// Every built-in kind.
    pub fn standard() -> Self {
        let mut registry = Self::without_world();
        move_to::register(&mut registry);
        wander::register(&mut registry);
        patrol::register(&mut registry);
        distance_to_key::register(&mut registry);
        registry
    }
}
