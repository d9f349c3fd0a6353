//! What every kind of asset needs while it is compiled: names, other assets, and a place to report problems.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use prowl_base::hash::ByName;

use super::{
    AssetKind, AssetPath, Call, EventId, FindingCode, Key, KeyDeclaration, LogicId, Names, Value, ValueType,
    did_you_mean,
};

/// How deeply nodes, and assets within assets, may nest.
pub const MAX_NESTING: usize = 256;
/// How many nodes a tree may have, with its subtrees.
pub const MAX_NODES: usize = 1_000_000;

/// Whether a finding is an error or a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The asset cannot run.
    Error,
    /// The asset runs, but probably not as intended.
    Warning,
}

/// One step of the path to a place in an asset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// The field with this name, as it is written in the file.
    Field(&'static str),
    /// The item of a list with this index.
    Item(usize),
}

/// The path from the top of an asset to a node, a state or a value.
pub type Place = Vec<Step>;

#[derive(Clone, Debug)]
pub struct Problem {
    pub severity: Severity,
    pub code: FindingCode,
    pub file: AssetPath,
    pub place: Place,
    pub message: String,
}

/// One use of a key, an event or a script function.
#[derive(Clone, Debug)]
pub struct Use {
    pub name: String,
    pub user: String,
    /// For a key that is not declared, the types that the user accepts.
    pub types: Vec<ValueType>,
    pub file: AssetPath,
    pub place: Place,
}

impl Use {
    pub fn problem(&self, severity: Severity, code: FindingCode, message: String) -> Problem {
        Problem { severity, code, file: self.file.clone(), place: self.place.clone(), message }
    }
}

/// Something that a node needs a level or a machine to have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expected {
    Director,
    /// With an empty name, the node takes the nearest door.
    Door,
    Spawner,
    State,
    /// With an empty name, the node may switch to any route.
    Route,
    /// The node's agent must be in a squad.
    Squad,
}

/// The tags and teams that nodes and scripts can give to an entity while it runs.
#[derive(Default)]
pub struct Grants {
    /// `None` stands for one that is known only at run time, and so may be any.
    tags: BTreeSet<Option<String>>,
    teams: BTreeSet<Option<u32>>,
}

impl Grants {
    pub fn add_tag(&mut self, tag: Option<&str>) {
        self.tags.insert(tag.map(str::to_owned));
    }

    pub fn add_team(&mut self, team: Option<u32>) {
        self.teams.insert(team);
    }

    pub fn tags(&self) -> impl Iterator<Item = &str> + Clone {
        self.tags.iter().filter_map(Option::as_deref)
    }

    pub fn may_be_tag(&self, tag: &str) -> bool {
        self.tags.contains(&None) || self.tags.contains(&Some(tag.to_owned()))
    }

    pub fn may_be_team(&self, team: u32) -> bool {
        self.teams.contains(&None) || self.teams.contains(&Some(team))
    }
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
    /// Every key that is read or written.
    pub used_keys: BTreeSet<Key>,
    pub awaited_events: Vec<Use>,
    pub fired_events: BTreeSet<String>,
    pub script_calls: Vec<Use>,
    pub grants: Grants,
    /// The nodes that walk their agent's route.
    pub route_walks: Vec<Use>,
    /// What nodes need from outside their own file.
    pub expectations: Vec<(Expected, Use)>,
    /// The lists of tasks that states and behaviors hold, each with its holder's name. They take the handles that
    /// follow the assets' own.
    pub task_lists: Vec<(AssetPath, String, Place, Vec<Call>)>,
    /// Inside a subtree: the caller's name for each mapped key, and whether the subtree has used the key.
    pub aliases: BTreeMap<String, (String, bool)>,
    /// While a part of another file is compiled, the place of a finding is cut to this many steps.
    pinned_at: Option<usize>,
    /// Keys that are read from another entity's blackboard.
    pub shared_keys: Vec<Key>,
    /// The assets that the current one refers to.
    pub references: Vec<(LogicId, Place)>,
    /// This part has been compiled before, so its reads and expectations are already listed.
    pub is_repeating: bool,
    /// The type of each declared key, and whether the key gets a value even if no logic writes it.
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
        names.declare_floats(
            all.iter().filter(|(_, (holds, _))| *holds == ValueType::Float).map(|(name, _)| name.as_str()),
        );
        let mut types = ByName::default();
        for (name, declaration) in all {
            types.insert(name, declaration);
        }
        Self { names, types, ..Self::default() }
    }

    /// Starts on another file.
    pub fn begin(&mut self, file: &AssetPath) {
        self.file = file.clone();
        self.references.clear();
    }

    /// Runs `work` with all its findings placed at the current place and then `further`, however deep it goes.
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

    /// The name of the key that a name refers to here. A subtree's key mapping can change it.
    pub fn true_name(&mut self, name: &str) -> String {
        let Some((outer, is_used)) = self.aliases.get_mut(name) else { return name.to_owned() };
        *is_used = true;
        outer.clone()
    }

    pub fn warn(&mut self, code: FindingCode, message: String) {
        self.report(Severity::Warning, code, message);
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

    pub fn error(&mut self, code: FindingCode, message: String) {
        self.errors += 1;
        self.report(Severity::Error, code, message);
    }

    pub fn report(&mut self, severity: Severity, code: FindingCode, message: String) {
        self.problems.push(Problem { severity, code, file: self.file.clone(), place: self.here(), message });
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Reports a field whose number is out of range, or not a number.
    pub fn require(&mut self, field: &'static str, value: f32, range: RangeInclusive<f32>) {
        if !range.contains(&value) {
            let message =
                format!("“{}” is {value}, but must be from {} to {}.", super::words(field), range.start(), range.end());
            self.in_field(field, |compiler| compiler.error(FindingCode::OutOfRange, message));
        }
    }

    /// Reports each item of a list that has no name, or the name of an earlier one.
    pub fn require_unique<I>(&mut self, field: &'static str, what: &str, items: &[I], name: impl Fn(&I) -> &str) {
        let mut seen = std::collections::BTreeSet::new();
        self.each(field, items, |compiler, item| match name(item) {
            "" => compiler.error(FindingCode::InvalidName, format!("This {what} has no name. Give it one.")),
            name if !seen.insert(name.to_owned()) => {
                compiler.error(FindingCode::DuplicateName, format!("Another {what} is named `{name}` too. Rename one."))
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

    /// For a key that is given a literal value.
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
            self.error(FindingCode::MissingValue, format!("{user} has no key. Pick one."));
        } else if let Some(held) = self.type_of(name).filter(|held| !types.contains(held)) {
            let wanted = types.iter().map(ValueType::to_string).collect::<Vec<_>>().join(" or ");
            self.error(
                FindingCode::WrongType,
                format!(
                    "{user} needs a key of type {wanted}, but `{name}` is {}of type {held}. Pick another.",
                    if true_name == name { "" } else { "mapped to something " }
                ),
            );
        }
        let key = self.names.key(&true_name);
        self.used_keys.insert(key);
        key
    }

    /// Converts a literal to the type of its key. An Int is accepted for a Float.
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
            let mut assignments = Vec::new();
            for (name, value) in values {
                let key = compiler.write_value("A value", name, value);
                match compiler.value_for(name, value) {
                    Ok(value) => assignments.push((key, value)),
                    Err(message) => compiler.error(FindingCode::WrongType, message),
                }
            }
            assignments
        })
    }

    /// The handle of an asset of one of these kinds.
    pub fn refer_to(&mut self, path: &AssetPath, kinds: &[AssetKind]) -> Option<LogicId> {
        let Some(&id) = self.ids.get(path) else {
            let hint = did_you_mean(path.as_str(), self.ids.keys().map(AssetPath::as_str));
            let hint = hint.unwrap_or_else(|| " Pick another, or put the file back.".to_owned());
            self.error(FindingCode::MissingAsset, format!("The project has no `{path}`.{hint}"));
            return None;
        };
        if !path.kind().is_some_and(|kind| kinds.contains(&kind)) {
            let wanted = kinds.iter().map(AssetKind::to_string).collect::<Vec<_>>().join(" or ");
            self.error(
                FindingCode::WrongAssetKind,
                format!("`{path}` is the wrong kind of asset here. Pick a {wanted}."),
            );
            return None;
        }
        self.references.push((id, self.here()));
        Some(id)
    }
}
