//! The agents to show: those of the playing world, or while stopped those of the level.

use std::f32::consts::TAU;

use eframe::egui::Color32;
use glam::Vec3;
use prowl_base::math::Pose;
use prowl_core::draw::{Ink, Shape, draw_cover, draw_slots, draw_spawner};
use prowl_core::places::CoverPoint;
use prowl_core::project::Entity;
use prowl_core::sim::senses::CROUCHED_HEIGHT_SCALE;
use prowl_core::tactics::TrackerState;
use prowl_debug::{AgentSummary, Part};

use super::agent_model;
use crate::session::Session;
use crate::text::waiting_words;
use crate::theme::{entity_icon, scene as colors, team_color};

/// The radius shown for an entity that does not move.
const DEFAULT_RADIUS: f32 = 0.3;

fn color_of(part: Option<Part>, own: Option<[u8; 3]>, team: u32, is_player: bool) -> Color32 {
    match (own, part) {
        (Some([red, green, blue]), _) => Color32::from_rgb(red, green, blue),
        (_, Some(Part::Spawner | Part::Director)) => colors::SPAWNER,
        (_, Some(_)) => colors::PLACE,
        _ => team_color(team, is_player),
    }
}

/// A closed ring of points on the floor.
pub fn circle(center: Vec3, radius: f32) -> Vec<Vec3> {
    let steps = if radius > 1.0 { 64 } else { 20 };
    (0..=steps)
        .map(|step| center + Pose { position: center, yaw: TAU * step as f32 / steps as f32 }.forward() * radius)
        .collect()
}

pub struct VisibleAgent {
    pub name: std::sync::Arc<str>,
    /// `None` for an agent that gets no label.
    pub activity: Option<String>,
    pub pose: Pose,
    pub radius: f32,
    /// The factor for its height.
    pub height_scale: f32,
    pub color: Color32,
    pub is_selected: bool,
    /// Otherwise it is a spawner or a place, and is drawn as its icon.
    pub has_model: bool,
    pub icon: &'static str,
    /// The index in the list of the agent that this one is waiting for.
    pub waits_for: Option<usize>,
}

impl VisibleAgent {
    pub fn top(&self) -> Vec3 {
        self.pose.position
            + Vec3::Y * if self.has_model { self.radius * agent_model::HEIGHT * self.height_scale } else { 0.0 }
    }
}

pub struct VisibleAgents {
    pub agents: Vec<VisibleAgent>,
    pub shapes: Vec<(Shape, Ink)>,
}

/// The text of an agent's label: its states and behaviors, tracker state, suspicion, radio call and symptom. The selected
/// agent's label also says whom it is waiting for.
fn activity_label(agent: &AgentSummary, session: &Session) -> Option<String> {
    let tracker_state = agent.tracker.map(|state| state.to_string());
    let suspicion = agent.suspicion.map(|level| format!("suspects {:.0}%", level * 100.0));
    let report = agent.is_reporting.then(|| format!("{} reporting", crate::theme::icon::BROADCAST));
    let own = Some(agent.activity.clone()?).filter(|activity| !activity.is_empty());
    let symptom = agent.symptom.as_ref().map(|symptom| format!("{} {symptom}", crate::theme::icon::WARNING));
    let task = Some(agent.doing[2].to_string()).filter(|task| !task.is_empty());
    let mut parts =
        Vec::from_iter(own.or(tracker_state).or(task).into_iter().chain(suspicion).chain(report).chain(symptom));
    if let Some(wait) = agent.waiting_for
        && session.agent.as_deref() == Some(&agent.name)
    {
        parts.push(waiting_words(wait.reason, session.name_of(wait.entity)));
    }
    Some(parts.join(", "))
}

impl VisibleAgents {
    pub fn of(session: &Session) -> Self {
        let Some(play) = &session.play else { return Self::of_level(session) };
        let agents = play.frame.agents.iter().map(|agent| VisibleAgent {
            name: agent.name.clone(),
            activity: activity_label(agent, session),
            pose: agent.pose,
            height_scale: if agent.is_crouching { CROUCHED_HEIGHT_SCALE } else { 1.0 },
            radius: agent.radius.unwrap_or(DEFAULT_RADIUS).max(0.1),
            color: match agent.tracker {
                Some(TrackerState::Searching) => colors::SEARCHING,
                Some(TrackerState::GaveUp) => colors::GAVE_UP,
                _ => color_of(agent.part, agent.color, agent.team, agent.is_player),
            },
            is_selected: session.agent.as_deref() == Some(&agent.name),
            has_model: agent.part.is_none(),
            icon: entity_icon(agent.part, agent.is_player),
            waits_for: agent
                .waiting_for
                .and_then(|wait| play.frame.agents.binary_search_by_key(&wait.entity, |other| other.id).ok()),
        });
        Self { agents: agents.collect(), shapes: play.frame.shapes.clone() }
    }

    /// The entities as the level defines them, even during play.
    pub fn of_level(session: &Session) -> Self {
        let mut shapes = session.open_level.senses.cones().to_vec();
        let is_small = session.entities().len() <= 64;
        for point in &session.open_level.preview.result.cover {
            draw_cover(point, Ink::Place, &mut shapes);
        }
        let agents = session.resolved_entities().enumerate().map(|(index, entity)| {
            let is_selected = session.selection.entity() == Some(index);
            let part = Part::of(&entity);
            draw_parts(&entity, is_selected, &mut shapes);
            VisibleAgent {
                name: entity.name.as_str().into(),
                activity: if is_selected || is_small { Some(String::new()) } else { None },
                pose: entity.pose(),
                height_scale: 1.0,
                radius: entity.movement.as_ref().map_or(DEFAULT_RADIUS, |movement| movement.radius).max(0.1),
                color: color_of(part, entity.color, entity.team, entity.player),
                is_selected,
                has_model: part.is_none(),
                icon: entity_icon(part, entity.player),
                waits_for: None,
            }
        });
        Self { agents: agents.collect(), shapes }
    }
}

/// Ranges show for the selection alone.
fn draw_parts(entity: &Entity, is_selected: bool, shapes: &mut Vec<(Shape, Ink)>) {
    let pose = entity.pose();
    let position = pose.position;
    if let Some(height) = entity.cover {
        draw_cover(&CoverPoint { position, facing: pose.forward(), height }, Ink::Place, shapes);
    }
    if let Some(object) = &entity.smart_object {
        draw_slots(object, &pose, shapes);
    }
    if let Some(spawner) = &entity.spawner {
        draw_spawner(spawner, position, is_selected, shapes);
    }
    if is_selected {
        let ranges = [
            (entity.hearing.as_ref().map(|hearing| hearing.range), Ink::Hearing),
            (entity.footsteps.map(|steps| steps.reach), Ink::Noise),
            (Some(entity.scatter).filter(|&scatter| scatter > 0.0), Ink::Spawner),
        ];
        shapes.extend(ranges.into_iter().filter_map(|(range, ink)| Some((Shape::Circle(position, range?), ink))));
    }
}
