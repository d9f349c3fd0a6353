//! What panels and editors ask of the window around them.

use eframe::egui::Ui;
use prowl_core::logic::{AssetKind, AssetPath};
use prowl_core::project::Finding;
use prowl_debug::Subject;

use super::{Command, Placeable, UiState};
use crate::document::source::Origin;
use crate::session::{NameKind, SearchHit, Session};

pub enum Request {
    Run(Command),
    Paste(String),
    Open(AssetPath),
    Close(AssetPath),
    CloseStartPage,
    NameNewAsset(NewAssetPrompt),
    OpenProject(Origin),
    Reveal(Finding),
    Visit(SearchHit),
    /// Opens its file, and selects it.
    Show(Subject),
    /// Moves the parts of the level's entity with this index to a new prefab.
    MakePrefab(usize),
    /// Makes the next click in the viewport place this.
    Place(Placeable),
    /// Moves the camera to the near miss with this index.
    ShowNearMiss(usize),
}

/// The searchable popup lists.
#[derive(Clone, Copy)]
pub enum Chooser {
    Command,
    /// A list that an asset's editor draws. It opens beside the selection.
    Editor {
        name: &'static str,
        show: fn(&mut Ui, &mut Session, &mut UiState),
    },
    ToRename(NameKind),
    ToFind(NameKind),
    KeyToBreakOn,
}

/// A dialog that asks for the name of an asset that an editor is about to make.
pub struct NewAssetPrompt {
    pub title: &'static str,
    /// The label of the button that confirms it.
    pub verb: &'static str,
    pub kind: AssetKind,
    pub create: fn(&mut Session, &AssetPath),
}
