//! Explains why agents cannot get to a part of the navmesh.

use std::collections::VecDeque;

use glam::Vec3;
use prowl_base::math::ground;

use super::islands::IslandGroups;
use super::measure::Ruler;
use super::{NearMiss, NearMissKind};
use crate::{BakeSettings, DEFAULT_SNAP_RANGE, Geometry, Location, NavMesh, Path, PathStatus};

/// What lies between a floor and the main floor.
#[derive(Clone, Debug, PartialEq)]
pub enum Barrier {
    /// The near misses on the way, starting with the one that is next to the floor.
    NearMisses(Vec<NearMiss>),
    /// Links lead from the floor to the main floor, but none leads back.
    OneWayLink,
    /// A wall, with the name of its piece.
    Wall(String),
    /// The floor is this many meters above the main floor, or below it if negative.
    Height(f32),
    /// A hole of this width.
    Hole(f32),
    /// Floor that is not walkable.
    UnwalkableFloor,
}

/// Why no path leads to a floor.
#[derive(Clone, Debug, PartialEq)]
pub struct CutOff {
    /// What is in the way.
    pub barrier: Barrier,
    /// A point on each side of the barrier.
    pub ends: [Vec3; 2],
}

/// A way from one group of islands to another.
#[derive(Clone, Copy)]
struct Way<'a> {
    from: usize,
    to: usize,
    /// What closes it. `None` for a link.
    miss: Option<&'a NearMiss>,
}

impl NavMesh {
    /// A point on the main floor: the connected floor on which most of `starts` are, or else the largest.
    #[doc(hidden)]
    pub fn main_floor(&self, starts: &[Vec3]) -> Option<Vec3> {
        let groups = IslandGroups::new(self);
        let starts: Vec<_> = starts.iter().filter_map(|&start| self.closest(start, DEFAULT_SNAP_RANGE)).collect();
        let mut votes = vec![0; groups.areas.len()];
        for start in &starts {
            votes[groups.of(start)] += 1;
        }
        let main = (0..votes.len())
            .max_by(|&a, &b| votes[a].cmp(&votes[b]).then(groups.areas[a].total_cmp(&groups.areas[b])))?;
        let centers = self.polygon_ids().map(|polygon| self.location(polygon, self.center(polygon)));
        starts.into_iter().chain(centers).find(|location| groups.of(location) == main).map(|main| main.position)
    }

    /// What keeps agents at `main` from getting to `point`. `None` if there is a path, or if a point is off the
    /// navmesh.
    #[doc(hidden)]
    pub fn cut_off(
        &self,
        geometry: &Geometry,
        settings: &BakeSettings,
        near_misses: &[NearMiss],
        main: Vec3,
        point: Vec3,
    ) -> Option<CutOff> {
        let main = self.closest(main, DEFAULT_SNAP_RANGE)?;
        let floor = self.closest(point, DEFAULT_SNAP_RANGE)?;
        let mut path = Path::default();
        self.find_path(main.position, floor.position, &mut path).ok()?;
        if path.status() == PathStatus::Complete {
            return None;
        }
        if let Some(misses) = self.near_misses_between(near_misses, &main, &floor) {
            return Some(CutOff { ends: misses.first()?.ends, barrier: Barrier::NearMisses(misses) });
        }

        let mut outside = path.corners().last()?;
        self.find_path(floor.position, outside, &mut path).ok()?;
        if let (PathStatus::Complete, Some((_, link))) = (path.status(), path.crossings().last()) {
            return Some(CutOff { barrier: Barrier::OneWayLink, ends: [link.from, link.to] });
        }
        // Each partial path ends at the point that is nearest to the other floor.
        let inside = path.corners().last()?;
        self.find_path(outside, inside, &mut path).ok()?;
        outside = path.corners().last()?;
        Some(CutOff { barrier: barrier_between(geometry, settings, inside, outside), ends: [inside, outside] })
    }

    /// The fewest near misses that would have to open for a path from `main` to `floor`, from last to first.
    fn near_misses_between(&self, misses: &[NearMiss], main: &Location, floor: &Location) -> Option<Vec<NearMiss>> {
        let groups = IslandGroups::new(self);
        let links_from =
            |(from, exits): (usize, &Vec<usize>)| exits.iter().map(|&to| Way { from, to, miss: None }).collect();
        let mut ways: Vec<Vec<Way>> = groups.exits.iter().enumerate().map(links_from).collect();
        for miss in misses {
            let [Some(from), Some(to)] = miss.ends.map(|end| self.closest(end, DEFAULT_SNAP_RANGE)) else { continue };
            let [from, to] = groups.of_ends([from, to]);
            ways[from].push(Way { from, to, miss: Some(miss) });
            if miss.kind != NearMissKind::LowerIsland {
                ways[to].push(Way { from: to, to: from, miss: Some(miss) });
            }
        }

        let start = groups.of(main);
        let mut came_by = vec![None; ways.len()];
        let mut pending = VecDeque::from([Way { from: start, to: start, miss: None }]);
        while let Some(way) = pending.pop_front() {
            if came_by[way.to].is_some() {
                continue;
            }
            came_by[way.to] = Some(way);
            for &next in &ways[way.to] {
                // A link is open already, so it costs nothing.
                if next.miss.is_some() {
                    pending.push_back(next);
                } else {
                    pending.push_front(next);
                }
            }
        }
        let mut found = Vec::new();
        let mut group = groups.of(floor);
        while group != start {
            let Way { from, miss, .. } = came_by[group]?;
            found.extend(miss);
            group = from;
        }
        Some(found)
    }
}

fn barrier_between(geometry: &Geometry, settings: &BakeSettings, inside: Vec3, outside: Vec3) -> Barrier {
    let ruler = Ruler::new(geometry, settings);
    let knee = settings.max_step + settings.cell_height;
    let floor_height = |point: Vec3| ruler.floor_near(point, knee).map_or(point.y, |floor| floor.position.y);
    let rise = floor_height(inside) - floor_height(outside);
    let top = inside.y.max(outside.y);
    let heights = [knee, knee.midpoint(settings.agent_height), 0.9 * settings.agent_height];
    let wall = heights.into_iter().find_map(|up| ruler.first_hit(inside.with_y(top + up), outside.with_y(top + up)));
    if let Some(wall) = wall {
        return Barrier::Wall(geometry.name_at(wall.triangle).to_owned());
    }
    if rise.abs() > settings.max_step {
        return Barrier::Height(rise);
    }
    const SAMPLES: u32 = 200;
    let points = (0..SAMPLES).map(|index| inside.lerp(outside, index as f32 / SAMPLES as f32));
    match points.filter(|&point| ruler.floor_near(point, knee).is_none()).count() {
        0 => Barrier::UnwalkableFloor,
        in_air => Barrier::Hole(ground(inside - outside).length() * in_air as f32 / SAMPLES as f32),
    }
}
