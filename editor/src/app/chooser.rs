//! The searchable popup list: the command palette, node kinds, keys and events.

use eframe::egui::{Align2, Area, Color32, Frame, Id, Modal, Order, Ui, UiKind, vec2};

use super::Editor;
use super::dialogs::Dialog;
use crate::commands::{Chooser, Command, Request};
use crate::editors::{asset_icon, display_name};
use crate::session::{Name, SearchQuery};
use crate::theme::icon;
use crate::widgets::{Item, heading, search_list};

impl Editor {
    pub(super) fn show_chooser(&mut self) {
        let Some(chooser) = self.ui_state.chooser else { return };
        let ctx = self.ctx.clone();
        let id = Id::new("chooser");
        let area = Area::new(id).kind(UiKind::Modal).order(Order::Foreground).interactable(true);
        let (anchor, name) = match chooser {
            Chooser::Editor { name, .. } => (self.ui_state.anchor, name),
            _ => (None, ""),
        };
        let (area, width) = match anchor {
            Some(anchor) => (area.fixed_pos(anchor), 270.0),
            None => {
                (area.pivot(Align2::CENTER_TOP).fixed_pos(ctx.content_rect().center_top() + vec2(0.0, 64.0)), 480.0)
            }
        };
        let modal =
            Modal::new(id).area(area).backdrop_color(Color32::TRANSPARENT).frame(Frame::popup(&ctx.global_style()));
        let shown = modal.show(&ctx, |ui| {
            ui.set_width(width);
            // Each list has its own id, so that it starts with an empty search field.
            ui.push_id((std::mem::discriminant(&chooser), name), |ui| self.choose(ui, chooser));
        });
        if shown.should_close() {
            self.ui_state.chooser = None;
            ctx.request_repaint();
        }
    }

    fn choose(&mut self, ui: &mut Ui, chooser: Chooser) {
        let session = &mut self.session;
        match chooser {
            Chooser::Command => {
                if let Some(request) = search_list(ui, self.commands_and_assets(), None) {
                    self.ui_state.request(request);
                }
            }
            Chooser::Editor { show, .. } => show(ui, session, &mut self.ui_state),
            Chooser::KeyToBreakOn => {
                heading(ui, "Which key?");
                let names =
                    self.chooser_names.iter().map(|name| Item { icon: icon::KEY, ..Item::new(name.clone(), name) });
                let Some(key) = search_list(ui, names.collect(), None) else { return };
                session.breakpoints.toggle(prowl_debug::Trigger::Key(key), None);
                self.layout.focus(crate::panels::Panel::Breakpoints);
            }
            Chooser::ToRename(kind) | Chooser::ToFind(kind) => {
                heading(ui, &format!("Which {}?", kind.noun()));
                let names =
                    self.chooser_names.iter().map(|name| Item { icon: icon::KEY, ..Item::new(name.clone(), name) });
                let Some(chosen) = search_list(ui, names.collect(), None) else { return };
                let name = Name::Global(kind, chosen);
                match chooser {
                    Chooser::ToRename(_) => self.dialog = Some(Dialog::rename(name)),
                    _ => session.show_search(SearchQuery::Uses(name)),
                }
            }
        }
    }

    fn commands_and_assets(&self) -> Vec<Item<Request>> {
        let entries = self.ui_state.commands.iter().map(|entry| entry.command.entry(&self.session, &self.ui_state));
        let offered =
            entries.filter(|it| it.command != Command::Palette && it.command.is_enabled(&self.session, &self.ui_state));
        let commands = offered.map(|entry| Item {
            icon: entry.icon,
            detail: entry.command.subject(&self.session).unwrap_or(entry.description).to_owned(),
            shortcut: entry.shortcut.map(|keys| self.ctx.format_shortcut(&keys)),
            keywords: entry.description.to_owned(),
            group: entry.menu.to_owned(),
            ..Item::new(Request::Run(entry.command), entry.name)
        });
        let assets = self.session.project.assets().paths().map(|path| Item {
            icon: asset_icon(path.kind()),
            detail: path.to_string(),
            keywords: format!("{path} {}", path.kind().map(|kind| kind.to_string()).unwrap_or_default()),
            group: "Assets".to_owned(),
            ..Item::new(Request::Open(path.clone()), display_name(path))
        });
        commands.chain(assets).collect()
    }
}
