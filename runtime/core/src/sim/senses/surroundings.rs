//! What blocks sight and sound: the level's geometry, its obstacles and its shut doors.

use std::sync::Arc;

use glam::Vec3;

use crate::logic::EntityId;
use crate::perception::Shadow;
use crate::sim::doors::Doors;
use crate::sim::{Stage, View};

/// A shadow hides whoever has any of their lowest this many meters in it.
const SHADOW_REACH: f32 = 0.5;

/// One line of sight that a game is asked about.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SightRay<'a> {
    /// Where the line starts.
    pub from: Vec3,
    /// Where it ends.
    pub to: Vec3,
    /// The sight layers that block it.
    pub layers: &'a [String],
    /// The entity that is looking or asking.
    pub looker: EntityId,
    /// The entity that it looks at. It is `None` for a line to a point, such as a test for cover.
    pub target: Option<EntityId>,
}

/// A game's own line-of-sight test, which learns who is looking at whom. It returns true if the line is clear.
#[doc(alias = "raycast", alias = "line_of_sight")]
pub type SightTest = Arc<dyn Fn(&SightRay) -> bool + Send + Sync>;

/// What a line has hit.
#[derive(Clone, Copy, Debug)]
pub enum Blocker<'a> {
    /// This triangle of the level's geometry.
    Triangle(usize),
    /// The obstacle with this name.
    Obstacle(&'a str),
    /// The shut door with this name.
    Door(&'a str),
}

/// Where a line is blocked.
#[derive(Clone, Copy, Debug)]
pub struct Blocked<'a> {
    /// What blocks it.
    pub by: Blocker<'a>,
    /// The point that was hit.
    pub position: Vec3,
    /// The unit normal there. It may point to either side.
    pub normal: Vec3,
}

/// What a line stands for.
#[derive(Clone, Copy)]
pub enum Medium<'a> {
    /// Sight that these layers block.
    Sight(&'a [String]),
    /// Sound, which everything solid blocks, glass too.
    Sound,
}

impl Medium<'_> {
    fn is_blocked_by(self, layers: &[String]) -> bool {
        match self {
            Self::Sight(blocking) => layers.iter().any(|layer| blocking.contains(layer)),
            Self::Sound => true,
        }
    }
}

/// A level as senses meet it.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    /// It has the obstacles too: see [`Stage::with_obstacles_of`].
    pub stage: &'a Stage,
    /// The doors, as they stand.
    pub doors: &'a Doors,
}

impl<'a> Surroundings<'a> {
    /// The first thing that blocks a line.
    pub fn first_blocker(self, from: Vec3, to: Vec3, medium: Medium) -> Option<Blocked<'a>> {
        let hit = match medium {
            Medium::Sight(layers) => self.stage.rays().first_hit_on(from, to, layers),
            Medium::Sound => self.stage.rays().first_solid_hit(from, to),
        };
        let in_level =
            hit.map(|hit| Blocked { by: Blocker::Triangle(hit.triangle), position: hit.position, normal: hit.normal });
        let all = [in_level, self.first_obstacle(from, to, medium), self.first_door(from, to, medium)];
        all.into_iter().flatten().min_by(|a, b| a.position.distance(from).total_cmp(&b.position.distance(from)))
    }

    /// The point and the normal of the first solid surface on a line: of the geometry, an obstacle or a shut door. Unlike
    /// sight, this counts glass, and an obstacle in which the line ends.
    pub(crate) fn first_solid(self, from: Vec3, to: Vec3) -> Option<(Vec3, Vec3)> {
        let direction = (to - from).try_normalize()?;
        let mut first = self.stage.rays().first_solid_hit(from, to).map(|hit| (hit.position, hit.normal));
        let mut consider = |point: Vec3, normal: Vec3| {
            if from.distance_squared(point) <= from.distance_squared(first.map_or(to, |(nearest, _)| nearest)) {
                first = Some((point, normal));
            }
        };
        self.stage.obstacles.for_each_near(from, to, |obstacle| {
            let beyond = to + direction * (obstacle.volume.size().length() + 1.0);
            if let Some(entry) = obstacle.entry(from, beyond) {
                consider(from.lerp(beyond, entry.time), entry.normal);
            }
        });
        if let Some(door) = self.doors.shut_between(from, to, |_| true)
            && let Some(fraction) = door.crossing(from, to)
        {
            consider(from.lerp(to, fraction), door.normal());
        }
        first
    }

    #[inline]
    fn first_obstacle(self, from: Vec3, to: Vec3, medium: Medium) -> Option<Blocked<'a>> {
        let mut first = None;
        let mut earliest = f32::MAX;
        self.stage.obstacles.for_each_near(from, to, |obstacle| {
            if let Some(entry) = obstacle.entry(from, to)
                && entry.time < earliest
                && medium.is_blocked_by(&obstacle.value)
            {
                earliest = entry.time;
                let position = from.lerp(to, entry.time);
                first = Some(Blocked { by: Blocker::Obstacle(&obstacle.name), position, normal: entry.normal });
            }
        });
        first
    }

    #[inline]
    pub(super) fn first_door(self, from: Vec3, to: Vec3, medium: Medium) -> Option<Blocked<'a>> {
        let door = self.doors.shut_between(from, to, |door| medium.is_blocked_by(&door.sight_layers))?;
        let position = from.lerp(to, door.crossing(from, to)?);
        Some(Blocked { by: Blocker::Door(door.name()), position, normal: door.normal() })
    }

    /// What blocks a line, in words: `the shut door “Vault”`.
    pub fn describe(self, blocker: Blocker) -> String {
        match blocker {
            Blocker::Triangle(triangle) => format!("“{}”", self.stage.geometry().name_at(triangle)),
            Blocker::Obstacle(name) => format!("the obstacle “{name}”"),
            Blocker::Door(name) => format!("the shut door “{name}”"),
        }
    }
}

impl View {
    #[inline]
    pub fn surroundings(&self) -> Surroundings<'_> {
        Surroundings { stage: &self.stage, doors: &self.doors }
    }

    /// A game's test takes the place of the geometry. Obstacles and doors are the world's own, so they block either way.
    #[inline]
    pub fn is_clear(&self, ray: &SightRay) -> bool {
        let &SightRay { from, to, layers, .. } = ray;
        let is_past_geometry = match &self.ray_cast {
            Some(games_test) => games_test(ray),
            None => self.stage.rays().is_clear(from, to, layers),
        };
        is_past_geometry
            && self.surroundings().first_obstacle(from, to, Medium::Sight(layers)).is_none()
            && self.surroundings().first_door(from, to, Medium::Sight(layers)).is_none()
    }

    /// The darkest shadow that an entity with its feet at this position is in.
    #[inline]
    pub fn shadow_at(&self, feet: Vec3) -> Option<&Shadow> {
        let mut darkest: Option<&Shadow> = None;
        self.shadows.for_each_near(feet, feet, |shadow| {
            if shadow.touches(feet, SHADOW_REACH)
                && darkest.is_none_or(|darkest| shadow.value.visibility < darkest.visibility)
            {
                darkest = Some(&shadow.value);
            }
        });
        darkest
    }
}
