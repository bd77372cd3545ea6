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

/// `proceed!(limit, active, state, |going, state| (next, more))` is [`repeat!`] for a body that
/// stores. `going` has the lanes that are still in the loop, and `more` those that stay in it. A loop
/// that must come to an end of itself needs no `limit`.
#[macro_export]
macro_rules! proceed {
    ($active:expr, $state:expr, |$going:pat_param, $name:pat_param| $body:expr $(,)?) => {
        $crate::proceed!(u32::MAX, $active, $state, |$going, $name| $body)
    };
    ($limit:expr, $active:expr, $state:expr, |$going:pat_param, $name:pat_param| $body:expr $(,)?) => {{
        let active = $active;
        $crate::repeat!($limit as u32, active, ($state, active), |(state, going)| {
            $crate::algebra::Algebra::assume(going.algebra(), going.flag());
            let ($going, $name) = (going, state);
            let (next, more) = $body;
            ((next, more), !more)
        })
        .0
    }};
}

/// `each!(from..to, active, state, |i, going, state| next)` is [`proceed!`] over a range of whole
/// numbers that each lane has for itself.
#[macro_export]
macro_rules! each {
    ($range:expr, $active:expr, $state:expr, |$i:pat_param, $going:pat_param, $name:pat_param| $body:expr $(,)?) => {{
        let std::ops::Range { start, end } = $range;
        $crate::proceed!($active & start.lt(end), (start, $state), |going, (i, state)| {
            let ($i, $going, $name) = (i, going, state);
            let (next, following) = ($body, i + 1.0);
            ((following, next), following.lt(end))
        })
        .1
    }};
}
