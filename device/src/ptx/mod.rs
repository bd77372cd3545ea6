//! Printing a program as PTX.
//!
//! Every arithmetic instruction names its rounding. Without `.rn`, the assembler would be free to
//! fuse a product with a sum, and the bits would no longer be the CPU's.

mod access;
mod architecture;
mod in_step;
mod instruction;
mod prefetch;

use std::fmt::Write;

pub use architecture::{Architecture, UnknownArchitecture};
pub use in_step::Pace;

use crate::graph::{Id, Program, Statement, Type};
use access::Multiples;

/// The threads of a block, in all but the longest kernels.
pub const BLOCK: u32 = 128;

/// `program` as a module of PTX.
pub fn emit(program: &Program, architecture: Architecture) -> String {
    emit_for(program, architecture, None)
}

/// The same, perhaps held to so few registers that this many `blocks` fit on a multiprocessor.
pub fn emit_for(program: &Program, architecture: Architecture, blocks: Option<u32>) -> String {
    let (pace, registers) = (Pace::of(program, architecture), program.registers());
    let sunk = prefetch::needs_a_sink(program, architecture).then_some(0);
    let mut emitter = Emitter {
        program,
        pace,
        registers,
        sunk,
        text: String::new(),
        labels: 0,
        multiples: Multiples::default(),
    };
    emitter.header(architecture);
    if let Some(blocks) = blocks {
        emitter.line(format_args!(".minnctapersm {blocks}"));
    }
    emitter.entry();
    emitter.text
}

/// Whether any of these `statements`, or of those within them, is `wanted`.
fn any(statements: &[Statement], wanted: &impl Fn(&Statement) -> bool) -> bool {
    statements.iter().any(|statement| match statement {
        Statement::If(_, inner) | Statement::Loop(inner) => any(inner, wanted),
        _ => wanted(statement),
    })
}

struct Emitter<'a> {
    program: &'a Program,
    pace: Pace,
    /// The id whose register each one has.
    registers: Vec<Id>,
    /// The copies to the [sink](prefetch) in the open group, if the kernel has a sink.
    sunk: Option<usize>,
    text: String,
    labels: usize,
    multiples: Multiples,
}

/// Appends one instruction.
macro_rules! put {
    ($emitter:expr, $($format:tt)*) => {{
        let instruction = format!($($format)*);
        $emitter.text.extend(["    ", &instruction, ";\n"]);
    }};
}
use put;

impl Emitter<'_> {
    fn line(&mut self, line: impl std::fmt::Display) {
        writeln!(self.text, "{line}").expect("a String takes any text");
    }

    fn type_name(&self, holds: Type) -> &'static str {
        match holds {
            Type::Real if self.program.double => "f64",
            Type::Real => "f32",
            Type::Flag => "pred",
            Type::Int => "u32",
        }
    }

    fn type_of(&self, id: Id) -> Type {
        self.program.types[id.0 as usize]
    }

    fn register(&self, id: Id) -> String {
        let bank = match self.type_of(id) {
            // Not `f`, or a search for f64 would find register number 64.
            Type::Real => 'x',
            Type::Flag => 'p',
            Type::Int => 'r',
        };
        format!("%{bank}{}", self.registers[id.0 as usize].0)
    }

    fn label(&mut self) -> String {
        self.labels += 1;
        format!("$L{}", self.labels)
    }

    fn header(&mut self, architecture: Architecture) {
        let (program, real) = (self.program, self.type_name(Type::Real));
        self.line(format_args!("// Traced by helixfit {}", env!("CARGO_PKG_VERSION")));
        self.line(format_args!(".version {}", architecture.ptx_version()));
        self.line(format_args!(".target {architecture}\n.address_size 64\n"));

        let mut parameters = vec![".u64 next_item".to_owned(), ".u32 items".to_owned()];
        parameters.extend(program.buffers.iter().map(|buffer| format!(".u64 {}", buffer.name)));
        parameters.extend((0..program.sizes).map(|i| format!(".u32 size{i}")));
        parameters.extend((0..program.constants).map(|i| format!(".{real} constant{i}")));
        let parameters = parameters.join(",\n    .param ");
        self.line(format_args!(".visible .entry {}(\n    .param {parameters}\n)", program.name));
        self.line(format_args!(".maxntid {}, 1, 1", self.pace.threads()));
    }

    /// The loop over items, around the body.
    fn entry(&mut self) {
        let (program, real) = (self.program, self.type_name(Type::Real));
        let (ids, threads) = (program.types.len(), self.pace.threads());
        self.line("{");
        put!(self, ".reg .{real} %x<{ids}>, %real");
        put!(self, ".reg .pred %p<{ids}>, %flag");
        put!(self, ".reg .u32 %r<{ids}>, %item, %lane, %slot, %int");
        put!(self, ".reg .b{} %bits", if program.double { 64 } else { 32 });
        put!(self, ".reg .u64 %address");
        put!(self, "mov.u32 %int, %tid.x");
        put!(self, "and.b32 %lane, %int, 31");
        put!(self, "shr.u32 %int, %int, 5");
        put!(self, "mov.u32 %slot, %ctaid.x");
        put!(self, "mad.lo.u32 %slot, %slot, {}, %int", threads / 32);
        self.declare_the_sink();
        self.take_an_item();
        put!(self, "ld.param.u32 %int, [items]");
        put!(self, "setp.ge.u32 %flag, %item, %int");
        put!(self, "@%flag ret");
        match self.pace {
            Pace::ByRounds(_) => self.body_in_step(&program.body),
            Pace::ByItems => self.body_in_two_parts(&program.body),
            Pace::Free => self.block(&program.body, ""),
        }
        if self.sunk.is_some() {
            put!(self, "cp.async.wait_all");
        }
        put!(self, "bra $NEXT");
        self.line("}");
    }

    /// `exit` is the label after the loop that this block is the body of.
    fn block(&mut self, statements: &[Statement], exit: &str) {
        for (position, statement) in statements.iter().enumerate() {
            match statement {
                Statement::Let(id, op) => {
                    self.multiples.note(*id, *op);
                    self.instruction(*id, *op);
                }
                Statement::Assign(variable, value)
                    if self.register(*variable) == self.register(*value) => {}
                Statement::Assign(variable, value) => {
                    let holds = self.type_name(self.type_of(*variable));
                    put!(
                        self,
                        "mov.{holds} {}, {}",
                        self.register(*variable),
                        self.register(*value)
                    );
                }
                Statement::Load(ids, address) => self.load(ids, address),
                Statement::Store(address, ids) => self.store(address, ids),
                Statement::Prefetch(address, cache) => {
                    self.prefetch(address, *cache, statements.get(position + 1))
                }
                Statement::If(flag, inner) => {
                    let end = self.label();
                    put!(self, "@!{} bra {end}", self.register(*flag));
                    self.block(inner, "");
                    self.line(format_args!("{end}:"));
                }
                Statement::Loop(inner) => {
                    let (start, end) = (self.label(), self.label());
                    self.line(format_args!("{start}:\n    .pragma \"nounroll\";"));
                    self.block(inner, &end);
                    put!(self, "bra {start}");
                    self.line(format_args!("{end}:"));
                }
                Statement::While(flag) => put!(self, "@!{} bra {exit}", self.register(*flag)),
            }
        }
    }
}
