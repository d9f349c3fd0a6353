//! An app whose time passes only when a test says so, and a small project for it.

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use bevy_app::TaskPoolPlugin;
use bevy_app::prelude::*;
use bevy_asset::io::memory::{Dir, MemoryAssetReader};
use bevy_asset::io::{AssetSourceBuilder, AssetSourceEvent, AssetWatcher};
use bevy_asset::{AssetApp, AssetPlugin, AssetServer, Handle};
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use prowl_bevy::prelude::*;
use prowl_bevy::runtime::logic::Value;

pub const FLOOR: &str = r#"(name: "Floor", shape: Box(20.0, 1.0, 20.0), position: (0.0, -0.5, 0.0))"#;
pub const WALKER: &str = r#"(name: "Walker", position: (-5.0, 0.0, 0.0), movement: (speed: 4.0))"#;
pub const THINKER: &str = r#"(name: "Thinker", brain: (logic: "trees/main.tree.ron"))"#;
pub const GRUNT: &str = "prefabs/grunt.prefab.ron";
pub const LEVEL: &str = "yard.level.ron";
pub const TREE: &str = "trees/main.tree.ron";

pub fn level(geometry: &str, entities: &str) -> String {
    format!("(geometry: [{geometry}], entities: [{entities}])")
}

/// A tree that keeps the key `mood` at a number.
pub fn mood_tree(mood: i64) -> String {
    format!(r#"(root: SetValue(key: Key("mood"), value: {mood}))"#)
}

pub fn project(entities: &str) -> Vec<(&'static str, String)> {
    vec![
        ("prowl.ron", r#"(start_level: "yard.level.ron", keys: [(name: "mood", holds: Int)])"#.to_owned()),
        (LEVEL, level(FLOOR, entities)),
        (TREE, mood_tree(1)),
        (GRUNT, r#"(parts: (name: "Grunt", tags: ["player"], movement: (speed: 4.0)))"#.to_owned()),
    ]
}

/// Every message of one type so far.
#[derive(Resource)]
struct Heard<M: Message>(Vec<M>);

fn listen<M: Message + Clone>(app: &mut App) {
    app.insert_resource(Heard::<M>(Vec::new()));
    app.add_systems(Last, |mut new: MessageReader<M>, mut heard: ResMut<Heard<M>>| heard.0.extend(new.read().cloned()));
}

struct Watcher;

impl AssetWatcher for Watcher {}

type Notify = Box<dyn Fn(AssetSourceEvent) + Send + Sync>;

pub struct Game {
    pub app: App,
    files: Dir,
    notify: Arc<OnceLock<Notify>>,
}

impl Game {
    /// The usual project with these entities in its level, after its first tick.
    pub fn playing(entities: &str) -> Self {
        let mut game = Self::new(entities);
        game.start();
        game
    }

    /// The usual project in the folder `ai` of a source named `pack`, which is in memory. Nothing is loaded yet.
    pub fn new(entities: &str) -> Self {
        Self::with(ProwlPlugin::default(), AssetPlugin::default(), entities)
    }

    pub fn with(plugin: ProwlPlugin, assets: AssetPlugin, entities: &str) -> Self {
        let (mut app, files, notify) = (App::new(), Dir::default(), Arc::new(OnceLock::<Notify>::new()));
        let (root, slot) = (files.clone(), notify.clone());
        let source = AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }));
        let source = source.with_watcher(move |sender| {
            slot.get_or_init(|| Box::new(move |event| sender.try_send(event).unwrap()));
            Some(Box::new(Watcher))
        });
        app.register_asset_source("pack", source);
        app.add_plugins((TaskPoolPlugin::default(), TimePlugin, TransformPlugin, assets, plugin));
        listen::<ProwlEvent>(&mut app);
        listen::<LevelEvent>(&mut app);
        listen::<ProwlError>(&mut app);
        let mut game = Self { app, files, notify };
        project(entities).iter().for_each(|(path, text)| game.put(path, text));
        game.frame(0);
        game
    }

    /// Writes a file of the project, and tells nobody.
    pub fn put(&self, path: &str, text: &str) {
        self.put_asset(&format!("ai/{path}"), text.as_bytes());
    }

    pub fn put_asset(&self, path: &str, bytes: &[u8]) {
        self.files.insert_asset(Path::new(path), bytes.to_vec());
    }

    pub fn delete(&self, path: &str) {
        self.files.remove_asset(&Path::new("ai").join(path)).unwrap();
    }

    /// Says that an asset has changed, as a watcher does.
    pub fn touch(&self, path: &str) {
        self.notify.get().unwrap()(AssetSourceEvent::ModifiedAsset(path.into()));
    }

    pub fn edit(&self, path: &str, text: &str) {
        self.put(path, text);
        self.touch(&format!("ai/{path}"));
    }

    pub fn load(&self, path: &'static str) -> Handle<ProwlProject> {
        self.app.world().resource::<AssetServer>().load(path)
    }

    pub fn start_level(&self) -> ProwlLevel {
        ProwlLevel::new(self.load("pack://ai/prowl.ron"))
    }

    pub fn choose(&mut self, level: ProwlLevel) {
        self.app.insert_resource(level);
        self.frame(0);
    }

    pub fn start(&mut self) {
        self.play(self.start_level());
    }

    /// However long the level takes to load, it has then run exactly one tick.
    pub fn play(&mut self, level: ProwlLevel) {
        self.choose(level);
        self.wait(0, Self::is_playing);
        self.tick(1);
    }

    pub fn is_playing(&self) -> bool {
        self.app.world().contains_resource::<ProwlWorld>()
    }

    pub fn frame(&mut self, ticks: u32) {
        self.app.insert_resource(TimeUpdateStrategy::FixedTimesteps(ticks)).update();
    }

    pub fn tick(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.frame(1));
    }

    /// Runs frames of this many ticks until other threads have done their work. An error on the way is a failure.
    #[track_caller]
    pub fn wait(&mut self, ticks: u32, is_done: impl Fn(&Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !is_done(self) {
            assert!(Instant::now() < deadline, "It never happened.");
            assert!(self.heard::<ProwlError>().is_empty(), "{:?}", self.heard::<ProwlError>());
            self.frame(ticks);
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    #[track_caller]
    pub fn wait_for(&mut self, event: LevelEvent) {
        let before = self.count(event);
        self.wait(1, |game| game.count(event) > before);
    }

    /// The oldest error, which is then forgotten.
    #[track_caller]
    pub fn next_error(&mut self) -> ProwlError {
        self.wait(1, |game| !game.heard::<ProwlError>().is_empty());
        self.ecs().resource_mut::<Heard<ProwlError>>().0.remove(0)
    }

    #[track_caller]
    pub fn expect_error(&mut self, words: &str) -> ProwlError {
        let error = self.next_error();
        assert!(error.to_string().contains(words), "{error}");
        error
    }

    pub fn heard<M: Message>(&self) -> &[M] {
        &self.app.world().resource::<Heard<M>>().0
    }

    pub fn count(&self, event: LevelEvent) -> usize {
        self.heard::<LevelEvent>().iter().filter(|&&heard| heard == event).count()
    }

    #[track_caller]
    pub fn event(&self, is_it: impl Fn(&EventKind) -> bool) -> ProwlEvent {
        self.heard::<ProwlEvent>().iter().find(|event| is_it(&event.kind)).expect("no such event").clone()
    }

    pub fn ecs(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.ecs().spawn(bundle).id()
    }

    pub fn exists(&self, entity: Entity) -> bool {
        self.app.world().get_entity(entity).is_ok()
    }

    pub fn get<C: Component>(&self, entity: Entity) -> Option<&C> {
        self.app.world().get(entity)
    }

    pub fn world(&self) -> &ProwlWorld {
        self.app.world().resource()
    }

    pub fn send(&mut self, input: Input) {
        self.ecs().resource_mut::<ProwlWorld>().send(input).unwrap();
    }

    pub fn walk(&mut self, entity: Entity, goal: Vec3) {
        self.send(Input::Order(**self.get::<ProwlId>(entity).unwrap(), NavOrder::GoTo(goal)));
    }

    #[track_caller]
    pub fn named(&self, name: &str) -> Entity {
        self.world().entity_of(self.world().find(name).unwrap().id()).unwrap()
    }

    pub fn position(&self, entity: Entity) -> Vec3 {
        self.get::<GlobalTransform>(entity).unwrap().translation()
    }

    pub fn mood(&self) -> Option<i64> {
        self.world()
            .find("Thinker")?
            .key("mood")
            .and_then(|mood| if let Value::Int(it) = mood { Some(*it) } else { None })
    }

    /// Whether the main navmesh has a floor at a point.
    pub fn is_walkable(&self, point: Vec3) -> bool {
        let nearest = self.world().stage().mesh(None).and_then(|mesh| mesh.closest_point(point, 0.5).unwrap());
        nearest.is_some_and(|nearest| nearest.position.distance(point) < 0.25)
    }
}

#[track_caller]
pub fn assert_near(found: Vec3, wanted: Vec3) {
    assert!(found.distance(wanted) < 0.35, "{found} is not near {wanted}");
}
