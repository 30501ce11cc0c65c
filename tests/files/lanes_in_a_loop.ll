; A loop over the lanes of a loaded vector, with its sum in a struct.
; RUN: --cost aie2
; USES: reload-lanes split-aggregates
; AT-MOST: 21 cycles
define i16 @sum(ptr align 64 %row) {
entry:
  %lanes = load <32 x i16>, ptr %row, align 64
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %state = phi { i16 } [ zeroinitializer, %entry ], [ %updated, %loop ]
  %total = extractvalue { i16 } %state, 0
  %lane = extractelement <32 x i16> %lanes, i32 %i
  %sum = add i16 %total, %lane
  %updated = insertvalue { i16 } %state, i16 %sum, 0
  %next = add nuw nsw i32 %i, 1
  %more = icmp ne i32 %next, 32
  br i1 %more, label %loop, label %exit
exit:
  ret i16 %sum
}
