//! The slots that entities live in, and how they come and go.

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
    pub mind: Option<BrainComponent>,
    pub is_player: bool,
    pub color: Option<[u8; 3]>,
    /// For a spawn of a prefab, what it was spawned as, but for its position. A reload equips it from this again.
    pub origin: Option<Arc<Entity>>,
}

#[derive(Clone)]
pub struct BrainComponent {
    pub brain: Brain,
    pub enabled: bool,
    /// Ticks between thinks.
    pub interval: u64,
    /// It thinks on its first tick whatever its turn, so that it never stands idle after starting.
    pub is_new: bool,
    /// Its logic was set at run time, and is not that of its definition.
    pub is_swapped: bool,
}

impl EntityData {
    /// Its run of each tree, that of a smart object too.
    pub fn trees<'a>(
        &'a self,
        library: &'a Library<Sim>,
    ) -> impl Iterator<Item = (LogicId, &'a TreeProgram<Sim>, &'a TreeState)> {
        let dynamic_subtree = self.body.tools.as_ref().and_then(|tools| tools.dynamic_subtree.as_ref()?.run());
        self.mind.iter().flat_map(|mind| mind.brain.trees(library)).chain(dynamic_subtree)
    }
    /// Lends the brain its agent, and passes on what the brain signals.
    pub fn with_brain(&mut self, view: &Arc<View>, work: impl for<'a> FnOnce(&'a mut Brain, Agent<'a>)) {
        if let Some(mind) = &mut self.mind {
            work(&mut mind.brain, Agent { body: &mut self.body, view });
            self.body.outbox.extend(mind.brain.signals().iter().cloned().map(EventKind::Brain));
        }
    }
}

/// Spreads agents that work at an interval over its ticks.
pub(super) fn is_turn_of(agent: EntityId, interval: u64, clock: Clock) -> bool {
    (clock.tick + u64::from(agent.index)).is_multiple_of(interval.max(1))
}

impl World {
    pub(super) fn data_mut(slots: &mut [Slot], id: EntityId) -> Option<&mut EntityData> {
        slots.get_mut(id.index as usize)?.data.as_mut().filter(|data| data.body.id == id)
    }

    /// For checking and typing the values that come in with inputs.
    pub(crate) fn compiler(&self) -> Compiler {
        Compiler::new(crate::logic::Names::default(), &self.assets.settings().keys)
    }

    /// The id that an entity gets, if so many others come before it and nobody leaves.
    pub(super) fn coming_id(&self, others: usize) -> EntityId {
        let reused = self.free.iter().rev().nth(others).copied();
        let index = reused.unwrap_or_else(|| (self.slots.len() + others - self.free.len()) as u32);
        EntityId { index, generation: self.slots.get(index as usize).map_or(0, |slot| slot.generation) }
    }

    /// `None` if the world is full, or cannot run the entity's logic.
    pub(super) fn insert_entity(&mut self, entity: &Entity, compiler: &Compiler) -> Option<EntityId> {
        let id @ EntityId { index, .. } = self.coming_id(0);
        let (name, entity) = (self.name_for(entity), &*self.assets.resolve_entity(entity));
        let body = Body { outbox: vec![EventKind::Spawned], ..Body::new(id, name, entity.pose()) };
        let mut data = EntityData { body, mind: None, is_player: false, color: None, origin: None };
        self.equip(&mut data, entity);
        let mesh = self.view.stage.mesh(data.body.profile());
        let scattered =
            (entity.scatter > 0.0).then(|| point_near(mesh, entity.position, entity.scatter, &mut self.rng_for(id)));
        let start = scattered.flatten().unwrap_or(entity.position);
        data.body.pose.position = start;
        if let Some(nav) = &mut data.body.nav {
            _ = nav.warp(mesh, &mut data.body.pose, start) || nav.warp(None, &mut data.body.pose, start);
        }
        if entity.has_blackboard() {
            data.mind = Some(self.new_mind(&data.body, entity, compiler)?);
        }

        if self.free.pop().is_none() {
            // Slots are large, so doubling their room would waste a quarter of a crowd's memory.
            if self.slots.len() == self.slots.capacity() {
                self.slots.reserve_exact(self.slots.len() / 8 + 8);
            }
            self.slots.extend((self.slots.len() < MAX_AGENTS).then(Slot::default));
        }
        self.slots.get_mut(index as usize)?.data = Some(data);
        Some(id)
    }

    pub(super) fn new_mind(&mut self, body: &Body, entity: &Entity, compiler: &Compiler) -> Option<BrainComponent> {
        let controller = entity.has_blackboard().then(|| entity.brain.clone().unwrap_or_default())?;
        let random = Random::new(self.seed.0, u64::from(body.id.generation) << 32 | u64::from(body.id.index));
        let mut brain = Brain::new(&self.logic.library, entity.logic(), random)?;
        brain.blackboard.set(Key::SELF, body.id);
        brain.blackboard.set(Key::HOME, body.feet().position);
        if let Some(squad) = body.squad.and_then(|squad| self.view.squads.get(squad as usize)) {
            self.logic
                .squad_keys
                .iter()
                .for_each(|&key| _ = brain.blackboard.put(key, squad.blackboard.value(key).cloned()));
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

    /// Aborts what the entity was doing, and drops it from every blackboard, memory, claim and list.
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
            if let Some(mind) = &mut other.mind {
                mind.brain.forget(id);
                other.body.senses.iter().for_each(|senses| senses.write_keys(&mut mind.brain.blackboard, self.clock));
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

    /// The entity with this id, if it is still there.
    pub fn entity(&self, id: EntityId) -> Option<EntityRef<'_>> {
        let data = self.slots.get(id.index as usize)?.data.as_ref()?;
        (data.body.id == id).then_some(EntityRef { world: self, data })
    }

    /// The first entity with this name.
    pub fn find(&self, name: &str) -> Option<EntityRef<'_>> {
        self.entities().find(|entity| **entity.name() == *name)
    }
}
