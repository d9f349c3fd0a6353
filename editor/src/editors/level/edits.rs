//! Adding things to a level.

use std::path::Path;

use glam::Vec3;
use prowl_base::math::{Pose, yaw_of};
use prowl_core::logic::AssetKind;
use prowl_core::perception::Sight;
use prowl_core::places::{CoverHeight, Slot, SmartObject};
use prowl_core::project::{AreaVolume, Asset, Controller, Entity, Level, Obstacle, Piece, Shape};
use prowl_core::sim::Waypoint;
use prowl_core::spawn::{Director, Spawner};
use prowl_nav::{Link, MeshFormat, NavSettings, Transform, Volume, VolumeShape};

use crate::session::{Selection, Session};
use crate::text::{capitalized, unused_name};

/// What a click in the viewport can put down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placeable {
    Agent,
    Player,
    /// An instance of the prefab at this place among the project's.
    Prefab(usize),
    Cover,
    SmartObject,
    Spawner,
    Director,
    Box,
    Ramp,
    Sphere,
    Capsule,
    Floor,
    Area,
    Obstacle,
    /// A link, and its start once that has been clicked.
    Link(Option<Vec3>),
    /// The next point of the selected entity's route.
    Waypoint,
}

impl Placeable {
    /// Whether a world that is running would not take it in.
    pub fn waits_for_next_play(self) -> bool {
        let is_fixture = matches!(self, Self::Cover | Self::SmartObject | Self::Spawner | Self::Director);
        is_fixture || matches!(self, Self::Agent | Self::Player | Self::Prefab(_) | Self::Waypoint)
    }
}

/// Centimetres are fine enough for placing things, and keep the files readable.
pub fn round_to_centimeters(point: Vec3) -> Vec3 {
    (point * 100.0).round() / 100.0 + 0.0
}

/// Adds an item to a list, under a name that no other has. Gives its place.
pub fn add_named<T>(list: &mut Vec<T>, mut item: T, name_of: fn(&mut T) -> &mut String) -> usize {
    let taken: Vec<String> = list.iter_mut().map(|other| name_of(other).clone()).collect();
    *name_of(&mut item) = unused_name(name_of(&mut item), |name| taken.iter().any(|other| other == name));
    list.push(item);
    list.len() - 1
}

fn add_piece(level: &mut Level, piece: Piece) -> Selection {
    Selection::Piece(add_named(&mut level.geometry, piece, |piece| &mut piece.name))
}

fn add_entity(level: &mut Level, entity: Entity) -> Selection {
    Selection::Entity(add_named(&mut level.entities, entity, |entity| &mut entity.name))
}

impl Session {
    /// Puts something down on a point of the floor, and selects it.
    pub fn place(&mut self, what: Placeable, at: Vec3) {
        let (position, owner) = (round_to_centimeters(at), self.selection.entity());
        let prefabs = self.assets_of(&[AssetKind::Prefab]);
        let fixture = |name: &str| Entity { name: name.to_owned(), position, ..Entity::default() };
        let entity = |name: &str| Entity { movement: Some(NavSettings::default()), ..fixture(name) };
        let piece = |name: &str, shape, lift: f32| Piece {
            name: name.to_owned(),
            shape,
            position: round_to_centimeters(at + Vec3::Y * lift),
            ..Piece::default()
        };
        let placed = match what {
            Placeable::Agent => self.edit_level("Place agent", |level| {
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
            Placeable::Player => self.edit_level("Place player", |level| {
                let movement = Some(NavSettings { speed: 4.5, ..NavSettings::default() });
                add_entity(
                    level,
                    Entity { player: true, tags: Sight::default().target_tags, movement, ..entity("Player") },
                )
            }),
            Placeable::Prefab(place) => prefabs.get(place).and_then(|path| {
                let given = self.docs.assets().prefab(path).map(|prefab| prefab.parts.name.clone());
                let name = given.filter(|name| !name.is_empty()).unwrap_or_else(|| capitalized(path.name()));
                self.place_entity("Place prefab", Entity { name, ..Entity::of_prefab(path.as_str(), position) })
            }),
            Placeable::Cover => {
                let cover =
                    Entity { cover: Some(CoverHeight::Low), yaw: self.yaw_to_wall(position), ..fixture("Cover") };
                self.place_entity("Place cover", cover)
            }
            Placeable::SmartObject => {
                let (tags, smart_object) =
                    (vec!["seat".to_owned()], Some(SmartObject { slots: vec![Slot::default()], ..Default::default() }));
                self.place_entity("Place smart object", Entity { tags, smart_object, ..fixture("Smart object") })
            }
            Placeable::Spawner => {
                let spawner = Some(Spawner { prefab: prefabs.first().cloned(), ..Spawner::default() });
                self.place_entity("Place spawner", Entity { spawner, ..fixture("Spawner") })
            }
            Placeable::Director => self
                .place_entity("Place director", Entity { director: Some(Director::default()), ..fixture("Director") }),
            Placeable::Box => {
                self.edit_level("Place box", |level| add_piece(level, piece("Box", Shape::Box(2.0, 2.0, 2.0), 1.0)))
            }
            Placeable::Ramp => {
                self.edit_level("Place ramp", |level| add_piece(level, piece("Ramp", Shape::Ramp(2.0, 2.0, 5.0), 1.0)))
            }
            Placeable::Sphere => {
                self.edit_level("Place sphere", |level| add_piece(level, piece("Sphere", Shape::Sphere(1.0), 1.0)))
            }
            Placeable::Capsule => self
                .edit_level("Place capsule", |level| add_piece(level, piece("Capsule", Shape::Capsule(0.5, 2.0), 1.0))),
            Placeable::Area => self.edit_level("Place area", |level| {
                let area = level.areas.last().map_or("mud", |last| &last.area).to_owned();
                let volume =
                    Volume { shape: VolumeShape::Box(4.0, 1.0, 4.0), position, yaw: 0.0, ..Default::default() };
                level.areas.push(AreaVolume { area, volume, ..Default::default() });
                Selection::Area(level.areas.len() - 1)
            }),
            Placeable::Obstacle => self.edit_level("Place obstacle", |level| {
                let (name, volume) = ("Obstacle".to_owned(), Volume { position, ..Volume::default() });
                let obstacle = Obstacle { name, volume, enabled: true, ..Default::default() };
                Selection::Obstacle(add_named(&mut level.obstacles, obstacle, |obstacle| &mut obstacle.name))
            }),
            Placeable::Link(start) => self.edit_level("Place link", |level| {
                let link = Link {
                    name: "Link".to_owned(),
                    start: round_to_centimeters(start.unwrap_or(at)),
                    end: position,
                    ..Link::default()
                };
                Selection::Link(add_named(&mut level.links, link, |link| &mut link.name))
            }),
            Placeable::Floor => self
                .edit_level("Add floor", |level| add_piece(level, piece("Floor", Shape::Box(24.0, 1.0, 24.0), -0.5))),
            Placeable::Waypoint => owner.and_then(|owner| {
                self.edit_level("Place waypoint", |level| {
                    level.entities[owner].route.push(Waypoint { position, wait: 0.0, ..Default::default() });
                    Selection::Entity(owner)
                })
            }),
        };
        self.select(placed.unwrap_or(Selection::Nothing));
    }

    fn place_entity(&mut self, edit: &str, entity: Entity) -> Option<Selection> {
        self.edit_level(edit, |level| add_entity(level, entity))
    }

    /// The degrees that face the nearest wall within 3 m of a point, or else 0.
    fn yaw_to_wall(&self, feet: Vec3) -> f32 {
        let knee = feet + Vec3::Y * 0.6;
        let hits = (0..16).filter_map(|step| {
            let way = Pose { position: knee, yaw: step as f32 * std::f32::consts::TAU / 16.0 }.forward();
            self.baker.staged.stage.as_ref()?.rays().first_hit(knee, knee + way * 3.0, |_| true)
        });
        let nearest = hits.min_by(|a, b| a.position.distance(knee).total_cmp(&b.position.distance(knee)));
        nearest.map_or(0.0, |hit| yaw_of(-hit.normal, 0.0).to_degrees().round() + 0.0)
    }

    /// The volume of the selected area or obstacle.
    pub fn selected_volume(&self) -> Option<Volume> {
        let (_, level) = self.level()?;
        match self.selection {
            Selection::Area(index) => Some(level.areas.get(index)?.volume),
            Selection::Obstacle(index) => Some(level.obstacles.get(index)?.volume),
            _ => None,
        }
    }

    /// Changes that volume.
    pub fn edit_selected_volume(&mut self, name: &str, change: impl FnOnce(&mut Volume)) {
        let selection = self.selected_volume().map(|_| self.selection.clone());
        self.edit_level(name, |level| match selection {
            Some(Selection::Area(index)) => change(&mut level.areas[index].volume),
            Some(Selection::Obstacle(index)) => change(&mut level.obstacles[index].volume),
            _ => {}
        });
    }

    /// Where the selected part of the level is. For a link, that is its start.
    pub fn selected_position(&self) -> Option<Vec3> {
        let (_, level) = self.level()?;
        match self.selection {
            Selection::Piece(index) => Some(level.geometry.get(index)?.position),
            Selection::Entity(index) => Some(level.entities.get(index)?.position),
            Selection::Waypoint(entity, index) => Some(level.entities.get(entity)?.route.get(index)?.position),
            Selection::Link(index) => Some(level.links.get(index)?.start),
            _ => Some(self.selected_volume()?.position),
        }
    }

    /// Moves the selected part of the level.
    pub fn move_selected_to(&mut self, position: Vec3) {
        let selection = self.selected_position().map(|_| self.selection.clone());
        self.edit_level("Move in the level", |level| match selection {
            Some(Selection::Piece(index)) => level.geometry[index].position = round_to_centimeters(position),
            Some(Selection::Entity(index)) => level.entities[index].position = round_to_centimeters(position),
            Some(Selection::Waypoint(entity, index)) => {
                level.entities[entity].route[index].position = round_to_centimeters(position)
            }
            Some(Selection::Area(index)) => level.areas[index].volume.position = round_to_centimeters(position),
            Some(Selection::Obstacle(index)) => level.obstacles[index].volume.position = round_to_centimeters(position),
            Some(Selection::Link(index)) => {
                let link = &mut level.links[index];
                (link.start, link.end) =
                    (round_to_centimeters(position), round_to_centimeters(link.end + position - link.start));
            }
            _ => {}
        });
    }

    /// Links a mesh file into the level that is shown, or into a new one named after it.
    pub fn import(&mut self, file: &Path, transform: Transform, as_new_level: bool) -> Result<(), String> {
        if !file.is_file() {
            return Err(format!("There is no file at {}.", file.display()));
        }
        if MeshFormat::of(file).is_none() {
            return Err(format!("{} is not a glTF, GLB, FBX or OBJ file.", file.display()));
        }
        let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let Transform { position, rotation, scale } = transform;
        let piece = Piece {
            name: name.clone(),
            shape: Shape::Mesh(self.docs.link_to(file)),
            position,
            rotation,
            scale,
            ..Piece::default()
        };
        if as_new_level || self.level().is_none() {
            let base = if self.docs.path_for(&format!("{name} 0"), AssetKind::Level).is_ok() { &name } else { "level" };
            let path = self.docs.path_for(
                &unused_name(base, |name| self.docs.path_for(name, AssetKind::Level).is_err()),
                AssetKind::Level,
            )?;
            self.docs.set(&format!("Import {name}"), &path, Asset::Level(Level::default()));
            self.show_level(Some(path), false);
        }
        self.edit_level(&format!("Import {name}"), |level| add_piece(level, piece));
        Ok(())
    }
}
