//! An XML file as BehaviorTree.CPP 4.10 sees it, and the checks that the library makes as it loads one.

use std::collections::{BTreeMap, BTreeSet};

use quick_xml::escape::escape;
use quick_xml::events::Event;

const CONTROLS: &[&str] = &["Sequence", "ReactiveSequence", "Fallback", "ReactiveFallback", "Parallel"];
const DECORATORS: &[&str] =
    &["Inverter", "ForceSuccess", "ForceFailure", "Repeat", "RetryUntilSuccessful", "KeepRunningUntilFailure"];
const ACTIONS: &[&str] = &["AlwaysSuccess", "AlwaysFailure", "Sleep", "SetBlackboard", "UnsetBlackboard", "Script"];
const PORTS: &[&str] =
    &["success_count", "failure_count", "num_cycles", "num_attempts", "msec", "output_key", "value", "key", "code"];

/// An element, without the attributes that only Prowl reads.
#[derive(Default)]
pub struct LibraryElement {
    pub tag: String,
    pub attributes: BTreeMap<String, String>,
    pub children: Vec<LibraryElement>,
}

impl LibraryElement {
    /// The `<root>` of a file. Panics if the library would refuse the file or ignore a port in it.
    pub fn load(xml: &str) -> Self {
        let root = Self::parse(xml);
        if let Err(problem) = root.check_file() {
            panic!("{problem}:\n{xml}");
        }
        root
    }

    pub fn parse(xml: &str) -> Self {
        let mut reader = quick_xml::Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        let mut open = vec![Self::default()];
        loop {
            match reader.read_event().unwrap() {
                Event::Start(start) => {
                    let mut element = Self { tag: String::from_utf8_lossy(start.name().0).into(), ..Self::default() };
                    for attribute in start.attributes().map(Result::unwrap) {
                        let name = String::from_utf8_lossy(attribute.key.0);
                        let value = attribute.normalized_value(quick_xml::XmlVersion::Implicit1_0).unwrap();
                        if !name.starts_with("_prowl") {
                            element.attributes.insert(name.into(), value.into());
                        }
                    }
                    open.push(element);
                }
                Event::End(_) => {
                    let closed = open.pop().unwrap();
                    open.last_mut().unwrap().children.push(closed);
                }
                Event::Eof => return open.remove(0).children.remove(0),
                _ => {}
            }
        }
    }

    pub fn get(&self, name: &str) -> &str {
        self.attributes.get(name).map_or("", String::as_str)
    }

    /// Every element in it with this tag.
    pub fn all(&self, tag: &str) -> Vec<&LibraryElement> {
        let mut found = Vec::new();
        for child in &self.children {
            if child.tag == tag {
                found.push(child);
            }
            found.extend(child.all(tag));
        }
        found
    }

    /// On one line, with attributes in the order of their names.
    pub fn to_xml(&self) -> String {
        let attributes = self.attributes.iter().map(|(name, value)| format!(" {name}=\"{}\"", escape(value)));
        let start = format!("<{}{}", self.tag, String::from_iter(attributes));
        if self.children.is_empty() {
            return start + "/>";
        }
        format!("{start}>{}</{}>", String::from_iter(self.children.iter().map(Self::to_xml)), self.tag)
    }

    fn check_file(&self) -> Result<(), String> {
        let mut models = BTreeMap::new();
        for model in &self.all("TreeNodesModel")[0].children {
            let id = model.get("ID");
            require(library_role(id).is_none() && models.insert(id, model).is_none(), "a node's ID is taken", id)?;
            let mut ports = BTreeSet::new();
            for port in model.children.iter().filter(|port| port.tag.ends_with("_port")).map(|port| port.get("name")) {
                require(is_port(port) && ports.insert(port), "a model has a bad port", port)?;
            }
        }
        let mut trees = BTreeSet::new();
        for id in self.children.iter().filter(|it| it.tag == "BehaviorTree").map(|tree| tree.get("ID")) {
            let is_node = library_role(id).is_some() || models.get(id).is_some_and(|model| model.tag != "SubTree");
            require(is_name(id) && !is_node && trees.insert(id), "a tree has a bad ID", id)?;
        }
        require(trees.contains(self.get("main_tree_to_execute")), "the main tree is missing", "")?;
        for tree in self.children.iter().filter(|it| it.tag == "BehaviorTree") {
            require(tree.children.len() == 1, "a tree needs one node", tree.get("ID"))?;
            tree.children[0].check_node(&models)?;
            let mut names = BTreeSet::new();
            for call in tree.all("SubTree") {
                require(trees.contains(call.get("ID")), "a subtree is missing", call.get("ID"))?;
                require(call.get("name").is_empty() || names.insert(call.get("name")), "two calls have one name", "")?;
            }
        }
        Ok(())
    }

    fn check_node(&self, models: &BTreeMap<&str, &LibraryElement>) -> Result<(), String> {
        let has_id = self.is_explicit() || self.tag == "SubTree";
        let id = if has_id { self.get("ID") } else { &self.tag };
        require(has_id || (is_name(id) && !self.attributes.contains_key("ID")), "a tag is bad", id)?;
        require(!self.get("name").contains('\u{7f}'), "an instance name is bad", id)?;
        let declared =
            |model: &LibraryElement| BTreeSet::from_iter(model.children.iter().map(|it| it.get("name").to_owned()));
        let model_ports = models.get(id).map(|model| declared(model));
        let mut ports = self.attributes.keys().filter(|it| !it.starts_with('_') && *it != "name" && *it != "ID");
        if self.tag == "SubTree" {
            let maps_all = model_ports.iter().flatten().all(|port| self.attributes.contains_key(port));
            require(maps_all || self.get("_autoremap") == "true", "a call leaves out a port", id)?;
            return require(ports.all(|port| is_port(port)), "a mapping is ignored", id);
        }
        let is_declared = |port: &String| model_ports.as_ref().map_or(PORTS.contains(&&**port), |it| it.contains(port));
        require(ports.all(is_declared), "a port is not declared", id)?;
        let fits = match library_role(id).or(models.get(id).map(|model| model.tag.as_str())) {
            Some("Control") => !self.children.is_empty(),
            Some("Decorator") => self.children.len() == 1,
            Some(_) => self.children.is_empty(),
            None => return Err(format!("`{id}` is not registered")),
        };
        require(fits, "the number of children is wrong", id)?;
        let has_explicit = self.children.iter().any(Self::is_explicit);
        require(id != "ReactiveSequence" || !has_explicit, "a child has the explicit syntax", id)?;
        self.children.iter().try_for_each(|child| child.check_node(models))
    }

    fn is_explicit(&self) -> bool {
        ["Action", "Condition", "Control", "Decorator"].contains(&self.tag.as_str())
    }
}

fn library_role(id: &str) -> Option<&'static str> {
    let roles = [("Control", CONTROLS), ("Decorator", DECORATORS), ("Action", ACTIONS), ("SubTree", &["SubTree"])];
    roles.into_iter().find(|(_, ids)| ids.contains(&id)).map(|(role, _)| role)
}

fn is_name(name: &str) -> bool {
    !["", "root", "Root"].contains(&name) && !name.contains(|it: char| it <= ' ' || "<>&\"'/\\:*?|.".contains(it))
}

fn is_port(name: &str) -> bool {
    is_name(name) && name.starts_with(|first: char| first.is_ascii_alphabetic()) && !["name", "ID"].contains(&name)
}

fn require(holds: bool, problem: &str, subject: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(format!("{problem} (`{subject}`)")) }
}
