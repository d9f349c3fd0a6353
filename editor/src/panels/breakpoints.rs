//! The list of breakpoints.

use eframe::egui::{Button, Checkbox, Sides, Ui, vec2};
use prowl_debug::{Moment, Subject, Trigger};

use crate::commands::{Request, UiState};
use crate::session::{ListedBreakpoint, Session};
use crate::theme::icon;
use crate::widgets::{Item, hint, icon_button, named, picker, scrolling};

fn in_words(trigger: &Trigger, session: &Session) -> String {
    let Trigger::Logic(subject, moment) = trigger else {
        return if let Trigger::Key(key) = trigger { format!("“{key}” changes") } else { String::new() };
    };
    let verb = match (subject, moment) {
        (Subject::Transition(..), _) => "fires",
        (_, Moment::Entry) => "starts",
        (_, Moment::Exit) => "ends",
        (_, Moment::Failure) => "fails",
    };
    let label = session
        .label_of(subject)
        .map_or("A deleted item".to_owned(), |it| format!("“{}”", prowl_debug::for_quoting(&it)));
    let file = subject.file().name();
    format!("{label} {verb}, in {file}")
}

pub fn show(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState) {
    scrolling(ui, |ui| {
        if session.breakpoints.list.is_empty() {
            hint(
                ui,
                "Right-click a node, state, transition or behavior to add a breakpoint. To pause when a key changes, click \
                 its value in the Blackboard panel.",
            );
        }
        let mut breakpoints = std::mem::take(&mut session.breakpoints.list);
        let mut place = 0;
        breakpoints.retain_mut(|ListedBreakpoint { breakpoint, is_on }| {
            let words = in_words(&breakpoint.trigger, session);
            let what = |ui: &mut Ui| {
                named(ui.add(Checkbox::without_text(is_on)), &format!("Stop when {words}"));
                ui.add(Button::new(&words).frame_when_inactive(false).truncate()).clicked()
            };
            let whose = |ui: &mut Ui| {
                let is_removed = icon_button(ui, icon::X, "Remove breakpoint").clicked();
                let agents = || {
                    let names = agent_names(session).into_iter().map(|name| Item::new(Some(name.clone()), name));
                    std::iter::once(Item::new(None, "Any agent")).chain(names).collect()
                };
                let (response, chosen) = ui
                    .allocate_ui(vec2(120.0, 20.0), |ui| {
                        picker(ui, breakpoint.agent.as_deref().unwrap_or("Any agent"), agents, None)
                    })
                    .inner;
                named(response, "Breakpoint for");
                (is_removed, chosen)
            };
            place += 1;
            let (is_clicked, (is_removed, chosen)) =
                ui.push_id(place, |ui| Sides::new().shrink_left().truncate().show(ui, what, whose)).inner;
            if is_clicked && let Trigger::Logic(subject, _) = &breakpoint.trigger {
                ui_state.request(Request::Show(subject.clone()));
            }
            if let Some(agent) = chosen {
                breakpoint.agent = agent;
            }
            !is_removed
        });
        session.breakpoints.list = breakpoints;
    });
}

/// The agents in the current run or, while stopped, in the level.
fn agent_names(session: &Session) -> Vec<String> {
    match &session.play {
        Some(play) => play.frame.agents.iter().filter(|it| it.part.is_none()).map(|it| it.name.to_string()).collect(),
        None => session.resolved_entities().filter(|it| it.is_agent()).map(|it| it.name.clone()).collect(),
    }
}
