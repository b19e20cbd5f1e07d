//! How a constructor could hand over what a port of its client needs.

use super::{Client, Constructors};
use crate::analysis::candidates::ports::{is_address, record_of};
use crate::ir::{FunctionId, Pointee, Scalar, Signature, Type};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Offer {
    /// It returns it: `plan *make(int n)`.
    Result,
    /// It returns a class that points to it from this offset: `std::unique_ptr<plan> make(int n)`.
    InResult(usize),
    /// It stores it through this parameter: `void make(plan **out, int n)`.
    Out(usize),
    /// It fills what this parameter points to: `void init(plan *p, int n)`.
    Fill(usize),
}

/// A port of the client, and the offer that is taken for it.
#[derive(Clone, Copy)]
pub(super) struct Supply {
    pub port: usize,
    pub offer: Offer,
}

/// The type of a port.
struct Wanted<'a> {
    kind: &'a Type,
    /// The struct that it is or points to, also through a cast.
    record: Option<&'a str>,
    /// Whether it is a pointer that callers hold in an integer.
    is_address: bool,
}

impl Wanted<'_> {
    fn is_handle(&self) -> bool {
        matches!(self.kind, Type::Integer(_))
    }

    /// Whether an integer of this size can hold what is wanted.
    fn fits_integer(&self, bytes: usize) -> bool {
        (self.is_handle() || self.is_address) && bytes == self.kind.bytes()
    }

    /// Whether a constructor's pointer to `given` can point to what is wanted.
    fn fits(&self, given: &Pointee) -> bool {
        let given_record = given.record.as_deref();
        let Some(wanted) = self.kind.pointee() else {
            return given_record.is_some() && given_record == self.record;
        };

        let record = self.record.or(wanted.record.as_deref());
        (given.void && wanted.void)
            || (given_record.is_some() && given_record == record)
            || (given.integer && wanted.integer && given.bytes == wanted.bytes)
            || (table_scalar(given).is_some() && table_scalar(given) == table_scalar(wanted))
    }

    /// The offers that the types of a signature allow.
    fn offers_of(&self, signature: &Signature) -> Vec<Offer> {
        let mut offers = Vec::new();
        let returns_it = match &signature.result.kind {
            // A `bool` or an enum is a status.
            Type::Integer(result) => {
                let fits = self.is_handle() || self.fits_integer(result.bytes);
                fits && !result.is_bool() && result.named.is_empty()
            }
            Type::Pointer(given) => self.fits(given),
            Type::Struct(given) => Some(given.name.as_str()) == self.record,
            _ => false,
        };
        if returns_it {
            offers.push(Offer::Result);
        } else if signature.cpp.is_some() {
            offers.extend(self.offer_in(&signature.result.kind));
        }

        for (index, slot) in signature.parameters.iter().enumerate() {
            if let Some(given) = slot.kind.pointee()
                && !given.constant
            {
                offers.extend(self.offer_through(index, given));
            }
        }
        offers
    }

    fn offer_in(&self, result: &Type) -> Option<Offer> {
        let (Type::Struct(holder), Type::Pointer(wanted)) = (result, self.kind) else {
            return None;
        };
        // Any vector of complex numbers would pass for a table.
        if table_scalar(wanted).is_some() {
            return None;
        }

        for (offset, member) in &holder.members {
            let given = member.kind.pointee().and_then(|it| it.record.as_deref());
            if given.is_some() && given == self.record {
                return Some(Offer::InResult(*offset));
            }
        }
        None
    }

    fn offer_through(&self, parameter: usize, given: &Pointee) -> Option<Offer> {
        if given.integer && self.fits_integer(given.bytes) {
            return Some(Offer::Out(parameter));
        }
        if self.is_handle() {
            return None;
        }
        match &given.inner {
            Some(inner) if self.fits(inner) => Some(Offer::Out(parameter)),
            _ if self.fits(given) => Some(Offer::Fill(parameter)),
            _ => None,
        }
    }
}

/// The scalar of a real or complex table. Both kinds may be the same memory. A struct of `int`s is no table.
fn table_scalar(pointee: &Pointee) -> Option<Scalar> {
    let element = pointee.element.as_ref()?;
    let is_dense = element.length <= 2 && element.members.len() == element.length;
    let is_number = element.scalar != Scalar::I32 || pointee.record.is_none();
    (is_dense && is_number).then_some(element.scalar)
}

impl Constructors<'_, '_> {
    fn wanted<'a>(&'a self, client: Client<'a>, port: usize) -> Wanted<'a> {
        let record = record_of(self.sources, client.id, client.ports, port);
        Wanted {
            kind: &client.ports[port].slot.kind,
            record: record.map(|record| record.name.as_str()),
            is_address: is_address(self.sources, client.id, client.ports, port),
        }
    }

    /// The usable functions whose types allow an offer for a port.
    pub(super) fn with_fitting_types(&self, client: Client, port: usize) -> Vec<FunctionId> {
        let wanted = self.wanted(client, port);
        let fits = |id: &FunctionId| !wanted.offers_of(self.sources.signatures[id]).is_empty();
        self.usable(client).filter(fits).collect()
    }

    /// The offers for a port that both the constructor's types and its effects bear out.
    pub(super) fn offers(
        &self,
        constructor: FunctionId,
        client: Client,
        port: usize,
    ) -> Vec<Offer> {
        let signature = self.sources.signatures[&constructor];
        let wanted = self.wanted(client, port);

        // The analysis is costly, so the types come first. A handle leads to globals that the client reads.
        let mut offers = wanted.offers_of(signature);
        if wanted.is_address
            && signature.result.kind.is_number()
            && !self.sources.uses.may_return_address(constructor)
        {
            offers.retain(|offer| *offer != Offer::Result);
        }
        if offers.is_empty() {
            return offers;
        }
        let mut reads = client.reads.iter();
        if wanted.is_handle() && !reads.any(|global| self.may_set(constructor, *global)) {
            return Vec::new();
        }
        let Some(effects) = self.effects(constructor) else {
            return Vec::new();
        };

        offers.retain(|offer| match *offer {
            Offer::Result => !wanted.is_handle() || !effects.writes.is_disjoint(client.reads),
            Offer::InResult(_) => true,
            Offer::Out(index) => effects.inputs[index].written,
            // What frees is a destructor, though a constructor of C++ also frees its members when it throws.
            Offer::Fill(index) => {
                let access = effects.inputs[index];
                access.filled && (!access.freed || signature.is_constructor())
            }
        });
        offers
    }
}
