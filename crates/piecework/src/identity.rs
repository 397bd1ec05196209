//! Keeps each job's name in the program that `cargo piecework` builds.
//!
//! LLVM merges functions whose code is equal and keeps one name, which would hide the other job
//! from the inspector. Any other build is left to merge them.

/// Makes the calling function unlike every other with another `T`, without adding an instruction.
#[inline(always)]
pub fn keep_apart<T>(_: &T) {
    #[cfg(all(piecework_inspect, any(target_arch = "x86_64", target_arch = "aarch64")))]
    #[allow(unsafe_code)]
    // SAFETY: the template is a comment, so nothing runs.
    unsafe {
        std::arch::asm!(
            "/* {} */",
            sym std::any::type_name::<T>,
            options(nomem, nostack, preserves_flags),
        );
    }
}
