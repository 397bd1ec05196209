//! Millions of numbers in few characters. `data.js` is the other half.
//!
//! A column holds the difference of each number from the one before, with its sign in the lowest
//! bit, in digits of five bits from the lowest up. The last digit has an alphabet of its own.
//! `*` and a count stand for that many more of the same difference.

use serde::{Serialize, Serializer};

/// The two alphabets are `?` to `^` and `_` to `~`, but for the backslash, which JSON would double.
const FIRST_DIGIT: u8 = b'?';
const FIRST_LAST_DIGIT: u8 = b'_';
const IN_PLACE_OF_BACKSLASH: char = '!';
const REPEAT: char = '*';

pub struct Table<const N: usize> {
    columns: [Column; N],
    rows: usize,
}

#[derive(Default)]
struct Column {
    name: &'static str,
    text: String,
    last: i64,
    difference: i64,
    /// How often `difference` has come again, which `text` does not say yet.
    repeats: u64,
    /// The greatest magnitude, from which the page tells how narrow an array will do.
    greatest: u64,
}

impl<const N: usize> Table<N> {
    pub fn new(names: [&'static str; N]) -> Self {
        Self { columns: names.map(|name| Column { name, ..Column::default() }), rows: 0 }
    }

    pub fn push(&mut self, row: [i64; N]) {
        self.columns.iter_mut().zip(row).for_each(|(column, number)| column.push(number));
        self.rows += 1;
    }

    pub fn rows(&self) -> i64 {
        self.rows as i64
    }
}

impl Column {
    fn push(&mut self, number: i64) {
        let difference = number.wrapping_sub(std::mem::replace(&mut self.last, number));
        self.greatest = self.greatest.max(number.unsigned_abs());
        if difference == self.difference {
            self.repeats += 1;
        } else {
            push_repeats(&mut self.text, std::mem::take(&mut self.repeats), self.difference);
            push_difference(&mut self.text, difference);
            self.difference = difference;
        }
    }
}

fn push_repeats(text: &mut String, repeats: u64, difference: i64) {
    match repeats {
        0 => {}
        1 => push_difference(text, difference),
        _ => {
            text.push(REPEAT);
            push_digits(text, repeats);
        }
    }
}

fn push_difference(text: &mut String, difference: i64) {
    push_digits(text, difference.unsigned_abs() << 1 | u64::from(difference < 0));
}

fn push_digits(text: &mut String, mut rest: u64) {
    while rest >= 32 {
        let digit = char::from(FIRST_DIGIT + (rest % 32) as u8);
        text.push(if digit == '\\' { IN_PLACE_OF_BACKSLASH } else { digit });
        rest /= 32;
    }
    text.push(char::from(FIRST_LAST_DIGIT + rest as u8));
}

impl<const N: usize> Serialize for Table<N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // The repeats at the end need no count: they fill the column.
        let columns =
            self.columns.iter().map(|column| (column.name, column.greatest, &column.text));
        (self.rows, columns.collect::<Vec<_>>()).serialize(serializer)
    }
}
