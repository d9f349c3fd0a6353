//! Why an agent is or is not moving.

use glam::Vec3;
use prowl_base::math::ground;
use prowl_core::logic::EntityId;
use prowl_core::world::EntityRef;
use prowl_nav::{Crossing, Mover, NavAgent, NavStatus, WaitReason};

use super::causes;
use super::doors::of_door_at_hand;
use super::words::{number, point};
use crate::{Recording, RecordingError};

/// An agent that is slower than this many meters per second is standing.
const STANDING_SPEED: f32 = 0.01;

impl Recording {
    /// Explains why an agent is or is not moving at a tick.
    #[doc(hidden)]
    pub fn why_not_moving(&self, tick: u64, agent: EntityId) -> Result<String, RecordingError> {
        let world = self.world_at(tick)?;
        let Some(agent) = world.entity(agent) else { return Ok(super::NOT_IN_WORLD.to_owned()) };
        let mut answer = explain(agent);
        answer.extend(super::tiles::of_tile(agent).map(|tile| format!(" {tile}")));
        Ok(answer)
    }
}

fn explain(agent: EntityRef) -> String {
    let name = agent.name();
    let Some(nav) = agent.nav() else {
        return format!("{name} has no movement. Turn on Movement for it in the level.");
    };
    if agent.data.body.driven.is_some() {
        return format!("{name} is driven at a set velocity, and follows no path.");
    }
    if let Some(delay) = of_delay(agent) {
        return delay;
    }
    if let Some(crossing) = nav.crossing() {
        let mover = if nav.mover == Mover::Game { " It stays on it until the game moves it off." } else { "" };
        return format!("{name} is crossing {}.{mover}", link_words(crossing, agent));
    }
    let goal = nav.last_goal();
    let obstruction = || causes::of_path_to(goal, agent);
    let mut answer = match nav.status() {
        _ if nav.is_trapped() => obstruction().unwrap_or_else(|| format!("{name} is trapped by an obstacle.")),
        NavStatus::Pending if nav.is_searching() => {
            format!("{name} is waiting for a path to {}. The search is long, and takes several ticks.", point(goal))
        }
        NavStatus::Pending => format!("{name} is waiting for a path to {}.", point(goal)),
        NavStatus::Moving => of_walking(agent, nav),
        NavStatus::Arrived => {
            let stop = of_waypoint(agent, goal).unwrap_or_default();
            format!("{name} has arrived, and has had no move order since.{stop}")
        }
        NavStatus::Failed => {
            let cause = obstruction().unwrap_or_else(|| "It made no progress for several seconds.".to_owned());
            format!("{name} has given up its move order. {cause}")
        }
        _ => format!("{name} has no move order."),
    };
    answer.extend(of_ground(agent).map(|ground| format!(" {ground}")));
    answer
}

/// What a patrol does at the waypoint that the agent was sent to, as a sentence after a space.
fn of_waypoint(agent: EntityRef, goal: Vec3) -> Option<String> {
    let is_goal = |position: Vec3| ground(position - goal).length() < 0.01 && (position.y - goal.y).abs() < 2.0;
    let (waypoint, index) = agent.route().iter().zip(1..).find(|(waypoint, _)| is_goal(waypoint.position))?;
    let mut deeds = Vec::new();
    if waypoint.wait > 0.0 {
        deeds.push(format!("waits {} s", number(waypoint.wait)));
    }
    if waypoint.sweep > 0.0 {
        deeds.push(format!("looks across {}°", number(waypoint.sweep)));
    }
    deeds.extend(waypoint.animation.as_ref().map(|animation| format!("plays “{animation}”")));
    deeds.extend(waypoint.tree.as_ref().map(|tree| format!("runs `{tree}`")));
    if deeds.is_empty() {
        return None;
    }
    let route = agent.route_name().map_or("its route".to_owned(), |name| format!("the route “{name}”"));
    Some(format!(" It is at waypoint {index} of {route}, where a patrol {}.", deeds.join(" and ")))
}

/// Says what the agent does because its ground is not loaded. `None` if it is loaded.
pub(crate) fn of_ground(agent: EntityRef) -> Option<String> {
    let nav = agent.nav()?;
    if nav.is_dormant() {
        Some("Its tile is not loaded, so it is dormant until it gets a move order.".to_owned())
    } else if nav.is_on_coarse_graph() {
        Some("Its tile is not loaded, so it travels on the coarse graph, and does not avoid other agents.".to_owned())
    } else {
        None
    }
}

fn of_walking(agent: EntityRef, nav: &NavAgent) -> String {
    let name = agent.name();
    let goal = point(nav.last_goal());
    if nav.top_speed() <= 0.0 {
        return format!("{name} has a path to {goal}, but its speed or the pace of its order is 0.");
    }
    if nav.mover == Mover::Game && nav.velocity().length() < STANDING_SPEED {
        return format!("{name} has a path to {goal}, but the game moves it, and has not reported a new position.");
    }
    let distance_left = number(nav.remaining_distance(agent.feet().position));
    let mut answer = format!("{name} is walking to {goal}, with {distance_left} m to go.");
    if nav.is_searching() {
        answer.push_str(" It is waiting for a new path, whose search takes several ticks.");
    }
    if nav.is_path_partial() {
        answer.extend(causes::of_path_to(nav.last_goal(), agent).map(|cause| format!(" {cause}")));
    }
    answer
}

/// Says that the agent is held on a link or waits at a door, or whom it is waiting for. `None` if nothing of the kind delays it.
pub(crate) fn of_delay(agent: EntityRef) -> Option<String> {
    if let Some(hold) = of_hold(agent).or_else(|| of_door_at_hand(agent)) {
        return Some(hold);
    }
    let mut answer = of_wait(agent)?;
    let mut chain = vec![agent];
    let mut last = agent;
    // Agents can wait for each other in a circle, for a moment.
    while let Some(next) = last.waiting_for().and_then(|wait| agent.world.entity(wait.entity))
        && chain.iter().all(|known| known.id() != next.id())
    {
        chain.push(next);
        last = next;
    }
    // The last agent of the chain waits for nobody, so the one before it is at the front of the queue.
    if let [_, .., front, _] = chain[..] {
        answer.extend(of_wait(front).map(|wait| format!(" Farther ahead, {wait}")));
    }
    answer.extend(of_hold(last).or_else(|| of_door_at_hand(last)).map(|hold| format!(" {hold}")));
    Some(answer)
}

fn of_hold(agent: EntityRef) -> Option<String> {
    let nav = agent.nav()?;
    let crossing = nav.crossing()?;
    if !nav.is_held_on_link() {
        return None;
    }
    Some(format!("{} is held on {} until the game or a script releases it.", agent.name(), link_words(crossing, agent)))
}

fn of_wait(agent: EntityRef) -> Option<String> {
    let wait = agent.waiting_for()?;
    let name = agent.name();
    let other = agent.world.entity(wait.entity)?.name();
    Some(match wait.reason {
        WaitReason::MakingWay => format!("{name} is making way for {other}."),
        WaitReason::Oncoming => {
            format!("{name} is waiting for {other}, which is coming the other way through a narrow place.")
        }
        WaitReason::Queue => format!("{name} is waiting for {other}, which is ahead of it in a queue."),
        WaitReason::LinkFull => format!("{name} is waiting for {other}, which is on a link that has no room for more."),
        _ => format!("{name} is waiting for {other}, which is in its way."),
    })
}

fn link_words(crossing: Crossing, agent: EntityRef) -> String {
    let mesh = agent.world.stage().mesh(agent.data.body.profile());
    match mesh.and_then(|mesh| mesh.link(crossing.link)) {
        Some(link) if !link.name.is_empty() => format!("the link “{}”", link.name),
        _ => format!("a {} link", crossing.kind),
    }
}
