//! The stack's size, on a system where the linker sets it.

use crate::model::{Bytes, Source};

/// The most that Apple's linker takes on every processor.
const LARGEST: Bytes = Bytes::mib(512);

/// The stack to link a program with, on this system.
pub fn for_source(source: &Source) -> Option<Bytes> {
    linked(std::env::consts::OS, source.stack)
}

/// macOS caps a stack's limit at 64 MiB, but gives a program the size that it was linked with.
fn linked(os: &str, wanted: Bytes) -> Option<Bytes> {
    // The size must be a whole number of pages.
    let whole = Bytes(wanted.0.next_multiple_of(Bytes::mib(1).0));
    (os == "macos").then_some(whole.min(LARGEST))
}

/// For the C compiler that drives the linker.
pub fn flag(stack: Bytes) -> String {
    format!("-Wl,-stack_size,{:#x}", stack.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_macos_links_with_a_stack_and_of_at_most_512_mib() {
        let flag_for = |os, wanted| linked(os, wanted).map(flag);
        assert_eq!(flag_for("linux", Bytes::mib(256)), None);
        assert_eq!(flag_for("macos", Bytes::mib(256)).unwrap(), "-Wl,-stack_size,0x10000000");
        assert_eq!(flag_for("macos", Bytes::mib(2048)).unwrap(), "-Wl,-stack_size,0x20000000");
        assert_eq!(flag_for("macos", Bytes(1000)).unwrap(), "-Wl,-stack_size,0x100000");
    }
}
