//! What ties a Bevy entity to one in the world.

use std::ops::Deref;

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;
use prowl_runtime::logic::EntityId;
use prowl_runtime::project::Entity as Definition;

/// Makes an entity one of the world's: an agent, the player, a spawner, or anything else that a level can place.
///
/// It joins in the next tick, or when the level starts, and then has a [`ProwlId`]. If it cannot, there is a
/// [`ProwlError::Entity`](crate::ProwlError::Entity), and it tries again after each reload. Its [`Transform`] follows
/// the world, unless it is [`MovedByGame`].
///
/// Despawning it, or removing or replacing this, takes it out of the world. When the world removes it, it is despawned.
///
/// For each entity of the world that the game did not ask for, the plugin spawns one with this and a [`Name`].
#[derive(Component, Clone, Debug)]
#[component(immutable)]
#[require(Transform, DesiredVelocity)]
pub struct ProwlEntity(pub(crate) Origin);

#[derive(Clone, Debug)]
pub(crate) enum Origin {
    /// The game has it spawned.
    Defined(Box<Definition>),
    /// The game takes one that is there.
    Named(String),
    /// The plugin made it, to stand for one of the world's.
    World,
}

impl ProwlEntity {
    /// A new instance of the prefab with this name or path, such as `grunt` or `prefabs/grunt.prefab.ron`.
    pub fn prefab(name: &str) -> Self {
        Self::new(Definition::of_prefab(name, Vec3::ZERO))
    }

    /// A new entity with these parts, which may be laid over a prefab's.
    ///
    /// Its position and its facing come from its [`Transform`]. If it has no name, it takes its [`Name`].
    pub fn new(definition: Definition) -> Self {
        Self(Origin::Defined(Box::new(definition)))
    }

    /// The entity that the level places under this name. If the plugin has already spawned an entity for it, that one is
    /// despawned.
    pub fn named(name: impl Into<String>) -> Self {
        Self(Origin::Named(name.into()))
    }
}

/// The id that an [`Input`](prowl_runtime::Input) knows a [`ProwlEntity`] by. The plugin adds and removes it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[component(immutable, clone_behavior = Ignore)]
pub struct ProwlId(pub(crate) EntityId);

impl Deref for ProwlId {
    type Target = EntityId;

    fn deref(&self) -> &EntityId {
        &self.0
    }
}

/// Has the world follow this entity's [`Transform`], and never write it: for the player, or an agent with a character
/// controller. That goes for its facing too, and so for where it looks. It can be added and removed at any time.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MovedByGame;

/// The velocity that an agent asks for, in world space and having allowed for others. It is zero while the agent has
/// nowhere to go. The plugin writes it in each tick.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct DesiredVelocity(pub Vec3);

/// Keeps an entity that could not join from being reported in every tick.
#[derive(Component)]
pub(crate) struct Refused;
