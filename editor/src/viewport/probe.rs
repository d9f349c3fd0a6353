//! The tools that test the navmesh by clicking: path, raycast, and why a point is not walkable.

use glam::Vec3;
use prowl_nav::{Path, PathStatus, Query, Verdict};

use super::canvas::Canvas;
use super::nav_overlay::arc;
use super::overlay_colors::verdict_look;
use crate::commands::ProbeKind;
use crate::session::Session;
use crate::text::count;
use crate::theme::scene as colors;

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
            ProbeKind::WhyNotWalkable => {
                Some(explain(session, start, overlay.verdict.filter(|(at, _)| *at == start)?.1))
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

fn explain(session: &Session, at: Vec3, verdict: Option<Verdict>) -> Answer {
    let Some(verdict) = verdict else {
        return Answer::no("Not baked. It moves, has the ignore tag, or lies outside the bake's source or bounds.");
    };
    let is_carved = session
        .open_level
        .overlay_builder
        .overlay
        .as_ref()
        .is_some_and(|overlay| overlay.mesh.is_on_mesh(at, 0.4) == Ok(false));
    if verdict == Verdict::Walkable && is_carved {
        return Answer::no("Carved out. An obstacle is within the agent radius.");
    }
    let (_, name, reason) = verdict_look(verdict);
    Answer { words: format!("{name}. {reason}"), is_yes: verdict == Verdict::Walkable, lines: Vec::new() }
}
