//! How a sighting gets from one member of a squad to the others.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::SquadState;
use crate::logic::{Clock, EntityId, Sense, Target};
use crate::perception::Noise;
use crate::sim::{Body, EventKind, View};

/// The kind of the noise that a shout is.
pub(crate) const SHOUT: &str = "shout";
/// A member who sees a target again within this many seconds of the last time goes on reporting with no new delay.
const OPEN_CHANNEL_SECONDS: f32 = 2.0;
const SECONDS_BETWEEN_SHOUTS: f32 = 2.0;

/// What a squad is told in one tick.
#[derive(Clone)]
pub(crate) struct Sighting {
    pub entity: EntityId,
    pub position: Vec3,
    /// When a member last checked that it sees the target.
    pub tick: u64,
    /// `None` in a squad that shares its sightings at once.
    pub delivery: Option<Delivery>,
}

#[derive(Clone)]
pub(crate) struct Delivery {
    pub reporter: EntityId,
    /// `None` for the radio.
    pub shout: Option<Noise>,
}

/// A sighting that one member has to radio or shout. Saved games hold it as it is, so never rename a field.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    /// Where the member last saw the target.
    pub position: Vec3,
    /// The tick on which it did.
    pub seen_at: u64,
    /// The tick on which the delay began. `None` once the member has told its squad.
    pub waiting_since: Option<u64>,
    /// The tick on which the member last told its squad.
    pub told_at: Option<u64>,
    /// Where it stood then.
    pub told_from: Vec3,
}

impl Report {
    pub(crate) fn new(target: &Target) -> Self {
        Self {
            position: target.position,
            seen_at: target.sensed_at,
            waiting_since: Some(target.sensed_at),
            ..Self::default()
        }
    }

    /// Takes in a target that is in sight.
    pub(crate) fn update(&mut self, target: &Target, clock: Clock) {
        let gap = target.sensed_at.saturating_sub(self.seen_at);
        if self.waiting_since.is_none() && gap > clock.ticks_in(OPEN_CHANNEL_SECONDS) {
            self.waiting_since = Some(target.sensed_at);
        }
        self.position = target.position;
        self.seen_at = target.sensed_at;
    }

    /// Whether the squad has been told of the latest sighting. Sightings are told before the senses run in a tick.
    pub fn is_told(&self) -> bool {
        self.told_at.is_some_and(|told_at| told_at > self.seen_at)
    }

    pub(crate) fn is_due(&self, squad: &SquadState, clock: Clock) -> bool {
        match (self.waiting_since, self.told_at) {
            _ if self.is_told() => false,
            (Some(since), _) => clock.has_passed(squad.settings.radio_delay, since),
            (None, Some(told_at)) if squad.settings.shout_reach.is_some() => {
                clock.has_passed(SECONDS_BETWEEN_SHOUTS, told_at)
            }
            (None, _) => true,
        }
    }
}

impl SquadState {
    /// For a squad that shares its sightings at once.
    pub fn add_sightings_of(&mut self, body: &Body) {
        for target in body.targets().iter().filter(|target| target.visible) {
            let sighting =
                Sighting { entity: target.entity, position: target.position, tick: target.sensed_at, delivery: None };
            match self.sightings.iter_mut().find(|known| known.entity == target.entity) {
                Some(known) if known.tick < sighting.tick => *known = sighting,
                Some(_) => {}
                None => self.sightings.push(sighting),
            }
        }
    }
}

impl Body {
    /// Takes in the sightings that its squad has shared.
    pub(crate) fn learn_from_squad(&mut self, view: &View, clock: Clock) {
        let Some(squad) = self.squad.and_then(|squad| view.squads.get(squad as usize)) else { return };
        for sighting in &squad.sightings {
            if !self.receives(view, sighting) {
                continue;
            }
            let Some(senses) = &mut self.senses else { return };
            // A report is remembered from when it arrives, or a long delay would make it be forgotten at once.
            let tick = if sighting.delivery.is_some() { clock.tick } else { sighting.tick };
            // The squad also reports the agent's own sighting, which must not count as new after it has lost sight.
            let is_news = senses
                .awareness
                .of(sighting.entity)
                .is_none_or(|known| known.sensed_at < if known.sense == Sense::Squad { tick } else { sighting.tick });
            let is_remembered = !clock.has_passed(senses.memory(), tick);
            if is_news
                && is_remembered
                && senses.awareness.sense(sighting.entity, sighting.position, Sense::Squad, tick)
            {
                self.outbox.push(EventKind::TargetPerceived(sighting.entity));
            }
        }
    }

    /// Whether a sighting of its squad reaches the entity.
    pub(crate) fn receives(&self, view: &View, sighting: &Sighting) -> bool {
        sighting.entity != self.id
            && !self.is_senseless()
            && sighting.delivery.as_ref().is_none_or(|Delivery { reporter, shout }| {
                *reporter != self.id && shout.as_ref().is_none_or(|shout| self.hears(view, shout).is_some())
            })
    }
}
