//! The inspector's fields for area volumes, obstacles and links.

use glam::Vec3;
use prowl_core::project::{AreaVolume, Obstacle};
use prowl_nav::{Filter, Link, LinkKind, Volume, VolumeShape};

use crate::editors::shared::filter_fields;
use crate::session::Session;
use crate::text::capitalized;
use crate::theme::icon;
use crate::widgets::{Form, Item, button, hint, picker, title};

/// Picks one of the level's area types, or names a new one. With a label for `none`, it can be none.
pub fn area_type(form: &mut Form, value: &mut Option<String>, none: Option<&str>, session: &Session) {
    let tip = "Such as mud or water. Give it a cost in the Navigation panel, or in an agent's movement.";
    form.row("Area type", tip, |ui| {
        let item = |name: &str| Item::new(Some(name.to_owned()), name);
        let items = || {
            none.map(|none| Item::new(None, none))
                .into_iter()
                .chain(session.navigation().area_names().into_iter().map(item))
                .collect()
        };
        let create = |name: &str| vec![Item { icon: icon::PLUS, detail: "new".to_owned(), ..item(name) }];
        let (response, chosen) = picker(ui, value.as_deref().or(none).unwrap_or_default(), items, Some(&create));
        (response, chosen.map(|chosen| *value = chosen).is_some())
    });
}

fn volume(form: &mut Form, volume: &mut Volume) {
    let mut size = volume.size();
    let is_round = matches!(volume.shape, VolumeShape::Cylinder(..));
    let other =
        if is_round { VolumeShape::Box(size.x, size.y, size.z) } else { VolumeShape::Cylinder(size.x / 2.0, size.y) };
    let (as_box, as_cylinder) = if is_round { (other, volume.shape) } else { (volume.shape, other) };
    let shapes = vec![Item::new(as_box, "Box"), Item::new(as_cylinder, "Cylinder")];
    form.pick("Shape", "It always stands upright.", &mut volume.shape, shapes, "");
    match &mut volume.shape {
        VolumeShape::Box(x, y, z) => {
            size = Vec3::new(*x, *y, *z);
            form.vec3("Size", "The length of each side.", &mut size, "m");
            (*x, *y, *z) = size.into();
            form.number("Turn", "Its turn about the upright axis.", &mut volume.yaw, "°", -360.0..=360.0);
        }
        VolumeShape::Cylinder(radius, height) => {
            form.number("Radius", "From its middle to its side.", radius, "m", 0.01..=1e6);
            form.number("Height", "From its base to its top.", height, "m", 0.01..=1e6);
        }
        _ => {}
    }
    form.vec3("Position", "The middle of its base.", &mut volume.position, "m");
}

/// While playing, a button that switches the selection in the run alone.
fn live_switch(form: &mut Form, session: &Session, is_on: bool) {
    let name = if is_on { "Switch off in this run" } else { "Switch on in this run" };
    if session.play.is_some() && button(form.ui, icon::POWER, name).clicked() {
        session.navigation().switch(&session.selection);
    }
}

pub fn area(form: &mut Form, area: &mut AreaVolume, filter: &mut Filter, session: &Session) {
    title(form.ui, icon::WAVES, &format!("Area of {}", area.area));
    let mut name = Some(area.area.clone());
    area_type(form, &mut name, None, session);
    area.area = name.unwrap_or_default();
    volume(form, &mut area.volume);
    hint(form.ui, "The floor inside it gets this type when it is baked. Where areas overlap, the later one counts.");
    form.heading("For all of this type");
    filter_fields::area_rule(form, filter, area.area.clone(), filter_fields::PLAIN);
}

pub fn obstacle(form: &mut Form, obstacle: &mut Obstacle, session: &Session) {
    title(form.ui, icon::DOOR, &obstacle.name);
    form.text("Name", "What the game switches and moves it by.", &mut obstacle.name);
    form.flag("Blocks at first", "It blocks the way from the start.", &mut obstacle.enabled);
    volume(form, &mut obstacle.volume);
    live_switch(form, session, session.navigation().is_blocking(obstacle));
    hint(form.ui, "It is carved out of the navmesh with no bake, so it can come, go and move while playing.");
}

pub fn link(form: &mut Form, link: &mut Link, session: &Session) {
    title(form.ui, icon::ARROW_ARC_RIGHT, &link.name);
    form.text("Name", "What the game switches it by.", &mut link.name);
    let kinds = LinkKind::ALL.map(|kind| Item::new(kind, capitalized(&kind.to_string())));
    form.pick(
        "Kind",
        "How it is crossed. The game is told, so that it can animate that.",
        &mut link.kind,
        kinds.into(),
        "",
    );
    form.vec3("Start", "Where it is entered.", &mut link.start, "m");
    form.vec3("End", "Where it is left.", &mut link.end, "m");
    form.flag("Two-way", "It can be crossed from its end too.", &mut link.two_way);
    form.number("Cost", "The walk that a crossing is worth, on top of its length.", &mut link.cost, "m", 0.0..=1e6);
    form.flag("Open at first", "Paths may use it from the start.", &mut link.enabled);
    live_switch(form, session, session.navigation().is_open(link));
}
