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
    /// The text alone, if a Log node wrote this line.
    pub logged: Option<String>,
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

    /// The latest text that an agent's Log nodes wrote at or after a time.
    pub fn logged_since(&self, agent: &str, since: f64) -> Option<&str> {
        let of_agents = self.lines.iter().rev().filter_map(|line| Some((line.source.as_ref()?, line)));
        let mut recent = of_agents.take_while(|((time, _), _)| *time >= since);
        recent.find_map(|((_, name), line)| if name == agent { line.logged.as_deref() } else { None })
    }

    pub fn note(&mut self, text: String) {
        self.push(LogLine { source: None, text, is_warning: false, logged: None });
    }

    pub fn warn(&mut self, text: String) {
        self.push(LogLine { source: None, text, is_warning: true, logged: None });
    }

    /// Adds something that an agent did.
    pub(super) fn add_trace_line(&mut self, line: TraceLine) {
        let is_warning = matches!(line.event, TraceEvent::Warning | TraceEvent::ScriptError | TraceEvent::PathFailed);
        let logged = (line.event == TraceEvent::Log).then(|| line.name.clone());
        self.push(LogLine { text: line.to_string(), source: Some((line.time, line.agent)), is_warning, logged });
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
