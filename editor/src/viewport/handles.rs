//! The dots that are dragged to move the ends of a link, and to resize the bake's bounds.

use eframe::egui::{Pos2, Rect};
use glam::Vec3;

use super::Viewport;
use super::canvas::Canvas;
use super::gizmo::Snapping;
use crate::editors::level::edits::round_to_centimeters;
use crate::session::{Selection, Session};
use crate::theme::scene as colors;

/// The step and the minimum size when resizing, in meters.
const RESIZE_STEP: f32 = 0.1;

#[derive(Clone, Copy, PartialEq)]
pub enum Handle {
    LinkStart(usize),
    LinkEnd(usize),
    BoundsFace { axis: usize, is_upper: bool },
}

fn rounded(meters: f32) -> f32 {
    (meters / RESIZE_STEP).round() / RESIZE_STEP.recip() + 0.0
}

impl Viewport {
    /// Every handle that is shown, and where it is.
    pub(super) fn handles(&self, session: &Session) -> Vec<(Handle, Vec3)> {
        let is_idle = session.play.is_none() && self.placing.is_none() && self.probe.is_none();
        if !is_idle {
            return Vec::new();
        }
        let Some((_, level)) = session.level() else { return Vec::new() };
        let mut handles = match session.selection {
            Selection::Link(index) => {
                let link = level.links.get(index).into_iter();
                link.flat_map(|link| [(Handle::LinkStart(index), link.start), (Handle::LinkEnd(index), link.end)])
                    .collect()
            }
            _ => Vec::new(),
        };
        if !self.layers.bounds {
            return handles;
        }
        let bounds = session.navigation().shown_bake().and_then(|(_, bake)| bake.bounds);
        let faces = bounds.into_iter().flat_map(|bounds| (0..6).map(move |face| (bounds, face / 2, face % 2 == 1)));
        handles.extend(faces.map(|(bounds, axis, is_upper)| {
            let mut at = bounds.center();
            at[axis] = if is_upper { bounds.max[axis] } else { bounds.min[axis] };
            (Handle::BoundsFace { axis, is_upper }, at)
        }));
        handles
    }

    pub(super) fn draw_handles(&self, canvas: &Canvas, session: &Session) {
        for (handle, at) in self.handles(session) {
            let is_of_bounds = matches!(handle, Handle::BoundsFace { .. });
            canvas.dot(at, 5.5, if is_of_bounds { colors::NAVMESH_EDGE } else { colors::SELECTION });
        }
    }

    pub(super) fn drag_handle(
        &self,
        handle: Handle,
        pointer: Pos2,
        rect: Rect,
        snapping: Snapping,
        session: &mut Session,
    ) -> Option<()> {
        let (_, at) = self.handles(session).into_iter().find(|(shown, _)| *shown == handle)?;
        match handle {
            Handle::LinkStart(link) => {
                let floor = round_to_centimeters(snapping.on_grid(self.floor_at(pointer, rect, session)?));
                session.edit_level("Move a link's start", |level| level.links[link].start = floor)
            }
            Handle::LinkEnd(link) => {
                let floor = round_to_centimeters(snapping.on_grid(self.floor_at(pointer, rect, session)?));
                session.edit_level("Move a link's end", |level| level.links[link].end = floor)
            }
            Handle::BoundsFace { axis, is_upper } => {
                let to = rounded(at[axis] + self.camera.along_axis(pointer, rect, at, Vec3::AXES[axis])?);
                let profile = session.open_level.profile;
                session.edit_level("Resize the bake's bounds", |level| {
                    let bounds = crate::session::bake_mut(level, profile).bounds.as_mut()?;
                    if is_upper {
                        bounds.max[axis] = to.max(bounds.min[axis] + RESIZE_STEP);
                    } else {
                        bounds.min[axis] = to.min(bounds.max[axis] - RESIZE_STEP);
                    }
                    Some(())
                })?
            }
        }
    }
}
