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
    let (mut edited, keys, mut edit) = (prefab.clone(), Keys::of(session), None);
    let mut others = session.assets_of(&[AssetKind::Prefab]);
    let place =
        others.iter().position(|other| other == path).filter(|_| session.play.is_none() && session.level().is_some());
    others.retain(|other| other != path);
    scrolling(ui, |ui| {
        let offered =
            ui.add_enabled_ui(place.is_some(), |ui| button(ui, icon::MAP_PIN_PLUS, "Place in the level")).inner;
        if offered.on_hover_text("Click the floor to put an instance there.").clicked() {
            ui_state.requests.extend(place.map(|place| Request::Place(Placeable::Prefab(place))));
        }
        edit = Form::show(ui, |form| {
            let tip = format!("What its spawns are called, with a number. Left empty, it is “{}”.", path.name());
            form.text("Name", &tip, &mut edited.parts.name);
            let tip = "A prefab that it takes every value from that it does not override.";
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
