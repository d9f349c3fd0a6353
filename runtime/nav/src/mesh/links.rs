//! A navmesh's off-mesh links, and how their ends are attached to polygons.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use prowl_base::math::ground;
use rpds::RedBlackTreeSetSync;
use serde::{Deserialize, Serialize};

use super::cutter::CUT_TOLERANCE;
use super::placed::Placed;
use super::{LinkEdgeId, NavMesh, PolygonId, Rectangle, TilePosition};
use crate::{DEFAULT_SNAP_RANGE, Link, LinkKind, Location};

/// A link's end still works if it is this many meters under the edge of an obstacle.
pub(crate) const LINK_END_TOLERANCE: f32 = 10.0 * CUT_TOLERANCE as f32;

/// Identifies an off-mesh link within one navmesh. A link keeps its id while tiles come and go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LinkId(u64);

impl LinkId {
    /// The ids below this are the indices of the level's placed links. The others are hashes. All fit in a JSON number.
    const FIRST_HASH: u64 = 1 << 51;

    pub(crate) fn of(value: &impl Serialize) -> Self {
        Self(Self::FIRST_HASH + prowl_base::hash::of(value) % Self::FIRST_HASH)
    }

    /// The id as 64 bits, for other languages. It is never 0.
    pub fn to_bits(self) -> u64 {
        self.0.wrapping_add(1).max(1)
    }

    /// The reverse of [`to_bits`](Self::to_bits). Returns `None` for 0, and for bits that no id has.
    pub fn from_bits(bits: u64) -> Option<Self> {
        bits.checked_sub(1).filter(|&id| id < 2 * Self::FIRST_HASH).map(Self)
    }
}

/// One direction of an enabled off-mesh link.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LinkEdge {
    pub link: LinkId,
    pub kind: LinkKind,
    pub from: Location,
    pub to: Location,
    /// In meters of plain floor.
    pub cost: f64,
    pub has_doors: bool,
}

#[derive(Clone, Debug)]
struct AttachedLink {
    link: Link,
    /// `None` unless both ends are on the navmesh.
    ends: Option<[Location; 2]>,
    /// The tiles of the ends.
    tiles: Option<[TilePosition; 2]>,
    /// The numbers of the doors that it leads through.
    doors: Vec<usize>,
}

/// A link, whether or not the tiles of its ends are loaded.
#[derive(Clone, Copy)]
pub(crate) struct LevelLink<'a> {
    pub id: LinkId,
    pub link: &'a Link,
    pub ends: Option<[Location; 2]>,
}

impl Link {
    /// The cost of a crossing between these ends, in meters of plain floor.
    pub(crate) fn cost_between(&self, from: glam::Vec3, to: glam::Vec3) -> f64 {
        let length = match self.kind {
            LinkKind::Teleport => 0.0,
            LinkKind::Ladder => ground(to - from).length() + (to.y - from.y).abs(),
            LinkKind::Jump | LinkKind::Drop => from.distance(to),
        };
        (length + self.cost).into()
    }
}

impl AttachedLink {
    fn hash(&self) -> u64 {
        prowl_base::hash::of(&(&self.link, self.ends))
    }

    fn edges(&self, id: LinkId) -> impl Iterator<Item = LinkEdge> + Clone + use<> {
        let link = &self.link;
        let ends = if link.enabled { self.ends } else { None };
        let forward = ends.map(|[from, to]| LinkEdge {
            link: id,
            kind: link.kind,
            from,
            to,
            cost: link.cost_between(from.position, to.position),
            has_doors: !self.doors.is_empty(),
        });
        let back =
            if link.two_way { forward.map(|edge| LinkEdge { from: edge.to, to: edge.from, ..edge }) } else { None };
        forward.into_iter().chain(back)
    }
}

/// What must be attached again when a batch of changes ends.
#[derive(Default)]
pub(super) struct LinkUpdate {
    links: BTreeSet<LinkId>,
    /// The places where the floor or the obstacles have changed.
    pub snap_again: Vec<Rectangle>,
    /// The tiles that a link has left.
    tiles: BTreeSet<TilePosition>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Links {
    attached: Placed<LinkId, AttachedLink>,
    /// The level's placed links, as they were baked or loaded.
    original: Arc<BTreeMap<String, Vec<(LinkId, Link)>>>,
    teleports: RedBlackTreeSetSync<LinkId>,
    /// The sum of the links' hashes.
    hash: u64,
}

impl Links {
    pub(super) fn new(placed: Vec<Link>, update: &mut LinkUpdate) -> Self {
        let mut links = Self::default();
        let mut original: BTreeMap<String, Vec<(LinkId, Link)>> = BTreeMap::new();
        for (link, id) in placed.into_iter().zip((0..).map(LinkId)) {
            links.insert(id, link.clone(), update);
            original.entry(link.name.clone()).or_default().push((id, link));
        }
        Self { original: Arc::new(original), ..links }
    }

    pub fn hash(&self) -> u64 {
        self.hash
    }

    pub fn is_empty(&self) -> bool {
        self.attached.is_empty()
    }

    pub fn touching(&self, place: Rectangle) -> impl Iterator<Item = LevelLink<'_>> {
        self.attached.touching(place).into_iter().map(|(&id, it)| LevelLink { id, link: &it.link, ends: it.ends })
    }

    /// The number of enabled teleports.
    pub fn teleport_count(&self) -> usize {
        self.teleports.size()
    }

    /// The enabled teleports, whether or not their ends are attached.
    pub fn teleports(&self) -> impl Iterator<Item = &Link> {
        self.teleports.iter().filter_map(|id| Some(&self.attached.get(id)?.link))
    }

    /// The links that belong to no tile.
    pub(super) fn placed(&self) -> impl Iterator<Item = &Link> {
        let is_placed = |id: &LinkId, link: &Link| id.0 < LinkId::FIRST_HASH || !link.name.is_empty();
        self.attached.iter().filter(move |(id, it)| is_placed(id, &it.link)).map(|(_, attached)| &attached.link)
    }

    fn insert(&mut self, id: LinkId, link: Link, update: &mut LinkUpdate) {
        self.remove(id, update);
        // An obstacle between the ends matters only to a generated link.
        let places = if link.name.is_empty() {
            vec![Rectangle::around(&[link.start, link.end], DEFAULT_SNAP_RANGE)]
        } else {
            [link.start, link.end].map(|end| Rectangle::around(&[end], DEFAULT_SNAP_RANGE)).into()
        };
        if link.kind == LinkKind::Teleport && link.enabled {
            self.teleports.insert_mut(id);
        }
        let attached = AttachedLink { link, ends: None, tiles: None, doors: Vec::new() };
        self.hash = self.hash.wrapping_add(attached.hash());
        self.attached.insert(id, attached, places);
        update.links.insert(id);
    }

    fn remove(&mut self, id: LinkId, update: &mut LinkUpdate) -> bool {
        let Some(removed) = self.attached.remove(&id) else { return false };
        self.teleports.remove_mut(&id);
        self.hash = self.hash.wrapping_sub(removed.hash());
        update.tiles.extend(removed.tiles.into_iter().flatten());
        true
    }

    pub(super) fn insert_generated(&mut self, link: &Link, update: &mut LinkUpdate) {
        self.insert(LinkId::of(link), link.clone(), update);
    }

    pub(super) fn remove_generated(&mut self, link: &Link, update: &mut LinkUpdate) {
        self.remove(LinkId::of(link), update);
    }

    /// The ids that links with this name can have.
    fn ids_of(&self, name: &str) -> Vec<LinkId> {
        if name.is_empty() {
            return self.attached.iter().filter(|(_, it)| it.link.name.is_empty()).map(|(&id, _)| id).collect();
        }
        match self.original.get(name) {
            Some(links) => links.iter().map(|&(id, _)| id).collect(),
            None => vec![LinkId::of(&name)],
        }
    }

    pub(super) fn set_named(&mut self, link: Link, update: &mut LinkUpdate) {
        self.remove_named(&link.name, update);
        self.insert(self.ids_of(&link.name)[0], link, update);
    }

    pub(super) fn remove_named(&mut self, name: &str, update: &mut LinkUpdate) -> bool {
        let mut found = false;
        for id in self.ids_of(name) {
            found |= self.remove(id, update);
        }
        found
    }

    pub(super) fn set_enabled(&mut self, name: &str, enabled: bool, update: &mut LinkUpdate) -> bool {
        let mut found = false;
        for id in self.ids_of(name) {
            let Some(AttachedLink { link, .. }) = self.attached.get(&id) else { continue };
            found = true;
            if link.enabled != enabled {
                self.insert(id, Link { enabled, ..link.clone() }, update);
            }
        }
        found
    }

    pub(super) fn reset_named(&mut self, name: &str, update: &mut LinkUpdate) {
        if name.is_empty() {
            self.set_enabled(name, true, update);
        } else {
            self.remove_named(name, update);
        }
        for (id, link) in self.original.get(name).cloned().unwrap_or_default() {
            self.insert(id, link, update);
        }
    }

    /// A long link is filed only under its ends, so a door in its middle does not find it by its place.
    pub(super) fn attach_all_again(&self, update: &mut LinkUpdate) {
        update.links.extend(self.attached.iter().map(|(&id, _)| id));
    }

    /// The tiles at both ends of the links that are near a place.
    pub(super) fn tiles_linked_with(&self, place: Rectangle) -> impl Iterator<Item = TilePosition> {
        self.attached.touching(place).into_iter().filter_map(|(_, attached)| attached.tiles).flatten()
    }
}

impl NavMesh {
    /// All off-mesh links: those of the level in their order, and then the generated and the added ones. Each comes
    /// with the locations of its ends, or with `None` if an end is too far from the navmesh or under an obstacle.
    pub fn links(&self) -> impl ExactSizeIterator<Item = (&Link, Option<[Location; 2]>)> {
        self.links.attached.iter().map(|(_, attached)| (&attached.link, attached.ends))
    }

    /// The link that a path or an event refers to.
    pub fn link(&self, id: LinkId) -> Option<&Link> {
        self.links.attached.get(&id).map(|attached| &attached.link)
    }

    /// Whether the navmesh has a link with this name, enabled or not.
    #[doc(hidden)]
    pub fn has_link_named(&self, name: &str) -> bool {
        self.links.ids_of(name).into_iter().any(|id| self.link(id).is_some())
    }

    pub(crate) fn doors_of_link(&self, id: LinkId) -> &[usize] {
        self.links.attached.get(&id).map_or(&[], |attached| &attached.doors)
    }

    /// The directions in which a link can be crossed now.
    pub(crate) fn edges_of_link(&self, id: LinkId) -> impl Iterator<Item = LinkEdge> {
        self.links.attached.get(&id).into_iter().flat_map(move |attached| attached.edges(id))
    }

    pub(crate) fn teleport_edges(&self) -> impl Iterator<Item = LinkEdge> {
        self.links.teleports.iter().flat_map(|&id| self.edges_of_link(id))
    }

    /// Every direction of every enabled link. The list is made on first use after a change.
    pub(crate) fn link_edges(&self) -> &[LinkEdge] {
        let list = || self.links.attached.iter().flat_map(|(&id, attached)| attached.edges(id)).collect();
        self.derived.link_edges.get_or_init(list)
    }

    #[inline]
    pub(crate) fn link_edge(&self, id: LinkEdgeId) -> &LinkEdge {
        &self.tile(id.tile).link_edges[id.index as usize]
    }

    #[inline]
    pub(crate) fn link_edges_from(&self, polygon: PolygonId) -> impl Iterator<Item = (LinkEdgeId, &LinkEdge)> {
        let edges = &self.tile(polygon.tile).link_edges;
        let first = edges.partition_point(|edge| edge.from.polygon < polygon);
        let own = edges[first..].iter().take_while(move |edge| edge.from.polygon == polygon);
        (first as u32..).map(move |index| LinkEdgeId { tile: polygon.tile, index }).zip(own)
    }

    /// Attaches links again. Returns the tiles whose link edges have changed.
    pub(super) fn update_links(&mut self, update: LinkUpdate) -> BTreeSet<TilePosition> {
        let LinkUpdate { mut links, snap_again, mut tiles } = update;
        for place in snap_again {
            links.extend(self.links.attached.touching(place).into_iter().map(|(&id, _)| id));
        }
        let ends_of = |id: LinkId| Some((id, self.find_ends(&self.links.attached.get(&id)?.link)));
        for (id, ends) in Vec::from_iter(links.into_iter().filter_map(ends_of)) {
            let ends_in = ends.map(|ends| ends.map(|end| self.tile(end.polygon.tile).position));
            let doors =
                self.link(id).zip(ends).map(|(link, ends)| self.doors_on_way(link.kind, ends.map(|end| end.position)));
            let Some(attached) = self.links.attached.get_mut(&id) else { continue };
            tiles.extend(attached.tiles.into_iter().chain(ends_in).flatten());
            let hash_before = attached.hash();
            attached.ends = ends;
            attached.tiles = ends_in;
            attached.doors = doors.unwrap_or_default();
            self.links.hash = self.links.hash.wrapping_sub(hash_before).wrapping_add(attached.hash());
        }
        for &position in &tiles {
            let Some(tile) = self.tiles.at(position) else { continue };
            let near = self.links.attached.touching(self.tile_rectangle(position));
            let edges = near.into_iter().flat_map(|(&id, attached)| attached.edges(id));
            let arriving = Vec::from_iter(edges.clone().filter(|edge| edge.to.polygon.tile == tile.id));
            let mut leaving = Vec::from_iter(edges.filter(|edge| edge.from.polygon.tile == tile.id));
            leaving.sort_by_key(|edge| edge.from.polygon);
            if leaving != tile.link_edges || arriving != tile.arriving_link_edges {
                let tile = self.tiles.get_mut(tile.id);
                tile.link_edges = leaving;
                tile.arriving_link_edges = arriving;
            }
        }
        tiles
    }

    fn find_ends(&self, link: &Link) -> Option<[Location; 2]> {
        let ends = [self.find_link_end(link.start)?, self.find_link_end(link.end)?];
        if self.is_link_barred(link, ends.map(|end| end.position)) { None } else { Some(ends) }
    }

    /// An obstacle blocks only generated links. A designer may have placed a link to lead over the obstacle.
    pub(crate) fn is_link_barred(&self, link: &Link, [from, to]: [glam::Vec3; 2]) -> bool {
        let obstacles = || self.obstacles_near(Rectangle::around(&[from, to], 0.0));
        link.name.is_empty() && obstacles().any(|it| it.bars(from, to, self.info.agent.height))
    }

    pub(crate) fn find_link_end(&self, point: glam::Vec3) -> Option<Location> {
        let place = Rectangle::around(&[point], DEFAULT_SNAP_RANGE);
        if self.obstacles_near(place).next().is_none() {
            return self.closest(point, DEFAULT_SNAP_RANGE);
        }
        // An end does not move away from an obstacle, because that could take it to the other side of a door.
        let anchor = self.uncarved_around(place).closest(point, DEFAULT_SNAP_RANGE)?;
        self.closest(anchor.position, LINK_END_TOLERANCE)
    }
}
