//! The fields for what areas cost and which links are taken, which levels and agents share.

use std::collections::BTreeSet;

use prowl_nav::{AreaRule, Filter, LinkKind};

use crate::text::capitalized;
use crate::widgets::{Form, Item};

/// What an area type is like if the level has no rule for it.
pub const PLAIN: &str = "Like plain floor";

/// `areas` are the types that the level has. `unsaid` tells what one with no rule is like.
pub fn show(form: &mut Form, filter: &mut Filter, areas: &BTreeSet<&str>, unsaid: &str) {
    let names: BTreeSet<String> =
        areas.iter().map(|&name| name.to_owned()).chain(filter.areas.keys().cloned()).collect();
    names.into_iter().for_each(|name| area_rule(form, filter, name, unsaid));
    form.row("Links taken", "The kinds of link that paths may use.", |ui| {
        let boxes = ui.vertical(|ui| {
            LinkKind::ALL
                .into_iter()
                .filter(|kind| {
                    let mut is_taken = !filter.forbidden_links.contains(kind);
                    let changed = ui.checkbox(&mut is_taken, format!("{}s", capitalized(&kind.to_string()))).changed();
                    if changed {
                        filter.forbidden_links.retain(|other| other != kind);
                        filter.forbidden_links.extend((!is_taken).then_some(kind));
                    }
                    changed
                })
                .count()
        });
        (boxes.response, boxes.inner > 0)
    });
}

/// The fields for one area type.
pub fn area_rule(form: &mut Form, filter: &mut Filter, name: String, unsaid: &str) {
    let mut rule = filter.areas.get(&name).copied();
    let priced = rule.filter(|rule| matches!(rule, AreaRule::Cost(_))).or(Some(AreaRule::Cost(3.0)));
    let items = vec![
        Item::new(None, unsaid),
        Item::new(priced, "Has a cost"),
        Item::new(Some(AreaRule::Forbidden), "Forbidden"),
    ];
    form.pick(&format!("Area {name}"), "How paths treat this area type.", &mut rule, items, "");
    if let Some(AreaRule::Cost(cost)) = &mut rule {
        let tip = "A metre of it is worth this many of plain floor. Below 1, paths seek it out.";
        form.number(&format!("Cost of {name}"), tip, cost, "×", AreaRule::COSTS);
    }
    match rule {
        Some(rule) => filter.areas.insert(name, rule),
        None => filter.areas.remove(&name),
    };
}
