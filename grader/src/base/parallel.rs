//! Parallel work whose result does not depend on the number of threads.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Does the work for each number on all of rayon's threads, and returns what it found, in order.
///
/// Numbers are handed out one at a time and in order, so when a thread sees that `go_on` is false,
/// every lower number has been started. The second result is the first number not handed out.
pub fn in_order<T: Send>(
    numbers: Range<u64>,
    go_on: impl Fn() -> bool + Sync,
    work: impl Fn(u64) -> Option<T> + Sync,
) -> (Vec<(u64, T)>, u64) {
    let next = AtomicU64::new(numbers.start);
    let take = || next.fetch_update(Relaxed, Relaxed, |k| (k < numbers.end).then(|| k + 1)).ok();
    let found = rayon::broadcast(|_| {
        let taken = std::iter::from_fn(|| go_on().then(take).flatten());
        taken.filter_map(|k| Some((k, work(k)?))).collect::<Vec<_>>()
    });
    let mut found: Vec<_> = found.into_iter().flatten().collect();
    found.sort_by_key(|&(k, _)| k);
    (found, next.into_inner())
}

/// The lowest number for which the work finds something, and the first number not tried.
pub fn find_first<T: Send>(
    numbers: Range<u64>,
    go_on: impl Fn() -> bool + Sync,
    work: impl Fn(u64) -> Option<T> + Sync,
) -> (Option<(u64, T)>, u64) {
    let finds = AtomicU64::new(0);
    let counted = |k| work(k).inspect(|_| _ = finds.fetch_add(1, Relaxed));
    let (found, next) = in_order(numbers, || finds.load(Relaxed) == 0 && go_on(), counted);
    (found.into_iter().next(), next)
}
