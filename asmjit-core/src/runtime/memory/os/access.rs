//! The protection of pages.

/// What pages allow. All can be read.
#[derive(Clone, Copy)]
pub enum Access {
    #[cfg(unix)]
    Read,
    Write,
    Execute,
}
