//! The editor on a game that runs as a process of its own: the runtime's example `attachable`.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use eframe::egui::{Key, Modifiers};
use prowl_debug::link::token_path;
use prowl_editor::Source;
use tempfile::TempPath;

use crate::driver::{Driver, asset, guard_project, project_of};
use crate::program::{Running, command, refusal};

const LEVEL: &str = r#"(entities: [(name: "Crier", brain: (logic: "cry.tree.ron"))])"#;
const CRY: &str = r#"(root: Sequence(children: [Log(text: "All is well"), Wait(seconds: 0.2)]))"#;

pub struct Game {
    /// A game that is killed cannot remove this itself.
    token_file: Option<TempPath>,
    process: Running,
    lines: Receiver<String>,
    pub address: String,
}

impl Game {
    /// On a port that the system picks, with a project or else the guard sample.
    pub fn start(project: Option<&Path>) -> Self {
        Self::start_with(project, &[])
    }

    /// The same, with these environment variables set.
    pub fn start_with(project: Option<&Path>, variables: &[(&str, &Path)]) -> Self {
        let program = Path::new(env!("CARGO_BIN_EXE_prowl")).with_file_name("examples").join("attachable");
        let child =
            Command::new(program).arg("0").args(project).envs(variables.iter().copied()).stdout(Stdio::piped()).spawn();
        let mut child = child.expect("`cargo test --workspace` or `cargo build --examples` has built the game");
        let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let mut game = Self { token_file: None, process: Running(child), lines, address: String::new() };
        game.address = game.says("Listening on ").rsplit(' ').next().unwrap().to_owned();
        game.token_file = token_path(game.address.parse().unwrap()).map(|file| TempPath::try_from_path(file).unwrap());
        game
    }

    /// Waits for a line with this in it. The game prints a few a second at most.
    pub fn says(&self, text: &str) -> String {
        let lines = std::iter::from_fn(|| self.lines.recv_timeout(Duration::from_secs(30)).ok());
        lines.take(300).find(|line| line.contains(text)).unwrap_or_else(|| panic!("the game never said {text}"))
    }
}

fn attach<'a>(editor: &'a mut Driver, address: &str) -> &'a mut Driver {
    editor.command("Attach to a game…").enter(address).wait_until(|editor| !editor.shows("Waiting for the game"))
}

#[test]
fn an_edit_reaches_a_running_game_which_outlives_the_link_and_takes_another() {
    let files = project_of(&[("square.level.ron", LEVEL), ("cry.tree.ron", CRY)]);
    let game = Game::start(Some(files.path()));
    let mut editor = Driver::on(Source::sample(&prowl_samples::GUARD), None);
    attach(&mut editor, &game.address).play_for(1.0);
    assert!(editor.shows("Live") && editor.shows("Crier") && editor.shows("All is well"));
    assert_eq!(editor.shape("cry.tree.ron"), "Sequence[Log Wait]", "the project is the game's");

    editor.click("Pause").click_containing("Log “All is well”").fill("Text", "Fire").play_for(0.0);
    game.says("Crier logs Fire");
    editor.click("Go to the end").play_for(1.0);
    assert!(editor.shows("Live") && !editor.shows("What if"));

    editor.click("Detach");
    assert!(game.says("Link closed").contains("The editor has detached."));
    game.says("Crier logs Fire");
    assert!(editor.play_for(0.0).shows("Timeline of Crier") && editor.shows("Paused"), "the run is kept");
    attach(&mut editor, "").play_for(0.5);
    assert!(editor.shows("Live"), "it goes back to the same game, and asks nothing");

    let mut second = Driver::on(Source::of_game(&game.address, "").unwrap(), None);
    assert!(second.play_for(0.5).shows("Live"));
    assert_eq!(second.assets().tree(&asset("cry.tree.ron")), editor.assets().tree(&asset("cry.tree.ron")));
    assert_eq!(
        std::fs::read_to_string(files.path().join("cry.tree.ron")).unwrap(),
        CRY,
        "the game's files are its own"
    );
}

#[test]
fn the_users_project_stays_open_and_why_still_answers_when_the_game_has_gone() {
    let project = guard_project();
    let game = Game::start(Some(project.path()));
    let mut editor = Driver::open(project.path());
    attach(&mut editor, &game.address).wait_until(|editor| editor.shows("State Chase"));
    editor.click("Pause");
    drop(game.process);
    editor.wait_until(|editor| editor.shows("No longer attached"));
    editor
        .command("guard machine")
        .click_containing("Chase runs chase")
        .press(Modifiers::NONE, Key::F1)
        .play_for(0.0)
        .play_for(0.0);
    assert!(editor.shows("Chase started at"));
}

#[test]
fn a_breakpoint_holds_the_picture_while_the_game_runs_on() {
    let machine = r#"(states: [(name: "Tick"), (name: "Tock")],
        transitions: [(from: Any, to: "Tick", min_time: 1.0), (from: Any, to: "Tock", min_time: 1.0)])"#;
    let level = r#"(entities: [(name: "Clock", brain: (logic: "a.machine.ron"))])"#;
    let files = project_of(&[("a.level.ron", level), ("a.machine.ron", machine)]);
    let (game, mut editor) = (Game::start(Some(files.path())), Driver::open(files.path()));
    editor.click_containing("Tock does").press(Modifiers::NONE, Key::F9);
    attach(&mut editor, &game.address).wait_until(|editor| editor.shows("Clock entered “Tock”."));
    while game.lines.try_recv().is_ok() {}
    for state in ["Tick", "Tock", "Tick"] {
        game.says(&format!("Clock enters {state}"));
    }
    assert!(editor.play_for(0.0).shows("Paused") && editor.shows("State Tock"));
    editor.click("Play").play_for(0.0).play_for(1.2);
    assert!(editor.shows("State Tick") && !editor.shows("Live"), "it plays on from there, and skips nothing");
}

#[test]
fn files_that_differ_from_the_games_are_named_until_they_are_sent() {
    let with = |tree: &str| project_of(&[("square.level.ron", LEVEL), ("cry.tree.ron", tree)]);
    let (games, own) = (with(CRY), with(&CRY.replace("All is well", "Thief")));
    let (game, mut editor) = (Game::start(Some(games.path())), Driver::open(own.path()));
    assert!(attach(&mut editor, &game.address).shows("The game has different versions of cry.tree.ron."));
    editor.click("Send to the game");
    game.says("Crier logs Thief");
    assert!(editor.play_for(0.5).shows("Edits go to the game"));
}

#[test]
fn where_no_game_listens_the_dialog_and_the_command_say_so() {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let folder = guard_project();
    assert!(refusal(folder.path(), &["attach", &port], 1).contains("no game listens there"));
    assert!(attach(&mut Driver::open(folder.path()), &port).shows("no game listens there"));
}

#[test]
fn a_project_that_lacks_the_games_level_is_refused() {
    let (game, other) = (Game::start(None), project_of(&[]));
    let message = refusal(other.path(), &["attach", &game.address, "--project", "."], 1);
    assert!(message.contains("The game plays courtyard.level.ron"), "{message}");
}

/// What `prowl attach` says. It has no display, and a project without the game's level, so it ends once it is let in.
fn attach_with(game: &Game, variables: &[(&str, &Path)], flags: &[&str]) -> String {
    let other = project_of(&[]);
    let mut prowl = command(other.path(), &[&["attach", &game.address, "--project", "."], flags].concat());
    prowl.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").envs(variables.iter().copied());
    String::from_utf8(prowl.output().unwrap().stderr).unwrap()
}

#[test]
fn the_command_finds_the_token_whichever_process_has_a_variable_set() {
    let folder = tempfile::tempdir().unwrap();
    let names = ["PROWL_HOME", "PROWL_TOKEN", "XDG_RUNTIME_DIR", "XDG_DATA_HOME", "XDG_STATE_HOME", "TMPDIR"];
    let variables = names.map(|name| (name, folder.path()));
    for (of_game, of_editor) in [(&variables[..], &[][..]), (&[], &variables)] {
        let message = attach_with(&Game::start_with(None, of_game), of_editor, &[]);
        assert!(message.contains("The game plays courtyard"), "{message}");
    }
}

#[test]
fn the_command_is_refused_with_a_wrong_token_or_from_another_users_home() {
    let (game, home) = (Game::start(None), tempfile::tempdir().unwrap());
    let stranger = [("HOME", home.path()), ("USERPROFILE", home.path())];
    for message in [attach_with(&game, &[], &["--token", "guess"]), attach_with(&game, &stranger, &[])] {
        assert!(message.contains("The token is wrong or missing"), "{message}");
    }
    let token = std::fs::read_to_string(game.token_file.as_ref().unwrap()).unwrap();
    let message = attach_with(&game, &[stranger[0], stranger[1], ("PROWL_TOKEN", Path::new(&token))], &[]);
    assert!(message.contains("The game plays courtyard"), "{message}");
}
