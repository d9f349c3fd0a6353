//! The strip below the panels while a level plays: all that has been recorded, and the tick that is shown.

use eframe::egui::{
    Align, Align2, Color32, FontId, Label, Layout, Painter, Pos2, Rangef, Rect, Response, RichText, Sense, Shape, Ui,
    WidgetInfo, WidgetType, pos2, vec2,
};
use prowl_debug::{Frame, Lane, Mark};

use crate::commands::{Command, UiState};
use crate::session::{Play, Session};
use crate::text::{capitalized, with_quotes};
use crate::theme::{self, Palette, SERIES, icon, palette};
use crate::widgets::{Item, chip, named, one_line, picker};

const LANES: [(Lane, &str); 4] =
    [(Lane::State, "State"), (Lane::Behavior, "Behavior"), (Lane::Task, "Task"), (Lane::Event, "Events")];
const LANE_HEIGHT: f32 = 15.0;
const NAMES_WIDTH: f32 = 66.0;
/// The shortest span, in seconds. The span doubles when needed, so that the timeline does not slide under the pointer.
const MIN_SPAN: f64 = 30.0;
/// The pointer hovers over an event within this many screen points.
const HOVER_DISTANCE: f32 = 5.0;

/// The first and the last tick that are shown, while the timeline is zoomed in.
#[derive(Default)]
struct Zoom(Option<TickRange>);

#[derive(Clone, Copy)]
struct TickRange {
    first: f64,
    last: f64,
}

/// Converts between ticks and screen positions.
struct Scale {
    ticks: TickRange,
    x_range: Rangef,
    rate: f64,
    /// The last tick that has been recorded.
    recorded_end: u64,
}

impl Scale {
    fn x(&self, tick: u64) -> f32 {
        self.x_range.min
            + ((tick as f64 - self.ticks.first) / (self.ticks.last - self.ticks.first)) as f32 * self.x_range.span()
    }

    fn tick(&self, x: f32) -> f64 {
        self.ticks.first
            + f64::from((x - self.x_range.min) / self.x_range.span()) * (self.ticks.last - self.ticks.first)
    }
}

pub fn show(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState) {
    ui.spacing_mut().item_spacing.y = 3.0;
    ui.horizontal(|ui| header(ui, session, ui_state));
    let Some(play) = &mut session.play else { return };
    let frame = play.frame.clone();
    let (rect, _) =
        ui.allocate_exact_size(vec2(ui.available_width(), LANE_HEIGHT * (LANES.len() + 1) as f32), Sense::hover());
    let area = rect.with_min_x(rect.left() + NAMES_WIDTH);
    let response = ui.interact(area, ui.id().with("ticks"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Slider, true, "Timeline"));
    let scale = zoomed_scale(ui, &response, &frame, &mut ui_state.local::<Zoom>().0);
    let painter = ui.painter_at(area.expand2(vec2(5.0, 0.0)));
    let palette = palette(ui);
    let row = |index: usize| {
        Rect::from_min_size(area.min + vec2(0.0, index as f32 * LANE_HEIGHT), vec2(area.width(), LANE_HEIGHT))
    };
    painter.rect_filled(area.with_min_y(row(1).top()), 2, palette.panel);
    ruler(&painter, row(0), &scale, palette);
    let mut under_pointer = None;
    for (index, (lane, name)) in (1..).zip(LANES) {
        ui.painter().text(
            pos2(rect.left(), row(index).center().y),
            Align2::LEFT_CENTER,
            name,
            theme::SMALL,
            palette.weak,
        );
        let marks = Vec::from_iter(
            frame.timeline.marks.iter().filter(|it| it.lane == lane || (lane, it.lane) == (Lane::Event, Lane::Symptom)),
        );
        let pointer = response.hover_pos().filter(|at| row(index).contains(*at));
        under_pointer = under_pointer.or(match lane {
            Lane::Event => events(&painter, row(index), &marks, &scale, pointer, palette),
            _ => {
                // Behaviors use the same colors as in the score bars and the score plot.
                let detail = if lane == Lane::Behavior { frame.detail.as_ref() } else { None };
                let archetypes = detail.iter().flat_map(|it| &it.brain.archetypes);
                let names = archetypes.flat_map(|it| &it.behaviors).map(|it| &*it.name).collect();
                spans(&painter, row(index), &marks, names, &scale, pointer, palette)
            }
        });
    }
    flags(&painter, area, &scale, play, palette);
    // A click near an event snaps to the event's tick.
    let snapped = under_pointer
        .filter(|mark| matches!(mark.lane, Lane::Event | Lane::Symptom) && !response.dragged())
        .map(|mark| mark.tick);
    if let Some(pointer) = response.interact_pointer_pos() {
        let tick = snapped
            .unwrap_or(scale.tick(pointer.x).round().max(0.0) as u64)
            .clamp(frame.timeline.start, frame.timeline.end);
        if tick != frame.clock.tick || !play.is_paused {
            play.seek(tick);
        }
    } else if let Some(mark) = under_pointer {
        response.on_hover_text_at_pointer(format!(
            "{:.2} s  {}",
            mark.tick.saturating_sub(1) as f64 / scale.rate,
            capitalized(&mark.text)
        ));
    }
}

fn header(ui: &mut Ui, session: &mut Session, ui_state: &mut UiState) {
    ui.spacing_mut().item_spacing.x = 3.0;
    ui_state.tool(ui, session, Command::StepBack, false);
    ui_state.tool(ui, session, Command::GoToEnd, false);
    ui.add_space(8.0);
    ui.strong(session.agent.as_ref().map_or("No agent selected".to_owned(), |name| format!("Timeline of {name}")));
    ui.add_space(8.0);
    if session.play.as_ref().is_some_and(|play| play.frame.timeline.is_approximate) {
        chip(ui, "approximate", palette(ui).caution).on_hover_text(
            "Another release of Prowl made this recording, with other simulation rules. This tick is between two \
             stored snapshots, so it was simulated again and may differ from the original run.",
        );
        ui.add_space(8.0);
    }
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui_state.tool(ui, session, Command::SaveAsScenario, false);
        ui_state.tool(ui, session, Command::SaveRecording, false);
        for command in [Command::KeepWhatIf, Command::SendToGame] {
            if command.is_enabled(session, ui_state) {
                ui_state.tool(ui, session, command, true);
            }
        }
        symptoms(ui, session);
        let Some(play) = &session.play else { return };
        let (text, color) = status_message(play, palette(ui));
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(Label::new(RichText::new(text).color(color)).truncate())
        });
    });
}

/// The most important message about the current tick.
fn status_message(play: &Play, palette: &Palette) -> (String, Color32) {
    let now = play.frame.clock.tick;
    let timeline = &play.frame.timeline;
    let time = |tick: u64| tick as f64 / f64::from(play.frame.clock.rate);
    match (play.hit.as_ref().filter(|(tick, _)| *tick == now), &timeline.what_if, &play.bookmark) {
        (Some((_, hit)), ..) => (format!("{} {}", icon::HAND_PALM, with_quotes(&hit.message)), palette.bad),
        (_, Some(what_if), _) => {
            let outcome = match &what_if.first_difference {
                Some((tick, name)) => format!("The runs first differ at {:.2} s, for {name}.", time(*tick)),
                None => "No difference so far.".to_owned(),
            };
            (format!("{} What if, from {:.2} s. {outcome}", icon::GHOST, time(what_if.since)), palette.keyword)
        }
        (.., Some(bookmark)) => (format!("{} {}", icon::X_CIRCLE, with_quotes(&bookmark.message)), palette.bad),
        _ if let Some(game) = &play.game => {
            match Vec::from_iter(play.files_differing_from_game().iter().map(|it| it.as_str())) {
                files if !files.is_empty() => (
                    format!("{} The game has different versions of {}.", icon::WARNING, files.join(", ")),
                    palette.caution,
                ),
                _ if game.is_silent => (
                    "The game is not sending data. It may be paused, or stopped in a debugger.".to_owned(),
                    palette.caution,
                ),
                _ if play.is_live() => (
                    format!("{} Attached to {}. Edits go to the game.", icon::PLUGS_CONNECTED, game.address),
                    palette.good,
                ),
                _ => ("The game is still running. Go to the end to see it live.".to_owned(), palette.accent),
            }
        }
        _ if play.is_in_past() => {
            ("In the past. Change anything and press Play to start a what-if run.".to_owned(), palette.accent)
        }
        _ => ("Drag along the timeline to go back, and scroll on it to zoom.".to_owned(), palette.weak),
    }
}

fn symptoms(ui: &mut Ui, session: &mut Session) {
    let Some(frame) = session.play.as_ref().map(|play| play.frame.clone()) else { return };
    let Some(latest) = frame.timeline.symptoms.last() else { return };
    let words = |(agent, mark): &(_, Mark)| format!("{} {}", session.name_of(*agent), mark.text);
    let items = || {
        let time = |mark: &Mark| format!("{:.1} s", mark.tick as f64 / f64::from(frame.clock.rate));
        frame
            .timeline
            .symptoms
            .iter()
            .rev()
            .map(|it| Item { icon: icon::WARNING, detail: time(&it.1), ..Item::new((it.0, it.1.tick), words(it)) })
            .collect()
    };
    let face = format!("{} {}", icon::WARNING, words(latest));
    let (response, chosen) = ui
        .allocate_ui(vec2(300.0, 20.0), |ui| {
            ui.visuals_mut().override_text_color = Some(palette(ui).caution);
            picker(ui, &face, items, None)
        })
        .inner;
    named(response, &face[icon::WARNING.len() + 1..])
        .on_hover_text("Possible problems in this run. Pick one to jump to it.");
    let Some((agent, tick)) = chosen else { return };
    let name = session.name_of(agent).to_owned();
    session.switch_agent(&name);
    if let Some(play) = &mut session.play {
        play.seek(tick);
    }
}

/// Covers the whole run, unless the user has zoomed in. While zoomed in, scrolls to keep the current tick in view.
fn zoomed_scale(ui: &Ui, area: &Response, frame: &Frame, zoom: &mut Option<TickRange>) -> Scale {
    let rate = f64::from(frame.clock.rate);
    let start = frame.timeline.start as f64;
    let now = frame.clock.tick as f64;
    let doublings = ((frame.timeline.end as f64 - start) / (MIN_SPAN * rate)).max(1.0).log2().ceil();
    let whole = MIN_SPAN * rate * doublings.exp2();
    let mut scale = Scale {
        ticks: zoom.unwrap_or(TickRange { first: start, last: start + whole }),
        x_range: area.rect.x_range(),
        rate,
        recorded_end: frame.timeline.end,
    };
    let mut first = scale.ticks.first;
    let mut span = scale.ticks.last - scale.ticks.first;
    let wheel = ui.input(|input| input.smooth_scroll_delta);
    if let Some(pointer) = area.hover_pos() {
        let anchor = scale.tick(pointer.x);
        let wanted = (span * f64::from(-wheel.y / 150.0).exp2()).max(20.0);
        first = anchor - (anchor - first) * wanted / span - f64::from(wheel.x / area.rect.width()) * wanted;
        span = wanted;
    } else if !(first..=first + span).contains(&now) {
        first = now - span * 0.2;
    }
    span = span.min(whole);
    first = first.clamp(start, (start + whole - span).max(start));
    scale.ticks = TickRange { first, last: first + span };
    *zoom = (span < whole).then_some(scale.ticks);
    scale
}

fn ruler(painter: &Painter, rect: Rect, scale: &Scale, palette: &Palette) {
    let min_step = (scale.ticks.last - scale.ticks.first) / scale.rate * f64::from(70.0 / rect.width().max(70.0));
    let decade = 10_f64.powf(min_step.log10().floor());
    let step =
        [1.0, 2.0, 5.0, 10.0].map(|it| it * decade).into_iter().find(|step| *step >= min_step).unwrap_or(min_step);
    for count in (scale.ticks.first / scale.rate / step).ceil() as u64..=(scale.ticks.last / scale.rate / step) as u64 {
        let seconds = count as f64 * step;
        let x = scale.x((seconds * scale.rate).round() as u64);
        painter.vline(x, rect.y_range().shrink(2.0), (1.0, palette.line));
        if x + 36.0 < rect.right() {
            painter.text(
                pos2(x + 4.0, rect.center().y),
                Align2::LEFT_CENTER,
                format!("{} s", (seconds * 100.0).round() / 100.0),
                theme::SMALL,
                palette.weak,
            );
        }
    }
}

/// Draws one lane's spans, and returns the one under the pointer. `names` get the first colors, in order.
fn spans<'a>(
    painter: &Painter,
    rect: Rect,
    marks: &[&'a Mark],
    mut names: Vec<&'a str>,
    scale: &Scale,
    pointer: Option<Pos2>,
    palette: &Palette,
) -> Option<&'a Mark> {
    let mut painted_to = f32::MIN;
    let mut found = None;
    let runs = Vec::from_iter(marks.chunk_by(|a, b| a.text == b.text).map(|same| same[0]));
    for (mark, until) in runs
        .iter()
        .zip(runs.iter().skip(1).map(|next| next.tick).chain([scale.recorded_end]))
        .filter(|(mark, _)| !mark.text.is_empty())
    {
        let index = names.iter().position(|name| **name == *mark.text).unwrap_or_else(|| {
            names.push(&mark.text);
            names.len() - 1
        });
        let left = scale.x(mark.tick).max(rect.left());
        let right = scale.x(until).min(rect.right());
        // Many may fall on one pixel.
        if right < left || right < painted_to + 1.0 {
            continue;
        }
        painted_to = right;
        let span = Rect::from_x_y_ranges(left..=(right - 1.0).max(left + 1.0), rect.y_range().shrink(1.0));
        painter.rect_filled(span, 2, SERIES[index % SERIES.len()].gamma_multiply(0.42));
        label(painter, span, &mark.text, palette.text);
        if found.is_none() && pointer.is_some_and(|at| span.x_range().contains(at.x)) {
            found = Some(*mark);
        }
    }
    found
}

/// Draws a label if there is room, and returns the x of its right end.
fn label(painter: &Painter, room: Rect, text: &str, color: Color32) -> Option<f32> {
    if room.width() <= 30.0 {
        return None;
    }
    let text = one_line(painter, text, (theme::SMALL, color), room.width() - 6.0);
    let left = room.left() + 4.0;
    let size = text.size();
    painter.galley(pos2(left, room.center().y - size.y / 2.0), text, color);
    Some(left + size.x)
}

/// Draws the events, and returns the one whose dot or label is under the pointer.
fn events<'a>(
    painter: &Painter,
    rect: Rect,
    marks: &[&'a Mark],
    scale: &Scale,
    pointer: Option<Pos2>,
    palette: &Palette,
) -> Option<&'a Mark> {
    let nexts = marks.iter().skip(1).map(|next| scale.x(next.tick)).chain([rect.right()]);
    let mut hovered_label = None;
    for (mark, next) in marks.iter().zip(nexts) {
        let at = pos2(scale.x(mark.tick), rect.center().y);
        let color = if mark.lane == Lane::Symptom { palette.caution } else { palette.accent };
        if rect.x_range().contains(at.x) && at.x.floor() != next.floor() {
            if mark.lane == Lane::Symptom {
                painter.text(at, Align2::CENTER_CENTER, icon::WARNING, FontId::proportional(11.0), color);
            } else {
                painter.circle_filled(at, 3.0, color);
            }
            let room = Rect::from_x_y_ranges(at.x + 2.0..=next.min(rect.right()) - 3.0, rect.y_range());
            let label_end = label(painter, room, &mark.text, palette.weak);
            if let (Some(end), Some(pointer)) = (label_end, pointer)
                && (at.x..=end).contains(&pointer.x)
            {
                hovered_label = Some(*mark);
            }
        }
    }
    let distance = |mark: &Mark| pointer.map_or(f32::MAX, |at| (at.x - scale.x(mark.tick)).abs());
    let near = marks.iter().copied().filter(|mark| distance(mark) <= HOVER_DISTANCE);
    near.min_by(|a, b| distance(a).total_cmp(&distance(b))).or(hovered_label)
}

/// Marks where a what-if run began and first differed, a scenario's failure, and the current tick.
fn flags(painter: &Painter, area: Rect, scale: &Scale, play: &Play, palette: &Palette) {
    let flag = |tick: u64, width: f32, color: Color32| {
        let top = pos2(scale.x(tick), area.top());
        painter.vline(top.x, area.y_range(), (width, color));
        painter.add(Shape::convex_polygon(
            vec![top - vec2(5.0, 0.0), top + vec2(5.0, 0.0), top + vec2(0.0, 7.0)],
            color,
            (0.0, color),
        ));
    };
    if let Some(what_if) = &play.frame.timeline.what_if {
        let since = Rangef::new(scale.x(what_if.since), scale.x(play.frame.timeline.end));
        painter.rect_filled(
            Rect::from_x_y_ranges(since, area.top()..=area.top() + LANE_HEIGHT - 2.0),
            2,
            palette.keyword.gamma_multiply(0.22),
        );
        if let Some((tick, _)) = &what_if.first_difference {
            flag(*tick, 2.0, palette.keyword);
        }
    } else if let Some(bookmark) = &play.bookmark {
        flag(bookmark.tick, 3.0, palette.bad);
    }
    flag(play.frame.clock.tick, 1.5, palette.running);
}
