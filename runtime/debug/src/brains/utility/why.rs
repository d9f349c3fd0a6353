//! Why a utility behavior runs or does not. The last scores explain it, so nothing is replayed.

use prowl_core::brains::utility::{Archetype, ArchetypeProgram, ArchetypeState, Consideration};
use prowl_core::logic::{Arg, AssetPath, Key};
use prowl_core::sim::Sim;

use crate::brains::inquiry::Inquiry;
use crate::reasons::words::{NEAR_INFINITY, for_quoting, number};
use crate::reasons::{Reason, causes, movement};

impl Inquiry<'_> {
    pub(super) fn explain_behavior(&self, file: &AssetPath) -> Option<String> {
        let library = self.world().library();
        let active = Vec::from_iter(self.active_logic());
        let archetypes = self.brain.runs_of::<Archetype, _>(library);
        let listing = archetypes
            .filter_map(|(logic, archetype, state)| Some((logic, archetype, state, archetype.index_of(file)?)));
        let (logic, archetype, state, index) = listing.min_by_key(|(logic, ..)| !active.contains(logic))?;
        let name = &archetype.behaviors[index].0.name;
        if let Some(answer) = self.explain_inactive_parent(logic, name) {
            return Some(answer);
        }
        Some(match state.behaviors[index].activated_at {
            Some(since) if state.running == Some(index) => {
                let mut reason = self.why_running(archetype, state, index);
                reason.causes.extend(movement::of_delay(self.agent));
                reason.after(&format!("{name} has run since {}", self.time(since + 1)))
            }
            _ => self.why_not_running(archetype, state, index).after(&format!("{name} is not running")),
        })
    }

    /// "“Value of hunger” is 0.3, which gives 0".
    fn describe_consideration(&self, consideration: &Consideration, raw: f32) -> Reason {
        let declaration = self.world().logic.registry.declaration(&consideration.input.kind);
        let label = declaration.map_or(consideration.input.kind.clone(), |it| it.summarize(&consideration.input));
        let unit = declaration.map_or("", |it| &it.measure.0);
        let label = for_quoting(&label);
        let raw_text = match unit {
            _ if raw >= NEAR_INFINITY => "infinite, because there is none".to_owned(),
            "" | "°" => format!("{}{unit}", number(raw)),
            _ => format!("{} {unit}", number(raw)),
        };
        let keys = consideration
            .input
            .args
            .values()
            .filter_map(|arg| if let Arg::Key(key) = arg { self.world().view.names.find_key(key) } else { None });
        let clause = format!("“{label}” is {raw_text}, which gives {}", number(consideration.output(raw)));
        Reason { clause, causes: keys.flat_map(|key| causes::of_key(key, self.agent)).collect() }
    }

    fn inputs<'s>(
        archetype: &'s ArchetypeProgram<Sim>,
        state: &'s ArchetypeState,
        index: usize,
    ) -> impl Iterator<Item = (&'s Consideration, f32)> {
        archetype.behaviors[index].0.definition.considerations.iter().zip(state.behaviors[index].inputs.iter().copied())
    }

    fn why_running(&self, archetype: &ArchetypeProgram<Sim>, state: &ArchetypeState, index: usize) -> Reason {
        let definition = &archetype.behaviors[index].0.definition;
        let utility = state.behaviors[index].utility;
        let rank = |other: usize| (archetype.behaviors[other].0.definition.category, state.behaviors[other].utility);
        let rivals = (0..state.behaviors.len())
            .filter(|&other| other != index && rank(other).1 > 0.0 && !state.behaviors[other].cooling_down);
        let rival = rivals.reduce(|best, other| if rank(other) > rank(best) { other } else { best });
        let comparison = match rival.map(|rival| (&archetype.behaviors[rival].0.name, rank(rival))) {
            _ if state.is_forced => "and was forced".to_owned(),
            None => "and nothing else can run".to_owned(),
            Some((name, (category, _))) if category < definition.category => format!("and {name} is only {category}"),
            Some((name, other)) if other <= rank(index) => format!("against {} for {name}", number(other.1)),
            Some((name, other)) => format!(
                "and keeps running against {} for {name}, because {}",
                number(other.1),
                self.why_not_replaced(archetype, state, index)
            ),
        };
        let inputs =
            Self::inputs(archetype, state, index).map(|(it, raw)| self.describe_consideration(it, raw).clause + ".");
        Reason {
            clause: format!("it scores {} in {}, {comparison}", number(utility), definition.category),
            causes: inputs.collect(),
        }
    }

    /// What keeps a behavior running although another has a better score.
    fn why_not_replaced(&self, archetype: &ArchetypeProgram<Sim>, state: &ArchetypeState, running: usize) -> String {
        let behavior = &archetype.behaviors[running].0;
        if state.is_forced {
            format!("{} was forced", behavior.name)
        } else if self.brain.blackboard.get_or(Key::BEHAVIOR_LOCK, false) {
            format!("{} has set `behavior_lock`", behavior.name)
        } else if self.brain.tick_state().uninterruptible_count > 0 {
            format!("{} runs an Uninterruptible node", behavior.name)
        } else {
            format!("{} has a commit of {}", behavior.name, number(behavior.definition.commit))
        }
    }

    fn why_not_running(&self, archetype: &ArchetypeProgram<Sim>, state: &ArchetypeState, index: usize) -> Reason {
        let (behavior, scale) = &archetype.behaviors[index];
        let own = &state.behaviors[index];
        let definition = &behavior.definition;
        let vetoes =
            Self::inputs(archetype, state, index).filter(|(it, raw)| it.output(*raw) == 0.0).map(|(it, raw)| {
                let mut reason = self.describe_consideration(it, raw);
                let curve = if it.curve.is_some() { " and a curve" } else { "" };
                let label = reason.clause.split_inclusive('”').next().unwrap_or_default();
                let range = format!("{label} has a range of {} to {}{curve}.", number(it.min), number(it.max));
                reason.causes.insert(0, range);
                reason
            });
        if let Some(veto) = Reason::all(vetoes) {
            return Reason { clause: format!("{}, and any 0 is a veto", veto.clause), ..veto };
        } else if own.inputs.is_empty() && !definition.considerations.is_empty() {
            return Reason {
                clause: "it is scored against a target, and there is none".to_owned(),
                causes: crate::reasons::perception::of_perception(self.agent),
            };
        } else if own.utility == 0.0 {
            return Reason::new(format!(
                "it scores 0, with a weight of {} and a scale of {}",
                number(definition.weight),
                number(*scale)
            ));
        } else if own.cooling_down
            && let Some(ended) = own.deactivated_at
        {
            let ago = number(self.world().clock().seconds_since(ended + 1));
            return Reason::new(format!("it ended {ago} s ago, and its cooldown is {} s", number(definition.cooldown)));
        }
        let score = number(own.utility);
        let Some(running) = state.running else {
            return Reason::new(format!("it scores {score}, and the choice waits for the next think"));
        };
        let winner = &archetype.behaviors[running].0;
        let name = &winner.name;
        let category = winner.definition.category;
        let utility = state.behaviors[running].utility;
        if category > definition.category {
            return Reason::new(format!(
                "it scores {score} in {}, and {name} runs in the higher category {category}",
                definition.category
            ));
        }
        if category < definition.category || utility < own.utility {
            let kept_by = self.why_not_replaced(archetype, state, running);
            return Reason::new(format!("it scores {score} against {} for {name}, but {kept_by}", number(utility)));
        }
        let mut reason = Reason::new(format!("it scores {score}, against {} for {name}", number(utility)));
        let weakest = Self::inputs(archetype, state, index).min_by(|a, b| a.0.output(a.1).total_cmp(&b.0.output(b.1)));
        if let Some((consideration, raw)) = weakest {
            let description = self.describe_consideration(consideration, raw).clause;
            reason.causes.push(format!("Its weakest consideration: {description}."));
        }
        reason
    }
}
