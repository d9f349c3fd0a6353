//! Searchable drop-down lists.

use eframe::egui::text_edit::TextEditState;
use eframe::egui::{
    Atom, Button, Event, Id, Key, Modifiers, Popup, PopupCloseBehavior, Response, ScrollArea, TextEdit, Ui, WidgetInfo,
    WidgetType, vec2,
};
use prowl_core::logic::Declaration;

use super::{Row, heading, hint};
use crate::theme::{icon, named_icon, palette};

/// A list gets a search field from this length. A shorter list is quicker to read than to search.
const MIN_SEARCHABLE_ITEMS: usize = 8;

/// Makes extra items for a typed name that is not in the list.
type Create<'a, T> = Option<&'a dyn Fn(&str) -> Vec<Item<T>>>;

/// One thing to choose.
pub struct Item<T> {
    pub value: T,
    pub label: String,
    pub icon: &'static str,
    /// Dimmed text after the label.
    pub detail: String,
    /// Extra words that the search matches.
    pub keywords: String,
    pub shortcut: Option<String>,
    pub group: String,
    pub description: String,
}

impl<T> Item<T> {
    /// An item for each variant of an enum, with its initial values. The current variant keeps its values.
    pub fn variants<'a>(present: &T, fresh: impl IntoIterator<Item = (T, &'a str)>) -> Vec<Self>
    where
        T: Clone,
    {
        let item = |(variant, label)| {
            let is_present = std::mem::discriminant(&variant) == std::mem::discriminant(present);
            Self::new(if is_present { present.clone() } else { variant }, label)
        };
        fresh.into_iter().map(item).collect()
    }

    pub fn new(value: T, label: impl ToString) -> Self {
        Self {
            value,
            label: label.to_string(),
            icon: "",
            detail: String::new(),
            keywords: String::new(),
            shortcut: None,
            group: String::new(),
            description: String::new(),
        }
    }

    /// An item for a kind of node or input.
    pub fn of_kind(value: T, kind: &Declaration) -> Self {
        Self {
            icon: named_icon(&kind.icon),
            group: kind.group.clone(),
            description: kind.description.clone(),
            ..Self::new(value, kind.title())
        }
    }
}

/// A button that shows `current`, and opens a list.
pub fn picker<T>(
    ui: &mut Ui,
    current: &str,
    items: impl FnOnce() -> Vec<Item<T>>,
    create: Create<T>,
) -> (Response, Option<T>) {
    let face =
        Button::new((current, Atom::grow(), icon::CARET_DOWN)).truncate().min_size(vec2(ui.available_width(), 0.0));
    let response = ui.add(face);
    response.widget_info(|| WidgetInfo {
        current_text_value: Some(current.to_owned()),
        ..WidgetInfo::new(WidgetType::ComboBox)
    });
    // Its accessible name comes from its field's label. Its text is its value.
    ui.ctx().accesskit_node_builder(response.id, |node| node.clear_label());
    let popup = Popup::menu(&response)
        .width(response.rect.width().max(230.0))
        .close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let chosen = popup.show(|ui| search_list(ui, items(), create)).and_then(|shown| shown.inner);
    (response, chosen)
}

/// The contents of a popup, which closes on a choice.
pub fn search_list<T>(ui: &mut Ui, mut items: Vec<Item<T>>, create: Create<T>) -> Option<T> {
    // The search text is kept only while the list is shown on every pass.
    let id = ui.id().with("search");
    let pass = ui.ctx().cumulative_pass_nr();
    let kept = ui.data(|data| data.get_temp::<(u64, String, usize)>(id)).filter(|(seen, ..)| seen + 1 >= pass);
    let (_, mut query, mut cursor) = kept.unwrap_or_default();
    let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
    let down = pressed(Key::ArrowDown);
    let up = pressed(Key::ArrowUp);
    let enter = pressed(Key::Enter);

    let is_searchable = items.len() >= MIN_SEARCHABLE_ITEMS || create.is_some();
    if is_searchable {
        let prompt = if create.is_some() { "Search, or type a new name" } else { "Search" };
        if search_field(ui, id.with("field"), &mut query, prompt) {
            cursor = 0;
        }
    }
    let typed = query.trim();
    let wanted = query.trim().to_lowercase();
    let is_new = !typed.is_empty() && !items.iter().any(|item| item.label == typed);
    // Without spaces, so that MoveTo finds Move To.
    let has_every_word = |text: &str| wanted.split(' ').all(|word| text.to_lowercase().replace(' ', "").contains(word));
    items.retain(|item| has_every_word(&format!("{}\n{}", item.label, item.keywords)));
    items.sort_by_cached_key(|item| {
        let label = item.label.to_lowercase();
        (label != wanted, !label.starts_with(&wanted), !has_every_word(&label))
    });
    if is_new && let Some(create) = create {
        items.extend(create(typed));
    }
    cursor = (cursor + usize::from(down)).saturating_sub(usize::from(up)).min(items.len().saturating_sub(1));

    let mut chosen = (enter && !items.is_empty()).then_some(cursor);
    ScrollArea::vertical().max_height(340.0).min_scrolled_height(340.0).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, item) in items.iter().enumerate() {
            if typed.is_empty() && !item.group.is_empty() && (index == 0 || items[index - 1].group != item.group) {
                heading(ui, &item.group);
            }
            let is_selected = index == cursor && (is_searchable || cursor > 0);
            let icon_color = Some(palette(ui).accent);
            let row = Row {
                icon: item.icon,
                icon_color,
                text: &item.label,
                detail: &item.detail,
                status: item.shortcut.clone().map(|keys| (keys, palette(ui).weak)),
                is_selected,
                ..Row::default()
            };
            let mut response = row.show(ui, id.with(index));
            if !item.description.is_empty() {
                response = response.on_hover_text(&item.description);
            }
            if response.clicked() {
                chosen.get_or_insert(index);
            }
        }
        if items.is_empty() {
            hint(ui, if typed.is_empty() { "There is nothing to pick yet." } else { "Nothing matches." });
        }
    });
    ui.data_mut(|data| data.insert_temp(id, (pass, query, cursor)));
    let index = chosen?;
    ui.close();
    Some(items.swap_remove(index).value)
}

/// Keeps the focus, and also takes text that is typed before it gets the focus. Returns whether the text changed.
fn search_field(ui: &mut Ui, id: Id, query: &mut String, prompt: &str) -> bool {
    let before = query.clone();
    if ui.is_sizing_pass() || !ui.memory(|memory| memory.has_focus(id)) {
        ui.input_mut(|input| {
            for event in input.events.extract_if(.., |event| matches!(event, Event::Text(_))) {
                if let Event::Text(text) = event {
                    *query += &text;
                }
            }
        });
        // A text field with no stored state puts its cursor at the end.
        ui.data_mut(|data| data.remove::<TextEditState>(id));
    }
    ui.add(TextEdit::singleline(query).id(id).hint_text(prompt).desired_width(f32::INFINITY)).request_focus();
    *query != before
}
