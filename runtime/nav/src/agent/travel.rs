//! What an agent does beyond the loaded tiles: it travels on the coarse graph, or is dormant.
//!
//! A path to a far goal is exact at its start and coarse after that. The agent plans only the start again as it goes.
//! It searches the whole level again only if something has come in its way, or if the goal has moved far.

use glam::{Vec2, Vec3};
use prowl_base::math::{from_ground, ground};
use serde::{Deserialize, Serialize};

use super::arrival::GAME_TOLERANCE;
use super::footing::{Footing, Trap};
use super::idle::Place;
use super::route::Route;
use super::step::ROUNDING;
use super::stuck_detector::StuckDetector;
use super::{Mover, NavAgent, NavEvent};
use crate::coarse::Refine;
use crate::mesh::flat;
use crate::query::{Ending, LevelSearch, WayOut, nearest_on_segment};
use crate::{Filter, KeyRing, Location, NavMesh, PathStatus, Query, TilePosition};

/// An agent leaves the loaded tiles this many meters before their border, which is a wall to it.
const LEAVING_DISTANCE: f32 = 1.0;
/// The seconds between checks of the coarse part of a path.
const CHECK_INTERVAL: f32 = 0.5;
/// The seconds between searches for a way to a goal that could not be reached.
const RETRY_INTERVAL: f32 = 10.0;
/// An agent that is as close to such a goal as it can get waits this many seconds before it searches for it again. That
/// search may visit the whole level, and a brain may repeat a failed order in every tick.
const DEAD_END_PAUSE: f32 = 2.0;
/// The next coarse part of a path is made exact when it is within this many tile widths.
const REFINING_DISTANCE: f32 = 1.5;
/// A route is kept until its goal has moved by this share of the distance that is left.
const GOAL_DRIFT: f32 = 0.1;
/// While it waits for a new route, an agent stops if its old one is blocked within this many tile widths.
const STOPPING_DISTANCE: f32 = 2.0;

/// An agent has this only while its path has a coarse part, or while its ground is not loaded.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Travel {
    is_off_tiles: bool,
    /// The goal of the last search through the whole level, and the seconds since then.
    searched_for: Vec3,
    since_search: f32,
    since_check: f32,
    /// Where that search started, if it found no way from there that leads closer to the goal.
    dead_end: Option<Vec3>,
    /// The obstacles and areas that the path crossed when it was planned.
    known_volumes: Vec<u64>,
    /// The tiles that were loaded when the path was planned through them, and that still are.
    loaded_tiles: Vec<TilePosition>,
}

impl Travel {
    /// Whether the path has lost its floor in a tile that has been unloaded since the last call.
    fn has_lost_floor(&mut self, mesh: &NavMesh, route: &Route) -> bool {
        let gone = Vec::from_iter(self.loaded_tiles.extract_if(.., |position| mesh.tile_at(*position).is_none()));
        gone.into_iter().any(|position| !mesh.has_coarse_floor_under(&route.path, route.next, position))
    }

    fn has_new_volume_along(&self, mesh: &NavMesh, points: &[Location]) -> bool {
        mesh.volumes_along(points).iter().any(|volume| self.known_volumes.binary_search(volume).is_err())
    }
}

/// What an agent must know of a route that comes from the coarse graph.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct CoarsePlan {
    /// Whether only its start is new.
    is_renewal: bool,
    /// The obstacles and areas that it crosses, on the navmesh that it was planned on.
    known_volumes: Vec<u64>,
    loaded_tiles: Vec<TilePosition>,
}

impl Route {
    /// Begins to follow the path that a search for `goal` has written. Returns `None` if it is within the loaded tiles.
    pub fn begin_after(&mut self, ending: Ending, query: &Query, filter: &Filter, goal: Vec3) -> Option<CoarsePlan> {
        match ending {
            Ending::Exact(trip) => {
                self.begin(query, filter, &trip, goal);
                return None;
            }
            Ending::Coarse(place) => self.set_goal(goal, place),
            Ending::Renewed => {}
        }
        self.start_following(query);
        let known_volumes = query.mesh.volumes_along(&self.path.points);
        let loaded_tiles = query.mesh.loaded_tiles_along(&self.path);
        Some(CoarsePlan { is_renewal: matches!(ending, Ending::Renewed), known_volumes, loaded_tiles })
    }
}

impl NavAgent {
    /// Whether the agent's ground is not loaded, and it has nowhere to go. It stays where it is, and costs almost
    /// nothing.
    pub fn is_dormant(&self) -> bool {
        self.is_off_tiles() && self.destination().is_none()
    }

    /// Whether the agent's ground is not loaded, and it follows its order on the navmesh's coarse graph. It does not
    /// avoid other agents there.
    pub fn is_on_coarse_graph(&self) -> bool {
        self.is_off_tiles() && self.destination().is_some()
    }

    /// How many of the [remaining corners](Self::remaining_corners) come before the coarse part of the path.
    pub fn exact_corners_left(&self) -> usize {
        self.route.path.points.iter().skip(self.route.next).take_while(|corner| !corner.is_coarse()).count()
    }

    #[inline]
    pub(super) fn is_off_tiles(&self) -> bool {
        self.travel.as_ref().is_some_and(|travel| travel.is_off_tiles)
    }

    /// Takes the agent off the loaded tiles, or puts it back on them. Returns whether it is off them now.
    pub(super) fn change_ground(&mut self, mesh: &NavMesh, here: Vec3, was_moved: bool) -> bool {
        let has_floor = !was_moved && self.feet.is_some_and(|feet| mesh.is_valid(&feet));
        let is_off = (!has_floor && mesh.is_unloaded(here)) || (self.travel.is_some() && self.is_leaving(mesh, here));
        if is_off && was_moved && self.mover == Mover::Itself {
            self.route.clear();
            self.search = None;
        }
        if is_off == self.is_off_tiles() {
            return is_off;
        }
        let travel =
            self.travel.get_or_insert_with(|| Box::new(Travel { searched_for: self.goal, ..Travel::default() }));
        travel.is_off_tiles = is_off;
        self.stuck_detector = StuckDetector::default();
        self.route.has_strayed = true;
        self.feet = None;
        if is_off {
            self.leave_traffic();
            self.trap = Trap::Free;
            return true;
        }
        if self.destination().is_some() {
            self.crowd_slot.request_path();
        } else {
            self.travel = None;
        }
        if !was_moved && self.mover == Mover::Itself {
            self.feet = self.query(mesh).coarse_footing(here).filter(|feet| !feet.is_coarse());
        }
        if self.destination().is_none() {
            // Agents pass through each other on the coarse graph, so several may have stopped at one point.
            self.place = self.feet.map(|feet| Place::after_shove(feet.position));
        }
        false
    }

    /// What an agent stands on where its tile is not loaded. Before it plans a path, it leaves any obstacle that covers it.
    pub(super) fn find_coarse_footing<'a>(&mut self, mesh: &NavMesh, here: Vec3) -> Option<Footing<'a>> {
        let trap = std::mem::take(&mut self.trap);
        if self.has_path() || (self.destination().is_none() && trap == Trap::Free) {
            return Some(Footing::Open(here));
        }
        match mesh.coarse_way_out(here) {
            WayOut::NotCovered => Some(Footing::Open(here)),
            WayOut::Exit(exit) => Some(Footing::Open(exit.position)),
            WayOut::Trapped => {
                self.trap = trap.again();
                None
            }
        }
    }

    /// Like [`slide_by`](Self::slide_by), for a move that may start or end where no tile is loaded.
    pub(super) fn slide_across_level(&mut self, mesh: Option<&NavMesh>, footing: Footing, by: Vec2) -> Vec3 {
        let goal = footing.position() + from_ground(by);
        let Some(mesh) = mesh.filter(|mesh| self.is_off_tiles() || mesh.is_unloaded(goal)) else {
            return self.slide_by(footing, by);
        };
        let Some(feet) = self.query(mesh).with_keys(KeyRing::STEP).coarse_slide(&footing.location(), goal) else {
            return self.slide_by(footing, by);
        };
        self.feet = if feet.is_coarse() { None } else { Some(feet) };
        feet.position
    }

    /// Whether the path leaves the loaded tiles just ahead.
    fn is_leaving(&self, mesh: &NavMesh, here: Vec3) -> bool {
        let path = &self.route.path;
        let mut meters = 0.0;
        let mut at = here;
        for (corner, point) in path.points.iter().enumerate().skip(self.route.next) {
            if point.is_coarse() && mesh.is_leg_unloaded(path, corner) {
                return true;
            }
            meters += point.position.distance(at);
            at = point.position;
            if meters > LEAVING_DISTANCE.max(2.0 * self.settings.radius) {
                break;
            }
        }
        false
    }

    /// Asks for a path if the coarse part of the present one has come near, or is out of date.
    pub(super) fn watch_route(&mut self, mesh: &NavMesh, here: Vec3, dt: f32) {
        let Some(travel) = &mut self.travel else { return };
        travel.since_search += dt;
        travel.since_check += dt;
        let is_due = travel.since_check >= CHECK_INTERVAL;
        if is_due {
            travel.since_check = 0.0;
            // Nothing else stops an agent on the coarse graph, and a search can take seconds.
            if travel.has_lost_floor(mesh, &self.route) || (travel.is_off_tiles && self.is_blocked_just_ahead(mesh)) {
                self.route.clear();
            }
        }
        let needs_path = !self.has_path()
            || (is_due && (self.can_refine(mesh, here) || self.needs_search(&self.query(mesh), here, self.goal)));
        if needs_path {
            self.crowd_slot.request_path();
        }
    }

    /// The next search would otherwise keep the end of a coarse route.
    pub(super) fn forget_coarse_route(&mut self) {
        if let Some(travel) = &mut self.travel {
            travel.dead_end = None;
            self.route.clear();
        }
    }

    fn can_refine(&self, mesh: &NavMesh, here: Vec3) -> bool {
        let path = &self.route.path;
        let corner = self.route.next + self.exact_corners_left();
        let Some(start) = path.points.get(corner.wrapping_sub(1)) else { return false };
        let is_near = ground(start.position - here).length() < REFINING_DISTANCE * mesh.tile_width();
        !self.is_off_tiles() && is_near && path.is_coarse_at(corner) && !mesh.is_leg_unloaded(path, corner)
    }

    /// Whether the whole route must be searched for again.
    fn needs_search(&self, query: &Query, here: Vec3, goal: Vec3) -> bool {
        let mesh = query.mesh;
        let Some(travel) = &self.travel else { return true };
        let path = &self.route.path;
        let next = self.route.next;
        let Some(ahead) = path.points.get(next.saturating_sub(1)..) else { return true };
        let mut links = path.crossings().iter().filter(|&&(corner, _)| corner >= next);
        let drift = (GOAL_DRIFT * (self.route.remaining(here) - 2.0 * mesh.tile_width())).max(0.0);
        goal.distance(travel.searched_for) > drift.max(self.settings.radius)
            || (path.status() != PathStatus::Complete && travel.since_search > RETRY_INTERVAL)
            || links.any(|(_, crossing)| !mesh.has_coarse_link(crossing))
            || travel.has_new_volume_along(mesh, ahead)
            || self.route.locks.as_ref().is_some_and(|locks| locks.has_changed)
            || !query.agrees_with_tiles(path, next)
    }

    fn is_blocked_just_ahead(&self, mesh: &NavMesh) -> bool {
        let Some(travel) = &self.travel else { return false };
        let Some(ahead @ [_, next, ..]) = self.route.path.points.get(self.route.next.saturating_sub(1)..) else {
            return false;
        };
        let is_near =
            |point: &&Location| point.position.distance(next.position) < STOPPING_DISTANCE * mesh.tile_width();
        let legs = ahead[1..ahead.len() - 1].iter().take_while(is_near).count() + 1;
        travel.has_new_volume_along(mesh, &ahead[..=legs])
    }

    /// Whether the agent has no floor to slide on, and is so far from its path that a wall may be between them.
    pub(super) fn is_off_coarse_route(&self, here: Vec3) -> bool {
        let Some([from, to, ..]) = self.route.path.points.get(self.route.next.saturating_sub(1)..) else {
            return false;
        };
        let [from, to, here] = [from.position, to.position, here].map(flat);
        self.is_off_tiles() && nearest_on_segment(from, to, here).distance(here) > f64::from(self.settings.radius)
    }

    /// The search for the agent's next path. It keeps the end of a coarse route that is still good.
    pub(super) fn search_from(&self, query: &Query, feet: Location, goal: Vec3) -> LevelSearch {
        let mut search = LevelSearch::new(feet, goal, Refine::Start);
        if self.travel.is_some() && self.route.path.has_coarse_part() && !self.needs_search(query, feet.position, goal)
        {
            search.keep(query, &self.route.path, self.route.next);
        }
        search
    }

    pub(super) fn is_pausing_at_dead_end(&self, query: &Query, feet: &Location) -> bool {
        self.travel.as_ref().is_some_and(|travel| {
            travel.since_search < DEAD_END_PAUSE
                && travel.searched_for.distance(self.goal) < 1.0
                && travel.dead_end.is_some_and(|end| end.distance(feet.position) < 2.0)
                && query.has_unloaded_end(feet, self.goal)
        })
    }

    /// Notes how the agent's new route to `goal` was planned.
    pub(super) fn note_plan(&mut self, plan: Option<CoarsePlan>, goal: Vec3) {
        let Some(CoarsePlan { is_renewal, known_volumes, loaded_tiles }) = plan else {
            // The agent's ground may have gone during a long search.
            self.travel.take_if(|travel| !travel.is_off_tiles);
            return;
        };
        let travel = self.travel.get_or_insert_default();
        travel.known_volumes = known_volumes;
        let earlier_tiles = std::mem::replace(&mut travel.loaded_tiles, loaded_tiles);
        if is_renewal {
            travel.loaded_tiles.extend(earlier_tiles);
            travel.loaded_tiles.sort_unstable();
            travel.loaded_tiles.dedup();
        } else {
            travel.searched_for = goal;
            travel.since_search = 0.0;
            let is_partial = self.route.path.status() == PathStatus::Partial;
            let start = self.route.path.points.first().map(|start| start.position);
            travel.dead_end = start.filter(|&start| is_partial && self.route.remaining(start) < 1.0);
        }
    }

    /// Moves along the path with no floor to slide on. Returns the new position of the feet, and any event.
    pub(super) fn travel_on(&mut self, mesh: &NavMesh, here: Vec3, dt: f32) -> (Vec3, Option<NavEvent>) {
        let is_moved_by_game = self.mover == Mover::Game;
        let reach = if is_moved_by_game { self.settings.radius.max(0.1) } else { ROUNDING };
        while let Some(corner) = self.route.next_corner()
            && ground(corner.position - here).length() <= reach
        {
            if let Some(crossing) = self.route.link_at_next() {
                if !mesh.has_coarse_link(&crossing) {
                    self.route.clear();
                    return (here, None);
                }
                self.route.pass_corner();
                // Its path would begin on this side of the link.
                self.search = None;
                self.crossing = Some(Box::new((crossing, 0.0)));
                return (here, Some(NavEvent::LinkEntered(crossing)));
            }
            if !self.route.pass_corner() {
                break;
            }
        }

        let heading = self.route.next_corner().map_or(Vec2::ZERO, |it| ground(it.position - here).normalize_or_zero());
        let mut distance_left = self.coarse_distance_left(here);
        let door = self.door_ahead(mesh, here, distance_left, dt);
        if door.is_some() {
            distance_left = self.route.remaining(here);
        }
        let mut stride = self.choose_stride(Footing::Open(here), from_ground(heading), distance_left, dt);
        if let Some(door) = door {
            stride = self.approach_door(mesh, door, stride, dt);
        }
        self.preferred_velocity = heading * (stride / dt);
        self.desired = from_ground(self.preferred_velocity);
        let feet = if is_moved_by_game { here } else { self.stride_along(mesh, here, stride) };
        self.queueing.left = self.route.remaining(feet);
        let tolerance = if is_moved_by_game { GAME_TOLERANCE } else { ROUNDING };
        if door.is_some() || self.coarse_distance_left(feet) > tolerance {
            return (feet, None);
        }
        (feet, self.reach_end(Footing::Open(feet), false))
    }

    fn coarse_distance_left(&self, feet: Vec3) -> f32 {
        let remaining = self.route.remaining(feet);
        if self.route.has_link_ahead() {
            return remaining + 1.0;
        }
        if self.route.ends_at_goal() { (remaining - self.arrival_distance()).max(0.0) } else { remaining }
    }

    /// `stride` is measured along the ground. The move stops at a link.
    fn stride_along(&mut self, mesh: &NavMesh, mut feet: Vec3, whole_stride: f32) -> Vec3 {
        let mut stride = whole_stride;
        while let Some(corner) = self.route.next_corner() {
            let leg = corner.position - feet;
            // Close to a corner, an error of the height must not count as a slope.
            let length = leg.length().min(1.5 * ground(leg).length());
            if length > stride {
                feet += leg * (stride / length);
                break;
            }
            feet = corner.position;
            stride -= length;
            if self.route.link_at_next().is_some() || !self.route.pass_corner() {
                break;
            }
        }
        feet.with_y(mesh.coarse_height(feet, whole_stride).unwrap_or(feet.y))
    }
}
