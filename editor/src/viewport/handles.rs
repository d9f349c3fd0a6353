//! The dots that are dragged to turn an agent, to move the ends of a link, and to resize a volume or the bake's bounds.

use eframe::egui::{Pos2, Rect};
use glam::Vec3;
use prowl_runtime::math::{Pose, yaw_of};
use prowl_runtime::nav::{Volume, VolumeShape};

use super::canvas::Canvas;
use super::{Camera, Viewport};
use crate::session::{Selection, Session, tidy};
use crate::theme::scene as colors;

/// Metres below which nothing is resized, and in steps of which all is.
const GRAIN: f32 = 0.1;

#[derive(Clone, Copy, PartialEq)]
pub enum Handle {
    /// Of this entity.
    Facing(usize),
    LinkStart(usize),
    LinkEnd(usize),
    /// The face of the selected volume that is along this axis.
    VolumeFace(usize),
    BoundsFace {
        axis: usize,
        is_upper: bool,
    },
}

/// The direction of one of a volume's own axes.
fn axis_of(volume: &Volume, axis: usize) -> Vec3 {
    let back = -Pose { position: Vec3::ZERO, yaw: volume.yaw.to_radians() }.forward();
    [Vec3::Y.cross(back), Vec3::Y, back][axis]
}

/// A volume stands on its position, and is centred on it as seen from above.
const SHARE_BEYOND_POSITION: [f32; 3] = [0.5, 1.0, 0.5];

fn resized(shape: VolumeShape, axis: usize, length: f32) -> VolumeShape {
    match (shape, axis) {
        (VolumeShape::Box(_, y, z), 0) => VolumeShape::Box(length, y, z),
        (VolumeShape::Box(x, _, z), 1) => VolumeShape::Box(x, length, z),
        (VolumeShape::Box(x, y, _), _) => VolumeShape::Box(x, y, length),
        (VolumeShape::Cylinder(radius, _), 1) => VolumeShape::Cylinder(radius, length),
        (VolumeShape::Cylinder(_, height), _) => VolumeShape::Cylinder(length / 2.0, height),
    }
}

fn rounded(metres: f32) -> f32 {
    (metres / GRAIN).round() / GRAIN.recip() + 0.0
}

impl Viewport {
    /// Every handle that is shown, and where it is.
    pub(super) fn handles(&self, rect: Rect, session: &Session) -> Vec<(Handle, Vec3)> {
        let is_idle = session.play.is_none() && self.placing.is_none() && self.probe.is_none();
        let Some((_, level)) = session.level().filter(|_| is_idle) else { return Vec::new() };
        if let Some(volume) = session.selected_volume() {
            let reach = volume.size() * Vec3::from(SHARE_BEYOND_POSITION);
            let handle = |axis| (Handle::VolumeFace(axis), volume.position + axis_of(&volume, axis) * reach[axis]);
            return (0..3).map(handle).collect();
        }
        let mut handles = match session.selection {
            Selection::Entity(index) => Vec::from_iter(level.entities.get(index).map(|entity| {
                let reach = (self.camera.depth(entity.position) * Camera::metres_per_point(rect) * 38.0).max(1.2);
                (Handle::Facing(index), entity.position + entity.pose().forward() * reach)
            })),
            Selection::Link(index) => {
                let link = level.links.get(index).into_iter();
                link.flat_map(|link| [(Handle::LinkStart(index), link.start), (Handle::LinkEnd(index), link.end)])
                    .collect()
            }
            _ => Vec::new(),
        };
        let bounds = session.shown_bake().and_then(|(_, bake)| bake.bounds).filter(|_| self.layers.bounds);
        let faces = bounds.into_iter().flat_map(|bounds| (0..6).map(move |face| (bounds, face / 2, face % 2 == 1)));
        handles.extend(faces.map(|(bounds, axis, is_upper)| {
            let mut at = bounds.center();
            at[axis] = if is_upper { bounds.max[axis] } else { bounds.min[axis] };
            (Handle::BoundsFace { axis, is_upper }, at)
        }));
        handles
    }

    pub(super) fn draw_handles(&self, canvas: &Canvas, session: &Session) {
        for (handle, at) in self.handles(canvas.rect, session) {
            if let (Handle::Facing(_), Some(feet)) = (handle, session.selected_position()) {
                canvas.line(&[feet, at], (1.4, colors::SELECTION));
            }
            let is_of_bounds = matches!(handle, Handle::BoundsFace { .. });
            canvas.dot(at, 5.5, if is_of_bounds { colors::NAVMESH_EDGE } else { colors::SELECTION });
        }
    }

    pub(super) fn drag_handle(&self, handle: Handle, pointer: Pos2, rect: Rect, session: &mut Session) -> Option<()> {
        let (_, at) = self.handles(rect, session).into_iter().find(|(shown, _)| *shown == handle)?;
        match handle {
            Handle::Facing(entity) => {
                let towards = self.camera.on_plane(pointer, rect, at.y)? - session.selected_position()?;
                let degrees = yaw_of(towards, 0.0).to_degrees().round() + 0.0;
                session.edit_level("Turn agent", |level| level.entities[entity].yaw = degrees)
            }
            Handle::LinkStart(link) => {
                let floor = tidy(self.floor_at(pointer, rect, session)?);
                session.edit_level("Move a link's start", |level| level.links[link].start = floor)
            }
            Handle::LinkEnd(link) => {
                let floor = tidy(self.floor_at(pointer, rect, session)?);
                session.edit_level("Move a link's end", |level| level.links[link].end = floor)
            }
            Handle::VolumeFace(axis) => {
                let volume = session.selected_volume()?;
                let reach = self.camera.along_axis(pointer, rect, volume.position, axis_of(&volume, axis))?;
                let length = rounded(reach / SHARE_BEYOND_POSITION[axis]).max(GRAIN);
                session.edit_selected_volume("Resize", |volume| volume.shape = resized(volume.shape, axis, length));
                Some(())
            }
            Handle::BoundsFace { axis, is_upper } => {
                let to = rounded(at[axis] + self.camera.along_axis(pointer, rect, at, Vec3::AXES[axis])?);
                let profile = session.profile;
                session.edit_level("Resize the bake's bounds", |level| {
                    let bounds = crate::session::bake_mut(level, profile).bounds.as_mut()?;
                    if is_upper {
                        bounds.max[axis] = to.max(bounds.min[axis] + GRAIN);
                    } else {
                        bounds.min[axis] = to.min(bounds.max[axis] - GRAIN);
                    }
                    Some(())
                })?
            }
        }
    }
}
