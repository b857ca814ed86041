//! Shares a tile's long loops with the threads that have no tile of their own.
//!
//! Results are joined in order, and parts are cut by counts alone. So no result depends on the threads.

use std::ops::Range;

use rayon::prelude::*;

/// How many items of about 0.1 µs are worth a task. With fewer, waking a thread takes longer than they do. With more, an
/// ordinary tile has fewer tasks than there are cores.
pub(crate) const PART: usize = 1024;
/// The same for bricks.
pub(crate) const BRICKS: usize = 32;

pub(crate) fn map<T: Sync, R: Send>(items: &[T], each: impl Fn(&T) -> R + Sync) -> Vec<R> {
    items.par_iter().with_min_len(PART / 2).map(&each).collect()
}

pub(crate) fn filter_map<T: Sync, R: Send>(items: &[T], each: impl Fn(&T) -> Option<R> + Sync) -> Vec<R> {
    in_parts(items, PART, |part| part.iter().filter_map(&each).collect())
}

/// Joins the lists that `each` makes of so many items at a time.
pub(crate) fn in_parts<T: Sync, R: Send>(items: &[T], size: usize, each: impl Fn(&[T]) -> Vec<R> + Sync) -> Vec<R> {
    in_ranges(items.len(), size, |part| each(&items[part]))
}

/// The same, for the numbers below a count.
pub(crate) fn in_ranges<R: Send>(count: usize, size: usize, each: impl Fn(Range<usize>) -> Vec<R> + Sync) -> Vec<R> {
    let parts = (0..count).into_par_iter().step_by(size).map(|first| each(first..count.min(first + size)));
    if count <= size { each(0..count) } else { joined(parts.collect()) }
}

pub(crate) fn joined<R>(parts: Vec<Vec<R>>) -> Vec<R> {
    let mut all = Vec::with_capacity(parts.iter().map(Vec::len).sum());
    parts.into_iter().for_each(|mut part| all.append(&mut part));
    all
}

/// Has two halves of a job add to a list, in their order.
#[inline]
pub(crate) fn both<R: Send>(is_long: bool, list: &mut Vec<R>, halves: [impl FnOnce(&mut Vec<R>) + Send; 2]) {
    let ([first, second], mut later) = (halves, Vec::new());
    if !is_long {
        first(list);
        return second(list);
    }
    rayon::join(|| first(list), || second(&mut later));
    list.append(&mut later);
}
