//! The options that say which particle the tracks are.

use std::str::FromStr;

use clap::Args;
use helixfit::Options;
use helixfit::fit::{Hypothesis, Species};
use helixfit::io::ParticlesFrom;
use helixfit_core::profile::SettingError;

use super::output::warn;

#[derive(Args)]
pub struct ParticleArgs {
    /// The mass and the charge: a name such as pion, electron or helium, or a PDG code. `truth` takes each track's from its particle, and `column` from a column `pdg` of the measurements [default: muon, or what was simulated]
    #[arg(long, value_name = "PARTICLE", allow_hyphen_values = true)]
    particle: Option<Choice>,
    /// Let electrons radiate, by the mean and the variance of the Bethe-Heitler distribution
    #[arg(long)]
    bremsstrahlung: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    All(Hypothesis),
    Each(ParticlesFrom),
}

impl FromStr for Choice {
    type Err = SettingError;

    fn from_str(word: &str) -> Result<Self, SettingError> {
        Ok(match word {
            "truth" => Self::Each(ParticlesFrom::Truth),
            "column" => Self::Each(ParticlesFrom::Column),
            _ => Self::All(word.parse()?),
        })
    }
}

impl ParticleArgs {
    pub fn is_default(&self) -> bool {
        !self.bremsstrahlung
            && self.particle.is_none_or(|it| it == Choice::All(Species::default().into()))
    }

    /// What gives each track its own.
    pub fn source(&self) -> Option<ParticlesFrom> {
        if let Choice::Each(source) = self.particle? { Some(source) } else { None }
    }

    /// Gives `options` the particle that is named, or else the one that was `simulated`.
    pub fn apply(&self, options: &mut Options, simulated: Option<Hypothesis>) {
        options.hypothesis =
            if let Some(Choice::All(named)) = self.particle { Some(named) } else { simulated };
        options.bremsstrahlung = self.bremsstrahlung;
        match (options.assumed().is_electron(), self.bremsstrahlung) {
            (true, false) => warn(
                "the fit has no bremsstrahlung, which real electrons need; add it with --bremsstrahlung",
            ),
            (false, true) if self.source().is_none() => {
                warn(
                    "--bremsstrahlung changes nothing, as the tracks are not taken to be electrons",
                );
            }
            _ => {}
        }
    }
}
