//! Vectors, and math that gives the same result on every machine.

use glam::Vec3;
use rhai::{Dynamic, Engine};

use super::convert::number;
use super::engine::Fallible;

type UnaryFunction = fn(f64) -> f64;

pub fn register(engine: &mut Engine) {
    let unary_functions: [(&str, UnaryFunction); 17] = [
        ("sqrt", libm::sqrt),
        ("sin", libm::sin),
        ("cos", libm::cos),
        ("tan", libm::tan),
        ("asin", libm::asin),
        ("acos", libm::acos),
        ("atan", libm::atan),
        ("sinh", libm::sinh),
        ("cosh", libm::cosh),
        ("tanh", libm::tanh),
        ("asinh", libm::asinh),
        ("acosh", libm::acosh),
        ("atanh", libm::atanh),
        ("exp", libm::exp),
        ("ln", libm::log),
        ("log", libm::log10),
        ("log10", libm::log10),
    ];
    for (name, function) in unary_functions {
        engine.register_fn(name, function).register_fn(name, move |whole: i64| function(whole as f64));
    }
    engine.register_fn("atan", libm::atan2).register_fn("hypot", libm::hypot);
    engine.register_fn("log", |x: f64, base: f64| libm::log(x) / libm::log(base));
    engine.register_fn("pow", |x: Dynamic, power: Dynamic| -> Fallible<f64> {
        Ok(libm::pow(number(&x)?, number(&power)?))
    });

    let to_f32 = |value: &Dynamic| number(value).map(|number| number as f32);
    engine.register_type_with_name::<Vec3>("Vec3");
    engine.register_fn("vec3", move |x: Dynamic, y: Dynamic, z: Dynamic| -> Fallible<Vec3> {
        Ok(Vec3::new(to_f32(&x)?, to_f32(&y)?, to_f32(&z)?))
    });
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        engine.register_get(name, move |vector: &mut Vec3| f64::from(vector[axis]));
        engine.register_set(name, move |vector: &mut Vec3, to: Dynamic| -> Fallible<()> {
            vector[axis] = to_f32(&to)?;
            Ok(())
        });
    }
    engine
        .register_fn("+", |a: Vec3, b: Vec3| a + b)
        .register_fn("-", |a: Vec3, b: Vec3| a - b)
        .register_fn("-", |a: Vec3| -a)
        .register_fn("*", move |a: Vec3, by: Dynamic| -> Fallible<Vec3> { Ok(a * to_f32(&by)?) })
        .register_fn("*", move |by: Dynamic, a: Vec3| -> Fallible<Vec3> { Ok(a * to_f32(&by)?) })
        .register_fn("/", move |a: Vec3, by: Dynamic| -> Fallible<Vec3> { Ok(a / to_f32(&by)?) })
        .register_fn("==", |a: Vec3, b: Vec3| a == b)
        .register_fn("!=", |a: Vec3, b: Vec3| a != b)
        .register_fn("length", |a: Vec3| f64::from(a.length()))
        .register_fn("dot", |a: Vec3, b: Vec3| f64::from(a.dot(b)))
        .register_fn("cross", Vec3::cross)
        .register_fn("normalized", Vec3::normalize_or_zero);
    for name in ["to_string", "to_debug"] {
        engine.register_fn(name, |a: Vec3| crate::logic::Value::Vec3(a).to_string());
    }
}
