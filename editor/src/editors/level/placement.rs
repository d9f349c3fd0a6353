//! The position, rotation and size of the selected part of the level.

use glam::Vec3;
use prowl_core::project::Shape;
use prowl_nav::VolumeShape;

use super::edits::{edit_selected_volume, round_to_centimeters, selected_position, selected_volume};
use crate::session::{Selection, Session};

/// A property that the part does not have is `None`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub position: Vec3,
    /// The rotation around each axis, in degrees.
    pub rotation: Option<Vec3>,
    /// Whether it can also rotate around X and Z.
    pub tilts: bool,
    /// The size in meters along each local axis. For a mesh, this is its scale.
    pub size: Option<Vec3>,
    pub is_mesh: bool,
    /// Whether it has no size along its own Z.
    pub is_flat: bool,
    /// Whether it stays on the floor when it is moved.
    pub is_grounded: bool,
}

fn size_of(shape: &Shape) -> Option<Vec3> {
    Some(match *shape {
        Shape::Box(x, y, z) | Shape::Ramp(x, y, z) => Vec3::new(x, y, z),
        Shape::Sphere(radius) => Vec3::splat(radius * 2.0),
        Shape::Capsule(radius, height) => Vec3::new(radius * 2.0, height, radius * 2.0),
        Shape::Heightmap { size, .. } => size,
        Shape::Mesh(_) => return None,
    })
}

/// For lengths that must stay equal: the one that has changed, or else the old length.
fn changed(lengths: &[f32], before: f32) -> f32 {
    lengths.iter().copied().find(|length| *length != before).unwrap_or(before)
}

/// Whether the selection is a flying entity, or a waypoint that one follows. These keep their height when they are moved.
pub fn selection_flies(session: &Session) -> bool {
    match session.selection {
        Selection::Entity(index) => {
            session.entities().get(index).is_some_and(|it| session.docs.assets().resolve_entity(it).flies)
        }
        Selection::Waypoint(owner, _) => session.followers_of(owner).iter().any(|follower| follower.flies),
        _ => false,
    }
}

pub fn selected_placement(session: &Session) -> Option<Placement> {
    let (position, (_, level)) = selected_position(session).zip(session.level())?;
    let is_grounded = !selection_flies(session);
    let point =
        Placement { position, rotation: None, tilts: false, size: None, is_mesh: false, is_flat: false, is_grounded };
    Some(match session.selection {
        Selection::Waypoint(owner, index) => {
            Placement { rotation: Some(Vec3::Y * owner.waypoints(level)?[index].facing.unwrap_or(0.0)), ..point }
        }
        Selection::Door(index) => {
            let door = &level.doors[index];
            let size = Vec3::new(door.width, door.height, 0.0);
            Placement { rotation: Some(Vec3::Y * door.yaw), size: Some(size), is_flat: true, ..point }
        }
        Selection::Entity(index) => Placement { rotation: Some(Vec3::Y * level.entities[index].yaw), ..point },
        Selection::Piece(index) => {
            let piece = &level.geometry[index];
            let size = size_of(&level.geometry[index].shape);
            let rotation = Some(piece.rotation);
            let is_mesh = size.is_none();
            let size = size.or(Some(piece.scale));
            Placement { position, rotation, tilts: true, size, is_mesh, is_flat: false, is_grounded: false }
        }
        _ => {
            let volume = selected_volume(session)?;
            Placement { rotation: Some(Vec3::Y * volume.yaw), size: Some(volume.size()), is_grounded: false, ..point }
        }
    })
}

pub fn turn_selected(session: &mut Session, degrees: Vec3) {
    let selection = session.selection.clone();
    let degrees = round_to_centimeters(degrees);
    edit_selected_volume(session, "Rotate", |volume| volume.yaw = degrees.y);
    session.edit_level("Rotate", |level| match selection {
        Selection::Piece(index) => level.geometry[index].rotation = degrees,
        Selection::Entity(index) => level.entities[index].yaw = degrees.y,
        Selection::Door(index) => level.doors[index].yaw = degrees.y,
        Selection::Waypoint(owner, index) => owner.waypoints_mut(level)[index].facing = Some(degrees.y),
        _ => {}
    });
}

/// `size` means the same as [`Placement::size`].
pub fn resize_selected(session: &mut Session, size: Vec3) {
    let Vec3 { x, y, z } = size;
    edit_selected_volume(session, "Resize", |volume| {
        volume.shape = match volume.shape {
            VolumeShape::Box(..) => VolumeShape::Box(x, y, z),
            VolumeShape::Cylinder(radius, _) => VolumeShape::Cylinder(changed(&[x, z], radius * 2.0) / 2.0, y),
            other => other,
        }
    });
    if let Selection::Door(index) = session.selection {
        session.edit_level("Resize", |level| {
            level.doors[index].width = x;
            level.doors[index].height = y;
        });
    }
    let Selection::Piece(index) = session.selection else { return };
    session.edit_level("Resize", |level| {
        let piece = &mut level.geometry[index];
        match &mut piece.shape {
            Shape::Box(width, height, depth) | Shape::Ramp(width, height, depth) => {
                *width = x;
                *height = y;
                *depth = z;
            }
            Shape::Sphere(radius) => *radius = changed(&[x, y, z], *radius * 2.0) / 2.0,
            Shape::Capsule(radius, height) => {
                *radius = changed(&[x, z], *radius * 2.0) / 2.0;
                *height = y;
            }
            Shape::Heightmap { size: own, .. } => *own = size,
            Shape::Mesh(_) => piece.scale = size,
        }
    });
}
