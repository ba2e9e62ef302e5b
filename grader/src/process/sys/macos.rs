//! macOS: processes are read through libproc. It has no subreaper, so a process that leaves the
//! program's group is lost from sight.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use rustix::process::Pid;

use super::Sample;

pub const MAXRSS_UNIT: u64 = 1;

pub fn own_executable() -> io::Result<PathBuf> {
    std::env::current_exe()
}

pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

pub fn is_suspended(pid: Pid) -> bool {
    // SAFETY: the struct is integers only, and the call writes at most its size.
    unsafe {
        let mut info: libc::proc_bsdinfo = std::mem::zeroed();
        let (place, size) = ((&raw mut info).cast(), size_of_val(&info) as i32);
        libc::proc_pidinfo(pid.as_raw_pid(), libc::PROC_PIDTBSDINFO, 0, place, size);
        info.pbi_status == libc::SSTOP
    }
}

/// With the orphans in the group that the process leads.
pub fn children(parent: Pid) -> Vec<Pid> {
    let lists = [libc::proc_listchildpids, libc::proc_listpgrppids].map(|list| {
        let mut pids = [0; 1024];
        let size = size_of_val(&pids) as i32;
        // SAFETY: the call writes at most `size` bytes to the array.
        unsafe { list(parent.as_raw_pid(), pids.as_mut_ptr().cast(), size) };
        pids
    });
    lists.into_iter().flatten().filter_map(Pid::from_raw).collect()
}

#[allow(deprecated)] // libc points to another crate for the one Mach call.
pub fn sample(processes: &[Pid]) -> Sample {
    let mut sample = Sample::default();
    for pid in processes {
        // SAFETY: both structs are integers only, and each call writes at most its struct's size.
        let (task, unit) = unsafe {
            let mut task: libc::proc_taskinfo = std::mem::zeroed();
            let mut unit = libc::mach_timebase_info { numer: 1, denom: 1 };
            let (place, size) = ((&raw mut task).cast(), size_of_val(&task) as i32);
            libc::proc_pidinfo(pid.as_raw_pid(), libc::PROC_PIDTASKINFO, 0, place, size);
            libc::mach_timebase_info(&mut unit);
            (task, unit)
        };
        let ticks = task.pti_total_user + task.pti_total_system;
        sample.cpu += Duration::from_nanos(ticks) * unit.numer / unit.denom;
        sample.resident += task.pti_resident_size;
        sample.runnable |= task.pti_numrunning > 0;
    }
    sample
}
