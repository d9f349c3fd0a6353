//! The editor of behavior trees.

mod clipboard;
mod commands;
pub mod edits;
mod fields;
mod live;
mod structure;
mod view;

use eframe::egui::Ui;
use prowl_core::brains::tree::Node;
use prowl_core::logic::{AssetPath, Registry};
use prowl_core::project::{Asset, Finding};
use prowl_core::sim::Sim;
use prowl_debug::Subject;

use super::shared::commands::OPEN_BODY;
use super::tree::commands::{
    ADD_NODE, CHANGE_KIND, DISABLE, EXTRACT, FOLD_ALL, MOVE_IN, MOVE_OUT, UNFOLD_ALL, UNWRAP, WRAP,
};
use super::{AssetEditor, BrainView};
use crate::commands::{EditorCommand, UiState};
use crate::session::names::{VisitName, in_call};
use crate::session::{AssetModel, AssetPart, KindInfo, NewCommand, PasteResult, Selection, Session, VisitPart};
use crate::theme::icon;

pub struct TreeEditor;

impl AssetModel for TreeEditor {
    fn info(&self) -> KindInfo {
        KindInfo {
            icon: icon::TREE_STRUCTURE,
            label: "tree",
            new_command: Some(NewCommand {
                name: "New behavior tree…",
                description: "Tasks, run in order or by priority.",
            }),
        }
    }

    fn for_each_part(&self, path: &AssetPath, asset: &mut Asset, visit: VisitPart) {
        if let Asset::Tree(tree) = asset
            && let Some(root) = &mut tree.root
        {
            root.for_each_mut(&mut |node| visit(Selection::Node(path.clone(), node.id), node));
        }
    }

    fn has_list_and_graph(&self) -> bool {
        true
    }

    fn adds_parts_by_typing(&self) -> bool {
        true
    }

    fn has_part(&self, session: &Session, part: &Selection) -> bool {
        node_of(session, part).is_some()
    }

    fn part_with_finding(&self, session: &Session, finding: &Finding) -> Option<Selection> {
        let node = session.docs.assets().tree(&finding.file)?.node_at(&finding.place)?;
        Some(Selection::Node(finding.file.clone(), node.id))
    }

    fn body_of(&self, session: &Session, part: &Selection) -> Option<AssetPath> {
        node_of(session, part)?.call.references().next()
    }

    fn subject_at(&self, _: &Session, selection: &Selection) -> Option<Subject> {
        let Selection::Node(path, id) = selection else { return None };
        Some(Subject::Node(path.clone(), *id))
    }

    fn selection_of(&self, _: &Session, subject: &Subject) -> Option<Selection> {
        let Subject::Node(path, id) = subject else { return None };
        Some(Selection::Node(path.clone(), *id))
    }

    fn remove_selected(&self, session: &mut Session, verb: &str) {
        edits::delete_nodes(session, verb);
    }

    fn duplicate_selected(&self, session: &mut Session) {
        edits::duplicate_nodes(session);
    }

    fn nudge_selected(&self, session: &mut Session, later: bool) {
        edits::nudge_nodes(session, later);
    }

    fn copy_selected(&self, session: &Session) -> Option<String> {
        clipboard::copy_nodes(session)
    }

    fn paste(&self, session: &mut Session, text: &str, document: Option<&AssetPath>) -> PasteResult {
        clipboard::paste_nodes(session, text, document)
    }
}

impl AssetEditor for TreeEditor {
    fn show(&self, ui: &mut Ui, session: &mut Session, ui_state: &mut UiState, path: &AssetPath, asset: &Asset) {
        if let Asset::Tree(tree) = asset {
            view::show(ui, session, ui_state, path, tree);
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
        if let Selection::Node(_, id) = session.selection {
            fields::edit_node(ui, session, ui_state, path, id, has_findings);
        }
    }

    fn commands(&self) -> Vec<Vec<&'static EditorCommand>> {
        vec![
            vec![&ADD_NODE, &WRAP, &UNWRAP, &CHANGE_KIND, &DISABLE, &MOVE_IN, &MOVE_OUT],
            vec![&EXTRACT, &OPEN_BODY, &FOLD_ALL, &UNFOLD_ALL],
        ]
    }

    fn brain_view(&self) -> Option<&'static dyn BrainView> {
        Some(&Self)
    }
}

fn node_of<'a>(session: &'a Session, part: &Selection) -> Option<&'a Node> {
    let Selection::Node(path, id) = part else { return None };
    session.docs.assets().tree(path)?.node(*id)
}

impl AssetPart for Node {
    fn summary(&self, _: &AssetPath, registry: &Registry<Sim>) -> String {
        registry.declaration(&self.call.kind).map_or_else(|| self.call.kind.clone(), |kind| kind.summarize(&self.call))
    }

    fn search_text(&self, registry: &Registry<Sim>) -> Result<String, ron::Error> {
        let title = registry.declaration(&self.call.kind).map(|kind| kind.title());
        ron::to_string(&(title, &self.call, &self.note, &self.considerations))
    }

    fn for_each_name(&mut self, registry: &Registry<Sim>, visit: VisitName) {
        for consideration in &mut self.considerations {
            in_call(&mut consideration.input, registry, visit);
        }
        in_call(&mut self.call, registry, visit);
    }

    fn refers_to(&self, asset: &AssetPath) -> bool {
        self.call.references().any(|other| other == *asset)
    }
}
