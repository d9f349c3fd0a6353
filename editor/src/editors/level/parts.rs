//! Deleting, duplicating, reordering, copying and pasting the parts of the open level.

use prowl_core::perception::Shadow;
use prowl_core::places::{Door, Route};
use prowl_core::project::{AreaVolume, Entity, Level, Obstacle, Piece};
use prowl_nav::Link;
use serde::{Deserialize, Serialize};

use super::edits::selected_position;
use crate::document::scenario_references;
use crate::editors::shared::lists::{add_named, copy_after, copy_and_rename, next_index, shift};
use crate::session::clipboard::{ron_options, to_clipboard_text};
use crate::session::{PasteResult, Selection, Session};
use crate::text::count;

/// Changes the level, and selects what `change` returns. `change` gets a selection that exists.
fn edit_selected(session: &mut Session, verb: &str, change: impl FnOnce(&mut Level, &Selection) -> Option<Selection>) {
    let selection = session.selection.clone();
    let noun = match selection {
        Selection::Piece(_) => "geometry",
        Selection::Area(_) => "area",
        Selection::Link(_) => "link",
        Selection::Obstacle(_) => "obstacle",
        Selection::Entity(_) => "entity",
        Selection::Door(_) => "door",
        Selection::Shadow(_) => "shadow",
        Selection::Route(_) => "route",
        Selection::Waypoint(..) => "waypoint",
        _ => return,
    };
    if selected_position(session).is_none() {
        return;
    }
    if let Some(next) = session.edit_level(&format!("{verb} {noun}"), |level| change(level, &selection)).flatten() {
        session.select(next);
    }
}

pub fn remove_selected(session: &mut Session, verb: &str) {
    let before = session.docs.assets().clone();
    let name = session.selected_model().and_then(|model| model.name_of(session, &session.selection));
    edit_selected(session, verb, |level, selection| {
        match *selection {
            Selection::Piece(index) => drop(level.geometry.remove(index)),
            Selection::Area(index) => drop(level.areas.remove(index)),
            Selection::Link(index) => drop(level.links.remove(index)),
            Selection::Obstacle(index) => drop(level.obstacles.remove(index)),
            Selection::Entity(index) => drop(level.entities.remove(index)),
            Selection::Door(index) => drop(level.doors.remove(index)),
            Selection::Shadow(index) => drop(level.shadows.remove(index)),
            Selection::Route(index) => drop(level.routes.remove(index)),
            Selection::Waypoint(owner, index) => {
                owner.waypoints_mut(level).remove(index);
                return Some(owner.selection());
            }
            _ => return None,
        }
        Some(Selection::Nothing)
    });
    if let Some(name) = name {
        return session.list_leftovers(&name, "Change those, or undo");
    }
    let scenarios = scenario_references::scenarios_with_missing_names(&before, session.docs.assets());
    if !scenarios.is_empty() {
        let names = Vec::from_iter(scenarios.iter().map(|path| format!("“{}”", path.name())));
        session.tell(format!(
            "It is still used in {}: {}. Change that, or undo.",
            count(names.len(), "scenario"),
            names.join(", ")
        ));
    }
}

/// The copy is placed 1 m from the original.
pub fn duplicate_selected(session: &mut Session) {
    edit_selected(session, "Duplicate", |level, selection| {
        let original = match *selection {
            Selection::Piece(index) => {
                copy_and_rename(&mut level.geometry, index, |piece| &mut piece.name).position.x += 1.0;
                index
            }
            Selection::Area(index) => {
                copy_after(&mut level.areas, index).volume.position.x += 1.0;
                index
            }
            Selection::Link(index) => {
                let copy = copy_and_rename(&mut level.links, index, |link| &mut link.name);
                copy.start.x += 1.0;
                copy.end.x += 1.0;
                index
            }
            Selection::Obstacle(index) => {
                copy_and_rename(&mut level.obstacles, index, |obstacle| &mut obstacle.name).volume.position.x += 1.0;
                index
            }
            Selection::Entity(index) => {
                copy_and_rename(&mut level.entities, index, |entity| &mut entity.name).position.x += 1.0;
                index
            }
            Selection::Door(index) => {
                let copy = copy_and_rename(&mut level.doors, index, |door| &mut door.name);
                copy.position.x += 1.0;
                copy.leaf = None;
                index
            }
            Selection::Shadow(index) => {
                copy_and_rename(&mut level.shadows, index, |shadow| &mut shadow.name).volume.position.x += 1.0;
                index
            }
            Selection::Route(index) => {
                for waypoint in &mut copy_and_rename(&mut level.routes, index, |route| &mut route.name).waypoints {
                    waypoint.position.x += 1.0;
                }
                index
            }
            Selection::Waypoint(owner, index) => {
                copy_after(owner.waypoints_mut(level), index).position.x += 1.0;
                index
            }
            _ => return None,
        };
        Some(selection.at(original + 1))
    });
}

pub fn nudge_selected(session: &mut Session, later: bool) {
    edit_selected(session, "Move", |level, selection| {
        let moved_to = match *selection {
            Selection::Piece(index) => shift(&mut level.geometry, index, next_index(index, later)),
            Selection::Area(index) => shift(&mut level.areas, index, next_index(index, later)),
            Selection::Link(index) => shift(&mut level.links, index, next_index(index, later)),
            Selection::Obstacle(index) => shift(&mut level.obstacles, index, next_index(index, later)),
            Selection::Entity(index) => shift(&mut level.entities, index, next_index(index, later)),
            Selection::Door(index) => shift(&mut level.doors, index, next_index(index, later)),
            Selection::Shadow(index) => shift(&mut level.shadows, index, next_index(index, later)),
            Selection::Route(index) => shift(&mut level.routes, index, next_index(index, later)),
            Selection::Waypoint(owner, index) => shift(owner.waypoints_mut(level), index, next_index(index, later)),
            _ => return None,
        };
        Some(selection.at(moved_to))
    });
}

#[derive(Serialize, Deserialize)]
enum Clip {
    Entity(Box<Entity>),
    Geometry(Piece),
    Area(AreaVolume),
    Link(Link),
    Obstacle(Obstacle),
    Door(Door),
    Shadow(Shadow),
    Route(Route),
}

pub fn copy_selected(session: &Session) -> Option<String> {
    let (_, level) = session.level()?;
    let clip = match session.selection {
        Selection::Entity(index) => Clip::Entity(Box::new(level.entities.get(index)?.clone())),
        Selection::Piece(index) => Clip::Geometry(level.geometry.get(index)?.clone()),
        Selection::Area(index) => Clip::Area(level.areas.get(index)?.clone()),
        Selection::Link(index) => Clip::Link(level.links.get(index)?.clone()),
        Selection::Obstacle(index) => Clip::Obstacle(level.obstacles.get(index)?.clone()),
        Selection::Door(index) => Clip::Door(level.doors.get(index)?.clone()),
        Selection::Shadow(index) => Clip::Shadow(level.shadows.get(index)?.clone()),
        Selection::Route(index) => Clip::Route(level.routes.get(index)?.clone()),
        _ => return None,
    };
    to_clipboard_text(&clip)
}

pub fn paste(session: &mut Session, text: &str) -> PasteResult {
    let Ok(clip) = ron_options().from_str(text) else { return PasteResult::NotRecognized };
    let pasted = match clip {
        Clip::Entity(entity) => session.edit_level("Paste entity", |level| {
            Selection::Entity(add_named(&mut level.entities, *entity, |entity| &mut entity.name))
        }),
        Clip::Geometry(piece) => session.edit_level("Paste geometry", |level| {
            Selection::Piece(add_named(&mut level.geometry, piece, |piece| &mut piece.name))
        }),
        Clip::Link(link) => session.edit_level("Paste link", |level| {
            Selection::Link(add_named(&mut level.links, link, |link| &mut link.name))
        }),
        Clip::Obstacle(obstacle) => session.edit_level("Paste obstacle", |level| {
            Selection::Obstacle(add_named(&mut level.obstacles, obstacle, |obstacle| &mut obstacle.name))
        }),
        Clip::Door(mut door) => session.edit_level("Paste door", |level| {
            // One leaf cannot belong to two doors.
            if level.doors.iter().any(|other| other.leaf == door.leaf) {
                door.leaf = None;
            }
            Selection::Door(add_named(&mut level.doors, door, |door| &mut door.name))
        }),
        Clip::Shadow(shadow) => session.edit_level("Paste shadow", |level| {
            Selection::Shadow(add_named(&mut level.shadows, shadow, |shadow| &mut shadow.name))
        }),
        Clip::Route(route) => session.edit_level("Paste route", |level| {
            Selection::Route(add_named(&mut level.routes, route, |route| &mut route.name))
        }),
        Clip::Area(area) => session.edit_level("Paste area", |level| {
            level.areas.push(area);
            Selection::Area(level.areas.len() - 1)
        }),
    };
    let Some(pasted) = pasted else { return PasteResult::NeedsDocument("a level") };
    session.select(pasted);
    PasteResult::Handled
}
