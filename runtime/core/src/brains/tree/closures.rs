//! Leaves that are closures, and trees that are built in Rust.

use std::sync::Arc;

use super::Node;
use crate::logic::{Args, Call, Context, Declaration, GAME_NAMESPACE, Host, Registry, Status, Task};

/// A task that needs no state.
struct Simple<F>(F);

impl<H: Host, F: Fn(&mut Context<H>) -> Status + Send + Sync + 'static> Task<H> for Simple<F> {
    type State = ();

    fn tick(&self, (): &mut (), cx: &mut Context<H>) -> Status {
        self.0(cx)
    }
}

fn node_of(name: &str) -> Node {
    Node::new(Call::new(&format!("{GAME_NAMESPACE}{name}")), Vec::new())
}

impl<H: Host> Registry<H> {
    /// Registers a task that has no state: `build` returns a function, which is called on each tick.
    pub fn add_simple_task<F>(&mut self, declaration: Declaration, build: impl Fn(&Args) -> F + Send + Sync + 'static)
    where
        F: Fn(&mut Context<H>) -> Status + Send + Sync + 'static,
    {
        self.add_task(declaration, move |args| Simple(build(args)));
    }

    /// Registers a task that calls a closure on each tick, and returns a node of that kind.
    #[doc(alias = "action", alias = "leaf")]
    pub fn task(&mut self, name: &str, tick: impl Fn(&mut Context<H>) -> Status + Send + Sync + 'static) -> Node {
        let tick = Arc::new(tick);
        self.add_simple_task(Declaration::new(name, ""), move |_| {
            let tick = tick.clone();
            move |cx: &mut Context<H>| tick(cx)
        });
        node_of(name)
    }

    /// Registers a condition that calls a closure, and returns a node of that kind.
    pub fn condition(&mut self, name: &str, holds: impl Fn(&mut Context<H>) -> bool + Send + Sync + 'static) -> Node {
        let holds = Arc::new(holds);
        self.add_condition(Declaration::new(name, ""), move |_| {
            let holds = holds.clone();
            move |cx: &mut Context<H>| holds(cx)
        });
        node_of(name)
    }
}

impl Node {
    /// A Sequence node, which runs its children in order until one fails.
    pub fn sequence(children: impl Into<Vec<Node>>) -> Self {
        Self::new(Call::new("Sequence"), children.into())
    }

    /// A Selector node, which tries its children in order until one does not fail.
    #[doc(alias = "fallback")]
    pub fn selector(children: impl Into<Vec<Node>>) -> Self {
        Self::new(Call::new("Selector"), children.into())
    }
}
