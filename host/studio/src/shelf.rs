//! [`Shelf`]: things that are served under keys nobody can guess.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

pub(crate) struct Shelf<T>(Mutex<(HashMap<T, String>, HashMap<String, T>)>);

impl<T: Clone + Eq + Hash> Shelf<T> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    /// The same for the same thing, for as long as the process lives.
    pub fn key(&self, thing: T) -> String {
        let (keys, things) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = keys.entry(thing.clone()).or_insert_with(|| uuid::Uuid::new_v4().simple().to_string());
        things.insert(key.clone(), thing);
        key.clone()
    }

    pub fn get(&self, key: &str) -> Option<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).1.get(key).cloned()
    }
}
