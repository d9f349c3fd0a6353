//! The tools and modes of the viewport, which commands switch between.

use glam::Vec3;

/// What a click in the viewport can put down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placeable {
    Agent,
    Player,
    /// An instance of the prefab at this place among the project's.
    Prefab(usize),
    Cover,
    SmartObject,
    Spawner,
    Director,
    Box,
    Ramp,
    Sphere,
    Capsule,
    Floor,
    Area,
    Obstacle,
    /// A link, and its start once that has been clicked.
    Link(Option<Vec3>),
    /// The next point of the selected entity's route.
    Waypoint,
}

impl Placeable {
    /// Whether a world that is running would not take it in.
    pub fn waits_for_next_play(self) -> bool {
        let is_fixture = matches!(self, Self::Cover | Self::SmartObject | Self::Spawner | Self::Director);
        is_fixture || matches!(self, Self::Agent | Self::Player | Self::Prefab(_) | Self::Waypoint)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GizmoMode {
    #[default]
    Move,
    Rotate,
    Scale,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProbeKind {
    Path,
    Raycast,
    WhyNotWalkable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Navmesh,
    Intentions,
    Edges,
    Tiles,
    Links,
    Volumes,
    Bounds,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gait {
    Sneak,
    #[default]
    Walk,
    Run,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StimulusKind {
    Noise,
    Damage,
}
