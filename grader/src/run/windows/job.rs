//! A Job Object, which holds a program and all that it starts. It measures them together, and ends
//! them when its handle is closed, as it is when the grader dies.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::io::{self, PipeReader, PipeWriter};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::process::Child;
use std::ptr::{null, null_mut};
use std::time::Duration;

use windows_sys::Win32::Foundation::{HANDLE, NTSTATUS, WAIT_OBJECT_0};
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::Pipes::CreatePipe;
use windows_sys::Win32::System::ProcessStatus::{GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION, WaitForSingleObject,
};

use crate::model::Bytes;

// The documented way needs the first thread's handle, which `Command` does not give out.
#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

/// As on Linux, so that the same dialogues fit into a pipe.
pub const PIPE_SIZE: usize = 1 << 16;

pub struct JobObject(OwnedHandle);

/// Memory that has been touched. What was only asked for counts on no other system either.
#[derive(Default)]
pub struct Memory {
    pub now: u64,
    pub peak: u64,
}

impl JobObject {
    pub fn for_a_program() -> io::Result<Self> {
        Self::new(JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION)
    }

    /// Puts the grader into a job of its own, which ends a program that has been made but is not
    /// yet in its job. And programs inherit that a missing DLL or a crash opens no dialog.
    pub fn around_the_grader() -> io::Result<()> {
        let job = Self::new(JOB_OBJECT_LIMIT_BREAKAWAY_OK)?;
        // SAFETY: both handles are valid, and no call takes a pointer.
        check(unsafe {
            SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
            AssignProcessToJobObject(job.handle(), GetCurrentProcess())
        })?;
        // To close it would end the grader.
        std::mem::forget(job);
        Ok(())
    }

    fn new(flags: JOB_OBJECT_LIMIT) -> io::Result<Self> {
        // SAFETY: it needs neither attributes nor a name, and its result is new.
        let job = Self(unsafe { owned(CreateJobObjectW(null(), null())) }?);
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = flags | JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let (place, size) = place_and_size(&mut limits);
        let class = JobObjectExtendedLimitInformation;
        // SAFETY: the struct is the one of that class.
        check(unsafe { SetInformationJobObject(job.handle(), class, place, size) })?;
        Ok(job)
    }

    /// Takes in a process that was made suspended, and lets it start.
    pub fn start(&self, child: &Child) -> io::Result<()> {
        // SAFETY: both handles are open.
        check(unsafe { AssignProcessToJobObject(self.handle(), child.as_raw_handle()) })?;
        // SAFETY: the handle is open.
        match unsafe { NtResumeProcess(child.as_raw_handle()) } {
            0.. => Ok(()),
            status => Err(io::Error::other(format!("it cannot be resumed ({status:#X})"))),
        }
    }

    /// With that of the processes that have ended. It moves in steps of about 16 ms.
    pub fn cpu(&self) -> io::Result<Duration> {
        let mut account = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let (place, size) = place_and_size(&mut account);
        let class = JobObjectBasicAccountingInformation;
        // SAFETY: the struct is the one of that class.
        check(unsafe { QueryInformationJobObject(self.handle(), class, place, size, null_mut()) })?;
        Ok(Duration::from_nanos((account.TotalUserTime + account.TotalKernelTime) as u64 * 100))
    }

    /// Of each process that lives.
    pub fn memory(&self) -> Vec<Memory> {
        // SAFETY: the call takes no pointer, and its result is new.
        let open = |id| unsafe { owned(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, id)) };
        let processes = self.process_ids().into_iter().filter_map(|id| open(id).ok());
        processes.map(|process| memory_of(&process)).collect()
    }

    fn process_ids(&self) -> Vec<u32> {
        /// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for more than one.
        #[repr(C)]
        struct List {
            _assigned: u32,
            listed: u32,
            ids: [usize; 1024],
        }
        let mut list = List { _assigned: 0, listed: 0, ids: [0; _] };
        let (place, size) = place_and_size(&mut list);
        let class = JobObjectBasicProcessIdList;
        // SAFETY: the struct has that class's layout. If it is too short, it is filled all the same.
        unsafe { QueryInformationJobObject(self.handle(), class, place, size, null_mut()) };
        list.ids.iter().take(list.listed as usize).map(|&id| id as u32).collect()
    }

    /// Ends all its processes. Says whether they are gone, and so hold no file any more.
    pub fn end_all(&self) -> bool {
        for _ in 0..3000 {
            if self.process_ids().is_empty() {
                return true;
            }
            // SAFETY: the handle is open.
            unsafe { TerminateJobObject(self.handle(), 1) };
            std::thread::sleep(Duration::from_millis(10));
        }
        false
    }

    fn handle(&self) -> HANDLE {
        self.0.as_raw_handle()
    }
}

/// Waits for at most that long.
pub fn has_exited(child: &Child, wait: Duration) -> bool {
    // SAFETY: the handle is open.
    unsafe { WaitForSingleObject(child.as_raw_handle(), wait.as_millis() as u32) == WAIT_OBJECT_0 }
}

/// The peak is still known after the process has ended.
pub fn memory_of(process: &impl AsRawHandle) -> Memory {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    let size = size_of_val(&counters) as u32;
    // SAFETY: the handle is open, and the call writes at most `size` bytes.
    unsafe { GetProcessMemoryInfo(process.as_raw_handle(), &mut counters, size) };
    Memory { now: counters.WorkingSetSize as u64, peak: counters.PeakWorkingSetSize as u64 }
}

pub fn machine_memory() -> Bytes {
    let length = size_of::<MEMORYSTATUSEX>() as u32;
    let mut status = MEMORYSTATUSEX { dwLength: length, ..Default::default() };
    // SAFETY: the struct says how long it is.
    unsafe { GlobalMemoryStatusEx(&mut status) };
    Bytes(status.ullTotalPhys)
}

/// `io::pipe` gives one of 4 KiB.
pub fn pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (mut reader, mut writer) = (null_mut(), null_mut());
    // SAFETY: the call writes two new handles.
    unsafe {
        check(CreatePipe(&mut reader, &mut writer, null(), PIPE_SIZE as u32))?;
        Ok((owned(reader)?.into(), owned(writer)?.into()))
    }
}

fn place_and_size<T>(value: &mut T) -> (*mut c_void, u32) {
    (std::ptr::from_mut(value).cast(), size_of::<T>() as u32)
}

/// # Safety
/// The handle is null, or open and nobody else's.
unsafe fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    check((!handle.is_null()).into())?;
    // SAFETY: the caller says so.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

fn check(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
