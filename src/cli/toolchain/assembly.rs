//! The schedules in Peano's assembly text.
//!
//! Each line of instructions is one bundle, and takes one cycle. Loops are found by the comments that LLVM puts at the
//! head of each block, so it matters not whether a branch, `jnzd` or the zero-overhead hardware closes them.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schedule {
    /// Every bundle once, with nops and delay slots.
    pub bundles: u64,
    /// The bundles of each innermost loop, in the order of their headers.
    pub loops: Vec<u64>,
    /// The largest constant that is added to the stack pointer.
    pub frame: u64,
}

#[derive(Default)]
struct Block<'a> {
    /// Such as `BB0_2`.
    label: &'a str,
    heads_inner_loop: bool,
    /// The label of its loop's header, unless it is that header.
    header: Option<&'a str>,
    bundles: u64,
}

/// By function.
pub fn read(text: &str) -> BTreeMap<String, Schedule> {
    let mut functions: Vec<(&str, Vec<Block>, u64)> = Vec::new();
    let mut is_in_function = false;
    for line in text.lines() {
        let (code, comment) = line.split_once("//").unwrap_or((line, ""));
        let (code, comment) = (code.trim(), comment.trim());
        let label = code.strip_suffix(':');
        if let Some(name) = label.filter(|label| !label.starts_with(".L") && !label.ends_with("$local")) {
            functions.push((name.trim_matches('"'), vec![Block::default()], 0));
            is_in_function = true;
        }
        is_in_function &= !code.starts_with(".Lfunc_end");
        let Some((_, blocks, frame)) = functions.last_mut().filter(|_| is_in_function) else { continue };
        // `.L_LEnd` marks the last bundle of a hardware loop, and starts no block.
        if code.starts_with(".LBB") || (code.is_empty() && comment.starts_with("%bb.")) {
            blocks.push(Block { label: label.unwrap_or_default().trim_start_matches(".L"), ..Block::default() });
        }
        let Some(block) = blocks.last_mut() else { continue };
        block.heads_inner_loop |= comment.contains("This Inner Loop Header");
        if let Some((_, rest)) = comment.split_once("in Loop: Header=") {
            block.header = rest.split_whitespace().next();
        }
        if !code.is_empty() && label.is_none() && !code.starts_with('.') {
            block.bundles += 1;
            *frame = code.split(';').filter_map(stack_growth).fold(*frame, u64::max);
        }
    }
    let schedules = functions.into_iter().map(|(name, blocks, frame)| (name.to_owned(), schedule_of(&blocks, frame)));
    // A label with no bundles under it names data.
    schedules.filter(|(_, schedule)| schedule.bundles > 0).collect()
}

fn schedule_of(blocks: &[Block], frame: u64) -> Schedule {
    let with_body = |header: &Block| {
        let body = blocks.iter().filter(|block| block.header == Some(header.label));
        header.bundles + body.map(|block| block.bundles).sum::<u64>()
    };
    let loops = blocks.iter().filter(|block| block.heads_inner_loop).map(with_body).collect();
    Schedule { bundles: blocks.iter().map(|block| block.bundles).sum(), loops, frame }
}

/// The stack grows upwards, by `padda` or `paddb` on AIE2 and by `paddxm` on AIE2P.
fn stack_growth(instruction: &str) -> Option<u64> {
    let (_, operand) = instruction.trim().strip_prefix("padd")?.split_once("[sp],")?;
    operand.trim().strip_prefix('#')?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::{Schedule, read};

    fn delay_slots() -> String {
        (1..=5).rev().map(|slot| format!("\tnop\t                   //  Delay Slot {slot}\n")).collect()
    }

    fn schedules(text: &str) -> Vec<(String, Schedule)> {
        let text = text.replace("DELAY\n", &delay_slots());
        assert_eq!(read(&text), read(&text.replace('\n', "\r\n")));
        read(&text).into_iter().collect()
    }

    #[test]
    fn aie2_loops_closed_by_a_branch_and_by_jnzd() {
        let text = "\t.text
\t.globl\tcount                // -- Begin function count
\t.p2align\t4
\t.type\tcount,@function
count:                          // @count
\t.p2align\t4
// %bb.0:                       // %entry
\tnopa\t;\t\tpaddb\t[sp], #96;\t\tnopx\t
\tst\tp6, [sp, #-96]          // 4-byte Folded Spill
\t.p2align\t4
.LBB0_1:                        // %head
                                // =>This Inner Loop Header: Depth=1
\tjz\tr2, #.LBB0_3
DELAY
// %bb.2:                       // %odd
                                //   in Loop: Header=BB0_1 Depth=1
\tadd\tr3, r3, #1
.LBB0_3:                        //   in Loop: Header=BB0_1 Depth=1
\tjnz\tr0, #.LBB0_1
DELAY
// %bb.4:
\tmovxm\tp2, #.LBB0_5
.LBB0_5:                        // =>This Inner Loop Header: Depth=1
\tjnzd\tr1, r1, p2
DELAY
// %bb.6:                       // %exit
\tpaddb\t[sp], #-96;\t\tret lr
DELAY
.Lfunc_end0:
\t.size\tcount, .Lfunc_end0-count
\t.type\ttable,@object
table:
\t.short\t3                    // 0x3
";
        assert_eq!(schedules(text), [("count".into(), Schedule { bundles: 28, loops: vec![13, 6], frame: 96 })]);
    }

    #[test]
    fn aie2p_hardware_loop_in_a_nest_and_a_second_function() {
        let text = "rows:                   // @rows
// %bb.0:
\tnopa\t;\t\tnopb\t;\t\tnops\t;\t\tpaddxm\t [sp], #192;\t\tnopv\t
.LBB0_1:                        // %row
                                // =>This Loop Header: Depth=1
                                //     Child Loop BB0_2 Depth 2
\tadd.nc\tlc, r1, #-2
\tmovxm\tls, #.LBB0_2
\tmovxm\tle, #.L_LEnd0
.LBB0_2:                        // %column
                                //   Parent Loop BB0_1 Depth=1
                                // =>  This Inner Loop Header: Depth=2
\tvldb\t x2, [p0], #64;\t\tvadd.16\t x4, x2, x0
\tpadda\t [p3], #512
.L_LEnd0:
\tnopa\t;\t\tnopb\t;\t\tvst\t x4, [p1], #64;\t\tnopxm\t;\t\tnopv\t
// %bb.3:                       //   in Loop: Header=BB0_1 Depth=1
\tjnz\t r0, #.LBB0_1
DELAY
// %bb.4:
\tret\tlr
DELAY
.Lfunc_end0:
\t.section\t.text.tiny,\"ax\",@progbits
tiny:
.Ltiny$local:
\tret\tlr
DELAY
.Lfunc_end1:
";
        let rows = Schedule { bundles: 19, loops: vec![3], frame: 192 };
        assert_eq!(
            schedules(text),
            [("rows".into(), rows), ("tiny".into(), Schedule { bundles: 6, ..Schedule::default() })]
        );
    }

    #[test]
    fn other_text_holds_no_function() {
        assert_eq!(schedules("\tnop\n:\n.LBB0_1:\n// in Loop: Header=\n"), []);
    }
}
