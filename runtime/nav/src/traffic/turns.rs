//! Decides, once a frame, who may go through each bottleneck, and in what order.
//!
//! It works like the traffic light at road works. One direction keeps the turn until it has nobody left, or until the
//! other has waited long enough. Then no more are let in, and the turn changes when the last is through.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Gate;

/// Why an agent should get the turn. The strongest claim comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Claim {
    /// It is on a link, and cannot turn back.
    OnLink,
    /// It was asked to back out, and has nowhere to go.
    Cornered,
    /// It has the turn, and is in the bottleneck or about to enter.
    Committed,
    /// It is in the bottleneck without the turn, for example because it has just got a new order.
    Inside,
    /// It has waited long enough.
    Overdue,
    /// It has the turn, but can still wait.
    Granted,
    Arriving,
    /// It is too far away to hold anyone up, and only asks whether it must queue.
    Distant,
    /// The place has room for both directions, so it needs no turn. It only asks whether any come the other way.
    Sharing,
}

pub(crate) struct Request<'a> {
    pub agent: u32,
    pub claim: Claim,
    /// Orders equal claims. The lowest comes first.
    pub tiebreak: f32,
    /// The meters to the entry. Negative inside.
    pub to_entry: f32,
    /// The gates that it has not yet passed.
    pub gates: &'a [Gate],
    pub gates_at_mouth: usize,
}

/// An agent that is on a link, or about to enter it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct LinkUse {
    pub key: u64,
    /// The meters to the link's start, or `None` on the link.
    pub distance: Option<f32>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Verdict {
    /// The agent that it must wait for, if it does not have the turn.
    pub refused_for: Option<u32>,
    /// The other direction has the turn, and is not only waiting for it.
    pub is_other_way_moving: bool,
    /// Others are using a wider place in the opposite direction.
    pub is_shared: bool,
    /// The agent before it in the queue.
    pub ahead: Option<u32>,
}

#[derive(Clone, Debug)]
struct Entry {
    agent: u32,
    claim: Claim,
    tiebreak: f32,
    to_entry: f32,
    /// Indices into [`Turns::passes`].
    passes: Range<usize>,
    passes_at_mouth: usize,
    queue: u32,
    verdict: Verdict,
}

/// One agent's way past one gate.
#[derive(Clone, Copy, Debug)]
struct Pass {
    /// An index into [`Turns::gates`].
    gate: u32,
    side: bool,
}

/// Each array is indexed by side.
#[derive(Clone, Copy, Debug, Default)]
struct GateState {
    held_by: [Option<u32>; 2],
    reserved_by: [Option<u32>; 2],
    /// An index into [`Turns::entries`].
    last_in_queue: [Option<u32>; 2],
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Turns {
    /// Sorted by agent.
    entries: Vec<Entry>,
    passes: Vec<Pass>,
    /// The key of each pass, with the index of the pass.
    keys: Vec<(u64, u32)>,
    gates: Vec<GateState>,
    /// Indices into `entries`.
    order: Vec<u32>,
    /// Sorted by link, and then by distance.
    link_users: Vec<(LinkUse, u32)>,
}

impl Turns {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.passes.clear();
        self.keys.clear();
        self.link_users.clear();
    }

    /// Requests must be added in the order of the agents' numbers.
    pub fn add(&mut self, request: Request) {
        let first = self.passes.len();
        for gate in request.gates {
            self.keys.push((gate.key, self.passes.len() as u32));
            self.passes.push(Pass { gate: 0, side: gate.side });
        }
        self.entries.push(Entry {
            agent: request.agent,
            claim: request.claim,
            tiebreak: request.tiebreak,
            to_entry: request.to_entry,
            passes: first..self.passes.len(),
            passes_at_mouth: request.gates_at_mouth,
            queue: request.agent,
            verdict: Verdict::default(),
        });
    }

    pub fn add_link_user(&mut self, agent: u32, link: LinkUse) {
        self.link_users.push((link, agent));
    }

    /// Gives every request its verdict. Calls `join_queue` with each agent and the number of its queue.
    pub fn decide(&mut self, join_queue: impl FnMut(u32, u32)) {
        self.link_users.sort_by(|(a, _), (b, _)| {
            a.key.cmp(&b.key).then(a.distance.unwrap_or(-1.0).total_cmp(&b.distance.unwrap_or(-1.0)))
        });
        self.number_gates();
        self.grant_turns();
        self.form_queues(join_queue);
    }

    fn number_gates(&mut self) {
        self.gates.clear();
        self.keys.sort_unstable_by_key(|&(key, _)| key);
        for same_gate in self.keys.chunk_by(|a, b| a.0 == b.0) {
            for &(_, pass) in same_gate {
                self.passes[pass as usize].gate = self.gates.len() as u32;
            }
            self.gates.push(GateState::default());
        }
    }

    fn grant_turns(&mut self) {
        self.order.clear();
        self.order.extend(0..self.entries.len() as u32);
        self.order.sort_by(|&a, &b| {
            let (a, b) = (&self.entries[a as usize], &self.entries[b as usize]);
            a.claim.cmp(&b.claim).then(a.tiebreak.total_cmp(&b.tiebreak))
        });
        for entry in self.entries.iter().filter(|entry| entry.claim == Claim::Sharing) {
            for pass in &self.passes[entry.passes.clone()] {
                self.gates[pass.gate as usize].held_by[usize::from(pass.side)] = Some(entry.agent);
            }
        }
        for &index in &self.order {
            let entry = &mut self.entries[index as usize];
            let passes = &self.passes[entry.passes.clone()];
            let opposed = |marks: fn(&GateState) -> [Option<u32>; 2]| {
                passes.iter().find_map(|pass| marks(&self.gates[pass.gate as usize])[usize::from(!pass.side)])
            };
            let holder = opposed(|gate| gate.held_by);
            if entry.claim == Claim::Sharing {
                entry.verdict.is_shared = holder.is_some();
                continue;
            }
            let reserver = opposed(|gate| gate.reserved_by);
            entry.verdict.refused_for = holder.or(reserver);
            entry.verdict.is_other_way_moving = holder.is_some();
            if entry.claim == Claim::Distant || reserver.is_some() {
                continue;
            }
            for pass in passes {
                let gate = &mut self.gates[pass.gate as usize];
                if holder.is_none() {
                    gate.held_by[usize::from(pass.side)].get_or_insert(entry.agent);
                } else if entry.claim == Claim::Overdue {
                    gate.reserved_by[usize::from(pass.side)].get_or_insert(entry.agent);
                }
            }
        }
    }

    fn form_queues(&mut self, mut join_queue: impl FnMut(u32, u32)) {
        self.order.sort_by(|&a, &b| {
            self.entries[a as usize].to_entry.total_cmp(&self.entries[b as usize].to_entry).then(a.cmp(&b))
        });
        for &index in &self.order {
            let entry = &self.entries[index as usize];
            if entry.claim == Claim::Sharing && !entry.verdict.is_shared {
                continue;
            }
            let mouth = &self.passes[entry.passes.clone()][..entry.passes_at_mouth];
            let ahead = mouth
                .iter()
                .filter_map(|pass| self.gates[pass.gate as usize].last_in_queue[usize::from(pass.side)])
                .map(|ahead| &self.entries[ahead as usize])
                .max_by(|a, b| a.to_entry.total_cmp(&b.to_entry));
            let queue = ahead.map_or(entry.queue, |ahead| ahead.queue);
            let ahead = ahead.map(|ahead| ahead.agent);
            for pass in mouth {
                self.gates[pass.gate as usize].last_in_queue[usize::from(pass.side)] = Some(index);
            }
            let entry = &mut self.entries[index as usize];
            entry.queue = queue;
            entry.verdict.ahead = ahead;
            join_queue(entry.agent, queue);
        }
    }

    /// `None` if the agent made no request in this frame.
    pub fn verdict(&self, agent: u32) -> Option<Verdict> {
        let index = self.entries.binary_search_by_key(&agent, |entry| entry.agent).ok()?;
        Some(self.entries[index].verdict)
    }

    /// The agents that are on a link, and then those that are about to enter it, nearest first.
    pub fn users_of_link(&self, key: u64) -> &[(LinkUse, u32)] {
        let first = self.link_users.partition_point(|(link, _)| link.key < key);
        let end = self.link_users.partition_point(|(link, _)| link.key <= key);
        &self.link_users[first..end]
    }
}
