//! What is drawn over the scene for navigation: the bake's bounds, area volumes, obstacles, links, near misses
//! and the probe.

use eframe::egui::{Color32, Rect, Stroke};
use glam::Vec3;
use prowl_nav::LinkKind;

use super::Viewport;
use super::canvas::Canvas;
use super::overlay_colors::area_color;
use super::visible_agents::circle;
use crate::commands::Placeable;
use crate::session::{Selection, Session};
use crate::theme::scene as colors;

/// Points along the way that a link is crossed.
pub fn arc(kind: LinkKind, from: Vec3, to: Vec3) -> [Vec3; 17] {
    std::array::from_fn(|step| kind.point_along(from, to, step as f32 / 16.0))
}

impl Canvas {
    fn link(&self, arc: &[Vec3; 17], two_way: bool, stroke: Stroke) {
        self.line(arc, stroke);
        self.arrowhead(arc[14], arc[16], stroke.color);
        if two_way {
            self.arrowhead(arc[2], arc[0], stroke.color);
        }
    }
}

impl Viewport {
    pub(super) fn draw_navigation(&self, canvas: &Canvas, session: &Session, taken: &mut Vec<Rect>) {
        if self.layers.bounds
            && let Some(bounds) = session.navigation().shown_bake().and_then(|(_, bake)| bake.bounds)
        {
            canvas.outline_box(bounds, colors::NAVMESH_EDGE);
        }
        self.draw_volumes(canvas, session, taken);
        self.draw_links(canvas, session, taken);
        if let Some((Placeable::Link(Some(start)), end)) = self.placing.zip(self.hovered_floor) {
            canvas.link(&arc(LinkKind::Jump, start, end), true, Stroke::new(2.0, colors::SELECTION));
        }
        if let Some(probe) = &self.probe {
            probe.draw(canvas);
        }
        self.draw_near_misses(canvas, session, taken);
    }

    fn draw_volumes(&self, canvas: &Canvas, session: &Session, taken: &mut Vec<Rect>) {
        let Some((_, level)) = session.level() else { return };
        let areas = level.areas.iter().enumerate().map(|(index, area)| {
            (
                Some(Selection::Area(index)),
                area.volume,
                &area.area,
                area_color(&area.area).lerp_to_gamma(Color32::WHITE, 0.3),
                0.0,
            )
        });
        let obstacles =
            session.navigation().shown_obstacles().into_iter().enumerate().map(|(place, (name, volume, blocks))| {
                let (color, fill) = if blocks { (colors::OBSTACLE, 0.2) } else { (colors::SWITCHED_OFF, 0.0) };
                (session.navigation().shown_obstacle(place, name), volume, name, color, fill)
            });
        // While playing, a shadow is only its patch on the floor.
        let shadows = level.shadows.iter().enumerate().filter(|&(index, shadow)| {
            session.selection == Selection::Shadow(index)
                || (session.play.is_none() && self.shows_floor(shadow.volume.position.y))
        });
        let shadows = shadows.map(|(index, shadow)| {
            (Some(Selection::Shadow(index)), shadow.volume, &shadow.name, colors::SHADOW_EDGE.gamma_multiply(0.6), 0.0)
        });
        for (which, volume, name, color, fill) in
            areas.chain(shadows).chain(obstacles).filter(|(_, volume, ..)| volume.is_valid())
        {
            if which.as_ref() == Some(&session.selection) {
                canvas.volume(&volume, Stroke::new(1.8, colors::SELECTION), color.gamma_multiply(fill));
                canvas.label_over(volume.position + Vec3::Y * volume.size().y, name.clone(), colors::SELECTION, taken);
            } else if self.layers.volumes {
                canvas.volume(&volume, Stroke::new(1.0, color.gamma_multiply(0.8)), color.gamma_multiply(fill));
            }
        }
    }

    fn draw_links(&self, canvas: &Canvas, session: &Session, taken: &mut Vec<Rect>) {
        let Some((_, level)) = session.level() else { return };
        let overlay = if self.layers.links { session.open_level.overlay_builder.overlay.as_ref() } else { None };
        let baked = overlay.into_iter().flat_map(|overlay| overlay.mesh.links());
        for (link, ends) in baked.filter(|(link, _)| link.name.is_empty()) {
            if let Some([from, to]) = ends.filter(|ends| ends.iter().all(|end| self.shows_height(end.position.y))) {
                let stroke = Stroke::new(1.0, colors::LINK.gamma_multiply(0.7));
                canvas.link(&arc(link.kind, from.position, to.position), link.two_way, stroke);
            }
        }
        for (index, link) in level.links.iter().enumerate() {
            let is_selected = session.selection == Selection::Link(index);
            let arc = arc(link.kind, link.start, link.end);
            let is_off_navmesh = session
                .open_level
                .overlay_builder
                .overlay
                .as_ref()
                .and_then(|overlay| overlay.mesh.links().nth(index))
                .is_some_and(|(baked, ends)| baked.start == link.start && ends.is_none());
            let color = match (is_selected, session.navigation().is_open(link)) {
                (true, _) => colors::SELECTION,
                _ if !self.layers.links => continue,
                (_, true) if is_off_navmesh => colors::ALERT,
                (_, true) => colors::LINK,
                (_, false) => colors::SWITCHED_OFF,
            };
            // A teleport's line is thin: agents do not travel along it, and it may cross the whole level.
            let width = if link.kind == LinkKind::Teleport && !is_selected { 0.4 } else { 2.0 };
            canvas.link(&arc, link.two_way, Stroke::new(width, color));
            for end in [link.start, link.end] {
                canvas.line(&circle(end, 0.35), (1.2, color));
            }
            if is_selected {
                canvas.label_over(arc[8], link.name.clone(), color, taken);
            }
        }
    }
}
