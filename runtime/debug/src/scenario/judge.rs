//! Holds a run to one expectation.

use std::ops::RangeInclusive;

use prowl_core::logic::Clock;
use prowl_core::project::{Expectation, Fact, Rule};
use prowl_core::world::{EntityRef, World};

use super::actions::named;
use super::facts;
use crate::{Bookmark, seconds};

/// A failure says what is so of no more agents than this.
const MOST_TOLD: usize = 4;

pub(super) struct ExpectationChecker<'a> {
    expectation: &'a Expectation,
    /// The ticks that count, as the clock has them after a step.
    ticks: RangeInclusive<u64>,
    /// For each fact that has held in its turn, when it did.
    met_at: Vec<u64>,
}

impl<'a> ExpectationChecker<'a> {
    pub fn new(expectation: &'a Expectation, clock: Clock, end: u64) -> Self {
        let first = clock.ticks_in(expectation.after).clamp(1, end);
        let last = expectation.within.map_or(end, |within| clock.ticks_in(expectation.after + within));
        Self { expectation, ticks: first..=last.clamp(first, end), met_at: Vec::new() }
    }

    /// Gives a failure as soon as there is one.
    pub fn after_step(&mut self, world: &World) -> Option<Bookmark> {
        let (tick, facts) = (world.clock().tick, &self.expectation.that);
        if !self.ticks.contains(&tick) || self.met_at.len() == facts.len() {
            return None;
        }
        let is_last = tick == *self.ticks.end();
        match self.expectation.rule {
            Rule::Never => {
                facts.iter().all(|fact| facts::holds(fact, world)).then(|| self.fail(&facts[0], true, world))
            }
            Rule::Always => {
                let is_broken = |fact: &&Fact| {
                    !facts::holds(fact, world) || named(world, fact.who()).any(|it| !facts::holds_of(fact, it))
                };
                facts.iter().find(is_broken).map(|fact| self.fail(fact, false, world))
            }
            Rule::Eventually => match facts.iter().find(|fact| !facts::holds(fact, world)) {
                Some(unmet) => is_last.then(|| self.fail(unmet, false, world)),
                None => {
                    self.met_at = vec![tick; facts.len()];
                    None
                }
            },
            Rule::InOrder => {
                let met = facts[self.met_at.len()..].iter().take_while(|fact| facts::holds(fact, world));
                self.met_at.extend(met.map(|_| tick));
                facts.get(self.met_at.len()).filter(|_| is_last).map(|unmet| self.fail(unmet, false, world))
            }
        }
    }

    /// It is the fault of those of whom `fact` has this `truth`.
    fn fail(&self, fact: &Fact, truth: bool, world: &World) -> Bookmark {
        let (tick, assets) = (world.clock().tick, &world.assets);
        let culprits =
            Vec::from_iter(named(world, fact.who()).filter(|&it| facts::holds_of(fact, it) == truth).take(MOST_TOLD));
        let instead = match Vec::from_iter(culprits.iter().map(|&agent| facts::state_of(fact, agent))) {
            told if !told.is_empty() => told.join(", "),
            _ if truth => fact.describe(assets),
            _ => format!("nobody named `{}` is in the world", fact.who()),
        };
        let so_far = self.met_at.last().map(|&met| {
            let (last, next) = (self.expectation.that[self.met_at.len() - 1].describe(assets), fact.describe(assets));
            format!(" It got as far as “{last}” at {}, and “{next}” never followed.", seconds(met - 1, world))
        });
        let expected = self.expectation.describe(assets);
        // What has just changed is timed as in the log, by the start of its step.
        let is_news = matches!(self.expectation.rule, Rule::Never | Rule::Always)
            && (tick > *self.ticks.start() || self.expectation.after == 0.0);
        let message = format!(
            "Expected that {expected}.{} Instead, at {}, {instead}.",
            so_far.unwrap_or_default(),
            seconds(tick - u64::from(is_news), world)
        );
        Bookmark { tick, agent: culprits.first().copied().map(EntityRef::id), message }
    }
}
