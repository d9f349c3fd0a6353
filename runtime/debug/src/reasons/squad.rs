//! What an agent's squad has not told it yet, and why a search or a meeting fails.

use prowl_core::logic::{EntityId, Sense, words};
use prowl_core::places::Squad;
use prowl_core::sim::squad::{AgentMeeting, MeetingFailure, Report, SearchFailure};
use prowl_core::world::EntityRef;

use super::Reason;
use super::words::{number, point, tenths};

/// Why the agent has not learned of an entity that another member of its squad has seen.
pub(crate) fn of_unreported(agent: EntityRef, target: EntityId) -> Option<String> {
    let world = agent.world;
    let settings = world.assets.settings();
    let squad = settings.squads.iter().find(|squad| Some(squad.name.as_str()) == agent.squad())?;
    let name = world.name_of(target)?;
    let known_at = agent.awareness().and_then(|awareness| awareness.of(target)).map(|known| known.sensed_at);
    let is_news = |seen_at: u64| known_at.is_none_or(|known_at| known_at < seen_at);
    let mut mates = world.entities().filter(|mate| mate.id() != agent.id() && mate.squad() == agent.squad());
    mates.find_map(|mate| {
        let seer = mate.name();
        if let Some(report) = mate.report_of(target) {
            return if is_news(report.seen_at) { of_report(agent, mate, name, &report, squad) } else { None };
        }
        mate.awareness()?.of(target).filter(|known| known.sense == Sense::Sight && is_news(known.sensed_at))?;
        let takes_time = squad.radio_delay > 0.0 || squad.shout_reach.is_some();
        if !squad.shares_sightings {
            Some(format!("{seer} has seen {name}, but the squad “{}” does not share sightings.", squad.name))
        } else if takes_time && !mate.can_report() {
            Some(format!("{seer} has seen {name}, but cannot tell the squad: its brain or its sight is switched off."))
        } else if takes_time {
            Some(format!("{seer} has just seen {name}, and has not told the squad yet."))
        } else {
            None
        }
    })
}

fn of_report(agent: EntityRef, mate: EntityRef, target: &str, report: &Report, squad: &Squad) -> Option<String> {
    let (listener, seer) = (agent.name(), mate.name());
    if let Some(since) = report.waiting_since {
        let verb = if squad.shout_reach.is_some() { "shouted" } else { "radioed" };
        let left = (squad.radio_delay - agent.world.clock().seconds_since(since + 1)).max(0.0);
        return Some(format!(
            "{seer} has seen {target}, but has not {verb} it yet: that takes {} s, of which {} s are left.",
            number(squad.radio_delay),
            number(left)
        ));
    }
    let reach = squad.shout_reach?;
    let known = agent.awareness().into_iter().flat_map(|awareness| awareness.targets());
    if known.into_iter().any(|known| known.sense == Sense::Squad && Some(known.sensed_at) >= report.told_at) {
        return None;
    }
    let away = agent.feet().position.distance(report.told_from);
    let cause = match agent.hearing() {
        None => format!("{listener} has no hearing"),
        Some(hearing) if hearing.ignores.iter().any(|kind| kind == "shout") => format!("{listener} ignores shouts"),
        Some(_) if away > reach => format!("it is {} m away, and a shout carries {} m", tenths(away), number(reach)),
        Some(hearing) if away > hearing.range => {
            format!("it is {} m away, and hearing range is {} m", tenths(away), number(hearing.range))
        }
        Some(_) => "a wall, a floor or a shut door was between, or it was farther away then".to_owned(),
    };
    Some(format!("{seer} has seen {target} and shouted, but {listener} did not hear it: {cause}."))
}

/// Why a node that searches or meets failed in the last step. `None` for any other node.
pub(crate) fn of_failed_node(title: &str, agent: EntityRef) -> Option<Reason> {
    if title == words("Search") {
        Some(of_search(agent.search_failure()?, agent))
    } else if title == words("CanSearch") && !agent.can_search() {
        let failure = match agent.search_map() {
            None => SearchFailure::NoMap,
            Some(_) => agent
                .last_search_failure()
                .filter(|&it| it != SearchFailure::NoMap)
                .unwrap_or(SearchFailure::NothingLeft),
        };
        // A search that has just failed under it is the better answer.
        if agent.search_failure().is_some() { None } else { Some(of_search(failure, agent)) }
    } else if title == words("Meet") || title == words("DuringMeeting") {
        of_meeting(agent.failed_meeting()?, agent)
    } else {
        None
    }
}

fn of_search(failure: SearchFailure, agent: EntityRef) -> Reason {
    let clause = match failure {
        SearchFailure::NoMap => "it has no map to search, because it has lost no target and heard no noise lately",
        SearchFailure::NoFloor => "there is no navmesh near the last known position",
        SearchFailure::NothingLeft => "nothing is left to search",
        SearchFailure::NothingInRadius => "nothing is left to search within its radius",
        SearchFailure::Unreachable => "it has no path to any place that is left to search",
    };
    let mut reason = Reason::new(clause);
    let Some(map) = agent.search_map() else {
        if agent.sight().is_some() || agent.hearing().is_some() || agent.squad().is_some() {
            reason.causes = super::perception::of_perception(agent);
        }
        return reason;
    };
    let origin = point(map.origin());
    let start = match map.target().and_then(|target| agent.world.name_of(target)) {
        Some(name) => format!("{origin}, where {name} was last known to be"),
        None => origin,
    };
    let area = |cells: usize| number(cells as f32 * map.cell_size() * map.cell_size());
    let wiped = map.cells().filter(|cell| cell.likelihood == 0.0).count();
    reason.causes.push(format!(
        "The map has spread over about {} m² from {start}, and searchers have looked at {} m² of it.",
        area(map.cells().count()),
        area(wiped)
    ));
    if failure == SearchFailure::Unreachable {
        reason.causes.extend(map.likeliest_place().and_then(|place| super::causes::of_path_to(place, agent)));
    }
    reason
}

fn of_meeting(meeting: &AgentMeeting, agent: EntityRef) -> Option<Reason> {
    let action = &meeting.action;
    Some(match meeting.failure()? {
        MeetingFailure::PartnerLeft => Reason::new(format!("its partner left the meeting for `{action}`")),
        MeetingFailure::Unreachable => Reason::new(format!("it and its partner for `{action}` did not get together")),
        MeetingFailure::NoPartner => Reason {
            clause: format!("it found no partner for `{action}` within {} m", number(meeting.radius)),
            causes: vec![of_nearest_willing(meeting, agent)],
        },
    })
}

fn of_nearest_willing(meeting: &AgentMeeting, agent: EntityRef) -> String {
    let world = agent.world;
    let gap = |other: &EntityRef| other.feet().position.distance(agent.feet().position);
    let others = world.entities().filter(|other| other.id() != agent.id());
    let willing = others.filter_map(|other| Some((other, other.meeting().or(other.failed_meeting())?)));
    let nearest = willing.filter(|(_, it)| it.action == meeting.action).min_by(|a, b| gap(&a.0).total_cmp(&gap(&b.0)));
    let Some((other, meeting)) = nearest else { return "No other agent asks for that action.".to_owned() };
    let (name, radius) = (other.name(), meeting.radius.min(meeting.radius));
    match meeting.partner().and_then(|partner| world.name_of(partner)) {
        Some(partner) => format!("{name} asks for it too, but is meeting {partner}."),
        None if gap(&other) > radius => format!("{name} asks for it too, but is {} m away.", tenths(gap(&other))),
        None => format!("{name} asks for it too, but no walk of {} m or less leads there.", number(radius)),
    }
}
