//! The editor of state machines.

mod clipboard;
mod commands;
mod edits;
mod fields;
mod live;
mod search;
mod structure;
mod view;

use eframe::egui::Ui;
use prowl_core::brains::state_machine::{State, Transition};
use prowl_core::logic::{AssetPath, Step};
use prowl_core::project::{Asset, Finding};
use prowl_debug::{Moment, Subject};

use super::shared::lists::next_index;
use super::state_machine::commands::{ADD_STATE, ADD_TRANSITION};
use super::{AssetEditor, BrainView};
use crate::commands::{EditorCommand, UiState};
use crate::session::{AssetModel, KindInfo, ListName, Name, NewCommand, PasteResult, Selection, Session, VisitPart};
use crate::theme::icon;

pub const STATES: ListName = ListName("states");
pub const TRANSITIONS: ListName = ListName("transitions");

pub struct StateMachineEditor;

impl AssetModel for StateMachineEditor {
    fn info(&self) -> KindInfo {
        KindInfo {
            icon: icon::FLOW_ARROW,
            label: "machine",
            new_command: Some(NewCommand {
                name: "New state machine…",
                description: "States that each run some logic, and transitions between them.",
            }),
        }
    }

    fn for_each_part(&self, path: &AssetPath, asset: &mut Asset, visit: VisitPart) {
        let Asset::Machine(machine) = asset else { return };
        if let Some(start) = &mut machine.start {
            visit(Selection::Asset(path.clone()), &mut search::StartState(start));
        }
        for (index, state) in machine.states.iter_mut().enumerate() {
            visit(Selection::Item(path.clone(), STATES, index), state);
        }
        for (index, transition) in machine.transitions.iter_mut().enumerate() {
            visit(Selection::Item(path.clone(), TRANSITIONS, index), transition);
        }
    }

    fn has_state(&self, asset: &Asset, name: &str) -> bool {
        matches!(asset, Asset::Machine(machine) if machine.states.iter().any(|state| state.name == name))
    }

    fn starts_state_scope(&self) -> bool {
        true
    }

    fn has_list_and_graph(&self) -> bool {
        true
    }

    fn has_part(&self, session: &Session, part: &Selection) -> bool {
        state_of(session, part).is_some() || transition_of(session, part).is_some()
    }

    fn part_with_finding(&self, _: &Session, finding: &Finding) -> Option<Selection> {
        let [Step::Field(field), Step::Item(index), ..] = finding.place[..] else { return None };
        let list = [STATES, TRANSITIONS].into_iter().find(|list| list.0 == field)?;
        Some(Selection::Item(finding.file.clone(), list, index))
    }

    fn body_of(&self, session: &Session, part: &Selection) -> Option<AssetPath> {
        state_of(session, part)?.body.clone()
    }

    fn name_of(&self, session: &Session, part: &Selection) -> Option<Name> {
        let Selection::Item(path, ..) = part else { return None };
        Some(Name::State(path.clone(), state_of(session, part)?.name.clone()))
    }

    fn subject_at(&self, session: &Session, selection: &Selection) -> Option<Subject> {
        match selection {
            Selection::Item(path, STATES, _) => {
                Some(Subject::State(path.clone(), state_of(session, selection)?.name.clone()))
            }
            Selection::Item(path, TRANSITIONS, index) => Some(Subject::Transition(path.clone(), *index)),
            _ => None,
        }
    }

    fn selection_of(&self, session: &Session, subject: &Subject) -> Option<Selection> {
        match subject {
            Subject::State(path, name) => {
                let index = session.docs.assets().machine(path)?.states.iter().position(|state| state.name == *name)?;
                Some(Selection::Item(path.clone(), STATES, index))
            }
            Subject::Transition(path, index) => Some(Selection::Item(path.clone(), TRANSITIONS, *index)),
            _ => None,
        }
    }

    /// A state never fails, and a transition only fires.
    fn can_break_on(&self, subject: &Subject, moment: Moment) -> bool {
        !matches!(
            (subject, moment),
            (Subject::Transition(..), Moment::Exit | Moment::Failure) | (Subject::State(..), Moment::Failure)
        )
    }

    fn remove_selected(&self, session: &mut Session, verb: &str) {
        edits::remove_selected(session, verb);
    }

    fn duplicate_selected(&self, session: &mut Session) {
        edits::duplicate_selected(session);
    }

    fn nudge_selected(&self, session: &mut Session, later: bool) {
        edits::reorder_selected(session, |index| next_index(index, later));
    }

    fn copy_selected(&self, session: &Session) -> Option<String> {
        clipboard::copy_selected(session)
    }

    fn paste(&self, session: &mut Session, text: &str, document: Option<&AssetPath>) -> PasteResult {
        clipboard::paste(session, text, document)
    }
}

impl AssetEditor for StateMachineEditor {
    fn show(&self, ui: &mut Ui, session: &mut Session, ui_state: &mut UiState, path: &AssetPath, asset: &Asset) {
        if let Asset::Machine(machine) = asset {
            view::show(ui, session, ui_state, path, machine);
        }
    }

    fn inspect_part(
        &self,
        ui: &mut Ui,
        session: &mut Session,
        ui_state: &mut UiState,
        path: &AssetPath,
        has_findings: bool,
    ) {
        fields::inspect(ui, session, ui_state, path, has_findings);
    }

    fn commands(&self) -> Vec<Vec<&'static EditorCommand>> {
        vec![vec![&ADD_STATE, &ADD_TRANSITION]]
    }

    fn brain_view(&self) -> Option<&'static dyn BrainView> {
        Some(&Self)
    }
}

fn state_of<'a>(session: &'a Session, part: &Selection) -> Option<&'a State> {
    let Selection::Item(path, STATES, index) = part else { return None };
    session.docs.assets().machine(path)?.states.get(*index)
}

fn transition_of<'a>(session: &'a Session, part: &Selection) -> Option<&'a Transition> {
    let Selection::Item(path, TRANSITIONS, index) = part else { return None };
    session.docs.assets().machine(path)?.transitions.get(*index)
}
