; The bound comes from the allocation's bytes. The body runs once whatever the count, no load passes the count, and
; what is used afterwards is what the last real trip left.
; RUN: --cost xe
; USES: bound-loop
; HAS: icmp ne i32 %trip.next, 6
; HAS: icmp ne i32 %trip.next, 11
; RUN: --cost xe --set loops.indexed_access_cycles=0
; LACKS: trip.next
; RUN: --cost xe --disable loop-bounding
; LACKS: trip.next

define i32 @carried_and_last(i32 %count, ptr %p) {
entry:
  %a = alloca [6 x i32]
  %n = srem i32 %count, 7
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more.sum, %loop ]
  %from = getelementptr i32, ptr %p, i32 %i
  %x = load i32, ptr %from
  %at = getelementptr inbounds [6 x i32], ptr %a, i32 0, i32 %i
  store i32 %x, ptr %at
  %more.sum = add i32 %sum, %x
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %first = load i32, ptr %a
  %r0 = xor i32 %first, %more.sum
  %r1 = sub i32 %r0, %x
  %r2 = mul i32 %r1, %next
  ret i32 %r2
}

; There are two arrays' worth of elements, and the access is one further on.
define i32 @larger_than_its_type(i32 %count, ptr %p) {
entry:
  %a = alloca [6 x i32], i32 2
  %n = srem i32 %count, 12
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds [6 x i32], ptr %a, i32 0, i32 %i
  %beyond = getelementptr inbounds i32, ptr %at, i32 1
  store i32 %i, ptr %beyond
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %second = getelementptr i32, ptr %a, i32 1
  %first = load i32, ptr %second
  ret i32 %first
}
