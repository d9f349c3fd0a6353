//! Where a navmesh has changed lately. With it, an agent that is far from a change skips its own checks.
//!
//! The history is not part of the navmesh's value. It may only save work, and never change a result.

use std::sync::Arc;

use super::{NavMesh, TilePosition};

const REMEMBERED_CHANGES: usize = 16;
/// To look through a change of more tiles would cost more than the checks that it saves.
const MAX_TILES: usize = 512;

/// One batch of changes.
#[derive(Debug)]
pub(crate) struct Change {
    pub(super) revision_before: u64,
    /// The tiles whose polygons, portals, links or region labels have changed.
    pub tiles: Vec<TilePosition>,
    /// Whether a way between two regions has come or gone.
    pub has_changed_region_graph: bool,
}

/// The latest change comes last.
#[derive(Clone, Debug, Default)]
pub(super) struct History(Arc<[Arc<Change>]>);

impl History {
    pub fn add(&mut self, change: Change) {
        if change.tiles.len() > MAX_TILES {
            *self = Self::default();
            return;
        }
        let kept = &self.0[self.0.len().saturating_sub(REMEMBERED_CHANGES - 1)..];
        self.0 = kept.iter().cloned().chain([Arc::new(change)]).collect();
    }
}

impl NavMesh {
    /// The changes that have led here from an earlier revision. `None` if they are not known.
    pub(crate) fn changes_since(&self, revision: u64) -> Option<&[Arc<Change>]> {
        let changes = &self.history.0;
        Some(&changes[changes.iter().rposition(|change| change.revision_before == revision)?..])
    }
}
