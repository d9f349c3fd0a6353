//! Handles: small values that stand for names in inputs.

/// A handle is a hash of its kind and its name. So it needs no table that a reload, a restore or a rewind could change,
/// and it means the same name in every world. Games may store handles, so the hash must never change.
macro_rules! handles {
    ($($(#[$meta:meta])* $name:ident = $seed:literal;)*) => {$(
        $(#[$meta])*
        ///
        /// It stands for the same name in every world, also after a reload, a restore or a rewind.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u64);

        impl $name {
            pub(crate) fn of(name: &str) -> Self {
                Self(xxhash_rust::xxh3::xxh3_64_with_seed(name.as_bytes(), $seed).max(1))
            }

            /// The handle as 64 bits, for other languages. It is never 0.
            pub fn to_bits(self) -> u64 {
                self.0
            }

            /// The reverse of [`to_bits`](Self::to_bits). Returns `None` for 0.
            pub fn from_bits(bits: u64) -> Option<Self> {
                if bits == 0 { None } else { Some(Self(bits)) }
            }
        }
    )*};
}

handles! {
    /// A handle to a blackboard key, from [`World::key_handle`](crate::World::key_handle).
    KeyHandle = 1;
    /// A handle to a state machine event, from [`World::event_handle`](crate::World::event_handle).
    EventHandle = 2;
    /// A handle to an obstacle, from [`World::obstacle_handle`](crate::World::obstacle_handle).
    ObstacleHandle = 3;
    /// A handle to the off-mesh links with one name, from [`World::link_handle`](crate::World::link_handle).
    LinkHandle = 4;
    /// A handle to a prefab, from [`World::prefab_handle`](crate::World::prefab_handle).
    PrefabHandle = 5;
}
