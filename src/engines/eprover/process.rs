//! A child process that runs only while it is waited for, and never outlives this process.
//!
//! The child may be a wrapper script, so signals go to a process group. That group and a guard
//! process exist before the child does. The guard reads from a pipe whose write end only this
//! process holds, and kills the group when the pipe closes. So the group dies at whatever moment
//! and in whatever way this process ends, even by SIGKILL.

use crate::limits;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// The name under which E is looked up on `PATH`.
pub const DEFAULT_PROGRAM: &str = "eprover";
const POLL_INTERVAL: Duration = Duration::from_millis(1);
const IO_THREAD_STACK_BYTES: usize = 128 << 10;
/// Waits for the end of standard input.
const GROUP_LEADER_SCRIPT: &str = "read _";
/// Waits for the end of standard input, and then kills the process group `$0`.
const GUARD_SCRIPT: &str = r#"read _; kill -s KILL -- "-$0""#;

pub struct Process {
    // Fields are dropped in this order. The leader is reaped last, so that the id of the group
    // cannot be reused while the guard may still signal it.
    _child: KillOnDrop,
    _guard: KillOnDrop,
    group_leader: KillOnDrop,
    output: Receiver<io::Result<String>>,
}

/// A child process that is killed and reaped when it is dropped.
struct KillOnDrop(Child);

#[derive(Clone, Copy)]
enum GroupSignal {
    Continue,
    Stop,
    Kill,
}

/// Returns true if `program` can be started and accepts `--version`.
pub fn is_installed(program: &Path) -> bool {
    let output = Command::new(program).arg("--version").output();
    output.is_ok_and(|output| output.status.success())
}

/// Spawns `command` in the process group `group_id`, or in a new group if `group_id` is 0.
fn spawn_in_group(command: &mut Command, group_id: u32) -> io::Result<KillOnDrop> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, group_id.cast_signed());
    command.stdin(Stdio::piped());
    command.stderr(Stdio::null());
    command.spawn().map(KillOnDrop)
}

/// Spawns a shell that runs `script` with `argument` as `$0`, in a new process group.
fn spawn_shell(script: &str, argument: &str) -> io::Result<KillOnDrop> {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script, argument]);
    command.stdout(Stdio::null());
    spawn_in_group(&mut command, 0)
}

impl Process {
    /// Starts `command` with `input` as its standard input.
    pub fn start(command: &mut Command, input: String) -> io::Result<Self> {
        let group_leader = spawn_shell(GROUP_LEADER_SCRIPT, "sh")?;
        let group_id = group_leader.0.id();
        // Outside the group, the guard is not stopped together with it.
        let guard = spawn_shell(GUARD_SCRIPT, &group_id.to_string())?;
        let mut child = spawn_in_group(command.stdout(Stdio::piped()), group_id)?;
        let mut stdin = child.0.stdin.take().expect("standard input is piped");
        let stdout = child.0.stdout.take().expect("standard output is piped");
        let (sender, output) = mpsc::channel();
        let process = Self {
            _child: child,
            _guard: guard,
            group_leader,
            output,
        };
        let io_thread = std::thread::Builder::new().stack_size(IO_THREAD_STACK_BYTES);
        io_thread.spawn(move || {
            let write_result = stdin.write_all(input.as_bytes());
            drop(stdin);
            _ = sender.send(write_result.and_then(|()| io::read_to_string(stdout)));
        })?;
        Ok(process)
    }

    /// Lets the process run for `quantum`. If it ends in that time, returns its standard output.
    pub fn run(&mut self, quantum: Duration) -> Option<io::Result<String>> {
        self.signal_group(GroupSignal::Continue);
        let started_at = Instant::now();
        while started_at.elapsed() < quantum {
            match self.output.recv_timeout(POLL_INTERVAL) {
                Ok(output) => return Some(output),
                Err(RecvTimeoutError::Timeout) => limits::poll(),
                Err(RecvTimeoutError::Disconnected) => {
                    return Some(Err(io::ErrorKind::BrokenPipe.into()));
                }
            }
        }
        self.signal_group(GroupSignal::Stop);
        None
    }

    fn signal_group(&self, signal: GroupSignal) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let signal = match signal {
                GroupSignal::Continue => Signal::CONT,
                GroupSignal::Stop => Signal::STOP,
                GroupSignal::Kill => Signal::KILL,
            };
            _ = kill_process_group(Pid::from_child(&self.group_leader.0), signal);
        }
    }
}

impl Drop for Process {
    /// Kills the group while the guard is still alive, since this process may end at any moment.
    fn drop(&mut self) {
        self.signal_group(GroupSignal::Kill);
    }
}

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
