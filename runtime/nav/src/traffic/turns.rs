//! Decides, once a frame, who may go through each bottleneck, and in what order.
//!
//! It works like the traffic light at road works. One direction keeps the turn until it has nobody left, or until the
//! other has waited long enough. Then no more are let in, and the turn changes when the last is through. And as at a
//! box junction, nobody is let in who could not get out, because the room before the next bottleneck is full.

use std::ops::Range;

use glam::Vec2;

use super::{Bottleneck, Claim, Gate, LinkUse, Refusal, RefusalReason, Request, Verdict};

/// Fewer than this many can dodge their way through a wider place.
const SMALLEST_CROWD: u32 = 4;
/// An agent that has queued this many seconds is let into a room that is fuller by one, and after twice as long, by
/// eight. So nobody waits forever, even if full rooms form a circle.
const SECONDS_FOR_ROOM: f32 = 9.0;
/// An agent that has waited this many seconds goes before any that come later, unless they follow others closely.
const WAIT_FOR_STRAGGLERS: f32 = 1.5;
/// An agent lets another go first that has queued this many seconds longer.
const UNFAIR_LEAD: f32 = 6.0;
/// Two agents come from the same side if the cosine between their bearings is above this.
const SAME_SIDE: f32 = 0.8;

#[derive(Clone, Debug)]
struct Entry {
    request: Request,
    /// Indices into [`Turns::passes`], for this bottleneck and for the mouth of the next.
    passes: Range<usize>,
    onward_passes: Range<usize>,
    queue: u32,
    verdict: Verdict,
}

impl Entry {
    fn passes_at_mouth(&self) -> Range<usize> {
        self.passes.start..self.passes.start + self.request.gates_at_mouth
    }
}

/// One direction past one gate. It is an index into [`Turns::ways`], where the two directions are neighbors.
#[derive(Clone, Copy, Debug)]
struct Pass(u32);

impl Pass {
    fn way(self) -> usize {
        self.0 as usize
    }

    fn other_way(self) -> usize {
        self.0 as usize ^ 1
    }
}

/// The state of one direction at one gate. It names agents by their numbers.
#[derive(Clone, Copy, Debug, Default)]
struct Way {
    held_by: Option<u32>,
    /// If a holder has only just got the turn, the seconds for which it had waited.
    newly_held_after: f32,
    reserved_by: Option<u32>,
    /// Whoever has reserved it must wait anyway for one that came earlier, so others that have waited long may go along.
    lets_others_go_along: bool,
    /// Like `reserved_by`, but a stream that is flowing may go on.
    awaited_by: Option<u32>,
    /// An agent that stands still in the bottleneck.
    jammed_by: Option<u32>,
    /// In the last frame, agents could not walk straight through.
    is_closed: bool,
    /// How many wait for this gate or are on their way to it, and the last of them.
    expected: u32,
    last_expected: u32,
    /// Of those who have the turn and have not gone yet, the one that has queued longest.
    longest_queued: Option<u32>,
    longest_queued_for: f32,
    longest_queued_bearing: Vec2,
    /// Indices into [`Turns::entries`]. Those who are refused form a queue of their own, so that the others can pass.
    last_granted: Option<u32>,
    last_refused: Option<u32>,
}

impl Way {
    fn expect(&mut self, agent: u32) {
        self.expected += 1;
        self.last_expected = agent;
    }

    fn last_in_queue(&mut self, verdict: &Verdict) -> &mut Option<u32> {
        if verdict.refusal.is_some() { &mut self.last_refused } else { &mut self.last_granted }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Turns {
    /// Sorted by agent.
    entries: Vec<Entry>,
    passes: Vec<Pass>,
    /// The key of each pass's gate, with the index of the pass.
    keys: Vec<(u64, u32)>,
    ways: Vec<Way>,
    /// Indices into `entries`.
    order: Vec<u32>,
    /// Sorted by link, and then from front to back.
    link_users: Vec<(LinkUse, u32)>,
}

impl Turns {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.passes.clear();
        self.keys.clear();
        self.link_users.clear();
    }

    /// `gates` are those that the agent has not yet passed. Requests must be added in the order of the agents' numbers.
    pub fn add(&mut self, request: Request, gates: &[Gate], onward: Option<&Bottleneck>) {
        let passes = self.add_passes(gates.iter());
        let onward_passes = self.add_passes(onward.into_iter().flat_map(Bottleneck::mouth));
        self.entries.push(Entry { request, passes, onward_passes, queue: request.agent, verdict: Verdict::default() });
    }

    fn add_passes<'a>(&mut self, gates: impl Iterator<Item = &'a Gate>) -> Range<usize> {
        let first = self.passes.len();
        for gate in gates {
            self.keys.push((gate.key, self.passes.len() as u32));
            self.passes.push(Pass(gate.side.into()));
        }
        first..self.passes.len()
    }

    pub fn add_link_user(&mut self, agent: u32, link: LinkUse) {
        self.link_users.push((link, agent));
    }

    /// Gives every request its verdict. Calls `join_queue` with each agent and the number of its queue.
    pub fn decide(&mut self, join_queue: impl FnMut(u32, u32)) {
        self.link_users.sort_by(|(a, _), (b, _)| a.key.cmp(&b.key).then(a.order().total_cmp(&b.order())));
        self.number_gates();
        self.count_traffic();
        self.sort_entries(|a, b| a.claim.cmp(&b.claim).then(a.tiebreak.total_cmp(&b.tiebreak)));
        for place in 0..self.order.len() {
            self.judge(self.order[place] as usize);
        }
        self.sort_entries(|a, b| a.to_entry.total_cmp(&b.to_entry));
        self.form_queues(join_queue);
    }

    /// The sort is stable, so the lower number wins a tie.
    fn sort_entries(&mut self, compare: impl Fn(&Request, &Request) -> std::cmp::Ordering) {
        self.order.clear();
        self.order.extend(0..self.entries.len() as u32);
        self.order.sort_by(|&a, &b| compare(&self.entries[a as usize].request, &self.entries[b as usize].request));
    }

    fn number_gates(&mut self) {
        self.ways.clear();
        self.keys.sort_unstable_by_key(|&(key, _)| key);
        for same_gate in self.keys.chunk_by(|a, b| a.0 == b.0) {
            for &(_, pass) in same_gate {
                self.passes[pass as usize].0 += self.ways.len() as u32;
            }
            self.ways.extend([Way::default(); 2]);
        }
    }

    fn count_traffic(&mut self) {
        for Entry { request, passes, .. } in &self.entries {
            for (index, pass) in self.passes[passes.clone()].iter().enumerate() {
                self.ways[pass.other_way()].is_closed |= request.had_turn;
                let way = &mut self.ways[pass.way()];
                way.is_closed |= request.is_held_up;
                if request.is_stalled {
                    way.jammed_by = Some(request.agent);
                }
                if request.claim == Claim::Sharing || (index < request.gates_at_mouth && request.to_entry > 0.0) {
                    way.expect(request.agent);
                    if request.had_turn && request.can_wait() && request.queued_for > way.longest_queued_for {
                        way.longest_queued = Some(request.agent);
                        way.longest_queued_for = request.queued_for;
                        way.longest_queued_bearing = request.bearing;
                    }
                }
            }
        }
    }

    /// Entries are judged from the strongest claim to the weakest. Each marks the gates that it gets.
    fn judge(&mut self, index: usize) {
        let entry = &self.entries[index];
        let Request { agent, claim, .. } = entry.request;
        let passes = &self.passes[entry.passes.clone()];
        if claim == Claim::Sharing {
            let is_shared = passes.iter().any(|pass| self.ways[pass.other_way()].expected >= SMALLEST_CROWD);
            self.entries[index].verdict.is_shared = is_shared;
            return;
        }
        let refusal_for = |reason, agent: Option<u32>| agent.map(|agent| Refusal { reason, agent });
        let oncoming =
            refusal_for(RefusalReason::Oncoming, passes.iter().find_map(|pass| self.ways[pass.other_way()].held_by));
        let other_ways = || passes.iter().map(|pass| &self.ways[pass.other_way()]);
        let is_behind_new_turn = other_ways().any(|way| way.newly_held_after > entry.request.waited);
        let mut binding = other_ways().filter(|way| !(way.lets_others_go_along && entry.request.has_waited_long));
        let reserved = refusal_for(RefusalReason::Reserved, binding.find_map(|way| way.reserved_by));
        let is_following =
            self.passes[entry.passes_at_mouth()].iter().any(|pass| self.ways[pass.way()].held_by.is_some());
        let awaited_by = if is_following || claim != Claim::Arriving {
            None
        } else {
            passes.iter().find_map(|pass| self.ways[pass.other_way()].awaited_by)
        };
        let reserved = reserved.or(refusal_for(RefusalReason::Reserved, awaited_by));
        let no_room = refusal_for(RefusalReason::NoRoom, self.last_in_full_room(entry));
        let deference = refusal_for(RefusalReason::Deference, self.much_earlier_than(entry));
        let refusal = oncoming.or(reserved).or(no_room).or(deference);

        if refusal.is_none() && claim != Claim::Distant {
            for pass in passes {
                let way = &mut self.ways[pass.way()];
                way.held_by.get_or_insert(agent);
                if entry.request.has_new_turn || (entry.request.has_waited_long && !entry.request.had_turn) {
                    way.newly_held_after = way.newly_held_after.max(entry.request.waited);
                }
            }
            if !entry.request.can_wait() {
                for pass in &self.passes[entry.onward_passes.clone()] {
                    self.ways[pass.way()].expect(agent);
                }
            }
        } else if oncoming.is_some() && reserved.or(no_room).is_none() {
            for pass in passes {
                let way = &mut self.ways[pass.way()];
                if claim == Claim::Overdue {
                    way.lets_others_go_along =
                        is_behind_new_turn && (way.lets_others_go_along || way.reserved_by.is_none());
                    way.reserved_by.get_or_insert(agent);
                } else if claim == Claim::Arriving && entry.request.waited > WAIT_FOR_STRAGGLERS {
                    way.awaited_by.get_or_insert(agent);
                }
            }
        }
        self.entries[index].verdict.refusal = refusal;
    }

    /// The last agent that waits in or beyond the bottleneck, if there is no room for this one. Nobody waits at an open
    /// gate.
    fn last_in_full_room(&self, entry: &Entry) -> Option<u32> {
        if !entry.request.can_wait() {
            return None;
        }
        let jammed_by = self.passes[entry.passes.clone()].iter().find_map(|pass| self.ways[pass.way()].jammed_by);
        if jammed_by.is_some() {
            return jammed_by;
        }
        let impatience = entry.request.queued_for / SECONDS_FOR_ROOM;
        let room = entry.request.room_beyond + impatience * impatience * impatience;
        let mut ways = self.passes[entry.onward_passes.clone()].iter().map(|pass| &self.ways[pass.way()]);
        ways.find(|way| way.is_closed && way.expected as f32 >= room).map(|way| way.last_expected)
    }

    /// The nearest goes first, so without this, newcomers from one side could keep another side waiting.
    fn much_earlier_than(&self, entry: &Entry) -> Option<u32> {
        if !(entry.request.can_wait() && entry.request.may_defer) {
            return None;
        }
        let mut ways = self.passes[entry.passes_at_mouth()].iter().map(|pass| &self.ways[pass.way()]);
        let way = ways.find(|way| way.longest_queued_for > entry.request.queued_for + UNFAIR_LEAD)?;
        // One that stands behind this agent could not get past it.
        if way.longest_queued_bearing.dot(entry.request.bearing) > SAME_SIDE { None } else { way.longest_queued }
    }

    fn form_queues(&mut self, mut join_queue: impl FnMut(u32, u32)) {
        for &index in &self.order {
            let entry = &self.entries[index as usize];
            if entry.request.claim == Claim::Sharing && !entry.verdict.is_shared {
                continue;
            }
            let mut ahead: Option<&Entry> = None;
            for pass in &self.passes[entry.passes_at_mouth()] {
                let Some(last) = self.ways[pass.way()].last_in_queue(&entry.verdict).replace(index) else { continue };
                let last = &self.entries[last as usize];
                let is_same_way = last.request.inward.dot(entry.request.inward) >= 0.0;
                if is_same_way && ahead.is_none_or(|ahead| last.request.to_entry > ahead.request.to_entry) {
                    ahead = Some(last);
                }
            }
            let queue = ahead.map_or(entry.queue, |ahead| ahead.queue);
            let ahead = ahead.map(|ahead| ahead.request.agent);
            let entry = &mut self.entries[index as usize];
            entry.queue = queue;
            entry.verdict.ahead = ahead;
            join_queue(entry.request.agent, queue);
        }
    }

    /// `None` if the agent made no request in this frame.
    pub fn verdict(&self, agent: u32) -> Option<Verdict> {
        let index = self.entries.binary_search_by_key(&agent, |entry| entry.request.agent).ok()?;
        Some(self.entries[index].verdict)
    }

    /// The agents that are on a link, and then those that are about to enter it, from front to back.
    pub fn users_of_link(&self, key: u64) -> &[(LinkUse, u32)] {
        let first = self.link_users.partition_point(|(link, _)| link.key < key);
        let end = self.link_users.partition_point(|(link, _)| link.key <= key);
        &self.link_users[first..end]
    }
}
