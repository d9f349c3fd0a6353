//! A path that can be typed, or picked in the desktop's own dialog where it has one.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use eframe::egui::{TextEdit, Ui};

use crate::theme::icon;
use crate::widgets::button;

/// With no desktop portal, the dialog returns at once as if canceled. Nobody cancels this quickly.
const TOO_QUICK: Duration = Duration::from_millis(400);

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
            self.error = (picked.is_none() && took < TOO_QUICK)
                .then(|| "This desktop has no file dialog. Type the path instead.".to_owned());
            self.text = picked.map_or(self.text.clone(), |path| path.to_string_lossy().into_owned());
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
                let ((sender, answer), ctx) = (channel(), ui.ctx().clone());
                self.browsing = Some(answer);
                std::thread::spawn(move || {
                    let (started, dialog) = (Instant::now(), rfd::FileDialog::new());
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
