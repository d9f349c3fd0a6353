//! Doors, as a level defines them.

use glam::Vec3;
use prowl_base::sparse::sparse_struct;
use prowl_nav::DEFAULT_SIGHT_LAYER;
use serde::{Deserialize, Serialize};

sparse_struct! {
    /// A door. Paths lead through it, and agents open it on their way.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Door {
        /// The name that the game refers to it by. It is unique within the level.
        pub name: String = String::new() => always,
        /// The middle of its threshold.
        pub position: Vec3 = Vec3::ZERO => always,
        /// Degrees about +Y. Its width runs along its own X.
        pub yaw: f32 = 0.0,
        /// In meters.
        pub width: f32 = 1.0 => always,
        /// In meters.
        pub height: f32 = 2.1,
        /// Whether it is open at the start.
        pub open: bool = false,
        /// Whether it is locked at the start. A locked door is a wall to agents without its key.
        pub locked: bool = false,
        /// Seconds that it takes to open, and to shut.
        pub open_time: f32 = 0.5,
        /// Seconds after which it shuts itself, once nobody is in it. With `None` it stays open.
        pub shut_after: Option<f32> = None,
        /// Whether an agent that has opened it shuts it again after passing.
        pub shut_behind: bool = false,
        /// What opening it adds to the cost of a path, in meters.
        pub cost: f32 = 1.0,
        /// The teams that have its key.
        pub key_teams: Vec<u32> = Vec::new(),
        /// Entities with any of these tags have its key.
        pub key_tags: Vec<String> = Vec::new(),
        /// The name of the piece or mesh part that is its leaf. The leaf is not baked, and blocks nothing by itself.
        pub leaf: Option<String> = None,
        /// While it is shut, it blocks the sight of agents that use one of these layers. With none it is glass.
        pub sight_layers: Vec<String> = vec![DEFAULT_SIGHT_LAYER.to_owned()],
        /// Whether it should be shut, so that agents notice it when it stands open.
        pub should_be_shut: bool = false,
    }
}

impl Door {
    /// The range of its width and of its height, in meters.
    pub(crate) const SIZES: std::ops::RangeInclusive<f32> = 0.1..=50.0;

    /// The unit vector along its width.
    #[doc(hidden)]
    pub fn across(&self) -> Vec3 {
        let (sin, cos) = libm::sincosf(self.yaw.to_radians());
        Vec3::new(cos, 0.0, -sin)
    }

    /// Whether a world can use it.
    pub(crate) fn is_valid(&self) -> bool {
        let amounts = [self.open_time, self.cost, self.shut_after.unwrap_or(0.0)];
        self.position.abs().cmple(Vec3::splat(1e6)).all()
            && self.yaw.abs() <= 1e6
            && Self::SIZES.contains(&self.width)
            && Self::SIZES.contains(&self.height)
            && amounts.iter().all(|amount| (0.0..=1e6).contains(amount))
    }
}

/// What a game, a node or a script tells a door to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum DoorOrder {
    /// Open, even if it is locked.
    Open,
    /// Shut, as soon as nobody is in it.
    Shut,
    /// Lock.
    Lock,
    /// Unlock.
    Unlock,
}
