//! A description of serialized data. Format 1 is read with one, and the present format is dumped as one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The shape of each struct and enum, by name.
pub type Schema = BTreeMap<String, Shape>;

/// The shape of one serialized value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// No data.
    Unit,
    /// True or false.
    Bool,
    /// An unsigned integer of 8 bits.
    Byte,
    /// An unsigned integer of 16 to 64 bits.
    Unsigned,
    /// A signed integer of 16 to 64 bits.
    Signed,
    /// A float of 32 bits.
    F32,
    /// A float of 64 bits.
    F64,
    /// A string.
    Text,
    /// A block of bytes.
    Bytes,
    /// A value that may be absent.
    Option(Box<Shape>),
    /// Any number of values.
    List(Box<Shape>),
    /// Any number of keys, each with a value.
    Map(Box<Shape>, Box<Shape>),
    /// A fixed number of values.
    Tuple(Vec<Shape>),
    /// The struct or enum that the schema lists under this name.
    Type(String),
    /// Named fields, in order.
    Struct(Vec<(String, Shape)>),
    /// Named variants, in order.
    Enum(Vec<(String, Shape)>),
}
