//! Tests of the model format and of the built-in models' verdicts.

use super::*;
use crate::diagnostic::Source;
use crate::ir::{Constant, Lane, Type};

fn aie2(overrides: &[&str]) -> Result<Model, ModelError> {
    Model::load("aie2", &overrides.iter().map(|text| text.to_string()).collect::<Vec<_>>())
}

fn ty(short: &str) -> Type {
    Type::from_short(short).unwrap()
}

/// Judges `name result operand...`, where an operand may be `type=value`.
fn judge(model: &Model, operation: &str) -> Verdict {
    let words: Vec<_> = operation.split(' ').collect();
    let operands: Vec<_> = words[2..].iter().map(|word| ty(word.split('=').next().unwrap())).collect();
    let value = |word: &str| Some(word.split_once('=')?.1.parse::<i64>().unwrap() as u64);
    let constants: Vec<_> =
        words[2..].iter().zip(&operands).map(|(w, &ty)| Some(Constant::splat(ty, value(w)?))).collect();
    let result = if words[1] == "void" { Type::VOID } else { ty(words[1]) };
    model.price(words[0], result, &operands, &constants.iter().map(Option::as_ref).collect::<Vec<_>>())
}

/// The cycles that a price takes of each resource that it uses.
fn loads(model: &Model, price: &Price) -> String {
    let name = |index: u8| model.resources().nth(index.into()).unwrap();
    let uses =
        price.uses.iter().map(|&(index, units)| format!("{}:{}", name(index), units as f64 / UNITS_PER_CYCLE as f64));
    uses.collect::<Vec<_>>().join(" ")
}

#[test]
fn every_built_in_model_loads() {
    for name in Model::built_in() {
        Model::load(name, &[]).unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn aie2_verdicts() {
    let model = aie2(&[]).unwrap();
    for (operation, expected) in [
        ("add v16i32 v16i32 v16i32", "legal"),
        ("add v32i32 v32i32 v32i32", "illegal"),
        ("fmul v2bf16 v2bf16 v2bf16", "illegal"),
        ("fmul bf16 bf16 bf16", "inexact"),
        ("fmul f32 f32 f32", "legal"),
        ("fadd f32 f32 f32", "inexact"),
        ("fadd f16 f16 f16", "discouraged"),
        ("xor v32i16 v32i16 v32i16", "illegal"),
        ("xor v32i16 v32i16 v32i16=-32768", "discouraged"),
        ("sitofp f64 i64", "discouraged"),
        ("zext i64 i20", "discouraged"),
        ("zext i64 i32", "legal"),
        ("icmp.slt v16i1 v16i32 v16i32", "illegal"),
        ("select v16i32 v16i1 v16i32 v16i32", "illegal"),
        ("bitcast i128 v4i32", "illegal"),
        ("store void v3i32 ptr", "illegal"),
        ("llvm.sqrt f32 f32", "illegal"),
        ("llvm.aie2.ext.I256.I512 v8i32 v16i32 i32=1", "legal"),
        ("llvm.aie2.ext.I256.I512 v8i32 v16i32 i32=2", "illegal"),
        ("llvm.aie2.ext.I256.I512 v8i32 v16i32 i32", "illegal"),
        ("llvm.aie2.misspelt i32", "illegal"),
        ("expf f32 f32", "illegal"),
        ("cbrtl f64 f64", "illegal"),
        ("fabsf f32 f32", "legal"),
        ("fptosi i64 f32", "illegal"),
        ("srem i40 i40 i40", "illegal"),
        ("my_kernel void ptr", "unknown"),
        ("constant v32i16 v32i16=7", "legal"),
        ("constant v8i64 v8i64=0", "illegal"),
        ("constant v8i64 v8i64=1", "illegal"),
        ("constant v4i16 v4i16=1", "illegal"),
        ("constant v32i1 v32i1=0", "illegal"),
    ] {
        let found = match judge(&model, operation) {
            Verdict::Illegal => "illegal",
            Verdict::Unknown => "unknown",
            Verdict::Legal(price) if price.is_discouraged => "discouraged",
            Verdict::Legal(price) if price.is_inexact => "inexact",
            Verdict::Legal(_) => "legal",
        };
        assert_eq!(found, expected, "{operation}");
    }
}

#[test]
fn a_choice_of_slots_loads_the_pool() {
    let model = aie2(&[]).unwrap();
    let uses = |operation| loads(&model, &judge(&model, operation).legal().unwrap());
    assert_eq!(uses("load v16bf16 ptr"), "A|B:0.5");
    assert_eq!(uses("load v8i64 ptr"), "A:2 A|B:1");
    assert_eq!(uses("bitcast v32i32 v16i64"), "M:2");
    assert_eq!(uses("bitcast v32i16 v16i32"), "");
    let ramp = Constant::from_lanes(ty("v16i32"), (0..16).map(Lane::Bits));
    assert_eq!(
        loads(&model, &model.price("constant", ramp.ty, &[], &[Some(&ramp)]).legal().unwrap()),
        "A:16 M:16 A|B:8"
    );
}

#[test]
fn fusions_are_priced_by_their_memory_side() {
    let model = aie2(&[]).unwrap();
    let store = model.fusion("store", Type::VOID, "llvm.aie2.I512.v32.acc32.srs", ty("v32i16")).unwrap();
    assert_eq!(loads(&model, &store), "S:2");
    let load = model.fusion("llvm.aie2.v16bf16.to.v16accfloat", ty("v8i64"), "load", ty("v16bf16")).unwrap();
    assert_eq!(loads(&model, &load), "A:1 A|B:0.5");
    assert_eq!(model.fusion("store", ty("v16i32"), "add", ty("v16i32")), None);
}

#[test]
fn alignment_changes_the_verdict_on_an_access() {
    let model = aie2(&[]).unwrap();
    assert_eq!(["i32", "v2i32", "v4i32", "v32i32"].map(|short| model.required_alignment(ty(short))), [1, 1, 16, 32]);
    assert!(!model.price_access("load", ty("v16i32"), 32).legal().unwrap().is_discouraged);
    assert!(model.price_access("store", ty("v16i32"), 4).legal().unwrap().is_discouraged);
    assert_eq!(model.price_access("load", ty("v8i64"), 2), Verdict::Illegal);
}

#[test]
fn overrides_reach_any_field() {
    let model = aie2(&["issue_width=1", "slots.S=2", "ops.vector_store.repeat=3", "syntax=as-is"]).unwrap();
    assert_eq!(loads(&model, &judge(&model, "store void v8i32 ptr").legal().unwrap()), "S:1.5 issue:3");
    assert_eq!(model.syntax, Syntax::AsIs);
    let model = aie2(&["ops.new={ forms = ['add -> v16i32'], illegal = 'a test' }"]).unwrap();
    assert_eq!(judge(&model, "add v16i32 v16i32 v16i32"), Verdict::Illegal);
}

#[test]
fn a_bad_override_is_named_with_its_cause() {
    for (setting, cause) in [
        ("issue_width", "expected KEY=VALUE"),
        ("issue_widht=1", "unknown field `issue_widht`"),
        ("issue_width=wide", "invalid type"),
        ("issue_width=0", "must be at least 1"),
        ("control.set=set_ctrl", "must be a known intrinsic"),
        ("remake.join=join", "must be a known intrinsic"),
        ("slots.Z=1", "no operation needs the slot `Z`"),
        ("ops.vector_stor.repeat=2", "must be an existing row"),
        ("ops.vector_store.slots=Q", "there is no slot `Q`"),
        ("a b=1", "expected"),
    ] {
        let message = aie2(&["assumed_trips=8", setting]).unwrap_err().to_string();
        assert!(message.starts_with(&format!("--set {setting}: ")) && message.contains(cause), "{message}");
    }
}

#[test]
fn a_bad_file_is_refused_at_its_line() {
    let generic = Model::built_in_text("generic").unwrap();
    for (from, to, cause) in [
        ("version = 1", "version = 2", "`version = 1`"),
        ("[\"call\"]", "[\"call(v4x32)\"]", "`v4x32` is neither a type"),
        ("call_cycles", "call_cylces", "unknown field"),
    ] {
        let text = generic.replace(from, to);
        let Err(ModelError::Malformed(error)) = Model::parse(&Source::new("m.toml", &text), &[]) else {
            panic!("{to}")
        };
        assert!(error.source_line.contains(to) && error.message.contains(cause), "{error}");
    }
}

#[test]
fn the_triple_chooses_the_model() {
    let select = |requested, triple| Model::select(requested, triple, &[]).map(|model| model.name);
    assert_eq!(select(None, Some("aie2-none-unknown-elf")).unwrap(), "aie2");
    assert_eq!(select(None, Some("aie2p-none-unknown-elf")).unwrap(), "aie2p");
    assert_eq!(select(Some("aie2"), None).unwrap(), "aie2");
    assert_eq!(select(Some("generic"), Some("aie2p")).unwrap(), "generic");
    for error in [select(None, None), select(None, Some("aie2ps")), select(Some("aie2"), Some("aie2p"))] {
        let message = error.unwrap_err().to_string();
        assert!(message.contains("aie2") && !message.contains("generic"), "{message}");
    }
}
