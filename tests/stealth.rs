//! Doors, routes, shadows and senses, edited and played in the editor.

use eframe::egui::{Key, Modifiers, Vec2, vec2};
use prowl_core::places::DoorOrder;
use prowl_core::project::{Action, Level};

use crate::driver::{Driver, asset, project_of};
use crate::program::json;

/// A floor of 20 m, split at z = 0 by a wall. The wall's doorway is 1.2 m wide, around x = 0, and has a lintel.
const ROOMS: &str = r#"geometry: [
    (name: "Floor", shape: Box(20, 1, 20), position: (0, -0.5, 0)),
    (name: "West", shape: Box(9.4, 3, 0.3), position: (-5.3, 1.5, 0)),
    (name: "East", shape: Box(9.4, 3, 0.3), position: (5.3, 1.5, 0)),
    (name: "Lintel", shape: Box(1.2, 0.8, 0.3), position: (0, 2.6, 0)),
]"#;

fn level(editor: &Driver) -> &Level {
    editor.assets().level(&asset("l.level.ron")).unwrap()
}

fn in_rooms(fields: &str, files: &[(&str, &str)]) -> (tempfile::TempDir, Driver) {
    let level = format!("({ROOMS}, {fields})");
    let folder = project_of(&[&[("l.level.ron", level.as_str())], files].concat());
    let mut editor = Driver::open(folder.path());
    editor.click("Top view");
    (folder, editor)
}

fn pull(editor: &mut Driver, handle: &str, way: Vec2) {
    let from = editor.rect_of(handle).center();
    editor.drag(from, from + way);
}

fn fill(editor: &mut Driver, fields: &[(&str, &str)]) {
    for (label, text) in fields {
        editor.reveal(label).fill(label, text);
    }
}

#[test]
fn every_field_of_a_door_is_edited_and_undone() {
    let (_folder, mut editor) = in_rooms("", &[]);
    let before = editor.assets().clone();
    editor.pick("Add to level", "Place door").click_in_view(vec2(0.0, 120.0));
    assert!(editor.shows("There is no doorway here"));
    fill(&mut editor, &[("Name", "Vault"), ("Width", "1.5"), ("Height", "2.4"), ("Turn", "30"), ("Open time", "2")]);
    fill(&mut editor, &[("Cost", "7"), ("Key teams", "3, 1"), ("Key tags", "boss"), ("Sight layers", "bars")]);
    for flag in ["Open at first", "Own shuts after", "Shut behind", "Locked at first", "Should be shut"] {
        editor.reveal(flag).click(flag);
    }
    editor.reveal("Leaf").pick("Leaf", "Lintel");
    let expected = r#"(name: "Vault", width: 1.5, height: 2.4, yaw: 30, open_time: 2, cost: 7, key_teams: [1, 3],
        key_tags: ["boss"], sight_layers: ["bars"], open: true, shut_after: Some(3), shut_behind: true, locked: true,
        should_be_shut: true, leaf: Some("Lintel"))"#;
    let mut door = level(&editor).doors[0].clone();
    assert!(std::mem::take(&mut door.position).z > 2.0);
    assert_eq!(door, ron::from_str(expected).unwrap());

    editor.click("Lintel").fill("Name", "Panel");
    assert_eq!(level(&editor).doors[0].leaf.as_deref(), Some("Panel"));
    while editor.assets() != &before {
        editor.click("Undo");
    }
}

#[test]
fn doors_shadows_and_routes_are_picked_copied_and_deleted() {
    let parts = r#"doors: [(name: "Gate", width: 1.2)], shadows: [(name: "Bush", volume: (position: (5, 0, 5), shape: Box(4, 2, 4)))],
        routes: [(name: "Round", waypoints: [(position: (-5, 0, -5))])]"#;
    let (_folder, mut editor) = in_rooms(parts, &[]);
    assert!(editor.click_in_view(Vec2::ZERO).shows("Fit to the doorway"));
    pull(editor.press(Modifiers::NONE, Key::R), "Scale along X", vec2(62.0, 0.0));
    assert!(level(&editor).doors[0].width > 2.0 && !editor.shows("Scale along Z"));
    let counts = |editor: &Driver| [level(editor).doors.len(), level(editor).shadows.len(), level(editor).routes.len()];
    for (kind, name) in ["Gate", "Bush", "Round"].into_iter().enumerate() {
        editor.click(name).press(Modifiers::COMMAND, Key::D).right_click(name).click("Copy");
        editor.paste(&editor.clipboard());
        assert_eq!(counts(&editor)[kind], 3);
        editor.press(Modifiers::NONE, Key::Delete);
    }
    assert_eq!(counts(&editor), [2; 3]);
    assert_eq!((level(&editor).doors[1].name.as_str(), level(&editor).routes[1].name.as_str()), ("Gate 2", "Round 2"));

    editor.pick("Add to level", "Place shadow").click_in_view(vec2(-150.0, 150.0)).fill("Visibility", "0.1");
    pull(editor.click("Gate").click_in_view(vec2(-150.0, 150.0)).click("Move tool"), "Move along X", vec2(150.0, 0.0));
    let shadow = &level(&editor).shadows[2];
    assert!(shadow.visibility == 0.1 && shadow.volume.position.x.abs() < 0.3, "{shadow:?}");
}

#[test]
fn a_route_is_drawn_by_clicks_and_shared() {
    let agents = r#"entities: [(name: "Ann", position: (8, 0, 8), movement: ()),
        (name: "Bob", position: (-8, 0, -8), movement: (), route: [(position: (-8, 0, -4), wait: 2)])]"#;
    let (_folder, mut editor) = in_rooms(agents, &[("idle.tree.ron", "(root: Wait())")]);
    editor.pick("Add to level", "Place route").click_in_view(vec2(-100.0, 100.0)).click_in_view(vec2(100.0, 100.0));
    editor.press(Modifiers::NONE, Key::Escape).click("Ann").pick("Shared route", "Route");
    editor.click("Add waypoints").click_in_view(vec2(100.0, 160.0)).press(Modifiers::NONE, Key::Escape);
    assert_eq!((level(&editor).routes[0].waypoints.len(), level(&editor).entities[0].route.len()), (3, 0));

    assert!(editor.click("Floor").click_in_view(vec2(100.0, 100.0)).shows("Waypoint 2 of Route"));
    fill(&mut editor, &[("Wait", "3"), ("Sweep", "120"), ("Animation", "yawn")]);
    pull(editor.click("Tree").click_containing("idle").click("Rotate tool"), "Rotate about Y", vec2(25.0, -30.0));
    let waypoint = &level(&editor).routes[0].waypoints[1];
    assert_eq!((waypoint.wait, waypoint.sweep, waypoint.animation.as_deref()), (3.0, 120.0, Some("yawn")));
    assert!(waypoint.tree == Some(asset("idle.tree.ron")) && waypoint.facing.is_some_and(|yaw| yaw > 10.0));

    editor.click("Bob").click("Share route");
    let (bob, route) = (&level(&editor).entities[1], &level(&editor).routes[1]);
    assert!(bob.route.is_empty() && bob.shared_route.as_ref() == Some(&route.name) && route.waypoints[0].wait == 2.0);
}

#[test]
fn sight_zones_hearing_glass_and_radios_are_edited() {
    let parts = r#"entities: [(name: "Ann", sight: (), hearing: ())], obstacles: [(name: "Pane", volume: (position: (5, 0, 5)))]"#;
    let (_folder, mut editor) = in_rooms(parts, &[("prowl.ron", r#"(squads: [(name: "watch")])"#)]);
    editor.click("Ann");
    fill(&mut editor, &[("Vertical angle", "60"), ("Central rate", "2"), ("Side range", "5"), ("Side angle", "190")]);
    fill(&mut editor, &[("Side rate", "0.3"), ("Near range", "1"), ("Near rate", "4"), ("Notices", "body")]);
    fill(editor.reveal("Notices doors").click("Notices doors"), &[("Through walls", "0.5")]);
    let sight = r#"(vertical_angle: 60, rate: 2, peripheral_range: 5, peripheral_angle: 190, peripheral_rate: 0.3,
        near_range: 1, near_rate: 4, notices: ["body"], notices_doors: false)"#;
    let ann = &level(&editor).entities[0];
    assert_eq!(ann.sight, Some(ron::from_str(sight).unwrap()));
    assert_eq!(ann.hearing.as_ref().unwrap().through_walls, 0.5);

    fill(editor.click("Pane"), &[("Sight layers", " ")]);
    assert!(level(&editor).obstacles[0].sight_layers.is_empty());
    editor.click("Project settings").fill("Radio delay", "2").click("Own shout reach");
    let squad = editor.assets().settings().squads[0].clone();
    assert_eq!((squad.radio_delay, squad.shout_reach), (2.0, Some(15.0)));
}

#[test]
fn a_door_fits_the_doorway_when_it_is_placed_dragged_or_asked_to() {
    let (_folder, mut editor) = in_rooms("", &[]);
    let fits = |editor: &Driver| {
        let door = &level(editor).doors[0];
        door.position.length() < 0.01 && (door.width - 1.2).abs() < 0.01 && (door.height - 2.2).abs() < 0.01
    };
    assert!(
        fits(editor.pick("Add to level", "Place door").click_in_view(vec2(4.0, 0.0))),
        "the click is on the lintel"
    );
    assert!(!fits(editor.fill("Width", "3")) && fits(editor.click("Fit to the doorway")));

    let middle = editor.rect_of("3D view").center();
    assert!(!fits(editor.drag(middle, middle + vec2(0.0, 150.0)).fill("Turn", "70")));
    assert!(fits(editor.drag(middle + vec2(0.0, 150.0), middle + vec2(6.0, 12.0))));
    assert_eq!(level(&editor).doors[0].yaw, 0.0);
}

const VAULT: &str = r#"doors: [(name: "Vault", width: 1.2, height: 2.2)]"#;

fn thief_at(x: f32, z: f32, more: &str) -> String {
    format!(r#"(name: "Thief", player: true, position: ({x}, 0, {z}), movement: (speed: 2, acceleration: 99), {more})"#)
}

/// The actions of the run so far, as a scenario captures them.
fn captured(editor: &mut Driver) -> Vec<Action> {
    editor.command("save this run as a scenario").enter("run");
    let scenario = editor.assets().scenario(&asset("run.scenario.ron")).unwrap();
    scenario.happenings.iter().map(|timed| timed.action.clone()).collect()
}

#[test]
fn the_keys_use_doors_and_crouch_and_the_run_becomes_a_scenario_that_passes() {
    let (folder, mut editor) = in_rooms(&format!("{VAULT}, entities: [{}]", thief_at(0.0, 0.8, "")), &[]);
    editor.click("Play").play_for(0.1).click("World tab").click("Lock Vault").play_for(0.1);
    assert_eq!(editor.press(Modifiers::NONE, Key::Space).play_for(1.0).status_of("Vault"), "locked");
    editor.click("Unlock Vault").play_for(0.1).press(Modifiers::NONE, Key::Num1).play_for(0.1);
    assert_eq!(editor.press(Modifiers::SHIFT, Key::Space).play_for(1.0).status_of("Vault"), "open");
    assert_eq!(editor.click("Shut Vault").play_for(1.0).status_of("Vault"), "shut");

    let actions = captured(&mut editor);
    assert!(actions.contains(&Action::Crouch { who: "Thief".to_owned(), crouches: true }));
    assert!(actions.contains(&Action::Door { name: "Vault".to_owned(), order: DoorOrder::Lock }));
    let scenario = editor.click("Save").assets().scenario(&asset("run.scenario.ron")).unwrap();
    assert_eq!(scenario.expect.len(), 2, "the thief opens the door, and the world shuts it");
    json(folder.path(), &["test", "."], 0);
}

#[test]
fn a_throw_lands_under_the_pointer_unless_a_wall_or_a_shut_door_stops_it() {
    let listener = r#"(name: "Ann", position: (4, 0, 4), brain: (), hearing: ())"#;
    let (_folder, mut editor) = in_rooms(&format!("{VAULT}, entities: [{listener}, {}]", thief_at(0.0, 4.0, "")), &[]);
    editor.click("Ann").click("Play").play_for(0.1);
    let middle = editor.rect_of("3D view").center();
    let throw =
        |editor: &mut Driver, pointer| _ = editor.scroll(pointer, 0.0).press(Modifiers::NONE, Key::Q).play_for(0.1);
    throw(&mut editor, middle + vec2(-150.0, 150.0));
    throw(&mut editor, middle + vec2(100.0, -150.0));
    throw(&mut editor, eframe::egui::Pos2::ZERO);
    assert!(editor.shows("Thrown loudness"));
    editor.click("World tab").click("Open Vault").play_for(1.0);
    throw(&mut editor, eframe::egui::Pos2::ZERO);

    let landing = |action| if let Action::Noise { at, by, .. } = action { by.is_empty().then_some(at) } else { None };
    let landings = Vec::from_iter(captured(&mut editor).into_iter().filter_map(landing));
    let [aimed, at_wall, at_door, through_door] = landings[..] else { panic!("{landings:?}") };
    assert!(landings.iter().all(|at| at.y.abs() < 0.01));
    assert!(aimed.x < -3.0 && (aimed.x + aimed.z).abs() < 0.1, "{aimed}");
    assert!(at_wall.x > 1.0 && (0.15..0.5).contains(&at_wall.z), "{at_wall}");
    assert!((0.0..0.5).contains(&at_door.z) && through_door.z < -2.0, "{at_door} {through_door}");
}

#[test]
fn a_strike_needs_an_agent_within_reach_and_no_wall_between() {
    let guard = |name: &str, x: f32, z: f32| {
        format!(r#"(name: "{name}", position: ({x}, 0, {z}), brain: (blackboard: {{"health": 100.0}}))"#)
    };
    let entities =
        [guard("Behind", 5.0, -0.4), guard("Beside", 6.3, 0.6), guard("Far", 3.0, 0.6), thief_at(5.0, 0.6, "")];
    let (_folder, mut editor) = in_rooms(&format!("entities: [{}]", entities.join(", ")), &[]);
    editor.click("Play").play_for(0.1).press(Modifiers::NONE, Key::X).play_for(0.1);
    assert!(!editor.shows("Nobody is within"));
    assert!(editor.press(Modifiers::NONE, Key::X).shows("Nobody is within"), "an agent that is down is left alone");
    assert_eq!(
        captured(&mut editor),
        [Action::Damage { who: "Beside".to_owned(), amount: 100.0, by: "Thief".to_owned() }]
    );
}

#[test]
fn a_driven_player_keeps_a_brain_that_does_not_walk_and_its_log_shows_in_the_viewport() {
    for (last_task, has_won) in [("Wait(seconds: 99)", true), ("Wander()", false)] {
        let tree = format!(r#"(root: Sequence(children: [Wait(seconds: 2), Log(text: "You win"), {last_task}]))"#);
        let thief = thief_at(0.0, 8.0, r#"brain: (logic: "t.tree.ron")"#);
        let (_folder, mut editor) = in_rooms(&format!("entities: [{thief}]"), &[("t.tree.ron", &tree)]);
        editor.click("Play").play_for(0.1).hold(Key::W, 1.0).play_for(2.0);
        let is_shown = |editor: &Driver| editor.has_text_within("You win", editor.rect_of("3D view"));
        assert_eq!(is_shown(&editor), has_won);
        assert!(!is_shown(editor.play_for(7.0)));
    }
}

fn scenario(happenings: &str, expect: &str) -> String {
    format!("(seconds: 5, happenings: [{happenings}], expect: [{expect}])")
}

#[test]
fn scenarios_order_doors_and_say_what_is_wrong_about_them() {
    let orders = r#"(at: 1, action: Door(name: "Vault", order: Open)), (at: 3, action: Door(name: "V*", order: Shut)),
        (at: 4, action: Door(name: "Vault", order: Lock))"#;
    let run = |expect: &str, status: i32| {
        let level = format!("({ROOMS}, {VAULT})");
        let folder = project_of(&[("l.level.ron", &level), ("s.scenario.ron", &scenario(orders, expect))]);
        json(folder.path(), &["test", "."], status).to_string()
    };
    let in_order = r#"(rule: InOrder, that: [Door(name: "Vault", is: Unlocked), Event(who: "*", event: door_opened, name: "Vault"),
        Door(name: "Vault", is: Open), Event(who: "World", event: door_closed), Door(name: "Vault", is: Locked)])"#;
    run(in_order, 0);
    assert!(run(r#"(rule: Always, that: [Door(name: "*", is: Shut)])"#, 1).contains("Vault is not shut"));
    assert!(run(r#"(rule: Never, that: [Door(name: "Vault", is: Locked)])"#, 1).contains("4 s, Vault is locked"));
    assert!(run(r#"(within: 0.5, that: [Event(who: "*", event: door_opened)])"#, 1).contains("has not happened"));

    let misspelled = scenario(
        r#"(action: Door(name: "Valt", order: Open))"#,
        r#"(that: [Event(who: "*", event: door_closed, name: "Gate")])"#,
    );
    let folder = project_of(&[("l.level.ron", &format!("({ROOMS}, {VAULT})")), ("s.scenario.ron", &misspelled)]);
    let findings = json(folder.path(), &["check", "."], 1).to_string();
    assert!(findings.contains("no door named `Valt`") && findings.contains("no door named `Gate`"), "{findings}");
}

#[test]
fn a_leg_is_cut_by_a_locked_door_unless_its_walkers_have_the_key() {
    let parts = r#"doors: [(name: "Vault", width: 1.2, key_tags: ["boss"])],
        routes: [(name: "Round", waypoints: [(position: (-5, 0, 5)), (position: (5, 0, 5)), (position: (5, 0, -5))])],
        entities: [(name: "Ann", position: (8, 0, 8), movement: (), shared_route: "Round", brain: (logic: "t.tree.ron"))]"#;
    for (mode, legs) in [("Loop", "from 2 to 3, and from 3 to 1."), ("PingPong", "from 2 to 3.")] {
        let (_folder, mut editor) = in_rooms(parts, &[("t.tree.ron", &format!("(root: Patrol(mode: {mode}))"))]);
        assert!(!editor.click("Round").shows("cuts the way"));
        editor.click("Vault").reveal("Locked at first").click("Locked at first");
        assert!(editor.click("Round").shows(&format!("cuts the way {legs}")));
        assert!(!editor.click("Ann").reveal("Tags").fill("Tags", "boss").shows("cuts the way"));
    }
}

#[test]
fn a_flying_entity_and_its_waypoints_keep_their_height() {
    let (_folder, mut editor) = in_rooms(r#"entities: [(name: "Drone", position: (0, 5, 0), movement: ())]"#, &[]);
    editor.click("Drone").reveal("Flies").click("Flies");
    let middle = editor.rect_of("3D view").center();
    editor.drag(middle, middle + vec2(0.0, 100.0)).command("place waypoints").click_in_view(vec2(100.0, 100.0));
    let drone = &level(&editor).entities[0];
    assert!(drone.position.z > 1.0 && (drone.position.y, drone.route[0].position.y) == (5.0, 5.0), "{drone:?}");
}

#[test]
fn scenarios_switch_routes_teams_and_tags_and_crouch() {
    let parts = r#"routes: [(name: "East", waypoints: [(position: (8, 0, 8))]), (name: "West", waypoints: [(position: (-8, 0, 8))])],
        doors: [(name: "Vault", width: 1.2, locked: true, key_teams: [7])],
        obstacles: [(name: "Desk", volume: (position: (0, 0, -7), shape: Box(4, 1.2, 0.4)))],
        entities: [(name: "Ann", position: (0, 0, 8), movement: (speed: 9), shared_route: "West", brain: (logic: "t.tree.ron")),
            (name: "Bob", position: (0, 0, 0.8), movement: ()),
            (name: "Eye", position: (0, 0, -2), brain: (), sight: (memory: 0)),
            (name: "Spy", position: (0, 0, -7.8), movement: ())]"#;
    let sees = r#"Key(who: "Eye", key: "target_visible", test: Equal, value: true)"#;
    let cases = [
        (
            r#"(action: Route(who: "Ann", name: "East"))"#,
            r#"(that: [Near(who: "Ann", spot: Point((8, 0, 8)), metres: 1)])"#.to_owned(),
        ),
        (
            r#"(action: Team(who: "Bob", team: 7)), (at: 1, action: UseDoor(who: "Bob"))"#,
            r#"(that: [Door(name: "Vault", is: Open)])"#.to_owned(),
        ),
        (
            r#"(at: 1, action: Tag(who: "Spy", tag: "player", has: true)), (at: 3, action: Crouch(who: "Spy", crouches: true))"#,
            format!("(that: [{sees}]), (rule: Never, after: 4, that: [{sees}])"),
        ),
    ];
    for (happenings, expect) in cases {
        for (happenings, status) in
            [(happenings, 0), (happenings.split(")), ").last().filter(|last| *last != happenings).unwrap_or(""), 1)]
        {
            let (level, scenario) = (format!("({ROOMS}, {parts})"), scenario(happenings, &expect));
            let folder = project_of(&[
                ("l.level.ron", &level),
                ("t.tree.ron", "(root: Patrol())"),
                ("s.scenario.ron", &scenario),
            ]);
            json(folder.path(), &["test", "."], status);
        }
    }
}

#[test]
fn a_renamed_door_or_route_is_renamed_wherever_this_level_means_it() {
    let parts = format!(
        r#"{VAULT}, routes: [(name: "Round", waypoints: [(position: (5, 0, 5))])], entities: [(name: "Ann", shared_route: "Round")]"#
    );
    let actions = r#"(action: Route(who: "Ann", name: "Round")), (action: Door(name: "Vault", order: Open))"#;
    let test = scenario(
        actions,
        r#"(that: [Door(name: "Vault", is: Open), Event(who: "*", event: door_opened, name: "Vault")])"#,
    );
    let other_level = r#"(doors: [(name: "Vault", width: 1)])"#;
    let files = [
        ("s.scenario.ron", test.as_str()),
        ("t.tree.ron", r#"(root: SetRoute(route: "Round"))"#),
        ("z.level.ron", other_level),
    ];
    let (_folder, mut editor) = in_rooms(&parts, &files);
    let before = editor.assets().clone();
    let mentions = |editor: &Driver, file: &str, name: &str| {
        format!("{:?}", editor.assets().get(&asset(file))).matches(name).count()
    };
    editor.click("Round").fill("Name", "Night watch").click("Vault").fill("Name", "Safe");
    assert_eq!(
        ["l.level.ron", "t.tree.ron", "s.scenario.ron"].map(|file| mentions(&editor, file, "Night watch")),
        [2, 1, 1]
    );
    assert_eq!(["l.level.ron", "s.scenario.ron", "z.level.ron"].map(|file| mentions(&editor, file, "Safe")), [1, 3, 0]);
    assert_eq!(editor.click("Undo").click("Undo").assets(), &before);

    assert!(
        editor
            .click("Round")
            .press(Modifiers::NONE, Key::Delete)
            .shows("3 places where the route “Round” is still used")
    );
}

#[test]
fn the_noise_tool_shows_where_a_noise_would_carry_before_play() {
    let (_folder, mut editor) = in_rooms(VAULT, &[]);
    editor.click("Make a noise").click_in_view(vec2(100.0, 30.0)).play_for(0.0);
    assert!(editor.shows("Noise is heard") && editor.shows("Heard through a wall"));
    assert!(!editor.click_in_view(vec2(100.0, 150.0)).play_for(0.0).shows("Heard through a wall"));
    assert!(!editor.press(Modifiers::NONE, Key::Escape).play_for(0.0).shows("Noise is heard"));
}

#[test]
fn a_search_shows_as_heat_while_playing_and_not_after_rewinding() {
    let guard = r#"(name: "Ann", position: (5, 0, 8), yaw: -90, movement: (), sight: (range: 3), hearing: (), brain: (logic: "t.tree.ron"))"#;
    let tree =
        "(root: Selector(children: [CanSearch(aborts: LowerPriority, children: [Search()]), Wait(seconds: 99)]))";
    let (_folder, mut editor) =
        in_rooms(&format!("entities: [{guard}, {}]", thief_at(-8.0, 8.0, "")), &[("t.tree.ron", tree)]);
    editor.click("Play").play_for(1.0).click_in_view(vec2(0.0, 150.0));
    assert!(!editor.shows("Target may be here"));
    editor.press(Modifiers::NONE, Key::Q).play_for(1.0);
    for words in ["Noise is heard", "Target may be here", "A place to search"] {
        assert!(editor.shows(words), "{words}");
    }
    let start = editor.rect_of("Timeline").left_top() + vec2(2.0, 5.0);
    editor.drag(start + vec2(40.0, 0.0), start).play_for(0.0);
    assert!(!editor.shows("Target may be here") && !editor.shows("Noise is heard"));
}

#[test]
fn a_leaf_gives_way_to_its_door() {
    let leaf = r#"(name: "Panel", shape: Box(1.2, 2.2, 0.1), position: (0, 1.1, 0)),"#;
    let level_text = format!(
        r#"({}, doors: [(name: "Vault", position: (0, 0, 0.5), width: 2)])"#,
        ROOMS.replacen('[', &format!("[{leaf}"), 1)
    );
    let folder = project_of(&[("l.level.ron", &level_text)]);
    let mut editor = Driver::open(folder.path());
    assert!(editor.click("Vault").shows("There is no doorway here"));
    editor.pick("Leaf", "Panel").play_for(0.0).click("Fit to the doorway");
    assert!((level(&editor).doors[0].width - 1.2).abs() < 0.01);

    // With the door out of the way, a click on the leaf goes through to the floor.
    editor
        .fill("Position (m)", "5")
        .click("Panel")
        .click("Frame selection")
        .click("Level settings")
        .click_in_view(Vec2::ZERO);
    assert!(
        editor
            .press(Modifiers::NONE, Key::Delete)
            .assets()
            .level(&asset("l.level.ron"))
            .unwrap()
            .geometry
            .iter()
            .all(|it| it.name != "Floor")
    );
}

#[test]
fn a_nodes_door_and_route_are_picked_from_those_of_the_level() {
    let parts = r#"doors: [(name: "Gate", width: 1.2), (name: "Vault", position: (0, 0, 5))],
        routes: [(name: "Round", waypoints: [(position: (-5, 0, -5))])]"#;
    let tree = r#"(root: Sequence(children: [UseDoor(door: "Gate"), SetRoute()]))"#;
    let (folder, mut editor) = in_rooms(parts, &[("t.tree.ron", tree)]);
    editor.click("t tree").click_containing("Gate”").pick("Door", "Vault");
    editor.click_containing("Switch route").pick("Route", "Round");
    editor.press(Modifiers::COMMAND, Key::S);
    let tree = std::fs::read_to_string(folder.path().join("t.tree.ron")).unwrap();
    assert!(tree.contains(r#"UseDoor(door: "Vault")"#) && tree.contains(r#"SetRoute(route: "Round")"#), "{tree}");
}
