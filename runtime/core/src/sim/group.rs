//! A set of entities that can be searched by position.

use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock};

use glam::{Vec2, Vec3};
use prowl_base::grid::Grid;
use prowl_base::math::ground;

use super::EntitySnapshot;
use super::senses::{GRID_CELL_SIZE, MAX_WITHOUT_GRID};
use crate::logic::EntityId;

/// The view's entities, indexed by slot.
type Snapshots = [Option<EntitySnapshot>];

#[derive(Default)]
struct Positions {
    /// Holds slots.
    grid: Grid,
    min: Vec2,
    max: Vec2,
}

#[derive(Default)]
pub struct Group {
    slots: BTreeSet<u32>,
    /// Made by the first search since the entities last moved, so a group that nobody searches costs nothing.
    positions: OnceLock<Positions>,
    /// The last grid, whose memory the next one uses.
    spare: Mutex<Grid>,
}

impl Clone for Group {
    fn clone(&self) -> Self {
        Self { slots: self.slots.clone(), ..Self::default() }
    }
}

impl Group {
    pub fn set_member(&mut self, id: EntityId, is_member: bool) {
        if is_member {
            self.slots.insert(id.index);
        } else {
            self.slots.remove(&id.index);
        }
    }

    pub fn has_slot_of(&self, id: EntityId) -> bool {
        self.slots.contains(&id.index)
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Call this when members have moved or joined.
    pub fn forget_positions(&mut self) {
        if let Some(positions) = self.positions.take() {
            self.spare = Mutex::new(positions.grid);
        }
    }

    /// In the order of their ids.
    pub fn members<'a>(&'a self, all: &'a Snapshots) -> impl Iterator<Item = &'a EntitySnapshot> {
        self.slots.iter().filter_map(|&slot| all[slot as usize].as_ref())
    }

    fn positions(&self, all: &Snapshots) -> &Positions {
        self.positions.get_or_init(|| {
            let mut grid = self.spare.lock().map(|mut spare| std::mem::take(&mut *spare)).unwrap_or_default();
            let mut min = Vec2::INFINITY;
            let mut max = Vec2::NEG_INFINITY;
            let points = self.members(all).map(|member| {
                let at = ground(member.pose.position);
                min = min.min(at);
                max = max.max(at);
                (at, member.id.index)
            });
            grid.fill(points, self.len(), GRID_CELL_SIZE);
            Positions { grid, min, max }
        })
    }

    /// Visits the members within a range, and possibly others, in no particular order.
    pub fn for_each_near<'a>(
        &'a self,
        all: &'a Snapshots,
        at: Vec3,
        range: f32,
        mut visit: impl FnMut(&'a EntitySnapshot),
    ) {
        if self.len() <= MAX_WITHOUT_GRID {
            return self.members(all).for_each(visit);
        }
        self.positions(all).grid.for_each_within(ground(at), range, |slot| {
            if let Some(member) = &all[slot as usize] {
                visit(member);
            }
        });
    }

    /// The member that is nearest to a point, other than `except`. The lower id wins a tie.
    pub fn nearest<'a>(&'a self, all: &'a Snapshots, point: Vec3, except: EntityId) -> Option<&'a EntitySnapshot> {
        let distance_squared = |member: &EntitySnapshot| member.pose.position.distance_squared(point);
        let order = |a: &&EntitySnapshot, b: &&EntitySnapshot| {
            distance_squared(a).total_cmp(&distance_squared(b)).then(a.id.cmp(&b.id))
        };
        if self.len() <= MAX_WITHOUT_GRID {
            return self.members(all).filter(|member| member.id != except).min_by(order);
        }
        let Positions { grid, min, max } = self.positions(all);
        let at = ground(point);
        // From far outside the group, only the part of the circle that reaches into it is searched.
        let outside = (*min - at).max(at - *max).max(Vec2::ZERO);
        let mut depth = GRID_CELL_SIZE / 4.0;
        loop {
            let range = outside.length() + depth;
            let half_chord = |offset: f32| (range * range * 1.00001 - offset * offset).sqrt() + 0.01;
            let reach = Vec2::new(half_chord(outside.y), half_chord(outside.x));
            let low = Vec2::select((at - reach).cmpgt(*min), at - reach, *min).min(*max);
            let high = Vec2::select((at + reach).cmplt(*max), at + reach, *max).max(low);
            let covers_all = low == *min && high == *max;
            let mut nearest: Option<&EntitySnapshot> = None;
            let radius = if covers_all { f32::INFINITY } else { range * 1.001 };
            grid.visit_within_rectangle(at, radius, [low, high], |slot| {
                let member = all[slot as usize].as_ref().filter(|member| member.id != except);
                nearest = nearest.into_iter().chain(member).min_by(order);
            });
            if covers_all || nearest.is_some_and(|nearest| distance_squared(nearest) < range * range) {
                return nearest;
            }
            depth *= 2.0;
        }
    }
}
