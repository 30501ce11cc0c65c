; RUN: --cost aie2
; USES: expand-masked-load expand-masked-store
; LACKS: @llvm.masked
define void @f(ptr align 64 %out, ptr align 64 %in, i16 %bits) {
  %mask = bitcast i16 %bits to <16 x i1>
  %x = call <16 x i32> @llvm.masked.load.v16i32.p0(ptr %in, i32 4, <16 x i1> %mask, <16 x i32> zeroinitializer)
  call void @llvm.masked.store.v16i32.p0(<16 x i32> %x, ptr %out, i32 4, <16 x i1> %mask)
  ret void
}

declare <16 x i32> @llvm.masked.load.v16i32.p0(ptr, i32, <16 x i1>, <16 x i32>)
declare void @llvm.masked.store.v16i32.p0(<16 x i32>, ptr, i32, <16 x i1>)
