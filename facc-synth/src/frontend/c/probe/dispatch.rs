//! Writes `facc_probe_dispatch`, the one function through which the server calls into a library.
//!
//! It takes the number of an entry and an array of words, and calls that entry with the words as its arguments.

use crate::harness::probe::Entry;
use crate::ir::{self, Integer, Pointee, Signature, Type};

/// A symbol that the server may call. Nothing else in a library is ever called.
pub(crate) struct Export {
    pub entry: Entry,
    pub symbol: String,
    pub parameters: Vec<Type>,
    pub result: Type,
}

impl Export {
    pub fn of(entry: Entry, symbol: String, signature: &Signature) -> Export {
        let slots = signature.parameters.iter();
        Export {
            entry,
            symbol,
            parameters: slots.map(|slot| slot.kind.clone()).collect(),
            result: signature.result.kind.clone(),
        }
    }

    /// A function that takes nothing and gives the address of something.
    pub fn accessor(entry: Entry, symbol: String) -> Export {
        Export {
            entry,
            symbol,
            parameters: Vec::new(),
            result: Type::Pointer(Pointee::default()),
        }
    }

    /// `facc_example_run` of `c/example.c`.
    pub fn example() -> Export {
        let int = Type::Integer(Integer {
            c_name: "int",
            bytes: 4,
            signed: true,
            named: Vec::new(),
            counts: None,
        });
        Export {
            parameters: vec![int.clone(), int],
            ..Export::accessor(Entry::Example, "facc_example_run".into())
        }
    }

    /// Declares the symbol under a name of FACC's, so that it may be mangled or clash with a built-in function.
    fn declaration(&self) -> String {
        let mut types: Vec<String> = self.parameters.iter().map(|it| it.declare("")).collect();
        if types.is_empty() {
            types.push("void".into());
        }
        let head = self.result.declare(&format!("facc_{}", self.entry.code()));
        format!(
            "{head}({}) __asm__(\"{}\");\n",
            types.join(", "),
            self.symbol
        )
    }

    /// Its case of the `switch`. A struct that is passed or returned by value travels as a pointer to it.
    fn case(&self) -> String {
        let mut arguments = Vec::new();
        for (index, kind) in self.parameters.iter().enumerate() {
            arguments.push(match kind {
                Type::Struct(_) => format!("*({} *)in[{index}].pointer", kind.declare("")),
                Type::Pointer(_) => format!("in[{index}].pointer"),
                Type::Float(_) => format!("in[{index}].real"),
                _ => format!("in[{index}].integer"),
            });
        }
        let arguments = arguments.join(", ");

        let store = match &self.result {
            Type::Void => String::new(),
            // A pointer of 32 bits would leave the rest of the word as it was.
            Type::Pointer(_) => "out->integer = (__UINTPTR_TYPE__)".into(),
            Type::Struct(record) => format!(
                "out->pointer = calloc(1, {}); *({} *)out->pointer = ",
                record.bytes,
                self.result.declare("")
            ),
            Type::Float(_) => "out->real = ".into(),
            _ => "out->integer = ".into(),
        };
        let code = self.entry.code();
        format!("    case {code}: {store}facc_{code}({arguments}); break;\n")
    }
}

/// The C of the function. It needs no header.
pub(super) fn source(exports: &[Export]) -> String {
    let mut types = Vec::new();
    let mut declarations = String::new();
    let mut cases = String::new();
    for export in exports {
        types.extend(&export.parameters);
        types.push(&export.result);
        declarations += &export.declaration();
        cases += &export.case();
    }

    let structs = ir::definitions(types);
    format!(
        "typedef union {{ long long integer; double real; void *pointer; }} word;\n\
         void *calloc(__SIZE_TYPE__, __SIZE_TYPE__);\n{structs}{declarations}\
         __attribute__((visibility(\"default\"))) void facc_probe_dispatch(long long entry, word *in, word *out)\n\
         {{\n    switch (entry) {{\n{cases}    }}\n}}\n"
    )
}
