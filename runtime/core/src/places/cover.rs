//! Cover points: positions that protect an agent from a threat.

use std::collections::BTreeSet;

use glam::Vec3;
use prowl_base::sparse::sparse_struct;
use prowl_nav::{DEFAULT_SIGHT_LAYER, NavMesh, Query, RayCaster};
use serde::{Deserialize, Serialize};

use crate::logic::EntityId;

/// Meters above the floor that a threat looks from.
pub(crate) const EYE_HEIGHT: f32 = 1.6;
/// Meters above the floor of the point that must be visible on a standing agent.
pub(crate) const BODY_HEIGHT: f32 = 1.2;
/// The same for a crouching agent.
const CROUCHED_HEIGHT: f32 = 0.7;
/// The cosine of the widest angle from a point's facing at which it still shields: 60°.
const WIDEST_THREAT: f32 = 0.5;
/// Meters to either side that are tried for a view of the threat.
const SIDESTEPS: [f32; 8] = [0.8, -0.8, 1.4, -1.4, 2.0, -2.0, 2.6, -2.6];
/// Meters beyond the agent radius within which a wall must stand to give cover.
const WALL_REACH: f32 = 0.6;

/// How much a cover point hides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CoverHeight {
    /// Hides a crouching agent. The agent can look over it.
    Low,
    /// Hides a standing agent. The agent must look around it.
    High,
}

/// Identifies a cover point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum CoverId {
    /// A cover point that is an entity in the level.
    Placed(EntityId),
    /// The number of a generated cover point.
    Generated(u32),
}

/// The low half of a generated point's bits. No world has enough entities for an entity's bits to end so.
const GENERATED_BITS: u32 = 1 << 31;

impl CoverId {
    /// The id as 64 bits, for other languages. It is never 0.
    pub fn to_bits(self) -> u64 {
        match self {
            Self::Placed(entity) => entity.to_bits(),
            Self::Generated(index) => u64::from(index) << 32 | u64::from(GENERATED_BITS),
        }
    }

    /// The reverse of [`to_bits`](Self::to_bits). Returns `None` for 0.
    pub fn from_bits(bits: u64) -> Option<Self> {
        if bits as u32 == GENERATED_BITS {
            Some(Self::Generated((bits >> 32) as u32))
        } else {
            EntityId::from_bits(bits).map(Self::Placed)
        }
    }
}

/// A place to stand behind something.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CoverPoint {
    /// The position on the floor.
    pub position: Vec3,
    /// The unit vector toward the wall or object that gives the cover.
    pub facing: Vec3,
    /// Whether the cover is low or high.
    pub height: CoverHeight,
}

impl CoverPoint {
    /// Whether this point faces a threat and hides an agent from it. `threat` is the position of the threat's feet.
    pub fn shields_from(&self, threat: Vec3, is_clear: impl Fn(Vec3, Vec3) -> bool) -> bool {
        let height = if self.height == CoverHeight::Low { CROUCHED_HEIGHT } else { BODY_HEIGHT };
        (threat - self.position).with_y(0.0).normalize_or_zero().dot(self.facing) >= WIDEST_THREAT
            && !is_clear(threat + Vec3::Y * EYE_HEIGHT, self.position + Vec3::Y * height)
    }

    /// Where to stand to see a threat: this point if the agent can look over the cover, or else the nearest of a few
    /// steps to the side.
    pub fn peek_at(&self, threat: Vec3, mesh: Option<&Query>, is_clear: impl Fn(Vec3, Vec3) -> bool) -> Option<Vec3> {
        let step_to = |goal: Vec3| match mesh {
            Some(mesh) => mesh.raycast(self.position, goal).ok()?.map(|walk| walk.end.position),
            None => Some(goal),
        };
        let sideways =
            SIDESTEPS.into_iter().filter_map(|step| step_to(self.position + self.facing.cross(Vec3::Y) * step));
        // An agent that stops a little short of the position must still see the threat.
        let has_view = |&feet: &Vec3| {
            let short = feet.move_towards(self.position, 0.25);
            [feet, short].iter().all(|&feet| is_clear(feet + Vec3::Y * EYE_HEIGHT, threat + Vec3::Y * BODY_HEIGHT))
        };
        std::iter::once(self.position).chain(sideways).find(has_view)
    }
}

sparse_struct! {
    /// How a level's cover points are generated along the walls of its navmesh.
    #[derive(Clone, Debug, PartialEq)]
    pub struct CoverSettings {
        /// The maximum distance between neighboring points on a wall, in meters.
        pub spacing: f32 = 2.0,
        /// The minimum wall height for low cover, in meters.
        pub low: f32 = 0.8,
        /// The minimum wall height for high cover, in meters.
        pub high: f32 = 1.7,
    }
}

impl CoverSettings {
    /// The minimum spacing. A smaller value is raised to this.
    pub const CLOSEST: f32 = 0.5;

    /// How far from a point the geometry that gives it cover can be.
    pub(crate) fn reach(agent_radius: f32) -> f32 {
        agent_radius + WALL_REACH
    }

    /// Generates points along each navmesh edge that is next to tall enough geometry on the default sight layer.
    pub fn generate(&self, mesh: &NavMesh, rays: &RayCaster) -> Vec<CoverPoint> {
        self.generate_where(mesh, rays, |_| true)
    }

    /// Like [`generate`](Self::generate), but only at the positions that `is_wanted` accepts.
    pub(crate) fn generate_where(
        &self,
        mesh: &NavMesh,
        rays: &RayCaster,
        is_wanted: impl Fn(Vec3) -> bool,
    ) -> Vec<CoverPoint> {
        let (layers, spacing) = ([DEFAULT_SIGHT_LAYER.to_owned()], self.spacing.max(Self::CLOSEST));
        let reach = Self::reach(mesh.agent_dimensions().radius);
        // Tiles cut walls into short pieces, each of which would get a point.
        let mut taken = BTreeSet::new();
        let points =
            mesh.along_walls(spacing).filter(|&(position, _)| is_wanted(position)).filter_map(|(position, facing)| {
                let is_wall_at = |height: f32| {
                    let from = position + Vec3::Y * height;
                    !rays.is_clear(from, from + facing * reach, &layers)
                };
                let cell = [(position * 2.0 / spacing).floor(), facing.round()].map(|part| part.as_ivec3().to_array());
                if !is_wall_at(self.low) || !taken.insert(cell) {
                    return None;
                }
                let height = if is_wall_at(self.high) { CoverHeight::High } else { CoverHeight::Low };
                Some(CoverPoint { position, facing, height })
            });
        points.collect()
    }
}
