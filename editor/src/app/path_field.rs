//! A path that can be typed, or picked in the desktop's own dialog where it has one.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use eframe::egui::{TextEdit, Ui};

use crate::theme::icon;
use crate::widgets::button;

/// With no desktop portal, the dialog returns at once as if canceled. A user cannot cancel faster than this.
const MIN_CANCEL_TIME: Duration = Duration::from_millis(400);

#[derive(Default)]
pub struct PathField {
    pub text: String,
    /// Why the last attempt with this path failed.
    pub error: Option<String>,
    browsing: Option<Receiver<(Option<PathBuf>, Duration)>>,
}

impl PathField {
    pub fn with(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    /// What was typed, without the quotes that "Copy as path" adds, and with `~` as the home folder.
    pub fn path(&self) -> Result<PathBuf, String> {
        let path = PathBuf::from(self.text.trim().trim_matches(['"', '\'']));
        match path.strip_prefix("~").ok().zip(std::env::home_dir()) {
            Some((rest, home)) => Ok(home.join(rest)),
            None if path.as_os_str().is_empty() => Err("Type a path, or browse for one.".to_owned()),
            None => Ok(path),
        }
    }

    /// With no `extensions`, it browses for a folder.
    pub fn show(&mut self, ui: &mut Ui, label: &str, extensions: &'static [&'static str]) {
        if let Some((picked, took)) = self.browsing.as_ref().and_then(|answer| answer.try_recv().ok()) {
            self.error = None;
            if let Some(path) = picked {
                self.text = path.to_string_lossy().into_owned();
            } else if took < MIN_CANCEL_TIME {
                self.error = Some("This desktop has no file dialog. Type the path instead.".to_owned());
            }
            self.browsing = None;
        }
        let caption = ui.weak(label);
        ui.horizontal(|ui| {
            let field = ui
                .add(TextEdit::singleline(&mut self.text).desired_width(ui.available_width() - 104.0))
                .labelled_by(caption.id);
            if ui.memory(|memory| memory.focused().is_none()) {
                field.request_focus();
            }
            if button(ui, icon::FOLDER_OPEN, "Browse…").clicked() && self.browsing.is_none() {
                let (sender, answer) = channel();
                let ctx = ui.ctx().clone();
                self.browsing = Some(answer);
                std::thread::spawn(move || {
                    let started = Instant::now();
                    let dialog = rfd::FileDialog::new();
                    let picked = if extensions.is_empty() {
                        dialog.pick_folder()
                    } else {
                        dialog.add_filter(extensions.join(", "), extensions).pick_file()
                    };
                    let _ = sender.send((picked, started.elapsed()));
                    ctx.request_repaint();
                });
            }
        });
    }
}
