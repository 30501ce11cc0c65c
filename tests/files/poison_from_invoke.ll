; Values from elsewhere may be poison in one lane, and are frozen before that can spread to the next.
; RUN:
; HAS: freeze <32 x i16>
; COUNT: 2 freeze
target triple = "aie2"

define <32 x i16> @invoked(<32 x i16> noundef %x) personality ptr @personality {
  %v = invoke <32 x i16> @source() to label %ok unwind label %failed
ok:
  %r = shufflevector <32 x i16> %v, <32 x i16> %x, <32 x i32> <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31, i32 32>
  ret <32 x i16> %r
failed:
  %pad = landingpad { ptr, i32 } cleanup
  ret <32 x i16> %x
}

define <32 x i16> @widened_first(<32 x i16> noundef %x, i8 %byte) {
  %lane = zext i8 %byte to i16
  %v = insertelement <32 x i16> %x, i16 %lane, i32 2
  %r = mul <32 x i16> %v, %v
  ret <32 x i16> %r
}

declare <32 x i16> @source()
declare i32 @personality(...)
