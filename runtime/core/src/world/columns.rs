//! The columns that tell a phase which entities have work, and the loop that visits those.

use glam::Vec3;
use prowl_base::parallel::{MAX_BATCH, batch_size, pick_in_batches};
use prowl_base::prefetch::prefetch_start;
use prowl_nav::Presence;

use super::departures::{Departures, EntityFilter};
use super::entities::EntityData;
use super::store::Columns;
use crate::logic::Clock;
use crate::sim::Motion;

/// When an entity has work in the phases that most entities skip.
#[derive(Clone, Copy, Default)]
pub(super) struct Schedule {
    pub slot: u32,
    pub position: Vec3,
    /// Ticks between thinks, or 0 if it does not think.
    pub think_interval: u64,
    /// Ticks between sight checks, or 0 if it does not see.
    pub look_interval: u64,
    /// It thinks on the next tick, whatever its interval.
    pub is_new: bool,
    pub can_hear: bool,
    /// Its senses have work on every tick.
    pub is_alert: bool,
    /// The entities that it may refer to.
    pub references: EntityFilter,
}

impl Schedule {
    pub fn of(data: &EntityData, clock: Clock) -> Self {
        let senses = data.body.senses.as_ref();
        let thinker = data.controller.as_ref().filter(|controller| controller.enabled);
        Self {
            slot: data.body.id.index,
            position: data.body.pose.position,
            think_interval: thinker.map_or(0, |controller| controller.interval.max(1)),
            look_interval: senses
                .and_then(|senses| senses.sight.as_ref())
                .map_or(0, |sight| clock.ticks_in(sight.interval).max(1)),
            is_new: thinker.is_some_and(|controller| controller.is_new),
            can_hear: senses.is_some_and(|senses| senses.hearing.is_some()),
            is_alert: data.is_alert(),
            references: EntityFilter::ALL,
        }
    }

    /// Spreads the agents that have the same interval evenly over its ticks.
    #[inline]
    pub fn has_turn(&self, interval: u64, clock: Clock) -> bool {
        interval != 0 && (clock.tick + u64::from(self.slot)).is_multiple_of(interval)
    }
}

#[derive(Clone)]
pub(super) struct Row {
    pub data: Option<Box<EntityData>>,
    pub schedule: Schedule,
}

// Each phase reads every row, and the view reads every motion.
const _: () = assert!(size_of::<Row>() <= 48 && size_of::<Motion>() <= 48);

impl Row {
    pub fn empty(slot: u32) -> Self {
        Self { data: None, schedule: Schedule { slot, ..Schedule::default() } }
    }
}

/// One entity, and its cells in the columns. A phase must update the cells that it makes out of date.
pub(super) struct Visit<'a> {
    pub data: &'a mut EntityData,
    pub schedule: &'a mut Schedule,
    pub motion: &'a mut Motion,
    pub presence: &'a mut Presence,
}

/// A phase in which entities run in parallel.
pub(super) trait ParallelPhase: Sync {
    /// How many visits ahead the CPU is asked to load an entity. A phase with less work for each needs more.
    const LOOK_AHEAD: usize;

    fn is_due(&self, schedule: &Schedule) -> bool;

    /// Starts to load the parts of an entity that the phase reads. It must not read any itself, or it would wait.
    fn prefetch(data: &EntityData);

    /// Starts to load what those parts point to.
    fn prefetch_indirect(&self, data: &EntityData);

    /// Starts to load what that points to in turn, for the next entity.
    fn prefetch_last(_: &EntityData) {}

    fn run(&self, visit: Visit);

    /// An entity's references after the phase has run on it.
    fn references(data: &mut EntityData, before: EntityFilter, departures: Departures) -> EntityFilter;
}

impl Columns<'_> {
    /// Adds the slots of the entities that have output to `picked`, in no particular order.
    pub fn run<P: ParallelPhase>(self, phase: &P, picked: &mut Vec<u32>) {
        let size = batch_size(self.rows.len());
        let departures = self.departures;
        let batches =
            self.rows.chunks_mut(size).zip(self.motions.chunks_mut(size)).zip(self.presences.chunks_mut(size));
        pick_in_batches(batches, picked, |((rows, motions), presences), picked| {
            Columns { rows, motions, presences, departures }.run_batch(phase, picked);
        });
    }

    fn run_batch<P: ParallelPhase>(self, phase: &P, picked: &mut Vec<u32>) {
        let mut due = [0u8; MAX_BATCH];
        let mut count = 0;
        for (row, index) in self.rows.iter().zip(0..=u8::MAX) {
            due[count] = index;
            count += usize::from(row.data.is_some() & phase.is_due(&row.schedule));
        }
        let due = &due[..count];
        // The CPU looks up the memory pages of several entities at once here. In the loop below, it would wait for each.
        for data in due.iter().filter_map(|&index| self.rows[usize::from(index)].data.as_deref()) {
            prefetch_start(&data.body.id);
            prefetch_start(&data.body.name);
        }
        for step in 0..count + 2 * P::LOOK_AHEAD {
            let index_behind = |lag: usize| Some(usize::from(*due.get(step.checked_sub(lag)?)?));
            if let Some(Row { data: Some(data), schedule }) = index_behind(0).map(|index| &self.rows[index]) {
                P::prefetch(data);
                if self.departures.concern(schedule.references) {
                    data.prefetch_mind();
                }
            }
            if let Some(Row { data: Some(data), schedule }) = index_behind(P::LOOK_AHEAD).map(|index| &self.rows[index])
            {
                phase.prefetch_indirect(data);
                if self.departures.concern(schedule.references) {
                    data.prefetch_memories();
                }
            }
            if let Some(data) = index_behind(2 * P::LOOK_AHEAD - 1).and_then(|index| self.rows[index].data.as_deref()) {
                P::prefetch_last(data);
            }
            let Some(index) = index_behind(2 * P::LOOK_AHEAD) else { continue };
            let Row { data: Some(data), schedule } = &mut self.rows[index] else { continue };
            let mut visit =
                Visit { data, schedule, motion: &mut self.motions[index], presence: &mut self.presences[index] };
            visit.forget(self.departures);
            phase.run(visit);
            schedule.references = P::references(data, schedule.references, self.departures);
            if data.body.has_output() {
                picked.push(schedule.slot);
            }
        }
    }
}

impl Visit<'_> {
    #[inline]
    fn forget(&mut self, departures: Departures) {
        let seen = std::mem::replace(&mut self.data.body.departures_seen, departures.log.count);
        if seen != departures.log.count && departures.concern(self.schedule.references) {
            self.data.forget(departures);
            self.schedule.references = self.data.references(departures);
            self.schedule.is_alert = self.data.is_alert();
            self.motion.target = self.data.body.target();
        }
    }
}
