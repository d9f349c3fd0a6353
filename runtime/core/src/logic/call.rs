//! A node or an input as a file has it: `MoveTo(target: Key("target"), within: 1.5)`.
//!
//! Kinds and parameters are known only to the registry, and those that it does not know must survive a save. So this
//! form is read with its names as data, and written as text, where serde could only take names fixed in the program.

use std::collections::BTreeMap;
use std::fmt;

use ron::value::RawValue;
use serde::de::{self, EnumAccess, MapAccess, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::{AssetPath, Value};

/// What a file gives for one parameter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Arg {
    /// A value written out.
    Literal(Value),
    /// `Key("name")`: a blackboard key.
    Key(String),
    /// A bare word: one of the parameter's choices.
    Choice(String),
    /// `{"name": …}`: what a subtree's keys stand for.
    Map(BTreeMap<String, Arg>),
    /// Any other RON, kept as it was written.
    Other(String),
}

#[derive(Serialize, Deserialize)]
enum Tagged {
    Key(String),
}

impl Arg {
    /// The asset that it names, if it is such text.
    #[doc(hidden)]
    pub fn as_asset(&self) -> Option<AssetPath> {
        let Self::Literal(Value::Text(text)) = self else { return None };
        Some(AssetPath::new(text)).filter(|path| path.kind().is_some())
    }

    fn to_ron(&self) -> Result<String, ron::Error> {
        let spaced = ron::ser::PrettyConfig::new();
        match self {
            Self::Literal(value) => ron::ser::to_string_pretty(value, spaced.escape_strings(true)),
            Self::Key(name) => ron::to_string(&Tagged::Key(name.clone())),
            Self::Choice(word) => Ok(identifier(word)),
            Self::Map(entries) => {
                let entries =
                    entries.iter().map(|(name, arg)| Ok(format!("{}: {}", ron::to_string(name)?, arg.to_ron()?)));
                Ok(format!("{{{}}}", entries.collect::<Result<Vec<_>, ron::Error>>()?.join(", ")))
            }
            Self::Other(text) => Ok(text.clone()),
        }
    }
}

impl Serialize for Arg {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        write_raw(self.to_ron(), serializer)
    }
}

impl<'de> Deserialize<'de> for Arg {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = Box::<RawValue>::deserialize(deserializer)?;
        let text = raw.trim().get_ron();
        let word = text.trim_start_matches("r#");
        Ok(if let Ok(Tagged::Key(name)) = ron::from_str(text) {
            Self::Key(name)
        } else if let Some(value) = (!text.starts_with(char::is_uppercase)).then(|| ron::from_str(text).ok()).flatten()
        {
            Self::Literal(value)
        } else if let Some(entries) = text.starts_with('{').then(|| read_flat_map(text)).flatten() {
            Self::Map(entries)
        } else if word.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
            Self::Choice(word.to_owned())
        } else {
            Self::Other(text.to_owned())
        })
    }
}

/// `None` if it holds a further map, which could otherwise be nested without end.
fn read_flat_map(text: &str) -> Option<BTreeMap<String, Arg>> {
    let entries: BTreeMap<String, &RawValue> = ron::from_str(text).ok()?;
    let read = |raw: &RawValue| (!raw.trim().get_ron().starts_with('{')).then(|| raw.into_rust().ok()).flatten();
    entries.into_iter().map(|(name, raw)| Some((name, read(raw)?))).collect()
}

impl<T: Into<Value>> From<T> for Arg {
    fn from(value: T) -> Self {
        Self::Literal(value.into())
    }
}

/// A kind from the registry, and the parameters that are not left at their defaults.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Call {
    /// The name of its declaration.
    pub kind: String,
    /// By the name of the parameter.
    pub args: BTreeMap<String, Arg>,
}

impl Call {
    /// A kind with every parameter at its default.
    pub fn new(kind: &str) -> Self {
        Self { kind: kind.to_owned(), args: BTreeMap::new() }
    }

    /// The same with one parameter set.
    pub fn with(mut self, name: &str, arg: impl Into<Arg>) -> Self {
        self.args.insert(name.to_owned(), arg.into());
        self
    }

    /// The assets that its parameters name: any text that ends as an asset's file does.
    #[doc(hidden)]
    pub fn references(&self) -> impl Iterator<Item = AssetPath> + '_ {
        self.args.values().filter_map(Arg::as_asset)
    }

    /// Lets `visit` change each of those.
    pub(crate) fn for_each_reference(&mut self, visit: &mut impl FnMut(&mut AssetPath)) {
        for (before, arg) in self.args.values_mut().filter_map(|arg| Some((arg.as_asset()?, arg))) {
            let mut path = before.clone();
            visit(&mut path);
            if path != before {
                *arg = path.as_str().into();
            }
        }
    }

    /// Each parameter as `name: value`.
    pub(crate) fn fields(&self) -> Result<Vec<String>, ron::Error> {
        self.args.iter().map(|(name, arg)| Ok(format!("{}: {}", identifier(name), arg.to_ron()?))).collect()
    }

    /// The kind as it is written before the bracket.
    pub(crate) fn head(&self) -> String {
        identifier(&self.kind)
    }

    /// Reads the value of a parameter whose name has just been read.
    pub(crate) fn read_arg<'de, A: MapAccess<'de>>(&mut self, name: String, fields: &mut A) -> Result<(), A::Error> {
        if self.args.contains_key(&name) {
            return Err(de::Error::custom(format!("`{name}` is given twice. Remove one")));
        }
        self.args.insert(name, fields.next_value()?);
        Ok(())
    }
}

/// RON needs `r#` before a name with a dot or a dash in it.
fn identifier(name: &str) -> String {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || c == '_') && !name.starts_with(char::is_numeric);
    if is_plain { name.to_owned() } else { format!("r#{name}") }
}

fn write_raw<S: Serializer>(text: Result<String, ron::Error>, serializer: S) -> Result<S::Ok, S::Error> {
    RawValue::from_ron(&text.map_err(ser::Error::custom)?).map_err(ser::Error::custom)?.serialize(serializer)
}

impl Serialize for Call {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        write_raw(self.fields().map(|fields| format!("{}({})", self.head(), fields.join(", "))), serializer)
    }
}

impl<'de> Deserialize<'de> for Call {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_enum("Call", &[], CallReader(ArgsReader))
    }
}

struct ArgsReader(Call);

impl<'de> Visitor<'de> for ArgsReader {
    type Value = Call;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("parameters in brackets")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Call, A::Error> {
        while let Some(Name(name)) = fields.next_key()? {
            self.0.read_arg(name, &mut fields)?;
        }
        Ok(self.0)
    }
}

/// Reads a kind, and has what is in its brackets read by a visitor made from it.
pub(crate) struct CallReader<F>(pub F);

impl<'de, V: Visitor<'de>, F: FnOnce(Call) -> V> Visitor<'de> for CallReader<F> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a kind with its parameters in brackets, such as Wait(seconds: 1.0)")
    }

    fn visit_enum<A: EnumAccess<'de>>(self, call: A) -> Result<V::Value, A::Error> {
        let (Name(kind), fields) = call.variant()?;
        fields.struct_variant(&[], self.0(Call::new(&kind)))
    }
}

/// Any identifier.
pub(crate) struct Name(pub String);

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Word;
        impl Visitor<'_> for Word {
            type Value = Name;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a name")
            }

            fn visit_str<E>(self, name: &str) -> Result<Name, E> {
                Ok(Name(name.to_owned()))
            }
        }
        deserializer.deserialize_identifier(Word)
    }
}
