; RUN:
; LACKS: load <8 x i32>
; LACKS: load <16 x i16>
; LACKS: load <16 x i32>
; SAYS: it reads an object that is smaller than a vector
; A 24-byte stack array and a 24-byte global, each written and then read by a vector load.
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2"
@t = dso_local global [6 x i32] zeroinitializer, align 4
define void @g(ptr noalias align 32 %out, i32 %k, i32 %v) {
  %p = getelementptr inbounds [6 x i32], ptr @t, i32 0, i32 %k
  store i32 %v, ptr %p, align 4
  %x = load <6 x i32>, ptr @t, align 4
  %y = mul <6 x i32> %x, %x
  store <6 x i32> %y, ptr %out, align 32
  ret void
}
define void @s(ptr noalias align 32 %out, ptr %in, i32 %k, i32 %v) {
  %a = alloca [12 x i16], align 2
  call void @fill(ptr %a)
  %p = getelementptr inbounds [12 x i16], ptr %a, i32 0, i32 %k
  %w = trunc i32 %v to i16
  store i16 %w, ptr %p, align 2
  %x = load <12 x i16>, ptr %a, align 2
  %y = mul <12 x i16> %x, %x
  store <12 x i16> %y, ptr %out, align 32
  ret void
}
declare void @fill(ptr)

; The count is unknown, but no whole vector fits the global.
define void @counted(ptr noalias align 32 %out, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr @t, i32 %i
  %to = getelementptr i32, ptr %out, i32 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  store i32 %y, ptr %to
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
