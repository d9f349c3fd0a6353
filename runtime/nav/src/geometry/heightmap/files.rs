//! Reads the heightmap files that terrain tools export.

use std::path::Path;

use super::{Heightmap, MeshError, check_sides};

/// The kinds of heightmap file that can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeightmapFormat {
    /// A gray image.
    Png,
    /// 16-bit little-endian samples, with no header.
    Raw,
}

impl HeightmapFormat {
    /// The format that a file's extension names, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "png" => Some(Self::Png),
            "raw" | "r16" => Some(Self::Raw),
            _ => None,
        }
    }
}

impl Heightmap {
    /// Reads the contents of a PNG or RAW file. `path` gives the format. PNG needs the feature `png`.
    ///
    /// A RAW file (`.raw` or `.r16`) has 16-bit little-endian samples. It is square, unless `raw_width` gives the number
    /// of samples in a row.
    pub fn decode(path: &Path, bytes: &[u8], raw_width: Option<u32>) -> Result<Self, MeshError> {
        match HeightmapFormat::of(path) {
            Some(HeightmapFormat::Raw) => Self::from_raw(bytes, raw_width),
            #[cfg(feature = "png")]
            Some(HeightmapFormat::Png) => read_png(bytes),
            #[cfg(not(feature = "png"))]
            Some(HeightmapFormat::Png) => Err(MeshError::new(
                "This build cannot read PNG. Turn on the `png` feature of prowl-runtime or prowl-nav, or export the \
                 heightmap as RAW.",
            )),
            None => Err(MeshError::new(
                "This is not a heightmap that Prowl reads. Export it as a 16-bit PNG, or as RAW (.raw or .r16).",
            )),
        }
    }

    pub(in crate::geometry) fn from_raw(bytes: &[u8], width: Option<u32>) -> Result<Self, MeshError> {
        let (pairs, rest) = bytes.as_chunks();
        let side = pairs.len().isqrt();
        if !rest.is_empty() && width.is_some() {
            return Err(MeshError::new(format!(
                "The file has {} bytes, and 16-bit samples need an even number. It is cut short, or has 8-bit samples.",
                bytes.len()
            )));
        }
        if !rest.is_empty() || width.is_none() && side * side != pairs.len() {
            // A square of 32-bit samples has the length of a square of bytes, too.
            let advice = if rest.is_empty() && bytes.len().isqrt().pow(2) != bytes.len() {
                "If the heightmap is not square, give its width."
            } else {
                "Export it with 16 bits for each sample, not 8 or 32."
            };
            let length = bytes.len();
            return Err(MeshError::new(format!(
                "The file has {length} bytes, which is not a square of 16-bit samples. {advice}"
            )));
        }
        if width.is_none() {
            check_sides(side, side)?;
        }
        Self::new(width.unwrap_or(side as u32), pairs.iter().map(|&pair| u16::from_le_bytes(pair)).collect())
    }

    /// The contents of a RAW file.
    #[doc(hidden)]
    pub fn to_raw(&self) -> Vec<u8> {
        self.samples.iter().flat_map(|sample| sample.to_le_bytes()).collect()
    }
}

#[cfg(feature = "png")]
fn read_png(bytes: &[u8]) -> Result<Heightmap, MeshError> {
    let unreadable = |error: png::DecodingError| {
        let cause = error.to_string();
        MeshError::new(format!("This is not a valid PNG file ({}). Export it again.", cause.trim_end_matches('.')))
    };
    let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(unreadable)?;
    check_sides(header.width as usize, header.height as usize)?;

    let mut reader = decoder.read_info().map_err(unreadable)?;
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let image = reader.next_frame(&mut pixels).map_err(unreadable)?;
    let channel_size = if image.bit_depth == png::BitDepth::Sixteen { 2 } else { 1 };
    let channels = image.color_type.samples();
    let pixels = pixels[..image.buffer_size()].chunks_exact(channels * channel_size);

    let is_gray = |pixel: &[u8]| pixel[..2 * channel_size] == pixel[channel_size..3 * channel_size];
    if channels >= 3
        && let Some(index) = pixels.clone().position(|pixel| !is_gray(pixel))
    {
        let x = index % image.width as usize;
        let y = index / image.width as usize;
        return Err(MeshError::new(format!(
            "The pixel at ({x}, {y}) has a color, but a heightmap must be gray. Export it as 16-bit grayscale."
        )));
    }
    // An 8-bit value is repeated in both bytes, so that 255 is the full height.
    Heightmap::new(image.width, pixels.map(|pixel| u16::from_be_bytes([pixel[0], pixel[channel_size - 1]])).collect())
}
