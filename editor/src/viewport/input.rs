//! The pointer and the keys in the viewport: the camera, picking, placing, dragging, and driving the player.

use eframe::egui::{CursorIcon, Key, PointerButton, Pos2, Rect, Response, Ui};
use glam::Vec3;
use prowl_runtime::math::yaw_of;
use prowl_runtime::nav::RayHit;
use prowl_runtime::project::Shape;

use super::Viewport;
use super::cast::Cast;
use crate::panels::Desk;
use crate::session::{Placeable, Selection, Session};

/// Points on the screen within which a click hits something small.
const REACH: f32 = 11.0;

impl Viewport {
    pub(super) fn handle_input(&mut self, ui: &Ui, response: &Response, session: &mut Session, desk: &mut Desk) {
        let rect = response.rect;
        if session.play.is_some() || response.secondary_clicked() || ui.input(|input| input.key_pressed(Key::Escape)) {
            self.placing = None;
        }
        if let Some(pointer) = response.hover_pos() {
            let factor = ui.input(|input| (-input.smooth_scroll_delta.y * 0.003).exp() / input.zoom_delta());
            if factor != 1.0 {
                let pivot = self.floor_at(pointer, rect, session).unwrap_or(self.camera.target);
                self.camera.zoom(factor, pivot);
            }
            if self.placing.is_some() {
                ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
            }
        }
        self.drag(ui, response, session);
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            self.click(pointer, rect, session, desk);
        }
        self.drive_player(ui, session);
    }

    /// The nearest surface that is shown under a point of the screen.
    fn hit(&self, at: Pos2, rect: Rect, session: &Session) -> Option<RayHit> {
        let stage = session.baker.staged.stage.as_ref()?;
        let (eye, ray) = (self.camera.eye(), self.camera.ray(at, rect));
        stage.rays().first_hit(eye, eye + ray * self.camera.far(), |hit| {
            hit.normal.dot(ray) < 0.0 && self.cut_off.is_none_or(|height| hit.position.y <= height)
        })
    }

    /// The surface under a point of the screen, or in an empty level the ground plane.
    fn floor_at(&self, at: Pos2, rect: Rect, session: &Session) -> Option<Vec3> {
        let plane = || self.camera.on_plane(at, rect, 0.0).filter(|_| session.baker.staged.bounds().is_none());
        self.hit(at, rect, session).map(|hit| hit.position).or_else(plane)
    }

    /// The handle in front of the selected entity that turns it.
    pub(super) fn facing_handle(&self, rect: Rect, session: &Session) -> Option<Vec3> {
        let Selection::Entity(index) = session.selection else { return None };
        let pose = session.level()?.1.entities.get(index)?.pose();
        let reach = (self.camera.depth(pose.position) * super::Camera::metres_per_point(rect) * 38.0).max(1.2);
        (session.play.is_none() && self.placing.is_none()).then(|| pose.position + pose.forward() * reach)
    }

    fn is_near(&self, point: Vec3, at: Pos2, rect: Rect) -> bool {
        self.camera.project(point, rect).is_some_and(|shown| shown.distance(at) <= REACH)
    }

    /// The agent or waypoint under a point of the screen.
    fn marker_at(&self, at: Pos2, rect: Rect, session: &Session) -> Option<Selection> {
        let (_, level) = session.level()?;
        let cast = Cast::of(session);
        let distances = cast.members.iter().filter_map(|member| {
            let (feet, top) =
                (self.camera.project(member.pose.position, rect)?, self.camera.project(member.top(), rect)?);
            let along = ((at - feet).dot(top - feet) / (top - feet).length_sq().max(1.0)).clamp(0.0, 1.0);
            let width =
                member.radius / (self.camera.depth(member.pose.position) * super::Camera::metres_per_point(rect));
            Some((at.distance(feet.lerp(top, along)), member)).filter(|(distance, _)| *distance <= width.max(REACH))
        });
        let agent = distances.min_by(|a, b| a.0.total_cmp(&b.0));
        let agent = agent
            .and_then(|(_, member)| level.entities.iter().position(|entity| entity.name == member.name))
            .map(Selection::Entity);
        agent.or_else(|| {
            let owner = session.selection.entity().filter(|_| session.play.is_none())?;
            let index = level
                .entities
                .get(owner)?
                .route
                .iter()
                .position(|waypoint| self.is_near(waypoint.position, at, rect))?;
            Some(Selection::Waypoint(owner, index))
        })
    }

    fn piece_at(&self, at: Pos2, rect: Rect, session: &Session) -> Option<Selection> {
        let geometry = session.baker.staged.stage.as_ref()?.geometry();
        Some(Selection::Piece(geometry.piece_of(self.hit(at, rect, session)?.triangle)))
    }

    fn click(&mut self, at: Pos2, rect: Rect, session: &mut Session, desk: &mut Desk) {
        let floor = self.floor_at(at, rect, session);
        if let Some(what) = self.placing {
            let Some(floor) = floor else { return };
            session.place(what, floor);
            self.placing.take_if(|what| *what != Placeable::Waypoint);
        } else if let Some(marker) = self.marker_at(at, rect, session) {
            session.select(marker);
            desk.follows_agent = true;
        } else if let Some(play) = &session.play {
            floor.into_iter().for_each(|floor| play.send_player_to(floor));
        } else {
            session.select(self.piece_at(at, rect, session).unwrap_or(Selection::Nothing));
        }
    }

    fn drag(&mut self, ui: &Ui, response: &Response, session: &mut Session) {
        let (rect, is_primary) = (response.rect, response.dragged_by(PointerButton::Primary));
        let (origin, shift) = ui.input(|input| (input.pointer.press_origin(), input.modifiers.shift));
        if response.drag_started() {
            self.grab = origin
                .filter(|_| is_primary && !shift && session.play.is_none())
                .and_then(|origin| self.grab_at(origin, rect, session));
        }
        let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) else { return };
        let position = session.selected_position().unwrap_or_default();
        match self.grab {
            None if shift || response.dragged_by(PointerButton::Middle) => self.camera.pan(response.drag_delta(), rect),
            None => self.camera.orbit(response.drag_delta()),
            Some(Grab::Facing(entity)) => {
                if let Some(point) = self.camera.on_plane(pointer, rect, position.y) {
                    let degrees = yaw_of(point - position, 0.0).to_degrees().round() + 0.0;
                    session.edit_level("Turn agent", |level| {
                        level.entities.get_mut(entity).map(|entity| entity.yaw = degrees)
                    });
                }
            }
            Some(Grab::Feet(offset)) => self
                .floor_at(pointer + offset, rect, session)
                .into_iter()
                .for_each(|floor| session.move_selected_to(floor)),
            Some(Grab::Box { height, offset }) => {
                let moved =
                    self.camera.on_plane(pointer, rect, height).map(|point| ((point + offset) * 10.0).round() / 10.0);
                moved.into_iter().for_each(|moved| session.move_selected_to(moved.with_y(position.y)));
            }
        }
    }

    /// Agents and waypoints can be dragged at once. A box must be selected first, or the camera could never orbit.
    fn grab_at(&self, at: Pos2, rect: Rect, session: &mut Session) -> Option<Grab> {
        if self.facing_handle(rect, session).is_some_and(|handle| self.is_near(handle, at, rect)) {
            return session.selection.entity().map(Grab::Facing);
        }
        if let Some(marker) = self.marker_at(at, rect, session) {
            session.select(marker);
            return Some(Grab::Feet(self.camera.project(session.selected_position()?, rect)? - at));
        }
        let Selection::Piece(index) = self.piece_at(at, rect, session).filter(|piece| *piece == session.selection)?
        else {
            return None;
        };
        let (piece, point) = (session.level()?.1.geometry.get(index)?, self.hit(at, rect, session)?.position);
        matches!(piece.shape, Shape::Box(..)).then_some(Grab::Box { height: point.y, offset: piece.position - point })
    }

    fn drive_player(&self, ui: &Ui, session: &mut Session) {
        let Some(play) = &mut session.play else { return };
        let is_free = crate::widgets::are_keys_free(ui.ctx());
        let held = |keys: [Key; 2]| {
            f32::from(
                is_free
                    && ui.input(|input| {
                        !input.modifiers.command && !input.modifiers.alt && keys.iter().any(|&key| input.key_down(key))
                    }),
            )
        };
        let ahead = held([Key::W, Key::ArrowUp]) - held([Key::S, Key::ArrowDown]);
        let right = held([Key::D, Key::ArrowRight]) - held([Key::A, Key::ArrowLeft]);
        let pace = if ui.input(|input| input.modifiers.shift) { 0.4 } else { 1.0 };
        play.steer_player((self.camera.ahead() * ahead + self.camera.right() * right).normalize_or_zero() * pace);
    }
}

/// What a drag has hold of, if not the camera.
#[derive(Clone, Copy)]
pub(super) enum Grab {
    /// The facing of this entity.
    Facing(usize),
    /// The selected agent or waypoint, whose feet are this far from the pointer on the screen.
    Feet(eframe::egui::Vec2),
    /// The selected box, taken at this height, with its position this far from there.
    Box { height: f32, offset: Vec3 },
}
