//! Who is in a doorway, and who is about to pass through it.

use crate::sim::Body;
use crate::sim::doors::DoorState;
use crate::world::World;

/// An agent that will pass a door within this many meters is about to.
pub(super) const APPROACH: f32 = 4.0;
/// A body may overlap the leaf by this many meters and not be in the doorway. One that presses against a shut door does.
const TOUCH: f32 = 0.07;
/// A door that shuts of its own accord leaves this many meters more.
const COURTESY: f32 = 0.15;

impl World {
    /// The agents, the players and the game's own characters near a door. A marker in a doorway does not hold its door open.
    fn bodies_near<'a>(&'a self, door: &DoorState) -> impl Iterator<Item = &'a Body> + use<'a> {
        let (view, definition) = (&*self.view, door.definition());
        let range = definition.width / 2.0 + APPROACH;
        let near = view.members_within(Some(&view.directory.everyone), definition.position, range);
        let bodies = near.filter_map(|entity| Some(&self.store.get(entity.id)?.body));
        bodies.filter(|body| body.is_agent || body.is_player || body.is_moved_by_game)
    }

    pub(super) fn is_anyone_in(&self, door: &DoorState) -> bool {
        self.bodies_near(door).any(|body| body.touches(door, body.radius_at_doors() - TOUCH))
    }

    /// Whether someone has got into a door that is swinging shut, as by a teleport. An agent that is wider than its
    /// navmesh was baked for must not open a locked door by pressing against it.
    pub(super) fn has_anyone_got_into(&self, door: &DoorState) -> bool {
        self.bodies_near(door).any(|body| {
            let baked_for =
                self.view.stage.mesh(body.profile()).map_or(f32::MAX, |mesh| mesh.agent_dimensions().radius);
            body.touches(door, body.radius_at_doors().min(baked_for) - TOUCH)
        })
    }

    /// The first of those who are in a doorway, or have only just left it.
    pub(super) fn first_at(&self, door: &DoorState) -> Option<&Body> {
        self.bodies_near(door).find(|body| body.touches(door, body.radius_at_doors() + COURTESY))
    }

    /// Nobody holds a locked door for someone who lacks its key.
    pub(super) fn is_anyone_about_to_pass(&self, door: &DoorState) -> bool {
        self.bodies_near(door).any(|body| is_about_to_pass(body, door) && body.can_unlatch(door, &self.view))
    }
}

fn is_about_to_pass(body: &Body, door: &DoorState) -> bool {
    let Some(nav) = &body.nav else { return false };
    let mut from = body.feet().position;
    if let Some(velocity) = body.driven {
        return door.is_passed_by(from, from + velocity.with_y(0.0).clamp_length_max(APPROACH));
    }
    let mut left = APPROACH;
    for corner in nav.remaining_corners() {
        let leg = (corner - from).clamp_length_max(left);
        if door.is_passed_by(from, from + leg) {
            return nav.top_speed() > 0.0;
        }
        left -= from.distance(corner);
        from = corner;
        if left <= 0.0 {
            break;
        }
    }
    false
}
