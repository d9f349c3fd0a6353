//! The editor in a real window, with OpenGL. These need an X display, and some need `xdotool`.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::attaching::Game;
use crate::driver::guard_project;
use crate::program::{Running, command};

#[test]
#[ignore = "needs a display"]
fn a_screenshot_shows_the_navmesh_and_a_guard_in_pursuit() {
    let folder = tempfile::tempdir().unwrap();
    let count_at = |seconds: &str| {
        let arguments = ["--sample", "guard", "--size", "1280x720", "--screenshot", "shot.png", "--at", seconds];
        assert!(command(folder.path(), &arguments).status().unwrap().success());
        let picture = image::open(folder.path().join("shot.png")).unwrap().into_rgb8();
        assert_eq!(picture.dimensions(), (1280, 720));
        let count = |is: fn([i32; 3]) -> bool| picture.pixels().filter(|pixel| is(pixel.0.map(i32::from))).count();
        (count(is_navmesh), count(|[r, g, b]| r > g + 20 && r > b + 10 && b + 10 > g))
    };
    let ((navmesh, calm_red), (_, alert_red)) = (count_at("1"), count_at("6.5"));
    assert!(navmesh > 20_000, "{navmesh} pixels of navmesh");
    assert!(alert_red > calm_red + 1000, "the view cone turns red: {calm_red} pixels, and then {alert_red}");
}

#[test]
#[ignore = "needs a display"]
fn the_attach_command_shows_a_running_games_navmesh_and_leaves_it_running() {
    // Only the game has the first variable, and only the editor has `PROWL_HOME`.
    let folder = tempfile::tempdir().unwrap();
    let game = Game::start_with(None, &[("XDG_RUNTIME_DIR", folder.path())]);
    let arguments = ["attach", &game.address, "--size", "1280x720", "--screenshot", "shot.png", "--at", "1"];
    assert!(command(folder.path(), &arguments).status().unwrap().success());
    let picture = image::open(folder.path().join("shot.png")).unwrap().into_rgb8();
    assert!(picture.pixels().filter(|pixel| is_navmesh(pixel.0.map(i32::from))).count() > 20_000);
    game.says("Link closed");
    game.says("enters");
}

#[test]
#[ignore = "needs a display"]
fn the_crowd_shows_from_afar() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = ["--sample", "crowd", "--size", "1600x900", "--screenshot", "shot.png", "--at", "0.1"];
    assert!(command(folder.path(), &arguments).status().unwrap().success());
    let picture = image::open(folder.path().join("shot.png")).unwrap().into_rgb8();
    let is_walker = |[r, g, b]: [i32; 3]| r > 150 && g > b + 40 && r > g;
    let walkers = picture.pixels().filter(|pixel| is_walker(pixel.0.map(i32::from))).count();
    assert!(walkers > 8000, "{walkers} pixels of walkers");
}

fn is_navmesh([r, g, b]: [i32; 3]) -> bool {
    g > r + 50 && b > r + 60 && b < g + 40
}

fn xdotool(arguments: &[&str]) -> String {
    String::from_utf8(Command::new("xdotool").args(arguments).output().unwrap().stdout).unwrap().trim().to_owned()
}

fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(90);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(300));
    }
}

/// The program, and its window.
fn start(folder: &Path, arguments: &[&str]) -> (Running, String) {
    let editor = Running(command(folder, arguments).spawn().unwrap());
    let window = || xdotool(&["search", "--all", "--pid", &editor.0.id().to_string(), "--name", " - Prowl"]);
    eventually("the window opens", || !window().is_empty());
    let window = window();
    (editor, window)
}

fn press(window: &str, keys: &str) {
    xdotool(&["windowfocus", "--sync", window, "key", keys]);
}

fn is_unsaved(window: &str) -> bool {
    xdotool(&["getwindowname", window]).contains("unsaved")
}

fn with_the_sentry_deleted(folder: &Path) -> (Running, String) {
    let (editor, window) = start(folder, &[".", "--select", "Sentry"]);
    eventually("the sentry is deleted", || (press(&window, "Delete"), is_unsaved(&window)).1);
    (editor, window)
}

fn has_sentry(folder: &Path) -> bool {
    std::fs::read_to_string(folder.join("courtyard.level.ron")).unwrap().contains("Sentry")
}

#[test]
#[ignore = "needs a display"]
fn an_editor_that_is_killed_offers_its_edits_back_even_with_no_project_named() {
    let folder = guard_project();
    let (editor, _) = with_the_sentry_deleted(folder.path());
    eventually("the edit is copied aside", || {
        let mut files = std::fs::read_dir(folder.path().join(".home/unsaved")).into_iter().flatten().flatten();
        files.any(|file| file.path().extension().is_some_and(|extension| extension == "ron"))
    });
    drop(editor);
    assert!(has_sentry(folder.path()));

    let (_editor, window) = start(folder.path(), &[]);
    eventually("the offer is taken", || (press(&window, "Return"), is_unsaved(&window)).1);
    eventually("the level is saved", || (press(&window, "ctrl+s"), !has_sentry(folder.path())).1);
}

#[test]
#[ignore = "needs a display"]
fn real_keys_edit_save_and_quit() {
    let folder = guard_project();
    let (mut editor, window) = with_the_sentry_deleted(folder.path());
    let press = |keys: &str| press(&window, keys);
    press("ctrl+s");
    eventually("the level is saved", || !has_sentry(folder.path()));
    press("ctrl+q");
    eventually("it quits", || editor.0.try_wait().unwrap().is_some());
    assert!(editor.0.wait().unwrap().success());
}
