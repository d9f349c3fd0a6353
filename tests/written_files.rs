//! No command destroys a file, and a project may be made of links.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::sync::Arc;

use prowl_runtime::debug::{Recording, RecordingWriter};
use prowl_runtime::logic::Registry;
use prowl_runtime::{Project, Seed, World};
use tempfile::TempDir;

use crate::program::{json, refusal, run};

const FLOOR: &str = "v -5 0 -5\nv -5 0 5\nv 5 0 5\nv 5 0 -5\nf 1 2 3 4\n";

/// A project `p`, a mesh `floor.obj`, and an empty folder `outside`.
fn workplace() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    json(folder.path(), &["new", "p"], 0);
    fs::write(folder.path().join("floor.obj"), FLOOR).unwrap();
    fs::create_dir(folder.path().join("outside")).unwrap();
    folder
}

fn words(command: &str) -> Vec<&str> {
    command.split(' ').collect()
}

fn names_in(folder: &Path) -> Vec<String> {
    let mut names =
        Vec::from_iter(fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn an_output_replaces_only_an_earlier_one_of_its_kind_unless_it_is_forced() {
    let outputs = [
        ("bake floor.obj -o", "out.navmesh", "Recast's navmesh"),
        ("bake floor.obj -o", "art.obj", FLOOR),
        ("bake p -o", "level.blend", "BLENDER-v405"),
        ("run p --seconds 5 --trace", "notes.jsonl", "{\"note\":1}\n"),
        ("run p --seconds 1 --record", "a.recording", "PROWLNAV"),
        ("test p --junit", "report.xml", "<?xml version=\"1.0\"?>\n<project/>"),
        ("export p/wander.tree.ron -o", "tree.xml", "<?xml version=\"1.0\"?>\n<root BTCPP_format=\"4\"/>"),
        ("export p/wander.tree.ron -o", "logo.svg", "<svg xmlns=\"http://www.w3.org/2000/svg\"/>"),
    ];
    let folder = workplace();
    let folder = folder.path();
    for (command, name, contents) in outputs {
        let file = folder.join(name);
        fs::write(&file, contents).unwrap();
        symlink(name, folder.join(format!("link-{name}"))).unwrap();
        for spelling in [name.to_owned(), format!("link-{name}")] {
            let message = refusal(folder, &words(&format!("{command} {spelling}")), 1);
            assert!(message.starts_with(&spelling) && message.contains("--force"), "{message}");
        }
        assert_eq!(fs::read_to_string(&file).unwrap(), contents);

        run(folder, &words(&format!("{command} link-{name} --force")), 0);
        assert!(fs::read(&file).unwrap() != contents.as_bytes() && folder.join(format!("link-{name}")).is_symlink());
        run(folder, &words(&format!("{command} {name}")), 0);
    }
    assert!(names_in(folder).iter().all(|name| !name.starts_with(".prowl")), "no draft is left");

    fs::write(folder.join("texture.png"), b"\x89PNG\r\n\x1a\n").unwrap();
    assert!(refusal(folder, &words("p --screenshot texture.png"), 1).contains("not a screenshot"));
    fs::write(folder.join("floor.navmesh"), "Recast's navmesh").unwrap();
    assert!(refusal(folder, &words("bake floor.obj"), 1).contains("not a navmesh"));
    assert!(refusal(folder, &words("bake floor.obj -o ./floor.obj --force"), 1).contains("overwrite an input"));
}

#[test]
fn two_outputs_cannot_be_one_file_under_any_spelling() {
    let folder = workplace();
    symlink("outside", folder.path().join("door")).unwrap();
    symlink("outside/a", folder.path().join("dangling")).unwrap();
    let absolute = folder.path().join("outside/a");
    for other in ["./outside/a", "p/../outside/a", "new/../outside/a", "door/a", "dangling", absolute.to_str().unwrap()]
    {
        let arguments = ["run", "p", "--seconds", "1", "--force", "--record", "outside/a", "--trace", other];
        assert!(refusal(folder.path(), &arguments, 2).contains("are the same file"), "{other}");
    }
    assert_eq!(names_in(&folder.path().join("outside")), [""; 0]);
}

#[test]
fn a_trace_can_go_to_a_pipe() {
    let output = run(workplace().path(), &words("run p --seconds 5 --json --trace /dev/stderr"), 0);
    assert!(String::from_utf8(output.stderr).unwrap().contains("\"event\":\"destination_reached\""));
}

#[test]
fn a_recording_replaces_the_old_one_only_when_it_can_itself_be_opened() {
    let folder = workplace();
    let file = folder.path().join("a.recording");
    let ticks_in_file =
        || Recording::from_bytes(&fs::read(&file).unwrap(), &Arc::new(Registry::standard())).unwrap().0.ticks();
    json(folder.path(), &words("run p --seconds 1 --record a.recording"), 0);
    // A trace that cannot be written stops the command before its first tick.
    refusal(folder.path(), &words("run p --record a.recording --trace floor.obj/a"), 1);
    assert_eq!(ticks_in_file(), 0..=60);

    let mut world = World::new(&Project::load(folder.path().join("p")).unwrap(), "main", Seed(0)).unwrap();
    let mut recording = Recording::new(&world);
    let mut writer = RecordingWriter::create(&file).unwrap();
    recording.step(&mut world);
    assert_eq!(ticks_in_file(), 0..=60);
    for tick in 1..4 {
        writer.catch_up(&recording).unwrap();
        assert_eq!(ticks_in_file(), 0..=tick);
        recording.step(&mut world);
    }
}

#[test]
fn linked_folders_are_part_of_a_project_and_loops_do_no_harm() {
    let folder = workplace();
    let folder = folder.path();
    for file in ["wander.tree.ron", "main.level.ron"] {
        let text =
            fs::read_to_string(folder.join("p").join(file)).unwrap().replace("\"wander.tree", "\"lib/wander.tree");
        fs::write(folder.join("outside").join(file), text).unwrap();
        fs::remove_file(folder.join("p").join(file)).unwrap();
    }
    fs::remove_dir_all(folder.join("p/scenarios")).unwrap();
    fs::write(folder.join("p/prowl.ron"), "(start_level: \"lib/main.level.ron\")").unwrap();
    fs::write(folder.join("broken.tree.ron"), "not part of the project").unwrap();
    let links = [
        ("../outside", "p/lib"),
        (".", "p/loop"),
        ("..", "p/up"),
        ("/", "p/all"),
        ("../p", "outside/back"),
        (".", "outside/again"),
        ("self", "p/self"),
        ("gone", "p/dangling"),
    ];
    links.into_iter().for_each(|(target, link)| symlink(target, folder.join(link)).unwrap());

    json(folder, &words("check p --deny-warnings"), 0);
    assert_eq!(json(folder, &words("run p/lib/main.level.ron --seconds 1"), 0)["ticks"], 60);
    json(folder, &words("bake p"), 0);
    assert!(folder.join("outside/main.navmesh").is_file());
}

#[test]
fn a_file_that_nobody_named_is_not_made_outside_the_project() {
    let folder = workplace();
    let folder = folder.path();
    symlink("../outside/new", folder.join("p/main.navmesh")).unwrap();
    assert!(refusal(folder, &words("bake p"), 1).contains("outside the project"));

    symlink("../outside", folder.join("p/failures")).unwrap();
    let scenario = folder.join("p/scenarios/wander.scenario.ron");
    let tree = folder.join("p/wander.tree.ron");
    fs::write(tree, "(root: Wait(seconds: 99))").unwrap();
    assert!(scenario.is_file() && refusal(folder, &words("test p"), 1).contains("A link leads out of the project"));
    assert_eq!(names_in(&folder.join("outside")), [""; 0]);
    refusal(folder, &words("test p --recordings p/failures"), 1);
    assert_eq!(names_in(&folder.join("outside")), ["scenarios"]);
}

#[test]
fn new_takes_a_folder_of_hidden_files_and_leaves_them_alone() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join(".git")).unwrap();
    fs::write(folder.path().join(".gitignore"), "target\n").unwrap();
    json(folder.path(), &["new", "."], 0);
    assert_eq!(fs::read_to_string(folder.path().join(".gitignore")).unwrap(), "target\n");
    assert!(refusal(folder.path(), &["new", "."], 1).contains("already holds files"));
}
