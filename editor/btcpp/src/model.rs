//! Converts between an entry of `<TreeNodesModel>` and the declaration of a node kind.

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

/// The role for the tag of a model, or of a node in the explicit syntax.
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

/// An imported kind with no ports yet. Its name is its ID, which may not be a valid identifier.
pub fn new_kind(id: &str, role: Role, description: &str) -> Declaration {
    let mut kind = Declaration::new(id, description);
    kind.role = role;
    kind.group = GROUP.to_owned();
    kind
}

/// Adds a parameter for a port, with a name that the checker accepts.
pub fn add_port<'a>(params: &'a mut Vec<Param>, port: &str, direction: Direction, cpp_type: &str) -> &'a mut Param {
    let kind = match (direction, ports::type_from_cpp(cpp_type)) {
        (Direction::Out | Direction::Both, _) => ParamKind::Key { types: ValueType::ALL.into(), writes: true },
        (_, Some(ValueType::Bool)) => ParamKind::Flag,
        (_, Some(ValueType::Int)) => ParamKind::Count,
        (_, Some(ValueType::Float)) => ParamKind::Number { min: -1e9, max: 1e9 },
        (_, Some(ValueType::Text)) => ParamKind::Text,
        _ => ParamKind::Value,
    };
    let is_taken =
        |name: &str| RESERVED_NAMES.contains(&name) || name == ABORTS || params.iter().any(|param| param.name == name);
    // Optional, because the library reports a missing port only when the node reads it.
    let mut param = Param::new(&identifier(port, is_taken), kind, None, "").optional();
    if port_of(&param) != port {
        param.xml_name = port.to_owned();
    }
    param.xml_type = cpp_type.to_owned();
    param.xml_inout = direction == Direction::Both;
    params.push_mut(param)
}

/// The ports of a model. If several have the same name, only the first is kept.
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
            warnings.push(port.warning(format!("<{}> is not a port with a name, and is ignored.", port.tag)));
            continue;
        };
        // Groot lists these switches among a subtree's ports.
        if ["__shared_blackboard", "__autoremap", "_autoremap"].contains(&name)
            || params.iter().any(|param| port_of(param) == name)
        {
            continue;
        }
        check_port_limit(&params, port)?;
        let param = add_port(&mut params, name, direction, port.get("type").unwrap_or_default());
        param.description = port.text.trim().to_owned();
        param.default = port.get("default").filter(|text| !text.is_empty()).and_then(|text| ports::read(param, text));
    }
    Ok(params)
}

/// Fails if a kind already has the maximum number of ports.
pub fn check_port_limit(params: &[Param], at: &Element) -> Result<(), Finding> {
    if params.len() >= MAX_ATTRIBUTES {
        return Err(at.error(format!("This node kind has more than {MAX_ATTRIBUTES} ports, which is the limit.")));
    }
    Ok(())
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
        warnings.push(model.warning(format!("`{EXTRAS}` cannot be read, and is ignored.")));
    }
    let described = model.children.iter().find(|child| child.tag == "description").map(|it| it.text.trim().to_owned());
    let fields = model.children.iter().filter(|child| child.tag == "MetadataFields").flat_map(|it| &it.children);
    let metadata = fields.flat_map(|field| &field.attributes).map(|(name, value)| match name.as_str() {
        "description" => value.clone(),
        _ => format!("{name}: {value}"),
    });
    let mut lines = Vec::from_iter(described.into_iter().chain(metadata));
    lines.dedup();
    let mut kind = new_kind(id, role_of(&model.tag).unwrap_or(Role::Task), &lines.join("\n"));
    kind.params = read_ports(model, warnings)?;
    Ok(kind)
}

/// The C++ type of a parameter's port. It is empty if the port takes any type.
pub fn cpp_type(param: &Param) -> &str {
    match ports::accepted_type(&param.kind) {
        taken if taken.is_none() || taken == ports::type_from_cpp(&param.xml_type) => &param.xml_type,
        Some(ValueType::Bool) => "bool",
        Some(ValueType::Int) => "int",
        Some(ValueType::Float) => "double",
        _ => "std::string",
    }
}

/// Writes a port of a kind's model or of a subtree's model.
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
    if let Some(default) = &param.default {
        port.add("default", ports::write(default));
    }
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

/// The model of a game's kind. If the model cannot describe the kind fully, the `_prowl` attribute holds the whole
/// declaration. That applies to a kind that was made in Prowl, and to one whose ID or ports were renamed.
pub fn write_for_game(id: &str, kind: &Declaration) -> Element {
    let model = write(id, kind);
    let keeps_its_names = id == id_of(kind) && kind.params.iter().map(port_of).eq(exported_ports(&kind.params));
    let is_fully_described =
        keeps_its_names && kind.group == GROUP && kind.stand_in == StandIn::Succeed && kind.role != Role::Service;
    match ron::to_string(kind) {
        Ok(declaration) if !is_fully_described => model.with(EXTRAS, declaration),
        _ => model,
    }
}

/// A summary template that shows the XML ID, for a kind whose ID is not a valid name in Prowl. Otherwise it is empty.
pub fn summary_with_xml_id(kind: &Declaration) -> String {
    if kind.xml_name.is_empty() || is_identifier(&kind.xml_name) {
        return String::new();
    }
    let id = kind.xml_name.replace(['[', '{'], "(").replace([']', '}'], ")");
    let params = kind.params.iter().map(|param| format!("[, {} {{{}}}]", param.name.replace('_', " "), param.name));
    std::iter::once(id).chain(params).collect()
}

/// Whether the checker accepts this argument for a parameter of an imported kind.
pub fn accepts(param: &Param, arg: &Arg) -> bool {
    match (&param.kind, arg) {
        (ParamKind::Number { min, max }, Arg::Literal(value)) => {
            value.as_number().is_some_and(|number| (*min..=*max).contains(&(number as f32)))
        }
        (ParamKind::Count, Arg::Literal(value)) => matches!(value, Value::Int(0..)),
        (ParamKind::Flag | ParamKind::Text, Arg::Literal(value)) => {
            ports::accepted_type(&param.kind) == Some(value.value_type())
        }
        (ParamKind::Key { .. }, Arg::Literal(_)) => false,
        _ => true,
    }
}

/// Whether two roles allow the same number of children in XML.
pub fn allow_same_children(a: Role, b: Role) -> bool {
    max_children(a) == max_children(b)
}

/// The maximum number of children for a role in XML, where a condition has none.
pub fn max_children(role: Role) -> usize {
    if role == Role::Condition { 0 } else { role.max_children() }
}
