//! The inspector's fields for area volumes, obstacles, shadows and links.

use glam::Vec3;
use prowl_core::perception::Shadow;
use prowl_core::project::{AreaVolume, Obstacle};
use prowl_nav::{Filter, Link, LinkKind, Volume, VolumeShape};

use crate::editors::shared::filter_fields;
use crate::session::Session;
use crate::text::capitalized;
use crate::theme::icon;
use crate::widgets::{FieldResponse, Form, Item, button, hint, picker, title};

/// Picks one of the level's area types, or creates a new one. If `none` is given, it labels the choice of no type.
pub fn area_type(form: &mut Form, value: &mut Option<String>, none: Option<&str>, session: &Session) {
    let tip = "The type of floor, such as mud. Set its cost in the Navigation panel, or in an agent's Movement.";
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
        FieldResponse::store_choice(response, chosen, value)
    });
}

fn volume(form: &mut Form, volume: &mut Volume) {
    let mut size = volume.size();
    let is_round = matches!(volume.shape, VolumeShape::Cylinder(..));
    let other =
        if is_round { VolumeShape::Box(size.x, size.y, size.z) } else { VolumeShape::Cylinder(size.x / 2.0, size.y) };
    let (as_box, as_cylinder) = if is_round { (other, volume.shape) } else { (volume.shape, other) };
    let shapes = vec![Item::new(as_box, "Box"), Item::new(as_cylinder, "Cylinder")];
    form.pick("Shape", "The shape of the volume. It is always upright.", &mut volume.shape, shapes, "");
    match &mut volume.shape {
        VolumeShape::Box(x, y, z) => {
            size = Vec3::new(*x, *y, *z);
            form.vec3("Size", "The size of the box.", &mut size, "m");
            *x = size.x;
            *y = size.y;
            *z = size.z;
            form.number("Turn", "The rotation around the Y axis.", &mut volume.yaw, "°", -360.0..=360.0);
        }
        VolumeShape::Cylinder(radius, height) => {
            form.number("Radius", "The radius of the cylinder.", radius, "m", 0.01..=1e6);
            form.number("Height", "The height of the cylinder.", height, "m", 0.01..=1e6);
        }
        _ => {}
    }
    form.vec3("Position", "The center of the volume's base.", &mut volume.position, "m");
}

/// While playing, a button that enables or disables the selection in this run only.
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
    hint(form.ui, "The bake gives this type to the floor inside the volume. Where areas overlap, the later one wins.");
    form.heading("All areas of this type");
    filter_fields::area_rule(form, filter, area.area.clone(), filter_fields::PLAIN);
}

pub fn obstacle(form: &mut Form, obstacle: &mut Obstacle, session: &Session) {
    title(form.ui, icon::BARRICADE, &obstacle.name);
    form.text("Name", "The name that the game uses to enable, disable or move this obstacle.", &mut obstacle.name);
    form.flag("Blocks at first", "The obstacle is enabled when the level starts.", &mut obstacle.enabled);
    volume(form, &mut obstacle.volume);
    let tip = "Blocks sight for agents with one of these layers in Blocked by. With none, it is glass.";
    form.words("Sight layers", tip, &mut obstacle.sight_layers);
    live_switch(form, session, session.navigation().is_blocking(obstacle));
    hint(
        form.ui,
        "An obstacle is carved out of the navmesh without a bake, so it can be switched and moved while playing.",
    );
}

pub fn shadow(form: &mut Form, shadow: &mut Shadow) {
    title(form.ui, icon::MOON, &shadow.name);
    form.text("Name", "The name in the Level panel and in the Why panel.", &mut shadow.name);
    let tip = "The factor for the visibility of whoever is inside. 0 hides them, and 1 changes nothing.";
    form.number("Visibility", tip, &mut shadow.visibility, "×", 0.0..=1.0);
    volume(form, &mut shadow.volume);
    hint(form.ui, "Use it for a dark corner or for foliage. Where shadows overlap, the darkest counts.");
}

pub fn link(form: &mut Form, link: &mut Link, session: &Session) {
    title(form.ui, icon::ARROW_ARC_RIGHT, &link.name);
    form.text("Name", "The name that the game uses to enable or disable this off-mesh link.", &mut link.name);
    let kinds = LinkKind::ALL.map(|kind| Item::new(kind, capitalized(&kind.to_string())));
    form.pick(
        "Kind",
        "How agents cross the link. The game is told the kind, so that it can play an animation.",
        &mut link.kind,
        kinds.into(),
        "",
    );
    form.vec3("Start", "Where agents enter the link.", &mut link.start, "m");
    form.vec3("End", "Where agents leave the link.", &mut link.end, "m");
    form.flag("Two-way", "Agents can also cross from the end to the start.", &mut link.two_way);
    form.number(
        "Cost",
        "An extra path cost for crossing, which is added to the link's length.",
        &mut link.cost,
        "m",
        0.0..=1e6,
    );
    form.integer_or_unlimited(
        "Capacity",
        "How many agents may be on the link at once, as in a lift. With no limit, as many enter as fit.",
        &mut link.capacity,
        1..=10_000,
    );
    form.flag("Open at first", "The link is enabled when the level starts.", &mut link.enabled);
    live_switch(form, session, session.navigation().is_open(link));
}
