; A scalar from elsewhere may be poison, and is frozen before it can spoil the lane beside its own.
; RUN:
; COUNT: 1 freeze
target triple = "aie2"

define <32 x i16> @widened_first(<32 x i16> noundef %x, i8 %byte) {
  %lane = zext i8 %byte to i16
  %v = insertelement <32 x i16> %x, i16 %lane, i32 2
  %r = mul <32 x i16> %v, %v
  ret <32 x i16> %r
}
