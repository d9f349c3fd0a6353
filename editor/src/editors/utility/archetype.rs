//! An archetype: its behaviors ranked under one set of sliders, its decision map, and what its agents share.

use eframe::egui::{Id, Slider, SliderClamping, Ui};
use prowl_core::brains::utility::{Archetype, Listed};
use prowl_core::logic::{AssetKind, AssetPath, Call};
use prowl_core::project::Asset;

use super::behavior::{self, ArchetypeEntry};
use super::preview::{InputSlider, PreviewBehavior, Rank, UtilityPreview, preview_of};
use super::{UtilityState, decision_map};
use crate::commands::{Request, UiState};
use crate::editors::asset_icon;
use crate::editors::shared::asset_fields::asset_field;
use crate::editors::shared::body_fields::{self, Body};
use crate::editors::shared::commands::OPEN_BODY;
use crate::editors::shared::marks::worst_at;
use crate::session::{Selection, Session};
use crate::text::measure;
use crate::theme::{icon, palette};
use crate::widgets::{
    FieldResponse, Form, Item, Row, bar, beside, button, hint, icon_button, padded, picker, scrolling, title,
};

#[derive(Clone, Copy, Default, PartialEq)]
enum Page {
    #[default]
    Ranking,
    Map,
    Settings,
}

#[derive(Default)]
pub struct ArchetypeTab {
    page: Page,
    has_no_target: bool,
    /// While playing, the user has asked for the sliders in place of the agent's scores.
    ignores_agent: bool,
    /// The inputs on the decision map's horizontal and vertical axes.
    axes: [Option<Call>; 2],
}

pub fn show(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState, path: &AssetPath, archetype: &Archetype) {
    let mut state = ui_state.local::<UtilityState>().rankings.remove(path).unwrap_or_default();
    let is_running_this = session.live().is_some_and(|it| it.brain.involves(path));
    let agent = if is_running_this { session.agent.clone() } else { None };
    padded(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            for (page, name) in [(Page::Ranking, "Ranking"), (Page::Map, "Decision map"), (Page::Settings, "Settings")]
            {
                ui.selectable_value(&mut state.page, page, name);
            }
        });
    });
    ui.add_space(-16.0);
    let mut edited = archetype.clone();
    let mut edit = None;
    let mut picked = None;
    scrolling(ui, |ui| {
        edit = Form::show(ui, |form| {
            if state.page == Page::Settings {
                return settings(form, &mut edited, session, path);
            }
            let all = session.docs.assets().resolve_archetype(path).unwrap_or_default().behaviors;
            let UtilityPreview { candidates, mut input_sliders } = preview_of(&all, session, !state.has_no_target);
            if state.page == Page::Ranking
                && let Some(agent) = &agent
            {
                let mut is_live = !state.ignores_agent;
                form.ui
                    .checkbox(&mut is_live, format!("Live: {agent}"))
                    .on_hover_text("Shows this agent's real scores. Uncheck it to try your own inputs.");
                state.ignores_agent = !is_live;
            }
            let is_live = agent.is_some() && !state.ignores_agent && state.page == Page::Ranking;
            let inputs = &ui_state.local::<UtilityState>().inputs;
            for slider in &mut input_sliders {
                slider.value = inputs.get(&slider.input).unwrap_or(slider.min.midpoint(slider.max));
            }
            if state.page == Page::Map {
                decision_map::show(form.ui, &candidates, &mut input_sliders, &mut state.axes);
            } else {
                picked = ranking(form.ui, &candidates, &input_sliders, path, is_live, session, ui_state);
                missing(form, &mut edited, session);
                add_behavior(form, &mut edited, &all, session);
            }
            if !is_live {
                sliders(form.ui, &mut input_sliders, &mut state.has_no_target, session);
                // Share the values, so that each behavior's own preview agrees with its rank.
                for slider in input_sliders {
                    ui_state.local::<UtilityState>().inputs.set(&slider.input, slider.value);
                }
            }
        });
    });
    ui_state.local::<UtilityState>().rankings.insert(path.clone(), state);
    if let Some(behavior) = picked {
        session.select(Selection::Listed(path.clone(), behavior));
    }
    if let Some(name) = edit {
        session.docs.set(&name, path, Asset::Archetype(edited));
    }
}

/// The sliders change only the preview, not the document.
fn sliders(ui: &mut Ui, input_sliders: &mut [InputSlider], has_no_target: &mut bool, session: &Session) {
    Form::show(ui, |form| {
        form.max_label_width = 180.0;
        if !input_sliders.is_empty() {
            form.heading("Try these inputs");
        }
        if input_sliders.iter().any(|input_slider| {
            session.registry().declaration(&input_slider.input.kind).is_some_and(|it| it.needs_target)
        }) {
            form.flag(
                "No target",
                "Previews an agent with no target. Behaviors that need one are not eligible.",
                has_no_target,
            );
        }
        for input_slider in input_sliders.iter_mut().filter(|input_slider| {
            input_slider.min < input_slider.max && (input_slider.max - input_slider.min).is_finite()
        }) {
            let tip = format!("{}\nThe raw input, for every behavior that reads it.", input_slider.name);
            form.row(&input_slider.name, &tip, |ui| {
                ui.spacing_mut().slider_width = (ui.available_width() - 62.0).max(30.0);
                let slider = Slider::new(&mut input_slider.value, input_slider.min..=input_slider.max)
                    .show_value(false)
                    .clamping(SliderClamping::Edits);
                let response = ui.add(slider);
                ui.label(measure(input_slider.value, &input_slider.unit));
                FieldResponse::unchanged(response)
            });
        }
    });
}

/// Returns the behavior that was clicked. Live rows are not sorted, because moving rows would be hard to click.
fn ranking(
    ui: &mut Ui,
    candidates: &[PreviewBehavior],
    input_sliders: &[InputSlider],
    path: &AssetPath,
    is_live: bool,
    session: &Session,
    ui_state: &mut UiState,
) -> Option<AssetPath> {
    let reports =
        session.live().into_iter().flat_map(|agent| &agent.brain.archetypes).filter(|it| it.asset == *path && is_live);
    let reports: Vec<_> = reports.flat_map(|report| &report.behaviors).collect();
    let mut ranked: Vec<_> =
        candidates.iter().map(|it| (it, it.rank(|input_slider| input_sliders[input_slider].value))).collect();
    if !is_live {
        ranked.sort_by(|(_, a), (_, b)| {
            let tier = |rank: &Rank| (rank.utility > 0.0, rank.category);
            tier(b).cmp(&tier(a)).then(b.utility.total_cmp(&a.utility))
        });
    }
    if candidates.is_empty() {
        hint(ui, "Add the utility behaviors that this archetype's agents choose from.");
    }
    let palette = palette(ui);
    let mut picked = None;
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        for (place, (candidate, Rank { category, utility: previewed })) in ranked.into_iter().enumerate() {
            let file = &candidate.listed.behavior;
            let considerations = &candidate.behavior.considerations;
            let live = reports.iter().find(|report| report.asset == *file);
            let (utility, leads) =
                live.map_or((previewed, !is_live && place == 0 && previewed > 0.0), |it| (it.utility, it.running));
            let veto = considerations
                .iter()
                .zip(&candidate.input_sliders)
                .find(|(it, input_slider)| it.output(input_sliders[**input_slider].value) == 0.0);
            let detail = match veto {
                _ if is_live => category.to_string(),
                _ if candidate.lacks_target => format!("{category}, has no target"),
                Some((_, &input_slider)) => format!("{category}, vetoed by {}", input_sliders[input_slider].name),
                None => category.to_string(),
            };
            let color = if leads { palette.running } else { palette.accent };
            let word = if is_live { "Running" } else { "Wins" };
            let row = Row {
                icon: if leads { icon::CROWN_SIMPLE } else { asset_icon(file.kind()) },
                text: candidate.name,
                detail: &detail,
                is_selected: session.selection == Selection::Listed(path.clone(), file.clone()),
                glow: leads.then_some(color),
                status: Some((if leads { format!("{word}, {utility:.2}") } else { format!("{utility:.2}") }, color)),
                problem: session.worst_in(file),
                ..Row::default()
            };
            let response = row
                .show(ui, Id::new((path, file)))
                .on_hover_text("Click to edit this behavior in the inspector. Double-click to open it.");
            bar(ui, utility, None, color);
            if response.clicked() || response.secondary_clicked() {
                picked = Some(file.clone());
            }
            response.context_menu(|ui| {
                ui_state.debug_menu(ui, session);
                ui_state.menu_item(ui, session, OPEN_BODY.command());
            });
            if response.double_clicked() {
                ui_state.request(Request::Open(file.clone()));
            }
        }
    });
    picked
}

fn missing(form: &mut Form, edited: &mut Archetype, session: &Session) {
    let before = edited.behaviors.len();
    edited.behaviors.retain(|listed| {
        let is_there = session.docs.assets().behavior(&listed.behavior).is_some();
        is_there || !button(form.ui, icon::TRASH, &format!("Remove {} (missing)", listed.behavior)).clicked()
    });
    if edited.behaviors.len() < before {
        form.record_edit("Remove behavior");
    }
}

fn add_behavior(form: &mut Form, edited: &mut Archetype, all: &[Listed], session: &Session) {
    form.row("Add", "Adds one of the project's utility behaviors.", |ui| {
        let items = || {
            let mut unlisted = session.assets_of(&[AssetKind::Behavior]);
            unlisted.retain(|other| all.iter().all(|listed| listed.behavior != *other));
            unlisted
                .iter()
                .map(|other| Item { icon: asset_icon(other.kind()), ..Item::new(other.clone(), other.stem()) })
                .collect()
        };
        let (response, chosen) = picker(ui, "A behavior", items, None);
        let changed = chosen.is_some();
        if let Some(behavior) = chosen {
            edited.behaviors.push(Listed { behavior, ..Listed::default() });
        }
        FieldResponse { response, changed }
    });
}

/// For the inspector: an archetype's settings for one of its behaviors, and then the behavior itself. Returns
/// false if the archetype does not list that behavior.
pub fn listed(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState, path: &AssetPath, file: &AssetPath) -> bool {
    let assets = session.docs.assets();
    let Some(mut edited) = assets.archetype(path).cloned() else { return false };
    let Some(behavior) = assets.behavior(file).cloned() else { return false };
    let all = assets.resolve_archetype(path).unwrap_or_default().behaviors;
    let Some(mut listed) = all.into_iter().find(|listed| listed.behavior == *file) else { return false };
    let own = edited.behaviors.iter().position(|own| own.behavior == *file);
    let mut is_removed = false;
    let edit = padded(ui, |ui| {
        Form::show(ui, |form| {
            is_removed = form
                .ui
                .horizontal(|ui| {
                    let mut clicked = false;
                    let remove = |ui: &mut Ui| {
                        clicked = own.is_some() && icon_button(ui, icon::X, "Remove from the archetype").clicked()
                    };
                    beside(ui, remove, |ui| title(ui, asset_icon(file.kind()), behavior.name_or(file)));
                    clicked
                })
                .inner;
            form.number(
                "Scale",
                "Multiplies the behavior's score for agents of this archetype.",
                &mut listed.scale,
                "×",
                0.0..=10.0,
            );
            form.quiet(&mut listed.quiet, own.is_some_and(|own| worst_at(session, path, "behaviors", own).is_some()));
        })
    });
    let entry = ArchetypeEntry {
        scale: listed.scale,
        has_no_target: ui_state.local::<UtilityState>().rankings.get(path).is_some_and(|it| it.has_no_target),
    };
    if let Some(name) = edit.or(is_removed.then(|| "Remove behavior".to_owned())) {
        match own {
            Some(index) if is_removed => {
                edited.behaviors.remove(index);
            }
            Some(index) => edited.behaviors[index] = listed,
            None => edited.behaviors.push(listed),
        }
        session.docs.set(&name, path, Asset::Archetype(edited));
    }
    ui.add_space(-16.0);
    behavior::show(ui, session, ui_state, file, &behavior, Some(entry));
    true
}

fn settings(form: &mut Form, edited: &mut Archetype, session: &Session, path: &AssetPath) {
    let inherited =
        edited.extends.as_ref().and_then(|parent| session.docs.assets().resolve_archetype(parent)).unwrap_or_default();
    let mut others = session.assets_of(&[AssetKind::Archetype]);
    others.retain(|other| other != path);
    let tip = "The base archetype. This archetype inherits its behaviors and settings.";
    asset_field(form, "Extends", tip, &mut edited.extends, others, "Nothing");
    let tip = "The maximum time that behavior_lock keeps a behavior. 0 means no limit.";
    let usual = inherited.lock_timeout.unwrap_or(0.0);
    form.number_or("Lock timeout", tip, &mut edited.lock_timeout, usual, "s", 0.0..=1e6);
    let usual = inherited.commit_across_categories.unwrap_or(false);
    let mut holds = edited.commit_across_categories.unwrap_or(usual);
    let tip = "The commit margin also applies to higher categories. Each category step counts as 1 utility.";
    form.flag("Firm commit", tip, &mut holds);
    if holds != usual || edited.commit_across_categories == Some(holds) {
        edited.commit_across_categories = Some(holds);
    } else {
        edited.commit_across_categories = None;
    }
    let body = Body { movement: &mut edited.movement, sight: &mut edited.sight, hearing: &mut edited.hearing };
    body_fields::show(form, body, &inherited, "the base archetype", session);
}
