//! The overlays that show what agents see and mean to do.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::math::Pose;
use crate::nav::RayCaster;
use crate::perception::Sight;
use crate::world::{EntityRef, World};

/// What a shape means. Whoever draws it picks the colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Ink {
    /// The way that an agent is going.
    Path,
    /// Where an agent will be in half a second.
    Velocity,
    /// A view cone with no target in it.
    Sight,
    /// The view cone of an agent that sees a target.
    Alert,
    /// Where a target that is out of sight was last sensed.
    Memory,
}

/// One thing to draw, in world space.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// A line through these points.
    Line(Vec<Vec3>),
    /// Filled triangles from the first point to each pair of the others.
    Fan(Vec<Vec3>),
    /// A mark on the floor.
    Marker(Vec3),
}

/// Something that shapes can be drawn on: the editor's viewport, or a game's own debug renderer.
pub trait Draw {
    /// Draws one shape.
    fn draw(&mut self, shape: Shape, ink: Ink);
}

impl Draw for Vec<(Shape, Ink)> {
    fn draw(&mut self, shape: Shape, ink: Ink) {
        self.push((shape, ink));
    }
}

/// Draws a view cone on the floor, cut short wherever a wall stands at eye height.
pub fn draw_sight(pose: &Pose, sight: &Sight, rays: &RayCaster, ink: Ink, canvas: &mut impl Draw) {
    let (eye, steps) = (pose.position + Vec3::Y * sight.eye_height, (sight.angle / 2.0).clamp(2.0, 180.0) as u32);
    let rim = (0..=steps).map(|step| {
        let yaw = pose.yaw + sight.angle.to_radians() * (step as f32 / steps as f32 - 0.5);
        let end = eye + Pose { yaw, ..*pose }.forward() * sight.range;
        rays.first_hit_on(eye, end, &sight.blocked_by).map_or(end, |hit| hit.position).with_y(pose.position.y)
    });
    canvas.draw(Shape::Fan(std::iter::once(pose.position).chain(rim).collect()), ink);
}

impl World {
    /// Draws one agent's path and velocity, its view cone, and where it remembers targets to be.
    pub fn draw_agent(&self, agent: EntityRef, canvas: &mut impl Draw) {
        let pose = agent.feet();
        if let Some((sight, awareness)) = agent.perception() {
            let sees_any = awareness.targets().iter().any(|target| target.visible);
            draw_sight(&pose, sight, self.stage().rays(), if sees_any { Ink::Alert } else { Ink::Sight }, canvas);
            for unseen in awareness.targets().iter().filter(|target| !target.visible) {
                canvas.draw(Shape::Marker(unseen.position), Ink::Memory);
            }
        }
        if let Some(corners) = agent.nav().map(|nav| nav.remaining_corners())
            && let Some(end) = corners.clone().last()
        {
            canvas.draw(Shape::Line(std::iter::once(pose.position).chain(corners).collect()), Ink::Path);
            canvas.draw(Shape::Marker(end), Ink::Path);
        }
        if let Some(velocity) = agent.nav().map(|nav| nav.velocity()).filter(|&velocity| velocity != Vec3::ZERO) {
            canvas.draw(Shape::Line(vec![pose.position, pose.position + velocity / 2.0]), Ink::Velocity);
        }
    }
}
