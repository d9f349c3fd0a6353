//! The inspector's fields for a level's streaming settings.

use prowl_core::project::{Level, Streaming, TileOrigin};

use crate::widgets::{Form, Item};

pub fn show(form: &mut Form, level: &mut Level) {
    let tip = "Loads only the navmesh tiles near players and streaming sources. Use it for a large world.";
    form.part("Stream tiles", tip, &mut level.streaming, Streaming::default, |form, streaming| {
        let tip = "Every tile within this distance of a player or a streaming source is loaded.";
        form.number("Load radius", tip, &mut streaming.radius, "m", 0.0..=1e6);
        let tip = "A loaded tile stays until it is this far beyond the load radius.";
        form.number("Unload margin", tip, &mut streaming.margin, "m", 0.0..=1e6);
        let origins = vec![Item::new(TileOrigin::File, "The navmesh file"), Item::new(TileOrigin::Bake, "Baking")];
        let tip =
            "Tiles are read from the navmesh file, or are baked when they are needed, which keeps the file small.";
        form.pick("Tiles from", tip, &mut streaming.tiles, origins, "");
    });
}
