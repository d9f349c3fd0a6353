//! What an agent wants changed outside itself.

use glam::Vec3;
use prowl_nav::Volume;
use serde::{Deserialize, Serialize};

use crate::logic::{AssetPath, EntityId, Value};
use crate::perception::Noise;
use crate::spawn::{LevelOfDetail, SpawnerOrder};

/// Some instances of a prefab, to be put on the mesh around a point.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SpawnBatch {
    pub prefab: AssetPath,
    pub count: u32,
    pub centre: Vec3,
    pub radius: f32,
    /// If not the prefab's.
    pub team: Option<u32>,
}

/// A change that a node or a script asks of the world. Most are like the [`Input`](crate::Input) of the same name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Command {
    SetKey(EntityId, String, Option<Value>),
    FireEvent(EntityId, String),
    EnableBrain(EntityId, bool),
    RestartBrain(EntityId),
    SetLogic(EntityId, Option<AssetPath>),
    ForceState(EntityId, String),
    ForceBehavior(EntityId, Option<String>),
    Despawn(EntityId),
    SetObstacle(String, Option<Volume>),
    EnableObstacle(String, bool),
    EnableLink(String, bool),
    SetPathBudget(u32),
    MakeNoise(Noise),
    /// The victim, and the amount.
    Damage(EntityId, f32),
    SetVisibility(EntityId, f32),
    OrderSpawner(EntityId, SpawnerOrder),
    SetThreat(EntityId, f32),
    ResetTension(EntityId),
    FreezeBrains(bool),
    SetLevelOfDetail(LevelOfDetail),
    SetViewer(Option<Value>),
    Spawn(SpawnBatch),
    /// Bakes the level with these triangles added, in place of any that were added before.
    Bake(Vec<Vec3>, Vec<[u32; 3]>),
}
