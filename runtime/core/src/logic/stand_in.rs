//! Stand-ins: they run the kinds that a project declares but no code has registered.

use std::sync::Arc;

use super::{
    Args, Bound, Branches, Composite, Context, Declaration, GAME_NAMESPACE, Host, InputContext, Key, ParamKind,
    Registry, Role, ScriptCall, StandIn, Status, Task, Value,
};

impl<H: Host> Registry<H> {
    /// Adds a stand-in for a kind, unless the game has registered the real one.
    pub(crate) fn add_stand_in(&mut self, kind: &Declaration) {
        if self.declaration(&format!("{GAME_NAMESPACE}{}", kind.name)).is_some() {
            return;
        }
        let declaration = kind.clone();
        match kind.role {
            Role::Task => self.add_task(declaration, StandInNode::new),
            Role::Service => self.add_service(declaration, StandInNode::new),
            Role::Decorator => self.add_decorator(declaration, StandInNode::new),
            Role::Composite => self.add_composite(declaration, StandInNode::new),
            Role::Condition => self.add_condition(declaration, |args| {
                let node = StandInNode::new(args);
                move |cx: &mut Context<H>| node.run_stand_in(cx, true) == Status::Succeeded
            }),
            Role::Input => {
                let number = match &kind.stand_in {
                    StandIn::Value(value) => value.as_number().unwrap_or(0.0) as f32,
                    StandIn::Fail => kind.measure.1,
                    _ => kind.measure.2,
                };
                self.add_input(declaration, move |_| move |_: &InputContext<H>| number);
            }
        }
    }
}

struct StandInNode {
    stand_in: StandIn,
    params: Vec<(Arc<str>, Bound<Value>)>,
    outputs: Vec<Key>,
}

impl StandInNode {
    fn new(args: &Args) -> Self {
        let Declaration { params, stand_in, .. } = args.declaration();
        let outputs = params.iter().filter(|param| matches!(param.kind, ParamKind::Key { writes: true, .. }));
        Self {
            stand_in: stand_in.clone(),
            params: params.iter().map(|param| (param.name.as_str().into(), args.as_value(param))).collect(),
            outputs: outputs.filter_map(|param| args.optional_key(&param.name)).collect(),
        }
    }

    fn run_stand_in<H: Host>(&self, cx: &mut Context<H>, is_condition: bool) -> Status {
        match &self.stand_in {
            StandIn::Succeed | StandIn::RunFor(_) => Status::Succeeded,
            StandIn::Fail => Status::Failed,
            StandIn::Value(value) => self.outputs.iter().all(|&key| cx.blackboard.set(key, value.clone())).into(),
            StandIn::Script(function) => {
                let params =
                    self.params.iter().filter_map(|(name, value)| Some((name.clone(), value.read(cx.blackboard)?)));
                let params: Vec<_> = params.collect();
                H::call_script(
                    cx,
                    ScriptCall { function, is_condition, params: Some(&params), scope: super::Scope::default() },
                )
            }
        }
    }
}

impl<H: Host> Task<H> for StandInNode {
    /// The tick on which it acts.
    type State = u64;

    fn enter(&self, cx: &mut Context<H>) -> u64 {
        cx.clock.after(if let StandIn::RunFor(seconds) = self.stand_in { seconds } else { 0.0 })
    }

    fn tick(&self, due: &mut u64, cx: &mut Context<H>) -> Status {
        if cx.clock.tick < *due { Status::Running } else { self.run_stand_in(cx, false) }
    }
}

impl<H: Host> Composite<H> for StandInNode {
    /// The index of the current child.
    type State = u32;

    fn tick(&self, child: &mut u32, children: &mut dyn Branches<H>, cx: &mut Context<H>) -> Status {
        let mut status = self.run_stand_in(cx, false);
        while status == Status::Succeeded && (*child as usize) < children.count() {
            status = children.tick(*child as usize, cx);
            *child += u32::from(status == Status::Succeeded);
        }
        status
    }
}
