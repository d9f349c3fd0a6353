//! What is drawn over the scene for agents: paths, routes and labels. Also the advice at the bottom.

use eframe::egui::{Align2, Rect, Ui, vec2};
use glam::Vec3;
use prowl_runtime::debug::{Ink, Shape};

use super::canvas::Canvas;
use super::cast::{Cast, circle};
use super::{Viewport, piece_bounds};
use crate::session::{Placeable, Selection, Session};
use crate::theme::{self, scene as colors};

const MOST_LABELS: usize = 16;

impl Canvas {
    fn intentions(&self, shapes: &[(Shape, Ink)]) {
        for (shape, ink) in shapes {
            let color = match ink {
                Ink::Alert => colors::ALERT,
                Ink::Sight => colors::SIGHT.gamma_multiply(0.5),
                Ink::Memory => colors::MEMORY,
                Ink::Velocity => colors::VELOCITY,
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
        let mut taken = Vec::new();
        self.draw_navigation(&canvas, session, &mut taken);
        if let Selection::Piece(index) = session.selection {
            piece_bounds(session, index).into_iter().for_each(|bounds| canvas.outline_box(bounds, colors::SELECTION));
        }
        if self.layers.intentions {
            canvas.intentions(&cast.shapes);
        }
        if session.play.is_none() {
            canvas.route(session);
        }
        self.draw_handles(&canvas, session);

        let mut labelled: Vec<_> = cast
            .members
            .iter()
            .filter_map(|member| Some((member, member.activity.as_ref()?, canvas.project(member.top())?)))
            .collect();
        // In a crowd, labels would hide the agents.
        let is_crowd = labelled.len() > MOST_LABELS;
        labelled.retain(|(member, ..)| member.is_selected || !is_crowd);
        labelled.sort_by(|a, b| b.2.y.total_cmp(&a.2.y));
        // A label keeps clear of the heads of others too.
        taken.extend(labelled.iter().map(|(.., top)| Rect::from_min_size(*top - vec2(5.0, 2.0), vec2(10.0, 14.0))));
        for (member, activity, _) in labelled {
            if member.is_selected {
                canvas.line(&circle(member.pose.position, member.radius * 1.7), (2.0, colors::SELECTION));
            }
            let text = if activity.is_empty() { member.name.clone() } else { format!("{} · {activity}", member.name) };
            let color = if member.is_selected { colors::SELECTION } else { colors::LABEL };
            canvas.label_over(member.top(), text, color, &mut taken);
        }
        let color = if self.placing.is_some() || self.probe.is_some() {
            colors::SELECTION
        } else {
            colors::LABEL.gamma_multiply(0.75)
        };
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
        if let Some(probe) = &self.probe {
            return probe.advice();
        }
        match (self.placing, &session.play, session.level()) {
            (Some(Placeable::Link(None)), ..) => "Click where the link starts. Esc cancels.",
            (Some(Placeable::Link(Some(_))), ..) => "Click where the link ends. Esc cancels.",
            (Some(Placeable::Waypoint), ..) => "Click the floor to add each waypoint. Esc ends it.",
            (Some(_), ..) => "Click the floor to put it there. Esc cancels.",
            (_, Some(_), Some((_, level))) if !level.obstacles.is_empty() => {
                "Click an agent to watch it, or an obstacle or a link to switch it. W A S D moves a player."
            }
            (_, Some(play), _) if play.player().is_some() => {
                "Move the player with W A S D, or click the floor. Click an agent to watch it."
            }
            (_, Some(_), _) => "Click an agent to watch it. Stop, and add a player, to walk about yourself.",
            (_, _, None) => "No level yet. Use File → Import level, or drop an OBJ or glTF file here.",
            (_, _, Some((_, level))) if level.geometry.is_empty() => {
                "The level is empty. Use Add to level for a floor, or import a mesh."
            }
            _ if session.baker.staged.ready.is_none() && session.surveyor.survey.is_some() => {
                "The level has changed, so the navmesh is out of date. Press Bake."
            }
            _ => "Drag to orbit, Shift-drag to pan, scroll to zoom. Drag an agent to move it.",
        }
    }
}
