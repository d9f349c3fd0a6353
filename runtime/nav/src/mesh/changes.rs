//! The changes that a game can make to a navmesh.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cutter::Cutter;
use super::links::{LinkUpdate, Links};
use super::store::{MAX_RECTANGLE, MAX_SPAN};
use super::volumes::{AddedArea, AreaVolume, Obstacle, ObstacleKey};
use super::{MAX_AREA_TYPES, NavMesh, NavTile, Rectangle, TilePosition, TileRange};
use crate::{Link, Volume};

/// Why a change to a navmesh was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ChangeError {
    /// The tile was baked with other settings, or the navmesh is made of ready polygons.
    #[error("Tile {0} does not fit this navmesh. Bake it with the same cell size, tile size and agent as the navmesh.")]
    OtherSettings(TilePosition),
    /// The tile is too far from the other tiles.
    #[error(
        "Tile {0} is too far from the other tiles. A navmesh spans at most {MAX_SPAN} tiles in each direction, and a \
         rectangle of {MAX_RECTANGLE} tiles. Use larger tiles."
    )]
    TooFar(TilePosition),
    /// There is no room for this area type.
    #[error("There is no room for the area type `{0}`. A navmesh has at most {MAX_AREA_TYPES} area types.")]
    TooManyAreaTypes(String),
    /// The obstacle with this name is not valid.
    #[error("The obstacle `{0}` needs a size above 0, and numbers within ten million.")]
    InvalidObstacle(String),
    /// The area with this name is not valid.
    #[error("The area `{0}` needs a size above 0, and numbers within ten million.")]
    InvalidArea(String),
    /// The link with this name is not valid.
    #[error(
        "The link `{0}` needs a name, finite ends, a cost of 0 or more, and a capacity of 1 or more if it has one."
    )]
    InvalidLink(String),
}

/// What must be built again when a batch of changes ends.
#[derive(Default)]
pub(super) struct Pending {
    /// `None` for a tile that goes.
    pub tiles: BTreeMap<TilePosition, Option<NavTile>>,
    /// The rectangle around the tiles that come.
    pub added_range: Option<TileRange>,
    pub changed_areas: Vec<Rectangle>,
    pub changed_obstacles: Vec<Rectangle>,
    pub links: LinkUpdate,
}

/// A batch of changes to a navmesh. See [`NavMesh::change`]. A change that is refused does nothing.
pub struct Changes<'a> {
    mesh: &'a mut NavMesh,
    pending: Pending,
}

impl NavMesh {
    /// Changes the navmesh's tiles, obstacles, areas and links. When `make` returns, each tile that was touched is
    /// built again once. The other tiles cost nothing, and every [`Location`](crate::Location) in them stays valid.
    ///
    /// The result depends only on what the navmesh then holds, and not on the order of the changes. Copies of the
    /// navmesh do not change.
    #[doc(alias("dtTileCache", "update"))]
    pub fn change<T>(&mut self, make: impl FnOnce(&mut Changes) -> T) -> T {
        let mut changes = Changes { mesh: self, pending: Pending::default() };
        let result = make(&mut changes);
        let pending = changes.pending;
        self.rebuild(pending);
        result
    }

    /// Returns a copy of this navmesh with the obstacles cut out. Obstacles are grown by the agent radius of the
    /// bake, and their order does not matter. An obstacle is ignored if it has no size, or has a number above ten
    /// million.
    ///
    /// For obstacles that move or go again, use [`Changes::set_obstacle`].
    pub fn carve(&self, obstacles: impl IntoIterator<Item = Volume>) -> Self {
        let mut mesh = self.clone();
        mesh.change(|changes| {
            for volume in obstacles.into_iter().filter(Volume::is_valid) {
                changes.insert_obstacle(ObstacleKey::Unnamed(prowl_base::hash::of(&volume)), volume);
            }
        });
        mesh
    }

    /// Enables or disables every link with this name. Returns false if there is no such link.
    pub fn set_link_enabled(&mut self, name: &str, enabled: bool) -> bool {
        self.change(|changes| changes.set_link_enabled(name, enabled))
    }
}

impl Changes<'_> {
    /// Sets the level's own links. The navmesh must have no links yet.
    pub(crate) fn place_links(&mut self, links: Vec<Link>) {
        self.mesh.links = Links::new(links, &mut self.pending.links);
    }

    /// Has the sills in these places cut again, and finds the door of each link again.
    pub(super) fn follow_doors(&mut self, places: Vec<Rectangle>) {
        self.pending.changed_areas.extend(places);
        self.mesh.links.attach_all_again(&mut self.pending.links);
    }

    /// Adds a tile, or replaces the one at its position. The navmesh's obstacles, areas and links apply to it.
    #[doc(alias = "addTile")]
    pub fn add_tile(&mut self, tile: NavTile) -> Result<(), ChangeError> {
        let position = tile.position();
        if !self.mesh.is_baked() || tile.grid != self.mesh.info.grid || tile.agent != self.mesh.info.agent {
            return Err(ChangeError::OtherSettings(position));
        }
        let alone = TileRange::of(position);
        let added = self.pending.added_range.map_or(alone, |range| range.union(alone));
        // The store's rectangle is often too large, but the exact one costs a visit to every tile.
        let fits = added.union(self.mesh.tiles.range()).is_within_limits()
            || self.mesh.tiles.exact_range().map_or(added, |present| present.union(added)).is_within_limits();
        if !fits {
            return Err(ChangeError::TooFar(position));
        }
        self.mesh.area_types.add_uses(&tile.tile.area_names)?;
        self.remove_tile(position);
        for link in tile.links.iter() {
            self.mesh.links.insert_generated(link, &mut self.pending.links);
        }
        self.pending.added_range = Some(added);
        self.pending.tiles.insert(position, Some(tile));
        Ok(())
    }

    /// Removes a tile. Returns it, or `None` if there is none at this position.
    #[doc(alias = "removeTile")]
    pub fn remove_tile(&mut self, position: TilePosition) -> Option<NavTile> {
        let tile = match self.pending.tiles.get(&position) {
            Some(pending) => pending.clone()?,
            None => self.mesh.tile_at(position)?.clone(),
        };
        self.mesh.area_types.remove_uses(&tile.tile.area_names);
        for link in tile.links.iter() {
            self.mesh.links.remove_generated(link, &mut self.pending.links);
        }
        self.pending.tiles.insert(position, None);
        Some(tile)
    }

    /// Cuts an obstacle out of the navmesh, or moves the one with this name. It is grown by the agent radius of the
    /// bake.
    #[doc(alias("addObstacle", "addBoxObstacle"))]
    pub fn set_obstacle(&mut self, name: &str, volume: Volume) -> Result<(), ChangeError> {
        if !volume.is_valid() {
            return Err(ChangeError::InvalidObstacle(name.to_owned()));
        }
        self.insert_obstacle(ObstacleKey::Named(name.into()), volume);
        Ok(())
    }

    fn insert_obstacle(&mut self, key: ObstacleKey, volume: Volume) {
        if self.mesh.obstacles.get(&key).is_some_and(|present| present.volume == volume) {
            return;
        }
        let cutter = Arc::new(Cutter::for_obstacle(&volume, self.mesh.info.agent));
        let place = cutter.rectangle();
        let obstacle = Obstacle { volume, hash: prowl_base::hash::of(&volume), cutter };
        let before = self.mesh.obstacles.insert(key, obstacle, vec![place]);
        self.pending.changed_obstacles.push(place);
        self.pending.changed_obstacles.extend(before.map(|before| before.cutter.rectangle()));
    }

    /// Removes an obstacle. Returns false if there is none with this name.
    #[doc(alias = "removeObstacle")]
    pub fn remove_obstacle(&mut self, name: &str) -> bool {
        let Some(removed) = self.mesh.obstacles.remove(&ObstacleKey::Named(name.into())) else { return false };
        self.pending.changed_obstacles.push(removed.cutter.rectangle());
        true
    }

    /// Gives an area type to the floor inside a volume, or changes the area with this name. It covers the baked area
    /// types. Where two such areas overlap, the smaller one counts. An empty area type is plain floor.
    #[doc(alias("setPolyArea", "setPolyFlags"))]
    pub fn set_area(&mut self, name: &str, area_type: &str, volume: Volume) -> Result<(), ChangeError> {
        if !volume.is_valid() {
            return Err(ChangeError::InvalidArea(name.to_owned()));
        }
        let definition = AreaVolume { area_type: area_type.to_owned(), volume };
        if self.mesh.areas.get(&name.into()).is_some_and(|present| present.definition == definition) {
            return Ok(());
        }
        self.mesh.area_types.add_uses(std::slice::from_ref(&definition.area_type))?;
        self.remove_area(name);
        let cutter = Arc::new(Cutter::for_area(&volume, self.mesh.info.agent));
        let place = cutter.rectangle();
        self.mesh.areas.insert(name.into(), AddedArea { definition, cutter }, vec![place]);
        self.pending.changed_areas.push(place);
        Ok(())
    }

    /// Removes an area that [`set_area`](Self::set_area) has added. Returns false if there is none with this name.
    pub fn remove_area(&mut self, name: &str) -> bool {
        let Some(removed) = self.mesh.areas.remove(&name.into()) else { return false };
        self.mesh.area_types.remove_uses(&[removed.definition.area_type]);
        self.pending.changed_areas.push(removed.cutter.rectangle());
        true
    }

    /// Adds an off-mesh link. It replaces all links with its name, so this also moves or changes a link.
    #[doc(alias = "addOffMeshConnection")]
    pub fn set_link(&mut self, link: Link) -> Result<(), ChangeError> {
        if !link.is_valid() || link.name.is_empty() {
            return Err(ChangeError::InvalidLink(link.name));
        }
        self.mesh.links.set_named(link, &mut self.pending.links);
        Ok(())
    }

    /// Removes every link with this name. Returns false if there is no such link.
    pub fn remove_link(&mut self, name: &str) -> bool {
        self.mesh.links.remove_named(name, &mut self.pending.links)
    }

    /// Enables or disables every link with this name. Returns false if there is no such link.
    pub fn set_link_enabled(&mut self, name: &str, enabled: bool) -> bool {
        self.mesh.links.set_enabled(name, enabled, &mut self.pending.links)
    }

    /// Undoes all changes to the links with this name, so that they are as they were baked or loaded.
    pub fn reset_link(&mut self, name: &str) {
        self.mesh.links.reset_named(name, &mut self.pending.links);
    }
}
