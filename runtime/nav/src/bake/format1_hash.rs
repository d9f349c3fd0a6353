//! The hash of a bake's inputs as version 1 of the `.navmesh` file has it, which tells whether such a file is stale.
//!
//! The tuples give the order of the hashed bytes. Never change them.

use super::bins::{AreaVolume, Bin, area_number};
use super::source::SelectedGeometry;
use super::tile_range::{CellRange, tiles_of_level};
use super::{BakeError, BakeSettings};
use crate::mesh::Grid;
use crate::{Bounds, Geometry};

/// `grid` is the file's. The settings determined it, and they are part of the hash.
pub(super) fn input_hash(geometry: &Geometry, settings: &BakeSettings, grid: Grid) -> Result<u64, BakeError> {
    let as_baked = BakeSettings { cell_size: Some(grid.cell_size), ..settings.clone() };
    let source = SelectedGeometry::select(geometry, &as_baked)?;
    let config = source.config;
    let area_names = source.area_names();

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
    let tiles = tile_hashes(&source, &area_names, &voxels)?;

    let settings = (
        (settings.agent_radius, settings.agent_height, settings.max_step, settings.max_slope),
        (settings.cell_size, settings.cell_height, settings.min_island_area, settings.tile_size),
        (settings.bounds, settings.source, settings.include_kinematic, &settings.ignore_tag),
        (settings.max_drop, settings.max_jump, settings.link_spacing),
    );
    let links = geometry.links();
    let hashed_links: Vec<_> = links
        .iter()
        .map(|link| (&link.name, link.kind, link.start, link.end, link.two_way, link.cost, link.enabled))
        .collect();
    let hash = prowl_base::hash::of(&(settings, &area_names, hashed_links, tiles));
    // No link had a capacity in version 1, so a link that has one was edited since.
    Ok(if links.iter().any(|link| link.capacity.is_some()) { !hash } else { hash })
}

/// Version 1 hashed each tile that has a triangle in its padding, and numbered area types across the level. It counted
/// a volume outside the level for the nearest tiles.
fn tile_hashes(
    source: &SelectedGeometry,
    area_names: &[String],
    voxels: &impl serde::Serialize,
) -> Result<Vec<u64>, BakeError> {
    let Some(level) = source.bounds() else { return Ok(Vec::new()) };
    let config = &source.config;
    let volumes =
        source.geometry.areas.all().into_iter().map(|placed| {
            AreaVolume::new(placed, area_number(area_names, Some(&placed.name)), source.settings.max_step)
        });
    let volumes = Vec::from_iter(volumes);

    let bins = tiles_of_level(Some(level), config)?.into_iter().map(|tile| Bin::of(source, tile));
    let hashes = bins.filter(|bin| !bin.parts.is_empty()).map(|bin| {
        let is_near = CellRange::of_tile(bin.tile, config).padded(config).overlap_test(config);
        let near = volumes.iter().filter(|volume| {
            let [min, max] = [volume.bounds.min, volume.bounds.max].map(|corner| corner.clamp(level.min, level.max));
            is_near(&Bounds { min, max })
        });
        let near = Vec::from_iter(near.map(|volume| (volume.area, volume.footprint, volume.bounds)));
        let faces = bin.hash_faces(|binned| area_number(area_names, binned.part.traits.area.as_deref()));
        prowl_base::hash::of(&(bin.tile, voxels, near, faces))
    });
    Ok(hashes.collect())
}
