//! How Rust would declare a C function, in bindgen's manner, for the report and for the attribute's error messages.
//!
//! For example, `void fft(float *x, int n)` becomes `fn fft(x: *mut f32, n: c_int);`.

use crate::ir::{Signature, Type};

const KEYWORDS: &str = "as box crate dyn final fn gen impl in let loop macro match mod move mut override priv pub ref self super \
    trait try type unsafe use virtual where yield";

struct RustType {
    spelling: String,
    /// Whether C has it as `const`. Rust shows that only on a pointer to it.
    is_constant: bool,
}

impl RustType {
    fn pointer(self) -> RustType {
        let mutability = if self.is_constant { "const" } else { "mut" };
        RustType {
            spelling: format!("*{mutability} {}", self.spelling),
            is_constant: false,
        }
    }

    /// An array of this type. `lengths` is empty, or like `[4][2]`.
    fn array(mut self, lengths: &str) -> RustType {
        for length in lengths.rsplit(['[', ']']) {
            if let Ok(length) = length.parse::<usize>() {
                self.spelling = format!("[{}; {length}]", self.spelling);
            }
        }
        self
    }
}

/// Rust's name for a type without qualifiers. A name of the user's stays as it is.
fn rust_name(c: &str) -> &str {
    match c {
        "void" => "c_void",
        "char" => "c_char",
        "signed char" => "c_schar",
        "unsigned char" => "c_uchar",
        "short" => "c_short",
        "unsigned short" => "c_ushort",
        "int" => "c_int",
        "unsigned int" => "c_uint",
        "long" => "c_long",
        "unsigned long" => "c_ulong",
        "long long" => "c_longlong",
        "unsigned long long" => "c_ulonglong",
        "float" => "f32",
        "double" => "f64",
        "_Bool" => "bool",
        "_Complex float" => "__BindgenComplex<f32>",
        "_Complex double" => "__BindgenComplex<f64>",
        "size_t" => "usize",
        "ptrdiff_t" | "ssize_t" => "isize",
        "int8_t" => "i8",
        "int16_t" => "i16",
        "int32_t" => "i32",
        "int64_t" => "i64",
        "uint8_t" => "u8",
        "uint16_t" => "u16",
        "uint32_t" => "u32",
        "uint64_t" => "u64",
        other => other,
    }
}

/// Translates a type as clang spells it. Gives `None` for a pointer to a function.
fn translate(c: &str) -> Option<RustType> {
    if let Some((element, rest)) = c.split_once("(*") {
        let (_, lengths) = rest.split_once(')')?;
        if !lengths.starts_with('[') {
            return None;
        }
        return Some(translate(element)?.array(lengths).pointer());
    }

    // An array parameter is a pointer to its first element.
    if let Some((element, lengths)) = c.split_once('[') {
        let (_, inner_lengths) = lengths.split_once(']')?;
        return Some(translate(element)?.array(inner_lengths).pointer());
    }

    if let Some((target, qualifiers)) = c.rsplit_once('*') {
        let mut pointer = translate(target)?.pointer();
        pointer.is_constant = qualifiers.contains("const");
        return Some(pointer);
    }

    let mut words: Vec<&str> = c.split_whitespace().collect();
    let is_constant = words.contains(&"const");
    words.retain(|word| !["const", "volatile", "struct", "union", "enum"].contains(word));
    Some(RustType {
        spelling: rust_name(&words.join(" ")).into(),
        is_constant,
    })
}

/// The declaration of a public C function. It is only advice, so one that is hard to spell gives `None`.
pub(crate) fn rust_declaration(signature: &Signature) -> Option<String> {
    if !signature.public || signature.cpp.is_some() || signature.region.is_some() {
        return None;
    }

    let mut parameters = Vec::new();
    for slot in &signature.parameters {
        let mut name = slot.name.clone();
        if KEYWORDS.split_whitespace().any(|keyword| keyword == name) {
            name.push('_');
        }
        parameters.push(format!("{name}: {}", translate(&slot.spelling)?.spelling));
    }
    let parameters = parameters.join(", ");

    let result = match signature.result.kind {
        Type::Void => String::new(),
        _ => format!(" -> {}", translate(&signature.result.spelling)?.spelling),
    };
    Some(format!("fn {}({parameters}){result};", signature.name))
}

#[cfg(test)]
mod tests {
    #[test]
    fn types_are_spelled_as_bindgen_spells_them() {
        let pairs = [
            ("const float *restrict", "*const f32"),
            ("struct plan *const *", "*const *mut plan"),
            ("double[n][2]", "*mut [f64; 2]"),
            ("const short (*)[3][2]", "*const [[c_short; 2]; 3]"),
            ("unsigned long", "c_ulong"),
            ("enum way", "way"),
        ];
        for (c, rust) in pairs {
            assert_eq!(super::translate(c).unwrap().spelling, rust);
        }
        assert!(super::translate("void (*)(int)").is_none());
    }
}
