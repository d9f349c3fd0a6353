//! The way of a sound where nobody can walk: through windows and gaps, and over fences and the edges of balconies.
//!
//! Each such opening is at a wall of the navmesh. So the search spreads over the floor, tries the walls that it meets,
//! and spreads again from the floor beyond each opening.

use glam::Vec3;
use prowl_nav::{Filter, KeyRing, Query, Wall};

use super::sound::{Detour, EAR_HEIGHT};
use super::surroundings::Surroundings;

/// A wall is tried in steps of this many meters, along it and into it.
const STEP: f32 = 0.25;
/// A high window is looked for this many meters above the ears.
const HIGH_WINDOW: f32 = 0.7;
/// The most meters of a wall together with the furniture at its window.
const THICKEST_WALL: f32 = 4.0;
/// What is lower than this many meters is floor. What is higher is a sill, which the sound has yet to pass.
const LOWEST_SILL: f32 = 0.5;
/// Sound passes only where the level has ground within this many meters below, and so not around the edge of the world.
const DEEPEST_DROP: f32 = 50.0;
/// Where a walk around is at most this many meters longer, the opening is only the top of some furniture.
const SHORT_WAY_AROUND: f32 = 3.0;
/// Points within this many meters of each other belong to one opening.
const SAME_OPENING: f32 = 1.5;
/// The cosine above which a direction meets a surface squarely.
const SQUARE: f32 = 0.995;
/// The jambs of a gap are looked for this many meters behind the face of its wall.
const INTO_GAP: f32 = 0.02;
/// These bound the work for one noise and one listener.
const MAX_FLOORS: usize = 3;
const MAX_OPENINGS: usize = 8;

/// A place where sound passes a wall of the navmesh.
#[derive(Clone, Copy)]
struct Opening {
    /// On the floor, just before the wall.
    front: Vec3,
    /// Just beyond the wall, as high as `front`.
    back: Vec3,
    /// The ground under `back`.
    landing: Vec3,
    /// The meters above the ears at which it is open.
    rise: f32,
}

/// A point from which the search spreads over a floor.
#[derive(Clone, Copy)]
struct Source {
    position: Vec3,
    /// The way from the start of the search to here. `None` at the start.
    way: Option<Detour>,
    /// The opening that it lies beyond.
    beyond: Option<Opening>,
}

struct Candidate {
    source: Source,
    wall: Wall,
    /// No way through this wall is shorter.
    least: f32,
}

struct Search<'a> {
    surroundings: Surroundings<'a>,
    query: Query<'a>,
    /// The navmesh keeps this many meters from the level's walls.
    radius: f32,
    goal: Vec3,
    /// Whether it goes from the listener to the noise.
    is_backward: bool,
    longest: f32,
    sources: Vec<Source>,
    /// The most promising is the last.
    candidates: Vec<Candidate>,
}

impl Surroundings<'_> {
    /// The shortest way from a noise to a listener that passes an opening, if one is shorter than `longest`.
    pub(super) fn through_openings(self, noise: Vec3, feet: Vec3, longest: f32) -> Option<Detour> {
        let mesh = self.stage.mesh(None).filter(|_| longest > noise.distance(feet))?;
        let query = mesh.query(&Filter::default()).with_keys(KeyRing::STEP);
        let floor_height = |point| query.closest_point(point).ok().flatten().map_or(f32::MIN, |floor| floor.position.y);
        // An edge is found only from above. A sound takes the same way in both directions.
        let is_backward = floor_height(noise) <= floor_height(feet) + LOWEST_SILL;
        let (start, goal) = if is_backward { (feet, noise) } else { (noise, feet) };
        let radius = mesh.agent_dimensions().radius;
        let (sources, candidates) = (Vec::new(), Vec::new());
        let mut search = Search { surroundings: self, query, radius, goal, is_backward, longest, sources, candidates };
        search.spread_from(Source { position: start, way: None, beyond: None });
        search.run()
    }
}

impl Source {
    fn length(&self) -> f32 {
        self.way.map_or(0.0, |way| way.length)
    }
}

impl Search<'_> {
    fn run(mut self) -> Option<Detour> {
        let mut best = None;
        let mut tried = 0;
        while tried < MAX_OPENINGS
            && let Some(candidate) = self.candidates.pop().filter(|candidate| candidate.least < self.longest)
        {
            for opening in self.openings_in(&candidate) {
                if self.leads_on(&opening) {
                    tried += 1;
                    best = self.pass(candidate.source, opening).or(best);
                }
            }
        }
        best
    }

    /// Returns the whole way through an opening, if it is the shortest so far. Otherwise the search may go on beyond it.
    fn pass(&mut self, source: Source, opening: Opening) -> Option<Detour> {
        let way = self.way_through(source, opening)?;
        if let Some(whole) = self.on_to_goal(way, opening) {
            self.longest = whole.length;
            return Some(whole);
        }
        let is_new = self.passed().all(|passed| passed.landing.distance(opening.landing) > SAME_OPENING);
        if is_new && self.sources.len() < MAX_FLOORS {
            let way = Detour { length: way.length + (opening.back.y - opening.landing.y).max(0.0), ..way };
            self.spread_from(Source { position: opening.landing, way: Some(way), beyond: Some(opening) });
        }
        None
    }

    /// The openings that the search has spread from.
    fn passed(&self) -> impl Iterator<Item = Opening> {
        self.sources.iter().filter_map(|source| source.beyond)
    }

    fn spread_from(&mut self, source: Source) {
        self.sources.push(source);
        // The walk keeps away from corners, and so is a little longer than the sound's way.
        let left = self.longest - source.length() + 2.0 * self.radius;
        for wall in self.query.walls_on_the_way(source.position, Some(self.goal), left).unwrap_or_default() {
            let leasts = points_along(&wall).map(|point| self.least_through(&source, &wall, point));
            let least = leasts.fold(f32::MAX, f32::min);
            if least < self.longest {
                self.candidates.push(Candidate { source, wall, least });
            }
        }
        self.candidates.sort_by(|a, b| b.least.total_cmp(&a.least));
    }

    /// No way through this point of a wall is shorter.
    fn least_through(&self, source: &Source, wall: &Wall, point: Vec3) -> f32 {
        let before_wall = point - wall.normal * self.radius / 2.0;
        let walk = (wall.distance - 2.0 * self.radius).max(source.position.distance(before_wall));
        source.length() + walk + before_wall.distance(self.goal)
    }

    /// The openings in a wall, each at its most promising point. The most promising comes first.
    fn openings_in(&self, Candidate { source, wall, .. }: &Candidate) -> Vec<Opening> {
        let mut openings: Vec<(f32, Opening)> = Vec::new();
        let mut was_open = false;
        for point in points_along(wall) {
            let least = self.least_through(source, wall, point);
            let mut rises = [0.0, HIGH_WINDOW].into_iter().take_while(|_| least < self.longest);
            let found = rises.find_map(|rise| self.opening_at(point, -wall.normal, rise));
            match (found, openings.last_mut()) {
                (Some(opening), Some(last)) if was_open && least < last.0 => *last = (least, opening),
                (Some(opening), _) if !was_open => openings.push((least, opening)),
                _ => {}
            }
            was_open = found.is_some();
        }
        openings.sort_by(|a, b| a.0.total_cmp(&b.0));
        openings.into_iter().take(MAX_OPENINGS).map(|(_, opening)| opening).collect()
    }

    fn opening_at(&self, edge: Vec3, outward: Vec3, rise: f32) -> Option<Opening> {
        let ear = edge + Vec3::Y * (EAR_HEIGHT + rise);
        let Some((hit, normal)) = self.surroundings.first_solid(ear, ear + outward * (self.radius + 4.0 * STEP)) else {
            return self.opening_toward(edge, outward, rise);
        };
        if hit.distance(ear) > self.radius + STEP
            && let Some(opening) = self.opening_toward(edge, outward, rise)
        {
            return Some(opening);
        }
        // The navmesh bends around the jambs of a narrow gap, so its wall faces a jamb there, and not the gap.
        let normal = normal.with_y(0.0).try_normalize()?;
        if normal.dot(outward).abs() > SQUARE {
            return None;
        }
        let axes = [normal, normal.cross(Vec3::Y)].map(|axis| axis * axis.dot(outward).signum());
        let leads_between_jambs = |&axis: &Vec3| self.is_in_gap(edge + axis * ((hit - ear).dot(axis) + INTO_GAP), axis);
        axes.into_iter().filter(leads_between_jambs).find_map(|axis| self.opening_toward(edge, axis, rise))
    }

    fn opening_toward(&self, edge: Vec3, outward: Vec3, rise: f32) -> Option<Opening> {
        let is_open = |from, to| self.surroundings.first_solid(from, to).is_none();
        let up = Vec3::Y * (EAR_HEIGHT + rise);
        let front = edge + outward * self.radius / 2.0;
        let beyond = |step: u32| edge + outward * (self.radius + STEP * step as f32);
        let mut backs =
            (1..=(THICKEST_WALL / STEP) as u32 + 1).map(beyond).take_while(|&back| is_open(edge + up, back + up));
        let (back, landing) = backs.find_map(|back| {
            let ground =
                self.surroundings.stage.rays().first_solid_hit(back + up, back - Vec3::Y * DEEPEST_DROP)?.position;
            let is_past_wall = ground.y < edge.y + LOWEST_SILL && !self.is_in_gap(ground, outward);
            is_past_wall.then_some((back, ground))
        })?;
        // A door that is a little lower or narrower than its doorway still shuts it.
        let waist = front.midpoint(back) + Vec3::Y * EAR_HEIGHT / 2.0;
        if self.surroundings.doors.near(waist, front.distance(back) / 2.0).any(|door| !door.is_open()) {
            return None;
        }
        if rise > 0.0 {
            // Without a lintel or a ceiling, it is the top of a wall and not a window.
            let heights = (1..=(EAR_HEIGHT / STEP) as u32).map(|step| up + Vec3::Y * STEP * step as f32);
            let has_lintel = heights
                .into_iter()
                .any(|height| !is_open(front + up, front + height) || !is_open(front + height, back + height));
            if !(has_lintel && is_open(edge + Vec3::Y * EAR_HEIGHT, edge + up)) {
                return None;
            }
        }
        Some(Opening { front, back, landing, rise })
    }

    /// Whether a point on the ground is between the jambs of a gap that is too narrow to walk through.
    fn is_in_gap(&self, ground: Vec3, outward: Vec3) -> bool {
        let ear = ground + Vec3::Y * EAR_HEIGHT;
        let aside = outward.cross(Vec3::Y) * 2.0 * self.radius;
        !self.surroundings.is_open(ear, ear + aside) && !self.surroundings.is_open(ear, ear - aside)
    }

    /// Whether an opening leads to floor that the search is not on already.
    fn leads_on(&self, opening: &Opening) -> bool {
        let leads_back = self.passed().any(|passed| {
            passed.front.distance(opening.landing) < SAME_OPENING
                && (passed.back - passed.front).dot(opening.back - opening.front) < 0.0
                && self.surroundings.wall_between(passed.front, opening.landing).is_none()
        });
        let around = opening.front.distance(opening.landing) + SHORT_WAY_AROUND;
        let is_level = opening.front.y - opening.landing.y < LOWEST_SILL;
        let can_walk_around =
            || self.query.short_walk([opening.front, opening.landing], around, &|_, _| true).is_some();
        !(leads_back || is_level && can_walk_around())
    }

    /// The way from the start of the search to the back of an opening. Its own `opening` is the corner nearest the listener.
    fn way_through(&self, source: Source, opening: Opening) -> Option<Detour> {
        let through = libm::hypotf(opening.front.distance(opening.back), opening.rise);
        let left = self.longest - source.length() - through - opening.back.distance(self.goal);
        let leg = self.leg(source.position, opening.front, left)?;
        let is_drop = opening.back.y - opening.landing.y > EAR_HEIGHT;
        let corner = match source.way {
            Some(way) if self.is_backward => way.opening,
            None if self.is_backward => leg.opening,
            _ if is_drop => opening.front,
            _ => opening.landing,
        };
        Some(Detour { length: source.length() + leg.length + through, opening: corner })
    }

    fn on_to_goal(&self, way: Detour, opening: Opening) -> Option<Detour> {
        let left = self.longest - way.length;
        let through_air = opening.back.distance(self.goal);
        if self.surroundings.is_open(opening.back + Vec3::Y * EAR_HEIGHT, self.surroundings.raised(self.goal)) {
            return (through_air < left).then_some(Detour { length: way.length + through_air, ..way });
        }
        let leg = self.leg(opening.landing, self.goal, left)?;
        let length = libm::hypotf(leg.length, opening.back.y - opening.landing.y).max(through_air);
        let corner = if self.is_backward { way.opening } else { leg.opening };
        (length < left).then_some(Detour { length: way.length + length, opening: corner })
    }

    /// A part of the way that is straight or follows the floor. The ends are in the order of the search.
    fn leg(&self, from: Vec3, to: Vec3, longest: f32) -> Option<Detour> {
        let (near_noise, near_listener) = if self.is_backward { (to, from) } else { (from, to) };
        if from.distance(to) > longest {
            None
        } else if self.surroundings.wall_between(near_noise, near_listener).is_none() {
            Some(Detour { length: from.distance(to), opening: near_noise })
        } else {
            self.surroundings.along_floor(near_noise, near_listener, longest)
        }
    }
}

fn points_along(wall: &Wall) -> impl Iterator<Item = Vec3> {
    let count = (wall.start.distance(wall.end) / STEP).ceil().max(1.0);
    (0..count as u32).map(move |index| wall.start.lerp(wall.end, (index as f32 + 0.5) / count))
}
