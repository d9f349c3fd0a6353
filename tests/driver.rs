//! Drives the editor as a user does: by finding widgets by their labels, and clicking and typing.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui::accesskit::Role;
use eframe::egui::{
    Context, DroppedFile, Event, Key, Modifiers, MouseWheelUnit, OutputCommand, PointerButton, Pos2, Rect, TouchPhase,
    Vec2, vec2,
};
use egui_kittest::Harness;
use egui_kittest::kittest::{By, NodeT, Queryable, by};
use prowl_editor::{Editor, Pacing, Source};
use prowl_runtime::logic::AssetPath;
use prowl_runtime::project::Assets;
use prowl_runtime::tree::Node;

#[derive(Default)]
struct Desktop {
    editor: Option<Editor>,
    clipboard: String,
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

pub struct Driver {
    harness: Harness<'static, Desktop>,
}

pub fn asset(path: &str) -> AssetPath {
    AssetPath::new(path)
}

/// The guard sample, in a folder of its own.
pub fn guard_project() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    crate::program::json(folder.path(), &["new", ".", "--sample", "guard"], 0);
    folder
}

/// Nothing but a `prowl.ron`.
pub fn empty_project() -> tempfile::TempDir {
    project_of(&[])
}

pub fn project_of(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (file, text) in [("prowl.ron", "(version: 1)")].iter().chain(files) {
        std::fs::write(folder.path().join(file), text).unwrap();
    }
    folder
}

impl Driver {
    pub fn open(folder: &Path) -> Self {
        Self::on(Source::at(folder).unwrap(), None)
    }

    /// `home` is the folder of a user who has preferences, and whose unsaved edits are kept.
    pub fn on(source: Source, home: Option<&Path>) -> Self {
        let home = home.map(Path::to_owned);
        let frame = move |ui: &mut eframe::egui::Ui, desktop: &mut Desktop| {
            match &mut desktop.editor {
                Some(editor) => editor.ui(ui),
                None => desktop.editor = Some(Editor::new(ui.ctx(), &source, Pacing::Pumped, home.as_deref()).unwrap()),
            }
            for command in ui.ctx().output(|output| output.commands.clone()) {
                if let OutputCommand::CopyText(text) = command {
                    desktop.clipboard = text;
                }
            }
        };
        let harness = Harness::builder().with_size(vec2(1600.0, 1100.0)).with_step_dt(0.25);
        let mut driver = Self { harness: harness.build_ui_state(frame, Desktop::default()) };
        driver.play_for(0.0);
        driver
    }

    pub fn assets(&self) -> &Assets {
        self.harness.state().editor.as_ref().unwrap().assets()
    }

    /// The kinds of a tree's nodes, each with its children in brackets, and a dash before one that is disabled.
    pub fn shape(&self, tree: &str) -> String {
        fn describe(node: &Node) -> String {
            let (children, own) =
                (Vec::from_iter(node.children.iter().map(describe)), if node.disabled { "-" } else { "" });
            let children = if children.is_empty() { String::new() } else { format!("[{}]", children.join(" ")) };
            format!("{own}{}{children}", node.call.kind)
        }
        self.assets().tree(&asset(tree)).unwrap().root.as_ref().map(describe).unwrap_or_default()
    }

    /// What was last cut or copied.
    pub fn clipboard(&self) -> String {
        self.harness.state().clipboard.clone()
    }

    pub fn paste(&mut self, text: &str) -> &mut Self {
        self.harness.event(Event::Paste(text.to_owned()));
        self.play_for(0.0)
    }

    /// Runs a command, or opens an asset, from the palette.
    pub fn command(&mut self, name: &str) -> &mut Self {
        self.press(Modifiers::COMMAND, Key::P).enter(name)
    }

    pub fn context(&self) -> &Context {
        &self.harness.ctx
    }

    /// Every control that can be used, with its role and its name.
    pub fn controls(&self) -> Vec<(Role, String, Rect)> {
        let nodes = self.harness.query_all(by().predicate(|node| !node.is_disabled() && node.bounding_box().is_some()));
        nodes
            .map(|node| (node.accesskit_node().role(), node.accesskit_node().label().unwrap_or_default(), node.rect()))
            .collect()
    }

    pub fn drop_file(&mut self, file: &Path) -> &mut Self {
        self.harness.input_mut().dropped_files.push(Arc::new(Dropped(file.to_owned())));
        self.play_for(0.0)
    }

    /// Whether the editor asks for another frame once it has been left alone for a while.
    pub fn repaints_when_idle(&mut self) -> bool {
        self.harness.run_steps(60);
        self.harness.ctx.has_requested_repaint()
    }

    /// Holds modifier keys down while something is done.
    pub fn holding(&mut self, modifiers: Modifiers, act: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        self.harness.event(Event::ModifiersChanged(modifiers));
        act(self).harness.event(Event::ModifiersChanged(Modifiers::NONE));
        self.play_for(0.0)
    }

    pub fn scroll(&mut self, at: Pos2, points: f32) -> &mut Self {
        let (unit, phase) = (MouseWheelUnit::Point, TouchPhase::Move);
        self.harness.event(Event::PointerMoved(at));
        self.harness.event(Event::MouseWheel { unit, delta: vec2(0.0, points), phase, modifiers: Modifiers::NONE });
        self.play_for(0.0)
    }

    /// Holds the right button in the viewport, and a key with it.
    pub fn fly(&mut self, key: Key) -> &mut Self {
        let at = self.rect_of("3D view").center();
        self.button(at, PointerButton::Secondary, true);
        self.hold(key, 0.0).button(at, PointerButton::Secondary, false);
        self.play_for(0.0)
    }

    /// Waits for any bake, lets a playing level run on, and draws the result.
    pub fn play_for(&mut self, seconds: f32) -> &mut Self {
        self.harness.run_steps(2);
        self.harness.state_mut().editor.as_mut().unwrap().pump(seconds);
        self.harness.run_steps(2);
        self
    }

    /// The last match is the one on top: popups and dialogs come after the panels.
    fn rect(&self, by: By<'_>) -> Rect {
        self.harness.get_all(by).next_back().unwrap().rect()
    }

    pub fn rect_of(&self, label: &str) -> Rect {
        let is_control = |node: &egui_kittest::Node| node.accesskit_node().role() != Role::Label;
        let found = self.harness.get_all(by().label(label).include_labels()).rfind(is_control);
        found.unwrap_or_else(|| panic!("there is no control named {label}")).rect()
    }

    pub fn shows(&self, text: &str) -> bool {
        self.harness.query_all(by().label_contains(text).include_labels()).next().is_some()
    }

    /// Whether exactly this text is shown in an area.
    pub fn has_text_within(&self, text: &str, area: Rect) -> bool {
        self.harness.query_all(by().label(text).include_labels()).any(|node| area.contains_rect(node.rect()))
    }

    /// How many labels hold this text.
    pub fn count_of(&self, text: &str) -> usize {
        let labels = self.harness.query_all(by().label_contains(text).include_labels());
        labels.filter(|node| node.accesskit_node().role() != Role::TextRun).count()
    }

    /// The word at the right of a row.
    pub fn status_of(&self, label: &str) -> String {
        self.harness.query_all_by_label(label).find_map(|node| node.value()).unwrap_or_default()
    }

    fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool) {
        self.harness.event(Event::PointerMoved(pos));
        self.harness.event(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
    }

    fn click_with(&mut self, at: Pos2, button: PointerButton) -> &mut Self {
        self.button(at, button, true);
        self.button(at, button, false);
        self.play_for(0.0)
    }

    pub fn click_at(&mut self, at: Pos2) -> &mut Self {
        self.click_with(at, PointerButton::Primary)
    }

    /// Scrolls a control into view.
    pub fn reveal(&mut self, label: &str) -> &mut Self {
        self.harness.get_all(by().label(label).include_labels()).next_back().unwrap().scroll_to_me();
        self.play_for(0.0)
    }

    pub fn click(&mut self, label: &str) -> &mut Self {
        self.click_at(self.rect_of(label).center())
    }

    pub fn right_click(&mut self, label: &str) -> &mut Self {
        self.click_with(self.rect_of(label).center(), PointerButton::Secondary)
    }

    pub fn click_containing(&mut self, text: &str) -> &mut Self {
        self.click_at(self.rect(by().label_contains(text)).center())
    }

    /// Clicks the viewport, this far from its middle.
    pub fn click_in_view(&mut self, offset: Vec2) -> &mut Self {
        self.click_at(self.rect_of("3D view").center() + offset)
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) -> &mut Self {
        self.button(from, PointerButton::Primary, true);
        (1..=4).for_each(|step| self.harness.event(Event::PointerMoved(from.lerp(to, step as f32 / 4.0))));
        self.button(to, PointerButton::Primary, false);
        self.play_for(0.0)
    }

    /// Long enough for a tooltip to show.
    pub fn rest_pointer(&mut self) {
        let at = self.harness.ctx.pointer_latest_pos().unwrap();
        self.harness.event(Event::PointerMoved(at + vec2(40.0, -30.0)));
        self.harness.run_steps(12);
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) -> &mut Self {
        self.harness.key_press_modifiers(modifiers, key);
        self.play_for(0.0)
    }

    /// As on a busy machine: between two frames, a worker can finish and the file watcher can report what it wrote.
    pub fn press_with_slow_frames(&mut self, modifiers: Modifiers, key: Key, frames: usize) -> &mut Self {
        let press = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        self.harness.input_mut().events.extend([press(true), press(false)]);
        for _ in 0..frames {
            self.harness.step();
            std::thread::sleep(Duration::from_millis(400));
        }
        self.play_for(0.0)
    }

    pub fn hold(&mut self, key: Key, seconds: f32) -> &mut Self {
        self.harness.key_down(key);
        self.play_for(seconds).harness.key_up(key);
        self.play_for(0.0)
    }

    /// Types into whatever has the focus, a letter at a time.
    pub fn write(&mut self, text: &str) -> &mut Self {
        text.chars().for_each(|letter| self.harness.event(Event::Text(letter.to_string())));
        self.harness.run_steps(2);
        self
    }

    pub fn enter(&mut self, text: &str) -> &mut Self {
        self.write(text).press(Modifiers::NONE, Key::Enter)
    }

    /// Replaces the text of the script that is open.
    pub fn write_script(&mut self, text: &str) -> &mut Self {
        self.click("Script text").press(Modifiers::COMMAND, Key::A).paste(text)
    }

    /// Replaces what is in a text or number field.
    pub fn fill(&mut self, label: &str, text: &str) -> &mut Self {
        self.click(label).press(Modifiers::COMMAND, Key::A).enter(text)
    }

    pub fn pick(&mut self, label: &str, choice: &str) -> &mut Self {
        self.click(label).click(choice)
    }

    /// Keeps drawing until something that the file watcher brings has happened.
    pub fn wait_until(&mut self, happened: impl Fn(&Self) -> bool) -> &mut Self {
        let deadline = Instant::now() + Duration::from_secs(30);
        while !happened(self.play_for(0.0)) {
            assert!(Instant::now() < deadline, "the editor never noticed");
            std::thread::sleep(Duration::from_millis(30));
        }
        // It may have come in the very last frame, and a dialog spends its first finding its size and place.
        self.play_for(0.0)
    }
}
