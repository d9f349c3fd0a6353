//! The agents to show: those of the playing world, or while stopped those of the level.

use std::f32::consts::TAU;

use eframe::egui::Color32;
use glam::Vec3;
use prowl_runtime::debug::{Ink, Shape, draw_sight};
use prowl_runtime::math::Pose;

use super::figure;
use crate::session::Session;
use crate::theme::scene as colors;

/// The radius shown for an entity that does not move.
const USUAL_RADIUS: f32 = 0.3;

pub fn team_color(team: u32, is_player: bool) -> Color32 {
    if is_player { colors::PLAYER } else { colors::TEAMS[team as usize % colors::TEAMS.len()] }
}

/// A closed ring of points on the floor.
pub fn circle(centre: Vec3, radius: f32) -> [Vec3; 21] {
    std::array::from_fn(|step| centre + Pose { position: centre, yaw: TAU * step as f32 / 20.0 }.forward() * radius)
}

pub struct Member {
    pub name: String,
    /// `None` for an agent that gets no label.
    pub activity: Option<String>,
    pub pose: Pose,
    pub radius: f32,
    pub color: Color32,
    pub is_selected: bool,
}

impl Member {
    pub fn top(&self) -> Vec3 {
        self.pose.position + Vec3::Y * self.radius * figure::HEIGHT
    }
}

pub struct Cast {
    pub members: Vec<Member>,
    pub shapes: Vec<(Shape, Ink)>,
}

impl Cast {
    pub fn of(session: &Session) -> Self {
        let Some(play) = &session.play else { return Self::of_level(session) };
        let members = play.frame.agents.iter().map(|agent| Member {
            name: agent.name.to_string(),
            activity: agent.activity.clone(),
            pose: agent.pose,
            radius: agent.radius.unwrap_or(USUAL_RADIUS).max(0.1),
            color: team_color(agent.team, agent.is_player),
            is_selected: session.agent.as_deref() == Some(&agent.name),
        });
        Self { members: members.collect(), shapes: play.frame.shapes.clone() }
    }

    fn of_level(session: &Session) -> Self {
        let entities = session.entities();
        let mut shapes = Vec::new();
        let members = entities.iter().enumerate().map(|(index, entity)| {
            let is_selected = session.selection.entity() == Some(index);
            let archetype =
                entity.logic().and_then(|logic| session.docs.assets().whole_archetype(logic)).unwrap_or_default();
            if let Some((sight, stage)) =
                entity.sight.as_ref().or(archetype.sight.as_ref()).zip(session.baker.staged.stage.as_ref())
                && is_selected
            {
                draw_sight(&entity.pose(), sight, stage.rays(), Ink::Sight, &mut shapes);
            }
            Member {
                name: entity.name.clone(),
                activity: (is_selected || entities.len() <= 64).then(String::new),
                pose: entity.pose(),
                radius: entity
                    .movement
                    .as_ref()
                    .or(archetype.movement.as_ref())
                    .map_or(USUAL_RADIUS, |movement| movement.radius)
                    .max(0.1),
                color: team_color(entity.team, entity.player),
                is_selected,
            }
        });
        Self { members: members.collect(), shapes }
    }
}
