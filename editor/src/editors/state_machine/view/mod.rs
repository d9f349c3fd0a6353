//! A state machine: what its lists and its graph share.

mod graph;
mod list;

use eframe::egui::{Button, Key, Response, Ui};
use prowl_core::brains::MachineReport;
use prowl_core::brains::state_machine::{Machine, State};
use prowl_core::logic::{AssetPath, Call};

use super::commands::{ADD_STATE, ADD_TRANSITION};
use super::{STATES, TRANSITIONS};
use crate::commands::{Command, Request, UiState};
use crate::editors::shared::commands::OPEN_BODY;
use crate::editors::shared::list_and_graph;
use crate::editors::shared::marks::is_picked;
use crate::session::{Selection, Session};
use crate::theme::icon;
use crate::widgets::{is_nothing_focused, named, padded};

struct MachineView<'a> {
    session: &'a mut Session,
    ui_state: &'a mut UiState,
    path: &'a AssetPath,
    machine: &'a Machine,
    /// The watched agent's status in this state machine.
    live: Option<MachineReport>,
}

pub fn show(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState, path: &AssetPath, machine: &Machine) {
    let mut view = ui_state.views.remove(path).unwrap_or_default();
    let live = session.live().and_then(|agent| agent.brain.machines.iter().find(|it| it.asset == *path)).cloned();
    padded(ui, |ui| {
        list_and_graph::header(ui, session, ui_state, view.mode, |ui, ui_state| {
            let is_narrow = ui.available_width() < 225.0;
            for (command, short) in [(ADD_STATE.command(), "State"), (ADD_TRANSITION.command(), "Transition")] {
                if is_narrow {
                    let entry = command.entry(session, ui_state);
                    let button = Button::new(format!("{} {short}", icon::PLUS));
                    let button = ui.add_enabled(command.is_enabled(session, ui_state), button);
                    ui_state.run_on_click(named(button, entry.name).on_hover_text(entry.description), command);
                } else {
                    ui_state.tool(ui, session, command, true);
                }
            }
        });
        let mut editor = MachineView { session, ui_state, path, machine, live };
        let [list, graph] = list_and_graph::split(ui, view.mode);
        if let Some(mut ui) = list {
            editor.lists(&mut ui);
        }
        if let Some(mut ui) = graph {
            editor.graph(&mut ui, &mut view);
        }
        editor.read_keys(ui);
    });
    ui_state.views.insert(path.clone(), view);
}

impl MachineView<'_> {
    fn state(&self, index: usize) -> Selection {
        Selection::Item(self.path.clone(), STATES, index)
    }

    fn transition(&self, index: usize) -> Selection {
        Selection::Item(self.path.clone(), TRANSITIONS, index)
    }

    /// If this is the active state, a text that says how long it has been active.
    fn activity(&self, state: &State) -> Option<String> {
        let (live, play) =
            self.live.as_ref().filter(|live| *live.state == state.name).zip(self.session.play.as_ref())?;
        Some(format!("{} Active, {:.1} s", icon::PLAY, play.frame.clock.seconds_since(live.entered_at)))
    }

    fn has_fired_last(&self, index: usize) -> bool {
        self.live.as_ref().is_some_and(|live| live.last_transition == Some(index))
    }

    fn what_it_does(&self, state: &State) -> String {
        let summarize = |task: &Call| {
            self.session.registry().declaration(&task.kind).map_or(task.kind.clone(), |kind| kind.summarize(task))
        };
        match &state.body {
            Some(body) => format!("runs {}", body.name()),
            None if state.tasks.is_empty() => "does nothing".to_owned(),
            None => state.tasks.iter().map(summarize).collect::<Vec<_>>().join("; "),
        }
    }

    /// Handles clicks on a row, a card or an arrow.
    fn respond(&mut self, response: &Response, own: &Selection) {
        if is_picked(response) {
            self.session.select(own.clone());
        }
        if response.double_clicked() {
            self.ui_state.request(Request::Run(OPEN_BODY.command()));
        }
        response.context_menu(|ui| {
            self.ui_state.debug_menu(ui, self.session);
            if let Selection::Item(_, STATES, _) = own {
                let rows = [ADD_TRANSITION.command(), OPEN_BODY.command(), Command::Rename, Command::FindUsages];
                self.ui_state.menu(ui, self.session, &[&rows, &[]]);
            }
            self.ui_state.selection_menu(ui, self.session);
        });
    }

    /// The arrow keys move the selection through the states, and then through the transitions.
    fn read_keys(&mut self, ui: &Ui) {
        let document_takes_arrows =
            self.ui_state.document_takes_arrows(self.session) && self.session.selected_file() == Some(self.path);
        let pressed = |key| isize::from(ui.input(|input| input.key_pressed(key) && input.modifiers.is_none()));
        let step = pressed(Key::ArrowDown) - pressed(Key::ArrowUp);
        if step != 0 && document_takes_arrows && is_nothing_focused(ui.ctx()) {
            let states = (0..self.machine.states.len()).map(|index| self.state(index));
            let rows: Vec<_> =
                states.chain((0..self.machine.transitions.len()).map(|index| self.transition(index))).collect();
            let next = rows
                .iter()
                .position(|row| *row == self.session.selection)
                .map_or(0, |at| at.saturating_add_signed(step));
            if let Some(row) = rows.into_iter().nth(next) {
                self.session.select(row);
            }
        }
    }
}
