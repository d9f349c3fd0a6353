//! A scenario: its actions and its expectations.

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
use crate::widgets::{FieldResponse, Form, Item, Keys, button, disclosure, hint, icon_button, named, scrolling};

pub fn show(ui: &mut Ui, session: &mut Session, path: &AssetPath, scenario: &Scenario) {
    let mut edited = scenario.clone();
    let keys = Keys::of(session);
    let mut edit = None;
    scrolling(ui, |ui| {
        run_buttons(ui, session, path, scenario);
        let assets = session.docs.assets();
        let choices = Choices::new(session, scenario, &keys);
        edit = Form::show(ui, |form| {
            form.paragraph(
                "Tests that",
                "A description of what this scenario tests. It is saved in the file.",
                &mut edited.note,
            );
            asset_field(
                form,
                "Level",
                "The level that the scenario runs in.",
                &mut edited.level,
                session.assets_of(&[AssetKind::Level]),
                "The start level",
            );
            form.number("Lasts", "How long the scenario runs.", &mut edited.seconds, "s", 0.0..=MAX_SCENARIO_SECONDS);
            form.row("Seeds", "The scenario runs once for each random seed in this range.", |ui| {
                let first = named(ui.add(DragValue::new(&mut edited.seeds.0).speed(0.1)), "First seed");
                ui.weak("to");
                let last = named(ui.add(DragValue::new(&mut edited.seeds.1).speed(0.1)), "Last seed");
                if first.changed() {
                    edited.seeds.1 = edited.seeds.1.max(edited.seeds.0);
                }
                FieldResponse { changed: first.changed() || last.changed(), response: first }
            });
            let list = |field, noun| Cards { session, path, field, noun };
            let seconds = edited.seconds;
            let last_time = edited.happenings.last().map_or(0.0, |it| it.at);

            form.heading("What happens");
            let words = |it: &TimedAction| format!("At {}, {}", measure(it.at, "s"), fields::in_words(&it.action));
            let new = || TimedAction {
                at: last_time,
                action: Action::Walk { who: choices.player(), to: Default::default(), pace: 1.0 },
            };
            list("happenings", "happening").show(form, &mut edited.happenings, words, new, |form, it| {
                form.number("At", "The time from the start of the run.", &mut it.at, "s", 0.0..=seconds);
                choices.action(form, &mut it.action);
            });

            form.heading("What is expected");
            if edited.expect.is_empty() {
                hint(form.ui, "Add what must happen eventually, always, never, or in a given order.");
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
        if button(ui, icon::FLASK, "Run it").on_hover_text("Runs the scenario once for each of its seeds.").clicked() {
            session.scenarios.run(vec![path.clone()]);
        }
        if button(ui, icon::FILM_STRIP, "Watch it")
            .on_hover_text("Opens the run with the first seed in the timeline.")
            .clicked()
        {
            session.scenarios.watch(path, scenario.seeds.0);
        }
        let results::Verdict { icon, color, words } = results::verdict(ui, session, path);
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
    let tip = "When the facts must be true. Except with In this order, they must all be true at once.";
    form.pick("Rule", tip, &mut it.rule, rules.map(|(rule, name)| Item::new(rule, name)).into(), "");
    form.number("After", "The expectation is not checked before this time.", &mut it.after, "s", 0.0..=seconds);
    let left = (seconds - it.after).max(0.0);
    form.number_or(
        "Within",
        "How long the expectation is checked for. If unchecked, it is checked until the end.",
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

/// A list of collapsible cards, each with a sentence as its header. One card is open at a time.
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
        let id = Id::new((self.path, self.field));
        let mut removed = None;
        let mut open = form.ui.data(|data| data.get_temp::<Option<usize>>(id)).flatten();
        let cards = |form: &mut Form| {
            for (index, item) in items.iter_mut().enumerate() {
                form.card(index, |form| {
                    let is_open = open == Some(index);
                    let words = words(item);
                    let tail = |ui: &mut Ui| {
                        let is_removed = icon_button(ui, icon::X, &format!("Remove {}", self.noun)).clicked();
                        if let Some(severity) = worst_at(self.session, self.path, self.field, index) {
                            let (icon, color) = theme::severity_look(ui, severity);
                            ui.colored_label(color, icon);
                        }
                        is_removed
                    };
                    let (toggled, is_removed) =
                        Sides::new().shrink_left().wrap().show(form.ui, |ui| disclosure(ui, &words, is_open), tail);
                    if is_removed {
                        removed = Some(index);
                    }
                    if toggled {
                        open = if is_open { None } else { Some(index) };
                    }
                    if is_open {
                        fields(form, item);
                    }
                });
            }
        };
        form.nested(|ui, contents| ui.push_id(self.field, contents).inner, cards);
        if let Some(index) = removed {
            items.remove(index);
            open = None;
            form.record_edit(&format!("Remove {}", self.noun));
        }
        if button(form.ui, icon::PLUS, &format!("Add {}", self.noun)).clicked() {
            open = Some(items.len());
            items.push(new());
            form.record_edit(&format!("Add {}", self.noun));
        }
        form.ui.data_mut(|data| data.insert_temp(id, open));
    }
}
