//! Memory that threads use again, since fresh pages cost more than the work that is done in them.

use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// As many `T`s as were ever in use at once.
pub(crate) struct Pool<T>(Mutex<Vec<T>>);

/// One of a pool's, which goes back when this is dropped.
pub(crate) struct Loan<'p, T> {
    pool: &'p Pool<T>,
    lent: Option<T>,
}

impl<T> Pool<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    fn idle(&self) -> MutexGuard<'_, Vec<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lends one that `suits`, as the last to use it left it, or else a `new` one.
    pub fn lend<E>(
        &self,
        suits: impl Fn(&T) -> bool,
        new: impl FnOnce() -> Result<T, E>,
    ) -> Result<Loan<'_, T>, E> {
        let mut all = self.idle();
        let idle = all.iter().rposition(suits).map(|position| all.remove(position));
        drop(all);
        Ok(Loan { pool: self, lent: Some(idle.map_or_else(new, Ok)?) })
    }
}

impl<T> Deref for Loan<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.lent.as_ref().expect("it is there until it is dropped")
    }
}

impl<T> DerefMut for Loan<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.lent.as_mut().expect("it is there until it is dropped")
    }
}

impl<T> Drop for Loan<'_, T> {
    fn drop(&mut self) {
        self.pool.idle().extend(self.lent.take());
    }
}
