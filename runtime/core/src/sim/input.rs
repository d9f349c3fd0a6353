//! Inputs: the only way to change a world from outside an entity.

use glam::Vec3;
use prowl_base::math::Pose;
use prowl_nav::{Filter, Link, Mover, TilePosition, Volume};
use serde::{Deserialize, Serialize};

use super::{AddedGeometry, RequestId, Stage, TakenAgent};
use crate::assets::{AreaVolume, Assets, Entity};
use crate::logic::{AssetPath, Compiler, EntityId, Value};
use crate::perception::{Hearing, Noise, Sight, check_body, check_filter};
use crate::places::DoorOrder;
use crate::spawn::{LevelOfDetail, SpawnerOrder};

/// A change to a world. The game sends one with [`World::send`](crate::World::send), and a node with
/// [`Agent::send`](super::Agent::send).
///
/// An input that names something that does not exist, or gives a declared key a value of the wrong type, changes nothing
/// and raises an [`EventKind::Warning`](super::EventKind::Warning). An input for an entity that has left the world is
/// ignored, with no warning.
// Saved games and recordings store the variants by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "Command")]
pub enum Input {
    /// Adds an entity. Its id comes with an [`EventKind::Spawned`](crate::EventKind::Spawned). To get the id at once, use
    /// [`World::spawn`](crate::World::spawn).
    Spawn(Box<Entity>),
    /// Removes an entity.
    #[doc(alias = "Destroy")]
    Despawn(EntityId),
    /// Sets an entity's position and yaw. Send it for the entities that the game moves itself.
    #[doc(alias = "Teleport", alias = "SetTransform", alias = "SetPosition")]
    Place(EntityId, Pose),
    /// Gives a move order to an entity's nav agent.
    #[doc(alias = "MoveTo")]
    Order(EntityId, NavOrder),
    /// Multiplies the speed of an entity's current move order by a factor.
    SetPace(EntityId, f32),
    /// Sets who moves an entity. If the game does, it reads the desired velocity, and sends [`Input::Place`].
    SetMover(EntityId, Mover),
    /// With `true`, holds an entity on the off-mesh link that it is crossing, or on the next one, until the same input
    /// with `false`. Use it for a lift. The game may move a held entity with [`Input::Place`].
    #[doc(alias = "elevator", alias = "lift")]
    HoldOnLink(EntityId, bool),
    /// Moves an entity along the navmesh at this velocity, until the next move order. Zero ends that.
    #[doc(alias = "SetVelocity")]
    Drive(EntityId, Vec3),
    /// Writes one of an entity's blackboard keys. `None` unsets the key.
    SetKey(EntityId, String, Option<Value>),
    /// Fires a state machine event on an entity.
    FireEvent(EntityId, String),
    /// Turns an entity's brain on or off. Turning it off aborts what it is doing.
    EnableBrain(EntityId, bool),
    /// Aborts what an entity's brain is doing, so that it starts again. It keeps its blackboard and its cooldowns.
    RestartBrain(EntityId),
    /// Aborts what an entity's brain is doing, and gives it another tree, state machine or archetype, or none.
    SetLogic(EntityId, Option<AssetPath>),
    /// Makes an entity change to the state with this name in its next think.
    ForceState(EntityId, String),
    /// Makes an entity run the utility behavior with this name until it ends. `None` lets the entity choose again.
    ForceBehavior(EntityId, Option<String>),
    /// Sends a message to an entity's script. The script sees the entity itself as the sender.
    Message(EntityId, String, Option<Value>),
    /// Makes a noise. A noise from the game is heard in the same tick.
    MakeNoise(Noise),
    /// Damages an entity. Damage from the game lands in the same tick.
    Damage {
        /// The entity that takes the damage.
        victim: EntityId,
        /// The victim becomes aware of the attacker at once. In an input from a node, `None` means the node's agent,
        /// and [`EntityId::NONE`] means nobody.
        attacker: Option<EntityId>,
        /// It is added to the victim's aggro toward the attacker, and subtracted from the project's damage key.
        amount: f32,
    },
    /// Sets how quickly agents with a notice time notice an entity. The default is 1, and at 0 they never notice it.
    SetVisibility(EntityId, f32),
    /// Gives an order to a spawner.
    OrderSpawner(EntityId, SpawnerOrder),
    /// Sets the threat, from 0 to 1, of a tension director that watches no entity.
    SetThreat(EntityId, f32),
    /// Resets a tension director to its Rest phase.
    ResetTension(EntityId),
    /// Pauses or resumes every brain. Nothing is aborted.
    #[doc(alias = "Pause")]
    FreezeBrains(bool),
    /// Replaces the level's settings for level of detail.
    #[doc(alias = "LOD")]
    SetLevelOfDetail(LevelOfDetail),
    /// Sets the entity or the position that level of detail is measured from. With `None` it is the first player.
    SetViewer(Option<Value>),
    /// Sets whether the game answers requests. If it does not, a request takes the stand-in time of its node.
    ExpectAnswers(bool),
    /// Reports that an entity's request has finished, and whether it succeeded.
    Answer(EntityId, RequestId, bool),
    /// Adds or moves the obstacle with this name. `None` removes it.
    SetObstacle(String, Option<Volume>),
    /// Turns the obstacle with this name on or off, such as to close or open a door.
    EnableObstacle(String, bool),
    /// Turns the off-mesh links with this name on or off.
    EnableLink(String, bool),
    /// Gives an area type to the floor in a volume, with no bake, or moves the area with this name. `None` removes it.
    /// An empty area type makes the floor plain.
    SetArea(String, Option<AreaVolume>),
    /// Adds an off-mesh link, with no bake. It replaces every link with its name, so this also moves or changes a link.
    SetLink(Box<Link>),
    /// Removes the off-mesh links with this name.
    RemoveLink(String),
    /// Sets the maximum number of path searches per tick. 0 means no limit.
    SetPathBudget(u32),
    /// Replaces the geometry and the navmeshes, such as after a bake at run time. Obstacles and links stay on or off,
    /// and geometry that inputs have added stays too.
    SetStage(Stage),
    /// Hot reloads the project's assets. Agents keep their blackboards, timers and cooldowns. They abort only the nodes
    /// that were removed, moved or changed in kind. If the level or any running logic has errors, the world keeps its old
    /// assets.
    Reload(Assets),
    /// Spawns instances of a prefab on the navmesh around a point.
    SpawnBatch(SpawnBatch),
    /// Adds triangles to the level. They replace the triangles of an earlier `Bake`. Their tiles all arrive in the next
    /// tick, so that step waits for them. Prefer [`Input::SetGeometry`].
    Bake {
        /// The corners of the triangles.
        vertices: Vec<Vec3>,
        /// Three indices into `vertices` for each triangle.
        triangles: Vec<[u32; 3]>,
    },
    /// Adds or replaces the geometry with this name. `None` removes it. The name can be that of one of the level's own
    /// pieces.
    ///
    /// Sight follows at once. The tiles that it touches are baked again in the background, and arrive over the next ticks.
    #[doc(alias("AddGeometry", "RemoveGeometry", "Rebake"))]
    SetGeometry(String, Option<AddedGeometry>),
    /// Sets whether a streamed level loads the tiles around an entity.
    #[doc(alias("NavigationInvoker", "SetAnchor"))]
    SetStreamingSource(EntityId, bool),
    /// Opens, shuts, locks or unlocks the door with this name. It needs no key.
    OrderDoor(String, DoorOrder),
    /// Makes an entity open the nearest door within its reach, or shut it if it is open, as a player's key does. A locked
    /// door needs its key.
    UseDoor(EntityId),
    /// Makes an entity crouch or stand up. A crouching entity is lower, and so is its own eye.
    #[doc(alias = "Sneak")]
    Crouch(EntityId, bool),
    /// Switches an entity to the level's route with this name. With `None` it goes back to the route that it was given.
    SetRoute(EntityId, Option<String>),
    /// Sets the sight layers of the obstacle with this name. With none it is glass.
    SetObstacleLayers(String, Vec<String>),
    /// Puts an entity in another team.
    ///
    /// This change and those below last through a reload and a saved game, until that very setting is edited.
    #[doc(alias = "faction")]
    SetTeam(EntityId, u32),
    /// Replaces an entity's tags.
    SetTags(EntityId, Vec<String>),
    /// Gives an entity a tag, unless it has it.
    AddTag(EntityId, String),
    /// Takes a tag away from an entity, if it has it.
    RemoveTag(EntityId, String),
    /// Sets an entity's top speed, from 0 to 1000 meters per second.
    SetSpeed(EntityId, f32),
    /// Sets how near to its goal an entity has arrived, from 0 to 1000 meters.
    SetStoppingDistance(EntityId, f32),
    /// Replaces an entity's own filter. The level's filter still applies where this one has no rule.
    SetFilter(EntityId, Filter),
    /// Replaces an entity's sight, and turns it on. `None` removes it.
    SetSight(EntityId, Option<Box<Sight>>),
    /// Replaces an entity's hearing, and turns it on. `None` removes it.
    SetHearing(EntityId, Option<Box<Hearing>>),
    /// Copies the settings with these names, such as `range`, to an entity's sight. An entity that has no sight gets the
    /// defaults for the rest. Sight that is turned off stays off.
    ChangeSight(EntityId, Box<Sight>, Vec<String>),
    /// Works like [`Input::ChangeSight`], for hearing.
    ChangeHearing(EntityId, Box<Hearing>, Vec<String>),
    /// Turns an entity's sight off, or on again with the settings that it had. When its last sense is turned off, an
    /// entity forgets its targets at once, and its squad tells it of none.
    #[doc(alias = "blind")]
    EnableSight(EntityId, bool),
    /// Works like [`Input::EnableSight`], for hearing.
    #[doc(alias = "deaf")]
    EnableHearing(EntityId, bool),
    /// Sets the seconds between an entity's thinks, up to 1000. 0 is every tick.
    SetThinkInterval(EntityId, f32),
    /// Adds an agent that was taken from another world, with its feet at this pose. To get its id at once, use
    /// [`World::put_agent`](crate::World::put_agent).
    PutAgent(Box<TakenAgent>, Pose),
    /// Makes an entity look at another entity or a position. With `None` it looks ahead.
    #[doc(alias = "LookAt")]
    SetFocus(EntityId, Option<Value>),
    /// Gives an entity a point to investigate, which it remembers for this many seconds.
    RaiseAlert(EntityId, Vec3, f32),
    /// Makes an entity forget its point to investigate.
    ClearAlert(EntityId),
    /// Puts a tile that is on its way into its navmesh. The world sends this to itself, so that a recording has the tick
    /// of each arrival. If a game sends it, the step waits for the tile. It does nothing for a tile that is not on its way.
    TileArrived {
        /// The navmesh's profile, or `None` for the main navmesh.
        profile: Option<String>,
        /// Which tile it is.
        position: TilePosition,
    },
}

/// Instances of a prefab to spawn around a point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SpawnBatch {
    /// The prefab's path.
    pub prefab: AssetPath,
    /// How many instances to spawn, up to 10,000.
    pub count: u32,
    /// The point to spawn around.
    pub center: Vec3,
    /// How far from `center` an instance may appear, in meters.
    pub radius: f32,
    /// The team of the instances. With `None` it is the prefab's team.
    pub team: Option<u32>,
}

impl SpawnBatch {
    /// One instance, at a point.
    pub fn new(prefab: AssetPath, center: Vec3) -> Self {
        Self { prefab, count: 1, center, radius: 0.0, team: None }
    }
}

/// A move order for a nav agent. Each order replaces the previous one. Distances are in meters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum NavOrder {
    /// Walk to a point.
    #[doc(alias = "SetDestination")]
    GoTo(Vec3),
    /// Stay within a distance of an entity.
    Follow(EntityId, f32),
    /// Walk to random points around the current position.
    Wander {
        /// How far the points may be from that position.
        radius: f32,
        /// The average number of seconds to wait at each point.
        pause: f32,
    },
    /// Get this far from an entity.
    Flee(EntityId, f32),
    /// Get this far from a point.
    FleePoint(Vec3, f32),
    /// Stand still.
    Stop,
    /// Teleport to the navmesh near a point.
    Warp(Vec3),
    /// Walk to within a distance of a point.
    GoNear(Vec3, f32),
    /// Walk to within a distance of an entity, even if it moves, and then stop.
    GoToEntity(EntityId, f32),
}

impl NavOrder {
    fn is_finite(&self) -> bool {
        match *self {
            Self::GoTo(point) | Self::Warp(point) => point.length_squared().is_finite(),
            Self::GoToEntity(_, distance) | Self::Follow(_, distance) | Self::Flee(_, distance) => distance.is_finite(),
            Self::Wander { radius, pause } => (radius + pause).is_finite(),
            Self::GoNear(point, distance) | Self::FleePoint(point, distance) => {
                (point.length_squared() + distance).is_finite()
            }
            Self::Stop => true,
        }
    }
}

/// Why an input was rejected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InputError {
    /// The input holds NaN or infinity.
    #[error("The input holds a number that is not finite.")]
    NotFinite,
    /// The input holds a reach, an amount, a distance or a time that is below 0.
    #[error("The input holds a negative number where none makes sense.")]
    Negative,
    /// The input's tick has already run.
    #[error("The input is for a tick that has already run.")]
    InThePast,
    /// The obstacle has no size, or is too far away.
    #[error("An obstacle needs a size above 0, and numbers within ten million.")]
    #[doc(alias = "InvalidObstacle")]
    UnsoundObstacle,
    /// The area has no size, or is too far away.
    #[error("An area needs a size above 0, and numbers within ten million.")]
    InvalidArea,
    /// The link has no name, or has a number that makes no sense.
    #[error("A link needs a name, finite ends, a cost of 0 or more, and a capacity of 1 or more if it has one.")]
    InvalidLink,
    /// The entity to spawn is not valid, or the world is full.
    #[error("{0}")]
    CannotSpawn(String),
    /// The world has nothing with the name that a handle stands for.
    #[error("The handle names nothing in this world. Its name may have been removed, or be from another project.")]
    UnknownHandle,
    /// The geometry has a vertex that is not finite or is too far away, or has areas or links.
    #[error("Added geometry needs numbers within ten million, and can have only meshes, colliders and heightmaps.")]
    InvalidGeometry,
    /// A setting for an entity is out of its range, or a tag is empty.
    #[error("{0}")]
    InvalidSetting(String),
}

/// Gives the first problem that the checker would report for the same settings in a level.
fn require_settings(check: impl FnOnce(&mut Compiler)) -> Result<(), InputError> {
    let mut compiler = Compiler::default();
    check(&mut compiler);
    compiler.problems.into_iter().next().map_or(Ok(()), |problem| Err(InputError::InvalidSetting(problem.message)))
}

fn require_up_to_1000(name: &'static str, number: f32) -> Result<(), InputError> {
    require_sizes(&[number])?;
    if number <= 1000.0 { Ok(()) } else { require_settings(|compiler| compiler.require(name, number, 0.0..=1000.0)) }
}

fn require_tags(tags: &[String]) -> Result<(), InputError> {
    if tags.iter().any(String::is_empty) {
        return Err(InputError::InvalidSetting("A tag is empty. Give it a name.".to_owned()));
    }
    Ok(())
}

fn require(condition: bool, error: InputError) -> Result<(), InputError> {
    if condition { Ok(()) } else { Err(error) }
}

fn require_finite(is_finite: bool) -> Result<(), InputError> {
    require(is_finite, InputError::NotFinite)
}

/// For distances, times and amounts.
fn require_sizes(numbers: &[f32]) -> Result<(), InputError> {
    require(!numbers.iter().any(|number| *number < 0.0), InputError::Negative)?;
    require_finite(numbers.iter().all(|number| number.is_finite()))
}

impl Input {
    /// The part of the check that needs no world.
    pub(crate) fn check_numbers(&self) -> Result<(), InputError> {
        match self {
            Self::Place(_, pose) => require_finite(pose.position.is_finite() && pose.yaw.is_finite()),
            Self::Order(_, order) => require_finite(order.is_finite()),
            Self::SetObstacle(_, Some(volume)) => require(volume.is_valid(), InputError::UnsoundObstacle),
            Self::SetArea(_, Some(area)) => require(area.volume.is_valid(), InputError::InvalidArea),
            Self::SetLink(link) => require(link.is_valid() && !link.name.is_empty(), InputError::InvalidLink),
            Self::RemoveLink(name) => require(!name.is_empty(), InputError::InvalidLink),
            Self::Drive(_, velocity) => require_finite(velocity.length_squared().is_finite()),
            Self::MakeNoise(noise) => {
                require_sizes(&[noise.reach])?;
                require_finite((noise.position.length_squared() + noise.reach).is_finite())
            }
            &Self::Damage { amount: number, .. }
            | &Self::SetPace(_, number)
            | &Self::SetVisibility(_, number)
            | &Self::SetThreat(_, number) => require_sizes(&[number]),
            &Self::RaiseAlert(_, point, seconds) => require_sizes(&[point.length_squared(), seconds]),
            Self::PutAgent(agent, pose) => {
                require_finite((pose.position.length_squared() + pose.yaw).is_finite())?;
                require_finite(agent.keys.values().all(Value::is_finite))?;
                require_sizes(agent.visibility.as_slice())?;
                let own = &agent.settings;
                require_settings(|compiler| {
                    check_body(own.movement.as_ref(), own.sight.as_deref(), own.hearing.as_ref(), compiler);
                })
            }
            Self::SetTags(_, tags) => require_tags(tags),
            Self::AddTag(_, tag) => require_tags(std::slice::from_ref(tag)),
            &Self::SetSpeed(_, speed) => require_up_to_1000("speed", speed),
            &Self::SetStoppingDistance(_, distance) => require_up_to_1000("stopping_distance", distance),
            &Self::SetThinkInterval(_, seconds) => require_up_to_1000("think_interval", seconds),
            Self::SetFilter(_, filter) => require_settings(|compiler| check_filter(filter, compiler)),
            Self::SetSight(_, Some(sight)) | Self::ChangeSight(_, sight, _) => {
                require_settings(|compiler| check_body(None, Some(sight), None, compiler))
            }
            Self::SetHearing(_, Some(hearing)) | Self::ChangeHearing(_, hearing, _) => {
                require_settings(|compiler| check_body(None, None, Some(hearing), compiler))
            }
            Self::SetLevelOfDetail(detail) => require_sizes(&detail.numbers()),
            Self::SetKey(_, _, value)
            | Self::Message(_, _, value)
            | Self::SetFocus(_, value)
            | Self::SetViewer(value) => require_finite(value.as_ref().is_none_or(Value::is_finite)),
            Self::Spawn(entity) => {
                let keys = entity.brain.iter().flat_map(|brain| brain.blackboard.values());
                let fields = entity.script.iter().flat_map(|script| script.fields.values());
                require_finite(keys.chain(fields).all(Value::is_finite))
            }
            Self::SpawnBatch(batch) => require_sizes(&[batch.radius, batch.center.length_squared()]),
            Self::SetGeometry(_, Some(added)) => {
                require(added.geometry().is_finite() && added.geometry().has_only_pieces(), InputError::InvalidGeometry)
            }
            Self::Bake { vertices, .. } => require_finite(vertices.iter().all(|vertex| vertex.is_finite())),
            _ => Ok(()),
        }
    }

    /// The entity that the input changes.
    pub(crate) fn entity(&self) -> Option<EntityId> {
        match *self {
            Self::Despawn(id)
            | Self::Place(id, _)
            | Self::Order(id, _)
            | Self::SetPace(id, _)
            | Self::SetMover(id, _)
            | Self::HoldOnLink(id, _)
            | Self::Drive(id, _)
            | Self::SetKey(id, ..)
            | Self::FireEvent(id, _)
            | Self::EnableBrain(id, _)
            | Self::RestartBrain(id)
            | Self::SetLogic(id, _)
            | Self::ForceState(id, _)
            | Self::ForceBehavior(id, _)
            | Self::Message(id, ..)
            | Self::Damage { victim: id, .. }
            | Self::SetVisibility(id, _)
            | Self::OrderSpawner(id, _)
            | Self::SetThreat(id, _)
            | Self::ResetTension(id)
            | Self::SetFocus(id, _)
            | Self::RaiseAlert(id, ..)
            | Self::ClearAlert(id)
            | Self::SetTeam(id, ..)
            | Self::SetTags(id, ..)
            | Self::AddTag(id, ..)
            | Self::RemoveTag(id, ..)
            | Self::SetSpeed(id, ..)
            | Self::SetStoppingDistance(id, ..)
            | Self::SetFilter(id, ..)
            | Self::SetSight(id, ..)
            | Self::SetHearing(id, ..)
            | Self::ChangeSight(id, ..)
            | Self::ChangeHearing(id, ..)
            | Self::EnableSight(id, ..)
            | Self::EnableHearing(id, ..)
            | Self::SetThinkInterval(id, ..)
            | Self::SetStreamingSource(id, _)
            | Self::UseDoor(id)
            | Self::Crouch(id, _)
            | Self::SetRoute(id, _)
            | Self::Answer(id, ..) => Some(id),
            Self::Spawn(_)
            | Self::PutAgent(..)
            | Self::MakeNoise(_)
            | Self::FreezeBrains(_)
            | Self::SetLevelOfDetail(_)
            | Self::SetViewer(_)
            | Self::ExpectAnswers(_)
            | Self::SetObstacle(..)
            | Self::EnableObstacle(..)
            | Self::EnableLink(..)
            | Self::SetArea(..)
            | Self::SetLink(_)
            | Self::RemoveLink(_)
            | Self::SetPathBudget(_)
            | Self::SetStage(_)
            | Self::Reload(_)
            | Self::SpawnBatch(_)
            | Self::SetGeometry(..)
            | Self::OrderDoor(..)
            | Self::SetObstacleLayers(..)
            | Self::TileArrived { .. }
            | Self::Bake { .. } => None,
        }
    }
}
