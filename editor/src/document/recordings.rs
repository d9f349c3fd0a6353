//! Recordings as files.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use prowl_core::logic::{AssetPath, Registry};
use prowl_core::project::{Asset, Finding, Piece, Shape, Storage};
use prowl_debug::Recording;
use prowl_nav::{Geometry, Transform};

use crate::files::external_files::{external_path, external_storage};
use crate::files::{WriteError, write_atomically};

pub const EXTENSION: &str = "recording";
/// The notice for a recording that was never finished.
pub const CUT_OFF: &str =
    "The recording was never finished, perhaps because of a crash. It ends at its last complete tick.";
/// What is said of one that was made under other rules of simulation.
pub const OTHER_RULES: &str = "Another release of Prowl made this recording, and it simulated by other rules. The timeline \
    and the stored snapshots are exact. The ticks between snapshots are simulated again, and may differ from the original run.";
const KINDS_FILE: &str = "game.kinds.ron";
const GEOMETRY_FILE: &str = "recorded geometry.obj";

pub fn is_recording(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(EXTENSION))
}

/// Returns the recording, and whether it was finished.
pub fn read(path: &Path) -> Result<(Recording, bool), Finding> {
    let file = external_path(path);
    let files = external_storage();
    Recording::from_bytes(&files.read(&file)?, &Arc::new(Registry::standard()))
        .map_err(|error| Finding::error(&file, error))
}

pub fn write(recording: &Recording, path: &Path) -> Result<(), WriteError> {
    write_atomically(path, &recording.to_bytes().map_err(|error| WriteError::Io(path.to_owned(), error))?)
}

/// Whether a project still has the level of a recording, with the same geometry.
pub fn fits(recording: &Recording, level: Option<&prowl_core::project::Level>) -> bool {
    let recorded = recording.setting().0.level(recording.level());
    level.zip(recorded).is_some_and(|(level, recorded)| crate::workers::bake::have_same_bake_inputs(level, recorded))
}

/// The project that a recording holds. Linked meshes are not in it, so their triangles become one mesh, and heightmaps
/// become RAW files. Kinds that the game never exported are declared.
pub fn project_in(recording: &Recording) -> Storage {
    let (assets, stage) = recording.setting();
    let mut assets = assets.clone();
    let mut files = Vec::new();
    let mut kinds = recording.game_kinds();
    kinds.retain(|kind| assets.declared_kinds().all(|declared| declared.name != kind.name));
    if !kinds.is_empty() {
        let path = AssetPath::new(KINDS_FILE);
        let mut list = assets.kinds(&path).cloned().unwrap_or_default();
        list.kinds.extend(kinds);
        assets.insert(path, Asset::Kinds(list));
    }
    if let Some(mut level) = assets.level(recording.level()).filter(|it| it.linked_files().next().is_some()).cloned() {
        level.geometry = recorded_pieces(stage.geometry(), &mut files);
        level.bake_on_load = true;
        assets.insert(recording.level().clone(), Asset::Level(level));
    }
    files.extend(assets.iter().filter_map(|(path, asset)| Some((path.to_string(), asset.to_ron().ok()?.into_bytes()))));
    Storage::memory(files)
}

/// Pieces that make up a geometry. Their files are added to `files`.
fn recorded_pieces(geometry: &Geometry, files: &mut Vec<(String, Vec<u8>)>) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut mesh = String::new();
    for (_, triangle) in geometry.stored_triangles() {
        for at in triangle {
            let _ = writeln!(mesh, "v {} {} {}", at.x, at.y, at.z);
        }
        mesh += "f -3 -2 -1\n";
    }
    if !mesh.is_empty() {
        let shape = Shape::Mesh(AssetPath::new(GEOMETRY_FILE));
        pieces.push(Piece { name: "Recorded geometry".to_owned(), shape, ..Piece::default() });
        files.push((GEOMETRY_FILE.to_owned(), mesh.into_bytes()));
    }
    for ((first_triangle, terrain), number) in geometry.terrains().zip(1..) {
        let file = format!("recorded heightmap {number}.r16");
        let width = Some(terrain.heightmap().width());
        let shape = Shape::Heightmap { file: AssetPath::new(&file), size: terrain.size(), width };
        let Transform { position, rotation, scale } = terrain.transform();
        let name = geometry.name_at(first_triangle).to_owned();
        pieces.push(Piece { name, shape, position, rotation, scale, ..Piece::default() });
        files.push((file, terrain.heightmap().to_raw()));
    }
    pieces
}
