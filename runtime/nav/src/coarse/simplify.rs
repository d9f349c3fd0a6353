//! Turns a baked tile into a few convex cells.
//!
//! The cells connect the tile's seams exactly as its polygons do, and a seam's ends do not move. So a simplified tile
//! fits both a simplified neighbor and a loaded one.

use std::collections::BTreeMap;

use glam::{DVec2, IVec2, Vec3};
use prowl_base::math::sides_of;

use super::relief;
use super::shape::{Shape, height_tolerance};
use super::triangles::{LineKind, Tolerance, Triangles, Vertex};
use crate::NavTile;
use crate::mesh::{Area, BakeInfo, Faces, NONE, Rectangle, Side, UNITS_PER_CELL, flat};

/// A hole in the floor of up to this many meters across, as around a tree, is left out.
pub(super) const LARGEST_FILLED_HOLE: f32 = 4.0;
/// A wall moves by up to this share of the agent's radius. The floors on its two sides are two radii apart, so they
/// never meet.
const WALL_TOLERANCE: f32 = 0.75;
/// The height along a seam is sampled about this many times across a tile.
const SEAM_SAMPLES: i32 = 4;

/// A simplified tile.
#[derive(Default)]
pub(crate) struct Outline {
    pub(super) vertices: Vec<Vertex>,
    pub(super) cells: Vec<OutlineCell>,
    pub(super) has_stories: bool,
}

pub(super) struct OutlineCell {
    /// By the number that the level gives it.
    pub area: Area,
    pub corners: Vec<OutlineCorner>,
    /// The heights of its relief, if it needs one.
    pub relief: Vec<f32>,
}

#[derive(Clone, Copy)]
pub(super) struct OutlineCorner {
    pub vertex: u32,
    /// Whether the side that starts here is a wall.
    pub is_wall: bool,
}

/// A wall, by the vertex at which it starts.
#[derive(Clone, Copy)]
struct Wall {
    end: u32,
    area: Area,
}

/// `level_areas` are the names of the level's area types, sorted.
pub(crate) fn simplify(baked: &NavTile, info: &BakeInfo, level_areas: &[String]) -> Outline {
    let faces = without_small_islands(Faces::of_tile(&baked.tile, info), info.min_island);
    let units_per_meter = f64::from(UNITS_PER_CELL) / f64::from(info.grid.cell_size);
    let (mut triangles, walls) = triangulate(&faces, baked, level_areas);
    let largest_hole = (f64::from(LARGEST_FILLED_HOLE) * units_per_meter) as i32;
    fill_holes(&mut triangles, walls, largest_hole, info.grid.tile_size * UNITS_PER_CELL);
    let has_stories = has_stories(&faces);
    let aside = f64::from(WALL_TOLERANCE * info.agent.radius) * units_per_meter;
    // Only among stories must the corners follow the floor, to tell which story a cell is on.
    let height = if has_stories { height_tolerance(has_stories) } else { f32::INFINITY };
    triangles.reduce(Tolerance { aside, height });

    let mut outline = Outline { has_stories, ..Outline::default() };
    let mut numbers = BTreeMap::new();
    for ring in triangles.to_rings() {
        let mut corners = Vec::new();
        for (&start, &end) in sides_of(&ring.vertices) {
            let vertex = *numbers.entry(start).or_insert_with(|| {
                outline.vertices.push(triangles.vertices[start as usize]);
                outline.vertices.len() as u32 - 1
            });
            corners.push(OutlineCorner { vertex, is_wall: triangles.line_between(start, end) == Some(LineKind::Wall) });
        }
        outline.cells.push(OutlineCell { area: ring.area, corners, relief: Vec::new() });
    }
    add_reliefs(&mut outline, &faces, baked);
    outline
}

fn add_reliefs(outline: &mut Outline, faces: &Faces, baked: &NavTile) {
    let NavTile { tile, grid, .. } = baked;
    let shape = outline.to_shape(baked.position(), *grid);
    let [min, max] = grid.tile_corners(baked.position());
    let polygons = Shape::new(faces, Rectangle { min, max }, outline.has_stories, |area| area, |_, _| 0.0);
    // A sample is on the polygon under it. Among stories, it is on the one at about its height.
    let floor_at = |guess: Vec3| {
        let mut best = guess.y;
        let mut least = f64::INFINITY;
        for (polygon, index) in faces.polygons.iter().zip(0..) {
            let at = polygons.clamp_into(index, flat(guess));
            let aside = at.distance(flat(guess));
            if aside < least {
                let height = tile.height_at(polygon.floor, at, *grid);
                let distance = aside + if outline.has_stories { f64::from((height - guess.y).abs()) } else { 0.0 };
                if distance < least {
                    least = distance;
                    best = height;
                }
            }
        }
        best
    };
    let reliefs = Vec::from_iter((0..shape.cells.len() as u32).map(|cell| relief::fit(&shape, cell, floor_at)));
    for (cell, relief) in outline.cells.iter_mut().zip(reliefs) {
        cell.relief = relief;
    }
}

/// An island that reaches a seam is kept, because only the neighbors could tell its size.
fn without_small_islands(faces: Faces, min_island: f32) -> Faces {
    let islands = faces.components(&faces.owners(), |_, _| true);
    let mut sizes = vec![0.0; faces.polygons.len()];
    for (polygon, &island) in islands.iter().enumerate() {
        let has_seam = faces.ring(polygon).iter().any(|corner| corner.side == Side::Seam);
        sizes[island as usize] += if has_seam { f64::INFINITY } else { faces.area_of(polygon) };
    }
    faces.select((0..islands.len()).filter(|&polygon| sizes[islands[polygon] as usize] >= f64::from(min_island)))
}

fn has_stories(faces: &Faces) -> bool {
    let polygons = 0..faces.polygons.len();
    let contains = |polygon: usize, point: DVec2| {
        sides_of(faces.ring(polygon)).all(|(from, to)| (to.at - from.at).perp_dot(point - from.at) > 0.0)
    };
    polygons.clone().any(|polygon| {
        let ring = faces.ring(polygon);
        let center = ring.iter().map(|corner| corner.at).sum::<DVec2>() / ring.len() as f64;
        let floor = faces.polygons[polygon].floor;
        polygons.clone().any(|other| faces.polygons[other].floor != floor && contains(other, center))
    })
}

/// Corners become one vertex only if their polygons are joined, so stories stay apart.
fn triangulate(faces: &Faces, baked: &NavTile, level_areas: &[String]) -> (Triangles, BTreeMap<u32, Wall>) {
    let NavTile { tile, grid, .. } = baked;
    let owners = faces.owners();
    let polygon_of = |corner: u32| &faces.polygons[owners[corner as usize] as usize];
    let twin_of = |corner: u32| match faces.corners[corner as usize].side {
        Side::Inner(twin) => Some(twin),
        Side::Wall | Side::Seam => None,
    };
    let vertex_at =
        |at: IVec2, floor: u32| Vertex { at, height: tile.height_at(floor, grid.corner_position(tile.at, at), *grid) };

    let mut triangles = Triangles::default();
    let mut vertex_of = vec![NONE; faces.corners.len()];
    // The fan around a vertex is walked in one direction, so those that have a first corner start from there.
    let previous = |corner: u32| {
        let ring = &polygon_of(corner).corners;
        if corner == ring.start { ring.end - 1 } else { corner - 1 }
    };
    let corners = 0..faces.corners.len() as u32;
    for first in corners.clone().filter(|&corner| twin_of(corner).is_none()).chain(corners) {
        if vertex_of[first as usize] != NONE {
            continue;
        }
        let at = tile.in_cells(faces.corners[first as usize].at, *grid) * f64::from(UNITS_PER_CELL);
        let vertex = triangles.add_vertex(vertex_at(at.round().as_ivec2(), polygon_of(first).floor));
        let mut corner = Some(first);
        while let Some(present) = corner.filter(|&corner| vertex_of[corner as usize] == NONE) {
            vertex_of[present as usize] = vertex;
            corner = twin_of(previous(present));
        }
    }

    let mut walls = BTreeMap::new();
    for polygon in &faces.polygons {
        let name = polygon.area.name_index().map(|index| &faces.area_names[index]);
        let number = name.and_then(|name| level_areas.binary_search(name).ok());
        let area = number.map_or(Area::PLAIN, |index| Area(index as u8 + 1));
        let mut ring = Vec::new();
        for corner in polygon.corners.clone() {
            let mut start = vertex_of[corner as usize];
            let end = vertex_of[polygon.next(corner) as usize];
            ring.push(start);
            match faces.corners[corner as usize].side {
                Side::Wall => {
                    triangles.set_line(start, end, Some(LineKind::Wall));
                    walls.insert(start, Wall { end, area });
                }
                Side::Inner(twin) if polygon_of(twin).area != polygon.area => {
                    triangles.set_line(start, end, Some(LineKind::AreaBorder));
                }
                Side::Inner(_) => {}
                Side::Seam => {
                    let from = triangles.at(start);
                    let side = triangles.at(end) - from;
                    let parts = side.abs().max_element() * SEAM_SAMPLES / (grid.tile_size * UNITS_PER_CELL);
                    for part in 1..parts {
                        let sample = triangles.add_vertex(vertex_at(from + side * part / parts, polygon.floor));
                        triangles.set_line(start, sample, Some(LineKind::Seam));
                        ring.push(sample);
                        start = sample;
                    }
                    triangles.set_line(start, end, Some(LineKind::Seam));
                }
            }
        }
        triangles.add_polygon(&ring, area);
    }
    (triangles, walls)
}

/// Fills the small holes, and the parts of such holes that one border of the tile cuts off.
fn fill_holes(triangles: &mut Triangles, mut walls: BTreeMap<u32, Wall>, largest: i32, tile_size: i32) {
    let mut has_wall_before = vec![false; triangles.vertices.len()];
    for wall in walls.values() {
        has_wall_before[wall.end as usize] = true;
    }
    // Chains that start at a seam come first. The walls that are left then form loops.
    let mut starts = Vec::from_iter(walls.iter().map(|(&start, wall)| (start, wall.area)));
    starts.sort_by_key(|&(start, _)| has_wall_before[start as usize]);
    for (start, area) in starts {
        let mut chain = vec![start];
        let mut last = start;
        while let Some(wall) = walls.remove(&last) {
            last = wall.end;
            chain.push(last);
        }
        let [first_at, last_at] = [start, last].map(|vertex| triangles.at(vertex));
        let is_on_one_border = (0..2).any(|axis| first_at[axis] == last_at[axis] && first_at[axis] % tile_size == 0);
        let min = chain.iter().fold(IVec2::MAX, |min, &vertex| min.min(triangles.at(vertex)));
        let max = chain.iter().fold(IVec2::MIN, |max, &vertex| max.max(triangles.at(vertex)));
        let is_inside = |vertex: u32| triangles.at(vertex).clamp(min, max) == triangles.at(vertex);
        let can_fill = chain.len() >= 3
            && (last == start || is_on_one_border)
            && (max - min).max_element() <= largest
            && chain.iter().all(|&vertex| triangles.lines_at(vertex).len() == 2)
            && (0..triangles.vertices.len() as u32).all(|vertex| !is_inside(vertex) || chain.contains(&vertex));
        if !can_fill {
            continue;
        }
        let hole = Vec::from_iter(chain[usize::from(last == start)..].iter().copied().rev());
        if triangles.add_polygon(&hole, area) {
            for wall in chain.windows(2) {
                triangles.set_line(wall[0], wall[1], None);
            }
            if last != start {
                triangles.set_line(start, last, Some(LineKind::Seam));
            }
        }
    }
}
