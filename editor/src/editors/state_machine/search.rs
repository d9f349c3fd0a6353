//! The parts of a state machine, as search and rename see them.

use prowl_core::brains::state_machine::{Source, State, Transition};
use prowl_core::logic::{AssetPath, Registry};
use prowl_core::sim::Sim;

use crate::session::names::{VisitName, in_call, in_condition, in_map};
use crate::session::{AssetPart, NameKind};

/// The name of the state that a machine starts in.
pub struct StartState<'a>(pub &'a mut String);

impl AssetPart for StartState<'_> {
    fn summary(&self, _: &AssetPath, _: &Registry<Sim>) -> String {
        format!("Starts in {}", self.0)
    }

    fn search_text(&self, _: &Registry<Sim>) -> Result<String, ron::Error> {
        Ok(String::new())
    }

    fn for_each_name(&mut self, _: &Registry<Sim>, visit: VisitName) {
        visit(NameKind::State, self.0);
    }
}

impl AssetPart for State {
    fn summary(&self, _: &AssetPath, _: &Registry<Sim>) -> String {
        format!("State {}", self.name)
    }

    fn search_text(&self, _: &Registry<Sim>) -> Result<String, ron::Error> {
        ron::to_string(self)
    }

    fn for_each_name(&mut self, registry: &Registry<Sim>, visit: VisitName) {
        visit(NameKind::State, &mut self.name);
        for task in &mut self.tasks {
            in_call(task, registry, visit);
        }
        in_map(&mut self.on_enter, visit);
        in_map(&mut self.on_exit, visit);
        if let Some(key) = &mut self.result_key {
            visit(NameKind::Key, key);
        }
    }

    fn refers_to(&self, asset: &AssetPath) -> bool {
        self.body.as_ref() == Some(asset)
            || self.tasks.iter().flat_map(|task| task.references()).any(|used| used == *asset)
    }
}

impl AssetPart for Transition {
    fn summary(&self, _: &AssetPath, _: &Registry<Sim>) -> String {
        format!("{} → {} {}", self.from, self.to, self.trigger())
    }

    fn search_text(&self, _: &Registry<Sim>) -> Result<String, ron::Error> {
        Ok(String::new())
    }

    fn for_each_name(&mut self, registry: &Registry<Sim>, visit: VisitName) {
        if let Source::States(sources) = &mut self.from {
            for source in sources {
                visit(NameKind::State, source);
            }
        }
        visit(NameKind::State, &mut self.to);
        for condition in &mut self.when {
            in_condition(condition, registry, visit);
        }
        if let Some(event) = &mut self.event {
            visit(NameKind::Event, event);
        }
    }
}
