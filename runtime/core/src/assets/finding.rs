//! Errors and warnings about a project's files.

use std::fmt;

use crate::logic::{AssetPath, Place, Problem, Severity};

/// One thing that is wrong: where, what, and what to do.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub struct Finding {
    /// How bad it is.
    pub severity: Severity,
    /// The file that it is in.
    pub file: AssetPath,
    /// The node, state or value that it is about. Empty for the file as a whole.
    pub place: Place,
    /// The line in the file, from 1.
    pub line: Option<usize>,
    /// The column in that line, from 1.
    pub column: Option<usize>,
    /// The cause, and what to do.
    pub message: String,
}

impl Finding {
    /// An error about a whole file.
    pub fn error(file: &AssetPath, message: impl fmt::Display) -> Self {
        Problem { severity: Severity::Error, file: file.clone(), place: Place::new(), message: message.to_string() }
            .into()
    }

    /// A warning about a whole file.
    #[doc(hidden)]
    pub fn warning(file: &AssetPath, message: impl fmt::Display) -> Self {
        Self { severity: Severity::Warning, ..Self::error(file, message) }
    }

    /// An error in a mesh file.
    #[doc(hidden)]
    pub fn in_mesh(file: &AssetPath, error: prowl_nav::MeshError) -> Self {
        Self::error(file, error.message).on_line(error.line)
    }

    /// The same, placed on a line of its file.
    #[doc(hidden)]
    pub fn on_line(self, line: Option<usize>) -> Self {
        Self { line, ..self }
    }

    /// The file, with the line and the column where they are known: `chase.tree.ron:14:9`.
    pub fn location(&self) -> String {
        self.line.iter().chain(&self.column).fold(self.file.to_string(), |text, number| format!("{text}:{number}"))
    }
}

#[doc(hidden)]
impl From<Problem> for Finding {
    fn from(Problem { severity, file, place, message }: Problem) -> Self {
        Self { severity, file, place, line: None, column: None, message }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.location(), self.message)
    }
}

/// The errors that kept something from loading. There is at least one.
#[derive(Clone, PartialEq, thiserror::Error)]
pub struct ProjectError(Vec<Finding>);

/// The same as its text, for this is what `unwrap` and a `main` that fails will print.
impl fmt::Debug for ProjectError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl ProjectError {
    /// Each error.
    pub fn findings(&self) -> &[Finding] {
        &self.0
    }

    #[doc(hidden)]
    pub fn unless_empty<'a>(errors: impl Iterator<Item = &'a Finding>) -> Result<(), Self> {
        let errors: Vec<Finding> = errors.cloned().collect();
        if errors.is_empty() { Ok(()) } else { Err(Self(errors)) }
    }
}

impl From<Finding> for ProjectError {
    fn from(finding: Finding) -> Self {
        Self(vec![finding])
    }
}

impl fmt::Display for ProjectError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.iter().map(Finding::to_string).collect::<Vec<_>>().join("\n"))
    }
}
