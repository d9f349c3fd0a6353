//! What lies under a point of the screen.

use eframe::egui::{Pos2, Rect};
use glam::Vec3;
use prowl_core::sim::Stage;
use prowl_nav::{RayHit, Volume};

use super::Viewport;
use super::canvas::faces_of;
use super::doors::frame_of;
use super::nav_overlay::arc;
use super::visible_agents::VisibleAgents;
use crate::session::{Selection, Session};

/// A click hits a small object within this many screen points.
const PICK_DISTANCE: f32 = 11.0;

pub(super) fn distance_to_segment(at: Pos2, from: Pos2, to: Pos2) -> f32 {
    at.distance(from.lerp(to, ((at - from).dot(to - from) / (to - from).length_sq().max(1.0)).clamp(0.0, 1.0)))
}

impl Viewport {
    /// The nearest surface that is shown under a point of the screen.
    pub(super) fn hit(&self, at: Pos2, rect: Rect, session: &Session) -> Option<RayHit> {
        let stage = session.open_level.baker.staged.stage.as_ref()?;
        let eye = self.camera.eye();
        let ray = self.camera.ray(at, rect);
        stage.rays().first_hit(eye, eye + ray * self.camera.far(), |hit| {
            hit.normal.dot(ray) < 0.0
                && self.shows_height(hit.position.y)
                && self.hidden_triangles.iter().all(|triangles| !triangles.contains(&hit.triangle))
        })
    }

    pub(super) fn floor_below(&self, point: Vec3, session: &Session) -> Option<Vec3> {
        let rays = session.open_level.baker.staged.stage.as_ref()?.rays();
        rays.first_hit(point, point - Vec3::Y * 1e3, |hit| hit.normal.y > 0.0).map(|hit| hit.position)
    }

    /// The floor under a point of the screen. If the point is on a wall, this is the floor at the wall's foot.
    pub(super) fn standing_floor_at(&self, at: Pos2, rect: Rect, session: &Session) -> Option<Vec3> {
        match self.hit(at, rect, session) {
            Some(hit) if hit.normal.y < 0.5 => self.floor_below(hit.position + hit.normal * 0.1, session),
            _ => self.floor_at(at, rect, session),
        }
    }

    /// Seen from above, a doorway is hidden under its lintel. If a point is on something thin with a gap of a door's
    /// height below it, this is the floor of that gap. Otherwise it is the point.
    pub(super) fn floor_under_wall(&self, point: Vec3, session: &Session) -> Vec3 {
        let drops_off = |offset: Vec3| {
            let beside = self.floor_below(point + offset + Vec3::Y * 0.1, session);
            beside.is_none_or(|beside| beside.y < point.y - 1.5)
        };
        let is_on_wall = [Vec3::X, Vec3::Z].into_iter().any(|axis| drops_off(axis * 0.8) && drops_off(axis * -0.8));
        let below = if is_on_wall { self.floor_below(point - Vec3::Y * 0.01, session) } else { None };
        below.unwrap_or(point)
    }

    /// The surface under a point of the screen, or in an empty level the ground plane.
    pub(super) fn floor_at(&self, at: Pos2, rect: Rect, session: &Session) -> Option<Vec3> {
        if let Some(hit) = self.hit(at, rect, session) {
            return Some(hit.position);
        }
        let is_level_empty = session.open_level.baker.staged.bounds().is_none();
        if is_level_empty { self.camera.on_plane(at, rect, 0.0) } else { None }
    }

    pub(super) fn is_near(&self, point: Vec3, at: Pos2, rect: Rect) -> bool {
        self.camera.project(point, rect).is_some_and(|shown| shown.distance(at) <= PICK_DISTANCE)
    }

    /// The name of the entity under a point of the screen, whether the level has it or it was spawned.
    pub(super) fn agent_at(&self, at: Pos2, rect: Rect, session: &Session) -> Option<String> {
        let visible = VisibleAgents::of(session);
        let distances = visible.agents.iter().filter_map(|agent| {
            let feet = self.camera.project(agent.pose.position, rect)?;
            let top = self.camera.project(agent.top(), rect)?;

            let width = agent.radius / (self.camera.depth(agent.pose.position) * super::Camera::meters_per_point(rect));
            let distance = distance_to_segment(at, feet, top);
            if distance <= width.max(PICK_DISTANCE) { Some((distance, agent)) } else { None }
        });
        distances.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, agent)| agent.name.to_string())
    }

    /// The level's entity or waypoint under a point of the screen.
    pub(super) fn marker_at(&self, at: Pos2, rect: Rect, session: &Session) -> Option<Selection> {
        let (_, level) = session.level()?;
        let name = self.agent_at(at, rect, session);
        let agent = level.entities.iter().position(|entity| Some(&entity.name) == name.as_ref()).map(Selection::Entity);
        if agent.is_some() || session.play.is_some() {
            return agent;
        }
        let selected = session.selected_route();
        self.shown_routes(session).into_iter().rev().find_map(|owner| {
            let is_hit = |point: Vec3| {
                self.is_near(point, at, rect)
                    && (Some(owner) == selected || self.is_unobstructed(point + Vec3::Y, session))
            };
            let index = owner.waypoints(level)?.iter().position(|waypoint| is_hit(waypoint.position))?;
            Some(Selection::Waypoint(owner, index))
        })
    }

    /// Whether a point is shown, and no floor or roof hides it from the camera. Walls do not count.
    pub(super) fn is_unobstructed(&self, point: Vec3, session: &Session) -> bool {
        let is_covered = |stage: &Stage| {
            let is_cover = |hit: &RayHit| {
                hit.normal.y > 0.7
                    && self.shows_height(hit.position.y)
                    && !self.hidden_triangles.iter().any(|it| it.contains(&hit.triangle))
            };
            // The top of a wall faces up too, but only a floor or a roof is also straight above the point.
            let is_blocked = |from: Vec3| stage.rays().first_hit(from, point, is_cover).is_some();
            is_blocked(point + Vec3::Y * 50.0) && is_blocked(self.camera.eye())
        };
        self.shows_height(point.y - 1.0) && !session.open_level.baker.staged.stage.as_ref().is_some_and(is_covered)
    }

    pub(super) fn piece_at(&self, at: Pos2, rect: Rect, session: &Session) -> Option<Selection> {
        let geometry = session.open_level.baker.staged.stage.as_ref()?.geometry();
        Some(Selection::Piece(geometry.piece_of(self.hit(at, rect, session)?.triangle)))
    }

    /// The link, door, obstacle, shadow or area under a point of the screen. While playing, only links and obstacles count.
    pub(super) fn nav_object_at(&self, at: Pos2, rect: Rect, session: &Session) -> Option<Selection> {
        let (_, level) = session.level()?;
        let on_screen =
            |points: &[Vec3]| points.iter().map(|&point| self.camera.project(point, rect)).collect::<Option<Vec<_>>>();
        let touches = |line: Vec<Pos2>| {
            line.windows(2).any(|ends| distance_to_segment(at, ends[0], ends[1]) <= PICK_DISTANCE / 2.0)
        };
        let encloses = |ring: Vec<Pos2>| {
            let sides = || ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&a, &b)| (b - a).rot90().dot(at - a));
            sides().all(|side| side > 0.0) || sides().all(|side| side < 0.0)
        };
        let is_under = |volume: &Volume| {
            volume.is_valid() && faces_of(volume).iter().any(|face| on_screen(face).is_some_and(encloses))
        };
        let covers = |volume: &Volume| self.layers.volumes && is_under(volume);
        let mut arcs = level.links.iter().map(|link| on_screen(&arc(link.kind, link.start, link.end)));
        let link = arcs.position(|arc| self.layers.links && arc.is_some_and(touches)).map(Selection::Link);
        let obstacle = || {
            let shown = session.navigation().shown_obstacles().into_iter().enumerate().rev();
            shown
                .filter(|(_, (_, volume, _))| covers(volume))
                .find_map(|(index, (name, ..))| session.navigation().shown_obstacle(index, name))
        };
        let area =
            || level.areas.iter().rposition(|area| session.play.is_none() && covers(&area.volume)).map(Selection::Area);
        // Of the doors or shadows on several storeys, the selected one is meant, or else the nearest one.
        let nearest = |volumes: &mut dyn Iterator<Item = Volume>, select: fn(usize) -> Selection| {
            let under = volumes
                .enumerate()
                .filter(|(_, it)| session.play.is_none() && self.shows_floor(it.position.y) && is_under(it));
            let rank = |(index, volume): &(usize, Volume)| {
                if select(*index) == session.selection { 0.0 } else { self.camera.depth(volume.position) }
            };
            under.min_by(|a, b| rank(a).total_cmp(&rank(b))).map(|(index, _)| select(index))
        };
        let door = || nearest(&mut level.doors.iter().map(frame_of), Selection::Door);
        let shadow = || nearest(&mut level.shadows.iter().map(|shadow| shadow.volume), Selection::Shadow);
        link.or_else(door).or_else(obstacle).or_else(shadow).or_else(area)
    }
}
