//! Finds the path of each leg of a patrol route.

use std::sync::Arc;

use glam::Vec3;
use prowl_core::places::Door;
use prowl_core::sim::doors::{DoorState, Doors};
use prowl_nav::{Aperture, DoorStatus, DoorTable, Filter, NavDoor, NavMesh, Path, PathStatus, Volume};

pub struct RouteRequest {
    /// A leg leads from each point to the next.
    pub points: Vec<Vec3>,
    /// Without one, the legs are straight.
    pub mesh: Option<Arc<NavMesh>>,
    pub obstacles: Vec<Volume>,
    /// The walker has no keys, so the doors that it could unlock must be given as unlocked.
    pub doors: Vec<Door>,
    pub filter: Filter,
}

/// The way from one waypoint to the next.
pub struct Leg {
    pub corners: Vec<Vec3>,
    /// Whether a wall, an obstacle or a locked door cuts it. The corners then lead through any obstacle or door.
    pub is_cut: bool,
    /// The waypoint that it leads to, if the corners stop short of that.
    pub unreached: Option<Vec3>,
}

impl RouteRequest {
    pub fn legs(&self) -> Vec<Leg> {
        let Some(mesh) = &self.mesh else {
            return self
                .points
                .windows(2)
                .map(|ends| Leg { corners: ends.to_vec(), is_cut: false, unreached: None })
                .collect();
        };
        let mut carved = mesh.carve(self.obstacles.iter().copied());
        carved.set_doors(&self.door_table());
        let leg = |ends: &[Vec3]| {
            let walked = self.leg_on(&carved, ends[0], ends[1]);
            if walked.is_cut { Leg { is_cut: true, ..self.leg_on(mesh, ends[0], ends[1]) } } else { walked }
        };
        self.points.windows(2).map(leg).collect()
    }

    fn door_table(&self) -> DoorTable {
        let usable = Doors::new(&self.doors);
        let doors = || usable.all().iter().map(DoorState::definition).take(prowl_nav::MAX_DOORS);
        let plain = |&Door { position, yaw, width, height, cost, .. }: &Door| NavDoor {
            position,
            yaw,
            width,
            height,
            cost,
            keys: Vec::new(),
        };
        let mut table = DoorTable::new(doors().map(plain).collect());
        for (number, door) in doors().enumerate().filter(|(_, door)| !door.open) {
            table.set_status(number, DoorStatus { aperture: Aperture::Shut, is_locked: door.locked });
        }
        table
    }

    fn leg_on(&self, mesh: &NavMesh, from: Vec3, to: Vec3) -> Leg {
        let mut path = Path::default();
        if mesh.query(&self.filter).find_path(from, to, &mut path).is_err() || path.corners().len() == 0 {
            return Leg { corners: vec![from], is_cut: true, unreached: Some(to) };
        }
        let is_cut = path.status() != PathStatus::Complete;
        Leg { corners: path.corners().collect(), is_cut, unreached: is_cut.then_some(to) }
    }
}
