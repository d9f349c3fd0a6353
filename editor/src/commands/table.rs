//! The one table of commands, from which menus, the toolbar, the palette and shortcuts are all made.

use eframe::egui::{Key, KeyboardShortcut, Modifiers};
use prowl_debug::Moment;
use prowl_samples::Sample;

use super::Command::{self, *};
use super::{EditorCommand, Entry, GizmoMode, Placeable, PlayerKey, ProbeKind, ViewMode};
use crate::export::Format;
use crate::session::NameKind;
use crate::theme::icon;
use crate::workers::overlay::OverlayView;

pub const MENUS: [&str; 6] = ["File", "Edit", "Logic", "Level", "View", "Run"];

const PLAIN: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const SHIFT: Modifiers = Modifiers::SHIFT;
const ALT: Modifiers = Modifiers::ALT;

/// A command with its label, icon and description.
pub struct TableRow {
    pub command: Command,
    pub name: &'static str,
    pub icon: &'static str,
    pub description: &'static str,
}

/// The rows that come from the tables of editors and of panels.
pub struct TableParts {
    pub new_assets: Vec<TableRow>,
    /// The groups of the Logic menu.
    pub editor_commands: Vec<Vec<&'static EditorCommand>>,
    pub panels: Vec<TableRow>,
}

/// In the order of the menus.
pub fn build_table(parts: &TableParts) -> Vec<Entry> {
    let mut table = Table::default();
    for (menu, fill) in MENUS.into_iter().zip([file, edit, logic, level, view, run]) {
        table.menu = menu;
        table.submenu = None;
        table.starts_group = false;
        fill(&mut table, parts);
    }
    table.entries
}

#[derive(Default)]
struct Table {
    entries: Vec<Entry>,
    menu: &'static str,
    submenu: Option<&'static str>,
    starts_group: bool,
}

impl Table {
    fn add(
        &mut self,
        command: Command,
        name: &'static str,
        icon: &'static str,
        description: &'static str,
    ) -> &mut Self {
        let starts_group = std::mem::take(&mut self.starts_group);
        self.entries.push(Entry {
            command,
            menu: self.menu,
            submenu: self.submenu,
            starts_group,
            name,
            icon,
            shortcut: None,
            description,
        });
        self
    }

    fn add_rows(&mut self, rows: &[TableRow]) {
        for row in rows {
            self.add(row.command, row.name, row.icon, row.description);
        }
    }

    /// Gives the last entry a shortcut.
    fn shortcut(&mut self, modifiers: Modifiers, key: Key) {
        if let Some(entry) = self.entries.last_mut() {
            entry.shortcut = Some(KeyboardShortcut::new(modifiers, key));
        }
    }

    fn separator(&mut self) {
        self.submenu = None;
        self.starts_group = true;
    }

    /// Puts the following entries in a submenu, up to the next separator.
    fn submenu(&mut self, name: &'static str) {
        self.submenu = Some(name);
    }
}

#[rustfmt::skip]
fn file(t: &mut Table, parts: &TableParts) {
    t.add(StartPage, "Start page", icon::HOUSE_LINE, "Show the samples and your recent projects.");
    t.add(NewProject, "New project…", icon::FOLDER_PLUS, "Start a project in a new folder.").shortcut(CTRL, Key::N);
    t.add(OpenProject, "Open project…", icon::FOLDER_OPEN, "Open a project: a folder that contains prowl.ron.").shortcut(CTRL, Key::O);
    t.submenu("Open a sample");
    let mut sample = |sample: &Sample, name, icon| {
        t.add(OpenSample(sample.name), name, icon, sample.description);
    };
    sample(&prowl_samples::HEIST, "Open the heist sample", icon::VAULT);
    sample(&prowl_samples::GUARD, "Open the guard sample", icon::SHIELD);
    sample(&prowl_samples::HUNTERS, "Open the hunters sample", icon::BINOCULARS);
    sample(&prowl_samples::ARENA, "Open the arena sample", icon::SWORD);
    sample(&prowl_samples::VILLAGE, "Open the village sample", icon::HOUSE);
    sample(&prowl_samples::CROWD, "Open the crowd sample", icon::USERS_FOUR);
    sample(&prowl_samples::CROSSINGS, "Open the crossings sample", icon::PATH);
    sample(&prowl_samples::DOORWAYS, "Open the doorways sample", icon::DOOR_OPEN);
    sample(&prowl_samples::FRONTIER, "Open the frontier sample", icon::MOUNTAINS);
    sample(&prowl_samples::GATEHOUSE, "Open the gatehouse sample", icon::CODE);
    t.separator();
    t.submenu("New asset");
    t.add_rows(&parts.new_assets);
    t.submenu = None;
    t.add(Import, "Import level…", icon::DOWNLOAD_SIMPLE, "Link a glTF, GLB, FBX or OBJ file, or a heightmap.").shortcut(CTRL, Key::I);
    t.add(ImportTrees, "Import BehaviorTree.CPP…", icon::TREE_STRUCTURE, "Add the trees and nodes of an XML file or a Groot2 project.");
    t.submenu("Export");
    t.add(ExportTree(Format::Xml), "Export tree as XML…", icon::EXPORT, "Export the open behavior tree for BehaviorTree.CPP and Groot2.");
    t.add(ExportTree(Format::Svg), "Export tree as SVG…", icon::IMAGE, "Export the open behavior tree as an image.");
    t.submenu = None;
    t.add(DeleteAsset, "Delete file…", icon::TRASH, "Remove the selected asset from the project.");
    t.separator();
    t.add(Save, "Save", icon::FLOPPY_DISK, "Save every edited file.").shortcut(CTRL, Key::S);
    t.add(SaveAs, "Save as…", icon::COPY, "Save the whole project to a new folder.").shortcut(CTRL | SHIFT, Key::S);
    t.separator();
    t.add(CloseDocument, "Close tab", icon::X, "Close the active tab. Its unsaved edits are kept.").shortcut(CTRL, Key::W);
    t.add(Quit, "Quit", icon::SIGN_OUT, "Close Prowl.").shortcut(CTRL, Key::Q);
}

#[rustfmt::skip]
fn edit(t: &mut Table, _: &TableParts) {
    t.add(Undo, "Undo", icon::ARROW_U_UP_LEFT, "Undo the last edit.").shortcut(CTRL, Key::Z);
    t.add(Redo, "Redo", icon::ARROW_U_UP_RIGHT, "Redo the last edit that you undid.").shortcut(CTRL | SHIFT, Key::Z);
    t.separator();
    t.add(Cut, "Cut", icon::SCISSORS, "Copy the selection, and remove it.").shortcut(CTRL, Key::X);
    t.add(Copy, "Copy", icon::COPY, "Copy the selection as text.").shortcut(CTRL, Key::C);
    t.add(Paste, "Paste", icon::CLIPBOARD, "Paste from the clipboard. This also works between projects.").shortcut(CTRL, Key::V);
    t.add(Duplicate, "Duplicate", icon::COPY_SIMPLE, "Add a copy of the selection.").shortcut(CTRL, Key::D);
    t.add(Delete, "Delete", icon::TRASH, "Delete the selection.").shortcut(PLAIN, Key::Delete);
    t.add(SelectAll, "Select all", icon::SELECTION_ALL, "Select every node of the tree.").shortcut(CTRL, Key::A);
    t.separator();
    t.add(MoveUp, "Move up", icon::ARROW_UP, "Move the selection up in its list.").shortcut(ALT, Key::ArrowUp);
    t.add(MoveDown, "Move down", icon::ARROW_DOWN, "Move the selection down in its list.").shortcut(ALT, Key::ArrowDown);
    t.add(EditFields, "Edit its fields", icon::SLIDERS_HORIZONTAL, "Focus the Inspector. Tab goes to the next field, and Esc returns.").shortcut(PLAIN, Key::Enter);
    t.separator();
    t.add(Rename, "Rename…", icon::TEXTBOX, "Give the selected asset or state a new name, wherever it is used.").shortcut(PLAIN, Key::F2);
    t.add(RenameAny(NameKind::Key), "Rename a key…", icon::KEY, "Give a blackboard key a new name, wherever it is used.");
    t.add(RenameAny(NameKind::Event), "Rename an event…", icon::LIGHTNING, "Give an event a new name, wherever it is used.");
    t.separator();
    t.add(Search, "Search the project", icon::MAGNIFYING_GLASS, "Find text in nodes, states, notes, levels and scripts.").shortcut(CTRL, Key::F);
    t.add(FindUsages, "Find usages", icon::LINK, "List where the selected asset or state is used.").shortcut(SHIFT, Key::F12);
    t.add(FindAny(NameKind::Key), "Find usages of a key…", icon::KEY, "List everything that reads or writes a blackboard key.");
    t.add(FindAny(NameKind::Event), "Find usages of an event…", icon::LIGHTNING, "List everything that fires or waits for an event.");
}

fn logic(t: &mut Table, parts: &TableParts) {
    for group in &parts.editor_commands {
        for own in group {
            t.add(own.command(), own.name, own.icon, own.description);
            if let Some(shortcut) = own.shortcut {
                t.shortcut(shortcut.modifiers, shortcut.logical_key);
            }
        }
        t.separator();
    }
}

#[rustfmt::skip]
fn level(t: &mut Table, _: &TableParts) {
    t.add(Bake, "Bake", icon::POLYGON, "Bake the level's navmesh, and save it beside the level.").shortcut(CTRL, Key::B);
    t.add(CancelBake, "Stop baking", icon::X, "Cancel the bake, and keep the previous navmesh.");
    t.add(RebakeOnEdit, "Bake after every edit", icon::ARROWS_CLOCKWISE, "Bake again whenever geometry or a setting changes.");
    t.add(MakePrefab, "Make a prefab of it", icon::PACKAGE, "Move the selected entity's parts to a new prefab.");
    t.submenu("Add to level");
    let mut place = |what, name, icon, description| {
        t.add(Place(what), name, icon, description);
    };
    place(Placeable::Agent, "Place agent", icon::PERSON, "An agent that can move and see. Give it a brain afterwards.");
    place(Placeable::Player, "Place player", icon::GAME_CONTROLLER, "A target for agents, which you move while playing.");
    place(Placeable::Waypoint, "Place waypoints", icon::MAP_PIN, "Adds points to the selected route, or to the route of the selected agent.");
    place(Placeable::Route, "Place route", icon::LINE_SEGMENTS, "A named patrol route, which agents can share.");
    place(Placeable::Door, "Place door", icon::DOOR, "A door that agents open on their way. It fits itself to a doorway.");
    place(Placeable::Shadow, "Place shadow", icon::MOON, "A volume of shadow or foliage, in which targets are harder to see.");
    place(Placeable::Cover, "Place cover", icon::SHIELD, "A cover point. It turns to face the nearest wall.");
    place(Placeable::SmartObject, "Place smart object", icon::ARMCHAIR, "An object with slots that agents use, such as a bench or a bed.");
    place(Placeable::Spawner, "Place spawner", icon::SPARKLE, "Spawns instances of a prefab, in waves.");
    place(Placeable::Director, "Place tension director", icon::WAVE_SINE, "Controls spawners, based on how much pressure the player is under.");
    place(Placeable::Floor, "Add floor", icon::SQUARE, "A square floor, 24 m on each side.");
    place(Placeable::Box, "Place box", icon::CUBE, "A solid box: a wall, a crate or a platform.");
    place(Placeable::Ramp, "Place ramp", icon::TRIANGLE, "A solid slope, as high as a new box.");
    place(Placeable::Sphere, "Place sphere", icon::SPHERE, "A solid ball.");
    place(Placeable::Capsule, "Place capsule", icon::PILL, "A solid pillar with round ends.");
    place(Placeable::Obstacle, "Place obstacle", icon::BARRICADE, "A dynamic obstacle, such as a crate or a gate. It can move or switch off during play.");
    place(Placeable::Link(None), "Place link", icon::ARROW_ARC_RIGHT, "An off-mesh link: a jump, drop, ladder or teleport between two points.");
    place(Placeable::Area, "Place area", icon::WAVES, "A navmesh area, such as mud or a road, that paths can avoid or prefer.");
    t.separator();
    t.add(Gizmo(GizmoMode::Move), "Move tool", icon::ARROWS_OUT_CARDINAL, "Move the selection with the gizmo.").shortcut(PLAIN, Key::W);
    t.add(Gizmo(GizmoMode::Rotate), "Rotate tool", icon::ARROW_CLOCKWISE, "Rotate the selection with the gizmo.").shortcut(PLAIN, Key::E);
    t.add(Gizmo(GizmoMode::Scale), "Scale tool", icon::RESIZE, "Scale the selection with the gizmo.").shortcut(PLAIN, Key::R);
    t.add(Snap, "Snap", icon::MAGNET, "Snap drags to a grid. Hold Ctrl to invert this. Right-click the magnet to set the steps.").shortcut(PLAIN, Key::G);
    t.separator();
    t.add(Probe(ProbeKind::Path), "Test a path", icon::PATH, "Click a start and a goal to find a path on the navmesh.");
    t.add(Probe(ProbeKind::Raycast), "Test a raycast", icon::ARROW_LINE_RIGHT, "Click two points to test if an agent can walk straight between them.");
    t.add(Probe(ProbeKind::WhyNotWalkable), "Why is this not walkable?", icon::QUESTION, "Click a surface to see why the bake kept or removed it.");
    t.separator();
    t.add(Hide, "Hide or show", icon::EYE_SLASH, "Hide or show the selected geometry. Hidden geometry is still baked.").shortcut(PLAIN, Key::H);
    t.add(ShowAll, "Show all geometry", icon::EYE, "Show all hidden geometry again.").shortcut(ALT, Key::H);
    t.add(CutOff, "Cut off the top", icon::SCISSORS, "Hide everything above a height, to look under roofs.");
}

#[rustfmt::skip]
fn view(t: &mut Table, parts: &TableParts) {
    use super::Layer::*;
    t.add(Palette, "Command palette", icon::COMMAND, "Find any command or asset by its name.").shortcut(CTRL, Key::P);
    t.separator();
    t.add(ViewAs(ViewMode::List), "View as a list", icon::LIST_DASHES, "Show the tree or state machine as a list of rows.").shortcut(CTRL, Key::Num1);
    t.add(ViewAs(ViewMode::Graph), "View as a graph", icon::GRAPH, "Show the tree or state machine as a node graph.").shortcut(CTRL, Key::Num2);
    t.add(ViewAs(ViewMode::Both), "View as both", icon::SQUARE_SPLIT_VERTICAL, "Show the list and the graph together.").shortcut(CTRL, Key::Num3);
    t.add(FitGraph, "Fit the graph", icon::CORNERS_OUT, "Show the whole graph.").shortcut(SHIFT, Key::Home);
    t.separator();
    t.add(FrameSelection, "Frame selection", icon::CROSSHAIR, "Move the camera to the selection.").shortcut(PLAIN, Key::F);
    t.add(FrameLevel, "Frame level", icon::CORNERS_OUT, "Show the whole level.").shortcut(PLAIN, Key::Home);
    t.add(TopView, "Top view", icon::ARROW_LINE_DOWN, "Look straight down.").shortcut(PLAIN, Key::T);
    t.add(FollowAgent, "Follow the agent", icon::VIDEO_CAMERA, "Keep the camera on the selected agent.").shortcut(SHIFT, Key::F);
    t.submenu("Overlays");
    t.add(Layer(Navmesh), "Show the navmesh", icon::POLYGON, "Where agents can walk.");
    t.add(Layer(DebugShapes), "Show senses, paths and places", icon::EYE, "View cones, hearing ranges, noises, paths, queues, cover points and slots.");
    t.add(Layer(Edges), "Polygon edges", icon::LINE_SEGMENTS, "The edges between the navmesh's polygons.");
    t.add(Layer(Tiles), "Tiles", icon::GRID_FOUR, "The borders of the navmesh's tiles.");
    t.add(Layer(LoadedTiles), "Loaded tiles", icon::SQUARES_FOUR, "The tiles that a streamed level has loaded, and the tiles that are on their way.");
    t.add(Layer(CoarseGraph), "Coarse graph", icon::MAP_TRIFOLD, "The walls and area borders that paths follow where a streamed level's tiles are not loaded.");
    t.add(Layer(Links), "Links", icon::ARROW_ARC_RIGHT, "Off-mesh links: jumps, drops, ladders and teleports.");
    t.add(Layer(Volumes), "Area and obstacle volumes", icon::CUBE_TRANSPARENT, "The outlines of areas, obstacles and shadows.");
    t.add(Layer(Routes), "Routes", icon::LINE_SEGMENTS, "The level's shared routes, while it is stopped.");
    t.add(Layer(StoreyCut), "Cut away upper floors", icon::STAIRS, "While playing, hides the floors above the player, or above the agent that the camera follows.");
    t.add(Layer(Bounds), "Bake bounds", icon::BOUNDING_BOX, "The box that is baked, if the level sets one.");
    t.add(Layer(NearMisses), "Near misses", icon::MAP_PIN, "The places that only just stop agents, such as narrow doors.");
    t.submenu("Navmesh view");
    for (view, name, description) in OverlayView::ALL {
        t.add(NavmeshView(view), name, icon::STACK, description);
    }
    t.separator();
    t.submenu("Panels");
    t.add_rows(&parts.panels);
    t.submenu = None;
    t.add(NextDocument, "Next tab", icon::TABS, "Switch to the next document tab.").shortcut(CTRL, Key::PageDown);
    t.add(Maximize, "Maximize", icon::ARROWS_OUT, "Fill the window with the documents, or with the viewport if the pointer is over it.").shortcut(CTRL, Key::M);
    t.add(SwitchTheme, "Switch theme", icon::CIRCLE_HALF, "Switch between the dark and light themes.");
    t.add(ResetLayout, "Reset layout", icon::LAYOUT, "Restore the default panel layout.");
}

#[rustfmt::skip]
fn run(t: &mut Table, _: &TableParts) {
    use super::Gait::*;
    use super::StimulusKind::*;
    t.add(PlayOrPause, "Play", icon::PLAY, "Play or pause the level. An outdated navmesh is baked first.").shortcut(PLAIN, Key::F5);
    t.add(Step, "Step", icon::SKIP_FORWARD, "Pause, and run one tick.").shortcut(PLAIN, Key::F10);
    t.add(StepBack, "Step back", icon::SKIP_BACK, "Pause, and go back one tick.").shortcut(SHIFT, Key::F10);
    t.add(GoToEnd, "Go to the end", icon::ARROW_LINE_RIGHT, "Jump to the latest recorded tick.").shortcut(CTRL, Key::F10);
    t.add(Stop, "Stop", icon::STOP, "Stop playing, and reset the level.").shortcut(SHIFT, Key::F5);
    t.submenu("Pace");
    t.add(Faster, "Play faster", icon::FAST_FORWARD, "Increase the playback speed.");
    t.add(Slower, "Play slower", icon::REWIND, "Decrease the playback speed.");
    t.add(FreezeBrains, "Freeze all thinking", icon::SNOWFLAKE, "Pause or resume all brains. The rest of the world keeps running.");
    t.separator();
    t.add(Why, "Why?", icon::QUESTION, "Explain why the watched agent does or does not run the selected logic. With no logic selected, explain its movement.").shortcut(PLAIN, Key::F1);
    t.add(Break(Moment::Entry), "Break on entry", icon::HAND_PALM, "Pause when the selected logic starts.").shortcut(PLAIN, Key::F9);
    t.add(Break(Moment::Exit), "Break on exit", icon::HAND_PALM, "Pause when the selected logic succeeds, fails or is aborted.");
    t.add(Break(Moment::Failure), "Break on failure", icon::HAND_PALM, "Pause when the selected logic fails.");
    t.add(BreakOnKey, "Break when a key changes…", icon::KEY, "Pause when a blackboard key changes on any agent.");
    t.add(KeepWhatIf, "Drop the ghosts", icon::GHOST, "Keep the what-if run, and discard the original run that it replaced.");
    t.separator();
    t.add(Attach, "Attach to a game…", icon::PLUGS_CONNECTED, "Debug a running game, and send it your edits.");
    t.add(SendToGame, "Send to the game", icon::UPLOAD_SIMPLE, "Make the game use this project's files instead of its own.");
    t.add(OpenRecording, "Open recording…", icon::FILM_STRIP, "Show a saved run in the timeline.");
    t.add(SaveRecording, "Save recording…", icon::FLOPPY_DISK, "Save this run to a file, with everything that a replay needs.");
    t.add(SaveAsScenario, "Save this run as a scenario…", icon::FLASK, "Create a test that repeats your inputs, up to the current tick.");
    t.add(RunScenarios, "Run all scenarios", icon::FLASK, "Run every scenario, and color the logic by test coverage.").shortcut(PLAIN, Key::F6);
    t.add(RunScenario, "Run this scenario", icon::FLASK, "Run the open scenario, with each of its seeds.").shortcut(SHIFT, Key::F6);
    t.separator();
    t.add(Gait(Sneak), "Player sneaks", icon::SNEAKER, "The player crouches, and is slow, quiet and harder to notice. You can also hold Shift.").shortcut(PLAIN, Key::Num1);
    t.add(Gait(Walk), "Player walks", icon::PERSON_SIMPLE_WALK, "The player moves at its normal speed.").shortcut(PLAIN, Key::Num2);
    t.add(Gait(Run), "Player runs", icon::PERSON_SIMPLE_RUN, "The player moves faster than its normal speed.").shortcut(PLAIN, Key::Num3);
    t.add(Player(PlayerKey::UseDoor), "Player uses a door", icon::DOOR_OPEN, "Opens or shuts the door beside the player. A locked door needs its key.").shortcut(PLAIN, Key::Space);
    t.add(Player(PlayerKey::Throw), "Player throws", icon::BASEBALL, "Makes a noise at the floor under the pointer, or else ahead of the player.").shortcut(PLAIN, Key::Q);
    t.add(Player(PlayerKey::Strike), "Player strikes", icon::HAND_FIST, "Deals 100 damage to the agent beside the player, to silence it.").shortcut(PLAIN, Key::X);
    t.separator();
    t.add(Stimulus(Noise), "Make a noise", icon::MEGAPHONE, "Shows where a noise at the pointer would carry. While playing, a click makes it.");
    t.add(Stimulus(Damage), "Deal damage", icon::SWORD, "Click an agent to damage it.");
}
