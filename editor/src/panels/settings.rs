//! `prowl.ron`: timing, damage, squads, rings, and the project's keys and events.

use eframe::egui::Ui;
use prowl_runtime::logic::{AssetKind, AssetPath, EventDeclaration, KeyDeclaration, ValueType};
use prowl_runtime::places::Squad;
use prowl_runtime::project::{Asset, Settings};
use prowl_runtime::tactics::Ring;

use crate::session::Session;
use crate::text::unused_name;
use crate::widgets::{Form, Item, hint, scrolling};

pub fn show(ui: &mut Ui, session: &mut Session, path: &AssetPath, settings: &Settings) {
    let mut settings = settings.clone();
    scrolling(ui, |ui| {
        let edit = Form::show(ui, |form| {
            let levels = session.assets_of(&[AssetKind::Level]);
            form.asset(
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
            fighting(form, &mut settings);

            form.heading("Blackboard keys");
            hint(
                form.ui,
                "Your own keys, beside built-in ones such as target and home. Any key field can make one too.",
            );
            form.list("key", &mut settings.keys, key_fields, |keys| KeyDeclaration {
                name: new_name("key", keys.iter().map(|key| &key.name)),
                ..KeyDeclaration::default()
            });

            form.heading("Events");
            hint(form.ui, "What state machine transitions can wait for.");
            form.list("event", &mut settings.events, event_fields, |events| EventDeclaration {
                name: new_name("event", events.iter().map(|event| &event.name)),
                ..EventDeclaration::default()
            });
        });
        if let Some(name) = edit {
            session.docs.set(&name, path, Asset::Settings(settings));
        }
    });
}

fn fighting(form: &mut Form, settings: &mut Settings) {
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
        form.text("Name", "What agents join it by.", &mut squad.name);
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

fn key_fields(form: &mut Form, key: &mut KeyDeclaration) {
    form.text(
        "Name",
        "What logic calls it. Logic that uses the old name is not changed, and is listed under Problems.",
        &mut key.name,
    );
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
    form.text("Description", "Shown where the key is picked.", &mut key.description);
}

fn event_fields(form: &mut Form, event: &mut EventDeclaration) {
    form.text("Name", "What logic calls it.", &mut event.name);
    form.flag("From the game", "The game fires it, so no logic has to.", &mut event.from_game);
    form.text("Description", "Shown where the event is picked.", &mut event.description);
}
