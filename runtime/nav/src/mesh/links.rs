//! Off-mesh links, attached to polygons.

use std::ops::Range;

use prowl_base::math::ground;
use serde::{Deserialize, Serialize};

use super::NavMesh;
use crate::{DEFAULT_SNAP_RANGE, Link, LinkKind, Location};

/// A link's place among those of one bake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinkId(u32);

/// One direction of a link that is switched on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkEdge {
    pub link: LinkId,
    pub kind: LinkKind,
    pub from: Location,
    pub to: Location,
    /// In metres of plain floor.
    pub cost: f64,
}

/// A link, with its ends on the mesh if both have a place there.
pub(super) type Anchored = (Link, Option<[Location; 2]>);

impl NavMesh {
    /// The placed links and then the generated ones. With each come its ends on the mesh, unless one is too far from it
    /// or under an obstacle.
    pub fn links(&self) -> impl ExactSizeIterator<Item = (&Link, Option<[Location; 2]>)> {
        self.links.iter().map(|(link, ends)| (link, *ends))
    }

    /// The link that a path or an event refers to.
    pub fn link(&self, id: LinkId) -> Option<&Link> {
        self.links.get(id.0 as usize).map(|(link, _)| link)
    }

    /// Switches every link with this name on or off. False if there is none.
    pub fn set_link_enabled(&mut self, name: &str, enabled: bool) -> bool {
        let named = self.links.iter_mut().filter(|(link, _)| link.name == name);
        let count = named.map(|(link, _)| link.enabled = enabled).count();
        self.list_hops();
        count > 0
    }

    pub(crate) fn attach_links(&mut self, links: Vec<Link>) {
        let anchor = |link: Link| {
            let [start, end] = [link.start, link.end].map(|point| self.closest(point, DEFAULT_SNAP_RANGE));
            (link, start.zip(end).map(Into::into))
        };
        self.links = links.into_iter().map(anchor).collect();
        self.list_hops();
    }

    /// Derives the hops and the revision from the links.
    pub(super) fn list_hops(&mut self) {
        self.hops.clear();
        for (index, (link, ends)) in self.links.iter().enumerate() {
            let Some([start, end]) = ends.filter(|_| link.enabled) else { continue };
            let (across, rise) =
                (ground(end.position - start.position).length(), (end.position.y - start.position.y).abs());
            let length = match link.kind {
                LinkKind::Teleport => 0.0,
                LinkKind::Ladder => across + rise,
                LinkKind::Jump | LinkKind::Drop => start.position.distance(end.position),
            };
            let hop = LinkEdge {
                link: LinkId(index as u32),
                kind: link.kind,
                from: start,
                to: end,
                cost: (length + link.cost).into(),
            };
            self.hops.push(hop);
            self.hops.extend(link.two_way.then_some(LinkEdge { from: end, to: start, ..hop }));
        }
        self.hops.sort_by_key(|hop| hop.from.polygon);
        self.revision = prowl_base::hash::of(&(&self.tile_versions, &self.area_names, &self.links));
    }

    /// The places in `hops` of those that start in these polygons.
    pub(crate) fn hops_from(&self, polygons: Range<u32>) -> Range<usize> {
        let first_from = |polygon: u32| self.hops.partition_point(|hop| hop.from.polygon < polygon);
        first_from(polygons.start)..first_from(polygons.end)
    }
}
