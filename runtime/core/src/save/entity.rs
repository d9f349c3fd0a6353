//! The saved form of an entity.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use prowl_base::math::Pose;
use prowl_nav::{NavAgent, OrderId, PathState, SavedNavAgent};
use serde::{Deserialize, Serialize};

use super::object_parts::SavedObjectParts;
use crate::brains::tree::SavedTree;
use crate::brains::{Brain, DynamicSubtree, SavedBrain};
use crate::logic::{AssetPath, DefaultsChange, EntityId, Scope, Value};
use crate::perception::{Footsteps, Hearing, Sight};
use crate::places::{AgentClaims, InterruptedLeg, PatrolState};
use crate::project::Entity;
use crate::sim::saved::{SavedClaim, SavedScript, SavedSenses, SavedTactics};
use crate::sim::{
    Body, ColdState, EventKind, Input, RequestId, RequestKind, SavedSettings, Tag, WaitingFor, Warning, WarningCode,
    Waypoint,
};
use crate::world::{BrainComponent, Defined, EntityData, World, shared_sight};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct SavedEntity<'a> {
    id: SavedId,
    name: Arc<str>,
    pose: Pose,
    tags: Vec<u32>,
    team: u32,
    is_agent: bool,
    is_player: bool,
    is_crouching: bool,
    is_moved_by_game: bool,
    color: Option<[u8; 3]>,
    /// For a spawn of a prefab, or an agent from another world, what it was spawned as.
    spawned_as: Option<Arc<Entity>>,
    squad: Option<u32>,
    threat: f32,
    visibility: f32,
    /// The visibility that its definition gave it.
    defined_visibility: f32,
    /// What its definition gave it, if any of that has changed since.
    defined: Option<Box<SavedSettings>>,

    nav: Option<SavedNavAgent>,
    flight_velocity: Option<Vec3>,
    footsteps: Option<SavedFootsteps>,
    driven_velocity: Option<Vec3>,
    waiting_for: Option<WaitingFor>,
    tracked: Option<SavedTracking>,
    route: Vec<Waypoint>,
    route_progress: Option<f32>,
    patrol: PatrolState,
    interrupted_leg: Option<InterruptedLeg>,
    focus: Option<Value>,
    turning_to: Option<Value>,
    wander_heading: Option<f32>,
    wander_pitch: Option<f32>,

    senses: Option<SavedSenses>,
    disabled_sight: Option<Arc<Sight>>,
    disabled_hearing: Option<Box<Hearing>>,
    tactics: Option<Box<SavedTactics>>,
    claims: Vec<SavedClaim>,
    has_claim_changes: bool,
    object_parts: Option<Box<SavedObjectParts>>,

    brain: Option<SavedBrainComponent<'a>>,
    dynamic_subtree: Option<SavedSubtree>,
    script: Option<SavedScript>,
    entered_state_at: Option<u64>,
    behavior: Option<Arc<str>>,

    requests_made: u64,
    awaited_requests: Vec<SavedRequest>,
    commands: Vec<Input>,
    /// A hash of each warning that it has already given.
    warnings: Vec<u64>,
    pub unsent_events: Vec<EventKind>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedId {
    index: u32,
    generation: u32,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedFootsteps {
    settings: Footsteps,
    /// Meters since the last step.
    walked: f32,
}

/// The entity that an order follows or flees from.
#[derive(Serialize, Deserialize)]
struct SavedTracking {
    order: OrderId,
    entity: EntityId,
}

#[derive(Serialize, Deserialize)]
struct SavedRequest {
    request: RequestId,
    answer: Option<bool>,
    #[serde(default)]
    asked_for: Option<(RequestKind, Arc<str>)>,
}

#[derive(Serialize, Deserialize)]
struct SavedBrainComponent<'a> {
    state: SavedBrain<'a>,
    enabled: bool,
    /// In ticks.
    think_interval: u64,
    is_new: bool,
    is_swapped: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedSubtree {
    tree: AssetPath,
    state: SavedTree,
}

impl<'a> SavedEntity<'a> {
    /// Adds the path state of its nav agent to `paths`.
    pub fn of(data: &'a EntityData, world: &'a World, paths: &mut Vec<PathState>) -> Self {
        let EntityData { body, controller, color, spawned_as, defined } = data;
        let Body {
            id,
            name,
            pose,
            tags,
            team,
            is_agent,
            is_player,
            is_crouching,
            is_moved_by_game,
            departures_seen: _,
            squad,
            threat,
            visibility,
            defined_visibility,
            nav,
            flight,
            footsteps,
            object_parts,
            tactics,
            claims: AgentClaims { list: claims, has_changed },
            driven,
            waiting_for,
            tracking,
            senses,
            focus,
            turning_to,
            script,
            commands,
            outbox,
            cold,
        } = body;
        let ColdState {
            route,
            route_progress,
            patrol,
            interrupted_leg,
            wander_heading,
            wander_pitch,
            requests_made,
            awaited,
            asked_for: _,
            entered_state_at,
            behavior,
            warnings,
            disabled_sight,
            disabled_hearing,
        } = &**cold;
        let (nav, path) = nav.as_ref().map(NavAgent::save).unzip();
        paths.extend(path);
        let brain = controller.as_ref().map(|&BrainComponent { ref brain, enabled, interval, is_new, is_swapped }| {
            let state = brain.save(world.library(), &world.view.names);
            SavedBrainComponent { state, enabled, think_interval: interval, is_new, is_swapped }
        });
        let dynamic_subtree = tactics.as_ref().and_then(|tactics| tactics.dynamic_subtree.as_ref()?.save());
        let is_unchanged = defined.is_current(data, &world.view.tags);
        Self {
            id: SavedId { index: id.index, generation: id.generation },
            name: name.clone(),
            pose: *pose,
            tags: tags.iter().map(|tag| tag.0).collect(),
            team: *team,
            is_agent: *is_agent,
            is_player: *is_player,
            is_crouching: *is_crouching,
            is_moved_by_game: *is_moved_by_game,
            color: *color,
            spawned_as: spawned_as.clone(),
            squad: *squad,
            threat: *threat,
            visibility: *visibility,
            defined_visibility: *defined_visibility,
            defined: if is_unchanged { None } else { Some(Box::new(Defined::clone(defined).into())) },
            nav,
            flight_velocity: *flight,
            footsteps: footsteps.map(|(settings, walked)| SavedFootsteps { settings, walked }),
            driven_velocity: *driven,
            waiting_for: *waiting_for,
            tracked: tracking.map(|(order, entity)| SavedTracking { order, entity }),
            route: route.clone(),
            route_progress: *route_progress,
            patrol: patrol.clone(),
            interrupted_leg: *interrupted_leg,
            focus: focus.clone(),
            turning_to: turning_to.clone(),
            wander_heading: *wander_heading,
            wander_pitch: *wander_pitch,
            senses: senses.as_ref().map(SavedSenses::from),
            disabled_sight: disabled_sight.clone(),
            disabled_hearing: disabled_hearing.clone(),
            tactics: tactics.as_deref().map(|tactics| Box::new(tactics.into())),
            claims: claims.iter().map(SavedClaim::from).collect(),
            has_claim_changes: *has_changed,
            object_parts: object_parts.as_deref().map(|parts| Box::new(parts.into())),
            brain,
            dynamic_subtree: dynamic_subtree.map(|(tree, state)| SavedSubtree { tree, state }),
            script: script.as_deref().map(SavedScript::of),
            entered_state_at: *entered_state_at,
            behavior: behavior.clone(),
            requests_made: *requests_made,
            awaited_requests: awaited
                .iter()
                .map(|&(request, answer)| SavedRequest { request, answer, asked_for: body.asked_for(request) })
                .collect(),
            commands: commands.clone(),
            warnings: warnings.clone(),
            unsent_events: outbox.clone(),
        }
    }

    pub fn is_valid(&self, expected_id: EntityId, tag_count: usize) -> bool {
        EntityId::new(self.id.index, self.id.generation) == expected_id
            && self.pose.position.is_finite()
            && self.flight_velocity.is_none_or(Vec3::is_finite)
            && self.tags.iter().all(|&tag| (tag as usize) < tag_count)
    }

    /// `edited_level` has the level's entities by name, if the assets have changed since the save.
    pub fn load(
        self,
        world: &mut World,
        paths: &mut impl Iterator<Item = PathState>,
        edited_level: Option<&BTreeMap<&str, &Entity>>,
        defaults: &DefaultsChange,
    ) -> EntityData {
        let cold = ColdState {
            route: self.route,
            route_progress: self.route_progress,
            patrol: self.patrol,
            interrupted_leg: self.interrupted_leg,
            wander_heading: self.wander_heading,
            wander_pitch: self.wander_pitch,
            requests_made: self.requests_made,
            awaited: self.awaited_requests.iter().map(|saved| (saved.request, saved.answer)).collect(),
            asked_for: self
                .awaited_requests
                .into_iter()
                .filter_map(|saved| saved.asked_for.map(|(kind, name)| (saved.request, kind, name)))
                .collect(),
            entered_state_at: self.entered_state_at,
            behavior: self.behavior,
            warnings: self.warnings,
            disabled_sight: self.disabled_sight,
            disabled_hearing: self.disabled_hearing,
        };
        let mut body = Body {
            id: EntityId::new(self.id.index, self.id.generation),
            name: self.name,
            pose: self.pose,
            tags: self.tags.into_iter().map(Tag).collect(),
            team: self.team,
            is_agent: self.is_agent,
            is_player: self.is_player,
            is_crouching: self.is_crouching,
            is_moved_by_game: self.is_moved_by_game,
            departures_seen: 0,
            squad: self.squad,
            threat: self.threat,
            visibility: self.visibility,
            defined_visibility: self.defined_visibility,
            nav: self.nav.map(|nav| NavAgent::restore(nav, paths.next())),
            flight: self.flight_velocity,
            footsteps: self.footsteps.map(|footsteps| (footsteps.settings, footsteps.walked)),
            object_parts: self.object_parts.map(|parts| Box::new((*parts).into())),
            tactics: self.tactics.map(|tactics| Box::new((*tactics).into())),
            claims: AgentClaims {
                list: self.claims.into_iter().map(Into::into).collect(),
                has_changed: self.has_claim_changes,
            },
            driven: self.driven_velocity,
            waiting_for: self.waiting_for,
            tracking: self.tracked.map(|tracked| (tracked.order, tracked.entity)),
            senses: self.senses.map(Into::into),
            focus: self.focus,
            turning_to: self.turning_to,
            script: self.script.map(|saved| {
                let compiled = world.logic.scripts.get(&saved.file).cloned();
                Box::new(saved.load(compiled))
            }),
            commands: self.commands,
            cold: cold.into(),
            outbox: self.unsent_events,
        };
        if let Some(sight) = body.senses.as_mut().and_then(|senses| senses.sight.as_mut()) {
            *sight = shared_sight(&mut world.shared_settings, sight);
        }
        let spawned_as = self.spawned_as.map(|own| world.shared_definition(Entity::clone(&own)).unwrap_or(own));
        let mut data = EntityData { body, controller: None, color: self.color, spawned_as, defined: Arc::default() };
        if let Some(mut brain) = self.brain {
            let saved_logic = brain.state.logic.clone();
            if let Some(placed) = edited_level {
                brain.follow_definition(&data, world, placed);
            }
            let can_run =
                |logic: &Option<AssetPath>| logic.iter().any(|logic| world.library().runnable(logic).is_some());
            if let Some(logic) = &saved_logic
                && !can_run(&saved_logic)
                && !can_run(&brain.state.logic)
            {
                let message =
                    format!("The saved game gives it the logic `{logic}`, which is now missing or has errors.");
                data.body.warn_once(Warning::new(WarningCode::UnknownLogic, message).about(logic));
            }
            data.controller = Some(brain.load(&mut data.body, self.dynamic_subtree, world, defaults));
        }
        let defined = self.defined.map_or_else(|| Defined::current(&data, &world.view.tags), |saved| (*saved).into());
        data.defined = world.shared_settings.share(defined);
        data
    }
}

impl SavedBrainComponent<'_> {
    /// Takes the logic that the entity's definition names now, unless the game has set other logic that can still run.
    fn follow_definition(&mut self, data: &EntityData, world: &World, placed: &BTreeMap<&str, &Entity>) {
        let can_run = self.state.logic.as_ref().is_none_or(|logic| world.library().runnable(logic).is_some());
        if self.is_swapped && can_run {
            return;
        }
        if let Some(definition) = data.definition(&world.assets, placed) {
            self.state.logic = definition.logic().cloned();
        }
    }

    fn load(
        self,
        body: &mut Body,
        subtree: Option<SavedSubtree>,
        world: &mut World,
        defaults: &DefaultsChange,
    ) -> BrainComponent {
        let library = &world.logic.library;
        let mut brain = Brain::restore(&self.state, library, &mut Arc::make_mut(&mut world.view).names, defaults);
        let mut running: Vec<Scope> = Vec::new();
        for (_, tree, state) in brain.trees(library) {
            running.extend(tree.running_nodes(state).into_iter().map(|index| tree.origins[index as usize].scope));
        }
        let dropped_nodes: Vec<Scope> = self.state.running_nodes().filter(|node| !running.contains(node)).collect();
        if !dropped_nodes.is_empty() {
            body.abandon_work_of(&dropped_nodes);
        } else if let Some(SavedSubtree { tree, state }) = subtree {
            let was_running = state.running().count();
            let subtree = DynamicSubtree::restore(library, &(tree, state));
            let run = subtree.as_ref().and_then(DynamicSubtree::run);
            if run.map_or(0, |(_, tree, state)| tree.running_nodes(state).len()) < was_running {
                body.cancel_requests();
            }
            if let Some(subtree) = subtree {
                brain.count_uninterruptible_in(&subtree);
                body.tactics().dynamic_subtree = Some(subtree);
            }
        }
        brain.set_trace_options(world.watch.of(body.id));
        BrainComponent {
            brain,
            enabled: self.enabled,
            interval: self.think_interval,
            is_new: self.is_new,
            is_swapped: self.is_swapped,
        }
    }
}
