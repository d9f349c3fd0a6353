//! Using only the navmesh: bake it, save it, find paths, close a door, and move an agent.

use prowl_runtime::Vec3;
use prowl_runtime::math::Pose;
use prowl_runtime::nav::{
    BakeSettings, Geometry, NavAgent, NavEvent, NavMesh, NavSettings, Path, PathStatus, Transform, TriangleMesh,
    Volume, VolumeShape,
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A floor from the game's own triangles, and a wall with a doorway at one end.
    let corners = [(-10.0, -10.0), (-10.0, 10.0), (10.0, 10.0), (10.0, -10.0)].map(|(x, z)| Vec3::new(x, 0.0, z));
    let mut level = Geometry::default();
    level.add_mesh("floor", &TriangleMesh::new(corners.into(), vec![[0, 1, 2], [0, 2, 3]])?, &Transform::default());
    level.add_box("wall", Vec3::new(1.0, 3.0, 17.0), &Transform::at(Vec3::new(0.0, 1.5, -1.5)));

    let settings = BakeSettings { agent_radius: 0.4, agent_height: 1.8, ..Default::default() };
    let saved = NavMesh::bake(&level, &settings)?.to_bytes().ok_or("only a baked mesh can be saved")?;
    let mesh = NavMesh::from_bytes(&saved)?;

    let start = Vec3::new(-5.0, 0.0, 0.0);
    let goal = Vec3::new(5.0, 0.0, 0.0);
    // Reuse one path, so that a search does not allocate.
    let mut path = Path::default();
    mesh.find_path(start, goal, &mut path)?;
    println!("Through the doorway: {:.1} m, by {} corners.", path.length(), path.corners().len());
    assert_eq!(path.status(), PathStatus::Complete);

    let door =
        Volume { shape: VolumeShape::Box(1.0, 3.0, 4.0), position: Vec3::new(0.0, 0.0, 8.5), ..Default::default() };
    mesh.carve([door]).find_path(start, goal, &mut path)?;
    println!("With the door shut it gets {:.1} m, to the wall.", path.length());
    assert_eq!(path.status(), PathStatus::Partial);

    let mut agent = NavAgent::new(NavSettings::default());
    let mut pose = Pose { position: start, yaw: 0.0 };
    agent.go_to(goal, 0.2);
    for frame in 1..3600 {
        if let Some(NavEvent::DestinationReached) = agent.update(Some(&mesh), &mut pose, 1.0 / 60.0) {
            println!("An agent walks it in {:.1} s.", f64::from(frame) / 60.0);
            return Ok(());
        }
    }
    Err("the agent never arrived".into())
}
