//! [`KeyTable`]: things that are served under keys nobody can guess.

use parking_lot::Mutex;
use std::collections::HashMap;
use std::hash::Hash;

pub(crate) struct KeyTable<T>(Mutex<(HashMap<T, String>, HashMap<String, T>)>);

impl<T: Clone + Eq + Hash> KeyTable<T> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    /// The same for the same thing, for as long as the process lives.
    pub fn key(&self, thing: T) -> String {
        let (keys, things) = &mut *self.0.lock();
        let key = keys.entry(thing.clone()).or_insert_with(|| uuid::Uuid::new_v4().simple().to_string());
        things.insert(key.clone(), thing);
        key.clone()
    }

    pub fn get(&self, key: &str) -> Option<T> {
        self.0.lock().1.get(key).cloned()
    }
}
