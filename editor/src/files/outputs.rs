//! The kinds of file that Prowl generates, and how to recognize an existing one.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use prowl_btcpp::xml::EXPORT_COMMENT;

/// The text chunk that marks a PNG file as a screenshot: its keyword and its text.
pub const PNG_MARK: (&str, &str) = ("Software", "Prowl");
/// Enough of a file's start to hold any of the marks.
const HEAD_SIZE: u64 = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputKind {
    NavMesh,
    NavMeshObj,
    Recording,
    Trace,
    JUnit,
    TreeXml,
    TreeSvg,
    Screenshot,
}

impl OutputKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::NavMesh | Self::NavMeshObj => "a navmesh",
            Self::Recording => "a recording",
            Self::Trace => "a trace",
            Self::JUnit => "a test report",
            Self::TreeXml | Self::TreeSvg => "an export",
            Self::Screenshot => "a screenshot",
        }
    }

    /// Whether writing this kind to `file` loses nobody's work: there is no such file, it is empty, or Prowl made it as
    /// this kind. That is told by its contents, since an artist's `.obj` and a baked one end alike.
    pub fn may_replace(self, file: &Path) -> bool {
        // What is not an ordinary file is never replaced, and the write says why.
        if !fs::metadata(file).is_ok_and(|metadata| metadata.is_file()) {
            return true;
        }
        let mut head = Vec::new();
        let read = File::open(file).and_then(|file| file.take(HEAD_SIZE).read_to_end(&mut head));
        read.is_ok() && (head.is_empty() || self.matches_head(&String::from_utf8_lossy(&head)))
    }

    fn matches_head(self, head: &str) -> bool {
        let is_export = head.lines().take(2).any(|line| line.contains(EXPORT_COMMENT));
        let second_line = head.lines().nth(1).unwrap_or_default();
        match self {
            Self::NavMesh => head.starts_with("PROWLNAV"),
            Self::NavMeshObj => head.starts_with("# A navmesh baked by Prowl."),
            Self::Recording => head.starts_with("PROWLREC"),
            Self::Trace => head.starts_with("{\"time\":") && head.contains(",\"agent\":"),
            Self::JUnit => second_line.starts_with("<testsuites tests="),
            Self::TreeXml => is_export && head.contains("<root "),
            Self::TreeSvg => is_export && head.contains("<svg "),
            Self::Screenshot => head.contains(&format!("tEXt{}\0{}", PNG_MARK.0, PNG_MARK.1)),
        }
    }
}
