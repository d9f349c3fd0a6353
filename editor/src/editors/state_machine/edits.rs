//! The edits that a machine's lists and its graph both make.

use prowl_core::brains::state_machine::{Machine, Source, State, Transition};
use prowl_core::logic::AssetPath;
use prowl_core::project::Asset;

use super::structure;
use crate::session::{Selection, Session};

impl Session {
    pub fn edit_machine<T>(
        &mut self,
        name: &str,
        file: &AssetPath,
        change: impl FnOnce(&mut Machine) -> T,
    ) -> Option<T> {
        let mut edited = self.docs.assets().machine(file)?.clone();
        let result = change(&mut edited);
        self.docs.set(name, file, Asset::Machine(edited));
        Some(result)
    }

    pub fn add_state(&mut self, file: &AssetPath) {
        let state = State { name: "State".to_owned(), ..State::default() };
        if let Some(index) = self.edit_machine("Add state", file, |edited| structure::add_state(edited, state)) {
            self.select(Selection::State(file.clone(), index));
        }
    }

    /// Between the states at these places. With no `from`, it leads from Any State.
    pub fn add_transition(&mut self, file: &AssetPath, from: Option<usize>, to: usize) -> Option<()> {
        let index = self.edit_machine("Add transition", file, |edited| {
            let name = |index: usize| Some(edited.states.get(index)?.name.clone());
            let from = from.map_or(Some(Source::Any), |from| Some(Source::States(vec![name(from)?])))?;
            edited.transitions.push(Transition { from, to: name(to)?, ..Transition::default() });
            Some(edited.transitions.len() - 1)
        })??;
        self.select(Selection::Transition(file.clone(), index));
        Some(())
    }

    /// From the selected state, or else the first, to the one after it.
    pub fn add_next_transition(&mut self, file: &AssetPath) -> Option<()> {
        let from = match &self.selection {
            Selection::State(path, index) if path == file => *index,
            _ => 0,
        };
        let to = (from + 1).checked_rem(self.docs.assets().machine(file)?.states.len())?;
        self.add_transition(file, Some(from), to)
    }
}
