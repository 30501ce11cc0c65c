; The member becomes x - x, and only then zero.
; RUN: --cost aie2
; LACKS: overflow
define void @nothing(ptr %p) {
  %x = load <5 x i8>, ptr %p, align 1
  %pair = call { <5 x i8>, <5 x i1> } @llvm.ssub.with.overflow.v5i8(<5 x i8> %x, <5 x i8> %x)
  %zero = extractvalue { <5 x i8>, <5 x i1> } %pair, 0
  store <5 x i8> %zero, ptr %p, align 1
  ret void
}

declare { <5 x i8>, <5 x i1> } @llvm.ssub.with.overflow.v5i8(<5 x i8>, <5 x i8>)
