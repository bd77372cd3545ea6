//! Each item that the library of release 0.1.0 shows, used as its signature allows. It is enough
//! that this compiles. The list was made from that release's rustdoc.

#![allow(dead_code, clippy::let_unit_value)]

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::AddAssign;
use std::str::FromStr;

use helixfit::*;

fn any<T>() -> T {
    unreachable!("nothing here is run")
}

macro_rules! implements {
    ($type:ty: $($bounds:tt)+) => {{
        fn holds<T: $($bounds)+>() {}
        holds::<$type>();
    }};
}

fn of_backend() {
    let _ = backend::Backend::Reference;
    let _ = backend::Backend::CpuF32;
    let _ = backend::Backend::CpuF64;
    let _ = backend::Backend::CudaF32;
    let _ = backend::Backend::CudaF64;
    let _ = backend::Backend::CpuFf32;
    let _ = backend::Backend::CudaFf32;
    let _: &[(&str, backend::Backend)] = backend::Backend::NAMES;
    let _: &'static str = backend::Backend::name(any::<backend::Backend>());
    let _: bool = backend::Backend::is_single(any::<backend::Backend>());
    let _: bool = backend::Backend::is_cuda(any::<backend::Backend>());
    let _: backend::Backend = backend::Backend::on_cpu(any::<backend::Backend>());
    implements!(backend::Backend: Send + Sync + Clone + Copy + Debug + PartialEq + Eq + Hash);

    let _: backend::Backend = backend::Spec::backend(any::<&backend::Spec>());
    let _: backend::Spec = backend::Spec::reference(any::<&backend::Spec>());
    let _: bool = backend::Spec::is_modelled(any::<&backend::Spec>());
    let _: Result<(), Error> = backend::Spec::check(any::<&backend::Spec>());
    implements!(backend::Spec: Send + Sync + Clone + Debug + PartialEq + Eq + Default + FromStr + Display);

    let _ = backend::SpecError::Unknown(any::<helixfit_core::profile::SettingError>());
    let _ = backend::SpecError::SinglePrecisionOnly(any::<&'static str>());
    let _ = backend::SpecError::NoSimd(any::<&'static str>());
    let _ = backend::SpecError::NoBits(any::<&'static str>());
    let _ = backend::SpecError::Bits(any::<String>());
    implements!(backend::SpecError: Send + Sync + Clone + Debug + PartialEq + Eq + std::error::Error + Display + From<helixfit_core::profile::SettingError>);

    let _: Result<String, Error> = backend::card_name();
}

fn of_detector() {
    let _: detector::Detector = detector::builtin::telescope();

    let _: detector::Detector = detector::builtin::tracker();

    let _: &[&str] = detector::builtin::NAMES;

    let _: Option<detector::Detector> = detector::builtin::by_name(any::<&str>());

    let _ = detector::MapAxis { edges: any::<Vec<f64>>() };
    implements!(detector::MapAxis: Send + Sync + Clone + Debug + PartialEq);

    let _ = detector::Material::Vacuum;
    let _ = detector::Material::Homogeneous(any::<detector::Slab>());
    let _ = detector::Material::Map(any::<Box<detector::MaterialMap>>());
    let _: &[detector::Slab] = detector::Material::slabs(any::<&detector::Material>());
    let _: Option<usize> =
        detector::Material::slab_at(any::<&detector::Material>(), any::<[f64; 2]>());
    implements!(detector::Material: Send + Sync + Clone + Debug + Default + PartialEq);

    let _ = detector::MaterialMap {
        axes: any::<[detector::MapAxis; 2]>(),
        slabs: any::<Vec<detector::Slab>>(),
    };
    implements!(detector::MaterialMap: Send + Sync + Clone + Debug + PartialEq);

    let _ = detector::Slab {
        thickness: any::<f64>(),
        radiation_length: any::<f64>(),
        interaction_length: any::<f64>(),
        atomic_mass: any::<f64>(),
        atomic_number: any::<f64>(),
        molar_density: any::<f64>(),
    };
    let _: detector::Slab = detector::Slab::EMPTY;
    let _: detector::Slab = detector::Slab::silicon(any::<f64>());
    implements!(detector::Slab: Send + Sync + Clone + Copy + Debug + PartialEq);

    let _ = detector::GeometryId(any::<u64>());
    implements!(detector::GeometryId: Send + Sync + Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash + Display);

    let _ = detector::Outline::Rectangle { min: any::<[f64; 2]>(), max: any::<[f64; 2]>() };
    let _ =
        detector::Outline::Trapezoid { half_widths: any::<[f64; 2]>(), half_length: any::<f64>() };
    implements!(detector::Outline: Send + Sync + Clone + Copy + Debug + PartialEq);

    let _ = detector::Shape::Plane(any::<detector::Outline>());
    let _ = detector::Shape::Cylinder { radius: any::<f64>(), ends: any::<[f64; 2]>() };
    let _ = detector::Shape::Disc { radii: any::<[f64; 2]>() };
    let _ = detector::Shape::Wire { reach: any::<f64>(), half_length: any::<f64>() };
    let _: bool = detector::Shape::contains(any::<&detector::Shape>(), any::<[f64; 2]>());
    implements!(detector::Shape: Send + Sync + Clone + Copy + Debug + PartialEq);

    let _ = detector::Surface {
        id: any::<detector::GeometryId>(),
        centre: any::<nalgebra::Vector3<f64>>(),
        axes: any::<nalgebra::Matrix3<f64>>(),
        shape: any::<detector::Shape>(),
        sensitive: any::<bool>(),
        material: any::<detector::Material>(),
    };
    let _: detector::Surface = detector::Surface::plane(
        any::<detector::GeometryId>(),
        any::<nalgebra::Vector3<f64>>(),
        any::<[nalgebra::Vector3<f64>; 2]>(),
        any::<detector::Outline>(),
    );
    let _: detector::Surface =
        detector::Surface::made_of(any::<detector::Surface>(), any::<detector::Slab>());
    implements!(detector::Surface: Send + Sync + Clone + Debug + PartialEq);

    let _: Result<detector::Detector, detector::DuplicateSurface> =
        detector::Detector::new(any::<Vec<detector::Surface>>());
    let _: &[detector::Surface] = detector::Detector::surfaces(any::<&detector::Detector>());
    let _: Option<usize> =
        detector::Detector::position(any::<&detector::Detector>(), any::<detector::GeometryId>());
    let _: Option<&detector::Surface> =
        detector::Detector::surface(any::<&detector::Detector>(), any::<detector::GeometryId>());
    let _: bool = detector::Detector::has_material(any::<&detector::Detector>());
    implements!(detector::Detector: Send + Sync + Clone + Debug + Default);

    let _ = detector::DuplicateSurface(any::<detector::GeometryId>());
    implements!(detector::DuplicateSurface: Send + Sync + Clone + Copy + Debug + PartialEq + Eq + std::error::Error + Display);
}

fn of_event() {
    let _ = event::TrackId::Number(any::<u64>());
    let _ = event::TrackId::Barcode(any::<[u32; 5]>());
    implements!(event::TrackId: Send + Sync + Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash + Display);

    let _: u64 = any::<event::Track>().event;
    let _: event::TrackId = any::<event::Track>().id;
    let _: Vec<event::Measurement> = any::<event::Track>().measurements;
    let _: Option<event::Seed> = any::<event::Track>().seed;
    let _: Option<event::Particle> = any::<event::Track>().truth;
    let _: event::Track =
        event::Track::new(any::<u64>(), any::<u64>(), any::<Vec<event::Measurement>>());
    implements!(event::Track: Send + Sync + Clone + Debug + PartialEq);

    let _: u64 = any::<event::Measurement>().id;
    let _: detector::GeometryId = any::<event::Measurement>().surface;
    let _: [Option<event::Coordinate>; 2] = any::<event::Measurement>().coordinates;
    let _: Option<event::Hit> = any::<event::Measurement>().truth;
    let _: event::Measurement = event::Measurement::new(
        any::<u64>(),
        any::<detector::GeometryId>(),
        any::<[Option<event::Coordinate>; 2]>(),
    );
    let _: event::Measurement = event::Measurement::pixel(
        any::<u64>(),
        any::<detector::GeometryId>(),
        any::<[f64; 2]>(),
        any::<[f64; 2]>(),
    );
    implements!(event::Measurement: Send + Sync + Clone + Copy + Debug + PartialEq);

    let _ = event::Coordinate { value: any::<f64>(), variance: any::<f64>() };
    implements!(event::Coordinate: Send + Sync + Clone + Copy + Debug + PartialEq);

    let _ = event::Hit {
        position: any::<nalgebra::Vector3<f64>>(),
        momentum: any::<nalgebra::Vector3<f64>>(),
    };
    implements!(event::Hit: Send + Sync + Clone + Copy + Debug + PartialEq);

    let _ = event::Particle {
        pdg: any::<i32>(),
        vertex: any::<nalgebra::Vector3<f64>>(),
        momentum: any::<nalgebra::Vector3<f64>>(),
        charge: any::<f64>(),
    };
    implements!(event::Particle: Send + Sync + Clone + Copy + Debug + PartialEq);

    let _ = event::Seed {
        surface: any::<event::SeedSurface>(),
        parameters: any::<nalgebra::Vector5<f64>>(),
        variances: any::<nalgebra::Vector5<f64>>(),
    };
    implements!(event::Seed: Send + Sync + Clone + Copy + Debug + PartialEq);

    let _ = event::SeedSurface::Perigee(any::<nalgebra::Vector3<f64>>());
    let _ = event::SeedSurface::Detector(any::<detector::GeometryId>());
    implements!(event::SeedSurface: Send + Sync + Clone + Copy + Debug + PartialEq);
}

fn of_fit() {
    let _: detector::GeometryId = any::<fit::Crossing>().surface;
    let _: fit::Role = any::<fit::Crossing>().role;
    let _: Option<u64> = any::<fit::Crossing>().measurement;
    let _: f64 = any::<fit::Crossing>().chi2;
    let _: fit::State = any::<fit::Crossing>().predicted;
    let _: fit::State = any::<fit::Crossing>().filtered;
    let _: fit::State = any::<fit::Crossing>().smoothed;
    let _: [Option<fit::Residual>; 2] = any::<fit::Crossing>().residuals;
    implements!(fit::Crossing: Send + Sync + Clone + Debug + PartialEq);

    let _: u64 = any::<fit::Fit>().event;
    let _: event::TrackId = any::<fit::Fit>().id;
    let _: usize = any::<fit::Fit>().measurements;
    let _: Result<fit::Solution, fit::Status> = any::<fit::Fit>().result;
    let _: fit::Status = fit::Fit::status(any::<&fit::Fit>());
    implements!(fit::Fit: Send + Sync + Clone + Debug + PartialEq);

    let _ = fit::Residual { value: any::<f64>(), variance: any::<f64>() };
    let _: f64 = fit::Residual::pull(any::<&fit::Residual>());
    implements!(fit::Residual: Send + Sync + Clone + Copy + Debug + PartialEq);

    let _: nalgebra::Vector5<f64> = any::<fit::Solution>().perigee;
    let _: nalgebra::Matrix5<f64> = any::<fit::Solution>().covariance;
    let _: detector::GeometryId = any::<fit::Solution>().first_surface;
    let _: fit::State = any::<fit::Solution>().first;
    let _: f64 = any::<fit::Solution>().chi2;
    let _: u32 = any::<fit::Solution>().ndf;
    let _: u32 = any::<fit::Solution>().outliers;
    let _: u32 = any::<fit::Solution>().repairs;
    let _: Vec<fit::Crossing> = any::<fit::Solution>().states;
    let _: nalgebra::Vector5<f64> = fit::Solution::sigmas(any::<&fit::Solution>());
    let _: f64 = fit::Solution::pt(any::<&fit::Solution>());
    implements!(fit::Solution: Send + Sync + Clone + Debug + PartialEq);

    let _ = fit::State {
        parameters: any::<nalgebra::Vector5<f64>>(),
        variances: any::<nalgebra::Vector5<f64>>(),
    };
    implements!(fit::State: Send + Sync + Clone + Copy + Debug + PartialEq);

    let _: [f64; 3] = any::<fit::Options>().field;
    let _: bool = any::<fit::Options>().material;
    let _: fit::Species = any::<fit::Options>().particle;
    let _: f64 = any::<fit::Options>().momentum;
    let _: f64 = any::<fit::Options>().inflate;
    let _: u32 = any::<fit::Options>().passes;
    let _: Option<f64> = any::<fit::Options>().chi2_cut;
    let _: bool = any::<fit::Options>().states;
    let _: bool = fit::Options::has_field(any::<&fit::Options>());
    let _: usize = fit::Options::fitted_parameters(any::<&fit::Options>());
    implements!(fit::Options: Send + Sync + Clone + Debug + PartialEq + Default);

    let _ = fit::Species::Electron;
    let _ = fit::Species::Muon;
    let _ = fit::Species::Pion;
    let _ = fit::Species::Kaon;
    let _ = fit::Species::Proton;
    let _: &[(&str, fit::Species)] = fit::Species::NAMES;
    let _: f64 = fit::Species::mass(any::<fit::Species>());
    implements!(fit::Species: Send + Sync + Clone + Copy + Debug + Default + PartialEq + Eq);

    let _: Result<fit::Fitter<'_>, Error> = fit::Fitter::new(
        any::<&detector::Detector>(),
        any::<&fit::Options>(),
        any::<&backend::Spec>(),
    );
    let _: Result<Vec<fit::Fit>, Error> =
        fit::Fitter::fit(any::<&fit::Fitter<'_>>(), any::<&[event::Track]>());
    let _: Result<(), Error> = fit::Fitter::fit_into(
        any::<&fit::Fitter<'_>>(),
        any::<&[event::Track]>(),
        any::<&mut Vec<fit::Fit>>(),
    );
    let _: String = fit::Fitter::hardware(any::<&fit::Fitter<'_>>());
    let _: Option<&str> = fit::Fitter::notice(any::<&fit::Fitter<'_>>());
    implements!(fit::Fitter<'_>: Send + Sync);
}

fn of_io() {
    let _: [f64; 3] = any::<io::Conditions>().field;
    let _: &str = io::Conditions::FILE_NAME;
    implements!(io::Conditions: Send + Sync + Clone + Debug + PartialEq + serde::Serialize + serde::de::DeserializeOwned);

    let _: Result<io::Dataset, io::Error> = io::Dataset::open(any::<&io::Source>());
    let _: &detector::Detector = io::Dataset::detector(any::<&io::Dataset>());
    let _: Option<&io::Conditions> = io::Dataset::recorded(any::<&io::Dataset>());
    let _: io::TracksFrom = io::Dataset::tracks_from(any::<&io::Dataset>());
    let _: &[u64] = io::Dataset::event_numbers(any::<&io::Dataset>());
    let _: &[String] = io::Dataset::notes(any::<&io::Dataset>());
    let _: Result<io::Event, io::Error> =
        io::Dataset::read_event(any::<&io::Dataset>(), any::<u64>());
    implements!(io::Dataset: Send + Sync + Debug);

    let _: std::path::PathBuf = any::<io::Source>().folder;
    let _: Option<std::path::PathBuf> = any::<io::Source>().detector;
    let _: Option<std::path::PathBuf> = any::<io::Source>().material;
    let _: Option<std::path::PathBuf> = any::<io::Source>().seeds;
    let _: Option<io::TracksFrom> = any::<io::Source>().tracks_from;
    let _: bool = any::<io::Source>().true_hits;
    let _: io::Source = io::Source::new(any::<&str>());
    let _: io::Source = io::Source::with_detector(any::<io::Source>(), any::<&str>());
    let _: io::Source = io::Source::with_seeds(any::<io::Source>(), any::<&str>());
    implements!(io::Source: Send + Sync + Clone + Debug);

    let _ = io::TracksFrom::Truth;
    let _ = io::TracksFrom::Found;
    implements!(io::TracksFrom: Send + Sync + Clone + Copy + Debug + PartialEq + Eq);

    let _: &std::path::Path = io::Error::path(any::<&io::Error>());
    let _: Option<u64> = io::Error::line(any::<&io::Error>());
    let _: bool = io::Error::is_broken_pipe(any::<&io::Error>());
    implements!(io::Error: Send + Sync + Debug + std::error::Error + Display);

    let _: u64 = any::<io::Census>().events;
    let _: u64 = any::<io::Census>().empty_events;
    let _: u64 = any::<io::Census>().measurements;
    let _: u64 = any::<io::Census>().noise_measurements;
    let _: u64 = any::<io::Census>().particles_without_hits;
    let _: u64 = any::<io::Census>().tracks_without_seed;
    implements!(io::Census: Send + Sync + Clone + Copy + Debug + Default + PartialEq + Eq + serde::Serialize + serde::de::DeserializeOwned + AddAssign);

    let _: u64 = any::<io::Event>().number;
    let _: Vec<event::Track> = any::<io::Event>().tracks;
    let _: io::Census = any::<io::Event>().census;
    let _: Vec<String> = any::<io::Event>().notes;
    implements!(io::Event: Send + Sync + Clone + Debug + PartialEq);

    let _: Result<(detector::Detector, Vec<String>), io::Error> =
        io::read_detector(any::<&str>(), any::<Option<&std::path::Path>>());
}

fn of_simulate() {
    let _: () = simulate::with_seeds(any::<&mut [event::Track]>(), any::<[f64; 3]>(), any::<u64>());

    let _ = simulate::InvalidSettings::OutOfRange {
        name: any::<&'static str>(),
        value: any::<String>(),
        range: any::<&'static str>(),
    };
    let _ = simulate::InvalidSettings::NoModules;
    implements!(simulate::InvalidSettings: Send + Sync + Clone + Debug + PartialEq + std::error::Error + Display);

    let _ = simulate::Settings {
        tracks: any::<usize>(),
        tracks_per_event: any::<usize>(),
        pt: any::<[f64; 2]>(),
        eta: any::<f64>(),
        beam: any::<Option<[f64; 3]>>(),
        vertex: any::<[f64; 3]>(),
        vertex_spread: any::<[f64; 3]>(),
        field: any::<[f64; 3]>(),
        material: any::<bool>(),
        resolution: any::<Option<[f64; 2]>>(),
        seed: any::<u64>(),
    };
    let _: [f64; 2] = simulate::Settings::DEFAULT_RESOLUTION;
    let _: simulate::Settings = simulate::Settings::for_detector(any::<&detector::Detector>());
    implements!(simulate::Settings: Send + Sync + Clone + Debug + PartialEq + Default);

    let _: Result<simulate::Simulator<'_>, simulate::InvalidSettings> =
        simulate::Simulator::new(any::<&detector::Detector>(), any::<&simulate::Settings>());
    let _: u64 = simulate::Simulator::events(any::<&simulate::Simulator<'_>>());
    let _: simulate::SimulatedEvent =
        simulate::Simulator::event(any::<&simulate::Simulator<'_>>(), any::<u64>());
    let _: Vec<event::Track> = simulate::Simulator::tracks(any::<&simulate::Simulator<'_>>());
    let _: Result<(), io::Error> =
        simulate::Simulator::write(any::<&simulate::Simulator<'_>>(), any::<&str>(), any::<bool>());
    implements!(simulate::Simulator<'_>: Send + Sync);

    let _: u64 = any::<simulate::SimulatedEvent>().number;
    let _: Vec<event::Track> = any::<simulate::SimulatedEvent>().tracks;
    let _: Vec<(event::TrackId, event::Particle)> = any::<simulate::SimulatedEvent>().missed;
    implements!(simulate::SimulatedEvent: Send + Sync + Clone + Debug + PartialEq);
}

fn of_root() {
    let _ = Error::File(any::<io::Error>());
    let _ = Error::Spec(any::<backend::SpecError>());
    let _ = Error::Cuda(any::<helixfit_device::card::CudaError>());
    let _ = Error::Simd(any::<helixfit_cpu::Unsupported>());
    let _ = Error::Simulation(any::<simulate::InvalidSettings>());
    let _ = Error::Option {
        name: any::<&'static str>(),
        value: any::<String>(),
        range: any::<String>(),
    };
    implements!(Error: Send + Sync + Debug + std::error::Error + Display + From<io::Error> + From<backend::SpecError> + From<helixfit_device::card::CudaError> + From<helixfit_cpu::Unsupported> + From<simulate::InvalidSettings>);
}

fn second_names() {
    let _: Spec = any::<backend::Spec>();
    let _: Fit = any::<fit::Fit>();
    let _: Fitter<'_> = any::<fit::Fitter<'_>>();
    let _: Options = any::<fit::Options>();
    implements!(fit::Role: Copy + Debug + Eq);
    implements!(fit::Status: Copy + Debug + Eq);
    implements!(Status: Copy + Debug + Eq);
}
