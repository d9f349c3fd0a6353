//! Draws the 3D scene with three-d. Level geometry and the navmesh are uploaded once, and agents are instanced.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::{Color32, PaintCallbackInfo};
use glam::Vec3;
use prowl_nav::Geometry;
use three_d::core::{
    Blend, ClearState, Context, Cull, InstanceBuffer, Program, RenderStates, RenderTarget, ScissorBox, VertexBuffer,
    Viewport, WriteMask,
};

use super::camera::Camera;
use super::figure;
use super::paints::color_of;
use crate::survey::{Paint, Survey};
use crate::theme::scene as colors;

type GpuVec3 = three_d::Vec3;
type GpuVec4 = three_d::Vec4;

/// One agent to draw.
pub struct Figure {
    pub feet: Vec3,
    pub yaw: f32,
    pub radius: f32,
    pub color: Color32,
}

/// All that one frame shows.
pub struct Picture {
    pub camera: Camera,
    pub geometry: Option<Arc<Geometry>>,
    /// Those of the geometry that are left out.
    pub hidden_triangles: Vec<Range<usize>>,
    pub survey: Option<Arc<Survey>>,
    /// The level has changed since the navmesh was baked.
    pub is_stale: bool,
    /// The lines of the survey that are left out.
    pub hidden: Vec<Paint>,
    /// Nothing above this height is drawn.
    pub cut_off: f32,
    pub ground_height: f32,
    pub figures: Vec<Figure>,
    /// Those that are far away.
    pub specks: Vec<Figure>,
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
    source: Arc<Survey>,
    faces: Vec<(Paint, VertexBuffer<GpuVec3>)>,
    lines: Vec<(Paint, Lines)>,
}

pub struct Scene {
    context: Context,
    level_program: Program,
    ground_program: Program,
    decal_program: Program,
    line_program: Program,
    figure_program: Program,
    /// Two triangles over x from 0 to 1 and y from -1 to 1.
    quad: VertexBuffer<GpuVec3>,
    figure: Model,
    speck: Model,
    level: Option<(Arc<Geometry>, VertexBuffer<GpuVec3>)>,
    /// What that buffer is without.
    hidden_triangles: Vec<Range<usize>>,
    navmesh: Option<NavmeshBuffers>,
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
            ground_program: program(include_str!("shaders/ground.glsl"))?,
            decal_program: program(include_str!("shaders/decal.glsl"))?,
            line_program: program(include_str!("shaders/line.glsl"))?,
            figure_program: program(include_str!("shaders/figure.glsl"))?,
            quad: VertexBuffer::new_with_data(&context, &corners),
            figure: model(figure::vertices()),
            speck: model(figure::speck()),
            level: None,
            hidden_triangles: Vec::new(),
            navmesh: None,
            context,
        })
    }

    fn upload(&self, points: impl Iterator<Item = Vec3>) -> VertexBuffer<GpuVec3> {
        VertexBuffer::new_with_data(&self.context, &points.map(gpu).collect::<Vec<_>>())
    }

    fn upload_what_changed(&mut self, picture: &Picture) {
        if let Some(geometry) = &picture.geometry
            && (self.level.as_ref().is_none_or(|(known, _)| !Arc::ptr_eq(known, geometry))
                || self.hidden_triangles != picture.hidden_triangles)
        {
            let is_shown = |index: &usize| picture.hidden_triangles.iter().all(|hidden| !hidden.contains(index));
            let shown = geometry.triangles().enumerate().filter(|(index, _)| is_shown(index));
            self.level = Some((geometry.clone(), self.upload(shown.flat_map(|(_, corners)| corners))));
            self.hidden_triangles.clone_from(&picture.hidden_triangles);
        }
        if let Some(survey) = &picture.survey
            && self.navmesh.as_ref().is_none_or(|known| !Arc::ptr_eq(&known.source, survey))
        {
            let ends = |lines: &[[Vec3; 2]], end: usize| {
                InstanceBuffer::new_with_data(
                    &self.context,
                    &lines.iter().map(|line| gpu(line[end])).collect::<Vec<_>>(),
                )
            };
            let faces =
                survey.faces.iter().map(|(paint, corners)| (paint.clone(), self.upload(corners.iter().copied())));
            let lines = survey
                .lines
                .iter()
                .map(|(paint, lines)| (paint.clone(), Lines { from: ends(lines, 0), to: ends(lines, 1) }));
            self.navmesh =
                Some(NavmeshBuffers { source: survey.clone(), faces: faces.collect(), lines: lines.collect() });
        }
    }

    pub fn paint(&mut self, picture: &Picture, info: &PaintCallbackInfo) {
        let (area, clip) = (info.viewport_in_pixels(), info.clip_rect_in_pixels());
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
        self.upload_what_changed(picture);
        let sky = gpu_color(colors::SKY, 1.0);
        let screen = RenderTarget::screen(&self.context, info.screen_size_px[0], info.screen_size_px[1]);
        screen.clear_partially(scissor, ClearState::color_and_depth(sky.x, sky.y, sky.z, 1.0, 1.0));
        let pass = Pass { scene: self, picture, viewport, metres_per_point: Camera::metres_per_point(info.viewport) };
        let Ok(_) = screen.write_partially(scissor, || {
            pass.draw();
            Ok::<_, std::convert::Infallible>(())
        });
    }
}

struct Pass<'a> {
    scene: &'a Scene,
    picture: &'a Picture,
    viewport: Viewport,
    metres_per_point: f32,
}

impl Pass<'_> {
    fn draw(&self) {
        let (scene, picture) = (self.scene, self.picture);
        let solid = RenderStates { cull: Cull::Back, ..RenderStates::default() };
        let navmesh = scene.navmesh.as_ref().filter(|_| picture.survey.is_some());
        let faces = || navmesh.iter().flat_map(|buffers| &buffers.faces);
        // Culling lets the camera see into closed rooms, as it would in a game.
        if let Some((_, voxels)) = faces().find(|(paint, _)| *paint == Paint::Voxel) {
            self.triangles(&scene.level_program, voxels, gpu_color(colors::VOXEL, 1.0), solid);
        } else if let Some((_, triangles)) =
            scene.level.as_ref().filter(|(_, buffer)| picture.geometry.is_some() && buffer.count() > 0)
        {
            self.triangles(&scene.level_program, triangles, gpu_color(colors::LEVEL, 1.0), solid);
        }
        for (figures, model) in [(&picture.figures, &scene.figure), (&picture.specks, &scene.speck)] {
            if !figures.is_empty() {
                self.figures(figures, model, solid);
            }
        }

        scene.ground_program.use_uniform(
            "ground",
            GpuVec4::new(
                picture.camera.target.x,
                picture.ground_height,
                picture.camera.target.z,
                picture.camera.distance * 1.5,
            ),
        );
        self.triangles(&scene.ground_program, &scene.quad, gpu_color(colors::GRID, 1.0), translucent());
        for (paint, corners) in faces().filter(|(paint, _)| *paint != Paint::Voxel) {
            let (color, alpha) = if picture.is_stale { (colors::STALE_NAVMESH, 0.5) } else { color_of(paint) };
            self.triangles(&scene.decal_program, corners, gpu_color(color, alpha), translucent());
        }
        for (paint, lines) in
            navmesh.iter().flat_map(|buffers| &buffers.lines).filter(|(paint, _)| !picture.hidden.contains(paint))
        {
            let (color, alpha) = color_of(paint);
            self.lines(lines, gpu_color(color, alpha), if *paint == Paint::Portal { 1.0 } else { 1.3 });
        }
        for (corners, color) in picture.decals.iter().filter(|(corners, _)| !corners.is_empty()) {
            let [red, green, blue, alpha] = color.to_srgba_unmultiplied();
            let color = gpu_color(Color32::from_rgb(red, green, blue), f32::from(alpha) / 255.0);
            self.triangles(&scene.decal_program, &scene.upload(corners.iter().copied()), color, translucent());
        }
    }

    fn prepare(&self, program: &Program) {
        let camera = &self.picture.camera;
        program.use_uniform("view", three_d::Mat4::from(camera.matrix(self.viewport.aspect()).to_cols_array_2d()));
        program.use_uniform("eye", gpu(camera.eye()));
        program.use_uniform_if_required("cut_off", self.picture.cut_off);
    }

    fn triangles(&self, program: &Program, corners: &VertexBuffer<GpuVec3>, color: GpuVec4, states: RenderStates) {
        self.prepare(program);
        program.use_uniform("color", color);
        program.use_vertex_attribute("position", corners);
        program.draw_arrays(states, self.viewport, corners.vertex_count());
    }

    fn lines(&self, lines: &Lines, color: GpuVec4, width: f32) {
        let program = &self.scene.line_program;
        if lines.from.instance_count() > 0 {
            self.prepare(program);
            program.use_uniform("color", color);
            program.use_uniform("half_width", width / 2.0 * self.metres_per_point);
            program.use_vertex_attribute("position", &self.scene.quad);
            program.use_instance_attribute("from", &lines.from);
            program.use_instance_attribute("to", &lines.to);
            program.draw_arrays_instanced(translucent(), self.viewport, 6, lines.from.instance_count());
        }
    }

    fn figures(&self, figures: &[Figure], (positions, normals): &Model, states: RenderStates) {
        let program = &self.scene.figure_program;
        let instances = |read: fn(&Figure) -> GpuVec4| {
            InstanceBuffer::new_with_data(&self.scene.context, &figures.iter().map(read).collect::<Vec<_>>())
        };
        let (poses, looks) = (
            instances(|figure| gpu(figure.feet).extend(figure.yaw)),
            instances(|figure| gpu_color(figure.color, figure.radius)),
        );
        self.prepare(program);
        program.use_vertex_attribute("position", positions);
        program.use_vertex_attribute("normal_and_shade", normals);
        program.use_instance_attribute("feet_and_yaw", &poses);
        program.use_instance_attribute("color_and_radius", &looks);
        program.draw_arrays_instanced(states, self.viewport, positions.vertex_count(), figures.len() as u32);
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
