//! An entity's data, and adding and removing entities.

use std::cell::Cell;
use std::mem::offset_of;
use std::ops::Range;
use std::sync::Arc;

use prowl_base::math::Random;
use prowl_base::prefetch::{prefetch, prefetch_part};

use super::departures::{Departures, EntityFilter};
use super::spawning::point_near;
use super::{Defined, EntityRef, World};
use crate::brains::tree::{TreeProgram, TreeState};
use crate::brains::{Brain, Library};
use crate::logic::{Blackboard, EntityId, Key, LogicId};
use crate::project::Entity;
use crate::sim::{Agent, Body, EventKind, GameData, Sim, View};

/// The fields are in a fixed order, so that each phase reads one run of bytes.
#[derive(Clone)]
#[repr(C)]
pub struct EntityData {
    pub controller: Option<BrainComponent>,
    pub body: Body,
    pub color: Option<[u8; 3]>,
    /// For a spawn of a prefab, or an agent from another world, its definition without the position. A reload applies this
    /// again.
    pub spawned_as: Option<Arc<Entity>>,
    pub defined: Arc<Defined>,
}

#[derive(Clone)]
pub struct BrainComponent {
    pub brain: Brain,
    pub enabled: bool,
    /// Ticks between thinks.
    pub interval: u64,
    /// The brain thinks on the next tick, whatever its interval, so that it is never idle after it starts.
    pub is_new: bool,
    /// An input has replaced the logic that the entity's definition gives.
    pub is_swapped: bool,
}

// Every agent pays for each byte, in memory and in time. State that few agents have belongs in `ColdState`.
const _: () = assert!(size_of::<EntityData>() <= 2048);

impl EntityData {
    pub(super) const READ_BY_PERCEPTION: Range<usize> = 0..offset_of!(Self, body.driven);
    pub(super) const READ_BY_MOVEMENT: Range<usize> = offset_of!(Self, body.id)..offset_of!(Self, body.name);

    /// Starts to load the brain and the senses into the CPU's cache.
    #[inline]
    pub(super) fn prefetch_mind(&self) {
        prefetch_part(self, 0..offset_of!(Self, body.id));
    }

    /// Starts to load what they point to.
    #[inline]
    pub(super) fn prefetch_memories(&self) {
        prefetch(self.body.targets());
        if let Some(controller) = &self.controller {
            controller.brain.prefetch();
        }
    }

    pub(super) fn blackboard(&self) -> Option<&Blackboard> {
        Some(&self.controller.as_ref()?.brain.blackboard)
    }

    /// Whether the perception phase has work for the entity, even if it neither looks nor hears a noise.
    #[inline]
    pub(super) fn is_alert(&self) -> bool {
        let has_work = |senses: &crate::sim::Senses| self.blackboard().is_none_or(|keys| !senses.is_at_rest(keys));
        self.body.tactics.is_some() || self.body.squad.is_some() || self.body.senses.as_ref().is_some_and(has_work)
    }

    /// Removes every reference to the entities that have left the world.
    pub(super) fn forget(&mut self, departures: Departures) {
        self.body.departures_seen = departures.log.count;
        let has_left = |entity| departures.include(entity);
        let has_lost_track = self.body.forget(has_left);
        if let Some(controller) = &mut self.controller {
            controller.brain.forget(has_left);
            if has_lost_track && let Some(senses) = &self.body.senses {
                senses.write_keys(&mut controller.brain.blackboard, departures.log.clock);
            }
        }
    }

    /// The other entities that it refers to. They are found as [`forget`](Self::forget) finds them, but none is removed.
    #[inline]
    pub(super) fn references(&mut self, departures: Departures) -> EntityFilter {
        let own_id = self.body.id;
        let found = Cell::new(EntityFilter::EMPTY);
        let note = |entity| {
            if entity != own_id {
                found.set(departures.add_reference(found.get(), entity));
            }
            false
        };
        self.body.forget(note);
        if let Some(controller) = &mut self.controller {
            controller.brain.forget(note);
        }
        found.get()
    }

    /// Each of the entity's trees with its state, including the tree of a smart object.
    pub fn trees<'a>(
        &'a self,
        library: &'a Library<Sim>,
    ) -> impl Iterator<Item = (LogicId, &'a TreeProgram<Sim>, &'a TreeState)> {
        let dynamic_subtree = self.body.tactics.as_ref().and_then(|tactics| tactics.dynamic_subtree.as_ref()?.run());
        self.controller.iter().flat_map(|controller| controller.brain.trees(library)).chain(dynamic_subtree)
    }

    /// Runs `work` on the brain, and then raises the brain's signals as events.
    pub fn run_brain(&mut self, view: &Arc<View>, lent: GameData, work: impl for<'a> FnOnce(&'a mut Brain, Agent<'a>)) {
        if let Some(controller) = &mut self.controller {
            work(&mut controller.brain, Agent { body: &mut self.body, view, lent });
            self.body.outbox.extend(controller.brain.signals().iter().cloned().map(EventKind::Brain));
        }
    }
}

impl World {
    /// `None` if the world is full, or cannot run the entity's logic.
    pub(super) fn insert_entity(&mut self, entity: &Entity) -> Option<EntityId> {
        let id = self.store.future_id(0);
        let name = self.name_for(entity);
        let entity = &*self.assets.resolve_entity(entity);
        let body = Body { outbox: vec![EventKind::Spawned], ..Body::new(id, name, entity.pose()) };
        let mut data = EntityData { body, controller: None, color: None, spawned_as: None, defined: Arc::default() };
        self.apply_definition(&mut data, entity);
        let mesh = data.body.mesh(&self.view.stage);
        let mut start = entity.position;
        if entity.scatter > 0.0 {
            start = point_near(mesh, start, entity.scatter, &mut self.rng_for(id)).unwrap_or(start);
        }
        data.body.pose.position = start;
        if let Some(nav) = &mut data.body.nav {
            let is_on_mesh = nav.warp(mesh, &mut data.body.pose, start);
            if !is_on_mesh {
                nav.warp(None, &mut data.body.pose, start);
            }
        }
        if entity.has_blackboard() {
            data.controller = Some(self.new_brain_component(&data.body, entity)?);
        }

        if data.body.is_agent {
            self.unseen_spawns.push(data.body.feet().position);
        }
        if self.store.insert(data) { Some(id) } else { None }
    }

    pub(super) fn new_brain_component(&mut self, body: &Body, entity: &Entity) -> Option<BrainComponent> {
        if !entity.has_blackboard() {
            return None;
        }
        let controller = entity.brain.clone().unwrap_or_default();
        let random = Random::new(self.seed.0, u64::from(body.id.generation) << 32 | u64::from(body.id.index));
        let mut brain = Brain::new(&self.logic.library, entity.logic(), random)?;
        brain.blackboard.set(Key::SELF, body.id);
        brain.blackboard.set(Key::HOME, body.feet().position);
        if let Some(squad) = body.squad.and_then(|squad| self.view.squads.get(squad as usize)) {
            for &key in &self.logic.squad_keys {
                brain.blackboard.put(key, squad.blackboard.value(key).cloned());
            }
        }
        for (name, value) in &controller.blackboard {
            let key = Arc::make_mut(&mut self.view).names.key(name);
            brain.blackboard.set(key, self.view.names.typed_for(key, value.clone()));
        }
        brain.set_trace_options(self.watch.of(body.id));
        Some(BrainComponent {
            brain,
            enabled: controller.enabled,
            interval: self.think_interval(entity),
            is_new: true,
            is_swapped: false,
        })
    }

    pub(super) fn think_interval(&self, entity: &Entity) -> u64 {
        let own = entity.brain.as_ref().and_then(|brain| brain.think_interval);
        self.clock.ticks_in(own.unwrap_or_else(|| self.assets.settings().think_interval))
    }

    /// Aborts what the entity was doing, and removes it. By the end of the step, no blackboard, memory, claim or list
    /// has it.
    pub(super) fn despawn(&mut self, id: EntityId, lent: GameData) {
        let Some(data) = self.store.get_mut(id) else { return };
        data.run_brain(&self.view, lent, |brain, agent| brain.abort::<Sim>(&self.logic.library, agent, self.clock));
        data.body.outbox.push(EventKind::Despawned);
        self.departed.insert(id, data.body.name.clone());
        self.collect_outboxes();
        if let Some(data) = self.store.remove(id, self.clock) {
            Arc::make_mut(&mut self.view).forget(&data.body);
        }
        self.rosters.with_scripts.remove(&id);
        self.think_settings.forget(id);
        self.tiles.sources.forget(id);
        self.pending.claims = true;
    }

    /// The movement phase has made every entity forget the others that have left, unless some left after it.
    pub(super) fn finish_despawns(&mut self, have_any_left_late: bool) {
        if !self.departed.is_empty() {
            self.stimuli.forget(|entity| self.departed.contains_key(&entity));
        }
        if have_any_left_late {
            for id in self.store.ids() {
                self.store.get_quietly(id);
            }
        }
    }

    /// Every entity, in the order of their ids.
    pub fn entities(&self) -> impl Iterator<Item = EntityRef<'_>> {
        self.store.iter().map(|data| EntityRef { world: self, data })
    }

    /// The entity with this id, if it is still in the world.
    pub fn entity(&self, id: EntityId) -> Option<EntityRef<'_>> {
        Some(EntityRef { world: self, data: self.store.get(id)? })
    }

    /// The first entity with this name.
    pub fn find(&self, name: &str) -> Option<EntityRef<'_>> {
        self.entity(self.view.named(name)?.id)
    }
}
