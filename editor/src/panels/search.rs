//! Searches the project for text, or for the uses of a name. A click on a result goes to its location.

use eframe::egui::{Id, Label, ScrollArea, TextEdit, Ui};

use crate::commands::{Request, UiState};
use crate::editors::{asset_icon, display_name};
use crate::session::{SearchHit, SearchQuery, Session};
use crate::text::count;
use crate::theme::{ROW_HEIGHT, icon, palette};
use crate::widgets::{Row, beside, hint, icon_button, padded, select_all};

#[derive(Default)]
pub struct SearchPanel {
    /// Whether the search field should take the keyboard focus.
    pub wants_focus: bool,
    /// The query that `hits` belongs to, and the revision of the documents that it searched.
    found_for: Option<(SearchQuery, u64)>,
    hits: Vec<SearchHit>,
}

pub fn show(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState) {
    padded(ui, |ui| {
        let state = ui_state.local::<SearchPanel>();
        let mut clicked = None;
        let mut is_cleared = false;
        let number = count(state.hits.len(), "place");
        ui.horizontal(|ui| match &mut session.search.query {
            SearchQuery::Text(text) => {
                let id = Id::new("search");
                let field =
                    TextEdit::singleline(text).id(id).hint_text("Search the project").desired_width(f32::INFINITY);
                let show_count = |ui: &mut Ui| {
                    if !state.hits.is_empty() {
                        ui.weak(number);
                    }
                };
                let field = beside(ui, show_count, |ui| ui.add(field));
                ui.ctx().accesskit_node_builder(id, |node| node.set_label("Search text"));
                if std::mem::take(&mut state.wants_focus) {
                    field.request_focus();
                    select_all(ui, id, text);
                }
            }
            SearchQuery::Uses(name) => {
                let clear = |ui: &mut Ui| is_cleared = icon_button(ui, icon::X, "Search for text instead").clicked();
                beside(ui, clear, |ui| ui.add(Label::new(format!("Uses of {name}: {number}")).truncate()));
            }
        });
        if is_cleared {
            session.search.query = SearchQuery::Text(String::new());
            state.wants_focus = true;
        }
        let wanted = Some((session.search.query.clone(), session.docs.revision()));
        if state.found_for != wanted {
            state.hits = session.finder().find(&session.search.query);
            state.found_for = wanted;
            ui.ctx().request_repaint();
        }
        match &session.search.query {
            _ if !state.hits.is_empty() => {}
            SearchQuery::Text(text) if text.trim().is_empty() => {
                hint(ui, "Type to find nodes, states, notes, entities and lines of scripts.")
            }
            SearchQuery::Text(_) => hint(ui, "Nothing matches."),
            SearchQuery::Uses(_) => hint(ui, "Nothing uses it."),
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, state.hits.len(), |ui, range| {
            for (index, hit) in range.clone().zip(&state.hits[range]) {
                let line = hit.line.map(|line| format!(", line {line}")).unwrap_or_default();
                let row = Row {
                    icon: asset_icon(hit.file.kind()),
                    icon_color: Some(palette(ui).accent),
                    text: &hit.words,
                    status: Some((format!("{}{line}", display_name(&hit.file)), palette(ui).weak)),
                    ..Row::default()
                };
                if row.show(ui, Id::new(("hit", index))).clicked() {
                    clicked = Some(hit.clone());
                }
            }
        });
        if let Some(hit) = clicked {
            ui_state.request(Request::Visit(hit));
        }
    });
}
