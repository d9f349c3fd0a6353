//! Turns a recorded run into a scenario.

use std::collections::BTreeMap;

use prowl_core::logic::{EntityId, Value};
use prowl_core::project::{Action, Expectation, Fact, MAX_SCENARIO_SECONDS, Rule, Scenario, TimedAction};
use prowl_core::sim::TraceEvent;
use prowl_core::world::{Input, NavOrder, World};

use crate::{Recording, RecordingError};

/// The scenario expects only the first few changes of a few agents. With more, every small edit would break it.
const MAX_AGENTS: usize = 6;
const MAX_CHANGES: usize = 6;

fn action_of(input: &Input, world: &World) -> Option<Action> {
    let name = |id: EntityId| world.name_of(id).map(|name| name.to_string());
    let other = |id: Option<EntityId>| id.and_then(name).unwrap_or_default();
    Some(match input.clone() {
        Input::Place(id, pose) => Action::Put { who: name(id)?, at: pose.position, yaw: Some(pose.yaw.to_degrees()) },
        Input::Order(id, NavOrder::Warp(at)) => Action::Put { who: name(id)?, at, yaw: None },
        Input::Order(id, NavOrder::GoTo(to)) => Action::Walk { who: name(id)?, to, pace: 1.0 },
        Input::Drive(id, velocity) => Action::Drive { who: name(id)?, velocity },
        Input::MakeNoise(noise) => Action::Noise {
            at: noise.position,
            reach: noise.reach,
            by: other(noise.instigator),
            kind: noise.kind.as_deref().unwrap_or_default().to_owned(),
        },
        Input::Damage { victim, attacker, amount } => {
            Action::Damage { who: name(victim)?, amount, by: other(attacker) }
        }
        Input::SetKey(id, key, Some(Value::Entity(entity))) => {
            Action::SetEntity { who: name(id)?, key, entity: name(entity)? }
        }
        Input::SetKey(id, key, value) => Action::SetKey { who: name(id)?, key, value },
        Input::FireEvent(id, event) => Action::Fire { who: name(id)?, event },
        Input::EnableObstacle(name, blocks) => Action::Obstacle { name, blocks },
        Input::EnableLink(name, open) => Action::Link { name, open },
        Input::EnableBrain(id, thinks) => Action::Brain { who: name(id)?, thinks },
        Input::SetVisibility(id, visibility) => Action::Visibility { who: name(id)?, visibility },
        Input::Spawn(entity) => Action::Spawn { prefab: entity.prefab?, at: entity.position },
        Input::Despawn(id) => Action::Remove { who: name(id)? },
        Input::OrderSpawner(id, order) => Action::Spawner { who: name(id)?, order },
        Input::FreezeBrains(frozen) => Action::Freeze { frozen },
        Input::OrderDoor(name, order) => Action::Door { name, order },
        Input::SetTeam(id, team) => Action::Team { who: name(id)?, team },
        Input::AddTag(id, tag) => Action::Tag { who: name(id)?, tag, has: true },
        Input::RemoveTag(id, tag) => Action::Tag { who: name(id)?, tag, has: false },
        Input::SetRoute(id, route) => Action::Route { who: name(id)?, name: route.unwrap_or_default() },
        Input::UseDoor(id) => Action::UseDoor { who: name(id)? },
        Input::Crouch(id, crouches) => Action::Crouch { who: name(id)?, crouches },
        _ => return None,
    })
}

impl Recording {
    /// A scenario that repeats the inputs up to a tick, and expects the agents to act as they did. Edits to assets are
    /// left out. Returns `None` if the start of the run is no longer in the recording.
    #[doc(hidden)]
    pub fn to_scenario(&self, until: u64) -> Result<Option<Scenario>, RecordingError> {
        let mut world = self.world_at(0)?;
        let start = world.clock();
        if start.tick != 0 {
            return Ok(None);
        }
        let until = until.min(start.ticks_in(MAX_SCENARIO_SECONDS));
        // Whole milliseconds, which round up to the same tick.
        let time = |tick: u64| (tick * 1000 / u64::from(start.rate)) as f32 / 1000.0;
        let mut thinking = BTreeMap::new();
        let mut happenings = Vec::<TimedAction>::new();
        for (tick, input) in self.inputs_from(0).take_while(|(tick, _)| *tick < until) {
            let input = &input;
            if let (Input::SetPace(_, factor), Some(TimedAction { action: Action::Walk { pace, .. }, .. })) =
                (input, happenings.last_mut())
            {
                *pace = *factor;
            }
            if let Input::EnableBrain(id, thinks) = *input {
                let was_enabled = thinking.insert(id, thinks);
                if was_enabled == Some(thinks) {
                    continue;
                }
            }
            // The name of a spawned entity is known only in a world that has it.
            let mut action = action_of(input, &world);
            if action.is_none()
                && !matches!(input, Input::Reload(_) | Input::SetPace(..) | Input::TileArrived { .. })
                && let Ok(later) = self.world_at(tick)
            {
                world = later;
                action = action_of(input, &world);
            }
            happenings.extend(action.map(|action| TimedAction { at: time(tick), action }));
        }
        let mut changes = BTreeMap::<String, Vec<Fact>>::new();
        for line in Vec::from_iter(self.lines_before(until)).into_iter().rev() {
            let who = line.agent.clone();
            let name = line.name;
            changes.entry(line.agent).or_default().extend(match line.event {
                TraceEvent::State => Some(Fact::State { who, name }),
                TraceEvent::Behavior => Some(Fact::Behavior { who, name }),
                event @ (TraceEvent::Tracker
                | TraceEvent::TargetPerceived
                | TraceEvent::TargetLost
                | TraceEvent::DoorOpened
                | TraceEvent::DoorClosed
                | TraceEvent::Noticed
                | TraceEvent::LinkEntered) => Some(Fact::Event { who, event, name }),
                _ => None,
            });
        }
        let mut changes = Vec::from_iter(changes.into_values().filter(|facts| !facts.is_empty()));
        changes.sort_by_key(|facts| std::cmp::Reverse(facts.len().min(MAX_CHANGES)));
        let expect = changes.into_iter().take(MAX_AGENTS).map(|mut that| {
            that.truncate(MAX_CHANGES);
            Expectation { rule: Rule::InOrder, that, ..Expectation::default() }
        });
        let seed = world.seed().0;
        Ok(Some(Scenario {
            level: Some(self.level().clone()),
            seeds: (seed, seed),
            seconds: time(until).ceil().max(1.0),
            happenings,
            expect: expect.collect(),
            ..Scenario::default()
        }))
    }
}
