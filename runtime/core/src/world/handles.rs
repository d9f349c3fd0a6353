//! The forms of frequent inputs that take a handle in place of a name.
//!
//! Each sends the input with the name, so recordings and saved games never hold a handle.

use glam::Vec3;
use prowl_nav::Volume;

use super::{EntityRef, Input, InputError, World};
use crate::logic::{EntityId, EventHandle, KeyHandle, LinkHandle, ObstacleHandle, PrefabHandle, Value};
use crate::project::Entity;

impl World {
    /// The handle of a key, if the project declares or uses the key, or the game's registry has it.
    pub fn key_handle(&self, name: &str) -> Option<KeyHandle> {
        let handle = KeyHandle::of(name);
        self.view.project_names.key(handle).map(|_| handle)
    }

    /// The handle of an event, if the project declares or uses the event.
    pub fn event_handle(&self, name: &str) -> Option<EventHandle> {
        let handle = EventHandle::of(name);
        self.view.project_names.event(handle).map(|_| handle)
    }

    /// The handle of an obstacle, if the world has it or an input for the next step adds it.
    pub fn obstacle_handle(&self, name: &str) -> Option<ObstacleHandle> {
        let handle = ObstacleHandle::of(name);
        self.obstacle_name(handle).ok().map(|_| handle)
    }

    /// The handle of the off-mesh links with this name, if the level has any.
    pub fn link_handle(&self, name: &str) -> Option<LinkHandle> {
        let handle = LinkHandle::of(name);
        self.link_name(handle).ok().map(|_| handle)
    }

    /// The handle of the prefab with this name or path.
    pub fn prefab_handle(&self, name: &str) -> Option<PrefabHandle> {
        self.find_prefab(name).ok().map(|path| PrefabHandle::of(path.as_str()))
    }

    /// Sends [`Input::SetKey`] for a handle.
    pub fn set_key(&mut self, entity: EntityId, key: KeyHandle, value: Option<Value>) -> Result<(), InputError> {
        let key = self.view.project_names.key(key).ok_or(InputError::UnknownHandle)?;
        self.send(Input::SetKey(entity, key.name.to_string(), value))
    }

    /// Sends [`Input::FireEvent`] for a handle.
    pub fn fire_event(&mut self, entity: EntityId, event: EventHandle) -> Result<(), InputError> {
        let name = self.view.project_names.event(event).ok_or(InputError::UnknownHandle)?;
        self.send(Input::FireEvent(entity, name.to_owned()))
    }

    /// Sends [`Input::SetObstacle`] for a handle. After an obstacle is removed, only its name can add it again.
    pub fn set_obstacle(&mut self, obstacle: ObstacleHandle, volume: Option<Volume>) -> Result<(), InputError> {
        self.send(Input::SetObstacle(self.obstacle_name(obstacle)?.to_owned(), volume))
    }

    /// Sends [`Input::EnableObstacle`] for a handle.
    pub fn enable_obstacle(&mut self, obstacle: ObstacleHandle, enabled: bool) -> Result<(), InputError> {
        self.send(Input::EnableObstacle(self.obstacle_name(obstacle)?.to_owned(), enabled))
    }

    /// Sends [`Input::EnableLink`] for a handle.
    pub fn enable_link(&mut self, link: LinkHandle, enabled: bool) -> Result<(), InputError> {
        self.send(Input::EnableLink(self.link_name(link)?.to_owned(), enabled))
    }

    /// Works like [`spawn`](Self::spawn), for a handle.
    pub fn spawn_prefab(&mut self, prefab: PrefabHandle, position: Vec3) -> Result<EntityId, InputError> {
        let path = self.assets.paths().find(|path| PrefabHandle::of(path.as_str()) == prefab);
        self.spawn_entity(Entity::of_prefab(path.ok_or(InputError::UnknownHandle)?.as_str(), position))
    }

    fn obstacle_name(&self, handle: ObstacleHandle) -> Result<&str, InputError> {
        let being_added = self.next_inputs().filter_map(|input| match input {
            Input::SetObstacle(name, Some(_)) => Some(name),
            _ => None,
        });
        let mut added = being_added.map(String::as_str).filter(|name| ObstacleHandle::of(name) == handle);
        self.nav_overrides.edits.obstacle_name(handle).or_else(|| added.next()).ok_or(InputError::UnknownHandle)
    }

    fn link_name(&self, handle: LinkHandle) -> Result<&str, InputError> {
        let mut names = self.nav_overrides.link_names();
        names.find(|name| LinkHandle::of(name) == handle).ok_or(InputError::UnknownHandle)
    }
}

impl<'a> EntityRef<'a> {
    /// Works like [`key`](Self::key), for a handle.
    pub fn key_by_handle(self, handle: KeyHandle) -> Option<&'a Value> {
        let key = self.world.view.project_names.key(handle)?;
        match key.number {
            Some(number) => self.brain()?.blackboard.value(number),
            None => self.key(&key.name),
        }
    }
}
