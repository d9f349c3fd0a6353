//! The Distance To Key input.

use super::order::position_of;
use crate::logic::{Arg, Declaration, InputContext, Param, Registry, ValueType};
use crate::sim::Sim;

pub(super) fn register(registry: &mut Registry<Sim>) {
    let key = Param::key("key", &[ValueType::Vec3, ValueType::Entity], "The position or entity to measure to.");
    let declaration =
        Declaration::new("DistanceToKey", "The distance to a position or an entity. The maximum if the key is unset.")
            .listed_under("Blackboard", "map-pin")
            .summary("Distance to {key}")
            .measured_in("m", 0.0, 20.0)
            .param(key.or(Arg::Key("home".to_owned())));
    registry.add_input(declaration, |args| {
        let key = args.key("key");
        move |input: &InputContext<Sim>| {
            position_of(key, input.cx).map_or(f32::MAX, |point| point.distance(input.cx.agent.pose().position))
        }
    });
}
