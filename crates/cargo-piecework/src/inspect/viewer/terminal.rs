//! The real terminal: taking it over, giving it back, and the event loop.

use std::io::{self, Write};
use std::panic;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use crossterm::event::{self, DisableMouseCapture, EnableMouseCapture, Event};
use crossterm::terminal::{
    self, DisableLineWrap, EnableLineWrap, EnterAlternateScreen, LeaveAlternateScreen,
};
use crossterm::{cursor, execute};

use super::Viewer;
use crate::inspect::style::Palette;
use crate::output;

/// How often to look for the result of another thread while no key comes.
const PATIENCE: Duration = Duration::from_millis(30);

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// Full-screen mode, for as long as this lives.
#[derive(Debug)]
pub struct Terminal(());

impl Terminal {
    pub fn take_over() -> Result<Self> {
        // The message of a panic would vanish with the alternate screen, so that is left first.
        let (report, owner) = (panic::take_hook(), thread::current().id());
        panic::set_hook(Box::new(move |panic| {
            if thread::current().id() == owner {
                restore();
            }
            report(panic);
        }));

        terminal::enable_raw_mode()
            .context("cannot take over the terminal; pass `--format text`")?;
        IS_TAKEN.store(true, Ordering::Relaxed);
        let terminal = Self(());
        execute!(
            io::stdout(),
            EnterAlternateScreen,
            EnableMouseCapture,
            DisableLineWrap,
            cursor::Hide
        )?;
        Ok(terminal)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

/// Errors are ignored: a terminal that has gone needs no restoring.
fn restore() {
    if IS_TAKEN.swap(false, Ordering::Relaxed) {
        let _ = execute!(
            io::stdout(),
            cursor::Show,
            EnableLineWrap,
            DisableMouseCapture,
            LeaveAlternateScreen
        );
        let _ = terminal::disable_raw_mode();
    }
}

/// Runs `viewer` on the terminal until the user quits.
pub fn run(mut viewer: Viewer) -> Result<()> {
    let _terminal = Terminal::take_over()?;
    let palette =
        if output::wants_color(&io::stdout()) { Palette::Color } else { Palette::Monochrome };
    let mut size = None;
    while !viewer.has_quit() {
        // The event for a new size can be lost when it comes together with a key.
        let (columns, rows) = terminal::size()?;
        if size.replace((columns, rows)) != Some((columns, rows)) {
            viewer.handle(&Event::Resize(columns, rows));
        }
        let mut out = io::stdout().lock();
        out.write_all(viewer.frame(palette).as_bytes())?;
        out.flush()?;

        if !event::poll(Duration::ZERO)?
            && (viewer.work() || (viewer.is_waiting() && !event::poll(PATIENCE)?))
        {
            continue;
        }
        viewer.handle(&event::read()?);
    }
    Ok(())
}
