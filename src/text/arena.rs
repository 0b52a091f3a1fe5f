//! Memory that lives until the process ends.
//!
//! A run keeps nearly all that it reads until it reports. Never freeing makes nodes `Copy`, lets
//! overlays and threads share them without reference counts, and saves the time of dropping them.

use bumpalo::Bump;

thread_local! {
    static ARENA: &'static Bump = Box::leak(Box::new(Bump::new()));
}

fn arena() -> &'static Bump {
    ARENA.with(|arena| *arena)
}

pub fn text(text: &str) -> &'static str {
    arena().alloc_str(text)
}

pub fn slice<T: Copy>(items: &[T]) -> &'static [T] {
    arena().alloc_slice_copy(items)
}

pub fn collect<T>(items: impl ExactSizeIterator<Item = T>) -> &'static [T] {
    arena().alloc_slice_fill_iter(items)
}

pub fn value<T>(value: T) -> &'static T {
    arena().alloc(value)
}
