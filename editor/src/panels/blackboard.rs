//! The watched agent's keys, with recent changes highlighted. A click on a value edits it.

use eframe::egui::{Button, Popup, PopupCloseBehavior, RichText, Sides, Ui, vec2};
use prowl_core::Input;
use prowl_core::logic::{EntityId, Value};
use prowl_debug::Trigger;

use crate::session::Session;
use crate::text::{number, point};
use crate::theme::{icon, palette};
use crate::widgets::{Form, Item, button, hint, named, scrolling, search_list};

/// How long a changed value stays highlighted, in seconds.
const HIGHLIGHT_SECONDS: f32 = 0.6;

/// A blackboard key, or a field of the agent's script.
struct Entry<'a> {
    name: String,
    value: Option<&'a Value>,
    changed_at: Option<u64>,
    /// Only keys can be edited.
    is_key: bool,
}

pub fn show(ui: &mut Ui, session: &mut Session) {
    scrolling(ui, |ui| {
        let frame = session.play.as_ref().map(|play| play.frame.clone());
        let Some((agent, frame)) =
            frame.as_ref().and_then(|it| Some((it.detail.as_ref()?, it))).filter(|(it, _)| !it.blackboard.is_empty())
        else {
            return hint(ui, "Press Play and select an agent to see and change its blackboard keys.");
        };
        let own = agent.blackboard.iter().map(|(name, (value, changed_at))| Entry {
            name: name.clone(),
            value: Some(value),
            changed_at: *changed_at,
            is_key: true,
        });
        let settings = session.docs.assets().settings().into_owned();
        let unset = settings.keys.into_iter().filter(|key| !agent.blackboard.contains_key(&key.name));
        let unset = unset.map(|key| Entry { name: key.name, value: None, changed_at: None, is_key: true });
        let fields = agent.fields.iter().map(|(name, value)| Entry {
            name: format!("this.{name}"),
            value: Some(value),
            changed_at: None,
            is_key: false,
        });
        let mut keys = Vec::from_iter(own.chain(unset));
        keys.sort_by(|a, b| a.name.cmp(&b.name));
        keys.extend(fields);
        let columns = ((ui.available_width() / 205.0) as usize).max(1);
        ui.spacing_mut().item_spacing = vec2(18.0, 1.0);
        ui.spacing_mut().interact_size.y = 18.0;
        ui.columns(columns, |uis| {
            for (ui, column) in uis.iter_mut().zip(keys.chunks(keys.len().div_ceil(columns))) {
                for Entry { name, value, changed_at, is_key } in column {
                    let text = value.map_or("not set".to_owned(), |value| describe(value, session));
                    let face = match changed_at.filter(|&tick| frame.clock.seconds_since(tick) < HIGHLIGHT_SECONDS) {
                        Some(_) => RichText::new(format!("• {text}")).color(palette(ui).running),
                        None if value.is_none() => RichText::new(&text).weak(),
                        None => RichText::new(&text),
                    };
                    let stops = session.breakpoints.has(&Trigger::Key(name.clone()));
                    let caption = if stops {
                        RichText::new(format!("{} {name}", icon::HAND_PALM)).color(palette(ui).bad)
                    } else {
                        RichText::new(name).weak()
                    };
                    let cell = |ui: &mut Ui| {
                        ui.spacing_mut().button_padding = vec2(3.0, 0.0);
                        if *is_key {
                            ui.add(Button::new(face).frame_when_inactive(false).truncate())
                        } else {
                            ui.label(face)
                        }
                    };
                    let (_, cell) = ui
                        .push_id(name, |ui| {
                            Sides::new().shrink_right().truncate().show(ui, |ui| ui.label(caption), cell)
                        })
                        .inner;
                    if *is_key {
                        let popup = Popup::menu(&named(cell, &format!("{name} is {text}")))
                            .close_behavior(PopupCloseBehavior::CloseOnClickOutside);
                        popup.show(|ui| edit(ui, session, agent.id, name, *value));
                    }
                }
            }
        });
    });
}

/// Only one popup can be open at a time, so this popup must not contain pickers.
fn edit(ui: &mut Ui, session: &mut Session, agent: EntityId, key: &str, value: Option<&Value>) {
    ui.set_width(210.0);
    ui.spacing_mut().interact_size.y = 22.0;
    let holds = session.keys().into_iter().find(|it| it.name == key).map(|it| it.holds);
    let mut typed = value.cloned().or_else(|| holds?.zero());
    let mut change = match &mut typed {
        Some(Value::Bool(flag)) => ui.checkbox(flag, "True").changed().then_some(Some(Value::Bool(*flag))),
        None | Some(Value::Entity(_)) => {
            let agents = session.play.iter().flat_map(|play| &play.frame.agents);
            let agents = agents.map(|it| Item::new(Some(Value::Entity(it.id)), &it.name));
            search_list(ui, agents.collect(), None)
        }
        Some(typed) => {
            let caption = ui.weak("New value").on_hover_text("The agent gets the new value on the next tick.");
            let field = ui.horizontal(|ui| Form::value_field(ui, typed)).inner;
            field.response.labelled_by(caption.id);
            if field.changed { Some(Some(typed.clone())) } else { None }
        }
    };
    ui.separator();
    if value.is_some() && button(ui, icon::ERASER, "Unset").clicked() {
        change = Some(None);
        ui.close();
    }
    let trigger = Trigger::Key(key.to_owned());
    if ui.checkbox(&mut session.breakpoints.has(&trigger), "Break when it changes").changed() {
        session.breakpoints.toggle(trigger, session.agent.clone());
    }
    if let Some(new_value) = change
        && let Some(play) = &session.play
    {
        play.send(Input::SetKey(agent, key.to_owned(), new_value));
    }
}

fn describe(value: &Value, session: &Session) -> String {
    match value {
        Value::Float(value) => number(*value),
        Value::Vec3(at) => point(*at),
        Value::Entity(entity) => session.name_of(*entity).to_owned(),
        plain => plain.to_string(),
    }
}
