//! Printing a traced program as WGSL.
//!
//! A thread is one lane of one item, and every item has a slot of its own. So nothing depends on the
//! width of a GPU's warps.

mod expression;
mod guards;
mod memory;

use std::fmt::Write;

use helixfit_core::batch::GROUP;
use helixfit_graph::{Id, Program, Statement};

use guards::Graph;
use memory::Bindings;

/// The threads of a workgroup, which is as many as WebGPU guarantees. They start together, and so
/// share much of what is fetched of the code. `probe.wgsl` has the same number.
pub(crate) const WORKGROUP: u32 = 256;

/// The binding that counts how often each lane's loops were cut short. Those below it are for arrays.
///
/// lavapipe gives the threads of one vector 65,535 rounds for all their loops together. So a slow
/// track can spoil its neighbours, which then run once more, [`ALONE`].
pub(crate) const CUTS: usize = 7;

/// A dispatch with this second dimension has a turn for each lane of an item. A lane whose loops were
/// cut short once runs in that turn, with no neighbour.
pub(crate) const ALONE: u32 = 1 + GROUP as u32;

/// The binding of the numbers that a kernel is launched with.
pub(crate) const LAUNCH: usize = 8;

/// What a shader does for itself, since its GPU does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    /// Where a product must not be rounded, it is made of halves, and not by `fma`.
    pub splits_products: bool,
    /// Exact quotients and roots are the built-in ones with a correction.
    pub refines: bool,
    /// It notes the lanes in which the driver has ended a loop early.
    pub watches_loops: bool,
}

impl Dialect {
    /// The one that trusts a GPU in nothing.
    pub const CAUTIOUS: Self = Self { splits_products: true, refines: true, watches_loops: true };

    /// The one for the usual GPU, which has `fma` and only approximates division.
    pub const USUAL: Self = Self { splits_products: false, refines: true, watches_loops: false };
}

/// A program as WGSL.
#[derive(Clone, Debug)]
pub struct Shader {
    /// That of its entry point.
    pub name: &'static str,
    /// Its source.
    pub text: String,
    /// Those that it uses, all in group 0.
    pub bindings: Vec<usize>,
    /// How many starts, sizes and constants it is launched with.
    pub(crate) shape: [usize; 3],
}

/// The numbers of one launch.
pub(crate) struct Launch<'a> {
    pub items: u32,
    /// The first row of each of the program's buffers in its binding.
    pub starts: &'a [u32],
    pub sizes: &'a [u32],
    pub constants: &'a [f32],
}

impl Shader {
    /// The contents of its `struct Launch`.
    pub(crate) fn words(&self, launch: &Launch) -> Vec<u32> {
        let [starts, sizes, constants] = self.shape;
        let constants = bytemuck::cast_slice(&launch.constants[..constants]);
        [&[launch.items, 0], &launch.starts[..starts], &launch.sizes[..sizes], constants].concat()
    }
}

/// The shader of `program`, which is in `f32`. Each of its buffers lies in one of the `bindings`.
pub fn emit(program: &Program, bindings: &[usize], dialect: Dialect) -> Shader {
    assert!(!program.double, "WGSL has no f64");
    let graph = Graph::of(program);
    let memory = Bindings::of(program, &graph, bindings);
    let is_declared = vec![false; program.types.len()];
    let mut printer = Printer { graph, memory, dialect, is_declared, text: String::new() };
    printer.declarations(program);
    printer.entry(program);

    let cuts = dialect.watches_loops.then_some(CUTS);
    Shader {
        name: program.name,
        bindings: printer.memory.used().chain(cuts).chain([LAUNCH]).collect(),
        shape: [program.buffers.len(), program.sizes, program.constants],
        text: printer.text,
    }
}

struct Printer<'p> {
    graph: Graph,
    memory: Bindings<'p>,
    dialect: Dialect,
    is_declared: Vec<bool>,
    text: String,
}

/// Prints one line at a depth of indentation.
macro_rules! put {
    ($printer:expr, $depth:expr, $($line:tt)*) => {{
        let line = format!($($line)*);
        writeln!($printer.text, "{:1$}{line}", "", 2 * $depth).expect("a string takes any text")
    }};
}

impl Printer<'_> {
    fn declarations(&mut self, program: &Program) {
        put!(self, 0, "struct Launch {{\n  items: u32,\n  zero: u32,");
        program.buffers.iter().for_each(|buffer| put!(self, 1, "start_of_{}: u32,", buffer.name));
        (0..program.sizes).for_each(|i| put!(self, 1, "size{i}: u32,"));
        (0..program.constants).for_each(|i| put!(self, 1, "constant{i}: f32,"));
        put!(self, 0, "}}\n@group(0) @binding({LAUNCH}) var<uniform> launch: Launch;");
        self.text += &self.memory.declarations();
        if self.dialect.watches_loops {
            put!(self, 0, "@group(0) @binding({CUTS}) var<storage, read_write> cuts: array<u32>;");
        }
        let way = if self.dialect.splits_products { "by_halves" } else { "by_fma" };
        put!(self, 0, "\n{}", include_str!("prelude.wgsl"));
        put!(self, 0, "fn fused(a: f32, b: f32, c: f32) -> f32 {{ return {way}(a, b, c); }}\n");
    }

    fn entry(&mut self, program: &Program) {
        put!(self, 0, "@compute @workgroup_size({WORKGROUP})");
        put!(self, 0, "fn {}(@builtin(global_invocation_id) thread: vec3<u32>) {{", program.name);
        put!(self, 1, "let item = thread.x / {GROUP}u;");
        put!(self, 1, "let lane = thread.x % {GROUP}u;");
        put!(self, 1, "if item >= launch.items {{ return; }}");
        if self.dialect.watches_loops {
            put!(
                self,
                1,
                "if thread.y != cuts[thread.x] * (1u + lane) || cuts[thread.x] > 1u {{ return; }}"
            );
        }
        put!(self, 1, "zero = launch.zero;");
        put!(self, 1, "minus_zero = bitcast<f32>(0x80000000u | zero);");
        put!(self, 1, "yes = zero == 0u;");
        self.block(&program.body, 1);
        if self.dialect.watches_loops {
            // Such a driver counts the rounds of all loops together, so this one ends early too.
            put!(self, 1, "var rounds = 0u;");
            put!(self, 1, "while rounds < zero + 2u {{ rounds = (rounds + 1u) ^ zero; }}");
            put!(self, 1, "if rounds != 2u {{ cuts[thread.x] += 1u; }}");
        }
        put!(self, 0, "}}");
    }

    fn block(&mut self, statements: &[Statement], depth: usize) {
        for statement in statements {
            match statement {
                Statement::Let(id, op) => {
                    put!(self, depth, "let {} = {};", name(*id), self.expression(*id, *op));
                }
                Statement::Assign(variable, value) => {
                    let keyword = match std::mem::replace(self.declared(*variable), true) {
                        true => "",
                        false if self.graph.is_assigned_once(*variable) => "let ",
                        false => "var ",
                    };
                    put!(self, depth, "{keyword}{} = {};", name(*variable), name(*value));
                }
                Statement::Load(ids, address) => {
                    for line in self.memory.load(&self.graph, address, ids) {
                        put!(self, depth, "{line}");
                    }
                }
                Statement::Store(address, ids) => {
                    for line in self.memory.store(&self.graph, address, ids) {
                        put!(self, depth, "{line}");
                    }
                }
                Statement::Prefetch(..) => {}
                Statement::If(flag, inner) => {
                    self.nest(&format!("if {}", name(*flag)), inner, depth)
                }
                Statement::Loop(inner) => self.nest("loop", inner, depth),
                Statement::While(flag) => put!(self, depth, "if !{} {{ break; }}", name(*flag)),
            }
        }
    }

    fn declared(&mut self, variable: Id) -> &mut bool {
        &mut self.is_declared[variable.0 as usize]
    }

    fn nest(&mut self, head: &str, inner: &[Statement], depth: usize) {
        put!(self, depth, "{head} {{");
        self.block(inner, depth + 1);
        put!(self, depth, "}}");
    }
}

fn name(id: Id) -> String {
    format!("v{}", id.0)
}
