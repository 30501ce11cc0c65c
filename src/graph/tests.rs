use super::{Affine, Alignment, GraphBuilder, Id, RegionId, VarInfo, VarSource};
use crate::cost::Model;
use crate::diagnostic::Source;
use crate::ir::{self, Type};
use crate::ops::{FpMode, Generic};

const SIGNATURE: &str = r#"
target datalayout = "e-p:20:32"
define void @f(ptr noalias align 32 %own, ptr %p, ptr %q, i32 %n, i8 %byte) {
  ret void
}"#;

/// Runs a test on an empty graph, with the parameters of [`SIGNATURE`].
pub(crate) fn with_graph(test: impl FnOnce(&mut GraphBuilder, [Id; 5])) {
    let module = ir::parse(&Source::new("f.ll", SIGNATURE)).unwrap();
    let (function, model) = (&module.functions[0], Model::load("aie2", &[]).unwrap());
    let mut graph = GraphBuilder::new(&module, function, &model, FpMode::Exact, None);
    let params = std::array::from_fn(|index| {
        let fresh = VarInfo::fresh(function.params[index].ty, RegionId::FUNCTION);
        let var = graph.new_var(VarInfo { source: VarSource::Param(index as u32), ..fresh });
        graph.read(var)
    });
    test(&mut graph, params);
}

#[test]
fn a_refinement_stands_in_one_way_only() {
    with_graph(|graph, [.., n, _]| {
        let (difference, zero) = (graph.op(Generic::Sub, &[n, n]), graph.int(Type::I32, 0));
        graph.refine(difference, zero);
        assert_eq!(graph.alternatives(difference)[..], [difference, zero]);
        assert_eq!(graph.alternatives(zero)[..], [zero]);
        assert_eq!(graph.integer(difference), Some(0));
    });
}

#[test]
fn a_union_merges_the_users_too() {
    with_graph(|graph, [.., n, _]| {
        let (sum, shift) = (graph.op(Generic::Add, &[n, n]), graph.op_with(Generic::Shl, n, 1));
        let users = [sum, shift].map(|doubled| graph.op(Generic::Xor, &[doubled, n]));
        graph.unite(sum, shift);
        graph.rebuild();
        assert_eq!(graph.find(users[0]), graph.find(users[1]));
    });
}

#[test]
fn the_simplest_spelling_has_the_fewest_operations() {
    with_graph(|graph, [.., n, _]| {
        let inverted = graph.op_with(Generic::Xor, n, -1);
        let twice = graph.op_with(Generic::Xor, inverted, -1);
        let zero = graph.int(Type::I32, 0);
        let negated = graph.op(Generic::Sub, &[zero, n]);
        let longer = graph.plus(negated, -1);
        graph.refine(twice, n);
        graph.refine(inverted, longer);
        graph.settle_simplest();
        assert_eq!((graph.simplest(twice), graph.simplest(inverted)), (n, inverted));
    });
}

#[test]
fn narrow_arithmetic_that_may_wrap_is_opaque_at_a_wider_width() {
    with_graph(|graph, [.., byte]| {
        let sum = graph.plus(byte, 100);
        assert_eq!(graph.polynomials().affine_of(sum, 8), Affine::atom(byte).shifted(100));
        assert_eq!(graph.polynomials().affine_of(sum, 20), Affine::atom(sum));
        let low = graph.op_with(Generic::And, byte, 15);
        let small_sum = graph.plus(low, 100);
        assert_eq!(graph.polynomials().affine_of(small_sum, 20), Affine::atom(low).shifted(100));
    });
}

#[test]
fn accesses_overlap_by_their_distance_or_their_bases() {
    with_graph(|graph, [own, p, q, ..]| {
        let overlap = |a: (Id, i64), b: (Id, i64)| {
            let [a, b] = [a, b].map(|(base, bytes)| graph.polynomials().address_of(base).shifted(bytes));
            graph.aliasing().may_overlap((&a, 4), (&b, 4))
        };
        assert!(overlap((p, 0), (p, 3)) && overlap((p, 3), (p, 0)));
        assert!(!overlap((p, 0), (p, 4)) && !overlap((p, 4), (p, 0)));
        assert!(overlap((p, 0), (p, 1 << 20)), "offsets wrap at 20 bits");
        assert!(overlap((p, 0), (q, 64)));
        assert!(!overlap((own, 0), (q, 0)));
    });
}

#[test]
fn an_offset_keeps_as_much_alignment_as_all_its_terms() {
    with_graph(|graph, [own, _, _, n, _]| {
        let declared = graph.aliasing().declared_alignment(own);
        let rows = Affine::atom(n).scaled(16);
        assert_eq!(
            [declared, declared.plus(&rows), declared.plus(&rows.shifted(4))].map(Alignment::bytes),
            [32, 16, 4]
        );
        assert!(declared.shifted(2).contradicts(Alignment::of(4)));
        assert!(!declared.shifted(8).contradicts(Alignment::of(4)));
    });
}
