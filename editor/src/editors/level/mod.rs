//! The editor of levels. The viewport draws the open level, and edits it through these modules.

pub mod bake_fields;
mod doors;
pub mod edits;
pub mod entities;
mod level_fields;
mod navigation_fields;
mod parts;
pub mod piece_fields;
pub mod placement;
mod routes;
mod streaming_fields;

use eframe::egui::Ui;
use prowl_core::logic::{AssetPath, Registry, Step};
use prowl_core::places::{Door, Route};
use prowl_core::project::{Asset, Finding};
use prowl_core::sim::Sim;

use super::AssetEditor;
use crate::commands::{Request, UiState};
use crate::session::names::VisitName;
use crate::session::{
    AssetModel, AssetPart, KindInfo, Name, NameKind, NewCommand, PasteResult, RouteOwner, Selection, Session, VisitPart,
};
use crate::theme::icon;
use crate::widgets::{Form, Keys, title};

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
        for (index, door) in level.doors.iter_mut().enumerate() {
            visit(Selection::Door(index), door);
        }
        for (index, route) in level.routes.iter_mut().enumerate() {
            visit(Selection::Route(index), route);
        }
        for (index, shadow) in level.shadows.iter().enumerate() {
            visit(Selection::Shadow(index), &mut NamedPart(&shadow.name));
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
        let [Step::Field(field), Step::Item(index), ref inside @ ..] = finding.place[..] else { return None };
        match field {
            "routes" if let [Step::Field("waypoints"), Step::Item(waypoint), ..] = *inside => {
                Some(Selection::Waypoint(RouteOwner::Shared(index), waypoint))
            }
            "routes" => Some(Selection::Route(index)),
            "doors" => Some(Selection::Door(index)),
            "shadows" => Some(Selection::Shadow(index)),
            "geometry" => Some(Selection::Piece(index)),
            "entities" => Some(Selection::Entity(index)),
            "areas" => Some(Selection::Area(index)),
            "links" => Some(Selection::Link(index)),
            "obstacles" => Some(Selection::Obstacle(index)),
            _ => None,
        }
    }

    fn body_of(&self, session: &Session, part: &Selection) -> Option<AssetPath> {
        match *part {
            Selection::Entity(index) => {
                session.docs.assets().resolve_entity(session.entities().get(index)?).logic().cloned()
            }
            Selection::Waypoint(owner, index) => owner.waypoints(session.level()?.1)?.get(index)?.tree.clone(),
            _ => None,
        }
    }

    fn name_of(&self, session: &Session, part: &Selection) -> Option<Name> {
        let (_, level) = session.level()?;
        match *part {
            Selection::Door(index) => Some(Name::Global(NameKind::Door, level.doors.get(index)?.name.clone())),
            Selection::Route(index) => Some(Name::Global(NameKind::Route, level.routes.get(index)?.name.clone())),
            _ => None,
        }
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
        let mut new_name = None;
        let edit = Form::show(ui, |form| {
            form.focuses_next_field = std::mem::take(&mut ui_state.wants_fields);
            match session.selection {
                Selection::Piece(index) => {
                    let old_name = level.geometry[index].name.clone();
                    piece_fields::show(form, &mut level.geometry[index], session);
                    if level.geometry.iter().all(|piece| piece.name != old_name) {
                        for door in level.doors.iter_mut().filter(|door| door.leaf.as_ref() == Some(&old_name)) {
                            door.leaf = Some(level.geometry[index].name.clone());
                        }
                    }
                }
                Selection::Door(index) => {
                    new_name =
                        name_field(form, icon::DOOR, &level.doors[index].name, NameKind::Door.declared_in(&level));
                    doors::fields(form, &mut level.doors[index], session);
                }
                Selection::Route(index) => {
                    let route = &level.routes[index];
                    new_name = name_field(form, icon::LINE_SEGMENTS, &route.name, NameKind::Route.declared_in(&level));
                    routes::shared_route(form, route, session, ui_state);
                }
                Selection::Shadow(index) => navigation_fields::shadow(form, &mut level.shadows[index]),
                Selection::Area(index) => {
                    navigation_fields::area(form, &mut level.areas[index], &mut level.filter, session)
                }
                Selection::Link(index) => navigation_fields::link(form, &mut level.links[index], session),
                Selection::Obstacle(index) => navigation_fields::obstacle(form, &mut level.obstacles[index], session),
                Selection::Entity(index) => {
                    level_fields::entity(form, &mut level, index, session, ui_state, &keys);
                    form.quiet(&mut level.entities[index].quiet, has_findings);
                }
                Selection::Waypoint(owner, index) => routes::waypoint(form, &mut level, owner, index, session),
                _ => {}
            }
        });
        if let Some(name) = edit {
            session.docs.set(&name, path, Asset::Level(level));
            keys.declare_created(session);
            // The watched agent is identified by its name, which this edit may have changed.
            session.select(session.selection.clone());
        }
        if let Some((new, old)) = new_name.zip(self.name_of(session, &session.selection))
            && let Err(why) = session.rename(&old, &new)
        {
            session.tell(why);
        }
    }
}

/// The title and the name of a door or a route. Returns the new name, if it has changed.
fn name_field(form: &mut Form, icon: &str, name: &str, taken: Option<Vec<&str>>) -> Option<String> {
    title(form.ui, icon, name);
    let tip = "It must be unique in the level. Renaming also updates the entities, nodes and scenarios that use it.";
    form.name(tip, name, |typed| taken.is_some_and(|names| names.contains(&typed)))
}

impl AssetPart for Door {
    fn summary(&self, _: &AssetPath, _: &Registry<Sim>) -> String {
        self.name.clone()
    }

    fn search_text(&self, _: &Registry<Sim>) -> Result<String, ron::Error> {
        ron::to_string(self)
    }

    fn for_each_name(&mut self, _: &Registry<Sim>, visit: VisitName) {
        visit(NameKind::Door, &mut self.name);
    }
}

impl AssetPart for Route {
    fn summary(&self, _: &AssetPath, _: &Registry<Sim>) -> String {
        self.name.clone()
    }

    fn search_text(&self, _: &Registry<Sim>) -> Result<String, ron::Error> {
        ron::to_string(self)
    }

    fn for_each_name(&mut self, _: &Registry<Sim>, visit: VisitName) {
        visit(NameKind::Route, &mut self.name);
    }

    fn refers_to(&self, asset: &AssetPath) -> bool {
        self.waypoints.iter().any(|waypoint| waypoint.tree.as_ref() == Some(asset))
    }
}

/// A piece of geometry, a link, an obstacle, a shadow or an area. A search finds these by their names alone.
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
