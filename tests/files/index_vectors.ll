; What LLVM's vectorizer leaves at two lanes: addresses come out of a vector of indices.
; RUN: --cost aie2
; SAYS: vectorized
; AT-MOST: 145 cycles
define void @even_words(ptr noalias align 32 %out, ptr align 32 %in) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %both = phi <2 x i32> [ <i32 0, i32 1>, %entry ], [ %both.next, %loop ]
  %doubled = shl <2 x i32> %both, splat (i32 1)
  %first = extractelement <2 x i32> %doubled, i64 0
  %second = extractelement <2 x i32> %doubled, i64 1
  %p = getelementptr i32, ptr %in, i32 %first
  %q = getelementptr i32, ptr %in, i32 %second
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  %half = insertelement <2 x i32> poison, i32 %x, i64 0
  %pair = insertelement <2 x i32> %half, i32 %y, i64 1
  %to = getelementptr i32, ptr %out, i32 %i
  store <2 x i32> %pair, ptr %to, align 4
  %both.next = add <2 x i32> %both, splat (i32 2)
  %next = add i32 %i, 2
  %more = icmp ult i32 %next, 512
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
