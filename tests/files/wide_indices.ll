; Addresses have 20 bits, so 64-bit index arithmetic is not needed.
; No target datalayout is stated, so the model's applies.
; RUN: --cost aie2
; USES: plain-address
; LACKS: mul nsw i64
define i32 @f(ptr %table, i8 %row, i8 %column) {
  %wide.row = zext i8 %row to i64
  %wide.column = zext i8 %column to i64
  %start = mul nsw i64 %wide.row, 12
  %index = add nsw i64 %start, %wide.column
  %at = getelementptr inbounds i32, ptr %table, i64 %index
  %x = load i32, ptr %at
  ret i32 %x
}
