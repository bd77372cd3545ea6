//! The speeds that a model gives for cards that are not here.

use helixfit_study::projection::{KERNELS, Miss, ModelCheck, Projection};

use crate::text::{Table, paragraph, percent, significant};

/// The table with its caption, and how far the model can be trusted.
pub fn projection_text(projection: &Projection) -> String {
    let (caption, check) = (paragraph(&caption(projection)), paragraph(&check(projection.check())));
    format!("{caption}\n{}\n{check}", table(projection))
}

/// What it is, and how to read its table.
pub fn caption(projection: &Projection) -> String {
    format!(
        "A projection, not a measurement: the kernel's steps/s on {}, by a model, with what \
             bounds each. The last two columns are how much longer fast would take, at most, if it \
             executed one FP64 operation or one FP64 division in each step.",
        projection.workload
    )
}

/// A row for each card.
pub fn table(projection: &Projection) -> Table {
    let mut table = Table::new(&[
        ("", &["card", "FP64"]),
        ("projected steps/s", &KERNELS.map(|(_, name)| name)),
        ("projected", &["op", "div"]),
    ]);
    for card in &projection.cards {
        let speeds = card.kernels.iter().map(|kernel| {
            let bound = format!("{:?}", kernel.bound).to_lowercase();
            format!(" {} {bound:<6}", significant(kernel.projected_steps_per_s, 2))
        });
        let costs = [card.projected_cost_of_fp64_operation, card.projected_cost_of_fp64_division];
        let names = [card.name.clone(), format!("1:{}", card.rates.fp32_per_fp64())];
        table.push(names.into_iter().chain(speeds).chain(costs.map(percent)));
    }
    table
}

/// How far the model lies from the times of a real card.
pub fn check(check: &ModelCheck) -> String {
    let error = |miss: &Miss| format!("{:+.0}% for {}", 100.0 * miss.error, miss.spec);
    let errors = check.kernels.iter().map(error).collect::<Vec<_>>().join(", ");
    let when = if check.is_recorded() { "As recorded earlier" } else { "As measured now" };
    let strength = match check.card_has_strong_fp64 {
        true => "That card has strong FP64, so this does not test the model where FP64 is weak.",
        false => "That card has weak FP64.",
    };
    let (card, workload) = (&check.card, &check.workload);
    format!("{when} on {card} with {workload}, the model's time is off by {errors}. {strength}")
}
