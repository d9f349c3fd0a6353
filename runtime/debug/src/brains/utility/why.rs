//! Why a utility behaviour runs or does not. Its last scores say all, so nothing is run again.

use prowl_core::brains::utility::{Archetype, ArchetypeProgram, ArchetypeState, Consideration};
use prowl_core::logic::{Arg, AssetPath, Key};
use prowl_core::sim::Sim;

use crate::brains::inquiry::Inquiry;
use crate::reasons::words::{BOUNDLESS, for_quoting, number};
use crate::reasons::{Reason, causes};

impl Inquiry<'_> {
    pub(super) fn of_behavior(&self, file: &AssetPath) -> Option<String> {
        let (library, active) = (self.world().library(), Vec::from_iter(self.active_logic()));
        let archetypes = self.brain.runs_of::<Archetype, _>(library);
        let lists = archetypes
            .filter_map(|(logic, archetype, state)| Some((logic, archetype, state, archetype.place_of(file)?)));
        let (logic, archetype, state, place) = lists.min_by_key(|(logic, ..)| !active.contains(logic))?;
        let (name, own) = (&archetype.behaviors[place].0.name, &state.behaviors[place]);
        self.of_holder(logic, name).or_else(|| {
            Some(match own.activated_at.filter(|_| state.running == Some(place)) {
                Some(since) => self
                    .of_winner(archetype, state, place)
                    .after(&format!("{name} has run since {}", self.time(since + 1))),
                None => self.of_loser(archetype, state, place).after(&format!("{name} is not running")),
            })
        })
    }

    /// "“Value of hunger” is 0.3, which gives 0".
    fn of_consideration(&self, consideration: &Consideration, raw: f32) -> Reason {
        let declaration = self.world().logic.registry.declaration(&consideration.input.kind);
        let label = declaration.map_or(consideration.input.kind.clone(), |it| it.summarize(&consideration.input));
        let unit = declaration.map_or("", |it| &it.measure.0);
        let label = for_quoting(&label);
        let raw_text = match unit {
            _ if raw >= BOUNDLESS => "as great as can be, for there is none".to_owned(),
            "" | "°" => format!("{}{unit}", number(raw)),
            _ => format!("{} {unit}", number(raw)),
        };
        let keys = consideration
            .input
            .args
            .values()
            .filter_map(|arg| if let Arg::Key(key) = arg { self.world().view.names.find_key(key) } else { None });
        let clause = format!("“{label}” is {raw_text}, which gives {}", number(consideration.output(raw)));
        Reason { clause, causes: keys.flat_map(|key| causes::behind(key, self.agent)).collect() }
    }

    fn inputs<'s>(
        archetype: &'s ArchetypeProgram<Sim>,
        state: &'s ArchetypeState,
        place: usize,
    ) -> impl Iterator<Item = (&'s Consideration, f32)> {
        archetype.behaviors[place].0.definition.considerations.iter().zip(state.behaviors[place].inputs.iter().copied())
    }

    fn of_winner(&self, archetype: &ArchetypeProgram<Sim>, state: &ArchetypeState, place: usize) -> Reason {
        let (definition, utility) = (&archetype.behaviors[place].0.definition, state.behaviors[place].utility);
        let rank = |other: usize| (archetype.behaviors[other].0.definition.category, state.behaviors[other].utility);
        let rivals = (0..state.behaviors.len())
            .filter(|&other| other != place && rank(other).1 > 0.0 && !state.behaviors[other].cooling_down);
        let rival = rivals.reduce(|best, other| if rank(other) > rank(best) { other } else { best });
        let standing = match rival.map(|rival| (&archetype.behaviors[rival].0.name, rank(rival))) {
            _ if state.is_forced => "and was forced".to_owned(),
            None => "and nothing else can run".to_owned(),
            Some((name, (category, _))) if category < definition.category => format!("and {name} is only {category}"),
            Some((name, other)) if other <= rank(place) => format!("against {} for {name}", number(other.1)),
            Some((name, other)) => format!(
                "and holds on against {} for {name}, for {}",
                number(other.1),
                self.what_holds(archetype, state, place)
            ),
        };
        let inputs = Self::inputs(archetype, state, place).map(|(it, raw)| self.of_consideration(it, raw).clause + ".");
        Reason {
            clause: format!("it scores {} in {}, {standing}", number(utility), definition.category),
            causes: inputs.collect(),
        }
    }

    /// What keeps a running behaviour in spite of a better one.
    fn what_holds(&self, archetype: &ArchetypeProgram<Sim>, state: &ArchetypeState, running: usize) -> String {
        let behavior = &archetype.behaviors[running].0;
        match () {
            () if state.is_forced => format!("{} was forced", behavior.name),
            () if self.brain.blackboard.get_or(Key::BEHAVIOR_LOCK, false) => {
                format!("{} has set `behavior_lock`", behavior.name)
            }
            () if self.brain.thought().uninterruptible_count > 0 => {
                format!("{} runs an Uninterruptible node", behavior.name)
            }
            () => format!("{} has a commit of {}", behavior.name, number(behavior.definition.commit)),
        }
    }

    fn of_loser(&self, archetype: &ArchetypeProgram<Sim>, state: &ArchetypeState, place: usize) -> Reason {
        let ((behavior, scale), own) = (&archetype.behaviors[place], &state.behaviors[place]);
        let definition = &behavior.definition;
        let vetoes =
            Self::inputs(archetype, state, place).filter(|(it, raw)| it.output(*raw) == 0.0).map(|(it, raw)| {
                let mut reason = self.of_consideration(it, raw);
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
                causes: causes::of_perception(self.agent),
            };
        } else if own.utility == 0.0 {
            return Reason::new(format!(
                "it scores 0, with a weight of {} and a scale of {}",
                number(definition.weight),
                number(*scale)
            ));
        } else if let Some(ended) = own.deactivated_at.filter(|_| own.cooling_down) {
            let ago = number(self.world().clock().seconds_since(ended + 1));
            return Reason::new(format!("it ended {ago} s ago, and its cooldown is {} s", number(definition.cooldown)));
        }
        let score = number(own.utility);
        let Some(running) = state.running else {
            return Reason::new(format!("it scores {score}, and the choice waits for the next think"));
        };
        let (winner, utility) = (&archetype.behaviors[running].0, state.behaviors[running].utility);
        let (name, category) = (&winner.name, winner.definition.category);
        let weakest = Self::inputs(archetype, state, place).min_by(|a, b| a.0.output(a.1).total_cmp(&b.0.output(b.1)));
        let weakest =
            weakest.map(|(it, raw)| format!("Its weakest consideration: {}.", self.of_consideration(it, raw).clause));
        let (clause, cause) = if category > definition.category {
            (
                format!(
                    "it scores {score} in {}, and {name} runs in the higher category {category}",
                    definition.category
                ),
                None,
            )
        } else if category == definition.category && utility >= own.utility {
            (format!("it scores {score}, against {} for {name}", number(utility)), weakest)
        } else {
            (
                format!(
                    "it scores {score} against {} for {name}, but {}",
                    number(utility),
                    self.what_holds(archetype, state, running)
                ),
                None,
            )
        };
        Reason { clause, causes: Vec::from_iter(cause) }
    }
}
