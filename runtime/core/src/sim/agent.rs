//! The agent that a node runs on, and what the node can read of the world.

use std::any::Any;
use std::sync::Arc;

use glam::Vec3;
use prowl_base::math::Pose;
use prowl_nav::{NavAgent, Query, RayCaster};

use super::{Body, EntitySnapshot, EventKind, Input, View, Warning, WarningCode};
use crate::logic::{EntityId, Value};
use crate::spawn::SpawnerRun;
use crate::tactics::TensionDirector;

/// The agent that a node runs on.
///
/// Agents think in parallel. So a node changes only its own agent, and sees other entities as they were when the phase
/// began. To change anything else, it [sends an input](Self::send).
///
/// NaN or infinity from a node is rejected, with a warning event.
pub struct Agent<'a> {
    pub(crate) body: &'a mut Body,
    pub(crate) view: &'a Arc<View>,
    pub(crate) lent: GameData<'a>,
}

/// The data that the game has lent to its nodes for one step. It is `()` if there is none.
pub(crate) type GameData<'a> = &'a (dyn Any + Sync);

impl<'a> Agent<'a> {
    /// The data that the game has given to [`World::step_with`](crate::World::step_with), if it is a `T`.
    #[doc(alias("user_data", "context"))]
    pub fn game_data<T: Any>(&self) -> Option<&'a T> {
        let lent: &'a dyn Any = self.lent;
        lent.downcast_ref()
    }
}

/// The agent itself.
impl Agent<'_> {
    /// The agent's id.
    pub fn id(&self) -> EntityId {
        self.body.id
    }

    /// The agent's team.
    pub fn team(&self) -> u32 {
        self.body.team
    }

    /// The position of the agent's feet, and its yaw.
    pub fn pose(&self) -> Pose {
        self.body.feet()
    }

    /// The agent's nav agent, for giving move orders. If it has none, a warning event is raised once.
    pub fn nav(&mut self) -> Option<&mut NavAgent> {
        if self.body.nav.is_none() {
            let message = "It was told to move, but has no movement. Turn on Movement for it in the level.";
            self.body.warn_once(Warning::new(WarningCode::NoMovement, message));
        }
        self.body.nav.as_mut()
    }

    /// The agent's nav agent, for reading only. This raises no warning.
    pub fn movement(&self) -> Option<&NavAgent> {
        self.body.nav.as_ref()
    }

    /// The entity or the position that the agent looks at, even while it walks.
    pub fn focus(&mut self) -> &mut Option<Value> {
        &mut self.body.focus
    }

    /// Turns the agent toward an entity or a position in place of its focus, as the Face node does. `None` ends that.
    pub fn turn_toward(&mut self, target: Option<Value>) {
        if target.as_ref().is_none_or(Value::is_finite) {
            self.body.turning_to = target;
        } else {
            self.warn_not_finite("turn_toward");
        }
    }
}

/// The rest of the world, as it was when this phase began.
impl Agent<'_> {
    /// An entity, if it is in the world.
    pub fn entity(&self, id: EntityId) -> Option<&EntitySnapshot> {
        self.view.entity(id)
    }

    /// The first entity with this name.
    pub fn find(&self, name: &str) -> Option<&EntitySnapshot> {
        self.view.named(name)
    }

    /// Every entity that has a brain or movement, including this agent.
    pub fn agents(&self) -> impl Iterator<Item = &EntitySnapshot> {
        self.view.members(self.view.team(None))
    }

    /// The agents within a radius of a point, in the order of their ids. It does not look at the others.
    pub fn agents_within(&self, center: Vec3, radius: f32) -> impl Iterator<Item = &EntitySnapshot> {
        self.view.members_within(self.view.team(None), center, radius)
    }

    /// The nearest other agent. With `None` for the team, it can be of any team.
    pub fn nearest_agent(&self, team: Option<u32>) -> Option<&EntitySnapshot> {
        self.view.nearest_agent(team, self.pose().position, self.id())
    }

    /// The other agent that is nearest to a point, if it is within `range`.
    pub fn nearest_agent_to(&self, point: Vec3, range: f32, team: Option<u32>) -> Option<&EntitySnapshot> {
        self.view.nearest_agent_within(team, point, range, self.id())
    }

    /// An entity's pose.
    pub fn pose_of(&self, entity: EntityId) -> Option<Pose> {
        self.view.pose_of(entity)
    }

    /// Every entity with a tag, and its pose.
    pub fn tagged(&self, tag: &str) -> impl Iterator<Item = (EntityId, Pose)> + '_ {
        self.view.with_tag(tag).map(|entity| (entity.id, entity.pose))
    }

    /// The entities with a tag within a radius of a point, in the order of their ids. It does not look at the others.
    pub fn tagged_within(&self, tag: &str, center: Vec3, radius: f32) -> impl Iterator<Item = (EntityId, Pose)> + '_ {
        self.view.with_tag_within(tag, center, radius).map(|entity| (entity.id, entity.pose))
    }

    /// The position in a value, or the position of the entity in it.
    pub fn position_of(&self, value: &Value) -> Option<Vec3> {
        self.view.position_of(value)
    }

    /// Works like [`position_of`](Self::position_of), but returns the last known position of a target that is out of sight.
    pub fn known_position_of(&self, value: &Value) -> Option<Vec3> {
        self.body.known_position(self.view, value)
    }

    /// The state of a spawner.
    pub fn spawner(&self, entity: EntityId) -> Option<&SpawnerRun> {
        self.view.spawner(entity)
    }

    /// The tension director with this name. With `None`, it is the level's first.
    pub fn tension(&self, director: Option<&str>) -> Option<&TensionDirector> {
        self.view.director(director).map(|(_, director)| &director.tension)
    }

    /// Raycasts against the level's geometry.
    pub fn rays(&self) -> &RayCaster {
        self.view.stage.rays()
    }

    /// Navmesh queries, with the agent's profile and filter. `None` if there is no navmesh, or the agent flies.
    pub fn query(&self) -> Option<Query<'_>> {
        self.body.mesh(&self.view.stage)?;
        self.body.query(&self.view.stage)
    }
}

/// Changes to the rest of the world.
impl Agent<'_> {
    /// Sends an input, as the game does with [`World::send`](crate::World::send). It is applied in this tick, when all
    /// agents have thought. A noise or damage then takes effect in the next tick.
    ///
    /// An input that fails the world's checks raises a warning event once, and does nothing. So do [`Input::Reload`] and
    /// [`Input::SetStage`], which only the game can send.
    pub fn send(&mut self, input: Input) {
        if matches!(input, Input::Reload(_) | Input::SetStage(_) | Input::TileArrived { .. }) {
            let message = "It sent Reload, SetStage or TileArrived, which only the game can send.";
            self.body.warn_once(Warning::new(WarningCode::InvalidInput, message));
        } else {
            self.body.commands.push(input);
        }
    }

    /// Makes a noise at the agent's position. Others hear it in the next tick.
    pub fn make_noise(&mut self, reach: f32, kind: Option<&str>) {
        self.body.make_noise(self.pose().position, reach, kind.map(Into::into));
    }

    /// Damages an entity in the next tick.
    pub fn deal_damage(&mut self, victim: EntityId, amount: f32) {
        self.send(Input::Damage { victim, attacker: Some(self.id()), amount });
    }

    /// Sends a message from this agent. The game gets it as an event, and the receiver's script gets it in the next tick.
    pub fn send_message(&mut self, to: EntityId, name: &str, value: Option<Value>) {
        if value.as_ref().is_none_or(Value::is_finite) {
            self.body.outbox.push(EventKind::Message { to, name: name.into(), value });
        } else {
            self.warn_not_finite("send_message");
        }
    }
}
