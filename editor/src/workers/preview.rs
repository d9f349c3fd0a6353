//! Works out what a stopped level would hold when played: its generated cover, and the answer to a query.

use std::sync::Arc;

use prowl_core::logic::AssetPath;
use prowl_core::places::CoverPoint;
use prowl_core::sim::{QueryReport, Stage};
use prowl_core::{Project, Seed, World};

use super::background::{Background, Waker};

pub struct PreviewRequest {
    pub project: Project,
    /// The project's revision, which is cheaper to compare than the project.
    pub revision: u64,
    pub level: AssetPath,
    pub stage: Arc<Stage>,
    /// The name of the agent that a query is asked for.
    pub agent: Option<String>,
}

#[derive(Default)]
pub struct PreviewResult {
    pub cover: Vec<CoverPoint>,
    /// The query's report, or why the query could not run.
    pub query: Option<Result<QueryReport, String>>,
}

/// All that a result depends on.
type PreviewKey = (u64, AssetPath, *const Stage, Option<(AssetPath, Option<String>)>);

pub struct LevelPreview {
    /// The query that is being edited.
    pub query: Option<AssetPath>,
    pub result: PreviewResult,
    /// Also holds the stage, so that no other stage can reuse the address in the key.
    key: Option<(PreviewKey, Arc<Stage>)>,
    worker: Background<(PreviewRequest, Option<AssetPath>), PreviewResult>,
}

impl LevelPreview {
    pub fn new(wake: Waker) -> Self {
        let worker = Background::new(wake, |(request, query): (PreviewRequest, Option<AssetPath>), _| PreviewResult {
            cover: request.cover().unwrap_or_default(),
            query: query.map(|query| request.run_query(&query)),
        });
        Self { query: None, result: PreviewResult::default(), key: None, worker }
    }

    /// With no request, there is no baked level to look at.
    pub fn update(&mut self, request: Option<PreviewRequest>, block: bool) {
        let Some(request) = request else {
            self.worker.poll(block);
            self.key = None;
            self.result = PreviewResult::default();
            return;
        };
        let query = self.query.clone().map(|query| (query, request.agent.clone()));
        let key = (request.revision, request.level.clone(), Arc::as_ptr(&request.stage), query);
        if self.key.as_ref().is_none_or(|(known, _)| *known != key) {
            self.key = Some((key, request.stage.clone()));
            self.worker.start((request, self.query.clone()));
        }
        if let Some(result) = self.worker.poll(block) {
            self.result = result;
        }
    }
}

impl PreviewRequest {
    fn cover(&self) -> Option<Vec<CoverPoint>> {
        let settings = self.project.assets().level(&self.level)?.cover.as_ref()?;
        Some(settings.generate(self.stage.mesh(None)?, self.stage.rays()))
    }

    fn run_query(&self, query: &AssetPath) -> Result<QueryReport, String> {
        let world = World::on_stage(&self.project, &self.level, Stage::clone(&self.stage), Seed(0)).map_err(
            |_| "The query cannot be previewed, because the level has errors. Fix the errors listed under Problems.",
        )?;
        let agent = self.agent.as_deref().and_then(|name| world.find(name));
        let agent = agent.ok_or("Place an agent and select it, to see this query's points around it.")?.id();
        let player = world.entities().find(|entity| entity.is_player()).map(|player| player.id());
        let cannot = "The query cannot run before Play. It has errors, or starts from an unset key, or starts from a target and the level has no player.";
        Ok(world.try_query(agent, query, player).ok_or(cannot)?)
    }
}
