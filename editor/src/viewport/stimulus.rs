//! Making a noise and dealing damage by hand.

use eframe::egui::Ui;
use glam::Vec3;
use prowl_core::Input;
use prowl_core::perception::Noise;

use crate::commands::StimulusKind;
use crate::session::Play;
use crate::widgets::drag_number;

pub struct StimulusTool {
    /// What a click does.
    pub armed: Option<StimulusKind>,
    reach: f32,
    amount: f32,
    /// Agents treat the player as the instigator.
    is_by_player: bool,
}

impl Default for StimulusTool {
    fn default() -> Self {
        Self { armed: None, reach: 15.0, amount: 25.0, is_by_player: true }
    }
}

impl StimulusTool {
    /// `floor` and `agent` are what is under the pointer.
    pub fn click(&self, floor: Option<Vec3>, agent: Option<&str>, play: &Play) {
        let instigator =
            play.frame.agents.iter().find(|agent| agent.is_player && self.is_by_player).map(|player| player.id);
        match self.armed {
            Some(StimulusKind::Noise) => {
                if let Some(position) = floor {
                    play.send(Input::MakeNoise(Noise { position, reach: self.reach, instigator, kind: None }));
                }
            }
            Some(StimulusKind::Damage) => {
                if let Some(victim) = play.frame.agents.iter().find(|other| Some(&*other.name) == agent) {
                    play.send(Input::Damage { victim: victim.id, attacker: instigator, amount: self.amount });
                }
            }
            None => {}
        }
    }

    pub fn settings(&mut self, ui: &mut Ui) {
        match self.armed {
            Some(StimulusKind::Noise) => ui
                .add(drag_number(&mut self.reach, "m", 0.0..=1000.0).prefix("Carries "))
                .on_hover_text("How far away it can be heard."),
            _ => ui
                .add(drag_number(&mut self.amount, "", 0.0..=1e6).prefix("Damage "))
                .on_hover_text("The damage that each click deals."),
        };
        ui.checkbox(&mut self.is_by_player, "By the player")
            .on_hover_text("Agents treat the player as the cause, and become aware of the player.");
    }

    /// How far a noise at the pointer would carry.
    pub fn noise_reach(&self) -> Option<f32> {
        (self.armed == Some(StimulusKind::Noise)).then_some(self.reach)
    }

    pub fn advice(&self, is_playing: bool) -> Option<&'static str> {
        Some(match self.armed? {
            StimulusKind::Noise if !is_playing => {
                "Point at the baked floor to see where a noise carries. Press Esc to finish."
            }
            StimulusKind::Noise => "Click the floor to make a noise there. Press Esc to finish.",
            StimulusKind::Damage => "Click an agent to damage it. Press Esc to finish.",
        })
    }
}
