//! Flattens a tree into a program.

use super::program::{Branch, CURSOR_SIZE, Guard, Op, Origin, ProgramNode, STAMP_SIZE, TreeProgram, WatchedBranch};
use super::{Node, Tree};
use crate::brains::utility::Scorer;
use crate::logic::{
    Args, AssetPath, Builder, Compiler, Entry, FindingCode, Flow, Host, LogicId, MAX_NESTING, Outcomes, Registry, Role,
    Scope, Status, Test,
};

/// The limit on the children of a custom composite, which may read all its children for each one that it tries.
const MAX_BRANCHES: usize = 1000;

type FindTree<'a> = &'a dyn Fn(&AssetPath) -> Option<(LogicId, &'a Tree)>;

/// How to compile one tree.
pub(super) struct TreeOptions<'a, H: Host> {
    pub registry: &'a Registry<H>,
    /// Given once the subtrees are known to be valid and to form no cycle. Without it, Subtree nodes are left empty.
    pub find_subtree: Option<FindTree<'a>>,
    /// Another tree runs this one, so a condition at its root may guard a branch of a Selector in that tree.
    pub is_subtree: bool,
    /// The tree is the tasks of a state or a behavior. Its claims last until that state or behavior ends.
    pub is_task_list: bool,
}

impl<'a, H: Host> TreeOptions<'a, H> {
    pub fn new(registry: &'a Registry<H>) -> Self {
        Self { registry, find_subtree: None, is_subtree: false, is_task_list: false }
    }
}

impl<H: Host> TreeProgram<H> {
    /// The result may be run only if no error was reported to `compiler`. `identity` is the same after a reload.
    pub(super) fn compile(
        id: LogicId,
        identity: u64,
        tree: &Tree,
        options: &TreeOptions<H>,
        compiler: &mut Compiler,
    ) -> Self {
        let program = Self {
            id,
            nodes: Vec::new(),
            uninterruptible_nodes: Vec::new(),
            origins: Vec::new(),
            state_size: 0,
            scope: None,
            is_task_list: options.is_task_list,
        };
        let mut tree_compiler = TreeCompiler { program, options, subtrees_so_far: 0 };
        let ancestry = Ancestry {
            tree: id,
            identity,
            depth: 1,
            parent: None,
            leads_a_branch: options.is_subtree,
            branch: None,
            scope: Scope(identity),
            private_call: None,
        };
        match &tree.root {
            None => {
                compiler.warn(FindingCode::EmptyLogic, "The tree is empty, so it always fails. Add a node.".to_owned())
            }
            Some(root) if root.is_left_out() => compiler.warn(
                FindingCode::EmptyLogic,
                "Every task of the tree is disabled, so it always fails. Enable one.".to_owned(),
            ),
            Some(root) => {
                compiler.in_field("root", |compiler| tree_compiler.add(root, ancestry, compiler));
            }
        }
        tree_compiler.program
    }
}

/// What a node's ancestors pass down to it.
#[derive(Clone, Copy)]
pub(super) struct Ancestry {
    /// The asset that it is in.
    pub tree: LogicId,
    /// A hash of the program's identity, and of each Subtree node on the way here.
    pub identity: u64,
    pub depth: usize,
    pub parent: Option<u32>,
    /// Only conditions are between this node and the nearest Selector above it, and that Selector has a later branch.
    pub leads_a_branch: bool,
    /// The node that owns the claims taken here: the nearest Sequence or Parallel above, or else the outermost
    /// condition. `scope` is that node's, or else the tree's.
    pub branch: Option<usize>,
    pub scope: Scope,
    /// The number of the nearest private Subtree above it, which owns the keys that are not mapped.
    pub private_call: Option<usize>,
}

/// What a parent needs to know about a compiled child.
pub(super) struct ChildSummary {
    /// The conditions that must hold before the child does anything: those that abort lower priorities, and the others.
    watched: Vec<u32>,
    others: Vec<u32>,
    /// The child consists only of these conditions.
    is_only_checks: bool,
    outcomes: Outcomes,
}

impl ChildSummary {
    pub const UNKNOWN: Self =
        Self { watched: Vec::new(), others: Vec::new(), is_only_checks: false, outcomes: Outcomes::ANY };
}

pub(super) struct TreeCompiler<'a, 's, H: Host> {
    program: TreeProgram<H>,
    pub options: &'a TreeOptions<'s, H>,

    pub subtrees_so_far: usize,
}

impl<H: Host> TreeCompiler<'_, '_, H> {
    fn reserve(&mut self, bytes: usize) -> u32 {
        self.program.state_size += bytes;
        (self.program.state_size - bytes) as u32
    }

    pub fn add(&mut self, node: &Node, ancestry: Ancestry, compiler: &mut Compiler) -> ChildSummary {
        if ancestry.depth > MAX_NESTING {
            compiler.error(
                FindingCode::OverLimit,
                format!("Nodes are nested deeper than {MAX_NESTING}, which is the limit."),
            );
            return ChildSummary::UNKNOWN;
        }
        let index = self.program.nodes.len();
        let entry = self.options.registry.look_up(&node.call, false, compiler);
        let args = entry.and_then(|entry| resolve(entry, node, ancestry, compiler));
        let (op, aborts_later) = entry
            .zip(args.as_ref())
            .and_then(|(entry, args)| build(entry, args, node, ancestry, compiler))
            .unwrap_or((Op::Uninterruptible, false));
        if let Some(args) = &args {
            args.report_misread(compiler);
        }
        let state = self.reserve(match &op {
            Op::Chain { continue_on: Status::Failed, .. } => CURSOR_SIZE + STAMP_SIZE,
            Op::Chain { .. } => CURSOR_SIZE,
            Op::Check(Guard::Custom(_, Some(_))) | Op::Gate { guard: Guard::Custom(_, Some(_)), .. } => STAMP_SIZE + 1,
            Op::Check(_) | Op::Gate { .. } | Op::Subtree(_) => 0,
            Op::Task(task) => task.state_size(),
            Op::Uninterruptible => 1,
            Op::Custom(composite, _) => children_that_run(node) + composite.state_size(),
        });
        if matches!(op, Op::Uninterruptible) {
            self.program.uninterruptible_nodes.push(index as u32);
        }
        self.program.nodes.push(ProgramNode { op, end: 0, state, is_scope: false });
        let own_scope = Scope(prowl_base::hash::of(&(ancestry.identity, node.id)));
        self.program.origins.push(Origin {
            tree: ancestry.tree,
            id: node.id,
            title: entry.map(|entry| entry.title.clone()).unwrap_or_default(),
            kind: prowl_base::hash::of(&node.call.kind) as u32,
            state_version: entry.map_or(0, |entry| entry.declaration.state_version),
            scope: own_scope,
            parent: ancestry.parent,
            keys: args.iter().flat_map(Args::keys).collect(),
            perceives: entry.is_some_and(|entry| entry.perceives),
        });
        let ancestry = Ancestry { parent: Some(index as u32), ..ancestry };
        if entry.is_some_and(|entry| entry.claims) {
            match ancestry.branch {
                Some(branch) => self.program.nodes[branch].is_scope = true,
                None => self.program.scope = Some(ancestry.scope),
            }
        }
        let is_branch = match self.program.nodes[index].op {
            Op::Gate { .. } => ancestry.branch.is_none(),
            _ => matches!(&*node.call.kind, "Sequence" | "Parallel") && !(index == 0 && self.options.is_task_list),
        };
        let ancestry =
            if is_branch { Ancestry { branch: Some(index), scope: own_scope, ..ancestry } } else { ancestry };

        let role = entry.map(|entry| entry.declaration.role);
        let mut summary = if let Op::Subtree(_) = self.program.nodes[index].op {
            let (values, summary) = self.add_subtree(node, ancestry, compiler);
            self.program.nodes[index].op = Op::Subtree(values.into());
            summary
        } else {
            self.add_children(index, node, role, aborts_later, ancestry, compiler)
        };
        if let (Some(entry), Some(args)) = (entry, args)
            && !matches!(self.program.nodes[index].op, Op::Chain { .. })
        {
            summary.outcomes = (entry.possible_outcomes)(&args, summary.outcomes);
        }
        self.program.nodes[index].end = self.program.nodes.len() as u32;
        summary
    }

    fn add_children(
        &mut self,
        index: usize,
        node: &Node,
        role: Option<Role>,
        aborts_later: bool,
        ancestry: Ancestry,
        compiler: &mut Compiler,
    ) -> ChildSummary {
        let continue_on =
            if let Op::Chain { continue_on, .. } = self.program.nodes[index].op { Some(continue_on) } else { None };
        let is_selector = continue_on == Some(Status::Failed);
        // Treat an unknown kind as a condition, so that it causes no further errors.
        let passes_lead_on =
            continue_on == Some(Status::Succeeded) || matches!(role, Some(Role::Condition | Role::Service) | None);
        let mut summary = ChildSummary { is_only_checks: passes_lead_on, ..ChildSummary::UNKNOWN };
        if role == Some(Role::Condition) {
            let conditions = if aborts_later { &mut summary.watched } else { &mut summary.others };
            conditions.push(index as u32);
        }

        let mut branches = Vec::new();
        let mut watched_branches = Vec::new();
        // Whether a Selector or a Sequence can get past all the children so far, and whether it can stop at one.
        let mut can_go_on = true;
        let mut can_stop = false;
        let mut has_warned = false;
        compiler.each("children", &node.children, |compiler, child| {
            if child.is_left_out() {
                return;
            }
            if !can_go_on && !has_warned {
                has_warned = true;
                let verb = if is_selector { "fails" } else { "succeeds" };
                compiler.warn(
                    FindingCode::Unreachable,
                    format!(
                        "This branch can never run, because the one before it never {verb}. Reorder or remove them."
                    ),
                );
            }
            let first = self.program.nodes.len() as u32;
            let is_last = node.children.last().is_some_and(|last| std::ptr::eq(last, child));
            let leads_a_branch = if is_selector { !is_last } else { ancestry.leads_a_branch && summary.is_only_checks };
            let inner = self.add(child, Ancestry { depth: ancestry.depth + 1, leads_a_branch, ..ancestry }, compiler);
            let Outcomes { can_succeed, can_fail } = inner.outcomes;
            if continue_on.is_some() {
                can_stop |= can_go_on && if is_selector { can_succeed } else { can_fail };
                can_go_on &= if is_selector { can_fail } else { can_succeed };
            } else {
                summary.outcomes = inner.outcomes;
            }
            if matches!(self.program.nodes[index].op, Op::Custom(..)) {
                compiler.require("odds", child.odds.unwrap_or(1.0), 0.0..=1e6);
                let scorer = Scorer::compile(&child.considerations, self.options.registry, compiler);
                if child.odds == Some(0.0) || scorer.is_always_vetoed() {
                    compiler.warn(
                        FindingCode::Unreachable,
                        "This branch can never be picked, because its odds or its score are always 0. Raise them."
                            .to_owned(),
                    );
                }
                branches.push(Branch { node: first, odds: child.odds.unwrap_or(1.0), scorer });
            }
            if is_selector && !inner.watched.is_empty() {
                let watched = inner.watched.into();
                let others = inner.others.into();
                watched_branches.push(WatchedBranch { node: first, state: self.reserve(1), watched, others });
            } else if summary.is_only_checks {
                summary.watched.extend(inner.watched);
                summary.others.extend(inner.others);
                summary.is_only_checks = inner.is_only_checks;
            }
        });

        let reads_only_keys = |&condition: &u32| self.program.test(condition).is_some_and(Test::reads_only_own_keys);
        let only_keys = !watched_branches.is_empty()
            && watched_branches.iter().flat_map(|branch| &branch.watched).all(reads_only_keys);
        let as_test =
            |node: &ProgramNode<H>| if let Op::Check(Guard::Test(test)) = &node.op { Some(test.clone()) } else { None };
        let mut tests = Box::default();
        if continue_on == Some(Status::Succeeded) {
            tests = self.program.nodes[index + 1..].iter().map_while(as_test).collect();
        }
        match &mut self.program.nodes[index].op {
            Op::Chain { leading_tests, watched, watches_only_keys, .. } => {
                *leading_tests = tests;
                *watched = watched_branches.into();
                *watches_only_keys = only_keys;
                let (can_succeed, can_fail) = if is_selector { (can_stop, can_go_on) } else { (can_go_on, can_stop) };
                summary.outcomes = Outcomes { can_succeed, can_fail };
            }
            Op::Custom(_, own) => *own = branches.into(),
            _ => {}
        }
        summary
    }
}

fn children_that_run(node: &Node) -> usize {
    node.children.iter().filter(|child| !child.is_left_out()).count()
}

fn resolve<'a, H: Host>(
    entry: &'a Entry<H>,
    node: &Node,
    ancestry: Ancestry,
    compiler: &mut Compiler,
) -> Option<Args<'a>> {
    let role = entry.declaration.role;
    let title = &entry.title;
    let count = children_that_run(node);
    if count > role.max_children() {
        let allowed = if role.max_children() == 0 { "no children" } else { "one child" };
        compiler.error(
            FindingCode::WrongChildCount,
            format!("{title} takes {allowed}, but has {count}. Put them in a Sequence."),
        );
    } else if count == 0 && matches!(role, Role::Decorator | Role::Service) {
        compiler.error(FindingCode::WrongChildCount, format!("{title} needs a child. Put a node inside it."));
    } else if count > MAX_BRANCHES && matches!(entry.builder, Builder::Composite(_)) {
        compiler.error(
            FindingCode::OverLimit,
            format!("{title} has {count} children, and the limit is {MAX_BRANCHES}. Group them."),
        );
    }
    let mut args = Args::resolve(&entry.declaration, title, &node.call, compiler)?;
    args.identity = prowl_base::hash::of(&(ancestry.identity, node.id));
    args.scope = ancestry.scope;
    (entry.check)(&args, compiler);
    Some(args)
}

/// Returns the node's operation, and whether it is a condition that aborts later branches.
fn build<H: Host>(
    entry: &Entry<H>,
    args: &Args,
    node: &Node,
    ancestry: Ancestry,
    compiler: &mut Compiler,
) -> Option<(Op<H>, bool)> {
    let chain = |continue_on| Op::Chain {
        continue_on,
        reactive: args.fixed("reactive") == Some(true),
        leading_tests: Box::default(),
        watched: Box::default(),
        watches_only_keys: false,
    };
    let guard = match &entry.builder {
        Builder::Flow(Flow::Condition) => Guard::Test(Test::from_args(args, compiler)),
        Builder::Condition(build) => Guard::Custom(build(args), entry.depends_on.map(|param| args.key(param))),
        Builder::Task(build) => return Some((Op::Task(build(args)), false)),
        Builder::Composite(build) => return Some((Op::Custom(build(args), Box::default()), false)),
        Builder::Flow(Flow::Selector) => return Some((chain(Status::Failed), false)),
        Builder::Flow(Flow::Sequence) => return Some((chain(Status::Succeeded), false)),
        Builder::Flow(Flow::Uninterruptible) => return Some((Op::Uninterruptible, false)),
        Builder::Flow(Flow::Subtree) => return Some((Op::Subtree(Box::default()), false)),
        Builder::Input(_) => return None,
    };
    let [aborts_own, aborts_later] = [1, 2].map(|bit| args.choice("aborts") & bit != 0);
    let has_effect = (aborts_own && !node.children.is_empty()) || (aborts_later && ancestry.leads_a_branch);
    if aborts_later && !has_effect {
        compiler.error(FindingCode::UselessAbort, format!("This {} cannot abort later branches: it does not lead a branch of a Selector that has one after it. Move it to the start of one, or change what it aborts.", entry.title));
    } else if aborts_own && !has_effect {
        compiler.error(
            FindingCode::UselessAbort,
            format!(
                "This {} is set to abort its child, but has none. Give it one, or change what it aborts.",
                entry.title
            ),
        );
    }
    Some((
        if node.children.is_empty() { Op::Check(guard) } else { Op::Gate { guard, keeps_watching: aborts_own } },
        aborts_later,
    ))
}
