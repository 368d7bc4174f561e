use rayon::prelude::*;

/// Does `work` for each of some large tasks in parallel, one at a time on each thread. With a plain parallel
/// iterator, a thread that waits inside one task would start another, and their memory would pile up.
pub fn one_for_each_thread<Task: Sync, T: Send>(tasks: &[Task], work: impl Fn(&Task) -> T + Sync) -> Vec<T> {
    let mut results: Vec<(usize, T)> =
        tasks.iter().enumerate().par_bridge().map(|(position, task)| (position, work(task))).collect();
    results.sort_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}
