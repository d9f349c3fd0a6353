//! The bake settings, and their conversion to whole voxels.

use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

use super::BakeError;
use crate::Bounds;
use crate::mesh::{AgentDimensions, Grid};

/// Which kinds of geometry a bake uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum BakeSource {
    /// Colliders and meshes.
    Both,
    /// Boxes, spheres and capsules.
    Colliders,
    /// Triangle meshes.
    Meshes,
}

sparse_struct! {
    /// The dimensions of the agent that a navmesh is baked for, and the size of the voxels.
    #[derive(Clone, Debug, PartialEq)]
    #[doc(alias = "rcConfig")]
    pub struct BakeSettings {
        /// The agent's radius, in meters. The walkable surface is eroded by this distance, so the agent's center
        /// can be anywhere on the navmesh.
        #[doc(alias = "walkableRadius")]
        pub agent_radius: f32 = 0.4,
        /// The headroom that the agent needs, in meters.
        #[doc(alias = "walkableHeight")]
        pub agent_height: f32 = 1.8,
        /// The highest step that the agent can climb, in meters.
        #[doc(alias = "walkableClimb")]
        pub max_step: f32 = 0.5,
        /// The steepest slope that the agent can walk on, in degrees.
        #[doc(alias = "walkableSlopeAngle")]
        pub max_slope: f32 = 45.0,
        /// The width of a voxel, in meters. `None` means half the agent's radius, or less for a wide agent,
        /// steep ramps or high steps.
        pub cell_size: Option<f32> = None,
        /// The height of a voxel in meters.
        pub cell_height: f32 = 0.1,
        /// Disconnected islands smaller than this, in square meters, are removed.
        #[doc(alias = "minRegionArea")]
        pub min_island_area: f32 = 2.0,
        /// The width of a tile, in cells.
        pub tile_size: u32 = 96,
        /// The part of the level to bake. `None` means the whole level.
        pub bounds: Option<Bounds> = None,
        /// Which kinds of geometry are baked.
        pub source: BakeSource = BakeSource::Both,
        /// Whether kinematic bodies are baked, at their current positions.
        pub include_kinematic: bool = false,
        /// Geometry with this tag is not baked.
        pub ignore_tag: String = crate::geometry::DEFAULT_IGNORE_TAG.to_owned(),
        /// Drop links are generated from ledges up to this many meters high. 0 generates none.
        pub max_drop: f32 = 0.0,
        /// Jump links are generated over gaps up to this many meters wide. 0 generates none.
        pub max_jump: f32 = 0.0,
        /// Meters between generated links along a ledge.
        pub link_spacing: f32 = 2.0,
    }
}

/// Tiles are padded by the agent's radius, so the work per tile grows with the square of the radius.
const MAX_RADIUS_IN_CELLS: f32 = 100.0;

/// With treads this many meters deep, a stair rises by less than the agent's height in a cell of the automatic size.
const SHORT_TREAD: f32 = 0.18;

impl BakeSettings {
    /// The width of a voxel: `cell_size` if it is set, or else the automatic value.
    pub fn effective_cell_size(&self) -> f32 {
        let usual = (self.agent_radius / 2.0).min(self.widest_cell_for_slope()).max(self.agent_radius / 8.0);
        // In a wider cell, the floors on both sides of a gap that is 0.1 m too narrow could meet.
        let widest_exact = (0.16 * self.agent_radius).sqrt();
        // A cell has the height of its highest tread, so one that holds many treads is far above the others.
        let max_rise = self.agent_height - 3.0 * self.cell_height;
        let treads = (max_rise / self.max_step.max(1e-3) + 1e-3).floor().max(1.0);
        self.cell_size.unwrap_or(usual.min(widest_exact).min(treads * SHORT_TREAD).max(0.05))
    }

    /// The largest cell size at which `max_slope` is still walkable. In a wider cell, such a slope rises by more
    /// than one step.
    #[doc(hidden)]
    pub fn widest_cell_for_slope(&self) -> f32 {
        (self.max_step - self.cell_height).max(0.0) / libm::tanf(self.max_slope.to_radians()).max(1e-3)
    }

    pub(super) fn agent_dimensions(&self) -> AgentDimensions {
        AgentDimensions { radius: self.agent_radius, height: self.agent_height, step: self.max_step }
    }

    /// Returns an error if any setting is invalid.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), BakeError> {
        let cell = self.effective_cell_size();
        let ranges = [
            ("agent radius", self.agent_radius, 0.0, 1000.0),
            ("agent height", self.agent_height, 0.001, 1000.0),
            ("max step", self.max_step, 0.0, 1000.0),
            ("max slope", self.max_slope, 0.0, 89.0),
            ("cell size", cell, 0.001, 1000.0),
            ("cell height", self.cell_height, 0.001, 1000.0),
            ("min island area", self.min_island_area, 0.0, 1e9),
            ("tile size", self.tile_size as f32, 8.0, 1024.0),
            ("max drop", self.max_drop, 0.0, 100.0),
            ("max jump", self.max_jump, 0.0, 100.0),
            ("link spacing", self.link_spacing, 0.25, 1000.0),
        ];
        for (name, value, low, high) in ranges {
            if !(low..=high).contains(&value) {
                return Err(BakeError::Settings(format!("The {name} is {value}, but must be from {low} to {high}.")));
            }
        }
        let message = if self.max_step >= self.agent_height {
            format!("The max step ({} m) must be less than the agent height ({} m).", self.max_step, self.agent_height)
        } else if self.agent_radius > cell * MAX_RADIUS_IN_CELLS {
            format!("The agent radius is over 100 cells. Use a cell size near {} m.", self.agent_radius / 3.0)
        } else if self.bounds.is_some_and(|bounds| !bounds.size().is_finite() || bounds.size().min_element() < 0.0) {
            "The bounds must be finite, with each minimum below its maximum.".to_owned()
        } else {
            return Ok(());
        };
        Err(BakeError::Settings(message))
    }
}

/// Heights that differ by less than this many meters count as equal, so a riser may be exactly the max step.
const HEIGHT_TOLERANCE: f32 = 1e-3;

/// Validated settings, in the units that the bake's stages use.
#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct VoxelConfig {
    pub grid: Grid,
    /// One over the cell height.
    pub voxels_per_meter: f64,
    /// In cells.
    pub radius: f64,
    /// In meters.
    pub height: f32,
    /// In meters.
    pub step: f32,
    /// How many meters an agent can climb in a column whose treads wind around a pole.
    pub max_rise: f32,
    /// The minimum Y of a walkable triangle's unit normal.
    pub min_normal_y: f64,
    /// How many cells around a tile can affect it. Recast calls this the border size.
    pub padding: i32,
    /// The lowest and highest voxel to bake, both included.
    pub min: [i32; 3],
    pub max: [i32; 3],
}

impl VoxelConfig {
    pub fn new(settings: &BakeSettings) -> Self {
        // Makes 0.6 / 0.3 come out as two cells, although neither number is exact in binary.
        const SLACK: f32 = 1e-3;
        let cell_size = settings.effective_cell_size();
        let cell_height = settings.cell_height;
        let voxels_in = |meters: f32, size: f32| (meters / size - SLACK).ceil() as i32;
        // A cell can hold several treads of a stair, and two stories are at least an agent's height apart.
        let step =
            (voxels_in(settings.agent_height, cell_height) - 2).max(voxels_in(settings.max_step, cell_height) + 1);

        let voxel = glam::Vec3::new(cell_size, cell_height, cell_size);
        let (min, max) = settings.bounds.map_or(([i32::MIN; 3], [i32::MAX; 3]), |bounds| {
            let top = (bounds.max / voxel).round() - glam::Vec3::new(1.0, 0.0, 1.0);
            ((bounds.min / voxel).round().as_ivec3().into(), top.as_ivec3().into())
        });
        Self {
            grid: Grid { cell_size, cell_height, tile_size: settings.tile_size as i32, step },
            voxels_per_meter: f64::from(cell_height).recip(),
            radius: f64::from(settings.agent_radius) / f64::from(cell_size),
            height: settings.agent_height - HEIGHT_TOLERANCE,
            step: settings.max_step + HEIGHT_TOLERANCE,
            max_rise: (step - 1) as f32 * cell_height,
            min_normal_y: libm::cos(f64::from(settings.max_slope).to_radians()) - 1e-5,
            padding: voxels_in(settings.agent_radius, cell_size) + 2,
            min,
            max,
        }
    }

    /// Converts a horizontal length to cells.
    pub fn cells(&self, meters: f64) -> f64 {
        meters / f64::from(self.grid.cell_size)
    }

    /// The width of a tile with its padding, in cells.
    pub fn width(&self) -> usize {
        (self.grid.tile_size + 2 * self.padding) as usize
    }
}
