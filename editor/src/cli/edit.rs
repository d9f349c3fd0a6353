//! `prowl` with no subcommand.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use prowl_core::Project;
use prowl_core::logic::{AssetKind, AssetPath, Registry};
use prowl_nav::HeightmapFormat;
use prowl_samples::Sample;

use super::{Failure, Force, linked_meshes, sample_parser, seconds};
use crate::app::{Launch, launch};
use crate::document::source::Source;
use crate::editors::level::edits::is_geometry_file;
use crate::files::external_files::{external_path, external_storage};
use crate::files::outputs::OutputKind;

#[derive(Args)]
pub(super) struct Edit {
    /// A project's folder, a file in it, a recording, or a mesh to add to the guard sample as a level [default: the
    /// start page and the guard sample]
    #[arg(value_name = "PROJECT or FILE")]
    path: Option<PathBuf>,
    /// A built-in sample, instead of a project
    #[arg(long, value_name = "NAME", value_parser = sample_parser(), ignore_case = true, conflicts_with = "path")]
    sample: Option<&'static Sample>,
    /// An asset to show, by its path in the project or its name
    #[arg(long, value_name = "ASSET")]
    open: Option<String>,
    /// Start playing immediately
    #[arg(long)]
    play: bool,
    #[command(flatten)]
    window: WindowArgs,
}

#[derive(Args)]
pub(super) struct WindowArgs {
    /// The agent to select
    #[arg(long, value_name = "AGENT")]
    pub select: Option<String>,
    /// The window's size
    #[arg(long, value_name = "WxH", value_parser = size, default_value = "1600x900")]
    size: [f32; 2],
    /// Save a screenshot of the window, and exit
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    /// Play to this time before the screenshot
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "screenshot")]
    at: Option<f32>,
    #[command(flatten)]
    force: Force,
}

impl WindowArgs {
    /// Fails if the screenshot would overwrite a file that Prowl did not write.
    pub fn check_screenshot(&self, inputs: impl IntoIterator<Item = PathBuf>) -> Result<(), Failure> {
        match &self.screenshot {
            Some(file) => self.force.outputs(inputs).claim(file, OutputKind::Screenshot),
            None => Ok(()),
        }
    }

    pub fn launch(self, source: Source) -> Launch {
        let size = self.size;
        let screenshot = self.screenshot.map(|file| (file, self.at));
        Launch { source, has_no_project: false, import: None, agent: None, level: None, play: false, size, screenshot }
    }
}

fn size(text: &str) -> Result<[f32; 2], &'static str> {
    let side = |text: &str| text.parse::<u16>().ok().filter(|points| (200..=8192).contains(points));
    if let Some((width, height)) = text.split_once(['x', 'X'])
        && let Some(width) = side(width)
        && let Some(height) = side(height)
    {
        return Ok([width.into(), height.into()]);
    }
    Err("give a width and a height from 200 to 8192, such as 1280x720")
}

impl Edit {
    pub fn run(self) -> Result<(), Failure> {
        let has_no_project =
            self.path.is_none() && self.sample.is_none() && self.open.is_none() && self.window.select.is_none();
        let import = self.path.clone().filter(|path| path.is_file() && is_geometry_file(path));
        let mut source = match &self.path {
            Some(path) if import.is_none() => {
                Source::at(path).or_else(|error| Source::of_recording(path).map_err(|_| error))?
            }
            _ => Source::sample(self.sample.unwrap_or(&prowl_samples::GUARD)),
        };
        // Check the names first, so that a mistake is reported before a window opens.
        let project = Project::open(source.storage.clone(), Arc::new(Registry::standard()))?;
        self.window.check_screenshot(linked_meshes(&project).chain(import.clone()))?;
        if let Some(file) = &import {
            if HeightmapFormat::of(file).is_some() {
                external_storage().read_heightmap(&external_path(file), None)?;
            } else {
                external_storage().read_mesh(&external_path(file))?;
            }
        }
        let named = self.open.as_deref().map(|name| find_asset(&project, name)).transpose()?;
        let (levels, documents): (Vec<_>, Vec<_>) =
            source.asset.into_iter().chain(named).partition(|path| path.kind() == Some(AssetKind::Level));
        let level = levels.into_iter().next_back();
        source.asset = documents.into_iter().next_back();
        let agent = self.window.select.as_deref().map(|name| find_agent(&project, level.as_ref(), name)).transpose()?;
        Ok(launch(Launch { has_no_project, import, agent, level, play: self.play, ..self.window.launch(source) })?)
    }
}

fn find_asset(project: &Project, name: &str) -> Result<AssetPath, String> {
    let wanted = AssetPath::new(name);
    let paths = || project.assets().paths();
    if paths().any(|path| *path == wanted) {
        return Ok(wanted);
    }
    let has_name = |path: &&AssetPath| {
        let file = path.as_str().rsplit('/').next().unwrap_or_default();
        [path.stem(), path.name(), file].iter().any(|known| known.eq_ignore_ascii_case(wanted.as_str()))
    };
    let list = |paths: Vec<&AssetPath>| paths.iter().take(20).map(|path| path.as_str()).collect::<Vec<_>>().join(", ");
    let matching: Vec<_> = paths().filter(has_name).collect();
    match matching[..] {
        [only] => Ok(only.clone()),
        [] => Err(format!("The project has no asset `{name}`. It has: {}.", list(paths().collect()))),
        ref several => Err(format!("`{name}` could be any of {}. Give the full path.", list(several.to_vec()))),
    }
}

fn find_agent(project: &Project, level: Option<&AssetPath>, name: &str) -> Result<String, Failure> {
    let level = project.find_level(level.map(AssetPath::as_str))?;
    let entities = &project.require_geometry(&level)?.entities;
    let names: Vec<&str> = entities.iter().map(|entity| entity.name.as_str()).collect();
    // An agent that spawns later is named after its prefab, with a number.
    let is_numbered = name.rsplit_once(' ').is_some_and(|(_, number)| number.parse::<u32>().is_ok());
    let may_spawn = is_numbered && entities.iter().any(|it| project.assets().resolve_entity(it).spawner.is_some());
    let found =
        names.iter().find(|known| **known == name).or(names.iter().find(|known| known.eq_ignore_ascii_case(name)));
    match found {
        Some(known) => Ok((*known).to_owned()),
        None if may_spawn => Ok(name.to_owned()),
        None => {
            Err(format!("{level} has no agent `{name}`. It has: {}.", names[..names.len().min(20)].join(", ")).into())
        }
    }
}
