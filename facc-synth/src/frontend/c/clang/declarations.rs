//! How Rust would declare a C function, in bindgen's manner, for the report and for the attribute's error messages.

use crate::ir::{Signature, Type};

const BUILT_IN: &str = "void=c_void,char=c_char,signed char=c_schar,unsigned char=c_uchar,short=c_short,unsigned short=c_ushort,\
    int=c_int,unsigned int=c_uint,long=c_long,unsigned long=c_ulong,long long=c_longlong,unsigned long long=c_ulonglong,\
    float=f32,double=f64,_Bool=bool,_Complex float=__BindgenComplex<f32>,_Complex double=__BindgenComplex<f64>,\
    size_t=usize,ptrdiff_t=isize,ssize_t=isize,int8_t=i8,int16_t=i16,int32_t=i32,int64_t=i64,\
    uint8_t=u8,uint16_t=u16,uint32_t=u32,uint64_t=u64";
const KEYWORDS: &str = "as box crate dyn final fn gen impl in let loop macro match mod move mut override priv pub ref self super \
    trait try type unsafe use virtual where yield";

/// A type as clang spells it, and whether it is constant. `None` for a pointer to a function.
fn translate(c: &str) -> Option<(String, bool)> {
    let pointer = |(target, is_constant): (String, bool)| {
        format!("*{} {target}", if is_constant { "const" } else { "mut" })
    };
    if let Some((element, rest)) = c.split_once("(*") {
        let rest = rest.split_once(')')?.1;
        return Some((
            pointer(array(element, rest).filter(|_| rest.starts_with('['))?),
            false,
        ));
    }
    if let Some((element, lengths)) = c.split_once('[') {
        return Some((pointer(array(element, lengths.split_once(']')?.1)?), false));
    }
    if let Some((target, qualifiers)) = c.rsplit_once('*') {
        return Some((pointer(translate(target)?), qualifiers.contains("const")));
    }
    let words = c
        .split_whitespace()
        .filter(|word| !["const", "volatile", "struct", "union", "enum"].contains(word));
    let name = Vec::from_iter(words).join(" ");
    let built_in = BUILT_IN
        .split(',')
        .find_map(|pair| pair.strip_prefix(&name)?.strip_prefix('='));
    Some((
        built_in.map_or(name.clone(), String::from),
        c.split_whitespace().any(|word| word == "const"),
    ))
}

/// `lengths` is empty, or like `[4][2]`.
fn array(element: &str, lengths: &str) -> Option<(String, bool)> {
    let (element, is_constant) = translate(element)?;
    let lengths = lengths
        .rsplit(['[', ']'])
        .filter_map(|length| length.parse::<usize>().ok());
    Some((
        lengths.fold(element, |inner, length| format!("[{inner}; {length}]")),
        is_constant,
    ))
}

/// It is only advice, so what is hard to spell gives `None`.
pub(crate) fn rust_declaration(signature: &Signature) -> Option<String> {
    let parameter = |slot: &crate::ir::Slot| {
        let is_keyword = KEYWORDS
            .split_whitespace()
            .any(|keyword| keyword == slot.name);
        Some(format!(
            "{}{}: {}",
            slot.name,
            if is_keyword { "_" } else { "" },
            translate(&slot.spelling)?.0
        ))
    };
    let parameters = signature
        .parameters
        .iter()
        .map(parameter)
        .collect::<Option<Vec<_>>>()?
        .join(", ");
    let result = match signature.result.kind {
        Type::Void => String::new(),
        _ => format!(" -> {}", translate(&signature.result.spelling)?.0),
    };
    (signature.public && signature.cpp.is_none() && signature.region.is_none())
        .then(|| format!("fn {}({parameters}){result};", signature.name))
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
            assert_eq!(super::translate(c).unwrap().0, rust);
        }
        assert_eq!(super::translate("void (*)(int)"), None);
    }
}
