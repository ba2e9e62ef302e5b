//! The order in which `watch` grades: the problem saved last goes first, and alone.

use std::collections::BTreeSet;

/// What one process grades.
#[derive(Debug, PartialEq)]
pub enum Run {
    /// Problems that get the usual report.
    Full(Vec<String>),
    /// Problems that a save overtook. Their report must not push its verdict off the screen.
    Brief(Vec<String>),
}

#[derive(Default)]
pub struct Queue {
    /// The newest is last.
    saved: Vec<String>,
    waiting: BTreeSet<String>,
    is_overtaken: bool,
}

impl Queue {
    pub fn add(&mut self, ids: Vec<String>) {
        self.waiting.extend(ids.into_iter().filter(|id| !self.saved.contains(id)));
    }

    pub fn put_first(&mut self, id: String) {
        self.retain(|other| *other != id);
        self.saved.push(id);
        self.is_overtaken = true;
    }

    pub fn retain(&mut self, keep: impl Fn(&String) -> bool) {
        self.saved.retain(&keep);
        self.waiting.retain(&keep);
    }

    /// It stays in the queue until it is [finished](Self::finish), since it may be cancelled.
    pub fn next(&self) -> Option<Run> {
        if let Some(id) = self.saved.last() {
            return Some(Run::Full(vec![id.clone()]));
        }
        if self.waiting.is_empty() {
            return None;
        }
        let ids = self.waiting.iter().cloned().collect();
        Some(if self.is_overtaken { Run::Brief(ids) } else { Run::Full(ids) })
    }

    pub fn finish(&mut self) {
        if self.saved.pop().is_none() {
            self.waiting.clear();
        }
    }
}

impl Run {
    pub fn ids(&self) -> &[String] {
        let (Self::Full(ids) | Self::Brief(ids)) = self;
        ids
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids(letters: &str) -> Vec<String> {
        letters.chars().map(String::from).collect()
    }

    #[test]
    fn saves_go_newest_first_and_nothing_that_they_overtake_is_lost() {
        let mut queue = Queue::default();
        queue.add(ids("abcd"));
        assert_eq!(queue.next(), Some(Run::Full(ids("abcd"))));
        ids("cbc").into_iter().for_each(|id| queue.put_first(id));
        queue.add(ids("be"));
        for run in [Run::Full(ids("c")), Run::Full(ids("b")), Run::Brief(ids("ade"))] {
            assert_eq!(queue.next(), Some(run));
            queue.finish();
        }
        assert_eq!(queue.next(), None);
    }
}
