//! A value that is worked out in the background, and again whenever what it comes from changes.

use std::sync::Arc;

use super::background::{Background, Waker};

type Job<R> = Box<dyn FnOnce() -> R + Send>;

/// `K` is cheap to compare, and changes whenever the result would.
pub struct Derived<K, R> {
    /// It may be a frame or two behind the key.
    pub result: R,
    key: Option<K>,
    worker: Background<Job<R>, R>,
}

impl<K: PartialEq, R: Default + Send + 'static> Derived<K, R> {
    pub fn new(wake: Waker) -> Self {
        Self { result: R::default(), key: None, worker: Background::new(wake, |job: Job<R>, _| job()) }
    }

    pub fn is_outdated(&self, key: &K) -> bool {
        self.key.as_ref() != Some(key)
    }

    pub fn start(&mut self, key: K, job: impl FnOnce() -> R + Send + 'static) {
        self.key = Some(key);
        self.worker.start(Box::new(job));
    }

    pub fn poll(&mut self, block: bool) {
        if let Some(result) = self.worker.poll(block) {
            self.result = result;
        }
    }
}

/// A part of a key that is compared by its address. Holding it keeps another value from reusing the address.
pub struct ByAddress<T>(pub Arc<T>);

impl<T> PartialEq for ByAddress<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
