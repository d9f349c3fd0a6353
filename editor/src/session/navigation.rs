//! The level's navigation as it now stands: the profile that is shown, and which obstacles and links are switched on.

use std::collections::BTreeSet;

use prowl_core::Input;
use prowl_core::places::Door;
use prowl_core::project::{Level, Obstacle};
use prowl_nav::{BakeSettings, Link, TilePosition, Volume};

use super::{OpenLevel, Play, Selection};
use crate::workers::audit::AuditInput;
use crate::workers::overlay::{OverlayInput, ShownMesh};
use crate::workers::reachability::ReachabilityInput;

/// A door as it stands in the run, or else at the start.
pub struct ShownDoor<'a> {
    pub door: &'a Door,
    /// Its index in the level.
    pub index: usize,
    /// From 0 for shut to 1 for wide open.
    pub openness: f32,
    pub is_locked: bool,
}

impl ShownDoor<'_> {
    pub fn is_open(&self) -> bool {
        self.openness >= 0.5
    }

    pub fn state_in_words(&self) -> &'static str {
        match (self.is_open(), self.is_locked) {
            (true, true) => "open, locked",
            (true, false) => "open",
            (false, true) => "locked",
            (false, false) => "shut",
        }
    }
}

/// A view of the open level, as the run has changed it if there is a run.
#[derive(Clone, Copy)]
pub struct Navigation<'a> {
    pub(super) level: Option<&'a Level>,
    pub(super) open_level: &'a OpenLevel,
    pub(super) play: Option<&'a Play>,
}

impl<'a> Navigation<'a> {
    /// The name and the settings of the navmesh that is shown.
    pub fn shown_bake(self) -> Option<(Option<&'a str>, &'a BakeSettings)> {
        self.level?.bakes().nth(self.open_level.profile.map_or(0, |index| index + 1))
    }

    /// Every area type that the level or its mesh files name.
    pub fn area_names(self) -> BTreeSet<&'a str> {
        let Some(level) = self.level else { return BTreeSet::new() };
        let of_pieces = level.geometry.iter().flat_map(|piece| piece.parts.values().chain([&piece.traits]));
        let baked = self.open_level.baker.staged.bakes.values().flat_map(|baked| baked.mesh.area_names());
        let names = of_pieces.filter_map(|traits| traits.area.as_ref()).chain(baked).chain(&level.added_area_types);
        names.chain(level.areas.iter().map(|volume| &volume.area)).map(String::as_str).collect()
    }

    /// Whether an obstacle blocks the way: in the run if there is one, and otherwise at the start.
    pub fn is_blocking(self, obstacle: &Obstacle) -> bool {
        let live = self.play.and_then(|play| play.frame.obstacles.get(&obstacle.name));
        live.map_or(obstacle.enabled && self.play.is_none(), |&(_, enabled)| enabled)
    }

    /// Each obstacle's name, its volume and whether it blocks. In a run they come, go and move.
    pub fn shown_obstacles(self) -> Vec<(&'a String, Volume, bool)> {
        match (self.play, self.level) {
            (Some(play), _) => {
                play.frame.obstacles.iter().map(|(name, &(volume, blocks))| (name, volume, blocks)).collect()
            }
            (_, level) => {
                level.iter().flat_map(|it| &it.obstacles).map(|it| (&it.name, it.volume, it.enabled)).collect()
            }
        }
    }

    /// The selection for an item of [`shown_obstacles`](Self::shown_obstacles), if the level has that obstacle.
    pub fn shown_obstacle(self, index: usize, name: &str) -> Option<Selection> {
        let by_name = || self.level?.obstacles.iter().position(|it| it.name == name);
        (if self.play.is_some() { by_name() } else { Some(index) }).map(Selection::Obstacle)
    }

    pub fn shown_doors(self) -> Vec<ShownDoor<'a>> {
        let doors = self.level.map_or(&[][..], |level| &level.doors);
        let shown = |(index, door): (usize, &'a Door)| {
            let live = self.play.and_then(|play| play.frame.doors.get(door.name.as_str()));
            let openness = live.map_or(f32::from(door.open), |live| live.openness);
            ShownDoor { door, index, openness, is_locked: live.map_or(door.locked, |live| live.is_locked) }
        };
        doors.iter().enumerate().map(shown).collect()
    }

    /// Whether a link can be taken, in the run or at the start.
    pub fn is_open(self, link: &Link) -> bool {
        self.play.map_or(link.enabled, |play| !play.frame.closed_links.contains(&link.name))
    }

    /// Toggles an obstacle or a link in the run, without editing the level. Returns whether there was one to toggle.
    pub fn switch(self, what: &Selection) -> bool {
        let (Some(play), Some(level)) = (self.play, self.level) else { return false };
        let input = match *what {
            Selection::Obstacle(index) if let Some(obstacle) = level.obstacles.get(index) => {
                Input::EnableObstacle(obstacle.name.clone(), !self.is_blocking(obstacle))
            }
            Selection::Link(index) if let Some(link) = level.links.get(index) => {
                Input::EnableLink(link.name.clone(), !self.is_open(link))
            }
            _ => return false,
        };
        play.send(input);
        true
    }

    /// Whether the navmesh that is shown fits the level, but was baked by an older version of Prowl.
    pub fn is_from_older_bake(self) -> bool {
        let baker = &self.open_level.baker;
        let shown = self.shown_bake().and_then(|(profile, _)| baker.staged.bake_of(profile));
        baker.staged.ready.is_some()
            && !baker.is_showing_game()
            && shown.is_some_and(|baked| baked.mesh.is_from_older_bake())
    }

    /// `None` if the navmesh is streamed, out of date or from an older bake, or is a game's, whose bake settings are not
    /// known.
    pub(super) fn audit_input(self) -> Option<AuditInput> {
        let baker = &self.open_level.baker;
        if baker.is_showing_game() || self.is_from_older_bake() || self.level?.streaming.is_some() {
            return None;
        }
        let baked = baker.staged.bake_of(self.shown_bake()?.0)?.clone();
        Some(AuditInput { baked, geometry: baker.staged.ready.as_ref()?.geometry().clone() })
    }

    fn reachability_input(self, level: &Level) -> ReachabilityInput {
        if self.open_level.overlay_builder.options.asked_about.is_none() {
            return ReachabilityInput::default();
        }
        ReachabilityInput {
            starts: level.entities.iter().map(|entity| entity.position).collect(),
            filter: level.filter.clone(),
            near_misses: self.open_level.auditor.near_misses.clone(),
        }
    }

    /// The tiles of the shown navmesh that are on their way in the run.
    pub fn pending_tiles(self) -> &'a [TilePosition] {
        let profile = self.shown_bake().and_then(|(profile, _)| profile).map(str::to_owned);
        self.play.and_then(|play| play.frame.pending_tiles.get(&profile)).map_or(&[], Vec::as_slice)
    }

    pub(super) fn overlay_input(self) -> Option<OverlayInput> {
        let level = self.level?;
        let staged = &self.open_level.baker.staged;
        let blocking = self.shown_obstacles().into_iter().filter(|(_, volume, blocks)| volume.is_valid() && *blocks);
        let obstacles = || blocking.map(|(_, volume, _)| volume).collect();
        let profile = self.shown_bake()?.0;
        let shown = match (self.play, &staged.ready, &level.streaming) {
            (Some(play), ..) => {
                ShownMesh::Playing { stage: play.frame.stage.clone(), pending: self.pending_tiles().to_vec() }
            }
            (None, Some(stage), Some(streaming)) => {
                ShownMesh::AroundCamera { stage: stage.clone(), radius: streaming.radius, obstacles: obstacles() }
            }
            (None, ..) => ShownMesh::Baked { obstacles: obstacles() },
        };
        Some(OverlayInput {
            baked: staged.bake_of(profile)?.clone(),
            geometry: staged.ready.as_ref().map(|stage| stage.geometry().clone()),
            profile: profile.map(str::to_owned),
            shown,
            reachability: self.reachability_input(level),
        })
    }
}

/// The settings of one of a level's profiles, or else of its main navmesh.
pub fn bake_mut(level: &mut Level, profile: Option<usize>) -> &mut BakeSettings {
    profile.and_then(|index| level.profiles.get_mut(index)).map_or(&mut level.bake, |profile| &mut profile.bake)
}
