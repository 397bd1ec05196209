//! The viewer in a real terminal.

use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use cargo_piecework::inspect::viewer::Terminal;

use crate::support::{COMMAND, DOUBLE, Outcome, Package, assert_has, assert_lacks};

const WATCHDOG: Duration = Duration::from_secs(300);

/// The last line that the shell prints. No program under test prints it, not even as part of a
/// test's name, so the screen is final once it shows.
const LAST_LINE: &str = "<the shell is done>";

/// A tmux server of its own, on a socket in the package's folder.
struct Tmux<'a>(&'a Package);

impl<'a> Tmux<'a> {
    /// Runs `program`, then says how it ended and whether the terminal's settings are as before.
    fn start(package: &'a Package, program: &str) -> Self {
        let script = format!(
            "before=$(stty -g); {program}; echo \"ended with $?\"; \
             [ \"$before\" = \"$(stty -g)\" ] && echo 'settings as before'; \
             echo '{LAST_LINE}'; read _"
        );
        let tmux = Self(package);
        tmux.run(&[
            "-f",
            "/dev/null",
            "new-session",
            "-d",
            "-x",
            "130",
            "-y",
            "40",
            "sh",
            "-c",
            &script,
        ]);
        tmux
    }

    fn command(&self) -> Command {
        // Without `-u`, what tmux prints depends on the locale.
        let mut command = crate::support::command("tmux", &self.0.path(""), "-u -S socket");
        command.env_remove("NO_COLOR").env_remove("TMUX").env("RUST_BACKTRACE", "0");
        command
    }

    fn run(&self, args: &[&str]) -> String {
        Outcome::of(self.command().args(args)).success().out
    }

    /// Sends `keys`, waits for `text` to show, and returns the screen with its escape codes.
    /// `text` may be such a code.
    fn expect(&self, keys: &[&str], text: &str) -> String {
        self.run(&[&["send-keys"], keys].concat());
        let started = Instant::now();
        loop {
            let screen = self.run(&["capture-pane", "-p"]);
            let painted = self.run(&["capture-pane", "-p", "-e"]);
            if screen.contains(text) || painted.contains(text) {
                return painted;
            }
            assert!(
                started.elapsed() < WATCHDOG && !screen.contains(LAST_LINE),
                "no `{text}` in:\n{screen}"
            );
            sleep(Duration::from_millis(50));
        }
    }

    fn assert_restored(&self, keys: &[&str], code: u8) -> String {
        let screen = self.expect(keys, LAST_LINE);
        assert_has(&screen, &format!("ended with {code}"));
        assert_has(&screen, "settings as before");
        assert_eq!(
            self.run(&[
                "display-message",
                "-p",
                "#{alternate_on} #{mouse_any_flag} #{cursor_flag} #{wrap_flag}"
            ]),
            "0 0 1 1\n"
        );
        screen
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        let _ = self.command().arg("kill-server").status();
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_session_from_first_screen_to_quitting() {
    let package = Package::with_main(DOUBLE);
    let tmux = Tmux::start(&package, &format!("'{COMMAND}' inspect double"));
    tmux.expect(&[], "vectorised, 4 × f32");
    tmux.expect(&[], "\x1b[92m");
    tmux.expect(&["?"], "light up the uses");
    tmux.expect(&["x", "/", "C-r", "("], "bad regex");
    tmux.expect(&["BSpace", "v.lues", "Tab"], "whole program  app::");
    tmux.expect(&["Enter", "a", "2"], "<4 x float>");
    tmux.expect(&["3"], "vectorized loop");

    // A click on the second row, as a terminal reports it.
    tmux.expect(&["1", "Home"], " 1/");
    tmux.expect(&["-l", "\x1b[<0;70;3M\x1b[<0;70;3m"], " 2/");
    tmux.run(&["resize-window", "-x", "70", "-y", "12"]);
    // crossterm reports only one of a resize and a key that it finds at the same moment.
    tmux.expect(&[], "\n>");
    tmux.expect(&["End"], "Return to the caller");
    tmux.expect(&["Home"], " 1/");
    tmux.assert_restored(&["q"], 0);
}

#[test]
#[ignore = "needs tmux"]
fn no_color_leaves_only_bold_underline_and_reverse() {
    let package = Package::with_main(DOUBLE);
    let tmux = Tmux::start(&package, &format!("NO_COLOR=1 '{COMMAND}' inspect double"));
    let screen = tmux.expect(&[], "vectorised, 4 × f32");
    for color in (30..38).chain(90..98) {
        assert_lacks(&screen, &format!("{color}m"));
    }
    tmux.assert_restored(&["C-c"], 0);
}

#[test]
#[ignore = "needs tmux"]
fn a_panic_leaves_its_message_on_a_restored_terminal() {
    if std::env::var_os("PANIC_IN_TERMINAL").is_some() {
        let _terminal = Terminal::take_over().unwrap();
        panic!("a planted fault");
    }
    let (package, tests) = (Package::new(""), std::env::current_exe().unwrap());
    let tmux = Tmux::start(
        &package,
        &format!("PANIC_IN_TERMINAL=1 '{}' --ignored --nocapture a_panic_leaves", tests.display()),
    );
    assert_has(&tmux.assert_restored(&[], 101), "a planted fault");
}
