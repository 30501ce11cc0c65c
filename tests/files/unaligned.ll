; Vector accesses at any address, which touch no byte outside the original's.
; RUN: --cost aie2 --disable vectorize-joint
; HAS: @llvm.aie2.vshift
; SAYS: made safe to misalign
define void @f(ptr noalias %out, ptr %in) {
  %x = load <32 x i16>, ptr %in, align 2
  %y = add <32 x i16> %x, %x
  store <32 x i16> %y, ptr %out, align 2
  ret void
}
