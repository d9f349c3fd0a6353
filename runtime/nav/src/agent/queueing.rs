//! An agent's side of taking turns: asking for the turn at the next bottleneck, and waiting in its queue.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::NavAgent;
use super::route::Route;
use crate::traffic::{Bottleneck, Claim, Lanes, LinkUse, PathCursor, Request, Survey, Verdict};
use crate::{Crossing, Crowd, Location, NavMesh};

// Lengths are in agent radii.

/// Those who wait stay this far from the entry.
pub(super) const WAITING_DISTANCE: f32 = 4.0;
/// An agent holds a gate until it is this far past it.
const CLEAR_OF_GATE: f32 = 2.0;
/// A queue may be this long, so an agent that meets one looks this far for its cause.
const LONGEST_QUEUE: f32 = 80.0;

/// The seconds for which one direction may keep the turn while the other waits. A long bottleneck takes long to
/// empty, so the time to walk through it is added, up to [`LONGEST_TURN`].
const SHORTEST_TURN: f32 = 8.0;
const LONGEST_TURN: f32 = 14.0;
/// An agent that has waited keeps its claim for this many seconds of its turn, which is enough to reach the entry.
const TIME_TO_START: f32 = 3.0;
/// The seconds for which a cornered agent outranks those who have the turn.
const TIME_TO_ESCAPE: f32 = 6.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Queueing {
    /// The next place with one lane.
    narrow: Lookout,
    /// The next place with a few lanes. The agent looks for one only in a crowd.
    wide: Option<Box<Lookout>>,
    /// The wide place comes first.
    pub is_at_wide_place: bool,
    /// The meters to the end of the path, at the last update.
    pub left: f32,
    /// Where the path ended when it was surveyed. The end moves with a goal that is near.
    end: Vec3,
    pub is_waiting: bool,
    turn: Turn,
    pub link: Option<LinkUse>,
    /// The seconds for which the agent has waited for a link's far end to be clear, or has paused on the link.
    pub link_delay: f32,
}

/// The search for the next bottleneck of one kind.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Lookout {
    /// `None` if the path has changed.
    survey: Option<Survey>,
    bottleneck: Option<Box<Bottleneck>>,
}

/// The part of an agent's path that a lookout searches.
#[derive(Clone, Copy)]
struct Stretch<'a> {
    mesh: &'a NavMesh,
    route: &'a Route,
    feet: Location,
    radius: f32,
    /// The meters to the end of the path, from the agent and from the end of the stretch.
    left: f32,
    horizon: f32,
}

impl Lookout {
    /// Returns false if it has found a bottleneck other than the one that it had.
    #[inline]
    fn update(&mut self, lanes: Lanes, stretch: &Stretch) -> bool {
        let is_through = self.to_exit(stretch.left).is_some_and(|to_exit| to_exit < -CLEAR_OF_GATE * stretch.radius);
        if is_through {
            self.bottleneck = None;
        }
        let is_known =
            self.survey.is_some_and(|survey| self.bottleneck.is_some() || survey.has_reached(stretch.horizon));
        is_known || self.look_on(lanes, stretch)
    }

    fn look_on(&mut self, lanes: Lanes, &Stretch { mesh, route, feet, radius, left, horizon }: &Stretch) -> bool {
        if self.survey.is_some_and(|survey| !survey.is_on(mesh)) {
            self.survey = None;
        }
        let survey =
            self.survey.get_or_insert_with(|| Survey::new(PathCursor::new(&route.path, route.next, feet, left), lanes));
        let found = survey.next_bottleneck(mesh, &route.path, route.forbidden, radius, horizon);
        let found = found.filter(|found| !found.gates.is_empty()).map(Box::new);
        let before = std::mem::replace(&mut self.bottleneck, found);
        before.zip(self.bottleneck.as_ref()).is_some_and(|(before, now)| before.is_same_way_as(now))
    }

    fn to_entry(&self, left: f32) -> Option<f32> {
        self.bottleneck.as_ref().map(|bottleneck| left - bottleneck.entry_left)
    }

    fn to_exit(&self, left: f32) -> Option<f32> {
        self.bottleneck.as_ref().map(|bottleneck| left - bottleneck.exit_left)
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Turn {
    is_granted: bool,
    /// The seconds for which the other direction has had the turn.
    waited: f32,
    held_for: f32,
    cornered_for: f32,
}

impl Queueing {
    pub fn path_changed(&mut self) {
        self.narrow.survey = None;
        if let Some(wide) = &mut self.wide {
            wide.survey = None;
        }
    }

    /// The bottleneck that the agent deals with now.
    #[inline]
    pub fn bottleneck(&self) -> Option<&Bottleneck> {
        if self.is_at_wide_place {
            self.wide.as_ref()?.bottleneck.as_deref()
        } else {
            self.narrow.bottleneck.as_deref()
        }
    }

    #[inline]
    pub fn is_active(&self) -> bool {
        self.bottleneck().is_some() || self.link.is_some()
    }

    /// The meters to that bottleneck's entry. Negative inside it.
    #[inline]
    pub fn to_entry(&self) -> Option<f32> {
        self.bottleneck().map(|bottleneck| self.left - bottleneck.entry_left)
    }

    /// The meters to the exit of the next place with one lane.
    pub fn to_exit(&self) -> Option<f32> {
        self.narrow.to_exit(self.left)
    }

    pub fn has_turn(&self) -> bool {
        self.narrow.bottleneck.is_some() && self.turn.is_granted
    }

    /// Whether the agent is in a place with one lane.
    pub fn is_inside(&self) -> bool {
        self.narrow.to_entry(self.left).is_some_and(|to_entry| to_entry <= 0.0)
    }

    pub fn is_near_mouth(&self, radius: f32) -> bool {
        self.to_entry().is_some_and(|to_entry| to_entry < (WAITING_DISTANCE - 1.0) * radius)
    }

    pub fn claim_way_out(&mut self) {
        self.turn.cornered_for = TIME_TO_ESCAPE;
    }

    /// An agent holds its link until it has landed, whatever becomes of its order.
    pub fn hold_link(&mut self, mesh: &NavMesh, crossing: &Crossing) {
        let alone = Bottleneck::of_link(mesh, crossing, 0.0);
        self.link = Some(LinkUse { key: alone.gates[0].key, distance: None });
        self.is_at_wide_place = false;
        if self.narrow.bottleneck.is_none() {
            self.left = alone.entry_left;
            self.narrow = Lookout { survey: None, bottleneck: Some(Box::new(alone)) };
        }
        self.turn.is_granted = true;
    }
}

impl NavAgent {
    /// The distance from the entry at which the agent needs to know whether it has the turn.
    fn approach_distance(&self) -> f32 {
        let speed = self.top_speed();
        let braking = speed * speed / (2.0 * self.settings.acceleration.max(0.1));
        (WAITING_DISTANCE + 2.0) * self.settings.radius + braking + 0.7 * speed
    }

    pub(crate) fn request_for_turn(&self) -> Option<Request<'_>> {
        let Queueing { left, turn, .. } = &self.queueing;
        let bottleneck = self.queueing.bottleneck()?;
        let radius = self.settings.radius;
        let to_entry = left - bottleneck.entry_left;
        let time_inside = (bottleneck.entry_left - bottleneck.exit_left) / self.top_speed().max(0.1);
        let claim = if self.queueing.is_at_wide_place {
            Claim::Sharing
        } else if self.crossing.is_some() {
            Claim::OnLink
        } else if turn.cornered_for > 0.0 {
            Claim::Cornered
        } else if turn.is_granted && self.queueing.is_near_mouth(radius) {
            Claim::Committed
        } else if to_entry <= 0.0 {
            Claim::Inside
        } else if to_entry > self.approach_distance() {
            Claim::Distant
        } else if turn.waited > (SHORTEST_TURN + time_inside).min(LONGEST_TURN) {
            Claim::Overdue
        } else if turn.is_granted {
            Claim::Granted
        } else {
            Claim::Arriving
        };
        let tiebreak = match claim {
            Claim::Cornered => -turn.cornered_for,
            // Whoever is nearer to its exit would have farther to back out.
            Claim::OnLink | Claim::Committed | Claim::Inside => left - bottleneck.exit_left,
            Claim::Overdue | Claim::Granted | Claim::Arriving | Claim::Distant | Claim::Sharing => {
                to_entry - 10.0 * turn.waited
            }
        };
        let passed = bottleneck.gates.partition_point(|gate| gate.left - CLEAR_OF_GATE * radius > *left);
        Some(Request {
            agent: self.crowd_slot.number,
            claim,
            tiebreak,
            to_entry,
            gates: &bottleneck.gates[passed..],
            gates_at_mouth: bottleneck.gates_at_mouth.min(bottleneck.gates.len()).saturating_sub(passed),
        })
    }

    /// Finds the next bottleneck, and returns this frame's verdict on it.
    #[inline]
    pub(super) fn take_turn(&mut self, mesh: &NavMesh, feet: Location, crowd: &Crowd, dt: f32) -> Option<Verdict> {
        let left = self.queueing.left;
        let end = self.end_of_way();
        if std::mem::replace(&mut self.queueing.end, end) != end {
            self.queueing.path_changed();
        }
        let radius = self.settings.radius.max(0.02);
        let approach = self.approach_distance();
        let meets_queue = self.courtesy.is_near_queue || self.queueing.bottleneck().is_some();
        let horizon = left - approach.max(if meets_queue { LONGEST_QUEUE * radius } else { 0.0 });
        let stretch = Stretch { mesh, route: &self.route, feet, radius, left, horizon };
        let queueing = &mut self.queueing;
        let is_same_narrow = queueing.narrow.update(Lanes::One, &stretch);
        if !is_same_narrow {
            queueing.turn = Turn::default();
        }
        let was_at_wide_place = std::mem::take(&mut queueing.is_at_wide_place);
        let to_narrow = queueing.narrow.to_entry(left);
        let mut is_same_wide = true;
        if to_narrow.is_some_and(|to_narrow| to_narrow <= approach) {
            queueing.wide = None;
        } else if self.courtesy.is_in_crowd || was_at_wide_place {
            let wide = queueing.wide.get_or_insert_default();
            is_same_wide = wide.update(Lanes::Few, &stretch);
            // The funnel before a narrow place, and the passage in which its queue stands, belong to that place.
            queueing.is_at_wide_place = wide.to_entry(left).is_some_and(|to_wide| {
                to_narrow.is_none_or(|to_narrow| {
                    to_narrow > to_wide + approach && (to_wide > 0.0 || !self.courtesy.is_near_queue)
                })
            });
        } else if let Some(wide) = &mut queueing.wide
            && wide.survey.is_none_or(|survey| !survey.has_reached(left))
        {
            queueing.wide = None;
        }
        let is_same = if queueing.is_at_wide_place { is_same_wide } else { is_same_narrow };
        if !is_same || queueing.is_at_wide_place != was_at_wide_place {
            return None;
        }
        let to_entry = queueing.to_entry()?;
        let verdict = crowd.turns.verdict(self.crowd_slot.number)?;
        if queueing.is_at_wide_place {
            queueing.turn = Turn::default();
            return Some(verdict);
        }
        let is_near = to_entry <= approach;
        let turn = &mut self.queueing.turn;
        turn.cornered_for = (turn.cornered_for - dt).max(0.0);
        turn.is_granted = is_near && verdict.refused_for.is_none();
        if turn.is_granted {
            turn.held_for += dt;
            if turn.held_for > TIME_TO_START || to_entry < 0.0 {
                turn.waited = 0.0;
            }
        } else if is_near && verdict.is_other_way_moving {
            // An agent that has had a turn waits for the next one like everyone else.
            if turn.held_for > 0.5 {
                turn.waited = 0.0;
            }
            turn.held_for = 0.0;
            turn.waited += dt;
        }
        Some(verdict)
    }
}
