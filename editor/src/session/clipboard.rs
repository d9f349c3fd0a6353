//! Cut, copy and paste. What is copied is text, so it can go to another project, or into a message.

use prowl_core::brains::state_machine::{State, Transition};
use prowl_core::brains::tree::Node;
use prowl_core::logic::{AssetPath, KeyDeclaration};
use prowl_core::project::{AreaVolume, Asset, Entity, Obstacle, Piece};
use prowl_nav::Link;
use ron::extensions::Extensions;
use serde::{Deserialize, Serialize};

use super::names::{NameKind, Part};
use super::{Selection, Session};
use crate::editors::level::edits::add_named;
use crate::editors::state_machine::structure as states;
use crate::editors::tree::edits::nodes_in_words;
use crate::editors::tree::structure;

/// Nodes are copied as a file has them, and after them this comment declares the keys that they use.
const KEYS: &str = "// keys: ";

/// Anything else that can be copied.
#[derive(Serialize, Deserialize)]
enum Clip {
    State(State),
    Transition(Transition),
    Entity(Box<Entity>),
    Geometry(Piece),
    Area(AreaVolume),
    Link(Link),
    Obstacle(Obstacle),
}

fn ron_options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

fn pretty(value: &impl Serialize) -> Option<String> {
    ron_options().to_string_pretty(value, ron::ser::PrettyConfig::new().new_line("\n")).ok()
}

fn read_nodes(text: &str) -> Option<Vec<Node>> {
    let wrapped = format!("(root: Sequence(children: [{text}\n]))");
    let Asset::Tree(tree) = Asset::parse(&AssetPath::new("clipboard.tree.ron"), &wrapped).ok()? else { return None };
    Some(tree.root?.children).filter(|nodes| !nodes.is_empty())
}

impl Session {
    /// The selection as text.
    pub fn copy(&self) -> Option<String> {
        let (assets, level) = (self.docs.assets(), self.level().map(|(_, level)| level));
        pretty(&match &self.selection {
            Selection::Node(..) => return self.copy_nodes(),
            Selection::State(path, index) => Clip::State(assets.machine(path)?.states.get(*index)?.clone()),
            Selection::Transition(path, index) => {
                Clip::Transition(assets.machine(path)?.transitions.get(*index)?.clone())
            }
            Selection::Entity(index) => Clip::Entity(Box::new(level?.entities.get(*index)?.clone())),
            Selection::Piece(index) => Clip::Geometry(level?.geometry.get(*index)?.clone()),
            Selection::Area(index) => Clip::Area(level?.areas.get(*index)?.clone()),
            Selection::Link(index) => Clip::Link(level?.links.get(*index)?.clone()),
            Selection::Obstacle(index) => Clip::Obstacle(level?.obstacles.get(*index)?.clone()),
            _ => return None,
        })
    }

    fn copy_nodes(&self) -> Option<String> {
        let (branches, mut used) = (self.selected_branches(), std::collections::BTreeSet::new());
        for node in branches.iter().flat_map(|branch| branch.descendants()) {
            Part::Node(&mut structure::alone(node)).for_each_name(self.registry(), &mut |kind, name| {
                used.extend((kind == NameKind::Key).then(|| name.clone()))
            });
        }
        let mut keys = self.docs.assets().settings().keys.clone();
        keys.retain(|key| used.contains(&key.name));
        let texts = branches.iter().map(|node| node.to_ron()).collect::<Result<Vec<_>, _>>().ok()?;
        let keys =
            if keys.is_empty() { String::new() } else { format!("{KEYS}{}\n", ron_options().to_string(&keys).ok()?) };
        Some(format!("{},\n{keys}", texts.join(",\n")))
    }

    pub fn cut(&mut self) -> Option<String> {
        self.copy().inspect(|_| self.remove_selected("Cut"))
    }

    /// Pastes into `document`, or into the level.
    pub fn paste(&mut self, text: &str, document: Option<&AssetPath>) {
        self.notice = None;
        let (pasted, home) = match (ron_options().from_str(text), read_nodes(text)) {
            (Ok(clip @ (Clip::State(_) | Clip::Transition(_))), _) => (self.put_in(clip, document), "a state machine"),
            (Ok(clip), _) => (self.put_in(clip, document), "a level"),
            (_, Some(nodes)) => (document.and_then(|file| self.paste_nodes(nodes, text, file)), "a behaviour tree"),
            _ => return self.tell("The clipboard holds nothing that Prowl can paste.".to_owned()),
        };
        if pasted.is_none() && self.notice.is_none() {
            self.tell(format!("Open {home} to paste that into."));
        }
    }

    fn paste_nodes(&mut self, nodes: Vec<Node>, text: &str, file: &AssetPath) -> Option<()> {
        self.add_nodes(&format!("Paste {}", nodes_in_words(nodes.len())), file, structure::copies(nodes))?;
        let keys = text.lines().find_map(|line| ron_options().from_str::<Vec<_>>(line.strip_prefix(KEYS)?).ok());
        keys.into_iter().flatten().for_each(|key| self.declare_key(key));
        Some(())
    }

    fn put_in(&mut self, clip: Clip, document: Option<&AssetPath>) -> Option<()> {
        let pasted = match clip {
            Clip::State(state) => {
                let index = self.edit_machine("Paste state", document?, |edited| states::add_state(edited, state))?;
                Selection::State(document?.clone(), index)
            }
            Clip::Transition(transition) => self.edit_machine("Paste transition", document?, |edited| {
                edited.transitions.push(transition);
                Some(Selection::Transition(document?.clone(), edited.transitions.len() - 1))
            })??,
            Clip::Entity(entity) => self.edit_level("Paste entity", |level| {
                Selection::Entity(add_named(&mut level.entities, *entity, |entity| &mut entity.name))
            })?,
            Clip::Geometry(piece) => self.edit_level("Paste geometry", |level| {
                Selection::Piece(add_named(&mut level.geometry, piece, |piece| &mut piece.name))
            })?,
            Clip::Link(link) => self.edit_level("Paste link", |level| {
                Selection::Link(add_named(&mut level.links, link, |link| &mut link.name))
            })?,
            Clip::Obstacle(obstacle) => self.edit_level("Paste obstacle", |level| {
                Selection::Obstacle(add_named(&mut level.obstacles, obstacle, |obstacle| &mut obstacle.name))
            })?,
            Clip::Area(area) => self.edit_level("Paste area", |level| {
                level.areas.push(area);
                Selection::Area(level.areas.len() - 1)
            })?,
        };
        self.select(pasted);
        Some(())
    }

    /// Adds a key to the project, as part of the edit in hand, unless it has one of that name.
    pub fn declare_key(&mut self, key: KeyDeclaration) {
        let (path, mut settings) = (self.docs.assets().settings_path(), self.docs.assets().settings().into_owned());
        if self.keys().iter().all(|known| known.name != key.name) {
            // In order, so that two people who each add a key seldom touch the same lines.
            settings.keys.insert(settings.keys.partition_point(|other| other.name < key.name), key);
            self.docs.set("Add key", &path, Asset::Settings(settings));
        }
    }
}
