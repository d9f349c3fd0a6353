//! A small deterministic world: the same project, seed and inputs give the same state, bit for bit.

mod apply;
mod changes;
mod claims;
mod columns;
mod defined;
mod definition;
mod departures;
mod doors;
mod engine_sync;
mod entities;
mod entity_ref;
mod flight;
mod handles;
mod input;
mod input_check;
mod mesh_edits;
mod nav_overrides;
mod open_requests;
mod orders;
mod phases;
mod queries;
mod reload;
mod schedule;
mod scripts;
mod spawning;
mod squads;
mod stimuli;
mod store;
mod think_settings;
mod tiles;
mod transfer;
mod viewing;
mod watch;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use prowl_base::hash::ByName;
use prowl_nav::Crowd;

pub(crate) use defined::Defined;
pub(crate) use definition::shared_sight;
pub(crate) use entities::{BrainComponent, EntityData};
pub use entity_ref::EntityRef;
use nav_overrides::NavOverrides;
pub use open_requests::OpenRequest;
pub(crate) use reload::by_name;
pub(crate) use schedule::PendingMerges;
use schedule::Rosters;
pub(crate) use stimuli::{Hit, Stimuli};
use store::Store;
pub(crate) use think_settings::ThinkSettings;
pub use tiles::{BackgroundJob, Threads, TileTiming};
pub(crate) use tiles::{FindGeometry, SavedTiles};
use watch::StepTrace;
pub use watch::{Phase, Watch};

use crate::brains::Library;
use crate::logic::{AssetPath, Clock, EntityId, Registry};
use crate::project::{Assets, Checked, Level, Project, ProjectError};
use crate::sim::senses::{SightRay, SightTest};
use crate::sim::{Event, RayCast, Sim, Stage, View};
pub use crate::sim::{Input, InputError, NavOrder, SpawnBatch, TakenAgent, WaitingFor};

/// The seed of every random choice in a world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seed(pub u64);

/// The entities on a level, simulated at a fixed time step. Only [`step`](Self::step) and inputs change a world.
#[derive(Clone)]
pub struct World {
    #[doc(hidden)]
    pub assets: Assets,
    #[doc(hidden)]
    pub registry: Arc<Registry<Sim>>,
    #[doc(hidden)]
    pub logic: Arc<Checked<Sim>>,
    #[doc(hidden)]
    pub level: AssetPath,
    pub(crate) seed: Seed,
    /// Its tick is the next one to run.
    pub(crate) clock: Clock,

    pub(crate) store: Store,
    /// Shared with a script during a call, and with a clone of the world until either one steps.
    #[doc(hidden)]
    pub view: Arc<View>,
    #[doc(hidden)]
    pub nav_overrides: NavOverrides,
    pub(crate) tiles: tiles::Tiles,
    pub(crate) crowd: Crowd,
    pub(crate) stimuli: Stimuli,
    pub(crate) think_settings: ThinkSettings,
    pub(crate) pending: PendingMerges,
    pub(crate) rosters: Rosters,
    /// The index of each entity in the level's list.
    pub(crate) placed: Arc<ByName<usize>>,
    /// For each base name, the last number that was appended to it to name a spawn.
    pub(crate) spawn_counts: BTreeMap<String, u64>,
    /// The entities that left in the last step, with their names.
    pub(crate) departed: BTreeMap<EntityId, Arc<str>>,
    pub(crate) inputs: BTreeMap<u64, Vec<Input>>,
    /// The next step's spawns whose ids have been given out. They come before its other inputs.
    pub(crate) promised: Vec<Input>,
    /// The feet of the agents that have spawned since the view was updated.
    pub(crate) unseen_spawns: Vec<Vec3>,
    pub(crate) events: Vec<Event>,
    /// Scratch space for the slots that a parallel phase selects.
    pub(crate) picked: Vec<u32>,
    /// The definition of each prefab's last spawn, which equal spawns share.
    pub(crate) latest_spawns: BTreeMap<AssetPath, Arc<crate::project::Entity>>,
    /// The most recent kinds of sight and of other settings, which equal agents share.
    pub(crate) shared_settings: definition::SharedSettings,
    pub(crate) watch: Watch,
    #[doc(hidden)]
    pub step_trace: StepTrace,
}

impl World {
    /// Loads a level by its name or path. It bakes the navmesh if the level needs that. A streamed level loads only the
    /// tiles around its streaming sources.
    pub fn new(project: &Project, level: &str, seed: Seed) -> Result<Self, ProjectError> {
        let level = project.find_level(Some(level))?;
        Self::on_stage(project, &level, project.load_stage(&level)?.0, seed)
    }

    /// Puts a level's entities on geometry that is already loaded.
    pub fn on_stage(project: &Project, level: &AssetPath, stage: Stage, seed: Seed) -> Result<Self, ProjectError> {
        let definition = project.require_playable(level)?;
        let clock = Clock { tick: 0, rate: project.assets.settings().tick_rate };
        let mut world = Self {
            assets: project.assets.clone(),
            registry: project.registry.clone(),
            logic: project.checked.clone(),
            level: level.clone(),
            seed,
            clock,

            store: Store::new(clock),
            nav_overrides: NavOverrides::new(stage.clone(), definition),
            view: Arc::new(View::new(stage, project.checked.library.clone())),
            tiles: Default::default(),
            crowd: Crowd::default(),
            stimuli: Stimuli::default(),
            think_settings: ThinkSettings { detail: definition.detail, ..ThinkSettings::default() },
            pending: PendingMerges::default(),
            rosters: Rosters::default(),
            placed: Arc::default(),
            spawn_counts: BTreeMap::new(),
            departed: BTreeMap::new(),
            inputs: BTreeMap::new(),
            promised: Vec::new(),
            unseen_spawns: Vec::new(),
            events: Vec::new(),
            picked: Vec::new(),
            latest_spawns: BTreeMap::new(),
            shared_settings: Default::default(),
            watch: Watch::default(),
            step_trace: StepTrace::default(),
        };
        world.crowd.path_budget = project.assets.settings().path_budget as usize;
        world.publish_logic();
        world.update_view();
        world.start_tiles(definition).map_err(|error| Level::bake_error(level, None, &error))?;
        for entity in &definition.entities {
            world.insert_entity(entity);
        }
        world.update_view();
        Ok(world)
    }

    /// Makes sight, cover and queries use the game's line-of-sight test in place of the level's geometry. `None` goes back
    /// to the geometry. Obstacles and shut doors block sight either way.
    ///
    /// The test must return **true if the line is clear**. It may be called from several threads at once. A run is
    /// deterministic only if the test is.
    pub fn set_ray_cast(&mut self, cast: Option<RayCast>) {
        let test = cast.map(|cast| Arc::new(move |ray: &SightRay| cast(ray.from, ray.to, ray.layers)) as SightTest);
        self.set_sight_test(test);
    }

    /// Works like [`set_ray_cast`](Self::set_ray_cast), for a test that needs to know who is looking at whom, such as to
    /// leave out their own colliders. Each of the two replaces the other.
    pub fn set_sight_test(&mut self, test: Option<SightTest>) {
        Arc::make_mut(&mut self.view).ray_cast = test;
    }

    /// An entity's name, if it is in the world or left it in the last step.
    pub fn name_of(&self, id: EntityId) -> Option<&Arc<str>> {
        self.entity(id).map(EntityRef::name).or_else(|| self.departed.get(&id))
    }

    /// The world's time. Its tick is the number of steps so far.
    pub fn clock(&self) -> Clock {
        self.clock
    }

    /// The level's geometry, and its navmeshes with the current obstacles and links.
    pub fn stage(&self) -> &Stage {
        &self.view.stage
    }

    /// What happened in the last step: phase by phase, and within a phase in the order of the agents' ids.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// How many entities the world has.
    #[doc(hidden)]
    pub fn population(&self) -> usize {
        self.store.population()
    }

    /// A world with the same assets and geometry, and no entities.
    #[doc(hidden)]
    pub fn emptied(&self) -> Self {
        let mut view = View::clone(&self.view);
        view.clear_entities();
        Self {
            store: Store::new(self.clock),
            inputs: BTreeMap::new(),
            promised: Vec::new(),
            rosters: Rosters::default(),
            view: Arc::new(view),
            events: Vec::new(),
            departed: BTreeMap::new(),
            step_trace: Default::default(),
            ..self.clone()
        }
    }

    /// The world's seed.
    pub fn seed(&self) -> Seed {
        self.seed
    }

    /// The compiled logic.
    #[doc(hidden)]
    pub fn library(&self) -> &Library<Sim> {
        &self.logic.library
    }
}
