//! `/tmp/perf-PID.map`, from which perf names samples in anonymous memory.
//!
//! Each line is `START SIZE name`, with the numbers in bare hexadecimal.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::time::{Duration, SystemTime};

use super::symbol::Symbol;
use crate::runtime::int_map::{IntMap, int_map};
use crate::{Error, ErrorKind};

pub(super) struct Map {
    /// The lines of all live code, by address, which a forked child needs for a file of its own.
    live: IntMap<String>,
    /// The process that has made sure that the file is its own.
    owner: Option<u32>,
}

impl Map {
    pub const fn new() -> Self {
        Self {
            live: int_map(),
            owner: None,
        }
    }

    pub fn insert(&mut self, address: usize, symbols: &[Symbol]) -> Result<(), Error> {
        let line = |Symbol { name, addresses }: &Symbol| {
            format!("{:x} {:x} {name}\n", addresses.start, addresses.len())
        };
        let lines: String = symbols.iter().map(line).collect();
        self.append(&lines)?;
        self.live.insert(address, lines);
        Ok(())
    }

    /// The file keeps the lines, as perf reads it after the run.
    pub fn remove(&mut self, address: usize) {
        self.live.remove(&address);
    }

    /// Starts the file of a child that has just been forked.
    pub fn write_inherited(&mut self) {
        if !self.live.is_empty() {
            // `fork` cannot report this failure; the child's next load does.
            _ = self.append(&self.live.values().map(String::as_str).collect::<String>());
        }
    }

    /// Appends in one write, because another JIT in the process may use the same file.
    fn append(&mut self, lines: &str) -> Result<(), Error> {
        let process = std::process::id();
        let path = format!("/tmp/perf-{process}.map");
        OpenOptions::new()
            .append(true)
            .create(true)
            // Anyone can plant a link or a pipe in /tmp, and addresses are nobody else's business.
            .custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK)
            .mode(0o600)
            .open(&path)
            .and_then(|mut file| {
                if self.owner != Some(process) {
                    empty_if_stale(&file)?;
                    self.owner = Some(process);
                }
                file.write_all(lines.as_bytes())
            })
            .map_err(|cause| Error::new(ErrorKind::System, format!("cannot write {path}: {cause}")))
    }
}

/// Process ids come round again, and a file that is older than this process is another's.
fn empty_if_stale(file: &File) -> io::Result<()> {
    let (start, about) = (start_of_process(), file.metadata()?);
    if about.len() == 0 || Some(about.modified()?) >= start {
        return Ok(());
    }
    if about.nlink() > 1 {
        return Err(io::Error::other("it is a link to another file"));
    }
    file.set_len(0)
}

/// A time that no write of this process is stamped before.
fn start_of_process() -> Option<SystemTime> {
    // Field 22 counts from the boot, in hundredths of a second. Field 2 is a name in parentheses.
    let mut status = [0; 512];
    let len = File::open("/proc/self/stat").ok()?.read(&mut status).ok()?;
    let after_name = status[..len].rsplit(|&byte| byte == b')').next()?;
    let start = after_name.split(|&byte| byte == b' ').nth(20)?;
    let start = Duration::from_millis(str::from_utf8(start).ok()?.parse::<u64>().ok()? * 10);

    let ask = |call: unsafe extern "C" fn(_, _) -> _, clock| {
        // SAFETY: the time is plain data for either call to fill in.
        let time = unsafe {
            let mut time: libc::timespec = std::mem::zeroed();
            (call(clock, &raw mut time) == 0).then_some(time)?
        };
        Some(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    };
    let now = SystemTime::now();
    let age = ask(libc::clock_gettime, libc::CLOCK_BOOTTIME)?.checked_sub(start)?;
    // Files are stamped by a clock that lags by up to two of its ticks.
    let tick = ask(libc::clock_getres, libc::CLOCK_REALTIME_COARSE)?;
    now.checked_sub(age + 2 * tick)
}
