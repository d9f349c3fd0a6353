//! The inspector's fields for a door, and fitting a door to a doorway.

use std::collections::BTreeSet;

use prowl_core::places::{Door, Doorway};
use prowl_core::project::Shape;
use prowl_nav::TriangleMesh;

use crate::session::Session;
use crate::theme::icon;
use crate::widgets::{Form, Item, button, hint};

/// The door in the doorway that it is near, if there is one.
pub fn fitted(session: &Session, door: &Door) -> Option<Door> {
    let doorway = Doorway::near(session.open_level.baker.staged.stage.as_ref()?.rays(), door.position)?;
    let mut fitted = door.clone();
    doorway.fit(&mut fitted);
    // A door that was turned around, so that it swings the other way, stays so.
    if (door.yaw - fitted.yaw).to_radians().cos() < -0.9 {
        fitted.yaw -= 180f32.copysign(fitted.yaw - 0.001);
    }
    Some(fitted)
}

/// All but the name.
pub(super) fn fields(form: &mut Form, door: &mut Door, session: &Session) {
    shape(form, door, session);

    form.heading("Opening");
    form.flag("Open at first", "The door stands open when the level starts.", &mut door.open);
    form.number("Open time", "How long the door takes to open, and to shut.", &mut door.open_time, "s", 0.0..=1000.0);
    let tip = "The door shuts itself after this time, once nobody is in it. If unchecked, it stays open.";
    form.number_or("Shuts after", tip, &mut door.shut_after, 3.0, "s", 0.0..=1e6);
    form.flag("Shut behind", "An agent that has opened the door shuts it again after passing.", &mut door.shut_behind);
    form.number("Cost", "What opening the door adds to the length of a path.", &mut door.cost, "m", 0.0..=1e6);

    form.heading("Lock");
    form.flag("Locked at first", "A locked door is a wall to agents that do not have its key.", &mut door.locked);
    let teams = Vec::from_iter(door.key_teams.iter().map(u32::to_string)).join(", ");
    form.text_with(
        "Key teams",
        "The numbers of the teams that have the key. Separate them with commas.",
        &teams,
        |typed| {
            let numbers = typed.split(',').map(str::trim).filter(|number| !number.is_empty());
            let Ok(teams) = numbers.map(str::parse).collect::<Result<BTreeSet<u32>, _>>() else { return false };
            door.key_teams = teams.into_iter().collect();
            true
        },
    );
    form.words("Key tags", "Entities with any of these tags have the key.", &mut door.key_tags);

    form.heading("Sight");
    let tip = "While shut, it blocks sight for agents with one of these layers in Blocked by. With none, it is glass.";
    form.words("Sight layers", tip, &mut door.sight_layers);
    form.flag("Should be shut", "Agents notice this door when it stands open.", &mut door.should_be_shut);
}

fn shape(form: &mut Form, door: &mut Door, session: &Session) {
    form.vec3("Position", "The middle of the door's threshold.", &mut door.position, "m");
    let tip = "The rotation around the Y axis. At 0°, the door's width runs along X.";
    form.number("Turn", tip, &mut door.yaw, "°", -360.0..=360.0);
    form.number("Width", "The width of the doorway that the door fills.", &mut door.width, "m", 0.1..=50.0);
    form.number("Height", "The height of the door above its threshold.", &mut door.height, "m", 0.1..=50.0);
    let fit = fitted(session, door);
    let response = form.ui.add_enabled_ui(fit.is_some(), |ui| button(ui, icon::MAGNET, "Fit to the doorway")).inner;
    let is_clicked = response.on_hover_text("Moves, turns and resizes the door to fill the nearest doorway.").clicked();
    match fit {
        Some(fit) if is_clicked => {
            *door = fit;
            form.record_edit("Fit door");
        }
        Some(_) => {}
        None => hint(
            form.ui,
            "There is no doorway here. Drag the door to a gap in a wall. If a leaf fills the gap, pick it below.",
        ),
    }

    let leaves = leaf_names(session).into_iter().map(|name| Item::new(Some(name.to_owned()), name));
    let items = std::iter::once(Item::new(None, "None")).chain(leaves).collect();
    let missing = format!("{} (missing)", door.leaf.as_deref().unwrap_or_default());
    let tip = "The piece or mesh part that is the door's leaf. It is not baked, and blocks nothing by itself.";
    form.pick("Leaf", tip, &mut door.leaf, items, &missing);
}

/// The level's pieces, and the named parts of its meshes.
fn leaf_names(session: &Session) -> BTreeSet<&str> {
    let files = &session.open_level.baker.staged.files;
    let mut names = BTreeSet::new();
    for piece in session.level().into_iter().flat_map(|(_, level)| &level.geometry) {
        names.insert(piece.name.as_str());
        if let Shape::Mesh(file) = &piece.shape {
            names.extend(files.mesh(file).into_iter().flat_map(TriangleMesh::parts).map(|(name, _)| name));
        }
    }
    names
}
