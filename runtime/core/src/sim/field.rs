//! What a script's fields hold.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::logic::{MAX_NESTING, Value};

/// The value of a script's field. Unlike a Rhai value, it can be saved and hashed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Vec<Piece>", try_from = "Vec<Piece>")]
pub enum Field {
    Nothing,
    /// Scripts compute with more precision than a Float has.
    Number(f64),
    Value(Value),
    List(Vec<Field>),
    Map(Fields),
}

pub(crate) type Fields = BTreeMap<Arc<str>, Field>;

/// A field is saved flat, each list or map before its items, so that no file can nest deeply enough to fill the stack.
#[derive(Serialize, Deserialize)]
enum Piece {
    Nothing,
    Number(f64),
    Value(Value),
    List(usize),
    Map(Vec<Arc<str>>),
}

impl From<Field> for Vec<Piece> {
    fn from(field: Field) -> Self {
        let (mut pieces, mut pending) = (Vec::new(), vec![field]);
        while let Some(field) = pending.pop() {
            let (piece, items) = match field {
                Field::Nothing => (Piece::Nothing, Vec::new()),
                Field::Number(number) => (Piece::Number(number), Vec::new()),
                Field::Value(value) => (Piece::Value(value), Vec::new()),
                Field::List(items) => (Piece::List(items.len()), items),
                Field::Map(items) => (Piece::Map(items.keys().cloned().collect()), items.into_values().collect()),
            };
            pieces.push(piece);
            pending.extend(items.into_iter().rev());
        }
        pieces
    }
}

impl TryFrom<Vec<Piece>> for Field {
    type Error = &'static str;

    fn try_from(pieces: Vec<Piece>) -> Result<Self, Self::Error> {
        fn read(pieces: &mut impl Iterator<Item = Piece>, depth: usize) -> Option<Field> {
            if depth > MAX_NESTING {
                return None;
            }
            Some(match pieces.next()? {
                Piece::Nothing => Field::Nothing,
                Piece::Number(number) => Field::Number(number),
                Piece::Value(value) => Field::Value(value),
                Piece::List(count) => Field::List((0..count).map(|_| read(pieces, depth + 1)).collect::<Option<_>>()?),
                Piece::Map(names) => Field::Map(
                    names.into_iter().map(|name| Some((name, read(pieces, depth + 1)?))).collect::<Option<_>>()?,
                ),
            })
        }
        read(&mut pieces.into_iter(), 0).ok_or("a script's field is truncated, or nested too deeply")
    }
}

impl From<Value> for Field {
    fn from(value: Value) -> Self {
        match value {
            // Converted through its shortest decimal form, so that 0.1 stays 0.1.
            Value::Float(number) => Self::Number(number.to_string().parse().unwrap_or_default()),
            other => Self::Value(other),
        }
    }
}

impl Field {
    /// The field as a plain value. `None` for a list, a map or nothing.
    pub fn to_value(&self) -> Option<Value> {
        match self {
            Self::Number(number) => Some(Value::Float(*number as f32)),
            Self::Value(value) => Some(value.clone()),
            _ => None,
        }
    }

    /// A level's value for this field, unless it has another type. An Int is accepted for a number.
    pub fn overridden_by(&self, value: &Value) -> Option<Self> {
        match (self, value) {
            (Self::Number(_), &Value::Int(whole)) => Some(Self::Number(whole as f64)),
            (Self::Nothing, _) => Some(value.clone().into()),
            _ if self.to_value()?.value_type() == value.value_type() => Some(value.clone().into()),
            _ => None,
        }
    }
}
