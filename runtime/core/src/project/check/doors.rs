//! Checks a level's doors.

use std::collections::BTreeSet;

use glam::Vec3;
use prowl_base::math::ground;
use prowl_nav::{LinkKind, Location, MAX_DOORS, NavMesh};

use crate::logic::{AssetPath, Compiler, FindingCode, Step, did_you_mean};
use crate::places::{Door, Doorway};
use crate::project::{Assets, Entity, Finding, GeometryFiles, Level, Shape};
use crate::sim::Stage;
use crate::sim::doors::{DoorState, Doors};

/// A threshold may be this many meters above or below the navmesh.
const FLOOR_TOLERANCE: f32 = 0.5;
/// The meters between the points of a threshold at which the navmesh is looked for.
const SAMPLE_SPACING: f32 = 0.1;
/// Two leaves that are nearer than this many meters are in one doorway.
const SAME_DOORWAY: f32 = 0.15;

pub(super) fn check_doors(level: &Level, assets: &Assets, compiler: &mut Compiler) {
    if level.doors.len() > MAX_DOORS {
        let message = format!("The level has more than {MAX_DOORS} doors, which is the limit.");
        return compiler.in_field("doors", |compiler| compiler.error(FindingCode::OverLimit, message));
    }
    compiler.require_unique("doors", "door", &level.doors, |door| &door.name);
    let has_keys = level.doors.iter().any(|door| !(door.key_tags.is_empty() && door.key_teams.is_empty()));
    let holders = if has_keys { Holders::of(level, assets) } else { Holders::default() };
    // The names of a mesh's parts are known only when its file has been read.
    let has_mesh = level.geometry.iter().any(|piece| matches!(piece.shape, Shape::Mesh(_)));
    compiler.each("doors", &level.doors, |compiler, door| {
        for coordinate in door.position.to_array() {
            compiler.require("position", coordinate, -1e6..=1e6);
        }
        compiler.require("yaw", door.yaw, -1e6..=1e6);
        compiler.require("width", door.width, Door::SIZES);
        compiler.require("height", door.height, Door::SIZES);
        compiler.require("open_time", door.open_time, 0.0..=1e6);
        compiler.require("shut_after", door.shut_after.unwrap_or(0.0), 0.0..=1e6);
        compiler.require("cost", door.cost, 0.0..=1e6);
        holders.check(door, compiler);
        if !has_mesh && let Some(message) = unknown_leaf(door, level.geometry.iter().map(|piece| piece.name.as_str())) {
            compiler.in_field("leaf", |compiler| compiler.warn(FindingCode::UnknownName, message));
        }
    });
}

/// The teams and the tags of a level's entities, and of every prefab, since the game may spawn any.
#[derive(Default)]
pub(super) struct Holders {
    teams: BTreeSet<u32>,
    pub tags: BTreeSet<String>,
}

impl Holders {
    pub fn of(level: &Level, assets: &Assets) -> Self {
        let prefabs = assets.paths().filter(|path| assets.prefab(path).is_some());
        let spawns = Vec::from_iter(prefabs.map(|path| Entity::of_prefab(path.as_str(), Vec3::ZERO)));
        let mut holders = Self::default();
        for entity in level.entities.iter().chain(&spawns) {
            let entity = assets.resolve_entity(entity);
            holders.teams.insert(entity.team);
            holders.teams.extend(entity.spawner.as_ref().and_then(|spawner| spawner.team));
            holders.tags.extend(entity.tags.iter().cloned());
        }
        holders
    }

    fn check(&self, door: &Door, compiler: &mut Compiler) {
        let name = &door.name;
        for tag in &door.key_tags {
            if !(self.tags.contains(tag) || compiler.grants.may_be_tag(tag)) {
                let hint = did_you_mean(tag, self.tags.iter().map(String::as_str))
                    .unwrap_or_else(|| " Give the tag to an entity, or remove it from the door.".to_owned());
                let message =
                    format!("The tag `{tag}` unlocks the door `{name}`, but nobody has or gets that tag.{hint}");
                compiler.in_field("key_tags", |compiler| compiler.warn(FindingCode::KeyNotHeld, message));
            }
        }
        for &team in &door.key_teams {
            if !(self.teams.contains(&team) || compiler.grants.may_be_team(team)) {
                let message = format!(
                    "Team {team} unlocks the door `{name}`, but nobody is in that team or joins it. Put an entity in the \
                     team, or remove it from the door."
                );
                compiler.in_field("key_teams", |compiler| compiler.warn(FindingCode::KeyNotHeld, message));
            }
        }
    }
}

fn unknown_leaf<'a>(door: &Door, known: impl Iterator<Item = &'a str> + Clone) -> Option<String> {
    let leaf = door.leaf.as_deref().filter(|&leaf| !known.clone().any(|name| name == leaf))?;
    let hint = did_you_mean(leaf, known).unwrap_or_else(|| " Name one, or remove the leaf.".to_owned());
    Some(format!("The leaf of the door `{}` is `{leaf}`, but no piece or mesh part has that name.{hint}", door.name))
}

fn at_door(index: usize, path: &AssetPath, code: FindingCode, message: String) -> Finding {
    Finding { place: vec![Step::Field("doors"), Step::Item(index)], ..Finding::warning(path, message).with_code(code) }
}

impl Level {
    /// Warns of each leaf that is neither a piece nor a part of one of the level's meshes.
    pub(super) fn check_leaves(&self, path: &AssetPath, files: &GeometryFiles) -> Vec<Finding> {
        let meshes = Vec::from_iter(self.linked_files().filter_map(|file| files.mesh(file)));
        if meshes.is_empty() || self.quiet {
            return Vec::new();
        }
        let parts = meshes.iter().flat_map(|mesh| mesh.parts().map(|(name, _)| name));
        let known = Vec::from_iter(self.geometry.iter().map(|piece| piece.name.as_str()).chain(parts));
        let finding = |(index, door)| {
            Some(at_door(index, path, FindingCode::UnknownName, unknown_leaf(door, known.iter().copied())?))
        };
        self.doors.iter().enumerate().filter_map(finding).collect()
    }

    /// Warns of each door that no agent meets, or that agents walk around.
    pub(super) fn check_doorways(&self, path: &AssetPath, stage: &Stage) -> Vec<Finding> {
        let Some(mesh) = stage.mesh(None) else { return Vec::new() };
        let doors = Doors::new(&self.doors);
        let finding = |(index, definition): (usize, &Door)| {
            let door = doors.named(&definition.name).filter(|door| door.definition() == definition)?;
            if stage.is_streamed() && mesh.tile_at(mesh.tile_position(definition.position)).is_none() {
                return None;
            }
            if let Some(other) = earlier_twin(door, &doors) {
                let message = format!(
                    "The doors `{}` and `{}` are in one doorway. Remove one, or make them narrower to stand side by side.",
                    other.name(),
                    definition.name
                );
                return Some(at_door(index, path, FindingCode::DoorFitsNoDoorway, message));
            }
            let fault = fault_of(door, &doors, stage, mesh)?;
            let advice = match Doorway::near(stage.rays(), definition.position) {
                Some(Doorway { position, width, .. }) if floor_at(mesh, position).is_none() => format!(
                    "The nearest doorway is {width} m wide, and has no navmesh in it. Make it wider or higher, or the agents smaller."
                ),
                Some(Doorway { position, yaw, width, .. }) => format!(
                    "The nearest doorway is at ({}, {}, {}), with a yaw of {yaw} and a width of {width}.",
                    position.x, position.y, position.z
                ),
                None => "Move it into a doorway.".to_owned(),
            };
            let message = format!("The door `{}` {fault}. {advice}", definition.name);
            Some(at_door(index, path, FindingCode::DoorFitsNoDoorway, message))
        };
        self.doors.iter().enumerate().filter_map(finding).collect()
    }
}

/// A door that comes earlier in the level, and that covers the middle of this one or whose middle this one covers.
fn earlier_twin<'a>(door: &DoorState, doors: &'a Doors) -> Option<&'a DoorState> {
    let covers = |a: &DoorState, b: &DoorState| a.distance_to(b.definition().position) < SAME_DOORWAY;
    let near = doors.near(door.definition().position, door.definition().width / 2.0 + SAME_DOORWAY);
    let mut earlier = near.take_while(|other| other.name() != door.name());
    earlier.find(|other| other.normal().dot(door.normal()).abs() > 0.9 && (covers(other, door) || covers(door, other)))
}

fn floor_at(mesh: &NavMesh, point: Vec3) -> Option<Vec3> {
    let floor = mesh.closest_point(point, 2.0 * FLOOR_TOLERANCE).ok()??.position;
    let is_under = ground(floor - point).length() < SAMPLE_SPACING && (floor.y - point.y).abs() < FLOOR_TOLERANCE;
    is_under.then_some(floor)
}

fn fault_of(door: &DoorState, doors: &Doors, stage: &Stage, mesh: &NavMesh) -> Option<&'static str> {
    let definition = door.definition();
    let along = |meters: f32| definition.position + definition.across() * meters;
    let leads_through = |kind: LinkKind, [from, to]: [Location; 2]| {
        kind.way_of_knees(from.position, to.position).any(|[start, end]| door.crossing(start, end).is_some())
    };
    let steps = (definition.width / 2.0 / SAMPLE_SPACING) as i32;
    let offsets = (0..=steps).flat_map(|step| [step, -step]).map(|step| step as f32 * SAMPLE_SPACING);
    let Some(floor) = offsets.map(along).find_map(|point| floor_at(mesh, point)) else {
        if mesh.links().any(|(link, ends)| ends.is_some_and(|ends| leads_through(link.kind, ends))) {
            return None;
        }
        let waist = definition.position + Vec3::Y * definition.height.min(2.0) / 2.0;
        let knee = definition.position + Vec3::Y * FLOOR_TOLERANCE;
        let hits = |from, to| stage.rays().first_solid_hit(from, to).is_some();
        return Some(if hits(waist - door.normal() * 0.6, waist + door.normal() * 0.6) {
            "is buried in a wall, so nobody can pass through it"
        } else if hits(knee, knee - Vec3::Y * 2.0 * FLOOR_TOLERANCE) {
            "has no navmesh under it, so nobody can pass through it. The opening may be too narrow or too low"
        } else {
            "does not stand on a floor"
        });
    };
    let has_gap = |side: f32| {
        let beside = along(side * (definition.width / 2.0 + mesh.agent_dimensions().radius));
        let is_other_door = |other: &DoorState| other.name() != door.name();
        let is_free = mesh.raycast(floor, beside).ok().flatten().is_some_and(|ray| ray.wall_normal.is_none());
        is_free && !doors.near(beside, mesh.agent_dimensions().radius).any(is_other_door)
    };
    (has_gap(1.0) || has_gap(-1.0)).then_some("leaves a gap at its side, through which agents walk around it")
}
