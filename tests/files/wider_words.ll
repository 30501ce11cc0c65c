; The width of a memory word comes from the model.
; RUN: --cost aie2 --set memory.access_bits=512
; COUNT: 2 load <16 x i32>
; COUNT: 1 vshift
; LACKS: align 32
define <32 x i16> @load(ptr %p) {
  %x = load <32 x i16>, ptr %p, align 2
  ret <32 x i16> %x
}
