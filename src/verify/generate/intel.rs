//! Programs for Intel's targets: chains of regions round a pinned global, and lane-by-lane code for a sub-group.

use super::choices::Choices;
use std::collections::BTreeSet;
use std::fmt::Write;

/// The declarations, the body and the number of the last value.
#[derive(Default)]
struct Text(BTreeSet<String>, String, u32);

/// A value, its lanes and their width.
type Vector = (String, u32, u32);

impl Text {
    fn line(&mut self, text: &str) {
        _ = writeln!(self.1, "  {text}");
    }

    fn value(&mut self, text: &str) -> String {
        self.2 += 1;
        self.line(&format!("%v{} = {text}", self.2));
        format!("%v{}", self.2)
    }

    /// Each argument is a type and a value.
    fn call(&mut self, result: &str, name: &str, arguments: &[(&str, &str)]) -> String {
        let types: Vec<&str> = arguments.iter().map(|&(ty, _)| ty).collect();
        self.0.insert(format!("declare {result} @{name}({})\n", types.join(", ")));
        let arguments: Vec<String> = arguments.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
        let call = format!("call {result} @{name}({})", arguments.join(", "));
        if result != "void" {
            return self.value(&call);
        }
        self.line(&call);
        String::new()
    }

    fn module(self, head: &str, tail: &str) -> String {
        format!("{head} {{\nentry:\n{}  ret void\n}}\n{}{tail}", self.1, String::from_iter(self.0))
    }
}

fn spelled(&(_, lanes, bits): &Vector) -> String {
    format!("<{lanes} x i{bits}>")
}

/// `vstride`, `width`, `stride` and offset of a region of `lanes` lanes that lies within a vector.
fn region(choices: &mut Choices, text: &mut Text, &(_, whole, bits): &Vector, lanes: u32) -> [String; 4] {
    let width = (lanes >> choices.below(3)).max(1);
    let (mut vstride, mut stride) = (choices.pick(&[width, 0, 1, 2 * width]), choices.pick(&[1, 0, 2]));
    if (lanes / width - 1) * vstride + (width - 1) * stride >= whole {
        (vstride, stride) = (width, 1);
    }
    let room = whole - 1 - (lanes / width - 1) * vstride - (width - 1) * stride;
    let offset = match choices.one_in(4) && room > 0 {
        true => text.value(&format!("and i16 %at, {}", bits / 8)),
        false => (choices.below(room + 1) * bits / 8).to_string(),
    };
    [vstride.to_string(), width.to_string(), stride.to_string(), offset]
}

/// A function for `--cost genx`.
pub(super) fn regions(choices: &mut Choices) -> String {
    const GLOBAL: &str = "<8 x i32>";
    let (mut text, mut pool) = (Text::default(), vec![("%a".to_owned(), 8, 32), ("%b".to_owned(), 16, 16)]);
    let load = |text: &mut Text| (text.call(GLOBAL, "llvm.genx.vload.v8i32.p0", &[("ptr", "@g")]), 8, 32);
    let read = |text: &mut Text, from: &Vector, lanes: u32, [vstride, width, stride, offset]: &[String; 4]| {
        let name = format!("llvm.genx.rdregioni.v{lanes}i{0}.v{1}i{0}.i16", from.2, from.1);
        let whole = spelled(from);
        let arguments =
            [(&*whole, &*from.0), ("i32", vstride), ("i32", width), ("i32", stride), ("i16", offset), ("i32", "undef")];
        (text.call(&format!("<{lanes} x i{}>", from.2), &name, &arguments), lanes, from.2)
    };
    let write = |text: &mut Text, old: &Vector, new: &Vector, shape: &[String; 4], is_masked: bool| {
        let (lanes, [whole, part]) = (new.1, [old, new].map(spelled));
        let (mask_type, suffix) =
            if is_masked { (format!("<{lanes} x i1>"), format!("v{lanes}i1")) } else { ("i1".into(), "i1".into()) };
        let mask =
            if is_masked { text.value(&format!("icmp slt {part} {}, zeroinitializer", new.0)) } else { "true".into() };
        let name = format!("llvm.genx.wrregioni.v{1}i{0}.v{lanes}i{0}.i16.{suffix}", old.2, old.1);
        let [vstride, width, stride, offset] = shape.each_ref().map(String::as_str);
        let arguments = [
            (&*whole, &*old.0),
            (&part, &new.0),
            ("i32", vstride),
            ("i32", width),
            ("i32", stride),
            ("i16", offset),
            ("i32", "undef"),
            (&mask_type, &mask),
        ];
        (text.call(&whole, &name, &arguments), old.1, old.2)
    };
    for _ in 0..3 + choices.below(12) {
        let from = pool[pool.len() - 1 - choices.below(pool.len().min(4) as u32) as usize].clone();
        let lanes = (from.1 >> choices.below(3)).max(1);
        let shape = region(choices, &mut text, &from, lanes);
        let made = match choices.below(7) {
            0 | 1 => read(&mut text, &from, lanes, &shape),
            2 => {
                let bits = choices.pick(&[32, 16, 8]).min(from.1 * from.2);
                let cast = (String::new(), from.1 * from.2 / bits, bits);
                (text.value(&format!("bitcast {} {} to {}", spelled(&from), from.0, spelled(&cast))), cast.1, bits)
            }
            3 | 4 => {
                let fitting: Vec<Vector> =
                    pool.iter().filter(|other| other.2 == from.2 && other.1 >= lanes).cloned().collect();
                let source = choices.pick(&fitting);
                let there = region(choices, &mut text, &source, lanes);
                let mut new = read(&mut text, &source, lanes, if source == from { &shape } else { &there });
                if choices.one_in(2) {
                    let (lane, inner) = (
                        read(&mut text, &source, 1, &["0", "1", "0", "0"].map(String::from)),
                        region(choices, &mut text, &new, 1),
                    );
                    new = write(&mut text, &new, &lane, &inner, choices.one_in(4));
                }
                let old = (choices.pick(&[&*from.0, &from.0, "zeroinitializer"]).to_owned(), from.1, from.2);
                write(&mut text, &old, &new, &shape, choices.one_in(4))
            }
            5 => {
                let (view, lanes) = (load(&mut text), choices.pick(&[8, 4]));
                read(&mut text, &view, lanes, &[0, lanes, 1, 0].map(|number| number.to_string()))
            }
            _ => {
                let stored =
                    choices.pick(&Vec::from_iter(pool.iter().filter(|other| other.2 == 32 && other.1 <= 8).cloned()));
                let view = load(&mut text);
                let shape = region(choices, &mut text, &view, stored.1);
                let updated = write(&mut text, &view, &stored, &shape, false);
                text.call("void", "llvm.genx.vstore.v8i32.p0", &[(GLOBAL, &updated.0), ("ptr", "@g")]);
                stored
            }
        };
        pool.push(made);
    }
    for (index, result) in pool.iter().rev().take(2).enumerate() {
        let pointer = text.value(&format!("getelementptr i8, ptr %out, i32 {}", 64 * index));
        text.line(&format!("store {} {}, ptr {pointer}, align 1", spelled(result), result.0));
    }
    let head = "@g = external global <8 x i32> #0\ndefine void @f(<8 x i32> %a, <16 x i16> %b, i16 %at, ptr %out)";
    text.module(head, "attributes #0 = { \"genx_volatile\" }\n")
}

/// A kernel for `--cost xe`: a loop over a private array, whose body does nearly the same to each lane of a vector.
pub(super) fn lanes(choices: &mut Choices) -> String {
    let (mut text, lanes, length) = (Text::default(), choices.pick(&[4, 2, 8]), 3 + choices.below(6));
    let vector = format!("<{lanes} x i32>");
    text.line(&format!("%array = alloca [{length} x i32]\n  store [{length} x i32] zeroinitializer, ptr %array"));
    text.line("%own = zext i16 %id to i32\n  %some = and i32 %own, 3");
    let bound = text.value(&format!("urem i32 {}, {length}", choices.pick(&["%n", "%n", "%some"])));
    text.line("br label %loop\nloop:\n  %i = phi i32 [ 0, %entry ], [ %next, %loop ]");
    (0..lanes).for_each(|lane| text.line(&format!("%in{lane} = phi i32 [ {lane}, %entry ], [ %out{lane}, %loop ]")));
    let slot = text.value(&format!("getelementptr [{length} x i32], ptr %array, i32 0, i32 %i"));
    let kept = text.value(&format!("load i32, ptr {slot}"));
    let fetched = text.call(&vector, &format!("llvm.genx.GenISA.fetch.v{lanes}i32"), &[]);
    let fetched =
        (0..lanes).map(|lane| text.value(&format!("extractelement {vector} {fetched}, i32 {lane}"))).collect();
    let mut rows: Vec<Vec<String>> = vec![fetched, (0..lanes).map(|lane| format!("%in{lane}")).collect()];
    for _ in 0..1 + choices.below(6) {
        let (last, other) = (rows[rows.len() - 1].clone(), choices.pick(&rows));
        let (kind, op, reduction) =
            (choices.below(5), choices.pick(&["add", "mul", "sub"]), choices.below(9).to_string());
        let mut row: Vec<String> = Vec::new();
        for (a, b) in last.iter().zip(&other) {
            let b = if choices.one_in(12) { row.last().unwrap_or(&kept).clone() } else { b.clone() };
            row.push(match kind {
                0 | 1 => text.value(&format!("{op} i32 {a}, {b}")),
                2 | 3 => {
                    text.call("i32", "llvm.genx.GenISA.WaveAll.i32", &[("i32", &b), ("i8", &reduction), ("i32", "0")])
                }
                _ => {
                    let test = text.value(&format!("icmp slt i32 {a}, {b}"));
                    text.value(&format!("select i1 {test}, i32 {b}, i32 7"))
                }
            });
            if choices.one_in(16) {
                text.line(&format!("store i32 {}, ptr addrspace(1) %to", row[row.len() - 1]));
            }
        }
        rows.push(row);
    }
    let insert = |packed: String, (lane, value)| {
        text.value(&format!("insertelement {vector} {packed}, i32 {value}, i32 {lane}"))
    };
    let packed = rows[rows.len() - 1].iter().enumerate().fold("undef".to_owned(), insert);
    text.call("void", &format!("llvm.genx.GenISA.send.v{lanes}i32"), &[(&vector, &packed)]);
    for (lane, value) in choices.pick(&rows).iter().enumerate() {
        text.line(&format!("%out{lane} = add i32 {value}, %i"));
    }
    text.line(&format!(
        "store i32 %out0, ptr {slot}\n  %next = add nsw i32 %i, 1\n  %more = icmp slt i32 %next, {bound}"
    ));
    text.line("br i1 %more, label %loop, label %done\ndone:");
    let first = text.value("load i32, ptr %array");
    let sum = text.value(&format!("add i32 {first}, {}", choices.pick(&rows)[1]));
    text.line(&format!("store i32 {sum}, ptr addrspace(1) %to"));
    text.module("define spir_kernel void @f(i32 %n, i16 %id, ptr addrspace(1) %to)", "")
}
