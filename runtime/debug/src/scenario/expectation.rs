//! Checks one expectation against a run, tick by tick.

use std::ops::RangeInclusive;

use prowl_core::logic::Clock;
use prowl_core::project::{Expectation, Fact, Rule};
use prowl_core::world::{EntityRef, World};

use super::facts;
use crate::{Bookmark, seconds};

/// A failure message describes at most this many agents.
const MAX_DESCRIBED: usize = 4;

pub(super) struct ExpectationChecker<'a> {
    expectation: &'a Expectation,
    /// The ticks to check, as the clock shows them after a step.
    ticks: RangeInclusive<u64>,
    /// The tick on which each fact was met, for those that have been met so far.
    met_at: Vec<u64>,
}

impl<'a> ExpectationChecker<'a> {
    pub fn new(expectation: &'a Expectation, clock: Clock, end: u64) -> Self {
        let first = clock.ticks_in(expectation.after).clamp(1, end);
        let last = expectation.within.map_or(end, |within| clock.ticks_in(expectation.after + within));
        Self { expectation, ticks: first..=last.clamp(first, end), met_at: Vec::new() }
    }

    /// Returns the failure on the first tick on which it is certain.
    pub fn after_step(&mut self, world: &World) -> Option<Bookmark> {
        let tick = world.clock().tick;
        let facts = &self.expectation.that;
        if !self.ticks.contains(&tick) || self.met_at.len() == facts.len() {
            return None;
        }
        let is_last = tick == *self.ticks.end();
        match self.expectation.rule {
            Rule::Never => {
                let all_hold = facts.iter().all(|fact| facts::holds(fact, world));
                if all_hold { Some(self.fail(&facts[0], true, world)) } else { None }
            }
            Rule::Always => {
                facts.iter().find(|fact| !facts::holds_for_all(fact, world)).map(|fact| self.fail(fact, false, world))
            }
            Rule::Eventually => match facts.iter().find(|fact| !facts::holds(fact, world)) {
                Some(unmet) if is_last => Some(self.fail(unmet, false, world)),
                Some(_) => None,
                None => {
                    self.met_at = vec![tick; facts.len()];
                    None
                }
            },
            Rule::InOrder => {
                let met = facts[self.met_at.len()..].iter().take_while(|fact| facts::holds(fact, world));
                self.met_at.extend(met.map(|_| tick));
                let unmet = facts.get(self.met_at.len())?;
                if is_last { Some(self.fail(unmet, false, world)) } else { None }
            }
        }
    }

    /// Builds the failure. It blames the entities for which `fact` evaluates to `truth`.
    fn fail(&self, fact: &Fact, truth: bool, world: &World) -> Bookmark {
        let tick = world.clock().tick;
        let assets = &world.assets;
        let culprits = Vec::from_iter(
            facts::entities_of(fact, world).filter(|&it| facts::holds_for(fact, it) == truth).take(MAX_DESCRIBED),
        );
        let instead = match Vec::from_iter(culprits.iter().map(|&agent| facts::describe_actual(fact, agent))) {
            actual if !actual.is_empty() => actual.join(", "),
            _ => facts::describe_without_entity(fact, truth, world),
        };
        let so_far = self.met_at.last().map(|&met| {
            let last = self.expectation.that[self.met_at.len() - 1].describe(assets);
            let next = fact.describe(assets);
            format!(" It got as far as “{last}” at {}, and “{next}” never followed.", seconds(met - 1, world))
        });
        let expected = self.expectation.describe(assets);
        // The log dates a change by the start of its step, so do the same for a fact that has just changed.
        let has_just_changed = matches!(self.expectation.rule, Rule::Never | Rule::Always)
            && (tick > *self.ticks.start() || self.expectation.after == 0.0);
        let message = format!(
            "Expected that {expected}.{} Instead, at {}, {instead}.",
            so_far.unwrap_or_default(),
            seconds(tick - u64::from(has_just_changed), world)
        );
        Bookmark { tick, agent: culprits.first().copied().map(EntityRef::id), message }
    }
}
