//! What every kind of asset needs while it is compiled: names, other assets, and somewhere to report faults.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use prowl_base::hash::ByName;

use super::{AssetKind, AssetPath, Call, EventId, Key, KeyDeclaration, LogicId, Names, Value, ValueType, did_you_mean};

/// How deeply nodes, and assets within assets, may nest.
pub const MAX_NESTING: usize = 256;
/// How many nodes a tree may have, with its subtrees.
pub const MAX_NODES: usize = 1_000_000;

/// How bad a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The asset cannot run.
    Error,
    /// It runs, but probably not as meant.
    Warning,
}

/// One step into an asset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Into a field, named as the file has it.
    Field(&'static str),
    /// Into an item of a list.
    Item(usize),
}

/// The way from the top of an asset to a node, a state or a value.
pub type Place = Vec<Step>;

#[derive(Clone, Debug)]
pub struct Problem {
    pub severity: Severity,
    pub file: AssetPath,
    pub place: Place,
    pub message: String,
}

/// One place that needs a key, an event or a script function to be there.
#[derive(Clone, Debug)]
pub struct Use {
    pub name: String,
    pub user: String,
    /// For a key that is not declared, the types that will do.
    pub types: Vec<ValueType>,
    pub file: AssetPath,
    pub place: Place,
}

impl Use {
    pub fn problem(&self, severity: Severity, message: String) -> Problem {
        Problem { severity, file: self.file.clone(), place: self.place.clone(), message }
    }
}

/// Something that a node needs a level or a machine to have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expected {
    Director,
    Spawner,
    State,
    /// Its agent must be in one.
    Squad,
}

#[derive(Default)]
pub struct Compiler {
    pub names: Names,
    /// Every asset that logic can refer to.
    pub ids: BTreeMap<AssetPath, LogicId>,
    pub problems: Vec<Problem>,
    pub reads: Vec<Use>,
    /// Each key that is written, with the types that may be written to it.
    pub writes: BTreeMap<Key, Vec<ValueType>>,
    /// Every key that is read or written, except by scenarios.
    pub used_keys: BTreeSet<Key>,
    pub awaited_events: Vec<Use>,
    pub fired_events: BTreeSet<String>,
    pub script_calls: Vec<Use>,
    /// The nodes that walk their agent's route.
    pub route_walks: Vec<Use>,
    /// What nodes name or count on outside their own file.
    pub expectations: Vec<(Expected, Use)>,
    /// The lists of tasks that states and behaviors hold, each with its holder's name. They take the handles that
    /// follow the assets' own.
    pub task_lists: Vec<(AssetPath, String, Place, Vec<Call>)>,
    /// Inside a subtree: the caller's name for each of its mapped keys, and whether that has been used.
    pub aliases: BTreeMap<String, (String, bool)>,
    /// While what is compiled is not in the present file, findings stay at this many steps of the place.
    pinned_at: Option<usize>,
    /// Keys that are read from another entity's blackboard.
    pub shared_keys: Vec<Key>,
    /// The assets that the present one refers to.
    pub references: Vec<(LogicId, Place)>,
    /// What is compiled has been before, so what it reads and expects is known.
    pub is_repeating: bool,
    /// With whether the key gets a value even if no logic writes it.
    types: ByName<(ValueType, bool)>,
    errors: usize,
    file: AssetPath,
    place: Place,
}

impl Compiler {
    pub fn new(mut names: Names, declared: &[KeyDeclaration]) -> Self {
        let own = declared.iter().map(|key| (key.name.clone(), (key.holds, key.from_game || key.default.is_some())));
        let all: BTreeMap<_, _> =
            own.chain(KeyDeclaration::built_in().map(|key| (key.name, (key.holds, true)))).collect();
        names.declare_floats(all.iter().filter(|(_, it)| it.0 == ValueType::Float).map(|(name, _)| name.as_str()));
        let mut types = ByName::default();
        all.into_iter().for_each(|(name, it)| types.insert(name, it));
        Self { names, types, ..Self::default() }
    }

    /// Starts on another file.
    pub fn begin(&mut self, file: &AssetPath) {
        self.file = file.clone();
        self.references.clear();
    }

    /// Runs `work` with all its findings placed at the present place and then `further`, however deep it goes.
    pub fn pinned<T>(&mut self, further: &[Step], work: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, depth) = (self.pinned_at, self.place.len());
        self.place.extend(further);
        self.pinned_at = outer.or(Some(self.place.len()));
        let result = work(self);
        self.place.truncate(depth);
        self.pinned_at = outer;
        result
    }

    fn here(&self) -> Place {
        self.place[..self.pinned_at.unwrap_or(self.place.len())].to_vec()
    }

    fn use_here(&self, user: &str, name: &str) -> Use {
        Use {
            types: Vec::new(),
            name: name.to_owned(),
            user: user.to_owned(),
            file: self.file.clone(),
            place: self.here(),
        }
    }

    pub fn fires(&mut self, event: &str) -> EventId {
        self.fired_events.insert(event.to_owned());
        self.names.event(event)
    }

    pub fn awaits(&mut self, event: &str) -> EventId {
        self.awaited_events.push(self.use_here("This transition", event));
        self.names.event(event)
    }

    pub fn calls_script(&mut self, user: &str, function: &str) {
        self.script_calls.push(self.use_here(user, function));
    }

    pub fn expects(&mut self, user: &str, what: Expected, name: &str) {
        if !self.is_repeating {
            self.expectations.push((what, self.use_here(user, name)));
        }
    }

    pub fn walks_route(&mut self, user: &str) {
        self.route_walks.push(self.use_here(user, ""));
    }

    /// The handle of logic that runs these tasks in order.
    pub fn run_tasks(&mut self, holder: &str, tasks: &[Call]) -> LogicId {
        let id = LogicId((self.ids.len() + self.task_lists.len()) as u32);
        self.task_lists.push((self.file.clone(), holder.to_owned(), self.here(), tasks.to_vec()));
        self.references.push((id, self.here()));
        id
    }

    /// Gives a type to a key that no project declares.
    pub fn declare(&mut self, key: &str, holds: ValueType) {
        self.types.insert(key, (holds, false));
    }

    /// The key that a name stands for here, which inside a subtree may be another.
    pub fn true_name(&mut self, name: &str) -> String {
        self.aliases
            .get_mut(name)
            .map_or(name, |(outer, is_used)| {
                *is_used = true;
                outer
            })
            .to_owned()
    }

    pub fn warn(&mut self, message: String) {
        self.report(Severity::Warning, message);
    }

    /// Runs `work` with findings placed in a field.
    pub fn in_field<T>(&mut self, field: &'static str, work: impl FnOnce(&mut Self) -> T) -> T {
        self.within(Step::Field(field), work)
    }

    /// Maps a list in a field, with findings placed on each item.
    pub fn each<I, T>(&mut self, field: &'static str, items: &[I], mut work: impl FnMut(&mut Self, &I) -> T) -> Vec<T> {
        self.in_field(field, |compiler| {
            items
                .iter()
                .enumerate()
                .map(|(index, item)| compiler.within(Step::Item(index), |c| work(c, item)))
                .collect()
        })
    }

    fn within<T>(&mut self, step: Step, work: impl FnOnce(&mut Self) -> T) -> T {
        self.place.push(step);
        let result = work(self);
        self.place.pop();
        result
    }

    pub fn error(&mut self, message: String) {
        self.errors += 1;
        self.report(Severity::Error, message);
    }

    pub fn report(&mut self, severity: Severity, message: String) {
        self.problems.push(Problem { severity, file: self.file.clone(), place: self.here(), message });
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Reports a field whose number is out of range, or not a number.
    pub fn require(&mut self, field: &'static str, value: f32, range: RangeInclusive<f32>) {
        if !range.contains(&value) {
            let message =
                format!("“{}” is {value}, but must be from {} to {}.", super::words(field), range.start(), range.end());
            self.in_field(field, |compiler| compiler.error(message));
        }
    }

    /// Reports each item of a list that has no name, or the name of an earlier one.
    pub fn require_unique<I>(&mut self, field: &'static str, what: &str, items: &[I], name: impl Fn(&I) -> &str) {
        let mut seen = std::collections::BTreeSet::new();
        self.each(field, items, |compiler, item| match name(item) {
            "" => compiler.error(format!("This {what} has no name. Give it one.")),
            name if !seen.insert(name.to_owned()) => {
                compiler.error(format!("Another {what} is named `{name}` too. Rename one."))
            }
            _ => {}
        });
    }

    pub fn type_of(&self, key: &str) -> Option<ValueType> {
        self.types.get(self.aliases.get(key).map_or(key, |(outer, _)| outer)).map(|&(holds, _)| holds)
    }

    pub fn read_key(&mut self, reader: &str, name: &str, types: &[ValueType]) -> Key {
        let key = self.key(reader, name, types);
        if !name.is_empty() && !self.is_repeating && !self.types.get(name).is_some_and(|&(_, is_supplied)| is_supplied)
        {
            let types = if self.type_of(name).is_none() { types.to_vec() } else { Vec::new() };
            self.reads.push(Use { types, ..self.use_here(reader, name) });
        }
        key
    }

    pub fn write_key(&mut self, writer: &str, name: &str, types: &[ValueType]) -> Key {
        let key = self.key(writer, name, types);
        self.may_write(key, types);
        key
    }

    /// For a key that is given this very value.
    pub fn write_value(&mut self, writer: &str, name: &str, value: &Value) -> Key {
        let key = self.key(writer, name, &ValueType::ALL);
        self.may_write(key, &[value.value_type()]);
        key
    }

    fn may_write(&mut self, key: Key, types: &[ValueType]) {
        let known = self.writes.entry(key).or_default();
        if !types.iter().all(|holds| known.contains(holds)) {
            *known =
                ValueType::ALL.into_iter().filter(|holds| known.contains(holds) || types.contains(holds)).collect();
        }
    }

    fn key(&mut self, user: &str, name: &str, types: &[ValueType]) -> Key {
        let true_name = self.true_name(name);
        if name.is_empty() {
            self.error(format!("{user} has no key. Pick one."));
        } else if let Some(held) = self.type_of(name).filter(|held| !types.contains(held)) {
            let wanted = types.iter().map(ValueType::to_string).collect::<Vec<_>>().join(" or ");
            self.error(format!(
                "{user} needs a key of type {wanted}, but `{name}` is {}of type {held}. Pick another.",
                if true_name == name { "" } else { "mapped to something " }
            ));
        }
        let key = self.names.key(&true_name);
        // A recording holds no scenarios, and must accept the same inputs as the run did.
        if self.file.kind() != Some(AssetKind::Scenario) {
            self.used_keys.insert(key);
        }
        key
    }

    /// A literal as the type of the key that it is meant for. People write `2` for a Float.
    pub fn value_for(&self, key: &str, value: &Value) -> Result<Value, String> {
        match (self.type_of(key), value) {
            (Some(ValueType::Float), &Value::Int(whole)) => Ok(Value::Float(whole as f32)),
            (Some(held), _) if held != value.value_type() => {
                Err(format!("`{key}` is of type {held}, but {value} is of type {}.", value.value_type()))
            }
            _ => Ok(value.clone()),
        }
    }

    /// Compiles a field that gives values to keys.
    pub fn assignments(&mut self, field: &'static str, values: &BTreeMap<String, Value>) -> Vec<(Key, Value)> {
        self.in_field(field, |compiler| {
            let assign = |(name, value): (&String, &Value)| {
                let key = compiler.write_value("A value", name, value);
                compiler.value_for(name, value).map_err(|fault| compiler.error(fault)).ok().map(|value| (key, value))
            };
            values.iter().filter_map(assign).collect()
        })
    }

    /// The handle of an asset of one of these kinds.
    pub fn refer_to(&mut self, path: &AssetPath, kinds: &[AssetKind]) -> Option<LogicId> {
        let Some(&id) = self.ids.get(path) else {
            let hint = did_you_mean(path.as_str(), self.ids.keys().map(AssetPath::as_str));
            let hint = hint.unwrap_or_else(|| " Pick another, or put the file back.".to_owned());
            self.error(format!("The project has no `{path}`.{hint}"));
            return None;
        };
        if !path.kind().is_some_and(|kind| kinds.contains(&kind)) {
            let wanted = kinds.iter().map(AssetKind::to_string).collect::<Vec<_>>().join(" or ");
            self.error(format!("`{path}` is the wrong kind of asset here. Pick a {wanted}."));
            return None;
        }
        self.references.push((id, self.here()));
        Some(id)
    }
}
