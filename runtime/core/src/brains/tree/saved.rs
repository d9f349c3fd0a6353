//! A run of a tree by the identities of its nodes, so that it fits the tree after an edit too.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::program::{CHILD_RUNNING, CHILD_STATUSES, CURSOR_SIZE, Guard, Op, STAMP_SIZE, TO_ENTER};
use super::{TreeProgram, TreeState};
use crate::logic::{Context, Host, Scope};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedTree {
    running: Vec<SavedNode>,
    /// What the conditions that are not asked afresh remember, which outlasts their runs.
    answers: Vec<(Scope, [u8; STAMP_SIZE + 1])>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedNode {
    identity: Scope,
    parent: Option<Scope>,
    kind: u32,
    /// Of a chain, how many children it has left behind.
    place: u32,
    /// The byte that it keeps for each child, where that is not 0.
    children: Vec<(Scope, u8)>,
    memory: SmallVec<[u8; 32]>,
    /// What its kind declared as the version of `memory`.
    state_version: u32,
}

impl SavedTree {
    pub fn running(&self) -> impl Iterator<Item = Scope> + '_ {
        self.running.iter().map(|node| node.identity)
    }
}

impl<H: Host> TreeProgram<H> {
    fn identity(&self, index: u32) -> Scope {
        self.origins[index as usize].scope
    }

    /// Each with where its bytes start.
    fn remembering_conditions(&self) -> impl Iterator<Item = (Scope, usize)> + '_ {
        self.nodes.iter().zip(&self.origins).filter_map(|(node, origin)| match node.op {
            Op::Check(Guard::Custom(_, Some(_))) | Op::Gate { guard: Guard::Custom(_, Some(_)), .. } => {
                Some((origin.scope, node.state as usize))
            }
            _ => None,
        })
    }

    pub fn save(&self, state: &TreeState) -> SavedTree {
        let answers = self
            .remembering_conditions()
            .filter_map(|(identity, at)| Some((identity, *state.bytes[at..].first_chunk()?)));
        let running = self.running_nodes(state).into_iter().map(|index| self.save_node(index, &state.bytes));
        SavedTree { running: running.collect(), answers: answers.collect() }
    }

    fn save_node(&self, index: u32, bytes: &[u8]) -> SavedNode {
        let (node, origin) = (&self.nodes[index as usize], &self.origins[index as usize]);
        let (own, mut children, mut place) = (&bytes[node.state as usize..], Vec::new(), 0);
        let memory = match &node.op {
            Op::Task(task) => &own[..task.state_size()],
            Op::Chain { watched, .. } => {
                // The bytes of later branches are left from earlier runs.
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

    /// If the tree `may_run`, a node runs on that has the same id, kind and parent, and all above which run on.
    pub fn restore(&self, saved: &SavedTree, may_run: bool) -> TreeState {
        let mut state = self.new_state();
        for (identity, at) in self.remembering_conditions() {
            if let Some((_, answer)) = saved.answers.iter().find(|(known, _)| *known == identity) {
                state.bytes[at..][..answer.len()].copy_from_slice(answer);
            }
        }
        state.running = may_run && !self.nodes.is_empty() && self.restore_node(0, saved, &mut state.bytes).is_some();
        state
    }

    fn restore_node(&self, index: u32, tree: &SavedTree, bytes: &mut [u8]) -> Option<()> {
        let (node, origin) = (&self.nodes[index as usize], &self.origins[index as usize]);
        let wanted = (origin.scope, origin.kind, origin.parent.map(|parent| self.identity(parent)));
        let saved = tree.running.iter().find(|saved| (saved.identity, saved.kind, saved.parent) == wanted)?;
        if saved.state_version != origin.state_version {
            return None;
        }
        let byte_of = |child| saved.children.iter().find(|(it, _)| *it == self.identity(child)).map_or(0, |it| it.1);
        let at = node.state as usize;
        let mut recall =
            |at: usize, size| (saved.memory.len() == size).then(|| bytes[at..][..size].copy_from_slice(&saved.memory));
        match &node.op {
            Op::Check(_) => return None,
            Op::Task(task) => recall(at, task.state_size())?,
            // These have nothing to lose, so they start again with their child.
            Op::Gate { .. } | Op::Subtree(_) => self.restore_node(self.children(index).next()?, tree, bytes)?,
            Op::Uninterruptible => {
                self.restore_node(self.children(index).next()?, tree, bytes)?;
                bytes[at] = 1;
            }
            Op::Chain { watched, watches_only_keys, .. } => {
                let running = self.children(index).find(|&child| self.restore_node(child, tree, bytes).is_some());
                let next = || self.children(index).nth(saved.place as usize).unwrap_or(node.end) | TO_ENTER;
                bytes[at..][..CURSOR_SIZE].copy_from_slice(bytemuck::bytes_of(&running.unwrap_or_else(next)));
                watched.iter().for_each(|branch| bytes[branch.state as usize] = byte_of(branch.node));
                if *watches_only_keys {
                    bytes[at + CURSOR_SIZE..][..STAMP_SIZE].fill(u8::MAX);
                }
            }
            Op::Custom(composite, branches) => {
                recall(at + branches.len(), composite.state_size())?;
                for (place, branch) in branches.iter().enumerate() {
                    bytes[at + place] = match byte_of(branch.node) {
                        CHILD_RUNNING => self.restore_node(branch.node, tree, bytes).is_some().into(),
                        byte => byte % CHILD_STATUSES.len() as u8,
                    };
                }
            }
        }
        Some(())
    }

    /// Aborts the running nodes that would not run on in `edited`.
    pub fn abort_unmatched(&self, state: &mut TreeState, edited: &Self, cx: &mut Context<H>) {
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

    /// Those whose end will release what was claimed in them.
    pub fn open_scopes(&self, state: &TreeState) -> impl Iterator<Item = Scope> + '_ {
        let branches = self.running_nodes(state).into_iter().filter(|&index| self.nodes[index as usize].is_scope);
        branches.map(|index| self.identity(index)).chain(self.scope.filter(|_| state.running || self.is_task_list))
    }

    /// How many Uninterruptible nodes are running.
    pub fn raised_shields(&self, state: &TreeState) -> u32 {
        self.uninterruptible_count
            .iter()
            .map(|&shield| u32::from(state.bytes[self.nodes[shield as usize].state as usize]))
            .sum()
    }
}
