//! A kernel as data: what one thread does, as statements over numbered values.
//!
//! The [`Tracer`] writes a [`Program`] by running the physics. A printer in another crate
//! writes that for a card, and [`Program::interpret`] runs it without one. This crate must not know
//! any card's language or driver.
//!
//! Work comes in *items* of 32 lanes. Each warp takes the next item until none is left, and has a
//! *slot*, which says what part of the scratch memory is its own.

mod control;
mod executed;
mod interpret;
pub mod kernels;
mod library;
mod lower;
mod prune;
mod registers;
mod tracer;

pub use executed::{Executed, Operation};
pub use interpret::Memory;
pub use library::Call;
pub use tracer::{Int, Tape, Tracer};

use helixfit_core::algebra::{Binary, Bits, Comparison, Instruction, Logic, Unary};

/// A value, or a variable that [`Statement::Assign`] sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id(pub u32);

/// What an [`Id`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A number in the program's format.
    Real,
    /// A truth value.
    Flag,
    /// A `u32`, for addresses and counters.
    Int,
}

/// An operation without side effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The real with this bit pattern.
    Real(u64),
    /// A constant flag.
    Flag(bool),
    /// A constant integer.
    Int(u32),
    /// One of the reals that the kernel is launched with.
    Constant(usize),
    /// One of the integers that the kernel is launched with.
    Size(usize),
    /// The item that this warp works on.
    Item,
    /// This thread's place in its warp.
    Lane,
    /// This warp's number in the launch.
    Slot,
    /// `op x`
    Unary(Unary, Id),
    /// `a op b`
    Binary(Binary, Id, Id),
    /// `a · b + c`, rounded once.
    MulAdd(Id, Id, Id),
    /// `a op b`
    Compare(Comparison, Id, Id),
    /// `a op b`
    Logic(Logic, Id, Id),
    /// `if mask { yes } else { no }`, for reals.
    Select(Id, Id, Id),
    /// `op x`
    Bits(Bits, Id),
    /// An approximate instruction.
    Approximate(Instruction, Id),
    /// A function of C's library. One that takes one argument has it twice.
    Call(Call, Id, Id),
    /// `a · b + c` for integers, wrapping.
    IntMulAdd(Id, Id, Id),
    /// `a < b` for integers.
    IntLess(Id, Id),
    /// An integer as a real.
    IntToReal(Id),
    /// A whole real as an integer. Any other real gives some integer.
    RealToInt(Id),
    /// The lesser of two integers.
    IntMin(Id, Id),
}

/// The position of a buffer among a kernel's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferId(pub usize);

/// An array in the card's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Buffer {
    /// The name of its parameter.
    pub name: &'static str,
    /// What its elements are.
    pub holds: Type,
    /// Whether the kernel writes it.
    pub written: bool,
    /// Whether it mostly reads each element once, so that the cache may then let that go.
    pub read_once: bool,
}

/// The element `index + offset` of a buffer. One, two or four neighbours are read or written at
/// once: at most 16 bytes, aligned to their size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Address {
    pub buffer: BufferId,
    pub index: Id,
    pub offset: u32,
}

/// One of a card's caches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cache {
    /// That of the thread's multiprocessor. What is fetched into it must lie within its buffer.
    Near,
    /// That of the whole card, for which any address will do.
    Far,
}

/// One thing that a thread does.
#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    /// Computes a value.
    Let(Id, Op),
    /// Sets a variable to a value.
    Assign(Id, Id),
    /// Reads neighbouring elements.
    Load(Vec<Id>, Address),
    /// Writes neighbouring elements.
    Store(Address, Vec<Id>),
    /// Hints that an element will soon be read, and should be brought into a cache.
    Prefetch(Address, Cache),
    /// Runs a block if the flag holds.
    If(Id, Vec<Statement>),
    /// Runs a block until it is left.
    Loop(Vec<Statement>),
    /// Leaves the innermost loop unless the flag holds. It stands directly in that loop.
    While(Id),
}

/// A whole kernel. Its parameters are a counter of items that starts at 0, the number of items, its
/// buffers, its sizes and its constants, in this order.
#[derive(Clone, Debug)]
pub struct Program {
    /// The name of its entry.
    pub name: &'static str,
    /// Whether its reals are `f64`, and not `f32`.
    pub double: bool,
    /// Whether subnormal results are flushed to zero.
    pub ftz: bool,
    /// Whether like tracks take unlike times in it, as they do in a search.
    pub diverges: bool,
    /// Its arrays.
    pub buffers: Vec<Buffer>,
    /// How many integers it is launched with.
    pub sizes: usize,
    /// How many reals it is launched with.
    pub constants: usize,
    /// The type of each [`Id`].
    pub types: Vec<Type>,
    /// What a thread does for one item.
    pub body: Vec<Statement>,
}

impl Op {
    /// The values that it reads.
    pub fn operands(self) -> Vec<Id> {
        match self {
            Self::Unary(_, a)
            | Self::Bits(_, a)
            | Self::Approximate(_, a)
            | Self::IntToReal(a)
            | Self::RealToInt(a) => {
                vec![a]
            }
            Self::Binary(_, a, b)
            | Self::Compare(_, a, b)
            | Self::Logic(_, a, b)
            | Self::Call(_, a, b)
            | Self::IntMin(a, b)
            | Self::IntLess(a, b) => vec![a, b],
            Self::MulAdd(a, b, c) | Self::Select(a, b, c) | Self::IntMulAdd(a, b, c) => {
                vec![a, b, c]
            }
            _ => Vec::new(),
        }
    }

    /// What it gives.
    pub fn result(self) -> Type {
        match self {
            Self::Flag(_) | Self::Compare(..) | Self::Logic(..) | Self::IntLess(..) => Type::Flag,
            Self::Int(_) | Self::Size(_) | Self::IntMulAdd(..) => Type::Int,
            Self::Item | Self::Lane | Self::Slot | Self::RealToInt(_) | Self::IntMin(..) => {
                Type::Int
            }
            _ => Type::Real,
        }
    }
}
