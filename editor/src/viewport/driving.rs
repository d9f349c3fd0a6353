//! Driving the player with the keys or by clicking.

use eframe::egui::{Key, Ui};
use glam::Vec3;

use super::Viewport;
use crate::commands::{Gait, UiState};
use crate::session::Session;
use crate::widgets::are_keys_free;

impl Gait {
    /// Factors on the player's speed, and on how quickly it is noticed.
    fn factors(self) -> (f32, f32) {
        match self {
            Self::Sneak => (0.4, 0.4),
            Self::Walk => (1.0, 1.0),
            Self::Run => (1.6, 1.0),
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
        let (right, ahead) = (
            held(&[Key::D, Key::ArrowRight]) - held(&[Key::A, Key::ArrowLeft]),
            held(&[Key::W, Key::ArrowUp]) - held(&[Key::S, Key::ArrowDown]),
        );
        Vec3::new(right, held(&[Key::E]) - held(&[Key::Q]), ahead)
    })
}

impl Viewport {
    fn gait_now(&self, ui: &Ui) -> Gait {
        if ui.input(|input| input.modifiers.shift) && are_keys_free(ui.ctx()) { Gait::Sneak } else { self.gait }
    }

    pub(super) fn send_player_to(&self, floor: Vec3, ui: &Ui, session: &Session) {
        session.play.iter().for_each(|play| play.send_player_to(floor, self.gait_now(ui).factors().0));
    }

    pub(super) fn drive_player(&self, ui: &Ui, session: &mut Session, ui_state: &UiState) {
        let is_taken = self.is_flying || ui_state.has_arrows(session);
        let keys = if is_taken { Vec3::ZERO } else { held_keys(ui) };
        let own = session.resolved_entities().find(|entity| entity.player).map_or(1.0, |player| player.visibility);
        let Some(play) = &mut session.play else { return };
        // Any input in the past begins a what-if, which a shortcut's Shift or a stray key must not.
        if play.is_in_past() && (play.is_paused || keys == Vec3::ZERO) {
            return;
        }
        let (pace, visibility) = if play.is_paused { self.gait } else { self.gait_now(ui) }.factors();
        play.steer_player((self.camera.ahead() * keys.z + self.camera.right() * keys.x).normalize_or_zero() * pace);
        play.set_player_visibility((visibility < 1.0).then_some(own * visibility), own);
    }
}
