//! Generates drop and jump links from the ledges of a baked navmesh.

use glam::Vec3;
use prowl_base::math::{from_ground, ground};

use super::BakeSettings;
use crate::{Geometry, Link, LinkKind, Location, NavMesh, Path, PathStatus, TilePosition};

/// A link is generated only if the walk around is this many times as long.
const MIN_DETOUR_RATIO: f32 = 2.0;

/// Takeoff points along the navmesh boundary, each with the direction that leads off the navmesh.
pub(super) fn takeoff_points(mesh: &NavMesh, spacing: f32) -> Vec<(Location, Vec3)> {
    let mut found = Vec::new();
    for wall in mesh.wall_ids() {
        let [start, end] = mesh.ends(wall);
        let side = end - start;
        let outward = -side.perp().normalize().as_vec2();
        // A wall much shorter than the spacing is the bevel of a corner.
        let count = (side.length() / f64::from(spacing) + 0.6) as u32;
        let points = (0..count).map(|index| start + side * ((f64::from(index) + 0.5) / f64::from(count)));
        found.extend(points.map(|at| (mesh.location(mesh.polygon_of(wall), at), from_ground(outward))));
    }
    found
}

pub(super) struct LinkFinder<'a> {
    pub mesh: &'a NavMesh,
    pub geometry: &'a Geometry,
    pub settings: &'a BakeSettings,
}

impl LinkFinder<'_> {
    /// The links that start in one tile.
    pub fn links_from(&self, tile: TilePosition) -> Vec<Link> {
        let takeoffs = takeoff_points(self.mesh, self.settings.link_spacing);
        let mut links = Vec::new();
        let mut path = Path::default();
        for (start, outward) in
            takeoffs.into_iter().filter(|(start, _)| self.mesh.tile(start.polygon.tile).position == tile)
        {
            if let Some((kind, end)) = self.find_landing(start.position, outward)
                && self.is_shortcut(start.position, end, &mut path)
            {
                links.push(Link { kind, start: start.position, end, two_way: false, ..Link::default() });
            }
        }
        links
    }

    fn first_hit(&self, from: Vec3, to: Vec3) -> Option<Vec3> {
        let hit = self.geometry.first_hit(from, to, |part| self.settings.includes(part));
        hit.map(|hit| hit.position)
    }

    /// Finds a jump to the nearest floor at about the same height. If there is none, finds a drop to a floor below
    /// the ledge.
    pub fn find_landing(&self, start: Vec3, outward: Vec3) -> Option<(LinkKind, Vec3)> {
        let &BakeSettings { agent_radius, max_step, max_drop, max_jump, .. } = self.settings;
        let cell = self.settings.effective_cell_size();
        // On both sides of a gap, the navmesh ends before the ledge by the agent's radius plus up to two cells.
        let margins = 2.0 * (agent_radius + 2.0 * cell);
        let points_up_to =
            |farthest: f32| (2..=(farthest / cell) as u32).map(move |cells| start + outward * (cells as f32 * cell));
        let floor_under = |point: Vec3, depth: f32| {
            let floor = self.first_hit(point + Vec3::Y * max_step, point - Vec3::Y * depth)?;
            let near = self.mesh.closest(floor, max_step.max(2.0 * self.settings.cell_height))?.position;
            (ground(near - floor).length() < cell / 2.0).then_some(near)
        };

        let is_air = |point: &Vec3| self.first_hit(*point + Vec3::Y * max_step, *point - Vec3::Y * max_step).is_none();

        let jump_range = if max_jump > 0.0 { max_jump + margins } else { 0.0 };
        if let Some(end) = points_up_to(jump_range).find_map(|point| floor_under(point, max_step)) {
            let gap = points_up_to(ground(end - start).length()).filter(is_air).count() as f32 * cell;
            if gap > 0.0 && gap <= max_jump + cell && self.has_room(start, end) {
                return Some((LinkKind::Jump, end));
            }
        }

        let clear_of_the_ledge =
            points_up_to(margins + agent_radius).filter(|point| point.distance(start) >= 2.0 * agent_radius);
        let mut floors =
            clear_of_the_ledge.filter_map(|point| floor_under(point, max_drop + self.settings.cell_height));
        let end = floors.find(|&end| start.y - end.y > max_step && self.has_room(start, end))?;
        Some((LinkKind::Drop, end))
    }

    /// Whether an agent has room to move straight out from `start`, and then straight down to `end`.
    fn has_room(&self, start: Vec3, end: Vec3) -> bool {
        let &BakeSettings { agent_radius, agent_height, max_step, .. } = self.settings;
        let over = end.with_y(start.y.max(end.y));
        let side = (end - start).cross(Vec3::Y).normalize_or_zero() * (0.9 * agent_radius);
        let knee = max_step + 0.01;
        [-side, Vec3::ZERO, side].into_iter().all(|aside| {
            let is_clear = |from: Vec3, to: Vec3, up: f32| {
                self.first_hit(from + aside + Vec3::Y * up, to + aside + Vec3::Y * up).is_none()
            };
            [knee, knee.midpoint(agent_height), 0.95 * agent_height].into_iter().all(|up| is_clear(start, over, up))
                && (over == end || is_clear(over, end, knee))
        })
    }

    fn is_shortcut(&self, start: Vec3, end: Vec3, path: &mut Path) -> bool {
        self.mesh.find_path(start, end, path).is_ok()
            && (path.status() != PathStatus::Complete || path.length() > MIN_DETOUR_RATIO * start.distance(end))
    }
}
