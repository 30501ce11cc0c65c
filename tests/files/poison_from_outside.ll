; Only lane 0 of the parameter, and of the call's result, is not poison. Picking the even lanes must keep it so.
; RUN: --cost aie2
define <16 x i16> @evens(<32 x i16> %all) noinline {
  %evens = shufflevector <32 x i16> %all, <32 x i16> poison, <16 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14, i32 16, i32 18, i32 20, i32 22, i32 24, i32 26, i32 28, i32 30>
  ret <16 x i16> %evens
}

define internal <32 x i16> @lone(i16 %x) noinline {
  %lone = insertelement <32 x i16> poison, i16 %x, i32 0
  ret <32 x i16> %lone
}

define i16 @both(i16 %x) {
  %lone = call <32 x i16> @lone(i16 %x)
  %here = shufflevector <32 x i16> %lone, <32 x i16> poison, <16 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14, i32 16, i32 18, i32 20, i32 22, i32 24, i32 26, i32 28, i32 30>
  %there = call <16 x i16> @evens(<32 x i16> %lone)
  %sums = add <16 x i16> %here, %there
  %first = extractelement <16 x i16> %sums, i32 0
  ret i16 %first
}
