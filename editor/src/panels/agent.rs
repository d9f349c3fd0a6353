//! The selected agent, live: its state, running nodes, scores and knowledge.

use eframe::egui::{CursorIcon, Id, Response, Sides, Ui};
use prowl_core::logic::{Clock, Sense};
use prowl_core::places::Claim;
use prowl_core::sim::WaitingFor;
use prowl_debug::{AgentDetail, SensedThing};
use prowl_nav::{NavStatus, WaitReason};

use crate::commands::UiState;
use crate::editors::brain_views;
use crate::session::Session;
use crate::text::{capitalized, waiting_words};
use crate::theme::{icon, palette};
use crate::widgets::{Row, bar, heading, hint, scrolling, title};

pub fn show(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState) {
    let mut agent_to_watch = None;
    scrolling(ui, |ui| {
        let Some((agent, play)) = session.live().zip(session.play.as_ref()) else {
            let advice = if session.play.is_some() { "Click an agent" } else { "Press Play and click an agent" };
            return hint(ui, &format!("{advice} to see its state, running nodes and scores here."));
        };
        let follow = |ui: &mut Ui| {
            ui.checkbox(&mut ui_state.follows_agent, "Follow")
                .on_hover_text("Automatically opens the logic that this agent is running.")
        };
        Sides::new().shrink_left().show(ui, |ui| title(ui, icon::PERSON, session.name_of(agent.id)), follow);
        ui.spacing_mut().item_spacing.y = 1.0;
        let summary = play.frame.agents.iter().find(|it| it.id == agent.id);
        if let Some(symptom) = summary.and_then(|it| it.symptom.as_ref()) {
            Row { icon: icon::WARNING, glow: Some(palette(ui).caution), text: &capitalized(symptom), ..Row::default() }
                .show(ui, Id::new("live symptom"));
        }
        let views = brain_views();
        for view in &views {
            view.show_plot(ui, agent, play.frame.clock);
        }
        for view in &views {
            view.show_activity(ui, session, ui_state, agent, play.frame.clock);
        }
        let wait = summary.and_then(|it| it.waiting_for);
        movement(ui, agent, wait.is_some());
        if let Some(wait) = wait
            && waiting(ui, session, wait).clicked()
        {
            agent_to_watch = Some(session.name_of(wait.entity).to_owned());
        }
        for view in &views {
            view.show_details(ui, session, ui_state, agent);
        }
        knowledge(ui, session, agent, play.frame.clock);
    });
    if let Some(name) = agent_to_watch {
        session.switch_agent(&name);
    }
}

fn movement(ui: &mut Ui, agent: &AgentDetail, is_waiting: bool) {
    let walking = match agent.nav {
        None => "Cannot move".to_owned(),
        Some(_) if agent.is_trapped => "Trapped by an obstacle, with no way out".to_owned(),
        Some(_) if agent.is_on_link && agent.is_held_on_link => "Held on a link".to_owned(),
        Some(_) if agent.is_on_link => "Crossing a link".to_owned(),
        Some((NavStatus::Moving, left)) if agent.is_unloaded => format!("On the coarse graph, {left:.0} m to go"),
        Some((NavStatus::Idle | NavStatus::Arrived, _)) if agent.is_unloaded => "Dormant: tile not loaded".to_owned(),
        Some((NavStatus::Moving, left)) if is_waiting => format!("On its way, {left:.1} m to go"),
        Some((NavStatus::Moving, left)) => format!("Walking, {left:.1} m to go"),
        Some((NavStatus::Pending, _)) => "Waiting for a path".to_owned(),
        Some((NavStatus::Arrived, _)) => "Arrived".to_owned(),
        Some((NavStatus::Failed, _)) => "Found no path to its goal".to_owned(),
        Some(_) => "Has no destination".to_owned(),
    };
    let detail = if agent.is_held_on_link && !agent.is_on_link { "will be held on its next link" } else { "" };
    Row { icon: icon::NAVIGATION_ARROW, text: &walking, detail, ..Row::default() }.show(ui, Id::new("live walking"));
}

/// The row that names the agent that is waited for.
fn waiting(ui: &mut Ui, session: &Session, wait: WaitingFor) -> Response {
    let other = session.name_of(wait.entity);
    let detail = match wait.reason {
        WaitReason::MakingWay => "",
        WaitReason::Oncoming => "coming the other way",
        WaitReason::Queue => "ahead in the queue",
        WaitReason::LinkFull => "on a full link",
        _ => "in the way",
    };
    let text = capitalized(&waiting_words(wait.reason, other));
    Row { icon: icon::HOURGLASS_MEDIUM, text: &text, detail, wraps: true, ..Row::default() }
        .show(ui, Id::new("live waiting"))
        .on_hover_cursor(CursorIcon::PointingHand)
        .on_hover_text(format!("Click to watch {other}."))
}

/// The agent's targets, what it has noticed and heard, its aggro table and its claims.
fn knowledge(ui: &mut Ui, session: &Session, agent: &AgentDetail, clock: Clock) {
    let row = |ui: &mut Ui, row: Row| row.show(ui, ui.next_auto_id().with("known"));
    if !agent.targets.is_empty() {
        heading(ui, "Known targets");
    }
    for target in &agent.targets {
        let (icon, how) = match target.sense {
            Sense::Hearing => (icon::EAR, "heard"),
            Sense::Damage => (icon::BANDAIDS, "caused damage"),
            Sense::Squad => (icon::USERS_THREE, "reported"),
            _ => (if target.visible { icon::EYE } else { icon::EYE_SLASH }, "seen"),
        };
        let detail = if target.visible {
            "in sight".to_owned()
        } else {
            format!("{how} {:.1} s ago", clock.seconds_since(target.sensed_at))
        };
        let status = Some((format!("{:.1} m", target.distance), palette(ui).weak));
        row(ui, Row { icon, text: session.name_of(target.entity), detail: &detail, status, ..Row::default() });
    }

    if !agent.sensed.is_empty() {
        heading(ui, "Noticed and heard");
    }
    for sensed in agent.sensed.iter().rev() {
        let (icon, text, detail) = match &sensed.what {
            SensedThing::Noise(noise, loudness) => {
                let kind = noise.kind.as_deref().map_or("A noise".to_owned(), capitalized);
                let maker =
                    noise.instigator.map(|maker| format!("by {}, ", session.name_of(maker))).unwrap_or_default();
                (icon::EAR, kind, format!("{maker}loudness {loudness:.1} m"))
            }
            SensedThing::Thing(name) => (icon::EYE, name.to_string(), "noticed".to_owned()),
            SensedThing::OpenDoor(name) => (icon::DOOR_OPEN, name.to_string(), "stands open".to_owned()),
        };
        let status = Some((format!("{:.0} s ago", clock.seconds_since(sensed.tick)), palette(ui).weak));
        row(ui, Row { icon, text: &text, detail: &detail, status, ..Row::default() });
    }

    if !agent.aggro.is_empty() {
        heading(ui, "Aggro");
    }
    let most = agent.aggro.iter().map(|(_, total)| *total).fold(1.0, f32::max);
    for &(source, total) in &agent.aggro {
        let is_focus = agent.aggro_focus == Some(source);
        let color = if is_focus { palette(ui).running } else { palette(ui).accent };
        let text = session.name_of(source);
        let detail = if is_focus { "its focus" } else { "" };
        let status = Some((format!("{total:.0}"), color));
        row(
            ui,
            Row { icon: icon::FLAME, icon_color: is_focus.then_some(color), text, detail, status, ..Row::default() },
        );
        bar(ui, total / most, None, color);
    }

    if !agent.claims.is_empty() {
        heading(ui, "Claims");
    }
    for &claim in &agent.claims {
        let name = claim.entity().map(|entity| session.name_of(entity));
        let (icon, text) = match claim {
            Claim::Slot(_, number) => (icon::ARMCHAIR, format!("Slot {} of {}", number + 1, name.unwrap_or_default())),
            Claim::Ring(_) => (icon::CIRCLE_DASHED, format!("A slot around {}", name.unwrap_or_default())),
            Claim::Token(..) => {
                (icon::TICKET, format!("An attack token of {}", agent.squad.as_deref().unwrap_or_default()))
            }
            Claim::Point(_) => (icon::MAP_PIN, "A query's result".to_owned()),
            Claim::SearchPlace(_) => (icon::MAGNIFYING_GLASS, "A place to search".to_owned()),
            Claim::Partner(partner) => (icon::CHATS, format!("A meeting with {}", session.name_of(partner))),
            _ => (icon::SHIELD, name.map_or("Cover by a wall".to_owned(), |name| format!("Cover at {name}"))),
        };
        row(ui, Row { icon, text: &text, ..Row::default() });
    }
}
