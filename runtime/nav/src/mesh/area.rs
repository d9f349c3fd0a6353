//! Area types, as the numbers that one navmesh gives them.

use serde::{Deserialize, Serialize};

/// The most area types in a navmesh, including plain floor.
pub(crate) const MAX_AREAS: usize = 64;

/// An index into the navmesh's area names plus one, or 0 for plain floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Area(pub u8);

impl Area {
    pub const PLAIN: Self = Self(0);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct AreaSet(u64);

impl AreaSet {
    pub const EMPTY: Self = Self(0);

    #[inline]
    pub fn of(area: Area) -> Self {
        Self(1 << area.0)
    }

    #[inline]
    pub fn has(self, area: Area) -> bool {
        self.0 >> area.0 & 1 == 1
    }

    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    /// Whether an agent may step from one area to another, if this set holds the forbidden areas. An agent cannot
    /// enter a forbidden area, but can move within one and leave it.
    #[inline]
    pub fn allows_step(self, from: Area, to: Area) -> bool {
        from == to || !self.has(to)
    }
}

impl std::ops::BitOrAssign for AreaSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
