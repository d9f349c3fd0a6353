//! Checks a scenario. An unknown name is an error, because a `Never` expectation about it would always pass.

use std::collections::BTreeSet;

use super::{CheckContext, Checked, CheckedAsset};
use crate::brains::Definition;
use crate::logic::{AssetKind, AssetPath, Call, Compiler, FindingCode, Host, Registry, did_you_mean};
use crate::project::{Action, Asset, Assets, Fact, Level, MAX_SCENARIO_SECONDS, Scenario, Spot, is_named};

/// The most seeds that a scenario may ask for.
pub const MAX_SEEDS: u64 = 1_000_000;

impl CheckedAsset for Scenario {
    fn definition(&self) -> Definition<'_> {
        Definition::NotForLogic
    }

    fn check<H: Host>(&self, _: &AssetPath, cx: &mut CheckContext<H>, compiler: &mut Compiler) {
        check_scenario(self, cx.assets, cx.registry, compiler);
    }

    fn blocks_reload<H: Host>(_: &AssetPath, _: &Assets, _: &Checked<H>) -> bool {
        false
    }
}

fn check_scenario<H: Host>(scenario: &Scenario, assets: &Assets, registry: &Registry<H>, compiler: &mut Compiler) {
    compiler.require("seconds", scenario.seconds, 0.0..=MAX_SCENARIO_SECONDS);
    if scenario.seeds.1.checked_sub(scenario.seeds.0).is_none_or(|more| more >= MAX_SEEDS) {
        let message = "The last seed must not be below the first, and the limit is 1,000,000 seeds.";
        compiler.in_field("seeds", |compiler| compiler.error(FindingCode::OutOfRange, message.to_owned()));
    }
    if let Some(level) = &scenario.level {
        compiler.in_field("level", |compiler| compiler.refer_to(level, &[AssetKind::Level]));
    }
    let Some(level) = assets.level_of(scenario).and_then(|level| assets.level(&level)) else { return };
    let names = KnownNames { assets, level };
    compiler.each("happenings", &scenario.happenings, |compiler, timed| {
        compiler.require("at", timed.at, 0.0..=scenario.seconds);
        for name in timed.action.clone().names_mut() {
            names.check_entity(name, compiler);
        }
        names.check_action(&timed.action, compiler);
    });
    if scenario.expect.is_empty() {
        compiler.warn(
            FindingCode::EmptyScenario,
            "The scenario expects nothing, so it tests nothing. Add an expectation.".to_owned(),
        );
    }
    compiler.each("expect", &scenario.expect, |compiler, expectation| {
        compiler.require("after", expectation.after, 0.0..=scenario.seconds);
        let seconds_left = (scenario.seconds - expectation.after).max(0.0);
        compiler.require("within", expectation.within.unwrap_or(0.0), 0.0..=(seconds_left * 1000.0).ceil() / 1000.0);
        if expectation.that.is_empty() {
            compiler.error(FindingCode::MissingValue, "This expectation has no fact. Add one.".to_owned());
        }
        compiler.each("that", &expectation.that, |compiler, fact| {
            if !fact.may_be_of_world() {
                for name in fact.clone().names_mut() {
                    names.check_entity(name, compiler);
                }
            }
            if let Some(door) = fact.clone().door_mut() {
                names.check_door(door, compiler);
            }
            names.check_fact(fact, registry, compiler);
        });
    });
}

impl Assets {
    /// The level that a scenario plays on.
    #[doc(hidden)]
    pub fn level_of(&self, scenario: &Scenario) -> Option<AssetPath> {
        let first = || self.paths().find(|path| path.kind() == Some(AssetKind::Level)).cloned();
        scenario.level.clone().or_else(|| self.settings().start_level.clone()).or_else(first)
    }

    /// The names of the states of all machines.
    #[doc(hidden)]
    pub fn state_names(&self) -> BTreeSet<&str> {
        self.iter().flat_map(|(_, asset)| asset.definition().state_names()).collect()
    }

    /// The names of all utility behaviors.
    #[doc(hidden)]
    pub fn behavior_names(&self) -> BTreeSet<&str> {
        self.paths().filter_map(|path| Some(self.behavior(path)?.name_or(path))).collect()
    }

    /// For each prefab, the name that its spawns get, without the number at the end.
    #[doc(hidden)]
    pub fn spawn_names(&self) -> impl Iterator<Item = &str> {
        self.iter().filter_map(|(path, asset)| match &**asset {
            Asset::Prefab(prefab) if !prefab.parts.name.is_empty() => Some(prefab.parts.name.as_str()),
            Asset::Prefab(_) => Some(path.name()),
            _ => None,
        })
    }
}

/// The names that a scenario can refer to.
struct KnownNames<'a> {
    assets: &'a Assets,
    level: &'a Level,
}

fn require_among<'a>(name: &str, problem: &str, known: impl Iterator<Item = &'a str> + Clone, compiler: &mut Compiler) {
    if known.clone().all(|other| !is_named(other, name)) {
        let hint = did_you_mean(name, known).unwrap_or_else(|| " Pick another.".to_owned());
        compiler.error(FindingCode::UnknownName, format!("{problem} named `{name}`.{hint}"));
    }
}

impl KnownNames<'_> {
    fn check_entity(&self, name: &str, compiler: &mut Compiler) {
        let unnumbered = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '*');
        let is_spawn = |base: &str| is_named(&format!("{base} "), name) || unnumbered.strip_suffix(' ') == Some(base);
        if !self.assets.spawn_names().any(is_spawn) {
            require_among(
                name,
                "The level has no entity",
                self.level.entities.iter().map(|it| it.name.as_str()),
                compiler,
            );
        }
    }

    fn check_door(&self, name: &str, compiler: &mut Compiler) {
        require_among(name, "The level has no door", self.level.doors.iter().map(|it| it.name.as_str()), compiler);
    }

    fn check_action(&self, action: &Action, compiler: &mut Compiler) {
        match action {
            Action::Obstacle { name, .. } => require_among(
                name,
                "The level has no obstacle",
                self.level.obstacles.iter().map(|it| it.name.as_str()),
                compiler,
            ),
            Action::Link { name, .. } => require_among(
                name,
                "The level has no link",
                self.level.links.iter().map(|it| it.name.as_str()),
                compiler,
            ),
            Action::Door { name, .. } => self.check_door(name, compiler),
            Action::Tag { tag, .. } if tag.is_empty() => {
                compiler.error(FindingCode::MissingValue, "The tag is empty. Give it a name.".to_owned());
            }
            Action::Route { name, .. } if !name.is_empty() => {
                let routes = self.level.routes.iter().map(|it| it.name.as_str());
                // An entity follows one route, so a `*` matches nothing here.
                if routes.clone().all(|route| route != name) {
                    let hint = did_you_mean(name, routes).unwrap_or_else(|| " Pick another.".to_owned());
                    compiler.error(FindingCode::UnknownName, format!("The level has no route named `{name}`.{hint}"));
                }
            }
            Action::Spawn { prefab, .. } => {
                compiler.refer_to(prefab, &[AssetKind::Prefab]);
            }
            Action::SetKey { key, value: Some(value), .. } => {
                if let Err(message) = compiler.value_for(key, value) {
                    compiler.error(FindingCode::WrongType, message);
                }
            }
            Action::Walk { pace, .. } => compiler.require("pace", *pace, 0.0..=100.0),
            Action::Noise { reach, .. } => compiler.require("reach", *reach, 0.0..=1e6),
            Action::Damage { amount, .. } => compiler.require("amount", *amount, 0.0..=1e9),
            Action::Visibility { visibility, .. } => compiler.require("visibility", *visibility, 0.0..=1e6),
            _ => {}
        }
    }

    fn check_fact<H: Host>(&self, fact: &Fact, registry: &Registry<H>, compiler: &mut Compiler) {
        match fact {
            Fact::State { name, .. } => {
                require_among(name, "No machine has a state", self.assets.state_names().iter().copied(), compiler)
            }
            Fact::Behavior { name, .. } => require_among(
                name,
                "The project has no behavior",
                self.assets.behavior_names().iter().copied(),
                compiler,
            ),
            Fact::Node { tree, id, .. } => {
                if compiler.refer_to(tree, &[AssetKind::Tree]).is_some()
                    && let Some(definition) = self.assets.tree(tree)
                    && definition.node(*id).is_none()
                {
                    compiler
                        .error(FindingCode::UnknownName, format!("`{tree}` no longer has this node. Pick another."));
                }
            }
            Fact::Runs { kind, .. } => {
                registry.look_up(&Call::new(kind), false, compiler);
            }
            Fact::Key { key, test, value, .. } => {
                if test.has_operand() && value.is_none() {
                    compiler.error(
                        FindingCode::MissingValue,
                        format!("There is nothing to compare `{key}` with. Give a value."),
                    );
                }
                compiler.read_key("This fact", key, &crate::logic::ValueType::ALL);
            }
            Fact::Near { metres, spot, .. } | Fact::Far { metres, spot, .. } => {
                compiler.require("metres", *metres, 0.0..=1e6);
                if matches!(spot, Spot::Point(point) if !point.is_finite()) {
                    compiler.error(FindingCode::OutOfRange, "The point holds a number that is not finite.".to_owned());
                }
            }
            Fact::Event { .. } | Fact::Door { .. } => {}
        }
    }
}
