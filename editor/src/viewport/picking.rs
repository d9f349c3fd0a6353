//! What lies under a point of the screen.

use eframe::egui::{Pos2, Rect};
use glam::Vec3;
use prowl_nav::{RayHit, Volume};

use super::Viewport;
use super::canvas::faces_of;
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
        let hidden = session.open_level.hidden_triangles(&session.docs);
        stage.rays().first_hit(eye, eye + ray * self.camera.far(), |hit| {
            hit.normal.dot(ray) < 0.0
                && self.shows_height(hit.position.y)
                && hidden.iter().all(|triangles| !triangles.contains(&hit.triangle))
        })
    }

    pub(super) fn floor_below(&self, point: Vec3, session: &Session) -> Option<Vec3> {
        let rays = session.open_level.baker.staged.stage.as_ref()?.rays();
        rays.first_hit(point, point - Vec3::Y * 1e3, |hit| hit.normal.y > 0.0).map(|hit| hit.position)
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
        let owner = session.selection.entity()?;
        let index =
            level.entities.get(owner)?.route.iter().position(|waypoint| self.is_near(waypoint.position, at, rect))?;
        Some(Selection::Waypoint(owner, index))
    }

    pub(super) fn piece_at(&self, at: Pos2, rect: Rect, session: &Session) -> Option<Selection> {
        let geometry = session.open_level.baker.staged.stage.as_ref()?.geometry();
        Some(Selection::Piece(geometry.piece_of(self.hit(at, rect, session)?.triangle)))
    }

    /// The link, obstacle or area under a point of the screen. While playing, areas are only floor.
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
        let covers = |volume: &Volume| {
            self.layers.volumes
                && volume.is_valid()
                && faces_of(volume).iter().any(|face| on_screen(face).is_some_and(encloses))
        };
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
        link.or_else(obstacle).or_else(area)
    }
}
