//! An archetype: its behaviours ranked, and what its agents share.

use eframe::egui::{RichText, Sides, Ui};
use prowl_runtime::logic::{AssetKind, AssetPath};
use prowl_runtime::project::Asset;
use prowl_runtime::utility::{Archetype, Listed};

use super::body_fields::{self, Body};
use super::{Desk, Request};
use crate::session::Session;
use crate::theme::{asset_icon, icon, palette};
use crate::widgets::{Form, Item, bar, chip, drag_number, hint, icon_button, picker, scrolling};

/// One behaviour as it stands now: live, or else at its preview's sliders.
struct Standing {
    name: String,
    rank: (Option<prowl_runtime::utility::Category>, f32),
    is_running: bool,
}

pub fn show(ui: &mut Ui, session: &mut Session, desk: &mut Desk, path: &AssetPath, archetype: &Archetype) {
    let (mut edited, mut edit) = (archetype.clone(), None);
    let inherited =
        archetype.extends.as_ref().and_then(|parent| session.docs.assets().whole_archetype(parent)).unwrap_or_default();
    scrolling(ui, |ui| {
        edit = Form::show(ui, |form| {
            behaviors(form, &mut edited, session, desk, path);

            form.heading("Settings");
            let mut others = session.assets_of(&[AssetKind::Archetype]);
            others.retain(|other| other != path);
            form.asset(
                "Extends",
                "An archetype whose behaviours and settings this one starts from.",
                &mut edited.extends,
                others,
                "Nothing",
            );
            let tip = "How long behavior_lock can hold a behaviour. 0 is for ever.";
            form.number_or(
                "Lock timeout",
                tip,
                &mut edited.lock_timeout,
                inherited.lock_timeout.unwrap_or(0.0),
                "s",
                0.0..=1e6,
            );
            let usual = inherited.commit_across_categories.unwrap_or(false);
            let mut holds = edited.commit_across_categories.unwrap_or(usual);
            form.flag("Firm commit", "A higher category must beat the running behaviour's commit too, each category counting as 1 of utility.", &mut holds);
            edited.commit_across_categories =
                (holds != usual || edited.commit_across_categories == Some(holds)).then_some(holds);
            let body = Body { movement: &mut edited.movement, sight: &mut edited.sight, hearing: &mut edited.hearing };
            body_fields::show(form, body, &inherited, "the archetype that it extends", session);
        });
    });
    if let Some(name) = edit {
        session.docs.set(&name, path, Asset::Archetype(edited));
    }
}

fn standing(listed: &Listed, session: &Session, desk: &Desk, archetype: &AssetPath) -> Standing {
    let behavior = session.docs.assets().behavior(&listed.behavior);
    let live = session.live().and_then(|agent| agent.brain.archetypes.iter().find(|report| report.asset == *archetype));
    let live = live.and_then(|report| report.behaviors.iter().find(|report| report.asset == listed.behavior));
    let preview = desk.previews.get(&(listed.behavior.clone(), None)).cloned().unwrap_or_default();
    let previewed = || {
        behavior
            .map_or(0.0, |behavior| behavior.score(preview.raw_inputs(&behavior.considerations), listed.scale).utility)
    };
    Standing {
        name: behavior.map_or_else(
            || format!("{} (missing)", listed.behavior),
            |behavior| behavior.name_or(&listed.behavior).to_owned(),
        ),
        rank: (behavior.map(|behavior| behavior.category), live.map_or_else(previewed, |live| live.utility)),
        is_running: live.is_some_and(|live| live.running),
    }
}

fn behaviors(form: &mut Form, edited: &mut Archetype, session: &Session, desk: &mut Desk, path: &AssetPath) {
    let all = session.docs.assets().whole_archetype(path).unwrap_or_default().behaviors;
    let standings: Vec<Standing> = all.iter().map(|listed| standing(listed, session, desk, path)).collect();
    let is_live = session.live().is_some_and(|agent| agent.brain.archetypes.iter().any(|report| report.asset == *path));
    let eligible = (0..all.len()).filter(|&index| !is_live && standings[index].rank.1 > 0.0);
    let winner = eligible.reduce(|best, other| if standings[other].rank > standings[best].rank { other } else { best });

    form.heading(
        &session
            .agent
            .as_ref()
            .filter(|_| is_live)
            .map_or("Behaviours, at their previews' inputs".to_owned(), |agent| {
                format!("Behaviours, live for {agent}")
            }),
    );
    for (index, (listed, standing)) in all.iter().zip(&standings).enumerate() {
        form.card(index, |form| {
            let palette = palette(form.ui);
            let own = edited.behaviors.iter().position(|own| own.behavior == listed.behavior);
            let mut scale = listed.scale;
            let left = |ui: &mut Ui| {
                let opened = ui.link(&standing.name).on_hover_text("Open this behaviour.").clicked();
                ui.label(
                    RichText::new(standing.rank.0.map(|category| category.to_string()).unwrap_or_default())
                        .small()
                        .weak(),
                );
                if standing.is_running || winner == Some(index) {
                    chip(ui, if is_live { "Running" } else { "Wins" }, palette.running);
                }
                opened
            };
            let right = |ui: &mut Ui| {
                let removed = own.is_some() && icon_button(ui, icon::X, "Remove from the archetype").clicked();
                let scaled = ui
                    .add(drag_number(&mut scale, "×", 0.0..=10.0))
                    .on_hover_text("Multiplies its score for agents of this archetype.")
                    .changed();
                ui.monospace(format!("{:.2}", standing.rank.1));
                (removed, scaled)
            };
            let (opened, (removed, scaled)) = Sides::new().shrink_left().truncate().show(form.ui, left, right);
            bar(
                form.ui,
                standing.rank.1,
                None,
                if standing.is_running || winner == Some(index) { palette.running } else { palette.accent },
            );
            if opened {
                desk.request(Request::Open(listed.behavior.clone()));
            }
            match own {
                Some(own) if removed => drop(edited.behaviors.remove(own)),
                Some(own) => edited.behaviors[own].scale = scale,
                None => edited.behaviors.extend(scaled.then(|| Listed { scale, ..listed.clone() })),
            }
            if let Some((own, listed)) = own.filter(|_| !removed).map(|own| (own, &mut edited.behaviors[own])) {
                form.quiet(&mut listed.quiet, super::worst_at(session, path, "behaviors", own).is_some());
            }
            if removed || scaled {
                form.did(if removed { "Remove behaviour" } else { "Change scale" });
            }
        });
    }
    if all.is_empty() {
        hint(form.ui, "Add the utility behaviours that its agents choose among.");
    }
    form.row("Add", "Adds one of the project's utility behaviours.", |ui| {
        let unlisted = session
            .assets_of(&[AssetKind::Behavior])
            .into_iter()
            .filter(|other| all.iter().all(|listed| listed.behavior != *other));
        let items = || {
            unlisted
                .map(|other| Item { icon: asset_icon(other.kind()), ..Item::new(other.clone(), other.stem()) })
                .collect()
        };
        let (response, chosen) = picker(ui, "A behaviour", items, None);
        (response, chosen.map(|behavior| edited.behaviors.push(Listed { behavior, ..Listed::default() })).is_some())
    });
}
