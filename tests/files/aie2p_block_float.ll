; Block floating point rounds the factors, so only its own mode uses it. The mode before says what it would gain.
; RUN: --fp fast
; LACKS: bfp16
; SAYS: --fp block gives
; AT-MOST: 684 cycles
;
; RUN: --fp block
; HAS: BFP576.BFP576.ACC2048.mac.conf
; AT-MOST: 212 cycles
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
  %sum = phi float [ 0.0, %column ], [ %sum.next, %term ]
  %at.a = getelementptr inbounds [32 x bfloat], ptr %a, i32 %i, i32 %k
  %at.b = getelementptr inbounds [32 x bfloat], ptr %b, i32 %k, i32 %j
  %x = load bfloat, ptr %at.a
  %y = load bfloat, ptr %at.b
  %wide.x = fpext bfloat %x to float
  %wide.y = fpext bfloat %y to float
  %product = fmul float %wide.x, %wide.y
  %sum.next = fadd float %sum, %product
  %k.next = add nuw nsw i32 %k, 1
  %k.done = icmp eq i32 %k.next, 32
  br i1 %k.done, label %column.end, label %term

column.end:
  %at.c = getelementptr inbounds [32 x float], ptr %c, i32 %i, i32 %j
  store float %sum.next, ptr %at.c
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
