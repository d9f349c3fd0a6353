//! How each transition stands, for one who asks why.

use super::{MachineProgram, MachineState};
use crate::logic::{Context, Decision, Forced, Host, Outcome, TransitionRequirement, Verdict};

impl MachineProgram {
    pub(super) fn decision<H: Host>(&self, active: usize, state: &MachineState, cx: &Context<H>) -> Decision {
        let leaving = self.transitions.iter().enumerate().filter(|(_, transition)| transition.leads_from(active));
        let verdicts = leaving.map(|(index, transition)| {
            let tests = transition
                .when
                .iter()
                .map(|test| test.read_in(cx))
                .map(|it| (it.holds, TransitionRequirement::Test(it)));
            let (lasted, least) = (cx.clock.seconds_since(state.entered_at), transition.min_time);
            let others = [
                transition.event.map(|event| (cx.thought.events.contains(&event), TransitionRequirement::Event(event))),
                transition
                    .body
                    .map(|wanted| (wanted.is_met_by(state.result), TransitionRequirement::Body(state.result))),
                (least > 0.0).then(|| {
                    (cx.clock.has_passed(least, state.entered_at), TransitionRequirement::Time(lasted, least))
                }),
                (transition.once && state.spent.contains(&index)).then_some((false, TransitionRequirement::Unspent)),
            ];
            let demands = tests.chain(others.into_iter().flatten()).map(|(is_met, demand)| (demand, is_met)).collect();
            Verdict { transition: transition.identity, to: self.states[transition.to].name.clone(), demands }
        });
        let outcome = match &cx.thought {
            thought if matches!(thought.forced, Some(Forced::State(_))) => Outcome::Forced,
            thought if thought.has_changed_state => Outcome::Preempted,
            thought if thought.uninterruptible_count > 0 => Outcome::Shielded,
            _ => Outcome::ByOrder,
        };
        Decision {
            machine: self.path.clone(),
            state: self.states[active].name.clone(),
            verdicts: verdicts.collect(),
            outcome,
        }
    }
}
