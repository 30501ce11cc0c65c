//! Puts a difference into words: both results, then the inputs that gave them.

use super::lockstep::{Lockstep, Mismatch, Place};
use super::setup::Trial;
use super::subject::Subject;
use crate::diagnostic::Span;
use crate::ir::{Name, Param, Type, sign_extend};
use crate::ops::domain::float::to_f64;
use crate::ops::{Cell, Quirk, Word, format_of};
use crate::verify::interpret::*;

/// The most lanes or lines in one list.
pub const MOST_ITEMS: usize = 16;

pub fn param_name(param: &Param, index: usize) -> String {
    param.name.map_or(format!("%{index}"), |name| format!("%{name}"))
}

/// `side` is 0 for the original.
pub fn fault(subject: &Subject, side: usize, fault: &Fault, world: &World) -> String {
    let cause = match fault.cause {
        Cause::Misaligned { pointer, align } => {
            format!(
                "needs {}, which is at {:#x}, to be aligned to {align} bytes",
                location(world, pointer, None),
                pointer.address
            )
        }
        _ => fault.cause.to_string(),
    };
    format!("{} {cause}", position(subject, side, fault.span))
}

/// `lockstep` has run the trial while watching the mismatch's address.
pub fn difference(subject: &Subject, trial: &Trial, lockstep: &Lockstep, mismatch: &Mismatch) -> String {
    let world = &lockstep.world;
    let at = |address, ty| location(world, Pointer { object: 0, address }, ty);
    let store = |side: usize| position(subject, side, lockstep.machines[side].footprint.store);
    let what = match mismatch {
        Mismatch::Fault(fault) => self::fault(subject, 1, fault, world),
        Mismatch::Event(events) => {
            let [before, after] = [0, 1]
                .map(|side| format!("{} reaches {}", position(subject, side, events[side].1), event(events[side].0)));
            format!("{before}, but {after}")
        }
        Mismatch::StrayStore(address) => {
            format!("{} stores to {}, which the original leaves alone", store(1), at(*address, None))
        }
        &Mismatch::StrayLoad { object, address, span } => {
            let place = location(world, Pointer { object, address }, None);
            format!("{} loads {place}, outside what the original accesses", position(subject, 1, span))
        }
        Mismatch::Value { place, ty, lanes } => {
            let place = place_name(world, place, *ty);
            let allowed = match lanes[0].slack {
                Slack::Within(low, high) => format!(", and may give {} to {}", number(*ty, low), number(*ty, high)),
                _ => String::new(),
            };
            let [before, after] = lanes.map(|lane| cell(*ty, lane.cell));
            format!("{place}\n  {} gives {before}{allowed}\n  {} gives {after}", store(0), store(1))
        }
    };
    let mut lines = vec![format!("@{}: {what}", subject.functions[0].name)];
    lines.extend(lockstep.machines[0].footprint.inputs.iter().map(|Loaded { pointer, ty, lanes }| {
        format!("after loading {} = {}", location(world, *pointer, Some(ty.lane_type())), cells(*ty, lanes))
    }));
    lines.extend(arguments(subject, lockstep));
    let globals = world.objects.iter().filter(|object| object.name.starts_with('@') && !object.bounds.is_empty());
    lines.extend(globals.take(MOST_ITEMS).map(|object| format!("with {} at {:#x}", object.name, object.address)));
    let arithmetic = subject.programs[1].device.arithmetic;
    let holds = |&quirk: &Quirk| arithmetic.assuming(trial.quirks).has(quirk) == Word::TRUE;
    lines.extend(arithmetic.unconfirmed.iter().filter(holds).map(|quirk| format!("if {}", quirk.describe())));
    let (family, Trial { rounding, saturation, .. }) = (trial.family.name(), trial);
    let modes = if subject.is_device {
        format!(", crRnd = {rounding} and crSat = {saturation} on entry")
    } else {
        String::new()
    };
    lines.push(format!("on {family} data{modes}, after {} events", lockstep.events));
    lines.join("\n  ")
}

/// One line on a mismatch, for a reader who has only the original.
pub fn brief(subject: &Subject, lockstep: &Lockstep, mismatch: &Mismatch) -> String {
    let world = &lockstep.world;
    let at = |object, address| location(world, Pointer { object, address }, None);
    let what = match mismatch {
        Mismatch::Fault(fault) => format!("the output {}", fault.cause),
        Mismatch::Event([before, after]) => format!("the output reaches {}, not {}", event(after.0), event(before.0)),
        &Mismatch::StrayStore(address) => format!("the output stores to {}, and the input does not", at(0, address)),
        &Mismatch::StrayLoad { object, address, .. } => {
            format!("the output loads {}, outside what the input accesses", at(object, address))
        }
        Mismatch::Value { place, ty, lanes } => {
            let [before, after] = lanes.map(|lane| cell(*ty, lane.cell));
            format!("{} is {after}, not {before}", place_name(world, place, *ty))
        }
    };
    [what].into_iter().chain(arguments(subject, lockstep)).collect::<Vec<_>>().join(", ")
}

fn place_name(world: &World, place: &Place, ty: Type) -> String {
    match *place {
        Place::Memory(address) => location(world, Pointer { object: 0, address }, Some(ty)),
        Place::Operand(None, lane) => format!("lane {lane} of the result"),
        Place::Operand(name, lane) => format!("lane {lane} of the operands of {}", event(name)),
        Place::Control(name, register) => format!("control register {register} at {}", event(name)),
        Place::Slot(offset) => format!("byte {offset} of a stack slot that a call can see"),
    }
}

fn arguments(subject: &Subject, lockstep: &Lockstep) -> Vec<String> {
    let mut lanes = lockstep.arguments.iter().map(|lane| lane.cell);
    let mut shown = Vec::new();
    for (index, param) in subject.functions[0].params.iter().enumerate() {
        let members = members(&subject.modules[0].layout, param.ty).unwrap_or_default();
        let values = members
            .iter()
            .map(|&(_, ty)| cells(ty, &lanes.by_ref().take(ty.lane_count() as usize).collect::<Vec<_>>()));
        shown.push(format!("with {} = {}", param_name(param, index), values.collect::<Vec<_>>().join(", ")));
    }
    shown
}

fn position(subject: &Subject, side: usize, span: Option<Span>) -> String {
    let source = &subject.modules[side].source;
    span.map_or(source.name.to_string(), |span| format!("{}:{}", source.name, source.line_of(span)))
}

fn event(name: Option<Name>) -> String {
    name.map_or("the return".to_owned(), |name| format!("a call of @{name}"))
}

/// As an element of an array of `ty`, or else as a byte.
fn location(world: &World, pointer: Pointer, ty: Option<Type>) -> String {
    let object = world.object(pointer.object).or_else(|| world.object(world.object_at(pointer.address)?));
    let Some(object) = object else { return "a stack slot".to_owned() };
    let offset = pointer.address as i64 - object.address as i64;
    match ty.map(|ty| i64::from(ty.lane_bits() / 8)).filter(|&size| size > 0 && offset % size == 0) {
        Some(size) => format!("{}[{}]", object.name, offset / size),
        None => format!("byte {offset} of {}", object.name),
    }
}

fn cells(ty: Type, lanes: &[Cell]) -> String {
    let mut shown: Vec<_> = lanes.iter().take(MOST_ITEMS).map(|&lane| cell(ty.lane_type(), lane)).collect();
    shown.extend((lanes.len() > MOST_ITEMS).then(|| "...".to_owned()));
    if ty.is_vector() { format!("<{}>", shown.join(", ")) } else { shown.concat() }
}

fn cell(ty: Type, cell: Cell) -> String {
    match (cell.is_poison(), cell.undef) {
        (true, _) => "poison".to_owned(),
        (_, 0) => number(ty, cell.value()),
        _ => format!("{}, in part undefined", number(ty, cell.value())),
    }
}

fn number(ty: Type, bits: u64) -> String {
    let digits = ty.lane_bits().div_ceil(4) as usize;
    match format_of(ty) {
        Some(float) if ty == Type::F64 => format!("{:?} (0x{bits:0digits$x})", to_f64(float, bits)),
        Some(float) => format!("{:?} (0x{bits:0digits$x})", to_f64(float, bits) as f32),
        None if ty == Type::I1 => (bits == 1).to_string(),
        None if ty.is_numeric() => sign_extend(bits, ty.lane_bits()).to_string(),
        None => format!("{:#x}", Pointer::unpack(bits).address),
    }
}
