//! What is drawn over the scene for agents: paths and labels. Also the advice at the bottom.

use eframe::egui::{Align2, Pos2, Rect, StrokeKind, Ui, vec2};
use glam::Vec3;
use prowl_core::draw::{Ink, Shape};
use prowl_debug::AgentSummary;
use prowl_nav::Bounds;

use super::canvas::Canvas;
use super::input::DragTarget;
use super::visible_agents::{VisibleAgent, VisibleAgents, circle};
use super::{Viewport, agent_model, piece_bounds};
use crate::commands::Placeable;
use crate::editors::query::shown_query;
use crate::session::{Selection, Session};
use crate::theme::{self, scene as colors};

const MAX_LABELS: usize = 20;

impl Canvas {
    /// Draws the agents' debug shapes. Range circles and the edges of sight are clipped to the `level` bounds.
    fn debug_shapes<'a>(&self, shapes: impl Iterator<Item = &'a (Shape, Ink)>, level: Option<Bounds>) {
        let is_over_level = |at: &Vec3| level.is_none_or(|it| at.clamp(it.min, it.max).with_y(at.y) == *at);
        for (shape, ink) in shapes {
            let (width, color) = match ink {
                Ink::Alert | Ink::Damage => (2.4, colors::ALERT),
                Ink::Sight => (1.6, colors::SIGHT.gamma_multiply(0.5)),
                Ink::Memory | Ink::Suspicion => (1.6, colors::MEMORY),
                Ink::Velocity => (1.6, colors::VELOCITY),
                Ink::CoarsePath => (1.6, colors::ORANGE),
                Ink::Hearing => (1.4, colors::HEARING.gamma_multiply(0.8)),
                Ink::Noise if matches!(shape, Shape::Marker(_)) => (2.4, colors::NOISE),
                Ink::Noise => (1.2, colors::NOISE.gamma_multiply(0.5)),
                Ink::Place => (1.2, colors::PLACE.gamma_multiply(0.65)),
                Ink::Claim => (1.2, colors::CLAIM),
                Ink::Aggro => (2.0, colors::AGGRO),
                Ink::Spawner => (1.6, colors::SPAWNER),
                Ink::Reach => (1.0, colors::SPAWNER.gamma_multiply(0.45)),
                _ => (1.6, colors::PATH.gamma_multiply(0.85)),
            };
            match (shape, ink) {
                (Shape::Line(points), Ink::Sight) => {
                    for ends in points.windows(2).filter(|ends| ends.iter().all(is_over_level)) {
                        self.line(ends, (width, color));
                    }
                }
                (Shape::Line(points), _) => self.line(points, (width, color)),
                (&Shape::Circle(center, radius), Ink::Hearing | Ink::Reach) => {
                    for dash in circle(center, radius).chunks(2) {
                        if dash.iter().any(is_over_level) {
                            self.line(dash, (width, color));
                        }
                    }
                }
                (&Shape::Circle(center, radius), _) => self.line(&circle(center, radius), (width, color)),
                (Shape::Marker(at), Ink::Memory | Ink::Suspicion) => {
                    let sign = if *ink == Ink::Memory { "?" } else { "!" };
                    self.line(&circle(*at, 0.5), (width, color));
                    if let Some(at) = self.project(*at) {
                        self.painter.text(at, Align2::CENTER_CENTER, sign, theme::BODY, color);
                    }
                }
                (Shape::Marker(at), _) => self.line(&circle(*at, 0.2), (width, color)),
                _ => {}
            }
        }
    }

    /// Draws a ghost: an agent of the original run, with a dashed line to its position in the what-if run. Returns the
    /// position of its label, if the two are far enough apart to need one.
    fn ghost(&self, old: &AgentSummary, new: Option<&AgentSummary>) -> Option<Pos2> {
        let feet = old.pose.position;
        let radius = old.radius.unwrap_or(0.3).max(0.1);
        let distance = new.map_or(f32::MAX, |new| new.pose.position.distance(feet));
        if distance <= 0.05 {
            return None;
        }
        let head = feet + Vec3::Y * radius * agent_model::HEIGHT;
        let rim = circle(feet, radius).into_iter().filter_map(|at| self.project(at));
        let base = self.project(feet)?;
        let top = self.project(head)?;
        let width = rim.map(|at| at.distance(base)).fold(2.0, f32::max);
        let body = Rect::from_two_pos(base, top).expand2(vec2(width, width * 0.4));
        self.painter.rect(
            body,
            width.min(255.0) as u8,
            colors::GHOST.gamma_multiply(0.35),
            (1.5, colors::GHOST),
            StrokeKind::Middle,
        );
        if let Some(there) = new.and_then(|new| self.project(new.pose.position)) {
            self.painter.extend(eframe::egui::Shape::dashed_line(&[base, there], (1.2, colors::GHOST), 4.0, 5.0));
        }
        (distance > 1.5).then_some(top)
    }

    /// A spawner or a place, as its icon on a disc.
    fn badge(&self, agent: &VisibleAgent) {
        let Some(at) = self.project(agent.pose.position) else { return };
        let color = if agent.is_selected { colors::SELECTION } else { agent.color };
        self.painter.circle(at, 8.5, colors::LABEL_BACK, (1.0, color));
        self.painter.text(at, Align2::CENTER_CENTER, agent.icon, theme::SMALL, color);
    }
}

impl Viewport {
    pub(super) fn draw_overlay(&self, ui: &Ui, rect: Rect, session: &Session, visible: &VisibleAgents) {
        let canvas = Canvas { painter: ui.painter_at(rect), camera: self.camera, rect };
        let mut taken = Vec::new();
        self.draw_navigation(&canvas, session, &mut taken);
        if let Selection::Piece(index) = session.selection
            && let Some(bounds) = piece_bounds(session, index)
        {
            canvas.outline_box(bounds, colors::SELECTION);
        }
        if self.layers.debug_shapes {
            let is_shown = |(shape, _): &&(Shape, Ink)| match shape {
                Shape::Line(points) => points.first().is_some_and(|start| self.shows_marks_at(start.y)),
                Shape::Marker(at) | Shape::Circle(at, _) => self.shows_marks_at(at.y),
                _ => false,
            };
            canvas.debug_shapes(visible.shapes.iter().filter(is_shown), session.open_level.baker.staged.bounds());
            canvas.waits(&visible.agents);
            if let Some(report) = shown_query(session) {
                canvas.query(report, ui.ctx().pointer_hover_pos());
            }
        }
        if let Some((floor, reach)) = self.hovered_floor.zip(self.stimulus_tool.noise_reach()) {
            canvas.line(&circle(floor, reach), (1.4, colors::NOISE));
        }
        let world_objects =
            visible.agents.iter().filter(|agent| !agent.has_model && self.shows_marks_at(agent.pose.position.y));
        for object in world_objects {
            canvas.badge(object);
        }
        self.draw_doors(&canvas, session, &mut taken);
        self.draw_routes(&canvas, session);
        self.draw_handles(&canvas, session);
        if let Some(DragTarget::Live(name, Some(floor))) = &self.drag_target {
            canvas.line(&circle(*floor, 0.5), (2.0, colors::SELECTION));
            canvas.label_over(*floor, format!("Put {name} here"), colors::SELECTION, &mut taken);
        }

        let ghosts = Vec::from_iter(session.play.iter().map(|play| &play.frame).flat_map(|frame| {
            let now =
                |id| frame.agents.binary_search_by_key(&id, |agent| agent.id).ok().map(|place| &frame.agents[place]);
            Vec::from_iter(frame.ghosts.iter().filter_map(|old| Some((&old.name, canvas.ghost(old, now(old.id))?))))
        }));
        let mut labeled: Vec<_> = visible
            .agents
            .iter()
            .filter(|agent| agent.is_selected || (agent.has_model && self.shows_marks_at(agent.pose.position.y)))
            .filter_map(|agent| Some((agent, agent.activity.as_ref()?, canvas.project(agent.top())?)))
            .collect();
        // In a crowd, labels would hide the agents.
        let is_crowd = labeled.len() > MAX_LABELS;
        labeled.retain(|(agent, ..)| agent.is_selected || !is_crowd);
        labeled.sort_by_key(|(agent, ..)| !agent.is_selected);
        // A label keeps clear of the heads of others too.
        taken.extend(labeled.iter().map(|(.., top)| Rect::from_min_size(*top - vec2(5.0, 2.0), vec2(10.0, 14.0))));
        for (agent, activity, top) in labeled {
            if agent.is_selected && agent.has_model {
                canvas.line(&circle(agent.pose.position, agent.radius * 1.7), (2.0, colors::SELECTION));
            }
            let text =
                if activity.is_empty() { agent.name.to_string() } else { format!("{} · {activity}", agent.name) };
            if agent.is_selected {
                canvas.label_over(agent.top(), text, colors::SELECTION, &mut taken);
            } else {
                canvas.label_beside(top, text, colors::LABEL, &mut taken);
            }
        }
        for (name, top) in ghosts.into_iter().take(MAX_LABELS) {
            canvas.label_beside(top, format!("{} {name}", theme::icon::GHOST), colors::GHOST, &mut taken);
        }
        self.draw_gizmo(ui, &canvas, session);
        let color = if self.is_aiming() { colors::SELECTION } else { colors::LABEL.gamma_multiply(0.75) };
        canvas.label(
            rect.left_bottom() + vec2(8.0, -8.0),
            Align2::LEFT_BOTTOM,
            self.advice(session).to_owned(),
            color,
            &[],
        );
    }

    /// The hint about the controls for the current tool and state.
    fn advice(&self, session: &Session) -> &'static str {
        if let Some(advice) =
            self.probe.as_ref().map(|probe| probe.advice()).or(self.stimulus_tool.advice(session.play.is_some()))
        {
            return advice;
        }
        match (self.placing, &session.play, session.level()) {
            _ if self.is_flying => "Fly with W A S D. E moves up, and Q moves down. Hold Shift to fly faster.",
            (Some(Placeable::Link(None)), ..) => "Click where the link starts. Esc cancels.",
            (Some(Placeable::Link(Some(_))), ..) => "Click where the link ends. Esc cancels.",
            (Some(Placeable::Door), ..) => "Click in a doorway, and the door fits itself to it. Esc cancels.",
            (Some(Placeable::Route | Placeable::Waypoint), ..) => {
                "Click the floor to add each waypoint. Press Esc to finish."
            }
            (Some(_), ..) => "Click the floor to put it there. Esc cancels.",
            (_, Some(play), Some((_, level))) if play.player().is_some() && !level.doors.is_empty() => {
                "W A S D moves, Shift sneaks, Space uses a door, Q throws a noise to the pointer, X silences an agent."
            }
            (_, Some(_), Some((_, level))) if !level.obstacles.is_empty() => {
                "Click an agent to watch it, or an obstacle or link to toggle it. Move with W A S D."
            }
            (_, Some(play), _) if play.player().is_some() => {
                "Move with W A S D or a click. Shift sneaks, Q throws, X strikes. Click an agent to watch it."
            }
            (_, Some(_), _) => "Click an agent to watch it. To walk around, stop and add a player.",
            (_, _, None) => "No level yet. Use File → Import level, or drop a glTF, FBX or OBJ file here.",
            (_, _, Some((_, level))) if level.geometry.is_empty() => {
                "The level is empty. Use Add to level for a floor, or import a mesh."
            }
            _ if session.open_level.baker.staged.ready.is_none()
                && session.open_level.overlay_builder.overlay.is_some() =>
            {
                "The level has changed, so the navmesh is out of date. Press Bake."
            }
            _ if session.navigation().is_from_older_bake() => {
                "An older version baked this navmesh. Press Bake for a more exact one."
            }
            _ => "Drag to orbit, Shift-drag to pan, scroll to zoom. Hold the right button to fly.",
        }
    }
}
