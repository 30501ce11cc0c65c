; RUN: --cost aie2
; USES: expand-gather expand-scatter
; LACKS: @llvm.masked
@table = external global [16 x i32]

define void @f(ptr align 32 %p, i8 %bits) {
  %mask = bitcast i8 %bits to <8 x i1>
  %words = load <8 x i32>, ptr %p, align 32
  %indices = and <8 x i32> %words, splat (i32 15)
  %entries = getelementptr i32, ptr @table, <8 x i32> %indices
  %x = call <8 x i32> @llvm.masked.gather.v8i32.v8p0(<8 x ptr> %entries, i32 4, <8 x i1> splat (i1 true), <8 x i32> poison)
  %y = add <8 x i32> %x, %words
  call void @llvm.masked.scatter.v8i32.v8p0(<8 x i32> %y, <8 x ptr> %entries, i32 4, <8 x i1> %mask)
  ret void
}

declare <8 x i32> @llvm.masked.gather.v8i32.v8p0(<8 x ptr>, i32, <8 x i1>, <8 x i32>)
declare void @llvm.masked.scatter.v8i32.v8p0(<8 x i32>, <8 x ptr>, i32, <8 x i1>)
