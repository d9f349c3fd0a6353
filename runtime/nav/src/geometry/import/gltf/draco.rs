//! Decodes the primitives of `KHR_draco_mesh_compression`.

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};

use super::accessor::Component;
use super::damaged;
use super::document::{Accessor, Index};
use crate::MeshError;

/// How many bytes the attributes of one vertex may take, with room for many sets of UVs and colors.
const VERTEX_SIZE: u64 = 1024;

pub(super) struct DracoMesh(Mesh);

impl DracoMesh {
    /// `triangles` is the count that the file declares. Encoders drop degenerate triangles, but never add any.
    pub fn decode(bytes: &[u8], triangles: usize) -> Result<Self, MeshError> {
        let triangles = triangles as u64;
        let limits = DecodeLimits::default().with_max_faces(triangles).with_max_points(3 * triangles);
        let limits = limits.with_max_decoded_bytes((3 * triangles * VERTEX_SIZE).min(limits.max_decoded_bytes));
        let mut mesh = Mesh::new();
        let decoded = MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh);
        decoded.map_err(|error| damaged(format!("its Draco data cannot be decoded ({error})")))?;
        if mesh.num_points() as u64 > limits.max_points.max(bytes.len() as u64) {
            return Err(damaged("its Draco data has more vertices than its triangles can use"));
        }
        Ok(Self(mesh))
    }

    pub fn triangles(&self) -> Vec<[u32; 3]> {
        self.0.faces().iter().map(|face| face.map(|point| point.0)).collect()
    }

    /// The numbers of one attribute. Its accessor has no data, but says what they mean.
    pub fn attribute(&self, id: Index, accessor: &Accessor) -> Result<Vec<f32>, MeshError> {
        let attribute = u32::try_from(id.0).ok().and_then(|id| self.0.attribute_by_unique_id(id));
        let attribute = attribute.ok_or_else(|| damaged(format!("its Draco data has no attribute {}", id.0)))?;
        let mut numbers = attribute.read_f32s(self.0.num_points(), accessor.shape as usize);
        if accessor.normalized && attribute.data_type() != draco_core::DataType::Float32 {
            let component = Component::of(accessor.component_type)?;
            for number in numbers.iter_mut() {
                *number = component.normalize(*number);
            }
        }
        Ok(numbers)
    }
}
