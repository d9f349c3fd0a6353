//! The utility inputs that need no world.

use crate::logic::{Declaration, Host, InputContext, Param, Registry, Target, Value, ValueType};

pub(crate) fn register<H: Host>(registry: &mut Registry<H>) {
    let mut of_target = |name, description, icon, (unit, max), read: fn(&Target) -> f32| {
        let declaration = Declaration::new(name, description).listed_under("Target", icon).measured_in(unit, 0.0, max);
        registry.add_input(declaration.for_each_target(), move |_| {
            move |input: &InputContext<H>| input.target.map_or(0.0, read)
        });
    };
    of_target("TargetDistance", "How far away the target was last sensed.", "ruler", ("m", 20.0), |t| t.distance);
    of_target(
        "TargetConfidence",
        "1 while the target is sensed, falling to 0 as it is forgotten.",
        "eye",
        ("", 1.0),
        |t| t.confidence,
    );
    of_target(
        "AngleToTarget",
        "How far the agent would have to turn to face the target.",
        "angle",
        ("°", 180.0),
        |t| t.angle,
    );

    let mut since = |name, description, tick: fn(&InputContext<H>) -> Option<u64>| {
        let declaration = Declaration::new(name, description).listed_under("Time", "timer").measured_in("s", 0.0, 10.0);
        registry.add_input(declaration, move |_| {
            move |input: &InputContext<H>| tick(input).map_or(f32::MAX, |tick| input.cx.clock.seconds_since(tick))
        });
    };
    since("TimeSinceActivation", "Time since this behavior last started; the maximum if it never did.", |i| {
        i.activated_at
    });
    since("TimeSinceDeactivation", "Time since this behavior last ended; the maximum if it never did.", |i| {
        i.deactivated_at
    });

    let value = Declaration::new("BlackboardValue", "A number on the blackboard. True is 1; false and unset are 0.")
        .listed_under("Blackboard", "chalkboard-simple")
        .summary("Value of {key}")
        .param(Param::key("key", &[ValueType::Float, ValueType::Int, ValueType::Bool], "The key to read."));
    registry.add_input(value, |args| {
        let key = args.key("key");
        move |input: &InputContext<H>| match input.cx.blackboard.value(key) {
            Some(&Value::Bool(flag)) => f32::from(u8::from(flag)),
            value => value.and_then(Value::as_number).unwrap_or(0.0) as f32,
        }
    });
}
