//! `prowl.ron`: timing, damage, squads, rings, and the project's keys and events.

use std::cell::RefCell;

use eframe::egui::Ui;
use prowl_core::logic::{AssetKind, AssetPath, EventDeclaration, KeyDeclaration, ValueType};
use prowl_core::places::Squad;
use prowl_core::project::{Asset, Settings};
use prowl_core::tactics::Ring;

use crate::editors::shared::asset_fields::asset_field;
use crate::session::{Name, NameKind, SearchQuery, Session};
use crate::text::unused_name;
use crate::theme::icon;
use crate::widgets::{Form, Item, button, hint, named, scrolling};

pub fn show(ui: &mut Ui, session: &mut Session, path: &AssetPath, settings: &Settings) {
    let (before, mut settings, request) = (settings, settings.clone(), RefCell::new(None));
    scrolling(ui, |ui| {
        let edit = Form::show(ui, |form| {
            let levels = session.assets_of(&[AssetKind::Level]);
            asset_field(
                form,
                "Start level",
                "The level that opens first, and that the command line plays.",
                &mut settings.start_level,
                levels,
                "The first by name",
            );
            form.whole(
                "Tick rate",
                "How many times a second the world moves on.",
                &mut settings.tick_rate,
                "a second",
                1..=1000,
            );
            form.number(
                "Think every",
                "The time between an agent's thinks. 0 is every tick.",
                &mut settings.think_interval,
                "s",
                0.0..=1000.0,
            );

            form.whole(
                "Path budget",
                "The most paths that are searched in a tick. The rest wait, oldest first. 0 is no limit.",
                &mut settings.path_budget,
                "a tick",
                0..=100_000,
            );

            let tip =
                "The most tests that environment queries make in a tick. The rest wait, oldest first. 0 is no limit.";
            form.whole("Query budget", tip, &mut settings.query_budget, "a tick", 0..=1_000_000);
            combat_fields(form, &mut settings, (&request, session));

            form.heading("Blackboard keys");
            hint(
                form.ui,
                "Your own keys, beside built-in ones such as target and home. Any key field can make one too.",
            );
            form.list(
                "key",
                &mut settings.keys,
                |form, key| key_fields(form, key, (&request, session)),
                |keys| KeyDeclaration {
                    name: new_name("key", keys.iter().map(|key| &key.name)),
                    ..KeyDeclaration::default()
                },
            );

            form.heading("Events");
            hint(form.ui, "What state machine transitions can wait for.");
            form.list(
                "event",
                &mut settings.events,
                |form, event| event_fields(form, event, (&request, session)),
                |events| EventDeclaration {
                    name: new_name("event", events.iter().map(|event| &event.name)),
                    ..EventDeclaration::default()
                },
            );
        });
        if let Some(name) = edit {
            let kept = declared(&settings);
            session.docs.set(&name, path, Asset::Settings(settings));
            for gone in declared(before).iter().filter(|name| !kept.contains(name)) {
                session.list_leftovers(gone, "Change those, or undo");
            }
        }
    });
    match request.into_inner() {
        Some(NameRequest::Rename(old, new)) => {
            session.rename(&old, &new).err().into_iter().for_each(|why| session.tell(why))
        }
        Some(NameRequest::Find(name)) => session.show_search(SearchQuery::Uses(name)),
        None => {}
    }
}

/// What a name's field wants done beyond this file.
enum NameRequest {
    Rename(Name, String),
    Find(Name),
}

type NameContext<'a> = (&'a RefCell<Option<NameRequest>>, &'a Session);

fn declared(settings: &Settings) -> Vec<Name> {
    let keys = settings.keys.iter().map(|key| (NameKind::Key, &key.name));
    let events = settings.events.iter().map(|event| (NameKind::Event, &event.name));
    let squads = settings.squads.iter().map(|squad| (NameKind::Squad, &squad.name));
    keys.chain(events).chain(squads).map(|(kind, name)| Name::Global(kind, name.clone())).collect()
}

fn name_field(form: &mut Form, kind: NameKind, text: &str, (request, session): NameContext) {
    let name = || Name::Global(kind, text.to_owned());
    let tip = "What it is called. Whatever uses it follows a new name.";
    if let Some(new) = form.name(tip, text, |typed| session.finder().is_taken(kind, typed)) {
        request.replace(Some(NameRequest::Rename(name(), new)));
    }
    form.row("Used", "Lists where, under Search.", |ui| {
        let response = named(button(ui, icon::LINK, "Find usages"), &format!("Find usages of {text}"));
        response.clicked().then(|| request.replace(Some(NameRequest::Find(name()))));
        (response, false)
    });
}

fn combat_fields(form: &mut Form, settings: &mut Settings, request: NameContext) {
    form.heading("Damage");
    let tip = "The key that damage lowers, on those who have a number in it. Left empty, there is none.";
    form.text("Damage lowers", tip, &mut settings.damage_key);
    form.number(
        "Pain memory",
        "How long an agent remembers who hurt it last.",
        &mut settings.pain_memory,
        "s",
        0.0..=1e6,
    );

    form.heading("Squads");
    let squad_fields = |form: &mut Form, squad: &mut Squad| {
        name_field(form, NameKind::Squad, &squad.name, request);
        form.whole("Attack tokens", "How many of its members can hold one at once.", &mut squad.tokens, "", 0..=1000);
        form.flag("Shares sightings", "What one member sees, all know.", &mut squad.shares_sightings);
    };
    form.list("squad", &mut settings.squads, squad_fields, |squads| Squad {
        name: new_name("squad", squads.iter().map(|squad| &squad.name)),
        ..Squad::default()
    });

    form.heading("Surround rings");
    let ring_fields = |form: &mut Form, ring: &mut Ring| {
        form.number("Radius", "How far from the target it is.", &mut ring.radius, "m", 0.1..=1000.0);
        form.whole("Slots", "How many can stand on it.", &mut ring.slots, "", 1..=64);
    };
    form.list("ring", &mut settings.rings, ring_fields, |rings| Ring {
        radius: rings.iter().map(|ring| ring.radius).fold(0.0, f32::max) + 3.0,
        slots: 12,
    });
}

fn new_name<'a>(base: &str, taken: impl Iterator<Item = &'a String> + Clone) -> String {
    unused_name(base, |name| taken.clone().any(|other| *other == name.replace(' ', "_"))).replace(' ', "_")
}

fn key_fields(form: &mut Form, key: &mut KeyDeclaration, request: NameContext) {
    name_field(form, NameKind::Key, &key.name, request);
    let before = key.holds;
    form.pick("Type", "What it holds.", &mut key.holds, ValueType::ALL.map(|holds| Item::new(holds, holds)).into(), "");
    let mut has_default = key.default.is_some();
    if key.holds != ValueType::Entity {
        form.flag(
            "Has a default",
            "Every blackboard starts with a value for it. Otherwise it starts unset.",
            &mut has_default,
        );
    }
    if key.holds != before || has_default != key.default.is_some() {
        key.default = key.holds.zero().filter(|_| has_default);
    }
    if let Some(default) = &mut key.default {
        form.row("Default", "The value that it starts with.", |ui| Form::value_field(ui, default));
    }
    form.flag("From the game", "The game writes it, so no logic has to.", &mut key.from_game);
    form.flag("Squad-wide", "What one member of a squad writes to it, all of them read.", &mut key.squad);
    form.paragraph("Description", "Shown where the key is picked.", &mut key.description);
}

fn event_fields(form: &mut Form, event: &mut EventDeclaration, request: NameContext) {
    name_field(form, NameKind::Event, &event.name, request);
    form.flag("From the game", "The game fires it, so no logic has to.", &mut event.from_game);
    form.paragraph("Description", "Shown where the event is picked.", &mut event.description);
}
