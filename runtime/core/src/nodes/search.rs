//! The Search task.

use crate::logic::Registry;
use crate::sim::Sim;

pub(super) fn register(_: &mut Registry<Sim>) {}
