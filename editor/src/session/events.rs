//! What a session tells the window around it.

use prowl_debug::Trigger;

/// Something that happened once. The window takes these from the session's queue in each frame.
pub enum SessionEvent {
    /// A message to show over the window for a few seconds.
    Notice(String),
    /// The Search panel has a new query, and should come to the front.
    SearchStarted,
    /// The run has paused at a breakpoint with this trigger.
    BreakpointHit(Trigger),
    /// A run could not start, for this reason.
    PlayRefused(String),
}
