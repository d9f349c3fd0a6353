//! The doors' part of a tick. It comes after movement, and runs door by door.

use std::sync::Arc;

use super::traffic::APPROACH;
use crate::logic::EntityId;
use crate::sim::doors::{AwaitedOpening, Closer, DoorState};
use crate::sim::{Event, EventKind, RequestId, RequestKind};
use crate::world::World;

/// A door waits for the game's answer for this many seconds longer than it takes to open. A game that answers other
/// requests may not know of this kind.
const ANSWER_PATIENCE: f32 = 3.0;

impl World {
    pub(in crate::world) fn turn_doors(&mut self) {
        if self.view.doors.is_empty() {
            return;
        }
        // The game hears only of the requests that move a door. Of two agents that reach for one door, one opens it.
        let mut events = std::mem::take(&mut self.events);
        events.retain(|event| match &event.kind {
            EventKind::Request(request, kind @ (RequestKind::OpenDoor | RequestKind::ShutDoor), name) => {
                self.take_request(event.agent, *request, *kind, name)
            }
            _ => true,
        });
        events.append(&mut self.events);
        self.events = events;
        for number in 0..self.view.doors.all().len() {
            if !self.numbered_door(number).is_at_rest() {
                self.turn_door(number);
            }
        }
        self.collect_outboxes();
    }

    fn numbered_door(&self, number: usize) -> &DoorState {
        &self.view.doors.all()[number]
    }

    /// Returns whether the request moves a door.
    fn take_request(&mut self, agent: EntityId, request: RequestId, kind: RequestKind, name: &str) -> bool {
        let (Ok(number), Some(data)) = (self.view.doors.number_of(name), self.store.get(agent)) else { return false };
        let (door, body) = (self.numbered_door(number), &data.body);
        let swing = door.swing;
        if kind == RequestKind::ShutDoor {
            self.stop_awaiting_game(number);
            self.change_door(number, |swing| swing.shut(Some(agent)));
            return swing.is_opening && !swing.must_shut;
        }
        if swing.is_opening {
            self.change_door(number, |swing| swing.must_shut = false);
            return false;
        }
        if !body.can_unlatch(door, &self.view) {
            return false;
        }
        let came_from_front = Some(door.to_local(body.feet().position).z > 0.0);
        let closer = door.definition().shut_behind.then_some(Closer { agent, came_from_front });
        let until = self.clock.after(door.definition().open_time + ANSWER_PATIENCE);
        let awaited = self.view.game_answers.then_some(AwaitedOpening { agent, request, until });
        if awaited.is_some()
            && let Some(data) = self.store.get_quietly(agent)
        {
            data.body.cold.awaited.push((request, None));
        }
        self.change_door(number, |swing| {
            swing.open(Some(agent));
            swing.closer = closer;
            swing.awaited = awaited;
        });
        true
    }

    fn turn_door(&mut self, number: usize) {
        let before = self.numbered_door(number).swing;
        let was_open = self.numbered_door(number).is_open();
        if let Some(awaited) = before.awaited {
            self.follow_game(number, awaited);
        } else {
            self.choose_direction(number);
            let step = 1.0 / self.clock.ticks_in(self.numbered_door(number).definition().open_time).max(1) as f32;
            self.change_door(number, |swing| {
                let openness = swing.openness + if swing.is_opening { step } else { -step };
                // The sum of the steps is rounded, and must not take a tick more.
                swing.openness = if openness > 1.0 - step / 2.0 && swing.is_opening {
                    1.0
                } else if openness < step / 2.0 {
                    0.0
                } else {
                    openness.min(1.0)
                };
            });
        }
        let tick = self.clock.tick;
        if self.numbered_door(number).swing.is_passable() && !before.is_passable() {
            self.change_door(number, |swing| swing.opened_at = tick);
        }
        let door = self.numbered_door(number);
        if door.is_open() != was_open {
            let name = Arc::clone(door.name());
            let kind = if was_open { EventKind::DoorClosed(name) } else { EventKind::DoorOpened(name) };
            self.events.push(Event::new(tick, door.swing.moved_by.unwrap_or(EntityId::NONE), kind));
        }
    }

    fn choose_direction(&mut self, number: usize) {
        let door = self.numbered_door(number);
        let mut swing = door.swing;
        if !swing.is_opening {
            if self.has_anyone_got_into(door) {
                swing.is_opening = true;
                swing.must_shut = true;
            }
        } else if swing.must_shut {
            if !self.is_anyone_in(door) {
                swing.is_opening = false;
                swing.must_shut = false;
            }
        } else if swing.is_passable() {
            swing.closer = swing.closer.and_then(|closer| self.follow_closer(door, closer));
            let closer = swing.closer.filter(|closer| closer.came_from_front.is_none()).map(|closer| closer.agent);
            let is_due =
                door.definition().shut_after.is_some_and(|after| self.clock.has_passed(after, swing.opened_at));
            if (closer.is_some() || is_due) && self.first_at(door).is_none() && !self.is_anyone_about_to_pass(door) {
                swing.is_opening = false;
                swing.closer = None;
                swing.moved_by = closer;
                self.announce_shutting(number, closer);
            }
        }
        self.change_door(number, |changed| *changed = swing);
    }

    /// Lets the game animate an agent that shuts a door behind itself.
    fn announce_shutting(&mut self, number: usize, closer: Option<EntityId>) {
        let name = Arc::clone(self.numbered_door(number).name());
        if let Some(data) = closer.and_then(|closer| self.store.get_mut(closer)) {
            data.body.request(RequestKind::ShutDoor, name);
        }
    }

    /// Once the opener has passed, the duty goes to whoever passes last. An opener that turns back leaves the door open.
    fn follow_closer(&self, door: &DoorState, closer: Closer) -> Option<Closer> {
        let Some(came_from_front) = closer.came_from_front else {
            return Some(Closer { agent: self.first_at(door).map_or(closer.agent, |body| body.id), ..closer });
        };
        let feet = self.view.pose_of(closer.agent)?.position;
        if (door.to_local(feet).z > 0.0) != came_from_front {
            return Some(Closer { came_from_front: None, ..closer });
        }
        // The opener may have to make way for oncoming agents first.
        (door.distance_to(feet) < 2.0 * APPROACH).then_some(closer)
    }

    fn follow_game(&mut self, number: usize, AwaitedOpening { agent, request, until }: AwaitedOpening) {
        let awaited = self.store.get(agent).and_then(|data| data.body.cold.awaited.iter().find(|it| it.0 == request));
        match awaited.map(|&(_, answer)| answer) {
            Some(None) if self.clock.tick < until => return,
            Some(None) | None => {}
            Some(Some(true)) => self.change_door(number, |swing| swing.openness = 1.0),
            Some(Some(false)) => {
                self.change_door(number, |swing| {
                    swing.is_opening = false;
                    swing.closer = None;
                });
                if let Some(data) = self.store.get_mut(agent)
                    && let Some(nav) = data.body.nav.as_mut().filter(|nav| nav.door_at_hand() == Some(number))
                {
                    data.body.outbox.extend(nav.give_up_at_door().map(EventKind::Nav));
                }
            }
        }
        self.stop_awaiting_game(number);
    }

    /// The door then swings by its own time. The game learns of it, unless it has answered.
    pub(super) fn stop_awaiting_game(&mut self, number: usize) {
        let Some(AwaitedOpening { agent, request, .. }) = self.numbered_door(number).swing.awaited else { return };
        self.change_door(number, |swing| swing.awaited = None);
        let Some(data) = self.store.get_quietly(agent) else { return };
        let is_unanswered = data.body.cold.awaited.contains(&(request, None));
        data.body.cold.awaited.retain(|&(id, _)| id != request);
        if is_unanswered {
            self.events.push(Event::new(self.clock.tick, agent, EventKind::RequestCancelled(request)));
        }
    }
}
