//! Which target is the current one, when nothing has picked one.

use serde::{Deserialize, Serialize};

use crate::logic::{Clock, EntityId, Target};

/// A rival is clearly nearer if it is nearer by this fraction of the distance, and by this many meters.
const NEARER_FRACTION: f32 = 0.15;
const NEARER_METERS: f32 = 0.5;
/// The seconds for which a rival must be clearly nearer.
const SWITCH_TIME: f32 = 0.4;
/// Two targets that are out of sight are equally fresh if one sense found them within this many seconds of each
/// other. Otherwise the footsteps of two would take turns.
const EQUALLY_FRESH: f32 = 0.75;

/// The hysteresis of the current target.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Attention {
    held: Option<EntityId>,
    /// The tick since which another target has been clearly nearer.
    rival_since: Option<u64>,
}

/// The nearest visible target, or else the most recently sensed.
fn best_of(targets: &[Target]) -> Option<&Target> {
    targets.iter().min_by(|a, b| {
        let recency = (b.visible, b.sensed_at).cmp(&(a.visible, a.sensed_at));
        recency.then(a.distance.total_cmp(&b.distance))
    })
}

impl Attention {
    /// A target in sight always comes before one that is not.
    pub fn current<'a>(&self, targets: &'a [Target]) -> Option<&'a Target> {
        let held = targets.iter().find(|target| Some(target.entity) == self.held);
        match held {
            Some(held) if held.visible || !targets.iter().any(|target| target.visible) => Some(held),
            _ => best_of(targets),
        }
    }

    #[inline]
    pub fn update(&mut self, targets: &[Target], clock: Clock) {
        let Some((mut current, best)) = self.current(targets).zip(best_of(targets)) else {
            *self = Self::default();
            return;
        };
        let is_fresh = |target: &&Target| {
            target.visible == best.visible
                && target.sense == best.sense
                && (target.visible || best.sensed_at - target.sensed_at <= clock.ticks_in(EQUALLY_FRESH))
        };
        if !is_fresh(&current) {
            current = best;
        }
        if self.held != Some(current.entity) {
            *self = Self { held: Some(current.entity), rival_since: None };
        }
        let nearest = targets.iter().filter(is_fresh).min_by(|a, b| a.distance.total_cmp(&b.distance)).unwrap_or(best);
        if current.distance - nearest.distance <= NEARER_METERS.max(NEARER_FRACTION * current.distance) {
            self.rival_since = None;
        } else if clock.has_passed(SWITCH_TIME, *self.rival_since.get_or_insert(clock.tick)) {
            *self = Self { held: Some(nearest.entity), rival_since: None };
        }
    }
}
