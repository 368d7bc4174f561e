//! Choosing and grouping the rows of a table.

use std::collections::HashMap;
use std::hash::Hash;

/// Whether all of these numbers can be drawn.
pub fn finite<const N: usize>(numbers: [f64; N]) -> bool {
    numbers.iter().all(|number| number.is_finite())
}

/// The rows, unless there are none.
pub fn any<T>(rows: impl Iterator<Item = T>) -> Option<Vec<T>> {
    Some(Vec::from_iter(rows)).filter(|rows| !rows.is_empty())
}

/// Rows by a key, in the order in which each key first appears.
pub fn grouped<T: Clone, K: Hash + Eq + Clone>(rows: &[T], key: impl Fn(&T) -> K) -> Vec<(K, Vec<T>)> {
    let (mut groups, mut positions) = (Vec::<(K, Vec<T>)>::new(), HashMap::new());
    for row in rows {
        let position = *positions.entry(key(row)).or_insert(groups.len());
        if position == groups.len() {
            groups.push((key(row), Vec::new()));
        }
        groups[position].1.push(row.clone());
    }
    groups
}
