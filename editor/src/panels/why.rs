//! Why the watched agent does or does not run what is selected, or else why it does or does not move.

use eframe::egui::{Label, RichText, Ui};
use prowl_core::logic::Clock;

use crate::session::Session;
use crate::text::with_quotes;
use crate::theme::palette;
use crate::widgets::{card, hint, scrolling};

const WHAT_TO_SELECT: &str = "a node, state, transition or behavior to see why it does or does not run.";

pub fn show(ui: &mut Ui, session: &mut Session) {
    scrolling(ui, |ui| {
        let watching =
            session.play.as_ref().zip(session.live()).map(|(play, agent)| (play.is_paused, play.frame.clock, agent.id));
        let Some((is_paused, clock, agent)) = watching else {
            return hint(ui, &format!("Press Play, click an agent, and select {WHAT_TO_SELECT}"));
        };
        let subject = session.selected_subject();
        let is_about_movement = subject.is_none();
        let title = match &subject {
            Some(subject) => session.label_of(subject).unwrap_or_default(),
            None => "Its movement".to_owned(),
        };
        ui.add(Label::new(RichText::new(title).strong()).truncate());
        let name = session.name_of(agent).to_owned();
        // An answer needs a replay, which would slow down a run or a drag along the timeline.
        let may_ask = is_paused && !ui.input(|input| input.pointer.any_down());
        let is_approximate = session.play.as_ref().is_some_and(|play| play.frame.timeline.is_approximate);
        match session.play.as_mut().and_then(|play| play.why(subject, may_ask)) {
            Some((tick, answer)) => {
                ui.weak(format!("For {name}, at {:.2} s", Clock { tick, ..clock }.seconds()));
                if is_approximate {
                    let warning = "This answer is approximate: the recording was made with other simulation rules.";
                    ui.add(Label::new(RichText::new(warning).color(palette(ui).caution)).wrap());
                }
                card(ui, |ui| ui.add(Label::new(with_quotes(answer)).wrap().selectable(true)));
                if session.play.as_ref().is_some_and(|play| play.is_of_older_project) {
                    let warning = "The project has changed since this was recorded, so the recorded logic may differ.";
                    ui.add(Label::new(RichText::new(warning).color(palette(ui).caution)).wrap());
                }
            }
            None if is_paused => hint(ui, "Replaying…"),
            None => hint(ui, "Pause, or press F1, to see the answer."),
        }
        if is_about_movement {
            hint(ui, &format!("Select {WHAT_TO_SELECT}"));
        }
    });
}
