//! The arrows, rings and squares that move, turn and resize what is selected.

use std::f32::consts::TAU;

use eframe::egui::{Align2, Color32, Pos2, Rect, Sense, Ui, Vec2, vec2};
use glam::{EulerRot, Quat, Vec3};

use super::canvas::Canvas;
use super::picking::distance_to_segment;
use super::{Camera, Viewport};
use crate::commands::GizmoMode;
use crate::editors::level::edits::{move_selected_to, round_to_centimeters};
use crate::editors::level::placement::{Placement, resize_selected, selected_placement, turn_selected};
use crate::session::Session;
use crate::text::{measure, number};
use crate::theme::scene as colors;
use crate::widgets::named;

/// The length of a handle, in screen points.
const LENGTH: f32 = 62.0;
/// Handles start this far from the center, so that the object itself can still be dragged.
const INNER_RADIUS: f32 = 20.0;
/// How near the pointer must be to grab a handle.
const GRAB_DISTANCE: f32 = 7.0;

#[derive(Clone, Copy)]
pub struct Snapping {
    pub is_on: bool,
    pub meters: f32,
    pub degrees: f32,
}

impl Default for Snapping {
    fn default() -> Self {
        Self { is_on: false, meters: 0.5, degrees: 15.0 }
    }
}

fn round_to_step(value: f32, step: f32) -> f32 {
    ((f64::from(value / step).round() * f64::from(step) * 1e3).round() / 1e3) as f32 + 0.0
}

impl Snapping {
    /// The snapping for this frame. Holding Ctrl inverts it.
    pub fn now(self, ui: &Ui) -> Self {
        Self { is_on: self.is_on != ui.input(|input| input.modifiers.command), ..self }
    }

    fn length(self, meters: f32) -> f32 {
        round_to_step(meters, if self.is_on { self.meters } else { 0.01 })
    }

    /// On the grid, as seen from above.
    pub fn on_grid(self, point: Vec3) -> Vec3 {
        Vec3::new(self.length(point.x), point.y, self.length(point.z))
    }
}

/// One handle. With no axis, it scales along all three.
struct GizmoHandle {
    axis: Option<usize>,
    direction: Vec3,
    line: Vec<Vec3>,
}

/// A handle that is being dragged, and the placement when the drag began.
#[derive(Clone, Copy)]
pub struct GizmoDrag {
    axis: Option<usize>,
    direction: Vec3,
    from: Pos2,
    before: Placement,
}

fn quat_from_degrees(degrees: Vec3) -> Quat {
    Quat::from_euler(EulerRot::YXZ, degrees.y.to_radians(), degrees.x.to_radians(), degrees.z.to_radians())
}

impl Viewport {
    /// What cannot be turned or resized can still be moved.
    fn mode_for(&self, placement: &Placement) -> GizmoMode {
        match self.gizmo {
            GizmoMode::Rotate if placement.rotation.is_some() => GizmoMode::Rotate,
            GizmoMode::Scale if placement.size.is_some() => GizmoMode::Scale,
            _ => GizmoMode::Move,
        }
    }

    fn gizmo_handles(&self, rect: Rect, session: &Session) -> Vec<GizmoHandle> {
        if session.play.is_some() || self.is_aiming() {
            return Vec::new();
        }
        let Some(placement) = selected_placement(session) else {
            return Vec::new();
        };
        let meter = self.camera.depth(placement.position) * Camera::meters_per_point(rect);
        let straight = |axis: Option<usize>, direction: Vec3| GizmoHandle {
            axis,
            direction,
            line: [INNER_RADIUS, LENGTH].map(|points| placement.position + direction * points * meter).into(),
        };
        let ring = |axis: usize| {
            let direction = Vec3::AXES[axis];
            let spoke = Vec3::AXES[(axis + 1) % 3] * LENGTH * 0.85 * meter;
            let line = (0..=48)
                .map(|step| placement.position + Quat::from_axis_angle(direction, TAU * step as f32 / 48.0) * spoke);
            GizmoHandle { axis: Some(axis), direction, line: line.collect() }
        };
        let mut gizmo_handles: Vec<GizmoHandle> = match self.mode_for(&placement) {
            GizmoMode::Rotate => return (0..3).filter(|&axis| placement.tilts || axis == 1).map(ring).collect(),
            GizmoMode::Scale => {
                let own = (0..if placement.is_flat { 2 } else { 3 }).map(|axis| {
                    straight(Some(axis), quat_from_degrees(placement.rotation.unwrap_or_default()) * Vec3::AXES[axis])
                });
                own.chain([GizmoHandle { axis: None, direction: Vec3::ZERO, line: vec![placement.position; 2] }])
                    .collect()
            }
            GizmoMode::Move => (0..3)
                .filter(|&axis| axis != 1 || !placement.is_grounded)
                .map(|axis| straight(Some(axis), Vec3::AXES[axis]))
                .collect(),
        };
        // A handle that points at the camera cannot be dragged.
        gizmo_handles
            .retain(|handle| handle.direction.dot((placement.position - self.camera.eye()).normalize()).abs() < 0.98);
        gizmo_handles
    }

    fn gizmo_handle_at(&self, at: Pos2, rect: Rect, session: &Session) -> Option<GizmoHandle> {
        let distance = |handle: &GizmoHandle| {
            let line: Vec<_> = handle.line.iter().filter_map(|&point| self.camera.project(point, rect)).collect();
            line.windows(2).map(|ends| distance_to_segment(at, ends[0], ends[1])).fold(f32::MAX, f32::min)
        };
        let near = self
            .gizmo_handles(rect, session)
            .into_iter()
            .map(|handle| (distance(&handle), handle))
            .filter(|(distance, _)| *distance <= GRAB_DISTANCE);
        near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, handle)| handle)
    }

    pub(super) fn gizmo_drag_at(&self, at: Pos2, rect: Rect, session: &Session) -> Option<GizmoDrag> {
        let GizmoHandle { axis, direction, .. } = self.gizmo_handle_at(at, rect, session)?;
        Some(GizmoDrag { axis, direction, from: at, before: selected_placement(session)? })
    }

    pub(super) fn drag_gizmo(
        &self,
        drag_start: GizmoDrag,
        pointer: Pos2,
        rect: Rect,
        snapping: Snapping,
        session: &mut Session,
    ) -> Option<()> {
        let GizmoDrag { axis, direction, from, before } = drag_start;
        let along = |at: Pos2| self.camera.along_axis(at, rect, before.position, direction);
        match self.mode_for(&before) {
            GizmoMode::Move => {
                let mut position = before.position;
                position[axis?] = snapping.length(position[axis?] + along(pointer)? - along(from)?);
                let floor = if before.is_grounded { self.floor_below(position + Vec3::Y, session) } else { None };
                move_selected_to(session, floor.unwrap_or(position));
            }
            GizmoMode::Rotate => {
                let center = self.camera.project(before.position, rect)?;
                let spoke =
                    |at: Pos2| Some(self.camera.on_any_plane(at, rect, before.position, direction)? - before.position);
                let on_plane = spoke(from).zip(spoke(pointer)).map(|(a, b)| direction.dot(a.cross(b)).atan2(a.dot(b)));
                // For a ring that is seen edge-on, use the angle on the screen.
                let facing = (self.camera.eye() - before.position).normalize().dot(direction);
                let on_screen = ((from - center).angle() - (pointer - center).angle()) * facing.signum();
                let radians = if facing.abs() > 0.15 { on_plane.unwrap_or(on_screen) } else { on_screen };
                let degrees = radians.to_degrees();
                let rotation = before.rotation?;
                let step = if snapping.is_on { snapping.degrees } else { 1.0 };
                turn_selected(
                    session,
                    if axis? == 1 {
                        rotation.with_y(180.0 - (180.0 - round_to_step(rotation.y + degrees, step)).rem_euclid(360.0))
                    } else {
                        let turned = Quat::from_axis_angle(direction, round_to_step(degrees, step).to_radians())
                            * quat_from_degrees(rotation);
                        let (y, x, z) = turned.to_euler(EulerRot::YXZ);
                        Vec3::new(x, y, z).map(f32::to_degrees)
                    },
                );
            }
            GizmoMode::Scale => {
                let drag = pointer - from;
                let factor =
                    if axis.is_some() { along(pointer)? / along(from)? } else { ((drag.x - drag.y) / 150.0).exp() };
                let mut size = before.size?;
                for part in (0..3).filter(|&part| axis.is_none_or(|axis| axis == part)) {
                    size[part] = match before.is_mesh {
                        true => {
                            size[part]
                                * round_to_step(factor.clamp(0.1, 100.0), if snapping.is_on { 0.1 } else { 0.01 })
                        }
                        false => snapping.length(size[part] * factor).max(if snapping.is_on {
                            snapping.meters
                        } else {
                            0.05
                        }),
                    };
                }
                if size.is_finite() {
                    resize_selected(session, size);
                }
            }
        }
        Some(())
    }

    pub(super) fn draw_gizmo(&self, ui: &Ui, canvas: &Canvas, session: &Session) -> Option<()> {
        let held = if let Some(super::input::DragTarget::Gizmo(drag_start)) = self.drag_target {
            Some(drag_start.axis)
        } else {
            None
        };
        let hovered =
            ui.ctx().pointer_hover_pos().and_then(|pointer| self.gizmo_handle_at(pointer, canvas.rect, session));
        let now = selected_placement(session)?;
        let mode = self.mode_for(&now);
        let verb = match mode {
            GizmoMode::Move => "Move along",
            GizmoMode::Rotate => "Rotate about",
            GizmoMode::Scale => "Scale along",
        };
        for handle in self.gizmo_handles(canvas.rect, session) {
            let is_highlighted = held.or(hovered.as_ref().map(|handle| handle.axis)) == Some(handle.axis);
            let color = if is_highlighted {
                colors::SELECTION
            } else {
                handle.axis.map_or(Color32::WHITE, |axis| colors::AXES[axis])
            };
            let letter = handle.axis.map_or("all", |axis| ["X", "Y", "Z"][axis]);
            let tip = handle.line[handle.line.len().min(6) - 1];
            canvas.line(&handle.line, (4.5, colors::LABEL_BACK));
            canvas.line(&handle.line, (2.5, color));
            let Some((at, root)) = canvas.project(tip).zip(canvas.project(handle.line[0])) else { continue };
            let grip = Rect::from_center_size(at, Vec2::splat(9.0));
            match mode {
                GizmoMode::Move => canvas.arrowhead(handle.line[0], tip + (tip - handle.line[0]) * 0.12, color),
                GizmoMode::Scale => {
                    canvas.painter.rect_filled(grip, 1, color);
                }
                GizmoMode::Rotate => {}
            }
            if handle.axis.is_some() {
                canvas.label(
                    at + (at - root).normalized() * 17.0,
                    Align2::CENTER_CENTER,
                    letter.to_owned(),
                    color,
                    &[],
                );
            }
            named(ui.interact(grip, ui.id().with(("gizmo", handle.axis)), Sense::hover()), &format!("{verb} {letter}"));
        }
        let reading = match (mode, held?) {
            (GizmoMode::Move, axis) => measure(now.position[axis?], "m"),
            (GizmoMode::Rotate, axis) => format!("{}°", number(now.rotation?[axis?])),
            (GizmoMode::Scale, _) => {
                round_to_centimeters(now.size?).to_array().map(number)[..if now.is_flat { 2 } else { 3 }].join(" × ")
                    + if now.is_mesh { "" } else { " m" }
            }
        };
        canvas.label(
            ui.ctx().pointer_interact_pos()? + vec2(14.0, -10.0),
            Align2::LEFT_BOTTOM,
            reading,
            colors::SELECTION,
            &[],
        );
        Some(())
    }
}
