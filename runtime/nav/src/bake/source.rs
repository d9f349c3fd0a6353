//! The part of a level that one bake reads.

use std::collections::BTreeSet;

use glam::DVec2;

use super::{BakeError, BakeSettings, BakeSource};
use crate::geometry::Part;
use crate::mesh::{Area, MAX_AREAS};
use crate::{Bounds, Geometry, Motion};

/// An area volume.
pub(super) struct AreaVolume {
    pub area: Area,
    /// Counter-clockwise in (x, z).
    pub footprint: Vec<DVec2>,
    pub bounds: Bounds,
}

pub(super) struct SelectedGeometry<'a> {
    pub geometry: &'a Geometry,
    /// In the order of their triangles.
    pub parts: Vec<(&'a Part, Area)>,
    pub area_volumes: Vec<AreaVolume>,
    /// Sorted. Area 0 is plain floor, and has no name here.
    pub area_names: Vec<String>,
}

impl BakeSettings {
    pub(super) fn includes(&self, part: &Part) -> bool {
        let is_stationary = match part.traits.motion.unwrap_or_default() {
            Motion::Static => true,
            Motion::Kinematic => self.include_kinematic,
            Motion::Dynamic => false,
        };
        let other_kind = if part.is_collider { BakeSource::Meshes } else { BakeSource::Colliders };
        is_stationary && self.source != other_kind && !part.traits.has_tag(&self.ignore_tag)
    }
}

impl<'a> SelectedGeometry<'a> {
    pub fn select(geometry: &'a Geometry, settings: &BakeSettings) -> Result<Self, BakeError> {
        settings.validate()?;
        if let Some(link) = geometry.links.iter().find(|link| !link.is_valid()) {
            let name = &link.name;
            return Err(BakeError::Settings(format!(
                "The link `{name}` needs finite ends, a cost of 0 or more, and a capacity of 1 or more if it has one."
            )));
        }
        if let Some((area, _)) = geometry.areas.iter().find(|(_, volume)| !volume.is_valid()) {
            return Err(BakeError::Settings(format!(
                "A volume of `{area}` needs a finite position and a size above 0."
            )));
        }

        let parts = geometry.parts.iter().filter(|part| settings.includes(part));
        let of_parts = parts.clone().filter_map(|part| part.traits.area.as_ref());
        let names: BTreeSet<&String> = of_parts.chain(geometry.areas.iter().map(|(name, _)| name)).collect();
        if names.len() >= MAX_AREAS {
            let count = names.len();
            let limit = MAX_AREAS - 1;
            return Err(BakeError::TooLarge(format!("The level has {count} area types; the limit is {limit}.")));
        }
        let area_names: Vec<String> = names.into_iter().cloned().collect();
        let number = |name: Option<&String>| {
            Area(name.and_then(|name| area_names.binary_search(name).ok()).map_or(0, |place| place as u8 + 1))
        };

        let area_volumes = geometry.areas.iter().filter_map(|(name, volume)| {
            let mut bounds = Bounds::around(volume.base())?;
            // Extend the volume downward, so that one placed on a slope or on a voxel's top still covers the floor
            // at its base.
            bounds.min.y -= settings.max_step;
            bounds.max.y += volume.size().y;
            Some(AreaVolume { area: number(Some(name)), footprint: volume.footprint(0.0), bounds })
        });
        let parts = parts.map(|part| (part, number(part.traits.area.as_ref()))).collect();
        Ok(Self { geometry, parts, area_volumes: area_volumes.collect(), area_names })
    }

    /// The index of each triangle to bake.
    pub fn triangles(&self) -> impl Iterator<Item = usize> + '_ {
        self.parts.iter().flat_map(|(part, _)| part.triangles.clone())
    }

    pub fn bounds(&self) -> Option<Bounds> {
        Bounds::union(self.parts.iter().map(|(part, _)| part.bounds))
    }
}
