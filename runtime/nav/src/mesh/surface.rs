//! The detail mesh: triangles that follow the floor's height, for drawing and for export.

use std::collections::BTreeMap;
use std::fmt::Write;

use glam::{DVec2, Vec3};
use prowl_base::math::ground;

use super::{EdgeId, IdMap, NavMesh, PolygonId, TilePosition, Triangulation};

/// Each round at most splits every triangle, so this bounds the work for one polygon.
const REFINEMENT_ROUNDS: usize = 12;

/// One face of a [`Surface`]: a whole navmesh polygon if it is flat, or else one triangle of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Face {
    /// Indices into [`Surface::vertices`]. The face is convex, and counter-clockwise from above.
    pub corners: Vec<u32>,
    /// The index of the navmesh polygon that the face belongs to.
    pub polygon: u32,
    /// The index of the face's island.
    pub island: u32,
    /// An index into [`NavMesh::area_names`], or `None` for plain floor.
    pub area: Option<usize>,
}

/// A detail mesh: the navmesh as faces that follow the floor's height. Neighboring faces share vertices.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[doc(alias("rcPolyMeshDetail", "detail mesh"))]
pub struct Surface {
    /// Points on the floor.
    pub vertices: Vec<Vec3>,
    /// The faces, which together cover the navmesh.
    pub faces: Vec<Face>,
    /// The line segments of the navmesh's boundary, as indices into `vertices`.
    pub walls: Vec<[u32; 2]>,
    /// The line segments between polygons, as indices into `vertices`.
    pub portals: Vec<[u32; 2]>,
}

impl Surface {
    /// The text of an OBJ file.
    pub fn to_obj(&self) -> String {
        let mut text = String::from("# A navmesh baked by Prowl. Meters, Y up.\no navmesh\n");
        for vertex in &self.vertices {
            let _ = writeln!(text, "v {} {} {}", vertex.x, vertex.y, vertex.z);
        }
        for face in &self.faces {
            let corners: Vec<String> = face.corners.iter().map(|corner| (corner + 1).to_string()).collect();
            let _ = writeln!(text, "f {}", corners.join(" "));
        }
        text
    }
}

impl NavMesh {
    /// Builds a detail mesh that follows the floor to within about one and a half voxel heights.
    pub fn surface(&self) -> Surface {
        let islands = self.number_islands();
        self.surface_of(self.polygon_ids(), |polygon| islands[&self.island_of(polygon)])
    }

    /// The part of the detail mesh that is in these tiles, at the cost of those tiles. Every face is in island 0.
    #[doc(hidden)]
    pub fn surface_of_tiles(&self, positions: &[TilePosition]) -> Surface {
        let tiles = positions.iter().filter_map(|&position| self.tiles.at(position));
        self.surface_of(
            tiles.flat_map(|tile| (0..tile.polygons.len() as u32).map(|index| tile.polygon_id(index))),
            |_| 0,
        )
    }

    /// Each tile, with a number that changes whenever its part of the detail mesh does.
    #[doc(hidden)]
    pub fn tile_revisions(&self) -> impl Iterator<Item = (TilePosition, u64)> {
        self.tiles.iter().map(|tile| {
            let inputs = tile.source.baked.as_ref().map(|baked| baked.tile.inputs);
            (tile.position, prowl_base::hash::of(&(inputs, tile.source.hash, tile.edges.len())))
        })
    }

    fn surface_of(&self, polygons: impl Iterator<Item = PolygonId>, island_of: impl Fn(PolygonId) -> u32) -> Surface {
        let grid = self.info.grid;
        let mut builder = DetailMeshBuilder {
            mesh: self,
            tolerance: if self.is_baked() { 1.5 * grid.cell_height } else { f32::INFINITY },
            spacing: if self.is_baked() { grid.cell_size.into() } else { f64::INFINITY },
            surface: Surface::default(),
            vertex_numbers: IdMap::default(),
            inner_points: BTreeMap::new(),
        };
        for (id, number) in polygons.zip(0..) {
            let polygon = self.polygon(id);
            let mut ring = Vec::new();
            for edge in self.edge_ids(id) {
                builder.add_edge(edge, &mut ring);
            }
            let is_flat = polygon.bounds.size().y <= builder.tolerance && ring.len() == polygon.edges.len();
            let faces = if is_flat { None } else { builder.triangles(id, &ring) };
            let area = self.area_types.name_index(polygon.area);
            let island = island_of(id);
            let upward =
                |ring: Vec<u32>| Face { corners: ring.into_iter().rev().collect(), polygon: number, island, area };
            builder.surface.faces.extend(faces.unwrap_or_else(|| vec![ring]).into_iter().map(upward));
        }
        builder.surface
    }
}

struct DetailMeshBuilder<'a> {
    mesh: &'a NavMesh,
    tolerance: f32,
    /// The minimum distance between points.
    spacing: f64,
    surface: Surface,
    /// By the edge that stands for a vertex of the navmesh.
    vertex_numbers: IdMap<EdgeId, Option<u32>>,
    /// The points that were added along a portal, until its twin takes them.
    inner_points: BTreeMap<EdgeId, Vec<u32>>,
}

impl DetailMeshBuilder<'_> {
    fn vertex_at_start(&mut self, edge: EdgeId) -> u32 {
        let vertex = self.mesh.vertex_of(edge);
        *self.vertex_numbers.entry(vertex).get_or_insert_with(|| {
            self.surface.vertices.push(self.mesh.vertex_position(vertex));
            self.surface.vertices.len() as u32 - 1
        })
    }

    /// Appends the points of an edge to a ring, but for its end. Each edge is subdivided once, so that both of its
    /// polygons get the same points.
    fn add_edge(&mut self, edge: EdgeId, ring: &mut Vec<u32>) {
        let mesh = self.mesh;
        let first = ring.len();
        ring.push(self.vertex_at_start(edge));
        let twin = mesh.edge(edge).twin();
        if let Some(points) = twin.and_then(|twin| self.inner_points.remove(&twin)) {
            ring.extend(points.into_iter().rev());
            return;
        }
        let end = self.vertex_at_start(mesh.next(edge));
        self.split_edge(mesh.polygon_of(edge), [ring[first], end], mesh.ends(edge), ring);
        let points = &ring[first..];
        let lines = points.iter().zip(points[1..].iter().chain([&end])).map(|(&a, &b)| [a, b]);
        if twin.is_some() {
            self.surface.portals.extend(lines);
            self.inner_points.insert(edge, points[1..].to_vec());
        } else {
            self.surface.walls.extend(lines);
        }
    }

    fn vertex(&self, id: u32) -> Vec3 {
        self.surface.vertices[id as usize]
    }

    /// Adds a vertex at the sample with the largest height error, if that error is above the tolerance. Each sample
    /// is a position with the height that the detail mesh has there so far.
    fn add_worst_sample(
        &mut self,
        polygon: PolygonId,
        samples: impl Iterator<Item = (DVec2, f32)>,
    ) -> Option<(u32, DVec2)> {
        let misses = samples.map(|(at, height)| (at, (self.mesh.with_height(polygon, at).y - height).abs()));
        let (at, _) = misses.filter(|&(_, miss)| miss > self.tolerance).max_by(|a, b| a.1.total_cmp(&b.1))?;
        self.surface.vertices.push(self.mesh.with_height(polygon, at));
        Some((self.surface.vertices.len() as u32 - 1, at))
    }

    fn split_edge(&mut self, polygon: PolygonId, ends: [u32; 2], at: [DVec2; 2], points: &mut Vec<u32>) {
        let steps = (at[0].distance(at[1]) / self.spacing) as usize;
        let [from, to] = ends.map(|end| self.vertex(end).y);
        let parts = (1..steps).map(|step| step as f64 / steps as f64);
        let samples = parts.map(|part| (at[0].lerp(at[1], part), from + (to - from) * part as f32));
        if let Some((added, middle)) = self.add_worst_sample(polygon, samples) {
            self.split_edge(polygon, [ends[0], added], [at[0], middle], points);
            points.push(added);
            self.split_edge(polygon, [added, ends[1]], [middle, at[1]], points);
        }
    }

    fn triangles(&mut self, polygon: PolygonId, ring: &[u32]) -> Option<Vec<Vec<u32>>> {
        let key = |at: DVec2| at.to_array().map(f64::to_bits);
        let outline: Vec<DVec2> = ring.iter().map(|&id| ground(self.vertex(id)).as_dvec2()).collect();
        let mut ids: BTreeMap<_, _> = outline.iter().zip(ring).map(|(&at, &id)| (key(at), id)).collect();
        let mut triangulation = Triangulation::of([outline.into_iter()].into_iter())?;
        let mut faces = Vec::new();
        for _ in 0..REFINEMENT_ROUNDS {
            let corners =
                triangulation.inner_triangles()?.into_iter().map(|t| t.map(|side| triangulation.start_of(side)));
            let corners: Vec<[DVec2; 3]> = corners.collect();
            faces = corners
                .iter()
                .map(|t| t.iter().map(|&at| ids.get(&key(at)).copied()).collect())
                .collect::<Option<_>>()?;
            let known = ids.len();
            for (corners, face) in corners.into_iter().zip::<&Vec<Vec<u32>>>(&faces) {
                let heights = Vec3::new(self.vertex(face[0]).y, self.vertex(face[1]).y, self.vertex(face[2]).y);
                if let Some((added, at)) = self.add_worst_sample(polygon, inner_samples(corners, heights, self.spacing))
                {
                    ids.insert(key(at), added);
                    triangulation.insert(at);
                }
            }
            if ids.len() == known {
                break;
            }
        }
        Some(faces)
    }
}

/// Points spread over a triangle, away from its sides, each with the triangle's height there.
fn inner_samples([a, b, c]: [DVec2; 3], heights: Vec3, spacing: f64) -> impl Iterator<Item = (DVec2, f32)> {
    let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
    let is_sliver = (b - a).perp_dot(c - a) / longest < spacing;
    let steps = if is_sliver { 0 } else { ((longest / spacing) as u32).min(7) };
    let pairs = (1..steps).flat_map(move |i| (1..steps - i).map(move |j| (i, j)));
    pairs.map(move |(i, j)| {
        let weights = glam::UVec3::new(steps - i - j, i, j).as_dvec3() / f64::from(steps);
        (a * weights.x + b * weights.y + c * weights.z, heights.dot(weights.as_vec3()))
    })
}
