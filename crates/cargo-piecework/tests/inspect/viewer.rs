//! The viewer, given events and asked for its lines.

use std::path::Path;
use std::time::{Duration, Instant};

use cargo_piecework::inspect::binary::Binary;
use cargo_piecework::inspect::inspector::Inspector;
use cargo_piecework::inspect::listing::{Options, View};
use cargo_piecework::inspect::style::Palette;
use cargo_piecework::inspect::viewer::{Start, Viewer};
use cargo_piecework::text::width;
use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};

use crate::formats::X86_ELF;
use crate::support::{CORPUS, assert_has, assert_lacks, fixture, sample};

const WATCHDOG: Duration = Duration::from_secs(300);

struct Screen<'a>(Viewer<'a>);

fn formats() -> Inspector {
    Inspector::new(
        Binary::open(&fixture("formats").join(sample(X86_ELF))).unwrap(),
        "formats",
        &fixture("formats"),
    )
}

impl<'a> Screen<'a> {
    fn open(inspector: &'a Inspector, job: &str) -> Self {
        let item = inspector.catalog.select(Some(job))[0];
        let start = Start {
            item,
            filter: job.to_owned(),
            copy: None,
            view: View::Asm,
            options: Options::default(),
        };
        let mut viewer = Viewer::new(inspector, None, start);
        viewer.handle(&Event::Resize(160, 50));
        Self(viewer)
    }

    /// Types `keys`, in which a control character stands for its key, and returns the settled screen.
    fn press(&mut self, keys: &str) -> String {
        for key in keys.chars() {
            let (code, modifiers) = match key {
                '\n' => (KeyCode::Enter, KeyModifiers::NONE),
                '\t' => (KeyCode::Tab, KeyModifiers::NONE),
                '\x1b' => (KeyCode::Esc, KeyModifiers::NONE),
                '\x7f' => (KeyCode::Backspace, KeyModifiers::NONE),
                '\x01'..='\x1a' => {
                    (KeyCode::Char((key as u8 + b'a' - 1) as char), KeyModifiers::CONTROL)
                }
                _ => (KeyCode::Char(key), KeyModifiers::NONE),
            };
            self.0.handle(&Event::Key(KeyEvent::new(code, modifiers)));
            self.text();
        }
        self.text()
    }

    fn text(&mut self) -> String {
        let started = Instant::now();
        while self.0.work() || self.0.is_waiting() {
            assert!(started.elapsed() < WATCHDOG, "the viewer never settles");
            std::thread::yield_now();
        }
        self.0.lines(Palette::Plain).join("\n")
    }

    /// The line under the cursor after typing `keys`.
    fn cursor_after(&mut self, keys: &str) -> String {
        self.press(keys).lines().find_map(|line| Some(line.split_once("│>")?.1.to_owned())).unwrap()
    }

    fn mouse(&mut self, kind: MouseEventKind, at: &str) -> String {
        let screen = self.text();
        let (row, column) = screen
            .lines()
            .enumerate()
            .skip(1)
            .find_map(|(row, line)| Some((row, width(line.split_once(at)?.0))))
            .unwrap();
        self.0.handle(&Event::Mouse(MouseEvent {
            kind,
            column: column as u16,
            row: row as u16,
            modifiers: KeyModifiers::NONE,
        }));
        self.text()
    }

    fn painted(&mut self, palette: Palette) -> String {
        self.0.lines(palette).join("\n")
    }
}

const CLICK: MouseEventKind = MouseEventKind::Down(MouseButton::Left);

#[test]
fn it_opens_at_the_hot_loop_with_vector_and_scalar_code_told_apart() {
    let inspector = formats();
    let mut screen = Screen::open(&inspector, "scale<f32>");
    assert_has(&screen.cursor_after(""), "vectorised, 4 × f32");
    let painted = screen.painted(Palette::Color);
    assert_has(&painted, "\x1b[0;92;1m    mulps");
    assert_has(&painted, "\x1b[0;93m    mulss");
    assert_lacks(&screen.painted(Palette::Monochrome), ";9");
    assert_has(&screen.press("/mulps\n"), "Multiply (4 × f32 at once)");
    assert_has(&screen.cursor_after("]"), "the remainder of loop 1");
    assert_has(&screen.cursor_after("g."), "vectorised");
}

#[test]
fn the_list_filters_and_shows_verdicts() {
    let inspector = formats();
    let mut screen = Screen::open(&inspector, "pick");
    let filtered = screen.press("f\x15SCALE\nj");
    assert_has(&filtered, "2 like SCALE");
    assert_has(&filtered, " 2 × f64│");
    assert_has(&filtered, "baseline  formats::scale<f64>");
    assert_has(&screen.press("f\x15no such job\njk\n"), "0 like no such job");
}

#[test]
fn jumps_and_calls_are_followed_and_retraced_and_panic_paths_start_folded() {
    let inspector = formats();
    let mut screen = Screen::open(&inspector, "pick");
    assert_lacks(&screen.text(), "panic_bounds_check");
    let branch = screen.cursor_after("/jbe\n\x1b");
    assert_has(&screen.painted(Palette::Color), "\x1b[0;93;1m╭");

    assert_has(&screen.cursor_after("\n"), "►.L");
    assert_has(&screen.press("/panic_bounds\n\x1b\n"), "│ core::panicking::panic_bounds_check");
    assert_has(&screen.cursor_after("b"), "<core::panicking::panic_bounds_check>");
    assert_eq!(screen.cursor_after("\x7f"), branch);
    assert_has(&screen.press("b"), "nowhere to go back to");
}

#[test]
fn blocks_fold_and_unfold() {
    let inspector = formats();
    let mut screen = Screen::open(&inspector, "pick");
    assert_has(&screen.cursor_after("/jbe\n\x1b "), ": ⋯");
    assert_lacks(&screen.text(), "jbe");
    assert_has(&screen.press("z"), "jbe");
    assert_has(&screen.press("Z"), "panic_bounds_check");
    assert_lacks(&screen.press("Z"), "panic_bounds_check");
}

#[test]
fn a_register_lights_up_under_each_of_its_names() {
    let inspector = formats();
    let mut screen = Screen::open(&inspector, "pick");
    screen.mouse(CLICK, "eax");
    let painted = screen.painted(Palette::Monochrome);
    assert_has(&painted, "\x1b[0;1;4meax");
    assert_has(&painted, "\x1b[0;1;4mrax");
    screen.press("\x1b");
    assert_lacks(&screen.painted(Palette::Monochrome), "\x1b[0;1;4mrax");
    screen.press("r");
    assert_has(&screen.painted(Palette::Monochrome), "\x1b[0;1;4mrax");
}

#[test]
fn syntax_and_source_switch_with_the_cursor_in_place() {
    let inspector = formats();
    let mut screen = Screen::open(&inspector, "scale<f32>");
    assert_has(&screen.press("/mulps\n\x1b"), "*x *= k;");
    assert_has(&screen.cursor_after("x"), "mulps       %xmm");
    assert_has(&screen.cursor_after("s"), "mulps");
    assert_lacks(&screen.text(), "*x *= k;");
    assert_has(&screen.press("2"), "need a build by cargo");
    assert_has(&screen.press("1c"), "no other CPU level");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn levels_switch_and_stand_side_by_side() {
    let inspector = Inspector::new(Binary::open(&CORPUS).unwrap(), "corpus", Path::new(""));
    let mut screen = Screen::open(&inspector, "saxpy");
    assert_has(&screen.text(), "vmulps      ymm");
    assert_has(&screen.press("c"), "vmulps      zmm");
    let split = screen.press("|");
    assert_has(&split, "vmulps      zmm");
    assert_has(&split, " mulps       xmm");
    assert_lacks(&screen.press("\t|"), "zmm");
}

#[test]
fn search_counts_marks_and_steps_as_it_is_typed() {
    let inspector = formats();
    let mut screen = Screen::open(&inspector, "scale<f32>");
    assert_has(&screen.press("/mul"), "1 of 3 found");
    assert_eq!(screen.painted(Palette::Monochrome).matches("7mmul\x1b").count(), 3);
    assert_has(&screen.press("\nnn"), "3 of 3 found");
    assert_has(&screen.press("n"), "1 of 3 found");
    assert_has(&screen.press("N"), "3 of 3 found");

    assert_has(&screen.press("/MULP"), "  0 found");
    assert_has(&screen.press("\x14"), "of 2 found");
    assert_has(&screen.press("\x17"), "  0 found");
    assert_has(&screen.press("\x12("), "bad regex: unclosed group");
    // The match spans tokens of three colours.
    assert_has(&screen.press("s) +xmm\\d, xmm\\d"), "of 2 found");
}

#[test]
fn search_extends_to_the_whole_program_and_back() {
    let inspector = formats();
    let mut screen = Screen::open(&inspector, "pick");
    assert_has(&screen.press("/mulpd"), "  0 found");
    assert_has(&screen.press("\t"), "1 of 2 found");
    assert_has(&screen.cursor_after("\n"), "mulpd");
    assert_has(&screen.press("a"), "baseline  formats::pick");
}

#[test]
fn the_mouse_picks_scrolls_and_follows() {
    let inspector = formats();
    let mut screen = Screen::open(&inspector, "formats::");
    assert_has(&screen.text(), "loop 1");
    screen.mouse(MouseEventKind::ScrollDown, "loop 1");
    assert_lacks(&screen.mouse(MouseEventKind::ScrollDown, "loop 1"), "loop 1");
    assert_has(&screen.mouse(CLICK, "formats::pick"), "baseline  formats::pick");
    screen.mouse(CLICK, "jbe");
    assert_has(&screen.mouse(CLICK, "jbe"), "panic_bounds_check");
}

#[test]
fn a_selection_goes_to_the_clipboard_once() {
    let inspector = formats();
    let mut screen = Screen::open(&inspector, "pick");
    assert_has(&screen.press("gy"), "copied 1 line ");
    // "formats::pick at baseline\n"
    assert_has(&screen.0.frame(Palette::Plain), "\x1b]52;c;Zm9ybWF0czo6cGljayBhdCBiYXNlbGluZQo=");
    assert_eq!(screen.0.frame(Palette::Plain), "");
    assert_has(&screen.press("vjjy"), "copied 3 lines");
}

#[test]
fn any_keys_at_any_size_fill_the_screen_exactly() {
    let keys: Vec<_> =
        "jjkkgGhl\t\n\n\x1b\x1b\x7fb[]. zZrc|123sxa/nNvyf?Lm(粒\x04\x15\x12\x14".chars().collect();
    let inspectors =
        [formats(), Inspector::new(Binary::open(&CORPUS).unwrap(), "corpus", Path::new(""))];
    let mut state = 1_u32;
    for (inspector, job) in inspectors.iter().zip(["pick", "corpus::"]) {
        let mut screen = Screen::open(inspector, job);
        for (columns, rows) in [(0, 0), (1, 1), (2, 4), (7, 3), (40, 10), (100, 24), (250, 60)] {
            screen.0.handle(&Event::Resize(columns, rows));
            for _ in 0..400 {
                state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                let key = keys[(state >> 16) as usize % keys.len()];
                // Listing the whole corpus over and over would take too long.
                if job == "pick" || !"a\t".contains(key) {
                    screen.press(&key.to_string());
                }
                let lines = screen.0.lines(Palette::Plain);
                assert_eq!(lines.len(), usize::from(rows));
                assert!(
                    columns < 7 || lines.iter().all(|line| width(line) == usize::from(columns)),
                    "{lines:#?}"
                );
            }
        }
    }
}
