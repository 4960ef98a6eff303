//! The binary's global allocator, which is mimalloc with a handler for allocation failure.
//!
//! mimalloc returns the memory of a finished search to the system. The C library's allocator keeps
//! it, so that one large search would count against the memory limit of all later ones. Transparent
//! huge pages are off, since they gain no speed and fill memory faster than it is sampled. The
//! exception is opening a cached library, where page faults would take a third of the time.
//!
//! This is the only file with unsafe code. It belongs to the binary, not to the library.

use mimalloc::MiMalloc;
use prentice::memory;
use std::alloc::{GlobalAlloc, Layout};

#[global_allocator]
static ALLOCATOR: CheckedAllocator = CheckedAllocator;

/// The size of the first arenas. mimalloc's default of 1 GiB exceeds the limit of a supervisor that
/// samples the virtual size of its processes.
#[cfg(target_os = "linux")]
const ARENA_BYTES: usize = 64 << 20;

/// Ends the process with a proper status when mimalloc fails, where Rust would abort.
struct CheckedAllocator;

#[inline]
fn check_allocation(pointer: *mut u8) -> *mut u8 {
    if pointer.is_null() {
        memory::exit_on_allocation_failure();
    }
    pointer
}

// SAFETY: Each method passes its arguments to `MiMalloc` and returns that result, or ends the
// process without unwinding.
unsafe impl GlobalAlloc for CheckedAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        check_allocation(unsafe { MiMalloc.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        check_allocation(unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        check_allocation(unsafe { MiMalloc.realloc(pointer, layout, new_size) })
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { MiMalloc.dealloc(pointer, layout) }
    }
}

/// Rust's runtime allocates before `main`, so the loader calls `configure_allocators` before that.
#[cfg(target_os = "linux")]
#[used]
// SAFETY: The function uses neither Rust's runtime nor the arguments that the loader passes.
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn() = configure_allocators;

/// Makes the allocators reserve little address space. It must run before the first allocation.
#[cfg(target_os = "linux")]
extern "C" fn configure_allocators() {
    use mimalloc::{Arena, ReserveOptions};

    /// Under an address-space limit, the only arena has this fraction of the limit.
    const ARENA_DIVISOR: usize = 4;

    // SQLite and thread creation use glibc's allocator, which would reserve 64 MiB for each thread.
    #[cfg(target_env = "gnu")]
    // SAFETY: `mallopt` takes no pointers, and no other thread is running yet.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
    match memory::get_address_space_limit() {
        Some(limit) => {
            // An arena is never unmapped. So what does not fit into this one is mapped directly,
            // and the virtual size falls again when a search is dropped.
            mimalloc::option_set(mimalloc::sys::mi_option_arena_reserve, 0);
            Arena::reserve_from_os(limit / ARENA_DIVISOR, ReserveOptions::default());
        }
        None => {
            let kibibytes = (ARENA_BYTES >> 10) as std::ffi::c_long;
            mimalloc::option_set(mimalloc::sys::mi_option_arena_reserve, kibibytes);
        }
    }
}

/// Makes the system back the next allocations with huge pages, if it has them.
#[cfg(target_os = "linux")]
pub fn request_huge_pages() {
    /// Only an existing arena can be advised. These blocks need more than the first one.
    const BLOCK_BYTES: usize = 16 << 20;
    const BLOCK_COUNT: usize = 6;

    // mimalloc has disabled huge pages for the whole process.
    let zero: std::ffi::c_ulong = 0;
    // SAFETY: This option of `prctl` takes no pointers.
    unsafe { libc::prctl(libc::PR_SET_THP_DISABLE, zero, zero, zero, zero) };
    // The blocks are freed untouched, and the advice stays with the addresses of their arenas.
    let mut blocks: [Vec<u8>; BLOCK_COUNT] =
        std::array::from_fn(|_| Vec::with_capacity(BLOCK_BYTES));
    let page_bytes = rustix::param::page_size();
    for block in &mut blocks {
        let start = block.as_mut_ptr().map_addr(|address| {
            address
                .saturating_sub(ARENA_BYTES)
                .next_multiple_of(page_bytes)
        });
        // SAFETY: This advice changes the content of no memory, and skips unmapped addresses.
        unsafe { libc::madvise(start.cast(), 2 * ARENA_BYTES, libc::MADV_HUGEPAGE) };
    }
}
