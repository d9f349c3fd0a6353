//! Keeps NaN and infinity from a game's node out of the world, where they would spread and make a save unreadable.
//!
//! A node gets `&mut` access to its focus and its movement, so these can only be checked after its code has run.

use prowl_nav::NavSettings;

use super::{Command, Sim};
use crate::logic::{Context, Value};

/// What a game's node could spoil, as it was before the node's code ran.
pub(super) struct Checkpoint {
    dt: f32,
    focus: Option<Value>,
    movement: Option<NavSettings>,
    command_count: usize,
}

impl Checkpoint {
    pub fn of(cx: &mut Context<Sim>) -> Self {
        let body = &mut *cx.agent.body;
        // What was refused earlier is not this node's fault.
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
        let mut refused = Vec::new();
        if !cx.dt.is_finite() {
            cx.dt = self.dt;
            refused.push("`dt`");
        }
        if cx.blackboard.has_refused {
            refused.push("a key");
        }
        if body.focus.as_ref().is_some_and(|focus| !focus.is_finite()) {
            body.focus.clone_from(&self.focus);
            refused.push("the focus");
        }
        if let (Some(nav), Some(before)) = (&mut body.nav, &self.movement) {
            if nav.has_refused {
                refused.push("an order to move");
            }
            if let Some(setting) = nav.settings.undo_non_finite(before) {
                nav.recover_from_bad_settings();
                refused.push(setting);
            }
        }
        let removed = body.commands.extract_if(self.command_count.., |command| non_finite_in(command).is_some());
        refused.extend(removed.filter_map(|command| non_finite_in(&command)));

        for what in refused {
            cx.agent.warn_once(&format!(
                "The node `{node}` gave NaN or infinity for {what}, which was refused. Fix the node's code."
            ));
        }
    }
}

/// Covers the commands that [`Agent`](super::Agent) offers to a game's node.
fn non_finite_in(command: &Command) -> Option<&'static str> {
    match command {
        Command::Damage(_, amount) if !amount.is_finite() => Some("damage"),
        Command::MakeNoise(noise) if !noise.reach.is_finite() => Some("a noise's reach"),
        _ => None,
    }
}
