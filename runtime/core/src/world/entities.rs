//! Stores, adds and removes entities.

use std::sync::Arc;

use prowl_base::math::Random;

use super::spawning::point_near;
use super::{EntityRef, World};
use crate::brains::tree::{TreeProgram, TreeState};
use crate::brains::{Brain, Library};
use crate::logic::{Clock, Compiler, EntityId, Key, LogicId};
use crate::project::{Entity, MAX_AGENTS};
use crate::sim::{Agent, Body, EventKind, Sim, View};

#[derive(Clone, Default)]
pub(crate) struct Slot {
    pub generation: u32,
    pub data: Option<EntityData>,
}

impl Slot {
    pub fn body(&self) -> Option<&Body> {
        Some(&self.data.as_ref()?.body)
    }
}

#[derive(Clone)]
pub struct EntityData {
    pub body: Body,
    pub controller: Option<BrainComponent>,
    pub is_player: bool,
    pub color: Option<[u8; 3]>,
    /// For a spawn of a prefab, its definition without the position. A reload applies this again.
    pub spawned_as: Option<Arc<Entity>>,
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

impl EntityData {
    /// Each of the entity's trees with its state, including the tree of a smart object.
    pub fn trees<'a>(
        &'a self,
        library: &'a Library<Sim>,
    ) -> impl Iterator<Item = (LogicId, &'a TreeProgram<Sim>, &'a TreeState)> {
        let dynamic_subtree = self.body.tactics.as_ref().and_then(|tactics| tactics.dynamic_subtree.as_ref()?.run());
        self.controller.iter().flat_map(|controller| controller.brain.trees(library)).chain(dynamic_subtree)
    }

    /// Runs `work` on the brain, and then raises the brain's signals as events.
    pub fn with_brain(&mut self, view: &Arc<View>, work: impl for<'a> FnOnce(&'a mut Brain, Agent<'a>)) {
        if let Some(controller) = &mut self.controller {
            work(&mut controller.brain, Agent { body: &mut self.body, view });
            self.body.outbox.extend(controller.brain.signals().iter().cloned().map(EventKind::Brain));
        }
    }
}

/// Spreads the agents that have the same interval evenly over its ticks.
pub(super) fn is_turn_of(agent: EntityId, interval: u64, clock: Clock) -> bool {
    (clock.tick + u64::from(agent.index)).is_multiple_of(interval.max(1))
}

impl World {
    pub(super) fn data_mut(slots: &mut [Slot], id: EntityId) -> Option<&mut EntityData> {
        slots.get_mut(id.index as usize)?.data.as_mut().filter(|data| data.body.id == id)
    }

    /// For checking the values in inputs, and converting them to their keys' types.
    pub(crate) fn compiler(&self) -> Compiler {
        Compiler::new(crate::logic::Names::default(), &self.assets.settings().keys)
    }

    /// The id that an entity gets, if this many others are added before it and none leaves.
    pub(super) fn future_id(&self, others: usize) -> EntityId {
        let reused = self.free.iter().rev().nth(others).copied();
        let index = reused.unwrap_or_else(|| (self.slots.len() + others - self.free.len()) as u32);
        EntityId { index, generation: self.slots.get(index as usize).map_or(0, |slot| slot.generation) }
    }

    /// `None` if the world is full, or cannot run the entity's logic.
    pub(super) fn insert_entity(&mut self, entity: &Entity, compiler: &Compiler) -> Option<EntityId> {
        let id = self.future_id(0);
        let name = self.name_for(entity);
        let entity = &*self.assets.resolve_entity(entity);
        let body = Body { outbox: vec![EventKind::Spawned], ..Body::new(id, name, entity.pose()) };
        let mut data = EntityData { body, controller: None, is_player: false, color: None, spawned_as: None };
        self.apply_definition(&mut data, entity);
        let mesh = self.view.stage.mesh(data.body.profile());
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
            data.controller = Some(self.new_brain_component(&data.body, entity, compiler)?);
        }

        if self.free.pop().is_none() {
            // Slots are large, so doubling the capacity would waste a quarter of a crowd's memory.
            if self.slots.len() == self.slots.capacity() {
                self.slots.reserve_exact(self.slots.len() / 8 + 8);
            }
            if self.slots.len() < MAX_AGENTS {
                self.slots.push(Slot::default());
            }
        }
        self.slots.get_mut(id.index as usize)?.data = Some(data);
        Some(id)
    }

    pub(super) fn new_brain_component(
        &mut self,
        body: &Body,
        entity: &Entity,
        compiler: &Compiler,
    ) -> Option<BrainComponent> {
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
            brain.blackboard.set(
                Arc::make_mut(&mut self.view).names.key(name),
                compiler.value_for(name, value).unwrap_or_else(|_| value.clone()),
            );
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

    /// Aborts what the entity was doing, and removes it from every blackboard, memory, claim and list.
    pub(super) fn despawn(&mut self, id: EntityId) {
        let Some(data) = Self::data_mut(&mut self.slots, id) else { return };
        data.with_brain(&self.view, |brain, agent| brain.abort::<Sim>(&self.logic.library, agent, self.clock));
        data.body.outbox.push(EventKind::Despawned);
        self.departed.push((id, data.body.name.clone()));
        self.collect_outboxes();
        self.slots[id.index as usize] = Slot { generation: id.generation.wrapping_add(1), data: None };
        self.free.push(id.index);
        for other in self.slots.iter_mut().filter_map(|slot| slot.data.as_mut()) {
            other.body.forget(id);
            if let Some(controller) = &mut other.controller {
                controller.brain.forget(id);
                if let Some(senses) = &other.body.senses {
                    senses.write_keys(&mut controller.brain.blackboard, self.clock);
                }
            }
        }
        Arc::make_mut(&mut self.view).forget(id);
        self.stimuli.forget(id);
        self.think_settings.forget(id);
        self.pending.claims = true;
    }

    /// Every entity, in the order of their ids.
    pub fn entities(&self) -> impl Iterator<Item = EntityRef<'_>> {
        self.slots.iter().filter_map(|slot| Some(EntityRef { world: self, data: slot.data.as_ref()? }))
    }

    /// The entity with this id, if it is still in the world.
    pub fn entity(&self, id: EntityId) -> Option<EntityRef<'_>> {
        let data = self.slots.get(id.index as usize)?.data.as_ref()?;
        (data.body.id == id).then_some(EntityRef { world: self, data })
    }

    /// The first entity with this name.
    pub fn find(&self, name: &str) -> Option<EntityRef<'_>> {
        self.entities().find(|entity| **entity.name() == *name)
    }
}
