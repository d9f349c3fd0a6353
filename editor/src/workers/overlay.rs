//! Turns a navmesh, or a stage of its bake, into triangles and lines to draw, on a thread of its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use prowl_nav::{BakeStages, Bounds, Geometry, NavMesh, Verdict, Volume};

use super::background::{Background, Waker};
use super::bake::Baked;
use super::reachability::{ReachabilityInput, Unreachable};

/// In a level that is wider than this many cells, the bake stages are shown only around the camera.
const MAX_CELLS: f32 = 768.0;
/// Islands and sheets cycle through this many colors.
pub const NUMBERED_COLORS: u32 = 8;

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

/// What some triangles or lines stand for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum OverlayCategory {
    Floor,
    Area(String),
    Numbered(u32),
    Verdict(Verdict),
    Voxel,
    Portal,
    Wall,
    Outline,
    Tile,
}

/// A navmesh as it is shown.
pub struct NavMeshOverlay {
    /// With the obstacles carved out, and the links switched.
    pub mesh: Arc<NavMesh>,
    /// The corners of triangles.
    pub faces: BTreeMap<OverlayCategory, Vec<Vec3>>,
    pub lines: BTreeMap<OverlayCategory, Vec<[Vec3; 2]>>,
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
    pub obstacles: Vec<Volume>,
    pub switched_links: Vec<(String, bool)>,
    pub reachability: ReachabilityInput,
}

#[derive(Clone)]
struct Request {
    input: OverlayInput,
    view: OverlayView,
    region: Option<Bounds>,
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
        Self { input, view, region, asked_about }
    }

    fn key(&self) -> impl PartialEq + '_ {
        let OverlayInput { baked, geometry, obstacles, switched_links, reachability } = &self.input;
        let sources = (Arc::as_ptr(baked), geometry.as_ref().map(Arc::as_ptr), obstacles, switched_links);
        (sources, reachability, self.view, self.region, self.asked_about)
    }

    fn stages(&self, region: Bounds) -> Option<BakeStages> {
        let OverlayInput { baked, geometry, .. } = &self.input;
        baked.mesh.bake_stages(geometry.as_ref()?, &baked.settings, region).ok()
    }

    fn build_overlay(&self) -> NavMeshOverlay {
        let OverlayInput { baked, geometry, obstacles, switched_links, reachability } = &self.input;
        let mut mesh = if obstacles.is_empty() {
            baked.mesh.clone()
        } else {
            Arc::new(baked.mesh.carve(obstacles.iter().copied()))
        };
        for (name, enabled) in switched_links {
            Arc::make_mut(&mut mesh).set_link_enabled(name, *enabled);
        }
        let verdict =
            self.asked_about.and_then(|at| Some((at, self.stages(Bounds { min: at, max: at })?.verdict_at(at))));
        let unreachable = match (verdict, geometry) {
            (Some((at, Some(Verdict::Walkable))), Some(geometry)) => reachability.check(baked, &mesh, geometry, at),
            _ => None,
        };
        let mut overlay = NavMeshOverlay { mesh, faces: BTreeMap::new(), lines: BTreeMap::new(), verdict, unreachable };
        match self.region.and_then(|region| self.stages(region)) {
            Some(stages) => overlay.add_stage(stages, self.view),
            None => overlay.add_polygons(self.view),
        }
        let sides =
            baked.mesh.tile_outlines().flat_map(|ring| [0, 1, 2, 3].map(|side| [ring[side], ring[(side + 1) % 4]]));
        overlay.lines.insert(OverlayCategory::Tile, sides.collect());
        overlay
    }
}

impl NavMeshOverlay {
    fn add_face(&mut self, category: OverlayCategory, corners: &[Vec3]) {
        let fan = corners[1..].windows(2).flat_map(|side| [corners[0], side[0], side[1]]);
        self.faces.entry(category).or_default().extend(fan);
    }

    fn add_polygons(&mut self, view: OverlayView) {
        let surface = self.mesh.surface();
        let at = |vertex: u32| surface.vertices[vertex as usize];
        for face in &surface.faces {
            let category = match face.area {
                _ if view == OverlayView::Islands => OverlayCategory::Numbered(face.island % NUMBERED_COLORS),
                Some(area) => OverlayCategory::Area(self.mesh.area_names()[area].clone()),
                None => OverlayCategory::Floor,
            };
            self.add_face(category, &face.corners.iter().copied().map(at).collect::<Vec<_>>());
        }
        for (category, lines) in [(OverlayCategory::Wall, &surface.walls), (OverlayCategory::Portal, &surface.portals)]
        {
            self.lines.insert(category, lines.iter().map(|ends| ends.map(at)).collect());
        }
    }

    fn add_stage(&mut self, stages: BakeStages, view: OverlayView) {
        for patch in &stages.patches {
            let Bounds { min, max } = patch.bounds;
            let ring = |y: f32| {
                [(min.x, min.z), (min.x, max.z), (max.x, max.z), (max.x, min.z)].map(|(x, z)| Vec3::new(x, y, z))
            };
            let top = ring(max.y);
            let bottom = ring(min.y);
            match (view, patch.layer) {
                (OverlayView::Voxels, _) => {
                    self.add_face(OverlayCategory::Voxel, &top);
                    for (a, b) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
                        self.add_face(OverlayCategory::Voxel, &[top[a], bottom[a], bottom[b], top[b]]);
                    }
                }
                (OverlayView::Floors, _) => self.add_face(OverlayCategory::Verdict(patch.verdict), &top),
                (OverlayView::Sheets, Some(layer)) => {
                    self.add_face(OverlayCategory::Numbered(layer % NUMBERED_COLORS), &top)
                }
                (_, Some(_)) => self.add_face(OverlayCategory::Floor, &top),
                (_, None) => {}
            }
        }
        let lines = match view {
            OverlayView::Outlines => stages.outlines,
            OverlayView::Straightened => stages.straightened,
            _ => return,
        };
        self.lines.insert(OverlayCategory::Outline, lines);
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
        let thread = Background::new(wake, |request: Request, _| Arc::new(request.build_overlay()));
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
