//! A machine's states, and below them its transitions in order.

use eframe::egui::{Id, Rect, Response, ScrollArea, Ui};

use super::MachineView;
use crate::editors::shared::marks::{breakpoint_look, coverage_look, worst_at};
use crate::editors::state_machine::edits::reorder_selected;
use crate::editors::state_machine::structure::start_index;
use crate::session::Selection;
use crate::theme::{icon, palette};
use crate::widgets::{Row, drop_marker, heading, hint};

impl MachineView<'_> {
    pub(super) fn lists(&mut self, ui: &mut Ui) {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            self.states(ui);
            ui.add_space(8.0);
            self.transitions(ui);
        });
    }

    fn states(&mut self, ui: &mut Ui) {
        heading(ui, "States");
        let start = start_index(self.machine);
        for (index, state) in self.machine.states.iter().enumerate() {
            let activity = self.activity(state).map(|words| (words, palette(ui).running));
            let usual = (if index == start { icon::FLAG } else { icon::CIRCLE }, palette(ui).accent);
            let (icon, color) = breakpoint_look(ui, self.session, &self.state(index)).unwrap_or(usual);
            let row = Row {
                icon,
                icon_color: Some(color),
                text: &state.name,
                detail: &self.what_it_does(state),
                is_selected: self.session.selection == self.state(index),
                glow: activity.as_ref().map(|(_, color)| *color),
                status: activity.or((index == start).then(|| ("Start".to_owned(), palette(ui).weak))),
                problem: worst_at(self.session, self.path, "states", index),
                ..Row::default()
            };
            let response = row.show(ui, Id::new((self.path, "state", index)));
            self.respond_as_row(ui, &response, self.state(index), index);
        }
        if self.machine.states.is_empty() {
            hint(ui, "Add a state for each thing that the agent can be doing, such as Patrol and Chase.");
        }
    }

    fn transitions(&mut self, ui: &mut Ui) {
        heading(ui, "Transitions, in priority order");
        for (index, transition) in self.machine.transitions.iter().enumerate() {
            let (icon, icon_color) = breakpoint_look(ui, self.session, &self.transition(index)).unzip();
            let (glow, never_ran) = coverage_look(ui, self.session, &self.transition(index)).unzip();
            let row = Row {
                icon: icon.unwrap_or(icon::DOTS_SIX_VERTICAL),
                icon_color,
                glow,
                text: &format!("{} → {}", transition.from, transition.to),
                detail: &transition.trigger(),
                is_selected: self.session.selection == self.transition(index),
                status: Some(match self.has_fired_last(index) {
                    true => (format!("{} Fired last", icon::LIGHTNING), palette(ui).running),
                    false => never_ran.flatten().unwrap_or(((index + 1).to_string(), palette(ui).weak)),
                }),
                problem: worst_at(self.session, self.path, "transitions", index),
                wraps: true,
                ..Row::default()
            };
            let response = row.show(ui, Id::new((self.path, "transition", index)));
            self.respond_as_row(ui, &response, self.transition(index), index);
        }
        if self.machine.transitions.is_empty() {
            hint(ui, "Select a state, and add a transition to define when the agent leaves it.");
        }
    }

    /// A row can also be dragged within its own list.
    fn respond_as_row(&mut self, ui: &Ui, row: &Response, own: Selection, index: usize) {
        self.respond(row, &own);
        row.dnd_set_drag_payload(own.clone());
        let is_sibling = |dragged: &std::sync::Arc<Selection>| **dragged != own && dragged.at(index) == own;
        if let Some((_, pointer)) =
            row.dnd_hover_payload::<Selection>().filter(is_sibling).zip(ui.ctx().pointer_interact_pos())
        {
            let is_after = pointer.y > row.rect.center().y;
            let y = if is_after { row.rect.bottom() } else { row.rect.top() };
            drop_marker(ui, Rect::from_x_y_ranges(row.rect.x_range(), y..=y));
            if row.dnd_release_payload::<Selection>().is_some() {
                let gap = index + usize::from(is_after);
                reorder_selected(self.session, |from| gap - usize::from(from < gap));
            }
        }
    }
}
