//! The saved form of a world.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec3;
use prowl_nav::{Link, PathState, Volume};
use serde::{Deserialize, Serialize};

use super::SnapshotError;
use super::entity::SavedEntity;
use super::state_hash::{combine, hash_by_name, hash_of_values};
use crate::logic::{AssetPath, Blackboard, Clock, DefaultsChange, EntityId, Interner, Value};
use crate::perception::Noise;
use crate::places::{Claim, Squad};
use crate::project::{AreaVolume, MAX_AGENTS};
use crate::sim::doors::Swing;
use crate::sim::saved::SavedRings;
use crate::sim::squad::SavedTeamwork;
use crate::sim::{EventKind, SquadState};
use crate::spawn::LevelOfDetail;
use crate::world::{FindGeometry, Hit, PendingMerges, SavedTiles, Seed, Stimuli, ThinkSettings, World, by_name};

/// All the state of a world, but for its waiting inputs.
#[derive(Serialize, Deserialize)]
pub(super) struct WorldState<'a> {
    pub assets_hash: u64,
    pub world: SavedWorld<'a>,
    /// One for each nav agent, in the order of the slots. Empty if agents must plan again.
    pub paths: Vec<PathState>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct SavedWorld<'a> {
    level: AssetPath,
    clock: SavedClock,
    seed: u64,
    /// What a script had added to the level, in format 1.
    added_triangles: Option<SavedTriangles>,
    /// Tiles and generated cover are made again, and not saved.
    tiles: SavedTiles,
    obstacles: BTreeMap<String, SavedObstacle>,
    /// For the obstacles that are not on the default sight layer alone.
    obstacle_layers: BTreeMap<String, Vec<String>>,
    /// The off-mesh links that an input has switched.
    links: BTreeMap<String, bool>,
    /// The links that an input has added or replaced, or with `None` removed.
    edited_links: BTreeMap<String, Option<Link>>,
    added_areas: BTreeMap<String, AreaVolume>,
    /// The doors that are not as the level began.
    doors: BTreeMap<Arc<str>, Swing>,
    needs_cover: bool,
    path_budget: usize,
    detours: Vec<prowl_nav::Detours>,
    game_answers: bool,
    /// The noises and the hits that wait for the next tick.
    noises: Vec<Noise>,
    hits: Vec<SavedHit>,
    brains_frozen: bool,
    level_of_detail: LevelOfDetail,
    viewer: Option<Value>,
    has_commands: bool,
    has_claim_changes: bool,
    has_queries: bool,
    /// How many spawns have been given each name.
    spawn_counts: BTreeMap<String, u64>,
    /// Each blackboard is saved as its differences from these.
    key_defaults: BTreeMap<Cow<'a, str>, Value>,
    /// Entities refer to tags and to squads by their positions in these lists.
    tags: Vec<Arc<str>>,
    squads: Vec<SavedSquad>,
    teamwork: SavedTeamwork,
    claims: BTreeMap<Claim, EntityId>,
    rings: BTreeMap<EntityId, SavedRings>,
    /// The last is the next to be used.
    free_slots: Vec<u32>,
    slots: Vec<SavedSlot<'a>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedClock {
    tick: u64,
    rate: u32,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedTriangles {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedObstacle {
    volume: Volume,
    enabled: bool,
}

#[derive(Serialize, Deserialize)]
struct SavedHit {
    victim: EntityId,
    attacker: Option<EntityId>,
    amount: f32,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedSquad {
    settings: Squad,
    keys: BTreeMap<String, Value>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedSlot<'a> {
    generation: u32,
    entity: Option<Box<SavedEntity<'a>>>,
}

impl<'a> WorldState<'a> {
    pub fn of(world: &'a World) -> Self {
        let mut paths = Vec::new();
        let saved = SavedWorld::of(world, &mut paths);
        Self { assets_hash: assets_hash(world), world: saved, paths }
    }

    pub fn hash(&mut self) -> u64 {
        // The wording of a message is not state, so it is taken out while the hash is computed.
        let mut texts = Vec::new();
        for text in self.world.message_texts() {
            texts.push(std::mem::take(text));
        }
        let hash = combine(hash_by_name(&self.world), hash_of_values(&self.paths));
        for (place, text) in self.world.message_texts().zip(texts) {
            *place = text;
        }
        hash
    }

    /// A world in this state, with the assets and the geometry of `world`.
    pub fn load_into(self, world: &World, find: FindGeometry<SnapshotError>) -> Result<World, SnapshotError> {
        if !self.world.is_valid() {
            return Err(SnapshotError::Damaged);
        }
        if self.world.level != world.level {
            return Err(SnapshotError::OtherLevel(self.world.level));
        }
        let mut restored = world.emptied();
        let have_assets_changed = self.assets_hash != assets_hash(world);
        self.world.load(&mut restored, self.paths, have_assets_changed, find)?;
        Ok(restored)
    }
}

/// It is 0 for assets that cannot be written as text, as trees built in Rust may be.
fn assets_hash(world: &World) -> u64 {
    *world.logic.assets_hash.get_or_init(|| {
        postcard::to_stdvec(&world.assets.without_scenarios()).map_or(0, |bytes| prowl_base::hash::of(&bytes))
    })
}

impl<'a> SavedWorld<'a> {
    fn of(world: &'a World, paths: &mut Vec<PathState>) -> Self {
        let World {
            level,
            seed,
            clock,
            store,
            view,
            nav_overrides,
            crowd,
            stimuli,
            think_settings,
            pending,
            spawn_counts,
            // The project, which a saved game does not hold.
            assets: _,
            registry: _,
            logic,
            // `SavedGameFile` holds these.
            inputs: _,
            promised: _,
            // `SavedTiles` holds its state.
            tiles: _,
            // These describe the last step, or are caches.
            departed: _,
            events: _,
            picked: _,
            latest_spawns: _,
            shared_settings: _,
            rosters: _,
            placed: _,
            unseen_spawns: _,
            watch: _,
            step_trace: _,
        } = world;
        let Stimuli { made: noises, hits, heard: _ } = stimuli;
        let ThinkSettings { is_frozen, detail, viewer } = think_settings.clone();
        let PendingMerges { commands, claims, queries } = *pending;

        let obstacles = nav_overrides
            .edits
            .obstacles()
            .iter()
            .map(|(name, &(volume, enabled))| (name.clone(), SavedObstacle { volume, enabled }));
        let squads = view.squads.iter().map(|squad| {
            let shared = |&key| Some((view.names.key_name(key).to_owned(), squad.blackboard.value(key)?.clone()));
            SavedSquad { settings: squad.settings.clone(), keys: logic.squad_keys.iter().filter_map(shared).collect() }
        });
        let defaults = logic.library.defaults.iter();
        let slots = store.slots().map(|(generation, data)| SavedSlot {
            generation,
            entity: data.map(|data| Box::new(SavedEntity::of(data, world, paths))),
        });
        Self {
            level: level.clone(),
            clock: SavedClock { tick: clock.tick, rate: clock.rate },
            seed: seed.0,
            added_triangles: None,
            tiles: SavedTiles::of(world),
            obstacles: obstacles.collect(),
            obstacle_layers: nav_overrides.edits.obstacle_layers().clone(),
            links: nav_overrides.edits.link_switches().clone(),
            edited_links: nav_overrides.edits.links().clone(),
            added_areas: nav_overrides.edits.areas().clone(),
            doors: view.doors.save(),
            needs_cover: nav_overrides.needs_cover,
            path_budget: crowd.path_budget,
            detours: crowd.detours().to_vec(),
            game_answers: view.game_answers,
            noises: noises.clone(),
            hits: hits.iter().map(|&Hit { victim, attacker, amount }| SavedHit { victim, attacker, amount }).collect(),
            brains_frozen: is_frozen,
            level_of_detail: detail,
            viewer,
            has_commands: commands,
            has_claim_changes: claims,
            has_queries: queries,
            spawn_counts: spawn_counts.clone(),
            key_defaults: defaults.map(|(key, value)| (view.names.key_name(key).into(), value.clone())).collect(),
            tags: view.tags.all().to_vec(),
            squads: squads.collect(),
            teamwork: SavedTeamwork::of(view),
            claims: view.claim_table.holders.clone(),
            rings: view.claim_table.rings.iter().map(|(&target, rings)| (target, rings.into())).collect(),
            free_slots: store.free.clone(),
            slots: slots.collect(),
        }
    }

    fn message_texts(&mut self) -> impl Iterator<Item = &mut String> {
        let entities = self.slots.iter_mut().filter_map(|slot| slot.entity.as_mut());
        entities.flat_map(|entity| &mut entity.unsent_events).filter_map(|event| match event {
            EventKind::Warning(message)
            | EventKind::UnsentWarning { message, .. }
            | EventKind::ScriptError { message, .. } => Some(message),
            _ => None,
        })
    }

    /// Whether each entity is where its id says, each empty slot is free once, and each index leads somewhere.
    fn is_valid(&self) -> bool {
        let mut empty_slots = BTreeSet::new();
        for (slot, index) in self.slots.iter().zip(0..) {
            match &slot.entity {
                Some(entity) if entity.is_valid(EntityId::new(index, slot.generation), self.tags.len()) => {}
                Some(_) => return false,
                None => _ = empty_slots.insert(index),
            }
        }
        (1..=1000).contains(&self.clock.rate)
            && self.clock.tick < 1 << 53
            && self.tiles.is_valid()
            && self.slots.len() <= MAX_AGENTS
            && self.obstacles.values().all(|obstacle| obstacle.volume.is_valid())
            && self.added_areas.values().all(|area| area.volume.is_valid())
            && self.doors.values().all(Swing::is_valid)
            && self.edited_links.values().flatten().all(Link::is_valid)
            && self.free_slots.len() == empty_slots.len()
            && BTreeSet::from_iter(self.free_slots.iter().copied()) == empty_slots
    }

    /// `world` has no entities yet.
    fn load(
        mut self,
        world: &mut World,
        paths: Vec<PathState>,
        have_assets_changed: bool,
        find: FindGeometry<SnapshotError>,
    ) -> Result<(), SnapshotError> {
        let mut baked = None;
        if let Some(SavedTriangles { vertices, triangles }) = self.added_triangles {
            baked = Some(self.tiles.set_baked_triangles(vertices, triangles).ok_or(SnapshotError::Damaged)?);
        }
        let mut find = |name: &str, hash| baked.clone().map_or_else(|| find(name, hash), Ok);
        self.tiles.load_into(world, &mut find)?.map_err(SnapshotError::BakeFailed)?;
        let obstacles = self.obstacles.into_iter().map(|(name, saved)| (name, (saved.volume, saved.enabled)));
        world.nav_overrides.edits.restore(obstacles.collect(), self.added_areas, self.edited_links, self.links);
        world.nav_overrides.edits.restore_obstacle_layers(self.obstacle_layers);
        let mut doors = world.doors_of_level();
        doors.restore(self.doors);
        world.replace_doors(doors);
        world.nav_overrides.apply_to(&mut Arc::make_mut(&mut world.view).stage);
        world.nav_overrides.needs_cover = self.needs_cover;

        world.clock = Clock { tick: self.clock.tick, rate: self.clock.rate };
        world.seed = Seed(self.seed);
        world.crowd.path_budget = self.path_budget;
        world.crowd.restore_detours(self.detours);
        let hits = self.hits.into_iter().map(|SavedHit { victim, attacker, amount }| Hit { victim, attacker, amount });
        world.stimuli = Stimuli { made: self.noises, hits: hits.collect(), heard: Vec::new() };
        world.think_settings =
            ThinkSettings { is_frozen: self.brains_frozen, detail: self.level_of_detail, viewer: self.viewer };
        world.pending = PendingMerges {
            commands: self.has_commands,
            claims: self.has_claim_changes || have_assets_changed,
            queries: self.has_queries,
        };
        world.spawn_counts = self.spawn_counts;
        world.store.free = self.free_slots;

        let view = Arc::make_mut(&mut world.view);
        view.game_answers = self.game_answers;
        view.tags = Interner::default();
        for tag in &self.tags {
            view.tags.number(tag);
        }
        view.claim_table.holders = self.claims;
        view.claim_table.rings = self.rings.into_iter().map(|(target, rings)| (target, rings.into())).collect();
        if !view.claim_table.rings.values().all(|rings| rings.is_valid()) {
            return Err(SnapshotError::Damaged);
        }
        view.squads = Vec::new();
        for SavedSquad { settings, keys } in self.squads {
            let mut blackboard = Blackboard::default();
            for (name, value) in keys {
                blackboard.set(view.names.key(&name), value);
            }
            view.squads.push(SquadState::new(settings, blackboard));
        }
        if !self.teamwork.load_into(view) {
            return Err(SnapshotError::Damaged);
        }
        let saved_defaults = self.key_defaults.into_iter().map(|(name, value)| (view.names.key(&name), value));
        let saved_defaults = Blackboard::with_defaults(saved_defaults);
        let library = world.logic.library.clone();
        let defaults = DefaultsChange::between(&saved_defaults, &library.defaults);
        world.declare_squads();

        let assets = world.assets.clone();
        let edited_level = have_assets_changed.then(|| by_name(assets.level(&world.level)));
        let mut paths = paths.into_iter();
        for SavedSlot { generation, entity } in self.slots {
            world.store.push_slot(generation);
            let Some(entity) = entity else { continue };
            let mut data = entity.load(world, &mut paths, edited_level.as_ref(), &defaults);
            if let Some(placed) = &edited_level {
                world.reapply_definition(&mut data, placed);
            }
            data.body.measure_paths_on(&world.view.stage);
            world.store.put(Box::new(data));
        }
        world.update_view_of_changes();
        Ok(())
    }
}
