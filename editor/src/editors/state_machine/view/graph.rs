//! A state machine as a graph: a card for each state, and an arrow for each transition, numbered by priority.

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
use crate::widgets::{CARD, Card, GraphCanvas, Port, WireDrag, hint, named};

/// The gap between arrows that join the same two states.
const LANE: f32 = 30.0;

const HELP_TEXT: &str = "Drag a state onto another to add a transition, or to an empty spot to move it.";

/// States go on a ring, where an arrow rarely passes behind a third state. The last position is for Any State.
fn lay_out(machine: &Machine, view: &LogicView) -> Vec<Pos2> {
    let count = machine.states.len();
    let radius = vec2(CARD.x * 0.8, CARD.y * 1.65) * (count as f32 / 3.0).max(1.0);
    let on_ring = |index: usize| (Vec2::angled(TAU * (index as f32 / count as f32 - 0.25)) * radius).to_pos2();
    let names = machine.states.iter().map(|state| state.name.as_str()).chain([""]);
    let place = |(index, name): (usize, &str)| {
        // A renamed state is found by its index in the list.
        let is_gone =
            |(old, _): &&(String, Pos2)| !old.is_empty() && machine.states.iter().all(|state| state.name != *old);
        let kept = view.places.iter().find(|(known, _)| known == name).or(view.places.get(index).filter(is_gone));
        let usual = || if index < count { on_ring(index) } else { pos2(radius.x * 0.9, -radius.y - CARD.y * 1.7) };
        kept.map(|(_, at)| *at).filter(|at| at.is_finite()).unwrap_or_else(usual)
    };
    names.enumerate().map(place).collect()
}

/// The point at which the line from `from`, inside a card, to `towards` leaves the card.
fn edge_of(card: Rect, from: Pos2, towards: Pos2) -> Pos2 {
    let card = card.expand(3.0);
    let offset = towards - from;
    let room = vec2(
        if offset.x > 0.0 { card.right() } else { card.left() },
        if offset.y > 0.0 { card.bottom() } else { card.top() },
    ) - from.to_vec2();
    from + offset * (room / offset).abs().min_elem().min(1.0)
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
        if view.places.is_empty() && view.fitted != shown.len() {
            view.fitted = shown.len();
            view.camera.wants_fit = true;
        }
        let mut canvas = GraphCanvas::begin(ui, &mut view.camera, bounds.expand(12.0), places[0], HELP_TEXT);
        if is_newly_selected && let Some(index) = (0..any).find(|&index| self.session.selection == self.state(index)) {
            canvas.reveal(places[index]);
        }

        let rects: Vec<Rect> = shown.iter().map(|&at| canvas.place(at)).collect();
        let under = |at: Pos2| rects.iter().position(|rect| rect.expand(5.0).contains(at));
        if canvas.background.clicked() {
            self.session.select(Selection::Asset(self.path.clone()));
        }
        canvas.background.context_menu(|ui| {
            self.ui_state.menu(ui, self.session, &[&[ADD_STATE.command(), Command::Paste, Command::FitGraph]])
        });
        self.arrows(&canvas, &rects);
        let mut joined = None;
        let mut moved = None;
        for index in (0..rects.len()).filter(|&index| rects[index].intersects(ui.clip_rect())) {
            let card = self.card(&canvas.ui, index);
            let response = canvas.card(&mut self.ui_state.cards, index as u32, shown[index], card);
            if index < any {
                self.respond(&response, &self.state(index));
            }
            let is_dropped = response.drag_stopped_by(PointerButton::Primary);
            if !is_dropped && !response.dragged_by(PointerButton::Primary) {
                continue;
            }
            let Some(pointer) = response.interact_pointer_pos() else { continue };
            match under(pointer).filter(|&other| other != index) {
                Some(other) => {
                    canvas.arrow(
                        &[edge_of(rects[index], rects[index].center(), pointer), pointer],
                        Stroke::new(2.0, palette(ui).accent),
                    );
                    if is_dropped {
                        joined = Some((index, other));
                    }
                }
                None => {
                    let ghost = Rect::from_center_size(pointer, rects[index].size());
                    canvas.ui.painter().rect_stroke(ghost, 4, (1.5, palette(ui).accent), StrokeKind::Middle);
                    if is_dropped {
                        moved = Some((index, (ghost.min - rects[index].min) / canvas.zoom()));
                    }
                }
            }
        }
        if let Some(WireDrag { wire, pointer, is_dropped: true }) = canvas.dragged_wire() {
            let own = wire.key as usize;
            let ends = |other| if wire.port == Port::Output { (own, other) } else { (other, own) };
            joined = under(pointer).filter(|&other| other != own).map(ends);
        }
        drop(canvas);

        if let Some((from, to)) = joined.filter(|&(_, to)| to < any) {
            add_transition(self.session, self.path, (from < any).then_some(from), to);
        }
        if let Some((index, offset)) = moved {
            places[index] += offset;
            let names = self.machine.states.iter().map(|state| state.name.clone()).chain([String::new()]);
            view.places = names.zip(places).collect();
        }
    }

    fn card(&self, ui: &Ui, index: usize) -> Card {
        let palette = palette(ui);
        let Some(state) = self.machine.states.get(index) else {
            let title = Source::Any.to_string();
            let text = "Applies in every state".to_owned();
            return Card {
                icon: icon::ASTERISK,
                title,
                text,
                tint: palette.keyword,
                has_output: true,
                ..Card::default()
            };
        };
        let is_start = index == start_index(self.machine);
        let activity = self.activity(state);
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

    fn arrows(&mut self, canvas: &GraphCanvas, rects: &[Rect]) {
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
            let a = rects[first];
            let b = rects[second];
            let across = (b.center() - a.center()).normalized().rot90();
            let spacing = (LANE * canvas.zoom()).min((a.size() * across).abs().max_elem() * 0.9 / arrows.len() as f32);
            for (lane, &(index, is_backwards)) in arrows.iter().enumerate() {
                let mut points = if first == second {
                    let top = a.center_top();
                    let rise = (lane + 1) as f32 * LANE * 0.7 * canvas.zoom();
                    vec![top - Vec2::X * rise, top - vec2(rise, rise), top + vec2(rise, -rise), top + Vec2::X * rise]
                } else {
                    let aside = across * (lane as f32 - (arrows.len() - 1) as f32 / 2.0) * spacing;
                    let from = a.center() + aside;
                    let to = b.center() + aside;
                    vec![edge_of(a, from, to), edge_of(b, to, from)]
                };
                if is_backwards {
                    points.reverse();
                }
                self.arrow(canvas, &points, index, (first, second, lane));
            }
        }
    }

    fn arrow(&mut self, canvas: &GraphCanvas, points: &[Pos2], index: usize, lane: (usize, usize, usize)) {
        let palette = palette(&canvas.ui);
        let own = self.transition(index);
        let transition = &self.machine.transitions[index];
        let has_problem = worst_at(self.session, self.path, "transitions", index).is_some();
        let stroke = if self.session.selection == own {
            Stroke::new(2.5, palette.accent)
        } else if self.has_fired_last(index) {
            Stroke::new(2.5, palette.running)
        } else if has_problem {
            Stroke::new(1.5, palette.caution)
        } else {
            Stroke::new(1.5, palette.weak)
        };
        canvas.arrow(points, stroke);
        let middle = points[points.len() / 2 - 1].lerp(points[points.len() / 2], 0.38);
        let sign = if self.has_fired_last(index) {
            icon::LIGHTNING
        } else if has_problem {
            icon::WARNING
        } else {
            ""
        };
        let badge =
            canvas.badge(middle, &format!("{sign}{}", index + 1), stroke.color.lerp_to_gamma(palette.text, 0.4));
        let response = canvas.ui.interact(badge.expand(3.0), canvas.ui.id().with(lane), Sense::CLICK);
        let sentence = format!("{} → {} {}", transition.from, transition.to, transition.trigger());
        self.respond(&named(response, &format!("Arrow {}", index + 1)).on_hover_text(sentence), &own);
    }
}
