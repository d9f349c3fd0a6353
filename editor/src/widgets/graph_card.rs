//! One card of a graph, as a node of `egui_node_editor`.
//!
//! The library gets only the cards that are in view, so a graph of any size costs about the same to draw. The
//! document stays the only owner of the graph's data.

use std::collections::HashMap;

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{
    Align2, Color32, CornerRadius, FontId, Id, Rect, Response, Sense, Stroke, StrokeKind, TextStyle, Ui, Vec2,
    WidgetInfo, WidgetType, pos2, vec2,
};
use egui_node_editor::{
    AnyParameterId, DataTypeTrait, Graph, GraphNodeWidget, InputParamKind, NodeDataTrait, NodeId, NodeResponse,
    PanZoom, UserResponseTrait, WidgetValueTrait,
};
use prowl_core::logic::Severity;

use crate::theme::{self, palette};

pub const CARD: Vec2 = vec2(176.0, 58.0);
/// The distance from a card's top to its ports, which is also the height of its title bar.
pub(super) const PORT_OFFSET: f32 = 26.0;
/// The library's fixed margin around a card's contents, and its gap after the title.
const MARGIN: Vec2 = vec2(15.0, 5.0);
const TITLE_GAP: f32 = 8.0;

/// What a card shows.
#[derive(Default)]
pub struct Card {
    pub icon: &'static str,
    pub title: String,
    pub text: String,
    pub tint: Color32,
    pub is_selected: bool,
    pub is_off: bool,
    pub glow: Option<Color32>,
    pub status: Option<(String, Color32)>,
    pub problem: Option<Severity>,
    pub has_input: bool,
    pub has_output: bool,
}

/// The library's node for each card that has been shown. All graphs share these, because widget ids come from node ids.
#[derive(Default)]
pub struct Cards {
    graph: Graph<Placeholder, Placeholder, Placeholder>,
    ids: HashMap<(Id, bool, bool), NodeId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Port {
    Input,
    Output,
}

impl Cards {
    /// Also returns the port at which a wire drag has just started.
    pub(super) fn show(&mut self, ui: &mut Ui, id: Id, card: Card, rect: Rect, zoom: f32) -> (Response, Option<Port>) {
        let node_id = *self.ids.entry((id, card.has_input, card.has_output)).or_insert_with(|| {
            self.graph.add_node(String::new(), Placeholder, |graph, node| {
                if card.has_input {
                    graph.add_input_param(
                        node,
                        String::new(),
                        Placeholder,
                        Placeholder,
                        InputParamKind::ConnectionOnly,
                        true,
                    );
                }
                if card.has_output {
                    graph.add_output_param(node, String::new(), Placeholder);
                }
            })
        });
        let style = ui.style_mut();
        style.spacing.item_spacing = Vec2::ZERO;
        style.spacing.interact_size = Vec2::ZERO;
        style.text_styles.insert(TextStyle::Button, FontId::proportional(4.0));

        let mut face = CardPainter { port_color: palette(ui).weak, card, rect, zoom, is_truncated: false };
        let mut position = rect.min;
        let widget = GraphNodeWidget {
            position: &mut position,
            graph: &mut self.graph,
            port_locations: &mut HashMap::new(),
            node_rects: &mut HashMap::new(),
            node_id,
            ongoing_drag: None,
            selected: false,
            pan: Vec2::ZERO,
        };
        let pan_zoom =
            PanZoom { pan: Vec2::ZERO, zoom, clip_rect: rect, zoomed_style: ui.style().clone(), started: true };
        let dragged_port = widget.show(&pan_zoom, ui, &mut face).into_iter().find_map(|response| match response {
            NodeResponse::ConnectEventStarted(_, AnyParameterId::Input(_)) => Some(Port::Input),
            NodeResponse::ConnectEventStarted(..) => Some(Port::Output),
            _ => None,
        });
        ui.reset_style();
        // The library reports only plain clicks. This area covers the whole card except its ports.
        let response = ui.interact(rect.shrink2(Vec2::X * 6.0 * zoom), id, Sense::CLICK | Sense::DRAG);
        let Card { title, text, status, is_selected, .. } = face.card;
        response.widget_info(|| WidgetInfo {
            current_text_value: status.as_ref().map(|(status, _)| status.clone()),
            ..WidgetInfo::selected(WidgetType::SelectableLabel, true, is_selected, format!("Card {title}"))
        });
        (if face.is_truncated { response.on_hover_text(format!("{title}\n{text}")) } else { response }, dragged_port)
    }
}

/// Rounds the size to half points, so that zooming does not fill the font atlas.
pub(super) fn font(size: f32, zoom: f32) -> FontId {
    FontId::proportional((size * zoom * 2.0).round() / 2.0)
}

/// The card that is being drawn.
pub struct CardPainter {
    card: Card,
    rect: Rect,
    zoom: f32,
    port_color: Color32,
    /// Whether some of its text was truncated.
    is_truncated: bool,
}

impl CardPainter {
    /// Returns whether any text was truncated.
    fn paint(&self, ui: &Ui) -> bool {
        let Self { card, rect, zoom, .. } = self;
        let palette = palette(ui);
        let painter = ui.painter();
        let radius = (4.0 * zoom) as u8;
        let line = rect.top() + PORT_OFFSET * zoom / 2.0;
        // The library's color for a card's body does not match the theme, so paint over it.
        let body = rect.with_min_y(rect.top() + (PORT_OFFSET - 4.0) * zoom).expand2(vec2(0.3, 0.3));
        painter.rect_filled(body, CornerRadius { sw: radius, se: radius, ..CornerRadius::ZERO }, palette.card);
        let outline = match card.glow {
            _ if card.is_selected => Stroke::new(2.0, palette.accent),
            Some(glow) => Stroke::new(2.0, glow),
            None => Stroke::new(1.0, palette.hover),
        };
        painter.rect_stroke(*rect, radius, outline, StrokeKind::Middle);

        let text_color = if card.is_off { palette.weak } else { palette.text };
        let line = line - 2.0 * zoom;
        painter.text(
            pos2(rect.left() + 14.0 * zoom, line),
            Align2::CENTER_CENTER,
            card.icon,
            font(14.0, *zoom),
            text_color,
        );
        let mut right = rect.right() - 6.0 * zoom;
        let problem = card.problem.map(|severity| theme::severity_look(ui, severity));
        // Show only the icon. The outline view has room for the word.
        let status = card.status.as_ref().map(|(status, color)| (status.split(' ').next().unwrap_or_default(), *color));
        for (icon, color) in problem.into_iter().chain(status) {
            right = painter.text(pos2(right, line), Align2::RIGHT_CENTER, icon, font(13.0, *zoom), color).left() - 2.0;
        }
        let write = |text: &str, size, color, width: f32, max_rows| {
            let mut job = LayoutJob::simple(text.to_owned(), font(size, *zoom), color, width);
            job.wrap = TextWrapping { max_rows, max_width: width, break_anywhere: max_rows == 1, ..job.wrap };
            if card.is_off {
                for section in &mut job.sections {
                    section.format.strikethrough = Stroke::new(1.0, color);
                }
            }
            painter.layout_job(job)
        };
        let left = rect.left() + 25.0 * zoom;
        let title = write(&card.title, 13.0, text_color, right - left, 1);
        painter.galley(pos2(left, line - title.size().y / 2.0), title.clone(), text_color);
        let text = write(&card.text, 11.5, palette.weak.lerp_to_gamma(text_color, 0.5), rect.width() - 20.0 * zoom, 2);
        painter.galley(
            pos2(rect.left() + 10.0 * zoom, body.center().y - text.size().y / 2.0),
            text.clone(),
            text_color,
        );
        title.elided || text.elided
    }
}

/// A placeholder for every type that the library requires: our ports are all the same, and hold no values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Placeholder;

type Responses = Vec<NodeResponse<Placeholder, Placeholder>>;
type PlaceholderGraph = Graph<Placeholder, Placeholder, Placeholder>;

impl UserResponseTrait for Placeholder {}

impl DataTypeTrait<CardPainter> for Placeholder {
    fn data_type_color(&self, face: &mut CardPainter) -> Color32 {
        face.port_color
    }

    fn name(&self) -> std::borrow::Cow<'_, str> {
        "flow".into()
    }
}

impl WidgetValueTrait for Placeholder {
    type Response = Self;
    type UserState = CardPainter;
    type NodeData = Self;

    fn value_widget(&mut self, _: &str, _: NodeId, _: &mut Ui, _: &mut CardPainter, _: &Self) -> Vec<Self> {
        Vec::new()
    }
}

impl NodeDataTrait for Placeholder {
    type Response = Self;
    type UserState = CardPainter;
    type DataType = Self;
    type ValueType = Self;

    fn top_bar_ui(&self, ui: &mut Ui, _: NodeId, _: &PlaceholderGraph, face: &mut CardPainter) -> Responses {
        ui.allocate_space((vec2(CARD.x - TITLE_GAP, PORT_OFFSET) - MARGIN * 2.0) * face.zoom);
        Vec::new()
    }

    fn output_ui(&self, _: &mut Ui, _: NodeId, _: &PlaceholderGraph, _: &mut CardPainter, _: &str) -> Responses {
        Vec::new()
    }

    fn bottom_ui(&self, ui: &mut Ui, _: NodeId, _: &PlaceholderGraph, face: &mut CardPainter) -> Responses {
        // The library paints the body this much taller than its contents.
        let overhang = PORT_OFFSET / 2.0 - 4.0;
        ui.allocate_space(vec2(0.0, (CARD.y - PORT_OFFSET - MARGIN.y - overhang) * face.zoom));
        face.is_truncated = face.paint(ui);
        Vec::new()
    }

    fn titlebar_color(&self, ui: &Ui, _: NodeId, _: &PlaceholderGraph, face: &mut CardPainter) -> Option<Color32> {
        let strength = if face.card.is_off { 0.05 } else { 0.26 };
        Some(palette(ui).card.lerp_to_gamma(face.card.glow.unwrap_or(face.card.tint), strength))
    }

    fn can_delete(&self, _: NodeId, _: &PlaceholderGraph, _: &mut CardPainter) -> bool {
        false
    }
}
