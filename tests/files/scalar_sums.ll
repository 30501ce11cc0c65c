; A scalar sum is correctly rounded, in far less time than the library takes.
; RUN:
; USES: float-add-inline
; LACKS: fadd
; LACKS: fsub
; AT-MOST: 127 cycles
; RUN: --disable float-add-inline
; HAS: @__addsf3
; HAS: @__subsf3
; RUN: --fp fast
; HAS: fadd float
target triple = "aie2"

define float @sum(float %a, float %b) {
  %s = fadd float %a, %b
  ret float %s
}

define float @difference(float %a, float %b) {
  %s = fsub float %a, %b
  ret float %s
}
