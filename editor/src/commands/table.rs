//! The one table of commands, from which menus, the toolbar, the palette and shortcuts are all made.

use eframe::egui::{Key, KeyboardShortcut, Modifiers};
use prowl_debug::Moment;
use prowl_samples::Sample;

use super::Command::{self, *};
use super::{EditorCommand, Entry, GizmoMode, Placeable, ProbeKind, ViewMode};
use crate::export::Format;
use crate::session::NameKind;
use crate::theme::icon;
use crate::workers::overlay::OverlayView;

pub const MENUS: [&str; 6] = ["File", "Edit", "Logic", "Level", "View", "Run"];

const PLAIN: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const SHIFT: Modifiers = Modifiers::SHIFT;
const ALT: Modifiers = Modifiers::ALT;

/// A command, and how it reads.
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
        let (menu, submenu, starts_group) = (self.menu, self.submenu, std::mem::take(&mut self.starts_group));
        self.entries.push(Entry { command, menu, submenu, starts_group, name, icon, shortcut: None, description });
        self
    }

    fn add_rows(&mut self, rows: &[TableRow]) {
        for row in rows {
            self.add(row.command, row.name, row.icon, row.description);
        }
    }

    /// Gives the last entry a shortcut.
    fn keys(&mut self, modifiers: Modifiers, key: Key) {
        self.entries
            .iter_mut()
            .last()
            .into_iter()
            .for_each(|it| it.shortcut = Some(KeyboardShortcut::new(modifiers, key)));
    }

    fn line(&mut self) {
        (self.submenu, self.starts_group) = (None, true);
    }

    /// What follows goes there, up to the next line.
    fn submenu(&mut self, name: &'static str) {
        self.submenu = Some(name);
    }
}

#[rustfmt::skip]
fn file(t: &mut Table, parts: &TableParts) {
    t.add(StartPage, "Start page", icon::HOUSE_LINE, "The samples, and your recent projects.");
    t.add(NewProject, "New project…", icon::FOLDER_PLUS, "Start a project in a new folder.").keys(CTRL, Key::N);
    t.add(OpenProject, "Open project…", icon::FOLDER_OPEN, "Open a folder with a prowl.ron.").keys(CTRL, Key::O);
    t.submenu("Open a sample");
    let mut sample = |sample: &Sample, name, icon| _ = t.add(OpenSample(sample.name), name, icon, sample.description);
    sample(&prowl_samples::GUARD, "Open the guard sample", icon::SHIELD);
    sample(&prowl_samples::HUNTERS, "Open the hunters sample", icon::BINOCULARS);
    sample(&prowl_samples::ARENA, "Open the arena sample", icon::SWORD);
    sample(&prowl_samples::VILLAGE, "Open the village sample", icon::HOUSE);
    sample(&prowl_samples::CROWD, "Open the crowd sample", icon::USERS_FOUR);
    sample(&prowl_samples::CROSSINGS, "Open the crossings sample", icon::PATH);
    sample(&prowl_samples::GATEHOUSE, "Open the gatehouse sample", icon::CODE);
    t.line();
    t.submenu("New asset");
    t.add_rows(&parts.new_assets);
    t.submenu = None;
    t.add(Import, "Import level…", icon::DOWNLOAD_SIMPLE, "Link a glTF, GLB, FBX or OBJ file.").keys(CTRL, Key::I);
    t.add(ImportTrees, "Import BehaviorTree.CPP…", icon::TREE_STRUCTURE, "Add the trees and nodes of an XML file or a Groot2 project.");
    t.submenu("Export");
    t.add(ExportTree(Format::Xml), "Export tree as XML…", icon::EXPORT, "Write the open tree for BehaviorTree.CPP and Groot2.");
    t.add(ExportTree(Format::Svg), "Export tree as SVG…", icon::IMAGE, "Write a picture of the open tree, for a document.");
    t.submenu = None;
    t.add(DeleteAsset, "Delete file…", icon::TRASH, "Remove the selected asset from the project.");
    t.line();
    t.add(Save, "Save", icon::FLOPPY_DISK, "Write every file that was edited.").keys(CTRL, Key::S);
    t.add(SaveAs, "Save as…", icon::COPY, "Write the whole project to a new folder.").keys(CTRL | SHIFT, Key::S);
    t.line();
    t.add(CloseDocument, "Close tab", icon::X, "Close the document in front. Its edits stay.").keys(CTRL, Key::W);
    t.add(Quit, "Quit", icon::SIGN_OUT, "Close Prowl.").keys(CTRL, Key::Q);
}

#[rustfmt::skip]
fn edit(t: &mut Table, _: &TableParts) {
    t.add(Undo, "Undo", icon::ARROW_U_UP_LEFT, "Take back the last edit.").keys(CTRL, Key::Z);
    t.add(Redo, "Redo", icon::ARROW_U_UP_RIGHT, "Make the edit that was taken back.").keys(CTRL | SHIFT, Key::Z);
    t.line();
    t.add(Cut, "Cut", icon::SCISSORS, "Copy what is selected, and remove it.").keys(CTRL, Key::X);
    t.add(Copy, "Copy", icon::COPY, "Copy what is selected, as text.").keys(CTRL, Key::C);
    t.add(Paste, "Paste", icon::CLIPBOARD, "Add what was copied, here or in another project.").keys(CTRL, Key::V);
    t.add(Duplicate, "Duplicate", icon::COPY_SIMPLE, "Add a copy of what is selected.").keys(CTRL, Key::D);
    t.add(Delete, "Delete", icon::TRASH, "Remove what is selected.").keys(PLAIN, Key::Delete);
    t.add(SelectAll, "Select all", icon::SELECTION_ALL, "Select every node of the tree.").keys(CTRL, Key::A);
    t.line();
    t.add(MoveUp, "Move up", icon::ARROW_UP, "Put what is selected one place earlier.").keys(ALT, Key::ArrowUp);
    t.add(MoveDown, "Move down", icon::ARROW_DOWN, "Put what is selected one place later.").keys(ALT, Key::ArrowDown);
    t.add(EditFields, "Edit its fields", icon::SLIDERS_HORIZONTAL, "Go to the inspector. Tab moves on, and Esc comes back.").keys(PLAIN, Key::Enter);
    t.line();
    t.add(Rename, "Rename…", icon::TEXTBOX, "Give the selected asset or state a new name, wherever it is used.").keys(PLAIN, Key::F2);
    t.add(RenameAny(NameKind::Key), "Rename a key…", icon::KEY, "Give a blackboard key a new name, wherever it is used.");
    t.add(RenameAny(NameKind::Event), "Rename an event…", icon::LIGHTNING, "Give an event a new name, wherever it is used.");
    t.line();
    t.add(Search, "Search the project", icon::MAGNIFYING_GLASS, "Find text in nodes, states, notes, levels and scripts.").keys(CTRL, Key::F);
    t.add(FindUsages, "Find usages", icon::LINK, "List where the selected asset or state is used.").keys(SHIFT, Key::F12);
    t.add(FindAny(NameKind::Key), "Find usages of a key…", icon::KEY, "List what reads or writes a blackboard key.");
    t.add(FindAny(NameKind::Event), "Find usages of an event…", icon::LIGHTNING, "List what fires or waits for an event.");
}

fn logic(t: &mut Table, parts: &TableParts) {
    for group in &parts.editor_commands {
        for own in group {
            t.add(own.command(), own.name, own.icon, own.description);
            if let Some(shortcut) = own.shortcut {
                t.keys(shortcut.modifiers, shortcut.logical_key);
            }
        }
        t.line();
    }
}

#[rustfmt::skip]
fn level(t: &mut Table, _: &TableParts) {
    t.add(Bake, "Bake", icon::POLYGON, "Bake the level's navmesh, and save it beside the level.").keys(CTRL, Key::B);
    t.add(CancelBake, "Stop baking", icon::X, "Keep the navmesh as it was.");
    t.add(RebakeOnEdit, "Bake after every edit", icon::ARROWS_CLOCKWISE, "Bake again whenever geometry or a setting changes.");
    t.add(MakePrefab, "Make a prefab of it", icon::PACKAGE, "Move the selected entity's parts to a new prefab.");
    t.submenu("Add to level");
    let mut place = |what, name, icon, description| _ = t.add(Place(what), name, icon, description);
    place(Placeable::Agent, "Place agent", icon::PERSON, "An agent that can move and see. Give it a brain afterwards.");
    place(Placeable::Player, "Place player", icon::GAME_CONTROLLER, "A target for agents, which you move while playing.");
    place(Placeable::Waypoint, "Place waypoints", icon::MAP_PIN, "The route that the selected agent patrols.");
    place(Placeable::Cover, "Place cover", icon::SHIELD, "A point to hide at. It turns to face the nearest wall.");
    place(Placeable::SmartObject, "Place smart object", icon::ARMCHAIR, "A bench, a bed or a well, with slots that say how it is used.");
    place(Placeable::Spawner, "Place spawner", icon::SPARKLE, "Makes a prefab, in waves.");
    place(Placeable::Director, "Place tension director", icon::WAVE_SINE, "Paces spawners by how hard the player is pressed.");
    place(Placeable::Floor, "Add floor", icon::SQUARE, "A 24 m square to stand on.");
    place(Placeable::Box, "Place box", icon::CUBE, "A solid box: a wall, a crate or a platform.");
    place(Placeable::Ramp, "Place ramp", icon::TRIANGLE, "A solid slope, as high as a new box.");
    place(Placeable::Sphere, "Place sphere", icon::SPHERE, "A solid ball.");
    place(Placeable::Capsule, "Place capsule", icon::PILL, "A solid pillar with round ends.");
    place(Placeable::Obstacle, "Place obstacle", icon::DOOR, "A door or a crate, which can come, go and move while playing.");
    place(Placeable::Link(None), "Place link", icon::ARROW_ARC_RIGHT, "A jump, a drop, a ladder or a teleport between two points.");
    place(Placeable::Area, "Place area", icon::WAVES, "Mud, water or a road, which paths can avoid or prefer.");
    t.line();
    t.add(Gizmo(GizmoMode::Move), "Move tool", icon::ARROWS_OUT_CARDINAL, "The gizmo moves what is selected.").keys(PLAIN, Key::W);
    t.add(Gizmo(GizmoMode::Rotate), "Rotate tool", icon::ARROW_CLOCKWISE, "The gizmo turns what is selected.").keys(PLAIN, Key::E);
    t.add(Gizmo(GizmoMode::Scale), "Scale tool", icon::RESIZE, "The gizmo resizes what is selected.").keys(PLAIN, Key::R);
    t.add(Snap, "Snap", icon::MAGNET, "Drags go by steps. Hold Ctrl for the opposite, and right-click the magnet to set the steps.").keys(PLAIN, Key::G);
    t.line();
    t.add(Probe(ProbeKind::Path), "Test a path", icon::PATH, "Two clicks ask the navmesh for a path.");
    t.add(Probe(ProbeKind::Raycast), "Test a raycast", icon::ARROW_LINE_RIGHT, "Two clicks ask whether one can walk straight there.");
    t.add(Probe(ProbeKind::WhyNotWalkable), "Why is this not walkable?", icon::QUESTION, "A click on any floor gives the reason.");
    t.line();
    t.add(Hide, "Hide or show", icon::EYE_SLASH, "Keep the selected geometry out of sight. It is still baked.").keys(PLAIN, Key::H);
    t.add(ShowAll, "Show all geometry", icon::EYE, "Bring back all that is hidden.").keys(ALT, Key::H);
    t.add(CutOff, "Cut off the top", icon::SCISSORS, "Hide everything above a height, to look under roofs.");
}

#[rustfmt::skip]
fn view(t: &mut Table, parts: &TableParts) {
    use super::Layer::*;
    t.add(Palette, "Command palette", icon::COMMAND, "Find any command or asset by its name.").keys(CTRL, Key::P);
    t.line();
    t.add(ViewAs(ViewMode::List), "View as a list", icon::LIST_DASHES, "Show the tree or the machine a row at a time.").keys(CTRL, Key::Num1);
    t.add(ViewAs(ViewMode::Graph), "View as a graph", icon::GRAPH, "Show the tree or the machine as boxes and wires.").keys(CTRL, Key::Num2);
    t.add(ViewAs(ViewMode::Both), "View as both", icon::SQUARE_SPLIT_VERTICAL, "Show the list and the graph together.").keys(CTRL, Key::Num3);
    t.add(FitGraph, "Fit the graph", icon::CORNERS_OUT, "Show the whole graph.").keys(SHIFT, Key::Home);
    t.line();
    t.add(FrameSelection, "Frame selection", icon::CROSSHAIR, "Bring the camera to what is selected.").keys(PLAIN, Key::F);
    t.add(FrameLevel, "Frame level", icon::CORNERS_OUT, "Show the whole level.").keys(PLAIN, Key::Home);
    t.add(TopView, "Top view", icon::ARROW_LINE_DOWN, "Look straight down.").keys(PLAIN, Key::T);
    t.add(FollowAgent, "Follow the agent", icon::VIDEO_CAMERA, "Keep the camera on the selected agent.").keys(SHIFT, Key::F);
    t.submenu("Overlays");
    t.add(Layer(Navmesh), "Show the navmesh", icon::POLYGON, "Where agents can walk.");
    t.add(Layer(Intentions), "Show senses, paths and places", icon::EYE, "Cones, ranges, noises, paths, cover and slots.");
    t.add(Layer(Edges), "Polygon edges", icon::LINE_SEGMENTS, "The edges between the navmesh's polygons.");
    t.add(Layer(Tiles), "Tiles", icon::GRID_FOUR, "The squares that are baked one by one.");
    t.add(Layer(Links), "Links", icon::ARROW_ARC_RIGHT, "Jumps, drops, ladders and teleports.");
    t.add(Layer(Volumes), "Area and obstacle volumes", icon::CUBE_TRANSPARENT, "The outline of each.");
    t.add(Layer(Bounds), "Bake bounds", icon::BOUNDING_BOX, "The box that is baked, if the level sets one.");
    t.submenu("Navmesh view");
    OverlayView::ALL.into_iter().for_each(|(view, name, description)| _ = t.add(NavmeshView(view), name, icon::STACK, description));
    t.line();
    t.submenu("Panels");
    t.add_rows(&parts.panels);
    t.submenu = None;
    t.add(NextDocument, "Next tab", icon::TABS, "Bring the next document to the front.").keys(CTRL, Key::PageDown);
    t.add(Maximize, "Maximise", icon::ARROWS_OUT, "Give the whole window to the documents, or the viewport if the pointer is on it.").keys(CTRL, Key::M);
    t.add(SwitchTheme, "Switch theme", icon::CIRCLE_HALF, "Change between dark and light.");
    t.add(ResetLayout, "Reset layout", icon::LAYOUT, "Put the panels back where they started.");
}

#[rustfmt::skip]
fn run(t: &mut Table, _: &TableParts) {
    use super::Gait::*;
    use super::StimulusKind::*;
    t.add(PlayOrPause, "Play", icon::PLAY, "Run the level, or pause it. A stale navmesh is baked first.").keys(PLAIN, Key::F5);
    t.add(Step, "Step", icon::SKIP_FORWARD, "Pause, and run one tick.").keys(PLAIN, Key::F10);
    t.add(StepBack, "Step back", icon::SKIP_BACK, "Pause, and go back one tick.").keys(SHIFT, Key::F10);
    t.add(GoToEnd, "Go to the end", icon::ARROW_LINE_RIGHT, "Leave the past, for the latest tick.").keys(CTRL, Key::F10);
    t.add(Stop, "Stop", icon::STOP, "End the run, and put the level back as it was.").keys(SHIFT, Key::F5);
    t.submenu("Pace");
    t.add(Faster, "Play faster", icon::FAST_FORWARD, "Take the next playback speed up.");
    t.add(Slower, "Play slower", icon::REWIND, "Take the next playback speed down.");
    t.add(FreezeBrains, "Freeze all thinking", icon::SNOWFLAKE, "No brain thinks, until you do this again.");
    t.line();
    t.add(Why, "Why?", icon::QUESTION, "Say why the watched agent does or does not run what is selected.").keys(PLAIN, Key::F1);
    t.add(Break(Moment::Entry), "Break on entry", icon::HAND_PALM, "Pause as what is selected starts.").keys(PLAIN, Key::F9);
    t.add(Break(Moment::Exit), "Break on exit", icon::HAND_PALM, "Pause as what is selected ends, however it does.");
    t.add(Break(Moment::Failure), "Break on failure", icon::HAND_PALM, "Pause as what is selected fails.");
    t.add(BreakOnKey, "Break when a key changes…", icon::KEY, "Pause as any agent's value of it changes.");
    t.add(KeepWhatIf, "Drop the ghosts", icon::GHOST, "Forget the run that your change in the past replaced.");
    t.line();
    t.add(Attach, "Attach to a game…", icon::PLUGS_CONNECTED, "Debug a running game, and send it your edits.");
    t.add(SendToGame, "Send to the game", icon::UPLOAD_SIMPLE, "Have the game run this project's files in place of its own.");
    t.add(OpenRecording, "Open recording…", icon::FILM_STRIP, "Show a saved run in the timeline.");
    t.add(SaveRecording, "Save recording…", icon::FLOPPY_DISK, "Write this run to a file, with all that it needs to replay.");
    t.add(SaveAsScenario, "Save this run as a scenario…", icon::FLASK, "Make a test that does what you did, up to the tick that is shown.");
    t.add(RunScenarios, "Run all scenarios", icon::FLASK, "Run every scenario, and tint the logic by what they covered.").keys(PLAIN, Key::F6);
    t.add(RunScenario, "Run this scenario", icon::FLASK, "Run the open scenario, with each of its seeds.").keys(SHIFT, Key::F6);
    t.line();
    t.add(Gait(Sneak), "Player sneaks", icon::SNEAKER, "Slow, quiet, and slower to be noticed. Shift does this for as long as it is held.").keys(PLAIN, Key::Num1);
    t.add(Gait(Walk), "Player walks", icon::PERSON_SIMPLE_WALK, "At the speed that the level gives it.").keys(PLAIN, Key::Num2);
    t.add(Gait(Run), "Player runs", icon::PERSON_SIMPLE_RUN, "Faster than that.").keys(PLAIN, Key::Num3);
    t.line();
    t.add(Stimulus(Noise), "Make a noise", icon::MEGAPHONE, "Each click on the floor makes a noise there.");
    t.add(Stimulus(Damage), "Deal damage", icon::SWORD, "Each click on an agent hurts it.");
}
