//! The bytes of buffers and buffer views, each read when it is first needed.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use super::damaged;
use super::document::{Document, Index};
use crate::MeshError;

pub(super) struct Buffers<'a> {
    document: &'a Document<'a>,
    /// The binary chunk of a GLB file.
    binary: Option<&'a [u8]>,
    folder: &'a Path,
    loaded: BTreeMap<Index, Cow<'a, [u8]>>,
    /// Keyed by buffer view.
    #[cfg(feature = "meshopt")]
    decompressed: BTreeMap<Index, Vec<u8>>,
}

pub(super) struct View<'a> {
    pub bytes: &'a [u8],
    /// The bytes from one element to the next, or 0 if the elements are tightly packed.
    pub stride: usize,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document<'a>, binary: Option<&'a [u8]>, folder: &'a Path) -> Self {
        Self {
            document,
            binary,
            folder,
            loaded: BTreeMap::new(),
            #[cfg(feature = "meshopt")]
            decompressed: BTreeMap::new(),
        }
    }

    pub fn view(&mut self, index: Index) -> Result<View<'_>, MeshError> {
        let view = self.document.buffer_views.get(index)?;
        let outside = || damaged(format!("buffer view {} lies outside its buffer", index.0));
        let stride = view.byte_stride.0;
        // Without the feature, a file that does not require the extension has the same data uncompressed.
        #[cfg(feature = "meshopt")]
        if let Some(packing) = &view.extensions.meshopt {
            if !self.decompressed.contains_key(&index) {
                let packed = self.buffer(packing.buffer)?.get(range(packing.byte_offset, packing.byte_length));
                let plain = super::meshopt::decompress(packed.ok_or_else(outside)?, packing);
                let plain =
                    plain.ok_or_else(|| damaged(format!("buffer view {} has damaged meshopt data", index.0)))?;
                self.decompressed.insert(index, plain);
            }
            return Ok(View { bytes: &self.decompressed[&index], stride });
        }
        let bytes = self.buffer(view.buffer)?.get(range(view.byte_offset, view.byte_length)).ok_or_else(outside)?;
        Ok(View { bytes, stride })
    }

    fn buffer(&mut self, index: Index) -> Result<&[u8], MeshError> {
        if !self.loaded.contains_key(&index) {
            let bytes = match self.document.buffers.get(index)?.uri {
                Some(uri) => Cow::Owned(self.read_uri(&uri, index)?),
                None => Cow::Borrowed(self.binary.ok_or_else(|| damaged(format!("buffer {} has no data", index.0)))?),
            };
            self.loaded.insert(index, bytes);
        }
        Ok(&self.loaded[&index])
    }

    fn read_uri(&self, uri: &str, index: Index) -> Result<Vec<u8>, MeshError> {
        if let Some((kind, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
            let data = Cow::from(percent_decode_str(data));
            if !kind.ends_with(";base64") {
                return Ok(data.into_owned());
            }
            let decoded = STANDARD_NO_PAD.decode(data.strip_suffix(b"==").or(data.strip_suffix(b"=")).unwrap_or(&data));
            return decoded.map_err(|_| damaged(format!("buffer {} is not base64", index.0)));
        }
        let name = uri.strip_prefix("file://").unwrap_or(uri).replace('\\', "/");
        // Some exporters write a name as it is, even if it has a `%` in it.
        let files = [self.folder.join(unescaped(&name)), self.folder.join(&name)];
        // Reading a pipe or a device may never end.
        let file = files.iter().find(|file| file.is_file()).ok_or(io::ErrorKind::NotFound.into());
        file.and_then(fs::read).map_err(|error| {
            let cause = if error.kind() == io::ErrorKind::NotFound {
                "there is no such file".into()
            } else {
                error.to_string()
            };
            MeshError::new(format!("Cannot read the buffer `{uri}`: {cause}. Keep it with the .gltf file."))
        })
    }
}

fn range(offset: Index, length: Index) -> Range<usize> {
    offset.0..offset.0.saturating_add(length.0)
}

/// An escape may stand for any byte, and a Unix file name can hold any.
fn unescaped(name: &str) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(percent_decode_str(name).collect())
        .into();
    #[cfg(not(unix))]
    return percent_decode_str(name).decode_utf8_lossy().into_owned().into();
}
