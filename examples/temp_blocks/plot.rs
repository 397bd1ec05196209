//! The scatter plot of thread against address.

use std::error::Error;
use std::path::Path;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::{Tally, unique_addresses};

const DOT: RGBColor = RGBColor(31, 102, 178);
const GRID: RGBColor = RGBColor(225, 225, 225);

/// Draws one dot for each address that a thread saw, with the number of times above it.
///
/// Addresses are evenly spaced, since blocks may lie terabytes apart.
pub fn draw(path: &Path, tally: &Tally) -> Result<(), Box<dyn Error>> {
    let addresses = Vec::from_iter(unique_addresses(tally));
    let threads = tally.keys().last().map_or(0, |last| last + 1);
    let size = ((200 + 56 * threads).max(720), (140 + 44 * addresses.len()).max(400));
    let canvas = SVGBackend::new(path, (size.0 as u32, size.1 as u32)).into_drawing_area();
    canvas.fill(&WHITE)?;

    let mut chart = ChartBuilder::on(&canvas)
        .caption("Temp allocations by thread and address", ("sans-serif", 24))
        .margin(20)
        .x_label_area_size(50)
        .y_label_area_size(140)
        .build_cartesian_2d(-1..threads as i32, -1..addresses.len() as i32)?;
    let thread_label = |&x: &i32| match usize::try_from(x) {
        Ok(thread) if thread < threads => thread.to_string(),
        _ => String::new(),
    };
    let address_label = |&y: &i32| {
        let address = usize::try_from(y).ok().and_then(|rank| addresses.get(rank));
        address.map_or_else(String::new, |address| format!("{address:#x}"))
    };
    chart
        .configure_mesh()
        .x_desc("Thread index (0 is the main thread)")
        .y_desc("Address")
        .x_labels(threads + 2)
        .y_labels(addresses.len() + 2)
        .x_label_formatter(&thread_label)
        .y_label_formatter(&address_label)
        .label_style(("sans-serif", 15))
        .max_light_lines(0)
        .bold_line_style(GRID)
        .draw()?;

    let above = TextStyle::from(("sans-serif", 15)).pos(Pos::new(HPos::Center, VPos::Bottom));
    for (&thread, counts) in tally {
        chart.draw_series(counts.iter().map(|(address, count)| {
            let rank = addresses.partition_point(|other| other < address);
            EmptyElement::at((thread as i32, rank as i32))
                + Circle::new((0, 0), 6, DOT.filled())
                + Text::new(count.to_string(), (0, -8), above.clone())
        }))?;
    }
    Ok(canvas.present()?)
}
