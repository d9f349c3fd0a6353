//! Playing the level: starting, pausing, and driving the player.

use std::sync::Arc;

use glam::Vec3;
use prowl_runtime::debug::{AgentDetail, AgentSummary, Frame, TraceEvent};
use prowl_runtime::logic::{EntityId, Severity};
use prowl_runtime::math::Pose;
use prowl_runtime::project::Finding;
use prowl_runtime::sim::{QueryReport, Stage};
use prowl_runtime::{Input, NavOrder, Seed, World};

use super::{LogLine, Session};
use crate::baker::Goal;
use crate::sandbox::{Order, Sandbox};

/// A run of the level.
pub struct Play {
    sandbox: Sandbox,
    /// The last that the world was given.
    stage: Arc<Stage>,
    pub frame: Arc<Frame>,
    pub is_paused: bool,
    /// Since the last edit, each as "file:line: cause".
    pub script_errors: Vec<String>,
    watched: Option<EntityId>,
    sent_speed: f32,
    sent_velocity: Vec3,
    sent_visibility: Option<f32>,
}

impl Play {
    /// The entity that the user drives.
    pub fn player(&self) -> Option<&AgentSummary> {
        self.frame.agents.iter().find(|agent| agent.is_player && agent.speed.is_some())
    }

    pub fn send(&self, input: Input) {
        self.sandbox.order(Order::Send(input));
    }

    fn take_over(&self, order: impl FnOnce(EntityId) -> Input) {
        if let Some(player) = self.player() {
            self.send(Input::EnableBrain(player.id, false));
            self.send(order(player.id));
        }
    }

    /// Walks the player to a point, at a share of its speed.
    pub fn send_player_to(&self, point: Vec3, pace: f32) {
        self.take_over(|player| Input::Order(player, NavOrder::GoTo(point)));
        self.player().inspect(|player| self.send(Input::SetPace(player.id, pace)));
    }

    /// Puts an entity of the run somewhere else. While paused, a tick passes so that it shows there.
    pub fn put(&self, name: &str, position: Vec3) -> Option<()> {
        let agent = self.frame.agents.iter().find(|agent| *agent.name == *name)?;
        self.send(match agent.speed {
            Some(_) => Input::Order(agent.id, NavOrder::Warp(position)),
            None => Input::Place(agent.id, Pose { position, ..agent.pose }),
        });
        self.step(self.is_paused.into());
        Some(())
    }

    /// Moves the player along a direction, whose length is a share of its speed.
    pub fn steer_player(&mut self, direction: Vec3) {
        let velocity = direction * self.player().and_then(|player| player.speed).unwrap_or(0.0);
        if std::mem::replace(&mut self.sent_velocity, velocity) != velocity {
            self.take_over(|player| Input::Drive(player, velocity));
        }
    }

    /// With none, it goes back to its `own`.
    pub fn set_player_visibility(&mut self, visibility: Option<f32>, own: f32) {
        if std::mem::replace(&mut self.sent_visibility, visibility) != visibility {
            self.player().inspect(|player| self.send(Input::SetVisibility(player.id, visibility.unwrap_or(own))));
        }
    }

    /// Runs some ticks, paused or not.
    pub fn step(&self, ticks: u64) {
        self.sandbox.order(Order::Step(ticks));
    }

    /// Lets time pass, for a sandbox that does not follow the clock.
    pub fn elapse(&self, seconds: f32) {
        self.sandbox.order(Order::Elapse(seconds));
    }
}

impl Session {
    /// Plays, or resumes. A stale navmesh is baked again first.
    pub fn play(&mut self, paused: bool) {
        if let Some(play) = &mut self.play {
            play.is_paused = paused;
        } else if self.awaited_play.replace(paused).is_none() {
            self.stage(Goal::Ready);
        }
    }

    /// Ends the run. The level is as it was, since playing never changes a document.
    pub fn stop(&mut self) {
        (self.play, self.awaited_play) = (None, None);
    }

    /// Whether Play was pressed and waits for a bake.
    pub fn is_about_to_play(&self) -> bool {
        self.awaited_play.is_some()
    }

    /// All about the selected agent, while playing.
    pub fn live(&self) -> Option<&AgentDetail> {
        self.play.as_ref()?.frame.detail.as_ref()
    }

    /// The query whose points are shown: the watched agent's latest, or else a preview of the one that is being edited.
    pub fn shown_query(&self) -> Option<&QueryReport> {
        let is_wanted = |report: &&QueryReport| self.scout.query.as_ref().is_none_or(|edited| *edited == report.query);
        let preview = || self.scout.findings.query.as_ref()?.as_ref().ok().filter(|_| self.scout.query.is_some());
        self.live().and_then(|agent| agent.query.as_ref()).filter(is_wanted).or_else(preview)
    }

    /// What an entity of the playing world is called.
    pub fn name_of(&self, entity: EntityId) -> &str {
        let agents = self.play.iter().flat_map(|play| &play.frame.agents);
        agents.into_iter().find(|agent| agent.id == entity).map_or("someone who has left", |agent| &agent.name)
    }

    pub(super) fn reload_playing_world(&mut self) {
        if let Some(play) = &mut self.play {
            play.script_errors.clear();
            play.send(Input::Reload(self.project.assets().clone()));
        }
    }

    pub(super) fn update_play(&mut self, block: bool) {
        if self.baker.progress().is_none()
            && !self.has_pending_edits()
            && let Some(is_paused) = self.awaited_play.take()
        {
            match self.new_world() {
                Ok((world, stage)) => self.begin(world, stage, is_paused),
                Err(why) => self.refusal = Some(why),
            }
        }
        let Some(play) = &mut self.play else { return };
        if let Some(stage) = self.baker.staged.ready.clone().filter(|ready| !Arc::ptr_eq(ready, &play.stage)) {
            play.send(Input::SetStage(Stage::clone(&stage)));
            play.stage = stage;
        }
        let wanted =
            play.frame.agents.iter().find(|agent| Some(&*agent.name) == self.agent.as_deref()).map(|agent| agent.id);
        if std::mem::replace(&mut play.watched, wanted) != wanted {
            play.sandbox.order(Order::Watch(wanted));
        }
        let speed = if play.is_paused { 0.0 } else { self.speed };
        if std::mem::replace(&mut play.sent_speed, speed) != speed {
            play.sandbox.order(Order::SetSpeed(speed));
        }
        if block {
            play.sandbox.wait();
        }
        play.frame = play.sandbox.frame();

        let lines: Vec<_> = play.sandbox.new_trace().filter(|line| !line.is_routine()).collect();
        for line in lines {
            let is_warning =
                matches!(line.event, TraceEvent::Warning | TraceEvent::ScriptError | TraceEvent::PathFailed);
            if line.event == TraceEvent::ScriptError
                && let Some(play) = &mut self.play
            {
                play.script_errors.push(line.name.clone());
            }
            self.write_log(LogLine { text: line.to_string(), source: Some((line.time, line.agent)), is_warning });
        }
    }

    fn new_world(&self) -> Result<(World, Arc<Stage>), String> {
        let (path, _) = self.level().ok_or("The project has no level.")?;
        self.project.require_playable(path).map_err(|error| error.findings()[0].to_string())?;
        let staged = &self.baker.staged;
        let stage = staged.ready.clone().ok_or_else(|| {
            let cause = staged.findings.iter().find(|finding| finding.severity == Severity::Error);
            cause.map_or("The level has not been baked.".to_owned(), Finding::to_string)
        })?;
        let world = World::on_stage(&self.project, path, Stage::clone(&stage), Seed(0));
        Ok((world.map_err(|error| error.to_string())?, stage))
    }

    fn begin(&mut self, world: World, stage: Arc<Stage>, is_paused: bool) {
        // With nobody to watch, or only a player with no brain, the panels would stay dark.
        if !self.whole_entities().any(|entity| entity.logic().is_some() && Some(&entity.name) == self.agent.as_ref()) {
            self.agent =
                self.first_thinker().map(|(index, _)| self.entities()[index].name.clone()).or(self.agent.clone());
        }
        self.log.retain(|line| line.source.is_none());
        let sandbox = Sandbox::start(world, self.pacing, self.wake.clone());
        self.play = Some(Play {
            frame: sandbox.frame(),
            sandbox,
            stage,
            is_paused,
            script_errors: Vec::new(),
            watched: None,
            sent_speed: 0.0,
            sent_velocity: Vec3::ZERO,
            sent_visibility: None,
        });
    }
}
