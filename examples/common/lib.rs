//! What the examples share that is not about Piecework.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::Path;

use glam::UVec2;

/// Writes rows of red, green and blue bytes as a PNG file, and makes its directory if need be.
pub fn save_png(path: &Path, size: UVec2, rgb: &[u8]) -> io::Result<()> {
    if let Some(directory) = path.parent() {
        fs::create_dir_all(directory)?;
    }
    let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), size.x, size.y);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgb)?;
    Ok(writer.finish()?)
}
