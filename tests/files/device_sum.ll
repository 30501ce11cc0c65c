; A sum of 16 floats is the device's own instruction, whatever else happens to its loop. Other widths are IEEE.
; RUN:
; COUNT: 1 fadd <16 x float>
; COUNT: 1 fsub <16 x float>
; LACKS: fadd <32 x float>
target triple = "aie2"

define void @in_a_loop(ptr %a, ptr %b, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr <16 x float>, ptr %a, i32 %i
  %to = getelementptr <16 x float>, ptr %b, i32 %i
  %x = load <16 x float>, ptr %from, align 4
  %y = load <16 x float>, ptr %to, align 4
  %s = fadd <16 x float> %x, %y
  store <16 x float> %s, ptr %to, align 4
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The adder flushes a subnormal, so this is not %x.
define <16 x float> @less_zero(<16 x float> %x) {
  %s = fsub <16 x float> %x, zeroinitializer
  ret <16 x float> %s
}

define <32 x float> @wider(<32 x float> %x, <32 x float> %y) {
  %s = fadd <32 x float> %x, %y
  ret <32 x float> %s
}
