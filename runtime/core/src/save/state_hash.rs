//! A hash of a value's contents that does not depend on how its types are laid out.
//!
//! Fields can be reordered, and a field can be added, without changing any hash: a field that is zero, false, empty or
//! (in settings) at its default counts as absent.

use std::fmt;

use serde::ser::{self, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// Fields count by their names, and the items of a list by their order.
pub(super) fn hash_by_name(value: &impl Serialize) -> u64 {
    Hasher::ByName.hash(value)
}

/// Only the values count, so fields can be renamed or moved to other structs too. It is for private state.
pub(super) fn hash_of_values(value: &impl Serialize) -> u64 {
    Hasher::ValuesOnly.hash(value)
}

/// The hash of a value that counts as absent.
const ABSENT: u64 = 0;

/// The finalizer of SplitMix64. It maps only zero to zero.
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// A hash of two hashes, in this order.
pub(super) fn combine(first: u64, second: u64) -> u64 {
    mix(mix(first.wrapping_add(0x9e37_79b9_7f4a_7c15)).wrapping_add(second))
}

#[derive(Clone, Copy, PartialEq)]
enum Hasher {
    ByName,
    ValuesOnly,
}

impl Hasher {
    fn hash<T: Serialize + ?Sized>(self, value: &T) -> u64 {
        value.serialize(self).expect("all state can be serialized")
    }

    fn parts(self, variant: Option<&str>) -> Result<Parts, fmt::Error> {
        Ok(Parts { hasher: self, hash: variant.map_or(ABSENT, |name| xxh3_64(name.as_bytes())) })
    }
}

macro_rules! hash_numbers {
    ($($method:ident($number:ident: $type:ty) => $bits:expr;)*) => {$(
        fn $method(self, $number: $type) -> Result<u64, fmt::Error> {
            Ok(mix($bits))
        }
    )*};
}

impl ser::Serializer for Hasher {
    type Ok = u64;
    type Error = fmt::Error;
    type SerializeSeq = Parts;
    type SerializeTuple = Parts;
    type SerializeTupleStruct = Parts;
    type SerializeTupleVariant = Parts;
    type SerializeMap = Parts;
    type SerializeStruct = Parts;
    type SerializeStructVariant = Parts;

    /// Settings then leave out the fields that are at their defaults.
    fn is_human_readable(&self) -> bool {
        true
    }

    hash_numbers! {
        serialize_bool(flag: bool) => flag.into();
        serialize_char(letter: char) => letter.into();
        serialize_u8(number: u8) => number.into();
        serialize_u16(number: u16) => number.into();
        serialize_u32(number: u32) => number.into();
        serialize_u64(number: u64) => number;
        serialize_i8(number: i8) => number as u64;
        serialize_i16(number: i16) => number as u64;
        serialize_i32(number: i32) => number as u64;
        serialize_i64(number: i64) => number as u64;
        serialize_f32(number: f32) => f64::from(number).to_bits();
        serialize_f64(number: f64) => number.to_bits();
    }

    fn serialize_str(self, text: &str) -> Result<u64, fmt::Error> {
        self.serialize_bytes(text.as_bytes())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<u64, fmt::Error> {
        Ok(if bytes.is_empty() { ABSENT } else { xxh3_64(bytes) })
    }

    fn serialize_none(self) -> Result<u64, fmt::Error> {
        Ok(ABSENT)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<u64, fmt::Error> {
        Ok(combine(1, self.hash(value)))
    }

    fn serialize_unit(self) -> Result<u64, fmt::Error> {
        Ok(ABSENT)
    }

    fn serialize_unit_struct(self, _: &str) -> Result<u64, fmt::Error> {
        Ok(ABSENT)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result<u64, fmt::Error> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result<u64, fmt::Error> {
        Ok(self.hash(value))
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Result<u64, fmt::Error> {
        Ok(combine(self.hash(variant), self.hash(value)))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Parts, fmt::Error> {
        self.parts(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Parts, fmt::Error> {
        self.parts(None)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Parts, fmt::Error> {
        self.parts(None)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &str, _: usize) -> Result<Parts, fmt::Error> {
        self.parts(Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parts, fmt::Error> {
        self.parts(None)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Parts, fmt::Error> {
        self.parts(None)
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &str, _: usize) -> Result<Parts, fmt::Error> {
        self.parts(Some(variant))
    }
}

/// The hash of the items or the fields so far.
struct Parts {
    hasher: Hasher,
    hash: u64,
}

macro_rules! hash_items {
    ($($trait:ident: $($method:ident),+;)*) => {$(
        impl ser::$trait for Parts {
            type Ok = u64;
            type Error = fmt::Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), fmt::Error> {
                self.hash = combine(self.hash, self.hasher.hash(item));
                Ok(())
            })+

            fn end(self) -> Result<u64, fmt::Error> {
                Ok(self.hash)
            }
        }
    )*};
}

hash_items! {
    SerializeSeq: serialize_element;
    SerializeTuple: serialize_element;
    SerializeTupleStruct: serialize_field;
    SerializeTupleVariant: serialize_field;
    SerializeMap: serialize_key, serialize_value;
}

macro_rules! hash_fields {
    ($($trait:ident),*) => {$(
        impl ser::$trait for Parts {
            type Ok = u64;
            type Error = fmt::Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<(), fmt::Error> {
                let mut field = self.hasher.hash(value);
                if field != ABSENT && self.hasher == Hasher::ByName {
                    field = combine(xxh3_64(name.as_bytes()), field);
                }
                // A sum does not depend on the order of the fields.
                self.hash = self.hash.wrapping_add(field);
                Ok(())
            }

            fn end(self) -> Result<u64, fmt::Error> {
                Ok(self.hash)
            }
        }
    )*};
}

hash_fields!(SerializeStruct, SerializeStructVariant);
