//! The slots that entities live in, and what a game can read of one.

use std::sync::Arc;

use super::World;
use crate::brain::{Brain, BrainReport};
use crate::logic::{Clock, Compiler, EntityId, Key, Value};
use crate::math::{Pose, Random};
use crate::nav::NavAgent;
use crate::perception::{Awareness, Sight};
use crate::project::{Entity, MAX_AGENTS};
use crate::sim::{Agent, Body, EventKind, Eyes, Scripted, Sim, Tag, View};

#[derive(Default)]
pub(super) struct Slot {
    pub generation: u32,
    pub resident: Option<Resident>,
}

pub(super) struct Resident {
    pub body: Body,
    pub mind: Option<Mind>,
    pub is_player: bool,
}

pub(super) struct Mind {
    pub brain: Brain,
    pub enabled: bool,
    /// Ticks between thinks.
    pub interval: u64,
    /// It thinks on its first tick whatever its turn, so that it never stands idle after starting.
    pub is_new: bool,
}

impl Resident {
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
    pub(super) fn resident_mut(slots: &mut [Slot], id: EntityId) -> Option<&mut Resident> {
        slots.get_mut(id.index as usize)?.resident.as_mut().filter(|resident| resident.body.id == id)
    }

    /// For checking and typing the values that come in with inputs.
    pub(super) fn compiler(&self) -> Compiler {
        Compiler::new(crate::logic::Names::default(), &self.assets.settings().keys)
    }

    /// `None` if the world is full, or cannot run the entity's logic.
    pub(super) fn spawn(&mut self, entity: &Entity, compiler: &Compiler) -> Option<EntityId> {
        let index = self.free.last().copied().unwrap_or(self.slots.len() as u32);
        let id = EntityId { index, generation: self.slots.get(index as usize).map_or(0, |slot| slot.generation) };
        let body =
            Body { outbox: vec![EventKind::Spawned], ..Body::new(id, entity.name.as_str().into(), entity.pose()) };
        let mut resident = Resident { body, mind: None, is_player: false };
        self.equip(&mut resident, entity);
        if let Some(nav) = &mut resident.body.nav {
            let mesh = self.view.stage.mesh(nav.settings.profile.as_deref());
            _ = nav.warp(mesh, &mut resident.body.pose, entity.position)
                || nav.warp(None, &mut resident.body.pose, entity.position);
        }
        if entity.has_mind() {
            resident.mind = Some(self.new_mind(&resident.body, entity, compiler)?);
        }

        if self.free.pop().is_none() {
            self.slots.extend((self.slots.len() < MAX_AGENTS).then(Slot::default));
        }
        self.slots.get_mut(index as usize)?.resident = Some(resident);
        Some(id)
    }

    pub(super) fn new_mind(&mut self, body: &Body, entity: &Entity, compiler: &Compiler) -> Option<Mind> {
        let controller = entity.has_mind().then(|| entity.brain.clone().unwrap_or_default())?;
        let random = Random::new(self.seed.0, u64::from(body.id.generation) << 32 | u64::from(body.id.index));
        let mut brain = Brain::new(&self.logic.library, entity.logic(), random)?;
        brain.blackboard.set(Key::SELF, body.id);
        brain.blackboard.set(Key::HOME, body.feet().position);
        for (name, value) in &controller.blackboard {
            brain.blackboard.set(
                Arc::make_mut(&mut self.view).names.key(name),
                compiler.value_for(name, value).unwrap_or_else(|_| value.clone()),
            );
        }
        brain.watch(self.watched.contains(&body.id));
        Some(Mind { brain, enabled: controller.enabled, interval: self.think_interval(entity), is_new: true })
    }

    pub(super) fn think_interval(&self, entity: &Entity) -> u64 {
        let own = entity.brain.as_ref().and_then(|brain| brain.think_interval);
        self.clock.ticks_in(own.unwrap_or_else(|| self.assets.settings().think_interval))
    }

    /// Gives a body the parts and settings of a definition, keeping what it is doing and what it knows.
    pub(super) fn equip(&mut self, resident: &mut Resident, entity: &Entity) {
        let shared = entity.logic().and_then(|logic| self.logic.library.archetype(logic));
        let movement = entity.movement.as_ref().or(shared.and_then(|archetype| archetype.movement.as_ref()));
        let sight = entity.sight.as_ref().or(shared.and_then(|archetype| archetype.sight.as_ref()));
        let mut tags =
            |names: &[String]| names.iter().map(|name| Tag(Arc::make_mut(&mut self.view).tags.number(name))).collect();

        let body = &mut resident.body;
        (resident.is_player, body.team, body.tags, body.route) =
            (entity.player, entity.team, tags(&entity.tags), entity.route.clone());
        body.nav = movement.map(|settings| {
            let mut nav = body.nav.take().unwrap_or_default();
            nav.settings = settings.clone();
            if let Some(level) = self.assets.level(&self.level) {
                nav.settings.filter = settings.filter.over(&level.filter);
            }
            nav
        });
        body.script = entity.script.as_ref().and_then(|used| {
            let before = body.script.take().map(|scripted| *scripted);
            Some(Box::new(Scripted::new(self.logic.scripts.get(&used.file)?.clone(), &used.fields, before)))
        });
        body.eyes = sight.map(|sight| Eyes {
            sight: sight.clone(),
            target_tags: tags(&sight.target_tags),
            awareness: body.eyes.take().map(|eyes| eyes.awareness).unwrap_or_default(),
        });
    }

    /// Aborts what the entity was doing, and drops it from every blackboard and memory.
    pub(super) fn despawn(&mut self, id: EntityId) {
        let Some(resident) = Self::resident_mut(&mut self.slots, id) else { return };
        resident.with_brain(&self.view, |brain, agent| brain.abort::<Sim>(&self.logic.library, agent, self.clock));
        self.collect_outboxes();
        self.slots[id.index as usize] = Slot { generation: id.generation.wrapping_add(1), resident: None };
        self.free.push(id.index);
        for other in self.slots.iter_mut().filter_map(|slot| slot.resident.as_mut()) {
            if let Some(mind) = &mut other.mind {
                mind.brain.blackboard.forget(id);
            }
            other.body.forget(id);
        }
    }

    /// Every entity, in the order of their ids.
    pub fn entities(&self) -> impl Iterator<Item = EntityRef<'_>> {
        self.slots.iter().filter_map(|slot| Some(EntityRef { world: self, resident: slot.resident.as_ref()? }))
    }

    /// The entity with this id, if it is still there.
    pub fn entity(&self, id: EntityId) -> Option<EntityRef<'_>> {
        let resident = self.slots.get(id.index as usize)?.resident.as_ref()?;
        (resident.body.id == id).then_some(EntityRef { world: self, resident })
    }

    /// The first entity with this name.
    pub fn find(&self, name: &str) -> Option<EntityRef<'_>> {
        self.entities().find(|entity| **entity.name() == *name)
    }
}

/// A look at one entity.
#[derive(Clone, Copy)]
pub struct EntityRef<'a> {
    world: &'a World,
    resident: &'a Resident,
}

impl<'a> EntityRef<'a> {
    /// Its id.
    pub fn id(self) -> EntityId {
        self.resident.body.id
    }

    /// Its name.
    pub fn name(self) -> &'a Arc<str> {
        &self.resident.body.name
    }

    /// Where it is. That is above its feet if its nav agent has a feet offset.
    pub fn pose(self) -> Pose {
        self.resident.body.pose
    }

    /// Where its feet are.
    pub fn feet(self) -> Pose {
        self.resident.body.feet()
    }

    /// Which side it is on.
    pub fn team(self) -> u32 {
        self.resident.body.team
    }

    /// Whether the level marks it as the player.
    pub fn is_player(self) -> bool {
        self.resident.is_player
    }

    /// Whether it has a brain that is enabled.
    pub fn is_thinking(self) -> bool {
        self.resident.mind.as_ref().is_some_and(|mind| mind.enabled)
    }

    /// Its nav agent.
    pub fn nav(self) -> Option<&'a NavAgent> {
        self.resident.body.nav.as_ref()
    }

    /// How it sees, and whom.
    pub fn perception(self) -> Option<(&'a Sight, &'a Awareness)> {
        self.resident.body.eyes.as_ref().map(|eyes| (&eyes.sight, &eyes.awareness))
    }

    /// The value of one of its keys.
    pub fn key(self, name: &str) -> Option<&'a Value> {
        self.resident.mind.as_ref()?.brain.blackboard.value(self.world.view.names.find_key(name)?)
    }

    /// Each of its keys that is set, with its value.
    pub fn keys(self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let values = self.resident.mind.iter().flat_map(|mind| mind.brain.blackboard.iter());
        values.map(|(key, value)| (self.world.view.names.key_name(key), value))
    }

    /// The entity or the position that it looks at.
    pub fn focus(self) -> Option<&'a Value> {
        self.resident.body.focus.as_ref()
    }

    /// The fields of its script that hold plain values.
    pub fn fields(self) -> impl Iterator<Item = (&'a str, Value)> {
        let fields = self.resident.body.script.iter().flat_map(|scripted| &scripted.fields);
        fields.filter_map(|(name, field)| Some((&**name, field.to_value()?)))
    }

    /// What its brain is doing: its states and since when, its behaviours, and the task that ran last.
    pub fn report(self) -> BrainReport {
        self.resident.mind.as_ref().map(|mind| mind.brain.report(&self.world.logic.library)).unwrap_or_default()
    }
}
