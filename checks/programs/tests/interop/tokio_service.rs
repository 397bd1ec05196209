//! A tokio service that hands its computing to jobs, and awaits them.

use piecework::JobError;
use piecework::prelude::*;
use piecework::sort::sort_unstable;
use tokio::runtime::Builder;
use tokio::sync::{mpsc, oneshot};

use crate::support::watchdog;

type Request = (Vec<u32>, oneshot::Sender<Result<u32, JobError>>);

#[job]
fn middle(sorted: &[u32]) -> u32 {
    *sorted.get(sorted.len() / 2).expect("no samples")
}

async fn median(samples: Vec<u32>) -> Result<u32, JobError> {
    let mut samples = Tracked::new(samples);
    sort_unstable(&mut samples).schedule();
    let median = middle(&samples).schedule_value();
    median.handle().await?;
    Ok(median.into_inner())
}

async fn serve(mut requests: mpsc::Receiver<Request>) {
    while let Some((samples, reply)) = requests.recv().await {
        tokio::spawn(async { reply.send(median(samples).await) });
    }
}

#[test]
fn each_request_gets_its_own_result_or_failure() {
    watchdog(|| {
        Builder::new_multi_thread().worker_threads(2).build().unwrap().block_on(async {
            let (service, requests) = mpsc::channel(4);
            tokio::spawn(serve(requests));
            let mut replies = Vec::new();
            for half in 0..50 {
                let (reply, answer) = oneshot::channel();
                service.send(((0..half * 200).rev().collect(), reply)).await.unwrap();
                replies.push((half, answer));
            }
            for (half, answer) in replies {
                match answer.await.unwrap() {
                    Ok(median) => assert_eq!(median, half * 100),
                    Err(error) => {
                        assert_eq!((half, error.panic_message()), (0, Some("no samples")))
                    }
                }
            }
        });
    });
}
