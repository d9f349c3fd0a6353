//! Requests to the game, and waiting for its answers.

use std::sync::Arc;

use super::{Agent, Body, EventKind, RequestId, RequestKind, Sim};
use crate::logic::{Context, Status};

impl Body {
    /// Call this when a node has begun to wait, while its request is still in the outbox.
    pub(super) fn note_what_is_awaited(&mut self) {
        let cold = &mut *self.cold;
        let is_awaited = |request: &RequestId| cold.awaited.iter().any(|(awaited, _)| awaited == request);
        cold.asked_for.retain(|(request, ..)| is_awaited(request));
        for event in &self.outbox {
            if let EventKind::Request(request, kind, name) = event
                && is_awaited(request)
                && cold.asked_for.iter().all(|(known, ..)| known != request)
            {
                cold.asked_for.push((*request, *kind, name.clone()));
            }
        }
    }

    /// What a node has asked for, in a request that it waits for.
    pub(crate) fn asked_for(&self, request: RequestId) -> Option<(RequestKind, Arc<str>)> {
        self.cold.asked_for.iter().find(|(known, ..)| *known == request).map(|(_, kind, name)| (*kind, name.clone()))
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
        cx.agent.body.cold.awaited.push((id, None));
        cx.agent.body.note_what_is_awaited();
        Self { id, succeeds_at: if cx.agent.view.game_answers { u64::MAX } else { cx.clock.after(seconds) } }
    }

    /// `Running` until the game answers, and then the answer.
    pub fn status(self, cx: &Context<Sim>) -> Status {
        if self.id == RequestId(0) {
            return Status::Failed;
        }
        let answer = cx.agent.body.cold.awaited.iter().find(|(id, _)| *id == self.id).and_then(|(_, answer)| *answer);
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
        cx.agent.body.cold.awaited.retain(|(id, _)| *id != self.id);
        if is_canceled {
            cx.agent.body.outbox.push(EventKind::RequestCancelled(self.id));
        }
    }
}
