use super::{Cfg, Counted, LoopId, structured_loops, why_unstructured};
use crate::diagnostic::Source;
use crate::ir::{self, Module};

fn module(text: &str) -> Module {
    ir::parse(&Source::new("loop.ll", text)).unwrap()
}

/// A loop on an `i8` counter that tests after its step.
fn counting(start: &str, step: &str, predicate: &str, bound: &str) -> Module {
    module(&format!(
        "define void @f(i8 %n) {{
         entry:
           br label %loop
         loop:
           %i = phi i8 [ {start}, %entry ], [ %next, %loop ]
           %next = {step}
           %stays = icmp {predicate} i8 %next, {bound}
           br i1 %stays, label %loop, label %exit
         exit:
           ret void
         }}"
    ))
}

fn counted(module: &Module) -> Counted {
    let function = &module.functions[0];
    Counted::find(function, &module.layout, &Cfg::new(function), LoopId(0)).unwrap()
}

/// `None` if the loop never ends.
fn trips_by_running(start: i8, step: i8, predicate: &str, bound: i8) -> Option<u64> {
    let mut counter = start;
    (1..=256).find(|_| {
        counter = counter.wrapping_add(step);
        let order = if predicate.starts_with('u') { (counter as u8).cmp(&(bound as u8)) } else { counter.cmp(&bound) };
        !match predicate.trim_start_matches(['s', 'u']) {
            "ne" => order.is_ne(),
            "lt" => order.is_lt(),
            "le" => order.is_le(),
            "gt" => order.is_gt(),
            _ => order.is_ge(),
        }
    })
}

#[test]
fn a_constant_trip_count_is_what_running_the_loop_gives() {
    const EDGES: [i8; 9] = [-128, -127, -9, -1, 0, 1, 24, 126, 127];
    let (mut ending, mut answered) = (0, 0);
    for predicate in ["ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"] {
        for step in [-128, -7, -2, -1, 1, 2, 3, 8, 127] {
            for (start, bound) in EDGES.into_iter().flat_map(|start| EDGES.map(|bound| (start, bound))) {
                let module = counting(&start.to_string(), &format!("add i8 %i, {step}"), predicate, &bound.to_string());
                let (claimed, actual) =
                    (counted(&module).constant_trips(), trips_by_running(start, step, predicate, bound));
                assert!(
                    claimed.is_none() || claimed == actual,
                    "from {start} by {step} while {predicate} {bound}: {claimed:?}"
                );
                ending += usize::from(actual.is_some());
                answered += usize::from(claimed.is_some());
            }
        }
    }
    // It may decline a loop that counts away from its bound, which is half of them.
    assert!(3 * answered > ending, "{answered} of {ending}");
}

#[test]
fn a_run_time_bound_counts_only_if_the_counter_cannot_pass_it() {
    for (step, predicate, expected) in [
        ("add i8 %i, 1", "slt", true),
        ("add i8 %i, 1", "ne", true),
        ("add i8 %i, 1", "sle", false),
        ("add nsw i8 %i, 1", "sle", true),
        ("add nsw i8 %i, 1", "ule", false),
        ("add i8 %i, 4", "ult", false),
        ("add nuw i8 %i, 4", "ult", true),
        ("add i8 %i, 4", "ne", false),
        ("add nsw i8 %i, -1", "slt", false),
    ] {
        let module = counting("0", step, predicate, "%n");
        assert_eq!(counted(&module).has_trip_count(&module.functions[0]), expected, "{step} while {predicate}");
    }
}

#[test]
fn a_loop_that_is_not_structured_is_told_why() {
    let leaves_early = module(
        "define void @f(i1 %found) {
         entry:
           br label %loop
         loop:
           %i = phi i32 [ 0, %entry ], [ %next, %latch ]
           br i1 %found, label %exit, label %latch
         latch:
           %next = add i32 %i, 1
           %stays = icmp ult i32 %next, 64
           br i1 %stays, label %loop, label %exit
         exit:
           ret void
         }",
    );
    for (module, reason) in [
        (leaves_early, "more than one exit"),
        (counting("0", "add i8 %i, 4", "ult", "%n"), "may wrap round"),
        (counting("1", "shl i8 %i, 1", "ult", "%n"), "steps by a constant"),
    ] {
        let (function, layout) = (&module.functions[0], &module.layout);
        let cfg = Cfg::new(function);
        assert!(structured_loops(function, layout, &cfg).is_empty(), "{reason}");
        assert!(why_unstructured(function, layout, &cfg, LoopId(0)).contains(reason), "{reason}");
    }
}
