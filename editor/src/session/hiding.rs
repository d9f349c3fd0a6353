//! Parts of the level that are kept out of sight. They are still baked, and nothing of this is saved.

use std::ops::Range;

use prowl_core::project::Shape;

use super::{Selection, Session};

/// A piece of geometry by its name, or one part of its mesh file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hidden {
    pub piece: String,
    pub part: Option<String>,
}

impl Session {
    pub fn switch_hidden(&mut self, what: Hidden) {
        if !self.hidden.remove(&what) {
            self.hidden.insert(what);
        }
    }

    pub fn hide_selected(&mut self) -> Option<()> {
        let Selection::Piece(index) = self.selection else { return None };
        self.switch_hidden(Hidden { piece: self.level()?.1.geometry.get(index)?.name.clone(), part: None });
        Some(())
    }

    /// The triangles of the level's geometry that are hidden.
    pub fn hidden_triangles(&self) -> Vec<Range<usize>> {
        let staged = &self.baker.staged;
        let Some(((_, level), stage)) = self.level().zip(staged.stage.as_ref()) else { return Vec::new() };
        let mut ranges = Vec::new();
        for hidden in &self.hidden {
            for (index, piece) in level.geometry.iter().enumerate().filter(|(_, piece)| piece.name == hidden.piece) {
                let Some(whole) = stage.geometry().triangles_of(index) else { continue };
                match (&hidden.part, &piece.shape) {
                    (Some(part), Shape::Mesh(file)) => {
                        let within = staged.meshes.get(file).into_iter().flat_map(|mesh| mesh.triangles_of(part));
                        ranges.extend(within.map(|part| whole.start + part.start..whole.start + part.end));
                    }
                    _ => ranges.push(whole),
                }
            }
        }
        ranges
    }
}
