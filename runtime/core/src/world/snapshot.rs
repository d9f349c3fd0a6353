//! The one serialisation of a world's state, which snapshots, saved games and the hash all use.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use prowl_base::file_header::{FileHeader, HeaderError, pack, unpack};
use serde::{Deserialize, Serialize};

use super::entities::{BrainComponent, EntityData, Slot};
use super::nav_overrides::SavedTerrain;
use super::reload::by_name;
use super::{PendingMerges, Seed, Stimuli, ThinkSettings, World};
use crate::brains::tree::SavedTree;
use crate::brains::{Brain, DynamicSubtree, SavedBrain};
use crate::logic::{AssetPath, Blackboard, Clock, EntityId, Interner, Scope, Value};
use crate::places::{Claim, Squad};
use crate::project::{Entity, MAX_AGENTS};
use crate::sim::{Body, SquadState};
use crate::tactics::SurroundRing;

const VERSION: u32 = 1;
const HEADER: FileHeader = FileHeader { signature: b"PROWLSAV", version: VERSION };

/// Why a snapshot cannot be restored.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// It is some other kind of data.
    #[error("This is not a snapshot of a Prowl world.")]
    NotASnapshot,
    /// A later release wrote it.
    #[error("This snapshot has format version {0}, but this Prowl reads version {VERSION}. Update Prowl.")]
    Newer(u32),
    /// It is cut short or corrupt.
    #[error("This snapshot is cut short or corrupt.")]
    Damaged,
    /// It is of a world on this other level.
    #[error("This snapshot is of the level `{0}`. Restore it into a world on that level.")]
    OtherLevel(AssetPath),
}

#[derive(Serialize, Deserialize)]
struct State<'a> {
    level: AssetPath,
    clock: Clock,
    seed: u64,
    nav_overrides: SavedTerrain,
    path_budget: usize,
    game_answers: bool,
    stimuli: Cow<'a, Stimuli>,
    think_settings: Cow<'a, ThinkSettings>,
    pending: PendingMerges,
    names_given: Cow<'a, BTreeMap<String, u64>>,
    tags: Cow<'a, [Arc<str>]>,
    squads: Vec<(Squad, BTreeMap<String, Value>)>,
    holders: Cow<'a, BTreeMap<Claim, EntityId>>,
    rings: Cow<'a, BTreeMap<EntityId, SurroundRing<EntityId>>>,
    free: Cow<'a, [u32]>,
    /// Each with its generation.
    slots: Vec<(u32, Option<Box<SavedResident<'a>>>)>,
}

#[derive(Serialize, Deserialize)]
struct SavedResident<'a> {
    body: Cow<'a, Body>,
    mind: Option<SavedMind<'a>>,
    dynamic_subtree: Option<(AssetPath, SavedTree)>,
    is_player: bool,
    color: Option<[u8; 3]>,
    origin: Option<Arc<Entity>>,
}

#[derive(Serialize, Deserialize)]
struct SavedMind<'a> {
    brain: SavedBrain<'a>,
    enabled: bool,
    interval: u64,
    is_new: bool,
    is_swapped: bool,
}

impl State<'_> {
    /// Whether each entity is where its id says, each empty slot is free once, and each index leads somewhere.
    fn is_valid(&self) -> bool {
        let slots = || self.slots.iter().zip(0..);
        let is_in_place = |((generation, data), index): (&(u32, Option<Box<SavedResident>>), u32)| {
            data.as_ref()
                .is_none_or(|it| it.body.id == EntityId::new(index, *generation) && it.body.pose.position.is_finite())
        };
        let empty: BTreeSet<u32> = slots().filter(|((_, data), _)| data.is_none()).map(|(_, index)| index).collect();
        (1..=1000).contains(&self.clock.rate)
            && self.clock.tick < 1 << 53
            && self.slots.len() <= MAX_AGENTS
            && slots().all(is_in_place)
            && self.rings.values().all(SurroundRing::is_valid)
            && self.free.len() == empty.len()
            && BTreeSet::from_iter(self.free.iter().copied()) == empty
            && self
                .slots
                .iter()
                .flat_map(|(_, it)| it)
                .flat_map(|it| &it.body.tags)
                .all(|tag| (tag.0 as usize) < self.tags.len())
    }
}

impl World {
    /// A hash of everything that decides what happens next, apart from the assets and inputs still to come. Two runs
    /// that agree on it are in the same state.
    pub fn hash(&self) -> u64 {
        prowl_base::hash::of(&self.state())
    }

    /// All of its state, as for a saved game. Assets, geometry and inputs still to come are not part of it.
    pub fn snapshot(&self) -> Vec<u8> {
        HEADER.around(&pack(&(self.assets_hash(), self.state())).expect("every list has a known length"))
    }

    /// Goes back or on to a snapshot of a world on the same level, and drops the inputs still to come. After an error
    /// nothing has changed.
    ///
    /// If the assets have changed since, running nodes are matched by id and states by name, as in a reload.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), SnapshotError> {
        let body = HEADER.open(snapshot).map_err(|flaw| match flaw {
            HeaderError::Foreign => SnapshotError::NotASnapshot,
            HeaderError::Newer(version) => SnapshotError::Newer(version),
            HeaderError::Damaged => SnapshotError::Damaged,
        })?;
        let (assets_hash, state): (u64, State) =
            unpack(body).filter(|it: &(_, State)| it.1.is_valid()).ok_or(SnapshotError::Damaged)?;
        if state.level != self.level {
            return Err(SnapshotError::OtherLevel(state.level));
        }
        let mut restored = self.emptied();
        restored.load_state(state, assets_hash != self.assets_hash()).ok_or(SnapshotError::Damaged)?;
        *self = restored;
        Ok(())
    }

    /// How many entities a snapshot holds.
    #[doc(hidden)]
    pub fn population(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    /// Whether it is in the state that a snapshot holds.
    #[doc(hidden)]
    pub fn matches(&self, snapshot: &[u8]) -> bool {
        let saved = HEADER.open(snapshot).ok().and_then(unpack::<(u64, State)>);
        saved.is_some_and(|(_, state)| prowl_base::hash::of(&state) == self.hash())
    }

    /// The same assets and geometry, with nobody there.
    #[doc(hidden)]
    pub fn emptied(&self) -> Self {
        Self {
            slots: Vec::new(),
            free: Vec::new(),
            inputs: BTreeMap::new(),
            promised: 0,
            are_outboxes_empty: false,
            events: Vec::new(),
            departed: Vec::new(),
            sightings: Default::default(),
            ..self.clone()
        }
    }

    /// Assets that cannot be written as text, as trees built in Rust may be, count as one edition.
    fn assets_hash(&self) -> u64 {
        *self.logic.assets_hash.get_or_init(|| {
            postcard::to_stdvec(&self.assets.without_scenarios()).map_or(0, |bytes| prowl_base::hash::of(&bytes))
        })
    }

    fn state(&self) -> State<'_> {
        let (library, names) = (self.library(), &self.view.names);
        let slots = self.slots.iter().map(|slot| {
            let data = slot.data.as_ref().map(|EntityData { body, mind, is_player, color, origin }| {
                let mind = mind.as_ref().map(|&BrainComponent { ref brain, enabled, interval, is_new, is_swapped }| {
                    SavedMind { brain: brain.save(library, names), enabled, interval, is_new, is_swapped }
                });
                let dynamic_subtree = body.tools.as_ref().and_then(|tools| tools.dynamic_subtree.as_ref()?.save());
                Box::new(SavedResident {
                    body: Cow::Borrowed(body),
                    mind,
                    dynamic_subtree,
                    is_player: *is_player,
                    color: *color,
                    origin: origin.clone(),
                })
            });
            (slot.generation, data)
        });
        let squads = self.view.squads.iter().map(|squad| {
            let shared = |&key| Some((names.key_name(key).to_owned(), squad.blackboard.value(key)?.clone()));
            (squad.settings.clone(), self.logic.squad_keys.iter().filter_map(shared).collect())
        });
        State {
            level: self.level.clone(),
            clock: self.clock,
            seed: self.seed.0,
            nav_overrides: self.nav_overrides.save(),
            path_budget: self.crowd.path_budget,
            game_answers: self.view.game_answers,
            stimuli: Cow::Borrowed(&self.stimuli),
            think_settings: Cow::Borrowed(&self.think_settings),
            pending: self.pending,
            names_given: Cow::Borrowed(&self.names_given),
            tags: self.view.tags.all().into(),
            squads: squads.collect(),
            holders: Cow::Borrowed(&self.view.claim_table.holders),
            rings: Cow::Borrowed(&self.view.claim_table.rings),
            free: self.free.as_slice().into(),
            slots: slots.collect(),
        }
    }

    fn load_state(&mut self, state: State, is_edited: bool) -> Option<()> {
        self.restore_terrain(state.nav_overrides)?;
        (self.clock, self.seed, self.crowd.path_budget, self.pending) =
            (state.clock, Seed(state.seed), state.path_budget, state.pending);
        (self.stimuli, self.think_settings) = (state.stimuli.into_owned(), state.think_settings.into_owned());
        (self.names_given, self.free) = (state.names_given.into_owned(), state.free.into_owned());
        let view = Arc::make_mut(&mut self.view);
        (view.game_answers, view.tags, view.members) = (state.game_answers, Interner::default(), Vec::new());
        state.tags.iter().for_each(|tag| _ = view.tags.number(tag));
        (view.claim_table.holders, view.claim_table.rings) = (state.holders.into_owned(), state.rings.into_owned());
        let squads = state.squads.into_iter().map(|(settings, keys)| {
            let mut blackboard = Blackboard::default();
            keys.into_iter().for_each(|(name, value)| _ = blackboard.set(view.names.key(&name), value));
            SquadState { settings, blackboard, members: Vec::new(), sightings: Vec::new() }
        });
        view.squads = squads.collect();
        self.declare_squads();
        let assets = self.assets.clone();
        let edits = is_edited.then(|| (by_name(assets.level(&self.level)), self.compiler()));
        for (generation, saved) in state.slots {
            let data = saved.map(|saved| {
                let mut data = self.restore_entity(*saved, edits.as_ref().map(|(placed, _)| placed));
                edits.as_ref().inspect(|(placed, compiler)| self.reapply_definition(&mut data, placed, compiler));
                data
            });
            self.slots.push(Slot { generation, data });
        }
        self.pending.claims |= is_edited;
        self.freeze_bodies();
        Some(())
    }

    /// `edited` has the level's entities, if the assets have changed since it was saved.
    fn restore_entity(&mut self, saved: SavedResident, edited: Option<&BTreeMap<&str, &Entity>>) -> EntityData {
        let SavedResident { body, mind, dynamic_subtree, is_player, color, origin } = saved;
        let origin = origin.and_then(|origin| self.shared_origin(Arc::unwrap_or_clone(origin)));
        let mut data = EntityData { body: body.into_owned(), mind: None, is_player, color, origin };
        let library = &self.logic.library;
        if let Some(scripted) = &mut data.body.script {
            scripted.script = self.logic.scripts.get(&scripted.file).cloned();
        }
        let Some(SavedMind { mut brain, enabled, interval, is_new, is_swapped }) = mind else { return data };
        let stays = is_swapped && brain.logic.as_ref().is_none_or(|logic| library.runnable(logic).is_some());
        if let Some(entity) = edited.filter(|_| !stays).and_then(|placed| data.definition(&self.assets, placed)) {
            brain.logic = entity.logic().cloned();
        }
        let mut restored = Brain::restore(&brain, library, &mut Arc::make_mut(&mut self.view).names);
        let running = restored.trees(library).flat_map(|(_, tree, state)| {
            tree.running_nodes(state).into_iter().map(|index| tree.origins[index as usize].scope)
        });
        let running: Vec<Scope> = running.collect();
        let gone: Vec<Scope> = brain.running_nodes().filter(|node| !running.contains(node)).collect();
        if !gone.is_empty() {
            data.body.abandon_work_of(&gone);
        } else if let Some(dynamic_subtree) =
            dynamic_subtree.and_then(|dynamic_subtree| DynamicSubtree::restore(library, &dynamic_subtree))
        {
            restored.count_shields_of(&dynamic_subtree);
            data.body.tools().dynamic_subtree = Some(dynamic_subtree);
        }
        restored.scrutinize(self.watch.of(data.body.id));
        data.mind = Some(BrainComponent { brain: restored, enabled, interval, is_new, is_swapped });
        data
    }
}
