//! The tasks that a state or a behavior runs in place of a tree.

use eframe::egui::{Popup, PopupCloseBehavior, Sides};
use prowl_core::logic::{Call, Role};

use crate::session::Session;
use crate::theme::icon;
use crate::widgets::{Form, Item, Keys, button, icon_button, search_list};

/// The kinds of node that have these roles, sorted by group.
pub fn kinds(session: &Session, wanted: impl Fn(Role) -> bool) -> Vec<Item<Call>> {
    let all = || session.registry().declarations().filter(|kind| wanted(kind.role));
    let mut items: Vec<_> = all().map(|kind| Item::of_kind(Call::new(&kind.name), kind)).collect();
    items.sort_by_cached_key(|item| all().position(|kind| kind.group == item.group));
    items
}

pub fn show(form: &mut Form, tasks: &mut Vec<Call>, most: usize, session: &Session, keys: &Keys) {
    let mut removed = None;
    let mut raised = None;
    for (place, task) in tasks.iter_mut().enumerate() {
        let kind = session.registry().declaration(&task.kind);
        form.card(place, |form| {
            let summary = kind.map_or(format!("{} (unknown kind)", task.kind), |kind| kind.summarize(task));
            Sides::new().shrink_left().truncate().show(
                form.ui,
                |ui| ui.label(summary),
                |ui| {
                    if icon_button(ui, icon::X, "Remove task").clicked() {
                        removed = Some(place);
                    }
                    if place > 0 && icon_button(ui, icon::ARROW_UP, "Run it earlier").clicked() {
                        raised = Some(place);
                    }
                },
            );
            if let Some(kind) = kind {
                form.call(kind, task, keys);
            }
        });
    }
    if let Some(place) = removed {
        tasks.remove(place);
        form.record_edit("Remove task");
    } else if let Some(place) = raised {
        tasks.swap(place - 1, place);
        form.record_edit("Move task");
    }
    if tasks.len() < most {
        let add = button(form.ui, icon::PLUS, "Add task")
            .on_hover_text("Runs a task directly, so that simple logic needs no behavior tree.");
        let menu = Popup::menu(&add).width(240.0).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        if let Some(task) = menu
            .show(|ui| search_list(ui, kinds(session, |role| role == Role::Task), None))
            .and_then(|shown| shown.inner)
        {
            tasks.push(task);
            form.record_edit("Add task");
        }
    }
}
