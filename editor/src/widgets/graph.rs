//! A surface that pans and zooms, with cards on it that wires can be dragged from.

use eframe::egui::{
    Color32, CursorIcon, Label, Pos2, Rect, Response, RichText, Sense, Stroke, StrokeKind, Ui, UiBuilder, Vec2,
    WidgetInfo, WidgetType, vec2,
};

use super::graph_card::{CARD, Card, Cards, PORT_DROP, Port, font};
use crate::theme::{self, palette};

/// Below this, text cannot be read, and cards are plain boxes.
const DETAILED_FROM: f32 = 0.42;
const ADVICE_HEIGHT: f32 = 19.0;
/// What a graph first shows at, unless it fits whole at the second of these or more.
const READABLE: f32 = 0.7;
const LEAST_WHOLE: f32 = 0.5;

/// A wire that is being dragged.
#[derive(Clone, Copy)]
pub struct Wire {
    /// Of the card that it comes from.
    pub key: u32,
    pub port: Port,
    start: Pos2,
}

/// What a graph remembers from frame to frame.
#[derive(Default)]
pub struct GraphCamera {
    /// The point of the graph that is in the middle, and the zoom. `None` until it is first shown.
    view: Option<(Pos2, f32)>,
    pub wants_fit: bool,
    wire: Option<Wire>,
}

pub struct GraphCanvas<'a> {
    pub ui: Ui,
    pub background: Response,
    camera: &'a mut GraphCamera,
    center: Pos2,
    zoom: f32,
}

impl<'a> GraphCanvas<'a> {
    /// Takes the rest of `ui`. `bounds` holds every card, and `first` is the one to show if not all can be.
    pub fn begin(ui: &mut Ui, camera: &'a mut GraphCamera, bounds: Rect, first: Pos2, advice: &str) -> Self {
        let size = (ui.available_size() - Vec2::Y * ADVICE_HEIGHT).max(Vec2::splat(40.0));
        let (rect, background) = ui.allocate_exact_size(size, Sense::CLICK | Sense::DRAG);
        ui.add(Label::new(RichText::new(advice).small().weak()).truncate());
        background.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, "Graph"));
        let mut ui = ui.new_child(UiBuilder::new().max_rect(rect).id_salt("graph"));
        ui.shrink_clip_rect(rect);
        ui.painter().rect_filled(rect, theme::RADIUS, palette(&ui).frame);

        let fitting = ((rect.size() - Vec2::splat(32.0)) / bounds.size()).min_elem().min(1.0);
        let (mut center, mut zoom) = match camera.view {
            _ if std::mem::take(&mut camera.wants_fit) => (bounds.center(), fitting),
            Some(view) => view,
            None if fitting >= LEAST_WHOLE => (bounds.center(), fitting),
            None => (first + vec2((rect.width() / 2.0 - 16.0) / READABLE, CARD.y / 2.0), READABLE),
        };
        let (is_panning, drag) = ui.input(|input| (input.pointer.middle_down(), input.pointer.delta()));
        if background.dragged() || (is_panning && background.contains_pointer()) {
            center -= drag / Self::scale_at(zoom);
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
        }
        if let Some(pointer) = ui.ctx().pointer_hover_pos().filter(|_| background.contains_pointer()) {
            let factor = ui.input(|input| (input.smooth_scroll_delta.y * 0.003).exp() * input.zoom_delta());
            let (before, offset) = (zoom, pointer - rect.center());
            zoom = (zoom * factor).clamp(fitting.min(0.25).min(zoom), 1.6);
            center += offset / Self::scale_at(before) - offset / Self::scale_at(zoom);
        }
        Self {
            ui,
            background,
            camera,
            center: bounds.expand2(rect.size() / Self::scale_at(zoom) * 0.4).clamp(center),
            zoom,
        }
    }

    /// A huge tree is far taller than it is wide, so from afar it is only squashed further, and not narrowed.
    fn scale_at(zoom: f32) -> Vec2 {
        vec2(zoom.max(0.12), zoom)
    }

    pub fn zoom(&self) -> f32 {
        self.zoom
    }

    pub fn is_detailed(&self) -> bool {
        self.zoom >= DETAILED_FROM
    }

    /// Where the card at a point of the graph is on the screen.
    pub fn place(&self, at: Pos2) -> Rect {
        let scale = Self::scale_at(self.zoom);
        Rect::from_min_size(self.background.rect.center() + (at - self.center) * scale, CARD * scale)
    }

    /// A card's input, and its output.
    pub fn ports(&self, card: Rect) -> (Pos2, Pos2) {
        let drop = Vec2::Y * PORT_DROP * self.zoom;
        (card.left_top() + drop, card.right_top() + drop)
    }

    /// Moves the view by a way across the graph.
    pub fn shift(&mut self, way: Vec2) {
        self.center += way;
    }

    /// Moves the view as little as will show a card.
    pub fn reveal(&mut self, at: Pos2) {
        let (card, room) = (self.place(at), self.background.rect.shrink(12.0));
        let excess = (card.max - room.max).max(Vec2::ZERO) + (card.min - room.min).min(Vec2::ZERO);
        self.shift(excess / Self::scale_at(self.zoom));
    }

    /// `key` is what a wire from it will know it by.
    pub fn card(&mut self, cards: &mut Cards, key: u32, at: Pos2, card: Card) -> Response {
        let (rect, id) = (self.place(at), self.ui.id().with(key));
        let (response, pulled) = cards.show(&mut self.ui, id, card, rect, self.zoom);
        if let Some(port) = pulled {
            let (input, output) = self.ports(rect);
            self.camera.wire = Some(Wire { key, port, start: if port == Port::Output { output } else { input } });
        }
        response
    }

    /// Draws the wire that is being dragged. Gives it with the pointer, and whether it has just been let go.
    pub fn loose_wire(&mut self) -> Option<(Wire, Pos2, bool)> {
        let (is_down, pointer) = self.ui.input(|input| (input.pointer.any_down(), input.pointer.interact_pos()));
        let wire = if is_down { self.camera.wire } else { self.camera.wire.take() }?;
        self.arrow(&[wire.start, pointer?], Stroke::new(2.0, palette(&self.ui).accent));
        Some((wire, pointer?, !is_down))
    }

    /// A line with a head at its end.
    pub fn arrow(&self, points: &[Pos2], stroke: Stroke) {
        let [.., before, tip] = *points else { return };
        let back = (before - tip).normalized() * 9.0 * self.zoom.max(0.6);
        let head = vec![tip, tip + back + back.rot90() * 0.45, tip + back - back.rot90() * 0.45];
        self.ui.painter().line(points.to_vec(), stroke);
        self.ui.painter().add(eframe::egui::Shape::convex_polygon(head, stroke.color, Stroke::NONE));
    }

    /// A short text on a disc, such as a child's place among its siblings.
    pub fn badge(&self, at: Pos2, text: &str, color: Color32) -> Rect {
        let painter = self.ui.painter();
        let text = painter.layout_no_wrap(text.to_owned(), font(10.5, self.zoom.max(0.8)), color);
        let rect = Rect::from_center_size(at, (text.size() + vec2(7.0, 2.0)).max(Vec2::splat(text.size().y + 2.0)));
        painter.rect(rect, 9, palette(&self.ui).panel, (1.0, color), StrokeKind::Inside);
        painter.galley(at - text.size() / 2.0, text, color);
        rect
    }
}

impl Drop for GraphCanvas<'_> {
    fn drop(&mut self) {
        self.camera.view = Some((self.center, self.zoom));
    }
}
