//! Checks patrol routes, and the entities that follow them.

use std::collections::BTreeMap;

use super::level::require_point;
use crate::brains::Library;
use crate::logic::{AssetKind, Compiler, Expected, FindingCode, Host, did_you_mean};
use crate::places::Waypoint;
use crate::project::{Assets, Entity, Level};

pub(super) fn check_numbers(waypoint: &Waypoint, compiler: &mut Compiler) {
    require_point(compiler, "position", waypoint.position);
    compiler.require("wait", waypoint.wait, 0.0..=1e6);
    compiler.require("facing", waypoint.facing.unwrap_or(0.0), -1e6..=1e6);
    compiler.require("sweep", waypoint.sweep, 0.0..=360.0);
    if waypoint.animation.as_ref().is_some_and(String::is_empty) {
        let message = "The waypoint's animation has no name. Give it one, or remove it.";
        compiler.in_field("animation", |compiler| compiler.error(FindingCode::MissingValue, message.to_owned()));
    }
}

pub(super) fn check_tree(waypoint: &Waypoint, compiler: &mut Compiler) {
    if let Some(tree) = &waypoint.tree {
        compiler.in_field("tree", |compiler| compiler.refer_to(tree, &[AssetKind::Tree]));
    }
}

pub(super) fn check_routes<H: Host>(level: &Level, assets: &Assets, library: &Library<H>, compiler: &mut Compiler) {
    compiler.require_unique("routes", "route", &level.routes, |route| &route.name);
    compiler.each("routes", &level.routes, |compiler, route| {
        if route.waypoints.is_empty() {
            compiler.warn(FindingCode::MissingValue, format!("The route `{}` has no waypoints. Add some.", route.name));
        }
        compiler.each("waypoints", &route.waypoints, |compiler, waypoint| {
            check_numbers(waypoint, compiler);
            check_tree(waypoint, compiler);
        });
    });
    check_followers(level, assets, library, compiler);
}

fn has_route(entity: &Entity) -> bool {
    !entity.route.is_empty() || entity.shared_route.is_some()
}

/// Reports each entity that names a route that does not exist or would patrol an empty one, and each spawner whose
/// spawns would.
fn check_followers<H: Host>(level: &Level, assets: &Assets, library: &Library<H>, compiler: &mut Compiler) {
    let names = std::collections::BTreeSet::from_iter(level.routes.iter().map(|route| route.name.as_str()));
    // For each logic asset, the first node under it that follows the route, unless another node switches routes.
    let mut route_nodes = BTreeMap::new();
    compiler.each("entities", &level.entities, |compiler, entity| {
        let name = &entity.name;
        let resolved = assets.resolve_entity(entity);
        let spawn = resolved.spawner.as_ref().and_then(|spawner| assets.resolve_prefab(spawner.prefab.as_ref()?));
        for (follower, who) in [(Some(&*resolved), ""), (spawn.as_ref(), "A spawn of ")] {
            let Some(follower) = follower else { continue };
            if let Some(route) = follower.shared_route.as_deref().filter(|route| !names.contains(route)) {
                let hint = did_you_mean(route, names.iter().copied()).unwrap_or(" Add it, or pick another.".to_owned());
                let message = format!("{who}{name} follows the route `{route}`, which the level does not have.{hint}");
                compiler.in_field("shared_route", |compiler| compiler.error(FindingCode::UnknownName, message));
            }
            let Some(logic) = follower.logic() else { continue };
            if entity.quiet || has_route(&resolved) || has_route(follower) {
                continue;
            }
            let route_node = route_nodes.entry(logic.clone()).or_insert_with(|| {
                let files = library.files_under(logic);
                let mut switches = compiler.expectations.iter().filter(|(what, _)| *what == Expected::Route);
                if switches.any(|(_, node)| files.contains(&&node.file)) {
                    return None;
                }
                compiler.route_walks.iter().find(|walk| files.contains(&&walk.file)).cloned()
            });
            if let Some(node) = route_node {
                let message = format!(
                    "{who}{name} has an empty route, but runs {} in `{}`. Add waypoints to {name}, or silence its \
                     warnings if it is meant to have none.",
                    node.user, node.file
                );
                compiler.error(FindingCode::MissingComponent, message);
            }
        }
    });
}
