//! `prowl replay`.

use std::path::{Path, PathBuf};

use clap::Args;
use prowl_debug::Recording;
use serde_json::json;

use super::{Failure, Output, ThreadArgs, output};
use crate::document::recordings;
use crate::text::count;

/// Replay a recording, and check that it reproduces the recorded states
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
    if recording.has_other_rules() {
        output::message(format!("{}: {}", file.display(), recordings::OTHER_RULES));
    }
    Ok((recording, is_finished))
}

impl Replay {
    pub fn run(self) -> Result<(), Failure> {
        self.threads.start()?;
        let (recording, is_finished) = open(&self.recording)?;
        let is_verified = !recording.has_other_rules();
        let hash = if is_verified { recording.verify().map(|world| world.hash()) } else { recording.stored_hash() };
        let hash = format!("{:016x}", hash.map_err(|error| format!("{}: {error}", self.recording.display()))?);
        let ticks = *recording.ticks().end();
        let fields = json!({ "ticks": ticks, "hash": hash, "finished": is_finished, "verified": is_verified });
        self.output.print(&fields, |_| {
            let bookmark = recording.bookmark.iter().map(|bookmark| format!("{}\n", bookmark.message));
            let result = if is_verified { "as recorded, hash" } else { "not verified, stored hash" };
            bookmark.chain([format!("{}, {result} {hash}", count(ticks as usize, "tick"))]).collect()
        })
    }
}
