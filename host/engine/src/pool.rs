//! Memory that threads use again, since fresh pages cost more than the work that is done in them.

use std::sync::{Mutex, PoisonError};

/// As many `T`s as were ever in use at once.
#[derive(Default)]
pub(crate) struct Pool<T>(Mutex<Vec<T>>);

impl<T: Default> Pool<T> {
    /// Lends one to `work`, as the last to use it left it.
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let idle = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut lent = idle().pop().unwrap_or_default();
        let result = work(&mut lent);
        idle().push(lent);
        result
    }
}
