//! The docked panels. Each draws a part of the session, and edits it through its documents.

pub mod agent;
pub mod archetype;
pub mod assets;
mod bake_fields;
pub mod behavior;
mod body_fields;
mod considerations;
mod contest;
mod decision_map;
mod desk;
mod entity_fields;
mod filter_fields;
mod fixture_fields;
pub mod inspector;
pub mod kinds;
pub mod level;
mod level_fields;
pub mod log;
mod logic_view;
pub mod machine;
mod machine_fields;
pub mod navigation;
mod piece_fields;
mod place_fields;
pub mod prefab;
pub mod problems;
pub mod query;
pub mod script;
pub mod search;
pub mod settings;
mod spawner_fields;
pub mod start;
pub mod task_fields;
pub mod toolbar;
pub mod tree;
pub mod world;

use eframe::egui::Response;
use prowl_runtime::logic::{AssetPath, Severity, Step};
use prowl_runtime::project::Finding;
use serde::{Deserialize, Serialize};

use crate::session::Session;
use crate::theme::icon;
pub use desk::{Choice, Desk, Pane, Request};
pub use logic_view::{LogicView, ViewMode};

/// The panels that are always there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Panel {
    Assets,
    Level,
    Viewport,
    Inspector,
    Navigation,
    Agent,
    Blackboard,
    World,
    Problems,
    Log,
    Search,
}

impl Panel {
    pub const ALL: [Self; 11] = {
        use Panel::*;
        [Assets, Level, Viewport, Inspector, Navigation, Agent, Blackboard, World, Problems, Log, Search]
    };

    fn look(self) -> (&'static str, &'static str) {
        match self {
            Self::Assets => (icon::FOLDER, "Assets panel"),
            Self::Level => (icon::LIST_BULLETS, "Level panel"),
            Self::Viewport => (icon::CUBE, "Viewport panel"),
            Self::Inspector => (icon::SLIDERS_HORIZONTAL, "Inspector panel"),
            Self::Navigation => (icon::POLYGON, "Navigation panel"),
            Self::Agent => (icon::BRAIN, "Agent panel"),
            Self::Blackboard => (icon::CHALKBOARD_SIMPLE, "Blackboard panel"),
            Self::World => (icon::WAVE_SINE, "World panel"),
            Self::Problems => (icon::CHECK_CIRCLE, "Problems panel"),
            Self::Log => (icon::SCROLL, "Log panel"),
            Self::Search => (icon::MAGNIFYING_GLASS, "Search panel"),
        }
    }

    pub fn icon(self) -> &'static str {
        self.look().0
    }

    pub fn command_name(self) -> &'static str {
        self.look().1
    }

    pub fn name(self) -> &'static str {
        self.command_name().trim_end_matches(" panel")
    }
}

/// Any press that should select a row: a click with either button, or the start of a drag.
fn is_picked(response: &Response) -> bool {
    response.clicked() || response.secondary_clicked() || response.drag_started()
}

/// The worst problem in one item of a list in a file.
fn worst_at(session: &Session, file: &AssetPath, list: &'static str, index: usize) -> Option<Severity> {
    let here = |finding: &&Finding| {
        finding.file == *file && finding.place.starts_with(&[Step::Field(list), Step::Item(index)])
    };
    session.problems().into_iter().filter(here).map(|finding| finding.severity).min()
}
