//! An entity as levels and prefabs define it.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use prowl_base::math::Pose;
use prowl_base::sparse::sparse_struct;
use prowl_nav::NavSettings;

use crate::logic::{AssetPath, Value};
use crate::perception::{Footsteps, Hearing, Sight};
use crate::places::{CoverHeight, SmartObject, Use};
use crate::sim::Waypoint;
use crate::spawn::{Director, Spawner};

sparse_struct! {
    /// How an entity thinks.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Controller {
        /// A tree, a machine or an archetype. With none, the entity has only a blackboard.
        pub logic: Option<AssetPath> = None,
        /// Seconds between thinks. `None` is the project's interval, and 0 is every tick.
        pub think_interval: Option<f32> = None,
        /// Whether it thinks from the start.
        pub enabled: bool = true,
        /// Values that its blackboard starts with.
        pub blackboard: BTreeMap<String, Value> = BTreeMap::new(),
    }
}

sparse_struct! {
    /// An entity's use of a script.
    #[derive(Clone, Debug, PartialEq)]
    pub struct ScriptUse {
        /// The `.rhai` file.
        pub file: AssetPath = AssetPath::default(),
        /// What some of its fields start as, for this entity.
        pub fields: BTreeMap<String, Value> = BTreeMap::new(),
    }
}

sparse_struct! {
    /// An agent, or anything else with a position.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Entity {
        /// Unique within the level. A spawn that has none is named after its prefab, with a number.
        pub name: String = String::new(),
        /// What it takes every value from that it leaves at its default, within its parts too.
        pub prefab: Option<AssetPath> = None,
        /// What stays at its default in spite of the prefab, such as `team`, `sight` or `movement.speed`.
        pub resets: BTreeSet<String> = BTreeSet::new(),
        /// Where its feet are.
        pub position: Vec3 = Vec3::ZERO,
        /// Metres around that, within which the seed picks where it starts.
        pub scatter: f32 = 0.0,
        /// Degrees about +Y. Zero faces -Z.
        pub yaw: f32 = 0.0,
        /// What others' sight looks for.
        pub tags: Vec<String> = Vec::new(),
        /// Which side it is on.
        pub team: u32 = 0,
        /// One of the project's squads.
        pub squad: Option<String> = None,
        /// Red, green and blue to draw it in, in place of its team's colour.
        pub color: Option<[u8; 3]> = None,
        /// The weight of its tier, in a threat score.
        pub threat: f32 = 1.0,
        /// How quickly it is noticed by those who have a notice time: less for sneaking or shadow.
        pub visibility: f32 = 1.0,
        /// The user can take it over while playing in the editor.
        pub player: bool = false,
        /// How it thinks.
        pub brain: Option<Controller> = None,
        /// Its script. With one it has a blackboard, even if it has no brain.
        pub script: Option<ScriptUse> = None,
        /// How it moves. `None` is its archetype's, or else not at all.
        pub movement: Option<NavSettings> = None,
        /// How it sees. `None` is its archetype's, or else not at all.
        pub sight: Option<Sight> = None,
        /// How it hears. `None` is its archetype's, or else not at all.
        pub hearing: Option<Hearing> = None,
        /// The noise that it makes as it walks.
        pub footsteps: Option<Footsteps> = None,
        /// Makes it a cover point. It faces what gives the cover.
        pub cover: Option<CoverHeight> = None,
        /// Makes it something that agents can use.
        pub smart_object: Option<SmartObject> = None,
        /// Makes it spawn others.
        pub spawner: Option<Spawner> = None,
        /// Makes it a tension director.
        pub director: Option<Director> = None,
        /// What Patrol walks. A spawner hands it on to spawns that have none.
        pub route: Vec<Waypoint> = Vec::new(),
        /// The checker gives no warning about it.
        pub quiet: bool = false,
    }
}

impl Entity {
    /// An instance of a prefab.
    pub fn of_prefab(prefab: &str, position: Vec3) -> Self {
        Self { prefab: Some(AssetPath::new(prefab)), position, ..Self::default() }
    }

    /// Whether it has a brain or movement, and so is more than a marker or a fixture.
    pub fn is_agent(&self) -> bool {
        self.brain.is_some() || self.movement.is_some()
    }

    /// Where it starts.
    pub fn pose(&self) -> Pose {
        Pose { position: self.position, yaw: self.yaw.to_radians() }
    }

    pub(crate) fn has_mind(&self) -> bool {
        self.brain.is_some() || self.script.is_some()
    }

    /// The asset that its brain runs.
    pub fn logic(&self) -> Option<&AssetPath> {
        self.brain.as_ref()?.logic.as_ref()
    }

    /// The trees that its slots are used with.
    pub(super) fn slot_trees(&self) -> impl Iterator<Item = &AssetPath> {
        let slots = self.smart_object.iter().flat_map(|object| &object.slots);
        slots.filter_map(|slot| if let Use::Tree(tree) = &slot.action { Some(tree) } else { None })
    }

    pub(super) fn for_each_reference(&mut self, visit: &mut impl FnMut(&mut AssetPath)) {
        let slots = self.smart_object.iter_mut().flat_map(|object| &mut object.slots);
        let trees = slots.filter_map(|slot| if let Use::Tree(tree) = &mut slot.action { Some(tree) } else { None });
        let others = [
            self.prefab.as_mut(),
            self.brain.as_mut().and_then(|brain| brain.logic.as_mut()),
            self.script.as_mut().map(|script| &mut script.file),
            self.spawner.as_mut().and_then(|spawner| spawner.prefab.as_mut()),
        ];
        others.into_iter().flatten().chain(trees).for_each(visit);
    }
}
