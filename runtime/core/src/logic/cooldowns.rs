//! Named cooldowns, which a game's nodes share with Cooldown nodes.

use super::{Context, Host};

impl<H: Host> Context<'_, H> {
    /// Starts this agent's cooldown with this name. Cooldown nodes with the same name fail until it is over.
    pub fn start_cooldown(&mut self, name: &str, seconds: f32) {
        let timer = prowl_base::hash::of(&name);
        self.tick_state.cooldowns.retain(|&(other, _)| other != timer);
        self.tick_state.cooldowns.push((timer, self.clock.after(seconds)));
    }

    /// Whether this agent's cooldown with this name is running.
    pub fn is_cooling_down(&self, name: &str) -> bool {
        let timer = prowl_base::hash::of(&name);
        self.tick_state.cooldowns.iter().any(|&(other, ends_at)| other == timer && ends_at > self.clock.tick)
    }
}
