//! The shape that stands for an agent: a capsule with a visor, so that its facing shows.

use std::f32::consts::{PI, TAU};

use eframe::egui::Rect;
use glam::{Vec3, Vec4};

use super::VisibleAgent;
use super::camera::Camera;
use super::scene::AgentInstance;

/// Its height, in radii.
pub const HEIGHT: f32 = 4.5;

/// At most this many agents are drawn with the detailed model.
const MAX_DETAILED: usize = 200;
/// The minimum radius of a distant agent, in screen points.
const MIN_SCREEN_RADIUS: f32 = 0.7;

/// Splits the agents in view into near ones, which get the detailed model, and distant ones.
pub fn by_distance<'a>(
    agents: impl Iterator<Item = &'a VisibleAgent>,
    camera: &Camera,
    rect: Rect,
) -> (Vec<AgentInstance>, Vec<AgentInstance>) {
    let eye = camera.eye();
    let forward = camera.forward();
    let matrix = camera.matrix(rect.aspect_ratio());
    let instances = agents.map(|it| AgentInstance {
        feet: it.pose.position,
        yaw: it.pose.yaw,
        radius: it.radius,
        height_scale: it.height_scale,
        color: it.color,
    });
    let is_in_view = |instance: &AgentInstance| {
        let at = matrix * (instance.feet - eye).extend(1.0);
        at.x.abs().max(at.y.abs()) < at.w + 4.0 * HEIGHT * instance.radius
    };
    let mut near = Vec::from_iter(instances.filter(is_in_view));
    let depth = |it: &AgentInstance| (it.feet - eye).dot(forward);
    if near.len() <= MAX_DETAILED {
        return (near, Vec::new());
    }
    near.select_nth_unstable_by(MAX_DETAILED, |a, b| depth(a).total_cmp(&depth(b)));
    let min_radius = |it: &AgentInstance| MIN_SCREEN_RADIUS * Camera::meters_per_point(rect) * depth(it);
    let mut far = near.split_off(MAX_DETAILED);
    far.extend(near.extract_if(.., |it| it.radius < 2.0 * min_radius(it)));
    for instance in &mut far {
        instance.radius = instance.radius.max(min_radius(instance));
    }
    (near, far)
}

/// The corners of its triangles at a radius of 1, facing -Z. Each has a normal, with a brightness as its fourth part.
pub fn vertices() -> Vec<(Vec3, Vec4)> {
    let body = rounded(Vec3::Y, Vec3::ONE, HEIGHT - 2.0, 1.0);
    let visor = rounded(Vec3::new(0.0, HEIGHT - 1.0, -0.75), Vec3::new(0.7, 0.35, 0.8), 0.0, 0.16);
    body.chain(visor).collect()
}

/// The low-detail model for distant agents: a spike of three triangles.
pub fn distant_model() -> Vec<(Vec3, Vec4)> {
    let foot = |step: u32| {
        let (sin, cos) = (TAU * step as f32 / 3.0).sin_cos();
        (Vec3::new(sin, 0.0, cos) * 1.6, Vec3::new(sin, 1.0, cos).normalize().extend(1.0))
    };
    (0..3).flat_map(|step| [foot(step), foot(step + 1), (Vec3::Y * HEIGHT, Vec3::Y.extend(1.0))]).collect()
}

/// An ellipsoid whose upper half is raised by `stretch`.
fn rounded(center: Vec3, radii: Vec3, stretch: f32, brightness: f32) -> impl Iterator<Item = (Vec3, Vec4)> {
    const AROUND: u32 = 14;
    /// Odd, so that one band can be the straight middle.
    const BANDS: u32 = 9;
    let corner = move |(ring, step): (u32, u32)| {
        let is_upper = ring > BANDS / 2;
        let latitude = PI * ((ring - u32::from(is_upper)) as f32 / (BANDS - 1) as f32 - 0.5);
        let longitude = TAU * step as f32 / AROUND as f32;
        let normal = Vec3::new(latitude.cos() * longitude.sin(), latitude.sin(), latitude.cos() * longitude.cos());
        (center + normal * radii + Vec3::Y * if is_upper { stretch } else { 0.0 }, normal.extend(brightness))
    };
    let quads = (0..BANDS).flat_map(|ring| (0..AROUND).map(move |step| (ring, step)));
    quads.flat_map(move |(r, s)| [(r, s), (r, s + 1), (r + 1, s + 1), (r, s), (r + 1, s + 1), (r + 1, s)].map(corner))
}
