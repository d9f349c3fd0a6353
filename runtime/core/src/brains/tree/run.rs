//! Runs a compiled tree.

use bytemuck::{bytes_of, pod_read_unaligned};

use super::branches::Family;
use super::program::{CURSOR_SIZE, Guard, Op, STAMP_SIZE, TO_ENTER, TreeProgram, TreeState, WatchedBranch};
use crate::logic::{Context, Ending, Host, Status};

impl<H: Host> TreeProgram<H> {
    #[inline]
    pub fn tick(&self, state: &mut TreeState, cx: &mut Context<H>) -> Status {
        let status =
            if self.nodes.is_empty() { Status::Failed } else { self.run(0, state.running, &mut state.bytes, cx) };
        state.running = status == Status::Running;
        if status == Status::Failed {
            cx.thought.failed_tree = Some(self.id);
        }
        if let Some(scope) = self.scope.filter(|_| !state.running && !self.is_task_list) {
            H::leave_scope(&mut cx.agent, scope);
        }
        status
    }

    pub fn abort(&self, state: &mut TreeState, cx: &mut Context<H>) {
        if std::mem::take(&mut state.running) {
            self.abort_node(0, &mut state.bytes, cx);
        }
        self.scope.into_iter().for_each(|scope| H::leave_scope(&mut cx.agent, scope));
    }

    /// Ends the claims that were taken in a node, unless it runs on.
    #[inline]
    fn leave(&self, index: u32, status: Status, cx: &mut Context<H>) -> Status {
        if self.nodes[index as usize].is_scope && status != Status::Running {
            H::leave_scope(&mut cx.agent, self.origins[index as usize].scope);
        }
        status
    }

    /// Enters a node unless it is to `resume`, and ticks it.
    #[inline(always)]
    pub(super) fn run(&self, index: u32, resume: bool, bytes: &mut [u8], cx: &mut Context<H>) -> Status {
        if cx.thought.trace.is_some() {
            return self.run_traced(index, resume, bytes, cx);
        }
        self.run_unwatched::<true>(index, resume, bytes, cx)
    }

    /// The commonest kinds are run with no further call.
    #[inline(always)]
    pub(super) fn run_unwatched<const MAY_SKIP: bool>(
        &self,
        index: u32,
        resume: bool,
        bytes: &mut [u8],
        cx: &mut Context<H>,
    ) -> Status {
        let node = &self.nodes[index as usize];
        match &node.op {
            Op::Check(Guard::Test(test)) => test.holds(cx).into(),
            Op::Task(task) => {
                cx.thought.last_task = Some((self.id, index));
                task.run(&mut bytes[node.state as usize..], resume, cx)
            }
            // Tests change nothing, so unless someone watches them, a branch that they rule out need not be entered.
            Op::Chain { lead, reactive, .. } if (!resume || *reactive) && MAY_SKIP => {
                match lead.iter().all(|test| test.holds(cx)) {
                    false if !resume => Status::Failed,
                    have_passed => {
                        self.run_chain(index, if have_passed { lead.len() as u32 } else { 0 }, resume, bytes, cx)
                    }
                }
            }
            Op::Chain { .. } => self.run_chain(index, 0, resume, bytes, cx),
            _ => self.run_other(index, resume, bytes, cx),
        }
    }

    #[inline(never)]
    fn run_other(&self, index: u32, resume: bool, bytes: &mut [u8], cx: &mut Context<H>) -> Status {
        let node = &self.nodes[index as usize];
        match &node.op {
            Op::Gate { .. } if !resume && !self.holds(index, true, bytes, cx) => return Status::Failed,
            Op::Gate { keeps_watching: true, .. }
                if resume && !self.must_wait_for(index, bytes, cx) && !self.holds(index, false, bytes, cx) =>
            {
                self.abort_node(index + 1, bytes, cx);
                return self.leave(index, Status::Failed, cx);
            }
            Op::Subtree(values) if !resume => {
                values.iter().for_each(|(key, value)| _ = cx.blackboard.set(*key, value.clone()))
            }
            Op::Gate { .. } | Op::Subtree(_) | Op::Uninterruptible => {}
            Op::Custom(composite, branches) => {
                let family = Family { tree: self, branches, state: node.state as usize, bytes };
                return self.leave(index, family.run(&**composite, resume, cx), cx);
            }
            _ => return self.holds(index, true, bytes, cx).into(),
        }
        let status = if index + 1 < node.end { self.run(index + 1, resume, bytes, cx) } else { Status::Failed };
        self.set_shield(index, status == Status::Running, bytes, cx);
        self.leave(index, status, cx)
    }

    fn set_shield(&self, index: u32, is_up: bool, bytes: &mut [u8], cx: &mut Context<H>) {
        let node = &self.nodes[index as usize];
        if matches!(node.op, Op::Uninterruptible) {
            let was_up = std::mem::replace(&mut bytes[node.state as usize], is_up.into());
            cx.thought.uninterruptible_count = cx.thought.uninterruptible_count + u32::from(is_up) - u32::from(was_up);
        }
    }

    #[inline]
    fn must_wait_for(&self, index: u32, bytes: &[u8], cx: &Context<H>) -> bool {
        cx.thought.uninterruptible_count != 0 && self.is_shielded(index, bytes)
    }

    /// Whether a condition holds. Unless asked `afresh`, one that depends on a key may answer from memory.
    fn holds(&self, index: u32, afresh: bool, bytes: &mut [u8], cx: &mut Context<H>) -> bool {
        let node = &self.nodes[index as usize];
        let (Op::Check(guard) | Op::Gate { guard, .. }) = &node.op else { return false };
        match guard {
            Guard::Test(test) => test.holds(cx),
            Guard::Custom(ask, None) => ask(cx),
            Guard::Custom(ask, Some(key)) => {
                let (asked_for, answer) = bytes[node.state as usize..].split_at_mut(STAMP_SIZE);
                let stamp = cx.blackboard.value(*key).map_or(1, |value| value.stamp());
                if afresh || stamp != pod_read_unaligned::<u64>(asked_for) {
                    asked_for.copy_from_slice(bytes_of(&stamp));
                    answer[0] = ask(cx).into();
                }
                answer[0] != 0
            }
        }
    }

    /// Its first children, as many as have `passed`, are tests that are known to hold.
    #[inline(never)]
    fn run_chain(&self, index: u32, passed: u32, resume: bool, bytes: &mut [u8], cx: &mut Context<H>) -> Status {
        let node = &self.nodes[index as usize];
        let Op::Chain { go_on, reactive, ref watched, watches_only_keys, .. } = node.op else { return Status::Failed };
        let (cursor, seen) =
            (node.state as usize..node.state as usize + CURSOR_SIZE, node.state as usize + CURSOR_SIZE);
        let (mut running, mut child) = (None, index + 1 + passed);
        let current: u32 = pod_read_unaligned(&bytes[cursor.clone()]);
        if resume && current & TO_ENTER != 0 {
            child = if reactive { child } else { current & !TO_ENTER };
        } else if resume {
            let may_change = !self.must_wait_for(current, bytes, cx);
            (running, child) = (Some(current), if reactive && may_change { child } else { current });
            let revision = cx.blackboard.revision();
            let is_as_seen = watches_only_keys && revision == pod_read_unaligned::<u64>(&bytes[seen..][..STAMP_SIZE]);
            if may_change && !watched.is_empty() && !is_as_seen {
                if let Some(earlier) = self.takeover(watched, current, bytes, cx) {
                    self.abort_node(current, bytes, cx);
                    (running, child) = (None, child.min(earlier));
                } else if watches_only_keys {
                    bytes[seen..][..STAMP_SIZE].copy_from_slice(bytes_of(&revision));
                }
            }
        } else if watches_only_keys {
            bytes[seen..][..STAMP_SIZE].fill(u8::MAX);
        }

        while child < node.end {
            let status = self.run(child, running.take_if(|running| *running == child).is_some(), bytes, cx);
            if status != go_on {
                if let Some(overtaken) = running {
                    self.abort_node(overtaken, bytes, cx);
                }
                bytes[cursor].copy_from_slice(bytes_of(&child));
                return self.leave(index, status, cx);
            }
            if !watched.is_empty()
                && let Ok(place) = watched.binary_search_by_key(&child, |branch| branch.node)
            {
                self.look_at(&watched[place], bytes, cx);
            }
            child = self.nodes[child as usize].end;
        }
        self.leave(index, go_on, cx)
    }

    /// Whether a branch's watched conditions have turned true since they were last looked at.
    fn look_at(&self, branch: &WatchedBranch, bytes: &mut [u8], cx: &mut Context<H>) -> bool {
        let holds = branch.watched.iter().all(|&condition| self.holds(condition, false, bytes, cx));
        std::mem::replace(&mut bytes[branch.state as usize], holds.into()) == 0 && holds
    }

    /// The first branch before `running` that has just opened.
    fn takeover(&self, branches: &[WatchedBranch], running: u32, bytes: &mut [u8], cx: &mut Context<H>) -> Option<u32> {
        let mut earlier = branches.iter().take_while(|branch| branch.node < running);
        let opened = earlier.find(|branch| {
            self.look_at(branch, bytes, cx) && branch.others.iter().all(|&other| self.holds(other, true, bytes, cx))
        });
        opened.map(|branch| branch.node)
    }

    pub(super) fn abort_node(&self, index: u32, bytes: &mut [u8], cx: &mut Context<H>) {
        if let Some(child) = self.only_running_child(index, bytes) {
            self.abort_node(child, bytes, cx);
        }
        let node = &self.nodes[index as usize];
        match &node.op {
            Op::Task(task) => task.abort(&bytes[node.state as usize..], cx),
            Op::Custom(composite, branches) => Family { tree: self, branches, state: node.state as usize, bytes }.end(
                &**composite,
                Ending::Aborted,
                cx,
            ),
            _ => self.set_shield(index, false, bytes, cx),
        }
        self.leave(index, Status::Failed, cx);
        self.trace_abort(index, cx);
    }
}
