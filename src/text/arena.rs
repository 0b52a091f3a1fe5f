//! Memory that lives until the process ends.
//!
//! A run keeps nearly all that it reads until it reports. Never freeing makes nodes `Copy`, lets
//! overlays and threads share them without reference counts, and saves the time of dropping them.
//!
//! Overlays, variables and generators multiply what they are given, and no limit on one of them
//! bounds their product. So all memory is held to a budget that grows with the text that was read.

use std::cell::Cell;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use bumpalo::Bump;

/// How the message of the panic starts.
pub const OVER_BUDGET: &str = "the repository expands past the limit on memory";

const BASE_BUDGET: usize = 512 << 20;
const BUDGET_PER_BYTE_READ: usize = 64;
/// Threads settle with the common budget in steps of this size, so that they seldom meet there.
const STEP: usize = 1 << 20;

static BUDGET_LEFT: AtomicIsize = AtomicIsize::new(BASE_BUDGET as isize);

thread_local! {
    static ARENA: &'static Bump = Box::leak(Box::new(Bump::new()));
    static UNSETTLED: Cell<usize> = const { Cell::new(0) };
}

/// Raises the budget for a text of this many bytes.
pub(super) fn credit(bytes: usize) {
    BUDGET_LEFT.fetch_add(bytes.saturating_mul(BUDGET_PER_BYTE_READ) as isize, Relaxed);
}

/// Counts memory that the run keeps. Past the budget, the run ends with a panic that names it.
pub fn charge(bytes: usize) {
    let owed = UNSETTLED.get() + bytes;
    UNSETTLED.set(if owed < STEP { owed } else { 0 });
    assert!(
        owed < STEP || BUDGET_LEFT.fetch_sub(owed as isize, Relaxed) >= owed as isize,
        "{OVER_BUDGET}: {} MiB, and {BUDGET_PER_BYTE_READ} times the size of its files",
        BASE_BUDGET >> 20
    );
}

/// glibc grows a thread's heap by one page at a time, with a system call that holds up the other
/// threads too. Freeing a large block teaches it to keep the next one in the heap, where it stays.
pub fn widen_heap() {
    for _ in 0..2 {
        std::hint::black_box(Vec::<u8>::with_capacity(30 << 20));
    }
}

fn arena_for(bytes: usize) -> &'static Bump {
    charge(bytes);
    ARENA.with(|arena| *arena)
}

pub fn text(text: &str) -> &'static str {
    arena_for(text.len()).alloc_str(text)
}

/// Room for a file's bytes, which raise the budget and do not count against it.
pub fn buffer(size: usize) -> &'static mut [u8] {
    arena_for(0).alloc_slice_fill_copy(size, 0)
}

pub fn slice<T: Copy>(items: &[T]) -> &'static [T] {
    arena_for(size_of_val(items)).alloc_slice_copy(items)
}

pub fn collect<T>(items: impl ExactSizeIterator<Item = T>) -> &'static [T] {
    arena_for(items.len() * size_of::<T>()).alloc_slice_fill_iter(items)
}

pub fn value<T>(value: T) -> &'static T {
    arena_for(size_of::<T>()).alloc(value)
}
