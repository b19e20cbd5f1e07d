//! The symbols of libstdc++ with which code prints a message, or builds one for an exception.
//!
//! The headers define many of them, in terms of locales and virtual bases that no analysis could follow. So they are
//! known by what the standard says that they do.

/// How `operator<<` of `std::ostream` goes on for a number, a pointer, and a manipulator such as `std::endl`.
const MEMBER_OPERANDS: [&str; 14] = [
    "b", "s", "t", "i", "j", "l", "m", "x", "y", "f", "d", "e", "PKv", "PFRSoS_E",
];

/// `operator<<` for a C string, a `char` and a `std::string`.
const TEXT_INSERTIONS: [&str; 3] = [
    "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc",
    "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_c",
    "_ZStlsIcSt11char_traitsIcESaIcEERSt13basic_ostreamIT_T0_ES7_RKNSt7__cxx1112basic_stringIS4_S5_T1_EE",
];

const MANIPULATORS: [&str; 2] = [
    "_ZSt4endlIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_",
    "_ZSt5flushIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_",
];

const STRING_STREAMS: [&str; 2] = [
    "St7__cxx1119basic_ostringstreamIcSt11char_traitsIcESaIcEE",
    "St7__cxx1118basic_stringstreamIcSt11char_traitsIcESaIcEE",
];

/// Whether it is `std::cout`, `std::cerr` or `std::clog`.
pub(crate) fn is_standard_output(name: &str) -> bool {
    matches!(name, "_ZSt4cout" | "_ZSt4cerr" | "_ZSt4clog")
}

/// Whether it is a manipulator that only writes. Others, such as `std::hex`, change how later calls print.
pub(crate) fn is_manipulator(name: &str) -> bool {
    MANIPULATORS.contains(&name)
}

/// Whether it writes its other arguments to the stream at its first, and returns that.
pub(crate) fn is_insertion(name: &str) -> bool {
    match name.strip_prefix("_ZNSolsE") {
        Some(operand) => MEMBER_OPERANDS.contains(&operand),
        None => TEXT_INSERTIONS.contains(&name) || is_manipulator(name),
    }
}

/// Whether it makes an empty string stream, destroys one, or gives its text.
pub(crate) fn is_of_string_stream(name: &str) -> bool {
    let Some(rest) = name.strip_prefix("_ZN") else {
        return false;
    };
    // `str` is `const`, and since C++20 also `&`.
    let rest = rest.trim_start_matches(['K', 'R']);
    let mut members = STRING_STREAMS.iter().filter_map(|it| rest.strip_prefix(it));
    members.any(|member| matches!(member, "C1Ev" | "D1Ev" | "3strEv"))
}

/// Whether it is one of these functions, whose code is then not followed.
pub(crate) fn is_known(name: &str) -> bool {
    is_insertion(name) || is_of_string_stream(name)
}
