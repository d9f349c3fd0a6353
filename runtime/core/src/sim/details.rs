//! What a script can ask about another entity, beyond its snapshot.
//!
//! Copying this takes time for every entity, so a world does it only if one of its scripts asks.

use std::sync::Arc;

use glam::Vec3;
use prowl_nav::NavStatus;

use super::{Body, View, WaitingFor};
use crate::logic::{EntityId, Value};
use crate::perception::Awareness;
use crate::tactics::TrackerState;

/// How much a script asks about other entities. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DetailsNeeded {
    Snapshots,
    Details,
    /// Measuring a path costs more than all the other details together.
    PathLengths,
}

#[derive(Clone)]
pub struct Details {
    pub id: EntityId,
    pub movement: Option<MoveDetails>,
    pub remaining_distance: Option<f32>,
    pub awareness: Option<Awareness>,
    pub focus: Option<Value>,
    pub squad: Option<u32>,
    pub alert: Option<Vec3>,
    pub last_attacker: Option<EntityId>,
    pub top_aggro: Option<EntityId>,
    pub tracker: TrackerState,
    pub route_name: Option<Arc<str>>,
    pub can_search: bool,
    pub meeting_partner: Option<EntityId>,
}

#[derive(Clone, Copy)]
pub struct MoveDetails {
    pub status: NavStatus,
    pub destination: Option<Vec3>,
    pub speed: f32,
    pub has_path: bool,
    pub is_path_partial: bool,
    pub is_trapped: bool,
    pub is_held_on_link: bool,
    pub waiting_for: Option<WaitingFor>,
}

impl MoveDetails {
    pub fn of(body: &Body) -> Option<Self> {
        let nav = body.nav.as_ref()?;
        Some(Self {
            status: nav.status(),
            destination: nav.destination(),
            speed: nav.settings.speed,
            has_path: nav.has_path(),
            is_path_partial: nav.is_path_partial(),
            is_trapped: nav.is_trapped(),
            is_held_on_link: nav.is_held_on_link(),
            waiting_for: body.waiting_for,
        })
    }
}

impl Details {
    pub fn of(body: &Body, view: &View, details_needed: DetailsNeeded) -> Self {
        let measured = if details_needed == DetailsNeeded::PathLengths { body.nav.as_ref() } else { None };
        let tactics = body.tactics.as_deref();
        Self {
            id: body.id,
            movement: MoveDetails::of(body),
            remaining_distance: measured.map(|nav| nav.remaining_distance(body.feet().position)),
            awareness: body.senses.as_ref().map(|senses| senses.awareness.clone()),
            focus: body.focus.clone(),
            squad: body.squad,
            alert: tactics.and_then(|tactics| tactics.alert.point()),
            last_attacker: tactics.and_then(|tactics| tactics.pain.attacker()),
            top_aggro: tactics.and_then(|tactics| tactics.aggro.top()),
            tracker: tactics.map_or(TrackerState::GaveUp, |tactics| tactics.tracker.state()),
            route_name: body.route_name(view).cloned(),
            can_search: body.can_search(view),
            meeting_partner: body.meeting().and_then(|meeting| meeting.partner),
        }
    }
}
