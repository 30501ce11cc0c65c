; None of these loops is bounded by its array, however much that would be worth.
; RUN: --cost xe --rewrite-all --set loops.indexed_access_cycles=1000
; LACKS: icmp ne i32 %trip.next, 6
; LACKS: %due

define i32 @address_only(i32 %count, ptr %p) {
entry:
  %a = alloca [6 x i32]
  %n = srem i32 %count, 20
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr [6 x i32], ptr %a, i32 0, i32 %i
  %inside = icmp eq ptr %at, %a
  store i1 %inside, ptr %p
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}

define i32 @under_a_condition(i32 %count, ptr %p) {
entry:
  %a = alloca [6 x i32]
  %n = srem i32 %count, 20
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %inside = icmp slt i32 %i, 6
  br i1 %inside, label %then, label %latch
then:
  %at = getelementptr inbounds [6 x i32], ptr %a, i32 0, i32 %i
  store i32 %i, ptr %at
  br label %latch
latch:
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %first = load i32, ptr %a
  ret i32 %first
}

define i32 @after_a_call(i32 %count, ptr %p) {
entry:
  %a = alloca [6 x i32]
  %n = srem i32 %count, 6
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @may_not_return()
  %at = getelementptr inbounds [6 x i32], ptr %a, i32 0, i32 %i
  store i32 %i, ptr %at
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %first = load i32, ptr %a
  ret i32 %first
}

define i32 @wrapping_index(i32 %count, ptr %p) {
entry:
  %a = alloca [6 x i32]
  %n = srem i32 %count, 20
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %short = trunc i32 %i to i2
  %index = zext i2 %short to i32
  %at = getelementptr inbounds [6 x i32], ptr %a, i32 0, i32 %index
  store i32 %i, ptr %at
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %first = load i32, ptr %a
  ret i32 %first
}

define i32 @changing_bound(i32 %count, ptr %p) {
entry:
  %a = alloca [6 x i32]
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds [6 x i32], ptr %a, i32 0, i32 %i
  store i32 %i, ptr %at
  %n = xor i32 %i, 3
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %first = load i32, ptr %a
  ret i32 %first
}

define i32 @leaves_when_true(i32 %count, ptr %p) {
entry:
  %a = alloca [6 x i32]
  %n = or i32 %count, 2
  %positive = and i32 %n, 255
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds [6 x i32], ptr %a, i32 0, i32 %i
  store i32 %i, ptr %at
  %next = add nsw i32 %i, 1
  %more = icmp sge i32 %next, %positive
  br i1 %more, label %loop, label %done
done:
  %first = load i32, ptr %a
  ret i32 %first
}

declare void @may_not_return()
