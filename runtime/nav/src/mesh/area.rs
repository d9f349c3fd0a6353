//! Area types, as the numbers that one navmesh gives them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::ChangeError;

/// The most area types in a navmesh, including plain floor.
pub(crate) const MAX_AREAS: usize = 64;
/// The most area types with a name.
pub const MAX_AREA_TYPES: usize = MAX_AREAS - 1;

/// The number of an area type, or 0 for plain floor. A tile has its own numbers until it is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Area(pub u8);

impl Area {
    pub const PLAIN: Self = Self(0);

    /// The index in the list of names that the number belongs to. `None` for plain floor.
    pub fn name_index(self) -> Option<usize> {
        usize::from(self.0).checked_sub(1)
    }
}

/// A navmesh's area types. The level's own come first, so that the types that come and go do not renumber them.
#[derive(Clone, Debug, Default)]
pub(crate) struct AreaTypes {
    /// The level's own, sorted.
    declared: Arc<[String]>,
    /// The others, each with the number of tiles and areas that use it.
    added: Arc<BTreeMap<String, usize>>,
    /// All of them sorted, and their numbers, as of the last call of [`renumber`](Self::renumber).
    names: Arc<[String]>,
    numbers: Arc<[Area]>,
    hash: u64,
}

impl AreaTypes {
    pub fn new(declared: Vec<String>) -> Self {
        Self { declared: declared.into(), ..Self::default() }
    }

    pub fn declared(&self) -> &[String] {
        &self.declared
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn hash(&self) -> u64 {
        self.hash
    }

    pub fn number(&self, name: &str) -> Option<Area> {
        Some(self.numbers[self.names.binary_search_by(|known| known.as_str().cmp(name)).ok()?])
    }

    /// The numbers of a tile's own area types, indexed by the tile's numbers.
    pub fn numbers_for(&self, names: &[String]) -> Vec<Area> {
        let named = names.iter().map(|name| self.number(name).unwrap_or(Area::PLAIN));
        [Area::PLAIN].into_iter().chain(named).collect()
    }

    /// An index into [`names`](Self::names). `None` for plain floor.
    pub fn name_index(&self, area: Area) -> Option<usize> {
        self.numbers.iter().position(|&number| number == area)
    }

    pub(super) fn add_uses(&mut self, names: &[String]) -> Result<(), ChangeError> {
        let undeclared = names.iter().filter(|name| !name.is_empty() && self.declared.binary_search(name).is_err());
        let room = MAX_AREA_TYPES - self.declared.len() - self.added.len();
        if let Some(name) = undeclared.clone().filter(|name| !self.added.contains_key(*name)).nth(room) {
            return Err(ChangeError::TooManyAreaTypes(name.clone()));
        }
        for name in undeclared {
            *Arc::make_mut(&mut self.added).entry(name.clone()).or_default() += 1;
        }
        Ok(())
    }

    pub(super) fn remove_uses(&mut self, names: &[String]) {
        for name in names {
            match self.added.get(name) {
                Some(1) => Arc::make_mut(&mut self.added).remove(name),
                Some(&uses) => Arc::make_mut(&mut self.added).insert(name.clone(), uses - 1),
                None => None,
            };
        }
    }

    /// Numbers the types that are in use now. Returns those that had another number before.
    pub(super) fn renumber(&mut self) -> Vec<String> {
        let numbered = || self.declared.iter().chain(self.added.keys()).zip((1..).map(Area));
        if numbered().count() == self.names.len() && numbered().all(|(name, area)| self.number(name) == Some(area)) {
            return Vec::new();
        }
        let moved = numbered().filter(|&(name, area)| self.number(name).is_some_and(|before| before != area));
        let moved = moved.map(|(name, _)| name.clone()).collect();
        let sorted: BTreeMap<String, Area> = numbered().map(|(name, area)| (name.clone(), area)).collect();
        self.hash = if sorted.is_empty() { 0 } else { prowl_base::hash::of(&sorted) };
        self.numbers = sorted.values().copied().collect();
        self.names = sorted.into_keys().collect();
        moved
    }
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

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn len(self) -> u32 {
        self.0.count_ones()
    }
}

impl std::ops::BitOrAssign for AreaSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
