//! What a recording stores about a game's own nodes, so that it can be replayed without the game's code.

use super::{Builder, Declaration, Flow, GAME_NAMESPACE, Host, Registry};

/// Limits the state size that a recording file can ask for.
const MAX_STATE_SIZE: usize = 1 << 16;

/// The state that a game's code keeps for a kind.
#[derive(Clone, Copy)]
pub(crate) struct GameState {
    pub size: usize,
    /// False if a stand-in replaces the game's code.
    pub has_code: bool,
}

/// Wraps a game's kind, so that what its nodes do can be recorded.
pub(crate) type RecorderWrapper<H> = fn(Builder<H>, GameState) -> Builder<H>;

/// The declarations and keys that a game added to a registry, without the code.
#[derive(Default)]
pub struct GameCode {
    /// The kinds, as the game declared them.
    pub kinds: Vec<Declaration>,
    /// The size in bytes of each kind's state.
    pub state_sizes: Vec<usize>,
    /// The names of the registry's keys.
    pub keys: Vec<String>,
}

impl<H: Host> Registry<H> {
    /// If the kind that was just added is a game's, wraps it so that its calls are recorded.
    pub(super) fn record_latest(&mut self, state: GameState) {
        if let Some(node_recorder) = self.node_recorder {
            let entry = self.latest();
            entry.builder = node_recorder(std::mem::replace(&mut entry.builder, Builder::Flow(Flow::Sequence)), state);
            entry.game_state = Some(state);
            // A replay without the game's code cannot tell whether a kind claims anything, so every kind may.
            entry.claims = true;
        }
    }

    /// A copy to add stand-ins to. A replay runs stand-ins again, so they are not recorded.
    pub(crate) fn for_stand_ins(&self) -> Self {
        let mut copy = self.clone();
        copy.node_recorder = None;
        copy
    }

    #[doc(hidden)]
    pub fn has_game_code(&self) -> bool {
        self.entries.iter().rev().any(|entry| entry.game_state.is_some())
    }

    #[doc(hidden)]
    pub fn game_code(&self) -> GameCode {
        let kinds = self.entries.iter().filter_map(|entry| entry.declared.clone().zip(Some(entry.game_state?.size)));
        let (kinds, state_sizes) = kinds.unzip();
        let keys = self.names.all_keys().iter().map(ToString::to_string).collect();
        GameCode { kinds, state_sizes, keys }
    }

    /// A copy with a stand-in for each missing game kind. `listed` finds the designer's declaration of a kind.
    #[doc(hidden)]
    pub fn with_stand_ins<'a>(&self, code: &GameCode, listed: impl Fn(&str) -> Option<&'a Declaration>) -> Self {
        let mut registry = self.clone();
        for key in &code.keys {
            registry.key(key);
        }
        for (kind, &size) in code.kinds.iter().zip(&code.state_sizes).filter(|(_, size)| **size <= MAX_STATE_SIZE) {
            if registry.declaration(&format!("{GAME_NAMESPACE}{}", kind.name)).is_none() {
                let stand_in = listed(&kind.name).unwrap_or(kind).stand_in.clone();
                registry.node_recorder = None;
                registry.add_stand_in(&Declaration { stand_in, ..kind.clone() });
                registry.node_recorder = self.node_recorder;
                registry.record_latest(GameState { size, has_code: false });
            }
        }
        registry
    }
}
