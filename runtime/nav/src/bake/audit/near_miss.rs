//! One result of the audit, and what differs between its kinds.

use std::fmt;

use glam::Vec3;
use serde::Serialize;

use super::body_width;
use crate::BakeSettings;

/// What closes the way at a [`NearMiss`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NearMissKind {
    /// A door, a passage or a walkway is too narrow. The size is its width.
    NarrowGap,
    /// A step is too high. The size is its height.
    HighStep,
    /// A ceiling is too low. The size is the headroom.
    LowCeiling,
    /// A slope is too steep. The size is its angle in degrees.
    SteepSlope,
    /// A jump link would join two islands. The size is the width of the gap between their floors.
    NearIsland,
    /// A drop link would lead down to an island. The size is the height of the drop.
    LowerIsland,
}

/// A place that is closed to agents, but that a small change to one bake setting would open.
/// [`NavMesh::near_misses`](crate::NavMesh::near_misses) finds them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NearMiss {
    /// What closes the way.
    pub kind: NearMissKind,
    /// The place, on the floor.
    pub position: Vec3,
    /// The size, in meters or degrees. Each [`NearMissKind`] says what is measured.
    pub size: f32,
    /// The value of [the kind's setting](NearMissKind::setting) that opens the way.
    pub value: f32,
    /// A point of the navmesh on each side.
    pub ends: [Vec3; 2],
    /// The square meters of navmesh that are cut off. `None` if there is another way.
    pub cut_off_area: Option<f32>,
    /// If there is another way: how many meters longer it is.
    pub detour: Option<f32>,
}

impl NearMiss {
    /// A copy of `settings` with which this place is open.
    pub fn opened_in(&self, settings: &BakeSettings) -> BakeSettings {
        self.kind.with_value(settings, self.value)
    }

    /// What is there, such as "Gap 0.70 m wide".
    #[doc(hidden)]
    pub fn title(&self) -> String {
        let size = self.size;
        match self.kind {
            NearMissKind::NarrowGap => format!("Gap {size:.2} m wide"),
            NearMissKind::HighStep => format!("Step {size:.2} m high"),
            NearMissKind::LowCeiling => format!("Ceiling {size:.2} m high"),
            NearMissKind::SteepSlope => format!("Slope of {size:.0}°"),
            NearMissKind::NearIsland => format!("Islands {size:.2} m apart"),
            NearMissKind::LowerIsland => format!("Island {size:.2} m below"),
        }
    }

    /// What it costs the agents, such as "cuts off 40 m²".
    #[doc(hidden)]
    pub fn effect(&self) -> String {
        match self.cut_off_area {
            Some(area) => format!("cuts off {area:.0} m²"),
            None => format!("adds {:.0} m of walking", self.detour.unwrap_or_default()),
        }
    }

    /// The sentence that names the setting, such as "Agent radius 0.3 m would open it."
    #[doc(hidden)]
    pub fn remedy(&self) -> String {
        let value = self.value;
        match self.kind {
            NearMissKind::NarrowGap => format!("Agent radius {value} m would open it."),
            NearMissKind::HighStep => format!("Max step {value} m would open it."),
            NearMissKind::LowCeiling => format!("Agent height {value} m would open it."),
            NearMissKind::SteepSlope => format!("Max slope {value}° would open it."),
            NearMissKind::NearIsland => format!("Max jump {value} m would link them."),
            NearMissKind::LowerIsland => format!("Max drop {value} m would link it."),
        }
    }
}

/// Writes the size, the place, the effect and the setting on one line.
impl fmt::Display for NearMiss {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // Adding zero turns -0.0 into 0.0.
        let Vec3 { x, y, z } = (self.position * 10.0).round() / 10.0 + 0.0;
        write!(f, "{} at ({x:.1}, {y:.1}, {z:.1}): {}. {}", self.title(), self.effect(), self.remedy())
    }
}

impl NearMissKind {
    pub(super) const ALL: [Self; 6] =
        [Self::NarrowGap, Self::HighStep, Self::LowCeiling, Self::SteepSlope, Self::NearIsland, Self::LowerIsland];

    /// The name of the field of [`BakeSettings`] that opens near misses of this kind.
    pub fn setting(self) -> &'static str {
        match self {
            Self::NarrowGap => "agent_radius",
            Self::HighStep => "max_step",
            Self::LowCeiling => "agent_height",
            Self::SteepSlope => "max_slope",
            Self::NearIsland => "max_jump",
            Self::LowerIsland => "max_drop",
        }
    }

    fn field(self, settings: &mut BakeSettings) -> &mut f32 {
        match self {
            Self::NarrowGap => &mut settings.agent_radius,
            Self::HighStep => &mut settings.max_step,
            Self::LowCeiling => &mut settings.agent_height,
            Self::SteepSlope => &mut settings.max_slope,
            Self::NearIsland => &mut settings.max_jump,
            Self::LowerIsland => &mut settings.max_drop,
        }
    }

    pub(super) fn with_value(self, settings: &BakeSettings, value: f32) -> BakeSettings {
        let mut changed = settings.clone();
        *self.field(&mut changed) = value;
        changed
    }

    pub(super) fn is_opened_by_link(self) -> bool {
        matches!(self, Self::NearIsland | Self::LowerIsland)
    }

    /// The values of the setting that count as near, from the mildest change to the boldest.
    pub(super) fn values_to_try(self, settings: &BakeSettings) -> Vec<f32> {
        let present = *self.field(&mut settings.clone());
        let (change, count) = match self {
            Self::NarrowGap => (-present / 8.0, 3),
            Self::HighStep => ((present / 5.0).max(settings.cell_height), 3),
            Self::LowCeiling => (-(present / 18.0).max(settings.cell_height), 4),
            Self::SteepSlope => (5.0, 2),
            Self::NearIsland | Self::LowerIsland => (body_width(settings) / 8.0, if present > 0.0 { 10 } else { 20 }),
        };
        let mut values: Vec<f32> =
            (1..=count).map(|times| ((present + change * times as f32) * 100.0).round() / 100.0).collect();
        values.dedup();
        values.retain(|&value| (value - present) * change > 0.0 && self.with_value(settings, value).validate().is_ok());
        values
    }

    /// The shortest detour that is worth listing, in body widths. A gap is usually meant as a way through. The side
    /// of every ramp and hill is a step or a slope that is not.
    pub(super) fn min_detour_in_bodies(self) -> f32 {
        if self.is_doorway() { 10.0 } else { 40.0 }
    }

    /// The smallest area that is worth listing, in square body widths. It leaves out the tops of crates.
    pub(super) fn min_area_in_bodies(self) -> f32 {
        if self.is_doorway() { 0.0 } else { 6.0 }
    }

    /// Whether each one is a place of its own. The other kinds run along the whole edge of a floor.
    pub(super) fn is_doorway(self) -> bool {
        matches!(self, Self::NarrowGap | Self::LowCeiling)
    }
}
