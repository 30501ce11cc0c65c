//! Puts off the signals that stop a process while it has a temporary file.
//!
//! Blocking them would not do, since any other thread could still take one. Nor would a lasting handler, which would
//! override a signal that `nohup` or the host program ignores. So a handler notes them for as long as a write lasts.
//! Then the earlier actions come back, and each noted signal is raised again.

use libc::c_int;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, PoisonError};

const SIGNALS: [c_int; 5] = [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGXFSZ];

static STATE: Mutex<State> = Mutex::new(State { deferrals: 0, earlier_actions: Vec::new() });
/// What the handler may read without a lock: whether there is a deferral, and a bit for each noted signal.
static IS_DEFERRING: AtomicBool = AtomicBool::new(false);
static NOTED: AtomicU64 = AtomicU64::new(0);

struct State {
    deferrals: usize,
    earlier_actions: Vec<(c_int, libc::sigaction)>,
}

/// Signals wait until the last of these, on any thread, is dropped.
pub struct Deferral(());

impl Deferral {
    pub fn begin() -> Deferral {
        let mut state = STATE.lock().unwrap_or_else(PoisonError::into_inner);
        state.deferrals += 1;
        if state.deferrals == 1 {
            IS_DEFERRING.store(true, SeqCst);
            // SAFETY: all zeros is a valid `sigaction`, with an empty mask.
            let mut action: libc::sigaction = unsafe { std::mem::zeroed() };
            action.sa_sigaction = note as extern "C" fn(c_int) as libc::sighandler_t;
            action.sa_flags = libc::SA_RESTART;
            state.earlier_actions = SIGNALS.map(|signal| (signal, exchange_action(signal, action))).into();
        }
        Deferral(())
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        let mut state = STATE.lock().unwrap_or_else(PoisonError::into_inner);
        state.deferrals -= 1;
        if state.deferrals == 0 {
            for &(signal, action) in &state.earlier_actions {
                exchange_action(signal, action);
            }
            IS_DEFERRING.store(false, SeqCst);
            raise_noted();
        }
    }
}

fn exchange_action(signal: c_int, action: libc::sigaction) -> libc::sigaction {
    let mut earlier = action;
    // SAFETY: both pointers are valid, and the action is an earlier one or `note`, which is async-signal-safe.
    unsafe { libc::sigaction(signal, &action, &mut earlier) };
    earlier
}

extern "C" fn note(signal: c_int) {
    NOTED.fetch_or(1 << signal, SeqCst);
    // Another thread may have ended the deferral since this signal arrived.
    if !IS_DEFERRING.load(SeqCst) {
        raise_noted();
    }
}

fn raise_noted() {
    let noted = NOTED.swap(0, SeqCst);
    for signal in SIGNALS {
        if noted & 1 << signal != 0 {
            // SAFETY: `raise` has no preconditions.
            unsafe { libc::raise(signal) };
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::files::replace_with;
    use rustix::process::{Signal, getpid, kill_process};
    use std::io::Write;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, ExitStatus};
    use std::sync::atomic::Ordering::SeqCst;

    const NAME: &str = "files::signals::tests::a_signal_waits_until_the_file_is_whole";
    const SIGNAL_VARIABLE: &str = "AIE_EQSAT_TEST_SIGNAL";

    /// Runs the test again in a process of its own, which signals itself in the middle of a write.
    fn interrupted_write(setup: &str, signal: i32) -> ExitStatus {
        let folder = tempfile::tempdir().unwrap();
        let mut child = Command::new("sh");
        child.args(["-c", &format!("{setup} exec \"$0\" --exact {NAME}")]).arg(std::env::current_exe().unwrap());
        let status = child.current_dir(&folder).env(SIGNAL_VARIABLE, signal.to_string()).output().unwrap().status;
        let names: Vec<_> = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
        assert_eq!(names, ["out.ll"]);
        assert_eq!(std::fs::read_to_string(folder.path().join("out.ll")).unwrap(), "before and after");
        status
    }

    fn write_and_signal(signal: Signal) -> std::io::Result<()> {
        replace_with(&std::path::absolute("out.ll")?, |draft| {
            draft.write_all(b"before")?;
            kill_process(getpid(), signal)?;
            // Any thread may take the signal.
            while super::NOTED.load(SeqCst) == 0 {
                std::thread::yield_now();
            }
            draft.write_all(b" and after")
        })
    }

    #[test]
    fn a_signal_waits_until_the_file_is_whole() {
        if let Ok(number) = std::env::var(SIGNAL_VARIABLE) {
            return write_and_signal(Signal::from_named_raw(number.parse().unwrap()).unwrap()).unwrap();
        }
        assert_eq!(interrupted_write("", libc::SIGTERM).signal(), Some(libc::SIGTERM));
        // Whoever runs the tests may have these two ignored, so only the files are certain.
        interrupted_write("", libc::SIGINT);
        interrupted_write("", libc::SIGHUP);
        assert!(interrupted_write("trap '' HUP;", libc::SIGHUP).success());
    }
}
