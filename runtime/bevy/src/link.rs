//! Lets the editor attach to the game.

use bevy_ecs::prelude::Resource;
use prowl_runtime::World;
use prowl_runtime::link::DebugLink;

/// While the app has this resource, the editor can attach and debug the current level. It needs the feature `link`.
/// Removing it closes the port, and removes the link's token file.
///
/// ```no_run
/// use prowl_bevy::ProwlLink;
/// use prowl_bevy::runtime::link::{DEFAULT_PORT, DebugLink};
///
/// # let mut app = bevy_app::App::new();
/// app.insert_resource(ProwlLink(DebugLink::listen(DEFAULT_PORT)?));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Resource)]
pub struct ProwlLink(pub DebugLink);

impl ProwlLink {
    pub(crate) fn step(&mut self, world: &mut World) {
        self.0.step(world);
        if let Some(why) = self.0.take_closure() {
            tracing::info!("Prowl's editor is not attached. {why}");
        }
    }
}
