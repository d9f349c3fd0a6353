//! Imports a navmesh that was built elsewhere. Each face becomes one polygon.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec2, Vec3};
use prowl_base::math::{ground, sides_of};
use serde::{Deserialize, Serialize};

use super::faces::{FaceCorner, Faces};
use super::source::TileSource;
use super::{Area, BakeInfo, MAX_AREAS, NONE, NavMesh, Side, TilePosition, flat};
use crate::{Link, MeshError};

/// A concave corner is accepted as a rounding error if the sine of its angle is at most this.
const ROUNDING: f64 = 1e-3;
/// Beyond this distance, an `f32` is less precise than a meter.
const MAX_COORDINATE: f32 = 1e7;

impl NavMesh {
    /// Imports a navmesh from an OBJ file, without baking. The faces must be convex. Faces that share an edge are
    /// connected.
    #[cfg(feature = "import")]
    pub fn from_obj(bytes: &[u8]) -> Result<Self, MeshError> {
        let file = crate::geometry::import::obj::Faces::read(bytes)?;
        Self::from_polygons(&file.vertices, &Vec::from_iter(file.iter().map(<[u32]>::to_vec)))
    }

    /// Makes a navmesh from convex faces with any winding, without baking. Faces that share an edge are connected.
    /// Add links with [`change`](Self::change).
    pub fn from_polygons(vertices: &[Vec3], faces: &[Vec<u32>]) -> Result<Self, MeshError> {
        Self::from_polygons_with_areas(vertices, faces, |_| None)
    }

    /// Like [`from_polygons`](Self::from_polygons). `area_of` gives the area type of the face with an index, or `None`
    /// for plain floor.
    pub fn from_polygons_with_areas<'a>(
        vertices: &[Vec3],
        faces: &[Vec<u32>],
        area_of: impl Fn(usize) -> Option<&'a str>,
    ) -> Result<Self, MeshError> {
        let polygon = |(index, face): (usize, &Vec<u32>)| ReadyPolygon {
            corners: face.iter().map(|&vertex| vertices.get(vertex as usize).copied().unwrap_or(Vec3::NAN)).collect(),
            area_type: area_of(index).map(str::to_owned),
        };
        Self::from_ready_polygons(&ReadyPolygons(faces.iter().enumerate().map(polygon).collect()), Vec::new())
    }

    pub(super) fn from_ready_polygons(polygons: &ReadyPolygons, links: Vec<Link>) -> Result<Self, MeshError> {
        let faces = polygons.connect()?;
        let mut order = Vec::from_iter(0..faces.polygons.len());
        order.sort_by_cached_key(|&polygon| z_order_key(faces.ring(polygon)[0].at));
        let faces = faces.select(order.into_iter());
        let mut mesh = Self::without_tiles(BakeInfo::default(), faces.area_names.clone(), Vec::new());
        let position = TilePosition::default();
        mesh.install([(position, Some(TileSource::of_polygons(faces).into()))].into());
        mesh.update_region_edges(position);
        mesh.change(|changes| changes.place_links(links));
        Ok(mesh)
    }
}

/// Polygons as they were given, or as a file stores them.
#[derive(Serialize, Deserialize)]
pub(super) struct ReadyPolygons(Vec<ReadyPolygon>);

#[derive(Serialize, Deserialize)]
struct ReadyPolygon {
    corners: Vec<Vec3>,
    area_type: Option<String>,
}

impl ReadyPolygons {
    pub fn of(faces: &Faces) -> Self {
        let position = |corner: &FaceCorner| Vec3::new(corner.at.x as f32, corner.height, corner.at.y as f32);
        let polygon = |index: usize| ReadyPolygon {
            corners: faces.ring(index).iter().map(position).collect(),
            area_type: faces.polygons[index].area.name_index().map(|name| faces.area_names[name].clone()),
        };
        Self((0..faces.polygons.len()).map(polygon).collect())
    }

    fn connect(&self) -> Result<Faces, MeshError> {
        let names: BTreeSet<&String> = self.0.iter().filter_map(|polygon| polygon.area_type.as_ref()).collect();
        if names.len() >= MAX_AREAS {
            let limit = MAX_AREAS - 1;
            return Err(MeshError::new(format!("The faces have {} area types; the limit is {limit}.", names.len())));
        }
        let mut faces = Faces { area_names: names.into_iter().cloned().collect(), ..Faces::default() };
        let mut open_sides = BTreeMap::new();
        for (index, polygon) in self.0.iter().enumerate() {
            let fault = |what: &str| MeshError::new(format!("Face {} {what}", index + 1));
            if !polygon.corners.iter().all(|corner| corner.abs().cmple(Vec3::splat(MAX_COORDINATE)).all()) {
                return Err(fault("uses a vertex that is missing, not finite or too far away."));
            }
            let Some(ring) = counter_clockwise(polygon.corners.clone()) else { continue };
            if !is_convex(&ring) {
                return Err(fault("is not convex as seen from above. Triangulate the mesh, or bake it as a level."));
            }

            // Exporters split vertices where normals or textures change, so sides are matched by position.
            let key = |point: Vec3| (point + 0.0).to_array().map(f32::to_bits);
            for (&from, &to) in sides_of(&ring) {
                let side = faces.corners.len() as u32;
                faces.corners.push(FaceCorner { at: flat(from), height: from.y, side: Side::Wall });
                match open_sides.remove(&(key(to), key(from))) {
                    Some(twin) => faces.join(side, twin),
                    None => {
                        open_sides.insert((key(from), key(to)), side);
                    }
                }
            }
            let area = polygon.area_type.as_ref().map_or(Area::PLAIN, |name| faces.area_named(name));
            faces.close_polygon(NONE, area);
        }
        if faces.polygons.is_empty() {
            return Err(MeshError::new("No face has any area as seen from above. A navmesh has Y up."));
        }
        Ok(faces)
    }
}

/// A sort key along a Z-order curve. Imported polygons come in any order, and this puts neighbors together in memory.
fn z_order_key(at: DVec2) -> u64 {
    let meters = (at + f64::from(1 << 24)).as_u64vec2();
    (0..25).map(|bit| ((meters.x >> bit & 1) | (meters.y >> bit & 1) << 1) << (2 * bit)).sum()
}

/// `None` for a face with no area as seen from above.
fn counter_clockwise(mut ring: Vec<Vec3>) -> Option<Vec<Vec3>> {
    ring.dedup_by_key(|point| ground(*point));
    let first = flat(*ring.first()?);
    ring.pop_if(|last| flat(*last) == first);
    let area: f64 = ring.windows(2).map(|side| (flat(side[0]) - first).perp_dot(flat(side[1]) - first)).sum();
    if area < 0.0 {
        ring.reverse();
    }
    (area != 0.0).then_some(ring)
}

fn is_convex(ring: &[Vec3]) -> bool {
    let side = |index: usize| flat(ring[(index + 1) % ring.len()]) - flat(ring[index % ring.len()]);
    (0..ring.len()).all(|index| side(index).normalize().perp_dot(side(index + 1).normalize()) >= -ROUNDING)
}
