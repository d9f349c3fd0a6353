//! The docked panels. Each draws a part of the session, and edits it through its documents.

pub mod agent;
pub mod agents;
pub mod assets;
pub mod blackboard;
pub mod breakpoints;
pub mod inspector;
pub mod level;
pub mod log;
pub mod navigation;
pub mod problems;
pub mod profiler;
pub mod scenarios;
pub mod search;
pub mod why;
pub mod world;

use serde::{Deserialize, Serialize};

use crate::theme::icon;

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
