//! Things that say how they are used.

use glam::Vec3;
use prowl_base::math::Pose;
use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

use crate::logic::AssetPath;

/// What an agent does in a slot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Use {
    /// It stands there for this many seconds.
    Wait(f32),
    /// It asks the game for this animation, which takes this many seconds where no game answers.
    Animation(String, f32),
    /// It runs this tree to its end.
    Tree(AssetPath),
}

sparse_struct! {
    /// Where one agent uses a smart object.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Slot {
        /// Metres from the object, turning with it. -Z is in front of it.
        pub position: Vec3 = Vec3::ZERO => always,
        /// Degrees from the object's facing to the agent's.
        pub yaw: f32 = 0.0,
        /// What the agent does there.
        pub action: Use = Use::Wait(2.0) => always,
    }
}

impl Slot {
    /// Where an agent stands, and which way it faces, for an object with this pose.
    pub fn pose(&self, object: &Pose) -> Pose {
        let back = -object.forward();
        let offset = Vec3::Y.cross(back) * self.position.x + Vec3::Y * self.position.y + back * self.position.z;
        Pose { position: object.position + offset, yaw: object.yaw + self.yaw.to_radians() }
    }
}

sparse_struct! {
    /// The part that makes an entity a bench, a bed or a well. Agents find it by the entity's tags.
    #[derive(Clone, Debug, PartialEq)]
    pub struct SmartObject {
        /// Each holds one agent.
        pub slots: Vec<Slot> = Vec::new(),
    }
}
