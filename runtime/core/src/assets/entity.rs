//! An entity as levels and prefabs define it.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use prowl_base::math::Pose;
use prowl_base::sparse::sparse_struct;
use prowl_nav::NavSettings;

use crate::logic::{AssetPath, Value};
use crate::perception::{Footsteps, Hearing, Sight};
use crate::places::Waypoint;
use crate::places::{CoverHeight, SmartObject, Use};
use crate::spawn::{Director, Spawner};

sparse_struct! {
    /// The settings of an entity's brain.
    #[derive(Clone, Debug, PartialEq)]
    #[doc(alias = "AIController", alias = "BrainSettings")]
    pub struct Controller {
        /// The behavior tree, state machine or archetype to run. Without one, the entity has only a blackboard.
        pub logic: Option<AssetPath> = None,
        /// Seconds between thinks. `None` is the project's interval, and 0 is every tick.
        pub think_interval: Option<f32> = None,
        /// Whether the brain is enabled at the start.
        pub enabled: bool = true,
        /// The initial values of blackboard keys.
        pub blackboard: BTreeMap<String, Value> = BTreeMap::new(),
    }
}

sparse_struct! {
    /// The script that is attached to an entity.
    #[derive(Clone, Debug, PartialEq)]
    #[doc(alias = "ScriptComponent")]
    pub struct ScriptUse {
        /// The `.rhai` file.
        pub file: AssetPath = AssetPath::default(),
        /// Initial values for this entity, which override those that the script gives its fields.
        pub fields: BTreeMap<String, Value> = BTreeMap::new(),
    }
}

sparse_struct! {
    /// The definition of an agent, or of any other object that has a position.
    #[derive(Clone, Debug, PartialEq)]
    #[doc(alias = "Actor", alias = "GameObject", alias = "EntityDefinition")]
    pub struct Entity {
        /// Unique within the level. A spawn that has none is named after its prefab, with a number.
        pub name: String = String::new(),
        /// The prefab to inherit from. Each value that is left at its default comes from the prefab, also inside parts
        /// such as `movement`.
        pub prefab: Option<AssetPath> = None,
        /// The fields that keep their default and do not inherit from the prefab, such as `team`, `sight` or
        /// `movement.speed`.
        pub resets: BTreeSet<String> = BTreeSet::new(),
        /// The position of its feet.
        pub position: Vec3 = Vec3::ZERO,
        /// A radius in meters. The entity starts at a random point within it, which depends on the seed.
        pub scatter: f32 = 0.0,
        /// Degrees about +Y. Zero faces -Z.
        pub yaw: f32 = 0.0,
        /// Other agents see it only if their sight looks for one of these tags.
        pub tags: Vec<String> = Vec::new(),
        /// The number of its team.
        pub team: u32 = 0,
        /// The name of its squad, from the project's settings.
        pub squad: Option<String> = None,
        /// The red, green and blue to draw it in, instead of its team's color.
        pub color: Option<[u8; 3]> = None,
        /// How dangerous it is. Threat scores use this as the weight of its tier.
        pub threat: f32 = 1.0,
        /// Scales how quickly it is noticed by agents that have a notice time. Use less than 1 for sneaking or shadow.
        pub visibility: f32 = 1.0,
        /// Whether the user can control it while playing in the editor.
        pub player: bool = false,
        /// Whether a streamed level loads the tiles around it, as it does around a player.
        pub streaming_source: bool = false,
        /// Its brain.
        pub brain: Option<Controller> = None,
        /// Its script. An entity with a script has a blackboard, even if it has no brain.
        pub script: Option<ScriptUse> = None,
        /// Its nav agent's settings. With `None` it uses its archetype's, and otherwise cannot move.
        pub movement: Option<NavSettings> = None,
        /// Whether it moves through the air or the water, in three dimensions, and not along the navmesh. Without
        /// `movement`, it has the default speed and size.
        #[doc(alias("drone", "swim"))]
        pub flies: bool = false,
        /// Its sight. With `None` it uses its archetype's, and otherwise cannot see.
        pub sight: Option<Sight> = None,
        /// Its hearing. With `None` it uses its archetype's, and otherwise cannot hear.
        pub hearing: Option<Hearing> = None,
        /// The noise that it makes as it walks.
        pub footsteps: Option<Footsteps> = None,
        /// Makes it a cover point. The entity faces the wall or object that gives the cover.
        pub cover: Option<CoverHeight> = None,
        /// Makes it a smart object, which agents can use.
        pub smart_object: Option<SmartObject> = None,
        /// Makes it a spawner.
        pub spawner: Option<Spawner> = None,
        /// Makes it a tension director.
        pub director: Option<Director> = None,
        /// The waypoints that the Patrol node follows. A spawner gives its route to spawns that have none.
        pub route: Vec<Waypoint> = Vec::new(),
        /// The name of one of the level's routes, which it follows in place of its own.
        pub shared_route: Option<String> = None,
        /// Silences the checker's warnings about this entity.
        pub quiet: bool = false,
    }
}

impl Entity {
    /// An instance of a prefab.
    pub fn of_prefab(prefab: &str, position: Vec3) -> Self {
        Self { prefab: Some(AssetPath::new(prefab)), position, ..Self::default() }
    }

    /// Whether it has a brain or movement. Other entities are markers and world objects.
    pub fn is_agent(&self) -> bool {
        self.brain.is_some() || self.movement.is_some() || self.flies
    }

    /// Its starting position and yaw.
    pub fn pose(&self) -> Pose {
        Pose { position: self.position, yaw: self.yaw.to_radians() }
    }

    pub(crate) fn has_blackboard(&self) -> bool {
        self.brain.is_some() || self.script.is_some()
    }

    /// The asset that its brain runs.
    pub fn logic(&self) -> Option<&AssetPath> {
        self.brain.as_ref()?.logic.as_ref()
    }

    /// The trees that agents run to use the slots of its smart object.
    pub(crate) fn slot_trees(&self) -> impl Iterator<Item = &AssetPath> {
        let slots = self.smart_object.iter().flat_map(|object| &object.slots);
        slots.filter_map(|slot| if let Use::Tree(tree) = &slot.action { Some(tree) } else { None })
    }

    pub(crate) fn for_each_reference(&mut self, visit: &mut impl FnMut(&mut AssetPath)) {
        let slots = self.smart_object.iter_mut().flat_map(|object| &mut object.slots);
        let trees = slots.filter_map(|slot| if let Use::Tree(tree) = &mut slot.action { Some(tree) } else { None });
        let others = [
            self.prefab.as_mut(),
            self.brain.as_mut().and_then(|brain| brain.logic.as_mut()),
            self.script.as_mut().map(|script| &mut script.file),
            self.spawner.as_mut().and_then(|spawner| spawner.prefab.as_mut()),
        ];
        let waypoint_trees = self.route.iter_mut().filter_map(|waypoint| waypoint.tree.as_mut());
        others.into_iter().flatten().chain(trees).chain(waypoint_trees).for_each(visit);
    }
}
