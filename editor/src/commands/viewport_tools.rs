//! The tools and modes of the viewport, which commands switch between.

use glam::Vec3;

/// What a click in the viewport can place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placeable {
    Agent,
    Player,
    /// An instance of the prefab with this index in the project's list of prefabs.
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
    Door,
    Shadow,
    /// A shared route, by its first point.
    Route,
    /// The next point of the selected route.
    Waypoint,
}

impl Placeable {
    /// Whether this can be placed only while stopped, because a running world would not add it.
    pub fn needs_stopped_level(self) -> bool {
        let is_world_object = matches!(self, Self::Cover | Self::SmartObject | Self::Spawner | Self::Director);
        is_world_object || matches!(self, Self::Agent | Self::Player | Self::Prefab(_) | Self::Route | Self::Waypoint)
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
    DebugShapes,
    Edges,
    Tiles,
    LoadedTiles,
    CoarseGraph,
    Links,
    Volumes,
    Routes,
    StoreyCut,
    Bounds,
    NearMisses,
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

/// What the player does at the press of a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlayerKey {
    UseDoor,
    Throw,
    Strike,
}
