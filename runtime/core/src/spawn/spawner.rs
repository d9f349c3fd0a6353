//! When a spawner spawns, and how many.

use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

use crate::logic::{AssetPath, EntityId};
use crate::tactics::{Stopwatch, TensionPhase};

sparse_struct! {
    /// Someone who must be near.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Nearby {
        /// What it is tagged.
        pub tag: String = "player".to_owned() => always,
        /// Metres.
        pub within: f32 = 20.0 => always,
    }
}

sparse_struct! {
    /// The part that makes an entity spawn a prefab in waves.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Spawner {
        /// What it makes.
        pub prefab: Option<AssetPath> = None,
        /// How many in a wave.
        pub wave: u32 = 1,
        /// Seconds between waves.
        pub interval: f32 = 5.0,
        /// Seconds before the first.
        pub first_delay: f32 = 0.0,
        /// The most of its spawns that are alive at once, or 0 for no limit.
        pub max_alive: u32 = 5,
        /// The most that it ever makes, or 0 for no limit.
        pub total: u32 = 0,
        /// Metres around it within which they appear.
        pub radius: f32 = 3.0,
        /// Its time stands still unless this one is near.
        pub needs: Option<Nearby> = None,
        /// The team of its spawns, if not their prefab's.
        pub team: Option<u32> = None,
        /// The name of the tension director that paces it.
        pub director: Option<String> = None,
        /// Whether it runs from the start.
        pub running: bool = true,
    }
}

impl Spawner {
    /// The most that can be spawned in one wave, or by one order.
    pub const MAX_WAVE: u32 = 10_000;

    /// The size of its first wave, if nothing holds that back.
    pub(crate) fn certain_spawns(&self) -> u32 {
        let is_certain = self.running && self.needs.is_none() && self.director.is_none();
        let limits = [self.max_alive, self.total, Self::MAX_WAVE].into_iter().filter(|&limit| limit > 0);
        if is_certain { limits.fold(self.wave, u32::min) } else { 0 }
    }
}

/// What a spawner can be told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SpawnerOrder {
    /// Go on from where it stopped.
    Start,
    /// Make no more waves.
    Stop,
    /// Start afresh, with its first delay and a total of 0. Its spawns that are alive stay its own.
    Restart,
    /// Spawn this many in this tick, whatever its timer and its limits say.
    SpawnNow(u32),
    /// Make this from now on.
    SetPrefab(AssetPath),
}

/// A spawner at work.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SpawnerRun {
    pub(crate) settings: Spawner,
    /// Given by an order, over that of its settings.
    pub(crate) prefab: Option<AssetPath>,
    pub(crate) is_running: bool,
    pub(crate) is_finished: bool,
    pub(crate) has_had_wave: bool,
    pub(crate) waited: Stopwatch,
    /// Ordered for this tick.
    pub(crate) pending: u32,
    pub(crate) total: u32,
    pub(crate) living: Vec<EntityId>,
}

impl SpawnerRun {
    pub(crate) fn new(settings: Spawner) -> Self {
        let (prefab, is_finished, has_had_wave, waited, pending, total, living) = Default::default();
        Self {
            is_running: settings.running,
            settings,
            prefab,
            is_finished,
            has_had_wave,
            waited,
            pending,
            total,
            living,
        }
    }

    /// Its settings.
    pub fn settings(&self) -> &Spawner {
        &self.settings
    }

    /// What it makes now.
    pub fn prefab(&self) -> Option<&AssetPath> {
        self.prefab.as_ref().or(self.settings.prefab.as_ref())
    }

    /// Whether it has been started, and has waves still to make.
    pub fn is_running(&self) -> bool {
        self.is_running && !self.is_spent()
    }

    /// Whether the last spawn that it will ever make is gone.
    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    /// How many it has made since it started or restarted.
    pub fn total(&self) -> u32 {
        self.total
    }

    /// Those of its spawns that are in the world, oldest first.
    pub fn living(&self) -> &[EntityId] {
        &self.living
    }

    fn is_spent(&self) -> bool {
        self.settings.total > 0 && self.total >= self.settings.total
    }

    pub(crate) fn obey(&mut self, order: SpawnerOrder) {
        match order {
            SpawnerOrder::Start => self.is_running = true,
            SpawnerOrder::Stop => self.is_running = false,
            SpawnerOrder::Restart => {
                (self.is_running, self.has_had_wave, self.waited, self.total) = (true, false, Stopwatch::default(), 0)
            }
            SpawnerOrder::SpawnNow(count) => self.pending = self.pending.saturating_add(count).min(Spawner::MAX_WAVE),
            SpawnerOrder::SetPrefab(prefab) => self.prefab = Some(prefab),
        }
    }

    /// Lets `dt` seconds pass, and gives how many to spawn. A wave that has no room waits for some.
    pub(crate) fn due(&mut self, dt: f32, is_anyone_near: bool, phase: Option<TensionPhase>) -> u32 {
        let pace = match phase {
            _ if !(self.is_running && is_anyone_near) => 0.0,
            Some(TensionPhase::Rest) => 2.0,
            Some(TensionPhase::BuildUp) | None => 1.0,
            Some(TensionPhase::Relax) => 0.5,
            Some(TensionPhase::Peak) => 0.0,
        };
        let Spawner { wave, interval, first_delay, max_alive, total, .. } = self.settings;
        let room = |limit: u32, used: u32| if limit == 0 { u32::MAX } else { limit.saturating_sub(used) };
        let is_time = pace > 0.0 && self.waited.has_reached(if self.has_had_wave { interval } else { first_delay });
        let count =
            if is_time { wave.min(room(max_alive, self.living.len() as u32)).min(room(total, self.total)) } else { 0 };
        if count > 0 {
            (self.has_had_wave, self.waited) = (true, Stopwatch::default());
        }
        self.waited.add(dt * pace);
        count + std::mem::take(&mut self.pending)
    }

    pub(crate) fn adopt(&mut self, spawn: EntityId) {
        self.total = self.total.saturating_add(1);
        self.living.push(spawn);
    }

    pub(crate) fn forget(&mut self, entity: EntityId) {
        self.living.retain(|&spawn| spawn != entity);
    }

    /// Whether it has finished since this was last asked.
    pub(crate) fn has_just_finished(&mut self) -> bool {
        let is_finished = self.is_spent() && self.living.is_empty();
        !std::mem::replace(&mut self.is_finished, is_finished) && is_finished
    }
}
