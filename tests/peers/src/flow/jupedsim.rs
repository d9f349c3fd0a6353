//! Runs scenes in JuPedSim, with the Python that `PROWL_PYTHON` names.

use std::io::Write;
use std::process::{Command, Stdio};

use super::scene::{OVERLAP_DISTANCE, Outcome, Scene, TIME_LIMIT};

const SCRIPT: &str = include_str!("../../python/jupedsim_flow.py");

pub struct Model {
    pub name: String,
    /// One for each scene.
    pub outcomes: Vec<Outcome>,
}

pub fn run<'a>(scenes: impl Iterator<Item = &'a Scene>) -> Vec<Model> {
    let python = std::env::var_os("PROWL_PYTHON").unwrap_or("python3".into());
    let mut child = Command::new(python)
        .args(["-c", SCRIPT])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("PROWL_PYTHON names a Python program");
    let input = String::from_iter(scenes.map(line_of));
    let written = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    assert!(
        written.is_ok() && output.status.success(),
        "JuPedSim did not run. Set PROWL_PYTHON to a Python with the packages in tests/peers/python/requirements.txt."
    );

    let mut models: Vec<Model> = Vec::new();
    for line in String::from_utf8(output.stdout).unwrap().lines() {
        let [name, seconds, pairs] = line.split(',').collect::<Vec<_>>()[..] else { panic!("unexpected line: {line}") };
        let outcome = Outcome { seconds: seconds.parse().ok(), overlapping_pairs: pairs.parse().unwrap() };
        match models.last_mut() {
            Some(model) if model.name == name => model.outcomes.push(outcome),
            _ => models.push(Model { name: name.to_owned(), outcomes: vec![outcome] }),
        }
    }
    models
}

/// The scene as one line of JSON.
fn line_of(scene: &Scene) -> String {
    let Scene { gap_width, wall_thickness, hall_size, body, starts, finish, exit } = scene;
    let starts = Vec::from_iter(starts.iter().map(|start| [start.x, start.z]));
    format!(
        "{{\"gap_width\": {gap_width}, \"wall_thickness\": {wall_thickness}, \"hall_size\": {hall_size}, \
         \"radius\": {}, \"speed\": {}, \"starts\": {starts:?}, \"finish\": {finish}, \"exit\": {exit}, \
         \"overlap_distance\": {}, \"time_limit\": {TIME_LIMIT}}}\n",
        body.radius,
        body.speed,
        OVERLAP_DISTANCE * body.radius,
    )
}
