//! An entry of `<TreeNodesModel>` as the declaration of a kind, and back.

use prowl_core::brains::tree::RESERVED_NAMES;
use prowl_core::logic::{
    Arg, AssetPath, Declaration, Param, ParamKind, Role, StandIn, Value, ValueType, is_identifier,
};
use prowl_core::project::{Asset, Finding};

use super::names::{exported_ports, id_of, identifier, port_of};
use super::notes::EXTRAS;
use super::{GROUP, ports};
use crate::xml::{Element, MAX_ATTRIBUTES};

/// The parameter that Prowl gives every condition.
const ABORTS: &str = "aborts";

/// What a node does with a port.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    Both,
}

/// The role that a tag of a model, or of the explicit syntax, stands for.
pub fn role_of(tag: &str) -> Option<Role> {
    match tag {
        "Action" => Some(Role::Task),
        "Condition" => Some(Role::Condition),
        "Decorator" => Some(Role::Decorator),
        "Control" => Some(Role::Composite),
        _ => None,
    }
}

/// The reverse of [`role_of`].
pub fn tag_of(role: Role) -> &'static str {
    match role {
        Role::Condition => "Condition",
        Role::Decorator | Role::Service => "Decorator",
        Role::Composite => "Control",
        _ => "Action",
    }
}

/// An imported kind with no ports yet. Its name is its ID, which the checker may not take.
pub fn blank(id: &str, role: Role, description: &str) -> Declaration {
    let mut kind = Declaration::new(id, description);
    (kind.role, kind.group) = (role, GROUP.to_owned());
    kind
}

/// Adds a parameter for a port, under a name that the checker takes.
pub fn add_port<'a>(params: &'a mut Vec<Param>, port: &str, direction: Direction, cpp_type: &str) -> &'a mut Param {
    let kind = match (direction, ports::type_named(cpp_type)) {
        (Direction::Out | Direction::Both, _) => ParamKind::Key { types: ValueType::ALL.into(), writes: true },
        (_, Some(ValueType::Bool)) => ParamKind::Flag,
        (_, Some(ValueType::Int)) => ParamKind::Count,
        (_, Some(ValueType::Float)) => ParamKind::Number { min: -1e9, max: 1e9 },
        (_, Some(ValueType::Text)) => ParamKind::Text,
        _ => ParamKind::Value,
    };
    let is_taken =
        |name: &str| RESERVED_NAMES.contains(&name) || name == ABORTS || params.iter().any(|param| param.name == name);
    // The format checks for a missing port only when the node reads it.
    let mut param = Param::new(&identifier(port, is_taken), kind, None, "").optional();
    if port_of(&param) != port {
        param.xml_name = port.to_owned();
    }
    (param.xml_type, param.xml_inout) = (cpp_type.to_owned(), direction == Direction::Both);
    params.push_mut(param)
}

/// The ports of a model. Of several with one name, the first counts.
pub fn read_ports(model: &Element, warnings: &mut Vec<Finding>) -> Result<Vec<Param>, Finding> {
    let mut params = Vec::new();
    for port in &model.children {
        let direction = match port.tag.as_str() {
            "input_port" => Some(Direction::In),
            "output_port" => Some(Direction::Out),
            "inout_port" | "bidirectional_port" => Some(Direction::Both),
            "description" | "MetadataFields" => continue,
            _ => None,
        };
        let Some((direction, name)) = direction.zip(port.get("name").filter(|name| !name.is_empty())) else {
            warnings.push(port.warning(format!("<{}> is not a port with a name, and is left out.", port.tag)));
            continue;
        };
        // Groot lists these switches among a subtree's ports.
        if ["__shared_blackboard", "__autoremap", "_autoremap"].contains(&name)
            || params.iter().any(|param| port_of(param) == name)
        {
            continue;
        }
        require_room(&params, port)?;
        let param = add_port(&mut params, name, direction, port.get("type").unwrap_or_default());
        param.description = port.text.trim().to_owned();
        param.default = port.get("default").filter(|text| !text.is_empty()).and_then(|text| ports::read(param, text));
    }
    Ok(params)
}

/// Refuses one more port for a kind that has the most.
pub fn require_room(params: &[Param], at: &Element) -> Result<(), Finding> {
    match params.len() < MAX_ATTRIBUTES {
        true => Ok(()),
        false => Err(at.error(format!("This kind of node has more than {MAX_ATTRIBUTES} ports, which is the limit."))),
    }
}

/// The kind that a model declares.
pub fn read(id: &str, model: &Element, warnings: &mut Vec<Finding>) -> Result<Declaration, Finding> {
    if let Some(text) = model.get(EXTRAS) {
        let list = Asset::parse(&AssetPath::new("model.kinds.ron"), &format!("(kinds: [{text}])"));
        if let Ok(Asset::Kinds(mut list)) = list
            && let Some(kind) = list.kinds.pop()
        {
            return Ok(kind);
        }
        warnings.push(model.warning(format!("`{EXTRAS}` cannot be read, and is left out.")));
    }
    let described = model.children.iter().find(|child| child.tag == "description").map(|it| it.text.trim().to_owned());
    let fields = model.children.iter().filter(|child| child.tag == "MetadataFields").flat_map(|it| &it.children);
    let metadata = fields.flat_map(|field| &field.attributes).map(|(name, value)| match name.as_str() {
        "description" => value.clone(),
        _ => format!("{name}: {value}"),
    });
    let mut lines = Vec::from_iter(described.into_iter().chain(metadata));
    lines.dedup();
    let mut kind = blank(id, role_of(&model.tag).unwrap_or(Role::Task), &lines.join("\n"));
    kind.params = read_ports(model, warnings)?;
    Ok(kind)
}

/// The C++ type of a parameter's port. It is empty if the port takes any type.
pub fn cpp_type(param: &Param) -> &str {
    match ports::type_taken(&param.kind) {
        taken if taken.is_none() || taken == ports::type_named(&param.xml_type) => &param.xml_type,
        Some(ValueType::Bool) => "bool",
        Some(ValueType::Int) => "int",
        Some(ValueType::Float) => "double",
        _ => "std::string",
    }
}

/// A port of a kind or of a tree.
pub fn write_port(param: &Param, name: &str) -> Element {
    let tag = match param.kind {
        ParamKind::Key { writes: true, .. } if param.xml_inout => "inout_port",
        ParamKind::Key { writes: true, .. } => "output_port",
        _ => "input_port",
    };
    let mut port = Element::new(tag).with("name", name).with_text(&param.description);
    if !cpp_type(param).is_empty() {
        port.add("type", cpp_type(param));
    }
    param.default.iter().for_each(|default| port.add("default", ports::write(default)));
    port
}

/// The model of a kind.
pub fn write(id: &str, kind: &Declaration) -> Element {
    let ports = kind.params.iter().zip(exported_ports(&kind.params)).map(|(param, name)| write_port(param, &name));
    let mut model = Element::new(tag_of(kind.role)).with("ID", id).with_children(ports.collect());
    if !kind.description.is_empty() {
        let field = Element::new("Metadata").with("description", &kind.description);
        model.children.push(Element::new("MetadataFields").with_children(vec![field]));
    }
    model
}

/// The model of one of the game's kinds. One that was made in Prowl has more to it than ports, and travels whole.
/// So does one whose ID or ports the export had to rename.
pub fn write_for_game(id: &str, kind: &Declaration) -> Element {
    let model = write(id, kind);
    let has_own_names = id == id_of(kind) && kind.params.iter().map(port_of).eq(exported_ports(&kind.params));
    let is_all_there =
        has_own_names && kind.group == GROUP && kind.stand_in == StandIn::Succeed && kind.role != Role::Service;
    match ron::to_string(kind) {
        Ok(whole) if !is_all_there => model.with(EXTRAS, whole),
        _ => model,
    }
}

/// A row that starts with the ID as the file had it, where the kind's name is another.
pub fn summary_under_id(kind: &Declaration) -> String {
    if kind.xml_name.is_empty() || is_identifier(&kind.xml_name) {
        return String::new();
    }
    let id = kind.xml_name.replace(['[', '{'], "(").replace([']', '}'], ")");
    let params = kind.params.iter().map(|param| format!("[, {} {{{}}}]", param.name.replace('_', " "), param.name));
    std::iter::once(id).chain(params).collect()
}

/// Whether the checker takes this literal for a parameter of an imported kind.
pub fn takes(param: &Param, arg: &Arg) -> bool {
    match (&param.kind, arg) {
        (ParamKind::Number { min, max }, Arg::Literal(value)) => {
            value.as_number().is_some_and(|number| (*min..=*max).contains(&(number as f32)))
        }
        (ParamKind::Count, Arg::Literal(value)) => matches!(value, Value::Int(0..)),
        (ParamKind::Flag | ParamKind::Text, Arg::Literal(value)) => {
            ports::type_taken(&param.kind) == Some(value.value_type())
        }
        (ParamKind::Key { .. }, Arg::Literal(_)) => false,
        _ => true,
    }
}

/// Whether nodes of two roles take as many children in the format, where a condition has none.
pub fn accepts_as_many(a: Role, b: Role) -> bool {
    most_children(a) == most_children(b)
}

/// The most children that the format allows a node of this role.
pub fn most_children(role: Role) -> usize {
    if role == Role::Condition { 0 } else { role.max_children() }
}
