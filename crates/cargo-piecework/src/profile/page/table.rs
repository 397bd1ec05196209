//! Millions of numbers in few characters. `data.js` is the other half.
//!
//! A column holds the difference of each number from the one before, with its sign in the lowest
//! bit, in digits of five bits from the lowest up. The last digit has an alphabet of its own.

use serde::{Serialize, Serializer};

/// The two alphabets are `?` to `^` and `_` to `~`, but for the backslash, which JSON would double.
const FIRST_DIGIT: u8 = b'?';
const FIRST_LAST_DIGIT: u8 = b'_';
const IN_PLACE_OF_BACKSLASH: char = '!';

pub struct Table<const N: usize> {
    columns: [Column; N],
    rows: usize,
}

struct Column {
    name: &'static str,
    text: String,
    last: i64,
}

impl<const N: usize> Table<N> {
    pub fn new(names: [&'static str; N]) -> Self {
        Self { columns: names.map(|name| Column { name, text: String::new(), last: 0 }), rows: 0 }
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
        let mut rest = difference.unsigned_abs() << 1 | u64::from(difference < 0);
        while rest >= 32 {
            let digit = char::from(FIRST_DIGIT + (rest % 32) as u8);
            self.text.push(if digit == '\\' { IN_PLACE_OF_BACKSLASH } else { digit });
            rest /= 32;
        }
        self.text.push(char::from(FIRST_LAST_DIGIT + rest as u8));
    }
}

impl<const N: usize> Serialize for Table<N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let columns = self.columns.iter().map(|column| (column.name, &column.text));
        (self.rows, columns.collect::<Vec<_>>()).serialize(serializer)
    }
}
