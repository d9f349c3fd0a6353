//! `prowl path`.

use std::path::{Path as FilePath, PathBuf};
use std::time::{Duration, Instant};

use crate::text::choices;
use clap::Args;
use glam::Vec3;
use prowl_runtime::nav::{AreaRule, Filter, MeshFormat, NavMesh, Path, PathStatus};
use prowl_runtime::project::Finding;
use serde::Serialize;

use super::{Failure, Output, finite};
use crate::loose::{loose_files, loose_path};
use crate::text::count;

const COLUMNS: [&str; 6] = ["sx", "sy", "sz", "gx", "gy", "gz"];
/// The pairs are searched again and again for this long, to time them warm.
const TIMING: Duration = Duration::from_millis(30);

/// From this many searches on, preparing the mesh costs about what it saves.
const MANY_PAIRS: usize = 200;

/// Find shortest paths on a navmesh
#[derive(Args)]
pub(super) struct FindPaths {
    /// A .navmesh, or an .obj whose faces are the walkable surface itself
    navmesh: PathBuf,
    /// The start
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, requires = "to", required_unless_present = "pairs")]
    from: Option<Vec3>,
    /// The goal
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, requires = "from")]
    to: Option<Vec3>,
    /// A CSV file with the columns sx,sy,sz,gx,gy,gz, a path a row
    #[arg(long, value_name = "FILE.csv", conflicts_with_all = ["from", "to"])]
    pairs: Option<PathBuf>,
    /// What a metre of an area type is worth, in metres of plain floor. May be given several times
    #[arg(long, value_name = "AREA=COST", value_parser = area_cost)]
    cost: Vec<(String, f32)>,
    /// An area type that paths never enter. May be given several times
    #[arg(long, value_name = "AREA")]
    forbid: Vec<String>,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Found {
    status: &'static str,
    corners: Vec<Vec3>,
    length: f32,
    links: Vec<TakenLink>,
}

#[derive(Serialize)]
struct TakenLink {
    /// The place in the corners at which it is entered.
    corner: usize,
    kind: String,
}

#[derive(Serialize)]
struct Report {
    paths: Vec<Found>,
    mean_us: f64,
}

impl FindPaths {
    pub fn run(self) -> Result<(), Failure> {
        let mut mesh = read_navmesh(&self.navmesh)?;
        let pairs = match &self.pairs {
            Some(file) => read_pairs(file)?,
            None => self.from.zip(self.to).into_iter().collect(),
        };

        if pairs.len() >= MANY_PAIRS {
            mesh.prepare_for_long_paths();
        }
        let query = mesh.query(&self.filter(&mesh)?);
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
                path.crossings().iter().map(|&(corner, link)| TakenLink { corner, kind: link.kind.to_string() });
            paths.push(Found {
                status,
                corners: path.corners().collect(),
                length: path.length(),
                links: links.collect(),
            });
        }
        let (started, mut searches) = (Instant::now(), 0);
        while searches == 0 || started.elapsed() < TIMING {
            pairs
                .iter()
                .try_for_each(|&(start, goal)| query.find_path(start, goal, std::hint::black_box(&mut path)))?;
            searches += pairs.len();
        }
        self.output.print(&Report { paths, mean_us: started.elapsed().as_secs_f64() * 1e6 / searches as f64 }, describe)
    }

    fn filter(&self, mesh: &NavMesh) -> Result<Filter, Finding> {
        let costs = self.cost.iter().map(|(area, cost)| (area.clone(), AreaRule::Cost(*cost)));
        let areas = costs.chain(self.forbid.iter().map(|area| (area.clone(), AreaRule::Forbidden))).collect();
        let filter = Filter { areas, ..Filter::default() };
        if let Some(unknown) = filter.areas.keys().find(|area| !mesh.area_names().contains(area)) {
            let hint = choices(mesh.area_names().iter().map(String::as_str));
            return Err(Finding::error(
                &loose_path(&self.navmesh),
                format!("There is no area type `{unknown}`. The navmesh has {hint}."),
            ));
        }
        Ok(filter)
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
            format!("{}, {:.2} m: {}", found.status, found.length, corners.join(" → "))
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
    let (cost, range) = (finite(cost)?, AreaRule::COSTS);
    let why_not = || format!("a cost is from {} to {}", range.start(), range.end());
    range.contains(&cost).then(|| (area.to_owned(), cost)).ok_or_else(why_not)
}

fn read_navmesh(file: &FilePath) -> Result<NavMesh, Finding> {
    let (name, files) = (loose_path(file), loose_files());
    let bytes = files.read(&name)?;
    match MeshFormat::of(file) {
        Some(MeshFormat::Obj) => NavMesh::from_obj(&bytes).map_err(|error| Finding::in_mesh(&name, error)),
        _ => NavMesh::from_bytes(&bytes).map_err(|error| Finding::error(&name, error)),
    }
}

/// There is at least one pair.
fn read_pairs(file: &FilePath) -> Result<Vec<(Vec3, Vec3)>, Finding> {
    let (name, files) = (loose_path(file), loose_files());
    let bytes = files.read(&name)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let fault = |row: &csv::StringRecord, message: String| {
        // The reader places a row where the last one ended, before any blank lines and the LF of a CRLF.
        let rest = row.position().and_then(|position| text.get(position.byte() as usize..));
        let start = rest.map(|rest| text.len() - rest.trim_start_matches(['\r', '\n']).len());
        Finding::error(&name, message).on_line(start.map(|start| text[..start].matches('\n').count() + 1))
    };
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).trim(csv::Trim::All).from_reader(text.as_bytes());
    let rows: Vec<_> = reader.records().collect::<Result<_, _>>().map_err(|error| Finding::error(&name, error))?;
    let mut rows = rows.iter().filter(|row| row.iter().any(|cell| !cell.is_empty()));

    let header = rows.next().ok_or_else(|| Finding::error(&name, "The file is empty."))?;
    let place_of = |column: &&str| {
        let places: Vec<_> = header.iter().enumerate().filter(|(_, cell)| cell.eq_ignore_ascii_case(column)).collect();
        match places[..] {
            [(place, _)] => Ok(place),
            [] => Err(fault(
                header,
                format!(
                    "There is no column `{column}`. The first row must name {}, separated by commas.",
                    COLUMNS.join(",")
                ),
            )),
            _ => Err(fault(header, format!("Two columns are named `{column}`. Rename one."))),
        }
    };
    let places: Vec<usize> = COLUMNS.iter().map(place_of).collect::<Result<_, _>>()?;

    let read_row = |row: &csv::StringRecord| {
        if row.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
            return Err(fault(row, "This row has more cells than the first. Write decimals with a point.".to_owned()));
        }
        let cell = |(&place, column)| {
            finite(row.get(place).unwrap_or_default())
                .map_err(|why| fault(row, format!("In column `{column}`, {why}.")))
        };
        let numbers: Vec<f32> = places.iter().zip(COLUMNS).map(cell).collect::<Result<_, _>>()?;
        Ok((Vec3::from_slice(&numbers[..3]), Vec3::from_slice(&numbers[3..])))
    };
    let pairs: Vec<_> = rows.map(read_row).collect::<Result<_, _>>()?;
    if pairs.is_empty() { Err(fault(header, "There are no rows under the first.".to_owned())) } else { Ok(pairs) }
}
