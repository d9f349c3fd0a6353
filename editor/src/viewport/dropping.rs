//! Assets that are dragged into the viewport: a brain or a script onto an agent, and a prefab onto the floor.

use eframe::egui::{Response, Ui};
use prowl_core::logic::{AssetKind, AssetPath};

use super::Viewport;
use super::canvas::Canvas;
use super::visible_agents::circle;
use crate::commands::Placeable;
use crate::editors::level::edits::place_in_level;
use crate::editors::level::entities::{assign_to_entity, can_assign};
use crate::session::{Selection, Session};
use crate::theme::scene as colors;

const DROP_HINT: &str = "Drop a tree, state machine, archetype or script on an agent. \
    Drop a prefab on the floor while the level is stopped.";

impl Viewport {
    pub(super) fn handle_asset_drop(&self, ui: &Ui, response: &Response, session: &mut Session) {
        let Some(asset) = response.dnd_hover_payload::<AssetPath>() else { return };
        let Some(pointer) = ui.ctx().pointer_interact_pos() else { return };
        let rect = response.rect;
        let canvas = Canvas { painter: ui.painter_at(rect), camera: self.camera, rect };
        let is_dropped = ui.input(|input| input.pointer.any_released());
        let prefab = session.assets_of(&[AssetKind::Prefab]).iter().position(|prefab| *prefab == *asset);
        match (prefab, self.floor_at(pointer, rect, session), self.marker_at(pointer, rect, session)) {
            (Some(prefab), Some(floor), _) if session.play.is_none() => {
                canvas.line(&circle(floor, 0.5), (2.0, colors::SELECTION));
                if is_dropped {
                    place_in_level(session, Placeable::Prefab(prefab), self.snapping.now(ui).on_grid(floor));
                }
            }
            (_, _, Some(Selection::Entity(index))) if can_assign(&asset) => {
                canvas.painter.circle_stroke(pointer, 18.0, (2.0, colors::SELECTION));
                if is_dropped {
                    assign_to_entity(session, index, &asset);
                }
            }
            _ if is_dropped => session.tell(DROP_HINT.to_owned()),
            _ => {}
        }
    }
}
