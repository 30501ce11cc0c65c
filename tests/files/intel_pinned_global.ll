; No use of a pinned global's load may land after a store or a call, whatever the model and however little is gained.
; RUN: --cost genx --rewrite-all
; COUNT: 5 rdregion
; RUN: --cost generic --rewrite-all

@g = external global <4 x i32> #0

; The whole read is the identity, and also the copy.
define <4 x i32> @copy_stays(<4 x i32> %x) {
  %view = call <4 x i32> @llvm.genx.vload.v4i32.p0(ptr @g)
  %copy = call <4 x i32> @llvm.genx.rdregioni.v4i32.v4i32.i16(<4 x i32> %view, i32 0, i32 4, i32 1, i16 0, i32 undef)
  call void @llvm.genx.vstore.v4i32.p0(<4 x i32> %x, ptr @g)
  ret <4 x i32> %copy
}

; The merged read has to happen before the store, and so has the bitcast that it needs.
define <2 x i16> @merged_read_moves_up(<4 x i32> %x) {
  %view = load volatile <4 x i32>, ptr @g
  %pair = call <2 x i32> @llvm.genx.rdregioni.v2i32.v4i32.i16(<4 x i32> %view, i32 0, i32 2, i32 1, i16 8, i32 undef)
  store volatile <4 x i32> %x, ptr @g
  %words = bitcast <2 x i32> %pair to <4 x i16>
  %odd = call <2 x i16> @llvm.genx.rdregioni.v2i16.v4i16.i16(<4 x i16> %words, i32 0, i32 2, i32 2, i16 2, i32 undef)
  ret <2 x i16> %odd
}

; Without the copy the write would be in place, and would happen after the first store.
define void @write_in_place(<4 x i32> %x, i32 %y) {
  %view = call <4 x i32> @llvm.genx.vload.v4i32.p0(ptr @g)
  %copy = call <4 x i32> @llvm.genx.rdregioni.v4i32.v4i32.i16(<4 x i32> %view, i32 0, i32 4, i32 1, i16 0, i32 undef)
  %new = call <4 x i32> @llvm.genx.wrregioni.v4i32.i32.i16.i1(<4 x i32> %copy, i32 %y, i32 0, i32 1, i32 0, i16 4, i32 undef, i1 true)
  call void @llvm.genx.vstore.v4i32.p0(<4 x i32> %x, ptr @g)
  call void @llvm.genx.vstore.v4i32.p0(<4 x i32> %new, ptr @g)
  ret void
}

define <4 x i32> @across_a_call() {
  %view = call <4 x i32> @llvm.genx.vload.v4i32.p0(ptr @g)
  %copy = call <4 x i32> @llvm.genx.rdregioni.v4i32.v4i32.i16(<4 x i32> %view, i32 0, i32 4, i32 1, i16 0, i32 undef)
  call void @other()
  ret <4 x i32> %copy
}

define void @round_a_loop(<4 x i32> %x, ptr %out) {
entry:
  %view = call <4 x i32> @llvm.genx.vload.v4i32.p0(ptr @g)
  %copy = call <4 x i32> @llvm.genx.rdregioni.v4i32.v4i32.i16(<4 x i32> %view, i32 0, i32 4, i32 1, i16 0, i32 undef)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %to = getelementptr <4 x i32>, ptr %out, i32 %i
  store <4 x i32> %copy, ptr %to, align 4
  call void @llvm.genx.vstore.v4i32.p0(<4 x i32> %x, ptr @g)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare <4 x i32> @llvm.genx.vload.v4i32.p0(ptr)
declare <4 x i32> @llvm.genx.rdregioni.v4i32.v4i32.i16(<4 x i32>, i32, i32, i32, i16, i32)
declare void @llvm.genx.vstore.v4i32.p0(<4 x i32>, ptr)
declare <2 x i32> @llvm.genx.rdregioni.v2i32.v4i32.i16(<4 x i32>, i32, i32, i32, i16, i32)
declare <2 x i16> @llvm.genx.rdregioni.v2i16.v4i16.i16(<4 x i16>, i32, i32, i32, i16, i32)
declare <4 x i32> @llvm.genx.wrregioni.v4i32.i32.i16.i1(<4 x i32>, i32, i32, i32, i32, i16, i32, i1)
declare void @other()

attributes #0 = { "genx_volatile" }
