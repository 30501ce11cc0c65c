; Only lane 0 of the parameter is not poison, and AIE2 cannot freeze its type.
; RUN:
; COUNT: 8 freeze i8
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2"
define internal <8 x i32> @widen(<8 x i8> %bytes) noinline {
  %words = sext <8 x i8> %bytes to <8 x i32>
  ret <8 x i32> %words
}

define i32 @first(i8 %x) {
  %lone = insertelement <8 x i8> poison, i8 %x, i32 0
  %words = call <8 x i32> @widen(<8 x i8> %lone)
  %first = extractelement <8 x i32> %words, i32 0
  ret i32 %first
}
