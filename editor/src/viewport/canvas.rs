//! Draws lines and labels flat over the scene, so that they show through walls.

use eframe::egui::{Align2, Color32, Mesh, Painter, Pos2, Rect, Shape, Stroke, vec2};
use glam::Vec3;
use prowl_nav::{Bounds, Volume};

use super::Camera;
use crate::theme::{self, scene as colors};

pub struct Canvas {
    pub painter: Painter,
    pub camera: Camera,
    pub rect: Rect,
}

impl Canvas {
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        self.camera.project(point, self.rect)
    }

    /// Each piece is cut where it passes behind the camera.
    pub fn line(&self, points: &[Vec3], stroke: impl Into<Stroke>) {
        let stroke = stroke.into();
        let in_front = |point: Vec3, other: Vec3| {
            let depth = self.camera.depth(point);
            let near = self.camera.near();
            self.project(if depth >= near {
                point
            } else {
                point.lerp(other, (near - depth) / (self.camera.depth(other) - depth))
            })
        };
        for pair in
            points.windows(2).filter(|pair| pair.iter().any(|&point| self.camera.depth(point) > self.camera.near()))
        {
            if let Some(ends) = in_front(pair[0], pair[1]).zip(in_front(pair[1], pair[0])) {
                self.painter.line_segment(ends.into(), stroke);
            }
        }
    }

    pub fn outline_box(&self, Bounds { min, max }: Bounds, color: Color32) {
        let ring = |y: f32| {
            [(min.x, min.z), (max.x, min.z), (max.x, max.z), (min.x, max.z), (min.x, min.z)]
                .map(|(x, z)| Vec3::new(x, y, z))
        };
        let bottom = ring(min.y);
        let top = ring(max.y);
        self.line(&bottom, (1.2, color));
        self.line(&top, (1.2, color));
        for corner in 0..4 {
            self.line(&[bottom[corner], top[corner]], (1.2, color));
        }
    }

    /// A label rises until it is clear of those that are `taken`, and returns where it ended up.
    pub fn label(&self, at: Pos2, align: Align2, text: String, color: Color32, taken: &[Rect]) -> Rect {
        let text = self.painter.layout(text, theme::SMALL, color, self.rect.width() - 28.0);
        let mut area = align.anchor_size(at, text.size() + vec2(10.0, 4.0));
        for _ in 0..6 {
            let Some(other) = taken.iter().find(|other| other.intersects(area)) else { break };
            area = area.translate(vec2(0.0, other.top() - area.bottom() - 2.0));
        }
        self.painter.rect_filled(area, theme::RADIUS, colors::LABEL_BACK);
        self.painter.galley(area.min + vec2(5.0, 2.0), text, color);
        area
    }

    /// A label over a point of the scene.
    pub fn label_over(&self, point: Vec3, text: String, color: Color32, taken: &mut Vec<Rect>) {
        if let Some(at) = self.project(point) {
            taken.push(self.label(at - vec2(0.0, 7.0), Align2::CENTER_BOTTOM, text, color, taken));
        }
    }

    /// A label that touches a point of the screen: above it, or else to a side or below. With no room, there is none.
    pub fn label_beside(&self, at: Pos2, text: String, color: Color32, taken: &mut Vec<Rect>) {
        let size = self.painter.layout_no_wrap(text.clone(), theme::SMALL, color).size() + vec2(10.0, 4.0);
        let places = [
            (Align2::CENTER_BOTTOM, vec2(0.0, -7.0)),
            (Align2::LEFT_CENTER, vec2(11.0, 4.0)),
            (Align2::RIGHT_CENTER, vec2(-11.0, 4.0)),
            (Align2::LEFT_BOTTOM, vec2(8.0, -6.0)),
            (Align2::RIGHT_BOTTOM, vec2(-8.0, -6.0)),
            (Align2::CENTER_TOP, vec2(0.0, 24.0)),
        ];
        let has_room = |(align, offset): &(Align2, _)| {
            let area = align.anchor_size(at + *offset, size);
            self.rect.contains_rect(area) && taken.iter().all(|other| !other.intersects(area))
        };
        if let Some((align, offset)) = places.into_iter().find(has_room) {
            taken.push(self.label(at + offset, align, text, color, &[]));
        }
    }

    pub fn dot(&self, point: Vec3, radius: f32, color: Color32) {
        if let Some(at) = self.project(point) {
            self.painter.circle(at, radius, color, (1.0, colors::SKY));
        }
    }

    /// The head of an arrow that points from `from` to `tip`.
    pub fn arrowhead(&self, from: Vec3, tip: Vec3, color: Color32) {
        let Some((from, tip)) = self.project(from).zip(self.project(tip)) else { return };
        let back = (from - tip).normalized() * 9.0;
        let corners = vec![tip, tip + back + back.rot90() * 0.45, tip + back - back.rot90() * 0.45];
        self.painter.add(Shape::convex_polygon(corners, color, Stroke::NONE));
    }

    /// The edges of a volume, and a `fill` over each of its faces.
    pub fn volume(&self, volume: &Volume, stroke: Stroke, fill: Color32) {
        let faces = faces_of(volume);
        for face in &faces {
            if let Some(corners) = face.iter().map(|&corner| self.project(corner)).collect::<Option<Vec<_>>>() {
                // Feathered edges would grow spikes on a face that is seen edge on.
                let mut mesh = Mesh::default();
                for &corner in &corners {
                    mesh.colored_vertex(corner, fill);
                }
                for last in 2..corners.len() as u32 {
                    mesh.add_triangle(0, last - 1, last);
                }
                self.painter.add(mesh);
            }
        }
        for side in &faces[1..] {
            self.line(side, stroke);
        }
    }
}

/// The top of a volume, and then its sides.
pub fn faces_of(volume: &Volume) -> Vec<Vec<Vec3>> {
    let base: Vec<_> = volume.base().collect();
    let up = Vec3::Y * volume.size().y;
    let sides = base.iter().zip(base.iter().cycle().skip(1)).map(|(&a, &b)| vec![a, b, b + up, a + up]);
    std::iter::once(base.iter().map(|&corner| corner + up).collect()).chain(sides).collect()
}

/// The triangles from a polygon's first corner to each of its other sides.
pub fn fan(corners: &[Vec3]) -> impl Iterator<Item = Vec3> {
    (2..corners.len()).flat_map(|last| [corners[0], corners[last - 1], corners[last]])
}
