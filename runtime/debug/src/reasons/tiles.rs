//! What an agent's tile has to do with its movement.

use prowl_core::world::EntityRef;

/// Says that the agent's tile is on its way, or why it is not loaded. `None` if it is loaded and up to date.
pub(super) fn of_tile(agent: EntityRef) -> Option<String> {
    let world = agent.world;
    let profile = agent.nav()?.settings.profile.as_deref();
    let feet = agent.feet().position;
    let tile = world.stage().mesh(profile)?.tile_position(feet);
    let is_pending = world.pending_tiles(profile).any(|pending| pending == tile);
    match (world.is_loaded_at(feet, profile), is_pending) {
        (true, false) => None,
        (true, true) => Some(format!("The geometry has changed, and its tile {tile} is being baked again.")),
        (false, true) => Some(format!("{} is waiting for its tile {tile}, which is on its way.", agent.name())),
        (false, false) => Some(format!("No player or streaming source is near its tile {tile}.")),
    }
}
