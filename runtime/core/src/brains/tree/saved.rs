//! A tree's saved state. It refers to nodes by identity, so that it still fits the tree after an edit.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::program::{CHILD_RUNNING, CHILD_STATUSES, CURSOR_SIZE, Guard, Op, STAMP_SIZE, TO_ENTER};
use super::{TreeProgram, TreeState};
use crate::logic::{Context, Host, Scope};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedTree {
    running: Vec<SavedNode>,
    /// The cached results of conditions. They are kept even while those conditions are not running.
    answers: Vec<(Scope, [u8; STAMP_SIZE + 1])>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedNode {
    identity: Scope,
    parent: Option<Scope>,
    kind: u32,
    /// For a Selector or a Sequence, the position of its current child.
    place: u32,
    /// The byte that it keeps for each child, where that is not 0.
    children: Vec<(Scope, u8)>,
    memory: SmallVec<[u8; 32]>,
    /// What its kind declared as the version of `memory`.
    state_version: u32,
}

impl SavedTree {
    pub(crate) fn running(&self) -> impl Iterator<Item = Scope> + '_ {
        self.running.iter().map(|node| node.identity)
    }
}

impl<H: Host> TreeProgram<H> {
    fn identity(&self, index: u32) -> Scope {
        self.origins[index as usize].scope
    }

    /// The identity of each condition that caches its result, and the offset of its bytes.
    fn caching_conditions(&self) -> impl Iterator<Item = (Scope, usize)> + '_ {
        self.nodes.iter().zip(&self.origins).filter_map(|(node, origin)| match node.op {
            Op::Check(Guard::Custom(_, Some(_))) | Op::Gate { guard: Guard::Custom(_, Some(_)), .. } => {
                Some((origin.scope, node.state as usize))
            }
            _ => None,
        })
    }

    pub(crate) fn save(&self, state: &TreeState) -> SavedTree {
        let answers = self
            .caching_conditions()
            .filter_map(|(identity, offset)| Some((identity, *state.bytes[offset..].first_chunk()?)));
        let running = self.running_nodes(state).into_iter().map(|index| self.save_node(index, &state.bytes));
        SavedTree { running: running.collect(), answers: answers.collect() }
    }

    fn save_node(&self, index: u32, bytes: &[u8]) -> SavedNode {
        let node = &self.nodes[index as usize];
        let origin = &self.origins[index as usize];
        let own = &bytes[node.state as usize..];
        let mut children = Vec::new();
        let mut place = 0;
        let memory = match &node.op {
            Op::Task(task) => &own[..task.state_size()],
            Op::Chain { watched, .. } => {
                // The bytes of later branches are stale, so they are not saved.
                let cursor = self.cursor(index, bytes) & !TO_ENTER;
                let earlier = watched.iter().take_while(|branch| branch.node < cursor);
                children.extend(earlier.map(|branch| (self.identity(branch.node), bytes[branch.state as usize])));
                place = self.children(index).take_while(|&child| child < cursor).count() as u32;
                &[]
            }
            Op::Custom(composite, branches) => {
                children.extend(branches.iter().zip(own).map(|(branch, &byte)| (self.identity(branch.node), byte)));
                &own[branches.len()..][..composite.state_size()]
            }
            _ => &[],
        };
        children.retain(|&(_, byte)| byte != 0);
        let parent = origin.parent.map(|parent| self.identity(parent));
        SavedNode {
            identity: origin.scope,
            parent,
            kind: origin.kind,
            place,
            children,
            memory: memory.into(),
            state_version: origin.state_version,
        }
    }

    /// If the tree `may_run`, a node keeps running if it has the same id, kind and parent, and all its ancestors keep
    /// running.
    pub(crate) fn restore(&self, saved: &SavedTree, may_run: bool) -> TreeState {
        let mut state = self.new_state();
        for (identity, offset) in self.caching_conditions() {
            if let Some((_, answer)) = saved.answers.iter().find(|(known, _)| *known == identity) {
                state.bytes[offset..][..answer.len()].copy_from_slice(answer);
            }
        }
        state.running = may_run && !self.nodes.is_empty() && self.restore_node(0, saved, &mut state.bytes);
        state
    }

    /// Returns whether the node keeps running.
    fn restore_node(&self, index: u32, tree: &SavedTree, bytes: &mut [u8]) -> bool {
        let node = &self.nodes[index as usize];
        let origin = &self.origins[index as usize];
        let parent = origin.parent.map(|parent| self.identity(parent));
        let is_same_node =
            |saved: &&SavedNode| saved.identity == origin.scope && saved.kind == origin.kind && saved.parent == parent;
        let Some(saved) = tree.running.iter().find(is_same_node) else { return false };
        if saved.state_version != origin.state_version {
            return false;
        }
        let byte_of = |child| saved.children.iter().find(|(it, _)| *it == self.identity(child)).map_or(0, |it| it.1);
        let restore_only_child =
            |bytes: &mut [u8]| self.children(index).next().is_some_and(|child| self.restore_node(child, tree, bytes));
        let offset = node.state as usize;
        match &node.op {
            Op::Check(_) => return false,
            Op::Task(task) => {
                if saved.memory.len() != task.state_size() {
                    return false;
                }
                bytes[offset..][..saved.memory.len()].copy_from_slice(&saved.memory);
            }
            // These have no state, so they keep running only if their child does.
            Op::Gate { .. } | Op::Subtree(_) => return restore_only_child(bytes),
            Op::Uninterruptible => {
                if !restore_only_child(bytes) {
                    return false;
                }
                bytes[offset] = 1;
            }
            Op::Chain { watched, watches_only_keys, .. } => {
                let running = self.children(index).find(|&child| self.restore_node(child, tree, bytes));
                let next = || self.children(index).nth(saved.place as usize).unwrap_or(node.end) | TO_ENTER;
                bytes[offset..][..CURSOR_SIZE].copy_from_slice(bytemuck::bytes_of(&running.unwrap_or_else(next)));
                for branch in watched {
                    bytes[branch.state as usize] = byte_of(branch.node);
                }
                if *watches_only_keys {
                    bytes[offset + CURSOR_SIZE..][..STAMP_SIZE].fill(u8::MAX);
                }
            }
            Op::Custom(composite, branches) => {
                if saved.memory.len() != composite.state_size() {
                    return false;
                }
                bytes[offset + branches.len()..][..saved.memory.len()].copy_from_slice(&saved.memory);
                for (position, branch) in branches.iter().enumerate() {
                    bytes[offset + position] = match byte_of(branch.node) {
                        CHILD_RUNNING => self.restore_node(branch.node, tree, bytes).into(),
                        byte if usize::from(byte) < CHILD_STATUSES.len() => byte,
                        // Damage. A child may count as running only if its own state was restored.
                        _ => 0,
                    };
                }
            }
        }
        true
    }

    /// Aborts the running nodes that would not keep running in `edited`.
    pub(crate) fn abort_removed(&self, state: &mut TreeState, edited: &Self, cx: &mut Context<H>) {
        let kept = edited.save(&edited.restore(&self.save(state), true));
        let is_kept = |index: u32| kept.running().any(|identity| identity == self.identity(index));
        if state.running && !is_kept(0) {
            return self.abort(state, cx);
        }
        for index in self.running_nodes(state) {
            if !is_kept(index) && self.origins[index as usize].parent.is_some_and(is_kept) {
                self.abort_node(index, &mut state.bytes, cx);
            }
        }
    }

    /// The scopes that are running. Each releases its claims when it ends.
    pub(crate) fn open_scopes(&self, state: &TreeState) -> impl Iterator<Item = Scope> + '_ {
        let branches = self.running_nodes(state).into_iter().filter(|&index| self.nodes[index as usize].is_scope);
        let tree_scope = if state.running || self.is_task_list { self.scope } else { None };
        branches.map(|index| self.identity(index)).chain(tree_scope)
    }

    /// How many Uninterruptible nodes are running.
    pub(crate) fn running_uninterruptible_count(&self, state: &TreeState) -> u32 {
        self.uninterruptible_nodes
            .iter()
            .map(|&node| u32::from(state.bytes[self.nodes[node as usize].state as usize]))
            .sum()
    }
}
