//! The docked panels. Each draws a part of the session, and edits it through its documents.

pub mod agent;
pub mod agents;
pub mod archetype;
pub mod assets;
mod bake_fields;
pub mod behavior;
pub mod blackboard;
mod body_fields;
pub mod breakpoints;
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
pub mod profiler;
pub mod query;
pub mod scenario;
mod scenario_fields;
pub mod scenarios;
mod score_plot;
pub mod script;
pub mod search;
pub mod settings;
mod spawner_fields;
pub mod start;
pub mod task_fields;
pub mod timeline;
pub mod toolbar;
pub mod tree;
pub mod why;
pub mod world;

use eframe::egui::{Color32, Response, Ui};
use prowl_core::logic::{AssetPath, Severity, Step};
use prowl_core::project::Finding;
use serde::{Deserialize, Serialize};

use crate::session::{Selection, Session};
use crate::theme::{icon, palette};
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
    Why,
    Profiler,
    Agents,
    Breakpoints,
    Scenarios,
}

impl Panel {
    pub const ALL: [Self; 16] = {
        use Panel::*;
        [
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
            Why,
            Profiler,
            Agents,
            Breakpoints,
            Scenarios,
        ]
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
            Self::Why => (icon::QUESTION, "Why panel"),
            Self::Profiler => (icon::GAUGE, "Profiler panel"),
            Self::Agents => (icon::USERS_THREE, "Agents panel"),
            Self::Breakpoints => (icon::HAND_PALM, "Breakpoints panel"),
            Self::Scenarios => (icon::FLASK, "Scenarios panel"),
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

/// A row's icon gives way to this where a breakpoint is.
fn breakpoint_look(ui: &Ui, session: &Session, part: &Selection) -> Option<(&'static str, Color32)> {
    session.stops_at(part).then(|| (icon::HAND_PALM, palette(ui).bad))
}

/// How scenarios have covered a node or a transition: its glow, and its status.
fn coverage_look(ui: &Ui, session: &Session, part: &Selection) -> Option<(Color32, Option<(String, Color32)>)> {
    let (palette, has_run) = (palette(ui), session.shown_coverage()?.covers(&session.subject_at(part)?));
    Some(if has_run {
        (palette.good.gamma_multiply(0.6), None)
    } else {
        (palette.bad, Some((format!("{} Never ran", icon::FLASK), palette.bad)))
    })
}

/// The worst problem in one item of a list in a file.
fn worst_at(session: &Session, file: &AssetPath, list: &'static str, index: usize) -> Option<Severity> {
    let here = |finding: &&Finding| {
        finding.file == *file && finding.place.starts_with(&[Step::Field(list), Step::Item(index)])
    };
    session.problems().into_iter().filter(here).map(|finding| finding.severity).min()
}
