//! A trace's chunk, read while it is written.

use std::sync::Arc;

use crate::chunk::Chunk;
use crate::event::{Event, Kind};
use crate::harness::{explore, spawn};

#[test]
fn a_reader_sees_whole_events_or_none() {
    explore(2, || {
        let events =
            [(Event::instant(Kind::Span, 1), "a name"), (Event::instant(Kind::Frame, 2), "")];
        let chunk = Arc::new(Chunk::new(4));
        let shared = Arc::clone(&chunk);
        // The reader is the one to spawn: loom overlooks a load that comes before another load.
        let reader = spawn(move || {
            let seen: Vec<_> = shared.events().collect();
            assert!(events.map(|(event, text)| (event, text.to_owned())).starts_with(&seen));
        });
        events.into_iter().for_each(|(event, text)| assert!(chunk.append(event, text)));
        assert!(!chunk.append(Event::instant(Kind::Frame, 3), ""));
        reader.join().unwrap();
        assert_eq!((chunk.events().count(), chunk.event_count()), (2, 2));
    });
}
