//! Plans and tables that no constructor hands over, since they lie in something else: in a constant, in a larger
//! struct, or among the arguments of a call in the user's example.

use crate::ir::GlobalId;

/// The most pointers that a trail follows.
const MOST_POINTERS: usize = 4;

/// The value that a trail starts from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Start {
    /// The address of a global that has its contents when the program is loaded.
    Global(GlobalId),
    /// The address of the arguments at which the example was stopped. Each has eight bytes.
    Example,
    /// These three are the values of the `Argument`s of the same names.
    Result(usize),
    Space(usize),
    Loaded(usize),
}

/// The way from one address to another value. `p->inner->table + 1` loads at two offsets, and then adds a third.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Path {
    loads: [i64; MOST_POINTERS],
    load_count: usize,
    pub offset: i64,
}

impl Path {
    /// The offset of each load, in order.
    pub fn loads(&self) -> &[i64] {
        &self.loads[..self.load_count]
    }

    pub fn plus(mut self, offset: i64) -> Path {
        self.offset = self.offset.wrapping_add(offset);
        self
    }

    /// The value that lies where this path ends. `None` if that is too far to follow.
    pub fn load(mut self) -> Option<Path> {
        *self.loads.get_mut(self.load_count)? = self.offset;
        self.load_count += 1;
        self.offset = 0;
        Some(self)
    }

    /// The reverse of `load`: where the value lies, if it was loaded.
    pub fn holder(mut self) -> Option<Path> {
        if self.offset != 0 {
            return None;
        }
        self.load_count = self.load_count.checked_sub(1)?;
        self.offset = std::mem::take(&mut self.loads[self.load_count]);
        Some(self)
    }

    /// This path, and then that one.
    pub fn then(mut self, rest: Path) -> Option<Path> {
        for &offset in rest.loads() {
            self = self.plus(offset).load()?;
        }
        Some(self.plus(rest.offset))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Trail {
    pub start: Start,
    pub path: Path,
}

/// One of the calls that the user's example makes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ExampleCall {
    /// The number that the example knows the callee by.
    pub callee: usize,
    /// How many calls of that function come before this one.
    pub earlier: usize,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_join_and_know_where_their_value_lies() {
        let member = Path::default().plus(8);
        let table = member.load().unwrap().plus(4);
        let joined = member.then(table).unwrap();
        assert_eq!((joined.loads(), joined.offset), (&[16][..], 4));

        assert_eq!(member.load().unwrap().holder(), Some(member));
        assert_eq!((member.holder(), table.holder()), (None, None));
        assert_eq!((0..5).try_fold(member, |path, _| path.load()), None);
    }
}
