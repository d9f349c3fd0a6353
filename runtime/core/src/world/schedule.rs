//! One tick, phase by phase.
//!
//! Inputs and script callbacks change the world one at a time. In the other phases, an agent reads the view, and writes only
//! to itself and its outbox. Outboxes are merged in the order of ids, so any number of threads gives the same result.

use std::any::Any;
use std::collections::BTreeSet;

use super::apply::Sender;
use super::entities::EntityData;
use super::phases::{Movement, Perception, Thinking};
use super::{Phase, World};
use crate::logic::EntityId;
use crate::sim::{Event, EventKind, GameData, NoiseIndex};

/// Which merges have work to do.
#[derive(Clone, Copy, Default)]
pub(crate) struct PendingMerges {
    pub commands: bool,
    pub claims: bool,
    pub queries: bool,
}

/// The entities that each merge deals with, so that none looks at all. They are noted when outboxes are collected, and
/// may since have left.
#[derive(Clone, Default)]
pub(crate) struct Rosters {
    pub with_commands: Vec<EntityId>,
    pub with_queries: Vec<EntityId>,
    pub with_claims: BTreeSet<EntityId>,
    pub with_scripts: BTreeSet<EntityId>,
}

impl World {
    /// Runs one tick: inputs and scripts, noises and hits, perception, brains, spawners, movement, doors. An order given in a
    /// tick is acted on in that tick.
    pub fn step(&mut self) {
        self.step_with(&());
    }

    /// Like [`step`](Self::step), and lends the game's data to its own nodes, which read it with
    /// [`Agent::game_data`](crate::sim::Agent::game_data).
    pub fn step_with(&mut self, data: &(dyn Any + Sync)) {
        self.send_tile_arrivals(|_, _| false);
        match self.tiles.threads.step.clone() {
            Some(pool) => pool.run(|| self.run_phases(data)),
            None => prowl_base::parallel::among_threads(self.store.slot_count(), || self.run_phases(data)),
        }
    }

    fn run_phases(&mut self, lent: GameData) {
        // The step in which a crowd spawns has far more events than any other.
        if self.events.capacity() > 1024.max(8 * self.events.len()) {
            self.events.shrink_to(2 * self.events.len());
        }
        self.events.clear();
        self.step_trace.begin(&self.watch);
        self.departed.clear();
        let promised = std::mem::take(&mut self.promised);
        for input in promised.into_iter().chain(self.inputs.remove(&self.clock.tick).unwrap_or_default()) {
            self.apply_input(input, Sender::Game, lent);
        }
        self.exchange_tiles();
        self.collect_outboxes();
        self.step_trace.lap(Phase::Inputs);
        self.run_scripts(lent);
        self.step_trace.lap(Phase::Scripts);
        self.update_view();
        self.settle_claims();

        self.perceive();
        self.step_trace.lap(Phase::Perception);
        self.think(lent);
        self.share_squad_keys();
        self.step_trace.lap(Phase::Brains);
        self.apply_agent_inputs(lent);
        self.settle_claims();
        self.advance_queries();
        self.step_trace.lap(Phase::Requests);
        self.run_directors();
        self.run_spawners();
        self.step_trace.lap(Phase::Spawners);

        self.move_agents();
        self.step_trace.lap(Phase::Movement);
        let departed_before = self.departed.len();
        self.apply_agent_inputs(lent);
        self.finish_despawns(self.departed.len() > departed_before);
        self.turn_doors();
        self.update_view_of_changes();
        self.request_tiles();
        self.search_in_background();
        self.step_trace.lap(Phase::Requests);
        self.collect_traces();
        self.clock.tick += 1;
    }

    fn perceive(&mut self) {
        self.share_sightings();
        let noises = NoiseIndex::of(self.deliver_stimuli());
        let phase = Perception { noises: &noises, view: &self.view, clock: self.clock };
        self.store.columns(self.clock).run(&phase, &mut self.picked);
        self.stimuli.heard = noises.all;
        self.collect_outboxes();
    }

    fn think(&mut self, lent: GameData) {
        self.update_view_of_keys();
        if self.think_settings.is_frozen {
            return;
        }
        let phase = Thinking {
            library: &self.logic.library,
            detail: self.think_settings.detail,
            viewer: self.viewer(),
            lent,
            crowd: &self.crowd,
            view: &self.view,
            clock: self.clock,
        };
        self.store.columns(self.clock).run(&phase, &mut self.picked);
        self.collect_outboxes();
    }

    fn move_agents(&mut self) {
        self.store.gather(&mut self.crowd, self.clock);
        let phase = Movement { crowd: &self.crowd, view: &self.view, clock: self.clock };
        self.store.columns(self.clock).run(&phase, &mut self.picked);
        self.store.note_departures_forgotten();
        self.collect_outboxes();
        self.update_view_of_motion();
    }

    /// Long searches get ahead between steps, so that a tick in which many are running costs no more than another.
    fn search_in_background(&self) {
        for slot in self.crowd.agents_in_long_searches() {
            if self.tiles.threads.has_background()
                && let Some(job) = self.store.in_slot(slot).and_then(|data| data.body.nav.as_ref()?.search_job())
            {
                self.tiles.threads.spawn(job);
            }
        }
    }

    /// Collects from the entities that a parallel phase has picked, and from those that were changed outside one.
    pub(super) fn collect_outboxes(&mut self) {
        self.store.take_changes_for_outboxes(&mut self.picked);
        self.picked.sort_unstable();
        self.picked.dedup();
        let (first, tick) = (self.events.len(), self.clock.tick);
        for slot in self.picked.drain(..) {
            let id = self.store.in_slot(slot).map(|data| data.body.id);
            let Some(EntityData { body, .. }) = id.and_then(|id| self.store.get_quietly(id)) else { continue };
            self.events.extend(body.outbox.drain(..).map(|kind| Event::new(tick, body.id, kind)));
            if !body.commands.is_empty() {
                self.pending.commands = true;
                self.rosters.with_commands.push(body.id);
            }
            if body.has_running_query() {
                self.pending.queries = true;
                self.rosters.with_queries.push(body.id);
            }
            self.pending.claims |= body.claims.has_changed;
            if body.claims.has_changed || !body.claims.list.is_empty() {
                self.rosters.with_claims.insert(body.id);
            }
            if body.script.is_some() {
                self.rosters.with_scripts.insert(body.id);
            }
        }
        if self.rosters.with_scripts.is_empty() {
            return;
        }
        for Event { agent, kind, .. } in &self.events[first..] {
            if let Some(data) = self.store.get_quietly(*agent) {
                data.body.notify_script(kind, tick);
            }
            if let EventKind::Message { to, .. } = kind
                && let Some(script) = self.store.get_quietly(*to).and_then(|data| data.body.script.as_mut())
            {
                script.queue_callback(*agent, kind);
            }
        }
    }
}
