//! The inspector's fields for routes and their waypoints.

use eframe::egui::Ui;
use prowl_core::logic::AssetKind;
use prowl_core::places::{Route, Waypoint};
use prowl_core::project::{Entity, Level};

use crate::commands::{Placeable, Request, UiState};
use crate::editors::shared::asset_fields::asset_field;
use crate::editors::shared::lists::add_named;
use crate::session::{RouteOwner, Session};
use crate::text::count;
use crate::theme::{icon, palette};
use crate::widgets::{Form, Item, button, hint, title};

pub fn waypoint(form: &mut Form, level: &mut Level, owner: RouteOwner, index: usize, session: &Session) {
    title(form.ui, icon::MAP_PIN, &format!("Waypoint {} of {}", index + 1, owner.name(level)));
    let waypoint = &mut owner.waypoints_mut(level)[index];
    form.vec3("Position", "The waypoint's position.", &mut waypoint.position, "m");
    form.number("Wait", "How long a patrolling agent waits here.", &mut waypoint.wait, "s", 0.0..=1e6);
    let tip = "The direction to face here. 0° faces -Z. If unchecked, the agent does not turn.";
    form.number_or("Facing", tip, &mut waypoint.facing, 0.0, "°", -360.0..=360.0);
    let tip = "The full angle that the agent looks across while it waits.";
    form.number("Sweep", tip, &mut waypoint.sweep, "°", 0.0..=360.0);
    let tip = "The animation that your game is asked to play while the agent waits. It may be empty.";
    form.text_with("Animation", tip, &waypoint.animation.clone().unwrap_or_default(), |typed| {
        waypoint.animation = if typed.is_empty() { None } else { Some(typed.to_owned()) };
        true
    });
    let trees = session.assets_of(&[AssetKind::Tree]);
    asset_field(
        form,
        "Tree",
        "A behavior tree that the agent runs here, after its wait.",
        &mut waypoint.tree,
        trees,
        "None",
    );
    cut_legs(form.ui, session);
    if waypoint.sweep > 0.0 && waypoint.wait == 0.0 {
        hint(form.ui, "The agent looks around while it waits. Give this waypoint a wait.");
    }
}

/// Says which legs of the selected route cannot be walked.
fn cut_legs(ui: &mut Ui, session: &Session) {
    let Some((owner, (_, level))) = session.selected_route().zip(session.level()) else { return };
    let waypoints = owner.waypoints(level).unwrap_or_default().len().max(1);
    let cut = session.legs_of(owner).iter().enumerate().filter(|(_, leg)| leg.is_cut);
    let legs = Vec::from_iter(cut.map(|(from, _)| format!("from {} to {}", from + 1, (from + 1) % waypoints + 1)));
    if !legs.is_empty() && session.play.is_none() {
        ui.colored_label(palette(ui).bad, format!("A wall or a locked door cuts the way {}.", legs.join(", and ")));
    }
}

fn add_waypoints_button(ui: &mut Ui, ui_state: &mut UiState) {
    let tip = "Click in the viewport to add waypoints for the Patrol node.";
    if button(ui, icon::MAP_PIN, "Add waypoints").on_hover_text(tip).clicked() {
        ui_state.request(Request::Place(Placeable::Waypoint));
    }
}

/// All but the name.
pub fn shared_route(form: &mut Form, route: &Route, session: &Session, ui_state: &mut UiState) {
    form.heading(&count(route.waypoints.len(), "waypoint"));
    form.ui.add_enabled_ui(session.play.is_none(), |ui| add_waypoints_button(ui, ui_state));
    cut_legs(form.ui, session);
    let followers = session.selected_route().into_iter().flat_map(|owner| session.followers_of(owner));
    let followers = Vec::from_iter(followers.map(|entity| entity.name.clone()));
    if followers.is_empty() {
        hint(form.ui, "No agent starts on this route. Select an agent, and pick it as its Shared route.");
    } else {
        hint(form.ui, &format!("Followed by {}.", followers.join(", ")));
    }
}

/// An entity's choice of a shared route, or else its own waypoints. Sharing its own adds a route to `routes`.
pub fn entity_route(
    form: &mut Form,
    entity: &mut Entity,
    routes: &mut Vec<Route>,
    session: &Session,
    ui_state: &mut UiState,
) {
    let whose = if entity.is_agent() { "Route" } else { "Route for spawned agents" };
    let shared = routes.iter().find(|route| Some(&route.name) == entity.shared_route.as_ref());
    let waypoints: &[Waypoint] = shared.map_or(&entity.route, |route| &route.waypoints);
    form.heading(&format!("{whose}: {}", count(waypoints.len(), "waypoint")));
    if !routes.is_empty() || entity.shared_route.is_some() {
        let named = routes.iter().map(|route| Item::new(Some(route.name.clone()), &route.name));
        let items = std::iter::once(Item::new(None, "None")).chain(named).collect();
        let missing = format!("{} (missing)", entity.shared_route.as_deref().unwrap_or_default());
        let tip = "One of the level's routes, which the entity follows in place of its own.";
        form.pick("Shared route", tip, &mut entity.shared_route, items, &missing);
    }
    let has_own = entity.shared_route.is_none() && !entity.route.is_empty();
    let mut clears = false;
    let mut shares = false;
    form.ui.add_enabled_ui(session.play.is_none(), |ui| {
        ui.horizontal_wrapped(|ui| {
            add_waypoints_button(ui, ui_state);
            clears = has_own && button(ui, icon::TRASH, "Clear route").clicked();
            let tip = "Moves these waypoints to a named route, which other agents can follow too.";
            shares = has_own && button(ui, icon::LINE_SEGMENTS, "Share route").on_hover_text(tip).clicked();
        });
    });
    cut_legs(form.ui, session);
    if clears {
        entity.route.clear();
        form.record_edit("Clear route");
    }
    if shares {
        let waypoints = std::mem::take(&mut entity.route);
        let route = Route { name: format!("{} route", entity.name), waypoints, ..Route::default() };
        let index = add_named(routes, route, |route| &mut route.name);
        entity.shared_route = Some(routes[index].name.clone());
        form.record_edit("Share route");
    }
}
