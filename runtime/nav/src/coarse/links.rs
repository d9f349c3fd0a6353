//! Off-mesh links between the cells of a view.

use glam::{DVec2, Vec3};

use super::view::{Spot, View};
use super::work;
use crate::mesh::{LINK_END_TOLERANCE, LevelLink, Rectangle, flat};
use crate::{Crossing, DEFAULT_SNAP_RANGE, LinkKind, NavMesh, Query};

/// One direction of a link that the query may use.
#[derive(Clone, Copy)]
pub(super) struct LinkStep {
    pub crossing: Crossing,
    pub from: Spot,
    pub to: Spot,
    pub cost: f64,
    /// Whether the loaded tiles have this link too.
    pub is_attached: bool,
}

impl Query<'_> {
    /// A lower bound on the meters from a point to any end of a teleport. Only a teleport can cost less than
    /// the distance that it covers.
    pub(crate) fn distance_to_teleports(&self, point: DVec2) -> f64 {
        if !self.allows_kind(LinkKind::Teleport) {
            return f64::INFINITY;
        }
        let ends = self.mesh.links.teleports().flat_map(|link| [link.start, link.end]);
        let nearest = ends.map(|end| flat(end).distance(point)).fold(f64::INFINITY, f64::min);
        (nearest - f64::from(DEFAULT_SNAP_RANGE)).max(0.0)
    }
}

impl NavMesh {
    /// The enabled links near a place, with the generated links of the tiles that are not loaded.
    pub(super) fn links_of_level(&self, place: Rectangle) -> impl Iterator<Item = LevelLink<'_>> {
        let generated = self.coarse.iter().flat_map(move |graph| graph.links.touching(place));
        let unloaded = generated.filter(|(_, (tile, _))| self.tiles.at(*tile).is_none());
        let unloaded = unloaded.map(|(&id, (_, link))| LevelLink { id, link, ends: None });
        self.links.touching(place).chain(unloaded).filter(|it| it.link.enabled)
    }
}

impl View<'_> {
    /// The links that start or end in a tile.
    pub fn links_in(&mut self, tile: u32) -> &[LinkStep] {
        if self.read.tiles[tile as usize].links.is_none() {
            let mesh = self.mesh;
            let mut steps = Vec::new();
            for link in mesh.links_of_level(mesh.tile_rectangle(self.read.tiles[tile as usize].position)) {
                self.read.work += work::LINK;
                let Some([start, end]) = self.ends_of(link) else { continue };
                if start.cell.tile != tile && end.cell.tile != tile {
                    continue;
                }
                let step = |from: Spot, to: Spot| LinkStep {
                    crossing: Crossing { link: link.id, kind: link.link.kind, from: from.position, to: to.position },
                    from,
                    to,
                    cost: link.link.cost_between(from.position, to.position),
                    is_attached: link.ends.is_some(),
                };
                steps.push(step(start, end));
                if link.link.two_way {
                    steps.push(step(end, start));
                }
            }
            steps.retain(|step| self.allows_step(step.from.cell, step.to.cell));
            self.read.tiles[tile as usize].links = Some(steps);
        }
        self.read.tiles[tile as usize].links.as_deref().unwrap_or_default()
    }

    fn ends_of(&mut self, LevelLink { link, ends, .. }: LevelLink) -> Option<[Spot; 2]> {
        let mesh = self.mesh;
        let points = ends.map_or([link.start, link.end], |ends| ends.map(|end| end.position));
        if !(self.query.allows_kind(link.kind) && self.query.passes_doors(&mesh.doors_on_way(link.kind, points))) {
            return None;
        }
        if let Some([start, end]) = ends {
            return Some([self.spot_of(&start, 0.0)?, self.spot_of(&end, 0.0)?]);
        }
        if !(mesh.is_unloaded(link.start) || mesh.is_unloaded(link.end)) {
            return None;
        }
        let ends = [self.find_end(link.start)?, self.find_end(link.end)?];
        if mesh.is_link_barred(link, ends.map(|end| end.position)) { None } else { Some(ends) }
    }

    /// As among loaded tiles, an end does not move out from under an obstacle.
    fn find_end(&mut self, point: Vec3) -> Option<Spot> {
        let mesh = self.mesh;
        if mesh.obstacles_near(Rectangle::around(&[point], DEFAULT_SNAP_RANGE)).next().is_none() {
            return self.snap(point, DEFAULT_SNAP_RANGE, |_| true);
        }
        if !mesh.is_unloaded(point) {
            return self.spot_of(&mesh.find_link_end(point)?, 0.0);
        }
        let anchor = mesh.only_coarse_graph().coarse_snap(point, DEFAULT_SNAP_RANGE)?;
        self.snap(anchor.position, LINK_END_TOLERANCE, |_| true)
    }
}
