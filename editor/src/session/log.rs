//! The lines that the Log panel shows.

use std::collections::VecDeque;

use prowl_core::sim::TraceEvent;
use prowl_core::trace::TraceLine;

/// Older lines scroll away.
const MAX_LOG_LINES: usize = 10_000;

/// Something that an agent or the editor did.
pub struct LogLine {
    /// Simulated seconds and the agent's name, for what an agent did.
    pub source: Option<(f64, String)>,
    pub text: String,
    pub is_warning: bool,
}

#[derive(Default)]
pub struct Log {
    lines: VecDeque<LogLine>,
}

impl Log {
    /// Oldest first.
    pub fn lines(&self) -> &VecDeque<LogLine> {
        &self.lines
    }

    pub fn note(&mut self, text: String) {
        self.push(LogLine { source: None, text, is_warning: false });
    }

    pub fn warn(&mut self, text: String) {
        self.push(LogLine { source: None, text, is_warning: true });
    }

    /// Adds something that an agent did.
    pub(super) fn add_trace_line(&mut self, line: TraceLine) {
        let is_warning = matches!(line.event, TraceEvent::Warning | TraceEvent::ScriptError | TraceEvent::PathFailed);
        self.push(LogLine { text: line.to_string(), source: Some((line.time, line.agent)), is_warning });
    }

    /// Replaces all that agents did, after a jump in time. The editor's own lines stay.
    pub(super) fn replace_trace_lines(&mut self, lines: Vec<TraceLine>) {
        self.lines.retain(|line| line.source.is_none());
        for line in lines {
            self.add_trace_line(line);
        }
    }

    fn push(&mut self, line: LogLine) {
        if self.lines.len() == MAX_LOG_LINES {
            self.lines.pop_front();
        }
        self.lines.push_back(line);
    }
}
