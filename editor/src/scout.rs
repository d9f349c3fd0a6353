//! Works out what a stopped level would hold when played: its generated cover, and the answer to a query.

use std::sync::Arc;

use prowl_core::logic::AssetPath;
use prowl_core::places::CoverPoint;
use prowl_core::sim::{QueryReport, Stage};
use prowl_core::{Project, Seed, World};

use crate::Waker;
use crate::background::Background;

pub struct Errand {
    pub project: Project,
    /// Of the project, to tell one from another cheaply.
    pub revision: u64,
    pub level: AssetPath,
    pub stage: Arc<Stage>,
    /// The name of the agent that a query is asked for.
    pub agent: Option<String>,
}

#[derive(Default)]
pub struct Findings {
    pub cover: Vec<CoverPoint>,
    /// Or why it could not run.
    pub query: Option<Result<QueryReport, String>>,
}

/// All that findings depend on.
type Subject = (u64, AssetPath, *const Stage, Option<(AssetPath, Option<String>)>);

pub struct Scout {
    /// The query that is being edited.
    pub query: Option<AssetPath>,
    pub findings: Findings,
    /// With the stage that it points to, so that no other can take that address.
    subject: Option<(Subject, Arc<Stage>)>,
    worker: Background<(Errand, Option<AssetPath>), Findings>,
}

impl Scout {
    pub fn new(wake: Waker) -> Self {
        let worker = Background::new(wake, |(errand, query): (Errand, Option<AssetPath>), _| Findings {
            cover: errand.cover().unwrap_or_default(),
            query: query.map(|query| errand.ask(&query)),
        });
        Self { query: None, findings: Findings::default(), subject: None, worker }
    }

    /// With no errand, there is no baked level to look at.
    pub fn update(&mut self, errand: Option<Errand>, block: bool) {
        let Some(errand) = errand else {
            self.worker.poll(block);
            (self.subject, self.findings) = (None, Findings::default());
            return;
        };
        let query = self.query.clone().map(|query| (query, errand.agent.clone()));
        let subject = (errand.revision, errand.level.clone(), Arc::as_ptr(&errand.stage), query);
        if self.subject.as_ref().is_none_or(|(known, _)| *known != subject) {
            self.subject = Some((subject, errand.stage.clone()));
            self.worker.start((errand, self.query.clone()));
        }
        if let Some(findings) = self.worker.poll(block) {
            self.findings = findings;
        }
    }
}

impl Errand {
    fn cover(&self) -> Option<Vec<CoverPoint>> {
        let settings = self.project.assets().level(&self.level)?.cover.as_ref()?;
        Some(settings.generate(self.stage.mesh(None)?, self.stage.rays()))
    }

    fn ask(&self, query: &AssetPath) -> Result<QueryReport, String> {
        let world = World::on_stage(&self.project, &self.level, Stage::clone(&self.stage), Seed(0))
            .map_err(|_| "Its points are tried in the level, which has errors. Mend those under Problems.")?;
        let agent = self.agent.as_deref().and_then(|name| world.find(name));
        let agent = agent.ok_or("Place an agent and select it, to see this query's points around it.")?.id();
        let player = world.entities().find(|entity| entity.is_player()).map(|player| player.id());
        let cannot = "It cannot run before Play: it has errors, or starts from a key that is unset, or from a target and the level has no player.";
        Ok(world.try_query(agent, query, player).ok_or(cannot)?)
    }
}
