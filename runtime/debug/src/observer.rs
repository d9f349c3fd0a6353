//! Makes frames of a world.

use std::collections::BTreeMap;
use std::sync::Arc;

use prowl_core::brains::tree::NodeId;
use prowl_core::logic::{AssetPath, EntityId, Value};
use prowl_core::perception::Noise;
use prowl_core::project::Level;
use prowl_core::sim::EventKind;
use prowl_core::world::{EntityRef, World};

use super::recent_stimuli::RecentStimuli;
use super::{
    AgentDetail, AgentSummary, DoorSummary, Frame, Lane, NodeMark, Part, Sensed, SensedThing, SpawnerSummary, Timeline,
};

/// In a world of more agents, only the watched one gets a label and overlays.
const MAX_ANNOTATED: usize = 64;
/// If more entities than this have sight, their cones would hide the level. Only the watched agent's senses are drawn
/// then.
const MAX_CONES: usize = 3;
/// In a level with doors or shadows, the player needs to see where it is safe, so up to this many cones are drawn.
pub const MAX_STEALTH_CONES: usize = 16;
/// How many of the things that the watched agent has noticed or heard are kept.
const MAX_SENSED: usize = 6;

/// Whether a level has doors or shadows.
pub fn is_stealth_level(level: &Level) -> bool {
    !level.doors.is_empty() || !level.shadows.is_empty()
}

/// Follows one agent from step to step, and makes frames.
#[derive(Default)]
pub(super) struct Observer {
    pub watched: Option<EntityId>,
    marks: BTreeMap<AssetPath, BTreeMap<NodeId, NodeMark>>,
    blackboard: BTreeMap<String, (Value, Option<u64>)>,
    recent_stimuli: RecentStimuli,
    sensed: Vec<Sensed>,
}

impl Observer {
    /// Its frames have detail for the `watched` agent.
    pub fn of(world: &World, watched: Option<EntityId>) -> Self {
        let keys = watched.and_then(|id| world.entity(id)).into_iter().flat_map(EntityRef::keys);
        let blackboard = keys.map(|(name, value)| (name.to_owned(), (value.clone(), None))).collect();
        Self { watched, blackboard, ..Self::default() }
    }

    /// Call it after each step.
    pub fn after_step(&mut self, world: &World) {
        let tick = world.clock().tick;
        self.recent_stimuli.after_step(world);
        let own = world.step_trace.traced.iter().filter(|(agent, _)| Some(*agent) == self.watched);
        for change in own.filter_map(|(_, entry)| world.library().node_change(entry)) {
            if let Some(ending) = change.ending {
                self.marks.entry(change.tree.clone()).or_default().insert(change.node, NodeMark { ending, tick });
            }
        }
        let Some(agent) = self.watched.and_then(|id| world.entity(id)) else { return };
        self.note_what_was_sensed(agent);
        self.blackboard.retain(|name, (value, _)| agent.key(name) == Some(value));
        for (name, value) in agent.keys() {
            if !self.blackboard.contains_key(name) {
                self.blackboard.insert(name.to_owned(), (value.clone(), Some(tick)));
            }
        }
    }

    fn note_what_was_sensed(&mut self, agent: EntityRef) {
        let world = agent.world;
        for event in world.events().iter().filter(|event| event.agent == agent.id()) {
            let what = match &event.kind {
                EventKind::NoiseHeard(noise) => {
                    // Only the latest of a series is kept, or footsteps would push out all else.
                    let is_same_source = |old: &Noise| (old.instigator, &old.kind) == (noise.instigator, &noise.kind);
                    self.sensed.retain(|old| !matches!(&old.what, SensedThing::Noise(old, _) if is_same_source(old)));
                    SensedThing::Noise(noise.clone(), noise.loudness_at(agent.feet().position))
                }
                EventKind::Noticed(thing) => SensedThing::Thing(world.name_of(*thing).cloned().unwrap_or_default()),
                EventKind::NoticedDoor(door) => SensedThing::OpenDoor(door.clone()),
                _ => continue,
            };
            if self.sensed.len() == MAX_SENSED {
                self.sensed.remove(0);
            }
            self.sensed.push(Sensed { tick: world.clock().tick, what });
        }
    }

    /// A frame of the world as it is now. The fields that need the recording are left empty.
    pub fn frame(&self, world: &World) -> Frame {
        let is_small = world.agents().nth(MAX_ANNOTATED).is_none();
        let cones = world.entities().filter(|entity| entity.sight().is_some()).take(MAX_STEALTH_CONES + 1).count();
        let is_for_stealth = world.assets.level(&world.level).is_some_and(is_stealth_level);
        let shows_all_cones = is_small && cones <= if is_for_stealth { MAX_STEALTH_CONES } else { MAX_CONES };
        let player = if is_small { world.agents().find(|agent| agent.is_player()) } else { None };
        let target_height_scale = player.map_or(1.0, |player| player.data.body.height_scale());
        let mut shapes = Vec::new();
        world.draw_places(&mut shapes);
        world.draw_search_maps(&mut shapes);
        self.recent_stimuli.draw(world, &mut shapes);
        let summarize = |agent: EntityRef| {
            let is_annotated = is_small || self.watched == Some(agent.id());
            if shows_all_cones || self.watched == Some(agent.id()) {
                world.draw_view(agent, target_height_scale, &mut shapes);
            }
            if (is_small && cones <= MAX_CONES) || self.watched == Some(agent.id()) {
                world.draw_hearing_and_aggro(agent, &mut shapes);
            }
            if is_annotated {
                world.draw_agent(agent, &mut shapes);
            }
            let activity = if is_annotated { Some(agent.report().activity()) } else { None };
            AgentSummary { activity, is_reporting: is_annotated && is_reporting(agent), ..summary_of(agent) }
        };
        let agents = world.entities().map(summarize).collect();
        let detail = self.watched.and_then(|id| world.entity(id)).map(|agent| AgentDetail {
            id: agent.id(),
            brain: agent.report(),
            marks: self.marks.clone(),
            blackboard: self.blackboard.clone(),
            fields: agent.fields().map(|(name, value)| (name.to_owned(), value)).collect(),
            nav: agent.nav().map(|nav| (nav.status(), nav.remaining_distance(agent.feet().position))),
            is_trapped: agent.nav().is_some_and(|nav| nav.is_trapped()),
            is_unloaded: agent.nav().is_some_and(|nav| nav.is_dormant() || nav.is_on_coarse_graph()),
            is_on_link: agent.nav().is_some_and(|nav| nav.crossing().is_some()),
            is_held_on_link: agent.nav().is_some_and(|nav| nav.is_held_on_link()),
            targets: agent.awareness().map_or(Vec::new(), |awareness| awareness.targets().to_vec()),
            sensed: self.sensed.clone(),
            aggro: agent.aggro().into_iter().flat_map(|table| table.iter()).collect(),
            aggro_focus: agent.aggro().and_then(|table| table.focus()),
            claims: agent.claims().map(|(claim, _)| claim).collect(),
            squad: agent.squad().map(str::to_owned),
            query: agent.last_query().cloned(),
            scores: Vec::new(),
        });
        let obstacles = world.obstacles().map(|(name, volume, enabled)| (name.to_owned(), (volume, enabled))).collect();
        let doors = world
            .doors()
            .map(|door| (door.name().clone(), DoorSummary { openness: door.openness(), is_locked: door.is_locked() }));
        let links = world.stage().mesh(None).into_iter().flat_map(|mesh| mesh.links());
        let closed_links = links.filter(|(link, _)| !link.enabled).map(|(link, _)| link.name.clone()).collect();
        let spawners = world.entities().filter_map(|entity| {
            let spawner = entity.spawner()?;
            Some(SpawnerSummary {
                id: entity.id(),
                is_running: spawner.is_running(),
                is_finished: spawner.is_finished(),
                living: spawner.living().len(),
                total: spawner.total(),
            })
        });
        let stage = world.stage();
        let pending_of = |profile: Option<&str>| (profile.map(str::to_owned), world.pending_tiles(profile).collect());
        Frame {
            clock: world.clock(),
            agents,
            shapes,
            loud_noise: self.recent_stimuli.loud_noise(),
            obstacles,
            doors: doors.collect(),
            closed_links,
            stage: stage.clone(),
            has_added_geometry: !Arc::ptr_eq(stage.geometry(), world.nav_overrides.original.geometry()),
            pending_tiles: stage.revisions().map(|(profile, _)| pending_of(profile)).collect(),
            spawners: spawners.collect(),
            tension: BTreeMap::new(),
            are_brains_frozen: world.are_brains_frozen(),
            detail,
            timeline: Timeline::default(),
            ghosts: Vec::new(),
            profile: None,
        }
    }
}

fn is_reporting(agent: EntityRef) -> bool {
    let mut reports =
        agent.awareness().into_iter().flat_map(|it| it.targets()).filter_map(|it| agent.report_of(it.entity));
    reports.any(|report| report.waiting_since.is_some()) && agent.can_report()
}

pub(super) fn summary_of(agent: EntityRef) -> AgentSummary {
    AgentSummary {
        id: agent.id(),
        name: agent.name().clone(),
        pose: agent.feet(),
        radius: agent.nav().map(|nav| nav.settings.radius),
        speed: agent.nav().map(|nav| nav.settings.speed),
        team: agent.team(),
        color: agent.color(),
        part: Part::of_entity_in_world(agent),
        tracker: agent.tracker().map(|tracker| tracker.state()),
        suspicion: agent.awareness().filter(|it| it.targets().is_empty()).and_then(|it| Some(it.suspect()?.level)),
        is_player: agent.is_player(),
        is_crouching: agent.is_crouching(),
        is_thinking: agent.is_thinking(),
        activity: None,
        is_reporting: false,
        doing: [Lane::State, Lane::Behavior, Lane::Task].map(|lane| crate::notes::lane_text(agent, lane)),
        waiting_for: agent.waiting_for(),
        symptom: None,
    }
}
