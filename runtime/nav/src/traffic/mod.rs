//! Who goes first where there is room for one. Local avoidance cannot decide that, so two rules stand above it.
//!
//! 1. **Turns.** Each agent finds the next [bottleneck](bottleneck) on its own path, and asks for a [turn](turns) in
//!    it. A bottleneck is used in one direction at a time, and those who go the same way enter it one by one.
//! 2. **Lanes.** An agent that has the turn, or that is blocked, announces the [lane](lanes) that it is about to
//!    walk. Idle and waiting agents step off it. Of two that block each other, the one that set out later does.
//!
//! Nothing is stored in the navmesh, so a change to one tile costs nothing here. All that lasts from one frame to the
//! next is stored in the agents, so a saved game needs no more than them.

mod bottleneck;
mod lanes;
mod path_cursor;
mod turns;

pub(crate) use bottleneck::{Bottleneck, Gate, LANE_WIDTH, Lanes, Survey};
pub(crate) use lanes::{Lane, LaneIndex, LanePoint, Rank};
pub(crate) use path_cursor::{CursorMove, PathCursor};
pub(crate) use turns::{Claim, LinkUse, Request, Turns, Verdict};
