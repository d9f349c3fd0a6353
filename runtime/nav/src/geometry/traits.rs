//! What a piece of a level is, beside its shape.

use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

/// The sight layer of everything that names none.
pub const DEFAULT_SIGHT_LAYER: &str = "default";

/// Whether a body moves, which decides whether it is baked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Motion {
    /// It never moves.
    #[default]
    Static,
    /// The game moves it, like a door or a lift. It is baked only on request.
    Kinematic,
    /// Physics moves it. It is never baked.
    Dynamic,
}

sparse_struct! {
    /// Said of a mesh, a collider, or one named part of a mesh. What a part leaves unsaid, it takes from its parent.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Traits {
        /// Static, if nothing says otherwise.
        pub motion: Option<Motion> = None,
        /// A part has these and its parent's. A bake leaves out whatever has its ignore tag.
        pub tags: Option<Vec<String>> = None,
        /// It blocks the sight of those who are blocked by one of these. An empty list is glass.
        pub sight_layers: Option<Vec<String>> = None,
        /// The area type of the floor on it.
        pub area: Option<String> = None,
    }
}

impl Traits {
    /// These, with whatever they leave unsaid taken from `other`.
    pub(super) fn or(&self, other: &Self) -> Self {
        Self {
            motion: self.motion.or(other.motion),
            tags: self.tags.as_ref().or(other.tags.as_ref()).cloned(),
            sight_layers: self.sight_layers.as_ref().or(other.sight_layers.as_ref()).cloned(),
            area: self.area.as_ref().or(other.area.as_ref()).cloned(),
            ..Default::default()
        }
    }

    /// The traits of a part that has these, inside one that has the `parent`'s.
    pub fn inside(&self, parent: &Self) -> Self {
        let mut tags: Vec<String> = self.tags.iter().chain(&parent.tags).flatten().cloned().collect();
        tags.sort();
        tags.dedup();
        let has_tags = self.tags.is_some() || parent.tags.is_some();
        Self { tags: has_tags.then_some(tags), ..self.or(parent) }
    }

    pub(crate) fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().flatten().any(|own| own == tag)
    }

    pub(super) fn is_on_any(&self, layers: &[String]) -> bool {
        let is_on =
            |layer: &String| self.sight_layers.as_ref().map_or(layer == DEFAULT_SIGHT_LAYER, |own| own.contains(layer));
        layers.iter().any(is_on)
    }
}
