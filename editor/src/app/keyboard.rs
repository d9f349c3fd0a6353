//! Shortcuts, the clipboard's keys, and where one gesture ends and the next begins.

use eframe::egui::{Event, Key};

use super::Editor;
use crate::commands::{Command, Request};
use crate::widgets::{are_keys_free, has_curve_the_delete_key, is_nothing_focused};

impl Editor {
    /// A drag, or all that is typed into one field, is one undo step.
    pub(super) fn end_gesture_on_new_input(&mut self) {
        let focus = self.ctx.memory(|memory| memory.focused());
        let is_typing = self.ctx.text_edit_focused();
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
        let has_modal =
            self.dialog.is_some() || self.ui_state.chooser.is_some() || self.session.docs.next_conflict().is_some();
        let are_shortcuts_allowed = are_keys_free(&self.ctx);
        let is_unfocused = is_nothing_focused(&self.ctx);
        let wants_letters = self.ui_state.document_takes_letters(&self.session) || self.viewport.is_flying;
        let events = self.ctx.input_mut(|input| std::mem::take(&mut input.events));
        let command_for = |event: &Event| match *event {
            _ if has_modal => None,
            Event::Key { key: Key::Delete, .. } if has_curve_the_delete_key(&self.ctx) => None,
            // egui reports the clipboard shortcuts as separate events.
            Event::Cut if are_shortcuts_allowed => Some(Command::Cut),
            Event::Copy if are_shortcuts_allowed => Some(Command::Copy),
            Event::Key { key: Key::Y, pressed: true, modifiers, .. }
                if are_shortcuts_allowed && modifiers.command_only() =>
            {
                Some(Command::Redo)
            }
            Event::Key { key, pressed: true, modifiers, repeat, .. } => {
                let entry = self.ui_state.commands.iter().find(|entry| entry.matches(modifiers, key))?;
                if repeat && matches!(entry.command, Command::Player(_)) {
                    return None;
                }
                let is_shortcut = if key == Key::Enter {
                    is_unfocused
                } else {
                    are_shortcuts_allowed && !(entry.is_letter() && wants_letters)
                };
                (is_shortcut || entry.command.works_while_typing()).then_some(entry.command)
            }
            _ => None,
        };
        let mut requests = Vec::new();
        let mut rest = Vec::new();
        for event in events {
            match (command_for(&event).filter(|command| command.is_enabled(&self.session, &self.ui_state)), event) {
                (Some(command), _) => requests.push(Request::Run(command)),
                (None, Event::Paste(text)) if are_shortcuts_allowed && !has_modal => {
                    requests.push(Request::Paste(text))
                }
                (None, event) => rest.push(event),
            }
        }
        self.ctx.input_mut(|input| input.events = rest);
        // Handle these now, so that text typed later in this frame goes to any list or field that they open.
        for request in requests {
            self.handle(request);
        }
    }
}
