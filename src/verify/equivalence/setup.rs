//! The inputs of a trial: where objects lie, what the arguments are, and the modes on entry.

use super::conditions::turning_points;
use super::counters::Counters;
use super::is_local;
use super::lockstep::Lockstep;
use super::subject::Subject;
use crate::ir::{Compound, Global, Layout, Name, Param, Type, low_bits, sign_extend};
use crate::ops::{Filler, FpMode, Modes};
use crate::verify::interpret::*;

/// The most address bits in use, however wide pointers are.
const ADDRESS_BITS: u32 = 24;

/// The most room that one buffer gets.
const BUFFER_ROOM: u64 = 1 << 20;

/// The largest alignment that a program can be found to need.
const MOST_ALIGN: u64 = 1 << 12;

/// A global of up to this many integers is taken for state or settings, not for a buffer.
const MOST_SETTINGS: u64 = 8;

/// How many buffers there are for the pointers that a program finds in memory.
const POINTEES: usize = 3;

// The lengths of these lists have no common factor, so that all combinations come up.
const FAMILIES: [Family; 7] =
    [Family::Ordinary, Family::Edges, Family::Bits, Family::Whole, Family::RareEdges, Family::Scaled, Family::Zeros];
const PLACEMENTS: [Placement; 5] =
    [Placement::Aligned, Placement::Aligned, Placement::Shifted, Placement::Overlapped, Placement::Mixed];
/// Whole vectors with and without a tail, less than a vector, and none.
const COUNTS: [i64; 23] =
    [131, 128, 67, 96, 5, 64, 0, 256, 1, 33, 1024, 31, -3, 200, 32, 63, 515, 16, 2, 65, 192, 17, 127];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Aligned,
    /// Each object is only as aligned as it must be.
    Shifted,
    Overlapped,
    /// Some objects are misaligned, or aligned to less than a vector.
    Mixed,
}

#[derive(Clone, Debug)]
pub struct Trial {
    pub family: Family,
    pub placement: Placement,
    pub count: i64,
    pub tameness: usize,
    pub has_positive_counts: bool,
    pub rounding: u8,
    pub saturation: u8,
    /// A bit for each unconfirmed quirk of the device that holds.
    pub quirks: u8,
    /// Whether variables hold their initializers, as they do when nothing has run yet.
    pub is_first_call: bool,
    pub seed: u64,
    /// Where the counters start that start from an argument.
    pub counter_base: Option<i64>,
    /// Without it, the arguments other than the main count are drawn at random.
    pub aim: Option<Aim>,
}

/// Integer arguments that are chosen to reach some code.
#[derive(Clone, Copy, Debug)]
pub struct Aim {
    /// Which of the counts among the parameters gets the trial's count. It wraps around.
    pub main_count: usize,
    pub other_counts: i64,
    /// For the strides and offsets.
    pub index: Option<i64>,
    /// Whether a parameter that decides a branch gets a value at which that branch turns.
    pub turns_branches: bool,
}

/// An object that has no address yet.
struct Unplaced {
    symbol: Option<Name>,
    object: Object,
    /// `None` for a buffer.
    size: Option<u64>,
    align: u64,
    may_overlap: bool,
    /// Whether it holds its initializer in every trial.
    is_initial: bool,
}

pub struct Setup<'a> {
    subject: &'a Subject<'a>,
    objects: Vec<Unplaced>,
    /// Where the parameters' buffers start in `objects`, and then the pointees.
    first_buffer: usize,
    first_pointee: usize,
    counters: Counters<'a>,
    /// For each parameter, the values at which it turns a branch.
    turning_points: Vec<Vec<i64>>,
}

impl Trial {
    pub fn new(number: u32, subject: &Subject) -> Trial {
        let seed = subject.options.seed.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(number.into());
        let (at, mut random) = (number as usize, fastrand::Rng::with_seed(!seed));
        let landmarks = subject.landmarks.iter().filter(|&&(ty, bits)| ty.is_int() && (2..=4096).contains(&bits));
        let landmark = random.choice(landmarks.collect::<Vec<_>>()).filter(|_| at >= COUNTS.len() && random.bool());
        let family = match FAMILIES[at % FAMILIES.len()] {
            // Most results of these would be unbounded.
            Family::Bits if subject.options.fp >= FpMode::Fast && at % 2 == 1 => Family::Ordinary,
            family => family,
        };
        let (rounding, saturation) = match number {
            0 => (0, 0),
            1 => (9, 1),
            _ => (
                Modes::ROUNDINGS[random.usize(..Modes::ROUNDINGS.len())],
                Modes::SATURATIONS[random.usize(..Modes::SATURATIONS.len())],
            ),
        };
        let count = landmark.map_or(COUNTS[at % COUNTS.len()], |&(_, bits)| bits as i64 + random.i64(-1..=1));
        let bases = Trial::counter_bases(count);
        let guess =
            fastrand::Rng::with_seed((at % FAMILIES.len() + at / (4 * FAMILIES.len()) * FAMILIES.len()) as u64).u8(..);
        Trial {
            family,
            placement: PLACEMENTS[at % PLACEMENTS.len()],
            count,
            counter_base: (at % 3 == 1).then(|| bases[at / 3 % bases.len()]),
            aim: None,
            tameness: 0,
            has_positive_counts: false,
            rounding,
            saturation,
            // Each pass through the families makes the opposite guess to the pass before.
            quirks: [u8::MAX, 0, guess, !guess][at / FAMILIES.len() % 4],
            is_first_call: number.is_multiple_of(2),
            seed,
        }
    }

    /// The starts from which `count` trips lie just past, or cross, the ends of the 32-bit ranges.
    pub fn counter_bases(count: i64) -> [i64; 6] {
        let half = count / 2;
        [1 << 31, 1 << 32, (1 << 31) - half, (1 << 32) - half, -half, -(1 << 31) - half]
    }
}

/// The number in an attribute such as `align 32` or `dereferenceable(8)`.
pub fn attribute_number(param: &Param, name: &str) -> Option<u64> {
    param
        .attributes
        .iter()
        .find_map(|attribute| attribute.strip_prefix(name)?.trim_matches([' ', '(', ')']).parse().ok())
}

/// The innermost element of nested arrays and vectors, if that is a number.
fn element_of(layout: &Layout, mut ty: Type) -> Option<Type> {
    while let Some(Compound::Array(_, element)) = layout.resolve(ty).as_compound() {
        ty = *element;
    }
    ty.is_numeric().then(|| ty.lane_type())
}

impl Unplaced {
    fn buffer(name: String, align: u64, may_overlap: bool) -> Unplaced {
        let (address, bounds) = (0, 0..0);
        let object = Object {
            name,
            address,
            bounds,
            is_buffer: true,
            is_constant: false,
            is_defined: false,
            element: None,
            sharing: Sharing::Shared,
        };
        Unplaced { symbol: None, object, size: None, align, may_overlap, is_initial: false }
    }

    /// A function is an object of no size.
    fn global(subject: &Subject, name: Name) -> Unplaced {
        let versions = subject.modules.map(|module| module.global(name).map(|global| (global, &module.layout)));
        let mut unplaced =
            Unplaced { symbol: Some(name), size: Some(0), ..Unplaced::buffer(format!("@{name}"), 1, false) };
        let Some((global, layout)) = versions[0].or(versions[1]) else { return unplaced };
        // Only a definition can be made larger or more aligned.
        let binding = versions[1].filter(|_| global.initializer.is_some()).into_iter().chain([(global, layout)]);
        let align = |(global, layout): (&Global, &Layout)| global.align.map(u64::from).or(layout.align_of(global.ty));
        unplaced.align = binding.clone().filter_map(align).max().unwrap_or(1).max(1);
        unplaced.size = binding.filter_map(|(global, layout)| layout.size_of(global.ty)).max();
        unplaced.size = unplaced.size.filter(|&size| size > 0 || global.initializer.is_some());
        let element = element_of(layout, global.ty);
        let count =
            unplaced.size.zip(element.and_then(|element| layout.size_of(element))).map(|(size, each)| size / each);
        let is_settings = element.is_some_and(Type::is_int) && count.is_some_and(|count| count <= MOST_SETTINGS);
        let sharing = match versions[0] {
            None => Sharing::Scratch,
            _ if global.is_constant || is_local(&global.prefix) => Sharing::Private,
            _ if is_settings => Sharing::Settings,
            _ => Sharing::Shared,
        };
        unplaced.may_overlap = sharing == Sharing::Shared;
        unplaced.is_initial = global.is_constant || is_settings || element.is_none();
        unplaced.object = Object {
            is_buffer: unplaced.size.is_none(),
            is_constant: global.is_constant,
            is_defined: global.initializer.is_some(),
            element,
            sharing,
            ..unplaced.object
        };
        unplaced
    }
}

impl<'a> Setup<'a> {
    pub fn new(subject: &'a Subject<'a>) -> Setup<'a> {
        let [before, after] = &subject.programs;
        let names = before.symbols.iter().chain(after.symbols.iter().filter(|name| !before.symbols.contains(name)));
        let mut objects: Vec<_> = names.map(|&name| Unplaced::global(subject, name)).collect();
        let first_buffer = objects.len();
        for (index, param) in subject.functions[0].params.iter().enumerate().filter(|(_, param)| param.ty.is_pointer())
        {
            let may_overlap = !["noalias", "byval", "sret"].iter().any(|attribute| param.has_attribute(attribute));
            let align = attribute_number(param, "align").unwrap_or(1).clamp(1, MOST_ALIGN);
            objects.push(Unplaced::buffer(super::show::param_name(param, index), align, may_overlap));
        }
        let first_pointee = objects.len();
        if before.loads_pointers {
            objects.extend((1..=POINTEES).map(|number| Unplaced::buffer(format!("pointee{number}"), 1, false)));
        }
        let counters = Counters::new(subject.functions[0]);
        let turning_points = turning_points(subject.functions[0]);
        Setup { subject, objects, first_buffer, first_pointee, counters, turning_points }
    }

    pub fn has_counter_starts(&self) -> bool {
        self.counters.has_starts()
    }

    /// Whether some buffer may share bytes with another object.
    pub fn may_overlap(&self) -> bool {
        let free = |objects: &[Unplaced]| objects.iter().filter(|object| object.may_overlap).count();
        free(&self.objects) > 1 && free(&self.objects[self.first_buffer..]) > 0
    }

    /// The parameters that have a say in some trip count.
    pub fn count_params(&self) -> Vec<usize> {
        let roles = &self.subject.programs[0].routines[0].param_roles;
        (0..roles.len()).filter(|&index| roles[index] == Role::Count).collect()
    }

    /// Learns that an object must be more aligned than it was. Returns false if that was not the trouble.
    pub fn require(&mut self, world: &World, pointer: Pointer, align: u64) -> bool {
        let id = if pointer.object == 0 { world.object_at(pointer.address).unwrap_or(0) } else { pointer.object };
        let helps = align <= MOST_ALIGN && world.object(id).is_some_and(|object| !object.address.is_multiple_of(align));
        let Some(unplaced) = self.objects.get_mut(usize::from(id).wrapping_sub(1)).filter(|_| helps) else {
            return false;
        };
        std::mem::replace(&mut unplaced.align, align) < align
    }

    /// Both machines at the start of a trial. `is_loose` has them keep the ranges of inexact values.
    pub fn start(&self, trial: &Trial, is_loose: bool) -> Result<Lockstep<'a>, String> {
        let subject = self.subject;
        let mut random = fastrand::Rng::with_seed(trial.seed);
        let landmarks =
            if trial.family == Family::Landmarks { &subject.programs[0].landmarks } else { &subject.landmarks };
        // Blocks hold small whole numbers exactly. For other data, no bound on a lane by itself covers their error.
        let family = if subject.rounds_to_blocks() { Family::Whole } else { trial.family };
        let mut data = Data::new(family, trial.count, landmarks, random.u64(..));
        (data.tameness, data.has_positive_counts) = (trial.tameness, trial.has_positive_counts);
        let end = 1 << subject.modules[0].layout.pointer_bits(0).min(ADDRESS_BITS);
        let stack = end - end / 8..end;
        let mut objects =
            self.place(trial.placement, stack.start, &mut random).ok_or("its objects do not fit in memory")?;
        if trial.placement == Placement::Overlapped {
            self.overlap(&mut objects, trial.count, &mut random);
        }
        let pointees = (self.first_pointee + 1..=objects.len()).map(|id| id as u16).collect();
        let mut world = World::new(objects, pointees, stack, data);
        let arguments = self.arguments(trial, &mut world, &mut random)?;
        let added = Latitude { mode: FpMode::Exact, flags: subject.added_flags(), has_library_errors: false };
        let latitudes =
            [Some(subject.latitude()).filter(|_| is_loose), Some(added).filter(|added| !added.flags.is_empty())];
        let fillers = [Filler::Zero, Filler::Noise(random.u64(..))];
        let machine = |side: usize, arguments: &[Lane], world: &World| {
            let program = &subject.programs[side];
            let id = |name: &Name| self.objects.iter().position(|object| object.symbol == Some(*name)).unwrap_or(0);
            let symbols = program
                .symbols
                .iter()
                .map(id)
                .map(|at| Pointer { object: at as u16 + 1, address: world.objects[at].address });
            let mut machine = Machine::new(program, symbols.collect(), arguments, fillers[side], latitudes[side]);
            machine.initialize(world, |symbol| {
                trial.is_first_call || self.objects[usize::from(symbol.object) - 1].is_initial
            });
            machine.footprint.counts_overhang = side == 0;
            machine.assume_quirks(trial.quirks);
            machine.expects_exact_blocks = subject.rounds_to_blocks();
            machine.set_control(program.device.rounding, trial.rounding.into());
            machine.set_control(program.device.saturation, trial.saturation.into());
            machine
        };
        let mut machines = [0, 1].map(|side| machine(side, &arguments, &world));
        for lane in (1..SUB_GROUP).filter(|_| subject.programs.iter().any(|program| program.has_waves)) {
            let arguments = self.arguments_of_peer(trial, &arguments, &mut world, &mut random)?;
            for (side, observed) in machines.iter_mut().enumerate() {
                let mut peer = machine(side, &arguments, &world);
                peer.lane = lane;
                observed.peers.push(peer);
            }
        }
        Ok(Lockstep::new(subject, world, machines, arguments, self.first_buffer, random))
    }

    fn place(&self, placement: Placement, end: u64, random: &mut fastrand::Rng) -> Option<Vec<Object>> {
        let padded = |unplaced: &Unplaced| unplaced.size.unwrap_or(0).checked_add(3 * unplaced.align.max(PAGE));
        let fixed = self.objects.iter().try_fold(PAGE, |sum, unplaced| sum.checked_add(padded(unplaced)?))?;
        let buffers = self.objects.iter().filter(|unplaced| unplaced.size.is_none()).count() as u64;
        let room = (end.checked_sub(fixed)? / buffers.max(1)).min(BUFFER_ROOM);
        let mut next = PAGE;
        let placed = self.objects.iter().map(|unplaced| {
            let (align, boundary) = (unplaced.align, unplaced.align.max(PAGE));
            let shift = match placement {
                Placement::Aligned | Placement::Overlapped => 0,
                Placement::Shifted => (2 * random.u64(..4) + 1) * align % boundary,
                Placement::Mixed => [0, 0, 64, 32, 32, 16, align][random.usize(..7)].next_multiple_of(align) % boundary,
            };
            let first = next.next_multiple_of(PAGE);
            // A buffer has room below its pointer too.
            let address =
                (first + if unplaced.size.is_none() { room / 8 } else { 0 }).next_multiple_of(boundary) + shift;
            let bounds = unplaced.size.map_or(first..address.max(first + room), |size| address..address + size);
            next = bounds.end + PAGE / 2;
            Object { address, bounds, ..unplaced.object.clone() }
        });
        (self.objects.len() < Pointer::FIRST_SLOT.into()).then(|| placed.collect())
    }

    /// Moves all, or one, of the buffers that may overlap to somewhere near one other object.
    fn overlap(&self, objects: &mut [Object], count: i64, random: &mut fastrand::Rng) {
        let mut candidates: Vec<_> = (0..objects.len()).filter(|&at| self.objects[at].may_overlap).collect();
        random.shuffle(&mut candidates);
        let Some(host) = candidates.pop().map(|at| objects[at].clone()) else { return };
        candidates.retain(|&at| at >= self.first_buffer);
        candidates.truncate(if random.u8(..3) == 0 { 1 } else { usize::MAX });
        for at in candidates {
            let align = self.objects[at].align;
            let length = count.unsigned_abs() << random.u32(..3);
            let distances = [0, 0, align, 3 * align, 16, 32, 32, 64, 64, 128, length.saturating_sub(align)];
            let distance = distances[random.usize(..distances.len())].min(host.bounds.end - host.address);
            let is_below = random.bool() && host.bounds.start + distance <= host.address;
            let address = if is_below { host.address - distance } else { host.address + distance };
            (objects[at].address, objects[at].bounds) = (address.next_multiple_of(align), host.bounds.clone());
        }
    }

    /// A kernel's lanes get the same arguments, apart from the local ids, which are `i16`.
    fn arguments_of_peer(
        &self,
        trial: &Trial,
        first: &[Lane],
        world: &mut World,
        random: &mut fastrand::Rng,
    ) -> Result<Vec<Lane>, String> {
        let is_kernel = self.subject.functions[0].prefix.contains("spir_kernel");
        let mut lanes = self.arguments(trial, world, random)?;
        let types = self.subject.functions[0].params.iter().flat_map(|param| {
            let count =
                members(&self.subject.modules[0].layout, param.ty).into_iter().flatten().map(|(_, ty)| ty.lane_count());
            std::iter::repeat_n(param.ty, count.sum::<u32>() as usize)
        });
        lanes
            .iter_mut()
            .zip(first)
            .zip(types)
            .filter(|(_, ty)| is_kernel && *ty != Type::I16)
            .for_each(|((lane, &first), _)| *lane = first);
        Ok(lanes)
    }

    /// The lanes of all parameters.
    fn arguments(&self, trial: &Trial, world: &mut World, random: &mut fastrand::Rng) -> Result<Vec<Lane>, String> {
        let params = &self.subject.functions[0].params;
        let roles = &self.subject.programs[0].routines[0].param_roles;
        let integers = self.integers(trial, &mut world.data, random);
        let (mut lanes, mut buffer) = (Vec::new(), self.first_buffer);
        for (index, param) in params.iter().enumerate() {
            if param.ty.is_pointer() {
                buffer += 1;
                let pointer = Pointer { object: buffer as u16, address: world.objects[buffer - 1].address };
                lanes.extend((0..param.ty.lane_count()).map(|_| Lane::known(param.ty, pointer.pack())));
                continue;
            }
            let members = members(&self.subject.modules[0].layout, param.ty).ok_or("a parameter is too large")?;
            if members.iter().any(|(_, ty)| ty.lane_bits() > 64) {
                return Err("a parameter is wider than 64 bits".to_owned());
            }
            for ty in members.iter().flat_map(|(_, ty)| (0..ty.lane_count()).map(|_| ty.lane_type())) {
                let bits = integers[index].unwrap_or_else(|| world.make_up(ty, roles[index]).cell.value());
                lanes.push(Lane::known(ty, within_range(param, bits)));
            }
        }
        Ok(lanes)
    }

    /// The value of each parameter that is a scalar integer.
    fn integers(&self, trial: &Trial, data: &mut Data, random: &mut fastrand::Rng) -> Vec<Option<u64>> {
        let roles = &self.subject.programs[0].routines[0].param_roles;
        let counts = self.count_params();
        let main_count = match trial.aim {
            Some(aim) => counts.get(aim.main_count % counts.len().max(1)),
            None => random.choice(&counts),
        };
        let count = data.tamed(trial.count);
        let mut integers = Vec::new();
        for (index, param) in self.subject.functions[0].params.iter().enumerate() {
            if !param.ty.is_int() || param.ty.is_vector() || param.ty.lane_bits() > 64 {
                integers.push(None);
                continue;
            }
            let drawn = data.lane(param.ty, roles[index]);
            let chosen = match trial.aim {
                _ if main_count == Some(&index) => Some(count),
                Some(aim) => self.aimed(aim, index, random),
                None => None,
            };
            integers.push(Some(chosen.map_or(drawn, |value| low_bits(value as u64, param.ty.lane_bits()))));
        }
        if let Some(base) = trial.counter_base.filter(|_| trial.tameness == 0) {
            self.counters.start_at(base, count, &mut integers);
        }
        self.counters.shorten(count, &mut integers);
        integers
    }

    fn aimed(&self, aim: Aim, param: usize, random: &mut fastrand::Rng) -> Option<i64> {
        let role = self.subject.programs[0].routines[0].param_roles[param];
        if role == Role::Count {
            return Some(aim.other_counts);
        }
        match random.choice(&self.turning_points[param]) {
            Some(point) if aim.turns_branches => Some(point.wrapping_add([0, 0, -1, 1][random.usize(..4)])),
            _ if role == Role::Index => aim.index,
            _ => None,
        }
    }
}

/// Folds a value into the parameter's `range(iN low, high)`, if it has one.
fn within_range(param: &Param, bits: u64) -> u64 {
    let range = param.attributes.iter().find_map(|attribute| attribute.strip_prefix("range(")).unwrap_or_default();
    let mut ends = range.split([' ', ',', ')']).filter_map(|word| word.parse::<i64>().ok());
    let (Some(low), Some(high), width @ 1..) = (ends.next(), ends.next(), param.ty.lane_bits()) else { return bits };
    let above = |value: i64| low_bits(value.wrapping_sub(low) as u64, width);
    (low as u64).wrapping_add(above(sign_extend(bits, width)) % above(high).max(1))
}
