//! Turns a navmesh, or a stage of its bake, into triangles and lines to draw, on a thread of its own.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;
use prowl_core::sim::Stage;
use prowl_nav::{BakeStages, Bounds, Geometry, NavMesh, TilePosition, Verdict, Volume};

use super::background::{Background, Waker};
use super::bake::Baked;
use super::overlay_shapes::{NUMBERED_COLORS, OverlayCategory, OverlayChunks, OverlayShapes};
use super::reachability::{ReachabilityInput, Unreachable};

/// In a level that is wider than this many cells, the bake stages are shown only around the camera.
const MAX_CELLS: f32 = 768.0;
/// At most this many of the tiles that are on their way are outlined.
const MAX_PENDING: usize = 512;

/// What is shown of a bake.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OverlayView {
    #[default]
    Polygons,
    Islands,
    Voxels,
    Floors,
    Sheets,
    Outlines,
    Straightened,
}

impl OverlayView {
    /// Every view, with its name and what it shows.
    pub const ALL: [(Self, &str, &str); 7] = [
        (Self::Polygons, "Polygons and areas", "The finished navmesh, colored by area type."),
        (Self::Islands, "Islands", "Each connected part of the navmesh has its own color."),
        (Self::Voxels, "Stage 1: voxels", "The level's geometry as voxels."),
        (Self::Floors, "Stage 2: floors", "The top of each voxel column, colored by why it is kept or removed."),
        (Self::Sheets, "Stage 3: sheets", "The walkable floor, split into layers that do not overlap themselves."),
        (Self::Outlines, "Stage 4: outlines", "The walls and area borders, cell by cell."),
        (Self::Straightened, "Stage 5: straightened", "The simplified outlines, which are then split into polygons."),
    ];
}

/// A navmesh as it is shown.
pub struct NavMeshOverlay {
    /// With the obstacles carved out, and the links switched.
    pub mesh: Arc<NavMesh>,
    /// A chunk that has not changed is shared with the overlay before.
    pub chunks: Vec<Arc<OverlayShapes>>,
    /// The point that was asked about, and why the bake kept or removed the floor there.
    pub verdict: Option<(Vec3, Option<Verdict>)>,
    /// If the floor there is walkable: why agents cannot get to it, if they cannot.
    pub unreachable: Option<Unreachable>,
}

/// What the user has chosen to look at.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct OverlayOptions {
    pub view: OverlayView,
    /// Where the camera looks.
    pub around: Vec3,
    pub asked_about: Option<Vec3>,
}

/// All that an overlay depends on.
#[derive(Clone)]
pub struct OverlayInput {
    pub baked: Arc<Baked>,
    /// What it was baked from, unless it is stale.
    pub geometry: Option<Arc<Geometry>>,
    pub profile: Option<String>,
    pub shown: ShownMesh,
    pub reachability: ReachabilityInput,
}

/// Which navmesh an overlay shows.
#[derive(Clone)]
pub enum ShownMesh {
    /// The bake, with these obstacles carved out.
    Baked { obstacles: Vec<Volume> },
    /// The tiles of a streamed level that are within a radius of where the camera looks.
    AroundCamera { stage: Arc<Stage>, radius: f32, obstacles: Vec<Volume> },
    /// That of a playing world, and the tiles that are on their way.
    Playing { stage: Stage, pending: Vec<TilePosition> },
}

impl PartialEq for ShownMesh {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Baked { obstacles }, Self::Baked { obstacles: others }) => obstacles == others,
            (
                Self::AroundCamera { stage, radius, obstacles },
                Self::AroundCamera { stage: other_stage, radius: other_radius, obstacles: others },
            ) => Arc::ptr_eq(stage, other_stage) && radius == other_radius && obstacles == others,
            (Self::Playing { stage, pending }, Self::Playing { stage: other_stage, pending: other_pending }) => {
                stage.revisions().eq(other_stage.revisions()) && pending == other_pending
            }
            _ => false,
        }
    }
}

#[derive(Clone)]
struct Request {
    input: OverlayInput,
    view: OverlayView,
    region: Option<Bounds>,
    /// The middle of the tile that the camera looks at, if the overlay depends on that.
    center: Vec3,
    asked_about: Option<Vec3>,
}

impl Request {
    fn new(input: OverlayInput, OverlayOptions { view, around, asked_about }: OverlayOptions) -> Self {
        let reach = input.baked.settings.effective_cell_size() * MAX_CELLS / 2.0;
        let whole = input.geometry.as_ref().and_then(|geometry| geometry.bounds());
        let region = match whole {
            Some(whole) if !matches!(view, OverlayView::Polygons | OverlayView::Islands) => {
                // Rounding avoids a new request for every small camera move.
                let wanted = (around / reach * 2.0).round() * reach / 2.0;
                let center = wanted.min(whole.max - reach).max(whole.min + reach);
                Some(Bounds { min: center - reach, max: center + reach })
            }
            _ => None,
        };
        let width = input.baked.settings.tile_width();
        let center = match input.shown {
            ShownMesh::AroundCamera { .. } => ((around / width).floor() + 0.5).with_y(0.0) * width,
            ShownMesh::Baked { .. } | ShownMesh::Playing { .. } => Vec3::ZERO,
        };
        Self { input, view, region, center, asked_about }
    }

    fn key(&self) -> impl PartialEq + '_ {
        let OverlayInput { baked, geometry, profile, shown, reachability } = &self.input;
        let sources = (Arc::as_ptr(baked), geometry.as_ref().map(Arc::as_ptr), profile, shown);
        (sources, reachability, self.view, self.region, self.center, self.asked_about)
    }

    /// The stage that the navmesh is from, unless it is the bake itself.
    fn stage(&self) -> Option<&Stage> {
        match &self.input.shown {
            ShownMesh::Baked { .. } => None,
            ShownMesh::AroundCamera { stage, .. } => Some(stage),
            ShownMesh::Playing { stage, .. } => Some(stage),
        }
    }

    fn mesh(&self) -> NavMesh {
        let OverlayInput { baked, profile, shown, .. } = &self.input;
        let profile = profile.as_deref();
        match shown {
            ShownMesh::Baked { obstacles } => baked.mesh.carve(obstacles.iter().copied()),
            ShownMesh::AroundCamera { stage, radius, obstacles } => {
                let loaded = stage.with_tiles_near(profile, &[self.center], *radius).ok();
                let mesh = loaded.as_ref().and_then(|(stage, _)| stage.mesh(profile)).unwrap_or(&baked.mesh);
                mesh.carve(obstacles.iter().copied())
            }
            ShownMesh::Playing { stage, .. } => stage.mesh(profile).unwrap_or(&baked.mesh).clone(),
        }
    }

    fn build_overlay(&self, chunks: &mut OverlayChunks) -> NavMeshOverlay {
        let OverlayInput { baked, geometry, shown, reachability, .. } = &self.input;
        let mesh = Arc::new(self.mesh());
        let streamed = self.stage().filter(|stage| stage.is_streamed()).map(Stage::rays);
        // The bake of a streamed level has no tiles.
        let staged_mesh = if streamed.is_some() { &mesh } else { &baked.mesh };
        let stages = |region| staged_mesh.bake_stages(geometry.as_ref()?, &baked.settings, region).ok();

        let verdict = self.asked_about.and_then(|at| Some((at, stages(Bounds { min: at, max: at })?.verdict_at(at))));
        let unreachable = match (verdict, geometry) {
            (Some((at, Some(Verdict::Walkable))), Some(geometry)) if streamed.is_none() => {
                reachability.check(baked, &mesh, geometry, at)
            }
            _ => None,
        };
        let mut shown_chunks = match self.region.and_then(stages) {
            Some(stages) => vec![Arc::new(OverlayShapes::of_stage(stages, self.view))],
            None if self.view == OverlayView::Islands => {
                vec![Arc::new(OverlayShapes::of_surface(&mesh.surface(), &mesh, true))]
            }
            None => chunks.update(&mesh, streamed),
        };

        let mut tiles = OverlayShapes::default();
        let sides = mesh.tile_outlines().flat_map(|ring| [0, 1, 2, 3].map(|side| [ring[side], ring[(side + 1) % 4]]));
        tiles.lines.insert(OverlayCategory::Tile, sides.collect());
        if let ShownMesh::Playing { stage, pending } = shown {
            let pending = &pending[..pending.len().min(MAX_PENDING)];
            tiles.add_outlines(OverlayCategory::PendingTile, pending, mesh.tile_width(), stage.rays());
        }
        shown_chunks.push(Arc::new(tiles));
        NavMeshOverlay { mesh, chunks: shown_chunks, verdict, unreachable }
    }
}

impl NavMeshOverlay {
    /// What the overlay has triangles or lines for.
    pub fn categories(&self) -> BTreeSet<&OverlayCategory> {
        self.chunks.iter().flat_map(|chunk| chunk.faces.keys().chain(chunk.lines.keys())).collect()
    }
}

impl OverlayShapes {
    fn of_stage(stages: BakeStages, view: OverlayView) -> Self {
        let mut shapes = Self::default();
        for patch in &stages.patches {
            let Bounds { min, max } = patch.bounds;
            let ring = |y: f32| {
                [(min.x, min.z), (min.x, max.z), (max.x, max.z), (max.x, min.z)].map(|(x, z)| Vec3::new(x, y, z))
            };
            let top = ring(max.y);
            let bottom = ring(min.y);
            match (view, patch.layer) {
                (OverlayView::Voxels, _) => {
                    shapes.add_face(OverlayCategory::Voxel, &top);
                    for (a, b) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
                        shapes.add_face(OverlayCategory::Voxel, &[top[a], bottom[a], bottom[b], top[b]]);
                    }
                }
                (OverlayView::Floors, _) => shapes.add_face(OverlayCategory::Verdict(patch.verdict), &top),
                (OverlayView::Sheets, Some(layer)) => {
                    shapes.add_face(OverlayCategory::Numbered(layer % NUMBERED_COLORS), &top)
                }
                (_, Some(_)) => shapes.add_face(OverlayCategory::Floor, &top),
                (_, None) => {}
            }
        }
        let lines = match view {
            OverlayView::Outlines => stages.outlines,
            OverlayView::Straightened => stages.straightened,
            _ => return shapes,
        };
        shapes.lines.insert(OverlayCategory::Outline, lines);
        shapes
    }
}

pub struct NavMeshOverlayBuilder {
    thread: Background<Request, Arc<NavMeshOverlay>>,
    last_request: Option<Request>,
    pub options: OverlayOptions,
    pub overlay: Option<Arc<NavMeshOverlay>>,
}

impl NavMeshOverlayBuilder {
    pub fn new(wake: Waker) -> Self {
        let mut chunks = OverlayChunks::default();
        let thread = Background::new(wake, move |request: Request, _| Arc::new(request.build_overlay(&mut chunks)));
        Self { thread, last_request: None, options: OverlayOptions::default(), overlay: None }
    }

    /// Requests a new overlay if the input has changed, and receives the result. With `block`, waits for the result.
    pub fn update(&mut self, input: Option<OverlayInput>, block: bool) {
        let wanted = input.map(|input| Request::new(input, self.options));
        if wanted.as_ref().map(Request::key) != self.last_request.as_ref().map(Request::key) {
            if let Some(request) = &wanted {
                self.thread.start(request.clone());
            }
            self.last_request = wanted;
        }
        if let Some(overlay) = self.thread.poll(block) {
            self.overlay = Some(overlay);
        }
        if self.last_request.is_none() {
            self.overlay = None;
        }
    }
}
