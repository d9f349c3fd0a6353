//! The fields for cover points and smart objects.

use glam::Vec3;
use prowl_core::logic::{AssetKind, AssetPath};
use prowl_core::places::{CoverHeight, Slot, SmartObject, Use};

use super::asset_fields::asset_field;
use crate::session::Session;
use crate::widgets::{Form, Item, hint};

pub fn cover(form: &mut Form, cover: &mut Option<CoverHeight>) {
    form.part(
        "Cover point",
        "Agents can take cover here.",
        cover,
        || CoverHeight::Low,
        |form, height| {
            let heights = vec![
                Item::new(CoverHeight::Low, "Low: peek over it"),
                Item::new(CoverHeight::High, "High: peek around it"),
            ];
            form.pick(
                "Height",
                "Low cover hides a crouching agent. High cover hides a standing agent.",
                height,
                heights,
                "",
            );
            hint(
                form.ui,
                "Point it at the wall. It protects from threats behind the wall, within 60° of that direction.",
            );
        },
    );
}

pub fn smart_object(form: &mut Form, object: &mut Option<SmartObject>, session: &Session) {
    let start = || SmartObject { slots: vec![Slot::default()], ..Default::default() };
    form.part("Smart object", "An object that agents can find by its tags and use.", object, start, |form, object| {
        let beside_last =
            |slots: &[Slot]| slots.last().map(|last| Slot { position: last.position + Vec3::X, ..last.clone() });
        form.list(
            "slot",
            &mut object.slots,
            |form, slot| self::slot(form, slot, session),
            |slots| beside_last(slots).unwrap_or_default(),
        );
    });
}

fn slot(form: &mut Form, slot: &mut Slot, session: &Session) {
    form.vec3(
        "Offset",
        "Where the agent stands, in the object's local space. The front is -Z.",
        &mut slot.position,
        "m",
    );
    form.number("Turn", "The agent's rotation, relative to the object.", &mut slot.yaw, "°", -360.0..=360.0);
    let trees = session.assets_of(&[AssetKind::Tree]);
    let seconds = if let Use::Wait(seconds) | Use::Animation(_, seconds) = slot.action { seconds } else { 2.0 };
    let kinds = [
        (Use::Wait(seconds), "Wait"),
        (Use::Animation("use".to_owned(), seconds), "Play an animation"),
        (Use::Tree(trees.first().cloned().unwrap_or_default()), "Run a tree"),
    ];
    let items = Item::variants(&slot.action, kinds);
    form.pick("Use", "What the agent does in this slot.", &mut slot.action, items, "");
    match &mut slot.action {
        Use::Wait(seconds) => form.number("Takes", "How long the agent waits.", seconds, "s", 0.0..=1e6),
        Use::Animation(name, seconds) => {
            form.text("Animation", "The animation's name in your game.", name);
            form.number(
                "Takes",
                "The animation's length when no game is playing it, such as in the editor.",
                seconds,
                "s",
                0.0..=1e6,
            );
        }
        Use::Tree(tree) => {
            let mut picked = Some(tree.clone()).filter(|tree| *tree != AssetPath::default());
            asset_field(
                form,
                "Tree",
                "The behavior tree that the agent runs until it finishes.",
                &mut picked,
                trees,
                "None",
            );
            *tree = picked.unwrap_or_default();
        }
        _ => {}
    }
}
