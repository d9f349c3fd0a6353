//! Checks a level.

use glam::Vec3;
use prowl_nav::{BakeSettings, Volume};

use super::entity::{check_own_values, check_spawner};
use super::routes::check_routes;
use super::{CheckContext, Checked, CheckedAsset};
use crate::brains::Definition;
use crate::logic::{AssetPath, Compiler, FindingCode, Host, did_you_mean};
use crate::places::CoverSettings;
use crate::project::{Assets, Entity, Level, MAX_AGENTS, Profile, Shape};

impl CheckedAsset for Level {
    fn definition(&self) -> Definition<'_> {
        Definition::NotForLogic
    }

    fn check<H: Host>(&self, _: &AssetPath, cx: &mut CheckContext<H>, compiler: &mut Compiler) {
        check_level(self, cx.assets, compiler);
        check_routes(self, cx.assets, cx.library, compiler);
    }

    fn blocks_reload<H: Host>(path: &AssetPath, _: &Assets, checked: &Checked<H>) -> bool {
        checked.has_errors(path)
    }
}

pub(super) fn require_point(compiler: &mut Compiler, field: &'static str, point: Vec3) {
    let largest = point.to_array().into_iter().max_by(|a, b| a.abs().total_cmp(&b.abs()));
    compiler.require(field, largest.unwrap_or_default(), -1e7..=1e7);
}

fn check_bake(settings: &BakeSettings, compiler: &mut Compiler) {
    if let Err(fault) = settings.validate() {
        compiler.in_field("bake", |compiler| compiler.error(FindingCode::InvalidBakeSettings, fault.to_string()));
    } else if settings.max_step > 0.0 && settings.effective_cell_size() > 1.5 * settings.widest_cell_for_slope() {
        let message = "Steep ramps will not be walkable, because they rise by more than the max step in one cell. Use a smaller cell size, a higher step or a lower max slope.";
        compiler.in_field("bake", |compiler| compiler.warn(FindingCode::InvalidBakeSettings, message.to_owned()));
    }
}

fn check_volume(volume: &Volume, compiler: &mut Compiler) {
    if !volume.is_valid() {
        let message = "A volume needs a size above 0, and numbers within ten million.";
        compiler.in_field("volume", |compiler| compiler.error(FindingCode::OutOfRange, message.to_owned()));
    }
}

fn check_navigation(level: &Level, compiler: &mut Compiler) {
    check_bake(&level.bake, compiler);
    // Some file systems treat names that differ only in case as the same.
    let names: Vec<String> = level.profiles.iter().map(|profile| profile.name.to_lowercase()).collect();
    compiler.require_unique("profiles", "profile", &names, |name| name);
    compiler.each("profiles", &level.profiles, |compiler, profile| {
        if !profile.name.chars().all(Profile::allows) {
            compiler.error(
                FindingCode::InvalidName,
                "A profile's name goes into a file name, so use only letters, digits, spaces, - and _.".to_owned(),
            );
        }
        check_bake(&profile.bake, compiler);
    });
    compiler.each("areas", &level.areas, |compiler, area| {
        if area.area.trim().is_empty() {
            compiler.error(FindingCode::MissingValue, "This volume needs an area type, such as `mud`.".to_owned());
        }
        check_volume(&area.volume, compiler);
    });
    crate::perception::check_filter(&level.filter, compiler);
    compiler.require_unique("links", "link", &level.links, |link| &link.name);
    compiler.each("links", &level.links, |compiler, link| {
        require_point(compiler, "start", link.start);
        require_point(compiler, "end", link.end);
        compiler.require("cost", link.cost, 0.0..=1e7);
        if link.capacity == Some(0) {
            let message = format!(
                "The link `{}` has a capacity of 0, so no agent could enter it. Use 1 or more, or remove the capacity \
                 for no limit. To close the link, disable it.",
                link.name
            );
            compiler.in_field("capacity", |compiler| compiler.error(FindingCode::OutOfRange, message));
        }
    });
    compiler.require_unique("obstacles", "obstacle", &level.obstacles, |obstacle| &obstacle.name);
    compiler.each("obstacles", &level.obstacles, |compiler, obstacle| check_volume(&obstacle.volume, compiler));
    compiler.require_unique("shadows", "shadow", &level.shadows, |shadow| &shadow.name);
    compiler.each("shadows", &level.shadows, |compiler, shadow| {
        check_volume(&shadow.volume, compiler);
        compiler.require("visibility", shadow.visibility, 0.0..=1.0);
    });
}

/// A missing profile is only a warning, because one archetype may be used in levels with different profiles.
fn check_profile(entity: &Entity, level: &Level, compiler: &mut Compiler) {
    let names = level.profiles.iter().map(|profile| profile.name.as_str());
    let wanted = entity.movement.as_ref().and_then(|movement| movement.profile.as_deref());
    if let Some(wanted) = wanted.filter(|&wanted| !names.clone().any(|name| name == wanted)) {
        let name = &entity.name;
        let hint = did_you_mean(wanted, names).unwrap_or_default();
        let message = format!("The level has no profile `{wanted}`, so {name} uses the main navmesh.{hint}");
        compiler.warn(FindingCode::UnknownName, message);
    }
}

fn check_level(level: &Level, assets: &Assets, compiler: &mut Compiler) {
    check_navigation(level, compiler);
    compiler.each("geometry", &level.geometry, |compiler, piece| {
        let size = match piece.shape {
            Shape::Box(x, y, z) | Shape::Ramp(x, y, z) => Vec3::new(x, y, z),
            Shape::Sphere(radius) => Vec3::splat(radius),
            Shape::Capsule(radius, height) => Vec3::new(radius, height, radius),
            Shape::Mesh(_) => Vec3::ONE,
            Shape::Heightmap { size, .. } => size,
        };
        require_point(compiler, "shape", size);
        if size.min_element() <= 0.0 || piece.scale.abs().min_element() == 0.0 {
            compiler.warn(
                FindingCode::SuspectGeometry,
                format!("`{}` has a size of 0 or less, or a scale of 0. Make it larger.", piece.name),
            );
        }
        require_point(compiler, "position", piece.position);
        require_point(compiler, "rotation", piece.rotation);
        require_point(compiler, "scale", piece.scale);
    });
    if level.collider_triangles() > prowl_nav::MAX_TRIANGLES {
        let message =
            "The colliders have more than 50,000,000 triangles, the limit for a level. Use fewer spheres and capsules.";
        compiler.in_field("geometry", |compiler| compiler.error(FindingCode::OverLimit, message.to_owned()));
    }
    if level.entities.len() > MAX_AGENTS {
        compiler.error(
            FindingCode::OverLimit,
            "The level has more than 1,000,000 entities, which is the limit for a world.".to_owned(),
        );
        return;
    }
    compiler.require_unique("entities", "entity", &level.entities, |entity| &entity.name);
    super::doors::check_doors(level, assets, compiler);
    super::senses::check_senses(level, assets, compiler);
    check_cover_and_detail(level, compiler);
    super::streaming::check_settings(level, assets, compiler);
    let entities: Vec<_> =
        level.entities.iter().map(|entity| (entity, assets.resolve_with_archetype(entity))).collect();
    let spawners = entities.iter().filter_map(|(_, resolved)| resolved.spawner.as_ref());
    if entities.len() + spawners.map(|spawner| spawner.certain_spawns() as usize).sum::<usize>() > MAX_AGENTS {
        compiler.error(
            FindingCode::OverLimit,
            "The spawners' first waves make more than 1,000,000 entities, which is the limit for a world.".to_owned(),
        );
    }
    let directors = entities.iter().filter(|(_, resolved)| resolved.director.is_some());
    let directors: Vec<&str> = directors.map(|(entity, _)| entity.name.as_str()).collect();
    compiler.each("entities", &entities, |compiler, (entity, resolved)| {
        check_own_values(entity, assets, compiler);
        check_profile(resolved, level, compiler);
        check_spawner(resolved, &directors, compiler);
    });
}

fn check_cover_and_detail(level: &Level, compiler: &mut Compiler) {
    if let Some(cover) = &level.cover {
        compiler.in_field("cover", |compiler| {
            compiler.require("spacing", cover.spacing, CoverSettings::CLOSEST..=1000.0);
            compiler.require("low", cover.low, 0.1..=100.0);
            compiler.require("high", cover.high, cover.low.clamp(0.1, 100.0)..=100.0);
        });
    }
    compiler.in_field("detail", |compiler| {
        compiler.require("far_distance", level.detail.far_distance, 0.0..=1e6);
        compiler.require("far_interval", level.detail.far_interval, 0.0..=1e6);
        compiler.require("sleep_distance", level.detail.sleep_distance, 0.0..=1e6);
    });
}
