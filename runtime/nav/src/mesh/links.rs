//! Off-mesh links, attached to polygons.

use std::ops::Range;

use prowl_base::math::ground;
use serde::{Deserialize, Serialize};

use super::NavMesh;
use crate::{DEFAULT_SNAP_RANGE, Link, LinkKind, Location};

/// Identifies an off-mesh link within one bake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinkId(u32);

impl LinkId {
    /// The id as 64 bits, for other languages. It is never 0.
    pub fn to_bits(self) -> u64 {
        u64::from(self.0) + 1
    }

    /// The reverse of [`to_bits`](Self::to_bits). Returns `None` for 0, and for bits that no id has.
    pub fn from_bits(bits: u64) -> Option<Self> {
        u32::try_from(bits.checked_sub(1)?).ok().map(Self)
    }
}

/// One direction of an enabled off-mesh link.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkEdge {
    pub link: LinkId,
    pub kind: LinkKind,
    pub from: Location,
    pub to: Location,
    /// In meters of plain floor.
    pub cost: f64,
}

/// A link, with the locations of its ends if both are on the navmesh.
pub(super) type AttachedLink = (Link, Option<[Location; 2]>);

impl NavMesh {
    /// All off-mesh links: the placed ones, and then the generated ones. Each comes with the locations of its ends,
    /// or with `None` if an end is too far from the navmesh or under an obstacle.
    pub fn links(&self) -> impl ExactSizeIterator<Item = (&Link, Option<[Location; 2]>)> {
        self.links.iter().map(|(link, ends)| (link, *ends))
    }

    /// The link that a path or an event refers to.
    pub fn link(&self, id: LinkId) -> Option<&Link> {
        self.links.get(id.0 as usize).map(|(link, _)| link)
    }

    /// Enables or disables every link with this name. Returns false if there is no such link.
    pub fn set_link_enabled(&mut self, name: &str, enabled: bool) -> bool {
        let mut found = false;
        for (link, _) in &mut self.links {
            if link.name == name {
                link.enabled = enabled;
                found = true;
            }
        }
        self.rebuild_link_edges();
        found
    }

    pub(crate) fn attach_links(&mut self, links: Vec<Link>) {
        let attach = |link: Link| {
            let [start, end] = [link.start, link.end].map(|point| self.closest(point, DEFAULT_SNAP_RANGE));
            (link, start.zip(end).map(Into::into))
        };
        self.links = links.into_iter().map(attach).collect();
        self.rebuild_link_edges();
    }

    /// Recomputes `link_edges` and `revision` from the links.
    pub(super) fn rebuild_link_edges(&mut self) {
        self.link_edges.clear();
        for (index, (link, ends)) in self.links.iter().enumerate() {
            if !link.enabled {
                continue;
            }
            let Some([start, end]) = *ends else { continue };
            let across = ground(end.position - start.position).length();
            let rise = (end.position.y - start.position.y).abs();
            let length = match link.kind {
                LinkKind::Teleport => 0.0,
                LinkKind::Ladder => across + rise,
                LinkKind::Jump | LinkKind::Drop => start.position.distance(end.position),
            };
            let link_edge = LinkEdge {
                link: LinkId(index as u32),
                kind: link.kind,
                from: start,
                to: end,
                cost: (length + link.cost).into(),
            };
            self.link_edges.push(link_edge);
            if link.two_way {
                self.link_edges.push(LinkEdge { from: end, to: start, ..link_edge });
            }
        }
        self.link_edges.sort_by_key(|link_edge| link_edge.from.polygon);
        self.revision = prowl_base::hash::of(&(&self.tile_versions, &self.area_names, &self.links));
    }

    /// The indices of the link edges that start in these polygons.
    pub(crate) fn link_edges_from(&self, polygons: Range<u32>) -> Range<usize> {
        let first_from = |polygon: u32| self.link_edges.partition_point(|link_edge| link_edge.from.polygon < polygon);
        first_from(polygons.start)..first_from(polygons.end)
    }
}
