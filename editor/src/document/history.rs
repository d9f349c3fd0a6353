//! Undo and redo, as named snapshots.

/// Older steps are forgotten.
const MAX_STEPS: usize = 1000;

/// The states before and after the present one, each with the name of the edit that lies between.
pub struct History<T> {
    past: Vec<(String, T)>,
    future: Vec<(String, T)>,
    /// The last step belongs to a gesture that is still going on.
    is_in_gesture: bool,
}

impl<T> Default for History<T> {
    fn default() -> Self {
        Self { past: Vec::new(), future: Vec::new(), is_in_gesture: false }
    }
}

impl<T> History<T> {
    /// Notes the state from before an edit. All edits up to [`end_gesture`](Self::end_gesture) are one step.
    pub fn record(&mut self, name: &str, before: T) {
        self.future.clear();
        if !self.is_in_gesture {
            self.is_in_gesture = true;
            self.push(name, before);
        }
    }

    pub fn end_gesture(&mut self) {
        self.is_in_gesture = false;
    }

    /// Whether the next edit would join the last step.
    pub fn is_in_gesture(&self) -> bool {
        self.is_in_gesture
    }

    pub fn undo_name(&self) -> Option<&str> {
        self.past.last().map(|(name, _)| name.as_str())
    }

    pub fn redo_name(&self) -> Option<&str> {
        self.future.last().map(|(name, _)| name.as_str())
    }

    /// The states that undo leads back to.
    pub fn past(&self) -> impl Iterator<Item = &T> {
        self.past.iter().map(|(_, state)| state)
    }

    /// Makes a change to every state, so that no undo or redo takes it back. Steps that then do nothing are dropped.
    pub fn rewrite(&mut self, present: &mut T, change: impl Fn(&mut T), are_same: impl Fn(&T, &T) -> bool) {
        change(present);
        rewrite_steps(&mut self.past, present, &change, &are_same);
        rewrite_steps(&mut self.future, present, &change, &are_same);
        self.is_in_gesture = false;
    }

    /// Adds a change that did not come from the user as its own step. Unlike an edit, it keeps the redo steps.
    pub fn insert_step(
        &mut self,
        name: &str,
        present: &mut T,
        change: impl Fn(&mut T),
        are_same: impl Fn(&T, &T) -> bool,
    ) where
        T: Clone,
    {
        self.push(name, present.clone());
        change(present);
        rewrite_steps(&mut self.future, present, &change, &are_same);
        self.is_in_gesture = false;
    }

    fn push(&mut self, name: &str, before: T) {
        self.past.drain(..self.past.len().saturating_sub(MAX_STEPS - 1));
        self.past.push((name.to_owned(), before));
    }

    pub fn undo(&mut self, present: &mut T) {
        self.is_in_gesture = false;
        if let Some((name, state)) = self.past.pop() {
            self.future.push((name, std::mem::replace(present, state)));
        }
    }

    pub fn redo(&mut self, present: &mut T) {
        self.is_in_gesture = false;
        if let Some((name, state)) = self.future.pop() {
            self.past.push((name, std::mem::replace(present, state)));
        }
    }
}

/// The last of `steps` is the nearest to the present.
fn rewrite_steps<T>(
    steps: &mut Vec<(String, T)>,
    present: &T,
    change: impl Fn(&mut T),
    are_same: impl Fn(&T, &T) -> bool,
) {
    for (_, state) in steps.iter_mut() {
        change(state);
    }
    let nearer = steps.iter().skip(1).map(|(_, state)| state).chain([present]);
    let mut does_something = Vec::from_iter(steps.iter().zip(nearer).map(|((_, a), b)| !are_same(a, b))).into_iter();
    steps.retain(|_| does_something.next() == Some(true));
}
