//! A nav agent in a saved game.

use glam::{Vec2, Vec3};
use prowl_base::math::Random;
use serde::{Deserialize, Serialize};

use super::{
    Excursion, Gait, Intent, LongSearch, Mover, NavAgent, NavSettings, NavStatus, OrderId, Place, Queueing, Rest,
    RightOfWay, Route, StuckDetector, Trap, Travel, Wait,
};
use crate::avoid::CrowdPressure;
use crate::crowd::CrowdSlot;
use crate::{Crossing, KeyRing, Location};

/// An agent's order, and all that a game can observe of it but its path. Every later release reads this, so a field
/// keeps its name, and a new field needs a default.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedNavAgent {
    settings: NavSettings,
    mover: Mover,
    keys: KeyRing,
    status: NavStatus,
    order: OrderId,
    intent: SavedIntent,
    goal: Vec3,
    within: f32,
    pace: f32,
    /// Where the goal was when the last path was planned.
    planned_for: Vec3,
    crossing: Option<SavedCrossing>,
    last_position: Option<Vec3>,
    speed: f32,
    desired_velocity: Vec3,
    velocity: Vec3,
    is_held_on_link: bool,
    was_moved_on_link: bool,
    trap: Trap,
}

#[derive(Clone, Default, Serialize, Deserialize)]
enum SavedIntent {
    #[default]
    Reach,
    Follow,
    Wander {
        center: Vec3,
        radius: f32,
        pause: f32,
        rest: f32,
        random: Random,
    },
    Flee {
        threat: Vec3,
        distance: f32,
    },
}

#[derive(Clone, Serialize, Deserialize)]
struct SavedCrossing {
    link: Crossing,
    seconds: f32,
}

/// An agent's path and avoidance state. Only the same rules of simulation read it back, so its layout is free to change
/// with them.
#[derive(Clone, Serialize, Deserialize)]
pub struct PathState {
    route: Route,
    #[serde(default)]
    search: Option<Box<LongSearch>>,
    stuck_detector: StuckDetector,
    feet: Option<Location>,
    mesh_revision: u64,
    #[serde(default)]
    wall_distance: f32,
    preferred_velocity: Vec2,
    pressure: CrowdPressure,
    crowd_slot: CrowdSlot,
    #[serde(default)]
    queueing: Queueing,
    #[serde(default)]
    right_of_way: RightOfWay,
    #[serde(default)]
    place: Option<Place>,
    #[serde(default)]
    excursion: Option<Box<Excursion>>,
    #[serde(default)]
    rest: Option<Rest>,
    #[serde(default)]
    waiting: Option<Wait>,
    #[serde(default)]
    gait: Gait,
    #[serde(default)]
    travel: Option<Box<Travel>>,
    #[serde(default)]
    door_at_hand: Option<u16>,
}

impl NavAgent {
    /// Splits the agent's state into a part that every release can read, and a part that only this release can.
    #[doc(hidden)]
    pub fn save(&self) -> (SavedNavAgent, PathState) {
        // Every field is named, so that a new one cannot be left out by mistake.
        let Self {
            ref settings,
            mover,
            keys,
            door_at_hand,
            status,
            order,
            ref intent,
            goal,
            within,
            pace,
            ref route,
            ref search,
            stuck_detector,
            ref crossing,
            feet,
            revision,
            wall_distance,
            position,
            speed,
            preferred_velocity,
            pressure,
            desired,
            velocity,
            crowd_slot,
            ref queueing,
            ref right_of_way,
            place,
            ref excursion,
            rest,
            waiting,
            is_held_on_link,
            was_moved_on_link,
            gait,
            trap,
            ref travel,
            mesh: _,
            has_refused: _,
        } = *self;
        let intent = match intent.clone() {
            Intent::Reach => SavedIntent::Reach,
            Intent::Follow => SavedIntent::Follow,
            Intent::Wander { center, radius, pause, rest, random } => {
                SavedIntent::Wander { center, radius, pause, rest, random }
            }
            Intent::Flee { threat, distance } => SavedIntent::Flee { threat, distance },
        };
        let agent = SavedNavAgent {
            settings: settings.clone(),
            mover,
            keys,
            status,
            order,
            intent,
            goal,
            within,
            pace,
            planned_for: route.planned_for,
            crossing: crossing.as_deref().map(|&(link, seconds)| SavedCrossing { link, seconds }),
            last_position: position,
            speed,
            desired_velocity: desired,
            is_held_on_link,
            was_moved_on_link,
            velocity,
            trap,
        };
        let path = PathState {
            route: route.clone(),
            search: search.clone(),
            stuck_detector,
            feet,
            mesh_revision: revision,
            wall_distance,
            preferred_velocity,
            pressure,
            crowd_slot,
            queueing: queueing.clone(),
            right_of_way: right_of_way.clone(),
            place,
            excursion: excursion.clone(),
            rest,
            waiting,
            gait,
            travel: travel.clone(),
            door_at_hand,
        };
        (agent, path)
    }

    /// With its path state, the agent continues bit for bit. Without, it keeps its order and its speed, and replans.
    #[doc(hidden)]
    pub fn restore(saved: SavedNavAgent, path: Option<PathState>) -> Self {
        let mut agent = Self {
            settings: saved.settings,
            mover: saved.mover,
            keys: saved.keys,
            status: saved.status,
            order: saved.order,
            intent: match saved.intent {
                SavedIntent::Reach => Intent::Reach,
                SavedIntent::Follow => Intent::Follow,
                SavedIntent::Wander { center, radius, pause, rest, random } => {
                    Intent::Wander { center, radius, pause, rest, random }
                }
                SavedIntent::Flee { threat, distance } => Intent::Flee { threat, distance },
            },
            goal: saved.goal,
            within: saved.within,
            pace: saved.pace,
            crossing: saved.crossing.map(|crossing| Box::new((crossing.link, crossing.seconds))),
            position: saved.last_position,
            speed: saved.speed,
            desired: saved.desired_velocity,
            velocity: saved.velocity,
            is_held_on_link: saved.is_held_on_link,
            was_moved_on_link: saved.was_moved_on_link,
            trap: saved.trap,
            ..Self::default()
        };
        match path {
            Some(path) => {
                agent.route = path.route;
                agent.search = path.search;
                agent.stuck_detector = path.stuck_detector;
                agent.feet = path.feet;
                agent.queueing = path.queueing;
                agent.right_of_way = path.right_of_way;
                agent.place = path.place;
                agent.excursion = path.excursion;
                agent.rest = path.rest;
                agent.waiting = path.waiting;
                agent.gait = path.gait;
                agent.travel = path.travel;
                agent.door_at_hand = path.door_at_hand;
                agent.wall_distance = path.wall_distance;
                agent.revision = path.mesh_revision;
                agent.preferred_velocity = path.preferred_velocity;
                agent.pressure = path.pressure;
                agent.crowd_slot = path.crowd_slot;
            }
            None if agent.destination().is_some() => agent.crowd_slot.request_path(),
            None => {}
        }
        agent.route.planned_for = saved.planned_for;
        agent
    }
}
