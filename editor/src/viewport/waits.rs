//! Marks that show whom each agent is waiting for.

use eframe::egui::Color32;
use glam::Vec3;

use super::canvas::Canvas;
use super::visible_agents::{VisibleAgent, circle};
use crate::theme::scene as colors;

/// With more agents than this in the world, arrows would hide the queues. Only the selected agent has one then.
const MAX_AGENTS_WITH_ARROWS: usize = 24;
/// With more than this, agents are too small on the screen for any mark.
const MAX_AGENTS_WITH_DOTS: usize = 500;
const ARC_SEGMENTS: u32 = 12;

impl Canvas {
    /// Draws a dot on the head of each waiting agent, and an arrow from there to the agent that it waits for.
    pub(super) fn waits(&self, agents: &[VisibleAgent]) {
        let count = agents.iter().filter(|agent| agent.has_model).count();
        let waits = agents.iter().filter_map(|agent| Some((agent, &agents[agent.waits_for?])));
        for (agent, other) in waits.clone().filter(|(agent, _)| !agent.is_selected) {
            if count <= MAX_AGENTS_WITH_ARROWS {
                self.arc_arrow(agent.top(), other.top(), 1.4, colors::WAITING);
            }
            if count <= MAX_AGENTS_WITH_DOTS {
                self.dot(agent.top(), 3.0, colors::WAITING);
            }
        }
        for (agent, other) in waits.filter(|(agent, _)| agent.is_selected) {
            // The selected agent's label can cover a short arrow, so the other agent gets a ring too.
            self.line(&circle(other.pose.position, other.radius * 1.7), (2.0, colors::WAITING));
            self.arc_arrow(agent.top(), other.top(), 2.4, colors::SELECTION);
            self.dot(agent.top(), 3.5, colors::SELECTION);
        }
    }

    /// The arrow rises, so that it does not look like a path on the floor.
    fn arc_arrow(&self, from: Vec3, to: Vec3, width: f32, color: Color32) {
        let height = (0.25 * from.distance(to)).min(1.0);
        let point_at = |share: f32| from.lerp(to, share) + Vec3::Y * 4.0 * height * share * (1.0 - share);
        let points = Vec::from_iter((0..=ARC_SEGMENTS).map(|index| point_at(index as f32 / ARC_SEGMENTS as f32)));
        self.line(&points, (width + 2.0, colors::SKY.gamma_multiply(0.5)));
        self.line(&points, (width, color));
        self.arrowhead(point_at(0.85), to, color);
    }
}
