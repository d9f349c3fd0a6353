//! The inspector's fields for a mesh or a collider.

use std::collections::BTreeMap;

use glam::Vec3;
use prowl_core::logic::AssetPath;
use prowl_core::project::{Piece, Shape};
use prowl_nav::{DEFAULT_SIGHT_LAYER, Motion, Traits, TriangleMesh};

use super::navigation_fields::area_type;
use crate::session::Session;
use crate::theme::icon;
use crate::widgets::{Form, Item, button, hint, picker, title};

pub fn icon_of(shape: &Shape) -> &'static str {
    match shape {
        Shape::Box(..) => icon::CUBE,
        Shape::Ramp(..) => icon::TRIANGLE,
        Shape::Sphere(_) => icon::SPHERE,
        Shape::Capsule(..) => icon::PILL,
        Shape::Mesh(_) => icon::MOUNTAINS,
    }
}

pub fn show(form: &mut Form, piece: &mut Piece, session: &Session) {
    title(form.ui, icon_of(&piece.shape), &piece.name);
    form.text("Name", "What the outline calls it.", &mut piece.name);
    match &mut piece.shape {
        Shape::Box(x, y, z) | Shape::Ramp(x, y, z) => {
            let mut size = Vec3::new(*x, *y, *z);
            form.vec3("Size", "The length of each side.", &mut size, "m");
            (*x, *y, *z) = size.into();
        }
        Shape::Sphere(radius) => form.number("Radius", "From its centre to its surface.", radius, "m", 0.01..=1e6),
        Shape::Capsule(radius, height) => {
            form.number("Radius", "Half its thickness.", radius, "m", 0.01..=1e6);
            form.number("Height", "From tip to tip.", height, "m", 0.01..=1e6);
        }
        Shape::Mesh(path) => {
            let tip = format!("{path}\nThe linked file, from the project's folder. It reloads when it changes.");
            form.text_with("File", &tip, &path.to_string(), |typed| {
                *path = AssetPath::new(typed);
                true
            });
        }
    }
    form.vec3("Position", "Where its centre or origin is.", &mut piece.position, "m");
    form.vec3("Rotation", "Its turn about each axis. X = -90 makes a Z-up mesh Y-up.", &mut piece.rotation, "°");
    form.vec3("Scale", "A factor for each axis. 0.01 turns centimetres into metres.", &mut piece.scale, "");
    form.heading("Navigation and sight");
    if matches!(piece.shape, Shape::Mesh(_)) {
        let tip = "A face is a floor whichever way it points. A closed shape gains no floor inside it.";
        form.flag("Double-sided", tip, &mut piece.double_sided);
    }
    trait_fields(form, &mut piece.traits, &Traits::default(), session);
    if let Shape::Mesh(path) = &piece.shape {
        let mesh = session.open_level.baker.staged.meshes.get(path);
        parts(form, piece, mesh.map(|mesh| &**mesh), session);
    }
}

/// What `traits` leaves unsaid is shown as `usual` has it, and stays unsaid until it is changed.
fn trait_fields(form: &mut Form, traits: &mut Traits, usual: &Traits, session: &Session) {
    let usual_motion = usual.motion.unwrap_or_default();
    let motions = [(Motion::Static, "Static"), (Motion::Kinematic, "Kinematic"), (Motion::Dynamic, "Dynamic")];
    let tip = "Static is baked. Kinematic, like a door, is baked only on request. Dynamic never is.";
    override_with(&mut traits.motion, usual_motion, |motion| {
        form.pick("Motion", tip, motion, motions.map(|(motion, name)| Item::new(motion, name)).into(), "");
    });
    override_with(&mut traits.tags, usual.tags.clone().unwrap_or_default(), |tags| {
        form.words("Tags", "The bake leaves out whatever has its ignore tag, which starts as nav_ignore.", tags);
    });
    let usual_layers = usual.sight_layers.clone().unwrap_or_else(|| vec![DEFAULT_SIGHT_LAYER.to_owned()]);
    override_with(&mut traits.sight_layers, usual_layers, |layers| {
        form.words(
            "Sight layers",
            "It hides things from those who are blocked by one of these. With none, it is glass.",
            layers,
        );
    });
    area_type(form, &mut traits.area, Some(usual.area.as_deref().unwrap_or("Plain floor")), session);
}

fn override_with<T: Clone + PartialEq>(value: &mut Option<T>, usual: T, field: impl FnOnce(&mut T)) {
    let before = value.clone().unwrap_or(usual.clone());
    let mut shown = before.clone();
    field(&mut shown);
    if shown != before {
        *value = Some(shown).filter(|shown| *shown != usual);
    }
}

/// A card for each part of a mesh file that differs from the rest, and a list to pick another from.
fn parts(form: &mut Form, piece: &mut Piece, mesh: Option<&TriangleMesh>, session: &Session) {
    let in_file: BTreeMap<&str, &Traits> = mesh.into_iter().flat_map(TriangleMesh::parts).collect();
    form.heading("Parts that differ");
    let mut removed = None;
    for (index, (name, traits)) in piece.parts.iter_mut().enumerate() {
        let said = in_file.get(name.as_str()).map(|&said| said.clone()).unwrap_or_default();
        let usual = Traits {
            motion: said.motion.or(piece.traits.motion),
            tags: said.tags,
            sight_layers: said.sight_layers.or(piece.traits.sight_layers.clone()),
            area: said.area.or(piece.traits.area.clone()),
            ..Default::default()
        };
        form.card(index, |form| {
            form.ui.label(name);
            trait_fields(form, traits, &usual, session);
            if button(form.ui, icon::TRASH, "Remove override").clicked() {
                removed = Some(name.clone());
            }
        });
    }
    if removed.and_then(|name| piece.parts.remove(&name)).is_some() {
        form.did("Remove override");
    }
    if in_file.is_empty() {
        return hint(form.ui, "The file names no nodes, objects or groups.");
    }
    form.row("Override a part", "A door or a bush in the file can be treated unlike the rest of it.", |ui| {
        let items = || {
            in_file.keys().filter(|&&name| !piece.parts.contains_key(name)).map(|&name| Item::new(name, name)).collect()
        };
        let (response, chosen) = picker(ui, "Pick a part", items, None);
        (response, chosen.map(|name| piece.parts.insert(name.to_owned(), Traits::default())).is_some())
    });
}
