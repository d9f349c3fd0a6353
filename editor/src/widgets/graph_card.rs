//! One card of a graph, as a node of `egui_node_editor`.
//!
//! The library is given only the cards that are in view, so that a graph of any size costs about the same, and it holds
//! nothing that the document does not.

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
/// From a card's top to its ports, and to the end of its title bar.
pub(super) const PORT_DROP: f32 = 26.0;
/// The library's own, around what is in a card and after its title.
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

/// The library's node for each card that has been seen. All graphs share them, for its widgets go by these ids alone.
#[derive(Default)]
pub struct Cards {
    graph: Graph<Plain, Plain, Plain>,
    ids: HashMap<(Id, bool, bool), NodeId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Port {
    Input,
    Output,
}

impl Cards {
    /// Also gives the port that a wire has just been pulled from.
    pub(super) fn show(&mut self, ui: &mut Ui, id: Id, card: Card, rect: Rect, zoom: f32) -> (Response, Option<Port>) {
        let node_id = *self.ids.entry((id, card.has_input, card.has_output)).or_insert_with(|| {
            self.graph.add_node(String::new(), Plain, |graph, node| {
                if card.has_input {
                    graph.add_input_param(node, String::new(), Plain, Plain, InputParamKind::ConnectionOnly, true);
                }
                if card.has_output {
                    graph.add_output_param(node, String::new(), Plain);
                }
            })
        });
        let style = ui.style_mut();
        (style.spacing.item_spacing, style.spacing.interact_size) = (Vec2::ZERO, Vec2::ZERO);
        style.text_styles.insert(TextStyle::Button, FontId::proportional(4.0));

        let (mut face, mut position) =
            (Face { port_color: palette(ui).weak, card, rect, zoom, is_cut: false }, rect.min);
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
        let pulled = widget.show(&pan_zoom, ui, &mut face).into_iter().find_map(|response| match response {
            NodeResponse::ConnectEventStarted(_, AnyParameterId::Input(_)) => Some(Port::Input),
            NodeResponse::ConnectEventStarted(..) => Some(Port::Output),
            _ => None,
        });
        ui.reset_style();
        // The library tells only of plain clicks. This lies over all of the card but its ports.
        let response = ui.interact(rect.shrink2(Vec2::X * 6.0 * zoom), id, Sense::CLICK | Sense::DRAG);
        let Card { title, text, status, is_selected, .. } = face.card;
        response.widget_info(|| WidgetInfo {
            current_text_value: status.as_ref().map(|(status, _)| status.clone()),
            ..WidgetInfo::selected(WidgetType::SelectableLabel, true, is_selected, format!("Card {title}"))
        });
        (if face.is_cut { response.on_hover_text(format!("{title}\n{text}")) } else { response }, pulled)
    }
}

/// In half points, so that zooming does not fill the font atlas.
pub(super) fn font(size: f32, zoom: f32) -> FontId {
    FontId::proportional((size * zoom * 2.0).round() / 2.0)
}

/// The card that is being drawn.
pub struct Face {
    card: Card,
    rect: Rect,
    zoom: f32,
    port_color: Color32,
    /// Not all its text fitted.
    is_cut: bool,
}

impl Face {
    /// Returns whether any text was cut.
    fn paint(&self, ui: &Ui) -> bool {
        let (Self { card, rect, zoom, .. }, palette, painter) = (self, palette(ui), ui.painter());
        let (radius, line) = ((4.0 * zoom) as u8, rect.top() + PORT_DROP * zoom / 2.0);
        // The library's colour for a card's body is not the theme's.
        let body = rect.with_min_y(rect.top() + (PORT_DROP - 4.0) * zoom).expand2(vec2(0.3, 0.3));
        painter.rect_filled(body, CornerRadius { sw: radius, se: radius, ..CornerRadius::ZERO }, palette.card);
        let outline = match card.glow {
            _ if card.is_selected => Stroke::new(2.0, palette.accent),
            Some(glow) => Stroke::new(2.0, glow),
            None => Stroke::new(1.0, palette.hover),
        };
        painter.rect_stroke(*rect, radius, outline, StrokeKind::Middle);

        let (ink, line) = (if card.is_off { palette.weak } else { palette.text }, line - 2.0 * zoom);
        painter.text(pos2(rect.left() + 14.0 * zoom, line), Align2::CENTER_CENTER, card.icon, font(14.0, *zoom), ink);
        let mut right = rect.right() - 6.0 * zoom;
        let problem = card.problem.map(|severity| theme::severity_look(ui, severity));
        // Only the icon, for the outline has room for the word.
        let status = card.status.as_ref().map(|(status, color)| (status.split(' ').next().unwrap_or_default(), *color));
        for (icon, color) in problem.into_iter().chain(status) {
            right = painter.text(pos2(right, line), Align2::RIGHT_CENTER, icon, font(13.0, *zoom), color).left() - 2.0;
        }
        let write = |text: &str, size, color, width: f32, max_rows| {
            let mut job = LayoutJob::simple(text.to_owned(), font(size, *zoom), color, width);
            job.wrap = TextWrapping { max_rows, max_width: width, break_anywhere: max_rows == 1, ..job.wrap };
            job.sections
                .iter_mut()
                .filter(|_| card.is_off)
                .for_each(|it| it.format.strikethrough = Stroke::new(1.0, color));
            painter.layout_job(job)
        };
        let left = rect.left() + 25.0 * zoom;
        let title = write(&card.title, 13.0, ink, right - left, 1);
        painter.galley(pos2(left, line - title.size().y / 2.0), title.clone(), ink);
        let text = write(&card.text, 11.5, palette.weak.lerp_to_gamma(ink, 0.5), rect.width() - 20.0 * zoom, 2);
        painter.galley(pos2(rect.left() + 10.0 * zoom, body.center().y - text.size().y / 2.0), text.clone(), ink);
        title.elided || text.elided
    }
}

/// Stands for each type that the library asks for: our ports are all alike, and hold no values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plain;

type Responses = Vec<NodeResponse<Plain, Plain>>;
type PlainGraph = Graph<Plain, Plain, Plain>;

impl UserResponseTrait for Plain {}

impl DataTypeTrait<Face> for Plain {
    fn data_type_color(&self, face: &mut Face) -> Color32 {
        face.port_color
    }

    fn name(&self) -> std::borrow::Cow<'_, str> {
        "flow".into()
    }
}

impl WidgetValueTrait for Plain {
    type Response = Self;
    type UserState = Face;
    type NodeData = Self;

    fn value_widget(&mut self, _: &str, _: NodeId, _: &mut Ui, _: &mut Face, _: &Self) -> Vec<Self> {
        Vec::new()
    }
}

impl NodeDataTrait for Plain {
    type Response = Self;
    type UserState = Face;
    type DataType = Self;
    type ValueType = Self;

    fn top_bar_ui(&self, ui: &mut Ui, _: NodeId, _: &PlainGraph, face: &mut Face) -> Responses {
        ui.allocate_space((vec2(CARD.x - TITLE_GAP, PORT_DROP) - MARGIN * 2.0) * face.zoom);
        Vec::new()
    }

    fn output_ui(&self, _: &mut Ui, _: NodeId, _: &PlainGraph, _: &mut Face, _: &str) -> Responses {
        Vec::new()
    }

    fn bottom_ui(&self, ui: &mut Ui, _: NodeId, _: &PlainGraph, face: &mut Face) -> Responses {
        // The library paints a body this much longer than what is in it.
        let overhang = PORT_DROP / 2.0 - 4.0;
        ui.allocate_space(vec2(0.0, (CARD.y - PORT_DROP - MARGIN.y - overhang) * face.zoom));
        face.is_cut = face.paint(ui);
        Vec::new()
    }

    fn titlebar_color(&self, ui: &Ui, _: NodeId, _: &PlainGraph, face: &mut Face) -> Option<Color32> {
        let strength = if face.card.is_off { 0.05 } else { 0.26 };
        Some(palette(ui).card.lerp_to_gamma(face.card.glow.unwrap_or(face.card.tint), strength))
    }

    fn can_delete(&self, _: NodeId, _: &PlainGraph, _: &mut Face) -> bool {
        false
    }
}
