//! Checks a streamed level. Only the tiles under what the level places are read or baked.

use glam::Vec3;
use prowl_nav::DEFAULT_SNAP_RANGE;

use crate::logic::{AssetPath, Compiler, FindingCode};
use crate::project::{Assets, Finding, Level, Project, Streaming};
use crate::sim::Stage;

/// The most points of a level whose tiles are loaded for the check. The others are not checked.
const MAX_CHECKED_POINTS: usize = 1000;

pub(super) fn check_settings(level: &Level, assets: &Assets, compiler: &mut Compiler) {
    let Some(streaming) = &level.streaming else { return };
    compiler.in_field("streaming", |compiler| {
        compiler.require("radius", streaming.radius, 0.0..=1e6);
        compiler.require("margin", streaming.margin, 0.0..=1e6);
        for (_, settings) in level.bakes().filter(|(_, settings)| settings.validate().is_ok()) {
            let width = settings.tile_width();
            let limit = Streaming::MAX_TILES_IN_REACH;
            if streaming.radius + streaming.margin.max(width) > limit * width {
                let message = format!(
                    "The radius and the margin together reach over {limit} tiles of {width:.1} m, which is the limit. \
                     Use a smaller radius or a larger tile size."
                );
                return compiler.error(FindingCode::OverLimit, message);
            }
        }
        let mut entities = level.entities.iter().map(|entity| assets.resolve_entity(entity));
        if !level.entities.is_empty() && !entities.any(|entity| entity.player || entity.streaming_source) {
            let message =
                "The level has no player and no streaming source, so no tile is loaded until the game adds one.";
            compiler.warn(FindingCode::MissingValue, message.to_owned());
        }
    });
}

impl Project {
    /// `stage` has the level's geometry, and no navmesh yet.
    pub(super) fn check_streamed_stage(&self, path: &AssetPath, level: &Level, stage: Stage) -> Vec<Finding> {
        let (mut stage, mut findings) = match self.storage.stream_stage(stage, path, level, level.bake_on_load) {
            Ok(opened) => opened,
            Err(problem) => return vec![problem],
        };
        let link_ends = level.links.iter().flat_map(|link| [link.start, link.end]);
        let waypoints = level
            .entities
            .iter()
            .flat_map(|entity| &entity.route)
            .chain(level.routes.iter().flat_map(|route| &route.waypoints))
            .map(|waypoint| waypoint.position);
        let points = level.entities.iter().map(|entity| entity.position).chain(link_ends).chain(waypoints);
        let points: Vec<Vec3> = points.take(MAX_CHECKED_POINTS).collect();
        for (profile, _) in level.bakes() {
            match stage.with_tiles_near(profile, &points, DEFAULT_SNAP_RANGE) {
                Ok((loaded, damage)) => {
                    stage = loaded;
                    findings.extend(damage);
                }
                Err(error) => return vec![Level::bake_error(path, profile, &error)],
            }
        }
        findings.extend(self.assets.check_on_stage(path, &stage));
        findings
    }
}
