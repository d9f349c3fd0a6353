//! A line that shows over the window for a few seconds.

use eframe::egui::{Align2, Area, Context, Frame, Id, Order, vec2};

use crate::theme::{icon, palette};

/// A notice stays for a base time, plus some time for each letter.
const BASE_SECONDS: f64 = 1.5;
const SECONDS_PER_LETTER: f64 = 0.06;

#[derive(Default)]
pub struct Notice {
    text: String,
    until: f64,
}

impl Notice {
    /// Replaces any notice that is showing.
    pub fn set(&mut self, ctx: &Context, text: String) {
        let now = ctx.input(|input| input.time);
        *self = Self { until: now + BASE_SECONDS + SECONDS_PER_LETTER * text.len().min(150) as f64, text };
    }

    pub fn show(&self, ctx: &Context) {
        let now = ctx.input(|input| input.time);
        if now < self.until {
            ctx.request_repaint_after_secs((self.until - now) as f32);
            let area =
                Area::new(Id::new(("notice", &self.text))).order(Order::Tooltip).interactable(false).fade_in(false);
            area.anchor(Align2::RIGHT_BOTTOM, vec2(-20.0, -20.0)).default_width(520.0).show(ctx, |ui| {
                let frame = Frame::popup(ui.style()).fill(palette(ui).selected).inner_margin(10);
                frame.show(ui, |ui| ui.label(format!("{}  {}", icon::INFO, self.text)));
            });
        }
    }
}
