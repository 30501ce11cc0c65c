; Peano's runtime library cannot convert a float to more than 32 bits, nor divide such integers with a sign.
; RUN: --cost aie2
; LACKS: fptosi
; LACKS: fptoui
; LACKS: sdiv
; LACKS: srem
; LACKS: @__fix
; LACKS: @__divdi3
define i64 @from_float(float %x) {
  %r = fptosi float %x to i64
  ret i64 %r
}

define i48 @from_half(half %x) {
  %r = fptoui half %x to i48
  ret i48 %r
}

define i40 @saturated(double %x) {
  %r = call i40 @llvm.fptosi.sat.i40.f64(double %x)
  ret i40 %r
}

define i64 @by_name(double %x) {
  %r = call i64 @__fixunsdfdi(double %x)
  ret i64 %r
}

define i64 @divide(i64 %a, i64 %b) {
  %quotient = sdiv i64 %a, %b
  %tenth = call i64 @__divdi3(i64 %quotient, i64 10)
  %r = srem i64 %tenth, -7
  ret i64 %r
}

; The recipe converts to i64 on its way.
define double @remainder_of(double %a, double %b) {
  %r = frem double %a, %b
  ret double %r
}

declare i40 @llvm.fptosi.sat.i40.f64(double)
declare i64 @__fixunsdfdi(double)
declare i64 @__divdi3(i64, i64)
