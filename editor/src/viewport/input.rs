//! The pointer in the viewport: the camera, selecting, placing and dragging.

use eframe::egui::{CursorIcon, Key, PointerButton, Pos2, Rect, Response, Ui, Vec2};
use glam::Vec3;

use super::Viewport;
use super::driving::held_keys;
use super::gizmo::GizmoDrag;
use super::handles::Handle;
use crate::commands::{Placeable, Request, UiState};
use crate::editors::level::edits::{move_selected_to, place_in_level, selected_position};
use crate::editors::level::placement::selection_flies;
use crate::session::{Selection, Session};

impl Viewport {
    pub(super) fn handle_input(&mut self, ui: &Ui, response: &Response, session: &mut Session, ui_state: &mut UiState) {
        let rect = response.rect;
        if response.secondary_clicked() || ui.input(|input| input.key_pressed(Key::Escape)) {
            self.placing = None;
            self.probe = None;
            self.stimulus_tool.armed = None;
        }
        if session.play.is_some() && self.placing.is_some_and(Placeable::needs_stopped_level) {
            self.placing = None;
        }
        // Only one tool is active at a time.
        if self.placing.is_some() {
            self.probe = None;
        }
        let was_playing = std::mem::replace(&mut self.was_playing, session.play.is_some());
        if (was_playing && session.play.is_none()) || self.placing.is_some() || self.probe.is_some() {
            self.stimulus_tool.armed = None;
        }
        self.pointer = response.hover_pos().map(|pointer| (pointer, rect));
        let is_aiming = self.is_aiming();
        self.hovered_floor = match response.hover_pos() {
            Some(pointer) if self.stimulus_tool.armed.is_some() => self.standing_floor_at(pointer, rect, session),
            Some(pointer) if is_aiming => self.floor_at(pointer, rect, session),
            _ => None,
        };
        if let Some(pointer) = response.hover_pos() {
            let factor = ui.input(|input| (-input.smooth_scroll_delta.y * 0.003).exp() / input.zoom_delta());
            if factor != 1.0 {
                let pivot = self.floor_at(pointer, rect, session).unwrap_or(self.camera.target);
                self.camera.zoom(factor, pivot);
            }
            if is_aiming {
                ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
            }
        }
        self.drag(ui, response, session);
        if response.clicked()
            && let Some(pointer) = response.interact_pointer_pos()
        {
            self.click(ui, pointer, rect, session, ui_state);
        }
        self.fly(ui, response, session);
        self.drive_player(ui, session, ui_state);
    }

    /// Whether a placing, probe or stimulus tool takes the next click, so that the click selects nothing.
    pub(super) fn is_aiming(&self) -> bool {
        self.placing.is_some() || self.probe.is_some() || self.stimulus_tool.armed.is_some()
    }

    fn click(&mut self, ui: &Ui, at: Pos2, rect: Rect, session: &mut Session, ui_state: &mut UiState) {
        let floor = self.floor_at(at, rect, session);
        if let Some(probe) = &mut self.probe {
            if let Some(floor) = floor {
                probe.click(floor);
            }
        } else if self.stimulus_tool.armed.is_some() {
            if let Some(play) = &session.play {
                self.stimulus_tool.click(
                    self.standing_floor_at(at, rect, session),
                    self.agent_at(at, rect, session).as_deref(),
                    play,
                );
            }
        } else if self.placing == Some(Placeable::Link(None)) {
            self.placing = Some(Placeable::Link(floor));
        } else if let Some(what) = self.placing {
            let Some(floor) = floor else { return };
            let standing = self.standing_floor_at(at, rect, session).unwrap_or(floor);
            let floor = match what {
                Placeable::Door => self.floor_under_wall(standing, session),
                Placeable::Shadow | Placeable::Route | Placeable::Waypoint => standing,
                _ => floor,
            };
            place_in_level(session, what, self.snapping.now(ui).on_grid(floor));
            let is_of_route = matches!(what, Placeable::Route | Placeable::Waypoint);
            self.placing = is_of_route.then_some(Placeable::Waypoint);
        } else if let Some(marker) = self.marker_at(at, rect, session) {
            session.select(marker);
            ui_state.follows_agent = true;
        } else if let Some(spawn) = self.agent_at(at, rect, session) {
            session.watch(&spawn);
            ui_state.follows_agent = true;
        } else if let Some(nav_object) = self.nav_object_at(at, rect, session) {
            let was_toggled = session.navigation().switch(&nav_object);
            if !was_toggled {
                session.select(nav_object);
            }
        } else if let Some(index) = self.near_miss_at(at, rect, session) {
            ui_state.request(Request::ShowNearMiss(index));
        } else if session.play.is_some() {
            if let Some(floor) = floor {
                self.send_player_to(floor, ui, session);
            }
        } else {
            session.select(self.piece_at(at, rect, session).unwrap_or(Selection::Nothing));
        }
    }

    fn drag(&mut self, ui: &Ui, response: &Response, session: &mut Session) {
        let rect = response.rect;
        let is_primary = response.dragged_by(PointerButton::Primary);
        let (origin, shift) = ui.input(|input| (input.pointer.press_origin(), input.modifiers.shift));
        if response.drag_started() {
            self.drag_target = match origin {
                Some(origin) if is_primary && !shift && !self.is_aiming() => self.drag_target_at(origin, rect, session),
                _ => None,
            };
        }
        let drag_pointer = if response.dragged() { response.interact_pointer_pos() } else { None };
        let Some(pointer) = drag_pointer else {
            // Teleport only on release, because each teleport is an event.
            if let (Some(DragTarget::Live(name, Some(floor))), Some(play)) = (self.drag_target.take(), &session.play) {
                play.put(&name, floor);
            }
            return;
        };
        let position = selected_position(session).unwrap_or_default();
        let snapping = self.snapping.now(ui);
        match self.drag_target.clone() {
            None if response.dragged_by(PointerButton::Secondary) => self.camera.look_around(response.drag_delta()),
            None if shift || response.dragged_by(PointerButton::Middle) => {
                self.camera.pan(response.drag_delta(), rect);
                self.is_following = false;
            }
            None => self.camera.orbit(response.drag_delta()),
            Some(DragTarget::Gizmo(drag_start)) => {
                self.drag_gizmo(drag_start, pointer, rect, snapping, session);
            }
            Some(DragTarget::Handle(handle)) => {
                self.drag_handle(handle, pointer, rect, snapping, session);
            }
            Some(DragTarget::Live(name, _)) => {
                self.drag_target = Some(DragTarget::Live(name, self.floor_at(pointer, rect, session)))
            }
            Some(DragTarget::Feet(offset)) => {
                if let Some(floor) = self.floor_at(pointer + offset, rect, session) {
                    move_selected_to(session, snapping.on_grid(floor));
                }
            }
            Some(DragTarget::Body { height, offset }) => {
                if let Some(point) = self.camera.on_plane(pointer, rect, height) {
                    move_selected_to(session, snapping.on_grid(point + offset).with_y(position.y));
                }
            }
        }
    }

    fn fly(&mut self, ui: &Ui, response: &Response, session: &Session) {
        self.is_flying = response.is_pointer_button_down_on() && ui.input(|input| input.pointer.secondary_down());
        if self.is_flying {
            self.is_following = false;
        }
        let direction = held_keys(ui);
        if self.is_flying && direction != Vec3::ZERO {
            // Speed and the near plane follow the orbit distance. Over terrain, they must suit a descent from kilometers
            // up to the height of a house.
            let eye = self.camera.eye();
            if let Some(stage) = &session.open_level.baker.staged.stage
                && stage.geometry().terrains().next().is_some()
                && let Some(ground) = stage.rays().first_hit(eye, eye - Vec3::Y * self.camera.far(), |_| true)
            {
                self.camera.focus_at(3.0 * (eye.y - ground.position.y));
            }
            self.camera.fly(
                direction * ui.input(|input| input.stable_dt.min(0.1) * if input.modifiers.shift { 1.5 } else { 0.5 }),
            );
            ui.ctx().request_repaint();
        }
    }

    /// Agents and waypoints can be dragged at once. Anything bigger must be selected first, or the camera could never orbit.
    fn drag_target_at(&self, at: Pos2, rect: Rect, session: &mut Session) -> Option<DragTarget> {
        if session.play.is_some() {
            return self.agent_at(at, rect, session).map(|name| DragTarget::Live(name, None));
        }
        if let Some(drag_start) = self.gizmo_drag_at(at, rect, session) {
            return Some(DragTarget::Gizmo(drag_start));
        }
        if let Some((handle, _)) = self.handles(session).into_iter().find(|(_, point)| self.is_near(*point, at, rect)) {
            return Some(DragTarget::Handle(handle));
        }
        if let Some(marker) = self.marker_at(at, rect, session) {
            session.select(marker);
            if selection_flies(session) {
                let position = selected_position(session)?;
                return Some(DragTarget::Body {
                    height: position.y,
                    offset: position - self.camera.on_plane(at, rect, position.y)?,
                });
            }
            return Some(DragTarget::Feet(self.camera.project(selected_position(session)?, rect)? - at));
        }
        if self.nav_object_at(at, rect, session).as_ref() == Some(&session.selection) {
            let position = selected_position(session)?;
            let point = self.camera.on_plane(at, rect, position.y)?;
            return Some(DragTarget::Body { height: position.y, offset: position - point });
        }
        let Selection::Piece(index) = self.piece_at(at, rect, session).filter(|piece| *piece == session.selection)?
        else {
            return None;
        };
        let piece = session.level()?.1.geometry.get(index)?;
        if piece.shape.file().is_some() {
            return None;
        }
        let point = self.hit(at, rect, session)?.position;
        Some(DragTarget::Body { height: point.y, offset: piece.position - point })
    }
}

/// What is being dragged. With no target, a drag moves the camera.
#[derive(Clone)]
pub(super) enum DragTarget {
    Gizmo(GizmoDrag),
    /// An entity of the run, by its name, and the floor that it is over.
    Live(String, Option<Vec3>),
    Handle(Handle),
    /// The selected agent or waypoint, whose feet are this far from the pointer on the screen.
    Feet(Vec2),
    /// The selected collider, volume or link. It was grabbed at `height`, and its position is `offset` from that point.
    Body {
        height: f32,
        offset: Vec3,
    },
}
