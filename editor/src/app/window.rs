//! Runs the editor in a real window.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use eframe::egui::{self, ColorImage, Event, Ui, ViewportCommand};
use prowl_core::logic::{AssetPath, Severity};

use super::Editor;
use super::layout::Tab;
use crate::document::source::Source;
use crate::editors::level::edits::{ImportOptions, import_geometry};
use crate::files::outputs::PNG_MARK;
use crate::panels::Panel;
use crate::session::{Selection, SessionEvent};
use crate::viewport::Scene;
use crate::workers::bake::BakeGoal;
use crate::workers::simulation::Pacing;

/// Frames for the panels to find their sizes before a screenshot.
const SETTLING_FRAMES: u32 = 4;

const NO_WINDOW_ADVICE: &str = "The editor needs a display and OpenGL 3.3. On Debian or Ubuntu, install libgl1 libegl1 \
    libxcursor1 libxi6 libxkbcommon-x11-0; with no screen, also install xvfb and xauth and start Prowl with `xvfb-run`. \
    These commands work without: prowl new, check, bake, path, run, replay, why, test, score, import and export.";

/// How the editor starts.
pub struct Launch {
    pub source: Source,
    /// No project was asked for, so the start page shows, and unsaved edits to any project are offered back.
    pub has_no_project: bool,
    /// A mesh file to import as a new level, and bake.
    pub import: Option<PathBuf>,
    /// The name of the agent to select.
    pub agent: Option<String>,
    pub level: Option<AssetPath>,
    pub play: bool,
    pub size: [f32; 2],
    /// Where to save a picture of the window before exiting, and how many seconds to play first.
    pub screenshot: Option<(PathBuf, Option<f32>)>,
}

/// Returns when the window closes.
pub fn launch(launch: Launch) -> Result<(), String> {
    let options = eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default()
            .with_title("Prowl")
            .with_app_id("prowl")
            .with_icon(
                eframe::icon_data::from_png_bytes(include_bytes!("../../icon.png"))
                    .map_err(|error| error.to_string())?,
            )
            .with_inner_size(launch.size),
        // With no depth buffer the scene draws inside out, and more samples fail on Mesa's software renderer.
        depth_buffer: 24,
        multisampling: 4,
        ..eframe::NativeOptions::default()
    };
    // winit panics if a system library is missing. So a panic before the window opens is reported as a plain error.
    let is_up = Arc::new(AtomicBool::new(false));
    let usual_hook = panic::take_hook();
    let hook_is_up = is_up.clone();
    panic::set_hook(Box::new(move |info| {
        if hook_is_up.load(Ordering::Relaxed) {
            usual_hook(info);
        }
    }));

    let outcome = RefCell::new(Ok(()));
    let create = |context: &eframe::CreationContext| -> Result<Box<dyn eframe::App + '_>, _> {
        let scene = Scene::new(context.gl.clone().ok_or("there is no OpenGL context")?)?;
        is_up.store(true, Ordering::Relaxed);
        Ok(Box::new(Window::new(&context.egui_ctx, scene, launch, &outcome)?))
    };
    match panic::catch_unwind(AssertUnwindSafe(|| eframe::run_native("Prowl", options, Box::new(create)))) {
        Ok(Ok(())) => outcome.into_inner(),
        Ok(Err(error)) if is_up.load(Ordering::Relaxed) => Err(error.to_string()),
        Err(bug) if is_up.load(Ordering::Relaxed) => panic::resume_unwind(bug),
        _ => Err(format!("Prowl cannot open a window. {NO_WINDOW_ADVICE}")),
    }
}

struct Screenshot {
    file: PathBuf,
    /// Seconds still to be played.
    seconds: Option<f32>,
    frames: u32,
}

struct Window<'a> {
    editor: Editor,
    title: String,
    screenshot: Option<Screenshot>,
    outcome: &'a RefCell<Result<(), String>>,
}

impl<'a> Window<'a> {
    fn new(
        ctx: &egui::Context,
        scene: Scene,
        launch: Launch,
        outcome: &'a RefCell<Result<(), String>>,
    ) -> Result<Self, String> {
        let pacing = if launch.screenshot.is_some() { Pacing::Pumped } else { Pacing::RealTime };
        // A screenshot ignores the user's preferences, so that it is the same for everyone.
        let home =
            std::env::var_os("PROWL_HOME").map(PathBuf::from).or(dirs::data_local_dir().map(|data| data.join("prowl")));
        let home = if launch.screenshot.is_some() { None } else { home };
        let mut editor =
            Editor::new(ctx, &launch.source, pacing, home.as_deref()).map_err(|error| error.to_string())?;
        editor.viewport.set_scene(scene);
        for asset in launch.level.iter().chain(&launch.source.asset) {
            editor.open(asset);
        }
        if launch.has_no_project {
            editor.layout.open_tab(Tab::Start);
            editor.offer_recovery(true);
        }
        let entities = editor.session.entities();
        if let Some(index) = entities.iter().position(|entity| Some(&entity.name) == launch.agent.as_ref()) {
            if editor.ui_state.follows_agent
                && let Some(logic) = entities[index].logic()
            {
                editor.layout.close_documents();
                editor.layout.open(logic);
            }
            editor.session.select(Selection::Entity(index));
        } else if launch.agent.is_some() {
            editor.session.agent = launch.agent;
        }
        if let Some(file) = &launch.import {
            import_geometry(&mut editor.session, file, ImportOptions::default(), true)?;
            editor.session.request_bake(BakeGoal::Ready);
            editor.layout.focus(Panel::Navigation);
        }
        let screenshot = launch.screenshot.map(|(file, seconds)| Screenshot { file, seconds, frames: 0 });
        if launch.play || screenshot.as_ref().is_some_and(|screenshot| screenshot.seconds.is_some()) {
            editor.session.play(false);
        }
        Ok(Self { editor, title: String::new(), screenshot, outcome })
    }

    /// Advances the screenshot by one frame. Returns the result once it is finished.
    fn work_on_screenshot(&mut self, ctx: &egui::Context) -> Option<Result<(), String>> {
        let screenshot = self.screenshot.as_mut()?;
        self.editor.pump(screenshot.seconds.take().unwrap_or(0.0));
        for event in &self.editor.session.events {
            if let SessionEvent::PlayRefused(why) = event {
                return Some(Err(why.clone()));
            }
        }
        screenshot.frames += 1;
        if screenshot.frames == SETTLING_FRAMES {
            ctx.send_viewport_cmd(ViewportCommand::Screenshot(egui::UserData::default()));
        }
        ctx.request_repaint();
        let picture =
            |event: &Event| if let Event::Screenshot { image, .. } = event { Some(image.clone()) } else { None };
        let picture = ctx.input(|input| input.events.iter().find_map(picture))?;
        // A project with errors still gets its screenshot, but the caller also gets the first error.
        let error = self.editor.session.problems().into_iter().find(|finding| finding.severity == Severity::Error);
        let saved = save_png(&picture, &screenshot.file).map_err(|error| error.to_string());
        Some(saved.and(error.map_or(Ok(()), |error| Err(error.to_string()))))
    }
}

fn save_png(picture: &ColorImage, file: &std::path::Path) -> Result<(), Box<dyn std::error::Error>> {
    let opaque: Vec<u8> = picture.pixels.iter().flat_map(|pixel| [pixel.r(), pixel.g(), pixel.b()]).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, picture.width() as u32, picture.height() as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.add_text_chunk(PNG_MARK.0.to_owned(), PNG_MARK.1.to_owned())?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&opaque)?;
    writer.finish()?;
    Ok(crate::files::write_atomically(file, &bytes)?)
}

impl eframe::App for Window<'_> {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        if let Some(outcome) = self.work_on_screenshot(ui.ctx()) {
            self.outcome.replace(outcome).ok();
            self.screenshot = None;
            self.editor.may_close = true;
            ui.ctx().send_viewport_cmd(ViewportCommand::Close);
        }
        self.editor.ui(ui);

        let mark = if self.editor.session.docs.edited().is_empty() { "" } else { " (unsaved)" };
        let title = format!("{}{mark} - Prowl", self.editor.origin.name());
        if self.title != title {
            self.title.clone_from(&title);
            ui.ctx().send_viewport_cmd(ViewportCommand::Title(title));
        }
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        self.editor.viewport.release_scene();
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.extreme_bg_color.to_normalized_gamma_f32()
    }
}
