//! Sorts and groups lists.
//!
//! std compiles its sort, and its B-tree, once more for each type and each comparison, and the first
//! `just grade` waits for that. These all share one sort. Only a long list of numbers needs std's.

use std::cmp::Ordering;

pub fn sort<T: Ord>(items: &mut [T]) {
    sort_by(items, T::cmp);
}

pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

/// Equal items keep their order.
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let mut places = places_when_sorted(items.len(), &|a, b| compare(&items[a], &items[b]));
    for at in 0..items.len() {
        // Each swap sends one item to its place.
        while places[at] != at {
            let place = places[at];
            items.swap(at, place);
            places.swap(at, place);
        }
    }
}

fn places_when_sorted(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sorted: Vec<_> = (0..count).collect();
    sorted.sort_by(|&a, &b| compare(a, b));
    let mut places = vec![0; count];
    for (place, item) in sorted.into_iter().enumerate() {
        places[item] = place;
    }
    places
}

/// The items in order, each once.
pub fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut all = Vec::new();
    for item in items {
        all.push(item);
    }
    sort(&mut all);
    all.dedup();
    all
}

/// The keys in order, each with its values as they came.
pub fn grouped<K: Ord, V>(pairs: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut pairs = Vec::from_iter(pairs);
    sort_by(&mut pairs, |a, b| a.0.cmp(&b.0));
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in pairs {
        match groups.last_mut() {
            Some((last, values)) if *last == key => values.push(value),
            _ => groups.push((key, vec![value])),
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::seeded(200))]

        #[test]
        fn each_agrees_with_std(pairs in vec((0..6u8, 0..6u8), 0..40)) {
            let (mut own, mut std) = (pairs.clone(), pairs.clone());
            sort_by_key(&mut own, |pair| pair.0);
            std.sort_by_key(|pair| pair.0);
            prop_assert_eq!(own, std);

            let mut map = BTreeMap::<_, Vec<_>>::new();
            for &(key, value) in &pairs {
                map.entry(key).or_default().push(value);
            }
            prop_assert_eq!(grouped(pairs.clone()), Vec::from_iter(map));
            prop_assert_eq!(distinct(&pairs), Vec::from_iter(BTreeSet::from_iter(&pairs)));
        }
    }
}
