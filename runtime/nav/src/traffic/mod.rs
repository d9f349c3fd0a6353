//! Who goes first where there is room for one. Local avoidance cannot decide that, so three rules stand above it.
//!
//! 1. **Turns.** Each agent finds the next [bottleneck] on its own path, and asks for a [turn](turns) in
//!    it. A bottleneck is used in one direction at a time, and those who go the same way enter it one by one.
//! 2. **Lanes.** An agent that has the turn, or that is blocked, announces the [lane](lanes) that it is about to
//!    walk. Idle and waiting agents step off it. Of two that block each other, the one that set out later does.
//! 3. **Keeping right.** Where there is room for two lanes, agents that meet keep right. That needs no shared state, so
//!    it is all in the agent.
//!
//! Nothing is stored in the navmesh, so a change to one tile costs nothing here. All that lasts from one frame to the
//! next is stored in the agents, so a saved game needs no more than them.

mod bottleneck;
mod lanes;
mod lookout;
mod open_place;
mod path_cursor;
mod request;
mod survey;
mod turns;

pub(crate) use bottleneck::{Bottleneck, Gate, LANE_WIDTH, Onward, Width};
pub(crate) use lanes::{Lane, LaneIndex, LanePoint, Rank};
pub(crate) use lookout::{CLEAR_OF_GATE, Lookout, Stretch};
pub(crate) use open_place::OpenPlaceSearch;
pub(crate) use path_cursor::{CursorMove, PathCursor};
pub(crate) use request::{Claim, LinkPlace, LinkUse, Refusal, RefusalReason, Request, Verdict};
use survey::Survey;
pub(crate) use turns::Turns;
