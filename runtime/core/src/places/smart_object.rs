//! Smart objects: objects that tell agents how to use them.

use glam::Vec3;
use prowl_base::math::Pose;
use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

use crate::logic::AssetPath;

/// What an agent does in a slot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "Interaction")]
pub enum Use {
    /// The agent waits for this many seconds.
    Wait(f32),
    /// The agent asks the game to play this animation. If no game answers, it takes this many seconds.
    Animation(String, f32),
    /// The agent runs this behavior tree until it ends.
    Tree(AssetPath),
}

sparse_struct! {
    /// Where one agent uses a smart object.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Slot {
        /// The offset in the object's local space, in meters. -Z is in front of the object.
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
    /// The component that makes an entity usable, such as a bench or a bed. Agents find it by the entity's tags.
    #[derive(Clone, Debug, PartialEq)]
    pub struct SmartObject {
        /// The slots. Each holds one agent.
        pub slots: Vec<Slot> = Vec::new(),
    }
}
