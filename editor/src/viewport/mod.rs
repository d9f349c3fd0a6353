//! The 3D view of the level. Everything but the drawing of the scene works with no OpenGL, as it does in tests.

mod agent_model;
mod camera;
mod canvas;
mod controls;
mod doors;
mod driving;
mod dropping;
mod gizmo;
mod handles;
mod heat;
mod input;
mod nav_overlay;
mod near_misses;
mod overlay;
mod overlay_colors;
mod picking;
mod probe;
mod query_points;
mod routes;
mod scene;
mod shadows;
mod stimulus;
mod storey_cut;
mod terrain_buffers;
mod terrain_chunks;
mod visible_agents;
mod waits;

use std::sync::{Arc, Mutex, PoisonError};

use eframe::egui::{self, Color32, Rect, Sense, Ui, UiBuilder, WidgetInfo, WidgetType, vec2};
use eframe::egui_glow::CallbackFn;
use glam::Vec3;
use prowl_core::draw::{Ink, Shape};
use prowl_core::logic::AssetPath;
use prowl_nav::Bounds;

use crate::commands::{Gait, GizmoMode, Placeable, UiState};
use crate::editors::level::edits::selected_position;
use crate::session::{Selection, Session};
use crate::theme::scene as colors;
use camera::Camera;
pub use overlay_colors::area_color;
use probe::Probe;
pub use scene::Scene;
use scene::SceneFrame;
pub use visible_agents::{VisibleAgent, VisibleAgents};

/// What the camera should frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    Level,
    Selection,
}

#[derive(Default)]
pub struct Viewport {
    scene: Option<Arc<Mutex<Scene>>>,
    camera: Camera,
    /// Waits until the viewport's size and the level's bounds are known.
    pub framing: Option<Framing>,
    /// What the next click places.
    pub placing: Option<Placeable>,
    probe: Option<Probe>,
    stimulus_tool: stimulus::StimulusTool,
    /// The floor under the pointer, while something is being placed or probed.
    hovered_floor: Option<Vec3>,
    /// The pointer and the view's rectangle, while the pointer is in it.
    pointer: Option<(egui::Pos2, Rect)>,
    layers: controls::Layers,
    /// Nothing above this height is drawn or picked.
    cut_off: Option<f32>,
    /// It applies while there is no `cut_off`.
    storey_cut: storey_cut::StoreyCut,
    /// The triangles of the level that are not drawn or picked.
    hidden_triangles: Vec<std::ops::Range<usize>>,
    drag_target: Option<input::DragTarget>,
    gizmo: GizmoMode,
    snapping: gizmo::Snapping,
    gait: Gait,
    /// The camera stays on the selected agent.
    is_following: bool,
    /// The right button is held, so letters fly the camera.
    pub is_flying: bool,
    /// Stopping a run puts away the noise and damage tools.
    was_playing: bool,
    shown_level: Option<AssetPath>,
}

impl Viewport {
    pub fn set_scene(&mut self, scene: Scene) {
        self.scene = Some(Arc::new(Mutex::new(scene)));
    }

    /// Forgets the camera and the tools, for another project.
    pub fn reset(&mut self) {
        *self = Self { scene: self.scene.take(), ..Self::default() };
    }

    /// Frees the GPU's buffers, which must happen while its context is still there.
    pub fn release_scene(&mut self) {
        self.scene = None;
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, ui_state: &mut UiState) {
        let (rect, response) =
            ui.allocate_exact_size(ui.available_size().max(vec2(1.0, 1.0)), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, "3D view"));
        let level = session.level().map(|(path, _)| path.clone());
        if self.shown_level != level {
            self.shown_level = level;
            self.framing = Some(Framing::Level);
            self.cut_off = None;
            self.placing = None;
            self.probe = None;
        }
        self.camera.level = session.open_level.baker.staged.bounds();
        self.hidden_triangles = session.open_level.hidden_triangles(&session.docs);
        self.apply_framing(session, rect);
        self.handle_input(ui, &response, session, ui_state);

        let visible = VisibleAgents::of(session);
        let followed =
            visible.agents.iter().find(|agent| agent.is_selected && self.is_following).map(|it| it.pose.position);
        if let Some(followed) = followed {
            self.camera.target = followed;
        }
        let play = if self.layers.storey_cut { session.play.as_ref() } else { None };
        self.storey_cut.follow(play.and_then(|play| {
            Some((followed.or(play.player().map(|player| player.pose.position))?, play.frame.stage.rays()))
        }));
        self.request_overlay(ui, session);
        match &self.scene {
            None => drop(ui.painter().rect_filled(rect, 0, colors::SKY)),
            Some(scene) => {
                let scene = Arc::downgrade(scene);
                let frame = self.frame(session, &visible, rect);
                let draw = CallbackFn::new(move |info, _| {
                    if let Some(scene) = scene.upgrade() {
                        scene.lock().unwrap_or_else(PoisonError::into_inner).paint(&frame, &info);
                    }
                });
                ui.painter().add(egui::PaintCallback { rect, callback: Arc::new(draw) });
            }
        }
        self.draw_overlay(ui, rect, session, &visible);
        self.handle_asset_drop(ui, &response, session);
        ui.scope_builder(UiBuilder::new().max_rect(rect.shrink(6.0)), |ui| self.controls(ui, session, ui_state));
    }

    fn request_overlay(&mut self, ui: &Ui, session: &mut Session) {
        let options = &mut session.open_level.overlay_builder.options;
        let before = *options;
        options.around = self.camera.target;
        options.asked_about = self.probe.as_ref().and_then(Probe::asked_about);
        if *options != before {
            ui.ctx().request_repaint();
        }
        let aimed_noise = self.hovered_floor.zip(self.stimulus_tool.noise_reach());
        if std::mem::replace(&mut session.open_level.senses.aimed_noise, aimed_noise) != aimed_noise {
            ui.ctx().request_repaint();
        }
        if let Some(probe) = &mut self.probe {
            probe.update(session, self.hovered_floor);
        }
    }

    /// Whether a height is below the cut-off.
    fn shows_height(&self, height: f32) -> bool {
        self.cut_off().is_none_or(|limit| height <= limit)
    }

    /// Whether something that stands at this height is shown. A floor right at the cut-off belongs to what is cut away.
    fn shows_floor(&self, height: f32) -> bool {
        self.shows_height(height + 0.05)
    }

    fn cut_off(&self) -> Option<f32> {
        self.cut_off.or(self.storey_cut.height)
    }

    /// Whether lines and labels at this height are drawn. They show through floors, so those of other storeys are not.
    fn shows_marks_at(&self, height: f32) -> bool {
        let is_far_below = self.cut_off.is_none() && self.storey_cut.height.is_some_and(|cut| height < cut - 4.2);
        self.shows_height(height) && !is_far_below
    }

    fn apply_framing(&mut self, session: &Session, rect: Rect) {
        let is_loaded = !session.has_pending_edits() && session.open_level.baker.has_latest_geometry();
        if !is_loaded {
            return;
        }
        let Some(framing) = self.framing else { return };
        if framing == Framing::Level {
            self.is_following = false;
        }
        let around = |point: Vec3| Bounds { min: point - 5.0, max: point + 5.0 };
        let selected = match session.selection {
            Selection::Piece(index) => piece_bounds(session, index),
            Selection::Route(index) => {
                let waypoints =
                    session.level().and_then(|(_, level)| level.routes.get(index)).map(|route| &route.waypoints);
                Bounds::around(waypoints.into_iter().flatten().flat_map(|it| [it.position - 2.0, it.position + 2.0]))
            }
            Selection::Door(_)
            | Selection::Shadow(_)
            | Selection::Waypoint(..)
            | Selection::Area(_)
            | Selection::Link(_)
            | Selection::Obstacle(_) => selected_position(session).map(around),
            _ => VisibleAgents::of(session)
                .agents
                .iter()
                .find(|agent| agent.is_selected)
                .map(|agent| around(agent.pose.position)),
        };
        let everything = || {
            session
                .open_level
                .baker
                .staged
                .bounds()
                .or(Bounds::around(VisibleAgents::of(session).agents.iter().map(|agent| agent.pose.position)))
        };
        let bounds = match framing {
            Framing::Selection => selected.or_else(everything),
            Framing::Level => everything(),
        };
        self.camera.frame(bounds.unwrap_or(around(Vec3::ZERO)), rect.aspect_ratio());
        self.framing = None;
    }

    /// The agents' debug shapes and the floor that a noise reaches, unless they are switched off.
    fn shapes_with_carry<'a>(
        &self,
        session: &'a Session,
        shapes: &'a [(Shape, Ink)],
    ) -> impl Iterator<Item = &'a (Shape, Ink)> + use<'a> {
        let is_aimed = self.stimulus_tool.noise_reach().is_some();
        let carry = if self.layers.debug_shapes || is_aimed { session.open_level.senses.carry() } else { &[] };
        (if self.layers.debug_shapes { shapes } else { &[] }).iter().chain(carry)
    }

    fn frame(&self, session: &Session, visible: &VisibleAgents, rect: Rect) -> SceneFrame {
        let staged = &session.open_level.baker.staged;
        let edited = session.play.as_ref().filter(|play| play.frame.has_added_geometry).map(|play| &play.frame.stage);
        let cut_off = self.cut_off().unwrap_or(f32::MAX);
        let agents = visible.agents.iter().filter(|agent| agent.has_model && agent.pose.position.y <= cut_off);
        let (instances, distant_instances) = agent_model::by_distance(agents, &self.camera, rect);
        let bounds = staged.bounds();
        let cones = |wanted: Ink| {
            let mut triangles = Vec::new();
            for (shape, _) in visible.shapes.iter().filter(|(_, ink)| *ink == wanted && self.layers.debug_shapes) {
                match shape {
                    Shape::Fan(points) => {
                        triangles.extend(canvas::fan(points).map(|end| clip_to_level(bounds, points[0], end)))
                    }
                    &Shape::Patch { center, size, .. } => triangles.extend(heat::square(center, size)),
                    _ => {}
                }
            }
            triangles
        };
        let shadows = instances.iter().flat_map(|instance| {
            let rim = visible_agents::circle(instance.feet, instance.radius * 1.35);
            (1..rim.len()).flat_map(move |index| [instance.feet, rim[index - 1], rim[index]])
        });
        let shadows = shadows.collect();
        let mut decals = heat::triangles(self.shapes_with_carry(session, &visible.shapes));
        decals.extend([
            (cones(Ink::Sight), colors::SIGHT.gamma_multiply(0.24)),
            (cones(Ink::Suspicion), colors::SEARCHING.gamma_multiply(0.4)),
            (cones(Ink::Alert), colors::ALERT.gamma_multiply(0.42)),
            (shadows, Color32::from_black_alpha(80)),
        ]);
        decals.extend(shadows::patches(session));
        SceneFrame {
            camera: self.camera,
            geometry: edited.or(staged.stage.as_ref()).map(|stage| stage.geometry().clone()),
            overlay: if self.layers.navmesh { session.open_level.overlay_builder.overlay.clone() } else { None },
            hidden_triangles: self.hidden_triangles.clone(),
            is_stale: staged.ready.is_none(),
            hidden: self.layers.hidden_categories(),
            cut_off,
            // Deeper faces would close the rooms that the user has cut open to look into.
            section_depth: if self.cut_off.is_some() { 0.7 } else { storey_cut::CUT_HEIGHT + 0.1 },
            ground_height: staged.bounds().map_or(0.0, |bounds| bounds.min.y - 0.05),
            instances,
            distant_instances,
            solids: self.door_leaves(session),
            decals,
        }
    }
}

/// Clips a line to the level's bounds as seen from above, so that a view cone does not extend past the level.
fn clip_to_level(bounds: Option<Bounds>, from: Vec3, to: Vec3) -> Vec3 {
    let Some(Bounds { min, max }) = bounds else { return to };
    let shares = (to.clamp(min.min(from), max.max(from)) - from) / (to - from);
    from.lerp(to, [shares.x, shares.z].into_iter().fold(1.0, f32::min))
}

/// The box around one piece of the level, as far as it has been loaded.
fn piece_bounds(session: &Session, piece: usize) -> Option<Bounds> {
    session.open_level.baker.staged.stage.as_ref()?.geometry().bounds_of(piece)
}
