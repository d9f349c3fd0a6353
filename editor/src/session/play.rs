//! One run of the level: what the editor sends to its simulation, and what it reads back.

use std::sync::Arc;

use glam::Vec3;
use prowl_base::math::Pose;
use prowl_core::logic::EntityId;
use prowl_core::project::Assets;
use prowl_core::sim::Stage;
use prowl_core::{Input, NavOrder, Project};
use prowl_debug::{AgentSummary, Bookmark, Breakpoint, Frame, Hit};

use super::Breakpoints;
use super::attachment::Game;
use crate::workers::bake::Baker;
use crate::workers::simulation::{PlayerAction, SimCommand, SimReport, SimulationThread, WhyQuestion};

/// A run of the level.
pub struct Play {
    pub(super) simulation: SimulationThread,
    /// The stage that was last sent to the world. A recording has its own, which is assumed to match the first bake.
    stage: Option<Arc<Stage>>,
    pub(super) assets: Assets,
    /// Set while the run mirrors an attached game.
    pub game: Option<Game>,
    /// The breakpoint that it is paused at.
    pub hit: Option<(u64, Hit)>,
    /// What a recording was opened to show.
    pub bookmark: Option<Bookmark>,
    /// It is a recording, made before the project was changed.
    pub is_of_older_project: bool,
    pub(super) asked: Option<WhyQuestion>,
    pub(super) answer: Option<(WhyQuestion, String)>,
    /// The Profiler panel has been drawn since the last update.
    pub wants_profile: bool,
    is_profiling: bool,
    sent_breakpoints: Vec<Breakpoint>,
    pub frame: Arc<Frame>,
    pub is_paused: bool,
    /// The script errors since the last edit, each as "file:line: cause".
    pub script_errors: Vec<String>,
    watched: Option<EntityId>,
    sent_speed: f32,
    sent_velocity: Vec3,
    sent_visibility: Option<f32>,
    sent_crouch: bool,
    /// Whether the player's brain must be switched off before the user can drive it.
    pub(super) has_autopilot: bool,
}

impl Play {
    pub(super) fn new(
        simulation: SimulationThread,
        stage: Option<Arc<Stage>>,
        assets: Assets,
        is_paused: bool,
    ) -> Self {
        Self {
            frame: simulation.frame(),
            simulation,
            stage,
            is_paused,
            script_errors: Vec::new(),
            assets,
            game: None,
            hit: None,
            bookmark: None,
            is_of_older_project: false,
            asked: None,
            answer: None,
            wants_profile: false,
            is_profiling: false,
            sent_breakpoints: Vec::new(),
            watched: None,
            sent_speed: 0.0,
            sent_velocity: Vec3::ZERO,
            sent_visibility: None,
            sent_crouch: false,
            has_autopilot: true,
        }
    }

    /// Gives the world the project's assets, if they have changed.
    pub(super) fn reload(&mut self, project: &Project) {
        let assets = project.assets().without_scenarios();
        if self.assets == assets {
            return;
        }
        self.script_errors.clear();
        self.send(Input::Reload(assets.clone()));
        if let Some(game) = &mut self.game {
            game.note_sent(assets.clone());
        }
        self.assets = assets;
    }

    /// Gives the world the latest bake, if that is new.
    pub(super) fn send_stage(&mut self, baker: &Baker) {
        if baker.is_showing_game() {
            return;
        }
        let Some(ready) = &baker.staged.ready else { return };
        let previous = self.stage.replace(ready.clone());
        if previous.is_some_and(|previous| !Arc::ptr_eq(ready, &previous)) {
            self.send(Input::SetStage(Stage::clone(ready)));
        }
    }

    /// Sends the simulation each of the user's settings that has changed.
    pub(super) fn send_settings(&mut self, breakpoints: &Breakpoints, watched_name: Option<&str>, speed: f32) {
        if !breakpoints.enabled().eq(&self.sent_breakpoints) {
            self.sent_breakpoints = breakpoints.enabled().cloned().collect();
            self.simulation.send(SimCommand::SetBreakpoints(self.sent_breakpoints.clone()));
        }
        if self.is_profiling != self.wants_profile {
            self.is_profiling = self.wants_profile;
            self.simulation.send(SimCommand::SetProfiling(self.is_profiling));
        }
        let watched = self.frame.agents.iter().find(|agent| Some(&*agent.name) == watched_name).map(|agent| agent.id);
        if self.watched != watched {
            self.watched = watched;
            self.simulation.send(SimCommand::Watch(watched));
        }
        let speed = if self.is_paused { 0.0 } else { speed };
        if self.sent_speed != speed {
            self.sent_speed = speed;
            self.simulation.send(SimCommand::SetSpeed(speed));
        }
    }

    /// Takes the latest frame, and returns the new reports. With `block`, it first waits for every command so far.
    pub(super) fn receive(&mut self, block: bool) -> Vec<SimReport> {
        if block {
            self.simulation.wait_for(SimCommand::Confirm);
        }
        // Frames come after their reports, so one that is read first is never ahead of them.
        self.frame = self.simulation.frame();
        self.simulation.new_reports()
    }

    /// The simulation has paused itself at a breakpoint.
    pub(super) fn note_hit(&mut self, tick: u64, hit: Hit) {
        self.is_paused = true;
        self.sent_speed = 0.0;
        self.hit = Some((tick, hit));
    }

    /// The entity that the user drives.
    pub fn player(&self) -> Option<&AgentSummary> {
        self.frame.agents.iter().find(|agent| agent.is_player && agent.speed.is_some())
    }

    pub fn send(&self, input: Input) {
        self.simulation.send(SimCommand::Send(input));
    }

    fn control_player(&self, command: impl FnOnce(EntityId) -> Input) {
        if let Some(player) = self.player() {
            if self.has_autopilot {
                self.send(Input::EnableBrain(player.id, false));
            }
            self.send(command(player.id));
        }
    }

    /// Sends the player to a point. `pace` multiplies its speed.
    pub fn send_player_to(&self, point: Vec3, pace: f32) {
        self.control_player(|player| Input::Order(player, NavOrder::GoTo(point)));
        if let Some(player) = self.player() {
            self.send(Input::SetPace(player.id, pace));
        }
    }

    /// Teleports an entity. While paused, runs one tick so that the new position shows.
    pub fn put(&self, name: &str, position: Vec3) {
        let Some(agent) = self.frame.agents.iter().find(|agent| *agent.name == *name) else { return };
        self.send(match agent.speed {
            Some(_) => Input::Order(agent.id, NavOrder::Warp(position)),
            None => Input::Place(agent.id, Pose { position, ..agent.pose }),
        });
        self.step(if self.is_paused { 1 } else { 0 });
    }

    /// Moves the player along a direction, whose length multiplies its speed.
    pub fn steer_player(&mut self, direction: Vec3) {
        let velocity = direction * self.player().and_then(|player| player.speed).unwrap_or(0.0);
        if self.sent_velocity != velocity {
            self.sent_velocity = velocity;
            self.control_player(|player| Input::Drive(player, velocity));
        }
    }

    /// Overrides the player's visibility. `None` restores `own`, the player's normal visibility.
    pub fn set_player_visibility(&mut self, visibility: Option<f32>, own: f32) {
        if self.sent_visibility == visibility {
            return;
        }
        self.sent_visibility = visibility;
        if let Some(player) = self.player() {
            self.send(Input::SetVisibility(player.id, visibility.unwrap_or(own)));
        }
    }

    pub fn set_player_crouching(&mut self, crouches: bool) {
        if std::mem::replace(&mut self.sent_crouch, crouches) != crouches
            && let Some(player) = self.player()
        {
            self.send(Input::Crouch(player.id, crouches));
        }
    }

    pub fn use_door(&self) {
        if let Some(player) = self.player() {
            self.send(Input::UseDoor(player.id));
        }
    }

    pub fn act(&self, action: PlayerAction) {
        if let Some(player) = self.player() {
            self.simulation.send(SimCommand::Act(player.id, action));
        }
    }

    /// Pauses now and not at the next update, so that no tick runs after the next command.
    pub fn pause_at_once(&mut self) {
        self.is_paused = true;
        if std::mem::take(&mut self.sent_speed) != 0.0 {
            self.simulation.send(SimCommand::SetSpeed(0.0));
        }
    }

    /// Runs some ticks, paused or not.
    pub fn step(&self, ticks: u64) {
        self.simulation.send(SimCommand::Step(ticks));
    }

    /// Lets time pass, for a simulation that does not follow the clock.
    pub fn elapse(&self, seconds: f32) {
        self.simulation.send(SimCommand::Elapse(seconds));
    }
}
