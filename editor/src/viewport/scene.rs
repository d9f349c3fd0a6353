//! Draws the 3D scene with three-d. Level geometry is uploaded once, the navmesh in chunks as they change, and
//! heightmaps in chunks as they come into view. Agents are instanced.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::{Color32, PaintCallbackInfo};
use glam::Vec3;
use prowl_nav::Geometry;
use three_d::core::{
    Blend, ClearState, Context, Cull, ElementBuffer, InstanceBuffer, Program, RenderStates, RenderTarget, ScissorBox,
    VertexBuffer, Viewport, WriteMask,
};

use super::agent_model;
use super::camera::Camera;
use super::overlay_colors::color_of;
use super::terrain_buffers::TerrainBuffers;
use super::terrain_chunks::{View, chunk_indices};
use crate::theme::scene as colors;
use crate::workers::overlay::NavMeshOverlay;
use crate::workers::overlay_shapes::{OverlayCategory, OverlayShapes};

type GpuVec3 = three_d::Vec3;
type GpuVec4 = three_d::Vec4;

/// One agent to draw.
pub struct AgentInstance {
    pub feet: Vec3,
    pub yaw: f32,
    pub radius: f32,
    /// The factor for its height.
    pub height_scale: f32,
    pub color: Color32,
}

/// All that one frame shows.
pub struct SceneFrame {
    pub camera: Camera,
    pub geometry: Option<Arc<Geometry>>,
    /// The triangles of the geometry that are not drawn.
    pub hidden_triangles: Vec<Range<usize>>,
    pub overlay: Option<Arc<NavMeshOverlay>>,
    /// The level has changed since the navmesh was baked.
    pub is_stale: bool,
    /// The lines of the overlay that are left out.
    pub hidden: Vec<OverlayCategory>,
    /// Nothing above this height is drawn.
    pub cut_off: f32,
    /// Inner faces are drawn down to this many meters below the cut-off.
    pub section_depth: f32,
    pub ground_height: f32,
    pub instances: Vec<AgentInstance>,
    /// The agents that are drawn with the low-detail model.
    pub distant_instances: Vec<AgentInstance>,
    /// Lit triangles that may move from frame to frame.
    pub solids: Vec<(Vec<Vec3>, Color32)>,
    /// Translucent triangles that lie on the floor.
    pub decals: Vec<(Vec<Vec3>, Color32)>,
}

/// Corners, and their normals and shades.
type Model = (VertexBuffer<GpuVec3>, VertexBuffer<GpuVec4>);

struct Lines {
    from: InstanceBuffer<GpuVec3>,
    to: InstanceBuffer<GpuVec3>,
}

struct NavmeshBuffers {
    source: Arc<OverlayShapes>,
    faces: Vec<(OverlayCategory, VertexBuffer<GpuVec3>)>,
    lines: Vec<(OverlayCategory, Lines)>,
}

pub struct Scene {
    context: Context,
    level_program: Program,
    section_program: Program,
    terrain_program: Program,
    ground_program: Program,
    decal_program: Program,
    line_program: Program,
    agent_program: Program,
    /// Two triangles over x from 0 to 1 and y from -1 to 1.
    quad: VertexBuffer<GpuVec3>,
    near_model: Model,
    distant_model: Model,
    level: Option<(Arc<Geometry>, VertexBuffer<GpuVec3>)>,
    /// The triangles that the `level` buffer leaves out.
    hidden_triangles: Vec<Range<usize>>,
    terrains: Vec<TerrainBuffers>,
    chunk_indices: ElementBuffer<u32>,
    navmesh: Vec<NavmeshBuffers>,
}

fn gpu(point: Vec3) -> GpuVec3 {
    point.to_array().into()
}

fn gpu_color(color: Color32, alpha: f32) -> GpuVec4 {
    let [red, green, blue, _] = color.to_normalized_gamma_f32();
    [red, green, blue, alpha].into()
}

impl Scene {
    pub fn new(gl: Arc<eframe::glow::Context>) -> Result<Self, three_d::CoreError> {
        let context = Context::from_gl_context(gl)?;
        let program = |source: &str| {
            let stage = |name: &str| format!("#define {name}\n{}\n{source}", include_str!("shaders/common.glsl"));
            Program::from_source(&context, &stage("VERTEX"), &stage("FRAGMENT"))
        };
        let corners = [(0.0, -1.0), (1.0, -1.0), (1.0, 1.0), (0.0, -1.0), (1.0, 1.0), (0.0, 1.0)]
            .map(|(x, y)| GpuVec3::new(x, y, 0.0));
        let model = |vertices: Vec<(Vec3, glam::Vec4)>| {
            let (positions, normals): (Vec<_>, Vec<_>) =
                vertices.into_iter().map(|(at, normal)| (gpu(at), GpuVec4::from(normal.to_array()))).unzip();
            (VertexBuffer::new_with_data(&context, &positions), VertexBuffer::new_with_data(&context, &normals))
        };
        Ok(Self {
            level_program: program(include_str!("shaders/level.glsl"))?,
            section_program: program(include_str!("shaders/section.glsl"))?,
            terrain_program: program(include_str!("shaders/terrain.glsl"))?,
            ground_program: program(include_str!("shaders/ground.glsl"))?,
            decal_program: program(include_str!("shaders/decal.glsl"))?,
            line_program: program(include_str!("shaders/line.glsl"))?,
            agent_program: program(include_str!("shaders/figure.glsl"))?,
            quad: VertexBuffer::new_with_data(&context, &corners),
            near_model: model(agent_model::vertices()),
            distant_model: model(agent_model::distant_model()),
            level: None,
            hidden_triangles: Vec::new(),
            terrains: Vec::new(),
            chunk_indices: ElementBuffer::new_with_data(&context, &chunk_indices()),
            navmesh: Vec::new(),
            context,
        })
    }

    fn upload(&self, points: impl Iterator<Item = Vec3>) -> VertexBuffer<GpuVec3> {
        VertexBuffer::new_with_data(&self.context, &points.map(gpu).collect::<Vec<_>>())
    }

    fn upload_what_changed(&mut self, frame: &SceneFrame) {
        if let Some(geometry) = &frame.geometry
            && (self.level.as_ref().is_none_or(|(known, _)| !Arc::ptr_eq(known, geometry))
                || self.hidden_triangles != frame.hidden_triangles)
        {
            let is_shown = |index: &usize| frame.hidden_triangles.iter().all(|hidden| !hidden.contains(index));
            let shown = geometry.stored_triangles().filter(|(index, _)| is_shown(index));
            self.level = Some((geometry.clone(), self.upload(shown.flat_map(|(_, corners)| corners))));
            self.hidden_triangles.clone_from(&frame.hidden_triangles);
            let mut earlier = std::mem::take(&mut self.terrains);
            for (_, terrain) in geometry.terrains().filter(|(first_triangle, _)| is_shown(first_triangle)) {
                self.terrains.push(match earlier.iter().position(|buffers| buffers.terrain == *terrain) {
                    Some(unchanged) => earlier.swap_remove(unchanged),
                    None => TerrainBuffers::new(terrain.clone()),
                });
            }
        }
        if let Some(overlay) = &frame.overlay {
            let mut earlier = std::mem::take(&mut self.navmesh);
            for chunk in &overlay.chunks {
                let buffers = match earlier.iter().position(|known| Arc::ptr_eq(&known.source, chunk)) {
                    Some(unchanged) => earlier.swap_remove(unchanged),
                    None => self.upload_chunk(chunk),
                };
                self.navmesh.push(buffers);
            }
        }
    }

    fn upload_chunk(&self, chunk: &Arc<OverlayShapes>) -> NavmeshBuffers {
        let ends = |lines: &[[Vec3; 2]], end: usize| {
            InstanceBuffer::new_with_data(&self.context, &lines.iter().map(|line| gpu(line[end])).collect::<Vec<_>>())
        };
        let faces =
            chunk.faces.iter().map(|(category, corners)| (category.clone(), self.upload(corners.iter().copied())));
        let lines = chunk
            .lines
            .iter()
            .map(|(category, lines)| (category.clone(), Lines { from: ends(lines, 0), to: ends(lines, 1) }));
        NavmeshBuffers { source: chunk.clone(), faces: faces.collect(), lines: lines.collect() }
    }

    pub fn paint(&mut self, frame: &SceneFrame, info: &PaintCallbackInfo) {
        let area = info.viewport_in_pixels();
        let clip = info.clip_rect_in_pixels();
        let viewport = Viewport {
            x: area.left_px,
            y: area.from_bottom_px,
            width: area.width_px as u32,
            height: area.height_px as u32,
        };
        let clip = ScissorBox {
            x: clip.left_px,
            y: clip.from_bottom_px,
            width: clip.width_px as u32,
            height: clip.height_px as u32,
        };
        let scissor = clip.intersection(viewport);
        // An empty scissor box would turn the scissor off, and the scene would cover the window.
        if scissor.width == 0 || scissor.height == 0 {
            return;
        }
        self.upload_what_changed(frame);
        let meters_per_point = Camera::meters_per_point(info.viewport);
        for terrain in &mut self.terrains {
            terrain.update(&self.context, &View { camera: &frame.camera, aspect: viewport.aspect(), meters_per_point });
        }
        let sky = gpu_color(colors::SKY, 1.0);
        let screen = RenderTarget::screen(&self.context, info.screen_size_px[0], info.screen_size_px[1]);
        screen.clear_partially(scissor, ClearState::color_and_depth(sky.x, sky.y, sky.z, 1.0, 1.0));
        let pass = Pass { scene: self, frame, viewport, meters_per_point };
        let Ok(_) = screen.write_partially(scissor, || {
            pass.draw();
            Ok::<_, std::convert::Infallible>(())
        });
    }
}

struct Pass<'a> {
    scene: &'a Scene,
    frame: &'a SceneFrame,
    viewport: Viewport,
    meters_per_point: f32,
}

impl Pass<'_> {
    fn draw(&self) {
        let Self { scene, frame, .. } = *self;
        let solid = RenderStates { cull: Cull::Back, ..RenderStates::default() };
        let navmesh = if frame.overlay.is_some() { &scene.navmesh[..] } else { &[] };
        let faces = || navmesh.iter().flat_map(|buffers| &buffers.faces);
        // Culling lets the camera see into closed rooms, as it would in a game.
        if let Some((_, voxels)) = faces().find(|(category, _)| *category == OverlayCategory::Voxel) {
            self.triangles(&scene.level_program, voxels, gpu_color(colors::VOXEL, 1.0), solid);
        } else if let (Some(_), Some((_, triangles))) = (&frame.geometry, &scene.level) {
            if triangles.count() > 0 {
                self.triangles(&scene.level_program, triangles, gpu_color(colors::LEVEL, 1.0), solid);
                if frame.cut_off < f32::MAX {
                    let inside = RenderStates { cull: Cull::Front, ..solid };
                    scene.section_program.use_uniform("depth", frame.section_depth);
                    self.triangles(&scene.section_program, triangles, gpu_color(colors::SECTION, 1.0), inside);
                }
            }
            self.terrains();
        }
        for (corners, color) in frame.solids.iter().filter(|(corners, _)| !corners.is_empty()) {
            let corners = scene.upload(corners.iter().copied());
            self.triangles(&scene.level_program, &corners, gpu_color(*color, 1.0), RenderStates::default());
        }
        for (instances, model) in
            [(&frame.instances, &scene.near_model), (&frame.distant_instances, &scene.distant_model)]
        {
            if !instances.is_empty() {
                self.instances(instances, model, solid);
            }
        }

        scene.ground_program.use_uniform(
            "ground",
            GpuVec4::new(
                frame.camera.target.x,
                frame.ground_height,
                frame.camera.target.z,
                frame.camera.distance * 1.5,
            ),
        );
        self.triangles(&scene.ground_program, &scene.quad, gpu_color(colors::GRID, 1.0), translucent());
        for (category, corners) in faces().filter(|(category, _)| *category != OverlayCategory::Voxel) {
            let (color, alpha) = if frame.is_stale { (colors::STALE_NAVMESH, 0.5) } else { color_of(category) };
            self.triangles(&scene.decal_program, corners, gpu_color(color, alpha), translucent());
        }
        for (category, lines) in
            navmesh.iter().flat_map(|buffers| &buffers.lines).filter(|(category, _)| !frame.hidden.contains(category))
        {
            let (color, alpha) = color_of(category);
            self.lines(lines, gpu_color(color, alpha), if *category == OverlayCategory::Portal { 1.0 } else { 1.3 });
        }
        for (corners, color) in frame.decals.iter().filter(|(corners, _)| !corners.is_empty()) {
            let [red, green, blue, alpha] = color.to_srgba_unmultiplied();
            let color = gpu_color(Color32::from_rgb(red, green, blue), f32::from(alpha) / 255.0);
            self.triangles(&scene.decal_program, &scene.upload(corners.iter().copied()), color, translucent());
        }
    }

    fn prepare(&self, program: &Program) {
        let camera = &self.frame.camera;
        program.use_uniform("view", three_d::Mat4::from(camera.matrix(self.viewport.aspect()).to_cols_array_2d()));
        program.use_uniform("eye", gpu(camera.eye()));
        program.use_uniform_if_required("cut_off", self.frame.cut_off);
    }

    fn triangles(&self, program: &Program, corners: &VertexBuffer<GpuVec3>, color: GpuVec4, states: RenderStates) {
        self.prepare(program);
        program.use_uniform("color", color);
        program.use_vertex_attribute("position", corners);
        program.draw_arrays(states, self.viewport, corners.vertex_count());
    }

    fn terrains(&self) {
        let program = &self.scene.terrain_program;
        for chunk in self.scene.terrains.iter().flat_map(TerrainBuffers::visible) {
            self.prepare(program);
            program.use_uniform("color", gpu_color(colors::LEVEL, 1.0));
            program.use_vertex_attribute("position", &chunk.positions);
            program.use_vertex_attribute("normal", &chunk.normals);
            // Nothing is culled, because a heightmap may be mirrored.
            program.draw_elements(RenderStates::default(), self.viewport, &self.scene.chunk_indices);
        }
    }

    fn lines(&self, lines: &Lines, color: GpuVec4, width: f32) {
        let program = &self.scene.line_program;
        if lines.from.instance_count() > 0 {
            self.prepare(program);
            program.use_uniform("color", color);
            program.use_uniform("half_width", width / 2.0 * self.meters_per_point);
            program.use_vertex_attribute("position", &self.scene.quad);
            program.use_instance_attribute("from", &lines.from);
            program.use_instance_attribute("to", &lines.to);
            program.draw_arrays_instanced(translucent(), self.viewport, 6, lines.from.instance_count());
        }
    }

    fn instances(&self, instances: &[AgentInstance], (positions, normals): &Model, states: RenderStates) {
        let program = &self.scene.agent_program;
        let buffer = |read: fn(&AgentInstance) -> GpuVec4| {
            InstanceBuffer::new_with_data(&self.scene.context, &instances.iter().map(read).collect::<Vec<_>>())
        };
        let poses = buffer(|instance| gpu(instance.feet).extend(instance.yaw));
        let looks = buffer(|instance| gpu_color(instance.color, instance.radius));
        let height_scales = InstanceBuffer::new_with_data(
            &self.scene.context,
            &Vec::from_iter(instances.iter().map(|it| it.height_scale)),
        );
        self.prepare(program);
        program.use_vertex_attribute("position", positions);
        program.use_vertex_attribute("normal_and_shade", normals);
        program.use_instance_attribute("feet_and_yaw", &poses);
        program.use_instance_attribute("color_and_radius", &looks);
        program.use_instance_attribute("height_scale", &height_scales);
        program.draw_arrays_instanced(states, self.viewport, positions.vertex_count(), instances.len() as u32);
    }
}

/// The window's alpha is left alone, or the desktop could show through.
fn translucent() -> RenderStates {
    RenderStates {
        write_mask: WriteMask { alpha: false, ..WriteMask::COLOR },
        blend: Blend::TRANSPARENCY,
        ..RenderStates::default()
    }
}
