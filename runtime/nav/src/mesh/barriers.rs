//! What stops an agent besides the navmesh's walls: forbidden areas, and doors.

use super::{Area, AreaSet, Edge, EdgeId, KeyRing, NavMesh, PolygonId, Sill};

/// All that a filter can tell about a piece of floor. A region is the connected floor of one zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Zone {
    pub area: Area,
    pub sill: Sill,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Barriers {
    pub areas: AreaSet,
    /// A door is a barrier if this does not get through it.
    pub keys: KeyRing,
}

impl Barriers {
    pub const NONE: Self = Self { areas: AreaSet::EMPTY, keys: KeyRing::MASTER };
    pub const SHUT_DOORS: Self = Self { areas: AreaSet::EMPTY, keys: KeyRing::STEP };

    /// Whether all of a navmesh's floor is certainly allowed.
    #[inline]
    pub fn allow_all(self, mesh: &NavMesh) -> bool {
        self.areas == AreaSet::EMPTY && !mesh.doors.may_bar(self.keys)
    }

    #[inline(always)]
    pub fn bar_door(self, mesh: &NavMesh, sill: Sill) -> bool {
        sill.door().is_some_and(|door| mesh.doors.bars(door, self.keys))
    }

    #[inline(always)]
    pub fn has(self, mesh: &NavMesh, zone: Zone) -> bool {
        self.areas.has(zone.area) || self.bar_door(mesh, zone.sill)
    }

    /// An agent cannot enter a forbidden area or a barred sill, but can move within one and leave it.
    #[inline]
    pub fn allows_step(self, mesh: &NavMesh, from: Zone, to: Zone) -> bool {
        (from.area == to.area || !self.areas.has(to.area)) && (from.sill == to.sill || !self.bar_door(mesh, to.sill))
    }
}

impl Edge {
    /// The twin, unless the edge is a wall or leads into a barrier.
    #[inline(always)]
    pub fn open_twin(&self, mesh: &NavMesh, forbidden: Barriers) -> Option<EdgeId> {
        let twin = self.twin()?;
        // An edge has no room for its own zone, but its twin has that.
        let is_open = !forbidden.has(mesh, self.zone_beyond)
            || forbidden.allows_step(mesh, mesh.edge(twin).zone_beyond, self.zone_beyond);
        if is_open { Some(twin) } else { None }
    }

    /// The polygon on the other side, unless the edge is a wall or leads into a barrier.
    #[inline(always)]
    pub fn open_beyond(&self, mesh: &NavMesh, forbidden: Barriers) -> Option<PolygonId> {
        Some(PolygonId { tile: self.open_twin(mesh, forbidden)?.tile, index: self.polygon_beyond })
    }
}
