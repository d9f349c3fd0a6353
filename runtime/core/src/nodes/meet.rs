//! Shared actions of two agents.

use crate::logic::Registry;
use crate::sim::Sim;

pub(super) fn register(_: &mut Registry<Sim>) {}
