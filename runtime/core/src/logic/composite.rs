//! The contract for nodes that have children.

use super::{Context, Ending, Host, Status};

/// The children of a node, by their place from 0. A place past the end fails.
pub trait Branches<H: Host> {
    /// How many there are.
    fn count(&self) -> usize;

    /// Enters a child unless it is running, and ticks it.
    fn tick(&mut self, child: usize, cx: &mut Context<H>) -> Status;

    /// Aborts a child, if it is running.
    fn abort(&mut self, child: usize, cx: &mut Context<H>);

    /// What a child last gave in this run of its parent. `None` if it has not been ticked, or was aborted.
    fn last(&self, child: usize) -> Option<Status>;

    /// Whether an Uninterruptible node is running in a child, so that a takeover should wait.
    fn is_uninterruptible(&self, child: usize) -> bool;

    /// The weight that the designer gave a child for random choices.
    fn odds(&self, child: usize) -> f32;

    /// The score of a child's considerations, from 0 to 1.
    fn utility(&self, child: usize, cx: &Context<H>) -> f32;
}

/// A decorator, or a node with many children. Any child that is still running when it ends is aborted for it.
pub trait Composite<H: Host>: Send + Sync + 'static {
    /// What it remembers between ticks.
    type State: bytemuck::Pod;

    /// Starts a run. A tick follows at once.
    fn enter(&self, _cx: &mut Context<H>) -> Self::State {
        bytemuck::Zeroable::zeroed()
    }

    /// Ticks whichever children it wants.
    fn tick(&self, state: &mut Self::State, children: &mut dyn Branches<H>, cx: &mut Context<H>) -> Status;

    /// Ends a run, after its children have. Every `enter` is followed by exactly one of these.
    fn exit(&self, _state: Self::State, _cx: &mut Context<H>, _ending: Ending) {}
}
