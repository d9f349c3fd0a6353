//! What a script's entity senses, and the noises and the damage that it causes.

use super::{Function, Given, Reply, command, done, list, maybe, reply};
use crate::logic::Target;
use crate::script::visit::Visit;
use crate::sim::{Command, is_in_contact};
use crate::tactics::is_heard;

fn known(visit: &Visit, given: Given) -> Result<Option<Target>, String> {
    let entity = given.entity(0, visit)?;
    Ok(visit.body.targets().iter().find(|target| target.entity == entity).copied())
}

fn make_noise(visit: &mut Visit, given: Given) -> Reply {
    visit.spend(1)?;
    let at = given.optional(2).map_or(Ok(visit.body.feet().position), |_| given.place(2, visit))?;
    visit.body.make_noise(at, given.size(0)?, given.optional_text(1)?.map(Into::into));
    done(())
}

#[rustfmt::skip]
pub const SENSES: &[Function] = &[
    ("targets()", "Those whom it senses or remembers.", |v, _| {
        list(v.body.targets().iter().map(|target| target.entity))
    }),
    ("can_see(entity)", "Whether a target is in sight.", |v, a| reply(known(v, a)?.is_some_and(|it| it.visible))),
    ("is_aware_of(entity)", "Whether it is sensed or remembered.", |v, a| reply(known(v, a)?.is_some())),
    ("last_known_position(entity)", "Where it was last sensed, or `()`.", |v, a| {
        maybe(known(v, a)?.map(|target| target.position))
    }),
    ("line_of_sight(from, to)", "Whether nothing that blocks its sight lies between two points.", |v, a| {
        v.spend(1)?;
        reply(v.body.is_clear(&v.view, a.place(0, v)?, a.place(1, v)?))
    }),
    ("focus()", "What it looks at, or `()`.", |v, _| maybe(v.body.focus.clone())),
    ("set_focus(place)", "Makes it look at an entity or a position, or with `()` ahead.", |v, a| {
        a.optional(0).map(|_| a.place(0, v)).transpose()?;
        done(std::mem::replace(&mut v.body.focus, a.value(0)?))
    }),
    ("awareness(entity)", "From 0 for someone unknown, through suspicion, to 1 for a target.", |v, a| {
        let entity = a.entity(0, v)?;
        reply(v.body.senses.as_ref().map_or(0.0, |senses| senses.awareness.level_of(entity)))
    }),
    ("in_contact()", "Whether any target is seen, or has just been heard, felt or reported.", |v, _| {
        reply(v.body.targets().iter().any(|target| is_in_contact(target, 0.0, v.clock)))
    }),
    ("has_line_of_sight(place)", "Whether nothing hides someone who stands there, from its own eyes.", |v, a| {
        v.spend(1)?;
        reply(v.body.has_line_of_sight(&v.view, a.place(0, v)?))
    }),
    ("set_visibility(share, entity?)", "Sets how quickly it is noticed. 1 is usual.", |v, a| {
        command(v, Command::SetVisibility(a.entity(1, v)?, a.size(0)?))
    }),
    ("make_noise(reach, kind?, place?)", "Makes a noise, by default where it stands.", make_noise),
    ("listeners(reach, place?)", "The others who are near enough to hear such a noise.", |v, a| {
        v.spend(1)?;
        let (reach, at) = (a.size(0)?, a.optional(1).map_or(Ok(v.body.feet().position), |_| a.place(1, v))?);
        let others = v.view.members.iter().flatten().filter(|other| other.id != v.body.id);
        list(others.filter(|it| it.hearing.is_some_and(|range| is_heard(at, reach, it.pose.position, range))).map(|it| it.id))
    }),
    ("set_hearing(range)", "Makes it listen out to a range, or with `()` deaf.", |v, a| {
        let (range, senses) = (a.optional(0).map(|_| a.size(0)).transpose()?, v.body.senses.get_or_insert_default());
        let before = senses.hearing.take().unwrap_or_default();
        senses.hearing = range.map(|range| crate::perception::Hearing { range, ..before });
        done(())
    }),
    ("deal_damage(entity, amount)", "Hurts an entity.", |v, a| command(v, Command::Damage(a.entity(0, v)?, a.size(1)?))),
];
