; Widths, indices and constants that no register or instruction has.
; RUN: --cost aie2
; USES: build-constant expand-reduction fit-scalar index-by-halves pointer-lane
; USES: resize-by-moves scalarize split-load split-store take-part
define i32 @reduce(ptr align 64 %p) {
  %x = load <12 x i32>, ptr %p, align 64
  %sum = call i32 @llvm.vector.reduce.add.v12i32(<12 x i32> %x)
  ret i32 %sum
}

define i32 @lane(ptr align 64 %p, i32 %i) {
  %x = load <64 x i32>, ptr %p, align 64
  %index = and i32 %i, 63
  %lane = extractelement <64 x i32> %x, i32 %index
  ret i32 %lane
}

define void @constants(ptr align 64 %p, ptr align 64 %q) {
  store <8 x i64> splat (i64 4294967297), ptr %p, align 64
  %sum = add <3 x i8> <i8 1, i8 2, i8 3>, <i8 4, i8 5, i8 6>
  store <3 x i8> %sum, ptr %q, align 64
  ret void
}

define void @divide(ptr align 64 %p, ptr align 64 %q) {
  %x = load <6 x i32>, ptr %p, align 64
  %y = load <6 x i32>, ptr %q, align 64
  %odd = or <6 x i32> %y, splat (i32 1)
  %quotient = udiv <6 x i32> %x, %odd
  store <6 x i32> %quotient, ptr %p, align 64
  ret void
}

define i32 @pointers(ptr %p, i32 %i) {
  %index = and i32 %i, 7
  %indices = insertelement <2 x i32> <i32 1, i32 2>, i32 %index, i32 1
  %both = getelementptr i32, ptr %p, <2 x i32> %indices
  %second = extractelement <2 x ptr> %both, i32 1
  %x = load i32, ptr %second
  ret i32 %x
}

define <32 x i16> @widen(<32 x i8> %x) {
  %wide = zext <32 x i8> %x to <32 x i32>
  %narrow = trunc <32 x i32> %wide to <32 x i16>
  ret <32 x i16> %narrow
}

define <16 x i8> @narrow(<16 x i32> %x) {
  %narrow = trunc <16 x i32> %x to <16 x i8>
  ret <16 x i8> %narrow
}

define ptr @listed() {
  %second = extractelement <2 x ptr> <ptr @reduce, ptr @lane>, i32 1
  ret ptr %second
}

declare i32 @llvm.vector.reduce.add.v12i32(<12 x i32>)
