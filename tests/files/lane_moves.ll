; A chain of moves collapses to one instruction, or to none.
; RUN: --cost aie2
; USES: collapse-chain fit-cast lane-map
; COUNT: 1 @llvm.aie2.vshuffle
; LACKS: shufflevector
define <32 x i16> @even_lanes(<32 x i16> %a, <32 x i16> %b) {
  %words.a = bitcast <32 x i16> %a to <16 x i32>
  %words.b = bitcast <32 x i16> %b to <16 x i32>
  %both = shufflevector <16 x i32> %words.a, <16 x i32> %words.b, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %even = shufflevector <32 x i32> %both, <32 x i32> poison, <16 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14, i32 16, i32 18, i32 20, i32 22, i32 24, i32 26, i32 28, i32 30>
  %halves = bitcast <16 x i32> %even to <32 x i16>
  ret <32 x i16> %halves
}

define <8 x i32> @reversed_twice(<8 x i32> %x) {
  %once = shufflevector <8 x i32> %x, <8 x i32> poison, <8 x i32> <i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  %twice = shufflevector <8 x i32> %once, <8 x i32> poison, <8 x i32> <i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  ret <8 x i32> %twice
}
