//! `prowl path`.

mod pairs;

use std::path::{Path as FilePath, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;
use glam::Vec3;
use prowl_core::logic::AssetPath;
use prowl_core::project::Finding;
use prowl_nav::{AreaRule, Filter, MeshFormat, NavMesh, Path, PathStatus};
use serde::Serialize;

use super::{Failure, Output, ProjectArgs, WrongUsage, finite};
use crate::files::external_files::{external_path, external_storage};
use crate::text::{choices, count};
use pairs::read_pairs;

/// The searches are repeated for this long, to time them with a warm cache.
const TIMING_DURATION: Duration = Duration::from_millis(30);

/// Find shortest paths in a level or on a navmesh
#[derive(Args)]
#[command(mut_arg("project", |input| input.value_name("INPUT").help("A project, a level, a .navmesh, or an .obj whose faces are the walkable surface itself")))]
pub(super) struct FindPaths {
    #[command(flatten)]
    input: ProjectArgs,
    /// Search the navmesh of this profile of a level [default: the main navmesh]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// The start
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, requires = "to", required_unless_present = "pairs")]
    from: Option<Vec3>,
    /// The goal
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, requires = "from")]
    to: Option<Vec3>,
    /// A CSV file with one path per row, and the columns sx,sy,sz,gx,gy,gz. Commas, semicolons or tabs separate the
    /// cells
    #[arg(long, value_name = "FILE.csv", conflicts_with_all = ["from", "to"])]
    pairs: Option<PathBuf>,
    /// The cost multiplier of an area type; normal floor costs 1. May be given several times
    #[arg(long, value_name = "AREA=COST", value_parser = area_cost)]
    cost: Vec<(String, f32)>,
    /// An area type that paths never enter. May be given several times
    #[arg(long, value_name = "AREA")]
    forbid: Vec<String>,
    #[command(flatten)]
    output: Output,
}

/// The navmesh to search, and where it came from.
struct LoadedNavMesh {
    /// The level or the navmesh, for messages.
    file: AssetPath,
    mesh: NavMesh,
    /// The level's filter, which the flags override.
    filter: Filter,
}

#[derive(Serialize)]
struct FoundPath {
    status: &'static str,
    corners: Vec<Vec3>,
    length: f32,
    links: Vec<LinkCrossing>,
    /// The index of each corner that is reached on the coarse graph.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    coarse: Vec<usize>,
}

#[derive(Serialize)]
struct LinkCrossing {
    /// The index of the corner where the off-mesh link starts.
    corner: usize,
    kind: String,
}

#[derive(Serialize)]
struct Report {
    paths: Vec<FoundPath>,
    mean_us: f64,
}

impl FindPaths {
    pub fn run(self) -> Result<(), Failure> {
        let loaded = self.load()?;
        let pairs = match &self.pairs {
            Some(file) => read_pairs(file)?,
            None => self.from.zip(self.to).into_iter().collect(),
        };

        let query = loaded.mesh.query(&self.filter(&loaded)?);
        let mut path = Path::default();
        let mut paths = Vec::new();
        for &(start, goal) in &pairs {
            query.find_path(start, goal, &mut path)?;
            let status = match path.status() {
                PathStatus::Complete => "complete",
                PathStatus::Partial => "partial",
                PathStatus::None => "none",
            };
            let links =
                path.crossings().iter().map(|&(corner, link)| LinkCrossing { corner, kind: link.kind.to_string() });
            paths.push(FoundPath {
                status,
                corners: path.corners().collect(),
                length: path.length(),
                links: links.collect(),
                coarse: (0..path.corners().len()).filter(|&corner| path.is_coarse_at(corner)).collect(),
            });
        }
        let (started, mut searches) = (Instant::now(), 0);
        while searches == 0 || started.elapsed() < TIMING_DURATION {
            for &(start, goal) in &pairs {
                query.find_path(start, goal, std::hint::black_box(&mut path))?;
            }
            searches += pairs.len();
        }
        self.output.print(&Report { paths, mean_us: started.elapsed().as_secs_f64() * 1e6 / searches as f64 }, describe)
    }

    fn load(&self) -> Result<LoadedNavMesh, Failure> {
        if let Some(file) = self.input.project.as_deref().filter(|path| !is_project_or_asset(path)) {
            if self.profile.is_some() {
                return Err(WrongUsage("--profile is for levels. A navmesh file has no profiles.").into());
            }
            return Ok(LoadedNavMesh {
                file: external_path(file),
                mesh: read_navmesh(file)?,
                filter: Filter::default(),
            });
        }
        let (project, named) = self.input.open()?;
        let file = project.find_level(named.as_ref().map(AssetPath::as_str))?;
        let mesh = project.starting_navmesh(&file, self.profile.as_deref())?;
        let filter = project.require_geometry(&file)?.filter.clone();
        Ok(LoadedNavMesh { file, mesh, filter })
    }

    fn filter(&self, loaded: &LoadedNavMesh) -> Result<Filter, Finding> {
        let mesh = &loaded.mesh;
        let costs = self.cost.iter().map(|(area, cost)| (area.clone(), AreaRule::Cost(*cost)));
        let areas = costs.chain(self.forbid.iter().map(|area| (area.clone(), AreaRule::Forbidden))).collect();
        let filter = Filter { areas, ..Filter::default() };
        if let Some(unknown) = filter.areas.keys().find(|area| !mesh.area_names().contains(area)) {
            let hint = choices(mesh.area_names().iter().map(String::as_str));
            return Err(Finding::error(
                &loaded.file,
                format!("There is no area type `{unknown}`. The navmesh has {hint}."),
            ));
        }
        Ok(filter.over(&loaded.filter))
    }
}

fn describe(report: &Report) -> String {
    let lines = report.paths.iter().map(|found| match &found.corners[..] {
        [] => "none: the start is not within 2 m of the navmesh".to_owned(),
        corners => {
            let describe = |(index, &corner)| match found.links.iter().find(|link| link.corner == index) {
                Some(link) => format!("{} → {}", crate::text::point(corner), link.kind),
                None => crate::text::point(corner),
            };
            let corners: Vec<_> = corners.iter().enumerate().map(describe).collect();
            let how = if found.coarse.is_empty() { "" } else { " over the coarse graph" };
            format!("{}, {:.2} m{how}: {}", found.status, found.length, corners.join(" → "))
        }
    });
    let summary = format!("{}, {:.1} µs each", count(report.paths.len(), "path"), report.mean_us);
    lines.chain([summary]).collect::<Vec<_>>().join("\n")
}

fn point(text: &str) -> Result<Vec3, String> {
    let numbers: Vec<f32> = text.split(',').map(finite).collect::<Result<_, _>>()?;
    <[f32; 3]>::try_from(numbers).map(Vec3::from).map_err(|_| "a point is three numbers, x,y,z".to_owned())
}

fn area_cost(text: &str) -> Result<(String, f32), String> {
    let (area, cost) = text.rsplit_once('=').ok_or("give an area type and its cost, such as mud=4")?;
    let cost = finite(cost)?;
    let range = AreaRule::COSTS;
    if !range.contains(&cost) {
        return Err(format!("a cost is from {} to {}", range.start(), range.end()));
    }
    Ok((area.to_owned(), cost))
}

fn is_project_or_asset(path: &FilePath) -> bool {
    path.is_dir() || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
}

fn read_navmesh(file: &FilePath) -> Result<NavMesh, Finding> {
    let (name, files) = (external_path(file), external_storage());
    let bytes = files.read(&name)?;
    match MeshFormat::of(file) {
        Some(MeshFormat::Obj) => NavMesh::from_obj(&bytes).map_err(|error| Finding::in_mesh(&name, error)),
        _ => NavMesh::from_bytes(&bytes).map_err(|error| Finding::error(&name, error)),
    }
}
