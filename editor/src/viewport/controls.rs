//! The buttons, the legend and the probe's answer, which float over the viewport.

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{Button, Frame, PopupCloseBehavior, Sense, Slider, Ui, vec2};
use prowl_runtime::nav::Bounds;

use super::probe::{Probe, Question};
use super::prod::Prod;
use super::{Viewport, paints};
use crate::commands::Command;
use crate::panels::{Desk, Request};
use crate::session::Session;
use crate::survey::View;
use crate::theme::{self, icon, palette};
use crate::widgets::{heading, icon_button, named};

/// What can be shown or hidden.
pub struct Layers {
    pub navmesh: bool,
    pub intentions: bool,
    pub edges: bool,
    pub tiles: bool,
    pub links: bool,
    pub volumes: bool,
    pub bounds: bool,
}

impl Default for Layers {
    fn default() -> Self {
        Self { navmesh: true, intentions: true, edges: true, tiles: false, links: true, volumes: true, bounds: true }
    }
}

fn plate(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    Frame::NONE.fill(palette(ui).panel.gamma_multiply(0.92)).corner_radius(6).inner_margin(3).show(ui, contents);
}

/// Returns whether it was clicked.
fn switch(ui: &mut Ui, icon: &str, name: &str, is_on: bool) -> bool {
    named(ui.add(Button::selectable(is_on, icon)), name).on_hover_text(name).clicked()
}

impl Viewport {
    pub(super) fn controls(&mut self, ui: &mut Ui, session: &mut Session, desk: &mut Desk) {
        plate(ui, |ui| _ = ui.horizontal_wrapped(|ui| self.buttons(ui, session, desk)));
        if let Some(answer) = self.probe.as_ref().and_then(|probe| probe.answer.as_ref()) {
            let color = if answer.is_yes { palette(ui).good } else { palette(ui).caution };
            plate(ui, |ui| _ = Frame::NONE.inner_margin(3).show(ui, |ui| ui.colored_label(color, &answer.words)));
        }
        if self.prodder.armed.is_some() {
            plate(ui, |ui| _ = ui.horizontal(|ui| self.prodder.settings(ui)));
        }
        if self.layers.navmesh {
            legend(ui, session);
        }
    }

    fn buttons(&mut self, ui: &mut Ui, session: &mut Session, desk: &mut Desk) {
        ui.spacing_mut().item_spacing.x = 2.0;
        for command in [Command::FrameLevel, Command::FrameSelection, Command::TopView] {
            let entry = command.entry(session);
            if icon_button(ui, entry.icon, entry.name).clicked() {
                desk.request(Request::Run(command));
            }
        }
        ui.separator();
        for (question, icon, name) in [
            (Question::Path, icon::PATH, "Test a path"),
            (Question::Raycast, icon::ARROW_LINE_RIGHT, "Test a raycast"),
            (Question::WhyNotWalkable, icon::QUESTION, "Why is this not walkable?"),
        ] {
            let is_on = self.probe.as_ref().is_some_and(|probe| probe.question == question);
            if switch(ui, icon, name, is_on) {
                (self.probe, self.placing) = ((!is_on).then(|| Probe::new(question)), None);
            }
        }
        for (prod, icon, name) in
            [(Prod::Noise, icon::MEGAPHONE, "Make a noise"), (Prod::Damage, icon::SWORD, "Deal damage")]
        {
            let is_on = self.prodder.armed == Some(prod);
            if session.play.is_some() && switch(ui, icon, name, is_on) {
                (self.prodder.armed, self.probe, self.placing) = ((!is_on).then_some(prod), None, None);
            }
        }
        ui.separator();
        self.layers.navmesh ^= switch(ui, icon::POLYGON, "Show the navmesh", self.layers.navmesh);
        let stays_open = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let menu = MenuButton::from_button(Button::new(icon::STACK).frame_when_inactive(false)).config(stays_open);
        named(menu.ui(ui, |ui| self.overlay_menu(ui, session)).0, "Overlays")
            .on_hover_text("Overlays, and the stages of the bake");
        self.layers.intentions ^= switch(ui, icon::EYE, "Show senses, paths and places", self.layers.intentions);
        let Some(Bounds { min, max }) = session.baker.staged.bounds() else { return };
        if switch(ui, icon::SCISSORS, "Cut off the top, to look under roofs", self.cut_off.is_some()) {
            self.cut_off = self.cut_off.is_none().then(|| min.y.midpoint(max.y));
        }
        if let Some(height) = &mut self.cut_off {
            ui.add_space(6.0);
            ui.add(Slider::new(height, min.y..=max.y + 0.1).suffix(" m").fixed_decimals(1))
                .on_hover_text("Nothing above this height is shown.");
        }
    }

    fn overlay_menu(&mut self, ui: &mut Ui, session: &mut Session) {
        heading(ui, "Navmesh");
        for (view, name, tip) in View::ALL {
            self.layers.navmesh |=
                ui.radio_value(&mut session.surveyor.interest.view, view, name).on_hover_text(tip).clicked();
        }
        heading(ui, "Also show");
        let Layers { edges, tiles, links, volumes, bounds, .. } = &mut self.layers;
        for (is_on, name) in [
            (edges, "Polygon edges"),
            (tiles, "Tiles"),
            (links, "Links"),
            (volumes, "Area and obstacle volumes"),
            (bounds, "Bake bounds"),
        ] {
            ui.checkbox(is_on, name);
        }
    }
}

fn legend(ui: &mut Ui, session: &Session) {
    let shown = session.surveyor.survey.iter().flat_map(|survey| survey.faces.keys());
    let entries: Vec<_> =
        shown.filter_map(|paint| Some((paints::name_of(paint)?, paints::color_of(paint).0))).collect();
    if entries.is_empty() {
        return;
    }
    plate(ui, |ui| {
        ui.spacing_mut().interact_size.y = 16.0;
        ui.horizontal_wrapped(|ui| {
            for (name, color) in entries {
                let (swatch, _) = ui.allocate_exact_size(vec2(14.0, 16.0), Sense::hover());
                ui.painter().circle_filled(swatch.center() + vec2(2.0, 0.0), 5.0, color);
                ui.label(eframe::egui::RichText::new(format!("{name} ")).font(theme::SMALL));
            }
        });
    });
}
