//! Why names the cause of a sighting that was not told, a search that failed, and a meeting with nobody.

use prowl_runtime::debug::Recording;
use prowl_runtime::perception::Noise;
use prowl_runtime::{Input, Project, Vec3};

use super::house::{IDLE, RATE, agent, floor, project, start};
use super::meetings::once;
use super::{meetings, radio};
use crate::sandbox::Sandbox;

struct Run(Sandbox, Recording);

impl Run {
    fn new(project: &Project) -> Self {
        let world = start(project);
        let recording = Recording::new(&world.0);
        Self(world, recording)
    }

    fn wait(&mut self, seconds: u32) -> &mut Self {
        (0..seconds * RATE).for_each(|_| self.1.step(&mut self.0.0));
        self
    }

    #[track_caller]
    fn says(&mut self, agent: &str, label: &str, parts: &[&str]) -> &mut Self {
        let agent = self.0.entity(agent);
        let (subject, _) = prowl_debug::subjects_of(agent).into_iter().find(|(_, own)| own.starts_with(label)).unwrap();
        let answer = self.1.why(self.0.0.clock().tick, agent.id(), &subject).unwrap();
        assert!(parts.iter().all(|part| answer.contains(part)), "{answer}");
        self
    }
}

const CHASE: &str = r#"Condition(key: Key("has_target"), test: IsSet, children: [Wait(seconds: 99)])"#;

#[test]
fn a_sighting_that_has_not_been_radioed_or_a_shout_that_was_not_heard() {
    let mut run = Run::new(&radio::scene(CHASE, "radio_delay: 3"));
    run.wait(1).says("Far", "Wait", &["A has seen Player, but has not radioed it yet: that takes 3 s"]);
    run.0.send(Input::EnableBrain(run.0.id("A"), false));
    run.wait(3).says("Far", "Wait", &["A has seen Player, but cannot tell the squad"]);

    Run::new(&radio::scene(CHASE, "shout_reach: 10"))
        .wait(1)
        .says("Far", "Wait", &["Far did not hear it: it is 14 m away, and a shout carries 10 m."])
        .says("Walled", "Wait", &["Walled did not hear it: a wall"]);
}

#[test]
fn a_search_with_no_map_or_with_nothing_left() {
    let level = format!("{} entities: [{}]", floor(8.0, ""), agent("A", Vec3::ZERO, "sight: (), hearing: ()"));
    let project = project(&level, &format!("Selector(children: [Search(), {IDLE}])"), "", &[]);
    Run::new(&project).wait(1).says("A", "Search", &["failed", "it has no map to search"]);

    let guarded = format!("Selector(children: [CanSearch(children: [Search()]), {IDLE}])");
    Run::new(&super::house::project(&level, &guarded, "", &[])).wait(1).says(
        "A",
        "Search",
        &["it has no map to search"],
    );

    let mut run = Run::new(&project);
    run.0.send(Input::MakeNoise(Noise { position: Vec3::X, reach: 9.0, instigator: None, kind: None }));
    run.wait(15).says("A", "Search", &["failed", "nothing is left to search", "The map has spread over about"]);
    assert_eq!(run.1.verify().unwrap().hash(), run.0.0.hash());
}

#[test]
fn a_meeting_with_no_partner() {
    let task = once("Meet()");
    Run::new(&meetings::scene(&task, &[0.0], &[])).wait(3).says(
        "A",
        "Meet",
        &["no partner for `chat` within 10 m", "No other"],
    );
    Run::new(&meetings::scene(&task, &[0.0, 2.0, 6.0], &[])).wait(3).says(
        "C",
        "Meet",
        &["B asks for it too, but is meeting A."],
    );
    let decorator = once("DuringMeeting(children: [Wait()])");
    Run::new(&meetings::scene(&decorator, &[0.0], &[])).wait(3).says("A", "During", &["no partner for `chat`"]);
}
