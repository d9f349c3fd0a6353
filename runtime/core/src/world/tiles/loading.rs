//! Gives the navmeshes all their tiles at once: when a world starts, is restored, or gets another stage.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec3;
use prowl_nav::{BakeError, Geometry, NavMesh, TileBaker};

use super::arrivals::centers_of;
use super::edits::{Edits, LEVEL, Version};
use super::geometry::{bake_failed, too_many_tiles};
use super::job::Job;
use super::profile_tiles::{ProfileTiles, TileChange};
use super::saved::{SavedProfile, SavedTiles};
use super::window::Window;
use crate::project::{Assets, Level};
use crate::sim::{MadeTile, SavedCoverNumbers, Stage, TileMaker, TilePlace, Warning, make_all};
use crate::world::World;

impl World {
    /// Loads the tiles around the level's streaming sources, which are not in the world yet.
    pub(in crate::world) fn start_tiles(&mut self, level: &Level) -> Result<(), BakeError> {
        self.note_stage_problems();
        if !self.stage().is_streamed() {
            return Ok(());
        }
        let entities = level.entities.iter().map(|entity| self.assets.resolve_entity(entity));
        let sources = Vec::from_iter(entities.filter(|it| it.player || it.streaming_source).map(|it| it.position));
        self.load_tiles(&SavedTiles::default(), Edits::default(), &sources, false)
    }

    pub(in crate::world) fn set_stage(&mut self, mut stage: Stage) -> Result<(), Warning> {
        stage.tile_cache = self.nav_overrides.original.tile_cache.clone();
        self.nav_overrides.original = stage;
        self.note_stage_problems();
        self.reload_tiles()
    }

    /// Follows a reload that has changed what tiles are made from.
    pub(in crate::world) fn follow_reload(&mut self, before: &Assets) -> Result<(), Warning> {
        let Some((before, after)) = before.level(&self.level).zip(self.assets.level(&self.level)) else {
            return Ok(());
        };
        let is_same = before.cover == after.cover && (self.stage().is_streamed() || before.bakes().eq(after.bakes()));
        if is_same || self.tiles.profiles.is_empty() { Ok(()) } else { self.reload_tiles() }
    }

    /// If the geometry that was added cannot be baked any more, it is dropped.
    fn reload_tiles(&mut self) -> Result<(), Warning> {
        let sources = self.source_positions();
        let Err(error) = self.load_tiles(&SavedTiles::of(self), self.tiles.edits.clone(), &sources, true) else {
            return Ok(());
        };
        if self.load_tiles(&SavedTiles::default(), Edits::default(), &sources, true).is_err() {
            self.start_from(self.nav_overrides.original.clone(), true);
            self.tiles.edits = Edits::default();
        }
        Err(bake_failed(error))
    }

    fn note_stage_problems(&mut self) {
        for warning in self.nav_overrides.original.warnings.iter() {
            self.tiles.note_problem(warning.to_string());
        }
    }

    /// The stage, with navmeshes that new tiles fit into. One that is missing, or that was made in another way than the
    /// level's settings say, is baked whole.
    pub(super) fn editable_stage(&self) -> Result<Stage, BakeError> {
        let mut stage = self.nav_overrides.original.clone();
        if stage.is_streamed() {
            return Ok(stage);
        }
        for (profile, settings) in self.assets.level(&self.level).into_iter().flat_map(Level::bakes) {
            let baker = TileBaker::new(stage.geometry(), settings)?;
            if stage.own_mesh(profile).is_some_and(|mesh| baker.fits(mesh)) {
                continue;
            }
            let mesh = match NavMesh::bake(stage.geometry(), settings) {
                Err(BakeError::NothingWalkable(_)) => baker.empty_mesh()?,
                baked => baked?,
            };
            stage = stage.with_mesh(profile, Arc::new(mesh));
        }
        Ok(stage)
    }

    /// The main profile comes first.
    pub(super) fn profiles_on(&self, stage: &Stage) -> Result<Vec<ProfileTiles>, BakeError> {
        let Some(level) = self.assets.level(&self.level) else { return Ok(Vec::new()) };
        let bakes = match stage.is_streamed() {
            true => Vec::from_iter(stage.streamed.iter().map(|mesh| (mesh.profile.as_deref(), &mesh.settings))),
            false => level.bakes().collect(),
        };
        let profiles = bakes.into_iter().map(|(profile, settings)| {
            let cover = if profile.is_none() { level.cover.as_ref() } else { None };
            Ok(ProfileTiles::new(profile, TileMaker::of_level(stage, profile, settings, cover)?))
        });
        profiles.collect()
    }

    /// Makes the navmeshes those of `stage`, with the obstacles, unless they have been made from it already.
    pub(super) fn start_from(&mut self, stage: Stage, is_new: bool) {
        if is_new || !stage.revisions().eq(self.nav_overrides.baked.revisions()) {
            self.nav_overrides.replace_stage(stage);
            self.tiles.profiles.clear();
        }
        self.nav_overrides.apply_to(&mut Arc::make_mut(&mut self.view).stage);
        if std::mem::take(&mut self.nav_overrides.needs_cover) {
            self.generate_cover();
        }
    }

    /// Only the tiles that differ from the present ones are made. A streamed navmesh that `saved` does not have starts
    /// with the tiles around `sources`. After an error, nothing has changed.
    pub(super) fn load_tiles(
        &mut self,
        saved: &SavedTiles,
        edits: Edits,
        sources: &[Vec3],
        is_stage_new: bool,
    ) -> Result<(), BakeError> {
        let is_edited = edits.version != LEVEL;
        let stage = match is_edited {
            true if self.tiles.edits.version != LEVEL && !is_stage_new => self.nav_overrides.baked.clone(),
            true => self.editable_stage()?,
            false => self.nav_overrides.original.clone(),
        };
        let mut versions = BTreeSet::from([edits.version]);
        let requests = saved.profiles.iter().flat_map(|profile| &profile.requests);
        versions.extend(requests.flat_map(|request| request.present.into_iter().chain([request.version])));
        let mut geometries = edits.geometries(&versions, stage.geometry());

        let mut profiles = if is_edited || stage.is_streamed() { self.profiles_on(&stage)? } else { Vec::new() };
        let mut makers = Vec::new();
        for tiles in &mut profiles {
            let own =
                saved.profiles.iter().find(|it| it.profile == tiles.profile && it.tile_width == tiles.tile_width());
            if stage.is_streamed() {
                let centers = stage.mesh(tiles.profile.as_deref()).map_or(Vec::new(), |mesh| centers_of(sources, mesh));
                let fresh = || Window::around(&centers, &self.streaming_settings(), tiles.tile_width());
                tiles.window = Some(own.and_then(|own| own.window.clone()).unwrap_or_else(fresh));
            }
            makers.push(tiles.resume(own, &edits, &geometries)?);
            if own.is_none_or(|own| own.window.is_none()) {
                tiles.add_pinned_to_window();
            }
        }

        let level_geometry = stage.geometry().clone();
        self.start_from(stage, is_stage_new);
        let before = std::mem::take(&mut self.tiles.profiles);
        for gone in before.iter().filter(|old| profiles.iter().all(|new| new.profile != old.profile)) {
            self.replace_tiles(Some(gone), None, gone.profile.as_deref(), &saved.cover);
        }
        for (tiles, makers) in profiles.iter().zip(&makers) {
            let old = before.iter().find(|old| old.profile == tiles.profile);
            self.replace_tiles(old, Some((tiles, makers)), tiles.profile.as_deref(), &saved.cover);
        }
        if profiles.is_empty() {
            Arc::make_mut(&mut self.view).claim_table.generated_cover.restore_tiles(Vec::new(), &saved.cover);
        }
        let geometry = match geometries.remove(&edits.version) {
            Some(geometry) if is_edited => Arc::new(geometry),
            _ => level_geometry,
        };
        Arc::make_mut(&mut self.view).stage.set_geometry(geometry);
        self.tiles.profiles = profiles;
        self.tiles.edits = edits;
        Ok(())
    }

    fn replace_tiles(
        &mut self,
        before: Option<&ProfileTiles>,
        after: Option<(&ProfileTiles, &Makers)>,
        profile: Option<&str>,
        cover_numbers: &SavedCoverNumbers,
    ) {
        let old = before.map(ProfileTiles::held).unwrap_or_default();
        let new = after.map(|(tiles, _)| tiles.held()).unwrap_or_default();
        let mut kept = Vec::new();
        let mut to_make = Vec::new();
        for (&position, tile) in &new {
            if tile.edits.is_some() && old.get(&position).is_some_and(|old| old.edits == tile.edits) {
                kept.push(position);
            } else {
                to_make.extend(after.and_then(|(_, makers)| Some((&**makers.get(&tile.version)?, position))));
            }
        }
        let made = make_all(&to_make).into_iter().zip(&to_make);
        let mut changes = Vec::from_iter(made.map(|(made, &(_, position))| TileChange { position, made }));
        for &position in old.keys().filter(|position| !new.contains_key(position)) {
            let tile = self.nav_overrides.baked.mesh(profile).and_then(|mesh| mesh.tile_at(position)).cloned();
            changes.push(TileChange { position, made: MadeTile { tile, ..MadeTile::default() } });
        }
        if !changes.is_empty() {
            self.change_mesh(profile, &changes, None);
        }

        if let (None, Some((tiles, _))) = (profile, after) {
            let cover = &mut Arc::make_mut(&mut self.view).claim_table.generated_cover;
            let kept = kept.into_iter().map(|position| (position, cover.of_tile(position)));
            let all = kept.chain(changes.into_iter().map(|change| (change.position, change.made.cover)));
            let width = tiles.tile_width();
            let all = all.filter_map(|(position, points)| Some((TilePlace { position, width }, points?))).collect();
            cover.restore_tiles(all, cover_numbers);
        }
    }
}

type Makers = BTreeMap<Version, Arc<TileMaker>>;

impl ProfileTiles {
    /// Takes on the edits, and the tiles that were on their way. Returns a maker for each version of the geometry.
    fn resume(
        &mut self,
        saved: Option<&SavedProfile>,
        edits: &Edits,
        geometries: &BTreeMap<Version, Geometry>,
    ) -> Result<Makers, BakeError> {
        let mut makers = Makers::from([(LEVEL, self.level_maker.clone())]);
        for (&version, geometry) in geometries.range(LEVEL + 1..) {
            makers.insert(version, Arc::new(self.level_maker.edited(geometry)?));
        }
        self.version = edits.version;
        self.edited_maker = makers[&edits.version].clone();
        for edit in edits.present.values() {
            let touched = self.touched_by_edit(&geometries[&edits.version], &edit.name);
            self.count_edit(edit, &touched.ok_or_else(|| too_many_tiles(&edit.name))?);
        }
        for request in saved.into_iter().flat_map(|saved| &saved.requests) {
            // A patch may have turned streaming on or off since the game was saved.
            if request.present.is_some() == self.is_loaded(request.position) {
                self.queue.push(*request, Job::new(makers[&request.version].clone(), request.position));
            }
        }
        Ok(makers)
    }
}
