//! The audit of near misses, on small levels that are turned and shifted at random against the voxel grid.

use glam::Quat;
use prowl_nav::{
    BakeError, BakeProgress, BakeSettings, Barrier, Collider, Filter, Geometry, Link, NavMesh, NearMiss, NearMissKind,
    Random, Traits, Transform, Vec3,
};

use crate::levels::{add, at};

const SEEDS: u64 = 8;

/// A level in a random pose. All its methods take points before the pose is applied.
struct Yard {
    level: Geometry,
    settings: BakeSettings,
    random: Random,
    yaw: f32,
    offset: Vec3,
}

impl Yard {
    fn empty(seed: u64) -> Self {
        let mut random = Random::new(seed, 7);
        let yaw = if seed == 0 { 0.0 } else { random.between(0.0, 360.0) };
        let offset = at(random.between(-20.0, 20.0), random.between(-2.0, 2.0), random.between(-20.0, 20.0));
        Self { level: Geometry::default(), settings: BakeSettings::default(), random, yaw, offset }
    }

    /// A floor from x = -10 to 8, and from z = -8 to 8.
    fn new(seed: u64) -> Self {
        let mut yard = Self::empty(seed);
        yard.block([-10.0, 8.0], [-1.0, 0.0], [-8.0, 8.0]);
        yard
    }

    fn point(&self, local: Vec3) -> Vec3 {
        Quat::from_rotation_y(self.yaw.to_radians()) * local + self.offset
    }

    fn block(&mut self, x: [f32; 2], y: [f32; 2], z: [f32; 2]) {
        let [min, max] = [0, 1].map(|end| at(x[end], y[end], z[end]));
        let transform = Transform { rotation: at(0.0, self.yaw, 0.0), ..Transform::at(self.point(min.midpoint(max))) };
        self.level.add_box("block", max - min, &transform);
    }

    /// A wall across the floor from `x`, with doors that are each given by their center and their width.
    fn wall(&mut self, x: f32, thickness: f32, doors: &[(f32, f32)]) {
        let mut from = -8.0;
        for &(center, width) in doors {
            self.block([x, x + thickness], [0.0, 3.0], [from, center - width / 2.0]);
            from = center + width / 2.0;
        }
        self.block([x, x + thickness], [0.0, 3.0], [from, 8.0]);
        self.block([x, x + thickness], [2.5, 3.0], [-8.0, 8.0]);
    }

    fn bake(&self) -> NavMesh {
        NavMesh::bake(&self.level, &self.settings).unwrap()
    }

    /// Also checks that each near miss is open in a bake with its value.
    fn audit(&self) -> Vec<NearMiss> {
        let mesh = self.bake();
        let misses = mesh.near_misses(&self.level, &self.settings).unwrap();
        for miss in &misses {
            let walk = |mesh: &NavMesh| mesh.query(&Filter::default()).path_length(miss.ends[0], miss.ends[1]).unwrap();
            let opened = NavMesh::bake(&self.level, &miss.opened_in(&self.settings)).unwrap();
            let after = walk(&opened).unwrap_or_else(|| panic!("still closed: {miss}"));
            match (walk(&mesh), miss.detour) {
                (Some(before), Some(detour)) => assert!((before - after - detour).abs() < 1.0, "{miss}"),
                (before, detour) => assert_eq!((before, detour), (None, None), "{miss}"),
            }
        }
        misses
    }

    #[track_caller]
    fn only_miss(&self, kind: NearMissKind, size: f32) -> NearMiss {
        let misses = self.audit();
        assert!(misses.len() == 1 && misses[0].kind == kind, "yaw {}, size {size}: {misses:#?}", self.yaw);
        assert!((misses[0].size - size).abs() < 0.03, "yaw {}, size {size}: {}", self.yaw, misses[0]);
        misses[0]
    }

    /// The point before the pose is applied.
    fn local(&self, point: Vec3) -> Vec3 {
        Quat::from_rotation_y(-self.yaw.to_radians()) * (point - self.offset)
    }

    fn barrier_before(&self, point: Vec3) -> Option<Barrier> {
        let mesh = self.bake();
        let main = mesh.main_floor(&[]).unwrap();
        mesh.cut_off(&self.level, &self.settings, &self.audit(), main, self.point(point)).map(|found| found.barrier)
    }

    fn link(&mut self, start: Vec3, end: Vec3, two_way: bool) {
        self.level.add_link(Link { start: self.point(start), end: self.point(end), two_way, ..Link::default() });
    }
}

fn yards() -> impl Iterator<Item = Yard> {
    (0..SEEDS).map(Yard::new)
}

#[test]
fn a_narrow_door_or_corridor_is_listed_once_with_its_width_and_its_place() {
    for (mut yard, thickness) in (0..2 * SEEDS).map(Yard::new).zip([0.05, 0.2, 0.5, 5.0].into_iter().cycle()) {
        let width = yard.random.between(0.6, 0.7);
        let center = yard.random.between(-6.0, 6.0);
        yard.wall(0.0, thickness, &[(center, width)]);
        let miss = yard.only_miss(NearMissKind::NarrowGap, width);
        let place = yard.local(miss.position);
        assert!(place.distance(at(place.x.clamp(0.0, thickness), 0.0, center)) < 0.15, "{place}");
        let behind = (8.0 - thickness - 0.8) * 15.2;
        assert!((miss.cut_off_area.unwrap() - behind).abs() < 6.0, "{miss}");
        assert!(miss.value >= (width - 0.1) / 2.0 - 0.05, "{miss}");
    }
}

#[test]
fn the_audit_scales_with_the_agent() {
    for (mut yard, radius) in yards().zip([0.2, 0.6, 0.8, 0.3]) {
        yard.settings.agent_radius = radius;
        yard.wall(0.0, 0.2, &[(1.0, 1.6 * radius)]);
        yard.only_miss(NearMissKind::NarrowGap, 1.6 * radius);
    }
}

#[test]
fn a_narrow_walkway_is_measured_between_its_ledges() {
    for mut yard in yards() {
        let width = yard.random.between(0.62, 0.7);
        yard.block([8.0, 13.0], [-0.3, 0.0], [0.0, width]);
        yard.block([13.0, 19.0], [-1.0, 0.0], [-3.0, 3.0]);
        yard.only_miss(NearMissKind::NarrowGap, width);
    }
}

#[test]
fn a_narrow_door_is_listed_if_the_way_around_is_long() {
    for mut yard in yards() {
        yard.wall(0.0, 0.2, &[(-5.0, 0.68), (6.0, 1.6)]);
        let miss = yard.only_miss(NearMissKind::NarrowGap, 0.68);
        assert!((18.0..24.0).contains(&miss.detour.unwrap()), "{miss}");
    }
}

#[test]
fn a_level_that_works_has_no_near_misses() {
    for mut yard in yards() {
        // A narrow gap beside a wide door, a dead end, a crate near a wall, low crates, and a roof.
        yard.wall(0.0, 0.2, &[(-2.0, 0.68), (0.0, 1.6)]);
        yard.block([0.2, 4.0], [0.0, 3.0], [4.0, 4.2]);
        yard.block([0.2, 4.0], [0.0, 3.0], [4.85, 5.05]);
        yard.block([-2.0, -0.65], [0.0, 1.2], [-6.0, -5.0]);
        yard.block([-8.0, -5.5], [0.0, 0.6], [-6.0, -3.5]);
        yard.block([3.0, 4.0], [0.0, 0.7], [-6.0, -5.0]);
        yard.block([-8.0, -3.0], [0.0, 1.5], [1.0, 6.0]);
        assert_eq!(yard.audit(), []);
    }
}

#[test]
fn a_high_step_is_listed_once_however_long_it_is() {
    for mut yard in yards() {
        let height = yard.random.between(0.6, 0.78);
        yard.block([-2.0, 5.0], [0.0, height], [-5.0, 5.0]);
        yard.block([-2.5, -1.5], [0.0, 3.0], [-0.5, 0.5]);
        let miss = yard.only_miss(NearMissKind::HighStep, height);
        assert!(miss.value < height + 0.11, "{miss}");
    }
}

#[test]
fn a_stair_with_high_risers_is_one_near_miss() {
    for mut yard in yards() {
        for step in 1..4 {
            yard.block([0.7 * step as f32, 4.0], [0.0, 0.65 * step as f32], [-1.0, 1.0]);
        }
        yard.block([2.8, 8.0], [0.0, 2.6], [-4.0, 4.0]);
        yard.only_miss(NearMissKind::HighStep, 0.65);
    }
}

#[test]
fn a_low_lintel_is_listed_with_its_headroom() {
    for mut yard in yards() {
        let headroom = yard.random.between(1.55, 1.75);
        yard.wall(0.0, 0.3, &[(2.0, 2.0)]);
        yard.block([0.0, 0.3], [headroom, 3.0], [1.0, 3.0]);
        yard.only_miss(NearMissKind::LowCeiling, headroom);
    }
}

#[test]
fn a_steep_ramp_is_listed_with_its_angle() {
    for mut yard in yards() {
        let angle = yard.random.between(46.0, 54.0);
        let run = 3.0 / libm::tanf(angle.to_radians());
        yard.block([-4.0, 4.0], [0.0, 3.0], [-8.0, -2.0]);
        let center = yard.point(at(0.0, 1.5, run / 2.0 - 2.0));
        let transform = Transform { rotation: at(0.0, yard.yaw, 0.0), ..Transform::at(center) };
        yard.level.add_collider("ramp", Collider::Ramp(at(4.0, 3.0, run)), &transform, &Traits::default());
        yard.only_miss(NearMissKind::SteepSlope, angle);
    }
}

#[test]
fn islands_are_listed_with_the_jump_or_drop_that_joins_them() {
    for mut yard in yards() {
        let gap = yard.random.between(0.4, 1.7);
        yard.block([8.0 + gap, 16.0], [-1.0, 0.0], [-4.0, 4.0]);
        assert!(yard.only_miss(NearMissKind::NearIsland, gap).value < gap + 0.4);
    }
    for mut yard in yards() {
        let depth = yard.random.between(1.0, 1.8);
        yard.block([8.0, 16.0], [-3.0, -depth], [-4.0, 4.0]);
        assert!(yard.only_miss(NearMissKind::LowerIsland, depth).value < depth + 0.3);
    }
}

#[test]
fn a_link_across_a_near_miss_removes_it_from_the_list() {
    for mut yard in yards().take(3) {
        yard.wall(0.0, 0.2, &[(0.0, 0.68)]);
        yard.block([9.0, 16.0], [-1.0, 0.0], [-4.0, 4.0]);
        assert_eq!(yard.audit().len(), 2);
        yard.link(at(-1.0, 0.0, 0.0), at(1.0, 0.0, 0.0), true);
        yard.settings.max_jump = 1.5;
        assert_eq!(yard.audit(), []);
    }
}

#[test]
fn the_door_that_cuts_off_most_floor_comes_first() {
    for mut yard in yards() {
        yard.wall(-2.0, 0.2, &[(3.0, 0.62)]);
        yard.wall(5.0, 0.2, &[(-3.0, 0.7)]);
        let widths: Vec<_> = yard.audit().iter().map(|miss| (miss.size * 100.0).round()).collect();
        assert_eq!(widths, [62.0, 70.0]);
        let Some(Barrier::NearMisses(on_the_way)) = yard.barrier_before(at(7.0, 0.0, 0.0)) else { panic!() };
        assert!(on_the_way.len() == 2 && on_the_way[0].size > on_the_way[1].size);
    }
}

#[test]
fn a_floor_that_is_cut_off_says_by_what() {
    for mut yard in yards().take(4) {
        yard.wall(3.0, 0.2, &[]);
        yard.block([-8.0, -4.0], [0.0, 2.5], [-2.0, 2.0]);
        yard.block([-20.0, -14.0], [-1.0, 0.0], [-3.0, 3.0]);
        let room = at(6.0, 0.0, 0.0);
        assert_eq!(yard.barrier_before(at(0.0, 0.0, 0.0)), None);
        assert_eq!(yard.barrier_before(room), Some(Barrier::Wall("block".to_owned())));
        let roof = yard.barrier_before(at(-6.0, 2.5, 0.0));
        assert!(matches!(roof, Some(Barrier::Height(height)) if (height - 2.5).abs() < 0.02), "{roof:?}");
        let island = yard.barrier_before(at(-17.0, 0.0, 0.0));
        assert!(matches!(island, Some(Barrier::Hole(width)) if (width - 4.0).abs() < 0.1), "{island:?}");

        let mesh = yard.bake();
        let main = mesh.main_floor(&[yard.point(room)]).unwrap();
        assert_eq!(mesh.cut_off(&yard.level, &yard.settings, &[], main, yard.point(room)), None);

        yard.link(room, at(0.0, 0.0, 0.0), false);
        assert_eq!(yard.barrier_before(room), Some(Barrier::OneWayLink));
        yard.link(at(0.0, 0.0, 5.0), room, false);
        assert_eq!(yard.barrier_before(room), None);
    }
}

#[test]
fn near_misses_lead_to_every_floor_that_a_thinner_agent_can_reach() {
    let mut explained = 0;
    for mut yard in yards() {
        for _ in 0..30 {
            let size = at(yard.random.between(1.0, 6.0), 6.0, yard.random.between(0.1, 0.8));
            let position = at(yard.random.between(-10.0, 8.0), 0.0, yard.random.between(-8.0, 8.0));
            let position = yard.point(position);
            add(&mut yard.level, size, position, at(0.0, yard.random.between(0.0, 180.0), 0.0));
        }
        let mesh = yard.bake();
        let misses = yard.audit();
        let thinner =
            NavMesh::bake(&yard.level, &BakeSettings { agent_radius: 0.25, ..yard.settings.clone() }).unwrap();
        let main = mesh.main_floor(&[]).unwrap();
        for _ in 0..80 {
            let point = mesh.random_point(&mut yard.random).unwrap().position;
            let is_open = thinner.query(&Filter::default()).path_length(main, point).unwrap().is_some();
            if is_open && let Some(cut_off) = mesh.cut_off(&yard.level, &yard.settings, &misses, main, point) {
                assert!(matches!(cut_off.barrier, Barrier::NearMisses(_)), "yaw {}: {cut_off:?}", yard.yaw);
                explained += 1;
            }
        }
        for miss in misses.iter().filter(|miss| miss.kind == NearMissKind::NarrowGap) {
            assert!((2.0 * miss.value - 0.1..0.9).contains(&miss.size), "yaw {}: {miss}", yard.yaw);
        }
    }
    assert!(explained > 20);
}

#[test]
fn an_audit_can_be_canceled_and_refuses_bad_settings() {
    let yard = Yard::new(1);
    let progress = BakeProgress::default();
    progress.cancel();
    assert_eq!(
        yard.bake().near_misses_with_progress(&yard.level, &yard.settings, &progress),
        Err(BakeError::Cancelled)
    );
    let bad = BakeSettings { agent_radius: f32::NAN, ..BakeSettings::default() };
    assert!(matches!(yard.bake().near_misses(&yard.level, &bad), Err(BakeError::Settings(_))));
    assert_eq!(NavMesh::default().near_misses(&yard.level, &yard.settings), Ok(Vec::new()));
    assert_eq!(yard.bake().near_misses(&Geometry::default(), &yard.settings), Ok(Vec::new()));
}
