//! The model's cards, and the times that it gives.

use helixfit_device::cost::{Bound, DataSheet, DataSheetError, Mix, Rates, Work, cards};

fn card(name: &str) -> Rates {
    cards().into_iter().find(|card| card.name == name).unwrap().rates
}

#[test]
fn multiply_adds_alone_run_at_the_published_teraflops() {
    let published = [
        ("T4", 8.1, 32.0),
        ("RTX A6000", 38.7, 64.0),
        ("L4", 30.3, 64.0),
        ("L40S", 91.6, 64.0),
        ("RTX 4090", 82.6, 64.0),
        ("A100", 19.5, 2.0),
        ("H100", 67.0, 2.0),
        ("H200", 67.0, 2.0),
    ];
    for (name, single, ratio) in published {
        let teraflops = |mix| 2e-12 / card(name).added_time(mix);
        let fp32 = teraflops(Mix { fp32: 1.0, ..Mix::default() });
        let fp64 = teraflops(Mix { fp64: 1.0, ..Mix::default() });
        assert!((fp32 / single - 1.0).abs() < 0.01, "{name}: {fp32}");
        assert!((fp32 / fp64 - ratio).abs() < 1e-9, "{name}: {fp64}");
    }
}

#[test]
fn the_bound_is_what_takes_longest() {
    let mix = Mix { fp32: 900.0, fp64: 0.0, special: 10.0, other: 100.0 };
    let work = Work { mix, lines: 200.0, bytes: 10.0, code: 1000.0, ..Work::default() };
    let bound = |name, work: Work| card(name).time([&work]).bound;
    assert_eq!(bound("H100", work), Bound::Latency);
    assert_eq!(bound("A100", work), Bound::Fp32);
    assert_eq!(bound("L4", Work { mix: Mix { fp64: 30.0, ..mix }, ..work }), Bound::Fp64);
    assert_eq!(bound("L4", Work { bytes: 100.0, ..work }), Bound::Memory);
    assert_eq!(bound("H100", Work { code: 1e5, ..work }), Bound::Fetch);
}

#[test]
fn a_card_is_read_from_its_published_figures_and_a_wrong_unit_is_refused() {
    let read = |figures: &str| format!("my L4:{figures}").parse::<DataSheet>();
    let good = "capability=8.9,cores=7424,clock=2040,bandwidth=300";
    assert_eq!(read(good), Ok(DataSheet { name: "my L4".into(), rates: card("L4") }));
    assert_eq!(card("L4").multiprocessors, 58);
    let with = |old, new| read(&good.replace(old, new)).unwrap_err();
    assert!(matches!(with("2040", "2.04"), DataSheetError::Figure("clock", _)));
    assert!(matches!(with("300", "0.3"), DataSheetError::Figure("bandwidth", _)));
    assert!(matches!(with("300", "nan"), DataSheetError::Figure("bandwidth", _)));
    assert_eq!(with("7424", "7400"), DataSheetError::Cores(128));
    assert_eq!(with("8.9", "6.1"), DataSheetError::Capability);
    assert_eq!(with("clock", "cores"), DataSheetError::Form);
    assert_eq!(with(",bandwidth=300", ""), DataSheetError::Form);
}

#[test]
fn a_card_of_an_unknown_architecture_has_no_rates() {
    assert_eq!(Rates::new(61, 28, 1582.0, 484.0), None);
}
