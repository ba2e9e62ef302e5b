//! A run in progress, in a process of its own.

use std::process::Child;
use std::sync::{Arc, Mutex};

use rustix::process::{Pid, Signal, kill_process};

use crate::base::cleanup::{self, Cleanup, lock};

/// Dropping it cancels the run.
pub struct Grading {
    child: Arc<Mutex<Child>>,
    _cleanup: Cleanup,
}

impl Grading {
    pub fn of(child: Child) -> Self {
        let child = Arc::new(Mutex::new(child));
        let shared = Arc::clone(&child);
        let _cleanup = cleanup::register(move || {
            let mut child = lock(&shared);
            if let Ok(None) = child.try_wait() {
                let _ = kill_process(Pid::from_child(&child), Signal::TERM);
                let _ = child.wait();
            }
        });
        Self { child, _cleanup }
    }

    pub fn has_ended(&self) -> bool {
        !matches!(lock(&self.child).try_wait(), Ok(None))
    }
}
