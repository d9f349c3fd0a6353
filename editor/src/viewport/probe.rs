//! The tools that test the navmesh by clicking: path, raycast, and why a point is not walkable.

use glam::Vec3;
use prowl_nav::{Barrier, CutOff, Path, PathStatus, Query, Verdict};

use super::canvas::Canvas;
use super::nav_overlay::arc;
use super::overlay_colors::verdict_look;
use crate::commands::ProbeKind;
use crate::session::Session;
use crate::text::count;
use crate::theme::scene as colors;
use crate::workers::overlay::NavMeshOverlay;
use crate::workers::reachability::Unreachable;

/// A click within this many meters of a near miss is about that near miss.
const NEAR_MISS_RANGE: f32 = 1.0;
/// An answer names at most this many of the near misses on the way to a floor.
const MAX_NEAR_MISSES: usize = 3;

/// What the navmesh says.
#[derive(Default)]
pub struct Answer {
    pub words: String,
    pub is_yes: bool,
    lines: Vec<Vec<Vec3>>,
}

impl Answer {
    fn no(words: &str) -> Self {
        Self { words: words.to_owned(), ..Self::default() }
    }
}

pub struct Probe {
    pub kind: ProbeKind,
    clicks: Vec<Vec3>,
    pub answer: Option<Answer>,
}

impl Probe {
    pub fn new(kind: ProbeKind) -> Self {
        Self { kind, clicks: Vec::new(), answer: None }
    }

    pub fn click(&mut self, floor: Vec3) {
        if self.clicks.len() == 2 || self.kind == ProbeKind::WhyNotWalkable {
            self.clicks.clear();
        }
        self.clicks.push(floor);
    }

    /// The point for which the bake's verdict is wanted.
    pub fn asked_about(&self) -> Option<Vec3> {
        if self.kind == ProbeKind::WhyNotWalkable { self.clicks.first().copied() } else { None }
    }

    pub fn advice(&self) -> &'static str {
        match (self.kind, self.clicks.len()) {
            (ProbeKind::WhyNotWalkable, _) => "Click any floor to see why it is walkable or not. Press Esc to finish.",
            (_, 1) => "Click the goal. Press Esc to finish.",
            _ => "Click the start, and then the goal. Press Esc to finish.",
        }
    }

    /// Repeats the test, because the navmesh may have changed. Until the second click, the `hovered` floor is the goal.
    pub fn update(&mut self, session: &Session, hovered: Option<Vec3>) {
        self.answer = self.ask(session, hovered);
    }

    fn ask(&self, session: &Session, hovered: Option<Vec3>) -> Option<Answer> {
        let Some(overlay) = &session.open_level.overlay_builder.overlay else {
            return Some(Answer::no("Bake a navmesh first."));
        };
        let start = *self.clicks.first()?;
        let goal = self.clicks.get(1).copied().or(hovered);
        let query = overlay.mesh.query(&session.level()?.1.filter);
        match self.kind {
            ProbeKind::Path => path(&query, start, goal?),
            ProbeKind::Raycast => raycast(&query, start, goal?),
            ProbeKind::WhyNotWalkable if session.open_level.baker.staged.ready.is_none() => {
                Some(Answer::no("The level has changed: bake again."))
            }
            ProbeKind::WhyNotWalkable if session.navigation().is_from_older_bake() => {
                Some(Answer::no("An older version baked this navmesh: bake again."))
            }
            ProbeKind::WhyNotWalkable => {
                Some(explain(session, overlay, start, overlay.verdict.filter(|(at, _)| *at == start)?.1))
            }
        }
    }

    pub fn draw(&self, canvas: &Canvas) {
        let color =
            if self.answer.as_ref().is_none_or(|answer| answer.is_yes) { colors::SELECTION } else { colors::ALERT };
        for stroke in [(4.4, colors::LABEL_BACK), (2.4, color)] {
            for line in self.answer.iter().flat_map(|answer| &answer.lines) {
                canvas.line(line, stroke);
            }
        }
        for &click in &self.clicks {
            canvas.dot(click, 5.0, color);
        }
    }
}

const OFF_THE_MESH: &str = "The start is too far from the navmesh.";

fn path(query: &Query, start: Vec3, goal: Vec3) -> Option<Answer> {
    let mut path = Path::default();
    query.find_path(start, goal, &mut path).ok()?;
    let mut line = Vec::new();
    for (number, corner) in path.corners().enumerate() {
        line.push(corner);
        let entered = path.crossings().iter().filter(|(entry, _)| *entry == number);
        line.extend(entered.flat_map(|(_, crossing)| arc(crossing.kind, crossing.from, crossing.to)));
    }
    let mut words = match path.status() {
        PathStatus::Complete => format!("Path: {:.1} m", path.length()),
        PathStatus::Partial => format!("The goal cannot be reached. Partial path: {:.1} m", path.length()),
        _ => return Some(Answer::no(OFF_THE_MESH)),
    };
    words += &format!(", {}", count(path.corners().len(), "corner"));
    if !path.crossings().is_empty() {
        words += &format!(", {}", count(path.crossings().len(), "link"));
    }
    if path.has_coarse_part() {
        words += ", on the coarse graph where tiles are not loaded";
    }
    Some(Answer { words, is_yes: path.status() == PathStatus::Complete, lines: vec![line] })
}

fn raycast(query: &Query, start: Vec3, goal: Vec3) -> Option<Answer> {
    let Some(raycast_result) = query.raycast(start, goal).ok()? else { return Some(Answer::no(OFF_THE_MESH)) };
    let end = raycast_result.end.position;
    let is_clear = raycast_result.wall_normal.is_none();
    let words = format!("{} {:.1} m", if is_clear { "Clear for all" } else { "Blocked after" }, start.distance(end));
    let normal = raycast_result.wall_normal.map(|normal| vec![end, end + normal]);
    Some(Answer { words, is_yes: is_clear, lines: normal.into_iter().chain([vec![start, end]]).collect() })
}

fn explain(session: &Session, overlay: &NavMeshOverlay, at: Vec3, verdict: Option<Verdict>) -> Answer {
    let Some(verdict) = verdict else {
        return Answer::no("Not baked. It moves, has the ignore tag, or lies outside the bake's source or bounds.");
    };
    if verdict == Verdict::Walkable && overlay.mesh.is_on_mesh(at, 0.4) == Ok(false) {
        return Answer::no("Carved out. An obstacle is within the agent radius.");
    }
    if let Some(unreachable) = &overlay.unreachable {
        return explain_unreachable(unreachable, at);
    }
    let (_, name, reason) = verdict_look(verdict);
    let mut words = format!("{name}. {reason}");
    let mut misses = session.open_level.auditor.near_misses.as_deref().unwrap_or_default().iter();
    if verdict != Verdict::Walkable
        && let Some(miss) = misses.find(|miss| miss.position.distance(at) < NEAR_MISS_RANGE)
    {
        words += &format!("\n{}. {}", miss.title(), miss.remedy());
    }
    Answer { words, is_yes: verdict == Verdict::Walkable, lines: Vec::new() }
}

/// The line leads from the clicked point to what is in the way.
fn explain_unreachable(unreachable: &Unreachable, at: Vec3) -> Answer {
    let (reason, lines) = match unreachable {
        Unreachable::Blocked => (" by an obstacle, or by a link that is turned off.".to_owned(), Vec::new()),
        Unreachable::ForbiddenByFilter => (" by an area or a link that the level forbids.".to_owned(), Vec::new()),
        Unreachable::InTheBake(CutOff { barrier, ends: [a, b] }) => {
            let line = if a.distance(at) < b.distance(at) { vec![at, *a, *b] } else { vec![at, *b, *a] };
            (barrier_words(barrier), vec![line])
        }
    };
    Answer { words: format!("Walkable, but cut off from the main floor{reason}"), is_yes: false, lines }
}

fn barrier_words(barrier: &Barrier) -> String {
    match barrier {
        Barrier::NearMisses(misses) => {
            let lines =
                misses.iter().take(MAX_NEAR_MISSES).map(|miss| format!("\n{}. {}", miss.title(), miss.remedy()));
            let mut words = format!(" by:{}", lines.collect::<String>());
            if misses.len() > MAX_NEAR_MISSES {
                words += &format!("\n…and {} more.", misses.len() - MAX_NEAR_MISSES);
            }
            words
        }
        Barrier::OneWayLink => ": a one-way link leads out, and none leads in.".to_owned(),
        Barrier::Wall(piece) => format!(" by a wall of “{piece}”."),
        Barrier::Height(height) if *height > 0.0 => {
            format!(" by a drop: it is {height:.1} m higher. Add a ramp or a link.")
        }
        Barrier::Height(height) => format!(" by a drop: it is {:.1} m lower. Add a ramp or a link.", -height),
        Barrier::Hole(width) => format!(" by a hole {width:.1} m wide. Add a floor or a link."),
        Barrier::UnwalkableFloor => " by floor that is not walkable. Click that floor to see why.".to_owned(),
    }
}
