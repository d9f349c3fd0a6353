//! The docked panels. Each draws a part of the session, and edits it through its documents.
//!
//! To add one, write its `show` function in a new file, and add a row to the table below.

mod agent;
mod agents;
mod assets;
mod blackboard;
mod breakpoints;
mod inspector;
mod level;
mod log;
mod navigation;
mod near_misses;
mod problems;
mod profiler;
mod scenarios;
pub mod search;
mod why;
mod world;

use eframe::egui::Ui;
use serde::{Deserialize, Serialize};

use crate::commands::{Command, PanelIndex, UiState};
use crate::session::Session;
use crate::theme::icon;
use crate::viewport::Viewport;

/// What a panel can draw and change.
pub struct PanelContext<'a> {
    pub session: &'a mut Session,
    pub ui_state: &'a mut UiState,
    pub viewport: &'a mut Viewport,
}

/// A group of tabs in the default layout.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DockGroup {
    LeftTop,
    LeftBottom,
    Center,
    RightTop,
    RightBottom,
    BottomLeft,
    BottomRight,
}

/// One row of the table of panels.
pub struct PanelInfo {
    pub name: &'static str,
    pub command_name: &'static str,
    pub icon: &'static str,
    pub group: DockGroup,
    pub show: fn(&mut Ui, PanelContext),
}

macro_rules! panels {
    ($($name:ident: $icon:expr, $group:ident, $show:expr;)*) => {
        /// The panels that are always there. A saved layout refers to them by these names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Panel {
            $($name),*
        }

        impl Panel {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn info(self) -> PanelInfo {
                match self {
                    $(Self::$name => PanelInfo {
                        name: stringify!($name),
                        command_name: concat!(stringify!($name), " panel"),
                        icon: $icon,
                        group: DockGroup::$group,
                        show: $show,
                    }),*
                }
            }
        }
    };
}

// The name, the icon, the group in the default layout, and the function that draws it. Menus and tabs keep this order.
panels! {
    Assets: icon::FOLDER, LeftTop, |ui, it| assets::show(ui, it.session, it.ui_state);
    Level: icon::LIST_BULLETS, LeftBottom, |ui, it| level::show(ui, it.session, it.ui_state);
    Viewport: icon::CUBE, Center, |ui, it| it.viewport.show(ui, it.session, it.ui_state);
    Inspector: icon::SLIDERS_HORIZONTAL, RightTop, |ui, it| inspector::show(ui, it.session, it.ui_state);
    Navigation: icon::POLYGON, RightTop, |ui, it| navigation::show(ui, it.session, it.ui_state);
    Agent: icon::BRAIN, RightBottom, |ui, it| agent::show(ui, it.session, it.ui_state);
    Blackboard: icon::CHALKBOARD_SIMPLE, BottomRight, |ui, it| blackboard::show(ui, it.session);
    World: icon::WAVE_SINE, BottomRight, |ui, it| world::show(ui, it.session);
    Log: icon::SCROLL, BottomLeft, |ui, it| log::show(ui, it.session);
    Problems: icon::CHECK_CIRCLE, BottomLeft, |ui, it| problems::show(ui, it.session, it.ui_state);
    Search: icon::MAGNIFYING_GLASS, BottomLeft, |ui, it| search::show(ui, it.session, it.ui_state);
    Why: icon::QUESTION, RightBottom, |ui, it| why::show(ui, it.session);
    Profiler: icon::GAUGE, RightBottom, |ui, it| profiler::show(ui, it.session, it.ui_state);
    Agents: icon::USERS_THREE, BottomRight, |ui, it| agents::show(ui, it.session, it.ui_state);
    Breakpoints: icon::HAND_PALM, BottomRight, |ui, it| breakpoints::show(ui, it.session, it.ui_state);
    Scenarios: icon::FLASK, BottomLeft, |ui, it| scenarios::show(ui, it.session, it.ui_state);
}

impl Panel {
    /// The command that brings it to the front.
    pub fn command(self) -> Command {
        Command::ShowPanel(PanelIndex(self as usize))
    }

    pub fn at(index: PanelIndex) -> Self {
        Self::ALL[index.0]
    }
}
