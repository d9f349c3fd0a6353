//! A handle that keeps a navmesh's polygons alive, so that a path can be measured long after its search.

use std::sync::Arc;

use super::NavMesh;

/// A copy of a navmesh, or none. All handles to one version of a navmesh share that copy.
#[derive(Clone, Default)]
pub(crate) struct SharedMesh(Option<Arc<NavMesh>>);

impl SharedMesh {
    pub fn get(&self) -> Option<&NavMesh> {
        self.0.as_deref()
    }

    /// Points the handle at a navmesh. This only compares pointers if the handle points there already.
    #[inline]
    pub fn set(&mut self, mesh: &NavMesh) {
        let shared = mesh.shared();
        if !self.0.as_ref().is_some_and(|held| Arc::ptr_eq(held, shared)) {
            self.0 = Some(shared.clone());
        }
    }
}

/// The handle is not part of its holder's value.
impl PartialEq for SharedMesh {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for SharedMesh {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("SharedMesh")
    }
}

impl NavMesh {
    #[inline]
    fn shared(&self) -> &Arc<NavMesh> {
        self.shared.get_or_init(|| Arc::new(self.clone()))
    }
}
