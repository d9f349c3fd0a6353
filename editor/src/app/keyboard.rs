//! Shortcuts, the clipboard's keys, and where one gesture ends and the next begins.

use eframe::egui::{Event, Key};

use super::Editor;
use crate::commands::{Command, Request};
use crate::widgets::{are_keys_free, has_curve_the_delete_key, is_nothing_focused};

impl Editor {
    /// A drag, or all that is typed into one field, is one undo step.
    pub(super) fn end_gesture_on_new_input(&mut self) {
        let (focus, is_typing) = (self.ctx.memory(|memory| memory.focused()), self.ctx.text_edit_focused());
        let focus_moved = std::mem::replace(&mut self.last_focus, focus) != focus;
        let is_new = self.ctx.input(|input| {
            let is_dragging = input.pointer.any_down();
            let starts_gesture = |event: &Event| match event {
                Event::PointerButton { pressed, .. } => *pressed,
                Event::Key { pressed, repeat, .. } => *pressed && !repeat && !is_typing && !is_dragging,
                Event::Cut | Event::Paste(_) => !is_typing,
                _ => false,
            };
            input.events.iter().any(starts_gesture) || (focus_moved && !is_dragging)
        });
        if is_new {
            self.session.docs.end_gesture();
        }
    }

    pub(super) fn read_shortcuts(&mut self) {
        let is_asking =
            self.dialog.is_some() || self.ui_state.chooser.is_some() || self.session.docs.next_conflict().is_some();
        let (is_free, is_unfocused) = (are_keys_free(&self.ctx), is_nothing_focused(&self.ctx));
        let wants_letters = self.ui_state.has_letters(&self.session) || self.viewport.is_flying;
        let events = self.ctx.input_mut(|input| std::mem::take(&mut input.events));
        let command_for = |event: &Event| match *event {
            _ if is_asking => None,
            Event::Key { key: Key::Delete, .. } if has_curve_the_delete_key(&self.ctx) => None,
            // The desktop's keys for the clipboard come as events of their own.
            Event::Cut if is_free => Some(Command::Cut),
            Event::Copy if is_free => Some(Command::Copy),
            Event::Key { key: Key::Y, pressed: true, modifiers, .. } if is_free && modifiers.command_only() => {
                Some(Command::Redo)
            }
            Event::Key { key, pressed: true, modifiers, .. } => {
                let entry = self.ui_state.commands.iter().find(|entry| entry.matches(modifiers, key))?;
                let is_ours =
                    if key == Key::Enter { is_unfocused } else { is_free && !(entry.is_letter() && wants_letters) };
                (is_ours || entry.command.works_while_typing()).then_some(entry.command)
            }
            _ => None,
        };
        let (mut requests, mut rest) = (Vec::new(), Vec::new());
        for event in events {
            match (command_for(&event).filter(|command| command.is_enabled(&self.session, &self.ui_state)), event) {
                (Some(command), _) => requests.push(Request::Run(command)),
                (None, Event::Paste(text)) if is_free && !is_asking => requests.push(Request::Paste(text)),
                (None, event) => rest.push(event),
            }
        }
        self.ctx.input_mut(|input| input.events = rest);
        // At once, so that what is typed next in the same frame goes to the list or the field that this opens.
        requests.into_iter().for_each(|request| self.handle(request));
    }
}
