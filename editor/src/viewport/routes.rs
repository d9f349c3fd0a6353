//! Patrol routes: their legs, their numbered waypoints, and where an agent looks at each.

use eframe::egui::{Align2, Color32};
use glam::Vec3;
use prowl_base::math::Pose;
use prowl_core::places::Waypoint;

use super::Viewport;
use super::canvas::Canvas;
use crate::session::{RouteOwner, Selection, Session};
use crate::theme::{self, scene as colors};

/// The length of the arrow and the radius of the arc that show where an agent looks, in meters.
const LOOK_LENGTH: f32 = 1.3;

impl Canvas {
    fn dashes(&self, from: Vec3, to: Vec3, stroke: (f32, Color32)) {
        let count = (from.distance(to) / 0.5).ceil().clamp(1.0, 100.0);
        for dash in 0..count as u32 {
            self.line(&[0.0, 0.6].map(|part| from.lerp(to, (dash as f32 + part) / count)), stroke);
        }
    }

    /// `previous` is where the agent comes from, which decides its direction if the waypoint has no facing.
    fn waypoint_look(&self, waypoint: &Waypoint, previous: Vec3, color: Color32) {
        let position = waypoint.position;
        let toward = |yaw: f32| position + Pose { position, yaw }.forward() * LOOK_LENGTH;
        let arrival = prowl_base::math::yaw_of(position - previous, 0.0);
        let yaw = waypoint.facing.map_or(arrival, f32::to_radians);
        if waypoint.facing.is_some() {
            self.line(&[position, toward(yaw)], (1.6, color));
            self.arrowhead(position, toward(yaw), color);
        }
        if waypoint.sweep > 0.0 {
            let sweep = waypoint.sweep.min(360.0).to_radians();
            let arc = (0..=24).map(|step| toward(yaw + sweep * (step as f32 / 24.0 - 0.5)));
            let outline = Vec::from_iter([position].into_iter().chain(arc).chain([position]));
            self.line(&outline, (1.0, color));
        }
    }
}

impl Viewport {
    /// The selected route comes last.
    pub(super) fn shown_routes(&self, session: &Session) -> Vec<RouteOwner> {
        if session.play.is_some() {
            return Vec::new();
        }
        let selected = session.selected_route();
        let shared = if self.layers.routes { session.level().map_or(0, |(_, level)| level.routes.len()) } else { 0 };
        (0..shared).map(RouteOwner::Shared).filter(|&owner| Some(owner) != selected).chain(selected).collect()
    }

    pub(super) fn draw_routes(&self, canvas: &Canvas, session: &Session) {
        let Some((_, level)) = session.level() else { return };
        let selected = session.selected_route();
        for owner in self.shown_routes(session) {
            let waypoints = owner.waypoints(level).unwrap_or_default();
            let is_selected = Some(owner) == selected;
            let color = if is_selected { colors::SELECTION } else { colors::ROUTE };
            let legs = session.legs_of(owner);
            let is_in_view = |point: Vec3| is_selected || self.is_unobstructed(point + Vec3::Y, session);
            for leg in legs {
                let stroke = if leg.is_cut { (2.4, colors::ALERT) } else { (1.4, color.gamma_multiply(0.75)) };
                for ends in leg.corners.windows(2).filter(|ends| is_in_view(ends[0].midpoint(ends[1]))) {
                    canvas.line(ends, stroke);
                }
                if let Some((&end, goal)) = leg.corners.last().zip(leg.unreached) {
                    canvas.dashes(end, goal, stroke);
                }
            }
            for (index, waypoint) in waypoints.iter().enumerate() {
                if !is_in_view(waypoint.position) {
                    continue;
                }
                let previous = &waypoints[(index + waypoints.len() - 1) % waypoints.len()];
                let arriving = legs.get((index + waypoints.len() - 1) % waypoints.len());
                let last_corner = arriving.and_then(|leg| leg.corners.iter().nth_back(1).copied());
                canvas.waypoint_look(waypoint, last_corner.unwrap_or(previous.position), color);
                if !is_selected {
                    canvas.dot(waypoint.position, 4.0, color);
                } else if let Some(at) = canvas.project(waypoint.position) {
                    let is_picked = session.selection == Selection::Waypoint(owner, index);
                    let (fill, ink) = if is_picked { (color, colors::SKY) } else { (colors::LABEL_BACK, color) };
                    canvas.painter.circle(at, 9.0, fill, (1.2, color));
                    canvas.painter.text(at, Align2::CENTER_CENTER, index + 1, theme::SMALL, ink);
                }
            }
        }
    }
}
