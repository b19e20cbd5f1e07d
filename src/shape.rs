//! How a Rust type is passed to C, for the attribute's check of a declaration. Not a public interface.
//!
//! The attribute knows each C type's [`Shape`], and writes `Of::<RustType>::SHAPE.fits(c_shape)` into a constant.

use core::marker::PhantomData;
use core::ptr::NonNull;

/// The kind of a type, as far as a calling convention cares.
#[derive(Clone, Copy)]
pub enum Class {
    Void,
    Signed,
    Unsigned,
    /// An enum, `char` or `bool`, whose sign is the compiler's choice.
    Integer,
    Float,
    Pointer,
    /// A struct, or a Rust type of which only the size is known.
    Other,
}

/// The class, size and alignment of a type.
///
/// For a pointer, `bytes` and `align` are those of what it points to, or zero if that is opaque.
#[derive(Clone, Copy)]
pub struct Shape {
    pub class: Class,
    pub bytes: usize,
    pub align: usize,
}

impl Shape {
    const fn of<T>(class: Class) -> Shape {
        Shape {
            class,
            bytes: size_of::<T>(),
            align: align_of::<T>(),
        }
    }

    /// Whether a Rust type of this shape may stand for the C type `c`.
    pub const fn fits(self, c: Shape) -> bool {
        match (self.class, c.class) {
            (Class::Pointer, Class::Pointer) => self.pointee_fits(c),
            (Class::Other, Class::Pointer) => self.bytes == size_of::<usize>(),
            (Class::Signed, Class::Signed | Class::Integer)
            | (Class::Unsigned, Class::Unsigned | Class::Integer)
            | (Class::Float, Class::Float)
            | (Class::Other, _) => self.bytes == c.bytes,
            _ => false,
        }
    }

    const fn pointee_fits(self, c: Shape) -> bool {
        // `*mut c_void` may stand for any pointer, and any pointer for one to an opaque type.
        if self.bytes <= 1 || c.bytes == 0 {
            return true;
        }

        // `*mut f32` may stand for an array of complex floats. An alignment above 8 is a vector's or was asked for,
        // so it says nothing about the type of the numbers.
        let one_divides_other = self.bytes % c.bytes == 0 || c.bytes % self.bytes == 0;
        one_divides_other && (self.align == c.align || self.align > 8 || c.align > 8)
    }
}

/// `Of::<T>::SHAPE` is an inherent constant for the types below, and the trait's for all others.
pub struct Of<T>(PhantomData<T>);

/// Supplies the shape of every type that has no inherent one.
pub trait AnyType {
    const SHAPE: Shape;
}

impl<T> AnyType for Of<T> {
    const SHAPE: Shape = Shape::of::<T>(Class::Other);
}

macro_rules! shapes {
    ($($class:ident: $($number:ty)*;)*) => {
        $($(impl Of<$number> { pub const SHAPE: Shape = Shape::of::<$number>(Class::$class); })*)*
    };
    ($($pointer:ty),*) => {
        $(impl<T> Of<$pointer> { pub const SHAPE: Shape = Shape::of::<T>(Class::Pointer); })*
    };
}

shapes! {
    Signed: i8 i16 i32 i64 isize;
    Unsigned: bool u8 u16 u32 u64 usize;
    Float: f32 f64;
}
shapes!(
    *const T,
    *mut T,
    &T,
    &mut T,
    NonNull<T>,
    Option<&T>,
    Option<&mut T>,
    Option<NonNull<T>>
);

#[cfg(test)]
mod tests {
    use super::*;

    const COMPLEX_FLOATS: Shape = Shape {
        class: Class::Pointer,
        bytes: 8,
        align: 4,
    };

    #[test]
    fn pointers_must_agree_on_the_scalar() {
        let shapes = [
            Of::<*mut f32>::SHAPE,
            Of::<&[[f32; 2]; 64]>::SHAPE,
            Of::<*mut core::ffi::c_void>::SHAPE,
        ];
        assert!(shapes.iter().all(|shape| shape.fits(COMPLEX_FLOATS)));
        let shapes = [
            Of::<*mut f64>::SHAPE,
            Of::<*mut [f32; 3]>::SHAPE,
            Of::<usize>::SHAPE,
        ];
        assert!(!shapes.iter().any(|shape| shape.fits(COMPLEX_FLOATS)));
    }

    #[test]
    fn integers_must_agree_on_width_and_sign() {
        let int = Shape {
            class: Class::Signed,
            bytes: 4,
            align: 0,
        };
        let fits = [
            Of::<i32>::SHAPE,
            Of::<u32>::SHAPE,
            Of::<i64>::SHAPE,
            Of::<f32>::SHAPE,
        ]
        .map(|shape| shape.fits(int));
        assert_eq!(fits, [true, false, false, false]);
    }
}
