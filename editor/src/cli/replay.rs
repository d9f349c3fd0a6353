//! `prowl replay`.

use std::path::{Path, PathBuf};

use clap::Args;
use prowl_debug::Recording;
use serde_json::json;

use super::{Failure, Output, ThreadArgs, output};
use crate::document::recordings;
use crate::text::count;

/// Replay a recording, and check it against the states that it holds
#[derive(Args)]
pub(super) struct Replay {
    /// From `prowl run --record`, a failed scenario, or the editor
    #[arg(value_name = "FILE")]
    recording: PathBuf,
    #[command(flatten)]
    threads: ThreadArgs,
    #[command(flatten)]
    output: Output,
}

pub(super) fn open(file: &Path) -> Result<(Recording, bool), Failure> {
    let (recording, is_finished) = recordings::read(file)?;
    if !is_finished {
        output::message(format!("{}: {}", file.display(), recordings::CUT_OFF));
    }
    Ok((recording, is_finished))
}

impl Replay {
    pub fn run(self) -> Result<(), Failure> {
        self.threads.start()?;
        let (recording, is_finished) = open(&self.recording)?;
        let world = recording.verify().map_err(|error| format!("{}: {error}", self.recording.display()))?;
        let (ticks, hash) = (world.clock().tick, format!("{:016x}", world.hash()));
        self.output.print(&json!({ "ticks": ticks, "hash": hash, "finished": is_finished }), |_| {
            let bookmark = recording.bookmark.iter().map(|bookmark| format!("{}\n", bookmark.message));
            bookmark.chain([format!("{}, as recorded, hash {hash}", count(ticks as usize, "tick"))]).collect()
        })
    }
}
