//! Printing a program as CUDA C++, to see what NVIDIA's compiler makes of the same formulas.
//!
//! The text is what a person would write: `*`, `+`, `/`, `sqrtf`, `sinf`. So nvcc is free to fuse
//! products with sums, `--use_fast_math` acts on it, and its bits are not those of the other
//! backends. The kernel has the parameters of the one that [`crate::ptx`] prints.

mod expression;

use crate::graph::{Address, Id, Program, Statement, Type};
use crate::ptx::BLOCK;

/// `program` as a file for nvcc. It needs no header.
pub fn emit(program: &Program) -> String {
    let mut printer = Printer { program, text: String::new(), depth: 0 };
    printer.line(format!("// Traced by helixfit {}", env!("CARGO_PKG_VERSION")));
    printer.line("#pragma nv_diag_suppress 177  // A vector may be loaded for some of its fields.");
    printer.kernel();
    printer.text
}

struct Printer<'a> {
    program: &'a Program,
    text: String,
    depth: usize,
}

fn name(id: Id) -> String {
    format!("v{}", id.0)
}

impl Printer<'_> {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([&"    ".repeat(self.depth), line.as_ref(), "\n"]);
    }

    fn braces(&mut self, head: &str, inside: impl FnOnce(&mut Self)) {
        self.line(format!("{head} {{"));
        self.depth += 1;
        inside(self);
        self.depth -= 1;
        self.line("}");
    }

    fn type_name(&self, holds: Type) -> &'static str {
        match holds {
            Type::Real if self.program.double => "double",
            Type::Real => "float",
            Type::Flag => "bool",
            Type::Int => "unsigned",
        }
    }

    fn declaration(&self, id: Id) -> String {
        format!("{} {}", self.type_name(self.program.types[id.0 as usize]), name(id))
    }

    fn parameters(&self) -> String {
        let (program, real) = (self.program, self.type_name(Type::Real));
        let mut parameters = vec!["unsigned* next_item".to_owned(), "unsigned items".to_owned()];
        parameters.extend(program.buffers.iter().map(|buffer| {
            let constant = if buffer.written { "" } else { "const " };
            format!("{constant}{}* __restrict__ {}", self.type_name(buffer.holds), buffer.name)
        }));
        parameters.extend((0..program.sizes).map(|i| format!("unsigned size{i}")));
        parameters.extend((0..program.constants).map(|i| format!("{real} constant{i}")));
        parameters.join(",\n    ")
    }

    /// The loop over items, around the body. Lane 0 takes the next item for its warp.
    fn kernel(&mut self) {
        let (program, parameters) = (self.program, self.parameters());
        self.line(format!("extern \"C\" __global__ void __launch_bounds__({BLOCK})"));
        self.braces(&format!("{}(\n    {parameters}\n)", program.name), |printer| {
            printer.line("const unsigned lane = threadIdx.x % 32;");
            printer
                .line(format!("const unsigned slot = (blockIdx.x * {BLOCK} + threadIdx.x) / 32;"));
            printer.braces("for (;;)", |printer| {
                printer.line("unsigned item = lane == 0 ? atomicAdd(next_item, 1u) : 0;");
                printer.line("item = __shfl_sync(0xffffffff, item, 0);");
                printer.line("if (item >= items) return;");
                printer.block(&program.body, &mut vec![false; program.types.len()]);
            });
        });
    }

    /// A variable is declared where it is first set, which is outside the blocks that change it.
    fn block(&mut self, statements: &[Statement], declared: &mut [bool]) {
        for statement in statements {
            match statement {
                Statement::Let(id, op) => self.line(format!(
                    "const {} = {};",
                    self.declaration(*id),
                    self.expression(*op)
                )),
                Statement::Assign(variable, value) => {
                    let known = std::mem::replace(&mut declared[variable.0 as usize], true);
                    let target = if known { name(*variable) } else { self.declaration(*variable) };
                    self.line(format!("{target} = {};", name(*value)));
                }
                Statement::Load(ids, address) => self.load(ids, address),
                Statement::Store(address, ids) => {
                    let (vector, place) = self.place(address, ids.len());
                    let values = ids.iter().map(|&id| name(id)).collect::<Vec<_>>().join(", ");
                    self.line(format!("{place} = {vector}{{{values}}};"));
                }
                Statement::Prefetch(address, _) => {
                    let (_, place) = self.place(address, 1);
                    let address = format!("__cvta_generic_to_global(&{place})");
                    self.line(format!(
                        r#"asm volatile("prefetch.global.L2 [%0];" :: "l"({address}));"#
                    ));
                }
                Statement::If(flag, inner) => {
                    let head = format!("if ({})", name(*flag));
                    self.braces(&head, |printer| printer.block(inner, declared));
                }
                Statement::Loop(inner) => {
                    self.line("#pragma unroll 1");
                    self.braces("for (;;)", |printer| printer.block(inner, declared));
                }
                Statement::While(flag) => self.line(format!("if (!{}) break;", name(*flag))),
            }
        }
    }

    fn load(&mut self, ids: &[Id], address: &Address) {
        let (vector, place) = self.place(address, ids.len());
        if let [id] = *ids {
            return self.line(format!("const {} = {place};", self.declaration(id)));
        }
        let whole = format!("{}s", name(ids[0]));
        self.line(format!("const {vector} {whole} = {place};"));
        for (&id, field) in ids.iter().zip(["x", "y", "z", "w"]) {
            self.line(format!("const {} = {whole}.{field};", self.declaration(id)));
        }
    }

    /// The type of `count` neighbouring elements, or nothing for one, and the place that they have.
    fn place(&self, address: &Address, count: usize) -> (String, String) {
        let buffer = self.program.buffers[address.buffer.0];
        let pointer = format!("{} + {} + {}", buffer.name, name(address.index), address.offset);
        let element = if buffer.holds == Type::Int { "uint" } else { self.type_name(buffer.holds) };
        let constant = if buffer.written { "" } else { "const " };
        match count {
            1 => (String::new(), format!("*({pointer})")),
            _ => {
                (format!("{element}{count}"), format!("*({constant}{element}{count}*)({pointer})"))
            }
        }
    }
}
