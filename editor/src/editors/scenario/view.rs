//! A scenario: what happens, and what must come of it.

use eframe::egui::{DragValue, Id, Sides, Ui};
use prowl_core::logic::{AssetKind, AssetPath};
use prowl_core::project::{Action, Asset, Expectation, MAX_SCENARIO_SECONDS, Rule, Scenario, TimedAction};

use super::fields::{self, Choices};
use super::results;
use crate::editors::shared::asset_fields::asset_field;
use crate::editors::shared::marks::worst_at;
use crate::session::Session;
use crate::text::{capitalized, measure, with_quotes};
use crate::theme::{self, icon};
use crate::widgets::{Form, Item, Keys, button, disclosure, hint, icon_button, named, scrolling};

pub fn show(ui: &mut Ui, session: &mut Session, path: &AssetPath, scenario: &Scenario) {
    let (mut edited, keys, mut edit) = (scenario.clone(), Keys::of(session), None);
    scrolling(ui, |ui| {
        run_buttons(ui, session, path, scenario);
        let (assets, choices) = (session.docs.assets(), Choices::new(session, scenario, &keys));
        edit = Form::show(ui, |form| {
            form.paragraph("Tests that", "What it is there to show. It is saved with the file.", &mut edited.note);
            asset_field(
                form,
                "Level",
                "Where it plays.",
                &mut edited.level,
                session.assets_of(&[AssetKind::Level]),
                "The start level",
            );
            form.number("Lasts", "How long it plays.", &mut edited.seconds, "s", 0.0..=MAX_SCENARIO_SECONDS);
            form.row("Seeds", "It runs once for each seed, from the first to the last.", |ui| {
                let first = named(ui.add(DragValue::new(&mut edited.seeds.0).speed(0.1)), "First seed");
                ui.weak("to");
                let last = named(ui.add(DragValue::new(&mut edited.seeds.1).speed(0.1)), "Last seed");
                edited.seeds.1 = edited.seeds.1.max(if first.changed() { edited.seeds.0 } else { 0 });
                (first.clone(), first.changed() || last.changed())
            });
            let list = |field, noun| Cards { session, path, field, noun };
            let (seconds, last_time) = (edited.seconds, edited.happenings.last().map_or(0.0, |it| it.at));

            form.heading("What happens");
            let words = |it: &TimedAction| format!("At {}, {}", measure(it.at, "s"), fields::in_words(&it.action));
            let new = || TimedAction {
                at: last_time,
                action: Action::Walk { who: choices.player(), to: Default::default(), pace: 1.0 },
            };
            list("happenings", "happening").show(form, &mut edited.happenings, words, new, |form, it| {
                form.number("At", "Seconds from the start.", &mut it.at, "s", 0.0..=seconds);
                choices.action(form, &mut it.action);
            });

            form.heading("What must come of it");
            if edited.expect.is_empty() {
                hint(form.ui, "Say what must happen in time, always be so, never happen, or happen in order.");
            }
            let words = |it: &Expectation| capitalized(&with_quotes(&it.describe(assets)));
            let new = || Expectation { that: vec![choices.new_fact()], ..Expectation::default() };
            list("expect", "expectation")
                .show(form, &mut edited.expect, words, new, |form, it| expectation(form, it, seconds, &choices));
        });
    });
    if let Some(name) = edit {
        session.docs.set(&name, path, Asset::Scenario(edited));
        keys.declare_created(session);
    }
}

fn run_buttons(ui: &mut Ui, session: &mut Session, path: &AssetPath, scenario: &Scenario) {
    ui.horizontal_wrapped(|ui| {
        if button(ui, icon::FLASK, "Run it").on_hover_text("With each of its seeds.").clicked() {
            session.scenarios.run(vec![path.clone()]);
        }
        if button(ui, icon::FILM_STRIP, "Watch it")
            .on_hover_text("Open the run of its first seed in the timeline.")
            .clicked()
        {
            session.scenarios.watch(path, scenario.seeds.0);
        }
        let (icon, color, words) = results::verdict(ui, session, path);
        if session.scenarios.is_busy() {
            results::progress(ui, session);
        } else {
            ui.colored_label(color, format!("{icon} {words}"));
        }
    });
    results::failures(ui, session, path, 0.0);
    ui.add_space(4.0);
}

fn expectation(form: &mut Form, it: &mut Expectation, seconds: f32, choices: &Choices) {
    let rules = [
        (Rule::Eventually, "Eventually"),
        (Rule::Always, "Always"),
        (Rule::Never, "Never"),
        (Rule::InOrder, "In this order"),
    ];
    let tip = "Several facts must hold together, unless they are in order.";
    form.pick("Rule", tip, &mut it.rule, rules.map(|(rule, name)| Item::new(rule, name)).into(), "");
    form.number("After", "Nothing counts before this time.", &mut it.after, "s", 0.0..=seconds);
    let left = (seconds - it.after).max(0.0);
    form.number_or(
        "Within",
        "For how long from then. Otherwise it is until the end.",
        &mut it.within,
        left,
        "s",
        0.0..=left,
    );
    form.ui.separator();
    form.list(
        "fact",
        &mut it.that,
        |form, fact| choices.fact(form, fact),
        |facts| facts.last().cloned().unwrap_or_else(|| choices.new_fact()),
    );
}

/// A list whose items read as sentences, and open one at a time.
struct Cards<'a> {
    session: &'a Session,
    path: &'a AssetPath,
    field: &'static str,
    noun: &'static str,
}

impl Cards<'_> {
    fn show<T>(
        &self,
        form: &mut Form,
        items: &mut Vec<T>,
        words: impl Fn(&T) -> String,
        new: impl FnOnce() -> T,
        mut fields: impl FnMut(&mut Form, &mut T),
    ) {
        let (id, mut removed) = (Id::new((self.path, self.field)), None);
        let mut open = form.ui.data(|data| data.get_temp::<Option<usize>>(id)).flatten();
        let cards = |form: &mut Form| {
            for (index, item) in items.iter_mut().enumerate() {
                form.card(index, |form| {
                    let (is_open, words) = (open == Some(index), words(item));
                    let tail = |ui: &mut Ui| {
                        let is_removed = icon_button(ui, icon::X, &format!("Remove {}", self.noun)).clicked();
                        let problem =
                            worst_at(self.session, self.path, self.field, index).map(|it| theme::severity_look(ui, it));
                        problem.map(|(icon, color)| ui.colored_label(color, icon));
                        is_removed
                    };
                    let (toggled, is_removed) =
                        Sides::new().shrink_left().wrap().show(form.ui, |ui| disclosure(ui, &words, is_open), tail);
                    removed = removed.or(is_removed.then_some(index));
                    open = if toggled { (!is_open).then_some(index) } else { open };
                    if is_open {
                        fields(form, item);
                    }
                });
            }
        };
        form.nested(|ui, contents| ui.push_id(self.field, contents).inner, cards);
        if let Some(index) = removed {
            (_, open) = (items.remove(index), None);
            form.did(&format!("Remove {}", self.noun));
        }
        if button(form.ui, icon::PLUS, &format!("Add {}", self.noun)).clicked() {
            open = Some(items.len());
            items.push(new());
            form.did(&format!("Add {}", self.noun));
        }
        form.ui.data_mut(|data| data.insert_temp(id, open));
    }
}
