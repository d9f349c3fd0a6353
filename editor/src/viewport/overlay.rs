//! What is drawn flat over the scene, and so shows through walls: paths, routes, labels and advice.

use eframe::egui::{self, Align2, Color32, Painter, Pos2, Rect, Stroke, Ui, vec2};
use glam::Vec3;
use prowl_runtime::debug::{Ink, Shape};
use prowl_runtime::nav::Bounds;

use super::cast::{Cast, circle};
use super::{Camera, Viewport, piece_bounds};
use crate::session::{Placeable, Selection, Session};
use crate::theme::{self, scene as colors};

struct Canvas {
    painter: Painter,
    camera: Camera,
    rect: Rect,
}

impl Canvas {
    fn project(&self, point: Vec3) -> Option<Pos2> {
        self.camera.project(point, self.rect)
    }

    /// Each piece is cut where it passes behind the camera.
    fn line(&self, points: &[Vec3], stroke: impl Into<Stroke>) {
        let stroke = stroke.into();
        let in_front = |point: Vec3, other: Vec3| {
            let (depth, near) = (self.camera.depth(point), self.camera.near());
            self.project(if depth >= near {
                point
            } else {
                point.lerp(other, (near - depth) / (self.camera.depth(other) - depth))
            })
        };
        for pair in
            points.windows(2).filter(|pair| pair.iter().any(|&point| self.camera.depth(point) > self.camera.near()))
        {
            if let Some(ends) = in_front(pair[0], pair[1]).zip(in_front(pair[1], pair[0])) {
                self.painter.line_segment(ends.into(), stroke);
            }
        }
    }

    fn outline_box(&self, Bounds { min, max }: Bounds, color: Color32) {
        let ring = |y: f32| {
            [(min.x, min.z), (max.x, min.z), (max.x, max.z), (min.x, max.z), (min.x, min.z)]
                .map(|(x, z)| Vec3::new(x, y, z))
        };
        let (bottom, top) = (ring(min.y), ring(max.y));
        [bottom, top].iter().for_each(|ring| self.line(ring, (1.2, color)));
        bottom.into_iter().zip(top).take(4).for_each(|ends| self.line(&<[Vec3; 2]>::from(ends), (1.2, color)));
    }

    /// A label rises until it is clear of those that are `taken`, and returns where it ended up.
    fn label(&self, at: Pos2, align: Align2, text: String, color: Color32, taken: &[Rect]) -> Rect {
        let text = self.painter.layout(text, theme::SMALL, color, self.rect.width() - 28.0);
        let mut area = align.anchor_size(at, text.size() + vec2(10.0, 4.0));
        for _ in 0..3 {
            let Some(other) = taken.iter().find(|other| other.intersects(area)) else { break };
            area = area.translate(vec2(0.0, other.top() - area.bottom() - 2.0));
        }
        self.painter.rect_filled(area, theme::RADIUS, colors::LABEL_BACK);
        self.painter.galley(area.min + vec2(5.0, 2.0), text, color);
        area
    }

    fn intentions(&self, shapes: &[(Shape, Ink)]) {
        for (shape, ink) in shapes {
            let color = match ink {
                Ink::Alert => colors::ALERT,
                Ink::Sight => colors::SIGHT.gamma_multiply(0.5),
                Ink::Memory => colors::MEMORY,
                _ => colors::PATH.gamma_multiply(0.85),
            };
            match shape {
                Shape::Line(points) => self.line(points, (1.6, color)),
                Shape::Fan(_) => {}
                Shape::Marker(at) if *ink == Ink::Memory => {
                    self.line(&circle(*at, 0.5), (1.6, color));
                    self.project(*at).map(|at| self.painter.text(at, Align2::CENTER_CENTER, "?", theme::BODY, color));
                }
                Shape::Marker(at) => self.line(&circle(*at, 0.2), (1.6, color)),
            }
        }
    }

    /// The selected entity's route, with its points numbered.
    fn route(&self, session: &Session) -> Option<()> {
        let owner = session.selection.entity()?;
        let points: Vec<Vec3> =
            session.level()?.1.entities.get(owner)?.route.iter().map(|waypoint| waypoint.position).collect();
        self.line(&points, (1.4, colors::SELECTION.gamma_multiply(0.7)));
        for (index, at) in points.iter().enumerate().filter_map(|(index, &point)| Some((index, self.project(point)?))) {
            let is_selected = session.selection == Selection::Waypoint(owner, index);
            let (fill, ink) =
                if is_selected { (colors::SELECTION, colors::SKY) } else { (colors::LABEL_BACK, colors::SELECTION) };
            self.painter.circle(at, 9.0, fill, (1.2, colors::SELECTION));
            self.painter.text(at, Align2::CENTER_CENTER, index + 1, theme::SMALL, ink);
        }
        Some(())
    }
}

impl Viewport {
    pub(super) fn draw_overlay(&self, ui: &Ui, rect: Rect, session: &Session, cast: &Cast) {
        let canvas = Canvas { painter: ui.painter_at(rect), camera: self.camera, rect };
        if let Some(bounds) = session.level().and_then(|(_, level)| level.bake.bounds) {
            canvas.outline_box(bounds, colors::NAVMESH_EDGE);
        }
        if let Selection::Piece(index) = session.selection {
            piece_bounds(session, index).into_iter().for_each(|bounds| canvas.outline_box(bounds, colors::SELECTION));
        }
        if !self.hides_intentions {
            canvas.intentions(&cast.shapes);
        }
        if session.play.is_none() {
            canvas.route(session);
        }
        if let Some((handle, feet)) = self.facing_handle(rect, session).zip(session.selected_position()) {
            canvas.line(&[feet, handle], (1.4, colors::SELECTION));
            canvas.project(handle).map(|at| canvas.painter.add(egui::Shape::circle_filled(at, 5.0, colors::SELECTION)));
        }

        let mut labelled: Vec<_> = cast
            .members
            .iter()
            .filter_map(|member| Some((member, member.activity.as_ref()?, canvas.project(member.top())?)))
            .collect();
        labelled.sort_by(|a, b| b.2.y.total_cmp(&a.2.y));
        let mut taken = Vec::new();
        for (member, activity, top) in labelled {
            if member.is_selected {
                canvas.line(&circle(member.pose.position, member.radius * 1.7), (2.0, colors::SELECTION));
            }
            let text = if activity.is_empty() { member.name.clone() } else { format!("{} · {activity}", member.name) };
            let color = if member.is_selected { colors::SELECTION } else { colors::LABEL };
            taken.push(canvas.label(top - vec2(0.0, 7.0), Align2::CENTER_BOTTOM, text, color, &taken));
        }
        let color = if self.placing.is_some() { colors::SELECTION } else { colors::LABEL.gamma_multiply(0.75) };
        canvas.label(
            rect.left_bottom() + vec2(8.0, -8.0),
            Align2::LEFT_BOTTOM,
            self.advice(session).to_owned(),
            color,
            &[],
        );
    }

    /// What can be done here just now.
    fn advice(&self, session: &Session) -> &'static str {
        match (self.placing, &session.play, session.level()) {
            (Some(Placeable::Waypoint), ..) => "Click the floor to add each waypoint. Esc ends it.",
            (Some(_), ..) => "Click the floor to put it there. Esc cancels.",
            (_, Some(play), _) if play.player().is_some() => {
                "Move the player with W A S D, or click the floor. Click an agent to watch it."
            }
            (_, Some(_), _) => "Click an agent to watch it. Stop, and add a player, to walk about yourself.",
            (_, _, None) => "No level yet. Use File → Import level, or drop an OBJ or glTF file here.",
            (_, _, Some((_, level))) if level.geometry.is_empty() => {
                "The level is empty. Use Add to level for a floor, or import a mesh."
            }
            _ => "Drag to orbit, Shift-drag to pan, scroll to zoom. Drag an agent to move it.",
        }
    }
}
