; The range of the widened byte decides the shift.
; RUN: --cost aie2
; USES: fold
; LACKS: lshr
define void @f(i8 %x, ptr %out) {
  %wide = zext i8 %x to i32
  %high = lshr i32 %wide, 8
  %five = or i32 %high, 5
  store i32 %five, ptr %out
  ret void
}
