//! The tasks that write a key.

use crate::logic::{Context, Declaration, Host, Param, Registry, Status, Value, ValueType};

pub(super) fn register<H: Host>(registry: &mut Registry<H>) {
    let set = Declaration::new("SetValue", "Writes a key. Fails if the value comes from a key that is unset.")
        .listed_under("Blackboard", "pencil-simple")
        .summary("Set {key} to {value}")
        .param(Param::output("key", &ValueType::ALL, "The key to write."))
        .param(Param::value_for("value", "key", "The value to write, or another key to copy."));
    registry.add_simple_task(set, |args| {
        let (key, value) = (args.key("key"), args.bound::<Value>("value"));
        move |cx: &mut Context<H>| value.read(cx.blackboard).is_some_and(|value| cx.blackboard.set(key, value)).into()
    });

    let changes = [("Add", "Add to"), ("Multiply", "Multiply"), ("Clamp", "Clamp")];
    let number = |name, default, tip| Param::number(name, default, "", tip).between(-1e9, 1e9);
    let modify = Declaration::new(
        "ModifyValue",
        "Changes a number. An unset key counts as 0, and an Int is rounded. Fails if the key is not a number.",
    )
    .listed_under("Blackboard", "plus-minus")
    .summary("{change} {key}[: {by!}][ between {min!} and {max!}]")
    .param(Param::output("key", &[ValueType::Float, ValueType::Int], "The key to change."))
    .param(Param::choice("change", &changes, "The operation."))
    .param(number("by", 1.0, "What to add, or to multiply by.").unused_when("change", &["Clamp"]))
    .param(number("min", 0.0, "The minimum.").unused_when("change", &["Add", "Multiply"]))
    .param(number("max", 1.0, "The maximum.").unused_when("change", &["Add", "Multiply"]));
    registry.add_simple_task(modify, |args| {
        let (key, change, holds) = (args.key("key"), args.choice("change"), args.key_type("key"));
        let numbers = ["by", "min", "max"].map(|name| args.bound::<f32>(name));
        move |cx: &mut Context<H>| {
            let before = cx.blackboard.value(key);
            let Some(number) = before.map_or(Some(0.0), Value::as_number) else { return Status::Failed };
            let [by, min, max] = numbers.each_ref().map(|number| f64::from(number.get(cx.blackboard)));
            let after = [number + by, number * by, number.max(min).min(max)][change];
            let is_whole = before.map(Value::value_type).or(holds) == Some(ValueType::Int);
            cx.blackboard
                .set(key, if is_whole { Value::Int(after.round() as i64) } else { Value::Float(after as f32) })
                .into()
        }
    });

    let clear = Declaration::new("ClearValue", "Unsets a key.")
        .listed_under("Blackboard", "eraser")
        .summary("Clear {key}")
        .param(Param::output("key", &ValueType::ALL, "The key to unset."));
    registry.add_simple_task(clear, |args| {
        let key = args.key("key");
        move |cx: &mut Context<H>| {
            cx.blackboard.remove(key);
            Status::Succeeded
        }
    });
    registry.never_fails();
}
