//! Wraps a game's own nodes. It records what they do in the journal, and in a replay it does that in their place.

use std::ops::Range;

use super::Sim;
use super::change::Before;
use super::finite::Checkpoint;
use super::journal::{CallOutcome, OpenJournal, RecordedCall};
use crate::logic::{
    Args, Branches, Builder, Context, Ending, ErasedComposite, ErasedTask, GameState, InputContext, Scope, Status,
};

/// Bytes after the game's state for the state of a stand-in, which takes over in a what-if.
const STAND_IN_ROOM: usize = 16;

/// Makes a kind's nodes use the journal.
pub(crate) fn with_recorder(builder: Builder<Sim>, state: GameState) -> Builder<Sim> {
    let recorder = move |args: &Args| {
        let name = args.declaration().name.clone();
        NodeRecorder { kind: prowl_base::hash::of(&name) as u32, name, scope: args.node_scope(), state }
    };
    match builder {
        Builder::Flow(flow) => Builder::Flow(flow),
        Builder::Task(build) => {
            Builder::Task(Box::new(move |args| Box::new(RecordedNode { node: build(args), recorder: recorder(args) })))
        }
        Builder::Composite(build) => Builder::Composite(Box::new(move |args| {
            Box::new(RecordedNode { node: build(args), recorder: recorder(args) })
        })),
        Builder::Condition(build) => Builder::Condition(Box::new(move |args| {
            let (holds, recorder) = (build(args), recorder(args));
            Box::new(move |cx| {
                recorder.run_or_replay(&mut [], None, cx, |_, _, cx| holds(cx).into()) == Status::Succeeded
            })
        })),
        Builder::Input(build) => Builder::Input(Box::new(move |args| {
            let (read, (call, keys)) = (build(args), args.fingerprint());
            Box::new(move |input: &InputContext<Sim>| {
                let Some(journal) = &input.cx.agent.view.journal else { return read(input) };
                let agent_and_target = (input.cx.agent.id(), input.target.map(|target| target.entity));
                let keys = Vec::from_iter(keys.iter().map(|&key| input.cx.agent.view.names.key_name(key)));
                let arguments =
                    prowl_base::hash::of(&(call, keys, agent_and_target, input.activated_at, input.deactivated_at));
                let value = journal.reading(arguments).unwrap_or_else(|| read(input));
                if state.has_code {
                    journal.record_reading(arguments, value);
                }
                value
            })
        })),
    }
}

struct RecordedNode<T> {
    node: T,
    recorder: NodeRecorder,
}

struct NodeRecorder {
    /// The name of the node's kind.
    name: String,
    /// A hash of the name.
    kind: u32,
    scope: Scope,
    state: GameState,
}

type Children<'a> = Option<&'a mut dyn Branches<Sim>>;

impl NodeRecorder {
    fn size(&self) -> usize {
        self.state.size + STAND_IN_ROOM
    }

    /// The range of the node's bytes that belongs to the code that runs: the game's, or the stand-in's.
    fn state_range(&self, size: usize) -> Range<usize> {
        let start = if self.state.has_code { 0 } else { self.state.size };
        start..start + size
    }

    fn begin<'a>(&self, bytes: &'a mut [u8], resume: bool) -> &'a mut [u8] {
        let bytes = &mut bytes[..self.size()];
        if !resume {
            bytes.fill(0);
        }
        bytes
    }

    /// Replays the journal if it has this call. Otherwise, runs `code`.
    fn run_or_replay(
        &self,
        bytes: &mut [u8],
        children: Children,
        cx: &mut Context<Sim>,
        code: impl FnOnce(&mut [u8], Children, &mut Context<Sim>) -> Status,
    ) -> Status {
        let view = cx.agent.view;
        let journal = view.journal.as_deref();
        if let Some(journal) = journal
            && let Some(call) = journal.next_call(cx.agent.id(), self.kind)
        {
            return self.replay(call, journal, bytes, children, cx);
        }
        if !self.state.has_code {
            return code(bytes, children, cx);
        }
        let mut writer = CallWriter::new(self, journal.filter(|journal| journal.is_writing()), cx);
        let status = match children {
            Some(children) => code(bytes, Some(&mut RecordedChildren { children, writer: &mut writer }), cx),
            None => code(bytes, None, cx),
        };
        let kept = if status == Status::Running { bytes.get(..self.state.size).unwrap_or_default() } else { &[] };
        writer.record(|| CallOutcome::Return(status, kept.to_vec()), cx);
        status
    }

    fn replay<'a>(
        &self,
        mut call: &'a RecordedCall,
        journal: &'a OpenJournal,
        bytes: &mut [u8],
        mut children: Children,
        cx: &mut Context<Sim>,
    ) -> Status {
        loop {
            for change in &call.changes {
                change.apply(cx);
            }
            match (&call.outcome, &mut children) {
                (CallOutcome::Return(status, state), _) => {
                    for (byte, recorded) in bytes.iter_mut().zip(state) {
                        *byte = *recorded;
                    }
                    return *status;
                }
                (&CallOutcome::TickChild(child), Some(children)) => {
                    children.tick(child, cx);
                }
                (&CallOutcome::AbortChild(child), Some(children)) => children.abort(child, cx),
                (_, None) => {}
            }
            let Some(next) = journal.next_call(cx.agent.id(), self.kind) else { return Status::Failed };
            call = next;
        }
    }

    fn run_exit(&self, cx: &mut Context<Sim>, code: impl FnOnce(&mut Context<Sim>)) {
        // Before the node's own code, because children end before their parent.
        cx.update_requested_tree(self.scope, false);
        self.run_or_replay(&mut [], None, cx, |_, _, cx| {
            code(cx);
            Status::Succeeded
        });
    }
}

/// Records a node's code from when it gets control until it returns, or until it ticks or aborts a child.
struct CallWriter<'a> {
    recorder: &'a NodeRecorder,
    checkpoint: Checkpoint,
    /// `None` unless the step is being recorded.
    recording: Option<(&'a OpenJournal, Before)>,
}

impl<'a> CallWriter<'a> {
    fn new(recorder: &'a NodeRecorder, journal: Option<&'a OpenJournal>, cx: &mut Context<Sim>) -> Self {
        Self { recorder, checkpoint: Checkpoint::of(cx), recording: journal.map(|journal| (journal, Before::of(cx))) }
    }

    /// The node has control again, after a child.
    fn resume(&mut self, cx: &mut Context<Sim>) {
        *self = Self::new(self.recorder, self.recording.as_ref().map(|(journal, _)| *journal), cx);
    }

    fn record(&self, outcome: impl FnOnce() -> CallOutcome, cx: &mut Context<Sim>) {
        // First, so that the journal holds the warning and not the number.
        self.checkpoint.undo_non_finite(&self.recorder.name, cx);
        if let Some((journal, before)) = &self.recording {
            let call = RecordedCall { kind: self.recorder.kind, changes: before.changes(cx), outcome: outcome() };
            journal.record_call(cx.agent.id(), call);
        }
    }
}

/// A node's children. What they do is not recorded as the node's own changes.
struct RecordedChildren<'a, 'b> {
    children: &'a mut dyn Branches<Sim>,
    writer: &'a mut CallWriter<'b>,
}

impl Branches<Sim> for RecordedChildren<'_, '_> {
    fn count(&self) -> usize {
        self.children.count()
    }

    fn tick(&mut self, child: usize, cx: &mut Context<Sim>) -> Status {
        self.writer.record(|| CallOutcome::TickChild(child), cx);
        let status = self.children.tick(child, cx);
        self.writer.resume(cx);
        status
    }

    fn abort(&mut self, child: usize, cx: &mut Context<Sim>) {
        self.writer.record(|| CallOutcome::AbortChild(child), cx);
        self.children.abort(child, cx);
        self.writer.resume(cx);
    }

    fn last(&self, child: usize) -> Option<Status> {
        self.children.last(child)
    }

    fn is_uninterruptible(&self, child: usize) -> bool {
        self.children.is_uninterruptible(child)
    }

    fn odds(&self, child: usize) -> f32 {
        self.children.odds(child)
    }

    fn utility(&self, child: usize, cx: &Context<Sim>) -> f32 {
        self.children.utility(child, cx)
    }
}

impl ErasedTask<Sim> for RecordedNode<Box<dyn ErasedTask<Sim>>> {
    fn state_size(&self) -> usize {
        self.recorder.size()
    }

    fn run(&self, bytes: &mut [u8], resume: bool, cx: &mut Context<Sim>) -> Status {
        let Self { node: task, recorder } = self;
        let range = recorder.state_range(task.state_size());
        let status = recorder.run_or_replay(recorder.begin(bytes, resume), None, cx, |bytes, _, cx| {
            task.run(&mut bytes[range], resume, cx)
        });
        cx.update_requested_tree(recorder.scope, status == Status::Running);
        status
    }

    fn abort(&self, bytes: &[u8], cx: &mut Context<Sim>) {
        let Self { node: task, recorder } = self;
        recorder.run_exit(cx, |cx| task.abort(&bytes[recorder.state_range(task.state_size())], cx));
    }
}

impl ErasedComposite<Sim> for RecordedNode<Box<dyn ErasedComposite<Sim>>> {
    fn state_size(&self) -> usize {
        self.recorder.size()
    }

    fn run(&self, bytes: &mut [u8], resume: bool, children: &mut dyn Branches<Sim>, cx: &mut Context<Sim>) -> Status {
        let Self { node: parent, recorder } = self;
        let status =
            recorder.run_or_replay(recorder.begin(bytes, resume), Some(children), cx, |bytes, children, cx| {
                let range = &mut bytes[recorder.state_range(parent.state_size())];
                children.map_or(Status::Failed, |children| parent.run(range, resume, children, cx))
            });
        cx.update_requested_tree(recorder.scope, status == Status::Running);
        status
    }

    fn end(&self, bytes: &[u8], ending: Ending, cx: &mut Context<Sim>) {
        let Self { node: parent, recorder } = self;
        recorder.run_exit(cx, |cx| parent.end(&bytes[recorder.state_range(parent.state_size())], ending, cx));
    }
}
