//! Where the selected part of the level stands, how it is turned and how large it is.

use glam::Vec3;
use prowl_core::project::Shape;
use prowl_nav::VolumeShape;

use super::edits::{edit_selected_volume, round_to_centimeters, selected_position, selected_volume};
use crate::session::{Selection, Session};

/// What it has no say in is `None`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub position: Vec3,
    /// Degrees about each axis.
    pub rotation: Option<Vec3>,
    /// It can turn about X and Z too.
    pub tilts: bool,
    /// Metres along each of its own axes, or for a mesh its scale.
    pub size: Option<Vec3>,
    pub is_mesh: bool,
    /// It stands on the floor, whatever height that has.
    pub is_grounded: bool,
}

fn size_of(shape: &Shape) -> Option<Vec3> {
    Some(match *shape {
        Shape::Box(x, y, z) | Shape::Ramp(x, y, z) => Vec3::new(x, y, z),
        Shape::Sphere(radius) => Vec3::splat(radius * 2.0),
        Shape::Capsule(radius, height) => Vec3::new(radius * 2.0, height, radius * 2.0),
        Shape::Mesh(_) => return None,
    })
}

/// Of lengths that must stay equal, the one that has changed.
fn changed(lengths: &[f32], before: f32) -> f32 {
    lengths.iter().copied().find(|length| *length != before).unwrap_or(before)
}

pub fn selected_placement(session: &Session) -> Option<Placement> {
    let (position, (_, level)) = selected_position(session).zip(session.level())?;
    let point = Placement { position, rotation: None, tilts: false, size: None, is_mesh: false, is_grounded: true };
    Some(match session.selection {
        Selection::Waypoint(..) => point,
        Selection::Entity(index) => Placement { rotation: Some(Vec3::Y * level.entities[index].yaw), ..point },
        Selection::Piece(index) => {
            let (piece, size) = (&level.geometry[index], size_of(&level.geometry[index].shape));
            let (rotation, is_mesh, size) = (Some(piece.rotation), size.is_none(), size.or(Some(piece.scale)));
            Placement { position, rotation, tilts: true, size, is_mesh, is_grounded: false }
        }
        _ => {
            let volume = selected_volume(session)?;
            Placement { rotation: Some(Vec3::Y * volume.yaw), size: Some(volume.size()), is_grounded: false, ..point }
        }
    })
}

pub fn turn_selected(session: &mut Session, degrees: Vec3) {
    let (selection, degrees) = (session.selection.clone(), round_to_centimeters(degrees));
    edit_selected_volume(session, "Rotate", |volume| volume.yaw = degrees.y);
    session.edit_level("Rotate", |level| match selection {
        Selection::Piece(index) => level.geometry[index].rotation = degrees,
        Selection::Entity(index) => level.entities[index].yaw = degrees.y,
        _ => {}
    });
}

/// `size` is as a [`Placement`] has it.
pub fn resize_selected(session: &mut Session, size: Vec3) {
    let Vec3 { x, y, z } = size;
    edit_selected_volume(session, "Resize", |volume| {
        volume.shape = match volume.shape {
            VolumeShape::Box(..) => VolumeShape::Box(x, y, z),
            VolumeShape::Cylinder(radius, _) => VolumeShape::Cylinder(changed(&[x, z], radius * 2.0) / 2.0, y),
            other => other,
        }
    });
    let Selection::Piece(index) = session.selection else { return };
    session.edit_level("Resize", |level| {
        let piece = &mut level.geometry[index];
        match &mut piece.shape {
            Shape::Box(width, height, depth) | Shape::Ramp(width, height, depth) => {
                (*width, *height, *depth) = (x, y, z)
            }
            Shape::Sphere(radius) => *radius = changed(&[x, y, z], *radius * 2.0) / 2.0,
            Shape::Capsule(radius, height) => (*radius, *height) = (changed(&[x, z], *radius * 2.0) / 2.0, y),
            Shape::Mesh(_) => piece.scale = size,
        }
    });
}
