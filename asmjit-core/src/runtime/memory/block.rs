//! One mapping of executable memory, and the way to write to it.

use std::ops::Range;
use std::{io, ptr, slice};

use super::os::{self, Access, Pages, Switched, View};
use super::probe;
#[cfg(unix)]
use super::stranded;
use crate::runtime::host::{TRAP, page};

/// How a block is written without being writable and executable at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Through a second mapping of the same memory, or with rights that only the writing thread has.
    /// Either way, the other threads go on running its neighbours.
    Double,
    /// By changing the protection of its pages for the while, or by replacing them.
    Pagewise,
}

impl Kind {
    /// What allocations are multiples of: a cache line, or, where writing stops a page from
    /// running, a page.
    #[inline]
    pub fn granule(self) -> usize {
        match self {
            Self::Double => 64,
            Self::Pagewise => page(),
        }
    }
}

enum Mapping {
    Double {
        executable: View,
        /// Given up while the memory is shared.
        writable: Option<View>,
        /// The count of forks when the memory was mapped. After another fork it is shared.
        forks: u64,
        /// Freed code that may not be overwritten yet, as the memory is shared.
        dead: Vec<Range<usize>>,
    },
    Switched(Switched),
    Pagewise(Pages),
    /// The system lets no written page run, so each write maps a new file in its place.
    Files(Pages),
}

pub struct Block {
    mapping: Mapping,
    pub address: usize,
    pub len: usize,
    /// How many of the bytes are allocated.
    pub used: usize,
    /// The process that mapped it.
    pub creator: u32,
    /// Nothing was written from this offset on.
    written: usize,
}

impl Block {
    pub fn map(kind: Kind, len: usize, forks: u64) -> io::Result<Self> {
        let (start, mapping) = match kind {
            Kind::Double if Switched::is_supported() => {
                let memory = Switched::map(len)?;
                (memory.start(), Mapping::Switched(memory))
            }
            Kind::Double => {
                let (executable, writable) = probe::map_twice(len)?;
                #[cfg(unix)]
                stranded::set_pages_aside();
                let start = executable.start();
                let mapping = Mapping::Double {
                    executable,
                    writable: Some(writable),
                    forks,
                    dead: Vec::new(),
                };
                (start, mapping)
            }
            Kind::Pagewise => {
                let pages = os::map_pages(len)?;
                let start = pages.start();
                match pages.protect(0..len, Access::Execute) {
                    Ok(()) => (start, Mapping::Pagewise(pages)),
                    Err(refusal) => {
                        // SAFETY: the pages are ours, and hold no code yet.
                        unsafe { os::replace_with_file(start, len, &[], &[]) }.or(Err(refusal))?;
                        (start, Mapping::Files(pages))
                    }
                }
            }
        };
        Ok(Self {
            mapping,
            address: start.expose_provenance(),
            len,
            used: 0,
            creator: std::process::id(),
            written: 0,
        })
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        match self.mapping {
            Mapping::Double { .. } | Mapping::Switched(_) => Kind::Double,
            Mapping::Pagewise(_) | Mapping::Files(_) => Kind::Pagewise,
        }
    }

    /// Makes sure that no other process sees what is written to the block.
    #[inline]
    pub fn unshare(&mut self, forks_now: u64) -> io::Result<()> {
        match self.mapping {
            Mapping::Double { forks, .. } if forks != forks_now => self.take_copy(forks_now),
            _ => Ok(()),
        }
    }

    /// Puts a copy of the memory at the same address. Threads may be running in it all along.
    #[cold]
    fn take_copy(&mut self, forks_now: u64) -> io::Result<()> {
        if let Mapping::Double {
            executable,
            writable,
            forks,
            dead,
        } = &mut self.mapping
        {
            // It is of no more use, and its address space may be what the copy needs.
            *writable = None;
            let (new_executable, new_writable) = os::map_twice(self.len)?;
            // SAFETY: both views have at least `written` bytes, among them the dead ones, and nobody
            // writes to either. The executable view is replaced by one with the same live code.
            unsafe {
                ptr::copy_nonoverlapping(executable.start(), new_writable.start(), self.written);
                for offsets in &*dead {
                    (new_writable.start().add(offsets.start)).write_bytes(TRAP, offsets.len());
                }
                os::announce_code(new_executable.start().addr(), self.written);
                os::replace(executable.start(), new_executable)?;
            }
            dead.clear();
            *writable = Some(new_writable);
            *forks = forks_now;
        }
        Ok(())
    }

    /// Lets `edit` write the bytes at `offsets`.
    #[inline]
    pub fn write<T>(
        &mut self,
        offsets: Range<usize>,
        forks: u64,
        edit: impl FnOnce(&mut [u8]) -> T,
    ) -> io::Result<T> {
        assert!(offsets.start <= offsets.end && offsets.end <= self.len);
        self.unshare(forks)?;
        self.written = self.written.max(offsets.end);

        let (mut copy, mut switch) = (None, None);
        let first = match &self.mapping {
            Mapping::Double {
                writable: Some(view),
                ..
            } => view.start().wrapping_add(offsets.start),
            Mapping::Switched(memory) => {
                switch = Some(Writing::begin(memory));
                memory.start().wrapping_add(offsets.start)
            }
            _ => self.open_pages(&offsets, &mut copy)?,
        };
        // SAFETY: the bytes are writable, and `&mut self` excludes other writers.
        let result = edit(unsafe { slice::from_raw_parts_mut(first, offsets.len()) });
        drop(switch);
        if self.kind() == Kind::Pagewise {
            self.close_pages(&offsets, copy)?;
        }
        // SAFETY: the bytes are within the block, and executable again.
        unsafe { os::announce_code(self.address + offsets.start, offsets.len()) };
        Ok(result)
    }

    /// Makes the pages around `offsets` writable, or a `copy` of them. Returns the first byte's place.
    #[cold]
    #[inline(never)]
    fn open_pages(
        &self,
        offsets: &Range<usize>,
        copy: &mut Option<Vec<u8>>,
    ) -> io::Result<*mut u8> {
        let touched = pages_around(offsets);
        match &self.mapping {
            Mapping::Double { .. } | Mapping::Switched(_) => unreachable!("it is written in place"),
            Mapping::Pagewise(pages) => {
                pages.protect(touched, Access::Write)?;
                Ok(pages.start().wrapping_add(offsets.start))
            }
            Mapping::Files(pages) => {
                let copy = copy.insert(Vec::new());
                copy.try_reserve_exact(touched.len())?;
                // SAFETY: the pages are within the block, and nobody writes to them.
                copy.extend_from_slice(unsafe {
                    slice::from_raw_parts(pages.start().add(touched.start), touched.len())
                });
                Ok(copy.as_mut_ptr().wrapping_add(offsets.start % page()))
            }
        }
    }

    /// Makes what `open_pages` gave executable.
    #[cold]
    #[inline(never)]
    fn close_pages(&self, offsets: &Range<usize>, copy: Option<Vec<u8>>) -> io::Result<()> {
        let (Mapping::Pagewise(pages) | Mapping::Files(pages)) = &self.mapping else {
            return Ok(());
        };
        let touched = pages_around(offsets);
        let (first, len) = (pages.start().wrapping_add(touched.start), touched.len());
        // SAFETY: the pages are ours, and the bytes are what they are meant to hold.
        let replace = |bytes| unsafe { os::replace_with_file(first, len, bytes, &[]) };
        match &copy {
            Some(copy) => replace(copy),
            // A process can harden itself after the block was mapped.
            None => pages.protect(touched, Access::Execute).or_else(|refusal| {
                // SAFETY: the pages are within the block, and the edit is over.
                replace(unsafe { slice::from_raw_parts(first, len) }).or(Err(refusal))
            }),
        }
    }

    /// Stops the code of an allocation from running. Returns whether its space is fit for reuse.
    #[inline]
    pub fn erase(&mut self, offsets: Range<usize>, forks: u64) -> bool {
        let written = self.write(offsets.clone(), forks, |bytes| bytes.fill(TRAP));
        written.map_err(|_| self.erase_by_force(offsets)).is_ok()
    }

    #[cold]
    fn erase_by_force(&mut self, offsets: Range<usize>) {
        match &mut self.mapping {
            // An allocation has these pages to itself.
            Mapping::Pagewise(pages) | Mapping::Files(pages) => pages.discard(offsets),
            #[cfg(unix)]
            Mapping::Double {
                executable, dead, ..
            } => {
                // SAFETY: the code is dead, and neither process writes to shared memory.
                unsafe { stranded::erase(executable, self.len, offsets, dead) }
            }
            // Only `fork` can make a write to these fail.
            #[cfg(not(unix))]
            Mapping::Double { .. } => {}
            Mapping::Switched(_) => {}
        }
    }
}

/// While this lives, the thread can run no generated code, so a panic must end it too.
struct Writing<'a>(&'a Switched);

impl<'a> Writing<'a> {
    #[inline]
    fn begin(memory: &'a Switched) -> Self {
        memory.set_writable(true);
        Self(memory)
    }
}

impl Drop for Writing<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.set_writable(false);
    }
}

fn pages_around(offsets: &Range<usize>) -> Range<usize> {
    offsets.start / page() * page()..offsets.end.next_multiple_of(page())
}
