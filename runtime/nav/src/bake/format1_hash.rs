//! The hash of a bake's inputs as version 1 of the `.navmesh` file has it, which tells whether such a file is stale.
//!
//! The tuples give the order of the hashed bytes. Never change them.

use super::settings::VoxelConfig;
use super::source::SelectedGeometry;
use super::{BakeError, BakeSettings, bins};
use crate::mesh::Grid;

/// `grid` is the file's. The settings determined it, and they are part of the hash.
pub(super) fn input_hash(source: &SelectedGeometry, settings: &BakeSettings, grid: Grid) -> Result<u64, BakeError> {
    let as_baked = BakeSettings { cell_size: Some(grid.cell_size), ..settings.clone() };
    as_baked.validate()?;
    let config = VoxelConfig::new(&as_baked);
    let bins = bins::sort_into_tiles(source, &config)?;

    const SLACK: f32 = 1e-3;
    let height = ((settings.agent_height / grid.cell_height - SLACK).ceil() as i32).max(1);
    let radius = (settings.agent_radius / grid.cell_size - SLACK).ceil() as i32;
    let slope = f64::from(settings.max_slope).to_radians();
    let rise_over_two_cells = 2.0 * grid.cell_size * libm::tan(slope) as f32 / grid.cell_height;
    let max_spread = grid.step.max(((rise_over_two_cells + SLACK) as i32).saturating_add(1));
    let voxels = (
        (grid.cell_size, grid.cell_height, grid.tile_size, grid.step),
        (radius, height, max_spread, libm::cos(slope) - 1e-5, radius + 2, config.min, config.max),
    );
    let tiles: Vec<u64> = bins.iter().map(|bin| bin.hash(source, &voxels)).collect();

    let settings = (
        (settings.agent_radius, settings.agent_height, settings.max_step, settings.max_slope),
        (settings.cell_size, settings.cell_height, settings.min_island_area, settings.tile_size),
        (settings.bounds, settings.source, settings.include_kinematic, &settings.ignore_tag),
        (settings.max_drop, settings.max_jump, settings.link_spacing),
    );
    let links = &source.geometry.links;
    let hashed_links: Vec<_> = links
        .iter()
        .map(|link| (&link.name, link.kind, link.start, link.end, link.two_way, link.cost, link.enabled))
        .collect();
    let hash = prowl_base::hash::of(&(settings, &source.area_names, hashed_links, tiles));
    // No link had a capacity in version 1, so a link that has one was edited since.
    Ok(if links.iter().any(|link| link.capacity.is_some()) { !hash } else { hash })
}
