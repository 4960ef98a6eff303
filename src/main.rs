//! The `prentice` binary.

mod allocator;

fn main() -> std::process::ExitCode {
    prentice::memory::set_release_hook(|| mimalloc::collect(true));
    #[cfg(target_os = "linux")]
    prentice::memory::set_huge_page_hook(allocator::request_huge_pages);
    prentice::cli::main()
}
