//! An agent that plans paths and walks them. This file holds what it is told and what it reports.

mod crossing;
mod headway;
mod intent;
mod route;
mod saved;
mod settings;
mod step;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::avoid::{Body, CrowdPressure};
use super::crowd::CrowdSlot;
use super::{Crossing, DEFAULT_SNAP_RANGE, Location, NavMesh, PathStatus};
use headway::StuckDetector;
use intent::Intent;
use prowl_base::math::{Pose, Random, ground};
use route::Route;
pub use saved::{PathState, SavedNavAgent};
pub use settings::NavSettings;

/// How the latest order stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum NavStatus {
    /// There is no order.
    #[default]
    Idle,
    /// It waits for a path.
    Pending,
    /// It is on its way.
    Moving,
    /// It got there. One that follows or wanders will set off again.
    Arrived,
    /// It is off the mesh, is stuck, or has come as near as it can to a goal that it cannot reach.
    Failed,
}

/// Something that an agent reports. There is at most one in an update.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum NavEvent {
    /// It arrived.
    DestinationReached,
    /// It gave up.
    PathFailed,
    /// It stepped onto an off-mesh link.
    LinkEntered(Crossing),
    /// It is off the link again.
    LinkLeft(Crossing),
}

/// Who changes an agent's position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Mover {
    /// The agent does, and keeps its feet on the mesh.
    #[default]
    Itself,
    /// The game's character controller does, going by [`NavAgent::desired_velocity`].
    Game,
}

/// Names an order, so that whoever gave it can tell whether it still stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct OrderId(u32);

impl OrderId {
    /// The id as 64 bits, for other languages. It is never 0.
    pub fn to_bits(self) -> u64 {
        u64::from(self.0) + 1
    }

    /// The reverse of [`to_bits`](Self::to_bits). Returns `None` for 0, and for bits that no id has.
    pub fn from_bits(bits: u64) -> Option<Self> {
        u32::try_from(bits.checked_sub(1)?).ok().map(Self)
    }
}

/// Walks a [`Pose`] to a goal. Use [`update`](Self::update) for one that is alone, and a [`Crowd`](super::Crowd) for many.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NavAgent {
    /// May be changed at any time. A new filter counts from the next plan.
    pub settings: NavSettings,
    /// May be changed at any time.
    pub mover: Mover,
    status: NavStatus,
    order: OrderId,
    intent: Intent,
    goal: Vec3,
    within: f32,
    /// The share of its speed that this order asks for.
    pace: f32,
    route: Route,
    headway: StuckDetector,
    /// The link that it is on, and the seconds that it has been.
    crossing: Option<(Crossing, f32)>,
    feet: Option<Location>,
    /// That of the mesh which `feet` is on.
    revision: u64,
    /// Where the last update left it, or saw it.
    position: Option<Vec3>,
    /// The speed that it has worked up to. Others may keep it from reaching that.
    speed: f32,
    /// The velocity that it would have if it were alone.
    wish: Vec2,
    strain: CrowdPressure,
    desired: Vec3,
    velocity: Vec3,
    pub(super) seat: CrowdSlot,
    /// A number that is not finite has been refused. The world warns of that when a game's node returns.
    #[serde(skip)]
    #[doc(hidden)]
    pub has_refused: bool,
}

impl NavAgent {
    /// An agent with no order.
    pub fn new(settings: NavSettings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// Orders it to a point. It arrives `within` that many metres of walking, or its stopping distance if that is
    /// more. Where others stand on the point, it arrives as near as it can get.
    ///
    /// This order and the others fail at once if they hold a number that is not finite.
    pub fn go_to(&mut self, goal: Vec3, within: f32) -> OrderId {
        self.begin(Intent::Reach, goal, within)
    }

    /// Like [`go_to`](Self::go_to), but it sets off again whenever [`move_goal`](Self::move_goal) takes the goal away.
    pub fn follow(&mut self, target: Vec3, within: f32) -> OrderId {
        self.begin(Intent::Follow, target, within)
    }

    /// Orders it to one random point after another within `radius` of `centre`, pausing for about `pause` seconds at each.
    pub fn wander(&mut self, centre: Vec3, radius: f32, pause: f32, seed: u64) -> OrderId {
        let intent = Intent::Wander { centre, radius, pause, rest: 0.0, random: Random::new(seed, 0) };
        self.begin(intent, if (radius + pause).is_finite() { centre } else { Vec3::NAN }, 0.0)
    }

    /// Orders it to get `distance` metres from a threat, which [`move_goal`](Self::move_goal) may move. It fails if it
    /// is cornered.
    pub fn flee(&mut self, threat: Vec3, distance: f32) -> OrderId {
        self.begin(Intent::Flee { threat, distance }, if distance.is_finite() { threat } else { Vec3::NAN }, 0.0)
    }

    fn begin(&mut self, intent: Intent, goal: Vec3, within: f32) -> OrderId {
        // One that orders again and again must not lose its place in the queue for paths.
        let waited = self.seat.waited;
        self.stop();
        if goal.is_finite() && within.is_finite() {
            (self.intent, self.goal, self.within, self.pace, self.seat.waited) = (intent, goal, within, 1.0, waited);
            self.set_off();
        } else {
            self.status = NavStatus::Failed;
            self.has_refused = true;
        }
        self.order
    }

    fn set_off(&mut self) {
        (self.status, self.headway) = (NavStatus::Pending, StuckDetector::default());
        self.seat.ask_for_path();
    }

    /// Makes the present order slower or faster than the agent's speed, by a factor. One that is not finite is ignored.
    pub fn set_pace(&mut self, factor: f32) {
        if factor.is_finite() {
            self.pace = factor.max(0.0);
        } else {
            self.has_refused = true;
        }
    }

    /// Moves what the present order goes to, follows or flees. The path follows at the re-path interval.
    pub fn move_goal(&mut self, point: Vec3) {
        match &mut self.intent {
            _ if !point.is_finite() => self.has_refused = true,
            Intent::Reach | Intent::Follow => self.goal = point,
            Intent::Flee { threat, .. } => *threat = point,
            Intent::Wander { .. } => {}
        }
    }

    /// Ends the present order, whoever gave it. An agent on a link gets to the end of it first.
    pub fn stop(&mut self) {
        self.order.0 = self.order.0.wrapping_add(1);
        self.intent = Intent::Reach;
        self.halt(NavStatus::Idle);
    }

    fn halt(&mut self, status: NavStatus) {
        (self.status, self.seat.waited, self.wish, self.desired) = (status, None, Vec2::ZERO, Vec3::ZERO);
        self.route.clear();
    }

    /// Ends the present order and puts its feet on the mesh near a point. False, and nothing changes, if there is no mesh
    /// near that.
    pub fn warp(&mut self, mesh: Option<&NavMesh>, pose: &mut Pose, point: Vec3) -> bool {
        self.has_refused |= !point.is_finite();
        let snapped = |mesh: &NavMesh| Some(mesh.closest_point(point, DEFAULT_SNAP_RANGE).ok()??.position);
        let Some(feet) = mesh.map_or(point.is_finite().then_some(point), snapped) else { return false };
        self.stop();
        (self.position, self.feet, self.velocity, self.speed) = (None, None, Vec3::ZERO, 0.0);
        pose.position = feet + Vec3::Y * self.settings.effective_feet_offset();
        true
    }

    /// Stands it still if an update with settings that were not finite has spread such numbers.
    #[doc(hidden)]
    pub fn recover_from_bad_settings(&mut self) {
        let motion = self.desired + self.velocity + self.position.unwrap_or_default() + self.wish.extend(self.speed);
        if !motion.is_finite() {
            let settings = std::mem::take(&mut self.settings);
            *self = Self { mover: self.mover, order: self.order, ..Self::new(settings) };
            self.stop();
        }
    }

    /// The latest order. Giving another, or stopping, changes it.
    pub fn order(&self) -> OrderId {
        self.order
    }

    /// How the latest order stands.
    pub fn status(&self) -> NavStatus {
        self.status
    }

    /// Metres a second on the ground plane, over the last update.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// The velocity that it asks for, having allowed for others. It is zero once it has arrived or given up.
    pub fn desired_velocity(&self) -> Vec3 {
        self.desired
    }

    /// Where it is going, while it is.
    pub fn destination(&self) -> Option<Vec3> {
        matches!(self.status, NavStatus::Pending | NavStatus::Moving).then_some(self.goal)
    }

    /// Where its latest order led, even if that is over.
    #[doc(hidden)]
    pub fn last_goal(&self) -> Vec3 {
        self.goal
    }

    #[doc(hidden)]
    pub fn top_speed(&self) -> f32 {
        self.settings.speed * self.pace
    }

    /// Whether it has a path to walk.
    pub fn has_path(&self) -> bool {
        self.route.path.status() != PathStatus::None
    }

    /// Whether its path ends short of the goal.
    pub fn is_path_partial(&self) -> bool {
        self.route.path.status() == PathStatus::Partial
    }

    /// The link that it is on.
    pub fn crossing(&self) -> Option<Crossing> {
        self.crossing.map(|(crossing, _)| crossing)
    }

    /// The corners that are still ahead.
    pub fn remaining_corners(&self) -> impl Iterator<Item = Vec3> + Clone + '_ {
        self.route.corners_ahead()
    }

    /// Metres along the path from `position` to its end, as seen from above.
    pub fn remaining_distance(&self, position: Vec3) -> f32 {
        self.route.remaining(position)
    }

    /// Where its feet are when it has this pose.
    pub fn feet_of(&self, pose: &Pose) -> Vec3 {
        pose.position - Vec3::Y * self.settings.effective_feet_offset()
    }

    /// What others see of it.
    pub(super) fn body(&self, pose: &Pose) -> Body {
        let feet = self.feet_of(pose);
        let is_walking = self.status == NavStatus::Moving && self.crossing.is_none();
        Body {
            at: ground(feet),
            floor: feet.y,
            height: self.settings.height(),
            radius: self.settings.radius,
            velocity: ground(self.velocity),
            wish: self.wish,
            weight: (is_walking && self.settings.avoidance).then_some(self.settings.avoidance_weight.max(1e-3)),
            lean: self.strain.lean,
            is_impatient: self.headway.is_impatient(),
            press: self.strain.pushed + if is_walking { self.wish * self.headway.frustration() } else { Vec2::ZERO },
            waited: self.seat.waited.unwrap_or(0),
            settled_for: (self.status == NavStatus::Arrived).then_some(self.goal),
        }
    }
}
