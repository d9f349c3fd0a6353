//! The buttons of a dialog whose action may take seconds, and so runs on another thread.

use eframe::egui::Ui;

use super::dialogs::{attempt, buttons};
use super::projects::waker;
use crate::workers::background::Background;

/// The state of a dialog after one frame.
pub enum TaskStatus<T> {
    Open,
    Canceled,
    Done(T),
}

pub struct TaskOptions<'a> {
    /// The label of the button that starts the task.
    pub verb: &'a str,
    /// Shown while the task runs.
    pub busy_text: &'a str,
    /// Wait for the result in this frame.
    pub block: bool,
}

type Work<T> = Box<dyn FnOnce() -> Result<T, String> + Send>;

pub struct DialogTask<T>(Option<Background<Work<T>, Result<T, String>>>);

impl<T> Default for DialogTask<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Send + 'static> DialogTask<T> {
    pub fn is_running(&self) -> bool {
        self.0.is_some()
    }

    /// Draws the buttons. The first one calls `prepare`, and runs the work that it returns. If either fails, the dialog
    /// stays open and `error` says why.
    pub fn show<W: FnOnce() -> Result<T, String> + Send + 'static>(
        &mut self,
        ui: &mut Ui,
        TaskOptions { verb, busy_text, block }: TaskOptions,
        error: &mut Option<String>,
        prepare: impl FnOnce() -> Result<W, String>,
    ) -> TaskStatus<T> {
        let wake = waker(ui.ctx());
        let was_running = self.is_running();
        let begin = || {
            let work = Box::new(prepare()?);
            self.0.insert(Background::new(wake, |work: Work<T>, _: &dyn Fn(_)| work())).start(work);
            Ok(())
        };
        if !was_running && attempt(ui, verb, error, begin) && !self.is_running() {
            return TaskStatus::Canceled;
        }
        let Some(worker) = &mut self.0 else { return TaskStatus::Open };
        match worker.poll(block) {
            Some(Ok(result)) => return TaskStatus::Done(result),
            Some(Err(why)) => {
                *error = Some(why);
                self.0 = None;
            }
            None if was_running => {
                ui.horizontal(|ui| {
                    ui.spinner();
                    ui.weak(busy_text);
                });
                let is_canceled = buttons(ui, &["Cancel"]).is_some();
                return if is_canceled { TaskStatus::Canceled } else { TaskStatus::Open };
            }
            None => {}
        }
        ui.ctx().request_repaint();
        TaskStatus::Open
    }
}
