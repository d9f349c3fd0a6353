//! `prowl why`.

use std::path::PathBuf;

use clap::Args;
use prowl_core::world::EntityRef;
use prowl_debug::{Recording, Subject};
use prowl_nav::WaitReason;
use serde_json::json;

use super::{Failure, Output, output, seconds};

/// If more subjects than this match, they are listed and not answered.
const MAX_ANSWERS: usize = 12;

/// Explain why an agent in a recording did or did not do something
#[derive(Args)]
pub(super) struct Why {
    /// From `prowl run --record`, a failed scenario, or the editor
    #[arg(value_name = "FILE")]
    recording: PathBuf,
    /// A state, a behavior, a transition such as "Patrol -> Chase", a node's id, or part of a node's text [default:
    /// list everything that you can ask about]
    about: Option<String>,
    /// Ask why the agent is or is not moving, and whom it is waiting for
    #[arg(long, conflicts_with = "about")]
    movement: bool,
    /// The agent to ask about [default: the one that a failed scenario names]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// The time to ask about [default: the time of the failure, or else the end]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    at: Option<f32>,
    #[command(flatten)]
    output: Output,
}

/// Normalizes text, so that letter case, spaces and the kind of arrow do not matter.
fn normalize(text: &str) -> String {
    text.to_lowercase().replace("->", "→").replace(' ', "")
}

fn kind_and_id(subject: &Subject) -> (&'static str, Option<String>) {
    match subject {
        Subject::Node(_, id) => ("node", Some(String::from(*id))),
        Subject::State(..) => ("state", None),
        Subject::Transition(..) => ("transition", None),
        // Programs read this value in the JSON output, so its spelling must not change.
        _ => ("behaviour", None),
    }
}

impl Why {
    pub fn run(self) -> Result<(), Failure> {
        let (recording, _) = super::replay::open(&self.recording)?;
        let (ticks, clock, bookmark) = (recording.ticks(), recording.world_at(0)?.clock(), recording.bookmark.as_ref());
        // A trace gives a step the time at which it begins. Go one tick further, to include that step's effects.
        let after = |at: f32| (f64::from(at) * f64::from(clock.rate)).round() as u64;
        let asked = self.at.map(after).map(|tick| {
            // An exact answer about the start of a step is better than an approximate one about its end.
            let is_only_start_exact =
                recording.is_exact_at(tick) && !recording.is_exact_at(tick + 1) && tick > *ticks.start();
            if tick == *ticks.end() || is_only_start_exact { tick } else { tick + 1 }
        });
        let tick = asked.or(bookmark.map(|it| it.tick)).unwrap_or(*ticks.end());
        let time = |tick: u64| tick as f64 / f64::from(clock.rate);
        if !ticks.contains(&tick) {
            return Err(format!(
                "The recording goes from {:.2} s to {:.2} s. Ask about a time in that range.",
                time(*ticks.start()),
                time(*ticks.end())
            )
            .into());
        }
        let world = recording.world_at(tick)?;
        let found = match &self.agent {
            Some(name) => {
                world.find(name).or_else(|| world.entities().find(|it| normalize(it.name()) == normalize(name)))
            }
            None => bookmark.and_then(|bookmark| world.entity(bookmark.agent?)),
        };
        let agent = found.ok_or_else(|| {
            let names = Vec::from_iter(world.agents().take(20).map(|agent| &**agent.name()));
            format!("Name one of the agents at {:.2} s with --agent: {}.", time(tick), names.join(", "))
        })?;
        let Answers { lines, json: answers } = if self.movement {
            answer_about_movement(&recording, tick, agent)?
        } else {
            answers_about_logic(&recording, tick, agent, self.about.as_deref())?
        };
        let is_exact = recording.is_exact_at(tick);
        if !is_exact {
            output::message(format!("{:.2} s is between two snapshots, so the answer is approximate.", time(tick)));
        }
        let waiting_for = agent
            .waiting_for()
            .map(|wait| json!({ "agent": world.name_of(wait.entity), "reason": reason_name(wait.reason) }));
        let fields = json!({
            "agent": agent.name(), "tick": tick, "exact": is_exact, "answers": answers, "waiting_for": waiting_for,
        });
        self.output.print(&fields, |_| lines.join("\n"))
    }
}

/// The answers as text and as JSON.
struct Answers {
    lines: Vec<String>,
    json: Vec<serde_json::Value>,
}

fn answer_about_movement(recording: &Recording, tick: u64, agent: EntityRef) -> Result<Answers, Failure> {
    let answer = recording.why_not_moving(tick, agent.id())?;
    let json = json!({ "file": null, "kind": "movement", "id": null, "name": "Movement", "answer": answer });
    Ok(Answers { lines: vec![answer], json: vec![json] })
}

fn answers_about_logic(
    recording: &Recording,
    tick: u64,
    agent: EntityRef,
    about: Option<&str>,
) -> Result<Answers, Failure> {
    let (all, wanted) = (prowl_debug::subjects_of(agent), normalize(about.unwrap_or_default()));
    let is_exact_match = |(subject, label): &&(Subject, String)| {
        normalize(label) == wanted || kind_and_id(subject).1.as_ref() == Some(&wanted)
    };
    let mut asked = Vec::from_iter(all.iter().filter(is_exact_match));
    if asked.is_empty() {
        asked.extend(all.iter().filter(|(_, label)| normalize(label).contains(&wanted)));
    }
    if asked.is_empty() {
        return Err(format!(
            "{} runs nothing called `{}`. Leave the name out for a list.",
            agent.name(),
            about.unwrap_or_default()
        )
        .into());
    }
    let is_list = about.is_none() || asked.len() > MAX_ANSWERS;
    let (mut lines, mut answers) = (Vec::new(), Vec::new());
    for (subject, label) in &asked {
        let ((kind, id), file) = (kind_and_id(subject), subject.file());
        let answer = if is_list { None } else { Some(recording.why(tick, agent.id(), subject)?) };
        let heading = format!("{file}: {kind}{}: {label}", id.as_ref().map(|id| format!(" {id}")).unwrap_or_default());
        if asked.len() > 1 || is_list {
            lines.push(heading);
        }
        if let Some(answer) = &answer {
            let indent = if asked.len() > 1 { "    " } else { "" };
            lines.push(format!("{indent}{answer}"));
        }
        answers.push(json!({ "file": file, "kind": kind, "id": id, "name": label, "answer": answer }));
    }
    Ok(Answers { lines, json: answers })
}

fn reason_name(reason: WaitReason) -> &'static str {
    match reason {
        WaitReason::Oncoming => "oncoming",
        WaitReason::Queue => "queue",
        WaitReason::MakingWay => "making_way",
        WaitReason::LinkFull => "link_full",
        _ => "blocked",
    }
}
