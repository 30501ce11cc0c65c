; A lane that is out of range is poison, which must not reach the lanes that it is packed with.
; RUN: --cost aie2 --extractor greedy
; HAS: freeze
define void @into_a_word(ptr noalias %from, ptr noalias %to) {
  %x = load <4 x float>, ptr %from, align 4
  %y = fptoui <4 x float> %x to <4 x i16>
  store <4 x i16> %y, ptr %to, align 2
  ret void
}

define void @into_a_vector(ptr noalias %from, ptr noalias %to) {
  %x = load <8 x double>, ptr %from, align 4
  %y = fptosi <8 x double> %x to <8 x i16>
  store <8 x i16> %y, ptr %to, align 2
  ret void
}
