//! The colors and names of what the navmesh overlay shows.

use eframe::egui::Color32;
use prowl_nav::Verdict;

use crate::theme::scene::*;
use crate::workers::overlay_shapes::{NUMBERED_COLORS, OverlayCategory};

const NUMBERED: [Color32; NUMBERED_COLORS as usize] = [NAVMESH, ORANGE, VIOLET, GREEN, PINK, YELLOW, BLUE, RED];

/// Common area types look like what they are. Any other keeps its color for as long as it keeps its name.
pub fn area_color(name: &str) -> Color32 {
    match name.to_lowercase().as_str() {
        "water" => BLUE,
        "mud" => BROWN,
        "road" => STONE,
        "grass" => GREEN,
        "lava" => RED,
        other => NUMBERED[1 + other.bytes().map(usize::from).sum::<usize>() % (NUMBERED.len() - 1)],
    }
}

/// A verdict's color, its name, and what to do about it.
pub fn verdict_look(verdict: Verdict) -> (Color32, &'static str, &'static str) {
    match verdict {
        Verdict::OutOfBounds => (SWITCHED_OFF, "Out of bounds", "It lies outside the box that is baked."),
        Verdict::TooSteep => (RED, "Too steep", "It is steeper than the max slope, or faces down."),
        Verdict::CeilingTooLow => (VIOLET, "Ceiling too low", "There is less headroom than the agent height."),
        Verdict::TooNearAnEdge => (
            ORANGE,
            "Too near an edge",
            "A wall, a ledge or a step higher than the max step is within the agent radius.",
        ),
        Verdict::IslandTooSmall => {
            (YELLOW, "Island too small", "It is not connected to other floor, and is smaller than the min island.")
        }
        _ => (NAVMESH, "Walkable", "It is part of the navmesh."),
    }
}

/// A category's color, with its opacity.
pub fn color_of(category: &OverlayCategory) -> (Color32, f32) {
    match category {
        OverlayCategory::Floor => (NAVMESH, 0.5),
        OverlayCategory::Area(name) => (area_color(name), 0.65),
        OverlayCategory::Numbered(number) => (NUMBERED[*number as usize], 0.6),
        OverlayCategory::Verdict(verdict) => (verdict_look(*verdict).0, 0.7),
        OverlayCategory::Voxel => (VOXEL, 1.0),
        OverlayCategory::Portal => (NAVMESH_EDGE, 0.22),
        OverlayCategory::Wall => (NAVMESH_EDGE, 0.8),
        OverlayCategory::Outline => (PATH, 1.0),
        OverlayCategory::Tile => (TILE, 0.5),
        OverlayCategory::LoadedTile => (VELOCITY, 0.7),
        OverlayCategory::CoarseGraph => (VIOLET, 0.9),
        OverlayCategory::PendingTile => (YELLOW, 1.0),
    }
}

/// What the legend calls a category, if it needs explaining.
pub fn name_of(category: &OverlayCategory) -> Option<&str> {
    match category {
        OverlayCategory::Area(name) => Some(name),
        OverlayCategory::Verdict(verdict) => Some(verdict_look(*verdict).1),
        OverlayCategory::LoadedTile => Some("Loaded tile"),
        OverlayCategory::CoarseGraph => Some("Coarse graph"),
        OverlayCategory::PendingTile => Some("Tile on its way"),
        _ => None,
    }
}
