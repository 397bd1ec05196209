//! A camera flies over a world whose chunks are generated and meshed in the background.
//!
//! `cargo run --release --example voxels`

mod jobs;
mod picture;
mod plain;
mod terrain;
mod world;

use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;
use std::time::{Duration, Instant};

use clap::Parser;
use glam::IVec2;
use piecework::trace;
use world::World;

/// What a game would spend on drawing.
const FRAME_PAUSE: Duration = Duration::from_millis(2);

/// Streams voxel chunks around a moving camera, with a main loop that only polls.
#[derive(Parser)]
struct Options {
    /// How many chunks the camera sees in each direction
    #[arg(long, default_value_t = 6, value_parser = clap::value_parser!(i32).range(0..=24))]
    reach: i32,
    /// How many frames the camera moves for
    #[arg(long, default_value_t = 200)]
    frames: u16,
    /// Where to save a picture of the last frame
    #[arg(long, default_value = "target/voxels.png")]
    picture: PathBuf,
}

/// The chunk that the camera is over. Now and then it leaps, and leaves unfinished chunks behind.
fn camera_at(frame: u16) -> IVec2 {
    let frame = i32::from(frame);
    IVec2::new(frame / 4, frame / 25 * 5)
}

/// Runs frames until the camera has stopped and all that it sees is there.
fn fly(world: &mut World, moving_frames: u16) -> Vec<Duration> {
    let mut frame_times = Vec::new();
    let mut frame = 0;
    loop {
        let start = Instant::now();
        world.follow(camera_at(frame));
        let is_loaded = world.is_loaded();
        frame_times.push(start.elapsed());
        trace::frame();

        if frame < moving_frames {
            frame += 1;
        } else if is_loaded {
            return frame_times;
        }
        thread::sleep(FRAME_PAUSE);
    }
}

fn wrong_meshes(world: &World) -> usize {
    world.ready().filter(|&(chunk, faces)| faces != plain::mesh(chunk)).count()
}

fn main() -> ExitCode {
    let options = Options::parse();
    let mut world = World::new(options.reach);
    let mut frame_times = fly(&mut world, options.frames);
    frame_times.sort();
    let faces: Vec<_> = world.ready().flat_map(|(_, faces)| faces).copied().collect();
    let wrong = wrong_meshes(&world);

    println!("frames               {}", frame_times.len());
    println!("main thread, median  {:.2?} per frame", frame_times[frame_times.len() / 2]);
    println!("jobs cancelled       {}", world.cancelled);
    println!("in view at the end   {} chunks, {} faces", world.ready().count(), faces.len());
    println!("meshes that differ   {wrong}");
    if let Err(error) = picture::save(&options.picture, &faces) {
        eprintln!("cannot write {}: {error}", options.picture.display());
        return ExitCode::FAILURE;
    }
    println!("picture              {}", options.picture.display());
    if wrong == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

#[cfg(test)]
mod tests {
    use piecework::Pool;

    use super::*;

    #[test]
    fn the_meshes_in_view_equal_the_plain_ones() {
        for workers in [0, 1, 3] {
            let mut world = World::new(1);
            Pool::builder().workers(workers).build().unwrap().enter(|| fly(&mut world, 26));
            assert_eq!((world.ready().count(), wrong_meshes(&world)), (9, 0));
        }
    }

    #[test]
    fn a_leap_cancels_what_is_left_behind_and_nothing_else() {
        // With no workers, no job starts before it is polled.
        Pool::builder().workers(0).build().unwrap().enter(|| {
            let mut world = World::new(1);
            world.follow(IVec2::ZERO);
            world.follow(IVec2::new(2, 0));
            assert_eq!(world.cancelled, 2 * 3 + 2 * 5);
            assert_eq!((world.ready().count(), wrong_meshes(&world)), (9, 0));
        });
    }
}
