use super::allowed::{Results, Use};
use super::formula::{Formula, Value};
use super::{Device, Recipe, is_right, search};
use crate::ir::Type;
use crate::ops::{Arithmetic, FpMode, Generic, Modes, Op, Quirk};
use std::sync::Arc;

fn aie2() -> Device {
    Device { row_bytes: 16, arithmetic: Arithmetic::default() }
}

fn of_bf16(body: impl FnOnce(&mut Formula, Value) -> Value) -> Formula {
    let mut function = Formula::of(Type::BF16);
    let x = function.apply(Generic::FPExt, Type::F32, &[Formula::INPUT]);
    let y = body(&mut function, x);
    function.apply(Generic::FPTrunc, Type::BF16, &[y]);
    function
}

fn call(function: &mut Formula, name: &str, x: Value) -> Value {
    function.apply(Op::known(name), Type::F32, &[x])
}

fn tanh() -> Formula {
    of_bf16(|function, x| call(function, "llvm.tanh", x))
}

fn silu() -> Formula {
    of_bf16(|function, x| {
        let negated = function.op(Generic::FNeg, &[x]);
        let power = call(function, "llvm.exp", negated);
        let sum = function.op_with(Generic::FAdd, power, 1_f32.to_bits().into());
        function.op(Generic::FDiv, &[x, sum])
    })
}

fn results(function: &Formula, fp: FpMode) -> Results {
    Results::of(function, fp, Use::AsItIs).unwrap()
}

/// Each input with the recipe's result, as floats.
fn outputs(recipe: &Recipe) -> impl Iterator<Item = (f32, f32)> {
    let inputs: Vec<u16> = (0..=u16::MAX).collect();
    let computed = recipe.formula.evaluate(&inputs, &recipe.tables, &|_| 0).unwrap();
    let float = |bits: u64| f32::from_bits((bits as u32) << 16);
    inputs.into_iter().zip(computed).map(move |(input, bits)| (float(input.into()), float(bits.unwrap())))
}

/// By how many units in the last place of a bf16 a result is off.
fn error(result: f32, exact: f64) -> f64 {
    (f64::from(result) - exact).abs() / 2_f64.powi(exact.abs().log2().floor().max(-126.0) as i32 - 7)
}

#[test]
fn an_exact_recipe_is_correctly_rounded() {
    let recipe = search(&results(&tanh(), FpMode::Exact), aie2(), 2048).recipe.unwrap();
    assert!(recipe.table_bytes() <= 2048);
    for (x, y) in outputs(&recipe) {
        let is_right = if x.is_nan() { y.is_nan() } else { error(y, f64::from(x).tanh()) <= 0.5001 };
        assert!(is_right && (x.is_nan() || x.is_sign_negative() == y.is_sign_negative()), "{x} gives {y}");
    }
}

#[test]
fn a_fast_recipe_is_one_unit_from_the_rounded_result_all_down_the_tail() {
    let recipe = search(&results(&silu(), FpMode::Fast), aie2(), 2048).recipe.unwrap();
    let tiny = 2_f64.powi(-100);
    for (x, y) in outputs(&recipe).filter(|(x, _)| x.abs() < 1e30 || x.is_nan()) {
        let exact = f64::from(x) / (1.0 + f64::from(-x).exp());
        let is_close = match exact.abs() {
            _ if x.is_nan() => y.is_nan(),
            size if size < tiny => f64::from(y.abs()) <= 1.01 * tiny,
            // The unit doubles at a power of two.
            _ => error(y, exact) <= 1.501 || error(exact as f32, y.into()) <= 1.501,
        };
        assert!(is_close, "{x} gives {y}, not {exact}");
    }
}

#[test]
fn a_fast_recipe_of_float_lines_is_one_unit_from_the_rounded_result() {
    let recipe = search(&results(&tanh(), FpMode::Fast), aie2(), 256).recipe.unwrap();
    assert!(recipe.formula.operations().any(|(_, op)| op.name() == "acc.fmul2"));
    let tiny = 2_f64.powi(-100);
    for (x, y) in outputs(&recipe) {
        let exact = f64::from(x).tanh();
        let is_close = match exact.abs() {
            _ if x.is_nan() => y.is_nan(),
            size if size < tiny => f64::from(y.abs()) <= tiny,
            _ => error(y, exact) <= 1.501 || error(exact as f32, y.into()) <= 1.501,
        };
        assert!(is_close, "{x} gives {y}, not {exact}");
    }
}

#[test]
fn residuals_give_every_bit_of_a_function_whose_results_do_not_fit() {
    let recipe = search(&results(&silu(), FpMode::Exact), aie2(), 2048).recipe.unwrap();
    assert_eq!(recipe.tables.len(), 2);
    for (x, y) in outputs(&recipe) {
        let exact = x / (1.0 + f64::from(-x).exp() as f32);
        let rounded = (exact.to_bits() + 0x7fff * u32::from(!exact.is_nan()) + (exact.to_bits() >> 16 & 1)) & !0xffff;
        assert!(if exact.is_nan() { y.is_nan() } else { y.to_bits() == rounded }, "{x} gives {y}, not {exact}");
    }
}

#[test]
fn the_check_tries_an_unconfirmed_quirk_both_ways() {
    let same = of_bf16(|_, x| x);
    let mut formula = Formula::of(Type::BF16);
    let wide = formula.on_device("acc.widen", Modes::default(), Type::F32, &[Formula::INPUT]);
    formula.on_device("acc.narrow", Modes { rounding: Some(12), saturation: None }, Type::BF16, &[wide]);
    let (recipe, results) = (Recipe { formula, tables: Vec::new() }, results(&same, FpMode::Exact));
    let doubtful = Arithmetic { unconfirmed: vec![Quirk::NarrowingFlushes].into(), ..Arithmetic::default() };
    assert!(is_right(&recipe, &results, Arithmetic::default()));
    assert!(!is_right(&recipe, &results, doubtful));
}

#[test]
fn a_table_that_does_not_fit_is_asked_for() {
    let results = results(&silu(), FpMode::Exact);
    let found = search(&results, aie2(), 1024);
    assert!(found.recipe.is_none());
    let wanted = found.wanted_bytes.unwrap();
    assert_eq!(search(&results, aie2(), wanted).recipe.unwrap().table_bytes(), wanted);
}

#[test]
fn the_check_notices_one_wrong_entry_and_a_table_that_is_too_short() {
    let results = results(&tanh(), FpMode::Exact);
    let spoilt = |spoil: fn(&mut Vec<u64>)| {
        let mut recipe = Arc::into_inner(search(&results, aie2(), 4096).recipe.unwrap()).unwrap();
        spoil(&mut Arc::get_mut(&mut recipe.tables[0]).unwrap().entries);
        is_right(&recipe, &results, Arithmetic::default())
    };
    assert!(spoilt(|_| {}));
    assert!(!spoilt(|entries| entries[300] ^= 1));
    assert!(!spoilt(|entries| entries.truncate(entries.len() - 1)));
}

#[test]
fn a_bound_after_the_rounding_stays_exact() {
    let mut bounded = tanh();
    let (rounded, half) = (bounded.result(), 0x3f00);
    bounded.op_with(Generic::MinNum, rounded, half);
    let results = results(&bounded, FpMode::Fast);
    let two = 0x4000;
    assert_eq!([half - 1, half, half + 1].map(|bits| results.allows(two, bits as u64)), [false, true, false]);
}

#[test]
fn a_bound_before_the_rounding_stays_exact() {
    let bounded = of_bf16(|function, x| {
        let power = call(function, "llvm.exp", x);
        function.op_with(Generic::MinNum, power, 6_f32.to_bits().into())
    });
    let (results, two, six) = (results(&bounded, FpMode::Fast), 0x4000, 0x40c0);
    assert_eq!([six - 1, six, six + 1].map(|bits| results.allows(two, bits)), [false, true, false]);
    let (one, e) = (0x3f80, 0x402e);
    assert_eq!([e - 2, e - 1, e + 1, e + 2].map(|bits| results.allows(one, bits)), [false, true, true, false]);
}

#[test]
fn a_jump_stays_where_it_is() {
    let mut stepped = tanh();
    let rounded = stepped.result();
    let (one, eight) = (stepped.constant(Type::BF16, 0x3f80), stepped.constant(Type::BF16, 0x4100));
    let is_one = stepped.apply(Op::known("fcmp.oge"), Type::I1, &[rounded, one]);
    stepped.op(Generic::Select, &[is_one, eight, rounded]);
    let results = results(&stepped, FpMode::Fast);
    let (just_below, far_above) = (0x4043, 0x4200);
    assert_eq!([0x3f7f, 0x4000, 0x4100].map(|bits| results.allows(just_below, bits)), [true, false, false]);
    assert_eq!([0x3f7f, 0x4000, 0x4100].map(|bits| results.allows(far_above, bits)), [false, false, true]);
}

#[test]
fn a_large_factor_stays_finite_and_keeps_its_digits() {
    let mut power = Formula::of(Type::BF16);
    let x = power.apply(Generic::FPExt, Type::F32, &[Formula::INPUT]);
    call(&mut power, "llvm.exp", x);
    let results = Results::of(&power, FpMode::Fast, Use::Factor).unwrap();
    let (eighty, result, infinity) = (0x42a0, 0x792b, 0x7f80);
    assert_eq!([result, result + 3, infinity].map(|bits| results.allows(eighty, bits)), [true, false, false]);
}

#[test]
fn a_bf16_library_call_gets_one_unit() {
    let mut function = Formula::of(Type::BF16);
    function.apply(Op::known("llvm.exp"), Type::BF16, &[Formula::INPUT]);
    let (results, one, e) = (results(&function, FpMode::Fast), 0x3f80, 0x402e);
    assert_eq!([e - 2, e - 1, e + 1, e + 2].map(|bits| results.allows(one, bits)), [false, true, true, false]);
}
