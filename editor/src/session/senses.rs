//! Works out, away from the frame, what the agents of a stopped level see, and where a noise carries.

use glam::Vec3;
use prowl_base::math::Pose;
use prowl_core::draw::{Ink, Shape, draw_carry, draw_sight};
use prowl_core::perception::{Hearing, Noise, Sight};
use prowl_core::places::Door;
use prowl_core::sim::Stage;
use prowl_core::sim::doors::Doors;
use prowl_core::sim::senses::{CROUCHED_HEIGHT_SCALE, Surroundings};
use prowl_debug::{MAX_STEALTH_CONES, is_stealth_level};
use prowl_nav::Geometry;

use super::Session;
use crate::workers::background::Waker;
use crate::workers::derived::{ByAddress, Derived};

type Shapes = Vec<(Shape, Ink)>;

/// What changes what blocks sight and sound.
#[derive(PartialEq)]
struct Blockers {
    revision: u64,
    geometry: Option<ByAddress<Geometry>>,
    navmesh_revisions: Vec<u64>,
    open_doors: Vec<bool>,
}

pub struct SensePreview {
    /// The position and the reach of the noise that the user is about to make.
    pub aimed_noise: Option<(Vec3, f32)>,
    /// With the selected entity.
    cones: Derived<(Blockers, Option<usize>), Shapes>,
    carry: Derived<Option<(Blockers, Noise, Option<usize>)>, Shapes>,
}

impl SensePreview {
    pub(super) fn new(wake: &Waker) -> Self {
        Self { aimed_noise: None, cones: Derived::new(wake.clone()), carry: Derived::new(wake.clone()) }
    }

    /// The view cones of the stopped level.
    pub fn cones(&self) -> &[(Shape, Ink)] {
        &self.cones.result
    }

    /// The floor on which the aimed noise, the run's latest noise or the selected entity's footsteps are heard.
    pub fn carry(&self) -> &[(Shape, Ink)] {
        &self.carry.result
    }
}

impl Session {
    pub(super) fn update_sense_preview(&mut self, block: bool) {
        if self.play.is_none() {
            self.update_cones();
        }
        self.update_carry();
        self.open_level.senses.cones.poll(block);
        self.open_level.senses.carry.poll(block);
    }

    fn shown_stage(&self) -> Option<&Stage> {
        let staged = &self.open_level.baker.staged;
        self.play.as_ref().map(|play| &play.frame.stage).or(staged.ready.as_deref()).or(staged.stage.as_ref())
    }

    fn blockers(&self) -> Blockers {
        let open_doors = self.navigation().shown_doors().iter().map(|door| door.is_open()).collect();
        let stage = self.shown_stage();
        Blockers {
            revision: self.docs.revision(),
            geometry: stage.map(|stage| ByAddress(stage.geometry().clone())),
            navmesh_revisions: stage.into_iter().flat_map(Stage::revisions).map(|(_, revision)| revision).collect(),
            open_doors,
        }
    }

    /// A job that draws with the stage and the doors as they now stand.
    fn drawing(
        &self,
        draw: impl FnOnce(Surroundings, &mut Shapes) + Send + 'static,
    ) -> Box<dyn FnOnce() -> Shapes + Send> {
        let is_playing = self.play.is_some();
        let stage = self.shown_stage().zip(self.level());
        let stage =
            stage.map(|(stage, (_, level))| if is_playing { stage.clone() } else { stage.with_obstacles_of(level) });
        let doors = Vec::from_iter(
            self.navigation().shown_doors().iter().map(|it| Door { open: it.is_open(), ..it.door.clone() }),
        );
        Box::new(move || {
            let mut shapes = Vec::new();
            if let Some(stage) = &stage {
                draw(Surroundings { stage, doors: &Doors::new(&doors) }, &mut shapes);
            }
            shapes
        })
    }

    fn update_cones(&mut self) {
        let selected = self.selection.entity();
        let key = (self.blockers(), selected);
        if !self.open_level.senses.cones.is_outdated(&key) {
            return;
        }
        let with_sight = self.resolved_entities().enumerate();
        let with_sight =
            with_sight.filter_map(|(index, it)| Some((Some(index) == selected, it.pose(), it.sight.clone()?)));
        let mut viewers: Vec<(bool, Pose, Sight)> = with_sight.collect();
        if viewers.len() > MAX_STEALTH_CONES || !self.level().is_some_and(|(_, level)| is_stealth_level(level)) {
            viewers.retain(|(is_selected, ..)| *is_selected);
        }
        let job = self.drawing(move |surroundings, shapes| {
            for (is_selected, pose, sight) in viewers {
                draw_sight(pose, &sight, 1.0, surroundings, Ink::Sight, shapes);
                if is_selected {
                    let zones = surroundings.visible_floor(&sight, pose, CROUCHED_HEIGHT_SCALE);
                    shapes.extend(zones.into_iter().map(|zone| (Shape::Line(zone.outline), Ink::Sight)));
                }
            }
        });
        self.open_level.senses.cones.start(key, job);
    }

    fn update_carry(&mut self) {
        let selected = self.selection.entity();
        let entity = selected
            .and_then(|index| self.entities().get(index))
            .map(|it| self.docs.assets().resolve_with_archetype(it));
        let plain = |(position, reach)| Noise { position, reach, instigator: None, kind: None };
        let noise = self.open_level.senses.aimed_noise.map(plain).or_else(|| match &self.play {
            Some(play) => play.frame.loud_noise.clone(),
            None => entity.as_ref().and_then(|it| Some(plain((it.position, it.footsteps?.reach)))),
        });
        let noise = noise.filter(|noise| noise.position.is_finite() && (0.0..=1e6).contains(&noise.reach));
        let key = noise.clone().map(|noise| (self.blockers(), noise, selected));
        if !self.open_level.senses.carry.is_outdated(&key) {
            return;
        }
        let usual = Hearing::default();
        let through_walls = entity.as_ref().and_then(|it| it.hearing.as_ref()).unwrap_or(&usual).through_walls;
        let job = self.drawing(move |surroundings, shapes| {
            if let Some(noise) = noise {
                draw_carry(&noise, &Hearing { range: noise.reach, through_walls, ..usual }, surroundings, shapes);
            }
        });
        self.open_level.senses.carry.start(key, job);
    }
}
