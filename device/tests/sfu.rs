//! The comparison of a card with the model, and the card layer beneath it.

use helixfit_core::sfu;
use helixfit_device::sfu::{Difference, Instruction, Verified};

const ONE: u32 = 0x3f80_0000;

#[test]
fn planted_differences_are_counted_located_and_measured() {
    let mut results: Vec<u32> =
        (ONE..ONE + 50_000).map(|x| sfu::rcp(f32::from_bits(x)).to_bits()).collect();
    let model = results[700];
    results[700] += 1;
    results[40_000] -= 3;

    let mut verified = Verified::new(Instruction::Rcp, 90);
    verified.compare(ONE + 30_000, &results[30_000..]);
    verified.compare(ONE, &results[..30_000]);

    assert_eq!((verified.inputs, verified.differences, verified.max_ulp), (50_000, 2, 3));
    let first = Difference { input: ONE + 700, card: model + 1, model };
    assert_eq!(verified.first_difference, Some(first));
    assert!(verified.to_string().contains("up to 3 ulp; the first is at 3f8002bc"));
}

#[test]
fn the_sign_of_a_zero_is_a_difference() {
    let mut verified = Verified::new(Instruction::Sin, 90);
    verified.compare(0, &[(-0.0_f32).to_bits()]);
    assert_eq!((verified.differences, verified.max_ulp), (1, 1));
}

#[test]
fn tanh_is_skipped_with_a_notice_below_sm_75() {
    let notice = Verified::new(Instruction::Tanh, 70).to_string();
    assert!(notice.ends_with("skipped: it needs sm_75, and this card is sm_70"), "{notice}");
    assert_eq!(Verified::new(Instruction::Tanh, 75).skipped, None);
    assert_eq!(Verified::new(Instruction::Sin, 70).skipped, None);
}

#[cfg(feature = "cuda")]
mod on_a_card {
    use cust::memory::DeviceBuffer;
    use helixfit_device::{Card, CudaError};

    #[test]
    #[ignore = "needs a card"]
    fn the_model_has_the_cards_bits_for_every_input() {
        let card = Card::open().unwrap();
        println!(
            "{}, sm_{}, CUDA {}",
            card.name(),
            card.compute_capability(),
            card.driver_version()
        );
        let all = helixfit_device::sfu::verify(&card).unwrap();
        all.iter().for_each(|verified| println!("{verified}"));
        for verified in all.iter().filter(|verified| verified.skipped.is_none()) {
            assert_eq!((verified.inputs, verified.differences), (1 << 32, 0), "{verified}");
        }
    }

    #[test]
    #[ignore = "needs a card"]
    fn a_refused_module_comes_with_the_compilers_log_on_one_line() {
        let ptx = ".version 7.0\n.target sm_50\n.entry k() { frobnicate.f32 %x; }";
        let error = Card::open().unwrap().load(ptx).unwrap_err();
        assert!(matches!(&error, CudaError::Compile(log) if log.contains("line 3")), "{error}");
        assert_eq!(error.to_string().lines().count(), 1);
    }

    #[test]
    #[ignore = "needs a card"]
    fn ptx_from_the_future_asks_for_a_newer_driver() {
        let ptx = ".version 99.0\n.target sm_50\n.entry k() { ret; }";
        let error = Card::open().unwrap().load(ptx).unwrap_err();
        assert!(matches!(error, CudaError::DriverTooOld(_)), "{error}");
    }

    #[test]
    #[ignore = "needs a card"]
    fn a_terabyte_is_out_of_memory() {
        let _card = Card::open().unwrap();
        let error = DeviceBuffer::<u8>::zeroed(1 << 40).unwrap_err();
        assert_eq!(CudaError::from(error), CudaError::OutOfMemory);
    }
}
