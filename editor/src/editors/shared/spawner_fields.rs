//! The fields for spawners and tension directors.

use prowl_core::logic::AssetKind;
use prowl_core::spawn::{Director, Nearby, Spawner};

use super::asset_fields::asset_field;
use crate::session::Session;
use crate::widgets::{Form, Item, hint};

pub fn spawner(form: &mut Form, spawner: &mut Option<Spawner>, session: &Session) {
    form.part("Spawner", "Spawns instances of a prefab, in waves.", spawner, Spawner::default, |form, spawner| {
        let prefabs = session.assets_of(&[AssetKind::Prefab]);
        if prefabs.is_empty() {
            hint(form.ui, "The project has no prefab yet. Select an agent, and press Save as prefab.");
        }
        asset_field(form, "Spawns", "The prefab to spawn.", &mut spawner.prefab, prefabs, "Nothing");
        let tip = "The number of entities in each wave.";
        form.integer("Wave", tip, &mut spawner.wave, "at a time", 1..=Spawner::MAX_WAVE);
        form.number("Interval", "The time between waves.", &mut spawner.interval, "s", 0.0..=1e6);
        form.number("First delay", "The time before the first wave.", &mut spawner.first_delay, "s", 0.0..=1e6);
        let tip = "The spawner waits while this many of its entities are alive. 0 means no limit.";
        form.integer("Most alive", tip, &mut spawner.max_alive, "at once", 0..=1_000_000);
        let tip = "The spawner finishes after this many entities. 0 means no limit.";
        form.integer("Total", tip, &mut spawner.total, "in all", 0..=1_000_000);
        form.number("Spread", "Entities spawn within this radius.", &mut spawner.radius, "m", 0.0..=1e6);
        form.flag("Runs at first", "If unchecked, the spawner waits until it is started.", &mut spawner.running);

        let directors = session.resolved_entities().filter(|entity| entity.director.is_some());
        let named = directors.map(|director| Item::new(Some(director.name.clone()), &director.name));
        let items = std::iter::once(Item::new(None, "Nobody")).chain(named).collect();
        let missing = format!("{} (missing)", spawner.director.as_deref().unwrap_or_default());
        let tip = "A tension director. Waves come twice as fast at rest, half as fast in relax, and stop at the peak.";
        form.pick("Paced by", tip, &mut spawner.director, items, &missing);

        let mut sets_team = spawner.team.is_some();
        form.flag("Sets a team", "Overrides the prefab's team for spawned entities.", &mut sets_team);
        if sets_team {
            let team = spawner.team.get_or_insert(1);
            form.integer("    Their team", "The team of spawned entities.", team, "", 0..=999);
        } else {
            spawner.team = None;
        }

        let mut needs_nearby = spawner.needs.is_some();
        form.flag("Needs someone", "The spawner pauses unless an entity with a tag is nearby.", &mut needs_nearby);
        if needs_nearby {
            let Nearby { tag, within, .. } = spawner.needs.get_or_insert_default();
            form.text("    Tagged", "The tag that the nearby entity must have.", tag);
            form.number("    Within", "The maximum distance to that entity.", within, "m", 0.0..=1e6);
        } else {
            spawner.needs = None;
        }
    });
}

pub fn director(form: &mut Form, director: &mut Option<Director>) {
    form.part(
        "Tension director",
        "Measures the pressure on the player, and paces spawners by it.",
        director,
        Director::default,
        |form, director| {
            let tip = "Measures the threat to entities with this tag. If empty, the game or a script sets the threat.";
            form.text("Watches", tip, &mut director.watches);
            form.number(
                "Threat range",
                "Enemies at this distance or farther add no threat.",
                &mut director.range,
                "m",
                0.01..=1e6,
            );
            form.number(
                "Full threat",
                "The threat score that gives a tension of 1.",
                &mut director.expected_max,
                "",
                0.01..=1e6,
            );
            let tension = &mut director.tension;
            form.number(
                "Smoothing",
                "How slowly the tension follows the threat.",
                &mut tension.smoothing,
                "s",
                0.0..=1e6,
            );
            form.number(
                "Builds up at",
                "The tension at which the rest phase ends.",
                &mut tension.build_up_at,
                "",
                0.0..=1.0,
            );
            form.number(
                "Peaks at",
                "The peak phase starts at this tension, and ends below it.",
                &mut tension.peak_at,
                "",
                0.0..=1.0,
            );
            form.number(
                "Peak lasts",
                "The minimum duration of the peak phase.",
                &mut tension.peak_time,
                "s",
                0.0..=1e6,
            );
            form.number(
                "Relaxes for",
                "The duration of the relax phase after a peak.",
                &mut tension.relax_time,
                "s",
                0.0..=1e6,
            );
        },
    );
}
