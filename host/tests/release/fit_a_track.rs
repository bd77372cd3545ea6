//! Builds a detector, hands over one track's measurements and fits them.

use helixfit::detector::{Detector, GeometryId, Outline, Slab, Surface};
use helixfit::event::{Measurement, Track};
use helixfit::nalgebra::Vector3;
use helixfit::{Fitter, Options};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let outline = Outline::Rectangle { min: [-50.0; 2], max: [50.0; 2] };
    let plane = |n: u64| {
        let centre = Vector3::x() * 100.0 * n as f64;
        Surface::plane(GeometryId(n), centre, [Vector3::y(), Vector3::z()], outline)
            .made_of(Slab::silicon(0.3))
    };
    let detector = Detector::new((1..=4).map(plane).collect())?;

    let hits = [[-0.61, 1.01], [-2.39, 1.98], [-5.41, 3.02], [-9.59, 4.00]];
    let measurements =
        (1..).zip(hits).map(|(n, local)| Measurement::pixel(n, GeometryId(n), local, [0.01; 2]));
    let track = Track::new(0, 1, measurements.collect());

    let fitter = Fitter::new(&detector, &Options::default(), &"cpu-f32".parse()?)?;
    let fit = fitter.fit(&[track])?.remove(0).result?;
    println!("pT = {:.2} GeV, with the covariance {:.1e}", fit.pt(), fit.covariance);

    // The hits lie on y = −6e-5 x², which in 2 T is a track of 5 GeV.
    assert!((fit.pt() - 5.0).abs() < 0.2);
    Ok(())
}

#[test]
fn it_finds_the_momentum() {
    main().unwrap();
}
