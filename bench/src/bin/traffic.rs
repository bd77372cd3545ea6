//! The bytes that the resident fit moves through a card's memory, as counted by NVIDIA's profiler.
//! The program runs itself under `ncu`, which must be on the `PATH`.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use helixfit::{Fitter, Options, Spec, Tracks};
use helixfit_engine::fit::Extent;
use serde::Deserialize;

const METRICS: [&str; 2] = ["dram__bytes_read.sum", "dram__bytes_write.sum"];
const ROUTING: &str = "helixfit_route";

/// The first batches follow their copies to the card, and find those in its cache.
const WARM_UP: usize = 2;

#[derive(Parser)]
struct Arguments {
    /// The backend and its settings
    #[arg(default_value = "cuda-f32:fast")]
    backend: String,
    /// Only fit, and print the tracks of a batch
    #[arg(long, hide = true)]
    profiled: bool,
}

/// One count of one launch, as ncu writes it.
#[derive(Deserialize)]
struct Count {
    #[serde(rename = "Kernel Name")]
    kernel: String,
    #[serde(rename = "Metric Name")]
    metric: String,
    #[serde(rename = "Metric Value")]
    value: String,
}

fn main() -> Result<()> {
    let Arguments { backend, profiled } = Arguments::parse();
    if profiled {
        println!("{}", fit(&backend.parse()?)?);
        return Ok(());
    }
    let log = tempfile::NamedTempFile::new()?;
    let tracks = profile(&backend, log.path())?;
    let bytes = bytes_of_a_batch(&std::fs::read_to_string(log.path())?)?;
    println!("{backend}, in bytes a track, in batches of {tracks} tracks\n");
    println!("| kernel | read | written |\n|---|---|---|");
    for (kernel, [read, written]) in &bytes {
        println!("| {kernel} | {:.0} | {:.0} |", read / tracks, written / tracks);
    }
    println!("\n{:.0} in all", bytes.values().flatten().sum::<f64>() / tracks);
    Ok(())
}

/// Times the whole fit of tracks like those of `seeded-1`, and returns how many a batch has.
fn fit(spec: &Spec) -> Result<usize> {
    let (detector, settings, tracks) = helixfit_bench::seeded_muons(16_384);
    let fitter = Fitter::new(&detector, &Options::in_field(settings.field), spec)?;
    let (tracks, pool) = (Tracks::of(&detector, &tracks), rayon::ThreadPoolBuilder::new());
    let time = || fitter.time_columns(Extent::Whole, &tracks, 3);
    Ok(pool.num_threads(1).build()?.install(time)?.batch)
}

/// Runs [`fit`] under ncu. The cache is not flushed between the kernels, so what one leaves there to be
/// written counts for the next.
fn profile(backend: &str, log: &Path) -> Result<f64> {
    let output = Command::new("ncu")
        .args(["--clock-control=none", "--cache-control=none", "--csv", "--print-units=base"])
        .args(["--metrics", &METRICS.join(","), "--log-file"])
        .args([log, &std::env::current_exe()?])
        .args([backend, "--profiled"])
        .stderr(Stdio::inherit())
        .output()
        .context("ncu cannot be run")?;
    ensure!(output.status.success(), "ncu failed:\n{}", std::fs::read_to_string(log)?);
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}

/// What each kernel reads and writes for one batch on average, with all further attempts at it.
fn bytes_of_a_batch(log: &str) -> Result<BTreeMap<String, [f64; 2]>> {
    let mut reader = csv::ReaderBuilder::new().comment(Some(b'=')).from_reader(log.as_bytes());
    let mut counts = Vec::new();
    for count in reader.deserialize() {
        let Count { kernel, metric, value } = count?;
        let column = METRICS.iter().position(|&name| name == metric).context("another metric")?;
        counts.push((kernel, column, value.replace(',', "").parse::<f64>()?));
    }
    // A batch starts with routing's first attempt, which reads far more than any later one.
    let routed = |(kernel, column, bytes): &(String, usize, f64)| {
        if kernel == ROUTING && *column == 0 { *bytes } else { 0.0 }
    };
    let most = counts.iter().map(routed).fold(0.0, f64::max);
    let starts = Vec::from_iter((0..counts.len()).filter(|&row| routed(&counts[row]) > most / 4.0));
    ensure!(starts.len() > WARM_UP, "ncu saw only {} batches", starts.len());

    let mut sums = BTreeMap::<_, [f64; 2]>::new();
    for (kernel, column, bytes) in counts.drain(starts[WARM_UP]..) {
        sums.entry(kernel).or_default()[column] += bytes / (starts.len() - WARM_UP) as f64;
    }
    Ok(sums)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_attempts_count_for_their_batch_and_the_warm_up_for_none() {
        let launch = |kernel: &str, read: &str, written: u32| {
            format!("{kernel},{},\"{read}\"\n{kernel},{},{written}\n", METRICS[0], METRICS[1])
        };
        let batch = |read| launch(ROUTING, read, 500) + &launch("helixfit_fit", "800", 200);
        let head = "==PROF== Connected\nKernel Name,Metric Name,Metric Value\n";
        let warm_up = head.to_owned() + &batch("1,500").repeat(WARM_UP);
        let log = warm_up.clone() + &batch("1,000") + &launch(ROUTING, "20", 10) + &batch("1,200");
        let sums = Vec::from_iter(bytes_of_a_batch(&log).unwrap().into_values());
        assert_eq!(sums, [[800.0, 200.0], [1110.0, 505.0]]);
        assert!(bytes_of_a_batch(&warm_up).is_err());
    }
}
