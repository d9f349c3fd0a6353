//! The files of a project as data: levels, prefabs, scenarios and settings, and how they are read and written.
//!
//! An input can hold an entity or all the assets, so these types come before the simulation. [`crate::project`] checks
//! and compiles them, and re-exports them.

mod asset;
mod collection;
mod entity;
mod finding;
mod formats;
mod level;
pub(crate) mod locate;
mod needs;
mod prefab;
mod rewrite;
mod scenario;
mod settings;
mod storage;
mod streaming;
mod trace_event;

pub use asset::{Asset, AssetType};
pub use collection::Assets;
pub use entity::{Controller, Entity, ScriptUse};
pub use finding::{Finding, ProjectError};
pub use level::{AreaVolume, Level, Obstacle, Piece, Profile, Shape};
pub use prefab::Prefab;
pub use scenario::{
    Action, DoorCondition, Expectation, Fact, MAX_SCENARIO_SECONDS, Rule, Scenario, Spot, TimedAction, is_named,
};
pub use settings::Settings;
pub(crate) use storage::FileReader;
pub use storage::Storage;
pub use streaming::{Streaming, TileOrigin};
pub use trace_event::TraceEvent;
