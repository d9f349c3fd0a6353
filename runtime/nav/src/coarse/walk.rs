//! Straight walks through a view.

use glam::DVec2;

use super::portals::Portal;
use super::search::Step;
use super::view::{CellId, View};
use super::work;
use crate::mesh::flat;

/// A point within this many meters of a cell is in it.
const TOUCHING: f64 = 2e-3;

impl View<'_> {
    /// Walks straight from a point of a cell, and writes a step for each cell on the way. Returns false if a wall or a
    /// forbidden area stops it. The last step is then at that wall.
    pub fn walk(&mut self, mut cell: CellId, from: DVec2, to: DVec2, steps: &mut Vec<Step>) -> bool {
        steps.clear();
        let ray = to - from;
        let mut portals = Vec::new();
        // A straight line enters no cell twice, except in a graph that is damaged.
        while steps.len() <= self.read.cell_count as usize {
            self.read.work += work::WALKED_CELL;
            if self.shape(cell).clamp_into(cell.index, to).distance(to) <= TOUCHING {
                steps.push(Step { at: to, cell, link: None });
                return true;
            }
            let exit_by = |[right, left]: [DVec2; 2]| {
                let [first, second] = [right, left].map(|end| ray.perp_dot(end - from));
                if first <= 0.0 && second > 0.0 { Some(right.lerp(left, first / (first - second))) } else { None }
            };
            self.portals(cell, &mut portals);
            let open = portals.iter().filter(|portal| self.allows_step(cell, portal.to));
            let Some((at, next)) = open.filter_map(|&Portal { to, ends }| Some((exit_by(ends)?, to))).next() else {
                let shape = self.shape(cell);
                let wall = shape.ring(cell.index).iter().find_map(|corner| exit_by(shape.ends(corner).map(flat)));
                let at = wall.or(steps.last().map(|step| step.at)).unwrap_or(from);
                steps.push(Step { at, cell, link: None });
                return false;
            };
            steps.push(Step { at, cell, link: None });
            cell = next;
        }
        false
    }

    /// The cost of going from a point through some steps.
    pub fn cost_from(&self, mut at: DVec2, steps: &[Step]) -> f64 {
        let mut cost = 0.0;
        for step in steps {
            cost += step.link.map_or_else(|| self.rate(step.cell) * at.distance(step.at), |link| link.cost);
            at = step.at;
        }
        cost
    }
}
