//! One run of an environment query, which may take several ticks.

use std::f32::consts::TAU;

use glam::Vec3;
use prowl_base::math::{Pose, Random};
use prowl_nav::{PathTest, Query};

use super::{Agent, Body, View};
use crate::logic::{AssetPath, Blackboard, Clock, EntityId, Key, Status, Value};
use crate::places::{BODY_HEIGHT, EYE_HEIGHT, Generator, Measure, QueryProgram, Rule};

/// What a test that searches for a path counts as, against the budget.
const PATH_COST: u64 = 4;
/// Metres to the side within which a point of a grid or a ring is moved onto the mesh.
const NUDGE: f32 = 0.5;

/// How a candidate has fared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CandidateStatus {
    /// Its turn is still to come.
    Untested,
    /// It is off the mesh, or has left the world.
    Unusable,
    /// The test at this place in the list ruled it out.
    Rejected(usize),
    /// It passed, with this score from 0 to 1.
    Scored(f32),
}

/// A place that a query considers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    /// Where it is.
    pub position: Vec3,
    /// The entity that it is, or whose slot it is.
    pub entity: Option<EntityId>,
    /// How it has fared.
    pub standing: CandidateStatus,
}

/// What a query found.
#[derive(Clone, Debug, PartialEq)]
pub struct QueryReport {
    /// Its file.
    pub query: AssetPath,
    /// All that its generator made.
    pub candidates: Vec<Candidate>,
    /// The place among them of the answer.
    pub chosen: Option<usize>,
}

impl QueryReport {
    /// The answer.
    pub fn answer(&self) -> Option<&Candidate> {
        self.candidates.get(self.chosen?)
    }

    pub(super) fn forget(&mut self, entity: EntityId) {
        self.chosen = self.chosen.filter(|_| self.answer().is_some_and(|answer| answer.entity != Some(entity)));
        for gone in self.candidates.iter_mut().filter(|candidate| candidate.entity == Some(entity)) {
            (gone.entity, gone.standing) = (None, CandidateStatus::Unusable);
        }
    }
}

#[derive(Clone)]
pub struct Search {
    /// The identity of the node that asked, or 0 for the script.
    pub owner: u64,
    pub asked_at: u64,

    /// For each test, as it was when the query was asked.
    pub(crate) origins: Vec<Pose>,
    /// From 0 to 1. It picks among the best.
    pub(crate) random_number: f32,
    pub(crate) next: usize,
    pub is_done: bool,
    pub report: QueryReport,
}

impl Search {
    /// `None` if a key that it starts from is unset.
    pub fn new(
        program: &QueryProgram,
        (body, view): (&Body, &View),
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
        let candidate = |(position, entity)| Candidate { position, entity, standing: CandidateStatus::Untested };
        let report = QueryReport {
            query: program.path.clone(),
            candidates: points.into_iter().map(candidate).collect(),
            chosen: None,
        };
        Some(Self { owner: 0, asked_at: 0, origins, random_number, next: 0, is_done: false, report })
    }

    /// Tests candidates, each to its end, for as long as there is any budget left.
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
            if candidate.standing == CandidateStatus::Untested {
                candidate.standing = self.judge(program, &mut candidate.position, (body, view, mesh.as_ref()), budget);
            }
            self.report.candidates[self.next] = candidate;
            self.next += 1;
        }
        if self.next >= self.report.candidates.len() {
            let scored = self.report.candidates.iter().enumerate().filter_map(|(place, candidate)| {
                if let CandidateStatus::Scored(score) = candidate.standing { Some((place, score)) } else { None }
            });
            let mut best: Vec<_> = scored.collect();
            best.sort_by(|a, b| b.1.total_cmp(&a.1));
            best.truncate(program.definition.best_of as usize);
            self.report.chosen = best.get((self.random_number * best.len() as f32) as usize).map(|(place, _)| *place);
            self.is_done = true;
        }
    }

    fn judge(&self, program: &QueryProgram, point: &mut Vec3, scene: Scene, budget: &mut u64) -> CandidateStatus {
        let definition = &program.definition;
        if let (Generator::Grid { .. } | Generator::Ring { .. }, Some(mesh)) = (&definition.generator, scene.2) {
            match mesh.closest_point(*point).ok().flatten().map(|found| found.position) {
                Some(floor) if (floor - *point).with_y(0.0).length() <= NUDGE => *point = floor,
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
            definition.tests.iter().enumerate().filter(move |(_, it)| (it.rule == Rule::Score) == scores)
        };
        if let Some((place, _)) = tests(false).find(|(place, test)| !test.keeps(measure(*place))) {
            return CandidateStatus::Rejected(place);
        }
        let (sum, weights) = tests(true).fold((0.0, 0.0), |(sum, weights), (place, test)| {
            (sum + test.weight * program.tests[place].1.output(measure(place)), weights + test.weight)
        });
        CandidateStatus::Scored(if weights > 0.0 { sum / weights } else { 1.0 })
    }
}

type Scene<'a> = (&'a Body, &'a View, Option<&'a Query<'a>>);

fn measure(what: Measure, from: Pose, point: Vec3, (body, view, mesh): Scene) -> f32 {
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
            let allies = view.agents_of(Some(body.team)).filter(|other| other.id != body.id);
            allies.map(|ally| ally.pose.position.distance(point)).fold(f32::MAX, f32::min)
        }
    }
}

fn generate(generator: &Generator, centre: Vec3, asker: EntityId, view: &View) -> Vec<(Vec3, Option<EntityId>)> {
    match *generator {
        Generator::Grid { radius, spacing } => {
            let steps = (radius / spacing) as i32;
            let square = (-steps..=steps)
                .flat_map(|z| (-steps..=steps).map(move |x| Vec3::new(x as f32, 0.0, z as f32) * spacing));
            square.filter(|offset| offset.length() <= radius).map(|offset| (centre + offset, None)).collect()
        }
        Generator::Ring { radius, count } => {
            let way = |step: u32| Pose { position: centre, yaw: TAU * step as f32 / count as f32 }.forward();
            (0..count).map(|step| (centre + way(step) * radius, None)).collect()
        }
        Generator::Cover { radius } => {
            let entity = |id| crate::places::Claim::Cover(id).entity();
            view.free_cover(asker, centre, radius).map(|(id, point)| (point.position, entity(id))).collect()
        }
        Generator::SmartObjects { ref tag, radius } => {
            view.free_slots(asker, tag, centre, radius).map(|(claim, position)| (position, claim.entity())).collect()
        }
        Generator::Tagged { ref tag, radius } => {
            let others =
                view.with_tag(tag).filter(|other| other.id != asker && other.pose.position.distance(centre) <= radius);
            others.map(|other| (other.pose.position, Some(other.id))).collect()
        }
    }
}

impl Agent<'_> {
    /// Starts a query unless `owner` has one under way. When that is over, gives how it went and its answer.
    pub(crate) fn search(
        &mut self,
        (owner, query): (u64, &AssetPath),
        blackboard: &Blackboard,
        random: &mut Random,
        clock: Clock,
    ) -> (Status, Option<Candidate>) {
        let tools = self.body.tools();
        if let Some(place) =
            tools.searches.iter().position(|search| search.owner == owner && search.report.query == *query)
        {
            if !tools.searches[place].is_done {
                return (Status::Running, None);
            }
            let answer = tools.last_query.insert(tools.searches.remove(place).report).answer().copied();
            return (answer.is_some().into(), answer);
        }
        self.drop_search(owner);
        let Some(program) = self.view.queries.get(query) else {
            self.warn_once(&format!("It cannot run `{query}`, for that is no query without errors."));
            return (Status::Failed, None);
        };
        let search = Search::new(program, (self.body, self.view), |key| blackboard.value(key).cloned(), random.unit());
        let status = if search.is_some() { Status::Running } else { Status::Failed };
        self.body.tools().searches.extend(search.map(|search| Search { owner, asked_at: clock.tick, ..search }));
        (status, None)
    }

    pub(crate) fn drop_search(&mut self, owner: u64) {
        self.body.tools().searches.retain(|search| search.owner != owner);
    }
}
