//! How much more memory this process may take, so that a job which cannot fit is refused and not killed.

use oncograph_core::{Error, Result, ensure};
use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::words::thousands;

/// The environment variable that gives the limit in megabytes, in place of what the system says.
pub const LIMIT_VARIABLE: &str = "ONCOGRAPH_MEMORY_MB";
/// Less than this is granted without asking the system.
const TRIFLE: usize = 16 << 20;
const UNLIMITED: (u64, u64, &str) = (0, u64::MAX, "");

/// Refuses `what`, such as "reading x.tsv", if it would take more bytes than are left.
pub fn require(what: &str, bytes: usize) -> Result<()> {
    if bytes < TRIFLE {
        return Ok(());
    }
    let (used, limit, source) = usage()?;
    let needed = used.saturating_add(bytes as u64);
    if needed <= limit {
        return Ok(());
    }
    let [needed, limit] = [needed, limit].map(|bytes| thousands(bytes.div_ceil(1_000_000) as usize));
    Err(Error::Memory(format!(
        "{what} needs about {needed} MB of memory in all, and {source} allows {limit} MB; get more memory, use fewer \
         ⟨threads⟩, samples or features, or set {LIMIT_VARIABLE} higher to try all the same"
    )))
}

/// [`require`] for reading a file.
pub(crate) fn require_to_read(path: &std::path::Path, bytes: usize) -> Result<()> {
    require(&format!("reading {}", path.display()), bytes)
}

/// Watches a reader whose needs are not known beforehand, by what the process has gained since it began.
#[derive(Default)]
pub(crate) struct Growth {
    start: Option<u64>,
    bytes: usize,
    next_look: usize,
}

impl Growth {
    /// Before each block of a file, which starts on `line`: refuses unless all that was gained so far could double, as
    /// lists and maps do.
    pub fn allow(&mut self, path: &std::path::Path, bytes: usize, line: usize) -> Result<()> {
        /// What a block of very short lines takes while it is parsed.
        const BLOCK: usize = 64 << 20;
        const BYTES_PER_LINE: usize = 32;
        self.bytes += bytes;
        let weight = self.bytes + line * BYTES_PER_LINE;
        // Asking the system takes milliseconds, so small files never do, and large ones ever more seldom.
        if weight < self.next_look.max(BLOCK / 2) {
            return Ok(());
        }
        self.next_look = weight + weight / 4;
        let (used, ..) = usage()?;
        let gained = used.saturating_sub(*self.start.get_or_insert(used));
        require_to_read(path, BLOCK + 3 * gained as usize)
    }
}

/// What this process holds, the most that it may hold, and who says so.
fn usage() -> Result<(u64, u64, &'static str)> {
    let Ok(mut system) = System::new() else { return Ok(UNLIMITED) };
    let pids = [sysinfo::Pid::from_u32(std::process::id())];
    system.refresh_memory();
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), false, wanted);
    let process = system.process(pids[0]);
    let used = process.map_or(0, Process::memory);
    if let Ok(text) = std::env::var(LIMIT_VARIABLE) {
        let megabytes = text.trim().parse().unwrap_or(0_u64);
        ensure!(
            megabytes > 0,
            "{LIMIT_VARIABLE} is `{text}`; give a whole number of megabytes, such as 8000"
        );
        return Ok((used, megabytes.saturating_mul(1_000_000), LIMIT_VARIABLE));
    }
    // Other systems make room as it is asked for, so that what is free there says little.
    let machine = match cfg!(target_os = "linux") {
        true => used + system.available_memory() + system.free_swap(),
        false => system.total_memory(),
    };
    // A group's cache of files gives way, and the memory of its other processes does not.
    let group = process.and_then(Process::cgroup_limits);
    let group = group.map(|limits| limits.total_memory.saturating_sub(limits.rss.saturating_sub(used)));
    let limits = [
        (system.total_memory() > 0).then_some((used, machine, "this machine")),
        group.map(|limit| (used, limit, "the container or job")),
    ];
    let limits = limits.into_iter().chain(ulimits(used)).flatten();
    Ok(limits.min_by_key(|(used, limit, _)| limit.saturating_sub(*used)).unwrap_or(UNLIMITED))
}

#[cfg(target_os = "linux")]
fn ulimits(used: u64) -> [Option<(u64, u64, &'static str)>; 2] {
    use rustix::process::{Resource, getrlimit};
    // The C library sets this much address space aside for each thread, used or not.
    let reserved = (64 << 20) * (rayon::current_num_threads() as u64 + 3);
    [(Resource::As, used + reserved), (Resource::Data, used)]
        .map(|(resource, used)| Some((used, getrlimit(resource).current?, "ulimit")))
}

#[cfg(not(target_os = "linux"))]
fn ulimits(_: u64) -> [Option<(u64, u64, &'static str)>; 0] {
    []
}
