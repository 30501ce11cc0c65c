; A `nobuiltin` call is of the program's own function, however that is said.
; RUN:
; COUNT: 2 call float @sqrtf
; COUNT: 1 call float @floorf
; COUNT: 1 call float @ceilf
; COUNT: 1 call float @truncf
; LACKS: call float @roundf
target triple = "aie2"

; Neither folded nor merged.
define float @at_the_call(float %x) {
  %a = call float @sqrtf(float 4.0) nobuiltin
  %b = call float @sqrtf(float 4.0) #0
  %least = call float @llvm.minnum.f32(float %a, float %b)
  ret float %least
}

define float @at_the_declaration(float %x) {
  %y = call float @floorf(float %x)
  ret float %y
}

define float @in_the_caller(float %x) "no-builtins" {
  %y = call float @ceilf(float %x)
  ret float %y
}

define float @by_name(float %x) #1 {
  %y = call float @truncf(float %x)
  %z = call float @roundf(float %y)
  ret float %z
}

declare float @sqrtf(float)
declare float @floorf(float) #0
declare float @ceilf(float)
declare float @truncf(float)
declare float @roundf(float)
declare float @llvm.minnum.f32(float, float)

attributes #0 = { nobuiltin }
attributes #1 = { "no-builtin-truncf" }
