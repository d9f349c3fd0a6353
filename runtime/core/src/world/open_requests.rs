//! Lists the requests that agents are waiting for.

use std::sync::Arc;

use super::{Input, World};
use crate::logic::EntityId;
use crate::sim::{RequestId, RequestKind};

/// A request that an agent is waiting for the game to answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenRequest {
    /// The agent that waits.
    pub agent: EntityId,
    /// The id to put in [`Input::Answer`].
    pub id: RequestId,
    /// What the agent has asked for.
    pub kind: RequestKind,
    /// The name of the animation or the task. It is empty in a saved game from a release that did not save it.
    pub name: Arc<str>,
}

impl World {
    /// The requests that agents are waiting for, and that the game has sent no answer to, in the order of the agents' ids.
    /// Use it after [`restore`](Self::restore), which does not repeat their events.
    #[doc(alias = "pending_requests")]
    pub fn open_requests(&self) -> impl Iterator<Item = OpenRequest> + '_ {
        let mut answered = std::collections::BTreeSet::new();
        for input in self.inputs.values().flatten() {
            if let Input::Answer(agent, request, _) = *input {
                answered.insert((agent, request.to_bits()));
            }
        }
        let open = self.store.iter().flat_map(|data| {
            let waiting = data.body.cold.awaited.iter().filter(|request| request.is_open());
            waiting.map(|request| {
                let (kind, name) = request.asked_for.clone().unwrap_or((RequestKind::Task, Arc::default()));
                OpenRequest { agent: data.body.id, id: request.id, kind, name }
            })
        });
        open.filter(move |request| !answered.contains(&(request.agent, request.id.to_bits())))
    }
}
