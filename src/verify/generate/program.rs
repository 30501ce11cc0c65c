//! A generated module: its form, its buffers and its sequence of statements.

use super::branching::Branching;
use super::choices::Choices;
use super::mixed::Mixed;
use super::nest::Nest;
use super::writer::{AIE2_HEADER, Operand, Writer};
use crate::ir::Type;
use crate::ops::Generation;
use std::collections::{BTreeMap, BTreeSet};

/// The run-time trip counts of the `; call:` lines: whole vectors, a tail, and no trip.
const CALL_TRIPS: [u32; 3] = [64, 37, 0];

/// A core reads its run-time trip count from memory and masks it with this.
const CORE_TRIP_MASK: u32 = 63;

/// How many elements an access reaches: `fixed + per_trip * n`, for the run-time trip count `n`.
#[derive(Clone, Copy)]
pub struct Reach {
    pub fixed: u32,
    pub per_trip: u32,
}

struct Buffer {
    ty: Type,
    reach: Reach,
}

pub struct Program<'a> {
    pub choices: &'a mut Choices,
    pub writer: Writer,
    /// The element that most of the program computes on.
    pub element: Type,
    /// The fast-math flags of most floating-point operations, each after a space.
    pub flags: &'static str,
    /// A core works on globals, and a kernel on its parameters.
    is_core: bool,
    buffers: BTreeMap<String, Buffer>,
    scalars: BTreeSet<Type>,
    has_trip_count: bool,
}

impl Program<'_> {
    pub fn write(choices: &mut Choices) -> String {
        let usual = [Type::I32, Type::I32, Type::I16, Type::I16, Type::I8, Type::I8, Type::BF16, Type::BF16, Type::F32];
        let element =
            if choices.one_in(24) { choices.pick(&[Type::I64, Type::F16, Type::F64]) } else { choices.pick(&usual) };
        let loose = [" reassoc nsz", " contract", " nsz", " nnan ninf", " reassoc", " fast"];
        let flags = if choices.one_in(4) { choices.pick(&loose) } else { "" };
        let is_core = choices.one_in(3);
        let (buffers, scalars, writer) = (BTreeMap::new(), BTreeSet::new(), Writer::new());
        let mut program = Program { choices, writer, element, flags, is_core, buffers, scalars, has_trip_count: false };
        if is_core { program.core() } else { program.kernel() }
    }

    /// One of a few buffers of `element`s, made at least as long as `reach`.
    pub fn buffer(&mut self, element: Type, which: u32, reach: Reach) -> Operand {
        let name = format!("{}.{}", char::from(b'a' + which as u8), element.short());
        let pointer = Operand::new(Type::PTR, format!("{}{name}", if self.is_core { '@' } else { '%' }));
        let buffer = self.buffers.entry(name).or_insert(Buffer { ty: element, reach });
        buffer.reach.fixed = buffer.reach.fixed.max(reach.fixed);
        buffer.reach.per_trip = buffer.reach.per_trip.max(reach.per_trip);
        pointer
    }

    /// A value that is unknown, but the same throughout.
    pub fn scalar(&mut self, element: Type) -> Operand {
        if self.is_core {
            let pointer = self.buffer(element, 4, Reach { fixed: 1, per_trip: 0 });
            return self.writer.load(element, &pointer);
        }
        self.scalars.insert(element);
        Operand::new(element, format!("%s.{}", element.short()))
    }

    pub fn trip_count(&mut self) -> Operand {
        if self.is_core {
            let setting = self.scalar(Type::I32);
            return self.writer.with_constant("and", &setting, CORE_TRIP_MASK.into());
        }
        self.has_trip_count = true;
        Operand::new(Type::I32, "%n")
    }

    fn statements(&mut self) {
        for left in (0..3).rev() {
            let start = self.choices.position();
            self.statement();
            let goes_on = self.choices.one_in(4) && left > 0;
            if goes_on && self.choices.one_in(3) {
                self.event();
            }
            self.choices.end_part(start);
            if !goes_on {
                break;
            }
        }
    }

    fn statement(&mut self) {
        if self.element == Type::BF16 && self.choices.one_in(4) {
            return Mixed::write(self);
        }
        if self.choices.one_in(3) {
            return Branching::write(self);
        }
        if !self.choices.one_in(16) {
            return Nest::write(self);
        }
        let (element, length) = (self.element, self.choices.pick(&[4, 16, 33, 64]));
        let bytes = Operand::int(Type::I32, (length * element.lane_bits() / 8).into());
        let (reach, is_volatile) = (Reach { fixed: length, per_trip: 0 }, Operand::int(Type::I1, 0));
        let to = self.buffer(element, 2, reach);
        let (name, from) = match self.choices.one_in(2) {
            true => ("llvm.memmove.p0.p0.i32", self.buffer(element, 0, reach)),
            false => ("llvm.memset.p0.i32", Operand::int(Type::I8, self.choices.pick(&[0, 1, -1]))),
        };
        self.writer.call("", Type::VOID, name, &[&to, &from, &bytes, &is_volatile]);
    }

    pub fn event(&mut self) {
        match self.choices.below(3) {
            0 => {
                self.lock("release", 48, 1);
                self.lock("acquire", 49, -1);
            }
            1 => _ = self.writer.call("", Type::VOID, "elsewhere", &[]),
            _ => {
                let word = self.scalar(Type::I32);
                self.writer.call(
                    "",
                    Type::VOID,
                    &Generation::Aie2.callee("put.ms"),
                    &[&word, &Operand::int(Type::I32, 0)],
                );
            }
        }
    }

    fn lock(&mut self, name: &str, id: i64, value: i64) {
        let operands = [&Operand::int(Type::I32, id), &Operand::int(Type::I32, value)];
        self.writer.call("", Type::VOID, &Generation::Aie2.callee(name), &operands);
    }

    fn buffers(&self, trips: u32) -> impl Iterator<Item = (&String, Type, u32)> {
        let length = move |reach: Reach| (reach.fixed + reach.per_trip * trips).max(1);
        self.buffers.iter().map(move |(name, buffer)| (name, buffer.ty, length(buffer.reach)))
    }

    fn core(&mut self) -> String {
        let is_endless = self.choices.one_in(2);
        let align = self.choices.pick(&["", ", align 32", ", align 64"]);
        self.writer.fall_into("round");
        self.lock("acquire", 49, -1);
        self.statements();
        self.lock("release", 48, 1);
        self.writer.line(if is_endless { "br label %round" } else { "ret void" });
        let declare = |(name, ty, length)| format!("@{name} = external global [{length} x {ty}]{align}\n");
        let globals: String = self.buffers(CORE_TRIP_MASK).map(declare).collect();
        format!(
            "{AIE2_HEADER}\n{globals}\ndefine void @core() {{\n{}}}\n\n{}",
            self.writer.body,
            self.writer.declared()
        )
    }

    fn kernel(&mut self) -> String {
        let attributes = self.choices.pick(&[" noalias", "", "", " noalias align 32", " align 64"]);
        let is_outlined = self.choices.one_in(12);
        self.statements();
        self.writer.line("ret void");
        let mut params: Vec<_> = self.buffers.keys().map(|name| format!("ptr{attributes} %{name}")).collect();
        params.extend(self.scalars.iter().map(|ty| format!("{ty} %s.{}", ty.short())));
        params.extend(self.has_trip_count.then(|| "i32 %n".to_owned()));
        let (params, body) = (params.join(", "), &self.writer.body);
        let functions = match is_outlined {
            false => format!("define void @kernel({params}) {{\n{body}}}\n"),
            true => {
                let call = format!("  call void @outlined({params})\n");
                let caller = format!("define void @kernel({params}) {{\n{call}{call}  ret void\n}}\n");
                format!("define internal void @outlined({params}) {{\n{body}}}\n\n{caller}")
            }
        };
        format!("{}{AIE2_HEADER}\n{functions}\n{}", self.call_lines(attributes), self.writer.declared())
    }

    /// Comments that give outside test harnesses sizes and arguments. `verify` does not read them.
    fn call_lines(&self, attributes: &str) -> String {
        let line = |trips: u32, is_shifted: bool, overlap: Option<u32>| {
            let (mut arguments, mut first) = (Vec::new(), None);
            let longest = self.buffers(trips).map(|(_, _, length)| length).max().unwrap_or_default();
            for (index, (_, ty, length)) in self.buffers(trips).enumerate() {
                let shift = if is_shifted { ty.lane_bits() / 8 * (index as u32 + 1) % 64 } else { 0 };
                arguments.push(
                    match overlap.filter(|_| ty == self.element).map(|by| (by, *first.get_or_insert(index))) {
                        Some((by, first)) if first == index => format!("{}[{}]", ty.short(), longest + by),
                        Some((by, first)) => format!("&{first}+{}", by * ty.lane_bits() / 8),
                        None => format!("{}[{length}]+{shift}", ty.short()),
                    },
                );
            }
            arguments.extend(self.scalars.iter().map(|_| "_".to_owned()));
            arguments.extend(self.has_trip_count.then(|| format!("i32 {trips}")));
            format!("; call: @kernel({})\n", arguments.join(", "))
        };
        let mut lines = line(CALL_TRIPS[0], false, None) + &line(CALL_TRIPS[1], !attributes.contains("align"), None);
        if self.has_trip_count {
            lines += &line(CALL_TRIPS[2], false, None);
        }
        if attributes.is_empty() {
            lines += &(line(CALL_TRIPS[0], false, Some(0)) + &line(CALL_TRIPS[0], false, Some(3)));
        }
        lines
    }
}
