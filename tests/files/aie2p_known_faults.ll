; Shapes that some release of Peano gets wrong on AIE2P.
; RUN:
; IN-ORDER: acc32.srs ... vshift ... unpack ... phi <64 x i32>
; LACKS: phi <16 x i32>
target triple = "aie2p"

define <32 x i16> @low_products(<32 x i8> %a, <32 x i8> %b) {
  %product = mul <32 x i8> %a, %b
  %wide = sext <32 x i8> %product to <32 x i16>
  ret <32 x i16> %wide
}

define void @wide_sum(ptr noalias align 64 %terms, ptr noalias align 64 %out) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi <128 x i32> [ zeroinitializer, %entry ], [ %sum.next, %loop ]
  %at = getelementptr <128 x i16>, ptr %terms, i32 %i
  %x = load <128 x i16>, ptr %at, align 64
  %wide = sext <128 x i16> %x to <128 x i32>
  %square = mul <128 x i32> %wide, %wide
  %sum.next = add <128 x i32> %sum, %square
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %exit

exit:
  store <128 x i32> %sum.next, ptr %out, align 64
  ret void
}
