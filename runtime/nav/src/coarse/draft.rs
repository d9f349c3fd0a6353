//! A route as a path, and the parts of it that are yet to be made exact.

use glam::Vec3;

use super::HORIZON;
use super::search::Step;
use super::view::View;
use super::work;
use crate::{Location, Path};

/// A leg along a side of its cell is bent inward by this many meters.
const BORDER_MARGIN: f64 = 0.02;

/// Which parts of a route in loaded tiles are made exact.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Refine {
    All,
    /// Only the start, since the tiles will have changed when an agent comes to the rest.
    Start,
}

/// The corners from `first` to `last` of a path, which run through loaded tiles.
#[derive(Clone, Copy)]
pub(crate) struct LoadedPart {
    first: usize,
    last: usize,
    pub from: Location,
    pub to: Vec3,
}

/// A path whose legs are all coarse.
#[derive(Default)]
pub(crate) struct Draft {
    pub path: Path,
    /// In the order of the path.
    pub parts: Vec<LoadedPart>,
}

impl Path {
    /// Whether the leg that ends at a corner is on the coarse graph, because tiles on the way were not loaded. Such a
    /// leg is approximate, and is at most one tile long unless it is a link.
    pub fn is_coarse_at(&self, corner: usize) -> bool {
        self.points.get(corner).is_some_and(Location::is_coarse)
    }

    /// Whether any part of the path is on the coarse graph.
    pub fn has_coarse_part(&self) -> bool {
        self.points.iter().any(Location::is_coarse)
    }

    /// Appends another path from the corner after `first` on.
    pub(super) fn append_after(&mut self, other: &Self, first: usize) {
        let last = self.points.len() - 1;
        let crossings = other.crossings.iter().filter(|&&(corner, _)| corner >= first);
        self.crossings.extend(crossings.map(|&(corner, crossing)| (corner - first + last, crossing)));
        self.points.extend(&other.points[first + 1..]);
    }

    /// Puts an exact path in the place of a part. The parts before it keep their corners.
    pub(crate) fn replace_part(&mut self, part: &LoadedPart, exact: &Self) {
        let draft = self.clone();
        self.points.truncate(part.first + 1);
        self.points[part.first].position = part.from.position;
        self.crossings.retain(|&(corner, _)| corner < part.first);
        self.append_after(exact, 0);
        self.append_after(&draft, part.last);
    }
}

impl View<'_> {
    pub fn is_exact(&self, step: &Step) -> bool {
        self.is_loaded(step.cell) && step.link.is_none_or(|link| link.is_attached)
    }

    /// The path has no status yet.
    pub fn draft(&mut self, steps: &[Step], refine: Refine) -> Draft {
        let steps = &self.clear_of_borders(steps);
        self.read.work += work::POINT * steps.len() as u64;
        let mut path = Path::default();
        path.points.push(self.location(steps[0].cell, steps[0].at));
        for step in &steps[1..] {
            path.crossings.extend(step.link.map(|link| (path.points.len() - 1, link.crossing)));
            path.points.push(Location::coarse(self.location(step.cell, step.at).position));
        }
        let mut parts = Vec::new();
        match refine {
            Refine::Start => parts.extend(self.part_from(steps, 0, f64::from(HORIZON * self.mesh.tile_width()))),
            Refine::All => {
                let mut first = 0;
                while first < steps.len() {
                    let part = self.part_from(steps, first, f64::INFINITY);
                    first = part.map_or(first, |part| part.last) + 1;
                    parts.extend(part);
                }
            }
        }
        Draft { path, parts }
    }

    /// Bends each leg that runs along a side of its cell a little into that cell. Rounding could otherwise put it in the
    /// area beyond, which may cost much more.
    fn clear_of_borders(&self, steps: &[Step]) -> Vec<Step> {
        if self.query.has_uniform_cost() {
            return steps.to_vec();
        }
        let mut cleared = vec![steps[0]];
        for (before, &step) in steps.iter().zip(&steps[1..]) {
            let middle = before.at.midpoint(step.at);
            let inward = (self.center(step.cell) - middle).clamp_length_max(BORDER_MARGIN);
            let outside = middle - inward / 8.0;
            if step.link.is_none()
                && before.at.distance(step.at) > 8.0 * BORDER_MARGIN
                && self.shape(step.cell).clamp_into(step.cell.index, outside) != outside
            {
                cleared.push(Step { at: middle + inward, ..step });
            }
            cleared.push(step);
        }
        cleared
    }

    /// The part in loaded tiles that begins at a step, and ends soon after `meters` at the latest.
    fn part_from(&self, steps: &[Step], first: usize, mut meters: f64) -> Option<LoadedPart> {
        let mut last = first;
        while meters > 0.0 && steps.get(last + 1).is_some_and(|step| self.is_exact(step)) {
            meters -= steps[last].at.distance(steps[last + 1].at);
            last += 1;
        }
        let second = steps[first..=last].get(1)?;
        let from = self.location(second.link.map_or(second.cell, |link| link.from.cell), steps[first].at);
        Some(LoadedPart { first, last, from, to: self.location(steps[last].cell, steps[last].at).position })
    }
}
