//! An agent's side of taking turns: finding the next bottleneck, and asking for the turn in it.

use glam::{Vec2, Vec3};
use prowl_base::math::ground;
use serde::{Deserialize, Serialize};

use super::NavAgent;
use super::turn::{Situation, TIME_TO_START, Turn};
use crate::traffic::{
    Bottleneck, CLEAR_OF_GATE, Claim, Gate, LinkPlace, LinkUse, Lookout, Request, Stretch, Verdict, Width,
};
use crate::{Crossing, Crowd, Location, NavMesh};

// Lengths are in agent radii.

/// Those who wait stay this far from the entry.
pub(super) const WAITING_DISTANCE: f32 = 4.0;
/// An agent that is nearer to the entry than this has left the queue.
const MOUTH_DISTANCE: f32 = 3.0;
/// A queue may be this long, so an agent that meets one looks this far for its cause.
const LONGEST_QUEUE: f32 = 80.0;

/// The first of a queue may need this many seconds to get past others, before it makes progress toward the mouth.
const TIME_TO_REACH_MOUTH: f32 = 2.0;
/// A file that has stood for this many seconds breaks up.
const LONGEST_HALT_IN_FILE: f32 = 3.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Queueing {
    /// The next place with one lane.
    narrow: Lookout,
    /// The next place with a few lanes. The agent looks for one only in a crowd, and if there is no narrow one.
    wide: Option<Box<Lookout>>,
    pub is_at_wide_place: bool,
    /// The meters to the end of the path, at the last update.
    pub left: f32,
    /// Where the path ended when it was surveyed. The end moves with a goal that is near.
    end: Vec3,
    pub is_waiting: bool,
    /// Where the agent last came out of a door or a passage.
    pub last_exit: Option<Vec2>,
    turn: Turn,
    pub link: Option<LinkUse>,
    /// The seconds for which the agent has waited for a link's far end to be clear, or has paused on the link.
    pub link_delay: f32,
}

impl Queueing {
    pub fn path_changed(&mut self) {
        self.narrow.survey = None;
        if let Some(wide) = &mut self.wide {
            wide.survey = None;
        }
    }

    #[inline]
    pub fn prefetch(&self) {
        if let Some(wide) = &self.wide {
            prowl_base::prefetch::prefetch(&**wide);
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

    /// Whether the survey has found walls beside the path, here or ahead.
    #[inline]
    pub fn is_near_walls(&self) -> bool {
        self.narrow.bottleneck.is_some()
            || self.narrow.survey.is_some_and(|survey| survey.has_seen_wall_after(self.left))
    }

    pub fn has_turn(&self) -> bool {
        self.narrow.bottleneck.is_some() && self.turn.is_granted()
    }

    /// Whether the agent is in a place with one lane.
    pub fn is_inside(&self) -> bool {
        self.narrow.to_entry(self.left).is_some_and(|to_entry| to_entry <= 0.0)
    }

    /// Whether the agent walks through such a place in single file. If a file has stood for long, its members may be
    /// waiting for each other in a circle, at a crossing.
    #[inline]
    pub fn is_in_file(&self) -> bool {
        self.has_turn() && self.is_inside() && self.turn.stalled_for() < LONGEST_HALT_IN_FILE
    }

    /// For an agent that walks off its path, and so may not get nearer to the path's end as it leaves a narrow place.
    pub fn leave_behind(&mut self, here: Vec2, radius: f32) {
        let is_clear = self.last_exit.is_some_and(|exit| exit.distance(here) > CLEAR_OF_GATE * radius);
        if is_clear && self.is_inside() {
            self.narrow = Lookout::default();
        }
    }

    /// Whether the path ends in that place.
    pub fn ends_inside(&self, radius: f32) -> bool {
        self.narrow.bottleneck.as_ref().is_some_and(|bottleneck| bottleneck.exit_left < radius)
    }

    pub fn is_near_mouth(&self, radius: f32) -> bool {
        self.to_entry().is_some_and(|to_entry| to_entry < MOUTH_DISTANCE * radius)
    }

    pub fn has_claimed_way_out(&self) -> bool {
        self.turn.is_cornered()
    }

    pub fn has_claimed_way_out_in_vain(&self) -> bool {
        self.turn.is_cornered() && !self.turn.has_just_claimed()
    }

    /// For an agent that waits for a door to open. It must not lose its turn for that.
    pub fn excuse_halt(&mut self) {
        self.turn.excuse_halt();
    }

    pub fn claim_way_out(&mut self) {
        self.turn.claim_way_out();
    }

    /// An agent holds its link until it has landed, whatever becomes of its order.
    pub fn hold_link(&mut self, mesh: &NavMesh, crossing: &Crossing, place: LinkPlace) {
        let alone = Bottleneck::of_link(mesh, crossing, 0.0);
        self.link = Some(LinkUse { key: alone.gates[0].key, place });
        self.is_at_wide_place = false;
        if self.narrow.bottleneck.is_none() {
            self.left = alone.entry_left;
            self.narrow = Lookout { bottleneck: Some(Box::new(alone)), ..Lookout::default() };
        }
        self.turn = Turn::granted();
    }

    /// Returns false if the bottleneck is another than at the last update.
    #[inline]
    fn look_ahead(&mut self, stretch: &Stretch, is_in_crowd: bool) -> bool {
        let has_exit_ahead = self.to_exit() > Some(0.0) && !self.ends_inside(stretch.radius);
        if has_exit_ahead && self.narrow.to_entry(self.left) < Some(stretch.radius) {
            self.last_exit = Some(ground(stretch.feet.position));
        }
        let is_same_narrow = self.narrow.update(Width::OneLane, stretch);
        if !is_same_narrow {
            self.turn = Turn::default();
        }
        let was_at_wide_place = std::mem::take(&mut self.is_at_wide_place);
        if self.narrow.bottleneck.is_some() {
            self.wide = None;
            return is_same_narrow;
        }
        if is_in_crowd || was_at_wide_place {
            let wide = self.wide.get_or_insert_default();
            let is_same_wide = wide.update(Width::FewLanes, stretch);
            self.is_at_wide_place = wide.bottleneck.is_some();
            return is_same_wide && was_at_wide_place;
        }
        let is_overtaken = |wide: &Lookout| wide.survey.is_none_or(|survey| !survey.has_reached(stretch.left));
        if self.wide.as_deref().is_some_and(is_overtaken) {
            self.wide = None;
        }
        false
    }
}

impl NavAgent {
    /// The distance from the entry at which the agent needs to know whether it has the turn.
    fn approach_distance(&self) -> f32 {
        let speed = self.top_speed();
        let braking = speed * speed / (2.0 * self.settings.acceleration.max(0.1));
        (WAITING_DISTANCE + 2.0) * self.settings.radius + braking + 0.7 * speed
    }

    fn time_to_walk_through(&self, bottleneck: &Bottleneck) -> f32 {
        (bottleneck.entry_left - bottleneck.exit_left) / self.top_speed().max(0.1)
    }

    fn claim(&self, bottleneck: &Bottleneck, is_stalled_for_long: bool) -> Claim {
        let Queueing { left, turn, .. } = &self.queueing;
        let to_entry = left - bottleneck.entry_left;
        let is_overdue = turn.is_overdue(self.time_to_walk_through(bottleneck));
        if self.queueing.is_at_wide_place {
            Claim::Sharing
        } else if self.crossing.is_some() {
            Claim::OnLink
        } else if turn.is_cornered() {
            Claim::Cornered
        } else if is_stalled_for_long {
            if is_overdue { Claim::Overdue } else { Claim::Stalled }
        } else if turn.is_granted() && self.queueing.is_near_mouth(self.settings.radius) {
            Claim::Committed
        } else if to_entry <= 0.0 {
            Claim::Inside
        } else if to_entry > self.approach_distance() {
            Claim::Distant
        } else if turn.is_starting() {
            Claim::Starting
        } else if is_overdue {
            Claim::Overdue
        } else if turn.is_granted() {
            Claim::Granted
        } else {
            Claim::Arriving
        }
    }

    /// The request, the gates that the agent has not yet passed, and the bottleneck after this one. `at` is where the
    /// agent stands.
    pub(crate) fn request_for_turn(&self, at: Vec2) -> Option<(Request, &[Gate], Option<&Bottleneck>)> {
        let Queueing { left, turn, narrow, .. } = &self.queueing;
        let bottleneck = self.queueing.bottleneck()?;
        let radius = self.settings.radius;
        let speed = self.top_speed().max(0.1);
        let to_entry = left - bottleneck.entry_left;
        // An agent that starts from a standstill needs this long to show progress.
        let time_to_start = (2.0 * radius / speed).max((2.0 * radius / self.settings.acceleration.max(0.1)).sqrt());
        let stalled_for = turn.stalled_for() - time_to_start;
        // The farther it would have to back out, the longer it keeps the turn.
        let claim = self.claim(
            bottleneck,
            stalled_for
                > if self.queueing.is_near_mouth(radius) {
                    turn.depth().max(-to_entry) / speed
                } else {
                    TIME_TO_REACH_MOUTH
                },
        );
        let tiebreak = match claim {
            Claim::Cornered => -turn.cornered_for(),
            // Whoever is nearer to its exit would have farther to back out.
            Claim::OnLink | Claim::Stalled | Claim::Committed | Claim::Inside => left - bottleneck.exit_left,
            Claim::Starting | Claim::Overdue | Claim::Granted | Claim::Arriving | Claim::Distant | Claim::Sharing => {
                // Two that have waited equally long must not take the turn from each other on every frame.
                to_entry - 10.0 * (turn.waited() + if turn.is_granted() { TIME_TO_START } else { 0.0 })
            }
        };
        let passed = bottleneck.gates.partition_point(|gate| gate.left - CLEAR_OF_GATE * radius > *left);
        let request = Request {
            agent: self.crowd_slot.number,
            claim,
            tiebreak,
            to_entry,
            inward: bottleneck.inward,
            bearing: (at - ground(bottleneck.entry)).normalize_or_zero(),
            gates_at_mouth: bottleneck.gates_at_mouth.min(bottleneck.gates.len()).saturating_sub(passed),
            had_turn: turn.is_granted(),
            has_waited_long: turn.has_waited_long(),
            has_new_turn: turn.is_new(),
            is_held_up: turn.is_refused() || self.queueing.is_waiting || self.right_of_way.is_making_way,
            is_stalled: stalled_for > 0.1 && to_entry < 0.0,
            waited: turn.waited(),
            queued_for: turn.queued_for(),
            // In a corridor, nobody could pass it.
            may_defer: turn.may_defer() && !self.right_of_way.is_in_corridor(),
            room_beyond: narrow.onward.as_ref().map_or(0.0, |onward| onward.room),
        };
        Some((request, &bottleneck.gates[passed..], narrow.onward.as_ref().map(|onward| &onward.bottleneck)))
    }

    /// Finds the next bottleneck, and returns this frame's verdict on it.
    #[inline]
    pub(super) fn take_turn(&mut self, mesh: &NavMesh, feet: Location, crowd: &Crowd, dt: f32) -> Option<Verdict> {
        let end = self.end_of_way();
        if std::mem::replace(&mut self.queueing.end, end) != end {
            self.queueing.path_changed();
        }
        let left = self.queueing.left;
        let radius = self.settings.radius.max(0.02);
        let approach = self.approach_distance();
        let meets_queue = self.right_of_way.is_near_queue || self.queueing.bottleneck().is_some();
        let horizon = left - approach.max(if meets_queue { LONGEST_QUEUE * radius } else { 0.0 });
        let route = &self.route;
        let stretch = Stretch {
            mesh,
            path: &route.path,
            forbidden: self.path_barriers(),
            // All on one navmesh must agree on which places have one lane.
            radius: radius.max(crowd.bodies.largest_radius.min(self.wall_distance)),
            feet,
            next_corner: route.next,
            left,
            horizon,
        };
        let is_same = self.queueing.look_ahead(&stretch, self.right_of_way.is_in_crowd);
        if !is_same {
            return None;
        }

        let time_to_walk_through = self.time_to_walk_through(self.queueing.bottleneck()?);
        let queueing = &mut self.queueing;
        let to_entry = queueing.to_entry()?;
        let mut verdict = crowd.turns.verdict(self.crowd_slot.number)?;
        // An agent that is out already must get clear of the exit, whoever has the turn.
        if queueing.to_exit().is_some_and(|to_exit| to_exit < 0.0) {
            verdict.is_late = verdict.refusal.take().is_some();
        }
        if !queueing.is_at_wide_place {
            let is_first = verdict.refusal.is_none() && verdict.ahead.is_none();
            let must_move = is_first || queueing.is_near_mouth(radius);
            let advance = ground(self.velocity).dot(self.right_of_way.heading) * dt;
            queueing.turn.track_depth(to_entry, advance, radius);
            queueing.turn.track_progress(ground(feet.position), self.right_of_way.heading, radius, must_move, dt);
            let is_bottleneck_free = verdict
                .refusal
                .and_then(|refusal| crowd.turns.verdict(refusal.agent))
                .is_none_or(|theirs| theirs.ahead.is_none());
            let situation = Situation {
                is_near: to_entry <= approach,
                is_well_inside: to_entry < -WAITING_DISTANCE * radius,
                is_bottleneck_free,
                time_to_walk_through,
            };
            queueing.turn.update(&verdict, situation, dt);
        }
        Some(verdict)
    }
}
