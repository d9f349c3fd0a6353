//! Where `prowl run --trace FILE` writes.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use prowl_base::files::DraftFile;

pub(super) enum TraceFile {
    /// A regular file. It replaces any old file only when the run has ended.
    Regular(BufWriter<DraftFile>),
    /// A pipe, or a device such as `/dev/stderr`. It cannot be replaced, so it is written directly.
    Stream(BufWriter<File>),
}

impl TraceFile {
    pub fn is_stream(path: &Path) -> bool {
        let is_descriptor = path.parent().is_some_and(|folder| folder == "/dev" || folder == "/dev/fd");
        path.metadata().is_ok_and(|metadata| !metadata.is_dir() && (is_descriptor || !metadata.is_file()))
    }

    pub fn create(path: &Path) -> io::Result<Self> {
        Ok(if Self::is_stream(path) {
            Self::Stream(BufWriter::new(File::options().append(true).open(path)?))
        } else {
            Self::Regular(BufWriter::new(DraftFile::create(path)?))
        })
    }

    pub fn write_line(&mut self, line: &str) -> io::Result<()> {
        match self {
            Self::Regular(file) => writeln!(file, "{line}"),
            Self::Stream(file) => writeln!(file, "{line}"),
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Regular(file) => file.into_inner()?.commit(),
            Self::Stream(mut file) => file.flush(),
        }
    }
}
