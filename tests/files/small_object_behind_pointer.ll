; No load takes a whole word where it may read a smaller object: LLVM would move the store past it.
; RUN:
; LACKS: load <8 x i32>
; LACKS: load <16 x i16>
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2"
%struct.row = type { [12 x i16] }
@row = global [12 x i16] zeroinitializer, align 32
@other_name = alias [12 x i16], ptr @row

define void @through_alias(ptr %out, i32 %k) {
  %at = getelementptr i16, ptr @row, i32 %k
  store i16 5, ptr %at
  %x = load <12 x i16>, ptr @other_name, align 2
  %y = add <12 x i16> %x, %x
  store <12 x i16> %y, ptr %out, align 2
  ret void
}

; The caller may pass @row.
define void @through_parameter(ptr align 32 %in, ptr %out, i32 %k) {
  %at = getelementptr i16, ptr @row, i32 %k
  store i16 5, ptr %at
  %x = load <12 x i16>, ptr %in, align 32
  %y = add <12 x i16> %x, %x
  store <12 x i16> %y, ptr %out, align 2
  ret void
}

define void @by_value(ptr byval(%struct.row) align 32 %in, ptr %out, i32 %k) {
  %at = getelementptr i16, ptr %in, i32 %k
  store i16 5, ptr %at
  %x = load <12 x i16>, ptr %in, align 32
  %y = add <12 x i16> %x, %x
  store <12 x i16> %y, ptr %out, align 2
  ret void
}
