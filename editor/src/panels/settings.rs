//! `prowl.ron`: timing, and the project's keys and events.

use eframe::egui::Ui;
use prowl_runtime::logic::{AssetKind, AssetPath, EventDeclaration, KeyDeclaration, ValueType};
use prowl_runtime::project::{Asset, Settings};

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
    form.text("Description", "Shown where the key is picked.", &mut key.description);
}

fn event_fields(form: &mut Form, event: &mut EventDeclaration) {
    form.text("Name", "What logic calls it.", &mut event.name);
    form.flag("From the game", "The game fires it, so no logic has to.", &mut event.from_game);
    form.text("Description", "Shown where the event is picked.", &mut event.description);
}
