//! Stands between a tree and a game's own nodes. It writes what they do in the journal, and in a replay does that for them.

use std::ops::Range;

use super::Sim;
use super::finite::Checkpoint;
use super::journal::{Before, CallOutcome, OpenJournal, RecordedCall};
use crate::logic::{
    Args, Branches, Builder, Context, Ending, ErasedComposite, ErasedTask, GameState, InputContext, Status,
};

/// The bytes after a game's own state in which a stand-in keeps its, should it take over in a what-if.
const STAND_IN_ROOM: usize = 16;

/// Makes a kind's nodes use the journal.
pub(crate) fn witnessed(builder: Builder<Sim>, state: GameState) -> Builder<Sim> {
    let node_recorder = move |args: &Args| {
        let name = args.declaration().name.clone();
        NodeRecorder { kind: prowl_base::hash::of(&name) as u32, name, state }
    };
    match builder {
        Builder::Flow(flow) => Builder::Flow(flow),
        Builder::Task(build) => {
            Builder::Task(Box::new(move |args| Box::new(RecordedNode(build(args), node_recorder(args)))))
        }
        Builder::Composite(build) => {
            Builder::Composite(Box::new(move |args| Box::new(RecordedNode(build(args), node_recorder(args)))))
        }
        Builder::Condition(build) => Builder::Condition(Box::new(move |args| {
            let (holds, node_recorder) = (build(args), node_recorder(args));
            Box::new(move |cx| node_recorder.watch(&mut [], None, cx, |_, _, cx| holds(cx).into()) == Status::Succeeded)
        })),
        Builder::Input(build) => Builder::Input(Box::new(move |args| {
            let (read, (call, keys)) = (build(args), args.fingerprint());
            Box::new(move |input: &InputContext<Sim>| {
                let Some(journal) = &input.cx.agent.view.journal else { return read(input) };
                let whom = (input.cx.agent.id(), input.target.map(|target| target.entity));
                let keys = Vec::from_iter(keys.iter().map(|&key| input.cx.agent.view.names.key_name(key)));
                let question = prowl_base::hash::of(&(call, keys, whom, input.activated_at, input.deactivated_at));
                let value = journal.reading(question).unwrap_or_else(|| read(input));
                if state.has_code {
                    journal.note_reading(question, value);
                }
                value
            })
        })),
    }
}

struct RecordedNode<T>(T, NodeRecorder);

struct NodeRecorder {
    /// The name of the node's kind, and a hash of that.
    name: String,
    kind: u32,
    state: GameState,
}

type Family<'a> = Option<&'a mut dyn Branches<Sim>>;

impl NodeRecorder {
    fn size(&self) -> usize {
        self.state.size + STAND_IN_ROOM
    }

    /// The bytes of whichever is there to run: the game's code, or its stand-in.
    fn own(&self, size: usize) -> Range<usize> {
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

    /// Runs `code`, unless the journal says what it did.
    fn watch(
        &self,
        bytes: &mut [u8],
        children: Family,
        cx: &mut Context<Sim>,
        code: impl FnOnce(&mut [u8], Family, &mut Context<Sim>) -> Status,
    ) -> Status {
        let view = cx.agent.view;
        let journal = view.journal.as_deref();
        if let Some(journal) = journal
            && let Some(deed) = journal.next_deed(cx.agent.id(), self.kind)
        {
            return self.act_out(deed, journal, (bytes, children), cx);
        }
        if !self.state.has_code {
            return code(bytes, children, cx);
        }
        let mut scribe = CallWriter::new(self, journal.filter(|journal| journal.is_writing()), cx);
        let status = match children {
            Some(children) => code(bytes, Some(&mut RecordedChildren { children, scribe: &mut scribe }), cx),
            None => code(bytes, None, cx),
        };
        let kept = bytes.get(..self.state.size).filter(|_| status == Status::Running).unwrap_or_default();
        scribe.note(|| CallOutcome::Return(status, kept.to_vec()), cx);
        status
    }

    fn act_out<'a>(
        &self,
        mut deed: &'a RecordedCall,
        journal: &'a OpenJournal,
        (bytes, mut children): (&mut [u8], Family),
        cx: &mut Context<Sim>,
    ) -> Status {
        loop {
            deed.changes.iter().for_each(|change| change.make(cx));
            match (&deed.outcome, &mut children) {
                (CallOutcome::Return(status, state), _) => {
                    bytes.iter_mut().zip(state).for_each(|(byte, kept)| *byte = *kept);
                    return *status;
                }
                (&CallOutcome::TickChild(child), Some(children)) => _ = children.tick(child, cx),
                (&CallOutcome::AbortChild(child), Some(children)) => children.abort(child, cx),
                (_, None) => {}
            }
            let Some(next) = journal.next_deed(cx.agent.id(), self.kind) else { return Status::Failed };
            deed = next;
        }
    }

    fn watch_end(&self, cx: &mut Context<Sim>, code: impl FnOnce(&mut Context<Sim>)) {
        self.watch(&mut [], None, cx, |_, _, cx| (code(cx), Status::Succeeded).1);
    }
}

/// Follows a node's code from when it gets control until it returns, or turns to a child.
struct CallWriter<'a> {
    node_recorder: &'a NodeRecorder,
    checkpoint: Checkpoint,
    /// `None` unless the step is being recorded.
    recording: Option<(&'a OpenJournal, Before)>,
}

impl<'a> CallWriter<'a> {
    fn new(node_recorder: &'a NodeRecorder, journal: Option<&'a OpenJournal>, cx: &mut Context<Sim>) -> Self {
        Self {
            node_recorder,
            checkpoint: Checkpoint::of(cx),
            recording: journal.map(|journal| (journal, Before::of(cx))),
        }
    }

    /// The node has control again, after a child.
    fn resume(&mut self, cx: &mut Context<Sim>) {
        *self = Self::new(self.node_recorder, self.recording.as_ref().map(|(journal, _)| *journal), cx);
    }

    fn note(&self, then: impl FnOnce() -> CallOutcome, cx: &mut Context<Sim>) {
        // First, so that the journal holds the warning and not the number.
        self.checkpoint.undo_non_finite(&self.node_recorder.name, cx);
        if let Some((journal, before)) = &self.recording {
            let deed = RecordedCall { kind: self.node_recorder.kind, changes: before.changes(cx), outcome: then() };
            journal.note_deed(cx.agent.id(), deed);
        }
    }
}

/// A node's children, whose doings are their own and not the node's.
struct RecordedChildren<'a, 'b> {
    children: &'a mut dyn Branches<Sim>,
    scribe: &'a mut CallWriter<'b>,
}

impl Branches<Sim> for RecordedChildren<'_, '_> {
    fn count(&self) -> usize {
        self.children.count()
    }

    fn tick(&mut self, child: usize, cx: &mut Context<Sim>) -> Status {
        self.scribe.note(|| CallOutcome::TickChild(child), cx);
        let status = self.children.tick(child, cx);
        self.scribe.resume(cx);
        status
    }

    fn abort(&mut self, child: usize, cx: &mut Context<Sim>) {
        self.scribe.note(|| CallOutcome::AbortChild(child), cx);
        self.children.abort(child, cx);
        self.scribe.resume(cx);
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
        self.1.size()
    }

    fn run(&self, bytes: &mut [u8], resume: bool, cx: &mut Context<Sim>) -> Status {
        let Self(task, node_recorder) = self;
        let own = node_recorder.own(task.state_size());
        node_recorder
            .watch(node_recorder.begin(bytes, resume), None, cx, |bytes, _, cx| task.run(&mut bytes[own], resume, cx))
    }

    fn abort(&self, bytes: &[u8], cx: &mut Context<Sim>) {
        let Self(task, node_recorder) = self;
        node_recorder.watch_end(cx, |cx| task.abort(&bytes[node_recorder.own(task.state_size())], cx));
    }
}

impl ErasedComposite<Sim> for RecordedNode<Box<dyn ErasedComposite<Sim>>> {
    fn state_size(&self) -> usize {
        self.1.size()
    }

    fn run(&self, bytes: &mut [u8], resume: bool, children: &mut dyn Branches<Sim>, cx: &mut Context<Sim>) -> Status {
        let Self(parent, node_recorder) = self;
        node_recorder.watch(node_recorder.begin(bytes, resume), Some(children), cx, |bytes, children, cx| {
            let own = &mut bytes[node_recorder.own(parent.state_size())];
            children.map_or(Status::Failed, |children| parent.run(own, resume, children, cx))
        })
    }

    fn end(&self, bytes: &[u8], ending: Ending, cx: &mut Context<Sim>) {
        let Self(parent, node_recorder) = self;
        node_recorder.watch_end(cx, |cx| parent.end(&bytes[node_recorder.own(parent.state_size())], ending, cx));
    }
}
