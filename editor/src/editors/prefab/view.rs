//! A prefab: what it extends, and its parts.

use eframe::egui::Ui;
use prowl_core::logic::{AssetKind, AssetPath};
use prowl_core::project::{Asset, Prefab};

use crate::commands::{Placeable, Request, UiState};
use crate::editors::shared::asset_fields::asset_field;
use crate::editors::shared::entity_fields;
use crate::session::Session;
use crate::theme::icon;
use crate::widgets::{Form, Keys, button, scrolling};

pub fn show(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState, path: &AssetPath, prefab: &Prefab) {
    let mut edited = prefab.clone();
    let keys = Keys::of(session);
    let mut edit = None;
    let mut others = session.assets_of(&[AssetKind::Prefab]);
    let can_place = session.play.is_none() && session.level().is_some();
    let place = if can_place { others.iter().position(|other| other == path) } else { None };
    others.retain(|other| other != path);
    scrolling(ui, |ui| {
        let offered =
            ui.add_enabled_ui(place.is_some(), |ui| button(ui, icon::MAP_PIN_PLUS, "Place in the level")).inner;
        if offered.on_hover_text("Then click the floor to place an instance.").clicked()
            && let Some(place) = place
        {
            ui_state.request(Request::Place(Placeable::Prefab(place)));
        }
        edit = Form::show(ui, |form| {
            let tip = format!("The name of spawned instances, followed by a number. The default is “{}”.", path.name());
            form.text("Name", &tip, &mut edited.parts.name);
            let tip = "The base prefab. This prefab inherits every value that it does not override.";
            asset_field(form, "Extends", tip, &mut edited.extends, others, "Nothing");
            entity_fields::over_prefab(
                form,
                &mut edited.parts,
                edited.extends.as_ref(),
                session,
                ui_state,
                |form, parts, _| {
                    entity_fields::show(form, parts, session, &keys, |_, _| {});
                },
            );
        });
    });
    if let Some(name) = edit {
        session.docs.set(&name, path, Asset::Prefab(Box::new(edited)));
        keys.declare_created(session);
    }
}
