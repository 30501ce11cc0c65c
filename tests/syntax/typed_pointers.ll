; What LLVM 14 reads: typed pointers, and constant expressions that later versions removed.

%node = type { i32, %node*, [2 x %leaf] }
%leaf = type <{ i8, i16 }>
%"a b" = type opaque

@root = global %node { i32 1, %node* @root, [2 x %leaf] [%leaf <{ i8 1, i16 2 }>, %leaf zeroinitializer] }
@local = addrspace(3) global [4 x float] undef, align 16
@name = private constant [4 x i8] c"a\22\\\00"

declare i32 @printf(i8*, ...)
declare void @old() argmemonly nounwind
declare void @llvm.memset.p0i8.i64(i8*, i8, i64, i1 immarg)

define i32 @walk(%node* %start, i32 (i32)* %visit, %"a b"* %handle) {
  %slot = alloca %leaf, i32 2, align 2
  %bytes = bitcast %leaf* %slot to i8*
  call void @llvm.memset.p0i8.i64(i8* align 2 %bytes, i8 0, i64 6, i1 false)
  store %leaf <{ i8 3, i16 -4 }>, %leaf* %slot
  br label %1

1:
  %2 = phi %node* [ %start, %0 ], [ %next, %1 ]
  %low = phi i64 [ and (i64 ptrtoint (%node* @root to i64), i64 31), %0 ], [ 0, %1 ]
  %link = getelementptr inbounds %node, %node* %2, i64 0, i32 1
  %next = load volatile %node*, %node** %link
  call i32 %visit(i32 zext (i1 icmp eq (i64 ptrtoint (%node* @root to i64), i64 64) to i32))
  %done = icmp eq %node* %next, null
  br i1 %done, label %4, label %1

4:
  store float 0x7FF4000000000000, float addrspace(3)* getelementptr ([4 x float], [4 x float] addrspace(3)* @local, i32 0, i32 1)
  %5 = call i32 (i8*, ...) @printf(i8* getelementptr inbounds ([4 x i8], [4 x i8]* @name, i64 0, i64 0), i32 %3)
  call void bitcast (void ()* @old to void (i32)*)(i32 %5)
  ret i32 %5
}
