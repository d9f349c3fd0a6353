//! Every color, size and icon, in one place.

use std::collections::HashMap;
use std::sync::LazyLock;

use eframe::egui::{
    self, Color32, CornerRadius, FontFamily, FontId, Margin, Stroke, TextStyle, Theme, Ui, Visuals, vec2,
};
use prowl_core::logic::Severity;
use prowl_debug::Part;

pub use egui_phosphor::regular as icon;

pub const ROW_HEIGHT: f32 = 24.0;
pub const INDENT: f32 = 16.0;
pub const RADIUS: u8 = 4;
pub const BODY: FontId = FontId::proportional(13.0);
pub const SMALL: FontId = FontId::proportional(11.5);
pub const CODE: FontId = FontId::monospace(12.5);
pub const ICON: FontId = FontId::proportional(15.0);

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

/// The colors of panels, by what they are for.
pub struct Palette {
    pub frame: Color32,
    pub panel: Color32,
    pub card: Color32,
    pub control: Color32,
    pub hover: Color32,
    pub line: Color32,
    pub text: Color32,
    pub weak: Color32,
    pub accent: Color32,
    pub selected: Color32,
    pub running: Color32,
    pub good: Color32,
    pub bad: Color32,
    pub caution: Color32,
    pub keyword: Color32,
}

const DARK: Palette = Palette {
    frame: rgb(0x101216),
    panel: rgb(0x191c22),
    card: rgb(0x21252d),
    control: rgb(0x2c313b),
    hover: rgb(0x394050),
    line: rgb(0x30353f),
    text: rgb(0xdfe3ea),
    weak: rgb(0x929aa8),
    accent: rgb(0x6aa9ff),
    selected: rgb(0x27446e),
    running: rgb(0xffc24b),
    good: rgb(0x62cf8e),
    bad: rgb(0xff7a7a),
    caution: rgb(0xf2a65a),
    keyword: rgb(0xc79bff),
};

const LIGHT: Palette = Palette {
    frame: rgb(0xe9ebf0),
    panel: rgb(0xfafbfc),
    card: rgb(0xf2f4f7),
    control: rgb(0xd9dee7),
    hover: rgb(0xc7ceda),
    line: rgb(0xd0d5de),
    text: rgb(0x1c2129),
    weak: rgb(0x5b6472),
    accent: rgb(0x1c62c9),
    selected: rgb(0xc3dafc),
    running: rgb(0xa06400),
    good: rgb(0x177a43),
    bad: rgb(0xc22f2f),
    caution: rgb(0xa85410),
    keyword: rgb(0x7a36c9),
};

/// The colors of the 3D scene, which is dark in both themes.
pub mod scene {
    use super::{Color32, rgb};

    pub const SKY: Color32 = rgb(0x14171d);
    pub const GRID: Color32 = rgb(0x3a414f);
    pub const LEVEL: Color32 = rgb(0x9aa0ab);
    pub const SECTION: Color32 = rgb(0xb4b9c4);
    pub const NAVMESH: Color32 = rgb(0x1f9fb8);
    pub const STALE_NAVMESH: Color32 = rgb(0xb0662a);
    pub const NAVMESH_EDGE: Color32 = rgb(0x9be8f5);
    pub const VOXEL: Color32 = rgb(0xb9a98c);
    pub const TILE: Color32 = rgb(0xd8dde6);
    pub const LINK: Color32 = rgb(0xd9a8ff);
    pub const OBSTACLE: Color32 = rgb(0xff8a5c);
    pub const DOOR: Color32 = rgb(0xf0a556);
    pub const GLASS_DOOR: Color32 = rgb(0xbfe9ff);
    pub const LOCKED_DOOR: Color32 = rgb(0xf2483c);
    pub const SHADOW: Color32 = rgb(0x07081c);
    pub const SHADOW_EDGE: Color32 = rgb(0x8d8fe0);
    pub const ROUTE: Color32 = rgb(0xc8f0d2);
    pub const SWITCHED_OFF: Color32 = rgb(0x9aa0ab);
    pub const VELOCITY: Color32 = rgb(0x7df0a8);
    pub const BLUE: Color32 = rgb(0x2f5fe8);
    pub const BROWN: Color32 = rgb(0x9a5a1e);
    pub const YELLOW: Color32 = rgb(0xf0d24a);
    pub const STONE: Color32 = rgb(0xd6cdb8);
    pub const GREEN: Color32 = rgb(0x49b83c);
    pub const RED: Color32 = rgb(0xe8402f);
    pub const VIOLET: Color32 = rgb(0x9455e8);
    pub const PINK: Color32 = rgb(0xf06ab4);
    pub const ORANGE: Color32 = rgb(0xf5921e);
    pub const SIGHT: Color32 = rgb(0xfff1b0);
    pub const ALERT: Color32 = rgb(0xff5d52);
    pub const PATH: Color32 = rgb(0xffffff);
    pub const MEMORY: Color32 = rgb(0xffc24b);
    pub const SEARCHING: Color32 = rgb(0xffb020);
    pub const GAVE_UP: Color32 = rgb(0x44609c);
    pub const HEARING: Color32 = rgb(0xb9c8ff);
    pub const NOISE: Color32 = rgb(0xe8f0ff);
    pub const PLACE: Color32 = rgb(0xdff7e8);
    pub const CLAIM: Color32 = rgb(0x8dff6a);
    pub const AGGRO: Color32 = rgb(0xff7ad9);
    pub const WAITING: Color32 = rgb(0xff9ec4);
    pub const SPAWNER: Color32 = rgb(0xd9a8ff);
    pub const GHOST: Color32 = rgb(0xcfe6ff);
    pub const SELECTION: Color32 = rgb(0xffd76a);
    pub const LABEL: Color32 = rgb(0xf2f4f8);
    pub const LABEL_BACK: Color32 = Color32::from_rgba_premultiplied(12, 14, 18, 215);
    pub const AXES: [Color32; 3] = [rgb(0xff6b6b), rgb(0x8be36b), rgb(0x6aa9ff)];
    pub const PLAYER: Color32 = rgb(0x5fe08d);
    pub const TEAMS: [Color32; 5] = [rgb(0xc9ced8), rgb(0xf2734f), rgb(0xd9a55b), rgb(0xb48cf2), rgb(0x5b8ff2)];
}

/// Colors that tell things of one kind apart, in both themes. Each goes with a name or a number too.
pub const SERIES: [Color32; 8] = [
    rgb(0x4c8fe8),
    rgb(0xe8853c),
    rgb(0x3fae72),
    rgb(0xb072e0),
    rgb(0xd6b22e),
    rgb(0xe0608f),
    rgb(0x35b0bd),
    rgb(0x9a7b5c),
];

pub fn palette(ui: &Ui) -> &'static Palette {
    palette_of(ui.visuals().dark_mode)
}

pub fn palette_of(is_dark: bool) -> &'static Palette {
    if is_dark { &DARK } else { &LIGHT }
}

pub const TYPEFACE: &[u8] = include_bytes!("../fonts/Inter-Regular.otf");

pub fn install(ctx: &egui::Context) {
    let mut fonts = egui::FontDefinitions::default();
    fonts.font_data.insert("Inter".to_owned(), egui::FontData::from_static(TYPEFACE).into());
    fonts.families.entry(FontFamily::Proportional).or_default().insert(0, "Inter".to_owned());
    egui_phosphor::add_to_fonts(&mut fonts, egui_phosphor::Variant::Regular);
    ctx.set_fonts(fonts);

    ctx.set_visuals_of(Theme::Dark, visuals(Visuals::dark(), &DARK));
    ctx.set_visuals_of(Theme::Light, visuals(Visuals::light(), &LIGHT));
    ctx.all_styles_mut(|style| {
        let sizes =
            [(TextStyle::Body, BODY), (TextStyle::Button, BODY), (TextStyle::Small, SMALL), (TextStyle::Heading, ICON)];
        style.text_styles.extend(sizes);
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(7.0, 3.0);
        style.spacing.interact_size = vec2(28.0, 22.0);
        style.spacing.combo_height = 340.0;
        style.spacing.tooltip_width = 340.0;
        style.interaction.selectable_labels = false;
        // A bar that always shows is what tells that a panel holds more.
        style.spacing.scroll = egui::style::ScrollStyle {
            floating_allocated_width: 0.0,
            floating_width: 4.0,
            bar_width: 8.0,
            dormant_handle_opacity: 0.25,
            dormant_background_opacity: 0.0,
            foreground_color: true,
            active_handle_opacity: 0.35,
            active_background_opacity: 0.0,
            interact_handle_opacity: 0.6,
            ..egui::style::ScrollStyle::thin()
        };
    });
}

fn visuals(mut visuals: Visuals, palette: &Palette) -> Visuals {
    visuals.panel_fill = palette.panel;
    visuals.window_fill = palette.panel;
    visuals.faint_bg_color = palette.card;
    visuals.extreme_bg_color = palette.frame;
    visuals.weak_text_color = Some(palette.weak);
    visuals.hyperlink_color = palette.accent;
    visuals.warn_fg_color = palette.caution;
    visuals.error_fg_color = palette.bad;
    visuals.window_stroke = Stroke::new(1.0, palette.hover);
    visuals.selection.bg_fill = palette.selected;
    visuals.selection.stroke = Stroke::new(1.0, palette.text);
    visuals.slider_trailing_fill = true;
    let widgets = &mut visuals.widgets;
    for (state, fill, outline) in [
        (&mut widgets.noninteractive, palette.panel, palette.line),
        (&mut widgets.inactive, palette.control, Color32::TRANSPARENT),
        (&mut widgets.hovered, palette.hover, Color32::TRANSPARENT),
        (&mut widgets.active, palette.hover, palette.accent),
        (&mut widgets.open, palette.hover, Color32::TRANSPARENT),
    ] {
        state.bg_fill = fill;
        state.weak_bg_fill = fill;
        state.bg_stroke = Stroke::new(1.0, outline);
        state.fg_stroke.color = palette.text;
        state.corner_radius = RADIUS.into();
        state.expansion = 0.0;
    }
    visuals
}

pub fn dock_style(ui: &Ui) -> egui_dock::Style {
    let palette = palette(ui);
    let mut style = egui_dock::Style::from_egui(ui.style());
    style.main_surface_border_stroke = Stroke::NONE;
    style.separator.width = 3.0;
    style.separator.color_idle = palette.frame;
    style.separator.extra = 90.0;
    style.tab_bar.bg_fill = palette.frame;
    style.tab_bar.hline_color = palette.frame;
    style.tab_bar.height = 26.0;
    style.tab_bar.corner_radius = CornerRadius::ZERO;
    style.tab_bar.show_scroll_bar_on_overflow = false;
    let tab = &mut style.tab;
    tab.tab_body.stroke = Stroke::NONE;
    tab.tab_body.inner_margin = Margin::ZERO;
    tab.tab_body.bg_fill = palette.panel;
    for (state, fill, text) in [
        (&mut tab.active, palette.panel, palette.text),
        (&mut tab.focused, palette.panel, palette.text),
        (&mut tab.hovered, palette.card, palette.text),
        (&mut tab.inactive, palette.frame, palette.weak),
    ] {
        state.bg_fill = fill;
        state.text_color = text;
        state.outline_color = Color32::TRANSPARENT;
        state.corner_radius = CornerRadius { nw: RADIUS, ne: RADIUS, sw: 0, se: 0 };
    }
    style
}

/// The icon of an entity.
pub fn entity_icon(part: Option<Part>, is_player: bool) -> &'static str {
    match part {
        None if is_player => icon::GAME_CONTROLLER,
        None => icon::PERSON,
        Some(Part::Spawner) => icon::SPARKLE,
        Some(Part::Director) => icon::WAVE_SINE,
        Some(Part::Cover) => icon::SHIELD,
        Some(Part::Script) => icon::CODE,
        Some(_) => icon::ARMCHAIR,
    }
}

/// The icon that a declaration names, as Phosphor spells it: `git-fork`.
pub fn named_icon(name: &str) -> &'static str {
    let constant = name.to_uppercase().replace('-', "_");
    static GLYPHS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| icon::ICONS.iter().copied().collect());
    GLYPHS.get(constant.as_str()).copied().unwrap_or(icon::PUZZLE_PIECE)
}

pub fn severity_look(ui: &Ui, severity: Severity) -> (&'static str, Color32) {
    match severity {
        Severity::Error => (icon::X_CIRCLE, palette(ui).bad),
        Severity::Warning => (icon::WARNING, palette(ui).caution),
    }
}

pub fn team_color(team: u32, is_player: bool) -> Color32 {
    if is_player { scene::PLAYER } else { scene::TEAMS[team as usize % scene::TEAMS.len()] }
}
