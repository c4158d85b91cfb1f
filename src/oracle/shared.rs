use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// State that the clones of one oracle have in common, so that they can work side by side in a
/// [`Parallel`](super::Parallel).
#[derive(Debug, Default)]
pub(super) struct Shared<S>(Arc<Mutex<S>>);

impl<S> Shared<S> {
    pub(super) fn new(state: S) -> Self {
        Self(Arc::new(Mutex::new(state)))
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, S> {
        // A panic on another thread reaches the caller from there. The state is whole between any two statements.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<S> Clone for Shared<S> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}
