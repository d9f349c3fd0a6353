//! One agent's sight and hearing at work.

use glam::Vec3;
use prowl_base::grid::Grid;
use prowl_base::math::{Pose, ground};
use prowl_nav::DEFAULT_SIGHT_LAYER;
use smallvec::SmallVec;

use super::{Agent, Body, EventKind, Tag, View};
use crate::logic::{Blackboard, Clock, EntityId, Key, Sense, Target, Value};
use crate::perception::{Awareness, Hearing, Noise, Sight, USUAL_MEMORY};
use crate::places::{BODY_HEIGHT, EYE_HEIGHT};
use crate::tactics::AlertMemory;

/// Seconds for which a target that was heard, felt or reported still counts as in contact.
const JUST_NOW: f32 = 0.5;

/// So many targets or noises are quicker to try one by one than to sort by where they are.
pub(super) const A_FEW: usize = 24;
/// The side of a square of the grids that more are sorted into, in metres.
pub(super) const SENSE_SQUARE: f32 = 12.0;

static USUAL_LAYERS: std::sync::LazyLock<[String; 1]> = std::sync::LazyLock::new(|| [DEFAULT_SIGHT_LAYER.to_owned()]);

/// One with neither sight nor hearing still learns of targets from damage and from its squad.
#[derive(Clone, Default)]
pub struct Senses {
    pub sight: Option<Sight>,
    pub hearing: Option<Hearing>,
    pub target_tags: Vec<Tag>,
    pub awareness: Awareness,
    pub last_noise: AlertMemory,
    /// The blackboard's revision when its keys last said that nothing is known.
    pub blank_at: Option<u64>,
}

/// The noises of one tick.
pub struct NoiseIndex {
    pub all: Vec<Noise>,
    /// With the longest reach, if they are more than a few.
    grid: Option<(Grid, f32)>,
}

impl NoiseIndex {
    pub fn of(all: Vec<Noise>) -> Self {
        let grid = (all.len() > A_FEW).then(|| {
            let mut grid = Grid::default();
            grid.fill(all.iter().map(|noise| ground(noise.position)).zip(0..), all.len(), SENSE_SQUARE);
            (grid, all.iter().map(|noise| noise.reach).fold(0.0, f32::max))
        });
        Self { all, grid }
    }

    /// Those within a range, and maybe others, in order.
    fn near(&self, position: Vec3, range: f32) -> impl Iterator<Item = &Noise> {
        let mut places = SmallVec::<[u32; A_FEW]>::new();
        match &self.grid {
            Some((grid, reach)) => {
                grid.for_each_within(ground(position), range.min(*reach), |place| places.push(place))
            }
            None => places.extend(0..self.all.len() as u32),
        }
        places.sort_unstable();
        places.into_iter().map(|place| &self.all[place as usize])
    }
}

impl Senses {
    fn looks_for(tags: &[Tag], entity: EntityId, view: &View) -> bool {
        tags.iter().any(|&tag| view.tagged(tag).binary_search(&entity).is_ok())
    }

    /// One check of sight, which stands for `dt` seconds of looking.
    pub fn look(
        &mut self,
        (id, feet): (EntityId, Pose),
        dt: f32,
        view: &View,
        clock: Clock,
        outbox: &mut Vec<EventKind>,
    ) {
        let Self { sight, target_tags, awareness, .. } = self;
        // One that has lost its tag is checked by nobody below, and must not stay visible for ever.
        awareness.overlook(|entity| sight.is_some() && Self::looks_for(target_tags, entity, view));
        let Some(sight) = sight else { return };
        for (place, &tag) in target_tags.iter().enumerate() {
            let is_new = |other: EntityId| other != id && !Self::looks_for(&target_tags[..place], other, view);
            // Those whom it knows of are checked however far they have got.
            let known = awareness.targets().iter().filter(|it| it.visible).map(|it| it.entity);
            let known = known.chain(awareness.suspicions().iter().map(|it| it.entity));
            let mut candidates: SmallVec<[EntityId; 64]> =
                known.filter(|&it| Self::looks_for(&[tag], it, view)).collect();
            view.add_tagged_near(tag, feet.position, sight.range, &mut candidates);
            candidates.sort_unstable();
            candidates.dedup();
            for other in candidates.iter().filter_map(|&other| view.member(other).filter(|_| is_new(other))) {
                let (known, at) = (awareness.of(other.id), other.pose.position);
                let is_clear = |from, to| view.is_clear(from, to, &sight.blocked_by);
                let sees = sight.sees(&feet, at, known.is_some_and(|target| target.visible), is_clear);
                let gain =
                    if sees && known.is_none() { sight.notice_rate(&feet, at, other.visibility) * dt } else { 0.0 };
                let is_noticed = if gain > 0.0 {
                    awareness.glimpse(other.id, at, gain, clock)
                } else if known.is_some() {
                    awareness.observe(other.id, sees.then_some(at), clock)
                } else {
                    awareness.calm(other.id, dt / sight.calm_time);
                    false
                };
                outbox.extend(is_noticed.then_some(EventKind::TargetPerceived(other.id)));
            }
        }
    }

    pub fn listen(
        &mut self,
        (id, feet): (EntityId, Pose),
        noises: &NoiseIndex,
        view: &View,
        clock: Clock,
        outbox: &mut Vec<EventKind>,
    ) {
        self.last_noise.update(1.0 / clock.rate as f32);
        let Some(hearing) = &self.hearing else { return };
        let near = noises.near(feet.position, hearing.range);
        for noise in near.filter(|noise| noise.instigator != Some(id) && hearing.hears(feet.position, noise)) {
            self.last_noise.raise(noise.position, hearing.linger);
            outbox.push(EventKind::NoiseHeard(noise.clone()));
            let maker = noise.instigator.filter(|&maker| Self::looks_for(&self.target_tags, maker, view));
            let noticed =
                maker.filter(|&maker| self.awareness.sense(maker, noise.position, Sense::Hearing, clock.tick));
            outbox.extend(noticed.map(EventKind::TargetPerceived));
        }
    }

    /// Seconds for which it remembers a target.
    pub fn memory(&self) -> f32 {
        self.sight
            .as_ref()
            .map(|sight| sight.memory)
            .or(self.hearing.as_ref().map(|it| it.memory))
            .unwrap_or(USUAL_MEMORY)
    }

    /// Most agents know of nobody for most of the time, and their keys say so already.
    pub fn keep_keys_written(&mut self, blackboard: &mut Blackboard, clock: Clock) {
        let is_blank = self.awareness.targets().is_empty()
            && self.awareness.suspicions().is_empty()
            && self.last_noise.point().is_none();
        if !is_blank || self.blank_at != Some(blackboard.revision()) {
            self.write_keys(blackboard, clock);
            self.blank_at = is_blank.then_some(blackboard.revision());
        }
    }

    pub fn write_keys(&self, blackboard: &mut Blackboard, clock: Clock) {
        self.awareness.write_keys(blackboard, clock);
        if self.hearing.is_some() || blackboard.has(Key::HEARD_NOISE) {
            blackboard.set(Key::HEARD_NOISE, self.last_noise.point().is_some());
            blackboard.put(Key::NOISE_POSITION, self.last_noise.point());
        }
    }
}

/// Whether a target is seen, or has been heard, felt or reported just now or within `dt` seconds.
pub(crate) fn is_in_contact(target: &Target, dt: f32, clock: Clock) -> bool {
    target.visible || (target.sense != Sense::Sight && !clock.has_passed(dt.max(JUST_NOW), target.sensed_at))
}

impl Body {
    /// Whether nothing that blocks its sight lies between two points.
    pub fn is_clear(&self, view: &View, from: Vec3, to: Vec3) -> bool {
        let sight = self.senses.as_ref().and_then(|senses| senses.sight.as_ref());
        view.is_clear(from, to, sight.map_or(&USUAL_LAYERS[..], |sight| &sight.blocked_by))
    }

    /// Whether nothing hides someone whose feet are there, whatever the range and the cone.
    pub fn has_line_of_sight(&self, view: &View, feet: Vec3) -> bool {
        let sight = self.senses.as_ref().and_then(|senses| senses.sight.as_ref());
        let (eye, target) = sight.map_or((EYE_HEIGHT, BODY_HEIGHT), |sight| (sight.eye_height, sight.target_height));
        self.is_clear(view, self.feet().position + Vec3::Y * eye, feet + Vec3::Y * target)
    }

    /// Where a value points, as far as it knows: a target that is out of sight is where it was last sensed.
    pub fn known_position(&self, view: &View, value: &Value) -> Option<Vec3> {
        let hidden = self.targets().iter().find(|target| !target.visible && *value == Value::Entity(target.entity));
        hidden.map(|target| target.position).or_else(|| view.position_of(value))
    }
}

impl Agent<'_> {
    /// Those whom it senses or remembers, in the order of their ids.
    pub fn targets(&self) -> &[Target] {
        self.body.targets()
    }

    /// Whether nothing hides someone whose feet are there right now, whatever the range and the cone of its sight.
    pub fn has_line_of_sight(&self, feet: Vec3) -> bool {
        self.body.has_line_of_sight(self.view, feet)
    }

    /// Makes a noise where it stands, which is heard in the next tick.
    pub fn make_noise(&mut self, reach: f32, kind: Option<&str>) {
        self.body.make_noise(self.pose().position, reach, kind.map(Into::into));
    }

    /// Hurts an entity in the next tick.
    pub fn deal_damage(&mut self, victim: EntityId, amount: f32) {
        self.body.commands.push(super::Command::Damage(victim, amount));
    }
}
