//! The state that few entities have, which is kept apart so that the others stay small.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::{RequestId, RequestKind};
use crate::perception::{Hearing, Sight};
use crate::places::{InterruptedLeg, PatrolState, Waypoint};

#[derive(Clone, Default)]
pub struct ColdState {
    pub route: Vec<Waypoint>,
    /// How far along the route Pick Patrol Point is, in waypoints.
    pub route_progress: Option<f32>,
    pub interrupted_leg: Option<InterruptedLeg>,
    pub patrol: PatrolState,
    /// The yaw and the pitch of a script's `steer_wander`.
    pub wander_heading: Option<f32>,
    pub wander_pitch: Option<f32>,
    pub requests_made: u64,
    /// The requests that nodes wait for, each with the game's answer.
    pub awaited: Vec<(RequestId, Option<bool>)>,
    /// What nodes have asked for in those requests. It may also have requests that have ended.
    pub asked_for: Vec<(RequestId, RequestKind, Arc<str>)>,
    /// The tick on which the brain last entered a state. It is kept only for a script to read.
    pub entered_state_at: Option<u64>,
    /// The running utility behavior. It is kept only for a script to read.
    pub behavior: Option<Arc<str>>,
    /// A hash of the code and the subject of each warning that the entity has raised.
    pub warnings: Vec<u64>,
    /// The settings of a sense while it is turned off.
    pub disabled_sight: Option<Arc<Sight>>,
    pub disabled_hearing: Option<Box<Hearing>>,
}

/// A [`ColdState`] that is allocated when it is first written.
#[derive(Clone, Default)]
pub struct Cold(Option<Box<ColdState>>);

impl From<ColdState> for Cold {
    fn from(state: ColdState) -> Self {
        let is_blank = matches!(
            &state,
            ColdState {
                route,
                route_progress: None,
                interrupted_leg: None,
                patrol,
                wander_heading: None,
                wander_pitch: None,
                requests_made: 0,
                awaited,
                asked_for: _,
                entered_state_at: None,
                behavior: None,
                warnings,
                disabled_sight: None,
                disabled_hearing: None,
            } if route.is_empty() && *patrol == PatrolState::default() && awaited.is_empty() && warnings.is_empty()
        );
        Self(if is_blank { None } else { Some(Box::new(state)) })
    }
}

impl Deref for Cold {
    type Target = ColdState;

    fn deref(&self) -> &ColdState {
        static BLANK: std::sync::LazyLock<ColdState> = std::sync::LazyLock::new(ColdState::default);
        self.0.as_deref().unwrap_or(&BLANK)
    }
}

impl DerefMut for Cold {
    fn deref_mut(&mut self) -> &mut ColdState {
        self.0.get_or_insert_default()
    }
}
