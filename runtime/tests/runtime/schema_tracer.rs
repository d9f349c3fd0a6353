//! Finds the schema of a type by deserializing random values of it, and noting what it asks for.
//!
//! serde-reflection does this too, but it must be given each enum by name, and most of the saved ones are private.

use std::any::type_name;
use std::cell::RefCell;
use std::collections::BTreeMap;

use prowl_core::save::schema::{Schema, Shape};
use prowl_runtime::math::Random;
use serde::de::value::{Error, U32Deserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};

/// Enough to reach each variant of the most deeply nested enum many times.
const PASSES: usize = 4000;

struct Trace {
    schema: RefCell<Schema>,
    random: RefCell<Random>,
    /// How often each enum was visited. Its variants take turns, so that none is missed by chance.
    enum_visits: RefCell<BTreeMap<&'static str, usize>>,
}

/// Stands for a part that no pass has reached yet.
fn unknown() -> Shape {
    Shape::Type("?".to_owned())
}

/// Adds to a schema every struct and enum that a `T` can hold.
pub fn add_to_schema<T: DeserializeOwned>(schema: &mut Schema) {
    let trace = Trace {
        schema: RefCell::new(std::mem::take(schema)),
        random: RefCell::new(Random::new(0, 0)),
        enum_visits: RefCell::default(),
    };
    for _ in 0..PASSES {
        // A type may refuse a random value, but by then it has shown its shape.
        _ = T::deserialize(Tracer { trace: &trace, shape: &mut unknown() });
    }
    *schema = trace.schema.into_inner();
}

/// As RON, with one line for each field and variant.
pub fn schema_text(schema: &Schema) -> String {
    let mut text = "{\n".to_owned();
    for (name, shape) in schema {
        let (kind, members) = match shape {
            Shape::Struct(fields) => ("Struct", fields),
            Shape::Enum(variants) => ("Enum", variants),
            other => panic!("{name} is {other:?}"),
        };
        text += &format!("    {name:?}: {kind}([\n");
        for member in members {
            text += &format!("        {},\n", ron::to_string(member).unwrap().replace(',', ", "));
        }
        text += "    ]),\n";
    }
    assert!(!text.contains("\"?\""), "some parts were never reached:\n{text}");
    text + "}\n"
}

fn merge(known: &mut Shape, found: Shape) {
    match (known, found) {
        (_, found) if found == unknown() => {}
        (known, found) if *known == unknown() => *known = found,
        (Shape::Option(known), Shape::Option(found)) | (Shape::List(known), Shape::List(found)) => merge(known, *found),
        (Shape::Map(known_key, known), Shape::Map(found_key, found)) => {
            merge(known_key, *found_key);
            merge(known, *found);
        }
        (Shape::Tuple(known), Shape::Tuple(found)) => known.iter_mut().zip(found).for_each(|(a, b)| merge(a, b)),
        (Shape::Struct(known), Shape::Struct(found)) | (Shape::Enum(known), Shape::Enum(found)) => {
            for (known, found) in known.iter_mut().zip(found) {
                assert_eq!(known.0, found.0, "two saved types have the same name");
                merge(&mut known.1, found.1);
            }
        }
        (known, found) => assert_eq!(*known, found),
    }
}

/// `a::Held<b::Vec3>` becomes `Held<Vec3>`, so that moving a type does not change the schema.
fn short_name<T>() -> String {
    // The timeline has a `Lane` too.
    if type_name::<T>().starts_with("prowl_nav::") && type_name::<T>().ends_with("::Lane") {
        return "TrafficLane".to_owned();
    }
    let words = type_name::<T>().split_inclusive(['<', '>']);
    String::from_iter(words.filter_map(|word| word.rsplit("::").next())).replace("<'_>", "")
}

struct Tracer<'a> {
    trace: &'a Trace,
    shape: &'a mut Shape,
}

impl Tracer<'_> {
    /// Mostly true, so that deep parts are reached. Sometimes false, to get past an item that refuses random values.
    fn has_item(&self) -> bool {
        self.trace.random.borrow_mut().below(10) != 0
    }

    fn record<T>(self, found: Shape) {
        let name = short_name::<T>();
        merge(self.trace.schema.borrow_mut().entry(name.clone()).or_insert_with(unknown), found);
        *self.shape = Shape::Type(name);
    }
}

fn named(names: &[&str], shapes: Vec<Shape>) -> Vec<(String, Shape)> {
    names.iter().map(ToString::to_string).zip(shapes).collect()
}

macro_rules! leaves {
    ($($method:ident => $shape:ident, $visit:ident($($value:expr)?);)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            *self.shape = Shape::$shape;
            visitor.$visit($($value)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Tracer<'_> {
    type Error = Error;

    leaves! {
        deserialize_unit => Unit, visit_unit();
        deserialize_bool => Bool, visit_bool(false);
        deserialize_u8 => Byte, visit_u8(1);
        deserialize_u16 => Unsigned, visit_u16(1);
        deserialize_u32 => Unsigned, visit_u32(1);
        deserialize_u64 => Unsigned, visit_u64(1);
        deserialize_i16 => Signed, visit_i16(1);
        deserialize_i32 => Signed, visit_i32(1);
        deserialize_i64 => Signed, visit_i64(1);
        deserialize_f32 => F32, visit_f32(1.0);
        deserialize_f64 => F64, visit_f64(1.0);
        deserialize_str => Text, visit_str("a");
        deserialize_string => Text, visit_str("a");
        deserialize_bytes => Bytes, visit_bytes(&[]);
        deserialize_byte_buf => Bytes, visit_bytes(&[]);
    }

    serde::forward_to_deserialize_any! { i8 char unit_struct identifier ignored_any }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        panic!("{} has no fixed shape", type_name::<V::Value>())
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let mut item = unknown();
        let result = if self.has_item() {
            visitor.visit_some(Tracer { trace: self.trace, shape: &mut item })
        } else {
            visitor.visit_none()
        };
        *self.shape = Shape::Option(Box::new(item));
        result
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let mut item = [unknown()];
        let result = visitor.visit_seq(Items(self.trace, item[..self.has_item().into()].iter_mut()));
        let [item] = item;
        *self.shape = Shape::List(Box::new(item));
        result
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let mut entry = [unknown(), unknown()];
        let result = visitor.visit_map(Items(self.trace, entry[..2 * usize::from(self.has_item())].iter_mut()));
        let [key, value] = entry.map(Box::new);
        *self.shape = Shape::Map(key, value);
        result
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        let mut items = vec![unknown(); length];
        let result = visitor.visit_seq(Items(self.trace, items.iter_mut()));
        *self.shape = Shape::Tuple(items);
        result
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, length: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, names: &[&str], visitor: V) -> Result<V::Value, Error> {
        let mut fields = vec![unknown(); names.len()];
        let result = visitor.visit_seq(Items(self.trace, fields.iter_mut()));
        self.record::<V::Value>(Shape::Struct(named(names, fields)));
        result
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, names: &[&str], visitor: V) -> Result<V::Value, Error> {
        let visits = *self
            .trace
            .enum_visits
            .borrow_mut()
            .entry(type_name::<V::Value>())
            .and_modify(|count| *count += 1)
            .or_default();
        let index = visits % names.len();
        let mut variants = vec![unknown(); names.len()];
        let result = visitor.visit_enum(Variant(index, Tracer { trace: self.trace, shape: &mut variants[index] }));
        self.record::<V::Value>(Shape::Enum(named(names, variants)));
        result
    }
}

struct Items<'a>(&'a Trace, std::slice::IterMut<'a, Shape>);

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Error> {
        self.1.next().map(|shape| seed.deserialize(Tracer { trace: self.0, shape })).transpose()
    }
}

impl<'de> de::MapAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_key_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Error> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, Error> {
        Ok(self.next_key_seed(seed)?.expect("a value follows each key"))
    }
}

struct Variant<'a>(usize, Tracer<'a>);

impl<'de, 'a> de::EnumAccess<'de> for Variant<'a> {
    type Error = Error;
    type Variant = Tracer<'a>;

    fn variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<(T::Value, Tracer<'a>), Error> {
        Ok((seed.deserialize(U32Deserializer::new(self.0 as u32))?, self.1))
    }
}

impl<'de> de::VariantAccess<'de> for Tracer<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        de::Deserialize::deserialize(self)
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, names: &'static [&'static str], visitor: V) -> Result<V::Value, Error> {
        let mut fields = vec![unknown(); names.len()];
        let result = visitor.visit_seq(Items(self.trace, fields.iter_mut()));
        *self.shape = Shape::Struct(named(names, fields));
        result
    }
}
