//! Updates the entity, obstacle, link and behavior names in scenarios after a rename, and finds them after a delete.

use std::collections::BTreeSet;

use prowl_core::logic::AssetPath;
use prowl_core::project::{Action, Asset, Assets, Fact, Scenario};

#[derive(Clone, Copy, PartialEq)]
enum NameKind {
    Entity,
    Obstacle,
    Link,
    Behavior,
}

const NAME_KINDS: [NameKind; 4] = [NameKind::Entity, NameKind::Obstacle, NameKind::Link, NameKind::Behavior];

impl NameKind {
    /// The names that a scenario can use.
    fn known<'a>(self, scenario: &Scenario, assets: &'a Assets) -> BTreeSet<&'a str> {
        let settings = assets.settings();
        let named = scenario.level.as_ref().or(settings.start_level.as_ref());
        let level =
            named.map_or_else(|| assets.paths().find_map(|it| assets.level(it)), |it| assets.level(it)).into_iter();
        match self {
            Self::Entity => level.flat_map(|it| &it.entities).map(|it| it.name.as_str()).collect(),
            Self::Obstacle => level.flat_map(|it| &it.obstacles).map(|it| it.name.as_str()).collect(),
            Self::Link => level.flat_map(|it| &it.links).map(|it| it.name.as_str()).collect(),
            Self::Behavior => assets.paths().filter_map(|it| Some(assets.behavior(it)?.name_or(it))).collect(),
        }
    }

    fn used(self, scenario: &mut Scenario) -> Vec<&mut String> {
        let by_actions = scenario.happenings.iter_mut().flat_map(|it| match (self, &mut it.action) {
            (Self::Entity, action) => action.names_mut(),
            (Self::Obstacle, Action::Obstacle { name, .. }) | (Self::Link, Action::Link { name, .. }) => vec![name],
            _ => Vec::new(),
        });
        let by_facts = scenario.expect.iter_mut().flat_map(|it| &mut it.that).flat_map(|fact| match (self, fact) {
            (Self::Entity, fact) => fact.names_mut(),
            (Self::Behavior, Fact::Behavior { name, .. }) => vec![name],
            _ => Vec::new(),
        });
        by_actions.chain(by_facts).collect()
    }
}

/// The scenarios that an edit has left as they were, if it has touched a level or a behavior.
fn unchanged_scenarios(before: &Assets, after: &Assets) -> Vec<(AssetPath, Scenario)> {
    let is_kept = |path, asset| after.get(path).is_some_and(|now| std::sync::Arc::ptr_eq(now, asset));
    let matters = |(path, asset)| !is_kept(path, asset) && matches!(**asset, Asset::Level(_) | Asset::Behavior(_));
    let kept = before.iter().filter(|(path, asset)| is_kept(path, asset));
    let scenarios = kept.filter_map(|(path, _)| Some((path.clone(), before.scenario(path)?.clone())));
    if before.iter().any(matters) { scenarios.collect() } else { Vec::new() }
}

/// Treats an edit that removes one name and adds one other as a rename, and updates the scenarios.
pub(super) fn follow_renames(before: &Assets, after: &mut Assets) {
    for (path, mut scenario) in unchanged_scenarios(before, after) {
        for kind in NAME_KINDS {
            if kind.used(&mut scenario).is_empty() {
                continue;
            }
            let old = kind.known(&scenario, before);
            let new = kind.known(&scenario, after);
            if let ([from], [to]) = (&Vec::from_iter(&old - &new)[..], &Vec::from_iter(&new - &old)[..]) {
                for name in kind.used(&mut scenario) {
                    if name == from {
                        *name = (*to).to_owned();
                    }
                }
            }
        }
        if before.scenario(&path) != Some(&scenario) {
            after.insert(path, Asset::Scenario(scenario));
        }
    }
}

/// The scenarios that name something which an edit has taken away.
pub fn scenarios_with_missing_names(before: &Assets, after: &Assets) -> Vec<AssetPath> {
    let misses = |scenario: &mut Scenario, kind: NameKind| {
        let gone = &kind.known(scenario, before) - &kind.known(scenario, after);
        kind.used(scenario).iter().any(|name| gone.contains(name.as_str()))
    };
    let each = unchanged_scenarios(before, after).into_iter();
    each.filter_map(|(path, mut scenario)| NAME_KINDS.iter().any(|&it| misses(&mut scenario, it)).then_some(path))
        .collect()
}
