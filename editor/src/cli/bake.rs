//! `prowl bake`.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use clap::Args;
use glam::Vec3;
use indicatif::ProgressBar;
use prowl_core::Project;
use prowl_core::logic::{AssetKind, AssetPath};
use prowl_core::project::{Finding, Level};
use prowl_nav::{
    BakeProgress, BakeSettings, Geometry, HeightmapFormat, MeshFormat, NavMesh, NearMiss, Traits, Transform,
};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{Failure, Force, Output, OutputFiles, ProjectArgs, ThreadArgs, WrongUsage, finite, linked_meshes, output};
use crate::files::external_files::{external_path, external_storage};
use crate::files::outputs::OutputKind;
use crate::text::{choices, count};
use crate::workers::bake::check_link_target;

/// Bake a project, a level, a glTF, GLB, FBX or OBJ file, or a heightmap to a navmesh
#[derive(Args)]
#[command(allow_negative_numbers = true)]
#[command(mut_arg("project", |input| input.value_name("INPUT").help("A project, a level, a mesh file or a heightmap")))]
pub(super) struct Bake {
    #[command(flatten)]
    input: ProjectArgs,
    /// The .navmesh to write, or an .obj for other tools [default: next to the input]
    #[arg(short, long = "output", value_name = "FILE")]
    output_file: Option<PathBuf>,
    /// Bake only this navmesh profile of a level [default: the main navmesh; every profile too, unless -o or a bake
    /// setting is given]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// The width of a voxel [default: half the radius, or less if steep floors need it]
    #[arg(long, value_name = "METERS", value_parser = finite)]
    cell_size: Option<f32>,
    /// The height of a voxel [default: 0.1]
    #[arg(long, value_name = "METERS", value_parser = finite)]
    cell_height: Option<f32>,
    /// The agent's radius [default: 0.4]
    #[arg(long, value_name = "METERS", value_parser = finite)]
    radius: Option<f32>,
    /// The agent's height [default: 1.8]
    #[arg(long, value_name = "METERS", value_parser = finite)]
    height: Option<f32>,
    /// The maximum step height [default: 0.5]
    #[arg(long, value_name = "METERS", value_parser = finite)]
    step: Option<f32>,
    /// The maximum walkable slope [default: 45]
    #[arg(long, value_name = "DEGREES", value_parser = finite)]
    slope: Option<f32>,
    /// Remove disconnected areas that are smaller than this [default: 2]
    #[arg(long, value_name = "M²", value_parser = finite)]
    min_island: Option<f32>,
    /// Generate drop links from ledges up to this high [default: 0, none]
    #[arg(long, value_name = "METERS", value_parser = finite)]
    max_drop: Option<f32>,
    /// Generate jump links over gaps up to this wide [default: 0, none]
    #[arg(long, value_name = "METERS", value_parser = finite)]
    max_jump: Option<f32>,
    /// The width of a tile [default: 96]
    #[arg(long, value_name = "CELLS")]
    tile_size: Option<u32>,
    /// Meters per unit of the mesh file, such as 0.01 for centimeters [default: 1]
    #[arg(long, value_name = "FACTOR", value_parser = finite, conflicts_with = "sample")]
    scale: Option<f32>,
    /// The mesh file's up axis is Z
    #[arg(long, conflicts_with = "sample")]
    z_up: bool,
    /// Treat the mesh file's faces as double-sided, so that their winding order does not matter
    #[arg(long, conflicts_with = "sample")]
    double_sided: bool,
    /// The heightmap's width, the height of a white sample, and its depth, in meters
    #[arg(long, value_name = "X,Y,Z", value_parser = heightmap_size, conflicts_with_all = ["sample", "scale", "z_up", "double_sided"])]
    size: Option<Vec3>,
    /// The number of samples in a row of a RAW heightmap [default: it is square]
    #[arg(long, value_name = "SAMPLES", requires = "size")]
    raw_width: Option<u32>,
    /// Do not look for near misses, such as doors that are just too narrow. That takes longer than the bake
    #[arg(long)]
    no_audit: bool,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    threads: ThreadArgs,
    #[command(flatten)]
    output: Output,
}

/// A level, or a mesh file or a heightmap by itself.
struct BakeInput<'a> {
    name: &'a AssetPath,
    level: Option<&'a Level>,
    geometry: &'a Geometry,
}

/// The statistics of one baked navmesh.
#[derive(Serialize)]
struct BakeStats {
    input: AssetPath,
    profile: Option<String>,
    output: Option<String>,
    polygons: usize,
    area: f64,
    islands: usize,
    links: usize,
    bake_ms: f64,
    audit_ms: f64,
    #[serde(serialize_with = "serialize_near_misses")]
    near_misses: Vec<NearMiss>,
}

/// The text lists this many near misses of each navmesh. JSON has them all.
const MAX_LISTED: usize = 20;

fn near_miss_json(miss: &NearMiss) -> Value {
    let rounded = |number: f32| (f64::from(number) * 1e3).round() / 1e3;
    let point = |point: Vec3| point.to_array().map(rounded);
    json!({
        "kind": miss.kind,
        "position": point(miss.position),
        "size": rounded(miss.size),
        "setting": miss.kind.setting(),
        "value": rounded(miss.value),
        "ends": miss.ends.map(point),
        "cut_off_area": miss.cut_off_area.map(rounded),
        "detour": miss.detour.map(rounded),
        "message": miss.to_string(),
    })
}

fn serialize_near_misses<S: Serializer>(misses: &[NearMiss], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(misses.iter().map(near_miss_json))
}

fn heightmap_size(text: &str) -> Result<Vec3, String> {
    let numbers: Vec<f32> = text.split(',').map(|number| finite(number.trim())).collect::<Result<_, _>>()?;
    match numbers[..] {
        [x, y, z] if x.min(y).min(z) > 0.0 => Ok(Vec3::new(x, y, z)),
        _ => Err("give three numbers above 0, such as 1000,120,1000".to_owned()),
    }
}

impl Bake {
    pub fn run(self) -> Result<(), Failure> {
        self.threads.start()?;
        let is_mesh =
            |path: &&Path| !path.is_dir() && (MeshFormat::of(path).is_some() || path.is_file() && !is_ron(path));
        let is_heightmap =
            self.input.project.as_deref().is_some_and(|path| is_mesh(&path) && HeightmapFormat::of(path).is_some());
        if is_heightmap && self.size.is_none() {
            return Err(WrongUsage("A heightmap needs its size in meters, such as --size 1000,120,1000.").into());
        } else if !is_heightmap && self.size.is_some() {
            return Err(WrongUsage("--size is for heightmap files: PNG, RAW or R16.").into());
        }
        let baked = match self.input.project.as_deref().filter(is_mesh) {
            Some(file) => vec![self.bake_mesh_file(file)?],
            None => self.bake_levels()?,
        };
        let result = json!({
            "polygons": baked.iter().map(|stats| stats.polygons).sum::<usize>(),
            "area": baked.iter().map(|stats| stats.area).sum::<f64>(),
            "islands": baked.iter().map(|stats| stats.islands).sum::<usize>(),
            "links": baked.iter().map(|stats| stats.links).sum::<usize>(),
            "bake_ms": baked.iter().map(|stats| stats.bake_ms).sum::<f64>(),
            "audit_ms": baked.iter().map(|stats| stats.audit_ms).sum::<f64>(),
            "near_misses": baked.iter().flat_map(|stats| &stats.near_misses).map(near_miss_json).collect::<Vec<_>>(),
            "levels": baked,
        });
        self.output.print(&result, |_| baked.iter().map(describe).collect::<Vec<_>>().join("\n"))
    }

    fn bake_mesh_file(&self, file: &Path) -> Result<BakeStats, Failure> {
        if self.profile.is_some() {
            return Err(WrongUsage("--profile is for levels. A mesh file has no profiles.").into());
        }
        let name = external_path(file);
        let mut geometry = Geometry::default();
        if let Some(size) = self.size {
            let heightmap = external_storage().read_heightmap(&name, self.raw_width)?;
            geometry.add_heightmap(name.as_str(), &heightmap, size, &Transform::default(), &Traits::default());
        } else {
            let transform = Transform::for_import(self.scale.unwrap_or(1.0), self.z_up);
            let mesh = external_storage().read_mesh(&name)?;
            mesh.warnings().iter().for_each(|warning| output::message(format!("{name}: {warning}")));
            let mesh = if self.double_sided { mesh.double_sided() } else { mesh };
            geometry.add_mesh(name.as_str(), &mesh, &transform);
        }
        let settings = self.with_overrides(BakeSettings::default());
        let mut outputs = self.force.outputs([file.to_owned()]);
        let input = BakeInput { name: &name, level: None, geometry: &geometry };
        self.bake(input, None, &settings, Some(file.with_extension("navmesh")), &mut outputs)
    }

    fn bake_levels(&self) -> Result<Vec<BakeStats>, Failure> {
        let (project, named) = self.input.open()?;
        if self.scale.is_some() || self.z_up || self.double_sided {
            return Err(WrongUsage(
                "--scale, --z-up and --double-sided are for mesh files. A level stores these settings for each of its meshes.",
            )
            .into());
        }
        let mut paths: Vec<_> =
            project.assets().paths().filter(|path| path.kind() == Some(AssetKind::Level)).cloned().collect();
        if named.is_some() || paths.is_empty() {
            paths = vec![project.find_level(named.as_ref().map(AssetPath::as_str))?];
        }
        if paths.len() > 1 && self.output_file.is_some() {
            return Err(
                format!("The project has {} levels, but -o names one file. Name one level.", paths.len()).into()
            );
        }
        let mut outputs = self.force.outputs(linked_meshes(&project));
        let levels: Vec<_> =
            paths.iter().map(|path| self.bake_level(&project, path, &mut outputs)).collect::<Result<_, _>>()?;
        Ok(levels.into_iter().flatten().collect())
    }

    fn bake_level(
        &self,
        project: &Project,
        path: &AssetPath,
        outputs: &mut OutputFiles,
    ) -> Result<Vec<BakeStats>, Failure> {
        let level = project.require_geometry(path)?;
        let is_single_bake = self.profile.is_some()
            || self.output_file.is_some()
            || self.with_overrides(level.bake.clone()) != level.bake;
        let wanted: Vec<_> =
            level.bakes().filter(|(profile, _)| !is_single_bake || *profile == self.profile.as_deref()).collect();
        if let (Some(name), []) = (&self.profile, &wanted[..]) {
            let hint = choices(level.bakes().filter_map(|(profile, _)| profile));
            return Err(Finding::error(path, format!("There is no profile `{name}`. The level has {hint}.")).into());
        }
        let geometry = level.load_geometry(project.storage())?;
        let bake_profile = |(profile, level_settings): (Option<&str>, &BakeSettings)| {
            let settings = self.with_overrides(level_settings.clone());
            if settings != *level_settings && self.output_file.is_none() {
                output::message(format!(
                    "{path}: These flags differ from the level's settings, so this navmesh will be reported as stale."
                ));
            }
            let default_file = project.storage().disk_path(&Level::navmesh_path(path, profile));
            if self.output_file.is_none()
                && let Some(file) = &default_file
            {
                check_link_target(file, project.storage()).map_err(|reason| format!("{}: {reason}", file.display()))?;
            }
            let input = BakeInput { name: path, level: Some(level), geometry: &geometry };
            self.bake(input, profile, &settings, default_file, outputs)
        };
        wanted.into_iter().map(bake_profile).collect()
    }

    fn with_overrides(&self, mut settings: BakeSettings) -> BakeSettings {
        settings.cell_size = self.cell_size.or(settings.cell_size);
        settings.tile_size = self.tile_size.unwrap_or(settings.tile_size);
        for (flag, setting) in [
            (self.cell_height, &mut settings.cell_height),
            (self.radius, &mut settings.agent_radius),
            (self.height, &mut settings.agent_height),
            (self.step, &mut settings.max_step),
            (self.slope, &mut settings.max_slope),
            (self.min_island, &mut settings.min_island_area),
            (self.max_drop, &mut settings.max_drop),
            (self.max_jump, &mut settings.max_jump),
        ] {
            *setting = flag.unwrap_or(*setting);
        }
        settings
    }

    fn bake(
        &self,
        BakeInput { name: input, level, geometry }: BakeInput,
        profile: Option<&str>,
        settings: &BakeSettings,
        default_file: Option<PathBuf>,
        outputs: &mut OutputFiles,
    ) -> Result<BakeStats, Failure> {
        let file = self.output_file.clone().or(default_file);
        let is_obj = file.as_deref().and_then(MeshFormat::of) == Some(MeshFormat::Obj);
        if let Some(file) = &file {
            outputs.claim(file, if is_obj { OutputKind::NavMeshObj } else { OutputKind::NavMesh })?;
        }
        if let Some(hint) = geometry.unit_hint() {
            output::message(format!("{input}: {hint}"));
        }
        let (mesh, bake_ms) = with_progress_bar(|progress| {
            let started = Instant::now();
            (NavMesh::bake_with_progress(geometry, settings, progress), started.elapsed().as_secs_f64() * 1e3)
        });
        let mesh = mesh.map_err(|error| Level::bake_error(input, profile, &error))?;

        if let Some(file) = &file {
            let bytes = match level {
                _ if is_obj => mesh.surface().to_obj().into_bytes(),
                Some(level) => with_progress_bar(|progress| level.navmesh_bytes(&mesh, geometry, settings, progress))
                    .map_err(|error| Level::bake_error(input, profile, &error))?,
                None => mesh.to_bytes().unwrap_or_default(),
            };
            crate::files::write_atomically(file, &bytes)?;
        }
        let started = Instant::now();
        let near_misses = if self.no_audit || level.is_some_and(|level| level.streaming.is_some()) {
            Vec::new()
        } else {
            with_progress_bar(|progress| mesh.near_misses_with_progress(geometry, settings, progress))
                .map_err(|error| Level::bake_error(input, profile, &error))?
        };
        let audit_ms = started.elapsed().as_secs_f64() * 1e3;
        let output = file.map(|file| file.to_string_lossy().into_owned());
        Ok(BakeStats {
            input: input.clone(),
            profile: profile.map(str::to_owned),
            output,
            polygons: mesh.polygon_count(),
            area: mesh.area(),
            islands: mesh.island_count(),
            links: mesh.links().len(),
            bake_ms,
            audit_ms,
            near_misses,
        })
    }
}

fn is_ron(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
}

/// The bar shows only on a terminal, and only for a bake that takes a while.
fn with_progress_bar<T>(work: impl FnOnce(&BakeProgress) -> T) -> T {
    let progress = &BakeProgress::default();
    // Dropping the sender ends the thread that draws the bar.
    let (finished, wait) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let bar = ProgressBar::new(100);
            while wait.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout) {
                bar.set_position((progress.fraction() * 100.0) as u64);
            }
            bar.finish_and_clear();
        });
        let result = work(progress);
        drop(finished);
        result
    })
}

fn describe(baked: &BakeStats) -> String {
    let saved =
        baked.output.as_ref().map_or("Not saved: name a file with -o.".to_owned(), |file| format!("Wrote {file}"));
    let (polygons, islands) = (count(baked.polygons, "polygon"), count(baked.islands, "island"));
    let profile = baked.profile.as_ref().map(|name| format!(" for {name}")).unwrap_or_default();
    let links = if baked.links > 0 { format!(", {}", count(baked.links, "link")) } else { String::new() };
    let BakeStats { input, area, bake_ms, .. } = baked;
    let mut text =
        format!("{input}{profile}: {polygons}, {area:.1} m², {islands}{links}, baked in {bake_ms:.1} ms. {saved}");
    if !baked.near_misses.is_empty() {
        text += "\nNear misses, the most important first:";
    }
    for miss in baked.near_misses.iter().take(MAX_LISTED) {
        text += &format!("\n  {miss}");
    }
    if baked.near_misses.len() > MAX_LISTED {
        text += &format!("\n  …and {} more. --json lists them all.", baked.near_misses.len() - MAX_LISTED);
    }
    text
}
