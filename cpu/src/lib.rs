//! The rayon and SIMD backend of helixfit.
