//! The properties of a piece of level geometry, other than its shape.

use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

/// The sight layer of geometry that does not set any.
pub const DEFAULT_SIGHT_LAYER: &str = "default";
/// The tag of geometry that a bake skips, unless its settings name another.
pub(crate) const DEFAULT_IGNORE_TAG: &str = "nav_ignore";

/// Whether a body moves, which decides whether it is baked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Motion {
    /// The body never moves.
    #[default]
    Static,
    /// The game moves the body, like a door or an elevator. It is baked only if the bake's `include_kinematic` is
    /// set.
    Kinematic,
    /// Physics moves the body. It is never baked.
    Dynamic,
}

sparse_struct! {
    /// The properties of a mesh, a collider, or one named part of a mesh. A part inherits each unset property from
    /// its parent.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Traits {
        /// Whether the geometry moves. The default is static.
        pub motion: Option<Motion> = None,
        /// A part has its own tags and its parent's. A bake skips geometry that has the bake's ignore tag.
        pub tags: Option<Vec<String>> = None,
        /// The geometry blocks the sight of agents that use one of these layers. An empty list makes it
        /// transparent, like glass.
        pub sight_layers: Option<Vec<String>> = None,
        /// The area type of the floor on the geometry.
        pub area: Option<String> = None,
    }
}

impl Traits {
    /// These traits, with each unset one taken from `other`.
    pub(super) fn or(&self, other: &Self) -> Self {
        Self {
            motion: self.motion.or(other.motion),
            tags: self.tags.as_ref().or(other.tags.as_ref()).cloned(),
            sight_layers: self.sight_layers.as_ref().or(other.sight_layers.as_ref()).cloned(),
            area: self.area.as_ref().or(other.area.as_ref()).cloned(),
            ..Default::default()
        }
    }

    /// The effective traits of a part that has these traits and is a child of `parent`.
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
