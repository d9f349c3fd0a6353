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
use crate::widgets::{FieldResponse, Form, Item, button, hint, named, scrolling};

pub fn show(ui: &mut Ui, session: &mut Session, path: &AssetPath, settings: &Settings) {
    let before = settings;
    let mut settings = settings.clone();
    let request = RefCell::new(None);
    scrolling(ui, |ui| {
        let edit = Form::show(ui, |form| {
            let names = NameContext { request: &request, session };
            let levels = session.assets_of(&[AssetKind::Level]);
            asset_field(
                form,
                "Start level",
                "The level that opens first. The command line also plays it by default.",
                &mut settings.start_level,
                levels,
                "The first by name",
            );
            form.integer(
                "Tick rate",
                "The number of simulation ticks per second.",
                &mut settings.tick_rate,
                "per second",
                1..=1000,
            );
            form.number(
                "Think every",
                "The default time between updates of a brain. 0 means every tick.",
                &mut settings.think_interval,
                "s",
                0.0..=1000.0,
            );

            form.integer(
                "Path budget",
                "The maximum number of path searches per tick. The rest are queued, and a long search takes several ticks. 0 means no limit.",
                &mut settings.path_budget,
                "per tick",
                0..=100_000,
            );

            let tip = "The maximum number of environment query tests per tick. The rest are queued. 0 means no limit.";
            form.integer("Query budget", tip, &mut settings.query_budget, "per tick", 0..=1_000_000);
            combat_fields(form, &mut settings, names);

            form.heading("Blackboard keys");
            hint(
                form.ui,
                "Your own keys, in addition to built-in keys such as target. Any key field can also create one.",
            );
            form.list(
                "key",
                &mut settings.keys,
                |form, key| key_fields(form, key, names),
                |keys| KeyDeclaration {
                    name: new_name("key", keys.iter().map(|key| &key.name)),
                    ..KeyDeclaration::default()
                },
            );

            form.heading("Events");
            hint(form.ui, "Events that can trigger state machine transitions.");
            form.list(
                "event",
                &mut settings.events,
                |form, event| event_fields(form, event, names),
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
            if let Err(why) = session.rename(&old, &new) {
                session.tell(why);
            }
        }
        Some(NameRequest::Find(name)) => session.show_search(SearchQuery::Uses(name)),
        None => {}
    }
}

/// A request from a name field that involves more than this file.
enum NameRequest {
    Rename(Name, String),
    Find(Name),
}

/// What a name field needs: somewhere to leave its request, and the session, to check whether a name is taken.
#[derive(Clone, Copy)]
struct NameContext<'a> {
    request: &'a RefCell<Option<NameRequest>>,
    session: &'a Session,
}

fn declared(settings: &Settings) -> Vec<Name> {
    let keys = settings.keys.iter().map(|key| (NameKind::Key, &key.name));
    let events = settings.events.iter().map(|event| (NameKind::Event, &event.name));
    let squads = settings.squads.iter().map(|squad| (NameKind::Squad, &squad.name));
    keys.chain(events).chain(squads).map(|(kind, name)| Name::Global(kind, name.clone())).collect()
}

fn name_field(form: &mut Form, kind: NameKind, text: &str, NameContext { request, session }: NameContext) {
    let name = || Name::Global(kind, text.to_owned());
    let tip = "Renaming also updates everything that uses this name.";
    if let Some(new) = form.name(tip, text, |typed| session.finder().is_taken(kind, typed)) {
        request.replace(Some(NameRequest::Rename(name(), new)));
    }
    form.row("Used", "Lists all uses of this name in the Search panel.", |ui| {
        let response = named(button(ui, icon::LINK, "Find usages"), &format!("Find usages of {text}"));
        if response.clicked() {
            request.replace(Some(NameRequest::Find(name())));
        }
        FieldResponse::unchanged(response)
    });
}

fn combat_fields(form: &mut Form, settings: &mut Settings, names: NameContext) {
    form.heading("Damage");
    let tip = "The key that damage is subtracted from, if it holds a number. If empty, damage changes no key.";
    form.text("Damage lowers", tip, &mut settings.damage_key);
    form.number(
        "Pain memory",
        "How long an agent remembers who damaged it last.",
        &mut settings.pain_memory,
        "s",
        0.0..=1e6,
    );

    form.heading("Squads");
    let squad_fields = |form: &mut Form, squad: &mut Squad| {
        name_field(form, NameKind::Squad, &squad.name, names);
        form.integer(
            "Attack tokens",
            "How many members can hold an attack token at the same time.",
            &mut squad.tokens,
            "",
            0..=1000,
        );
        form.flag(
            "Shares sightings",
            "When one member sees a target, it tells the others.",
            &mut squad.shares_sightings,
        );
        if squad.shares_sightings {
            let tip =
                "How long a member takes to report a sighting. If it is silenced first, the others never learn of it.";
            form.number("Radio delay", tip, &mut squad.radio_delay, "s", 0.0..=1000.0);
            let tip =
                "If checked, a sighting is shouted and not radioed. Only the members that hear the shout learn of it.";
            form.number_or("Shout reach", tip, &mut squad.shout_reach, 15.0, "m", 0.1..=10_000.0);
        }
    };
    form.list("squad", &mut settings.squads, squad_fields, |squads| Squad {
        name: new_name("squad", squads.iter().map(|squad| &squad.name)),
        ..Squad::default()
    });

    form.heading("Surround rings");
    let ring_fields = |form: &mut Form, ring: &mut Ring| {
        form.number("Radius", "The distance from the target to the ring.", &mut ring.radius, "m", 0.1..=1000.0);
        form.integer("Slots", "The number of agents that can stand on the ring.", &mut ring.slots, "", 1..=64);
    };
    form.list("ring", &mut settings.rings, ring_fields, |rings| Ring {
        radius: rings.iter().map(|ring| ring.radius).fold(0.0, f32::max) + 3.0,
        slots: 12,
    });
}

fn new_name<'a>(base: &str, taken: impl Iterator<Item = &'a String> + Clone) -> String {
    unused_name(base, |name| taken.clone().any(|other| *other == name.replace(' ', "_"))).replace(' ', "_")
}

fn key_fields(form: &mut Form, key: &mut KeyDeclaration, names: NameContext) {
    name_field(form, NameKind::Key, &key.name, names);
    let before = key.holds;
    form.pick(
        "Type",
        "The type of value that the key holds.",
        &mut key.holds,
        ValueType::ALL.map(|holds| Item::new(holds, holds)).into(),
        "",
    );
    let mut has_default = key.default.is_some();
    if key.holds != ValueType::Entity {
        form.flag(
            "Has a default",
            "Every blackboard starts with a value for this key. Otherwise the key starts unset.",
            &mut has_default,
        );
    }
    if key.holds != before || has_default != key.default.is_some() {
        key.default = if has_default { key.holds.zero() } else { None };
    }
    if let Some(default) = &mut key.default {
        form.row("Default", "The key's initial value.", |ui| Form::value_field(ui, default));
    }
    form.flag(
        "From the game",
        "Your game writes this key, so the checker does not warn if no logic writes it.",
        &mut key.from_game,
    );
    form.flag("Squad-wide", "All members of a squad share one value for this key.", &mut key.squad);
    form.paragraph("Description", "The key's tooltip in lists of keys.", &mut key.description);
}

fn event_fields(form: &mut Form, event: &mut EventDeclaration, names: NameContext) {
    name_field(form, NameKind::Event, &event.name, names);
    form.flag(
        "From the game",
        "Your game fires this event, so the checker does not warn if no logic fires it.",
        &mut event.from_game,
    );
    form.paragraph("Description", "The event's tooltip in lists of events.", &mut event.description);
}
