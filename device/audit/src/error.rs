//! Why a text could not be audited.

/// A text that cannot be vouched for. The caller adds the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AuditError {
    /// No module begins where one should.
    #[error(
        "not PTX: a module begins with `.version`; \
         get PTX from `nvcc -ptx`, or from a binary with `cuobjdump -ptx`"
    )]
    NotPtx,
    /// There are modules, but no code in any.
    #[error("the PTX defines no kernel or function: it is cut off, or is not the file you meant")]
    NoCode,
    /// Something that was begun or promised is not there.
    #[error("line {line}: the PTX is cut off, it lacks {missing}; write the file again")]
    CutOff {
        /// Where the text or the module ends.
        line: u32,
        /// What should have come.
        missing: String,
    },
    /// The text breaks PTX's grammar.
    #[error("line {line}: expected {expected}, found `{found}`; check the file with `ptxas`")]
    Syntax {
        /// Where.
        line: u32,
        /// What the grammar allows there.
        expected: &'static str,
        /// What stands there.
        found: String,
    },
}
