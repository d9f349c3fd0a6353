//! Cuts the polygons of OBJ and FBX files into triangles.

use glam::Vec3;

/// Keeps its buffers from one polygon to the next.
#[derive(Default)]
pub(super) struct Triangulator {
    earcut: earcut::Earcut<f64>,
    corners: Vec<[f64; 3]>,
    flat: Vec<[f64; 2]>,
    ears: Vec<usize>,
}

impl Triangulator {
    /// Adds the triangles of a face whose indices are in range. A face of under three corners has none.
    pub fn add(&mut self, face: &[u32], vertices: &[Vec3], triangles: &mut Vec<[u32; 3]>) {
        match *face {
            [] | [_] | [_, _] => {}
            [a, b, c] => triangles.push([a, b, c]),
            // A fan would cover the notch of an L-shaped floor.
            _ => {
                self.corners.clear();
                self.corners.extend(face.iter().map(|&index| vertices[index as usize].as_dvec3().to_array()));
                if earcut::utils3d::project3d_to_2d(&self.corners, face.len(), &mut self.flat) {
                    self.earcut.earcut(self.flat.iter().copied(), &[], &mut self.ears);
                    triangles.extend(self.ears.as_chunks().0.iter().map(|ear: &[usize; 3]| ear.map(|at| face[at])));
                }
            }
        }
    }
}
