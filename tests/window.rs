//! The start page, the palette, the layout and what the editor remembers.

use eframe::egui::{Key, Modifiers, Theme, vec2};
use prowl_editor::Source;

use crate::driver::{Driver, guard_project};

#[test]
fn the_theme_the_layout_and_the_open_documents_are_remembered_outside_the_project() {
    let (folder, home) = (guard_project(), tempfile::tempdir().unwrap());
    let open = || Driver::on(Source::at(folder.path()).unwrap(), Some(home.path()));
    let mut editor = open();
    let usual = editor.rect_of("3D view");
    editor.drag(usual.left_center() - vec2(1.0, 0.0), usual.left_center() + vec2(150.0, 0.0));
    let moved = editor
        .command("switch theme")
        .click("chase tree")
        .click("View as a graph")
        .click("Search tab")
        .rect_of("3D view");
    assert!(moved.left() > usual.left() + 100.0 && !editor.shows("unsaved"));
    drop(editor);

    let mut editor = open();
    assert!(
        editor.rect_of("3D view") == moved && editor.shows("Card Selector") && editor.context().theme() == Theme::Light
    );
    assert_eq!(editor.command("reset layout").rect_of("3D view"), usual);
    drop(editor);
    std::fs::write(home.path().join("preferences.ron"), "(dock: Some((surfaces: [], focused_surface: None)))").unwrap();
    assert_eq!(open().rect_of("3D view"), usual, "a layout that lacks panels is passed over");
}

#[test]
fn preferences_and_a_layout_that_an_earlier_release_saved_still_load() {
    let home = tempfile::tempdir().unwrap();
    std::fs::write(home.path().join("preferences.ron"), include_str!("formats/v1-preferences/preferences.ron"))
        .unwrap();
    let editor = Driver::on(Source::sample(&prowl_samples::GUARD), Some(home.path()));
    assert_eq!(editor.context().theme(), Theme::Light);
    assert!(editor.shows("Card Patrol"), "the state machine was left as a graph");
    assert!(editor.shows("Search text"), "the Search panel was left in front");
}

#[test]
fn the_start_page_leads_to_samples_recent_projects_and_a_new_one() {
    let (parent, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let mut editor = Driver::on(Source::sample(&prowl_samples::GUARD), Some(home.path()));
    editor.command("start page").click("New project…");
    editor.fill("A new or empty folder", parent.path().join("Ωmega one").to_str().unwrap());
    assert!(editor.shows("main level"));
    assert!(editor.command("start page").click_containing("Four hunters").shows("Hunter 4"));
    assert!(editor.command("start page").click_containing("Ωmega one").shows("main level"));
}

#[test]
fn the_palette_offers_only_what_can_be_done_and_the_menus_have_it_too() {
    let folder = guard_project();
    let mut editor = Driver::open(folder.path());
    assert!(editor.command("deal damage").shows("Nothing matches"));
    editor.press(Modifiers::NONE, Key::Escape).command("play").command("noise make");
    assert!(editor.shows("By the player"));
    assert!(!editor.pick("Run", "Stop").shows("By the player"));
    assert!(editor.command("sentry").shows("Add node") && editor.command("dog arch").shows("Decision map"));
    assert_eq!(editor.command("light").context().theme(), Theme::Light);
}

#[test]
fn many_tabs_scroll_so_that_the_one_in_front_shows() {
    let folder = guard_project();
    let mut editor = Driver::open(folder.path());
    for row in ["player tree", "sentry tree", "chase tree", "patrol tree", "dog archetype", "Project settings"] {
        editor.click(row);
    }
    assert!(editor.rect_of("Project settings tab").right() <= editor.rect_of("3D view").left());
    assert!(!editor.press(Modifiers::COMMAND, Key::W).shows("Project settings tab"));
}

#[test]
fn an_idle_editor_does_not_repaint() {
    let (folder, home) = (guard_project(), tempfile::tempdir().unwrap());
    let mut editor = Driver::on(Source::at(folder.path()).unwrap(), Some(home.path()));
    assert!(!editor.click("View as both").repaints_when_idle());
    assert!(!editor.click("dog archetype").click("Decision map").click("Follow the agent").repaints_when_idle());
    assert!(!editor.click("chase tree").click("View as both").click("Play").click("Pause").repaints_when_idle());
}
