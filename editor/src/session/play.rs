//! Playing the level: starting, pausing, and driving the player.

use std::sync::Arc;

use glam::Vec3;
use prowl_base::math::Pose;
use prowl_core::logic::{EntityId, Severity};
use prowl_core::project::{Assets, Finding};
use prowl_core::sim::{QueryReport, Stage, TraceEvent};
use prowl_core::trace::TraceLine;
use prowl_core::{Input, NavOrder, Seed, World};
use prowl_debug::link::Attachment;
use prowl_debug::{AgentDetail, AgentSummary, Bookmark, Breakpoint, Debugger, Frame, Hit, Recording};

use super::attachment::Game;
use super::{LogLine, Session};
use crate::workers::bake::BakeGoal;
use crate::workers::simulation::{SimCommand, SimReport, SimulationThread, WhyQuestion};

/// A run of the level.
pub struct Play {
    pub(super) simulation: SimulationThread,
    /// The last that the world was given. A recording brings its own, and takes the first bake to be the same.
    stage: Option<Arc<Stage>>,
    pub(super) assets: Assets,
    /// While it is a copy of a running game.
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
        self.simulation.send(SimCommand::Send(input));
    }

    fn take_over(&self, command: impl FnOnce(EntityId) -> Input) {
        if let Some(player) = self.player() {
            self.send(Input::EnableBrain(player.id, false));
            self.send(command(player.id));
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

    /// Without waiting for the next update, so that no tick runs after an order that follows.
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

impl Session {
    /// Plays, or resumes. A stale navmesh is baked again first.
    pub fn play(&mut self, paused: bool) {
        if let Some(play) = &mut self.play {
            play.is_paused = paused;
        } else if self.awaited_play.replace(paused).is_none() {
            self.stage(BakeGoal::Ready);
        }
    }

    /// Ends the run. The level is as it was, since playing never changes a document.
    pub fn stop(&mut self) {
        (self.play, self.awaited_play) = (None, None);
        self.baker.show_own();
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
        let is_wanted =
            |report: &&QueryReport| self.preview.query.as_ref().is_none_or(|edited| *edited == report.query);
        let preview = || self.preview.result.query.as_ref()?.as_ref().ok().filter(|_| self.preview.query.is_some());
        self.live().and_then(|agent| agent.query.as_ref()).filter(is_wanted).or_else(preview)
    }

    /// What an entity of the playing world is called.
    pub fn name_of(&self, entity: EntityId) -> &str {
        let agents = self.play.iter().flat_map(|play| &play.frame.agents);
        agents.into_iter().find(|agent| agent.id == entity).map_or("someone who has left", |agent| &agent.name)
    }

    pub(super) fn reload_playing_world(&mut self) {
        let Some(play) = &mut self.play else { return };
        let assets = self.project.assets().without_scenarios();
        if play.assets != assets {
            play.script_errors.clear();
            play.send(Input::Reload(assets.clone()));
            play.game.iter_mut().for_each(|game| game.note_sent(assets.clone()));
            play.assets = assets;
        }
    }

    pub(super) fn update_play(&mut self, block: bool) {
        if self.baker.progress().is_none()
            && !self.has_pending_edits()
            && let Some(is_paused) = self.awaited_play.take()
        {
            match self.new_world() {
                Ok((world, stage)) => self.begin(Debugger::new(world), None, Some(stage), is_paused),
                Err(why) => self.refusal = Some(why),
            }
        }
        let Some(play) = &mut self.play else { return };
        if let Some(ready) = self.baker.staged.ready.as_ref().filter(|_| !self.baker.is_games())
            && play.stage.replace(ready.clone()).is_some_and(|given| !Arc::ptr_eq(ready, &given))
        {
            play.send(Input::SetStage(Stage::clone(ready)));
        }
        let breakpoints = Vec::from_iter(self.breakpoints.iter().filter(|(_, is_on)| *is_on).map(|(it, _)| it.clone()));
        if std::mem::replace(&mut play.sent_breakpoints, breakpoints.clone()) != breakpoints {
            play.simulation.send(SimCommand::SetBreakpoints(breakpoints));
        }
        if std::mem::replace(&mut play.is_profiling, play.wants_profile) != play.wants_profile {
            play.simulation.send(SimCommand::SetProfiling(play.wants_profile));
        }
        // Where all agents are spawned, there was nobody to pick at the start.
        if self.agent.is_none() {
            self.agent = play.frame.agents.iter().find(|agent| agent.is_thinking).map(|agent| agent.name.to_string());
        }
        let wanted =
            play.frame.agents.iter().find(|agent| Some(&*agent.name) == self.agent.as_deref()).map(|agent| agent.id);
        if std::mem::replace(&mut play.watched, wanted) != wanted {
            play.simulation.send(SimCommand::Watch(wanted));
        }
        let speed = if play.is_paused { 0.0 } else { self.speed };
        if std::mem::replace(&mut play.sent_speed, speed) != speed {
            play.simulation.send(SimCommand::SetSpeed(speed));
        }
        if block {
            play.simulation.wait_for(SimCommand::Confirm);
        }
        // Frames come after their reports, so one that is read first is never ahead of them.
        play.frame = play.simulation.frame();
        play.simulation.new_reports().into_iter().for_each(|report| _ = self.handle_report(report));
    }

    fn handle_report(&mut self, report: SimReport) -> Option<()> {
        let play = self.play.as_mut()?;
        match report {
            SimReport::Line(line) => {
                play.script_errors.extend((line.event == TraceEvent::ScriptError).then(|| line.name.clone()));
                self.log_trace_line(line);
            }
            SimReport::Jumped(lines) => {
                self.log.retain(|line| line.source.is_none());
                lines.into_iter().for_each(|line| self.log_trace_line(line));
            }
            SimReport::Hit(tick, hit) => {
                (play.is_paused, play.sent_speed, play.hit) = (true, 0.0, Some((tick, hit.clone())));
                self.agent = Some(self.name_of(hit.agent).to_owned());
                self.is_hit_new = true;
            }
            SimReport::Answer(question, answer) => play.answer = Some((question, answer)),
            SimReport::Notice(text) => self.tell(text),
            SimReport::Silence(is_silent) => play.game.as_mut()?.is_silent = is_silent,
            SimReport::Setting(setting) => self.follow_setting(*setting)?,
            SimReport::Detached(why) => self.note_detached(&why),
        }
        Some(())
    }

    fn log_trace_line(&mut self, line: TraceLine) {
        let is_warning = matches!(line.event, TraceEvent::Warning | TraceEvent::ScriptError | TraceEvent::PathFailed);
        self.write_log(LogLine { text: line.to_string(), source: Some((line.time, line.agent)), is_warning });
    }

    /// Shows a recording in place of any run, paused at its bookmark.
    pub fn open_recording(&mut self, recording: Recording) -> Result<(), String> {
        let (level, bookmark) = (recording.level().clone(), recording.bookmark.clone());
        let has_changed = recording.setting().0.without_scenarios() != self.project.assets().without_scenarios();
        let debugger = Debugger::open(recording).map_err(|error| error.to_string())?;
        let agent = bookmark.as_ref().and_then(|bookmark| Some(debugger.world().name_of(bookmark.agent?)?.to_string()));
        self.stop();
        self.show_level(Some(level), true);
        self.begin(debugger, None, None, true);
        self.agent = agent.or(self.agent.take());
        if let Some(play) = &mut self.play {
            (play.bookmark, play.is_of_older_project) = (bookmark, has_changed);
        }
        if has_changed {
            self.tell(
                "The project has changed since this was recorded. It replays as it was, until you edit something."
                    .to_owned(),
            );
        }
        Ok(())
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

    pub(super) fn begin(
        &mut self,
        debugger: Debugger,
        game: Option<Attachment>,
        stage: Option<Arc<Stage>>,
        is_paused: bool,
    ) {
        // With nobody to watch, or only a player with no brain, the panels would stay dark.
        if !self.resolved_entities().any(|entity| entity.logic().is_some() && Some(&entity.name) == self.agent.as_ref())
        {
            self.agent = self
                .first_agent_with_brain()
                .map(|(index, _)| self.entities()[index].name.clone())
                .or(self.agent.clone());
        }
        let simulation = SimulationThread::start(debugger, game, self.pacing, self.wake.clone());
        self.play = Some(Play {
            frame: simulation.frame(),
            simulation,
            stage,
            is_paused,
            script_errors: Vec::new(),
            assets: self.project.assets().without_scenarios(),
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
        });
    }
}
