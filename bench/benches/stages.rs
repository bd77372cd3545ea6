//! Each stage of the fit on one thread, from one transport to the whole.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use helixfit::detector::builtin;
use helixfit::io::Source;
use helixfit::simulate::Simulator;
use helixfit::{Fitter, Options, Tracks};
use helixfit_bench::seeded_muons;
use helixfit_core::algebra::{Algebra, Portable};
use helixfit_core::batch::{Lists, Stage};
use helixfit_core::field::{Field, Magnet};
use helixfit_core::filter::{self, Filter, Innovation};
use helixfit_core::math::Math;
use helixfit_core::profile::{Profile, Site};
use helixfit_core::stepper::Goal;
use helixfit_core::transport::{Departure, transport};
use helixfit_cpu::{Precision, Simd};
use helixfit_engine::fit::Packed;
use helixfit_study::sample::Sample;

const TRACKS: usize = 2048;

/// One track from one plane of the telescope to the next, with its Jacobian.
fn helix(criterion: &mut Criterion) {
    let telescope = builtin::telescope();
    let [.., from, to] = telescope.surfaces() else { unreachable!() };
    let [from, to] = &[from, to].map(|surface| helixfit_model::trajectory::Frame::from(surface).0);
    let a = Portable::NEW;
    let field = Magnet::uniform(Field::from_tesla(a, [0.0, 0.0, 2.0]), ());
    for stepper in ["stable", "textbook", "rk4"] {
        let math = Math { algebra: a, profile: &format!("stepper={stepper}").parse().unwrap() };
        let track = Departure::new(math, from, [1.0, 2.0, 0.1, 1.4, 0.5].map(Portable::of).into());
        let goal = Goal { surface: to, path: a.real(102.0), active: a.mask(true) };
        criterion.bench_function(&format!("transport/{stepper}"), |bencher| {
            bencher.iter(|| transport(math, &field, black_box(&track), goal, goal.active));
        });
    }
}

/// One measurement of two coordinates.
fn update<F: Filter<Portable>>(criterion: &mut Criterion, name: &str) {
    let math = Math { algebra: Portable::NEW, profile: &Profile::EXACT };
    let prior = F::prior(&[1.0, 1.0, 1e-4, 1e-4, 1e-2].map(Portable::of).into());
    let innovation =
        Innovation { residual: [Portable::of(0.1); 2], weight: [Portable::of(1e4); 2] };
    criterion.bench_function(&format!("update/{name}"), |bencher| {
        bencher.iter(|| F::update(math, Site::Filter, &mut black_box(prior), None, &innovation));
    });
}

fn whole_tracks(criterion: &mut Criterion) {
    let (detector, settings, tracks) = seeded_muons(TRACKS);
    let options = Options::default();
    let mut group = criterion.benchmark_group("tracks");
    group.throughput(Throughput::Elements(TRACKS as u64)).sample_size(20);

    let folder = tempfile::tempdir().unwrap();
    Simulator::new(&detector, &settings).unwrap().write(folder.path(), false).unwrap();
    let sample = Sample::open(&Source::new(folder.path())).unwrap();
    group.bench_function("read", |bencher| bencher.iter(|| sample.tracks().unwrap()));
    let packed = Packed::<f32>::sorted(&options, &Tracks::of(&detector, &tracks)).unwrap();
    let (unit, mut lists) = (Simd::default().unit().unwrap(), Lists::default());
    group.bench_function("route/cpu-f32", |bencher| {
        bencher.iter(|| f32::run(unit, &Profile::EXACT, Stage::Route, packed.work(), &mut lists));
    });
    for spec in ["cpu-f32", "cpu-f64", "f64"] {
        let fitter = Fitter::new(&detector, &options, &spec.parse().unwrap()).unwrap();
        group.bench_function(format!("fit/{spec}"), |bencher| {
            bencher.iter(|| fitter.fit(&tracks).unwrap())
        });
    }
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let mut criterion = Criterion::default().configure_from_args();
    helix(&mut criterion);
    update::<filter::Stable>(&mut criterion, "stable");
    update::<filter::Textbook>(&mut criterion, "textbook");
    whole_tracks(&mut criterion);
    criterion.final_summary();
}
