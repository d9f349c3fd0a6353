//! Driving the player with the keys or by clicking.

use eframe::egui::{Key, Ui};
use glam::Vec3;

use super::Viewport;
use crate::commands::{Gait, PlayerKey, UiState};
use crate::session::Session;
use crate::widgets::are_keys_free;
use crate::workers::simulation::PlayerAction;

/// Multipliers for the player's speed, and for how quickly agents notice the player.
struct GaitFactors {
    pace: f32,
    visibility: f32,
}

impl Gait {
    fn factors(self) -> GaitFactors {
        match self {
            Self::Sneak => GaitFactors { pace: 0.4, visibility: 0.4 },
            Self::Walk => GaitFactors { pace: 1.0, visibility: 1.0 },
            Self::Run => GaitFactors { pace: 1.6, visibility: 1.0 },
        }
    }
}

/// Right, up and ahead, each from -1 to 1, by the keys that are held.
pub(super) fn held_keys(ui: &Ui) -> Vec3 {
    let is_free = are_keys_free(ui.ctx());
    ui.input(|input| {
        let held = |keys: &[Key]| {
            f32::from(
                is_free
                    && !input.modifiers.command
                    && !input.modifiers.alt
                    && keys.iter().any(|&key| input.key_down(key)),
            )
        };
        let right = held(&[Key::D, Key::ArrowRight]) - held(&[Key::A, Key::ArrowLeft]);
        let ahead = held(&[Key::W, Key::ArrowUp]) - held(&[Key::S, Key::ArrowDown]);
        Vec3::new(right, held(&[Key::E]) - held(&[Key::Q]), ahead)
    })
}

impl Viewport {
    fn gait_now(&self, ui: &Ui) -> Gait {
        if ui.input(|input| input.modifiers.shift) && are_keys_free(ui.ctx()) { Gait::Sneak } else { self.gait }
    }

    pub(super) fn send_player_to(&self, floor: Vec3, ui: &Ui, session: &Session) {
        if let Some(play) = &session.play {
            play.send_player_to(floor, self.gait_now(ui).factors().pace);
        }
    }

    pub(super) fn press_player_key(&self, key: PlayerKey, session: &Session) {
        let Some(play) = &session.play else { return };
        match key {
            PlayerKey::UseDoor => play.use_door(),
            PlayerKey::Throw => {
                let aim = self.pointer.and_then(|(pointer, rect)| self.standing_floor_at(pointer, rect, session));
                play.act(PlayerAction::Throw(aim));
            }
            PlayerKey::Strike => play.act(PlayerAction::Strike),
        }
    }

    pub(super) fn drive_player(&self, ui: &Ui, session: &mut Session, ui_state: &UiState) {
        let are_keys_taken = self.is_flying || ui_state.document_takes_arrows(session);
        let keys = if are_keys_taken { Vec3::ZERO } else { held_keys(ui) };
        let base_visibility =
            session.resolved_entities().find(|entity| entity.player).map_or(1.0, |player| player.visibility);
        let Some(play) = &mut session.play else { return };
        // Any input in the past starts a what-if run. A shortcut's Shift or a stray key must not start one.
        if play.is_in_past() && (play.is_paused || keys == Vec3::ZERO) {
            return;
        }
        let gait = if play.is_paused { self.gait } else { self.gait_now(ui) };
        let GaitFactors { pace, visibility } = gait.factors();
        play.set_player_crouching(gait == Gait::Sneak);
        play.steer_player((self.camera.ahead() * keys.z + self.camera.right() * keys.x).normalize_or_zero() * pace);
        play.set_player_visibility((visibility < 1.0).then_some(base_visibility * visibility), base_visibility);
    }
}
