//! The components that connect a Bevy entity to a Prowl entity.

use std::ops::Deref;

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;
use prowl_runtime::logic::EntityId;
use prowl_runtime::project::Entity as Definition;

/// Adds a Bevy entity to the Prowl world: an agent, the player, a spawner, or anything else that a level can place.
///
/// The entity joins in the next tick, or when the level starts, and then gets a [`ProwlId`]. If it cannot join, the
/// plugin writes a [`ProwlError::Entity`](crate::ProwlError::Entity), and tries again after each reload. Prowl moves
/// the entity's [`Transform`], unless the entity is [`MovedByGame`].
///
/// Despawning the entity, or removing or replacing this component, removes it from the Prowl world. When Prowl removes
/// it, the Bevy entity is despawned.
///
/// For each Prowl entity that the game did not create, the plugin spawns a Bevy entity with this component and a
/// [`Name`].
#[derive(Component, Clone, Debug)]
#[component(immutable)]
#[require(Transform, DesiredVelocity)]
pub struct ProwlEntity(pub(crate) Origin);

#[derive(Clone, Debug)]
pub(crate) enum Origin {
    /// The game defined a new entity.
    Defined(Box<Definition>),
    /// The game took over an existing entity by name.
    Named(String),
    /// The plugin spawned it to represent a Prowl entity.
    World,
}

impl ProwlEntity {
    /// A new instance of the prefab with this name or path, such as `grunt` or `prefabs/grunt.prefab.ron`.
    pub fn prefab(name: &str) -> Self {
        Self::new(Definition::of_prefab(name, Vec3::ZERO))
    }

    /// A new entity with this definition, which can override parts of a prefab.
    ///
    /// Its position and its facing come from its [`Transform`]. If it has no name, it takes its [`Name`].
    pub fn new(definition: Definition) -> Self {
        Self(Origin::Defined(Box::new(definition)))
    }

    /// The entity with this name in the level. If the plugin has already spawned a Bevy entity for it, that one is
    /// despawned.
    pub fn named(name: impl Into<String>) -> Self {
        Self(Origin::Named(name.into()))
    }
}

/// The id of a [`ProwlEntity`], for use in an [`Input`](prowl_runtime::Input). The plugin adds and removes it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[component(immutable, clone_behavior = Ignore)]
pub struct ProwlId(pub(crate) EntityId);

impl Deref for ProwlId {
    type Target = EntityId;

    fn deref(&self) -> &EntityId {
        &self.0
    }
}

/// Marks an entity that the game moves, such as the player or an agent with a character controller.
///
/// Prowl reads the entity's [`Transform`] and never writes it. That includes the rotation, which sets where the entity
/// looks. You can add or remove this component at any time.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MovedByGame;

/// The velocity that an agent wants, in world space and after avoidance. It is zero while the agent has no destination,
/// except while the agent steps out of the way of another, and back. The plugin writes it on each tick.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct DesiredVelocity(pub Vec3);

/// Keeps an entity that could not join from being reported in every tick.
#[derive(Component)]
pub(crate) struct Refused;
