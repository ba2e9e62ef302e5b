//! How long work tells of itself while it goes on, without knowing of a terminal.

pub trait Observer: Sync {
    /// Work of `total` steps has begun. It has ended when the result is dropped.
    fn progress(&self, doing: &str, total: u64) -> Box<dyn Progress>;

    fn warn(&self, message: &str);
}

pub trait Progress: Sync {
    fn step(&self);

    fn set(&self, done: u64);
}
