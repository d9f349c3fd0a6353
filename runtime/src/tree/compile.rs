//! Flattens a tree into a program.

use super::flow::Aborts;
use super::program::{CURSOR_SIZE, Op, ProgramNode, TreeProgram, WatchedBranch};
use super::{Node, Tree};
use crate::logic::{Args, Builder, Compiler, Flow, Host, LogicId, MAX_NESTING, Registry, Severity, Test, Value};

const MAX_NODES: usize = 1_000_000;

impl<H: Host> TreeProgram<H> {
    /// The result may be run only if the compiler was told of no error.
    pub fn compile(id: LogicId, tree: &Tree, registry: &Registry<H>, compiler: &mut Compiler) -> Self {
        let program = Self { id, nodes: Vec::new(), node_ids: Vec::new(), state_size: 0, shape: 0 };
        let mut flattener = Flattener { program, registry, layout: Vec::new() };
        match &tree.root {
            None => compiler.report(Severity::Warning, "The tree is empty, so it always fails. Add a node.".to_owned()),
            Some(root) if root.descendants().nth(MAX_NODES).is_some() => {
                compiler.error("The tree has more than 1,000,000 nodes, which is the limit.".to_owned());
            }
            Some(root) => drop(compiler.in_field("root", |compiler| flattener.add(root, 1, false, compiler))),
        }
        Self { shape: crate::hash::of(&flattener.layout), ..flattener.program }
    }
}

/// The conditions that must hold before a branch does anything.
#[derive(Default)]
struct Gates {
    /// Those that abort lower priorities.
    watched: Vec<Test>,
    others: Vec<Test>,
    /// The branch is nothing but these conditions.
    is_only_checks: bool,
}

struct Flattener<'a, H: Host> {
    program: TreeProgram<H>,
    registry: &'a Registry<H>,
    /// A hash of each node's id, kind and place. While these are unchanged, a running state fits a reloaded tree.
    layout: Vec<u64>,
}

impl<H: Host> Flattener<'_, H> {
    fn reserve(&mut self, bytes: usize) -> u32 {
        self.program.state_size += bytes;
        (self.program.state_size - bytes) as u32
    }

    /// `leads_a_branch` says that only conditions stand between this node and the nearest Selector.
    fn add(&mut self, node: &Node, depth: usize, leads_a_branch: bool, compiler: &mut Compiler) -> Gates {
        if depth > MAX_NESTING {
            compiler.error(format!("Nodes are nested deeper than {MAX_NESTING}, which is the limit."));
            return Gates::default();
        }
        let index = self.program.nodes.len();
        let (op, aborts) =
            self.build(node, leads_a_branch, compiler).unwrap_or((Op::Sequence { reactive: false }, Aborts::default()));
        let state = self.reserve(match &op {
            Op::Selector { .. } | Op::Sequence { .. } => CURSOR_SIZE,
            Op::Check(_) | Op::Gate { .. } => 0,
            Op::Task(task) => task.state_size(),
        });
        let mut gates = Gates { is_only_checks: !matches!(op, Op::Task(_) | Op::Selector { .. }), ..Gates::default() };
        if let Op::Check(test) | Op::Gate { test, .. } = &op {
            if aborts.lower_priority { &mut gates.watched } else { &mut gates.others }.push(test.clone());
        }
        let is_selector = matches!(op, Op::Selector { .. });
        self.program.nodes.push(ProgramNode { op, end: 0, state });
        self.program.node_ids.push(node.id);

        let mut branches = Vec::new();
        compiler.each("children", &node.children, |compiler, child| {
            let first = self.program.nodes.len() as u32;
            let inner = self.add(child, depth + 1, is_selector || (leads_a_branch && gates.is_only_checks), compiler);
            if is_selector && !inner.watched.is_empty() {
                let (watched, others) = (inner.watched.into(), inner.others.into());
                branches.push(WatchedBranch { node: first, state: self.reserve(1), watched, others });
            } else if gates.is_only_checks {
                gates.watched.extend(inner.watched);
                gates.others.extend(inner.others);
                gates.is_only_checks = inner.is_only_checks;
            }
        });

        let end = self.program.nodes.len() as u32;
        self.layout.push(crate::hash::of(&(node.id, &node.call.kind, end, self.program.state_size)));
        self.program.nodes[index].end = end;
        if let Op::Selector { watched, .. } = &mut self.program.nodes[index].op {
            *watched = branches.into();
        }
        gates
    }

    fn build(&self, node: &Node, leads_a_branch: bool, compiler: &mut Compiler) -> Option<(Op<H>, Aborts)> {
        let (declaration, builder) = self.registry.look_up(&node.call, false, compiler)?;
        if node.children.len() > declaration.role.max_children() {
            let allowed = if declaration.role.max_children() == 0 { "no children" } else { "one child" };
            let (title, count) = (declaration.title(), node.children.len());
            compiler.error(format!("{title} takes {allowed}, but has {count}. Put them in a Sequence."));
        }
        let args = Args::resolve(declaration, &node.call, compiler)?;
        let reactive = || args.literal("reactive") == Some(&Value::Bool(true));
        let op = match builder {
            Builder::Task(build) => Op::Task(build(&args)),
            Builder::Flow(Flow::Selector) => Op::Selector { reactive: reactive(), watched: Box::default() },
            Builder::Flow(Flow::Sequence) => Op::Sequence { reactive: reactive() },
            Builder::Flow(Flow::Condition) => return Some(condition(node, &args, leads_a_branch, compiler)),
            Builder::Input(_) => return None,
        };
        Some((op, Aborts::default()))
    }
}

fn condition<H: Host>(node: &Node, args: &Args, leads_a_branch: bool, compiler: &mut Compiler) -> (Op<H>, Aborts) {
    let (test, aborts) = (Test::from_args(args, compiler), Aborts::from_args(args));
    let (can_abort_child, can_take_over) =
        (aborts.own && !node.children.is_empty(), aborts.lower_priority && leads_a_branch);
    if (aborts.own || aborts.lower_priority) && !can_abort_child && !can_take_over {
        compiler.error(if aborts.lower_priority {
            "This Condition cannot abort later branches: it does not lead a branch of a Selector. Move it to the start \
             of one, or change what it aborts."
        } else {
            "This Condition is set to abort its child, but has none. Give it one, or change what it aborts."
        }.to_owned());
    }
    (if node.children.is_empty() { Op::Check(test) } else { Op::Gate { test, keeps_watching: aborts.own } }, aborts)
}
