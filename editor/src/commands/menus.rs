//! The menu rows and the buttons that run commands.

use eframe::egui::{Atom, Button, Response, Ui, vec2};
use prowl_debug::Moment;

use super::{Command, Entry, Request, UiState};
use crate::session::Session;
use crate::theme::{icon, palette};
use crate::widgets::named;

impl UiState {
    /// A menu's row for a command.
    pub fn menu_item(&mut self, ui: &mut Ui, session: &Session, command: Command) {
        let entry = command.entry(session, self);
        let subject = command.subject(session).map(|edit| format!(": {edit}")).unwrap_or_default();
        let shortcut = entry.shortcut.map(|keys| ui.ctx().format_shortcut(&keys)).unwrap_or_default();
        let tick = if self.switched_on.contains(&command) { icon::CHECK } else { "" };
        let button = Button::new((format!("{}  {}{subject}", entry.icon, entry.name), tick, Atom::grow()));
        let response = ui.add_enabled(command.is_enabled(session, self), button.shortcut_text(shortcut));
        self.run_on_click(named(response, entry.name).on_hover_text(entry.description), command);
    }

    /// The rows of one of the table's submenus.
    pub fn submenu(&mut self, ui: &mut Ui, session: &Session, name: &str) {
        let entries = self.commands.iter().filter(|entry| entry.submenu == Some(name));
        for entry in entries {
            self.menu_item(ui, session, entry.command);
        }
    }

    /// Groups of rows, with a line between each and the next.
    pub fn menu(&mut self, ui: &mut Ui, session: &Session, groups: &[&[Command]]) {
        for (index, group) in groups.iter().enumerate() {
            if index > 0 {
                ui.separator();
            }
            for &command in *group {
                self.menu_item(ui, session, command);
            }
        }
    }

    /// The rows of a menu for whatever is selected.
    pub fn selection_menu(&mut self, ui: &mut Ui, session: &Session) {
        use Command::{Copy, Cut, Delete, Duplicate, MoveDown, MoveUp, Paste};
        self.menu(ui, session, &[&[Cut, Copy, Paste, Duplicate, Delete], &[MoveUp, MoveDown]]);
    }

    /// The rows for Why and for breakpoints on the selected logic, followed by a separator.
    pub fn debug_menu(&mut self, ui: &mut Ui, session: &Session) {
        let moments = [Moment::Entry, Moment::Exit, Moment::Failure]
            .into_iter()
            .filter(|&it| session.trigger_at_selection(it).is_some());
        let rows = Vec::from_iter([Command::Why].into_iter().chain(moments.map(Command::Break)));
        self.menu(ui, session, &[&rows, &[]]);
    }

    /// A button for a command, with its name or as its icon alone.
    pub fn tool(&mut self, ui: &mut Ui, session: &Session, command: Command, with_name: bool) -> Response {
        let Entry { icon, name, shortcut, description, .. } = command.entry(session, self);
        let button = match command {
            Command::PlayOrPause => {
                Button::new(format!("{icon}  {name}")).fill(palette(ui).selected).min_size(vec2(76.0, 0.0))
            }
            _ if with_name => Button::new(format!("{icon}  {name}")),
            _ => Button::selectable(self.switched_on.contains(&command), icon),
        };
        let tip = |ui: &mut Ui| {
            let keys = shortcut.map(|keys| format!(" ({})", ui.ctx().format_shortcut(&keys))).unwrap_or_default();
            ui.label(format!("{name}{keys}\n{}", command.subject(session).unwrap_or(description)));
        };
        let response = named(ui.add_enabled(command.is_enabled(session, self), button), name);
        let response = response.on_hover_ui(tip).on_disabled_hover_ui(tip);
        self.run_on_click(response.clone(), command);
        response
    }

    pub fn run_on_click(&mut self, response: Response, command: Command) {
        if response.clicked() {
            self.request(Request::Run(command));
        }
    }
}
