//! Imports a navmesh that was built elsewhere. Each face becomes one polygon.

use std::collections::BTreeMap;

use glam::{DVec2, Vec3};
use prowl_base::math::{ground, sides_of};

use super::layout::{Draft, DraftCorner, DraftPolygon};
use super::{Area, Heights, NONE, NavMesh};
use crate::MeshError;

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
    pub fn from_polygons(vertices: &[Vec3], faces: &[Vec<u32>]) -> Result<Self, MeshError> {
        let mut draft = Draft::default();
        let mut open_sides = BTreeMap::new();
        for (index, face) in faces.iter().enumerate() {
            let fault = |what: &str| MeshError::new(format!("Face {} {what}", index + 1));
            let corner = |&vertex: &u32| {
                vertices.get(vertex as usize).filter(|v| v.abs().cmple(Vec3::splat(MAX_COORDINATE)).all())
            };
            let ring: Option<Vec<Vec3>> = face.iter().map(|vertex| corner(vertex).copied()).collect();
            let ring = ring.ok_or_else(|| fault("uses a vertex that is missing, not finite or too far away."))?;
            let Some(ring) = counter_clockwise(ring) else { continue };
            if !is_convex(&ring) {
                return Err(fault("is not convex as seen from above. Triangulate the mesh, or bake it as a level."));
            }

            // Exporters split vertices where normals or textures change, so sides are matched by position.
            let key = |point: Vec3| (point + 0.0).to_array().map(f32::to_bits);
            let first = draft.corners.len();
            for (&from, &to) in sides_of(&ring) {
                let side = draft.corners.len() as u32;
                draft.corners.push(DraftCorner { at: flat(from), height: from.y, twin: NONE });
                match open_sides.remove(&(key(to), key(from))) {
                    Some(twin) => draft.join(side, twin),
                    None => {
                        open_sides.insert((key(from), key(to)), side);
                    }
                }
            }
            let corners = first..draft.corners.len();
            let generation = prowl_base::hash::of(&ring) as u32;
            draft.polygons.push(DraftPolygon { corners, heights: Heights::Corners, area: Area::PLAIN, generation });
        }
        if draft.polygons.is_empty() {
            return Err(MeshError::new("No face has any area as seen from above. A navmesh has Y up."));
        }
        Ok(draft.lay_out(None, 0.0))
    }
}

fn flat(point: Vec3) -> DVec2 {
    ground(point).as_dvec2()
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
