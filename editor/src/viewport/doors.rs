//! Doors as solid leaves that swing, with a mark on those that are locked.

use std::f32::consts::FRAC_PI_2;

use eframe::egui::{Align2, Color32, Rect, Stroke};
use glam::{Quat, Vec3};
use prowl_core::places::Door;
use prowl_nav::{Volume, VolumeShape};

use super::Viewport;
use super::canvas::{Canvas, faces_of, fan};
use crate::session::{Selection, Session, ShownDoor};
use crate::theme::{self, icon, scene as colors};

/// In meters.
const LEAF_THICKNESS: f32 = 0.1;
/// The depth of the box that is clicked and outlined, in meters. It is deep enough to hit from above.
const FRAME_DEPTH: f32 = 0.4;

/// The box around a door's opening.
pub fn frame_of(door: &Door) -> Volume {
    let shape = VolumeShape::Box(door.width, door.height, FRAME_DEPTH);
    Volume { shape, position: door.position, yaw: door.yaw, ..Volume::default() }
}

/// The leaf is hinged at the door's -X end, and swings toward its -Z.
fn leaf_of(shown: &ShownDoor) -> Volume {
    let Door { position, width, height, .. } = *shown.door;
    let half_width = |yaw: f32| Quat::from_rotation_y(yaw) * Vec3::X * width / 2.0;
    let shut = shown.door.yaw.to_radians();
    let swung = shut + shown.openness * FRAC_PI_2;
    Volume {
        shape: VolumeShape::Box(width, height, LEAF_THICKNESS),
        position: position - half_width(shut) + half_width(swung),
        yaw: swung.to_degrees(),
        ..Volume::default()
    }
}

/// The triangles of a volume's top and sides.
fn triangles_of(volume: &Volume) -> Vec<Vec3> {
    faces_of(volume).iter().flat_map(|face| fan(face)).collect()
}

impl Viewport {
    /// The triangles of all leaves, by color.
    pub(super) fn door_leaves(&self, session: &Session) -> Vec<(Vec<Vec3>, Color32)> {
        let mut leaves = [colors::DOOR, colors::GLASS_DOOR, colors::LOCKED_DOOR].map(|color| (Vec::new(), color));
        for shown in session.navigation().shown_doors() {
            let mut leaf = leaf_of(&shown);
            // A leaf that the cut-off passes through gets a top there, or it would vanish when seen from above.
            let height = self.cut_off().map_or(f32::MAX, |limit| limit - leaf.position.y - 0.01).min(shown.door.height);
            leaf.shape = VolumeShape::Box(shown.door.width, height, LEAF_THICKNESS);
            if leaf.is_valid() {
                let kind = if shown.is_locked { 2 } else { usize::from(shown.door.sight_layers.is_empty()) };
                leaves[kind].0.extend(triangles_of(&leaf));
            }
        }
        leaves.into()
    }

    pub(super) fn draw_doors(&self, canvas: &Canvas, session: &Session, taken: &mut Vec<Rect>) {
        for shown in session.navigation().shown_doors() {
            let frame = frame_of(shown.door);
            if !frame.is_valid() || !self.shows_floor(frame.position.y) {
                continue;
            }
            let middle = frame.position + Vec3::Y * shown.door.height / 2.0;
            if shown.is_locked
                && self.is_unobstructed(middle, session)
                && let Some(at) = canvas.project(middle)
            {
                canvas.painter.circle(at, 8.5, colors::LABEL_BACK, (1.0, colors::ALERT));
                canvas.painter.text(at, Align2::CENTER_CENTER, icon::LOCK, theme::SMALL, colors::ALERT);
            }
            if session.selection == Selection::Door(shown.index) {
                canvas.volume(&frame, Stroke::new(1.8, colors::SELECTION), Color32::TRANSPARENT);
                let top = frame.position + Vec3::Y * shown.door.height;
                canvas.label_over(top, shown.door.name.clone(), colors::SELECTION, taken);
            }
        }
    }
}
