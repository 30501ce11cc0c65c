; A rule that sampling refutes stops the run, unless it is disabled.
; RUN: --cost aie2 --rules refuted_rule.rules
; FAILS: refuted_rule.rules:2:1: the rule `halve` is wrong
; FAILS: x: i32 = -
; RUN: --cost aie2 --rules refuted_rule.rules --disable halve
; HAS: sdiv
define i32 @f(i32 %x) {
  %half = sdiv i32 %x, 2
  ret i32 %half
}
