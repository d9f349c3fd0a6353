//! One run of an environment query, which may take several ticks.

use std::f32::consts::TAU;

use glam::Vec3;
use prowl_base::math::{Pose, Random};
use prowl_nav::{PathTest, Query};

use super::{Agent, Body, Sim, View, Warning, WarningCode};
use crate::logic::{AssetPath, Blackboard, Clock, Context, EntityId, Key, Scope, Status, Value};
use crate::places::{BODY_HEIGHT, ClaimKind, EYE_HEIGHT, Generator, Measure, QueryProgram, Rule};

/// The cost in the query budget of a test that searches for a path.
const PATH_COST: u64 = 4;
/// A point of a grid or a ring is moved sideways onto the navmesh by at most this many meters.
const MAX_SNAP_DISTANCE: f32 = 0.5;

/// The result of a query's tests for one candidate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CandidateStatus {
    /// The candidate has not been tested yet.
    Untested,
    /// The candidate is off the navmesh, or has left the world.
    Unusable,
    /// The test with this index rejected the candidate.
    Rejected(usize),
    /// The candidate passed, with this score from 0 to 1.
    Scored(f32),
}

/// A place that a query considers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    /// The candidate's position.
    pub position: Vec3,
    /// The entity at that position, or the smart object whose slot it is.
    pub entity: Option<EntityId>,
    /// The result of the tests.
    pub status: CandidateStatus,
}

/// What a query found.
#[derive(Clone, Debug, PartialEq)]
pub struct QueryReport {
    /// The query's file.
    pub query: AssetPath,
    /// Every candidate that the generator made.
    pub candidates: Vec<Candidate>,
    /// The index of the chosen candidate.
    pub chosen: Option<usize>,
}

impl QueryReport {
    /// The chosen candidate.
    pub fn answer(&self) -> Option<&Candidate> {
        self.candidates.get(self.chosen?)
    }

    pub(super) fn forget(&mut self, has_left: impl Fn(EntityId) -> bool + Copy) {
        if self.answer().is_none_or(|answer| answer.entity.is_some_and(has_left)) {
            self.chosen = None;
        }
        for gone in self.candidates.iter_mut().filter(|candidate| candidate.entity.is_some_and(has_left)) {
            gone.entity = None;
            gone.status = CandidateStatus::Unusable;
        }
    }
}

#[derive(Clone)]
pub struct Search {
    /// The identity of the node that asked, or 0 for the script.
    pub owner: u64,
    pub asked_at: u64,
    /// For a query that claims its answer, the scope of that claim.
    pub claim_scope: Option<Scope>,

    /// The origin of each test, as it was when the query started.
    pub(crate) origins: Vec<Pose>,
    /// From 0 to 1. It picks one of the best candidates.
    pub(crate) random_number: f32,
    pub(crate) next: usize,
    pub is_done: bool,
    pub report: QueryReport,
}

impl Search {
    /// `None` if a key that it starts from is unset.
    pub fn new(
        program: &QueryProgram,
        body: &Body,
        view: &View,
        key: impl Fn(Key) -> Option<Value>,
        random_number: f32,
    ) -> Option<Self> {
        let pose_of = |origin: Option<Key>| {
            let Some(origin) = origin else { return Some(body.feet()) };
            let value = key(origin)?;
            let facing = if let Value::Entity(entity) = value { view.pose_of(entity)? } else { body.pose };
            Some(Pose { position: body.known_position(view, &value)?, yaw: facing.yaw })
        };
        let origins = program.tests.iter().map(|(origin, _)| pose_of(*origin)).collect::<Option<_>>()?;
        let points = generate(&program.definition.generator, pose_of(program.around)?.position, body.id, view);
        let candidate = |(position, entity)| Candidate { position, entity, status: CandidateStatus::Untested };
        let report = QueryReport {
            query: program.path.clone(),
            candidates: points.into_iter().map(candidate).collect(),
            chosen: None,
        };
        Some(Self { owner: 0, asked_at: 0, claim_scope: None, origins, random_number, next: 0, is_done: false, report })
    }

    /// Tests candidates while there is budget left. A candidate that is started gets all its tests.
    pub fn advance(&mut self, body: &Body, view: &View, budget: &mut u64) {
        let mesh = body.query(&view.stage);
        let Some(program) = view.queries.get(&self.report.query).filter(|it| it.tests.len() == self.origins.len())
        else {
            self.is_done = true;
            return;
        };
        while *budget > 0 && self.next < self.report.candidates.len() {
            let mut candidate = self.report.candidates[self.next];
            *budget -= 1;
            if candidate.status == CandidateStatus::Untested {
                candidate.status = self.test_candidate(
                    program,
                    &mut candidate.position,
                    Scene { body, view, mesh: mesh.as_ref() },
                    budget,
                );
            }
            self.report.candidates[self.next] = candidate;
            self.next += 1;
        }
        if self.next >= self.report.candidates.len() {
            let scored = self.report.candidates.iter().enumerate().filter_map(|(index, candidate)| {
                if let CandidateStatus::Scored(score) = candidate.status { Some((index, score)) } else { None }
            });
            let mut best: Vec<_> = scored.collect();
            best.sort_by(|a, b| b.1.total_cmp(&a.1));
            let radius = program.definition.claim_radius;
            let is_free = |&(index, _): &(usize, f32)| {
                radius == 0.0 || !view.is_near_claimed_point(self.report.candidates[index].position, radius, body.id)
            };
            let best = Vec::from_iter(best.into_iter().filter(is_free).take(program.definition.best_of as usize));
            self.report.chosen = best.get((self.random_number * best.len() as f32) as usize).map(|(index, _)| *index);
            self.is_done = true;
        }
    }

    fn test_candidate(
        &self,
        program: &QueryProgram,
        point: &mut Vec3,
        scene: Scene,
        budget: &mut u64,
    ) -> CandidateStatus {
        let definition = &program.definition;
        if let (Generator::Grid { .. } | Generator::Ring { .. }, Some(mesh)) = (&definition.generator, scene.mesh) {
            match mesh.closest_point(*point).ok().flatten().map(|found| found.position) {
                Some(floor) if (floor - *point).with_y(0.0).length() <= MAX_SNAP_DISTANCE => *point = floor,
                _ => return CandidateStatus::Unusable,
            }
        }
        let mut measure = |test: usize| {
            let what = definition.tests[test].measure;
            let cost = if matches!(what, Measure::PathLength | Measure::Reachable) { PATH_COST } else { 1 };
            *budget = budget.saturating_sub(cost);
            measure(what, self.origins[test], *point, scene)
        };
        let tests = |scores: bool| {
            definition.tests.iter().enumerate().filter(move |(_, test)| (test.rule == Rule::Score) == scores)
        };
        if let Some((index, _)) = tests(false).find(|(index, test)| !test.keeps(measure(*index))) {
            return CandidateStatus::Rejected(index);
        }
        let (sum, weights) = tests(true).fold((0.0, 0.0), |(sum, weights), (index, test)| {
            (sum + test.weight * program.tests[index].1.output(measure(index)), weights + test.weight)
        });
        CandidateStatus::Scored(if weights > 0.0 { sum / weights } else { 1.0 })
    }
}

/// What a query's tests can read.
#[derive(Clone, Copy)]
struct Scene<'a> {
    body: &'a Body,
    view: &'a View,
    mesh: Option<&'a Query<'a>>,
}

fn measure(what: Measure, from: Pose, point: Vec3, Scene { body, view, mesh }: Scene) -> f32 {
    let straight = from.position.distance(point);
    match what {
        Measure::Distance => straight,
        Measure::PathLength => {
            mesh.map_or(straight, |mesh| mesh.path_length(from.position, point).ok().flatten().unwrap_or(f32::MAX))
        }
        Measure::Reachable => {
            mesh.is_none_or(|mesh| mesh.path_exists(from.position, point, PathTest::Exact) == Ok(true)).into()
        }
        Measure::LineOfSight => {
            body.is_clear(view, from.position + Vec3::Y * EYE_HEIGHT, point + Vec3::Y * BODY_HEIGHT).into()
        }
        Measure::Facing => from.degrees_to(point),
        Measure::AllyDistance => {
            let ally = view.nearest_agent(Some(body.team), point, body.id);
            ally.map_or(f32::MAX, |ally| ally.pose.position.distance(point).min(f32::MAX))
        }
        Measure::Likelihood => view.teamwork.search.available_to(body).map_or(0.0, |map| map.likelihood_at(point)),
    }
}

fn generate(generator: &Generator, center: Vec3, agent: EntityId, view: &View) -> Vec<(Vec3, Option<EntityId>)> {
    match *generator {
        Generator::Grid { radius, spacing } => {
            let steps = (radius / spacing) as i32;
            let square = (-steps..=steps)
                .flat_map(|z| (-steps..=steps).map(move |x| Vec3::new(x as f32, 0.0, z as f32) * spacing));
            square.filter(|offset| offset.length() <= radius).map(|offset| (center + offset, None)).collect()
        }
        Generator::Ring { radius, count } => {
            let direction = |step: u32| Pose { position: center, yaw: TAU * step as f32 / count as f32 }.forward();
            (0..count).map(|step| (center + direction(step) * radius, None)).collect()
        }
        Generator::Cover { radius } => {
            let entity = |id| crate::places::Claim::Cover(id).entity();
            view.free_cover(agent, center, radius).map(|(id, point)| (point.position, entity(id))).collect()
        }
        Generator::SmartObjects { ref tag, radius } => {
            view.free_slots(agent, tag, center, radius).map(|(claim, position)| (position, claim.entity())).collect()
        }
        Generator::Tagged { ref tag, radius } => {
            let others = view.with_tag_within(tag, center, radius).filter(|other| other.id != agent);
            others.map(|other| (other.pose.position, Some(other.id))).collect()
        }
    }
}

/// The result of one call of [`Context::run_query`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct QueryResult {
    /// `Running` until the query has finished, and then whether it found a place.
    pub status: Status,
    /// The position of the place that it found.
    pub position: Option<Vec3>,
    /// The entity at that place, or the smart object whose slot it is.
    pub entity: Option<EntityId>,
}

impl QueryResult {
    fn empty(status: Status) -> Self {
        Self { status, position: None, entity: None }
    }
}

impl Context<'_, Sim> {
    /// Runs an environment query. Call it again on each think while the result is `Running`.
    ///
    /// `node` is the [`node_scope`](crate::logic::Args::node_scope) of the calling node, which runs one query at a time.
    /// The query fails if no candidate passes its tests, or if a key that it needs is unset.
    ///
    /// If the query claims its answer, the claim lasts until [`Agent::cancel_query`].
    #[doc(alias = "EQS")]
    pub fn run_query(&mut self, node: Scope, query: &AssetPath) -> QueryResult {
        self.run_query_for(node, node, query)
    }

    /// Like [`run_query`](Self::run_query), but if the query claims its answer, the claim lasts until `scope` is left.
    pub fn run_query_for(&mut self, node: Scope, scope: Scope, query: &AssetPath) -> QueryResult {
        self.agent.run_query_for(node, scope, query, self.blackboard, self.random, self.clock)
    }
}

impl Agent<'_> {
    /// Cancels a node's environment query, if it is running. Call it when the node exits.
    pub fn cancel_query(&mut self, node: Scope) {
        self.body.tactics().searches.retain(|search| search.owner != node.0);
        self.body.claims.leave_kind(ClaimKind::Point, node);
    }

    pub(crate) fn run_query_for(
        &mut self,
        node: Scope,
        scope: Scope,
        query: &AssetPath,
        blackboard: &Blackboard,
        random: &mut Random,
        clock: Clock,
    ) -> QueryResult {
        let tactics = self.body.tactics();
        let running =
            tactics.searches.iter().position(|search| search.owner == node.0 && search.report.query == *query);
        if let Some(index) = running {
            if !tactics.searches[index].is_done {
                return QueryResult::empty(Status::Running);
            }
            let report = tactics.last_query.insert(tactics.searches.remove(index).report);
            let Some(found) = report.answer() else { return QueryResult::empty(Status::Failed) };
            return QueryResult { status: Status::Succeeded, position: Some(found.position), entity: found.entity };
        }
        tactics.searches.retain(|search| search.owner != node.0);
        let Some(program) = self.view.queries.get(query) else {
            let message = format!("It cannot run the query `{query}`, which is missing or has errors.");
            self.body.warn_once(Warning::new(WarningCode::UnknownQuery, message).about(query));
            return QueryResult::empty(Status::Failed);
        };
        let read_key = |key| blackboard.value(key).cloned();
        let Some(search) = Search::new(program, self.body, self.view, read_key, random.unit()) else {
            return QueryResult::empty(Status::Failed);
        };
        let claim_scope = (program.definition.claim_radius > 0.0).then_some(scope);
        self.body.tactics().searches.push(Search { owner: node.0, asked_at: clock.tick, claim_scope, ..search });
        QueryResult::empty(Status::Running)
    }
}
