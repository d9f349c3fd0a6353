//! A small deterministic world: the same project, seed and inputs give the same state, bit for bit.

mod apply;
mod claims;
mod commands;
mod engine_sync;
mod entities;
mod entity_ref;
mod equip;
mod input;
mod nav_overrides;
mod orders;
mod queries;
mod reload;
mod schedule;
mod scripts;
mod spawning;
mod squads;
mod stimuli;
mod think_settings;
mod watch;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use entities::{BrainComponent, EntityData, Slot};
pub use entity_ref::EntityRef;
pub use input::{Input, InputError};
use nav_overrides::NavOverrides;
pub use orders::NavOrder;
pub(crate) use reload::by_name;
pub(crate) use schedule::PendingMerges;
pub(crate) use stimuli::{Hit, Stimuli};
pub(crate) use think_settings::ThinkSettings;
use watch::StepTrace;
pub use watch::{Phase, Watch};

use crate::brains::Library;
use crate::logic::{AssetPath, Clock, EntityId, Registry};
use crate::project::{Assets, Checked, Project, ProjectError};
use crate::sim::{Event, RayCast, Sim, Stage, View};
use prowl_nav::Crowd;

/// Decides every random choice in a world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seed(pub u64);

/// Entities on a level, stepped at a fixed rate. Nothing changes it but [`step`](Self::step) and the inputs sent to it.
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

    pub(crate) slots: Vec<Slot>,
    /// Empty slots, the next to be used last.
    pub(crate) free: Vec<u32>,
    /// Shared with a script for the length of a call, and with a clone until either steps.
    #[doc(hidden)]
    pub view: Arc<View>,
    #[doc(hidden)]
    pub nav_overrides: NavOverrides,
    pub(crate) crowd: Crowd,
    pub(crate) stimuli: Stimuli,
    pub(crate) think_settings: ThinkSettings,
    pub(crate) pending: PendingMerges,
    /// How many spawns have been given each name, with a number after it.
    pub(crate) names_given: BTreeMap<String, u64>,
    /// Those who left in the last step, with their names.
    pub(crate) departed: Vec<(EntityId, Arc<str>)>,
    #[doc(hidden)]
    pub inputs: BTreeMap<u64, Vec<Input>>,
    /// How many of the next step's inputs are spawns whose ids have been given out. They come first.
    pub(crate) promised: usize,
    pub(crate) events: Vec<Event>,
    /// The slots that the last parallel phase has picked out.
    pub(crate) picked: Vec<u32>,
    /// What the last spawn of each prefab was spawned as.
    pub(crate) latest_origins: BTreeMap<AssetPath, Arc<crate::project::Entity>>,
    /// Known for sure, so that a step need not look.
    pub(crate) are_outboxes_empty: bool,
    pub(crate) watch: Watch,
    #[doc(hidden)]
    pub sightings: StepTrace,
}

impl World {
    /// Loads a level by its name or path, baking it if it must.
    pub fn new(project: &Project, level: &str, seed: Seed) -> Result<Self, ProjectError> {
        let level = project.find_level(Some(level))?;
        Self::on_stage(project, &level, project.load_stage(&level)?.0, seed)
    }

    /// Puts a level's entities on geometry that is already loaded.
    pub fn on_stage(project: &Project, level: &AssetPath, stage: Stage, seed: Seed) -> Result<Self, ProjectError> {
        let definition = project.require_playable(level)?;
        let mut world = Self {
            assets: project.assets.clone(),
            registry: project.registry.clone(),
            logic: project.checked.clone(),
            level: level.clone(),
            seed,
            clock: Clock { tick: 0, rate: project.assets.settings().tick_rate },

            slots: Vec::new(),
            free: Vec::new(),
            nav_overrides: NavOverrides::new(stage.clone(), definition),
            view: Arc::new(View::new(stage, project.checked.library.clone())),
            crowd: Crowd::default(),
            stimuli: Stimuli::default(),
            think_settings: ThinkSettings { detail: definition.detail, ..ThinkSettings::default() },
            pending: PendingMerges::default(),
            names_given: BTreeMap::new(),
            departed: Vec::new(),
            inputs: BTreeMap::new(),
            promised: 0,
            events: Vec::new(),
            picked: Vec::new(),
            latest_origins: BTreeMap::new(),
            are_outboxes_empty: false,
            watch: Watch::default(),
            sightings: StepTrace::default(),
        };
        world.crowd.path_budget = project.assets.settings().path_budget as usize;
        world.take_in_logic();
        world.freeze();
        let compiler = world.compiler();
        definition.entities.iter().for_each(|entity| _ = world.insert_entity(entity, &compiler));
        world.freeze();
        Ok(world)
    }

    /// Has sight, cover and queries ask the game about a line, in place of the level's geometry: **true is clear**.
    /// `None` goes back to the geometry. It may be called from several threads at once, and a run is only as repeatable
    /// as its answers.
    pub fn set_ray_cast(&mut self, cast: Option<RayCast>) {
        Arc::make_mut(&mut self.view).ray_cast = cast;
    }

    /// What an entity is called, if it is in the world or left it in the last step.
    pub fn name_of(&self, id: EntityId) -> Option<&Arc<str>> {
        let departed = || self.departed.iter().find(|(gone, _)| *gone == id).map(|(_, name)| name);
        self.entity(id).map(EntityRef::name).or_else(departed)
    }

    /// The time. Its tick is the number of steps so far.
    pub fn clock(&self) -> Clock {
        self.clock
    }

    /// The level's geometry, and its navmeshes as obstacles and switched links have left them.
    pub fn stage(&self) -> &Stage {
        &self.view.stage
    }

    /// What happened in the last step: phase by phase, and within a phase in the order of the agents' ids.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// How many entities it has.
    #[doc(hidden)]
    pub fn population(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    /// A world with the same assets and geometry, and no entities.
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

    /// What decides its random choices.
    pub fn seed(&self) -> Seed {
        self.seed
    }

    #[doc(hidden)]
    pub fn library(&self) -> &Library<Sim> {
        &self.logic.library
    }
}
