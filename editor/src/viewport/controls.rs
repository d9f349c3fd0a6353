//! The buttons, the legend and the probe's answer, which float over the viewport.

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{Button, Color32, Frame, Popup, PopupCloseBehavior, RichText, Sense, Slider, Ui, vec2};
use prowl_core::draw::Shape;
use prowl_nav::Bounds;

use super::{Framing, Probe, Viewport, heat, overlay_colors};
use crate::commands::{Command, Gait, GizmoMode, Layer, ProbeKind, StimulusKind, UiState};
use crate::session::Session;
use crate::theme::{self, icon, palette};
use crate::widgets::{Form, heading, named};
use crate::workers::overlay_shapes::OverlayCategory;

/// What can be shown or hidden.
pub struct Layers {
    pub navmesh: bool,
    pub debug_shapes: bool,
    pub edges: bool,
    pub tiles: bool,
    pub loaded_tiles: bool,
    pub coarse_graph: bool,
    pub links: bool,
    pub volumes: bool,
    pub routes: bool,
    pub storey_cut: bool,
    pub bounds: bool,
    pub near_misses: bool,
}

impl Default for Layers {
    fn default() -> Self {
        Self {
            navmesh: true,
            debug_shapes: true,
            edges: true,
            tiles: false,
            loaded_tiles: true,
            coarse_graph: true,
            links: true,
            volumes: true,
            routes: true,
            storey_cut: true,
            bounds: true,
            near_misses: true,
        }
    }
}

fn floating_panel(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    Frame::NONE.fill(palette(ui).panel.gamma_multiply(0.92)).corner_radius(6).inner_margin(3).show(ui, contents);
}

impl Layers {
    /// The lines of the navmesh overlay that are left out.
    pub(super) fn hidden_categories(&self) -> Vec<OverlayCategory> {
        let switches = [
            (OverlayCategory::Portal, self.edges),
            (OverlayCategory::Tile, self.tiles),
            (OverlayCategory::LoadedTile, self.loaded_tiles),
            (OverlayCategory::PendingTile, self.loaded_tiles),
            (OverlayCategory::CoarseGraph, self.coarse_graph),
        ];
        switches.into_iter().filter(|(_, is_shown)| !is_shown).map(|(category, _)| category).collect()
    }

    fn each(&mut self) -> [(Layer, &mut bool); 12] {
        [
            (Layer::Navmesh, &mut self.navmesh),
            (Layer::DebugShapes, &mut self.debug_shapes),
            (Layer::Edges, &mut self.edges),
            (Layer::Tiles, &mut self.tiles),
            (Layer::LoadedTiles, &mut self.loaded_tiles),
            (Layer::CoarseGraph, &mut self.coarse_graph),
            (Layer::Links, &mut self.links),
            (Layer::Volumes, &mut self.volumes),
            (Layer::Routes, &mut self.routes),
            (Layer::StoreyCut, &mut self.storey_cut),
            (Layer::Bounds, &mut self.bounds),
            (Layer::NearMisses, &mut self.near_misses),
        ]
    }
}

impl Viewport {
    /// Carries out a command that is about the viewport alone.
    pub fn run_command(&mut self, command: Command, session: &mut Session) {
        match command {
            Command::FrameSelection => self.framing = Some(Framing::Selection),
            Command::FrameLevel => self.framing = Some(Framing::Level),
            Command::TopView => self.camera.look_down(),
            Command::FollowAgent => self.is_following = !self.is_following,
            Command::Gizmo(mode) => self.gizmo = mode,
            Command::Snap => self.snapping.is_on = !self.snapping.is_on,
            Command::Gait(gait) => self.gait = gait,
            Command::Player(key) => self.press_player_key(key, session),
            Command::Probe(kind) => {
                let is_on = self.probe.as_ref().is_some_and(|probe| probe.kind == kind);
                self.probe = if is_on { None } else { Some(Probe::new(kind)) };
                self.placing = None;
            }
            Command::Stimulus(stimulus) => {
                let is_on = self.stimulus_tool.armed == Some(stimulus);
                self.stimulus_tool.armed = if is_on { None } else { Some(stimulus) };
                self.probe = None;
                self.placing = None;
            }
            Command::Layer(layer) => {
                for (other, is_on) in self.layers.each() {
                    if other == layer {
                        *is_on = !*is_on;
                    }
                }
            }
            Command::NavmeshView(view) => {
                session.open_level.overlay_builder.options.view = view;
                self.layers.navmesh = true;
            }
            Command::CutOff => {
                let middle = session.open_level.baker.staged.bounds().map(|Bounds { min, max }| min.y.midpoint(max.y));
                self.cut_off = if self.cut_off.is_some() { None } else { middle };
            }
            _ => {}
        }
    }

    /// The viewport's toggle commands that are currently on.
    pub fn switched_on(&mut self, session: &Session) -> Vec<Command> {
        let switches = [
            Some(Command::Gizmo(self.gizmo)),
            Some(Command::Gait(self.gait)),
            Some(Command::NavmeshView(session.open_level.overlay_builder.options.view)),
            self.is_following.then_some(Command::FollowAgent),
            self.snapping.is_on.then_some(Command::Snap),
            self.cut_off.map(|_| Command::CutOff),
            self.probe.as_ref().map(|probe| Command::Probe(probe.kind)),
            self.stimulus_tool.armed.map(Command::Stimulus),
        ];
        let layers = self.layers.each().map(|(layer, is_on)| is_on.then_some(Command::Layer(layer)));
        switches.into_iter().chain(layers).flatten().collect()
    }

    pub(super) fn controls(&mut self, ui: &mut Ui, session: &mut Session, ui_state: &mut UiState) {
        floating_panel(ui, |ui| {
            ui.horizontal_wrapped(|ui| self.buttons(ui, session, ui_state));
        });
        if let Some(answer) = self.probe.as_ref().and_then(|probe| probe.answer.as_ref()) {
            let color = if answer.is_yes { palette(ui).good } else { palette(ui).caution };
            floating_panel(ui, |ui| {
                Frame::NONE.inner_margin(3).show(ui, |ui| ui.colored_label(color, &answer.words));
            });
        }
        if self.stimulus_tool.armed.is_some() {
            floating_panel(ui, |ui| {
                ui.horizontal(|ui| self.stimulus_tool.settings(ui));
            });
        }
        self.legend(ui, session);
        player_message(ui, session);
    }

    fn legend(&self, ui: &mut Ui, session: &Session) {
        let mut entries = Vec::new();
        if self.layers.navmesh {
            let hidden = self.layers.hidden_categories();
            let shown = session.open_level.overlay_builder.overlay.iter().flat_map(|overlay| overlay.categories());
            entries.extend(shown.filter(|category| !hidden.contains(category)).filter_map(|category| {
                Some((overlay_colors::name_of(category)?, overlay_colors::color_of(category).0))
            }));
            if self.marked_near_misses(session).next().is_some() {
                entries.push(("Near miss", theme::scene::ORANGE));
            }
        }
        let of_run = session.play.as_ref().map_or(&[][..], |play| &play.frame.shapes);
        for (ink, name) in heat::MAPS {
            if self
                .shapes_with_carry(session, of_run)
                .any(|(shape, other)| *other == ink && matches!(shape, Shape::Patch { .. }))
            {
                entries.push((name, heat::color_of(ink, 1.0).to_opaque()));
            }
        }
        legend(ui, entries);
    }

    fn buttons(&mut self, ui: &mut Ui, session: &mut Session, ui_state: &mut UiState) {
        ui.spacing_mut().item_spacing = vec2(1.0, 2.0);
        ui.spacing_mut().button_padding.x = 5.0;
        ui.spacing_mut().interact_size.x = 20.0;
        let group = |ui: &mut Ui, ui_state: &mut UiState, commands: &[Command]| {
            for &command in commands {
                ui_state.tool(ui, session, command, false);
            }
        };
        if session.play.is_none() {
            group(ui, ui_state, &[GizmoMode::Move, GizmoMode::Rotate, GizmoMode::Scale].map(Command::Gizmo));
            let steps = Popup::context_menu(&ui_state.tool(ui, session, Command::Snap, false));
            steps.close_behavior(PopupCloseBehavior::CloseOnClickOutside).width(200.0).show(|ui| {
                Form::show(ui, |form| {
                    form.number(
                        "Grid",
                        "The snap distance for moving and scaling.",
                        &mut self.snapping.meters,
                        "m",
                        0.01..=100.0,
                    );
                    form.number("Angle", "The snap angle for rotating.", &mut self.snapping.degrees, "°", 1.0..=180.0);
                })
            });
        } else {
            group(ui, ui_state, &[Gait::Sneak, Gait::Walk, Gait::Run].map(Command::Gait));
            group(ui, ui_state, &[StimulusKind::Noise, StimulusKind::Damage].map(Command::Stimulus));
        }
        ui.separator();
        group(ui, ui_state, &[Command::FrameLevel, Command::FrameSelection, Command::TopView, Command::FollowAgent]);
        ui.separator();
        group(ui, ui_state, &[ProbeKind::Path, ProbeKind::Raycast, ProbeKind::WhyNotWalkable].map(Command::Probe));
        if session.play.is_none() {
            group(ui, ui_state, &[Command::Stimulus(StimulusKind::Noise)]);
        }
        ui.separator();
        let stays_open = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let menu = MenuButton::from_button(Button::new(icon::STACK).frame_when_inactive(false)).config(stays_open);
        let rows = |ui: &mut Ui| {
            for name in ["Overlays", "Navmesh view"] {
                heading(ui, name);
                ui_state.submenu(ui, session, name);
            }
        };
        named(menu.ui(ui, rows).0, "Overlays").on_hover_text("Overlays, and the stages of the bake");
        group(ui, ui_state, &[Command::CutOff]);
        if let Some((height, Bounds { min, max })) = self.cut_off.as_mut().zip(session.open_level.baker.staged.bounds())
        {
            ui.end_row();
            ui.add_space(6.0);
            ui.add(Slider::new(height, min.y..=max.y + 0.1).suffix(" m").fixed_decimals(1))
                .on_hover_text("Nothing above this height is shown.");
        }
    }
}

/// What the player's own logic has just logged, such as that it is caught or has won.
fn player_message(ui: &mut Ui, session: &Session) {
    const SHOWN_SECONDS: f64 = 6.0;
    let Some((play, player)) = session.play.as_ref().and_then(|play| Some((play, play.player()?))) else { return };
    let now = play.frame.clock.tick as f64 / f64::from(play.frame.clock.rate);
    let Some(text) = session.log.logged_since(&player.name, now - SHOWN_SECONDS) else { return };
    ui.vertical_centered(|ui| {
        let words = RichText::new(text).size(19.0).color(theme::scene::SELECTION);
        Frame::NONE.fill(theme::scene::LABEL_BACK).corner_radius(6).inner_margin(8).show(ui, |ui| ui.label(words));
    });
}

fn legend(ui: &mut Ui, entries: Vec<(&str, Color32)>) {
    if entries.is_empty() {
        return;
    }
    floating_panel(ui, |ui| {
        ui.spacing_mut().interact_size.y = 16.0;
        ui.horizontal_wrapped(|ui| {
            for (name, color) in entries {
                let (swatch, _) = ui.allocate_exact_size(vec2(14.0, 16.0), Sense::hover());
                ui.painter().circle_filled(swatch.center() + vec2(2.0, 0.0), 5.0, color);
                ui.label(RichText::new(format!("{name} ")).font(theme::SMALL));
            }
        });
    });
}
