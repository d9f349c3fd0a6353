//! The Set Value task.

use crate::logic::{Bound, Context, Declaration, Host, Key, Param, Registry, Status, Task, Value, ValueType};

pub(super) fn register<H: Host>(registry: &mut Registry<H>) {
    let declaration = Declaration::new("SetValue", "Writes a key. Fails if it is to copy a key that is unset.")
        .listed_under("Basics", "pencil-simple")
        .summary("Set {key} to {value}")
        .param(Param::output("key", &ValueType::ALL, "The key to write."))
        .param(Param::value_for("value", "key", "The value to write, or another key to copy."));
    registry.add_task(declaration, |args| SetValue { key: args.key("key"), value: args.bound("value") });
}

struct SetValue {
    key: Key,
    value: Bound<Value>,
}

impl<H: Host> Task<H> for SetValue {
    type State = ();

    fn tick(&self, (): &mut (), cx: &mut Context<H>) -> Status {
        let Some(value) = self.value.read(cx.blackboard) else { return Status::Failed };
        cx.blackboard.set(self.key, value);
        Status::Succeeded
    }
}
