; A function that Peano's libm lacks, and that no rule computes, would fail only at link time.
; RUN: --cost aie2
; FAILS: libm_without_route.ll:7:
; FAILS: Peano's libm lacks it; define it in this module, or mark the call `nobuiltin`
define float @f(float %x) {
  %square = fmul float %x, %x
  %r = call float @cbrtf(float %square)
  ret float %r
}

declare float @cbrtf(float)
