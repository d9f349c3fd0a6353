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
        /// When one member sees a target, it tells the others.
        pub shares_sightings: bool = true,
        /// Seconds that a member takes to radio a sighting. If it is silenced first, the others never learn of it.
        pub radio_delay: f32 = 0.0,
        /// With `Some`, a sighting is shouted and not radioed: a noise of this reach in meters, which members must hear.
        pub shout_reach: Option<f32> = None,
    }
}
