//! A canvas that pans and zooms. It holds cards, from which the user can drag wires.

use eframe::egui::{
    Color32, CursorIcon, Label, Pos2, Rect, Response, RichText, Sense, Stroke, StrokeKind, Ui, UiBuilder, Vec2,
    WidgetInfo, WidgetType, vec2,
};

use super::graph_card::{CARD, Card, Cards, PORT_OFFSET, Port, font};
use crate::theme::{self, palette};

/// Below this zoom, text is unreadable, so cards are drawn as plain boxes.
const MIN_DETAILED_ZOOM: f32 = 0.42;
const HELP_TEXT_HEIGHT: f32 = 19.0;
/// The initial zoom of a graph that is too large to show whole.
const INITIAL_ZOOM: f32 = 0.7;
/// A graph is first shown whole if it fits at this zoom or more.
const MIN_FIT_ZOOM: f32 = 0.5;

/// A wire that is being dragged.
#[derive(Clone, Copy)]
pub struct Wire {
    /// The key of the card that the wire starts at.
    pub key: u32,
    pub port: Port,
    start: Pos2,
}

/// The state of a wire drag in this frame.
pub struct WireDrag {
    pub wire: Wire,
    pub pointer: Pos2,
    pub is_dropped: bool,
}

/// What a graph remembers from frame to frame.
#[derive(Default)]
pub struct GraphCamera {
    /// The graph position at the center of the view, and the zoom. `None` until the graph is first shown.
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
    /// Fills the rest of `ui`. `bounds` contains every card. If they do not all fit, the card at `first` is shown.
    pub fn begin(ui: &mut Ui, camera: &'a mut GraphCamera, bounds: Rect, first: Pos2, help_text: &str) -> Self {
        let size = (ui.available_size() - Vec2::Y * HELP_TEXT_HEIGHT).max(Vec2::splat(40.0));
        let (rect, background) = ui.allocate_exact_size(size, Sense::CLICK | Sense::DRAG);
        ui.add(Label::new(RichText::new(help_text).small().weak()).truncate());
        background.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, "Graph"));
        let mut ui = ui.new_child(UiBuilder::new().max_rect(rect).id_salt("graph"));
        ui.shrink_clip_rect(rect);
        ui.painter().rect_filled(rect, theme::RADIUS, palette(&ui).frame);

        let fitting = ((rect.size() - Vec2::splat(32.0)) / bounds.size()).min_elem().min(1.0);
        let wants_fit = std::mem::take(&mut camera.wants_fit);
        let (mut center, mut zoom) = match camera.view {
            _ if wants_fit => (bounds.center(), fitting),
            Some(view) => view,
            None if fitting >= MIN_FIT_ZOOM => (bounds.center(), fitting),
            None => (first + vec2((rect.width() / 2.0 - 16.0) / INITIAL_ZOOM, CARD.y / 2.0), INITIAL_ZOOM),
        };
        let (is_panning, drag) = ui.input(|input| (input.pointer.middle_down(), input.pointer.delta()));
        if background.dragged() || (is_panning && background.contains_pointer()) {
            center -= drag / Self::scale_at(zoom);
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
        }
        if background.contains_pointer()
            && let Some(pointer) = ui.ctx().pointer_hover_pos()
        {
            let factor = ui.input(|input| (input.smooth_scroll_delta.y * 0.003).exp() * input.zoom_delta());
            let before = zoom;
            let offset = pointer - rect.center();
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

    /// A huge tree is much taller than it is wide, so at low zoom only the vertical scale keeps shrinking.
    fn scale_at(zoom: f32) -> Vec2 {
        vec2(zoom.max(0.12), zoom)
    }

    pub fn zoom(&self) -> f32 {
        self.zoom
    }

    pub fn is_detailed(&self) -> bool {
        self.zoom >= MIN_DETAILED_ZOOM
    }

    /// Where the card at a point of the graph is on the screen.
    pub fn place(&self, at: Pos2) -> Rect {
        let scale = Self::scale_at(self.zoom);
        Rect::from_min_size(self.background.rect.center() + (at - self.center) * scale, CARD * scale)
    }

    /// The positions of a card's input port and output port.
    pub fn ports(&self, card: Rect) -> (Pos2, Pos2) {
        let drop = Vec2::Y * PORT_OFFSET * self.zoom;
        (card.left_top() + drop, card.right_top() + drop)
    }

    /// Moves the view by an offset in graph coordinates.
    pub fn shift(&mut self, offset: Vec2) {
        self.center += offset;
    }

    /// Moves the view just enough to show a card.
    pub fn reveal(&mut self, at: Pos2) {
        let card = self.place(at);
        let room = self.background.rect.shrink(12.0);
        let excess = (card.max - room.max).max(Vec2::ZERO) + (card.min - room.min).min(Vec2::ZERO);
        self.shift(excess / Self::scale_at(self.zoom));
    }

    /// Shows a card. `key` identifies the card in a [`Wire`] that starts at it.
    pub fn card(&mut self, cards: &mut Cards, key: u32, at: Pos2, card: Card) -> Response {
        let rect = self.place(at);
        let id = self.ui.id().with(key);
        let (response, pulled) = cards.show(&mut self.ui, id, card, rect, self.zoom);
        if let Some(port) = pulled {
            let (input, output) = self.ports(rect);
            self.camera.wire = Some(Wire { key, port, start: if port == Port::Output { output } else { input } });
        }
        response
    }

    /// Draws the wire that is being dragged, if there is one.
    pub fn dragged_wire(&mut self) -> Option<WireDrag> {
        let (is_down, pointer) = self.ui.input(|input| (input.pointer.any_down(), input.pointer.interact_pos()));
        let wire = if is_down { self.camera.wire } else { self.camera.wire.take() }?;
        self.arrow(&[wire.start, pointer?], Stroke::new(2.0, palette(&self.ui).accent));
        Some(WireDrag { wire, pointer: pointer?, is_dropped: !is_down })
    }

    /// A line with an arrowhead at its end.
    pub fn arrow(&self, points: &[Pos2], stroke: Stroke) {
        let [.., before, tip] = *points else { return };
        let back = (before - tip).normalized() * 9.0 * self.zoom.max(0.6);
        let head = vec![tip, tip + back + back.rot90() * 0.45, tip + back - back.rot90() * 0.45];
        self.ui.painter().line(points.to_vec(), stroke);
        self.ui.painter().add(eframe::egui::Shape::convex_polygon(head, stroke.color, Stroke::NONE));
    }

    /// A short text in a circle, such as a child's number among its siblings.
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
