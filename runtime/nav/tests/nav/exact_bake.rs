//! The bake against exact measurements of the solids that a level is made of.

use prowl_nav::{BakeSettings, NavMesh, Random};

use crate::houses::{Doors, House};

#[test]
fn every_room_of_a_house_has_a_floor() {
    for doors in [Doors::Any, Doors::Passable] {
        let house = House::random(1, doors);
        let mesh = NavMesh::bake(&house.geometry, &BakeSettings::default()).unwrap();
        for room in &house.rooms {
            let point = room.random_point(0.9, &mut Random::new(0, 0));
            assert!(mesh.is_on_mesh(point, 0.15).unwrap() && (point.y - house.floor_height(room.story)).abs() < 1e-3);
            assert!(house.distance_to_walls(point) > 0.89 && !house.is_on_stairs(point));
        }
        assert!(house.ways.iter().all(|way| way.width >= 0.7 && way.rooms[0] != way.rooms[1]));
    }
}
