//! Turns Rust's view of C types and functions into static assertions, and has the C compiler judge them.

use std::ffi::c_void;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicPtr, AtomicUsize};

/// A Rust type that has a counterpart in C.
pub trait CType {
    /// The counterpart, as a specifier that a declarator may follow.
    fn in_c() -> String;

    /// The counterpart behind a pointer.
    fn as_pointee() -> String {
        Self::in_c()
    }
}

/// Behind a pointer a byte stands for `char`, since `c_char` is `u8` on some targets.
impl CType for u8 {
    fn in_c() -> String {
        "unsigned char".into()
    }

    fn as_pointee() -> String {
        "char".into()
    }
}

/// Names the counterparts of types: `c_types!(f32 => "float")`.
macro_rules! c_types {
    ($($rust:ty => $c:literal),* $(,)?) => {
        $(impl $crate::check::CType for $rust {
            fn in_c() -> String {
                $c.into()
            }
        })*
    };
}
pub(crate) use c_types;

c_types! {
    () => "void",
    c_void => "void",
    i8 => "char",
    i32 => "int",
    u32 => "unsigned",
    usize => "size_t",
    f32 => "float",
    // The headers declare these without `_Atomic`, so that C++ can include them.
    AtomicUsize => "size_t",
}

/// Gives generic types a counterpart, by a format in which `{}` stands for that of `T`.
macro_rules! pointers {
    ($($rust:ty => $c:literal),* $(,)?) => {
        $(impl<T: CType> CType for $rust {
            fn in_c() -> String {
                format!($c, T::as_pointee())
            }
        })*
    };
}

pointers! {
    *const T => "__typeof__({} const *)",
    &T => "__typeof__({} const *)",
    *mut T => "__typeof__({} *)",
    &mut T => "__typeof__({} *)",
    AtomicPtr<T> => "__typeof__({} *)",
}

impl<T: CType, const LENGTH: usize> CType for [T; LENGTH] {
    fn in_c() -> String {
        format!("__typeof__({}[{LENGTH}])", T::in_c())
    }
}

macro_rules! function_pointers {
    ($(($($parameter:ident),*))*) => {
        $(impl<R: CType, $($parameter: CType),*> CType for unsafe extern "C" fn($($parameter),*) -> R {
            fn in_c() -> String {
                let parameters: &[String] = &[$($parameter::in_c()),*];
                let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
                format!("__typeof__({} (*)({parameters}))", R::in_c())
            }
        })*
    };
}

function_pointers!(()(A)(A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E)(
    A, B, C, D, E, F
)(A, B, C, D, E, F, G));

/// Asserts the size and alignment of a struct, and the offset, size and type of each field.
macro_rules! assert_struct {
    ($check:ident, $rust:path { $($field:ident),* $(,)? }) => {{
        // This pattern does not compile if a field is left out.
        let _ = |$rust { $($field: _),* }: $rust| ();
        $check.layout::<$rust>();
        $($check.field(stringify!($field), std::mem::offset_of!($rust, $field), |value: &$rust| &value.$field);)*
    }};
}
pub(crate) use assert_struct;

/// Asserts the type of a function. Each `_` stands for a parameter: `assert_function!(check, "c_name", rust_name(_, _))`.
macro_rules! assert_function {
    ($check:ident, $c:literal, $($rust:ident)::+($($parameter:tt)*)) => {
        $check.expression(concat!("&", $c), || $($rust)::+ as unsafe extern "C" fn($($parameter)*) -> _)
    };
}
pub(crate) use assert_function;

/// A C file of static assertions.
pub struct Check {
    text: String,
}

impl Check {
    pub fn including(headers: &[&str]) -> Check {
        let mut text = String::from("#include <stddef.h>\n");
        for header in headers {
            text += &format!("#include \"{header}\"\n");
        }
        Check { text }
    }

    fn assert(&mut self, condition: String) {
        self.text += &format!("_Static_assert({condition}, {condition:?});\n");
    }

    pub fn value(&mut self, expression: &str, value: impl std::fmt::Display) {
        self.assert(format!("{expression} == {value}"));
    }

    pub fn layout<T: CType>(&mut self) {
        self.value(&format!("sizeof({})", T::in_c()), size_of::<T>());
        self.value(&format!("_Alignof({})", T::in_c()), align_of::<T>());
    }

    /// The accessor only tells the compiler the field's type.
    pub fn field<T: CType, F: CType>(
        &mut self,
        name: &str,
        offset: usize,
        _accessor: fn(&T) -> &F,
    ) {
        let member = format!("(({} *)0)->{name}", T::in_c());
        self.value(&format!("offsetof({}, {name})", T::in_c()), offset);
        self.value(&format!("sizeof {member}"), size_of::<F>());
        self.same_type::<F>(&member);
    }

    /// Asserts that a C expression has the type that `_rust` returns. That is never called, so nothing need be linked.
    pub fn expression<T: CType>(&mut self, expression: &str, _rust: impl FnOnce() -> T) {
        self.same_type::<T>(expression);
    }

    fn same_type<T: CType>(&mut self, expression: &str) {
        self.assert(format!(
            "__builtin_types_compatible_p(__typeof__({expression}), {})",
            T::in_c()
        ));
    }

    /// Returns what the compiler says if an assertion fails.
    pub fn compile(&self, name: &str, includes: &[&Path]) -> Result<(), String> {
        let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("abi-{name}.c"));
        std::fs::write(&file, &self.text).unwrap();

        let mut compiler = Command::new("cc");
        for folder in includes {
            compiler.arg("-I").arg(folder);
        }
        let output = compiler
            .args(["-std=gnu11", "-fsyntax-only"])
            .arg(file)
            .output()
            .unwrap();
        if output.status.success() {
            Ok(())
        } else {
            Err(String::from_utf8_lossy(&output.stderr).into())
        }
    }
}
