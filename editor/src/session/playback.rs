//! Starting and stopping runs, and passing their reports on to the rest of the session.

use std::sync::Arc;

use prowl_core::logic::{EntityId, Severity};
use prowl_core::project::Finding;
use prowl_core::sim::{Stage, TraceEvent};
use prowl_core::world::TileTiming;
use prowl_core::{Seed, World};
use prowl_debug::link::Attachment;
use prowl_debug::{AgentDetail, Debugger, Recording};

use super::walking::is_autopilot;
use super::{Play, Session, SessionEvent};
use crate::workers::bake::BakeGoal;
use crate::workers::simulation::{Pacing, SimReport, SimulationThread};

/// How runs are played. Unlike a [`Play`], this lasts from one run to the next.
pub struct Playback {
    /// Simulated seconds for each real second.
    pub speed: f32,
    pacing: Pacing,
    /// Play was pressed, and waits for the navmesh. The value is whether the run starts paused.
    awaited_start: Option<bool>,
}

impl Playback {
    pub(super) fn new(pacing: Pacing) -> Self {
        Self { speed: 1.0, pacing, awaited_start: None }
    }

    /// Whether Play was pressed and waits for a bake.
    pub fn is_about_to_play(&self) -> bool {
        self.awaited_start.is_some()
    }
}

impl Session {
    /// Plays, or resumes. A stale navmesh is baked again first.
    pub fn play(&mut self, paused: bool) {
        if let Some(play) = &mut self.play {
            play.is_paused = paused;
        } else {
            let was_waiting = self.playback.is_about_to_play();
            self.playback.awaited_start = Some(paused);
            if !was_waiting {
                self.request_bake(BakeGoal::Ready);
            }
        }
    }

    /// Ends the run. The level is as it was, since playing never changes a document.
    pub fn stop(&mut self) {
        self.play = None;
        self.playback.awaited_start = None;
        self.open_level.baker.show_level_stage();
    }

    /// All about the selected agent, while playing.
    pub fn live(&self) -> Option<&AgentDetail> {
        self.play.as_ref()?.frame.detail.as_ref()
    }

    /// What an entity of the playing world is called.
    pub fn name_of(&self, entity: EntityId) -> &str {
        let agents = self.play.iter().flat_map(|play| &play.frame.agents);
        agents.into_iter().find(|agent| agent.id == entity).map_or("a removed entity", |agent| &agent.name)
    }

    pub(super) fn update_play(&mut self, block: bool) {
        let is_ready = self.open_level.baker.progress().is_none() && !self.has_pending_edits();
        if is_ready && let Some(is_paused) = self.playback.awaited_start.take() {
            match self.new_world() {
                Ok((world, stage)) => self.begin(Debugger::new(world), None, Some(stage), is_paused),
                Err(why) => self.events.push_back(SessionEvent::PlayRefused(why)),
            }
        }
        let Some(play) = &mut self.play else { return };
        // If every agent is spawned, there was none to select at the start.
        if self.agent.is_none() {
            self.agent = play.frame.agents.iter().find(|agent| agent.is_thinking).map(|agent| agent.name.to_string());
        }
        play.send_stage(&self.open_level.baker);
        play.send_settings(&self.breakpoints, self.agent.as_deref(), self.playback.speed);
        for report in play.receive(block) {
            self.handle_report(report);
        }
    }

    fn handle_report(&mut self, report: SimReport) {
        let Some(play) = &mut self.play else { return };
        match report {
            SimReport::Line(line) => {
                if line.event == TraceEvent::ScriptError {
                    play.script_errors.push(line.name.clone());
                }
                self.log.add_trace_line(line);
            }
            SimReport::Jumped(lines) => self.log.replace_trace_lines(lines),
            SimReport::Hit(tick, hit) => {
                play.note_hit(tick, hit.clone());
                self.agent = Some(self.name_of(hit.agent).to_owned());
                self.events.push_back(SessionEvent::BreakpointHit(hit.breakpoint.trigger));
            }
            SimReport::Answer(question, answer) => play.answer = Some((question, answer)),
            SimReport::Notice(text) => self.tell(text),
            SimReport::Silence(is_silent) => {
                if let Some(game) = &mut play.game {
                    game.is_silent = is_silent;
                }
            }
            SimReport::GameAssets(setting) => self.follow_game_assets(*setting),
            SimReport::Detached(why) => self.note_detached(&why),
        }
    }

    /// Shows a recording in place of any run, paused at its bookmark.
    pub fn open_recording(&mut self, recording: Recording) -> Result<(), String> {
        let level = recording.level().clone();
        let bookmark = recording.bookmark.clone();
        let has_changed = recording.setting().0.without_scenarios() != self.project.assets().without_scenarios();
        let debugger = Debugger::open(recording).map_err(|error| error.to_string())?;
        let agent = bookmark.as_ref().and_then(|bookmark| Some(debugger.world().name_of(bookmark.agent?)?.to_string()));
        self.stop();
        self.show_level(Some(level), true);
        self.begin(debugger, None, None, true);
        self.agent = agent.or(self.agent.take());
        if let Some(play) = &mut self.play {
            play.bookmark = bookmark;
            play.is_of_older_project = has_changed;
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
        let staged = &self.open_level.baker.staged;
        let stage = staged.ready.clone().ok_or_else(|| {
            let cause = staged.findings.iter().find(|finding| finding.severity == Severity::Error);
            cause.map_or("The level has not been baked.".to_owned(), Finding::to_string)
        })?;
        let world = World::on_stage(&self.project, path, Stage::clone(&stage), Seed(0));
        let mut world = world.map_err(|error| error.to_string())?;
        // The world has a thread of its own, and pressing Play twice should give the same run.
        world.set_tile_timing(TileTiming::Fixed);
        Ok((world, stage))
    }

    pub(super) fn begin(
        &mut self,
        debugger: Debugger,
        game: Option<Attachment>,
        stage: Option<Arc<Stage>>,
        is_paused: bool,
    ) {
        // Select an agent that has a brain, or the debug panels would stay empty.
        if !self.resolved_entities().any(|entity| entity.logic().is_some() && Some(&entity.name) == self.agent.as_ref())
        {
            self.agent = self
                .first_agent_with_brain()
                .map(|(index, _)| self.entities()[index].name.clone())
                .or(self.agent.clone());
        }
        let simulation = SimulationThread::start(debugger, game, self.playback.pacing, self.wake.clone());
        self.play = Some(Play::new(simulation, stage, self.project.assets().without_scenarios(), is_paused));
        self.look_for_autopilot();
    }

    /// A player that a game or a spawner makes is not in the level, so its brain is taken to be an autopilot.
    pub(super) fn look_for_autopilot(&mut self) {
        let logic = self.resolved_entities().find(|entity| entity.player).and_then(|player| player.logic().cloned());
        let has_autopilot = logic.is_none_or(|logic| is_autopilot(&logic, self.docs.assets(), self.registry()));
        if let Some(play) = &mut self.play {
            play.has_autopilot = has_autopilot;
        }
    }
}
