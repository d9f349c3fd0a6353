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

const MAX_PROJECTS: usize = 20;

/// The open documents and views of one project.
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
    /// With no `home`, nothing is read or saved. Preferences are only a convenience, so read and write errors are
    /// ignored.
    pub fn load(home: Option<&Path>) -> Self {
        let Some(file) = home.map(|home| home.join("preferences.ron")) else { return Self::default() };
        let saved = std::fs::read_to_string(&file).ok().and_then(|text| ron::from_str(&text).ok());
        let mut preferences: Self = saved.unwrap_or_default();
        let write = move |text: String, _: &dyn Fn(())| {
            let _ = write_atomically(&file, text.as_bytes());
        };
        preferences.writer = Some(Background::new(std::sync::Arc::new(|| {}), write));
        preferences
    }

    pub fn recent(&self) -> Vec<Origin> {
        self.projects.iter().map(|(origin, _)| origin.clone()).collect()
    }

    /// Moves a project to the top of the recent list, and returns its workspace.
    pub fn workspace(&mut self, origin: &Origin) -> &mut Workspace {
        let known =
            self.projects.iter().position(|(other, _)| other == origin).map(|index| self.projects.remove(index));
        self.projects.insert(0, known.unwrap_or_else(|| (origin.clone(), Workspace::default())));
        self.projects.truncate(MAX_PROJECTS);
        &mut self.projects[0].1
    }

    pub fn save(&mut self) {
        if self.writer.is_none() {
            return;
        }
        let Ok(text) = ron::to_string(self) else { return };
        if text != self.written
            && let Some(writer) = &mut self.writer
        {
            self.written.clone_from(&text);
            writer.start(text);
            writer.poll(false);
        }
    }

    /// Waits until what was saved is on the disk.
    pub fn flush(&mut self) {
        if let Some(writer) = &mut self.writer {
            writer.poll(true);
        }
    }
}
