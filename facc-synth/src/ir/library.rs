//! What the functions of the C and C++ libraries and LLVM's intrinsics do.
//!
//! The sources do not define these, so the analyses use a [`Model`] in place of their code. A function that calls an
//! external with no model is never run.

use super::libcxx::as_in_libstdcxx;
use super::streams;

/// The behaviour of an external function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Model {
    /// Has no effect that matters.
    Nothing,
    /// Is linear in its first two arguments, the parts of a complex number. The rest must not be samples.
    Linear,
    /// Multiplies its first argument by a power of two. The exponent must not be a sample.
    Scale,
    /// Returns sums or differences of its arguments' parts.
    Sum,
    /// Multiplies the first `n` arguments by the next `n`, and adds any that follows. `n` is 2 for complex numbers.
    Product(usize),
    /// Divides the complex number in the first two arguments by that in the last two.
    Quotient,
    /// Computes any other function of its arguments, and of what they point to.
    Pure,
    /// Is like `Pure`, but writes through its pointers and does not read them.
    Outputs,
    Allocate,
    /// Allocates in a way that `malloc` does not match.
    AllocateAligned,
    /// Is like `AllocateAligned`, but stores the pointer through its first argument.
    AllocateInto,
    Reallocate,
    Free,
    Copy,
    Fill,
    /// Prints to standard output or error, or to the stream at this argument.
    Print(Option<usize>),
    /// Writes to the C++ stream at its first argument, and returns that.
    Insert,
    Exit,
    /// Returns the address of `errno`.
    Errno,
    /// Takes or gives up the lock at its first argument.
    Lock,
    /// Sees to it that a static variable of C++ is initialised once.
    Guard,
    /// Calls its second argument unless the flag at its first says that this was done.
    Once,
    /// Has its first argument called with its second when the program ends.
    AtExit,
    /// Gives the exception that was thrown.
    Catch,
    /// Makes, changes or ends the string or the exception at its first argument, from the others.
    Message,
    /// Walks or relinks the tree of a `std::map` or `std::set`, from the nodes among its arguments.
    Tree {
        relinks: bool,
    },
}

/// What a member function of `std::vector` does, if it gives its caller no way to the elements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum VectorCall {
    /// It makes or ends the vector, or tells or changes its length.
    Sizes,
    /// It copies or moves another vector into this one.
    Copies,
}

/// How the mangled names of `VectorCall::Sizes` go on after the arguments of the vector's template.
const SIZING_MEMBERS: &str = "E4sizeEv E5emptyEv E8capacityEv E5clearEv E6resizeEm E7reserveEm E6assignEm \
    E13shrink_to_fitEv EC2Ev EC2Em ED2Ev";
/// The same for `VectorCall::Copies`.
const COPYING_MEMBERS: &str = "EC2ERKS EC2EOS EaSERKS EaSEOS";

/// The functions that are `Model::Pure`, without the `f` or `l` that chooses a precision.
const PURE: &str = "sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp exp2 exp10 expm1 log log2 \
    log10 log1p logb ilogb pow powi sqrt cbrt hypot fabs floor ceil trunc round roundeven lround llround rint lrint \
    llrint nearbyint fmod remainder fmin fmax fdim copysign nextafter erf erfc tgamma j0 j1 jn sinpi cospi cexp clog \
    cpow csqrt csin ccos ctan csinh ccosh cabs carg cproj minnum maxnum isnan isinf finite __isnan __isinf __finite \
    fpclassify __fpclassify __signbit abs labs llabs ffs ffsll div ldiv ctlz cttz ctpop bswap bitreverse fshl fshr smin smax umin \
    umax umul smul uadd sadd usub ssub is objectsize strlen strcmp strncmp memcmp";

/// How the x86 operations begin that are `Model::Pure`: they test, compare, round, convert or shift lanes.
const PURE_X86: &str =
    "movmsk pmovmskb ptest vtest cmp comi ucomi min max blendv round rcp rsqrt cvt psll psrl psra";

/// The operators of one object and of arrays, with each system's `size_t`. `delete` may be told the size.
const NEW: &str = "_Znwm _Znam _Znwj _Znaj _Znwy _Znay";
const DELETE: &str = "_ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvj _ZdaPvj _ZdlPvy _ZdaPvy";
/// Either may also take an alignment, `std::nothrow` or both.
const FURTHER_PARAMETERS: [&str; 4] = [
    "",
    "St11align_val_t",
    "RKSt9nothrow_t",
    "St11align_val_tRKSt9nothrow_t",
];

/// How the functions begin that end the program: `std::terminate`, and those for a failed assertion of either library.
const ENDING: &str = "_ZSt9terminatev _ZSt21__glibcxx_assert_fail _ZNSt22__libcpp_verbose_abort";

/// `std::to_string` and the sum of two strings, which libc++ does not define in its headers.
const STRING_MAKERS: &str = "_ZNSt9to_stringE _ZNStplIc";

/// How the mangled names of `std::string`, its allocator and the standard exceptions go on after `_ZNS`.
const MESSAGE_CLASSES: &str = "t7__cxx1112basic_stringIc t12basic_stringIc aIcE t11logic_error t12domain_error t16invalid_argument \
    t12length_error t12out_of_range t13runtime_error t11range_error t14overflow_error t15underflow_error t9bad_alloc \
    t20bad_array_new_length t8bad_cast t9exception";

/// How the mangled names of the standard namespaces, and of `new` and `delete`, begin.
const STANDARD_SCOPES: &str = "St Sa Ss So Si Sd SSt 9__gnu_cxx 10__cxxabi nw na dl da";

/// How the unmangled symbols of the C++ runtime begin.
const RUNTIME_PREFIXES: &str = "__cxa_ __gxx_ __clang_call __dso_handle __libc_single";

/// How the symbols begin that containers, strings and classes need, and that touch nothing but memory.
const CONTAINER_PREFIXES: &str = "_ZNSt8ios_base4Init _ZNKSt8__detail _ZNSt8__detail \
    _ZSt11_Hash_bytes _ZSt7nothrow _ZTI _ZTV __gxx_personality __dso_handle __libc_single __cxa_pure_virtual";

/// `std::thread::hardware_concurrency`. Libraries ask it for a constant at file scope.
const COUNT_OF_CORES: &str = "_ZNSt6thread20hardware_concurrencyEv";

/// The functions that may return twice. The C library's headers do not mark them, since compilers know them by name.
const RETURN_TWICE: &str = "setjmp setjmp3 setjmpex sigsetjmp savectx getcontext swapcontext vfork";

/// The functions that return to a `setjmp`.
const JUMPS: &str = "longjmp _longjmp siglongjmp __longjmp_chk";

/// Functions of the C library that have no model, and that touch nothing outside the process.
const SELF_CONTAINED: &str = "atoi atol atoll atof strtol strtoul strtoll strtoull strtof strtod sscanf \
    __isoc23_strtol __isoc23_strtoul __isoc23_strtoll __isoc23_strtoull __isoc99_sscanf __isoc23_sscanf \
    __errno_location __ctype_b_loc tolower toupper isdigit isspace isalpha \
    strlen strcmp strncmp strchr strrchr strstr strcpy strncpy strcat strdup strtok strspn strcspn memchr memcmp \
    sprintf snprintf vsnprintf qsort bsearch rand srand drand48";

/// The standard library of C++ reaches files and threads through symbols with these words in them.
const SYSTEM_WORDS: &str = "fstream filebuf basic_file filesystem thread random_device";

/// Whether `name` is one of the words in `list`.
fn is_listed(name: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|word| word == name)
}

/// Whether `name` starts with one of the words in `list`.
fn has_prefix(name: &str, list: &str) -> bool {
    let mut prefixes = list.split_ascii_whitespace();
    prefixes.any(|prefix| name.starts_with(prefix))
}

/// The name of an intrinsic without its prefix and its types: `sqrt` for `llvm.sqrt.f32`, and `movmsk` for
/// `llvm.x86.sse.movmsk.ps`. Other names are unchanged.
pub(crate) fn base_name(name: &str) -> &str {
    if let Some(rest) = name.strip_prefix("llvm.x86.") {
        return rest.split('.').nth(1).unwrap_or(rest);
    }
    match name.strip_prefix("llvm.") {
        Some(rest) if rest.starts_with("is.fpclass") => "fpclassify",
        Some(rest) => rest.split('.').next().unwrap_or(rest),
        None => name,
    }
}

/// What the external function of this name does, if that is known.
pub(crate) fn model(name: &str) -> Option<Model> {
    if let Some(extension) = name.strip_prefix("llvm.x86.") {
        return x86_intrinsic(extension, base_name(name));
    }
    if has_prefix(name, "llvm.eh.typeid.for llvm.var.annotation") {
        return Some(Model::Nothing);
    }
    if name.starts_with("_Z") {
        return of_cpp(&as_in_libstdcxx(name));
    }

    let name = base_name(name);
    by_exact_name(name)
        .or_else(|| mathematical(name))
        .or_else(|| mathematical(name.strip_suffix(['f', 'l'])?))
}

/// `name` is spelled as in libstdc++.
fn of_cpp(name: &str) -> Option<Model> {
    if is_form_of(name, NEW) {
        return Some(Model::AllocateAligned);
    }
    if is_form_of(name, DELETE) {
        return Some(Model::Free);
    }
    if has_prefix(name, ENDING) {
        return Some(Model::Exit);
    }
    if streams::is_insertion(name) {
        return Some(Model::Insert);
    }
    if is_message(name) || has_prefix(name, STRING_MAKERS) {
        return Some(Model::Message);
    }
    if name.starts_with("_ZSt") && name.contains("_Rb_tree_") {
        let relinks = name.contains("rebalance");
        return Some(Model::Tree { relinks });
    }
    if has_prefix(name, "_ZSt _ZNSt") && name.contains("__throw_") {
        return Some(Model::Exit);
    }
    // libc++ asks this for the number of a hash table's buckets.
    (name == "_ZNSt12__next_primeEm").then_some(Model::Pure)
}

/// Whether `name` is one of `operators`, with any of the `FURTHER_PARAMETERS`.
fn is_form_of(name: &str, operators: &str) -> bool {
    let mut endings = operators.split(' ').filter_map(|it| name.strip_prefix(it));
    endings.any(|ending| FURTHER_PARAMETERS.contains(&ending))
}

/// The symbols of every `new` and `delete` that has a model.
pub(crate) fn new_and_delete() -> Vec<String> {
    let mut symbols = Vec::new();
    for operator in NEW.split(' ').chain(DELETE.split(' ')) {
        symbols.extend(FURTHER_PARAMETERS.map(|ending| format!("{operator}{ending}")));
    }
    symbols
}

/// Most vector arithmetic is plain instructions in the IR. Of the intrinsics, only sums across lanes are linear.
fn x86_intrinsic(extension: &str, operation: &str) -> Option<Model> {
    if !has_prefix(extension, "sse avx") {
        None
    } else if is_listed(operation, "addsub hadd hsub") {
        Some(Model::Sum)
    } else if operation == "sfence" {
        // It only waits for the code's own streaming stores. An adapter's plain stores need no such wait.
        Some(Model::Nothing)
    } else {
        has_prefix(operation, PURE_X86).then_some(Model::Pure)
    }
}

fn by_exact_name(name: &str) -> Option<Model> {
    Some(match name {
        "lifetime" | "dbg" | "assume" | "stacksave" | "stackrestore" | "prefetch" => Model::Nothing,
        "expect" | "threadlocal" => Model::Linear,
        "__mulsc3" | "__muldc3" | "__mulxc3" | "__multc3" => Model::Product(2),
        "__divsc3" | "__divdc3" | "__divxc3" | "__divtc3" => Model::Quotient,
        "malloc" | "calloc" => Model::Allocate,
        "aligned_alloc" | "memalign" => Model::AllocateAligned,
        "posix_memalign" => Model::AllocateInto,
        "__cxa_allocate_exception" => Model::AllocateAligned,
        "__cxa_free_exception" => Model::Free,
        "__cxa_throw"
        | "__cxa_rethrow"
        | "__cxa_throw_bad_array_new_length"
        | "__cxa_call_unexpected"
        | "__cxa_bad_cast"
        | "__cxa_bad_typeid" => Model::Exit,
        "__cxa_begin_catch" => Model::Catch,
        "__cxa_end_catch" | "invariant" => Model::Nothing,
        "__cxa_atexit" => Model::AtExit,
        "__cxa_guard_acquire" | "__cxa_guard_release" | "__cxa_guard_abort" => Model::Guard,
        "realloc" => Model::Reallocate,
        "free" => Model::Free,
        "memcpy" | "memmove" | "__memcpy_chk" | "__memmove_chk" => Model::Copy,
        "memset" | "__memset_chk" | "bzero" => Model::Fill,
        "va_start" | "va_end" => Model::Outputs,
        "printf" | "vprintf" | "__printf_chk" | "puts" | "putchar" | "perror" => Model::Print(None),
        "fprintf" | "vfprintf" | "__fprintf_chk" | "fflush" => Model::Print(Some(0)),
        "fputs" | "fputc" | "putc" => Model::Print(Some(1)),
        "fwrite" => Model::Print(Some(3)),
        "exit" | "_exit" | "_Exit" | "abort" | "__assert_fail" | "__assert_func" | "trap"
        | "ubsantrap" | "_assert" | "_wassert" => Model::Exit,
        "__errno_location" | "__errno" | "_errno" => Model::Errno,
        "pthread_mutex_lock" | "pthread_mutex_unlock" => Model::Lock,
        "pthread_once" | "call_once" => Model::Once,
        _ => return None,
    })
}

/// The functions that come in several precisions.
fn mathematical(name: &str) -> Option<Model> {
    match name {
        "conj" | "creal" | "cimag" => Some(Model::Linear),
        "ldexp" | "scalbn" => Some(Model::Scale),
        "fma" | "fmuladd" => Some(Model::Product(1)),
        "sincos" | "frexp" | "modf" => Some(Model::Outputs),
        _ if is_listed(name, PURE) => Some(Model::Pure),
        _ => None,
    }
}

/// Whether an external function ends the program at once, as a failed assertion does.
pub(crate) fn aborts(name: &str) -> bool {
    is_listed(
        base_name(name),
        "abort __assert_fail __assert_func _assert _wassert trap",
    ) || has_prefix(&as_in_libstdcxx(name), ENDING)
}

/// The width in bits of the floats in which a function that multiplies and adds does so.
pub(crate) fn product_bits(name: &str) -> u64 {
    match (name, name.rsplit_once('f')) {
        ("fma", _) => 64,
        ("fmal", _) => 80,
        // An intrinsic ends in its type, as `llvm.fmuladd.f64` does.
        (_, Some((_, bits))) => bits.parse().unwrap_or(32),
        (_, None) => 32,
    }
}

/// Whether a symbol is a member of `std::string`, its allocator or a standard exception, or makes a string from a stream.
pub(crate) fn is_message(name: &str) -> bool {
    if streams::is_of_string_stream(name) {
        return true;
    }
    match as_in_libstdcxx(name).strip_prefix("_ZNS") {
        Some(rest) => has_prefix(rest, MESSAGE_CLASSES),
        None => false,
    }
}

/// `None` for any other symbol, such as that of `data` or `operator[]`.
pub(crate) fn vector_call(name: &str) -> Option<VectorCall> {
    let name = &*as_in_libstdcxx(name);
    if !has_prefix(name, "_ZNSt6vectorI _ZNKSt6vectorI") {
        return None;
    }
    let is_among = |list: &str| list.split_ascii_whitespace().any(|it| name.contains(it));
    if is_among(SIZING_MEMBERS) {
        Some(VectorCall::Sizes)
    } else {
        is_among(COPYING_MEMBERS).then_some(VectorCall::Copies)
    }
}

/// Whether a symbol is the constructor of a `std::complex` of floats or doubles from its two parts.
pub(crate) fn is_complex_constructor(name: &str) -> bool {
    is_listed(
        &as_in_libstdcxx(name),
        "_ZNSt7complexIfEC2Eff _ZNSt7complexIdEC2Edd",
    )
}

/// Whether a symbol belongs to the standard library of C++ or its runtime.
pub(crate) fn is_standard(name: &str) -> bool {
    match name.strip_prefix("_Z") {
        Some(mangled) => {
            let scope = mangled.trim_start_matches(['T', 'V', 'I', 'Z', 'N', 'K']);
            has_prefix(scope, STANDARD_SCOPES)
        }
        None => has_prefix(name, RUNTIME_PREFIXES),
    }
}

/// Whether code that is run may use this external symbol, even if the analyses cannot follow it.
pub(crate) fn is_harmless(name: &str) -> bool {
    let name = &*as_in_libstdcxx(name);
    // The table of virtual functions of a standard exception names its `what`, which is a constant member.
    let is_constant_member = name
        .strip_prefix("_ZNKS")
        .is_some_and(|rest| has_prefix(rest, MESSAGE_CLASSES));
    is_constant_member
        || has_prefix(name, CONTAINER_PREFIXES)
        || model(name).is_some()
        || streams::is_standard_output(name)
        || matches!(name, "stdout" | "stderr" | "_impure_ptr" | COUNT_OF_CORES)
}

/// Whether the user's example may use this external symbol. The example is not analysed, so it needs no model.
pub(crate) fn is_self_contained(name: &str) -> bool {
    let mut system = SYSTEM_WORDS.split(' ');
    name.starts_with("llvm.")
        || is_harmless(name)
        || is_listed(name, SELF_CONTAINED)
        || is_standard(name) && !system.any(|word| name.contains(word))
}

/// Whether it is `longjmp` or the like. These have no model, since only the solver knows what to make of them.
pub(crate) fn is_jump(name: &str) -> bool {
    is_listed(name, JUMPS)
}

/// Whether one call of this function may return more than once.
pub(crate) fn returns_twice(name: &str) -> bool {
    matches!(name, "llvm.eh.sjlj.setjmp") || is_listed(name.trim_start_matches('_'), RETURN_TWICE)
}

pub(crate) fn is_trigonometric(name: &str) -> bool {
    let name = name.trim_start_matches("llvm.");
    name.starts_with("sin") || name.starts_with("cos") || name.starts_with("cexp")
}

/// Whether it only gives a number for numbers, and touches no memory.
pub(crate) fn is_mathematical(name: &str) -> bool {
    let reads_memory = name.starts_with("str") || name.starts_with("mem");
    !reads_memory
        && matches!(
            model(name),
            Some(Model::Pure | Model::Linear | Model::Scale | Model::Product(_))
        )
}

pub(crate) fn is_printing(name: &str) -> bool {
    matches!(model(name), Some(Model::Print(_)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_externals_have_a_model() {
        let cases = [
            ("sinf", Some(Model::Pure)),
            ("modf", Some(Model::Outputs)),
            ("llvm.fmuladd.f32", Some(Model::Product(1))),
            ("llvm.memcpy.p0.p0.i64", Some(Model::Copy)),
            ("llvm.x86.sse3.hadd.ps", Some(Model::Sum)),
            ("fputs", Some(Model::Print(Some(1)))),
            ("_ZSt20__throw_length_errorPKc", Some(Model::Exit)),
            ("_ZNSt13runtime_errorC1EPKc", Some(Model::Message)),
            ("llvm.x86.sse.movmsk.ps", Some(Model::Pure)),
            ("llvm.x86.sse.sfence", Some(Model::Nothing)),
            ("llvm.x86.sse.ldmxcsr", None),
            (
                "_ZnamSt11align_val_tRKSt9nothrow_t",
                Some(Model::AllocateAligned),
            ),
            ("_ZdlPvmSt11align_val_t", Some(Model::Free)),
            ("_ZnwmP5Arena", None),
            ("_ZSt21__glibcxx_assert_failPKciS0_S0_", Some(Model::Exit)),
            ("_ZNSt3__122__libcpp_verbose_abortEPKcz", Some(Model::Exit)),
            ("freef", None),
            ("fopen", None),
        ];
        for (name, wanted) in cases {
            assert_eq!(model(name), wanted, "{name}");
        }
    }

    #[test]
    fn what_strings_and_standard_exceptions_need_may_be_run() {
        let cases = [
            ("__cxa_call_unexpected", true),
            ("_ZNSt9bad_allocD1Ev", true),
            ("_ZNKSt9bad_alloc4whatEv", true),
            (
                "_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE4sizeEv",
                true,
            ),
            ("_ZNKSt12__basic_fileIcE7is_openEv", false),
            (COUNT_OF_CORES, true),
            ("_ZNSt6thread4joinEv", false),
        ];
        for (name, wanted) in cases {
            assert_eq!(is_harmless(name), wanted, "{name}");
        }
    }

    #[test]
    fn a_fused_product_is_as_wide_as_its_name_says() {
        let names = ["fmaf", "fma", "fmal", "llvm.fmuladd.v2f64"];
        assert_eq!(names.map(product_bits), [32, 64, 80, 64]);
    }
}
