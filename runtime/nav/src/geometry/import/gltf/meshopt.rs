//! Decompresses the buffer views of `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use serde::Deserialize;

use super::document::Index;

/// The highest compression ratio of valid data. The check keeps a few bytes from allocating gigabytes.
const BEST_RATIO: usize = 2048;

#[derive(Default, Deserialize)]
pub(super) struct BufferViewExtensions {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub meshopt: Option<Meshopt>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Meshopt {
    pub buffer: Index,
    #[serde(default)]
    pub byte_offset: Index,
    pub byte_length: Index,
    pub byte_stride: Index,
    pub count: Index,
    pub mode: MeshoptMode,
    #[serde(default)]
    pub filter: MeshoptFilter,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum MeshoptMode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum MeshoptFilter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

/// `None` if the data or its description is damaged. The library aborts on sizes that the format forbids, so those
/// never reach it.
pub(super) fn decompress(packed: &[u8], packing: &Meshopt) -> Option<Vec<u8>> {
    let count = packing.count.0;
    let stride = packing.byte_stride.0;
    if count.checked_mul(stride)? / BEST_RATIO > packed.len() {
        return None;
    }
    match (packing.mode, stride) {
        (MeshoptMode::Attributes, _) if stride.is_multiple_of(4) => {
            let mut words = decode_vertices(packed, count, stride / 4)?;
            match (packing.filter, stride) {
                (MeshoptFilter::None, _) => {}
                (MeshoptFilter::Exponential, _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(&mut words)),
                (MeshoptFilter::Quaternion, 8) => meshopt::decode_filter_quat(cast_slice_mut(&mut words)),
                (MeshoptFilter::Octahedral, 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(&mut words)),
                (MeshoptFilter::Octahedral, 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(&mut words)),
                // The last is for vertex colors, which no geometry is read from.
                (MeshoptFilter::Quaternion | MeshoptFilter::Octahedral | MeshoptFilter::Color, _) => return None,
            }
            Some(cast_slice(&words).to_vec())
        }
        (MeshoptMode::Triangles, _) if !count.is_multiple_of(3) => None,
        (MeshoptMode::Triangles, 2) => bytes_of(meshopt::decode_index_buffer::<u16>(packed, count)),
        (MeshoptMode::Triangles, 4) => bytes_of(meshopt::decode_index_buffer::<u32>(packed, count)),
        (MeshoptMode::Indices, 2) => bytes_of(meshopt::decode_index_sequence::<u16>(packed, count)),
        (MeshoptMode::Indices, 4) => bytes_of(meshopt::decode_index_sequence::<u32>(packed, count)),
        _ => None,
    }
}

fn bytes_of<T: Pod>(indices: meshopt::Result<Vec<T>>) -> Option<Vec<u8>> {
    Some(cast_slice(&indices.ok()?).to_vec())
}

/// The library takes the size of a vertex from its type, so there is a type for each size that the format allows.
fn decode_vertices(packed: &[u8], count: usize, words: usize) -> Option<Vec<u32>> {
    #[derive(Clone)]
    #[repr(transparent)]
    struct Vertex<const WORDS: usize>([u32; WORDS]);

    impl<const WORDS: usize> Default for Vertex<WORDS> {
        fn default() -> Self {
            Self([0; WORDS])
        }
    }

    fn decode<const WORDS: usize>(packed: &[u8], count: usize) -> Option<Vec<u32>> {
        let vertices = meshopt::decode_vertex_buffer::<Vertex<WORDS>>(packed, count).ok()?;
        Some(Vec::from_iter(vertices.into_iter().map(|vertex| vertex.0)).into_flattened())
    }

    macro_rules! by_size {
        ($($words:literal)*) => {
            match words {
                $($words => decode::<$words>(packed, count),)*
                _ => None,
            }
        };
    }
    by_size!(
        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
        33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
    )
}
