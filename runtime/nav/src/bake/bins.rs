//! Collects the triangles and area volumes that can affect one tile.

use std::borrow::Cow;
use std::collections::BTreeSet;

use glam::{DVec2, IVec2, Vec3};
use xxhash_rust::xxh3::xxh3_64;

use super::settings::VoxelConfig;
use super::source::SelectedGeometry;
use super::tile_range::CellRange;
use crate::Bounds;
use crate::geometry::{Cells, Part, PlacedArea, Terrain};
use crate::mesh::Area;

/// All that touches a tile or its padding, in the order in which it was added to the level.
pub(super) struct Bin<'a> {
    pub tile: IVec2,
    pub parts: Vec<BinnedPart<'a>>,
    pub area_volumes: Vec<AreaVolume<'a>>,
    /// Sorted. Each [`Area`] of the bin is counted in this list, and not in the level's.
    pub area_names: Vec<&'a str>,
}

pub(super) struct BinnedPart<'a> {
    pub part: &'a Part,
    pub area: Area,
    faces: Faces<'a>,
}

enum Faces<'a> {
    Triangles(Vec<[Vec3; 3]>),
    /// Their triangles are made only if the tile is baked.
    Cells(&'a Terrain, Cells),
}

/// An area volume.
pub(super) struct AreaVolume<'a> {
    pub area: Area,
    /// Counter-clockwise in (x, z).
    pub footprint: &'a [DVec2],
    pub bounds: Bounds,
}

impl<'a> AreaVolume<'a> {
    pub fn new(placed: &'a PlacedArea, area: Area, max_step: f32) -> Self {
        let mut bounds = placed.base;
        // Extend the volume downward, so that one placed on a slope or on a voxel's top still covers the floor at its
        // base.
        bounds.min.y -= max_step;
        bounds.max.y += placed.volume.size().y;
        Self { area, footprint: &placed.footprint, bounds }
    }
}

/// The number of an area type in a sorted list of names.
pub(super) fn area_number(names: &[impl AsRef<str>], name: Option<&str>) -> Area {
    let place = name.and_then(|name| names.binary_search_by(|known| known.as_ref().cmp(name)).ok());
    place.map_or(Area::PLAIN, |place| Area(place as u8 + 1))
}

impl BinnedPart<'_> {
    /// The same as [`triangles`](Self::triangles), for a loop over all of them.
    pub fn triangle_list(&self) -> Cow<'_, [[Vec3; 3]]> {
        match &self.faces {
            Faces::Triangles(triangles) => triangles.into(),
            Faces::Cells(..) => self.triangles().collect(),
        }
    }

    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let (stored, cells) = match self.faces {
            Faces::Triangles(ref triangles) => (&triangles[..], None),
            Faces::Cells(terrain, cells) => (&[][..], Some((terrain, cells))),
        };
        let made = cells
            .into_iter()
            .flat_map(|(terrain, cells)| terrain.triangles_in(cells).map(|index| terrain.triangle(index as usize)));
        stored.iter().copied().chain(made)
    }
}

impl<'a> Bin<'a> {
    /// `None` if no triangle is over the tile itself, which then has no floor.
    pub fn of_covered(source: &'a SelectedGeometry, tile: IVec2) -> Option<Self> {
        let cells = CellRange::of_tile(tile, &source.config).baked(&source.config);
        if cells.is_empty() {
            return None;
        }
        let bin = Self::of(source, tile);
        let is_over_tile = cells.overlap_test(&source.config);
        let is_covered =
            bin.parts.iter().flat_map(BinnedPart::triangles).any(|corners| is_over_tile(&Bounds::of_triangle(corners)));
        if is_covered { Some(bin) } else { None }
    }

    pub fn of(source: &'a SelectedGeometry, tile: IVec2) -> Self {
        let SelectedGeometry { geometry, settings, config } = source;
        let cells = CellRange::of_tile(tile, config).padded(config);
        let around = cells.to_bounds(config);
        let is_near = cells.overlap_test(config);

        let mut parts = Vec::new();
        for piece in geometry.pieces.near(&around) {
            let mut add = |part, faces| parts.push(BinnedPart { part, area: Area::PLAIN, faces });
            if let [only] = &piece.parts[..]
                && !(settings.includes(only) && is_near(&only.bounds))
            {
                continue;
            }
            if let Some(terrain) = piece.terrain() {
                let cells = terrain.cells_near(&around);
                if cells.start.cmplt(cells.end).all() {
                    add(piece.part_of(0), Faces::Cells(terrain, cells));
                }
                continue;
            }
            let found = piece.triangles_near(&around, is_near);
            let mut rest = &found[..];
            while let Some(&first) = rest.first() {
                let part = piece.part_of(first as usize);
                let (own, later) = rest.split_at(rest.partition_point(|&index| (index as usize) < part.triangles.end));
                if settings.includes(part) {
                    add(part, Faces::Triangles(own.iter().map(|&index| piece.triangle(index as usize)).collect()));
                }
                rest = later;
            }
        }

        let mut volumes = geometry.areas.near(&around);
        volumes.retain(|volume| is_near(&volume.base));
        let of_parts = parts.iter().filter_map(|binned| binned.part.traits.area.as_deref());
        let names: BTreeSet<&str> = of_parts.chain(volumes.iter().map(|volume| volume.name.as_str())).collect();
        let area_names = Vec::from_iter(names);
        for binned in &mut parts {
            binned.area = area_number(&area_names, binned.part.traits.area.as_deref());
        }
        let area_volumes = volumes
            .into_iter()
            .map(|volume| AreaVolume::new(volume, area_number(&area_names, Some(&volume.name)), settings.max_step));
        Self { tile, parts, area_volumes: area_volumes.collect(), area_names }
    }

    /// Hashes vertex positions and the names of area types, not indices or file contents. So adding a piece or an area
    /// type elsewhere, or changing a file's line endings, leaves this tile's hash the same.
    pub fn hash(&self, config: &VoxelConfig) -> u64 {
        let volumes = Vec::from_iter(self.area_volumes.iter().map(|it| (it.area, it.footprint, it.bounds)));
        prowl_base::hash::of(&(self.tile, config, &self.area_names, volumes, self.hash_faces(|binned| binned.area)))
    }

    /// The hash in a version 1 file is made from this, so the result for triangles must never change.
    pub fn hash_faces(&self, area_of: impl Fn(&BinnedPart) -> Area) -> u64 {
        let mut all = 0_u64;
        for binned in &self.parts {
            let seed = u64::from(area_of(binned).0) << 1 | u64::from(binned.part.is_collider);
            let mut add = |hash: u64| all = (all.rotate_left(23) ^ hash ^ seed).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            match &binned.faces {
                Faces::Triangles(triangles) => triangles.iter().for_each(|it| add(xxh3_64(bytemuck::bytes_of(it)))),
                Faces::Cells(terrain, cells) => add(terrain.hash_of(*cells)),
            }
        }
        all
    }
}
