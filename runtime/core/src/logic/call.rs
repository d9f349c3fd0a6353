//! A node or a utility input as it is written in a file: `MoveTo(target: Key("target"), within: 1.5)`.
//!
//! Only the registry knows the kinds and their parameters, and unknown ones must survive a save. Serde's derives need
//! names that are fixed at compile time, so this module reads names as data and writes calls as raw text.

use std::collections::BTreeMap;
use std::fmt;

use ron::value::RawValue;
use serde::de::{self, EnumAccess, MapAccess, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::{AssetPath, Value};

/// The argument that a file gives for one parameter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Arg {
    /// A literal value.
    Literal(Value),
    /// `Key("name")`: a blackboard key.
    Key(String),
    /// An unquoted word: one of the options of a choice parameter.
    Choice(String),
    /// `{"name": …}`: maps a subtree's keys to the caller's keys or to values.
    Map(BTreeMap<String, Arg>),
    /// Any other RON, kept as it was written.
    Other(String),
}

#[derive(Serialize, Deserialize)]
enum Tagged {
    Key(String),
}

impl Arg {
    /// The asset that this argument names, if it is the path of an asset file.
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
        } else if !text.starts_with(char::is_uppercase)
            && let Ok(value) = ron::from_str(text)
        {
            Self::Literal(value)
        } else if text.starts_with('{')
            && let Some(entries) = read_flat_map(text)
        {
            Self::Map(entries)
        } else if word.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
            Self::Choice(word.to_owned())
        } else {
            Self::Other(text.to_owned())
        })
    }
}

/// Returns `None` for a nested map, so that a file cannot cause unlimited recursion.
fn read_flat_map(text: &str) -> Option<BTreeMap<String, Arg>> {
    let entries: BTreeMap<String, &RawValue> = ron::from_str(text).ok()?;
    let read = |raw: &RawValue| if raw.trim().get_ron().starts_with('{') { None } else { raw.into_rust().ok() };
    entries.into_iter().map(|(name, raw)| Some((name, read(raw)?))).collect()
}

impl<T: Into<Value>> From<T> for Arg {
    fn from(value: T) -> Self {
        Self::Literal(value.into())
    }
}

/// One use of a kind of node or input: the kind's name, and the arguments that differ from the defaults.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias("NodeSpec", "NodeConfig"))]
pub struct Call {
    /// The name of the kind's [`Declaration`](super::Declaration).
    pub kind: String,
    /// The arguments, by parameter name.
    pub args: BTreeMap<String, Arg>,
}

impl Call {
    /// Creates a call with every parameter at its default.
    pub fn new(kind: &str) -> Self {
        Self { kind: kind.to_owned(), args: BTreeMap::new() }
    }

    /// Sets one argument.
    pub fn with(mut self, name: &str, arg: impl Into<Arg>) -> Self {
        self.args.insert(name.to_owned(), arg.into());
        self
    }

    /// The assets that the arguments name: any text that ends with an asset suffix.
    #[doc(hidden)]
    pub fn references(&self) -> impl Iterator<Item = AssetPath> + '_ {
        self.args.values().filter_map(Arg::as_asset)
    }

    /// Lets `visit` change each asset path in the arguments.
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

/// Reads a kind's name, and then reads the arguments with the visitor that `F` makes.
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
