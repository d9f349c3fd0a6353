//! Drives the editor as a user does: by finding widgets by their labels, and clicking and typing.

use std::path::Path;
use std::time::{Duration, Instant};

use eframe::egui::accesskit::Role;
use eframe::egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Vec2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{By, NodeT, Queryable, by};
use prowl_editor::{Editor, Pacing};
use prowl_runtime::logic::AssetPath;
use prowl_runtime::project::{Assets, Storage};

pub struct Driver {
    harness: Harness<'static, Option<Editor>>,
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

impl Driver {
    pub fn open(folder: &Path) -> Self {
        Self::on(Storage::folder(folder))
    }

    pub fn on(storage: Storage) -> Self {
        let frame = move |ui: &mut eframe::egui::Ui, editor: &mut Option<Editor>| match editor {
            Some(editor) => editor.ui(ui),
            None => *editor = Some(Editor::new(ui.ctx(), storage.clone(), Pacing::Pumped).unwrap()),
        };
        let mut driver = Self {
            harness: Harness::builder().with_size(vec2(1600.0, 1100.0)).with_step_dt(0.25).build_ui_state(frame, None),
        };
        driver.play_for(0.0);
        driver
    }

    pub fn assets(&self) -> &Assets {
        self.harness.state().as_ref().unwrap().assets()
    }

    /// Waits for any bake, lets a playing level run on, and draws the result.
    pub fn play_for(&mut self, seconds: f32) -> &mut Self {
        self.harness.run_steps(2);
        self.harness.state_mut().as_mut().unwrap().pump(seconds);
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

    pub fn hold(&mut self, key: Key, seconds: f32) -> &mut Self {
        self.harness.key_down(key);
        self.play_for(seconds).harness.key_up(key);
        self.play_for(0.0)
    }

    /// Types into whatever has the focus, a letter at a time, and presses Enter.
    pub fn enter(&mut self, text: &str) -> &mut Self {
        text.chars().for_each(|letter| self.harness.event(Event::Text(letter.to_string())));
        self.press(Modifiers::NONE, Key::Enter)
    }

    /// Replaces the text of the script that is open.
    pub fn write_script(&mut self, text: &str) -> &mut Self {
        self.click("Script text").press(Modifiers::COMMAND, Key::A).harness.event(Event::Paste(text.to_owned()));
        self.play_for(0.0)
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
