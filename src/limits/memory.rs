//! Measures the memory of the process, and reads the limits that the system imposes on it.

use memory_stats::memory_stats;
use std::io::Write;
use std::sync::{LazyLock, OnceLock};
use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// A search stops when less than this fraction of the address-space limit is free, since the next
/// reallocation of a large vector must still fit.
const FREE_ADDRESS_SPACE_DIVISOR: usize = 4;
/// Huge pages fill memory faster than it is sampled, so they are not used under a lower limit.
const MIN_HUGE_PAGE_LIMIT_BYTES: usize = 1 << 30;

static HUGE_PAGE_HOOK: OnceLock<fn()> = OnceLock::new();
static RELEASE_HOOK: OnceLock<fn()> = OnceLock::new();
static FAILURE_HOOK: OnceLock<fn()> = OnceLock::new();
static ADDRESS_SPACE_LIMIT: LazyLock<Option<usize>> = LazyLock::new(read_address_space_limit);

/// The physical memory that the process can use, in bytes.
pub(crate) struct SystemMemory {
    pub machine_bytes: Option<usize>,
    /// The limit of the process's control group, if that is less than `machine_bytes`.
    pub cgroup_bytes: Option<usize>,
}

impl SystemMemory {
    pub fn read() -> Self {
        let Ok(mut system) = System::new() else {
            return Self {
                machine_bytes: None,
                cgroup_bytes: None,
            };
        };
        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        let machine_bytes = system.total_memory() as usize;
        let cgroup_bytes = read_cgroup_limit(&mut system);
        Self {
            machine_bytes: Some(machine_bytes).filter(|&bytes| bytes > 0),
            cgroup_bytes: cgroup_bytes.filter(|&bytes| bytes < machine_bytes),
        }
    }
}

fn read_cgroup_limit(system: &mut System) -> Option<usize> {
    let pid = sysinfo::get_current_pid().ok()?;
    let refresh_kind = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, refresh_kind);
    let limits = system.process(pid)?.cgroup_limits()?;
    Some(limits.total_memory as usize)
}

#[cfg(unix)]
fn read_address_space_limit() -> Option<usize> {
    use rustix::process::{Resource, getrlimit};
    let bytes = getrlimit(Resource::As).current?;
    usize::try_from(bytes).ok()
}

#[cfg(not(unix))]
fn read_address_space_limit() -> Option<usize> {
    None
}

/// Returns the soft `RLIMIT_AS` of the process in bytes, if it is finite. It does not allocate.
pub fn get_address_space_limit() -> Option<usize> {
    *ADDRESS_SPACE_LIMIT
}

/// Registers a function that makes the global allocator return its free memory to the system. It is
/// called before a memory limit stops any work. Only the first registration has an effect.
pub fn set_release_hook(release: fn()) {
    _ = RELEASE_HOOK.set(release);
}

/// Registers a function that makes the global allocator use huge pages for its next allocations. It
/// is called before a cached library is opened. Only the first registration has an effect.
pub fn set_huge_page_hook(request: fn()) {
    _ = HUGE_PAGE_HOOK.set(request);
}

/// Calls the hook of [`set_huge_page_hook`], unless the current operation has little memory.
pub(crate) fn request_huge_pages() {
    let memory_limit = super::Limits::current().memory;
    if let Some(request) = HUGE_PAGE_HOOK.get()
        && memory_limit.is_none_or(|limit| limit >= MIN_HUGE_PAGE_LIMIT_BYTES)
        && get_address_space_limit().is_none()
    {
        request();
    }
}

/// Registers a function that [`exit_on_allocation_failure`] calls. It must not allocate.
pub(crate) fn set_failure_hook(report: fn()) {
    _ = FAILURE_HOOK.set(report);
}

/// Reports that memory is exhausted and exits with code 1, without allocating or unwinding.
#[cold]
pub fn exit_on_allocation_failure() -> ! {
    match FAILURE_HOOK.get() {
        Some(report) => report(),
        None => {
            _ = std::io::stderr().write_all(b"error: out of memory\n");
        }
    }
    signal_hook::low_level::exit(1)
}

/// Returns true if the resident size exceeds `max_resident_bytes`.
pub(crate) fn exceeds_resident_limit(max_resident_bytes: usize) -> bool {
    exceeds_after_release(max_resident_bytes, usize::MAX)
}

/// Returns true if the resident size exceeds `max_resident_bytes`, or if the virtual size is near
/// the address-space limit.
pub(super) fn exceeds_any_limit(max_resident_bytes: usize) -> bool {
    let max_virtual_bytes = match get_address_space_limit() {
        Some(limit) => limit - limit / FREE_ADDRESS_SPACE_DIVISOR,
        None => usize::MAX,
    };
    exceeds_after_release(max_resident_bytes, max_virtual_bytes)
}

fn exceeds_after_release(max_resident_bytes: usize, max_virtual_bytes: usize) -> bool {
    let is_exceeded = || {
        memory_stats().is_some_and(|usage| {
            usage.physical_mem > max_resident_bytes || usage.virtual_mem > max_virtual_bytes
        })
    };
    if !is_exceeded() {
        return false;
    }
    if let Some(release) = RELEASE_HOOK.get() {
        release();
    }
    is_exceeded()
}
