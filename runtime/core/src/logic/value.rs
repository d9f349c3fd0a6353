//! The values that a blackboard can hold.

use std::fmt;
use std::sync::Arc;

use glam::Vec3;
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Identifies an entity. After the entity has left the world, its id finds nothing, even if its slot is used again.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, bytemuck::Pod, bytemuck::Zeroable,
)]
#[repr(C)]
pub struct EntityId {
    #[doc(hidden)]
    pub index: u32,
    pub(crate) generation: u32,
}

impl EntityId {
    /// An id that no entity has. It is the `agent` of a warning that is about no entity.
    pub const NONE: Self = Self { index: u32::MAX, generation: u32::MAX };

    /// For a game that runs brains with no world, and numbers its entities itself.
    pub fn new(index: u32, generation: u32) -> Self {
        Self { index, generation }
    }

    /// The id as 64 bits, for other languages. Only [`NONE`](Self::NONE) gives 0.
    pub fn to_bits(self) -> u64 {
        (u64::from(self.generation) << 32 | u64::from(self.index)).wrapping_add(1)
    }

    /// The reverse of [`to_bits`](Self::to_bits). Returns `None` for 0.
    pub fn from_bits(bits: u64) -> Option<Self> {
        let bits = bits.checked_sub(1)?;
        Some(Self { index: bits as u32, generation: (bits >> 32) as u32 })
    }
}

/// The value of a key. In files it is written without its type: `true`, `3`, `1.5`, `"text"` or `(1.0, 0.0, 2.0)`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
#[non_exhaustive]
pub enum Value {
    /// True or false.
    Bool(bool),
    /// An integer.
    Int(i64),
    /// A floating-point number.
    Float(f32),
    /// Text.
    Text(Arc<str>),
    /// A position or a direction.
    Vec3(Vec3),
    /// An entity in the world.
    Entity(EntityId),
}

/// The type of a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each is the variant of `Value` with that name")]
#[non_exhaustive]
pub enum ValueType {
    Bool,
    Int,
    Float,
    Text,
    Vec3,
    Entity,
}

impl ValueType {
    /// Every type.
    #[doc(hidden)]
    pub const ALL: [Self; 6] = [Self::Bool, Self::Int, Self::Float, Self::Text, Self::Vec3, Self::Entity];

    /// The type's default value: false, zero or empty. The type Entity has none.
    #[doc(hidden)]
    pub fn zero(self) -> Option<Value> {
        Some(match self {
            Self::Bool => Value::Bool(false),
            Self::Int => Value::Int(0),
            Self::Float => Value::Float(0.0),
            Self::Text => Value::Text("".into()),
            Self::Vec3 => Value::Vec3(Vec3::ZERO),
            Self::Entity => return None,
        })
    }

    pub(crate) fn is_number(self) -> bool {
        matches!(self, Self::Int | Self::Float)
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl Value {
    /// The value's type.
    pub fn value_type(&self) -> ValueType {
        match self {
            Self::Bool(_) => ValueType::Bool,
            Self::Int(_) => ValueType::Int,
            Self::Float(_) => ValueType::Float,
            Self::Text(_) => ValueType::Text,
            Self::Vec3(_) => ValueType::Vec3,
            Self::Entity(_) => ValueType::Entity,
        }
    }

    /// An Int or a Float as a number.
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Float(number) => Some(number.into()),
            _ => None,
        }
    }

    /// The value as a `T`. An Int can become a Float, and a Float can be rounded to an Int.
    pub(super) fn converted<T: FromValue>(&self) -> Option<T> {
        T::from_value(self).or_else(|| match *self {
            Self::Int(whole) => T::from_value(&Self::Float(whole as f32)),
            Self::Float(number) => T::from_value(&Self::Int(number.round() as i64)),
            _ => None,
        })
    }

    /// A hash of the value. Computing it allocates nothing.
    pub(crate) fn stamp(&self) -> u64 {
        let hash = |bytes: &[u8]| xxhash_rust::xxh3::xxh3_64_with_seed(bytes, self.value_type() as u64);
        match self {
            Self::Bool(flag) => hash(&[u8::from(*flag)]),
            Self::Int(number) => hash(&number.to_le_bytes()),
            Self::Float(number) => hash(&number.to_le_bytes()),
            Self::Text(text) => hash(text.as_bytes()),
            Self::Vec3(point) => hash(bytemuck::bytes_of(point)),
            Self::Entity(entity) => hash(bytemuck::bytes_of(entity)),
        }
    }

    pub(crate) fn is_finite(&self) -> bool {
        match self {
            Self::Float(number) => number.is_finite(),
            Self::Vec3(point) => point.is_finite(),
            _ => true,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool(flag) => flag.fmt(f),
            Self::Int(number) => number.fmt(f),
            Self::Float(number) => number.fmt(f),
            Self::Text(text) => write!(f, "“{text}”"),
            Self::Vec3(point) => write!(f, "({}, {}, {})", point.x, point.y, point.z),
            Self::Entity(entity) => write!(f, "entity {}", entity.index),
        }
    }
}

/// A Rust type that one kind of [`Value`] holds.
pub trait FromValue: Sized {
    /// The only type of value that it accepts, if there is one. Reading a parameter as another type is an error.
    const TYPE: Option<ValueType> = None;

    /// `None` for a value of any other type: nothing is converted.
    fn from_value(value: &Value) -> Option<Self>;
}

macro_rules! value_conversions {
    ($($variant:ident: $type:ty),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value)
            }
        }

        impl FromValue for $type {
            const TYPE: Option<ValueType> = Some(ValueType::$variant);

            fn from_value(value: &Value) -> Option<Self> {
                if let Value::$variant(held) = value { Some(held.clone()) } else { None }
            }
        }
    )*};
}
value_conversions!(Bool: bool, Int: i64, Float: f32, Text: Arc<str>, Vec3: Vec3, Entity: EntityId);

impl FromValue for Value {
    fn from_value(value: &Value) -> Option<Self> {
        Some(value.clone())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            _ if !serializer.is_human_readable() => Value::serialize(self, serializer),
            Self::Bool(flag) => flag.serialize(serializer),
            Self::Int(number) => number.serialize(serializer),
            Self::Float(number) => number.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::Vec3(point) => point.serialize(serializer),
            Self::Entity(entity) => entity.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let is_text = deserializer.is_human_readable();
        let value = if is_text { deserializer.deserialize_any(TextValue) } else { Value::deserialize(deserializer) }?;
        if value.is_finite() { Ok(value) } else { Err(de::Error::custom("This is not a finite number")) }
    }
}

struct TextValue;

impl<'de> Visitor<'de> for TextValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("true, false, a number, text in quotes, or (x, y, z)")
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Value, E> {
        i64::try_from(number).map(Value::Int).map_err(|_| E::custom("This number is too large"))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Value::Float(number as f32))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, numbers: A) -> Result<Value, A::Error> {
        <[f32; 3]>::deserialize(de::value::SeqAccessDeserializer::new(numbers)).map(|point| Value::Vec3(point.into()))
    }
}
