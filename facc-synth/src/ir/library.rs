//! What the functions of the C library and LLVM's intrinsics do. Any other external is never run.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Model {
    /// No effect that matters.
    Nothing,
    /// Linear in its first argument; the rest must not be samples.
    Linear,
    /// A sum or difference of its arguments' parts.
    Sum,
    /// A product of the first `n` arguments and the next `n`, plus any that follow.
    Product(usize),
    /// The first two arguments over the last two.
    Quotient,
    /// Any other function of its arguments, and of what they point to.
    Pure,
    /// The same, but it writes through its pointers and does not read them.
    Outputs,
    Allocate,
    /// Allocates in a way that `malloc` does not match.
    AllocateAligned,
    /// As `AllocateAligned`, through its first argument.
    AllocateInto,
    Reallocate,
    Free,
    Copy,
    Fill,
    /// Prints to standard output or error, or to the stream at this argument.
    Print(Option<usize>),
    Exit,
    Errno,
    /// Takes or gives up the lock at its first argument.
    Lock,
    /// Sees to it that a static variable of C++ is initialised once.
    Guard,
    Once,
    /// Has its first argument called with its second when the program ends.
    AtExit,
    /// Gives the exception that was thrown.
    Catch,
    /// Makes, changes or ends the string or the exception at its first argument, from the others.
    Message,
}

const MATHS: &str = "sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp exp2 exp10 expm1 log log2 \
    log10 log1p logb ilogb pow powi sqrt cbrt hypot fabs floor ceil trunc round roundeven lround llround rint lrint \
    llrint nearbyint fmod remainder fmin fmax fdim copysign nextafter erf erfc tgamma j0 j1 jn sinpi cospi cexp clog \
    cpow csqrt csin ccos ctan csinh ccosh cabs carg cproj minnum maxnum isnan isinf finite __isnan __isinf __finite \
    __fpclassify __signbit abs labs llabs ffs ffsll div ldiv ctlz cttz ctpop bswap bitreverse fshl fshr smin smax umin \
    umax umul smul uadd sadd usub ssub is objectsize strlen strcmp strncmp memcmp";

pub(crate) fn model(name: &str) -> Option<Model> {
    if let Some(vector) = name.strip_prefix("llvm.x86.") {
        let is_arithmetic = ["sse", "avx"].iter().any(|set| vector.starts_with(set));
        let is_sum = [".addsub.", ".hadd.", ".hsub."]
            .iter()
            .any(|part| vector.contains(part));
        return (is_arithmetic && is_sum).then_some(Model::Sum);
    }
    if name.starts_with("llvm.eh.typeid.for") {
        return Some(Model::Nothing);
    }
    if is_message(name) {
        return Some(Model::Message);
    }
    if name.starts_with("_ZSt") && name.contains("__throw_") {
        return Some(Model::Exit);
    }
    let name = name
        .strip_prefix("llvm.")
        .and_then(|rest| rest.split('.').next())
        .unwrap_or(name);
    exact(name)
        .or_else(|| maths(name))
        .or_else(|| maths(name.strip_suffix(['f', 'l'])?))
}

fn exact(name: &str) -> Option<Model> {
    Some(match name {
        "lifetime" | "dbg" | "assume" | "stacksave" | "stackrestore" | "prefetch" => Model::Nothing,
        "expect" | "threadlocal" => Model::Linear,
        "__mulsc3" | "__muldc3" | "__mulxc3" | "__multc3" => Model::Product(2),
        "__divsc3" | "__divdc3" | "__divxc3" | "__divtc3" => Model::Quotient,
        "malloc" | "calloc" => Model::Allocate,
        "aligned_alloc" | "memalign" => Model::AllocateAligned,
        "posix_memalign" => Model::AllocateInto,
        "_Znwm" | "_Znam" | "_Znwj" | "_Znaj" | "__cxa_allocate_exception" => {
            Model::AllocateAligned
        }
        "_ZdlPv"
        | "_ZdaPv"
        | "_ZdlPvm"
        | "_ZdaPvm"
        | "_ZdlPvj"
        | "_ZdaPvj"
        | "__cxa_free_exception" => Model::Free,
        "__cxa_throw"
        | "__cxa_rethrow"
        | "__cxa_throw_bad_array_new_length"
        | "_ZSt9terminatev" => Model::Exit,
        "__cxa_begin_catch" => Model::Catch,
        "__cxa_end_catch" | "invariant" => Model::Nothing,
        "__cxa_atexit" => Model::AtExit,
        "__cxa_guard_acquire" | "__cxa_guard_release" | "__cxa_guard_abort" => Model::Guard,
        "realloc" => Model::Reallocate,
        "free" => Model::Free,
        "memcpy" | "memmove" | "__memcpy_chk" | "__memmove_chk" => Model::Copy,
        "memset" | "__memset_chk" | "bzero" => Model::Fill,
        "printf" | "__printf_chk" | "puts" | "putchar" | "perror" => Model::Print(None),
        "fprintf" | "__fprintf_chk" | "fflush" => Model::Print(Some(0)),
        "fputs" | "fputc" | "putc" => Model::Print(Some(1)),
        "fwrite" => Model::Print(Some(3)),
        "exit" | "_exit" | "_Exit" | "abort" | "__assert_fail" | "__assert_func" | "trap" => {
            Model::Exit
        }
        "__errno_location" | "__errno" => Model::Errno,
        "pthread_mutex_lock" | "pthread_mutex_unlock" => Model::Lock,
        "pthread_once" | "call_once" => Model::Once,
        _ => return None,
    })
}

fn maths(name: &str) -> Option<Model> {
    Some(match name {
        "conj" | "creal" | "cimag" | "ldexp" | "scalbn" => Model::Linear,
        "fma" | "fmuladd" => Model::Product(1),
        "sincos" | "frexp" | "modf" => Model::Outputs,
        _ => {
            return MATHS
                .split_ascii_whitespace()
                .any(|known| known == name)
                .then_some(Model::Pure);
        }
    })
}

/// The bits in which a function that multiplies and adds does so.
pub(crate) fn product_bits(name: &str) -> u64 {
    match name {
        "fma" => 64,
        "fmal" => 80,
        _ => name
            .rsplit_once('f')
            .and_then(|(_, bits)| bits.parse().ok())
            .unwrap_or(32),
    }
}

/// Whether a symbol is a member of `std::string`, its allocator or a standard exception.
pub(crate) fn is_message(name: &str) -> bool {
    const CLASSES: &str = "t7__cxx1112basic_stringIc aIcE t11logic_error t12domain_error t16invalid_argument \
        t12length_error t12out_of_range t13runtime_error t11range_error t9exception";
    name.strip_prefix("_ZNS").is_some_and(|rest| {
        CLASSES
            .split_ascii_whitespace()
            .any(|class| rest.starts_with(class))
    })
}

/// Whether a symbol belongs to the standard library of C++ or its runtime.
pub(crate) fn is_standard(name: &str) -> bool {
    let scoped = name
        .strip_prefix("_Z")
        .map(|rest| rest.trim_start_matches(['T', 'V', 'I', 'Z', 'N', 'K']));
    let is_scoped = scoped.is_some_and(|rest| {
        [
            "St",
            "Sa",
            "Ss",
            "So",
            "Si",
            "Sd",
            "SSt",
            "9__gnu_cxx",
            "10__cxxabi",
            "nw",
            "na",
            "dl",
            "da",
        ]
        .iter()
        .any(|start| rest.starts_with(start))
    });
    is_scoped
        || [
            "__cxa_",
            "__gxx_",
            "__clang_call",
            "__dso_handle",
            "__libc_single",
        ]
        .iter()
        .any(|start| name.starts_with(start))
}

/// Whether an external symbol may be used by code that is run, though perhaps not followed.
pub(crate) fn is_harmless(name: &str) -> bool {
    const CONTAINERS: &str = "_ZNSt8ios_base4Init _ZNKSt7__cxx1112basic_stringIc _ZNKSt8__detail _ZNSt8__detail _ZSt11_Hash_bytes \
        _ZTI _ZTV __gxx_personality __dso_handle __libc_single __cxa_pure_virtual";
    let is_memory = name.starts_with("_ZSt") && name.contains("_Rb_tree_")
        || CONTAINERS
            .split_ascii_whitespace()
            .any(|start| name.starts_with(start));
    is_memory || model(name).is_some() || matches!(name, "stdout" | "stderr" | "_impure_ptr")
}

/// The C library's headers do not say so of these: compilers know it.
pub(crate) fn returns_twice(name: &str) -> bool {
    let names = [
        "setjmp",
        "setjmp3",
        "setjmpex",
        "sigsetjmp",
        "savectx",
        "getcontext",
        "swapcontext",
        "vfork",
    ];
    names.contains(&name.trim_start_matches('_')) || name == "llvm.eh.sjlj.setjmp"
}

pub(crate) fn is_trigonometric(name: &str) -> bool {
    ["sin", "cos", "cexp"]
        .iter()
        .any(|start| name.trim_start_matches("llvm.").starts_with(start))
}

/// Whether it only gives a number for numbers.
pub(crate) fn is_mathematical(name: &str) -> bool {
    let reads_memory = name.starts_with("str") || name.starts_with("mem");
    !reads_memory
        && matches!(
            model(name),
            Some(Model::Pure | Model::Linear | Model::Product(_))
        )
}

pub(crate) fn is_printing(name: &str) -> bool {
    matches!(model(name), Some(Model::Print(_)))
}
