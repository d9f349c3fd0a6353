//! Type-erased nodes. Their state is stored as bytes, so an agent's whole tree state is one small buffer.

use bytemuck::{bytes_of, pod_read_unaligned};

use super::{Bound, Branches, Composite, Context, Ending, Host, Status, Task};

pub(crate) trait ErasedTask<H: Host>: Send + Sync {
    fn state_size(&self) -> usize;
    /// `state` starts at the task's own bytes.
    fn run(&self, state: &mut [u8], resume: bool, cx: &mut Context<H>) -> Status;
    fn abort(&self, state: &[u8], cx: &mut Context<H>);
}

impl<H: Host, T: Task<H>> ErasedTask<H> for T {
    fn state_size(&self) -> usize {
        size_of::<T::State>()
    }

    fn run(&self, bytes: &mut [u8], resume: bool, cx: &mut Context<H>) -> Status {
        let bytes = &mut bytes[..size_of::<T::State>()];
        let mut state = if resume { pod_read_unaligned(bytes) } else { self.enter(cx) };
        let status = self.tick(&mut state, cx);
        match status.ending() {
            None => bytes.copy_from_slice(bytes_of(&state)),
            Some(ending) => self.exit(state, cx, ending),
        }
        status
    }

    fn abort(&self, bytes: &[u8], cx: &mut Context<H>) {
        self.exit(pod_read_unaligned(&bytes[..size_of::<T::State>()]), cx, Ending::Aborted);
    }
}

/// `state` is exactly the node's own bytes.
pub(crate) trait ErasedComposite<H: Host>: Send + Sync {
    fn state_size(&self) -> usize;
    fn run(&self, state: &mut [u8], resume: bool, children: &mut dyn Branches<H>, cx: &mut Context<H>) -> Status;
    fn end(&self, state: &[u8], ending: Ending, cx: &mut Context<H>);
}

pub(super) struct CompositeAdapter<T>(pub T);

impl<H: Host, T: Composite<H>> ErasedComposite<H> for CompositeAdapter<T> {
    fn state_size(&self) -> usize {
        size_of::<T::State>()
    }

    fn run(&self, bytes: &mut [u8], resume: bool, children: &mut dyn Branches<H>, cx: &mut Context<H>) -> Status {
        let mut state = if resume { pod_read_unaligned(bytes) } else { self.0.enter(cx) };
        let status = self.0.tick(&mut state, children, cx);
        bytes.copy_from_slice(bytes_of(&state));
        status
    }

    fn end(&self, bytes: &[u8], ending: Ending, cx: &mut Context<H>) {
        self.0.exit(pod_read_unaligned(bytes), cx, ending);
    }
}

/// Ticks a task at an interval while the child runs. The state is the tick of the next run, then the task's state.
pub(super) struct ServiceAdapter<T> {
    pub task: T,
    pub interval: Bound<f32>,
    pub waits: bool,
}

pub(super) const DUE_SIZE: usize = size_of::<u64>();

impl<H: Host, T: Task<H>> ErasedComposite<H> for ServiceAdapter<T> {
    fn state_size(&self) -> usize {
        DUE_SIZE + size_of::<T::State>()
    }

    fn run(&self, bytes: &mut [u8], resume: bool, children: &mut dyn Branches<H>, cx: &mut Context<H>) -> Status {
        let (due, own) = bytes.split_at_mut(DUE_SIZE);
        if !resume || cx.clock.tick >= pod_read_unaligned(due) {
            let mut state = if resume { pod_read_unaligned(own) } else { self.task.enter(cx) };
            let is_waiting = self.task.tick(&mut state, cx) == Status::Running && self.waits;
            own.copy_from_slice(bytes_of(&state));
            let interval = if is_waiting { 0.0 } else { self.interval.get(cx.blackboard) };
            due.copy_from_slice(bytes_of(&cx.clock.after(interval)));
            if is_waiting && children.last(0).is_none() {
                return Status::Running;
            }
        }
        children.tick(0, cx)
    }

    fn end(&self, bytes: &[u8], ending: Ending, cx: &mut Context<H>) {
        self.task.exit(pod_read_unaligned(&bytes[DUE_SIZE..]), cx, ending);
    }
}
