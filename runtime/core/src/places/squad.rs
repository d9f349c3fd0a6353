//! Agents that fight together.

use prowl_base::sparse::sparse_struct;

sparse_struct! {
    /// A squad, as a project declares it. Its members share the keys that are marked for squads.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Squad {
        /// The name that entities use to join the squad.
        pub name: String = String::new() => always,
        /// How many of its members can hold an attack token at once.
        pub tokens: u32 = 2,
        /// When one member sees a target, the whole squad knows of it on the next tick.
        pub shares_sightings: bool = true,
    }
}
