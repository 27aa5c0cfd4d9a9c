//! Tells the system's allocator how this program uses memory.

/// A run keeps every file that it reads, and glibc grows a thread's heap by one system call for each page.
///
/// Pages that are never used cost nothing.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub fn grow_in_large_steps() {
    const STEP: libc::c_int = 32 << 20;
    // SAFETY: The call takes plain numbers, and no other thread exists yet.
    unsafe { libc::mallopt(libc::M_TOP_PAD, STEP) };
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn grow_in_large_steps() {}
