//! What the editor remembers from one run to the next. It lives in the user's own folder, and never in a project.

use std::collections::BTreeMap;
use std::path::Path;

use egui_dock::DockState;
use prowl_core::logic::AssetPath;
use serde::{Deserialize, Serialize};

use super::layout::Tab;
use crate::commands::LogicView;
use crate::document::source::Origin;
use crate::files::write_atomically;
use crate::workers::background::Background;

const MOST_PROJECTS: usize = 20;

/// How one project was left.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Workspace {
    pub documents: Vec<AssetPath>,
    pub front: Option<AssetPath>,
    pub views: BTreeMap<AssetPath, LogicView>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub is_light: bool,
    pub dock: Option<DockState<Tab>>,
    /// The latest first.
    projects: Vec<(Origin, Workspace)>,
    #[serde(skip)]
    writer: Option<Background<String, ()>>,
    #[serde(skip)]
    written: String,
}

impl Preferences {
    /// With no `home`, nothing is read or kept. They are only a convenience, so a file that cannot be read or written
    /// is passed over.
    pub fn load(home: Option<&Path>) -> Self {
        let Some(file) = home.map(|home| home.join("preferences.ron")) else { return Self::default() };
        let saved = std::fs::read_to_string(&file).ok().and_then(|text| ron::from_str(&text).ok());
        let mut preferences: Self = saved.unwrap_or_default();
        let write = move |text: String, _: &dyn Fn(())| _ = write_atomically(&file, text.as_bytes());
        preferences.writer = Some(Background::new(std::sync::Arc::new(|| {}), write));
        preferences
    }

    pub fn recent(&self) -> Vec<Origin> {
        self.projects.iter().map(|(origin, _)| origin.clone()).collect()
    }

    /// Makes a project the latest, and gives how it was left.
    pub fn workspace(&mut self, origin: &Origin) -> &mut Workspace {
        let known =
            self.projects.iter().position(|(other, _)| other == origin).map(|place| self.projects.remove(place));
        self.projects.insert(0, known.unwrap_or_else(|| (origin.clone(), Workspace::default())));
        self.projects.truncate(MOST_PROJECTS);
        &mut self.projects[0].1
    }

    pub fn save(&mut self) {
        let text = self.writer.as_ref().and_then(|_| ron::to_string(self).ok()).filter(|text| *text != self.written);
        if let Some((writer, text)) = self.writer.as_mut().zip(text) {
            self.written.clone_from(&text);
            writer.start(text);
            writer.poll(false);
        }
    }

    /// Waits until what was saved is on the disk.
    pub fn flush(&mut self) {
        self.writer.iter_mut().for_each(|writer| _ = writer.poll(true));
    }
}
