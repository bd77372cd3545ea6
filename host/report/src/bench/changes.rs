//! Two benchmarks side by side.

use helixfit_study::bench::Changes;

use super::text::figure;
use crate::text::Table;

/// The table of `bench --compare`.
pub fn changes_text(changes: &Changes) -> String {
    let mut table = Table::new(&[
        ("", &["backend", "threads", "workload", "timed"]),
        ("tracks/s", &["old", "new"]),
        ("", &["change", "noise"]),
        ("", &[""]),
    ]);
    for change in &changes.changes {
        let ([old, new], from) = (change.threads, change.old_tracks_per_s);
        table.push([
            change.backend.clone(),
            if old == new { old.to_string() } else { format!("{old} → {new}") },
            change.workload.clone(),
            change.timed.into(),
            figure(Some(from)),
            figure(Some(change.new_tracks_per_s)),
            format!("{:+.1}%", 100.0 * (change.new_tracks_per_s / from - 1.0)),
            change.noise.map_or("-".into(), |noise| format!("{:.1}%", 100.0 * noise)),
            change.finding.into(),
        ]);
    }
    let unmatched = changes.unmatched.iter().map(|what| format!("Not compared: {what}.\n"));
    format!(
        "old: {}\nnew: {}\n\n{table}{}",
        changes.old,
        changes.new,
        unmatched.collect::<String>()
    )
}
