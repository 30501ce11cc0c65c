; On a target with shufflevector, two of them become one.
; RUN: --cost generic
; USES: fit-shufflevector
; COUNT: 1 shufflevector
define <4 x float> @f(<4 x float> %x) {
  %swapped = shufflevector <4 x float> %x, <4 x float> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
  %turned = shufflevector <4 x float> %swapped, <4 x float> poison, <4 x i32> <i32 1, i32 2, i32 3, i32 0>
  ret <4 x float> %turned
}
