//! Converts saved games and recordings of format 1 to the present encoding.
//!
//! It knows nothing of the live types. `schema.ron` says what the bytes hold, and what each part is called now.

use std::sync::LazyLock;

use rmp::encode::{self, ByteBuf};
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use super::schema::{Schema, Shape};

static SCHEMA: LazyLock<Schema> =
    LazyLock::new(|| ron::from_str(include_str!("schema.ron")).expect("the tests read this schema"));

/// The body of a saved game. `None` if it is damaged.
pub(super) fn convert_saved_game(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut converter = Converter { input: bytes, output: ByteBuf::new() };
    encode::write_map_len(&mut converter.output, 3).ok()?;
    converter.convert_field("assets_hash", &Shape::Unsigned)?;

    // In format 1, the hash of a world was the hash of these bytes.
    let hash = xxh3_64(converter.input);
    converter.convert_field("world", SCHEMA.get("World")?)?;
    encode::write_str(&mut converter.output, "hash").ok()?;
    encode::write_uint(&mut converter.output, hash).ok()?;
    converter.finish()
}

/// One chunk of a recording. `None` if it is damaged.
pub fn convert_chunk(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut converter = Converter { input: bytes, output: ByteBuf::new() };
    converter.convert(SCHEMA.get("Chunk")?)?;
    converter.finish()
}

/// Reads postcard and writes MessagePack. The schema has no cycles, so no input can make it recurse deeply.
struct Converter<'a> {
    input: &'a [u8],
    output: ByteBuf,
}

impl<'a> Converter<'a> {
    fn finish(self) -> Option<Vec<u8>> {
        self.input.is_empty().then(|| self.output.into_vec())
    }

    fn read<T: Deserialize<'a>>(&mut self) -> Option<T> {
        let (value, rest) = postcard::take_from_bytes(self.input).ok()?;
        self.input = rest;
        Some(value)
    }

    fn copy<T: Deserialize<'a> + serde::Serialize>(&mut self) -> Option<()> {
        let value: T = self.read()?;
        rmp_serde::encode::write(self.output.as_mut_vec(), &value).ok()
    }

    fn convert(&mut self, shape: &Shape) -> Option<()> {
        match shape {
            Shape::Unit => self.copy::<()>(),
            Shape::Bool => self.copy::<bool>(),
            Shape::Byte => self.copy::<u8>(),
            Shape::Unsigned => self.copy::<u64>(),
            Shape::Signed => self.copy::<i64>(),
            Shape::F32 => self.copy::<f32>(),
            Shape::F64 => self.copy::<f64>(),
            Shape::Text => self.copy::<&str>(),
            Shape::Bytes => self.copy::<&serde_bytes::Bytes>(),
            Shape::Option(item) => {
                let is_present: bool = self.read()?;
                self.convert(if is_present { item } else { &Shape::Unit })
            }
            Shape::List(item) => {
                let length = self.read()?;
                encode::write_array_len(&mut self.output, length).ok()?;
                (0..length).try_for_each(|_| self.convert(item))
            }
            Shape::Map(key, value) => {
                let length = self.read()?;
                encode::write_map_len(&mut self.output, length).ok()?;
                for _ in 0..length {
                    self.convert(key)?;
                    self.convert(value)?;
                }
                Some(())
            }
            Shape::Tuple(items) => {
                encode::write_array_len(&mut self.output, items.len() as u32).ok()?;
                items.iter().try_for_each(|item| self.convert(item))
            }
            Shape::Type(name) => self.convert(SCHEMA.get(name)?),
            Shape::Struct(fields) => self.convert_struct(fields),
            Shape::Enum(variants) => {
                let (name, contents) = variants.get(self.read::<usize>()?)?;
                if *contents == Shape::Unit {
                    return encode::write_str(&mut self.output, name).ok();
                }
                encode::write_map_len(&mut self.output, 1).ok()?;
                self.convert_field(name, contents)
            }
        }
    }

    fn convert_struct(&mut self, fields: &[(String, Shape)]) -> Option<()> {
        let is_dropped = |name: &str| name.starts_with('_');
        let kept_count = fields.iter().filter(|(name, _)| !is_dropped(name)).count();
        encode::write_map_len(&mut self.output, kept_count as u32).ok()?;
        for (name, shape) in fields {
            let start = self.output.as_slice().len();
            self.convert_field(name, shape)?;
            if is_dropped(name) {
                self.output.as_mut_vec().truncate(start);
            }
        }
        Some(())
    }

    fn convert_field(&mut self, name: &str, shape: &Shape) -> Option<()> {
        encode::write_str(&mut self.output, name).ok()?;
        self.convert(shape)
    }
}
