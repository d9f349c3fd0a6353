//! Debug drawing of agents' senses, paths and claims.

use glam::Vec3;
use prowl_base::math::Pose;
use serde::{Deserialize, Serialize};

use crate::perception::{Hearing, Noise, Sight};
use crate::places::{CoverHeight, CoverPoint, SmartObject};
use crate::sim::senses::Surroundings;
use crate::spawn::Spawner;
use crate::tactics::RingSlot;
use crate::world::{EntityRef, World};

/// No more cover points than this are drawn.
const MAX_COVER: usize = 4000;
/// No more cells of search maps than this are drawn.
const MAX_SEARCH_CELLS: usize = 20_000;

/// The category of a debug shape. The renderer picks a color for each category.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias("DebugColor", "Style", "Category"))]
pub enum Ink {
    /// An agent's path.
    Path,
    /// Where an agent will be in half a second.
    Velocity,
    /// A view cone with no target in it.
    Sight,
    /// The view cone of an agent that sees a target.
    Alert,
    /// Where a target that is out of sight was last sensed.
    Memory,
    /// The view cone of a suspicious agent, the position of its suspect, or its point to investigate.
    Suspicion,
    /// How far an agent hears.
    Hearing,
    /// A noise, spreading out to its reach, or floor on which it is heard.
    Noise,
    /// From an attacker to its victim.
    Damage,
    /// A cover point, a smart object's slot or a ring slot.
    Place,
    /// A claimed place, and the line to it from its holder.
    Claim,
    /// The line from an agent to its aggro focus.
    Aggro,
    /// The area in which a spawner spawns.
    Spawner,
    /// A spawner's activation range, or a level of detail distance.
    Reach,
    /// The part of an agent's path that is on the coarse graph.
    CoarsePath,
    /// Floor on which a noise is heard through a wall, a floor or a shut door.
    MuffledNoise,
    /// Floor on which a lost target may be.
    Search,
}

/// One thing to draw, in world space.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shape {
    /// A line through these points.
    Line(Vec<Vec3>),
    /// Filled triangles from the first point to each pair of the others.
    Fan(Vec<Vec3>),
    /// A mark on the floor.
    Marker(Vec3),
    /// A horizontal circle: its center and radius.
    Circle(Vec3, f32),
    /// One square of a heat map on the floor, with its sides along X and Z.
    Patch {
        /// Its center.
        center: Vec3,
        /// The length of its sides, in meters.
        size: f32,
        /// From 0 to 1.
        strength: f32,
    },
}

/// A target for debug shapes: the editor's viewport, or a game's own debug renderer.
#[doc(alias("DebugDraw", "Gizmos"))]
pub trait Draw {
    /// Draws one shape.
    fn draw(&mut self, shape: Shape, ink: Ink);
}

impl Draw for Vec<(Shape, Ink)> {
    fn draw(&mut self, shape: Shape, ink: Ink) {
        self.push((shape, ink));
    }
}

/// Draws a fan on the floor for each zone of sight, cut where a target would be hidden. The zones overlap. Floor
/// above or below the agent that it would see is drawn as patches. `target_height_scale` is 1 for a standing target.
pub fn draw_sight(
    pose: Pose,
    sight: &Sight,
    target_height_scale: f32,
    surroundings: Surroundings,
    ink: Ink,
    canvas: &mut impl Draw,
) {
    let levels = surroundings.visible_levels(sight, pose, target_height_scale);
    // A fan that floats beyond an edge would hide the blind spot under that.
    let on_floor =
        |end| if levels.overlooks_drop { surroundings.edge_between(pose.position, end).unwrap_or(end) } else { end };
    for zone in surroundings.visible_floor(sight, pose, target_height_scale) {
        let outline = zone.outline.into_iter().map(on_floor);
        canvas.draw(Shape::Fan(std::iter::once(pose.position).chain(outline).collect()), ink);
    }
    for center in levels.points {
        canvas.draw(Shape::Patch { center, size: levels.spacing, strength: 1.0 }, ink);
    }
}

/// Draws the floor on which a noise is heard, stronger where it is louder. This takes some milliseconds.
pub fn draw_carry(noise: &Noise, hearing: &Hearing, surroundings: Surroundings, canvas: &mut impl Draw) {
    let carry = surroundings.carry(noise, hearing);
    for sample in carry.samples {
        let patch =
            Shape::Patch { center: sample.position, size: carry.spacing, strength: sample.loudness / noise.reach };
        canvas.draw(patch, if sample.is_muffled { Ink::MuffledNoise } else { Ink::Noise });
    }
}

/// Draws a cover point as a bracket toward what gives the cover, which is doubled for high cover.
pub fn draw_cover(point: &CoverPoint, ink: Ink, canvas: &mut impl Draw) {
    let (ahead, side) = (point.facing, point.facing.cross(Vec3::Y) * 0.35);
    for depth in [0.3, 0.12].into_iter().take(if point.height == CoverHeight::High { 2 } else { 1 }) {
        let front = point.position + ahead * depth;
        canvas.draw(Shape::Line(vec![front - side - ahead * 0.25, front, front + side - ahead * 0.25]), ink);
    }
}

/// Draws each slot of a smart object, with the way that it faces.
pub fn draw_slots(object: &SmartObject, pose: &Pose, canvas: &mut impl Draw) {
    for slot in object.slots.iter().map(|slot| slot.pose(pose)) {
        canvas.draw(Shape::Circle(slot.position, 0.3), Ink::Place);
        canvas.draw(Shape::Line(vec![slot.position, slot.position + slot.forward() * 0.55]), Ink::Place);
    }
}

/// Draws a spawner's spawn area. With `in_full`, also draws its activation range.
pub fn draw_spawner(spawner: &Spawner, position: Vec3, in_full: bool, canvas: &mut impl Draw) {
    canvas.draw(Shape::Circle(position, spawner.radius), Ink::Spawner);
    if in_full && let Some(needs) = &spawner.needs {
        canvas.draw(Shape::Circle(position, needs.within), Ink::Reach);
    }
}

impl World {
    /// Draws cover points, smart object slots, ring slots, spawners, and the level of detail distances.
    pub fn draw_places(&self, canvas: &mut impl Draw) {
        for (_, point) in self.cover_points().take(MAX_COVER) {
            draw_cover(&point, Ink::Place, canvas);
        }
        for entity in self.entities() {
            if let Some(object) = entity.smart_object() {
                draw_slots(object, &entity.feet(), canvas);
            }
            if let Some(run) = entity.spawner() {
                draw_spawner(run.settings(), entity.feet().position, false, canvas);
            }
        }
        for (target, ring) in self.rings() {
            let Some(center) = self.entity(target).map(|target| target.feet().position) else { continue };
            let is_in_use = |radius: f32| ring.holders().any(|(_, held)| held.radius == radius);
            let is_free = |slot: &RingSlot| {
                ring.holders().all(|(_, held)| (held.radius, held.bearing) != (slot.radius, slot.bearing))
            };
            for slot in ring.slots().filter(|slot| is_in_use(slot.radius) && is_free(slot)) {
                canvas.draw(Shape::Marker(slot.position(center)), Ink::Place);
            }
        }
        let limits = [self.level_of_detail().far_distance, self.level_of_detail().sleep_distance];
        if let Some(viewer) = self.viewer() {
            for limit in limits.into_iter().filter(|&limit| limit > 0.0) {
                canvas.draw(Shape::Circle(viewer, limit), Ink::Reach);
            }
        }
    }

    /// Draws each search map as patches, which are stronger where the lost target is more likely to be.
    pub fn draw_search_maps(&self, canvas: &mut impl Draw) {
        let patches = self.search_maps().flat_map(|map| {
            let cells = map.cells().filter(|cell| cell.likelihood > 0.0);
            cells.map(move |cell| Shape::Patch {
                center: cell.position,
                size: map.cell_size(),
                strength: cell.likelihood,
            })
        });
        for patch in patches.take(MAX_SEARCH_CELLS) {
            canvas.draw(patch, Ink::Search);
        }
    }

    /// Draws the floor on which an agent would see a target. `target_height_scale` is 1 for a standing one.
    #[doc(hidden)]
    pub fn draw_view(&self, agent: EntityRef, target_height_scale: f32, canvas: &mut impl Draw) {
        let Some((sight, awareness)) = agent.sight().zip(agent.awareness()) else { return };
        let calm = if awareness.suspect().is_some() { Ink::Suspicion } else { Ink::Sight };
        let ink = if awareness.targets().iter().any(|target| target.visible) { Ink::Alert } else { calm };
        let sight = Sight { eye_height: sight.eye_height * agent.data.body.eye_height_scale(), ..sight.clone() };
        draw_sight(agent.feet(), &sight, target_height_scale, self.view.surroundings(), ink, canvas);
    }

    /// Draws an agent's zones of sight, cut by what blocks them, and its hearing range and aggro focus.
    pub fn draw_senses(&self, agent: EntityRef, canvas: &mut impl Draw) {
        self.draw_view(agent, 1.0, canvas);
        self.draw_hearing_and_aggro(agent, canvas);
    }

    #[doc(hidden)]
    pub fn draw_hearing_and_aggro(&self, agent: EntityRef, canvas: &mut impl Draw) {
        let pose = agent.feet();
        if let Some(hearing) = agent.hearing() {
            canvas.draw(Shape::Circle(pose.position, hearing.range), Ink::Hearing);
        }
        if let Some(foe) = agent.aggro().and_then(|table| self.entity(table.focus()?)) {
            canvas.draw(Shape::Line(vec![pose.position + Vec3::Y, foe.feet().position + Vec3::Y]), Ink::Aggro);
        }
    }

    /// Draws an agent's path, velocity and claims, and the last known positions of its targets.
    pub fn draw_agent(&self, agent: EntityRef, canvas: &mut impl Draw) {
        let pose = agent.feet();
        for unseen in agent.awareness().iter().flat_map(|it| it.targets()).filter(|target| !target.visible) {
            canvas.draw(Shape::Marker(unseen.position), Ink::Memory);
        }
        let suspected =
            agent.awareness().iter().flat_map(|it| it.suspicions()).map(|it| it.position).collect::<Vec<_>>();
        for at in suspected.into_iter().chain(agent.alert()) {
            canvas.draw(Shape::Marker(at), Ink::Suspicion);
        }
        for at in agent.claims().filter_map(|(_, position)| position) {
            canvas.draw(Shape::Circle(at, 0.6), Ink::Claim);
            canvas.draw(Shape::Line(vec![pose.position, at]), Ink::Claim);
        }
        if let Some(nav) = agent.nav()
            && let Some(end) = nav.remaining_corners().last()
        {
            let corners = Vec::from_iter(std::iter::once(pose.position).chain(nav.remaining_corners()));
            let last_exact = nav.exact_corners_left();
            for (part, ink) in [(&corners[..=last_exact], Ink::Path), (&corners[last_exact..], Ink::CoarsePath)] {
                if part.len() > 1 {
                    canvas.draw(Shape::Line(part.to_vec()), ink);
                }
            }
            canvas.draw(Shape::Marker(end), Ink::Path);
        }
        if let Some(velocity) = agent.nav().map(|nav| nav.velocity()).filter(|&velocity| velocity != Vec3::ZERO) {
            canvas.draw(Shape::Line(vec![pose.position, pose.position + velocity / 2.0]), Ink::Velocity);
        }
    }
}
