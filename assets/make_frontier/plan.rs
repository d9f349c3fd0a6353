//! Where the river, the bridges, the hamlets and the roads are, as seen from above. North is toward -Z.

use glam::{Vec2, vec2};

#[derive(Clone, Copy)]
pub struct Hamlet {
    pub name: &'static str,
    pub center: Vec2,
}

const fn hamlet(name: &'static str, x: f32, z: f32) -> Hamlet {
    Hamlet { name, center: vec2(x, z) }
}

pub const WESTGATE: Hamlet = hamlet("Westgate", -1900.0, 0.0);
pub const ASHFORD: Hamlet = hamlet("Ashford", -1100.0, -60.0);
pub const MILLBANK: Hamlet = hamlet("Millbank", -300.0, -120.0);
pub const OAKHILL: Hamlet = hamlet("Oakhill", 900.0, -40.0);
pub const EASTGATE: Hamlet = hamlet("Eastgate", 1900.0, 0.0);
pub const FENWICK: Hamlet = hamlet("Fenwick", -900.0, 750.0);
pub const REDCLIFF: Hamlet = hamlet("Redcliff", 950.0, 800.0);
pub const SOUTHWELL: Hamlet = hamlet("Southwell", -1300.0, 1750.0);
pub const SALTBY: Hamlet = hamlet("Saltby", 1500.0, 1750.0);
pub const HIGHFIELD: Hamlet = hamlet("Highfield", -1400.0, -1700.0);
pub const THORNBY: Hamlet = hamlet("Thornby", -700.0, -1200.0);
pub const COLDWATER: Hamlet = hamlet("Coldwater", 1200.0, -1500.0);

pub const HAMLETS: [Hamlet; 12] = [
    WESTGATE, ASHFORD, MILLBANK, OAKHILL, EASTGATE, FENWICK, REDCLIFF, SOUTHWELL, SALTBY, HIGHFIELD, THORNBY, COLDWATER,
];

/// A bridge runs from west to east.
#[derive(Clone, Copy)]
pub struct Bridge {
    pub name: &'static str,
    z: f32,
}

const NORTH_BRIDGE: Bridge = Bridge { name: "North bridge", z: -1600.0 };
const MIDDLE_BRIDGE: Bridge = Bridge { name: "Middle bridge", z: -100.0 };
const SOUTH_BRIDGE: Bridge = Bridge { name: "South bridge", z: 900.0 };
pub const BRIDGES: [Bridge; 3] = [NORTH_BRIDGE, MIDDLE_BRIDGE, SOUTH_BRIDGE];
pub const BRIDGE_LENGTH: f32 = 64.0;

impl Bridge {
    pub fn center(self) -> Vec2 {
        vec2(river_x(self.z).round(), self.z)
    }
}

/// The river runs from north to south.
pub fn river_x(z: f32) -> f32 {
    170.0 * libm::sinf(z / 520.0 + 0.6) + 45.0 * libm::sinf(z / 170.0)
}

/// A straight stretch of road.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub from: Vec2,
    pub to: Vec2,
}

impl Stretch {
    pub fn distance_to(self, point: Vec2) -> f32 {
        let along = self.to - self.from;
        let share = ((point - self.from).dot(along) / along.length_squared()).clamp(0.0, 1.0);
        point.distance(self.from + along * share)
    }
}

pub fn roads() -> Vec<Stretch> {
    let mut stretches = Vec::new();
    for (from, to) in [
        (WESTGATE, ASHFORD),
        (ASHFORD, MILLBANK),
        (OAKHILL, EASTGATE),
        (WESTGATE, FENWICK),
        (REDCLIFF, EASTGATE),
        (FENWICK, SOUTHWELL),
        (REDCLIFF, SALTBY),
        (ASHFORD, THORNBY),
        (THORNBY, HIGHFIELD),
        (OAKHILL, COLDWATER),
    ] {
        stretches.extend(winding_road(from.center, to.center));
    }
    for (west, bridge, east) in
        [(THORNBY, NORTH_BRIDGE, COLDWATER), (MILLBANK, MIDDLE_BRIDGE, OAKHILL), (FENWICK, SOUTH_BRIDGE, REDCLIFF)]
    {
        let [from, to] = [-1.0, 1.0].map(|side| bridge.center() + Vec2::X * side * BRIDGE_LENGTH);
        stretches.extend(winding_road(west.center, from));
        stretches.push(Stretch { from, to });
        stretches.extend(winding_road(to, east.center));
    }
    stretches
}

/// A road in the shape of a shallow S.
fn winding_road(from: Vec2, to: Vec2) -> impl Iterator<Item = Stretch> {
    let count = (from.distance(to) / 150.0).ceil() as u32;
    let point = move |index: u32| {
        let share = index as f32 / count as f32;
        (from.lerp(to, share) + (to - from).perp() * 0.035 * libm::sinf(share * std::f32::consts::TAU)).round()
    };
    (0..count).map(move |index| Stretch { from: point(index), to: point(index + 1) })
}
