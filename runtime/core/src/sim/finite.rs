//! Keeps NaN and infinity from a game's node out of the world, where they would spread and make a save unreadable.
//!
//! A node gets `&mut` access to its focus and its movement, so these can only be checked after its code has run.

use prowl_nav::NavSettings;

use super::{Input, InputError, Sim, Warning, WarningCode};
use crate::logic::{Context, Value};

/// The values that a game's node can write directly, as they were before the node's code ran.
pub(super) struct Checkpoint {
    dt: f32,
    focus: Option<Value>,
    movement: Option<NavSettings>,
    command_count: usize,
}

/// Where a node put a number that is not finite. The numbers tell warnings apart in the world's state.
#[derive(Clone, Copy)]
enum Place {
    Dt = 0,
    Key = 1,
    Focus = 2,
    MoveOrder = 3,
    NavSetting = 4,
    Damage = 5,
    Noise = 6,
    Input = 7,
    Alert = 8,
}

impl Checkpoint {
    pub fn of(cx: &mut Context<Sim>) -> Self {
        let body = &mut *cx.agent.body;
        // This node did not cause what was rejected earlier.
        cx.blackboard.has_refused = false;
        if let Some(nav) = &mut body.nav {
            nav.has_refused = false;
        }
        Self {
            dt: cx.dt,
            focus: body.focus.clone(),
            movement: body.nav.as_ref().map(|nav| nav.settings.clone()),
            command_count: body.commands.len(),
        }
    }

    /// Undoes each number that is not finite, and warns of it. The node's other changes stay.
    pub fn undo_non_finite(&self, node: &str, cx: &mut Context<Sim>) {
        let body = &mut *cx.agent.body;
        let mut rejected = Vec::new();
        if !cx.dt.is_finite() {
            cx.dt = self.dt;
            rejected.push((Place::Dt, "`dt`"));
        }
        if cx.blackboard.has_refused {
            rejected.push((Place::Key, "a key"));
        }
        if body.focus.as_ref().is_some_and(|focus| !focus.is_finite()) {
            body.focus.clone_from(&self.focus);
            rejected.push((Place::Focus, "the focus"));
        }
        if let (Some(nav), Some(before)) = (&mut body.nav, &self.movement) {
            if nav.has_refused {
                rejected.push((Place::MoveOrder, "an order to move"));
            }
            if let Some(setting) = nav.settings.undo_non_finite(before) {
                nav.recover_from_bad_settings();
                rejected.push((Place::NavSetting, setting));
            }
        }
        if let Some(tactics) = &mut body.tactics
            && tactics.alert.point().is_some_and(|point| !point.is_finite())
        {
            tactics.alert.clear();
            rejected.push((Place::Alert, "an alert"));
        }
        for input in body.commands.extract_if(self.command_count.., |input| has_non_finite(input)) {
            rejected.push(match input {
                Input::Damage { .. } => (Place::Damage, "damage"),
                Input::MakeNoise(noise) if !noise.reach.is_finite() => (Place::Noise, "a noise's reach"),
                _ => (Place::Input, "an input"),
            });
        }

        for (place, what) in rejected {
            let message =
                format!("The node `{node}` gave NaN or infinity for {what}, which was rejected. Fix the node's code.");
            body.warn_once(Warning::new(WarningCode::NotFinite, message).about((node, place as u8)));
        }
    }
}

fn has_non_finite(input: &Input) -> bool {
    match input {
        // The input's own check reports negative infinity as negative.
        Input::Damage { amount, .. } if !amount.is_finite() => true,
        Input::MakeNoise(noise) if !noise.reach.is_finite() => true,
        _ => input.check_numbers() == Err(InputError::NotFinite),
    }
}
