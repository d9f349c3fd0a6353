//! Script functions for searching together.

use super::Function;

pub(super) const SEARCHING: &[Function] = &[];
