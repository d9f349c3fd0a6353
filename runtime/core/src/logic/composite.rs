//! The traits for nodes that have children.

use super::{Context, Ending, Host, Status};

/// The children of a node, indexed from 0. Ticking an index that is out of range fails.
#[doc(alias = "Children")]
pub trait Branches<H: Host> {
    /// The number of children.
    fn count(&self) -> usize;

    /// Enters a child unless it is running, and ticks it.
    fn tick(&mut self, child: usize, cx: &mut Context<H>) -> Status;

    /// Aborts a child, if it is running.
    fn abort(&mut self, child: usize, cx: &mut Context<H>);

    /// A child's last status in the current run of its parent. `None` if it has not been ticked, or was aborted.
    fn last(&self, child: usize) -> Option<Status>;

    /// Whether an Uninterruptible node is running under a child. If so, do not abort that child yet.
    fn is_uninterruptible(&self, child: usize) -> bool;

    /// The weight that the designer gave a child for random choices.
    fn odds(&self, child: usize) -> f32;

    /// The utility score of a child's considerations, from 0 to 1.
    fn utility(&self, child: usize, cx: &Context<H>) -> f32;
}

/// A composite or decorator node. When it ends, any child that is still running is aborted automatically.
pub trait Composite<H: Host>: Send + Sync + 'static {
    /// The per-agent data that the node keeps between ticks.
    type State: bytemuck::Pod;

    /// Called when the node starts. `tick` is called right after it.
    fn enter(&self, _cx: &mut Context<H>) -> Self::State {
        bytemuck::Zeroable::zeroed()
    }

    /// Runs the node for one tick. The node chooses which children to tick.
    fn tick(&self, state: &mut Self::State, children: &mut dyn Branches<H>, cx: &mut Context<H>) -> Status;

    /// Called when the node ends, after its children have ended. It is called exactly once for each `enter`.
    fn exit(&self, _state: Self::State, _cx: &mut Context<H>, _ending: Ending) {}
}
