//! The fields of a scenario's actions and facts.

use glam::Vec3;
use prowl_core::brains::tree::NodeId;
use prowl_core::logic::{AssetKind, AssetPath, Comparison, Role, Value, ValueType};
use prowl_core::places::DoorOrder;
use prowl_core::project::{Action, DoorCondition, Fact, Level, Scenario, Spot};
use prowl_core::sim::TraceEvent;
use prowl_core::spawn::SpawnerOrder;
use prowl_debug::Subject;

use crate::session::{NameKind, Session};
use crate::text::{capitalized, measure, number, point};
use crate::widgets::{FieldResponse, Form, Item, Keys, name_picker, type_picker};

/// The source of the options that a scenario's fields offer.
pub struct Choices<'a> {
    session: &'a Session,
    level: Option<&'a Level>,
    keys: &'a Keys,
}

fn orders() -> [(SpawnerOrder, &'static str); 4] {
    [
        (SpawnerOrder::Start, "Start"),
        (SpawnerOrder::Stop, "Stop"),
        (SpawnerOrder::Restart, "Restart"),
        (SpawnerOrder::SpawnNow(1), "Spawn now"),
    ]
}

const DOOR_ORDERS: [(DoorOrder, &str); 4] =
    [(DoorOrder::Open, "Open"), (DoorOrder::Shut, "Shut"), (DoorOrder::Lock, "Lock"), (DoorOrder::Unlock, "Unlock")];

pub fn in_words(action: &Action) -> String {
    let by = |by: &str| if by.is_empty() { String::new() } else { format!(" by {by}") };
    match action {
        Action::Put { who, at, .. } => format!("{who} is put at {}", point(*at)),
        Action::Walk { who, to, .. } => format!("{who} walks to {}", point(*to)),
        Action::Drive { who, velocity } if *velocity == Vec3::ZERO => format!("{who} stands still"),
        Action::Drive { who, velocity } => format!("{who} moves at {} m/s", point(*velocity)),
        Action::Noise { at, reach, by: maker, .. } => {
            format!("a noise{} at {} with a reach of {}", by(maker), point(*at), measure(*reach, "m"))
        }
        Action::Damage { who, amount, by: attacker } => {
            format!("{who} is dealt {} damage{}", number(*amount), by(attacker))
        }
        Action::SetKey { who, key, value: Some(value) } => format!("“{key}” of {who} becomes {value}"),
        Action::SetKey { who, key, .. } => format!("“{key}” of {who} is unset"),
        Action::SetEntity { who, key, entity } => format!("“{key}” of {who} becomes {entity}"),
        Action::Fire { who, event } => format!("{who} gets the event “{event}”"),
        Action::Obstacle { name, blocks } => format!("{name} {}", if *blocks { "shuts" } else { "opens" }),
        Action::Link { name, open } => format!("{name} is switched {}", if *open { "on" } else { "off" }),
        Action::Brain { who, thinks } => format!("{who} {} thinking", if *thinks { "starts" } else { "stops" }),
        Action::Visibility { who, visibility } => format!("{who} gets a visibility of {}", number(*visibility)),
        Action::Spawn { prefab, at } => format!("{} is spawned at {}", prefab.name(), point(*at)),
        Action::Remove { who } => format!("{who} leaves the world"),
        Action::Spawner { who, order: SpawnerOrder::SpawnNow(count) } => format!("{who} spawns {count}"),
        Action::Spawner { who, order: SpawnerOrder::SetPrefab(prefab) } => {
            format!("{who} now spawns {}", prefab.name())
        }
        Action::Spawner { who, order } => format!(
            "{who} is told to {}",
            orders().iter().find(|it| it.0 == *order).map_or("", |it| it.1).to_lowercase()
        ),
        Action::Freeze { frozen } => format!("all brains {}", if *frozen { "freeze" } else { "resume" }),
        Action::Door { name, order } => {
            let verb = DOOR_ORDERS.iter().find(|(known, _)| known == order).map_or("move", |(_, verb)| verb);
            format!("{name} is told to {}", verb.to_lowercase())
        }
        Action::Team { who, team } => format!("{who} joins team {team}"),
        Action::Tag { who, tag, has } => format!("{who} {} the tag “{tag}”", if *has { "gets" } else { "loses" }),
        Action::Route { who, name } if name.is_empty() => format!("{who} goes back to its first route"),
        Action::Route { who, name } => format!("{who} switches to the route {name}"),
        Action::UseDoor { who } => format!("{who} uses the nearest door"),
        Action::Crouch { who, crouches } => format!("{who} {}", if *crouches { "crouches" } else { "stands up" }),
    }
}

/// Offers a list of names, and also accepts any typed name. If `none` is given, the name may be empty.
fn name(
    form: &mut Form,
    label: &str,
    tip: &str,
    value: &mut String,
    none: Option<&str>,
    names: impl FnOnce() -> Vec<String>,
) {
    form.row(label, tip, |ui| {
        let items = || names().into_iter().map(|name| Item::new(Some(name.clone()), name)).collect();
        let (response, chosen) = name_picker(ui, Some(value.as_str()).filter(|it| !it.is_empty()), none, items);
        FieldResponse::store_choice(response, chosen.map(Option::unwrap_or_default), value)
    });
}

impl<'a> Choices<'a> {
    pub fn new(session: &'a Session, scenario: &Scenario, keys: &'a Keys) -> Self {
        let assets = session.docs.assets();
        Self { session, level: assets.level_of(scenario).and_then(|level| assets.level(&level)), keys }
    }

    fn first(&self, is_it: impl Fn(&prowl_core::project::Entity) -> bool) -> String {
        let entities = self.level.map_or(&[][..], |level| &level.entities);
        let found = entities
            .iter()
            .find(|it| is_it(&self.session.docs.assets().resolve_with_archetype(it)))
            .or(entities.first());
        found.map(|entity| entity.name.clone()).unwrap_or_default()
    }

    pub fn player(&self) -> String {
        self.first(|entity| entity.player)
    }

    pub fn new_fact(&self) -> Fact {
        let who = self.first(|entity| entity.logic().is_some() && !entity.player);
        match self.session.docs.assets().state_names().first() {
            Some(state) => Fact::State { who, name: (*state).to_owned() },
            None => Fact::Runs { who, kind: "MoveTo".to_owned() },
        }
    }

    fn entity(&self, form: &mut Form, label: &str, value: &mut String, none: Option<&str>) {
        name(
            form,
            label,
            "An entity's name. End it with * to match all names that start with it.",
            value,
            none,
            || {
                let placed = self.level.iter().flat_map(|level| &level.entities).map(|entity| entity.name.clone());
                placed
                    .chain(self.session.docs.assets().spawn_names().map(|name| format!("{name} *")))
                    .chain(["*".to_owned()])
                    .collect()
            },
        );
    }

    /// The level's doors or routes.
    fn names_of(&self, kind: NameKind) -> Vec<String> {
        self.level.and_then(|level| kind.declared_in(level)).into_iter().flatten().map(str::to_owned).collect()
    }

    fn first_of(&self, kind: NameKind) -> String {
        self.names_of(kind).into_iter().next().unwrap_or_default()
    }

    fn door(&self, form: &mut Form, value: &mut String) {
        let tip = "A door in the level. End its name with * to match all names that start with it.";
        name(form, "Door", tip, value, None, || self.names_of(NameKind::Door));
    }

    /// Returns whether another key was picked.
    fn key(&self, form: &mut Form, key: &mut String, types: &[ValueType]) -> bool {
        let mut picked = Some(key.clone()).filter(|key| !key.is_empty());
        form.key("Key", "A key on the entity's blackboard.", &mut picked, types, self.keys);
        let Some(picked) = picked else { return false };
        let changed = *key != picked;
        *key = picked;
        changed
    }

    /// The initial value for a key's field. A scenario refers to an entity by its name.
    fn zero_of(&self, key: &str) -> Option<Value> {
        let holds = self.session.keys().into_iter().find(|it| it.name == key).map_or(ValueType::Bool, |it| it.holds);
        holds.zero().or(Some(self.player().as_str().into()))
    }

    fn value(form: &mut Form, value: &mut Option<Value>, none: Option<&str>) {
        form.row("Type", "The type of the value.", |ui| {
            let present =
                value.as_ref().map_or(none.unwrap_or("Pick one").to_owned(), |value| value.value_type().to_string());
            let (response, chosen) = type_picker(ui, &present, none);
            FieldResponse::store_choice(response, chosen, value)
        });
        if let Some(value) = value {
            form.row("Value", "The value to use for the key.", |ui| Form::value_field(ui, value));
        }
    }

    pub fn action(&self, form: &mut Form, action: &mut Action) {
        let known = action.names_mut().first().map(|name| (*name).clone()).unwrap_or_else(|| self.player());
        let who = || known.clone();
        let none = String::new;
        let at = Vec3::ZERO;
        let obstacles = || self.level.iter().flat_map(|level| &level.obstacles).map(|it| it.name.clone());
        let links = || self.level.iter().flat_map(|level| &level.links).map(|it| it.name.clone());
        let prefabs = self.session.assets_of(&[AssetKind::Prefab]);
        let kinds = [
            (Action::Walk { who: who(), to: at, pace: 1.0 }, "Walk someone to a point"),
            (Action::Put { who: who(), at, yaw: None }, "Put someone at a point"),
            (Action::Drive { who: who(), velocity: at }, "Move someone at a velocity"),
            (Action::Noise { at, reach: 10.0, by: none(), kind: none() }, "Make a noise"),
            (Action::Damage { who: who(), amount: 10.0, by: none() }, "Deal damage"),
            (Action::SetKey { who: who(), key: none(), value: None }, "Set a key"),
            (Action::SetEntity { who: who(), key: none(), entity: self.player() }, "Set a key to an entity"),
            (Action::Fire { who: who(), event: none() }, "Fire an event"),
            (Action::Obstacle { name: obstacles().next().unwrap_or_default(), blocks: true }, "Switch an obstacle"),
            (Action::Door { name: self.first_of(NameKind::Door), order: DoorOrder::Open }, "Open, shut or lock a door"),
            (Action::UseDoor { who: who() }, "Have someone use a door"),
            (Action::Crouch { who: who(), crouches: true }, "Crouch or stand up"),
            (Action::Route { who: who(), name: self.first_of(NameKind::Route) }, "Switch someone's route"),
            (Action::Team { who: who(), team: 1 }, "Change someone's team"),
            (Action::Tag { who: who(), tag: "player".to_owned(), has: false }, "Give or take a tag"),
            (Action::Link { name: links().next().unwrap_or_default(), open: false }, "Switch a link"),
            (Action::Brain { who: who(), thinks: false }, "Stop or start a brain"),
            (Action::Visibility { who: who(), visibility: 0.5 }, "Set someone's visibility"),
            (Action::Spawn { prefab: prefabs.first().cloned().unwrap_or_default(), at }, "Spawn a prefab"),
            (Action::Remove { who: who() }, "Remove someone"),
            (
                Action::Spawner { who: self.first(|it| it.spawner.is_some()), order: SpawnerOrder::Start },
                "Order a spawner",
            ),
            (Action::Freeze { frozen: true }, "Freeze all brains"),
        ];
        let items = Item::variants(action, kinds);
        form.pick("Action", "What happens at this time.", action, items, "");
        if !matches!(action, Action::Noise { .. })
            && let Some(who) = action.names_mut().into_iter().next()
        {
            self.entity(form, "Who", who, None);
        }
        match action {
            Action::Put { at, yaw, .. } => {
                form.vec3("Point", "The new position of the entity's feet.", at, "m");
                form.number_or(
                    "Facing",
                    "The new rotation around the Y axis. If unchecked, the rotation does not change.",
                    yaw,
                    0.0,
                    "°",
                    -360.0..=360.0,
                );
            }
            Action::Walk { to, pace, .. } => {
                form.vec3(
                    "Point",
                    "The destination. If the entity's brain also moves it, stop the brain first.",
                    to,
                    "m",
                );
                form.number("Pace", "A multiplier on the entity's speed.", pace, "×", 0.0..=10.0);
            }
            Action::Drive { velocity, .. } => {
                form.vec3("Velocity", "The entity keeps this velocity until it gets another.", velocity, "m/s")
            }
            Action::Noise { at, reach, by, kind } => {
                form.vec3("Point", "The position of the noise.", at, "m");
                form.number("Reach", "The distance at which the noise can be heard.", reach, "m", 0.0..=1e6);
                self.entity(form, "By", by, Some("Nobody"));
                form.text("Kind", "The kind of noise, such as gunshot.", kind);
            }
            Action::Damage { amount, by, .. } => {
                form.number(
                    "Amount",
                    "The damage, which is subtracted from the project's damage key.",
                    amount,
                    "",
                    0.0..=1e9,
                );
                self.entity(form, "By", by, Some("Nobody"));
            }
            Action::SetKey { key, value, .. } => {
                if self.key(form, key, &ValueType::ALL[..5]) {
                    *value = self.zero_of(key);
                }
                Self::value(form, value, Some("Unset"));
            }
            Action::SetEntity { key, entity, .. } => {
                self.key(form, key, &[ValueType::Entity]);
                self.entity(form, "Entity", entity, None);
            }
            Action::Fire { event, .. } => {
                form.row("Event", "An event that a state machine's transition waits for.", |ui| {
                    let (response, chosen) =
                        self.keys.event_picker(ui, Some(event.as_str()).filter(|it| !it.is_empty()), None);
                    FieldResponse::store_choice(response, chosen.flatten(), event)
                })
            }
            Action::Obstacle { name: obstacle, blocks } => {
                name(form, "Obstacle", "An obstacle in the level.", obstacle, None, || obstacles().collect());
                form.flag("Shut", "Whether the obstacle blocks paths from this time on.", blocks);
            }
            Action::Link { name: link, open } => {
                name(form, "Link", "An off-mesh link in the level.", link, None, || links().collect());
                form.flag("On", "Whether agents can use the link from this time on.", open);
            }
            Action::Brain { thinks, .. } => {
                form.flag("Thinks", "Whether the entity's brain runs from this time on.", thinks)
            }
            Action::Visibility { visibility, .. } => form.number(
                "Visibility",
                "How quickly others notice the entity. 1 is normal, and 0 is never.",
                visibility,
                "",
                0.0..=10.0,
            ),
            Action::Spawn { prefab, at } => {
                form.pick(
                    "Prefab",
                    "The prefab to spawn.",
                    prefab,
                    prefabs.iter().map(|it| Item::new(it.clone(), it.stem())).collect(),
                    "Pick one",
                );
                form.vec3("Point", "The spawn position.", at, "m");
            }
            Action::Spawner { order, .. } => {
                let items = Item::variants(order, orders());
                form.pick("Order", "The command for the spawner.", order, items, "Make another prefab");
                if let SpawnerOrder::SpawnNow(count) = order {
                    form.integer("Count", "The number of entities to spawn.", count, "", 1..=10_000);
                }
            }
            Action::Freeze { frozen } => {
                form.flag("Frozen", "Whether all brains are paused from this time on.", frozen)
            }
            Action::Door { name, order } => {
                self.door(form, name);
                let orders = DOOR_ORDERS.map(|(order, verb)| Item::new(order, verb));
                form.pick("Order", "What the door does. This needs no key.", order, orders.into(), "");
            }
            Action::Crouch { crouches, .. } => {
                form.flag("Crouches", "Whether the entity crouches from this time on.", crouches)
            }
            Action::Route { name: route, .. } => {
                let tip = "The route that the entity follows from this time on.";
                name(form, "Route", tip, route, Some("Its first route"), || self.names_of(NameKind::Route));
            }
            Action::Team { team, .. } => {
                form.integer("Team", "The entity's team from this time on.", team, "", 0..=999)
            }
            Action::Tag { tag, has, .. } => {
                form.text("Tag", "A tag, such as one that guards look for or one that opens a door.", tag);
                form.flag("Has it", "Whether the entity has the tag from this time on.", has);
            }
            Action::Remove { .. } | Action::UseDoor { .. } => {}
        }
    }

    pub fn fact(&self, form: &mut Form, fact: &mut Fact) {
        let assets = self.session.docs.assets();
        let known = fact.names_mut().first().map_or_else(|| self.player(), |name| (*name).clone());
        let who = || known.clone();
        let trees = self.session.assets_of(&[AssetKind::Tree]);
        let owned = |names: std::collections::BTreeSet<&str>| Vec::from_iter(names.into_iter().map(str::to_owned));
        let states = owned(assets.state_names());
        let behaviors = owned(assets.behavior_names());
        let root_of =
            |tree: &AssetPath| assets.tree(tree).and_then(|it| Some(it.root.as_ref()?.id)).unwrap_or(NodeId::UNSET);
        let tree = trees.first().cloned().unwrap_or_default();
        let player = || Spot::Entity(self.player());
        let kinds = [
            (Fact::State { who: who(), name: states.first().cloned().unwrap_or_default() }, "Is in a state"),
            (Fact::Behavior { who: who(), name: behaviors.first().cloned().unwrap_or_default() }, "Runs a behavior"),
            (Fact::Node { who: who(), id: root_of(&tree), tree }, "Runs a node"),
            (Fact::Runs { who: who(), kind: "MoveTo".to_owned() }, "Runs a kind of node"),
            (
                Fact::Key { who: who(), key: "has_target".to_owned(), test: Comparison::IsSet, value: None },
                "Has a key that…",
            ),
            (Fact::Event { who: who(), event: TraceEvent::TargetPerceived, name: String::new() }, "Has an event"),
            (Fact::Near { who: who(), spot: player(), metres: 2.0 }, "Is near"),
            (Fact::Far { who: who(), spot: player(), metres: 10.0 }, "Is far from"),
            (Fact::Door { name: self.first_of(NameKind::Door), is: DoorCondition::Open }, "A door is…"),
        ];
        if let Some(who) = fact.names_mut().into_iter().next() {
            self.entity(form, "Who", who, None);
        }
        let items = Item::variants(fact, kinds);
        form.pick("Fact", "What must be true.", fact, items, "");
        match fact {
            Fact::State { name: state, .. } => {
                name(form, "State", "A state in any of the entity's state machines.", state, None, || states)
            }
            Fact::Behavior { name: behavior, .. } => {
                name(form, "Behavior", "The name of a utility behavior.", behavior, None, || behaviors)
            }
            Fact::Node { tree, id, .. } => {
                let before = tree.clone();
                form.pick(
                    "Tree",
                    "The behavior tree that contains the node.",
                    tree,
                    trees.iter().map(|it| Item::new(it.clone(), it.stem())).collect(),
                    "Pick one",
                );
                if *tree != before {
                    *id = root_of(tree);
                }
                let nodes = assets.tree(tree).into_iter().flat_map(|it| &it.root).flat_map(|root| root.descendants());
                let item = |id| Some(Item::new(id, self.session.label_of(&Subject::Node(tree.clone(), id))?));
                form.pick(
                    "Node",
                    "The node that must run. You can move it within its tree without breaking this test.",
                    id,
                    nodes.take(500).filter_map(|node| item(node.id)).collect(),
                    "Pick one",
                );
            }
            Fact::Runs { kind, .. } => {
                let all = self.session.registry().declarations().filter(|it| it.role != Role::Input);
                form.pick(
                    "Kind",
                    "The fact is true while any node of this kind runs.",
                    kind,
                    all.map(|it| Item::of_kind(it.name.clone(), it)).collect(),
                    "Pick one",
                );
            }
            Fact::Key { key, test, value, .. } => {
                let is_new_key = self.key(form, key, &ValueType::ALL);
                let had_operand = test.has_operand();
                form.pick(
                    "Test",
                    "The comparison, as in a Condition node.",
                    test,
                    Comparison::all().map(|it| Item::new(it, it)).collect(),
                    "",
                );
                if is_new_key || had_operand != test.has_operand() {
                    *value = if test.has_operand() { self.zero_of(key) } else { None };
                }
                if test.has_operand() {
                    Self::value(form, value, None);
                }
            }
            Fact::Door { name, is } => {
                self.door(form, name);
                let conditions = DoorCondition::ALL.map(|it| Item::new(it, capitalized(&it.to_string())));
                form.pick("Is", "A door counts as open once it is half open.", is, conditions.into(), "");
            }
            Fact::Event { event, name, .. } => {
                let label = |event: TraceEvent| capitalized(event.phrase("").trim_end_matches([':', ' ', '…']));
                form.pick(
                    "Event",
                    "The event, as it appears in the log.",
                    event,
                    TraceEvent::ALL.map(|it| Item::new(it, label(it))).into(),
                    "",
                );
                form.text(
                    "Named",
                    "The state, entity, door, link or animation that the event names. If empty, any name matches.",
                    name,
                );
            }
            Fact::Near { spot, metres, .. } | Fact::Far { spot, metres, .. } => {
                let items = Item::variants(spot, [(player(), "An entity"), (Spot::Point(Vec3::ZERO), "A point")]);
                form.pick("Measured to", "What the distance is measured to, in a straight line.", spot, items, "");
                match spot {
                    Spot::Entity(other) => self.entity(form, "Entity", other, None),
                    Spot::Point(at) => form.vec3("Point", "The point to measure to.", at, "m"),
                }
                form.number("Distance", "The distance from the entity's feet.", metres, "m", 0.0..=1e6);
            }
        }
    }
}
