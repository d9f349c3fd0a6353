//! The list that floats over the window and is searched by typing: the command palette, and kinds of node.

use eframe::egui::{Align2, Area, Color32, Frame, Id, Modal, Order, Ui, UiKind, vec2};
use prowl_core::logic::Role;

use super::Editor;
use super::dialogs::Dialog;
use crate::commands::{self, Command};
use crate::panels::assets::display_name;
use crate::panels::task_fields::kinds;
use crate::panels::{Choice, Request};
use crate::session::{Name, Sought};
use crate::theme::{asset_icon, icon};
use crate::widgets::{Item, heading, search_list};

impl Editor {
    pub(super) fn show_chooser(&mut self) {
        let Some(choice) = self.desk.choice else { return };
        let (ctx, id) = (self.ctx.clone(), Id::new("chooser"));
        let area = Area::new(id).kind(UiKind::Modal).order(Order::Foreground).interactable(true);
        let is_about_nodes = matches!(choice, Choice::NewNode | Choice::Wrapper | Choice::Kind);
        let (area, width) = match self.desk.anchor.filter(|_| is_about_nodes) {
            Some(anchor) => (area.fixed_pos(anchor), 270.0),
            None => {
                (area.pivot(Align2::CENTER_TOP).fixed_pos(ctx.content_rect().center_top() + vec2(0.0, 64.0)), 480.0)
            }
        };
        let modal =
            Modal::new(id).area(area).backdrop_color(Color32::TRANSPARENT).frame(Frame::popup(&ctx.global_style()));
        let shown = modal.show(&ctx, |ui| {
            ui.set_width(width);
            // A list that follows another starts with nothing typed.
            ui.push_id(std::mem::discriminant(&choice), |ui| self.choose(ui, choice));
        });
        if shown.should_close() {
            self.desk.choice = None;
            ctx.request_repaint();
        }
    }

    fn choose(&mut self, ui: &mut Ui, choice: Choice) -> Option<()> {
        let session = &mut self.session;
        match choice {
            Choice::Command => {
                let request = search_list(ui, self.commands_and_assets(), None)?;
                self.desk.request(request);
            }
            Choice::NewNode => {
                let call = search_list(ui, kinds(session, |role| role != Role::Input), None)?;
                session.add_node(&self.desk.document(session)?, call);
            }
            Choice::Wrapper => {
                heading(ui, "Wrap in");
                let call = search_list(ui, kinds(session, |role| role.max_children() > 0), None)?;
                session.wrap_nodes(call);
            }
            Choice::Kind => {
                heading(ui, "Change to");
                let children = session.selected_branches().iter().map(|node| node.children.len()).max()?;
                let call = search_list(
                    ui,
                    kinds(session, |role| role != Role::Input && role.max_children() >= children),
                    None,
                )?;
                session.change_kind_of_nodes(&call.kind);
            }
            Choice::KeyToBreakOn => {
                heading(ui, "Which key?");
                let names =
                    self.chooser_names.iter().map(|name| Item { icon: icon::KEY, ..Item::new(name.clone(), name) });
                session.switch_breakpoint(prowl_debug::Trigger::Key(search_list(ui, names.collect(), None)?), None);
                self.layout.focus(crate::panels::Panel::Breakpoints);
            }
            Choice::ToRename(kind) | Choice::ToFind(kind) => {
                heading(ui, &format!("Which {}?", kind.noun()));
                let names =
                    self.chooser_names.iter().map(|name| Item { icon: icon::KEY, ..Item::new(name.clone(), name) });
                let name = Name::Global(kind, search_list(ui, names.collect(), None)?);
                match choice {
                    Choice::ToRename(_) => self.dialog = Some(Dialog::rename(name)),
                    _ => session.seek(Sought::Uses(name)),
                }
            }
        }
        Some(())
    }

    fn commands_and_assets(&self) -> Vec<Item<Request>> {
        let entries = commands::table().iter().map(|entry| entry.command.entry(&self.session));
        let offered =
            entries.filter(|it| it.command != Command::Palette && it.command.is_enabled(&self.session, &self.desk));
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
