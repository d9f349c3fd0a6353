//! The saved form of an agent's tracker, aggro table, memories, stat gates and environment queries.

use std::sync::Arc;

use glam::Vec3;
use prowl_base::math::Pose;
use serde::{Deserialize, Serialize};

use crate::logic::{AssetPath, EntityId, Scope, Status};
use crate::sim::squad::AgentTeamwork;
use crate::sim::{ActiveGate, Candidate, CandidateStatus, QueryReport, RequestedTree, Search, TacticsState};
use crate::tactics::{
    AggroTable, AlertMemory, GateEffect, GiveUp, Held, LostTargetTracker, PainMemory, Stopwatch, TrackerState,
};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SavedTactics {
    tracker: SavedTracker,
    has_hunted: bool,
    last_contact: Option<Vec3>,
    aggro: Vec<SavedAggro>,
    aggro_focus: Option<SavedAggroFocus>,
    aggro_lapses_at: Option<u64>,
    tracked_at: Option<u64>,
    decayed_at: Option<u64>,
    alert: Option<SavedAlert>,
    pain: Option<SavedPain>,
    gates: Vec<SavedGate>,
    forced_states: Vec<Arc<str>>,
    searches: Vec<SavedQuery>,
    last_query: Option<SavedQueryReport>,
    is_using_object: bool,
    requested_tree: Option<SavedTreeRequest>,
    teamwork: Option<Box<AgentTeamwork>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct SavedTreeRequest {
    owner: Scope,
    tree: AssetPath,
    status: Status,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedTracker {
    grace: f32,
    search_time: f32,
    then: GiveUp,
    state: TrackerState,
    seconds_in_state: f64,
    has_just_lost: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct SavedAggro {
    source: EntityId,
    value: f32,
}

#[derive(Clone, Serialize, Deserialize)]
struct SavedAggroFocus {
    source: EntityId,
    seconds: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SavedAlert {
    position: Vec3,
    age: f64,
    duration: f32,
}

#[derive(Clone, Serialize, Deserialize)]
struct SavedPain {
    attacker: EntityId,
    age: f64,
    duration: f32,
}

#[derive(Clone, Serialize, Deserialize)]
struct SavedGate {
    owner: u64,
    effect: GateEffect,
    has_ended: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedQuery {
    owner: u64,
    asked_at: u64,
    claim_scope: Option<Scope>,
    origins: Vec<Pose>,
    random_number: f32,
    next_candidate: usize,
    is_done: bool,
    report: SavedQueryReport,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedQueryReport {
    query: AssetPath,
    candidates: Vec<SavedCandidate>,
    chosen: Option<usize>,
}

#[derive(Clone, Serialize, Deserialize)]
struct SavedCandidate {
    position: Vec3,
    entity: Option<EntityId>,
    status: SavedCandidateStatus,
}

#[derive(Clone, Serialize, Deserialize)]
enum SavedCandidateStatus {
    Untested,
    Unusable,
    Rejected(usize),
    Scored(f32),
}

impl From<&TacticsState> for SavedTactics {
    fn from(state: &TacticsState) -> Self {
        let TacticsState {
            tracker,
            has_hunted,
            last_contact,
            aggro: AggroTable { entries, focus },
            aggro_lapses_at,
            tracked_at,
            decayed_at,
            alert,
            pain: PainMemory(pain),
            gates,
            forced_states,
            searches,
            last_query,
            runs_dynamic_subtree,
            requested_tree,
            teamwork,
            // `SavedEntity` holds it, because it is restored after the brain.
            dynamic_subtree: _,
        } = state;
        let LostTargetTracker { grace, search_time, then, state, elapsed, has_just_lost } = *tracker;
        let gates =
            gates.iter().cloned().map(|ActiveGate { owner, effect, has_ended }| SavedGate { owner, effect, has_ended });
        Self {
            tracker: SavedTracker { grace, search_time, then, state, seconds_in_state: elapsed.0, has_just_lost },
            has_hunted: *has_hunted,
            last_contact: *last_contact,
            aggro: entries.iter().map(|&(source, value)| SavedAggro { source, value }).collect(),
            aggro_focus: focus.map(|(source, time)| SavedAggroFocus { source, seconds: time.0 }),
            aggro_lapses_at: *aggro_lapses_at,
            tracked_at: *tracked_at,
            decayed_at: *decayed_at,
            alert: SavedAlert::of(alert),
            pain: pain.as_ref().map(|&Held { value, age, seconds }| SavedPain {
                attacker: value,
                age: age.0,
                duration: seconds,
            }),
            gates: gates.collect(),
            forced_states: forced_states.clone(),
            searches: searches.iter().map(SavedQuery::from).collect(),
            last_query: last_query.as_ref().map(SavedQueryReport::from),
            teamwork: teamwork.clone(),
            is_using_object: *runs_dynamic_subtree,
            requested_tree: requested_tree.clone().map(|RequestedTree { owner, tree, status }| SavedTreeRequest {
                owner,
                tree,
                status,
            }),
        }
    }
}

impl From<SavedTactics> for TacticsState {
    fn from(saved: SavedTactics) -> Self {
        let SavedTracker { grace, search_time, then, state, seconds_in_state, has_just_lost } = saved.tracker;
        let gates = saved.gates.into_iter().map(|SavedGate { owner, effect, has_ended }| ActiveGate {
            owner,
            effect,
            has_ended,
        });
        Self {
            tracker: LostTargetTracker {
                grace,
                search_time,
                then,
                state,
                elapsed: Stopwatch(seconds_in_state),
                has_just_lost,
            },
            has_hunted: saved.has_hunted,
            last_contact: saved.last_contact,
            aggro: AggroTable {
                entries: saved.aggro.into_iter().map(|entry| (entry.source, entry.value)).collect(),
                focus: saved.aggro_focus.map(|focus| (focus.source, Stopwatch(focus.seconds))),
            },
            aggro_lapses_at: saved.aggro_lapses_at,
            tracked_at: saved.tracked_at,
            decayed_at: saved.decayed_at,
            alert: SavedAlert::load(saved.alert),
            pain: PainMemory(saved.pain.map(|pain| Held {
                value: pain.attacker,
                age: Stopwatch(pain.age),
                seconds: pain.duration,
            })),
            gates: gates.collect(),
            forced_states: saved.forced_states,
            searches: saved.searches.into_iter().map(Search::from).collect(),
            last_query: saved.last_query.map(QueryReport::from),
            dynamic_subtree: None,
            teamwork: saved.teamwork,
            runs_dynamic_subtree: saved.is_using_object,
            requested_tree: saved.requested_tree.map(|SavedTreeRequest { owner, tree, status }| RequestedTree {
                owner,
                tree,
                status,
            }),
        }
    }
}

impl SavedAlert {
    pub fn of(AlertMemory(alert): &AlertMemory) -> Option<Self> {
        alert.as_ref().map(|&Held { value, age, seconds }| Self { position: value, age: age.0, duration: seconds })
    }

    pub fn load(saved: Option<Self>) -> AlertMemory {
        AlertMemory(saved.map(|alert| Held {
            value: alert.position,
            age: Stopwatch(alert.age),
            seconds: alert.duration,
        }))
    }
}

impl From<&Search> for SavedQuery {
    fn from(
        &Search { owner, asked_at, claim_scope, ref origins, random_number, next, is_done, ref report }: &Search,
    ) -> Self {
        Self {
            owner,
            asked_at,
            claim_scope,
            origins: origins.clone(),
            random_number,
            next_candidate: next,
            is_done,
            report: report.into(),
        }
    }
}

impl From<SavedQuery> for Search {
    fn from(
        SavedQuery { owner, asked_at, claim_scope, origins, random_number, next_candidate, is_done, report }: SavedQuery,
    ) -> Self {
        Self {
            owner,
            asked_at,
            claim_scope,
            origins,
            random_number,
            next: next_candidate,
            is_done,
            report: report.into(),
        }
    }
}

impl From<&QueryReport> for SavedQueryReport {
    fn from(QueryReport { query, candidates, chosen }: &QueryReport) -> Self {
        let candidates = candidates.iter().map(|&Candidate { position, entity, status }| {
            let status = match status {
                CandidateStatus::Untested => SavedCandidateStatus::Untested,
                CandidateStatus::Unusable => SavedCandidateStatus::Unusable,
                CandidateStatus::Rejected(test) => SavedCandidateStatus::Rejected(test),
                CandidateStatus::Scored(score) => SavedCandidateStatus::Scored(score),
            };
            SavedCandidate { position, entity, status }
        });
        Self { query: query.clone(), candidates: candidates.collect(), chosen: *chosen }
    }
}

impl From<SavedQueryReport> for QueryReport {
    fn from(SavedQueryReport { query, candidates, chosen }: SavedQueryReport) -> Self {
        let candidates = candidates.into_iter().map(|SavedCandidate { position, entity, status }| {
            let status = match status {
                SavedCandidateStatus::Untested => CandidateStatus::Untested,
                SavedCandidateStatus::Unusable => CandidateStatus::Unusable,
                SavedCandidateStatus::Rejected(test) => CandidateStatus::Rejected(test),
                SavedCandidateStatus::Scored(score) => CandidateStatus::Scored(score),
            };
            Candidate { position, entity, status }
        });
        Self { query, candidates: candidates.collect(), chosen }
    }
}
