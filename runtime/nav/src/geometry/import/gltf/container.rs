//! Splits a GLB file into its JSON and its binary chunk. A `.gltf` file is the JSON alone.

use std::borrow::Cow;

use super::damaged;
use crate::MeshError;

pub(super) struct Container<'a> {
    pub json: Cow<'a, str>,
    pub binary: Option<&'a [u8]>,
}

impl<'a> Container<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, MeshError> {
        let decode = |json| encoding_rs::UTF_8.decode(json).0;
        let Some(mut rest) = bytes.strip_prefix(b"glTF") else {
            return Ok(Self { json: decode(bytes), binary: None });
        };
        let version = take_number(&mut rest)?;
        if version != 2 {
            return Err(damaged(format!("it is GLB version {version}, and Prowl reads version 2")));
        }
        let length = take_number(&mut rest)?;
        let mut rest = bytes.get(12..length).ok_or_else(cut_short)?;

        let mut json = None;
        let mut binary = None;
        // Less than a chunk's header is padding.
        while rest.len() >= 8 && binary.is_none() {
            let length = take_number(&mut rest)?;
            let kind = rest.split_off(..4).ok_or_else(cut_short)?;
            let contents = rest.split_off(..length).ok_or_else(cut_short)?;
            match kind {
                b"JSON" => json = json.or(Some(contents)),
                b"BIN\0" => binary = Some(contents),
                _ => {}
            }
        }
        let json = json.ok_or_else(|| damaged("it has no JSON chunk"))?;
        // Some exporters pad it with zeros in place of spaces.
        let end = json.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        Ok(Self { json: decode(&json[..end]), binary })
    }
}

fn take_number(bytes: &mut &[u8]) -> Result<usize, MeshError> {
    let (number, rest) = bytes.split_first_chunk().ok_or_else(cut_short)?;
    *bytes = rest;
    Ok(u32::from_le_bytes(*number) as usize)
}

fn cut_short() -> MeshError {
    damaged("it is cut short")
}
