//! The project's settings, in `prowl.ron`.

use prowl_base::sparse::sparse_struct;
use ron::error::SpannedError;

use crate::logic::{
    AssetFormat, AssetKind, AssetPath, EventDeclaration, FormatVersion, KeyDeclaration, Step, read_ron, write_ron,
};
use crate::places::Squad;
use crate::tactics::Ring;

sparse_struct! {
    /// The settings of a whole project.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Settings {
        /// The format version.
        pub version: FormatVersion = FormatVersion => always,
        /// The level that the editor opens and `prowl run` plays. `None` is the first by name.
        pub start_level: Option<AssetPath> = None,
        /// Ticks per second.
        pub tick_rate: u32 = 60,
        /// Seconds between an agent's thinks, unless it has an interval of its own. 0 is every tick.
        pub think_interval: f32 = 0.1,
        /// The most path searches in a tick, or 0 for no limit.
        pub path_budget: u32 = 8,
        /// The most candidates that environment queries test in a tick, or 0 for no limit. A path counts as four.
        pub query_budget: u32 = 200,
        /// The key that damage lowers, down to 0, on each entity that has a number in it. If this is empty, damage
        /// changes no key.
        pub damage_key: String = "health".to_owned(),
        /// Seconds for which an agent remembers its last attacker.
        pub pain_memory: f32 = 6.0,
        /// The rings of slots around a target.
        pub rings: Vec<Ring> = Ring::USUAL.into(),
        /// The squads that entities can join.
        pub squads: Vec<Squad> = Vec::new(),
        /// The project's blackboard keys, in addition to the built-in ones.
        pub keys: Vec<KeyDeclaration> = Vec::new(),
        /// The project's state machine events.
        pub events: Vec<EventDeclaration> = Vec::new(),
    }
}

impl Settings {
    /// Where the settings are in a project.
    pub fn path() -> AssetPath {
        AssetPath::new(AssetKind::Settings.suffix())
    }
}

impl AssetFormat for Settings {
    fn from_text(text: &str) -> Result<Self, SpannedError> {
        read_ron(text)
    }

    fn to_text(&self) -> Result<String, ron::Error> {
        write_ron(self)
    }

    fn for_each_reference(&mut self, visit: &mut impl FnMut(&mut AssetPath)) {
        if let Some(level) = &mut self.start_level {
            visit(level);
        }
    }

    fn is_quiet_at(&self, _: &[Step]) -> bool {
        false
    }
}
