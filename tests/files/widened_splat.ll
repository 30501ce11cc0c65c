; A scalar is widened before it is spread, but the multiplier wants it narrow.
; RUN: --cost aie2
; COUNT: 1 mul.conf
define <32 x i32> @f(<32 x i16> %x, i16 %gain) {
  %wide.gain = sext i16 %gain to i32
  %first = insertelement <32 x i32> poison, i32 %wide.gain, i32 0
  %gains = shufflevector <32 x i32> %first, <32 x i32> poison, <32 x i32> zeroinitializer
  %wide = sext <32 x i16> %x to <32 x i32>
  %product = mul <32 x i32> %wide, %gains
  ret <32 x i32> %product
}
