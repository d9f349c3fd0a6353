//! Records which requirements of each transition are met, for the debugger's Why.

use super::{MachineProgram, MachineState};
use crate::logic::{Context, Decision, Forced, Host, Outcome, TransitionRequirement, Verdict};

impl MachineProgram {
    pub(super) fn decision<H: Host>(&self, active: usize, state: &MachineState, cx: &Context<H>) -> Decision {
        let leaving = self.transitions.iter().enumerate().filter(|(_, transition)| transition.leads_from(active));
        let winner = self.transition_to_fire(active, state, cx);
        let verdicts = leaving.map(|(index, _)| {
            let mut verdict = self.verdict(index, state, cx);
            if let Some(winner) = winner
                && let Some(earlier) = self.transitions[winner].event
                && index < winner
                && verdict.requirements.iter().all(|(_, is_met)| *is_met)
            {
                verdict.requirements.push((TransitionRequirement::NoEarlierEvent(earlier), false));
            }
            verdict
        });
        let outcome = match &cx.tick_state {
            tick_state if matches!(tick_state.forced, Some(Forced::State(_))) => Outcome::Forced,
            tick_state if tick_state.has_changed_state => Outcome::Preempted,
            tick_state if tick_state.uninterruptible_count > 0 => Outcome::Uninterruptible,
            _ => Outcome::ByOrder,
        };
        Decision {
            machine: self.path.clone(),
            state: self.states[active].name.clone(),
            verdicts: verdicts.collect(),
            outcome,
        }
    }

    fn verdict<H: Host>(&self, index: usize, state: &MachineState, cx: &Context<H>) -> Verdict {
        let transition = &self.transitions[index];
        let mut requirements = Vec::new();
        for test in &transition.when {
            let reading = test.read_in(cx);
            let is_met = reading.holds;
            requirements.push((TransitionRequirement::Test(reading), is_met));
        }
        if let Some(event) = transition.event {
            requirements.push((TransitionRequirement::Event(event), cx.tick_state.events.first(event).is_some()));
        }
        if let Some(wanted) = transition.body {
            requirements.push((TransitionRequirement::Body(state.result), wanted.is_met_by(state.result)));
        }
        if transition.min_time > 0.0 {
            let time = TransitionRequirement::Time(cx.clock.seconds_since(state.entered_at), transition.min_time);
            requirements.push((time, cx.clock.has_passed(transition.min_time, state.entered_at)));
        }
        if transition.once && state.spent.contains(&index) {
            requirements.push((TransitionRequirement::NotYetFired, false));
        }
        Verdict { transition: transition.identity, to: self.states[transition.to].name.clone(), requirements }
    }
}
