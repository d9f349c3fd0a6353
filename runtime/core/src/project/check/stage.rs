//! The warnings that need a level's geometry and navmeshes.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;
use prowl_nav::{BakeError, BakeProgress, DEFAULT_SNAP_RANGE, Filter, NavMesh, NavSettings, PathTest};

use crate::assets::locate::add_positions;
use crate::logic::{AssetPath, FindingCode, Severity, Step, did_you_mean};
use crate::places::Route;
use crate::project::staging::LoadedNavMesh;
use crate::project::{Assets, Entity, Finding, GeometryFiles, Level, Project, Shape};
use crate::sim::{Stage, Waypoint};

/// An agent's radius may be this many times the radius that its navmesh was baked for. A wider agent visibly clips
/// through walls.
const MAX_OVERSIZE: f32 = 1.5;

impl Project {
    /// Loads each level's geometry and navmeshes, and bakes in memory if the level would bake on load. Returns the
    /// errors that would stop a level from loading, the saved navmeshes that cannot be used, and the objects that are
    /// off the navmesh.
    #[doc(hidden)]
    pub fn check_stages(&self) -> Vec<Finding> {
        let mut findings: Vec<_> = self.assets.paths().flat_map(|path| self.check_stage(path)).collect();
        add_positions(&mut findings, &self.storage);
        findings
    }

    fn check_stage(&self, path: &AssetPath) -> Vec<Finding> {
        let storage = &self.storage;
        let mut findings = Vec::new();
        let Some(level) = self.require_geometry(path).ok().filter(|level| !level.geometry.is_empty()) else {
            return findings;
        };
        let files = match level.read_geometry_files(storage) {
            Ok(files) => files,
            Err(problem) => return vec![problem],
        };
        let mut stage = match level.build_geometry(&files) {
            Ok(geometry) => Stage::new(geometry),
            Err(problem) => return vec![problem],
        };
        findings.extend(level.check_leaves(path, &files));
        if level.streaming.is_some() {
            findings.extend(self.check_streamed_stage(path, level, stage));
            return findings;
        }
        let is_saved = |problem: &Finding| storage.disk_path(&problem.file).is_some_and(|file| file.exists());
        for (profile, settings) in level.bakes() {
            match self.load_navmesh(path, level, (profile, settings), stage.geometry()) {
                Ok(LoadedNavMesh { mesh, problem, damage, .. }) => {
                    findings.extend(damage);
                    findings.extend(problem.filter(is_saved).map(|problem| {
                        Finding::warning(&problem.file, problem.message).with_code(FindingCode::NavMeshNotBaked)
                    }));
                    stage = stage.with_mesh(profile, Arc::new(mesh));
                }
                Err(problem) => findings.push(problem),
            }
        }
        if findings.iter().all(|finding| finding.severity != Severity::Error) {
            findings.extend(self.assets.check_on_stage(path, &stage));
            if !level.quiet {
                findings.extend(
                    level.check_downward_floors(path, &stage, &files, &BakeProgress::default()).unwrap_or_default(),
                );
            }
            findings.extend(
                stage
                    .geometry()
                    .unit_hint()
                    .map(|hint| Finding::warning(path, hint).with_code(FindingCode::SuspectGeometry)),
            );
        }
        findings
    }
}

impl Level {
    /// Warns of each piece with floors that are missing from the main navmesh only because they face down. If any face
    /// of a mesh could be such a floor, this takes a second bake.
    pub fn check_downward_floors(
        &self,
        path: &AssetPath,
        stage: &Stage,
        files: &GeometryFiles,
        progress: &BakeProgress,
    ) -> Result<Vec<Finding>, BakeError> {
        let has_one_side = |piece: &crate::project::Piece| !piece.double_sided && matches!(piece.shape, Shape::Mesh(_));
        let Some(mesh) = stage.mesh(None) else { return Ok(Vec::new()) };
        if !self.geometry.iter().any(has_one_side) {
            return Ok(Vec::new());
        }
        let mut double_sided = self.clone();
        for piece in &mut double_sided.geometry {
            piece.double_sided = true;
        }
        let Ok(double_sided) = double_sided.build_geometry(files) else {
            return Ok(Vec::new());
        };
        let floors = mesh.downward_floors(stage.rays(), &double_sided, &self.bake, progress)?;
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
            Some(Finding { place, ..Finding::warning(path, message).with_code(FindingCode::SuspectGeometry) })
        });
        Ok(warnings.collect())
    }
}

impl Assets {
    /// The warnings about a baked level: links, agents and waypoints that are off the navmesh, routes that are cut off,
    /// and costs for area types that the level does not have.
    #[doc(hidden)]
    pub fn check_on_stage(&self, path: &AssetPath, stage: &Stage) -> Vec<Finding> {
        let Some(level) = self.level(path) else { return Vec::new() };
        let mut warnings: Vec<(Vec<Step>, String)> = Vec::new();
        let item = |list, index| vec![Step::Field(list), Step::Item(index)];
        for (profile, mesh) in level.bakes().filter_map(|(profile, _)| Some((profile, stage.mesh(profile)?))) {
            let mesh_name = profile.map_or("the navmesh".to_owned(), |name| format!("the navmesh of `{name}`"));
            for (index, link) in level.links.iter().enumerate() {
                if let Some((end, _)) =
                    [("start", link.start), ("end", link.end)].into_iter().find(|(_, at)| !is_near(stage, mesh, *at))
                {
                    warnings.push((
                        item("links", index),
                        format!(
                            "The {end} of the link `{}` is over {DEFAULT_SNAP_RANGE} m from {mesh_name}. Move it.",
                            link.name
                        ),
                    ));
                }
            }
        }
        let open_stage = &with_links_open(stage, level);
        // A route that an entity starts on is checked with that entity's own filter and profile.
        let (mut followed, mut flown) = (BTreeSet::new(), BTreeSet::new());
        for entity in level.entities.iter().map(|entity| self.resolve_entity(entity)) {
            if entity.flies { &mut flown } else { &mut followed }.extend(entity.shared_route.clone());
        }
        for (index, route) in level.routes.iter().enumerate().filter(|(_, route)| !flown.contains(&route.name)) {
            let is_off = |point: &Waypoint| stage.mesh(None).is_some_and(|mesh| !is_near(stage, mesh, point.position));
            if let Some(point) = route.waypoints.iter().position(is_off) {
                let (number, name) = (point + 1, &route.name);
                let message = format!(
                    "Waypoint {number} of the route `{name}` is over {DEFAULT_SNAP_RANGE} m from the navmesh. Move it."
                );
                warnings.push((item("routes", index), message));
            } else if !followed.contains(&route.name) {
                warnings.extend(cut_in(route, level, open_stage).map(|message| (item("routes", index), message)));
            }
        }
        warnings.extend(stage.geometry().doubts().map(|(piece, doubt)| (item("geometry", piece), doubt.clone())));
        warnings
            .extend(unknown_area(&level.filter, level, stage).map(|message| (vec![Step::Field("filter")], message)));
        let stage = open_stage;
        for (index, entity) in level.entities.iter().enumerate() {
            let unknown = entity.movement.as_ref().and_then(|own| unknown_area(&own.filter, level, stage));
            let resolved = self.resolve_with_archetype(entity);
            let off_mesh = resolved
                .movement
                .as_ref()
                .and_then(|movement| check_agent_placement(&resolved, movement, level, stage));
            let messages = [unknown, off_mesh, self.check_world_object(&resolved, level, stage)].into_iter().flatten();
            warnings.extend(messages.map(|message| (item("entities", index), message)));
        }
        let findings = warnings.into_iter().map(|(place, message)| Finding {
            place,
            ..Finding::warning(path, message).with_code(FindingCode::OffNavMesh)
        });
        findings.chain(level.check_doorways(path, stage)).filter(|finding| !self.silences(finding)).collect()
    }

    /// A warning about a spawner, a cover point or a smart object's slot that is off the navmesh, or about a spawner
    /// that is cut off from its route.
    fn check_world_object(&self, entity: &Entity, level: &Level, stage: &Stage) -> Option<String> {
        let name = &entity.name;
        let mesh = stage.mesh(None)?;
        let off = |what: String| Some(format!("{what} is over {DEFAULT_SNAP_RANGE} m from the navmesh. Move it."));
        let mut slots = entity.smart_object.iter().flat_map(|object| &object.slots);
        if (entity.spawner.is_some() || entity.cover.is_some()) && !is_near(stage, mesh, entity.position) {
            return off(format!("The {} {name}", if entity.spawner.is_some() { "spawner" } else { "cover point" }));
        } else if let Some(slot) = slots.position(|slot| !is_near(stage, mesh, slot.pose(&entity.pose()).position)) {
            return off(format!("Slot {} of {name}", slot + 1));
        }
        let spawn = Entity {
            name: format!("A spawn of {name}"),
            prefab: entity.spawner.as_ref()?.prefab.clone(),
            position: entity.position,
            ..Entity::default()
        };
        let mut spawn = self.resolve_with_archetype(&spawn).into_owned();
        if spawn.route.is_empty() && spawn.shared_route.is_none() {
            spawn.shared_route.clone_from(&entity.shared_route);
            spawn.route.clone_from(&entity.route);
        }
        check_agent_placement(&spawn, spawn.movement.as_ref()?, level, stage)
    }
}

fn with_links_open(stage: &Stage, level: &Level) -> Stage {
    let disabled = Vec::from_iter(level.links.iter().filter(|link| !link.enabled));
    let mut opened = stage.clone();
    if disabled.is_empty() {
        return opened;
    }
    for (profile, _) in level.bakes() {
        let Some(mut mesh) = stage.mesh(profile).cloned() else { continue };
        for link in &disabled {
            mesh.set_link_enabled(&link.name, true);
        }
        opened = opened.with_mesh(profile, Arc::new(mesh));
    }
    opened
}

/// In a streamed level, a point whose tile is not loaded passes, unless it is beyond all geometry.
fn is_near(stage: &Stage, mesh: &NavMesh, point: Vec3) -> bool {
    let is_over_level =
        || stage.geometry().bounds().is_some_and(|it| point.clamp(it.min, it.max).with_y(point.y) == point);
    let is_unknown = stage.is_streamed() && mesh.tile_at(mesh.tile_position(point)).is_none() && is_over_level();
    is_unknown || mesh.is_on_mesh(point, DEFAULT_SNAP_RANGE) == Ok(true)
}

fn unknown_area(filter: &Filter, level: &Level, stage: &Stage) -> Option<String> {
    let known = [stage.mesh(None)?.area_names(), &level.added_area_types].concat();
    let name = filter.areas.keys().find(|name| !known.contains(name))?;
    let hint = did_you_mean(name, known.iter().map(String::as_str))
        .unwrap_or_else(|| " Remove its rule, or list it in `added_area_types` if it is added at run time.".to_owned());
    Some(format!("No floor of this level has the area type `{name}`.{hint}"))
}

/// A warning about the first leg of a route that nobody can walk, even with every link enabled.
fn cut_in(route: &Route, level: &Level, stage: &Stage) -> Option<String> {
    let mesh = stage.mesh(None).filter(|mesh| !stage.is_streamed() || mesh.has_coarse_graph())?;
    let query = mesh.query(&level.filter);
    let is_cut = |leg: &[Waypoint]| query.path_exists(leg[0].position, leg[1].position, PathTest::Exact) == Ok(false);
    let number = route.waypoints.windows(2).position(is_cut)? + 2;
    Some(format!(
        "No path leads to waypoint {number} of the route `{}`. Move that waypoint, or add a link.",
        route.name
    ))
}

/// A warning about where an agent or its waypoints are. Doors and links may open, so a route counts as cut off only if
/// it is cut off with all of them open.
fn check_agent_placement(entity: &Entity, movement: &NavSettings, level: &Level, stage: &Stage) -> Option<String> {
    if entity.flies {
        return None;
    }
    let name = &entity.name;
    let mesh = stage.mesh(movement.profile.as_deref())?;
    if !is_near(stage, mesh, entity.position) {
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
    let baked_for = mesh.agent_dimensions().radius;
    if movement.radius > MAX_OVERSIZE * baked_for && baked_for > 0.0 {
        return Some(format!(
            "{name} has a radius of {} m, but its navmesh is baked for {baked_for} m. Add a profile for it.",
            movement.radius
        ));
    }
    let query = mesh.query(&movement.filter.over(&level.filter));

    let can_test_routes = !stage.is_streamed() || mesh.has_coarse_graph();
    let mut from = entity.position;
    let shared = level.routes.iter().find(|route| Some(&route.name) == entity.shared_route.as_ref());
    for (waypoint, number) in shared.map_or(&entity.route, |route| &route.waypoints).iter().zip(1..) {
        if !is_near(stage, mesh, waypoint.position) {
            return Some(format!(
                "Waypoint {number} of {name} is over {DEFAULT_SNAP_RANGE} m from the navmesh. Move it."
            ));
        }
        if can_test_routes && query.path_exists(from, waypoint.position, PathTest::Exact) == Ok(false) {
            return Some(format!(
                "{name} cannot get to waypoint {number} of its route. Move that waypoint, or add a link."
            ));
        }
        from = waypoint.position;
    }
    None
}
