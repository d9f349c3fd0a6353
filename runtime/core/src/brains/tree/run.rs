//! Runs a compiled tree.

use bytemuck::{bytes_of, pod_read_unaligned};

use super::branches::CompositeChildren;
use super::program::{CURSOR_SIZE, Guard, Op, STAMP_SIZE, TO_ENTER, TreeProgram, TreeState, WatchedBranch};
use crate::logic::{Context, Ending, Host, Status};

impl<H: Host> TreeProgram<H> {
    #[inline]
    pub(crate) fn tick(&self, state: &mut TreeState, cx: &mut Context<H>) -> Status {
        let status =
            if self.nodes.is_empty() { Status::Failed } else { self.run(0, state.running, &mut state.bytes, cx) };
        state.running = status == Status::Running;
        if status == Status::Failed {
            cx.tick_state.failed_tree = Some(self.id);
        }
        if let Some(scope) = self.scope
            && !state.running
            && !self.is_task_list
        {
            H::leave_scope(&mut cx.agent, scope);
        }
        status
    }

    pub(crate) fn abort(&self, state: &mut TreeState, cx: &mut Context<H>) {
        if std::mem::take(&mut state.running) {
            self.abort_node(0, &mut state.bytes, cx);
        }
        if let Some(scope) = self.scope {
            H::leave_scope(&mut cx.agent, scope);
        }
    }

    /// Releases the claims that were taken under a node, unless the node is still running.
    #[inline]
    fn leave(&self, index: u32, status: Status, cx: &mut Context<H>) -> Status {
        if self.nodes[index as usize].is_scope && status != Status::Running {
            H::leave_scope(&mut cx.agent, self.origins[index as usize].scope);
        }
        status
    }

    /// Ticks a node. Unless `resume` is set, the node starts first.
    #[inline(always)]
    pub(super) fn run(&self, index: u32, resume: bool, bytes: &mut [u8], cx: &mut Context<H>) -> Status {
        if cx.tick_state.trace.is_some() {
            return self.run_traced(index, resume, bytes, cx);
        }
        self.run_untraced::<true>(index, resume, bytes, cx)
    }

    /// The most common kinds of node run here, with no further call.
    #[inline(always)]
    pub(super) fn run_untraced<const MAY_SKIP: bool>(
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
                cx.tick_state.last_task = Some((self.id, index));
                task.run(&mut bytes[node.state as usize..], resume, cx)
            }
            // Tests have no side effects. So unless they are traced, a branch that they rule out need not be entered.
            Op::Chain { leading_tests, reactive, .. } if (!resume || *reactive) && MAY_SKIP => {
                let all_hold = leading_tests.iter().all(|test| test.holds(cx));
                if !all_hold && !resume {
                    return Status::Failed;
                }
                self.run_chain(index, if all_hold { leading_tests.len() as u32 } else { 0 }, resume, bytes, cx)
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
                for (key, value) in values {
                    cx.blackboard.set(*key, value.clone());
                }
            }
            Op::Gate { .. } | Op::Subtree(_) | Op::Uninterruptible => {}
            Op::Custom(composite, branches) => {
                let children = CompositeChildren { tree: self, branches, state: node.state as usize, bytes };
                return self.leave(index, children.run(&**composite, resume, cx), cx);
            }
            _ => return self.holds(index, true, bytes, cx).into(),
        }
        let status = if index + 1 < node.end { self.run(index + 1, resume, bytes, cx) } else { Status::Failed };
        self.set_uninterruptible(index, status == Status::Running, bytes, cx);
        self.leave(index, status, cx)
    }

    fn set_uninterruptible(&self, index: u32, is_running: bool, bytes: &mut [u8], cx: &mut Context<H>) {
        let node = &self.nodes[index as usize];
        if matches!(node.op, Op::Uninterruptible) {
            let was_running = std::mem::replace(&mut bytes[node.state as usize], is_running.into());
            cx.tick_state.uninterruptible_count =
                cx.tick_state.uninterruptible_count + u32::from(is_running) - u32::from(was_running);
        }
    }

    #[inline]
    fn must_wait_for(&self, index: u32, bytes: &[u8], cx: &Context<H>) -> bool {
        cx.tick_state.uninterruptible_count != 0 && self.has_running_uninterruptible(index, bytes)
    }

    /// Whether a condition holds. Unless `ignore_cache` is set, a condition that depends on a key may give its cached
    /// result.
    fn holds(&self, index: u32, ignore_cache: bool, bytes: &mut [u8], cx: &mut Context<H>) -> bool {
        let node = &self.nodes[index as usize];
        let (Op::Check(guard) | Op::Gate { guard, .. }) = &node.op else { return false };
        match guard {
            Guard::Test(test) => test.holds(cx),
            Guard::Custom(evaluate, None) => evaluate(cx),
            Guard::Custom(evaluate, Some(key)) => {
                let (cached_stamp, cached_result) = bytes[node.state as usize..].split_at_mut(STAMP_SIZE);
                let stamp = cx.blackboard.value(*key).map_or(1, |value| value.stamp());
                if ignore_cache || stamp != pod_read_unaligned::<u64>(cached_stamp) {
                    cached_stamp.copy_from_slice(bytes_of(&stamp));
                    cached_result[0] = evaluate(cx).into();
                }
                cached_result[0] != 0
            }
        }
    }

    /// Ticks a Selector or a Sequence. Its first `passed` children are tests that are known to hold.
    #[inline(never)]
    fn run_chain(&self, index: u32, passed: u32, resume: bool, bytes: &mut [u8], cx: &mut Context<H>) -> Status {
        let node = &self.nodes[index as usize];
        let Op::Chain { continue_on, reactive, ref watched, watches_only_keys, .. } = node.op else {
            return Status::Failed;
        };
        let cursor = node.state as usize..node.state as usize + CURSOR_SIZE;
        let last_revision = cursor.end;
        let mut running = None;
        let mut child = index + 1 + passed;
        let current: u32 = pod_read_unaligned(&bytes[cursor.clone()]);
        if resume && current & TO_ENTER != 0 {
            child = if reactive { child } else { current & !TO_ENTER };
        } else if resume {
            let may_change = !self.must_wait_for(current, bytes, cx);
            running = Some(current);
            if !(reactive && may_change) {
                child = current;
            }
            let revision = cx.blackboard.revision();
            let is_unchanged =
                watches_only_keys && revision == pod_read_unaligned::<u64>(&bytes[last_revision..][..STAMP_SIZE]);
            if may_change && !watched.is_empty() && !is_unchanged {
                if let Some(earlier) = self.find_takeover(watched, current, bytes, cx) {
                    self.abort_node(current, bytes, cx);
                    running = None;
                    child = child.min(earlier);
                } else if watches_only_keys {
                    bytes[last_revision..][..STAMP_SIZE].copy_from_slice(bytes_of(&revision));
                }
            }
        } else if watches_only_keys {
            bytes[last_revision..][..STAMP_SIZE].fill(u8::MAX);
        }

        while child < node.end {
            let is_resumed = running == Some(child);
            if is_resumed {
                running = None;
            }
            let status = self.run(child, is_resumed, bytes, cx);
            if status != continue_on {
                if let Some(interrupted) = running {
                    self.abort_node(interrupted, bytes, cx);
                }
                bytes[cursor].copy_from_slice(bytes_of(&child));
                return self.leave(index, status, cx);
            }
            if !watched.is_empty()
                && let Ok(place) = watched.binary_search_by_key(&child, |branch| branch.node)
            {
                // Record its conditions now, so that only a later change makes it take over.
                self.has_turned_true(&watched[place], bytes, cx);
            }
            child = self.nodes[child as usize].end;
        }
        self.leave(index, continue_on, cx)
    }

    /// Evaluates a branch's watched conditions, and returns whether they have turned true since the last time.
    fn has_turned_true(&self, branch: &WatchedBranch, bytes: &mut [u8], cx: &mut Context<H>) -> bool {
        let holds = branch.watched.iter().all(|&condition| self.holds(condition, false, bytes, cx));
        let held_before = std::mem::replace(&mut bytes[branch.state as usize], holds.into()) != 0;
        holds && !held_before
    }

    /// The first branch before `running` whose conditions have just turned true.
    fn find_takeover(
        &self,
        branches: &[WatchedBranch],
        running: u32,
        bytes: &mut [u8],
        cx: &mut Context<H>,
    ) -> Option<u32> {
        let mut earlier = branches.iter().take_while(|branch| branch.node < running);
        let opened = earlier.find(|branch| {
            self.has_turned_true(branch, bytes, cx)
                && branch.others.iter().all(|&other| self.holds(other, true, bytes, cx))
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
            Op::Custom(composite, branches) => {
                CompositeChildren { tree: self, branches, state: node.state as usize, bytes }.end(
                    &**composite,
                    Ending::Aborted,
                    cx,
                )
            }
            _ => self.set_uninterruptible(index, false, bytes, cx),
        }
        self.leave(index, Status::Failed, cx);
        self.trace_abort(index, cx);
    }
}
