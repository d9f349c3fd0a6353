//! The fields for spawners and tension directors.

use prowl_core::logic::AssetKind;
use prowl_core::spawn::{Director, Nearby, Spawner};

use super::asset_fields::asset_field;
use crate::session::Session;
use crate::widgets::{Form, Item, hint};

pub fn spawner(form: &mut Form, spawner: &mut Option<Spawner>, session: &Session) {
    form.part("Spawner", "It makes a prefab, in waves.", spawner, Spawner::default, |form, spawner| {
        let prefabs = session.assets_of(&[AssetKind::Prefab]);
        if prefabs.is_empty() {
            hint(form.ui, "The project has no prefab yet. Select an agent, and press Save as prefab.");
        }
        asset_field(form, "Spawns", "The prefab that it makes.", &mut spawner.prefab, prefabs, "Nothing");
        form.whole("Wave", "How many it makes at a time.", &mut spawner.wave, "at a time", 1..=Spawner::MAX_WAVE);
        form.number("Interval", "The time between waves.", &mut spawner.interval, "s", 0.0..=1e6);
        form.number("First delay", "The time before the first wave.", &mut spawner.first_delay, "s", 0.0..=1e6);
        form.whole("Most alive", "It waits while this many of its spawns are alive. 0 is no limit.", &mut spawner.max_alive, "at once", 0..=1_000_000);
        form.whole("Total", "It stops for good after this many. 0 is no limit.", &mut spawner.total, "in all", 0..=1_000_000);
        form.number("Spread", "How far from it they may appear.", &mut spawner.radius, "m", 0.0..=1e6);
        form.flag("Runs at first", "Off, it waits to be started.", &mut spawner.running);

        let directors = session.resolved_entities().filter(|entity| entity.director.is_some());
        let named = directors.map(|director| Item::new(Some(director.name.clone()), &director.name));
        let missing = format!("{} (missing)", spawner.director.as_deref().unwrap_or_default());
        let tip = "A tension director. Its time runs twice as fast at rest, half as fast while relaxing, and not at all at the peak.";
        form.pick("Paced by", tip, &mut spawner.director, std::iter::once(Item::new(None, "Nobody")).chain(named).collect(), &missing);

        let mut stamps = spawner.team.is_some();
        form.flag("Sets a team", "Its spawns get a team from it, in place of their prefab's.", &mut stamps);
        spawner.team = stamps.then(|| spawner.team.unwrap_or(1));
        spawner.team.iter_mut().for_each(|team| form.whole("    Their team", "The team of its spawns.", team, "", 0..=999));
        let mut needs = spawner.needs.is_some();
        form.flag("Needs someone", "Its time stands still unless someone with a tag is near.", &mut needs);
        spawner.needs = needs.then(|| spawner.needs.take().unwrap_or_default());
        if let Some(Nearby { tag, within, .. }) = &mut spawner.needs {
            form.text("    Tagged", "What that one must be tagged.", tag);
            form.number("    Within", "How near it must be.", within, "m", 0.0..=1e6);
        }
    });
}

pub fn director(form: &mut Form, director: &mut Option<Director>) {
    form.part(
        "Tension director",
        "It measures how hard the player is pressed, and paces spawners.",
        director,
        Director::default,
        |form, director| {
            let tip =
                "The tag of those whose threat it measures. Left empty, the game or a script gives it the threat.";
            form.text("Watches", tip, &mut director.watches);
            form.number(
                "Threat range",
                "Enemies this far away count for nothing.",
                &mut director.range,
                "m",
                0.01..=1e6,
            );
            form.number(
                "Full threat",
                "The threat score that counts as 1.",
                &mut director.expected_max,
                "",
                0.01..=1e6,
            );
            let tension = &mut director.tension;
            form.number(
                "Smoothing",
                "How slowly the level follows the threat.",
                &mut tension.smoothing,
                "s",
                0.0..=1e6,
            );
            form.number("Builds up at", "The level at which a rest ends.", &mut tension.build_up_at, "", 0.0..=1.0);
            form.number(
                "Peaks at",
                "The level at which a peak begins. It ends below this.",
                &mut tension.peak_at,
                "",
                0.0..=1.0,
            );
            form.number("Peak lasts", "The least time that a peak lasts.", &mut tension.peak_time, "s", 0.0..=1e6);
            form.number("Relaxes for", "The breather after a peak.", &mut tension.relax_time, "s", 0.0..=1e6);
        },
    );
}
