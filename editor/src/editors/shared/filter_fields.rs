//! The fields for a path filter's area costs and allowed links, which levels and agents share.

use std::collections::BTreeSet;

use prowl_nav::{AreaRule, Filter, LinkKind};

use crate::text::capitalized;
use crate::widgets::{FieldResponse, Form, Item};

/// The label for an area type that the level has no rule for.
pub const PLAIN: &str = "Like plain floor";

/// `areas` are the level's area types. `no_rule_label` is shown for a type that has no rule.
pub fn show(form: &mut Form, filter: &mut Filter, areas: &BTreeSet<&str>, no_rule_label: &str) {
    let names: BTreeSet<String> =
        areas.iter().map(|&name| name.to_owned()).chain(filter.areas.keys().cloned()).collect();
    for name in names {
        area_rule(form, filter, name, no_rule_label);
    }
    form.row("Links taken", "The kinds of off-mesh link that paths can use.", |ui| {
        let mut changed = false;
        let boxes = ui.vertical(|ui| {
            for kind in LinkKind::ALL {
                let mut is_allowed = !filter.forbidden_links.contains(&kind);
                if ui.checkbox(&mut is_allowed, format!("{}s", capitalized(&kind.to_string()))).changed() {
                    filter.forbidden_links.retain(|other| *other != kind);
                    if !is_allowed {
                        filter.forbidden_links.push(kind);
                    }
                    changed = true;
                }
            }
        });
        FieldResponse { response: boxes.response, changed }
    });
}

/// The fields for one area type.
pub fn area_rule(form: &mut Form, filter: &mut Filter, name: String, no_rule_label: &str) {
    let mut rule = filter.areas.get(&name).copied();
    let priced = rule.filter(|rule| matches!(rule, AreaRule::Cost(_))).or(Some(AreaRule::Cost(3.0)));
    let items = vec![
        Item::new(None, no_rule_label),
        Item::new(priced, "Has a cost"),
        Item::new(Some(AreaRule::Forbidden), "Forbidden"),
    ];
    form.pick(&format!("Area {name}"), "How pathfinding treats this area type.", &mut rule, items, "");
    if let Some(AreaRule::Cost(cost)) = &mut rule {
        let tip = "The path cost per meter, relative to plain floor. Paths prefer areas with a cost below 1.";
        form.number(&format!("Cost of {name}"), tip, cost, "×", AreaRule::COSTS);
    }
    match rule {
        Some(rule) => filter.areas.insert(name, rule),
        None => filter.areas.remove(&name),
    };
}
