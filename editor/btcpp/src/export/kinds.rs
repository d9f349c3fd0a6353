//! The declarations of the nodes that are exported.

use std::collections::BTreeMap;

use prowl_core::logic::{Call, Declaration, GAME_NAMESPACE, Registry};
use prowl_core::project::Assets;
use prowl_core::sim::Sim;

pub struct Kinds<'a> {
    pub registry: &'a Registry<Sim>,
    /// The game's kinds from the project's `.kinds.ron` assets, by name.
    pub game: BTreeMap<&'a str, &'a Declaration>,
}

impl<'a> Kinds<'a> {
    pub fn new(assets: &'a Assets, registry: &'a Registry<Sim>) -> Self {
        let lists = assets.paths().filter_map(|path| assets.kinds(path));
        let game = lists.flat_map(|list| &list.kinds).map(|kind| (kind.name.as_str(), kind)).collect();
        Self { registry, game }
    }

    /// The declaration of a call, if that is one of the game's kinds.
    pub fn of_game(&self, call: &Call) -> Option<&'a Declaration> {
        self.game.get(call.kind.strip_prefix(GAME_NAMESPACE)?).copied()
    }

    /// The declaration of a call, built in or the game's.
    pub fn of(&self, call: &Call) -> Option<&'a Declaration> {
        self.of_game(call).or(self.registry.declaration(&call.kind))
    }
}
