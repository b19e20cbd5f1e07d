//! `cargo facc ablation`: a table of what each piece of the tuner's search contributes. It is for FACC's developers.

use super::Answer;
use super::sizes::Sizes;
use crate::measure::{kernel, machine};
use crate::render::table;
use crate::system::progress::Progress;
use crate::tune::ablation::{self, Outcome};
use crate::tune::codelets;
use crate::tune::search::Settings;
use anyhow::{Result, ensure};
use clap::{Args, value_parser};
use facc_kernels::Tuning;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    sizes: Sizes,
    /// How often each search is run on each size
    #[arg(long, default_value_t = 20, value_parser = value_parser!(u64).range(2..=1000))]
    seeds: u64,
}

pub fn run(options: &Options) -> Result<Answer> {
    let sizes = options.sizes.named();
    ensure!(!sizes.is_empty(), "no size is named\nhelp: pass --sizes");

    // Each variant is run with two budgets.
    let variants = ablation::variants();
    let budgets = [Settings::default().trials / 4, Settings::default().trials];
    let mut searches = Vec::new();
    for (_, settings) in &variants {
        for trials in budgets {
            searches.push(Settings {
                trials,
                ..settings.clone()
            });
        }
    }

    let progress = Progress::new(sizes.len());
    let mut tuning = Tuning::default();
    let mut by_size = Vec::new();
    for &size in &sizes {
        progress.begin(size);
        for isa in kernel::isas() {
            if !codelets::are_known(size.unit(isa), &tuning) {
                tuning.codelets.extend(codelets::measure(size.unit(isa)));
            }
        }
        by_size.push(ablation::compare(
            size,
            &tuning,
            &searches,
            options.seeds,
            &progress,
        )?);
    }

    let mut head = vec!["Search".to_owned()];
    for budget in budgets {
        head.extend([format!("Trials, of {budget}"), "Over the best".into()]);
    }
    let mut rows = Vec::new();
    for (index, (name, _)) in variants.iter().enumerate() {
        let mut row = vec![name.to_string()];
        row.extend(cells(&by_size, 2 * index));
        row.extend(cells(&by_size, 2 * index + 1));
        rows.push(row);
    }

    Ok(Answer::text(format!(
        "{}: the mean of {} sizes and {} seeds\n\n{}",
        machine::cpu(),
        sizes.len(),
        options.seeds,
        table::markdown(&head, &rows)
    )))
}

/// From `outcomes[size][search][seed]`: the trials of one search, and how much slower than the best its plans are.
fn cells(outcomes: &[Vec<Vec<Outcome>>], search: usize) -> [String; 2] {
    let mut trials = Vec::new();
    let mut excess = Vec::new();
    for seed in 0..outcomes[0][search].len() {
        let mut trials_by_size = Vec::new();
        let mut excess_by_size = Vec::new();
        for of_size in outcomes {
            let outcome = of_size[search][seed];
            trials_by_size.push(outcome.trials as f64);
            excess_by_size.push(100.0 * (outcome.time - 1.0));
        }
        trials.push(mean(&trials_by_size));
        excess.push(mean(&excess_by_size));
    }

    [
        format!("{:.0}", mean(&trials)),
        format!("{:.1} ± {:.1}%", mean(&excess), standard_error(&excess)),
    ]
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn standard_error(values: &[f64]) -> f64 {
    let mean = mean(values);
    let count = values.len() as f64;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (squares / (count - 1.0) / count).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_error_is_that_of_the_mean_over_seeds() {
        let one_size =
            |times: [f64; 2]| vec![times.map(|time| Outcome { trials: 24, time }).to_vec()];
        let outcomes = [one_size([1.0, 1.2]), one_size([1.2, 1.4])];
        assert_eq!(cells(&outcomes, 0), ["24", "20.0 ± 10.0%"]);
    }
}
