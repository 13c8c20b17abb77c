//! The real terminal: taking it, feeding its keys to the browser, and giving it back on any exit.
//!
//! Keys are read on a thread of their own, and signals are watched on another. A slow `where` can
//! hold the browser for seconds, and crossterm reads forever from a terminal that has hung up.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;
use std::{panic, process, thread};

use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event};
use ratatui::crossterm::terminal::{
    BeginSynchronizedUpdate, EndSynchronizedUpdate, EnterAlternateScreen, LeaveAlternateScreen,
    disable_raw_mode, enable_raw_mode,
};
use ratatui::crossterm::{cursor, execute, queue};
use signal_hook::consts::{SIGINT, TERM_SIGNALS};

use super::draw::draw;
use super::keys;
use super::state::{Browser, Ending};
use crate::error::{At, Result};
use crate::output::FAILURE;

const DEVICE: &str = if cfg!(windows) { "CONOUT$" } else { "/dev/tty" };
#[cfg(unix)]
const HANG_UP: &[i32] = &[signal_hook::consts::SIGHUP];
#[cfg(not(unix))]
const HANG_UP: &[i32] = &[];
const WATCH_INTERVAL: Duration = Duration::from_millis(50);
/// What a shell reports of a command that was interrupted.
const INTERRUPTED: i32 = 128 + SIGINT;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);
/// Held while the terminal is written to, so that no frame follows its restoration.
static SCREEN_LOCK: Mutex<()> = Mutex::new(());

/// Whether there is a keyboard to read and a screen to draw on.
pub fn is_present() -> bool {
    io::stdin().is_terminal() && screen().is_ok()
}

/// Runs the browser until the user leaves it.
pub fn run(browser: &mut Browser, has_color: bool) -> Result<Ending> {
    let ending = take().and_then(|()| event_loop(browser, has_color));
    let _lock = lock_screen();
    restore();
    ending.at("the terminal")
}

fn event_loop(browser: &mut Browser, has_color: bool) -> io::Result<Ending> {
    let backend = CrosstermBackend::new(BufWriter::with_capacity(64 << 10, screen()?));
    // Dropping it panics if the terminal is gone, and does nothing that `restore` does not.
    let mut terminal = ManuallyDrop::new(Terminal::new(backend)?);
    let events = listen();
    loop {
        let lock = lock_screen();
        queue!(terminal.backend_mut(), BeginSynchronizedUpdate)?;
        terminal.draw(|frame| draw(frame, browser, has_color))?;
        execute!(terminal.backend_mut(), EndSynchronizedUpdate)?;
        drop(lock);

        let event = events.recv().map_err(io::Error::other)??;
        if let Some(ending) = keys::handle(browser, event) {
            return Ok(ending);
        }
    }
}

/// Standard output may be on its way into a variable, and standard error into a file.
fn screen() -> io::Result<Box<dyn Write>> {
    if io::stdout().is_terminal() {
        return Ok(Box::new(io::stdout()));
    }
    if io::stderr().is_terminal() {
        return Ok(Box::new(io::stderr()));
    }
    Ok(Box::new(
        File::options().read(true).write(true).open(DEVICE)?,
    ))
}

fn lock_screen() -> MutexGuard<'static, ()> {
    SCREEN_LOCK.lock().unwrap_or_else(PoisonError::into_inner)
}

fn take() -> io::Result<()> {
    let report_panic = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        restore();
        report_panic(panic);
    }));
    watch()?;
    let _lock = lock_screen();
    IS_TAKEN.store(true, SeqCst);
    enable_raw_mode()?;
    execute!(screen()?, EnterAlternateScreen, EnableBracketedPaste)
}

/// Failures are passed over: they mean that no terminal is left to restore.
fn restore() {
    if !IS_TAKEN.swap(false, SeqCst) {
        return;
    }
    disable_raw_mode().ok();
    if let Ok(mut screen) = screen() {
        queue!(screen, EndSynchronizedUpdate, DisableBracketedPaste).ok();
        execute!(screen, LeaveAlternateScreen, cursor::Show).ok();
    }
}

/// Ends the process on a signal, or once the terminal has gone away.
fn watch() -> io::Result<()> {
    let caught = Arc::new(AtomicUsize::new(0));
    for &signal in TERM_SIGNALS.iter().chain(HANG_UP) {
        signal_hook::flag::register_usize(signal, caught.clone(), signal as usize)?;
    }
    thread::spawn(move || {
        while caught.load(SeqCst) == 0 && io::stdin().is_terminal() {
            thread::sleep(WATCH_INTERVAL);
        }
        let _lock = lock_screen();
        restore();
        if let signal @ 1.. = caught.load(SeqCst) {
            signal_hook::low_level::emulate_default_handler(signal as i32).ok();
        }
        process::exit(FAILURE.into());
    });
    Ok(())
}

fn listen() -> mpsc::Receiver<io::Result<Event>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        loop {
            let event = event::read();
            if event.as_ref().is_ok_and(keys::is_interrupt) {
                let _lock = lock_screen();
                restore();
                process::exit(INTERRUPTED);
            }
            let has_failed = event.is_err();
            if sender.send(event).is_err() || has_failed {
                return;
            }
        }
    });
    receiver
}
