//! Script functions for doors.

use super::Function;

pub(super) const DOORS: &[Function] = &[];
