//! A helper joins a loop as it ends.

use piecework::prelude::*;

use crate::harness::{Probe, model};

#[test]
fn a_worker_joins_a_loop() {
    model(1, 2, || {
        let probes = [Probe::default(), Probe::default()];
        for_each(&probes, Probe::bump).run();
        assert_eq!(probes.each_ref().map(Probe::count), [1, 1]);
    });
}

#[test]
fn a_waiter_joins_the_loop_of_its_job() {
    model(1, 2, || {
        let probes = Tracked::new([Probe::default(), Probe::default()]);
        for_each(&probes, Probe::bump).schedule().complete();
        assert_eq!(probes.get().each_ref().map(Probe::count), [1, 1]);
    });
}
