//! Adding things to a level.

use std::path::Path;

use glam::Vec3;
use prowl_base::math::{Pose, yaw_of};
use prowl_core::logic::AssetKind;
use prowl_core::perception::{Shadow, Sight};
use prowl_core::places::{CoverHeight, Door, Route, Slot, SmartObject};
use prowl_core::project::{AreaVolume, Asset, Controller, Entity, Level, Obstacle, Piece, Shape};
use prowl_core::sim::Waypoint;
use prowl_core::spawn::{Director, Spawner};
use prowl_nav::{HeightmapFormat, Link, MeshFormat, NavSettings, Transform, Volume, VolumeShape};

use super::doors::fitted;
use crate::commands::Placeable;
use crate::editors::shared::lists::add_named;
use crate::session::{Hidden, Selection, Session};
use crate::text::{capitalized, unused_name};

/// Centimeters are fine enough for placing things, and keep the files readable.
pub fn round_to_centimeters(point: Vec3) -> Vec3 {
    (point * 100.0).round() / 100.0 + 0.0
}

fn add_piece(level: &mut Level, piece: Piece) -> Selection {
    Selection::Piece(add_named(&mut level.geometry, piece, |piece| &mut piece.name))
}

fn add_entity(level: &mut Level, entity: Entity) -> Selection {
    Selection::Entity(add_named(&mut level.entities, entity, |entity| &mut entity.name))
}

/// Adds an object to the level at a point on the floor, and selects it.
pub fn place_in_level(session: &mut Session, what: Placeable, at: Vec3) {
    let position = round_to_centimeters(at);
    let owner = session.selected_route();
    let prefabs = session.assets_of(&[AssetKind::Prefab]);
    let static_entity = |name: &str| Entity { name: name.to_owned(), position, ..Entity::default() };
    let entity = |name: &str| Entity { movement: Some(NavSettings::default()), ..static_entity(name) };
    let piece = |name: &str, shape, lift: f32| Piece {
        name: name.to_owned(),
        shape,
        position: round_to_centimeters(at + Vec3::Y * lift),
        ..Piece::default()
    };
    let placed = match what {
        Placeable::Agent => session.edit_level("Place agent", |level| {
            add_entity(
                level,
                Entity {
                    team: 1,
                    brain: Some(Controller::default()),
                    sight: Some(Sight::default()),
                    ..entity("Agent")
                },
            )
        }),
        Placeable::Player => session.edit_level("Place player", |level| {
            let movement = Some(NavSettings { speed: 4.5, ..NavSettings::default() });
            add_entity(level, Entity { player: true, tags: Sight::default().target_tags, movement, ..entity("Player") })
        }),
        Placeable::Prefab(place) => prefabs.get(place).and_then(|path| {
            let given = session.docs.assets().prefab(path).map(|prefab| prefab.parts.name.clone());
            let name = given.filter(|name| !name.is_empty()).unwrap_or_else(|| capitalized(path.name()));
            place_entity(session, "Place prefab", Entity { name, ..Entity::of_prefab(path.as_str(), position) })
        }),
        Placeable::Cover => {
            let cover =
                Entity { cover: Some(CoverHeight::Low), yaw: yaw_to_wall(session, position), ..static_entity("Cover") };
            place_entity(session, "Place cover", cover)
        }
        Placeable::SmartObject => {
            let tags = vec!["seat".to_owned()];
            let smart_object = Some(SmartObject { slots: vec![Slot::default()], ..Default::default() });
            place_entity(session, "Place smart object", Entity { tags, smart_object, ..static_entity("Smart object") })
        }
        Placeable::Spawner => {
            let spawner = Some(Spawner { prefab: prefabs.first().cloned(), ..Spawner::default() });
            place_entity(session, "Place spawner", Entity { spawner, ..static_entity("Spawner") })
        }
        Placeable::Director => place_entity(
            session,
            "Place director",
            Entity { director: Some(Director::default()), ..static_entity("Director") },
        ),
        Placeable::Box => {
            session.edit_level("Place box", |level| add_piece(level, piece("Box", Shape::Box(2.0, 2.0, 2.0), 1.0)))
        }
        Placeable::Ramp => {
            session.edit_level("Place ramp", |level| add_piece(level, piece("Ramp", Shape::Ramp(2.0, 2.0, 5.0), 1.0)))
        }
        Placeable::Sphere => {
            session.edit_level("Place sphere", |level| add_piece(level, piece("Sphere", Shape::Sphere(1.0), 1.0)))
        }
        Placeable::Capsule => session
            .edit_level("Place capsule", |level| add_piece(level, piece("Capsule", Shape::Capsule(0.5, 2.0), 1.0))),
        Placeable::Area => session.edit_level("Place area", |level| {
            let area = level.areas.last().map_or("mud", |last| &last.area).to_owned();
            let volume = Volume { shape: VolumeShape::Box(4.0, 1.0, 4.0), position, yaw: 0.0, ..Default::default() };
            level.areas.push(AreaVolume { area, volume, ..Default::default() });
            Selection::Area(level.areas.len() - 1)
        }),
        Placeable::Obstacle => session.edit_level("Place obstacle", |level| {
            let name = "Obstacle".to_owned();
            let volume = Volume { position, ..Volume::default() };
            let obstacle = Obstacle { name, volume, enabled: true, ..Default::default() };
            Selection::Obstacle(add_named(&mut level.obstacles, obstacle, |obstacle| &mut obstacle.name))
        }),
        Placeable::Link(start) => session.edit_level("Place link", |level| {
            let link = Link {
                name: "Link".to_owned(),
                start: round_to_centimeters(start.unwrap_or(at)),
                end: position,
                ..Link::default()
            };
            Selection::Link(add_named(&mut level.links, link, |link| &mut link.name))
        }),
        Placeable::Floor => {
            session.edit_level("Add floor", |level| add_piece(level, piece("Floor", Shape::Box(24.0, 1.0, 24.0), -0.5)))
        }
        Placeable::Door => {
            let door = Door { name: "Door".to_owned(), position, ..Door::default() };
            let door = fitted(session, &door).unwrap_or(door);
            session.edit_level("Place door", |level| {
                Selection::Door(add_named(&mut level.doors, door, |door| &mut door.name))
            })
        }
        Placeable::Shadow => session.edit_level("Place shadow", |level| {
            let volume = Volume { shape: VolumeShape::Box(3.0, 2.5, 3.0), position, ..Volume::default() };
            let shadow = Shadow { name: "Shadow".to_owned(), volume, ..Shadow::default() };
            Selection::Shadow(add_named(&mut level.shadows, shadow, |shadow| &mut shadow.name))
        }),
        Placeable::Route => session.edit_level("Place route", |level| {
            let waypoints = vec![Waypoint { position, ..Waypoint::default() }];
            let route = Route { name: "Route".to_owned(), waypoints, ..Route::default() };
            Selection::Route(add_named(&mut level.routes, route, |route| &mut route.name))
        }),
        Placeable::Waypoint => owner.and_then(|owner| {
            let selected_entity = session.selection.entity().map(Selection::Entity);
            let flier = session.followers_of(owner).iter().find(|follower| follower.flies).map(|flier| flier.position);
            session.edit_level("Place waypoint", |level| {
                let waypoints = owner.waypoints_mut(level);
                let height = flier.map_or(position.y, |start| waypoints.last().map_or(start, |last| last.position).y);
                waypoints.push(Waypoint { position: position.with_y(height), ..Waypoint::default() });
                selected_entity.unwrap_or(owner.selection())
            })
        }),
    };
    session.select(placed.unwrap_or(Selection::Nothing));
}

fn place_entity(session: &mut Session, edit: &str, entity: Entity) -> Option<Selection> {
    session.edit_level(edit, |level| add_entity(level, entity))
}

/// The yaw in degrees that faces the nearest wall within 3 m of a point, or 0 if there is no wall.
fn yaw_to_wall(session: &Session, feet: Vec3) -> f32 {
    let knee = feet + Vec3::Y * 0.6;
    let hits = (0..16).filter_map(|step| {
        let direction = Pose { position: knee, yaw: step as f32 * std::f32::consts::TAU / 16.0 }.forward();
        session.open_level.baker.staged.stage.as_ref()?.rays().first_hit(knee, knee + direction * 3.0, |_| true)
    });
    let nearest = hits.min_by(|a, b| a.position.distance(knee).total_cmp(&b.position.distance(knee)));
    nearest.map_or(0.0, |hit| yaw_of(-hit.normal, 0.0).to_degrees().round() + 0.0)
}

/// The volume of the selected area, obstacle or shadow.
pub fn selected_volume(session: &Session) -> Option<Volume> {
    let (_, level) = session.level()?;
    match session.selection {
        Selection::Area(index) => Some(level.areas.get(index)?.volume),
        Selection::Obstacle(index) => Some(level.obstacles.get(index)?.volume),
        Selection::Shadow(index) => Some(level.shadows.get(index)?.volume),
        _ => None,
    }
}

/// Changes the volume of the selected area, obstacle or shadow.
pub fn edit_selected_volume(session: &mut Session, name: &str, change: impl FnOnce(&mut Volume)) {
    let selection = if selected_volume(session).is_some() { Some(session.selection.clone()) } else { None };
    session.edit_level(name, |level| match selection {
        Some(Selection::Area(index)) => change(&mut level.areas[index].volume),
        Some(Selection::Obstacle(index)) => change(&mut level.obstacles[index].volume),
        Some(Selection::Shadow(index)) => change(&mut level.shadows[index].volume),
        _ => {}
    });
}

/// Where the selected part of the level is. For a link or a route, that is its start.
pub fn selected_position(session: &Session) -> Option<Vec3> {
    position_of(session.level()?.1, &session.selection)
}

/// Where a part of a level is, if it exists.
pub fn position_of(level: &Level, part: &Selection) -> Option<Vec3> {
    match *part {
        Selection::Piece(index) => Some(level.geometry.get(index)?.position),
        Selection::Entity(index) => Some(level.entities.get(index)?.position),
        Selection::Waypoint(owner, index) => Some(owner.waypoints(level)?.get(index)?.position),
        Selection::Route(index) => {
            Some(level.routes.get(index)?.waypoints.first().map_or(Vec3::ZERO, |first| first.position))
        }
        Selection::Door(index) => Some(level.doors.get(index)?.position),
        Selection::Shadow(index) => Some(level.shadows.get(index)?.volume.position),
        Selection::Link(index) => Some(level.links.get(index)?.start),
        Selection::Area(index) => Some(level.areas.get(index)?.volume.position),
        Selection::Obstacle(index) => Some(level.obstacles.get(index)?.volume.position),
        _ => None,
    }
}

/// Moves the selected part of the level. A door that comes near a doorway fits itself to it.
pub fn move_selected_to(session: &mut Session, position: Vec3) {
    if let Selection::Door(index) = session.selection
        && let Some(door) = session.level().and_then(|(_, level)| level.doors.get(index))
    {
        let moved = Door { position: round_to_centimeters(position), ..door.clone() };
        let moved = fitted(session, &moved).unwrap_or(moved);
        session.edit_level("Move in the level", |level| level.doors[index] = moved);
        return;
    }
    let selection = if selected_position(session).is_some() { Some(session.selection.clone()) } else { None };
    session.edit_level("Move in the level", |level| match selection {
        Some(Selection::Piece(index)) => level.geometry[index].position = round_to_centimeters(position),
        Some(Selection::Entity(index)) => level.entities[index].position = round_to_centimeters(position),
        Some(Selection::Waypoint(owner, index)) => {
            owner.waypoints_mut(level)[index].position = round_to_centimeters(position)
        }
        Some(Selection::Shadow(index)) => level.shadows[index].volume.position = round_to_centimeters(position),
        Some(Selection::Area(index)) => level.areas[index].volume.position = round_to_centimeters(position),
        Some(Selection::Obstacle(index)) => level.obstacles[index].volume.position = round_to_centimeters(position),
        Some(Selection::Link(index)) => {
            let link = &mut level.links[index];
            link.end = round_to_centimeters(link.end + position - link.start);
            link.start = round_to_centimeters(position);
        }
        _ => {}
    });
}

/// What a mesh file or a heightmap file does not say about itself.
#[derive(Clone, Copy)]
pub struct ImportOptions {
    /// A mesh's meters per unit.
    pub unit_scale: f32,
    pub z_up: bool,
    pub heightmap_size: Vec3,
    pub raw_width: Option<u32>,
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self { unit_scale: 1.0, z_up: false, heightmap_size: Vec3::new(500.0, 50.0, 500.0), raw_width: None }
    }
}

/// Whether a file's extension is that of a mesh or a heightmap.
pub fn is_geometry_file(file: &Path) -> bool {
    MeshFormat::of(file).is_some() || HeightmapFormat::of(file).is_some()
}

/// Links a mesh or a heightmap into the level that is shown, or into a new one named after it.
pub fn import_geometry(
    session: &mut Session,
    file: &Path,
    options: ImportOptions,
    as_new_level: bool,
) -> Result<(), String> {
    if !file.is_file() {
        return Err(format!("There is no file at {}.", file.display()));
    }
    if !is_geometry_file(file) {
        return Err(format!("{} is not a glTF, GLB, FBX or OBJ file, or a PNG or RAW heightmap.", file.display()));
    }
    let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let link = session.docs.link_to(file);
    let mut piece = Piece { name: name.clone(), ..Piece::default() };
    if let Some(format) = HeightmapFormat::of(file) {
        let width = if format == HeightmapFormat::Raw { options.raw_width } else { None };
        piece.shape = Shape::Heightmap { file: link, size: options.heightmap_size, width };
    } else {
        let transform = Transform::for_import(options.unit_scale, options.z_up);
        piece.shape = Shape::Mesh(link);
        piece.rotation = transform.rotation;
        piece.scale = transform.scale;
    }
    if as_new_level || session.level().is_none() {
        let base = if session.docs.path_for(&format!("{name} 0"), AssetKind::Level).is_ok() { &name } else { "level" };
        let path = session.docs.path_for(
            &unused_name(base, |name| session.docs.path_for(name, AssetKind::Level).is_err()),
            AssetKind::Level,
        )?;
        session.docs.set(&format!("Import {name}"), &path, Asset::Level(Level::default()));
        session.show_level(Some(path), false);
    }
    session.edit_level(&format!("Import {name}"), |level| add_piece(level, piece));
    Ok(())
}

/// Hides the selected piece of geometry, or shows it again.
pub fn hide_selected(session: &mut Session) {
    let Selection::Piece(index) = session.selection else { return };
    let Some(piece) = session.level().and_then(|(_, level)| level.geometry.get(index)) else { return };
    let whole_piece = Hidden { piece: piece.name.clone(), part: None };
    session.open_level.switch_hidden(whole_piece);
}
