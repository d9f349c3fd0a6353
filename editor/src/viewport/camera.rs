//! A camera that orbits a point, or flies.

use std::f32::consts::FRAC_PI_2;

use eframe::egui::{Pos2, Rect, Vec2, pos2};
use glam::{Mat4, Vec3};
use prowl_base::math::Pose;
use prowl_nav::Bounds;

/// The tangent of half the vertical field of view, which is 40°.
const TAN_HALF_FOV: f32 = 0.364;
/// Looking exactly down would leave the screen's up direction undefined.
const MAX_PITCH: f32 = FRAC_PI_2 - 0.001;

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub target: Vec3,
    pub distance: f32,
    yaw: f32,
    /// Radians below the horizon.
    pitch: f32,
    /// The box around the level. The camera sees to its far side.
    pub level: Option<Bounds>,
}

impl Default for Camera {
    fn default() -> Self {
        Self { target: Vec3::ZERO, distance: 30.0, yaw: 0.12, pitch: 1.0, level: None }
    }
}

impl Camera {
    /// Away from the viewer, on the ground plane.
    pub fn ahead(&self) -> Vec3 {
        Pose { position: Vec3::ZERO, yaw: self.yaw }.forward()
    }

    pub fn right(&self) -> Vec3 {
        self.ahead().cross(Vec3::Y)
    }

    pub fn forward(&self) -> Vec3 {
        self.ahead() * self.pitch.cos() - Vec3::Y * self.pitch.sin()
    }

    fn up(&self) -> Vec3 {
        self.right().cross(self.forward())
    }

    pub fn eye(&self) -> Vec3 {
        self.target - self.forward() * self.distance
    }

    pub fn near(&self) -> f32 {
        self.distance * 0.02
    }

    pub fn far(&self) -> f32 {
        let eye = self.eye();
        let far_corner = self.level.map_or(0.0, |level| (level.min - eye).abs().max((level.max - eye).abs()).length());
        // The depth buffer cannot serve a much greater range.
        (self.distance * 30.0 + 300.0).max(far_corner.min(self.near() * 1e6))
    }

    /// Whether any of a sphere may be inside the field of view.
    pub fn can_see(&self, center: Vec3, radius: f32, aspect: f32) -> bool {
        let offset = center - self.eye();
        let is_within = |across: Vec3, tangent: f32| {
            offset.dot(across).abs() - tangent * self.depth(center) <= radius * tangent.hypot(1.0)
        };
        is_within(self.right(), TAN_HALF_FOV * aspect) && is_within(self.up(), TAN_HALF_FOV)
    }

    /// The view-projection matrix for camera-relative positions, which stay precise far from the origin.
    pub fn matrix(&self, aspect: f32) -> Mat4 {
        Mat4::perspective_rh_gl(2.0 * TAN_HALF_FOV.atan(), aspect, self.near(), self.far())
            * Mat4::look_to_rh(Vec3::ZERO, self.forward(), self.up())
    }

    /// The size of one screen point, in meters, at a depth of one meter.
    pub fn meters_per_point(rect: Rect) -> f32 {
        2.0 * TAN_HALF_FOV / rect.height()
    }

    /// How far in front of the eye a point is.
    pub fn depth(&self, point: Vec3) -> f32 {
        (point - self.eye()).dot(self.forward())
    }

    /// Where a point is on the screen, unless it is behind the camera.
    pub fn project(&self, point: Vec3, rect: Rect) -> Option<Pos2> {
        let offset = point - self.eye();
        let scale = self.depth(point) * Self::meters_per_point(rect);
        let at =
            pos2(rect.center().x + offset.dot(self.right()) / scale, rect.center().y - offset.dot(self.up()) / scale);
        (self.depth(point) >= self.near() * 0.5 && at.is_finite()).then_some(at)
    }

    /// The direction from the eye through a point of the screen.
    pub fn ray(&self, at: Pos2, rect: Rect) -> Vec3 {
        let offset = (at - rect.center()) * Self::meters_per_point(rect);
        (self.forward() + self.right() * offset.x - self.up() * offset.y).normalize()
    }

    /// Where the ray through a screen position meets a horizontal plane.
    pub fn on_plane(&self, at: Pos2, rect: Rect, height: f32) -> Option<Vec3> {
        self.on_any_plane(at, rect, Vec3::Y * height, Vec3::Y).map(|point| point.with_y(height))
    }

    /// The same for the plane through `origin`.
    pub fn on_any_plane(&self, at: Pos2, rect: Rect, origin: Vec3, normal: Vec3) -> Option<Vec3> {
        let ray = self.ray(at, rect);
        let along = (origin - self.eye()).dot(normal) / ray.dot(normal);
        (0.0..self.far()).contains(&along).then(|| self.eye() + ray * along)
    }

    /// How far along a line the point is that lies nearest to the ray through a point of the screen.
    pub fn along_axis(&self, at: Pos2, rect: Rect, origin: Vec3, direction: Vec3) -> Option<f32> {
        let ray = self.ray(at, rect);
        let offset = self.eye() - origin;
        let cosine = ray.dot(direction);
        // If the axis points at the camera, a tiny pointer move would cause a huge jump.
        if cosine.abs() < 0.995 {
            Some((offset.dot(direction) - cosine * offset.dot(ray)) / (1.0 - cosine * cosine))
        } else {
            None
        }
    }

    pub fn orbit(&mut self, drag: Vec2) {
        self.yaw -= drag.x * 0.007;
        self.pitch = (self.pitch + drag.y * 0.007).clamp(self.pitch.min(-0.4), MAX_PITCH);
    }

    /// Rotates the camera without moving the eye.
    pub fn look_around(&mut self, drag: Vec2) {
        let eye = self.eye();
        self.yaw -= drag.x * 0.004;
        self.pitch = (self.pitch + drag.y * 0.004).clamp(-MAX_PITCH, MAX_PITCH);
        self.target += eye - self.eye();
    }

    /// Moves right, up and forward, in multiples of the orbit distance.
    pub fn fly(&mut self, direction: Vec3) {
        self.target += (self.right() * direction.x + Vec3::Y * direction.y + self.forward() * direction.z)
            * self.distance.max(6.0);
    }

    /// Changes the orbit distance without moving the eye.
    pub fn focus_at(&mut self, distance: f32) {
        let distance = distance.clamp(6.0, 1e6);
        self.target = self.eye() + self.forward() * distance;
        self.distance = distance;
    }

    pub fn pan(&mut self, drag: Vec2, rect: Rect) {
        self.target += (self.up() * drag.y - self.right() * drag.x) * self.distance * Self::meters_per_point(rect);
    }

    /// Scales the distance, keeping `pivot` where it is on the screen.
    pub fn zoom(&mut self, factor: f32, pivot: Vec3) {
        let distance = (self.distance * factor).clamp(1.0, 1e6);
        self.target = pivot + (self.target - pivot) * (distance / self.distance);
        self.distance = distance;
    }

    /// Looks down at an angle, in a direction on the ground plane.
    pub fn look_along(&mut self, direction: Vec3) {
        self.yaw = f32::atan2(-direction.x, -direction.z);
        self.pitch = Self::default().pitch;
    }

    pub fn look_down(&mut self) {
        self.yaw = 0.0;
        self.pitch = MAX_PITCH;
    }

    /// Comes as close as it can with all of a box in view.
    pub fn frame(&mut self, bounds: Bounds, aspect: f32) {
        self.target = bounds.center();
        let needed = (0..8).map(|corner: u32| {
            let offset =
                (Vec3::new((corner & 1) as f32, (corner >> 1 & 1) as f32, (corner >> 2) as f32) - 0.5) * bounds.size();
            let across = (offset.dot(self.right()).abs() / aspect).max(offset.dot(self.up()).abs());
            across / TAN_HALF_FOV - offset.dot(self.forward())
        });
        self.distance = needed.fold(6.0, f32::max).min(1e6) * 1.03;
    }
}
