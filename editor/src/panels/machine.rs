//! A state machine: its states, and below them its transitions in order.

use eframe::egui::{Button, Id, Rect, Response, Ui};
use prowl_runtime::logic::AssetPath;
use prowl_runtime::machine::{Machine, State};
use prowl_runtime::project::Asset;

use super::{Desk, Request, is_picked, worst_at};
use crate::document::machine as edit;
use crate::session::{Selection, Session};
use crate::theme::{icon, palette};
use crate::widgets::{Row, button, drop_marker, heading, hint, named, scrolling};

pub fn show(ui: &mut Ui, session: &mut Session, desk: &mut Desk, path: &AssetPath, machine: &Machine) {
    let live =
        session.live().and_then(|agent| agent.brain.machines.iter().find(|report| report.asset == *path)).cloned();
    let clock = session.play.as_ref().map(|play| play.frame.clock);
    scrolling(ui, |ui| {
        ui.horizontal_wrapped(|ui| add_buttons(ui, session, path, machine));
        ui.spacing_mut().item_spacing.y = 0.0;

        heading(ui, "States");
        for (index, state) in machine.states.iter().enumerate() {
            let active = live.as_ref().zip(clock).filter(|(live, _)| *live.state == state.name);
            let is_start = index == edit::start_index(machine);
            let row = Row {
                icon: if is_start { icon::FLAG } else { icon::CIRCLE },
                icon_color: Some(palette(ui).accent),
                text: &state.name,
                detail: &what_it_does(state, session),
                is_selected: session.selection == Selection::State(path.clone(), index),
                glow: active.map(|_| palette(ui).running),
                status: match active {
                    Some((live, clock)) => Some((
                        format!("{} Active, {:.1} s", icon::PLAY, clock.seconds_since(live.entered_at)),
                        palette(ui).running,
                    )),
                    None => is_start.then(|| ("Start".to_owned(), palette(ui).weak)),
                },
                problem: worst_at(session, path, "states", index),
                ..Row::default()
            };
            let response = row.show(ui, Id::new((path, "state", index)));
            if let Some(body) = state.body.clone().filter(|_| response.double_clicked()) {
                desk.request(Request::Open(body));
            }
            respond(ui, &response, Selection::State(path.clone(), index), index, session, desk);
        }
        if machine.states.is_empty() {
            hint(ui, "Add a state for each thing that the agent can be doing, such as Patrol and Chase.");
        }

        ui.add_space(8.0);
        heading(ui, "Transitions, tried from the top");
        for (index, transition) in machine.transitions.iter().enumerate() {
            let fired_last = live.as_ref().is_some_and(|live| live.last_transition == Some(index));
            let row = Row {
                icon: icon::DOTS_SIX_VERTICAL,
                text: &format!("{} → {}", transition.from, transition.to),
                detail: &transition.trigger(),
                is_selected: session.selection == Selection::Transition(path.clone(), index),
                status: fired_last.then(|| (format!("{} Fired last", icon::LIGHTNING), palette(ui).running)),
                problem: worst_at(session, path, "transitions", index),
                wraps: true,
                ..Row::default()
            };
            let response = row.show(ui, Id::new((path, "transition", index)));
            respond(ui, &response, Selection::Transition(path.clone(), index), index, session, desk);
        }
        if machine.transitions.is_empty() {
            hint(ui, "Select a state, and add a transition to say when the agent leaves it.");
        }
    });
}

fn what_it_does(state: &State, session: &Session) -> String {
    let summarize = |task: &prowl_runtime::logic::Call| {
        session.registry().declaration(&task.kind).map_or(task.kind.clone(), |kind| kind.summarize(task))
    };
    match &state.body {
        Some(body) => format!("runs {}", body.name()),
        None if state.tasks.is_empty() => "does nothing".to_owned(),
        None => state.tasks.iter().map(summarize).collect::<Vec<_>>().join("; "),
    }
}

fn add_buttons(ui: &mut Ui, session: &mut Session, path: &AssetPath, machine: &Machine) {
    if button(ui, icon::PLUS, "Add state").clicked() {
        let mut edited = machine.clone();
        let index = edit::add_state(&mut edited, State { name: "State".to_owned(), ..State::default() });
        session.docs.set("Add state", path, Asset::Machine(edited));
        session.select(Selection::State(path.clone(), index));
    }
    let add = ui.add_enabled(!machine.states.is_empty(), Button::new(format!("{}  Add transition", icon::PLUS)));
    if named(add, "Add transition").on_hover_text("Adds a transition from the selected state.").clicked() {
        let mut edited = machine.clone();
        let from = match &session.selection {
            Selection::State(file, index) if file == path => *index,
            _ => 0,
        };
        if let Some(index) = edit::add_transition(&mut edited, from) {
            session.docs.set("Add transition", path, Asset::Machine(edited));
            session.select(Selection::Transition(path.clone(), index));
        }
    }
}

/// Selecting, the context menu, and dragging a row within its own list.
fn respond(ui: &Ui, row: &Response, own: Selection, index: usize, session: &mut Session, desk: &mut Desk) {
    if is_picked(row) {
        session.select(own.clone());
    }
    row.context_menu(|ui| desk.selection_menu(ui, session));
    row.dnd_set_drag_payload(own.clone());
    let is_sibling = |dragged: &std::sync::Arc<Selection>| **dragged != own && dragged.at(index) == own;
    if let Some((_, pointer)) =
        row.dnd_hover_payload::<Selection>().filter(is_sibling).zip(ui.ctx().pointer_interact_pos())
    {
        let is_after = pointer.y > row.rect.center().y;
        let y = if is_after { row.rect.bottom() } else { row.rect.top() };
        drop_marker(ui, Rect::from_x_y_ranges(row.rect.x_range(), y..=y));
        if row.dnd_release_payload::<Selection>().is_some() {
            let gap = index + usize::from(is_after);
            session.reorder_selected(|from| gap - usize::from(from < gap));
        }
    }
}
