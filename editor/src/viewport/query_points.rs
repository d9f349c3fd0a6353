//! The points of an environment query, colored and sized by their scores.

use eframe::egui::{Align2, Color32, Pos2, vec2};
use prowl_core::sim::{Candidate, CandidateStatus, QueryReport};

use super::canvas::Canvas;
use crate::theme::scene as colors;

/// The pointer hovers over a candidate within this many screen points.
const HOVER_DISTANCE: f32 = 9.0;

fn color_of(score: f32) -> Color32 {
    let (low, high, part) =
        if score < 0.5 { (colors::RED, colors::YELLOW, score) } else { (colors::YELLOW, colors::CLAIM, score - 0.5) };
    low.lerp_to_gamma(high, 2.0 * part)
}

fn describe(candidate: &Candidate) -> String {
    match candidate.status {
        CandidateStatus::Scored(score) => format!("Scores {score:.2}"),
        CandidateStatus::Rejected(test) => format!("Ruled out by test {}", test + 1),
        _ => "Off the navmesh".to_owned(),
    }
}

impl Canvas {
    /// Draws the candidates, with a ring around the winner and a label on the one under the pointer.
    pub(super) fn query(&self, report: &QueryReport, pointer: Option<Pos2>) {
        let shown =
            || report.candidates.iter().filter_map(|candidate| Some((candidate, self.project(candidate.position)?)));
        for (candidate, at) in shown() {
            match candidate.status {
                CandidateStatus::Scored(score) => self.dot(candidate.position, 2.5 + 3.0 * score, color_of(score)),
                CandidateStatus::Rejected(_) => {
                    for arm in [vec2(2.5, 2.5), vec2(2.5, -2.5)] {
                        self.painter.line_segment([at - arm, at + arm], (1.2, colors::SKY));
                    }
                }
                _ => {}
            }
        }
        if let Some(at) = report.answer().and_then(|answer| self.project(answer.position)) {
            self.painter.circle_stroke(at, 9.0, (2.0, colors::LABEL));
        }
        let distances = shown().filter_map(|(candidate, at)| Some((pointer?.distance(at), candidate, at)));
        if let Some((_, candidate, at)) =
            distances.filter(|near| near.0 <= HOVER_DISTANCE).min_by(|a, b| a.0.total_cmp(&b.0))
        {
            self.label(at - vec2(0.0, 10.0), Align2::CENTER_BOTTOM, describe(candidate), colors::LABEL, &[]);
        }
    }
}
