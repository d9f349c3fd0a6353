//! `prowl.ron`.

use crate::logic::{AssetKind, AssetPath, EventDeclaration, FormatVersion, KeyDeclaration};
use crate::sparse::sparse_struct;

sparse_struct! {
    /// What holds for a whole project.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Settings {
        /// The format version.
        pub version: FormatVersion = FormatVersion => always,
        /// The level that the editor opens and `prowl run` plays. `None` is the first by name.
        pub start_level: Option<AssetPath> = None,
        /// Ticks a second.
        pub tick_rate: u32 = 60,
        /// Seconds between an agent's thinks, unless it has an interval of its own. 0 is every tick.
        pub think_interval: f32 = 0.1,
        /// The most path searches in a tick, or 0 for no limit.
        pub path_budget: u32 = 8,
        /// Its blackboard keys, beside the built-in ones.
        pub keys: Vec<KeyDeclaration> = Vec::new(),
        /// Its state machine events.
        pub events: Vec<EventDeclaration> = Vec::new(),
    }
}

impl Settings {
    /// Where the settings are in a project.
    pub fn path() -> AssetPath {
        AssetPath::new(AssetKind::Settings.suffix())
    }
}
