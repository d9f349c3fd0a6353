//! The editor of levels. The viewport draws the open level, and edits it through these modules.

pub mod bake_fields;
pub mod edits;
pub mod entities;
mod level_fields;
mod navigation_fields;
mod parts;
pub mod piece_fields;
pub mod placement;
mod streaming_fields;

use eframe::egui::Ui;
use prowl_core::logic::{AssetPath, Registry, Step};
use prowl_core::project::{Asset, Finding};
use prowl_core::sim::Sim;

use super::AssetEditor;
use crate::commands::{Request, UiState};
use crate::session::names::VisitName;
use crate::session::{AssetModel, AssetPart, KindInfo, NewCommand, PasteResult, Selection, Session, VisitPart};
use crate::theme::icon;
use crate::widgets::{Form, Keys};

pub struct LevelEditor;

impl AssetModel for LevelEditor {
    fn info(&self) -> KindInfo {
        KindInfo {
            icon: icon::MAP_TRIFOLD,
            label: "level",
            new_command: Some(NewCommand { name: "New level…", description: "Geometry, bake settings and agents." }),
        }
    }

    fn for_each_part(&self, _: &AssetPath, asset: &mut Asset, visit: VisitPart) {
        let Asset::Level(level) = asset else { return };
        for (index, entity) in level.entities.iter_mut().enumerate() {
            visit(Selection::Entity(index), entity);
        }
        for (index, piece) in level.geometry.iter().enumerate() {
            visit(Selection::Piece(index), &mut NamedPart(&piece.name));
        }
        for (index, link) in level.links.iter().enumerate() {
            visit(Selection::Link(index), &mut NamedPart(&link.name));
        }
        for (index, obstacle) in level.obstacles.iter().enumerate() {
            visit(Selection::Obstacle(index), &mut NamedPart(&obstacle.name));
        }
        for (index, area) in level.areas.iter().enumerate() {
            visit(Selection::Area(index), &mut NamedPart(&area.area));
        }
    }

    fn has_part(&self, session: &Session, part: &Selection) -> bool {
        session.level().is_some_and(|(_, level)| edits::position_of(level, part).is_some())
    }

    fn part_with_finding(&self, session: &Session, finding: &Finding) -> Option<Selection> {
        // Only the parts of the open level can be selected.
        if session.open_level.path() != Some(&finding.file) {
            return None;
        }
        let [Step::Field(field), Step::Item(index), ..] = finding.place[..] else { return None };
        match field {
            "geometry" => Some(Selection::Piece(index)),
            "entities" => Some(Selection::Entity(index)),
            "areas" => Some(Selection::Area(index)),
            "links" => Some(Selection::Link(index)),
            "obstacles" => Some(Selection::Obstacle(index)),
            _ => None,
        }
    }

    fn body_of(&self, session: &Session, part: &Selection) -> Option<AssetPath> {
        let Selection::Entity(index) = part else { return None };
        session.docs.assets().resolve_entity(session.entities().get(*index)?).logic().cloned()
    }

    fn remove_selected(&self, session: &mut Session, verb: &str) {
        parts::remove_selected(session, verb);
    }

    fn duplicate_selected(&self, session: &mut Session) {
        parts::duplicate_selected(session);
    }

    fn nudge_selected(&self, session: &mut Session, later: bool) {
        parts::nudge_selected(session, later);
    }

    fn copy_selected(&self, session: &Session) -> Option<String> {
        parts::copy_selected(session)
    }

    fn paste(&self, session: &mut Session, text: &str, _: Option<&AssetPath>) -> PasteResult {
        parts::paste(session, text)
    }
}

impl AssetEditor for LevelEditor {
    /// A level has no tab. It opens in the viewport.
    fn show(&self, _: &mut Ui, _: &mut Session, ui_state: &mut UiState, path: &AssetPath, _: &Asset) {
        ui_state.request(Request::Close(path.clone()));
        ui_state.request(Request::Open(path.clone()));
    }

    fn inspect_asset(&self, ui: &mut Ui, session: &mut Session, path: &AssetPath) {
        let Some(mut level) = session.docs.assets().level(path).cloned() else { return };
        let has_findings = session.worst_in(path).is_some();
        let quiet_edit = Form::show(ui, |form| form.quiet(&mut level.quiet, has_findings));
        let settings_edit = Form::show(ui, |form| level_fields::settings(form, &mut level, session));
        if let Some(name) = quiet_edit.or(settings_edit) {
            session.docs.set(&name, path, Asset::Level(level));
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
        let Some(mut level) = session.docs.assets().level(path).cloned() else { return };
        let keys = Keys::of(session);
        let edit = Form::show(ui, |form| {
            form.focuses_next_field = std::mem::take(&mut ui_state.wants_fields);
            match session.selection {
                Selection::Piece(index) => piece_fields::show(form, &mut level.geometry[index], session),
                Selection::Area(index) => {
                    navigation_fields::area(form, &mut level.areas[index], &mut level.filter, session)
                }
                Selection::Link(index) => navigation_fields::link(form, &mut level.links[index], session),
                Selection::Obstacle(index) => navigation_fields::obstacle(form, &mut level.obstacles[index], session),
                Selection::Entity(index) => {
                    level_fields::entity(form, &mut level, index, session, ui_state, &keys);
                    form.quiet(&mut level.entities[index].quiet, has_findings);
                }
                Selection::Waypoint(owner, index) => {
                    let owner = &mut level.entities[owner];
                    level_fields::waypoint(form, &mut owner.route[index], index + 1, &owner.name);
                }
                _ => {}
            }
        });
        if let Some(name) = edit {
            session.docs.set(&name, path, Asset::Level(level));
            keys.declare_created(session);
            // The watched agent is identified by its name, which this edit may have changed.
            session.select(session.selection.clone());
        }
    }
}

/// A piece of geometry, a link, an obstacle or an area. A search finds these by their names alone.
struct NamedPart<'a>(&'a str);

impl AssetPart for NamedPart<'_> {
    fn summary(&self, _: &AssetPath, _: &Registry<Sim>) -> String {
        self.0.to_owned()
    }

    fn search_text(&self, _: &Registry<Sim>) -> Result<String, ron::Error> {
        Ok(String::new())
    }

    fn for_each_name(&mut self, _: &Registry<Sim>, _: VisitName) {}
}
