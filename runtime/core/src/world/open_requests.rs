//! Lists the requests that agents are waiting for.

use std::collections::BTreeSet;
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
    /// The name of the animation, the task or the door. It is empty in a saved game from a release that did not save it.
    pub name: Arc<str>,
}

impl World {
    /// The requests that agents are waiting for, and that the game has sent no answer to, in the order of the agents' ids.
    /// Use it after [`restore`](Self::restore), which does not repeat their events.
    #[doc(alias = "pending_requests")]
    pub fn open_requests(&self) -> impl Iterator<Item = OpenRequest> + '_ {
        let mut answered = BTreeSet::new();
        for input in self.inputs.values().flatten() {
            if let Input::Answer(agent, request, _) = *input {
                answered.insert((agent, request.to_bits()));
            }
        }
        let waiting = self.store.iter().flat_map(|data| {
            // A node that had no name to ask for waits for the id 0.
            let open = data.body.cold.awaited.iter().filter(|(id, answer)| answer.is_none() && id.to_bits() != 0);
            open.map(|&(id, _)| (&data.body, id))
        });
        waiting.filter(move |(body, id)| !answered.contains(&(body.id, id.to_bits()))).map(|(body, id)| {
            let asked_for = body.asked_for(id).or_else(|| self.door_requested(body.id, id));
            let (kind, name) = asked_for.unwrap_or((RequestKind::Task, Arc::default()));
            OpenRequest { agent: body.id, id, kind, name }
        })
    }

    /// A request to open a door is made by no node, so the door keeps it.
    fn door_requested(&self, agent: EntityId, request: RequestId) -> Option<(RequestKind, Arc<str>)> {
        let mut doors = self.view.doors.all().iter();
        let door =
            doors.find(|door| door.swing.awaited.is_some_and(|it| it.agent == agent && it.request == request))?;
        Some((RequestKind::OpenDoor, door.name().clone()))
    }
}
