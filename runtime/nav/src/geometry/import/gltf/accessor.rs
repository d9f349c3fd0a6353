//! Reads the numbers of accessors: interleaved, quantized, sparse, or with no buffer view at all.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::buffers::Buffers;
use super::damaged;
use super::document::{Accessor, Document, Index, Shape};
use crate::MeshError;
use crate::geometry::MAX_TRIANGLES;

/// How many numbers may be read from one file: three vertices for each triangle, and as much again for the rest.
const MAX_NUMBERS: usize = 18 * MAX_TRIANGLES;
/// The maximum length of an accessor that is mostly implicit zeros, unless other data confirms its length. A few
/// bytes could otherwise allocate gigabytes.
const MAX_UNSTORED: usize = 1 << 20;

/// The type of one number.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    pub fn of(code: Index) -> Result<Self, MeshError> {
        match code.0 {
            5120 => Ok(Self::I8),
            5121 => Ok(Self::U8),
            5122 => Ok(Self::I16),
            5123 => Ok(Self::U16),
            5125 => Ok(Self::U32),
            5126 => Ok(Self::F32),
            other => Err(damaged(format!("{other} is not a component type"))),
        }
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// An `f64` holds a number of each type exactly.
    fn read(self, bytes: &[u8]) -> f64 {
        match self {
            Self::I8 => (bytes[0] as i8).into(),
            Self::U8 => bytes[0].into(),
            Self::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            Self::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        }
    }

    /// Maps the type's range to 0..1, or to -1..1 if it has a sign.
    pub fn normalize(self, number: f32) -> f32 {
        let highest = match self {
            Self::I8 => i8::MAX.into(),
            Self::U8 => u8::MAX.into(),
            Self::I16 => i16::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::U32 => u32::MAX as f32,
            Self::F32 => return number,
        };
        (number / highest).max(-1.0)
    }
}

pub(super) struct Accessors<'a> {
    pub document: &'a Document<'a>,
    pub buffers: Buffers<'a>,
    /// Many primitives may share one long list of positions.
    known: BTreeMap<(Index, Shape), Rc<[f32]>>,
    numbers_read: usize,
}

/// Where a list of elements is stored in a buffer view.
struct Layout {
    view: Index,
    offset: Index,
    count: usize,
    component: Component,
    width: usize,
}

impl<'a> Accessors<'a> {
    pub fn new(document: &'a Document<'a>, buffers: Buffers<'a>) -> Self {
        Self { document, buffers, known: BTreeMap::new(), numbers_read: 0 }
    }

    /// The numbers of all elements, one element after another. `count` is how many elements there must be at least, if
    /// that is known.
    pub fn floats(&mut self, index: Index, shape: Shape, count: Option<usize>) -> Result<Rc<[f32]>, MeshError> {
        if !self.known.contains_key(&(index, shape)) {
            let accessor = self.document.accessors.get(index)?;
            let component = Component::of(accessor.component_type)?;
            let convert = |number| if accessor.normalized { component.normalize(number as f32) } else { number as f32 };
            let numbers = self.read(index, &accessor, shape, count, convert)?;
            self.known.insert((index, shape), numbers.into());
        }
        let numbers = self.known[&(index, shape)].clone();
        if numbers.len() / (shape as usize) < count.unwrap_or(0) {
            return Err(damaged(format!("accessor {} is too short", index.0)));
        }
        Ok(numbers)
    }

    pub fn indices(&mut self, index: Index) -> Result<Vec<u32>, MeshError> {
        let accessor = self.document.accessors.get(index)?;
        if !matches!(Component::of(accessor.component_type)?, Component::U8 | Component::U16 | Component::U32) {
            return Err(damaged(format!("the indices in accessor {} are not unsigned whole numbers", index.0)));
        }
        self.read(index, &accessor, Shape::Scalar, None, |number| number as u32)
    }

    fn read<T: Copy + Default>(
        &mut self,
        index: Index,
        accessor: &Accessor,
        shape: Shape,
        expected_count: Option<usize>,
        convert: impl Fn(f64) -> T,
    ) -> Result<Vec<T>, MeshError> {
        let fault = |what: &str| damaged(format!("accessor {} {what}", index.0));
        if accessor.shape != shape {
            return Err(fault("has the wrong type"));
        }
        let count = accessor.count.0;
        let width = shape as usize;
        self.numbers_read = self.numbers_read.saturating_add(count.saturating_mul(width));
        if self.numbers_read > MAX_NUMBERS {
            return Err(MeshError::too_many_triangles());
        }
        let outside = || fault("lies outside its buffer view");
        let component = Component::of(accessor.component_type)?;

        let mut changes = Vec::new();
        let mut changed_values = Vec::new();
        if let Some(sparse) = &accessor.sparse {
            let count = sparse.count.0;
            let indices = &sparse.indices;
            let values = &sparse.values;
            let places = Layout {
                view: indices.buffer_view,
                offset: indices.byte_offset,
                count,
                component: Component::of(indices.component_type)?,
                width: 1,
            };
            changes = self.read_list(&places, |number| number as usize)?.ok_or_else(outside)?;
            let values = Layout { view: values.buffer_view, offset: values.byte_offset, count, component, width };
            changed_values = self.read_list(&values, &convert)?.ok_or_else(outside)?;
        }
        let mut numbers = match accessor.buffer_view {
            Some(view) => {
                let layout = Layout { view, offset: accessor.byte_offset, count, component, width };
                self.read_list(&layout, &convert)?.ok_or_else(outside)?
            }
            None if count <= MAX_UNSTORED.max(4 * changes.len()) || Some(count) == expected_count => {
                vec![T::default(); count * width]
            }
            None => return Err(fault("is very long, but has no data")),
        };
        for (place, value) in changes.into_iter().zip(changed_values.chunks_exact(width)) {
            if place >= count {
                return Err(fault("has a sparse value past its end"));
            }
            numbers[place * width..][..width].copy_from_slice(value);
        }
        Ok(numbers)
    }

    /// `None` if the list does not fit in its buffer view.
    fn read_list<T>(&mut self, layout: &Layout, convert: impl Fn(f64) -> T) -> Result<Option<Vec<T>>, MeshError> {
        let view = self.buffers.view(layout.view)?;
        let size = layout.component.size() * layout.width;
        let stride = if view.stride == 0 { size } else { view.stride };
        let bytes = view.bytes.get(layout.offset.0..).unwrap_or_default();
        let needed = layout.count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        if stride < size || needed > bytes.len() {
            return Ok(None);
        }
        let mut numbers = Vec::with_capacity(layout.count * layout.width);
        for element in bytes.chunks(stride).take(layout.count) {
            let components = element[..size].chunks_exact(layout.component.size());
            numbers.extend(components.map(|bytes| convert(layout.component.read(bytes))));
        }
        Ok(Some(numbers))
    }
}
