; Unsigned activations times signed weights, on AIE2P's 8x8x8 mode.
; RUN:
; SAYS: in 8x8x8 matrix products
; HAS: i32 264)
; AT-MOST: 186 cycles
target triple = "aie2p"

define void @product(ptr noalias align 64 %a, ptr noalias align 64 %b, ptr noalias align 64 %c) {
entry:
  br label %row

row:
  %i = phi i32 [ 0, %entry ], [ %i.next, %row.end ]
  br label %column

column:
  %j = phi i32 [ 0, %row ], [ %j.next, %column.end ]
  br label %term

term:
  %k = phi i32 [ 0, %column ], [ %k.next, %term ]
  %sum = phi i32 [ 0, %column ], [ %sum.next, %term ]
  %at.a = getelementptr inbounds [32 x i8], ptr %a, i32 %i, i32 %k
  %at.b = getelementptr inbounds [32 x i8], ptr %b, i32 %k, i32 %j
  %x = load i8, ptr %at.a
  %y = load i8, ptr %at.b
  %wide.x = zext i8 %x to i32
  %wide.y = sext i8 %y to i32
  %product = mul i32 %wide.x, %wide.y
  %sum.next = add i32 %sum, %product
  %k.next = add nuw nsw i32 %k, 1
  %k.done = icmp eq i32 %k.next, 32
  br i1 %k.done, label %column.end, label %term

column.end:
  %at.c = getelementptr inbounds [32 x i32], ptr %c, i32 %i, i32 %j
  store i32 %sum.next, ptr %at.c
  %j.next = add nuw nsw i32 %j, 1
  %j.done = icmp eq i32 %j.next, 32
  br i1 %j.done, label %row.end, label %column

row.end:
  %i.next = add nuw nsw i32 %i, 1
  %i.done = icmp eq i32 %i.next, 16
  br i1 %i.done, label %exit, label %row

exit:
  ret void
}
