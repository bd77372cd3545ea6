//! Control flow over lanes. Each macro is a method of `Algebra` with its closure inlined.

/// `when!(mask, old, new)` is `new` in the lanes of `mask` and `old` in the others, and skips `new`
/// if no lane needs it. See [`Algebra::when`](crate::algebra::Algebra::when).
#[macro_export]
macro_rules! when {
    ($mask:expr, $old:expr, $new:expr $(,)?) => {{
        let mask = $mask;
        $crate::algebra::Algebra::when(
            mask.algebra(),
            mask,
            $old,
            #[inline(always)]
            || $new,
        )
    }};
}

/// `change!(mask, &mut state, old, |state| new)` is [`when!`] for a block that also changes `state`.
/// `old` may be left out if the block has no value.
/// See [`Algebra::change`](crate::algebra::Algebra::change).
#[macro_export]
macro_rules! change {
    ($mask:expr, $state:expr, |$name:pat_param| $new:expr $(,)?) => {
        $crate::change!($mask, $state, (), |$name| $new)
    };
    ($mask:expr, $state:expr, $old:expr, |$name:pat_param| $new:expr $(,)?) => {{
        let (mask, old) = ($mask, $old);
        $crate::algebra::Algebra::change(
            mask.algebra(),
            mask,
            $state,
            old,
            #[inline(always)]
            |$name| $new,
        )
    }};
}

/// `repeat!(limit, active, state, |state| (next, done))` is a bounded loop that each lane leaves by
/// itself. See [`Algebra::repeat`](crate::algebra::Algebra::repeat).
#[macro_export]
macro_rules! repeat {
    ($limit:expr, $active:expr, $state:expr, |$name:pat_param| $body:expr $(,)?) => {{
        let active = $active;
        $crate::algebra::Algebra::repeat(
            active.algebra(),
            $limit,
            active,
            $state,
            #[inline(always)]
            |$name| $body,
        )
    }};
}

/// `isolated!(algebra, block)` is `block`, compiled once however many callers it has.
/// See [`Algebra::isolated`](crate::algebra::Algebra::isolated).
#[macro_export]
macro_rules! isolated {
    ($algebra:expr, $block:expr $(,)?) => {
        $crate::algebra::Algebra::isolated(
            $algebra,
            #[inline(always)]
            || $block,
        )
    };
}
