//! The bodies of a crowd in one frame, by number and by position.

use glam::Vec2;
use prowl_base::grid::Grid;
use prowl_base::prefetch::{prefetch, prefetch_start};

use super::Body;

/// The width of a grid square, as a multiple of the mean agent radius.
const SQUARE_SIZE_IN_RADII: f32 = 5.0;
const ROWS_AHEAD: usize = 32;

/// What an agent shows to the others in a crowd.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
#[doc(hidden)]
pub struct Presence(pub(crate) Body);

// Every agent reads this for each of its neighbors, so it must stay within two cache lines.
const _: () = assert!(size_of::<Presence>() == 128);

impl Presence {
    /// For a row that has no agent.
    pub const ABSENT: Self = Self(Body::ABSENT);
}

/// Where an agent is, on the ground and in the list.
#[derive(Clone, Copy, Debug)]
struct Spot {
    at: Vec2,
    radius: f32,
    row: u32,
}

impl Spot {
    const ABSENT: Self = Self { at: Vec2::ZERO, radius: 0.0, row: u32::MAX };
}

/// The rows can be in any order, which affects only speed. It is fastest if neighbors have rows near each other.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bodies {
    pub rows: Vec<Presence>,
    /// Indexed by the agent's number.
    spots: Vec<Spot>,
    /// Holds indices into `rows`. Within a square they are in the order of the agents' numbers, which breaks ties.
    pub grid: Grid,
    pub square_size: f32,
    pub largest_radius: f32,
}

impl Bodies {
    /// Call this when `rows` is filled. It also calls `visit` with each body, which saves a second pass.
    #[inline]
    pub fn index(&mut self, mut visit: impl FnMut(&Body)) {
        self.spots.clear();
        self.spots.resize(self.rows.len(), Spot::ABSENT);
        for (Presence(body), row) in self.rows.iter().zip(0..) {
            if body.is_present() {
                self.spots[body.number as usize] = Spot { at: body.at, radius: body.radius, row };
                visit(body);
            }
        }
        let present = || self.spots.iter().filter(|spot| spot.row != Spot::ABSENT.row);
        let mut count = 0;
        let mut radii = 0.0;
        let mut largest = 0.0f32;
        for spot in present() {
            count += 1;
            radii += spot.radius;
            largest = if spot.radius > largest { spot.radius } else { largest };
        }
        self.largest_radius = largest;
        self.square_size = (SQUARE_SIZE_IN_RADII * radii / count as f32).max(0.25);
        self.grid.fill(present().map(|spot| (spot.at, spot.row)), count, self.square_size);
    }

    /// The body of the agent with this number, if it is in the crowd.
    #[inline]
    pub fn get(&self, number: usize) -> Option<&Body> {
        Some(&self.rows.get(self.spots.get(number)?.row as usize)?.0)
    }

    pub fn get_mut(&mut self, number: usize) -> Option<&mut Body> {
        Some(&mut self.rows.get_mut(self.spots.get(number)?.row as usize)?.0)
    }

    #[inline]
    pub fn row_of(&self, number: u32) -> u32 {
        self.spots[number as usize].row
    }

    /// Starts to load where an agent's body is into the CPU's cache.
    #[inline]
    pub fn prefetch_row_of(&self, number: u32) {
        if let Some(spot) = self.spots.get(number as usize) {
            prefetch_start(spot);
        }
    }

    /// Starts to load a body that the agents in the next rows will probably have as a neighbor.
    #[inline]
    pub fn prefetch_after(&self, row: u32) {
        if let Some(later) = self.rows.get(row as usize + ROWS_AHEAD) {
            prefetch(later);
        }
    }

    /// Visits the bodies within `range` of a position, and some just outside it.
    pub fn for_each_within<'a>(&'a self, at: Vec2, range: f32, mut visit: impl FnMut(&'a Body)) {
        self.grid.for_each_within(at, range, |row| visit(&self.rows[row as usize].0));
    }
}

impl std::ops::Index<usize> for Bodies {
    type Output = Body;

    /// By the agent's number.
    #[inline]
    fn index(&self, number: usize) -> &Body {
        self.get(number).unwrap_or(&Body::ABSENT)
    }
}
