//! The end of a dialog whose action may take seconds, and so runs on another thread.

use eframe::egui::Ui;

use super::dialogs::{attempt, buttons};
use super::projects::waker;
use crate::workers::background::Background;

type Work<T> = Box<dyn FnOnce() -> Result<T, String> + Send>;

pub struct DialogTask<T>(Option<Background<Work<T>, Result<T, String>>>);

impl<T> Default for DialogTask<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Send + 'static> DialogTask<T> {
    pub fn is_under_way(&self) -> bool {
        self.0.is_some()
    }

    /// `Some` once the dialog is over, with the result unless it was canceled. With `block`, it waits for that.
    pub fn show<W: FnOnce() -> Result<T, String> + Send + 'static>(
        &mut self,
        ui: &mut Ui,
        [verb, meanwhile]: [&str; 2],
        (error, block): (&mut Option<String>, bool),
        prepare: impl FnOnce() -> Result<W, String>,
    ) -> Option<Option<T>> {
        let (wake, was_under_way) = (waker(ui.ctx()), self.is_under_way());
        let begin = || {
            let work = Box::new(prepare()?);
            self.0.insert(Background::new(wake, |work: Work<T>, _: &dyn Fn(_)| work())).start(work);
            Ok(())
        };
        if !was_under_way && attempt(ui, verb, error, begin) && !self.is_under_way() {
            return Some(None);
        }
        match self.0.as_mut()?.poll(block) {
            Some(Ok(result)) => return Some(Some(result)),
            Some(Err(why)) => (*error, self.0) = (Some(why), None),
            None if was_under_way => {
                ui.horizontal(|ui| (ui.spinner(), ui.weak(meanwhile)));
                return buttons(ui, &["Cancel"]).map(|_| None);
            }
            None => {}
        }
        ui.ctx().request_repaint();
        None
    }
}
