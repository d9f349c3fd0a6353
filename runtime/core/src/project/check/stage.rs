//! The warnings that need a level's geometry and navmeshes.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use prowl_nav::{BakeError, BakeProgress, DEFAULT_SNAP_RANGE, Filter, NavMesh, NavSettings, PathTest, TriangleMesh};

use crate::logic::{AssetPath, Severity, Step, did_you_mean};
use crate::project::locate::add_positions;
use crate::project::staging::LoadedNavMesh;
use crate::project::{Assets, Entity, Finding, Level, Project};
use crate::sim::Stage;

/// How many times wider than its navmesh was baked for an agent may be, before it is seen to walk through walls.
const MOST_OVERSIZE: f32 = 1.5;

impl Project {
    /// Loads each level's geometry and navmeshes, baking in memory where the level would on load. Gives what would keep
    /// them from loading, saved navmeshes that are of no use, and what is off them.
    #[doc(hidden)]
    pub fn check_stages(&self) -> Vec<Finding> {
        let mut findings: Vec<_> = self.assets.paths().flat_map(|path| self.check_stage(path)).collect();
        add_positions(&mut findings, &self.storage);
        findings
    }

    fn check_stage(&self, path: &AssetPath) -> Vec<Finding> {
        let (storage, mut findings) = (&self.storage, Vec::new());
        let Some(level) = self.require_geometry(path).ok().filter(|level| !level.geometry.is_empty()) else {
            return findings;
        };
        let mut meshes = BTreeMap::new();
        let read_mesh = |file: &AssetPath| {
            let mesh = Arc::new(storage.read_mesh(file)?);
            meshes.insert(file.clone(), mesh.clone());
            Ok(mesh)
        };
        let mut stage = match level.build_geometry(read_mesh) {
            Ok(geometry) => Stage::new(geometry),
            Err(fault) => return vec![fault],
        };
        let is_saved = |fault: &Finding| storage.disk_path(&fault.file).is_some_and(|file| file.exists());
        for (profile, settings) in level.bakes() {
            match self.load_navmesh(path, level, (profile, settings), stage.geometry()) {
                Ok(LoadedNavMesh { mesh, fault, .. }) => {
                    findings.extend(fault.filter(is_saved).map(|fault| Finding::warning(&fault.file, fault.message)));
                    stage = stage.with_mesh(profile, Arc::new(mesh));
                }
                Err(fault) => findings.push(fault),
            }
        }
        if findings.iter().all(|finding| finding.severity != Severity::Error) {
            findings.extend(self.assets.check_on_stage(path, &stage));
            if !level.quiet {
                findings.extend(
                    level.check_downward_floors(path, &stage, &meshes, &BakeProgress::default()).unwrap_or_default(),
                );
            }
            findings.extend(stage.geometry().unit_hint().map(|hint| Finding::warning(path, hint)));
        }
        findings
    }
}

impl Level {
    /// A warning for each piece that has floors which its main navmesh lacks only because they face down. Where any face
    /// of a mesh could be such a floor, this takes a second bake.
    pub fn check_downward_floors(
        &self,
        path: &AssetPath,
        stage: &Stage,
        meshes: &BTreeMap<AssetPath, Arc<TriangleMesh>>,
        progress: &BakeProgress,
    ) -> Result<Vec<Finding>, BakeError> {
        let has_one_side = |piece: &crate::project::Piece| !piece.double_sided && piece.shape.collider().is_err();
        let Some(mesh) = stage.mesh(None).filter(|_| self.geometry.iter().any(has_one_side)) else {
            return Ok(Vec::new());
        };
        let mut turned = self.clone();
        turned.geometry.iter_mut().for_each(|piece| piece.double_sided = true);
        let Ok(turned) = turned.build_geometry(|file| Ok(meshes.get(file).cloned().unwrap_or_default())) else {
            return Ok(Vec::new());
        };
        let floors = mesh.downward_floors(stage.rays(), &turned, &self.bake, progress)?;
        let warnings = floors.chunk_by(|a, b| a.piece == b.piece).filter_map(|of_piece| {
            let largest = of_piece.iter().max_by(|a, b| a.area.total_cmp(&b.area))?;
            let [x, y, z] = (largest.position * 10.0).round().to_array().map(|tenths| tenths / 10.0 + 0.0);
            let others = match of_piece.len() - 1 {
                0 => String::new(),
                1 => " So does one more surface.".to_owned(),
                more => format!(" So do {more} more surfaces."),
            };
            let message = format!(
                "A floor of `{}` at ({x}, {y}, {z}), of about {:.0} m², is not walkable because it faces down.{others} \
                 Make the piece double-sided, or flip those faces in the modeling tool.",
                self.geometry[largest.piece].name,
                largest.area.max(1.0),
            );
            let place = vec![Step::Field("geometry"), Step::Item(largest.piece)];
            Some(Finding { place, ..Finding::warning(path, message) })
        });
        Ok(warnings.collect())
    }
}

impl Assets {
    /// What is wrong with a level now that it is baked: links, agents and waypoints that are off the navmesh, routes that
    /// are cut off, and costs for areas that it does not have.
    #[doc(hidden)]
    pub fn check_on_stage(&self, path: &AssetPath, stage: &Stage) -> Vec<Finding> {
        let Some(level) = self.level(path) else { return Vec::new() };
        let mut warnings: Vec<(Vec<Step>, String)> = Vec::new();
        let item = |list, index| vec![Step::Field(list), Step::Item(index)];
        for (profile, mesh) in level.bakes().filter_map(|(profile, _)| Some((profile, stage.mesh(profile)?))) {
            let whose = profile.map_or("the navmesh".to_owned(), |name| format!("the navmesh of `{name}`"));
            for (index, link) in level.links.iter().enumerate() {
                if let Some((end, _)) =
                    [("start", link.start), ("end", link.end)].into_iter().find(|(_, at)| !is_near(mesh, *at))
                {
                    warnings.push((
                        item("links", index),
                        format!(
                            "The {end} of the link `{}` is over {DEFAULT_SNAP_RANGE} m from {whose}. Move it.",
                            link.name
                        ),
                    ));
                }
            }
        }
        warnings.extend(stage.geometry().doubts.iter().map(|(piece, doubt)| (item("geometry", *piece), doubt.clone())));
        warnings.extend(unknown_area(&level.filter, stage).map(|message| (vec![Step::Field("filter")], message)));
        let stage = &with_links_open(stage, level);
        for (index, entity) in level.entities.iter().enumerate() {
            let unknown = entity.movement.as_ref().and_then(|own| unknown_area(&own.filter, stage));
            let whole = self.equipped(entity);
            let astray = whole.movement.as_ref().and_then(|movement| misplaced(&whole, movement, level, stage));
            let messages = [unknown, astray, self.misplaced_fixture(&whole, level, stage)].into_iter().flatten();
            warnings.extend(messages.map(|message| (item("entities", index), message)));
        }
        let findings =
            warnings.into_iter().map(|(place, message)| Finding { place, ..Finding::warning(path, message) });
        findings.filter(|finding| !self.silences(finding)).collect()
    }

    /// A spawner, a cover point or a slot that is off the navmesh, or a spawner that is cut off from its route.
    fn misplaced_fixture(&self, entity: &Entity, level: &Level, stage: &Stage) -> Option<String> {
        let (name, mesh) = (&entity.name, stage.mesh(None)?);
        let off = |what: String| Some(format!("{what} is over {DEFAULT_SNAP_RANGE} m from the navmesh. Move it."));
        let mut slots = entity.smart_object.iter().flat_map(|object| &object.slots);
        if (entity.spawner.is_some() || entity.cover.is_some()) && !is_near(mesh, entity.position) {
            return off(format!("The {} {name}", if entity.spawner.is_some() { "spawner" } else { "cover point" }));
        } else if let Some(slot) = slots.position(|slot| !is_near(mesh, slot.pose(&entity.pose()).position)) {
            return off(format!("Slot {} of {name}", slot + 1));
        }
        let spawn = Entity {
            name: format!("A spawn of {name}"),
            prefab: entity.spawner.as_ref()?.prefab.clone(),
            position: entity.position,
            ..Entity::default()
        };
        let mut spawn = self.equipped(&spawn).into_owned();
        if spawn.route.is_empty() {
            spawn.route.clone_from(&entity.route);
        }
        misplaced(&spawn, spawn.movement.as_ref()?, level, stage)
    }
}

fn with_links_open(stage: &Stage, level: &Level) -> Stage {
    let shut = || level.links.iter().filter(|link| !link.enabled);
    let meshes = level.bakes().filter_map(|(profile, _)| Some((profile, stage.mesh(profile)?)));
    meshes.filter(|_| shut().next().is_some()).fold(stage.clone(), |stage, (profile, mesh)| {
        let mut mesh = mesh.clone();
        shut().for_each(|link| _ = mesh.set_link_enabled(&link.name, true));
        stage.with_mesh(profile, Arc::new(mesh))
    })
}

fn is_near(mesh: &NavMesh, point: Vec3) -> bool {
    mesh.is_on_mesh(point, DEFAULT_SNAP_RANGE) == Ok(true)
}

fn unknown_area(filter: &Filter, stage: &Stage) -> Option<String> {
    let known = stage.mesh(None)?.area_names();
    let name = filter.areas.keys().find(|name| !known.contains(name))?;
    let hint = did_you_mean(name, known.iter().map(String::as_str)).unwrap_or_else(|| " Remove its rule.".to_owned());
    Some(format!("No floor of this level has the area type `{name}`.{hint}"))
}

/// Doors and links may open, so a route counts as cut off only if it is with all of them open.
fn misplaced(entity: &Entity, movement: &NavSettings, level: &Level, stage: &Stage) -> Option<String> {
    let (name, mesh) = (&entity.name, stage.mesh(movement.profile.as_deref())?);
    if !is_near(mesh, entity.position) {
        return Some(format!(
            "{name} is over {DEFAULT_SNAP_RANGE} m from the navmesh, so it cannot move. Put it on the floor."
        ));
    }
    if let Some(obstacle) = level
        .obstacles
        .iter()
        .find(|obstacle| obstacle.enabled && obstacle.volume.bars(entity.position, entity.position, movement.height()))
    {
        return Some(format!("{name} starts inside the obstacle `{}`. Move one of them.", obstacle.name));
    }
    let baked_for = mesh.build().radius;
    if movement.radius > MOST_OVERSIZE * baked_for && baked_for > 0.0 {
        return Some(format!(
            "{name} has a radius of {} m, but its navmesh is baked for {baked_for} m. Add a profile for it.",
            movement.radius
        ));
    }
    let query = mesh.query(&movement.filter.over(&level.filter));

    let mut from = entity.position;
    entity.route.iter().zip(1..).find_map(|(waypoint, number)| {
        let start = std::mem::replace(&mut from, waypoint.position);
        if !is_near(mesh, waypoint.position) {
            return Some(format!(
                "Waypoint {number} of {name} is over {DEFAULT_SNAP_RANGE} m from the navmesh. Move it."
            ));
        }
        let is_cut_off = query.path_exists(start, waypoint.position, PathTest::Exact) == Ok(false);
        is_cut_off.then(|| format!("{name} cannot get to waypoint {number} of its route. Move that, or add a link."))
    })
}
