//! Requests to the game, and waiting for its answers.

use std::sync::Arc;

use super::{Agent, Body, EventKind, RequestId, RequestKind, Sim};
use crate::logic::{Context, Status};

/// A request that a node waits for.
#[derive(Clone)]
pub struct AwaitedRequest {
    /// 0 if the node had no name to ask for.
    pub id: RequestId,
    pub answer: Option<bool>,
    /// `None` in a saved game from a release that did not save it.
    pub asked_for: Option<(RequestKind, Arc<str>)>,
}

impl AwaitedRequest {
    pub fn is_open(&self) -> bool {
        self.answer.is_none() && self.id != RequestId(0)
    }
}

impl Body {
    /// Waits for a request that was made in this think, or keeps waiting for an earlier one.
    pub(super) fn awaited_request(&self, id: RequestId, answer: Option<bool>) -> AwaitedRequest {
        let just_made = self.outbox.iter().rev().find_map(|event| match event {
            EventKind::Request(made, kind, name) if *made == id => Some((*kind, name.clone())),
            _ => None,
        });
        let earlier = || self.cold.awaited.iter().find(|request| request.id == id)?.asked_for.clone();
        AwaitedRequest { id, answer, asked_for: just_made.or_else(earlier) }
    }

    pub(crate) fn request(&mut self, kind: RequestKind, name: Arc<str>) -> RequestId {
        self.cold.requests_made += 1;
        let id = RequestId(self.cold.requests_made);
        self.outbox.push(EventKind::Request(id, kind, name));
        id
    }
}

impl Agent<'_> {
    /// Asks the game for something, and does not wait. To wait for the answer, use [`PendingRequest`].
    pub fn request(&mut self, kind: RequestKind, name: &str) {
        self.body.request(kind, name.into());
    }
}

/// A request to the game that a node waits for. Keep it in the node's state.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct PendingRequest {
    /// 0 if nothing was requested.
    id: RequestId,
    /// The tick on which the request succeeds if it has had no answer.
    succeeds_at: u64,
}

impl PendingRequest {
    /// Raises an [`EventKind::Request`]. If the game does not answer requests, as in the editor, the request succeeds
    /// after `stand_in_seconds`.
    pub fn send(kind: RequestKind, name: &str, stand_in_seconds: f32, cx: &mut Context<Sim>) -> Self {
        Self::new(kind, Some(name.into()), Some(stand_in_seconds), cx)
    }

    /// Without a name the request fails, and without `stand_in_seconds` it succeeds at once.
    pub(crate) fn new(
        kind: RequestKind,
        name: Option<Arc<str>>,
        stand_in_seconds: Option<f32>,
        cx: &mut Context<Sim>,
    ) -> Self {
        let id = name.map_or(RequestId(0), |name| cx.agent.body.request(kind, name));
        let Some(seconds) = stand_in_seconds else { return Self { id, succeeds_at: 0 } };
        let request = cx.agent.body.awaited_request(id, None);
        cx.agent.body.cold.awaited.push(request);
        Self { id, succeeds_at: if cx.agent.view.game_answers { u64::MAX } else { cx.clock.after(seconds) } }
    }

    /// `Running` until the game answers, and then the answer.
    pub fn status(self, cx: &Context<Sim>) -> Status {
        if self.id == RequestId(0) {
            return Status::Failed;
        }
        let answer =
            cx.agent.body.cold.awaited.iter().find(|request| request.id == self.id).and_then(|request| request.answer);
        match answer {
            Some(has_succeeded) => has_succeeded.into(),
            None if cx.clock.tick >= self.succeeds_at => Status::Succeeded,
            None => Status::Running,
        }
    }

    /// Stops waiting. Call it when the node exits. If the request is still running, the game gets an
    /// [`EventKind::RequestCancelled`].
    pub fn finish(self, cx: &mut Context<Sim>) {
        self.end(cx, self.status(cx) == Status::Running);
    }

    pub(crate) fn end(self, cx: &mut Context<Sim>, is_canceled: bool) {
        cx.agent.body.cold.awaited.retain(|request| request.id != self.id);
        if is_canceled {
            cx.agent.body.outbox.push(EventKind::RequestCancelled(self.id));
        }
    }
}
