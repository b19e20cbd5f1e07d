//! Converts libclang's types to the plain data of `ir::Type`.

use super::copying;
use super::cursor::{self, children, place_of, text};
use crate::ir::{BASE, Element, Integer, Pointee, Record, Scalar, Slot, Type};
use clang_sys::*;
use std::cell::Cell;

/// Only this much of an array is looked at for numbers that could be samples.
const MOST_ARRAY_BYTES: usize = 1 << 21;
/// No target returns a struct of this size in registers.
const LEAST_RETURNED_BYTES: usize = 24;

thread_local! {
    /// The bytes of a pointer in the unit that is being read. libclang cannot tell them from a type.
    pub(super) static POINTER_BYTES: Cell<usize> = const { Cell::new(8) };
}

/// The type that a cursor declares or has.
pub(super) fn of(cursor: CXCursor) -> CXType {
    ask!(clang_getCursorType(cursor))
}

/// Where a struct or an enum is defined, or else declared. Newer libclangs give its first declaration unless they are asked.
pub(super) fn definition(of: CXType) -> CXCursor {
    let declaration = ask!(clang_getTypeDeclaration(of));
    let definition = ask!(clang_getCursorDefinition(declaration));
    if ask!(clang_Cursor_isNull(definition)) == 0 {
        definition
    } else {
        declaration
    }
}

/// The type without its typedefs.
pub(super) fn canonical(of: CXType) -> CXType {
    ask!(clang_getCanonicalType(of))
}

pub(super) fn spelling(of: CXType) -> String {
    text(ask!(clang_getTypeSpelling(of)))
}

/// The size in bytes, or zero for a type that has none.
pub(super) fn size(of: CXType) -> usize {
    match of.kind {
        CXType_Void | CXType_FunctionProto | CXType_FunctionNoProto => 0,
        _ => ask!(clang_Type_getSizeOf(of)).max(0) as usize,
    }
}

pub(super) fn slot(name: String, of: CXType) -> Slot {
    Slot {
        name,
        spelling: spelling(of),
        kind: convert(of),
    }
}

/// The type as a parameter has it: a reference or an array is a pointer.
pub(super) fn convert(of: CXType) -> Type {
    let of = canonical(of);
    if let Some(c_name) = integer_name(of) {
        return Type::Integer(Integer {
            c_name,
            bytes: size(of),
            signed: c_name != "_Bool" && !c_name.starts_with("unsigned"),
            named: Vec::new(),
            counts: None,
        });
    }

    match of.kind {
        CXType_Void => Type::Void,
        CXType_Float => Type::Float(Scalar::F32),
        CXType_Double => Type::Float(Scalar::F64),
        CXType_Enum => convert_enum(of),
        CXType_Pointer | CXType_LValueReference => {
            Type::Pointer(pointee(ask!(clang_getPointeeType(of))))
        }
        CXType_ConstantArray | CXType_IncompleteArray | CXType_VariableArray => {
            Type::Pointer(array_element(of))
        }
        CXType_Record if copying::is_plain(of) => {
            let record = record(of);
            if is_passable(&record) {
                Type::Struct(record.into())
            } else {
                Type::Other(size(of))
            }
        }
        _ => Type::Other(size(of)),
    }
}

/// A stand-in for a class of C++ that a function returns through a hidden pointer. C returns a large struct in the same
/// way on every target, so the stand-in is made large. Whether the class does travel so, only the IR tells.
pub(super) fn returned_class(class: CXType) -> Option<Type> {
    if class.kind != CXType_Record || ask!(clang_isPODType(class)) != 0 {
        return None;
    }
    let mut stand_in = record(class);

    // libclang does not show the members of a smart pointer, but the first is the pointer to its template's argument.
    let target = canonical(ask!(clang_Type_getTemplateArgumentAsType(class, 0)));
    let shows_pointer = stand_in
        .members
        .iter()
        .any(|it| it.1.kind.pointee().is_some());
    if target.kind == CXType_Record && !shows_pointer && stand_in.bytes >= POINTER_BYTES.get() {
        let pointer = Type::Pointer(pointee(target));
        stand_in.members = vec![(0, hidden("pointer", "pointer", pointer))];
    }

    // An adapter can make a vector only if its elements lie in a block from plain `operator new`.
    if stand_in.is_vector() && !has_standard_allocator(class) {
        stand_in.members.clear();
    }

    stand_in.bytes = stand_in.bytes.max(LEAST_RETURNED_BYTES);
    Some(Type::Struct(stand_in.into()))
}

/// A `std::vector` of floats as a parameter that is passed by value. To the linker it is a pointer to the copy.
pub(super) fn copied_vector(class: CXType) -> Option<Type> {
    let class = canonical(class);
    is_vector_of_floats(class).then(|| {
        Type::Pointer(Pointee {
            is_copy: true,
            ..pointee(class)
        })
    })
}

/// Whether it is a `std::vector` of floats, or of structs of them, in a block from plain `operator new`.
fn is_vector_of_floats(class: CXType) -> bool {
    if class.kind != CXType_Record {
        return false;
    }
    let Some(pointers) = vector_members(class, 0) else {
        return false;
    };
    let element = pointers[0].1.kind.pointee();
    element.is_some_and(|it| it.floats().is_some()) && has_standard_allocator(class)
}

/// How an adapter spells a built-in integer type.
fn integer_name(of: CXType) -> Option<&'static str> {
    Some(match of.kind {
        CXType_Bool => "_Bool",
        CXType_Char_S | CXType_SChar => "signed char",
        CXType_Char_U | CXType_UChar => "unsigned char",
        CXType_Short => "short",
        CXType_UShort => "unsigned short",
        CXType_Int => "int",
        CXType_UInt => "unsigned",
        // A frozen adapter may be compiled where `long` is shorter than a `size_t`.
        CXType_Long | CXType_LongLong if size(of) == 8 => "long long",
        CXType_ULong | CXType_ULongLong if size(of) == 8 => "unsigned long long",
        CXType_Long => "long",
        CXType_ULong => "unsigned long",
        _ => return None,
    })
}

fn convert_enum(of: CXType) -> Type {
    let declaration = definition(of);
    let mut converted = convert(ask!(clang_getEnumDeclIntegerType(declaration)));
    if let Type::Integer(integer) = &mut converted {
        for child in children(declaration) {
            if child.kind == CXCursor_EnumConstantDecl {
                let value = ask!(clang_getEnumConstantDeclValue(child));
                integer.named.push((value, cursor::spelling(child)));
            }
        }
    }
    converted
}

pub(super) fn record(of: CXType) -> Record {
    Record {
        name: record_name(of),
        file: place_of(definition(of)).file,
        bytes: size(of),
        align: ask!(clang_Type_getAlignOf(of)).max(1) as usize,
        members: members(of, 0),
        private_vectors: private_vectors(of),
    }
}

fn private_vectors(class: CXType) -> Vec<usize> {
    let mut offsets = Vec::new();
    for field in fields(class) {
        let is_private = ask!(clang_getCXXAccessSpecifier(field.cursor)) == CX_CXXPrivate;
        if is_private && is_vector_of_floats(canonical(field.of)) {
            offsets.push(field.offset);
        }
    }
    if !offsets.is_empty() && has_friends(class) {
        offsets.clear();
    }
    offsets
}

/// What a class declares. libclang shows the declarations of an instance only in its template.
pub(super) fn declarations_of(class: CXType) -> Vec<CXCursor> {
    let declaration = definition(class);
    let template = ask!(clang_getSpecializedCursorTemplate(declaration));
    let mut declarations = children(declaration);
    if ask!(clang_Cursor_isNull(template)) == 0 {
        declarations.extend(children(ask!(clang_getCursorDefinition(template))));
    }
    declarations
}

fn has_friends(class: CXType) -> bool {
    let declarations = declarations_of(class);
    declarations.iter().any(|it| it.kind == CXCursor_FriendDecl)
}

/// Whether the elements of a `std::vector` lie in a block from plain `operator new`.
fn has_standard_allocator(vector: CXType) -> bool {
    let allocator = canonical(ask!(clang_Type_getTemplateArgumentAsType(vector, 1)));
    spelling(allocator)
        .replace("__1::", "")
        .starts_with("std::allocator<")
}

/// The tag, or for a struct without one, its typedef.
pub(super) fn record_name(record: CXType) -> String {
    let declaration = ask!(clang_getTypeDeclaration(record));
    let name = spelling(of(declaration));
    name.trim_start_matches("struct ").to_owned()
}

/// Whether the stand-in that `ir::definitions` writes for this struct is passed by value just as it is.
fn is_passable(record: &Record) -> bool {
    // The analysis knows only how 64-bit targets pass a struct.
    if POINTER_BYTES.get() != 8 {
        return false;
    }
    // A struct of floats alone may travel in floating-point registers.
    if !record.members.iter().any(|(_, slot)| is_word(&slot.kind)) {
        return false;
    }
    // Above two words it is passed in memory, and only its size matters.
    if record.bytes > 16 {
        return true;
    }

    // The stand-in lists the same members, so each must lie at its natural offset.
    let mut end = 0_usize;
    for (offset, slot) in &record.members {
        let is_plain = is_word(&slot.kind) || slot.kind.is_number();
        if !is_plain || end.next_multiple_of(slot.kind.bytes()) != *offset {
            return false;
        }
        end = offset + slot.kind.bytes();
    }
    true
}

fn is_word(kind: &Type) -> bool {
    matches!(kind, Type::Integer(_) | Type::Pointer(_))
}

fn array_element(array: CXType) -> Pointee {
    pointee(ask!(clang_getArrayElementType(array)))
}

/// Describes a type as what a pointer points to.
pub(super) fn pointee(of: CXType) -> Pointee {
    let of = canonical(of);
    if matches!(of.kind, CXType_VariableArray | CXType_IncompleteArray) {
        return array_element(of);
    }

    let mut described = Pointee {
        width: POINTER_BYTES.get(),
        bytes: size(of),
        constant: ask!(clang_isConstQualifiedType(of)) != 0,
        element: element(of),
        void: of.kind == CXType_Void,
        integer: matches!(of.kind, CXType_Bool..=CXType_LongLong),
        ..Pointee::default()
    };
    if described.bytes > 0 {
        described.align = ask!(clang_Type_getAlignOf(of)).max(0) as usize;
    }
    if (described.integer || of.kind == CXType_Enum)
        && let Type::Integer(integer) = convert(of)
    {
        described.number = Some(integer.into());
    }
    match of.kind {
        CXType_Record => described.record = Some(record_name(of)),
        CXType_Pointer => described.inner = Some(pointee(ask!(clang_getPointeeType(of))).into()),
        _ => {}
    }
    described
}

/// The type as an element of an array of samples, if its numbers are of one type and evenly placed.
fn element(of: CXType) -> Option<Element> {
    let mut numbers = Vec::new();
    add_numbers(of, 0, &mut numbers)?;
    // Beside floats, integers are not samples.
    if numbers.iter().any(|(_, scalar)| scalar.is_float()) {
        numbers.retain(|(_, scalar)| scalar.is_float());
    }

    let (_, scalar) = *numbers.first()?;
    let width = scalar.bytes();
    if !size(of).is_multiple_of(width) {
        return None;
    }
    let mut members = Vec::new();
    for (offset, other) in numbers {
        if other != scalar || !offset.is_multiple_of(width) {
            return None;
        }
        members.push(offset / width);
    }

    Some(Element {
        scalar,
        length: size(of) / width,
        members,
    })
}

/// Lists the members that could be samples, by byte offset. Fails on a pointer or a long double.
fn add_numbers(of: CXType, offset: usize, found: &mut Vec<(usize, Scalar)>) -> Option<()> {
    let of = canonical(of);
    let scalar = match of.kind {
        CXType_Float => Scalar::F32,
        CXType_Double => Scalar::F64,
        CXType_Short => Scalar::I16,
        CXType_Int | CXType_Long if size(of) == 4 => Scalar::I32,
        CXType_Complex | CXType_ConstantArray | CXType_Vector => {
            let element = ask!(clang_getElementType(of));
            let width = size(element).max(1);
            for index in 0..size(of).min(MOST_ARRAY_BYTES) / width {
                add_numbers(element, offset + index * width, found)?;
            }
            return Some(());
        }
        CXType_Record if inherited_bytes(of) == 0 => {
            for field in fields(of) {
                add_numbers(field.of, offset + field.offset, found)?;
            }
            return Some(());
        }
        CXType_Enum | CXType_Bool..=CXType_LongLong => return Some(()),
        _ => return None,
    };

    // The members of a union lie on top of each other. The first counts, and a float after an integer.
    let is_new = match found.last() {
        Some((last, known)) => *last < offset || (scalar.is_float() && !known.is_float()),
        None => true,
    };
    if is_new {
        found.push((offset, scalar));
    }
    Some(())
}

/// The bytes before a class's first member, which hold its bases or its table of virtual functions.
fn inherited_bytes(class: CXType) -> usize {
    match fields(class).first() {
        Some(first) => first.offset,
        // An empty class takes one byte.
        None if size(class) > 1 => size(class),
        None => 0,
    }
}

/// The three pointers of a `std::vector` that lies at `offset`. libclang does not show the bases that hold them.
fn vector_members(class: CXType, offset: usize) -> Option<Vec<(usize, Slot)>> {
    let name = record_name(class).replace("__1::", "");
    let element = ask!(clang_Type_getTemplateArgumentAsType(class, 0));
    if !name.starts_with("std::vector<") || size(class) != 24 || element.kind == CXType_Bool {
        return None;
    }

    let data = pointee(element);
    let end = Pointee {
        width: data.width,
        bytes: data.bytes,
        is_end: true,
        ..Pointee::default()
    };
    Some(vec![
        (offset, hidden("data", "pointer", Type::Pointer(data))),
        (offset + 8, hidden("size", "pointer", Type::Pointer(end))),
        (offset + 16, hidden("capacity", "pointer", Type::Other(8))),
    ])
}

/// A member that the source does not declare.
fn hidden(name: &str, spelling: &str, kind: Type) -> Slot {
    Slot {
        name: name.into(),
        spelling: spelling.into(),
        kind,
    }
}

/// The members of a struct that lies at `offset`, with those of inner structs in their place.
fn members(record: CXType, offset: usize) -> Vec<(usize, Slot)> {
    if let Some(pointers) = vector_members(record, offset) {
        return pointers;
    }

    let mut all = Vec::new();
    let inherited = inherited_bytes(record);
    if inherited > 0 {
        all.push((offset, hidden("base", BASE, Type::Other(inherited))));
    }

    for field in fields(record) {
        let at = offset + field.offset;
        let of = canonical(field.of);
        if of.kind != CXType_Record {
            all.push((at, field.slot()));
        } else if let Some(mut pointers) = vector_members(of, at) {
            // A hint knows a vector's elements by the vector's name.
            pointers[0].1.name = cursor::spelling(field.cursor);
            all.extend(pointers);
        } else {
            all.extend(members(of, at));
        }
    }
    all
}

/// A member as a struct declares it.
pub(super) struct Field {
    cursor: CXCursor,
    /// In bytes.
    pub offset: usize,
    pub of: CXType,
}

impl Field {
    fn slot(&self) -> Slot {
        let of = canonical(self.of);
        let kind = match of.kind {
            CXType_ConstantArray | CXType_IncompleteArray => {
                Type::Array(array_element(of), size(of))
            }
            _ if ask!(clang_Cursor_isBitField(self.cursor)) != 0 => Type::Other(size(self.of)),
            _ => convert(self.of),
        };
        Slot {
            name: cursor::spelling(self.cursor),
            spelling: spelling(self.of),
            kind,
        }
    }
}

pub(super) fn fields(record: CXType) -> Vec<Field> {
    extern "C" fn push(cursor: CXCursor, list: CXClientData) -> CXVisitorResult {
        // SAFETY: `list` is the vector below, which nothing else touches during the visit.
        unsafe { (*list.cast::<Vec<CXCursor>>()).push(cursor) };
        CXVisit_Continue
    }

    let mut list: Vec<CXCursor> = Vec::new();
    let record = canonical(record);
    ask!(clang_Type_visitFields(record, push, (&raw mut list).cast()));

    let mut fields = Vec::new();
    for cursor in list {
        let bits = ask!(clang_Cursor_getOffsetOfField(cursor)).max(0) as usize;
        fields.push(Field {
            cursor,
            offset: bits / 8,
            of: of(cursor),
        });
    }
    fields
}
