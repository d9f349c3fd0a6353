//! Errors and warnings about a project's files.

use std::fmt;

use crate::logic::{AssetPath, FindingCode, Place, Problem, Severity};

/// An error or a warning about a project's files. It says where the problem is, what it is, and what to do.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[doc(alias = "Diagnostic", alias = "Lint", alias = "Problem")]
pub struct Finding {
    /// Whether it is an error or a warning.
    pub severity: Severity,
    /// The kind of problem.
    pub code: FindingCode,
    /// The file that has the problem.
    pub file: AssetPath,
    /// The node, state or value that has the problem. Empty for the file as a whole.
    pub place: Place,
    /// The line in the file, from 1.
    pub line: Option<usize>,
    /// The column in that line, from 1.
    pub column: Option<usize>,
    /// The cause, and what to do.
    pub message: String,
}

impl Finding {
    /// The same finding, as a warning.
    #[doc(hidden)]
    pub fn into_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    /// An error about a whole file, with the code [`FindingCode::Other`].
    pub fn error(file: &AssetPath, message: impl fmt::Display) -> Self {
        Problem {
            severity: Severity::Error,
            code: FindingCode::Other,
            file: file.clone(),
            place: Place::new(),
            message: message.to_string(),
        }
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
        Self::error(file, error.message).with_code(FindingCode::InvalidMesh).on_line(error.line)
    }

    /// The same finding with another code.
    pub fn with_code(self, code: FindingCode) -> Self {
        Self { code, ..self }
    }

    /// The same finding on a line of its file.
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
    fn from(Problem { severity, code, file, place, message }: Problem) -> Self {
        Self { severity, code, file, place, line: None, column: None, message }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.location(), self.message)
    }
}

/// The errors that prevented something from loading. There is at least one.
#[derive(Clone, PartialEq, thiserror::Error)]
pub struct ProjectError(Vec<Finding>);

/// The same as `Display`, because this is what `unwrap` and a `main` that fails will print.
impl fmt::Debug for ProjectError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl ProjectError {
    /// The errors.
    pub fn findings(&self) -> &[Finding] {
        &self.0
    }

    /// `Ok` if there are no errors.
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
