//! Marks the near misses in the viewport, and moves the camera to one.

use eframe::egui::{Color32, Pos2, Rect, Shape, Stroke, vec2};
use glam::Vec3;
use prowl_nav::{NearMiss, NearMissKind};

use super::Viewport;
use super::canvas::Canvas;
use crate::session::Session;
use crate::theme::scene as colors;

/// How far from a near miss the camera stops, in agent heights.
const VIEW_DISTANCE: f32 = 7.0;

impl Viewport {
    /// Selects a near miss and looks at it. If the level hides it, the level is cut off above it.
    pub fn go_to_near_miss(&mut self, index: usize, session: &mut Session) -> Option<()> {
        let miss = *session.open_level.auditor.near_misses.as_ref()?.get(index)?;
        session.open_level.auditor.selected = Some(index);
        let height = session.navigation().shown_bake()?.1.agent_height;
        self.layers.near_misses = true;
        self.is_following = false;
        self.framing = None;
        self.camera.target = miss.position;
        self.camera.distance = VIEW_DISTANCE * height;
        // From the lower side, the face of a step is in view.
        let [a, b] = miss.ends;
        let way = if (a.y - b.y).abs() > 0.2 * height {
            (a - b) * (a.y - b.y).signum()
        } else {
            (a - b) * (a - b).dot(self.camera.ahead()).signum()
        };
        self.camera.look_along(way);

        let rays = session.open_level.baker.staged.stage.as_ref()?.rays();
        let is_hidden = rays.first_hit(miss.position + Vec3::Y * 0.1 * height, self.camera.eye(), |_| true).is_some();
        let kept = if miss.kind == NearMissKind::LowCeiling { height } else { 0.7 * height };
        self.cut_off = if is_hidden { Some(miss.position.y.max(a.y).max(b.y) + kept) } else { None };
        Some(())
    }

    /// The near misses that are marked, with their indices. In a run, only the selected one is.
    pub(super) fn marked_near_misses<'a>(
        &'a self,
        session: &'a Session,
    ) -> impl Iterator<Item = (usize, &'a NearMiss)> {
        let auditor = &session.open_level.auditor;
        auditor.near_misses.as_deref().unwrap_or_default().iter().enumerate().filter(move |&(index, miss)| {
            let is_wanted = session.play.is_none() || auditor.selected == Some(index);
            is_wanted && self.layers.near_misses && self.shows_height(miss.position.y)
        })
    }

    pub(super) fn near_miss_at(&self, at: Pos2, rect: Rect, session: &Session) -> Option<usize> {
        let (index, _) = self.marked_near_misses(session).find(|(_, miss)| self.is_near(miss.position, at, rect))?;
        Some(index)
    }

    pub(super) fn draw_near_misses(&self, canvas: &Canvas, session: &Session, taken: &mut Vec<Rect>) {
        for (index, miss) in self.marked_near_misses(session) {
            let is_selected = session.open_level.auditor.selected == Some(index);
            if is_selected {
                canvas.diamond(miss.position, 8.0, colors::SELECTION);
                canvas.label_over(miss.position, miss.title(), colors::SELECTION, taken);
            } else {
                canvas.diamond(miss.position, 6.0, colors::ORANGE);
            }
        }
    }
}

impl Canvas {
    fn diamond(&self, point: Vec3, radius: f32, color: Color32) {
        let Some(at) = self.project(point) else { return };
        let corners = [vec2(0.0, -1.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0)].map(|way| at + way * radius);
        self.painter.add(Shape::convex_polygon(corners.into(), color, Stroke::new(1.5, colors::SKY)));
    }
}
