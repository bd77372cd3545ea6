//! The two formats of a number, as bit patterns and as hexadecimal text.

use helixfit_core::algebra::Float;

use helixfit_engine::Spec;

/// `f32` or `f64`. A pattern of either is held in a `u64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `f32`
    Single,
    /// `f64`
    Double,
}

/// Why a line is not the arguments of one call.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadLine {
    /// A word is no bit pattern of this format.
    #[error("`{word}` is no bit pattern of up to {} hexadecimal digits; 1.0 is {}", format.digits(), format.hex(&[format.nearest(1.0)]))]
    Word {
        /// Its first characters.
        word: String,
        /// The backend's format.
        format: Format,
    },
    /// There are too many words, or too few.
    #[error("the function takes {wanted} on a line, and this one has {found}")]
    Count {
        /// The function's arguments.
        wanted: usize,
        /// The line's words.
        found: usize,
    },
}

impl Format {
    /// The format that `spec` computes in.
    pub fn of(spec: &Spec) -> Self {
        if spec.backend().is_single() { Self::Single } else { Self::Double }
    }

    /// The hexadecimal digits of a pattern.
    pub fn digits(self) -> usize {
        if self == Self::Single { 8 } else { 16 }
    }

    /// The number that has this pattern.
    #[inline]
    pub fn value(self, pattern: u64) -> f64 {
        if self == Self::Single {
            f32::from_pattern(pattern).into()
        } else {
            f64::from_bits(pattern)
        }
    }

    /// The pattern of the number nearest to `x`.
    #[inline]
    pub fn nearest(self, x: f64) -> u64 {
        if self == Self::Single { (x as f32).pattern() } else { x.to_bits() }
    }

    /// The least and the greatest finite number.
    pub fn finite(self) -> [f64; 2] {
        let greatest = if self == Self::Single { f32::MAX.into() } else { f64::MAX };
        [-greatest, greatest]
    }

    /// The distance between its numbers near `x`.
    #[inline]
    pub fn ulp(self, x: f64) -> f64 {
        let binade = f64::from_bits(x.to_bits() & f64::INFINITY.to_bits());
        match self {
            Self::Single => binade.max(f32::MIN_NORMAL) * f64::from(f32::EPSILON),
            Self::Double => binade.max(f64::MIN_NORMAL) * f64::EPSILON,
        }
    }

    /// The place of a pattern when all are sorted by value, with −0 just below +0.
    pub(super) fn rank(self, pattern: u64) -> u64 {
        let sign = self.sign();
        if pattern & sign == 0 { pattern | sign } else { !pattern & (sign - 1) }
    }

    /// The inverse of [`Self::rank`].
    #[inline]
    pub(super) fn at_rank(self, rank: u64) -> u64 {
        let sign = self.sign();
        if rank & sign == 0 { rank ^ (sign - 1) | sign } else { rank ^ sign }
    }

    #[inline]
    fn sign(self) -> u64 {
        1 << (4 * self.digits() - 1)
    }

    /// Patterns in lower case, with all their digits and a space between them.
    pub fn hex(self, patterns: &[u64]) -> String {
        let words = patterns.iter().map(|pattern| format!("{pattern:00$x}", self.digits()));
        words.collect::<Vec<_>>().join(" ")
    }

    /// The `wanted` patterns of a line, one or two, between spaces or commas. Each may have a `0x`.
    pub fn parse(self, line: &str, wanted: usize) -> Result<[u64; 2], BadLine> {
        let words = line.split(|c: char| c.is_whitespace() || c == ',').filter(|w| !w.is_empty());
        let (mut patterns, mut found) = ([0; 2], 0);
        for word in words {
            let digits = word.strip_prefix("0x").or(word.strip_prefix("0X")).unwrap_or(word);
            let fits = digits.len() <= self.digits() && !digits.starts_with('+');
            let pattern = u64::from_str_radix(digits, 16).ok().filter(|_| fits);
            let bad = || BadLine::Word { word: word.chars().take(24).collect(), format: self };
            patterns[found.min(1)] = pattern.ok_or_else(bad)?;
            found += 1;
        }
        if found == wanted { Ok(patterns) } else { Err(BadLine::Count { wanted, found }) }
    }
}
