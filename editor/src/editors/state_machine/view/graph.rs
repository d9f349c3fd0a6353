//! A machine as a graph: a card a state, and an arrow for each transition, numbered by its priority.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use eframe::egui::{PointerButton, Pos2, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, pos2, vec2};
use prowl_core::brains::state_machine::{Machine, Source};

use super::MachineView;
use crate::commands::{Command, LogicView};
use crate::editors::shared::marks::worst_at;
use crate::editors::state_machine::commands::ADD_STATE;
use crate::editors::state_machine::edits::add_transition;
use crate::editors::state_machine::structure::start_index;
use crate::session::Selection;
use crate::text::capitalized;
use crate::theme::{icon, palette};
use crate::widgets::{CARD, Card, GraphCanvas, Port, hint, named};

/// Between arrows that join the same two states.
const LANE: f32 = 30.0;

const ADVICE: &str = "Drag a state onto another to add a transition, or away to move it.";

/// On a ring, an arrow seldom passes behind a third state. The last place is that of Any State.
fn lay_out(machine: &Machine, view: &LogicView) -> Vec<Pos2> {
    let count = machine.states.len();
    let radius = vec2(CARD.x * 0.8, CARD.y * 1.65) * (count as f32 / 3.0).max(1.0);
    let on_ring = |index: usize| (Vec2::angled(TAU * (index as f32 / count as f32 - 0.25)) * radius).to_pos2();
    let names = machine.states.iter().map(|state| state.name.as_str()).chain([""]);
    let place = |(index, name): (usize, &str)| {
        // A state that was renamed is still at its place in the list.
        let is_gone =
            |(old, _): &&(String, Pos2)| !old.is_empty() && machine.states.iter().all(|state| state.name != *old);
        let kept = view.places.iter().find(|(known, _)| known == name).or(view.places.get(index).filter(is_gone));
        let usual = || if index < count { on_ring(index) } else { pos2(radius.x * 0.9, -radius.y - CARD.y * 1.7) };
        kept.map(|(_, at)| *at).filter(|at| at.is_finite()).unwrap_or_else(usual)
    };
    names.enumerate().map(place).collect()
}

/// Where the way from the middle of a card towards a point leaves the card.
fn edge_of(card: Rect, from: Pos2, towards: Pos2) -> Pos2 {
    let (card, way) = (card.expand(3.0), towards - from);
    let room = vec2(
        if way.x > 0.0 { card.right() } else { card.left() },
        if way.y > 0.0 { card.bottom() } else { card.top() },
    ) - from.to_vec2();
    from + way * (room / way).abs().min_elem().min(1.0)
}

impl MachineView<'_> {
    pub(super) fn graph(&mut self, ui: &mut Ui, view: &mut LogicView) {
        let any = self.machine.states.len();
        if any == 0 {
            return hint(ui, "Add two states, and drag from one to the other to make a transition.");
        }
        let mut places = lay_out(self.machine, view);
        let shows_any = self.machine.transitions.iter().any(|transition| transition.from == Source::Any);
        let shown = &places[..any + usize::from(shows_any)];
        let bounds = shown.iter().fold(Rect::NOTHING, |bounds, &at| bounds.union(Rect::from_min_size(at, CARD)));
        let is_newly_selected = view.last_selected.as_ref().is_some_and(|(last, _)| *last != self.session.selection);
        view.last_selected = Some((self.session.selection.clone(), None));
        // Until the user has laid it out, a machine is shown whole as it grows.
        view.camera.wants_fit |=
            view.places.is_empty() && std::mem::replace(&mut view.fitted, shown.len()) != shown.len();
        let mut surface = GraphCanvas::begin(ui, &mut view.camera, bounds.expand(12.0), places[0], ADVICE);
        if let Some(index) = (0..any).find(|&index| is_newly_selected && self.session.selection == self.state(index)) {
            surface.reveal(places[index]);
        }

        let rects: Vec<Rect> = shown.iter().map(|&at| surface.place(at)).collect();
        let under = |at: Pos2| rects.iter().position(|rect| rect.expand(5.0).contains(at));
        if surface.background.clicked() {
            self.session.select(Selection::Asset(self.path.clone()));
        }
        surface.background.context_menu(|ui| {
            self.ui_state.menu(ui, self.session, &[&[ADD_STATE.command(), Command::Paste, Command::FitGraph]])
        });
        self.arrows(&surface, &rects);
        let (mut joined, mut moved) = (None, None);
        for index in (0..rects.len()).filter(|&index| rects[index].intersects(ui.clip_rect())) {
            let card = self.card(&surface.ui, index);
            let response = surface.card(&mut self.ui_state.cards, index as u32, shown[index], card);
            if index < any {
                self.respond(&response, &self.state(index));
            }
            let is_dropped = response.drag_stopped_by(PointerButton::Primary);
            let pointer =
                response.interact_pointer_pos().filter(|_| is_dropped || response.dragged_by(PointerButton::Primary));
            let Some(pointer) = pointer else { continue };
            match under(pointer).filter(|&other| other != index) {
                Some(other) => {
                    surface.arrow(
                        &[edge_of(rects[index], rects[index].center(), pointer), pointer],
                        Stroke::new(2.0, palette(ui).accent),
                    );
                    joined = is_dropped.then_some((index, other));
                }
                None => {
                    let ghost = Rect::from_center_size(pointer, rects[index].size());
                    surface.ui.painter().rect_stroke(ghost, 4, (1.5, palette(ui).accent), StrokeKind::Middle);
                    moved = is_dropped.then(|| (index, (ghost.min - rects[index].min) / surface.zoom()));
                }
            }
        }
        if let Some((wire, pointer, true)) = surface.loose_wire() {
            let own = wire.key as usize;
            let ends = |other| if wire.port == Port::Output { (own, other) } else { (other, own) };
            joined = under(pointer).filter(|&other| other != own).map(ends);
        }
        drop(surface);

        if let Some((from, to)) = joined.filter(|&(_, to)| to < any) {
            add_transition(self.session, self.path, (from < any).then_some(from), to);
        }
        if let Some((index, way)) = moved {
            places[index] += way;
            let names = self.machine.states.iter().map(|state| state.name.clone()).chain([String::new()]);
            view.places = names.zip(places).collect();
        }
    }

    fn card(&self, ui: &Ui, index: usize) -> Card {
        let palette = palette(ui);
        let Some(state) = self.machine.states.get(index) else {
            let (title, text) = (Source::Any.to_string(), "Leads on from every state".to_owned());
            return Card {
                icon: icon::ASTERISK,
                title,
                text,
                tint: palette.keyword,
                has_output: true,
                ..Card::default()
            };
        };
        let (is_start, activity) = (index == start_index(self.machine), self.activity(state));
        Card {
            icon: if is_start { icon::FLAG } else { icon::CIRCLE },
            title: state.name.clone(),
            text: capitalized(&self.what_it_does(state)),
            tint: if is_start { palette.good } else { palette.accent },
            is_selected: self.session.selection == self.state(index),
            is_off: false,
            glow: activity.as_ref().map(|_| palette.running),
            status: activity.map(|words| (words, palette.running)),
            problem: worst_at(self.session, self.path, "states", index),
            has_input: true,
            has_output: true,
        }
    }

    fn arrows(&mut self, surface: &GraphCanvas, rects: &[Rect]) {
        let states: BTreeMap<&String, usize> = self.machine.states.iter().map(|state| &state.name).zip(0..).collect();
        let mut lanes: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, transition) in self.machine.transitions.iter().enumerate() {
            let sources = match &transition.from {
                Source::Any => vec![self.machine.states.len()],
                Source::States(names) => names.iter().filter_map(|name| states.get(name).copied()).collect(),
            };
            for (from, &to) in sources.into_iter().filter_map(|from| Some((from, states.get(&transition.to)?))) {
                lanes.entry((from.min(to), from.max(to))).or_default().push((index, from > to));
            }
        }
        for ((first, second), arrows) in lanes {
            let (a, b) = (rects[first], rects[second]);
            let across = (b.center() - a.center()).normalized().rot90();
            let spacing = (LANE * surface.zoom()).min((a.size() * across).abs().max_elem() * 0.9 / arrows.len() as f32);
            for (lane, &(index, is_backwards)) in arrows.iter().enumerate() {
                let mut points = if first == second {
                    let (top, rise) = (a.center_top(), (lane + 1) as f32 * LANE * 0.7 * surface.zoom());
                    vec![top - Vec2::X * rise, top - vec2(rise, rise), top + vec2(rise, -rise), top + Vec2::X * rise]
                } else {
                    let aside = across * (lane as f32 - (arrows.len() - 1) as f32 / 2.0) * spacing;
                    let (from, to) = (a.center() + aside, b.center() + aside);
                    vec![edge_of(a, from, to), edge_of(b, to, from)]
                };
                if is_backwards {
                    points.reverse();
                }
                self.arrow(surface, &points, index, (first, second, lane));
            }
        }
    }

    fn arrow(&mut self, surface: &GraphCanvas, points: &[Pos2], index: usize, lane: (usize, usize, usize)) {
        let (palette, own, transition) =
            (palette(&surface.ui), self.transition(index), &self.machine.transitions[index]);
        let has_problem = worst_at(self.session, self.path, "transitions", index).is_some();
        let stroke = match () {
            () if self.session.selection == own => Stroke::new(2.5, palette.accent),
            () if self.has_fired_last(index) => Stroke::new(2.5, palette.running),
            () if has_problem => Stroke::new(1.5, palette.caution),
            () => Stroke::new(1.5, palette.weak),
        };
        surface.arrow(points, stroke);
        let middle = points[points.len() / 2 - 1].lerp(points[points.len() / 2], 0.38);
        let sign = if self.has_fired_last(index) {
            icon::LIGHTNING
        } else if has_problem {
            icon::WARNING
        } else {
            ""
        };
        let badge =
            surface.badge(middle, &format!("{sign}{}", index + 1), stroke.color.lerp_to_gamma(palette.text, 0.4));
        let response = surface.ui.interact(badge.expand(3.0), surface.ui.id().with(lane), Sense::CLICK);
        let sentence = format!("{} → {} {}", transition.from, transition.to, transition.trigger());
        self.respond(&named(response, &format!("Arrow {}", index + 1)).on_hover_text(sentence), &own);
    }
}
