//! The editor's own CPU time: `cargo bench -p prowl-editor`. With a display and `xdotool`, also its time to start.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use eframe::egui::{Context, Event, Key, Modifiers, MouseWheelUnit, RawInput, Rect, TouchPhase, pos2, vec2};
use prowl_core::Project;
use prowl_core::brains::tree::{Node, Tree};
use prowl_core::logic::{Arg, AssetKind, AssetPath, Call};
use prowl_core::project::{Asset, Assets, Storage};
use prowl_editor::{Editor, Pacing, Source};

const FRAMES: usize = 300;

/// An editor in a window of 1920×1080 that is drawn to triangles, but not to the screen.
struct Window {
    ctx: Context,
    editor: Editor,
    time: f64,
}

impl Window {
    fn on(file: &Path) -> Self {
        let ctx = Context::default();
        let editor = Editor::new(&ctx, &Source::at(file).unwrap(), Pacing::Pumped, None).unwrap();
        let mut window = Self { ctx, editor, time: 0.0 };
        window.editor.pump(0.0);
        for _ in 0..4 {
            window.frame(Vec::new());
        }
        window
    }

    fn frame(&mut self, events: Vec<Event>) -> Duration {
        self.time += 1.0 / 60.0;
        let screen_rect = Some(Rect::from_min_size(pos2(0.0, 0.0), vec2(1920.0, 1080.0)));
        let input = RawInput { screen_rect, time: Some(self.time), events, ..RawInput::default() };
        let start = Instant::now();
        let mut output = self.ctx.run_ui(input, |ui| self.editor.ui(ui));
        output.textures_delta.clear();
        std::hint::black_box(self.ctx.tessellate(output.shapes, output.pixels_per_point));
        start.elapsed()
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) -> Duration {
        self.frame(
            [true, false]
                .map(|pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers })
                .into(),
        )
    }

    /// With the pointer moving over the document, and the wheel turning by `scroll` of the frame's number.
    fn measure(&mut self, what: &str, scroll: impl Fn(usize) -> f32) {
        let events = |frame: usize| {
            let unit = MouseWheelUnit::Point;
            let phase = TouchPhase::Move;
            let modifiers = Modifiers::NONE;
            let wheel = Event::MouseWheel { unit, delta: vec2(0.0, scroll(frame)), phase, modifiers };
            vec![Event::PointerMoved(pos2(500.0 + (frame % 50) as f32, 200.0 + frame as f32)), wheel]
        };
        report(what, (0..FRAMES).map(|frame| self.frame(events(frame))).collect());
    }
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let [median, high] = [50, 95].map(|percent| times[times.len() * percent / 100].as_secs_f64() * 1e3);
    println!("{what:<58} median {median:7.2} ms   95th percentile {high:7.2} ms");
}

fn write(folder: &Path, assets: &Assets) {
    for (path, asset) in assets.iter() {
        let file = folder.join(path.as_str());
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, asset.to_ron().unwrap()).unwrap();
    }
}

fn sample(sample: &prowl_samples::Sample) -> Assets {
    Assets::read(&Storage::memory(sample.files())).unwrap()
}

/// Exactly so many nodes, with up to four children each.
fn branch(nodes: usize, depth: usize) -> Node {
    if nodes == 1 {
        let check = Call::new("Condition").with("key", Arg::Key("has_target".to_owned()));
        return Node::new(
            [Call::new("MoveTo").with("within", depth as f32), check][fastrand::usize(..2)].clone(),
            Vec::new(),
        );
    }
    let count = (nodes - 1).min(4);
    let children = (0..count).map(|child| branch((nodes - 1 + child) / count, depth + 1)).collect();
    Node::new(Call::new(["Selector", "Sequence"][depth % 2]), children)
}

fn big_tree() {
    let folder = tempfile::tempdir().unwrap();
    let mut assets = sample(&prowl_samples::GUARD);
    let root = branch(5000, 0);
    assert_eq!(root.descendants().count(), 5000);
    assets.insert(AssetPath::new("big.tree.ron"), Asset::Tree(Tree { root: Some(root), ..Tree::default() }));
    write(folder.path(), &assets);

    let mut window = Window::on(&folder.path().join("big.tree.ron"));
    for _ in 0..7 {
        window.press(Modifiers::NONE, Key::ArrowDown);
    }
    window.press(Modifiers::COMMAND, Key::D);
    window.editor.pump(0.0);
    window.measure("5,000 nodes in the outline, scrolling", |_| -60.0);
    window.press(Modifiers::COMMAND, Key::Num2);
    window.measure("5,000 nodes in the graph", |_| 0.0);
    window.press(Modifiers::COMMAND, Key::M);
    window.measure("The graph maximized, zooming in and out", |frame| if frame / 20 % 2 == 0 { -10.0 } else { 10.0 });
    window.press(Modifiers::SHIFT, Key::Home);
    window.measure("The graph maximized, with every node in view", |_| 0.0);
}

/// Copies of the arena, with its level and its scripts, each in a folder of its own.
fn big_project() {
    let folder = tempfile::tempdir().unwrap();
    let arena = sample(&prowl_samples::ARENA);
    let mut assets = arena.clone();
    for copy in 1.. {
        if assets.paths().count() >= 500 {
            break;
        }
        let moved = |path: &AssetPath| AssetPath::new(&format!("copy {copy}/{path}"));
        for (path, asset) in arena.iter().filter(|(path, _)| path.kind() != Some(AssetKind::Settings)) {
            let mut asset = Asset::clone(asset);
            asset.for_each_reference(|path| *path = if arena.get(path).is_some() { moved(path) } else { path.clone() });
            if let Asset::Script(text) = &mut asset {
                *text += &format!("\n// Copy {copy}\n");
            }
            assets.insert(moved(path), asset);
        }
    }
    write(folder.path(), &assets);

    assert_eq!(Project::load(folder.path()).unwrap().findings(), []);

    let mut window = Window::on(&folder.path().join("trees/surround.tree.ron"));
    for _ in 0..12 {
        window.press(Modifiers::NONE, Key::ArrowDown);
    }
    let edit = |_| {
        let before = window.editor.assets().clone();
        let start = Instant::now();
        window.press(Modifiers::COMMAND, Key::E);
        window.editor.pump(0.0);
        window.frame(Vec::new());
        let took = start.elapsed();
        assert!(*window.editor.assets() != before);
        took
    };
    report(
        &format!("From a key to the checker's results drawn, {} assets", assets.paths().count()),
        (0..100).map(edit).collect(),
    );
    window.measure("A frame of that project", |_| 0.0);
}

/// With the world running on its own thread, as in the program.
fn crowd() {
    let ctx = Context::default();
    let editor = Editor::new(&ctx, &Source::sample(&prowl_samples::CROWD), Pacing::RealTime, None).unwrap();
    let mut window = Window { ctx, editor, time: 0.0 };
    window.frame(Vec::new());
    window.press(Modifiers::NONE, Key::F5);
    let paced = |_| {
        std::thread::sleep(Duration::from_millis(12));
        window.frame(Vec::new())
    };
    report("A frame while the crowd sample plays", Vec::from_iter((0..3 * FRAMES).map(paced)).split_off(FRAMES));
}

/// A window is first shown when its first frame is ready.
fn launch() {
    let start_once = |_| {
        let home = tempfile::tempdir().unwrap();
        let start = Instant::now();
        let mut prowl = Command::new(env!("CARGO_BIN_EXE_prowl"));
        let mut prowl = prowl.args(["--sample", "guard"]).env("PROWL_HOME", home.path()).spawn().unwrap();
        let search = ["search", "--onlyvisible", "--all", "--pid", &prowl.id().to_string(), "--name", " - Prowl"];
        while !Command::new("xdotool")
            .args(search)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status()
            .unwrap()
            .success()
        {
            assert!(prowl.try_wait().unwrap().is_none(), "the editor ended with no window");
            std::thread::sleep(Duration::from_millis(10));
        }
        let took = start.elapsed();
        prowl.kill().and_then(|()| prowl.wait()).unwrap();
        took
    };
    report("From launch to the first frame of the guard sample", (0..20).map(start_once).collect());
}

// As in the program itself.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    fastrand::seed(1);
    big_tree();
    big_project();
    crowd();
    if std::env::var_os("DISPLAY").is_some() {
        launch();
    }
}
