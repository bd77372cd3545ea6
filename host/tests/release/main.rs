//! Programs that were written for release 0.1.0 (commit 2ed8299) still build, and still work.
//!
//! Never adapt these files to a change: they stand for the programs that users have. The workspace
//! runs them as a test, and `.ci/run` also builds them from outside it, by the manifest beside them.

#[allow(dead_code)]
mod fit_a_track;
mod items;
#[allow(dead_code)]
mod own_algebra;

use helixfit_device::audit::{Allow, ResourceError, audit, resources};

#[test]
fn the_audit_is_where_it_was() {
    let report = audit(".version 7.0 .target sm_75 .entry k() { neg.f64 a, a; }").unwrap();
    assert_eq!(report.unexcused(&[Allow::TrigSlowPath])[0].finding.opcode, "neg.f64");
    assert!(matches!(resources("no PTX"), Err(ResourceError::Unreadable(_))));
}
