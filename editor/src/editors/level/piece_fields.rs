//! The inspector's fields for a mesh, a heightmap or a collider.

use std::collections::BTreeMap;
use std::path::Path;

use glam::Vec3;
use prowl_core::logic::AssetPath;
use prowl_core::project::{Piece, Shape};
use prowl_nav::{DEFAULT_SIGHT_LAYER, HeightmapFormat, Motion, Traits, TriangleMesh};

use super::navigation_fields::area_type;
use crate::session::Session;
use crate::theme::icon;
use crate::widgets::{FieldResponse, Form, Item, button, hint, picker, title};

pub fn icon_of(shape: &Shape) -> &'static str {
    match shape {
        Shape::Box(..) => icon::CUBE,
        Shape::Ramp(..) => icon::TRIANGLE,
        Shape::Sphere(_) => icon::SPHERE,
        Shape::Capsule(..) => icon::PILL,
        Shape::Mesh(_) | Shape::Heightmap { .. } => icon::MOUNTAINS,
    }
}

pub fn show(form: &mut Form, piece: &mut Piece, session: &Session) {
    title(form.ui, icon_of(&piece.shape), &piece.name);
    form.text("Name", "The name in the Level panel.", &mut piece.name);
    let files = &session.open_level.baker.staged.files;
    let heightmap = files.heightmap(&piece.shape);
    match &mut piece.shape {
        Shape::Box(x, y, z) | Shape::Ramp(x, y, z) => {
            let mut size = Vec3::new(*x, *y, *z);
            form.vec3("Size", "The size of the shape.", &mut size, "m");
            *x = size.x;
            *y = size.y;
            *z = size.z;
        }
        Shape::Sphere(radius) => form.number("Radius", "The radius of the sphere.", radius, "m", 0.01..=1e6),
        Shape::Capsule(radius, height) => {
            form.number("Radius", "The radius of the capsule.", radius, "m", 0.01..=1e6);
            form.number("Height", "The total height of the capsule, including its ends.", height, "m", 0.01..=1e6);
        }
        Shape::Mesh(path) => file_field(form, path, "mesh"),
        Shape::Heightmap { file, size, width } => {
            file_field(form, file, "heightmap");
            heightmap_fields(form, file.as_str().as_ref(), size, width);
            if let Some(heightmap) = heightmap {
                let [width, depth] = [heightmap.width(), heightmap.depth()];
                let spacing = (size.x * piece.scale.x).abs() / (width - 1) as f32;
                hint(form.ui, &format!("{width} × {depth} samples, {spacing:.2} m apart."));
            }
        }
    }
    let tip = "The position of a collider's center, of a mesh's origin, or of a heightmap's center at a height of 0.";
    form.vec3("Position", tip, &mut piece.position, "m");
    form.vec3(
        "Rotation",
        "The rotation around each axis. X = -90 converts a Z-up mesh to Y-up.",
        &mut piece.rotation,
        "°",
    );
    form.vec3("Scale", "The scale on each axis. 0.01 converts centimeters to meters.", &mut piece.scale, "");
    form.heading("Navigation and sight");
    if matches!(piece.shape, Shape::Mesh(_)) {
        let tip = "Faces are walkable whichever way their normals point. Closed shapes get no floor inside.";
        form.flag("Double-sided", tip, &mut piece.double_sided);
    }
    trait_fields(form, &mut piece.traits, &Traits::default(), session);
    if let Shape::Mesh(path) = &piece.shape {
        let mesh = files.mesh(path);
        parts(form, piece, mesh, session);
    }
}

fn file_field(form: &mut Form, path: &mut AssetPath, kind: &str) {
    let tip = format!("{path}\nThe {kind} file, relative to the project folder. It reloads when it changes.");
    form.text_with("File", &tip, &path.to_string(), |typed| {
        *path = AssetPath::new(typed);
        true
    });
}

/// The fields for what a heightmap's file does not say.
pub fn heightmap_fields(form: &mut Form, file: &Path, size: &mut Vec3, width: &mut Option<u32>) {
    form.vec3("Size", "The terrain's width, the height of a white sample, and the terrain's depth.", size, "m");
    if HeightmapFormat::of(file) == Some(HeightmapFormat::Raw) {
        let mut shown = width.unwrap_or(0);
        form.integer("Samples per row", "For a RAW file that is not square. 0 means square.", &mut shown, "", 0..=8193);
        *width = if shown == 0 { None } else { Some(shown) };
    }
}

/// A trait that is not set in `traits` shows the value from `usual`, and stays unset until the user changes it.
fn trait_fields(form: &mut Form, traits: &mut Traits, usual: &Traits, session: &Session) {
    let usual_motion = usual.motion.unwrap_or_default();
    let motions = [(Motion::Static, "Static"), (Motion::Kinematic, "Kinematic"), (Motion::Dynamic, "Dynamic")];
    let tip = "Static geometry is always baked, kinematic only with Kinematic too, and dynamic never.";
    override_with(&mut traits.motion, usual_motion, |motion| {
        form.pick("Motion", tip, motion, motions.map(|(motion, name)| Item::new(motion, name)).into(), "");
    });
    override_with(&mut traits.tags, usual.tags.clone().unwrap_or_default(), |tags| {
        form.words("Tags", "The bake ignores geometry that has its ignore tag, which is nav_ignore by default.", tags);
    });
    let usual_layers = usual.sight_layers.clone().unwrap_or_else(|| vec![DEFAULT_SIGHT_LAYER.to_owned()]);
    override_with(&mut traits.sight_layers, usual_layers, |layers| {
        form.words(
            "Sight layers",
            "Blocks sight for agents with one of these layers in Blocked by. With none, it is see-through.",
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
        *value = if shown == usual { None } else { Some(shown) };
    }
}

/// A card for each part of a mesh file that has overrides, and a picker to add another.
fn parts(form: &mut Form, piece: &mut Piece, mesh: Option<&TriangleMesh>, session: &Session) {
    let in_file: BTreeMap<&str, &Traits> = mesh.into_iter().flat_map(TriangleMesh::parts).collect();
    form.heading("Part overrides");
    let mut removed = None;
    for (index, (name, traits)) in piece.parts.iter_mut().enumerate() {
        let from_file = in_file.get(name.as_str()).map(|&from_file| from_file.clone()).unwrap_or_default();
        let usual = Traits {
            motion: from_file.motion.or(piece.traits.motion),
            tags: from_file.tags,
            sight_layers: from_file.sight_layers.or(piece.traits.sight_layers.clone()),
            area: from_file.area.or(piece.traits.area.clone()),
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
    if let Some(name) = removed {
        piece.parts.remove(&name);
        form.record_edit("Remove override");
    }
    if in_file.is_empty() {
        return hint(form.ui, "The file has no named nodes, objects or groups.");
    }
    form.row("Override a part", "Gives one part of the file, such as a door or a bush, its own settings.", |ui| {
        let items = || {
            in_file.keys().filter(|&&name| !piece.parts.contains_key(name)).map(|&name| Item::new(name, name)).collect()
        };
        let (response, chosen) = picker(ui, "Pick a part", items, None);
        if let Some(name) = chosen {
            piece.parts.insert(name.to_owned(), Traits::default());
        }
        FieldResponse { response, changed: chosen.is_some() }
    });
}
