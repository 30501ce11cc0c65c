; A function of one bf16 becomes a table, though it is spelled with a branch and a helper.
; RUN: --fp fast
; USES: synthesize
; HAS: load.4x
; SAYS: bytes of tables in data memory
; AT-MOST: 628 cycles
;
; The exact results fit only as lines and residuals.
; RUN:
; USES: synthesize
; HAS: load.4x64
; AT-MOST: 2832 cycles
;
; Where even those are too large, the summary says what more would gain.
; RUN: --set memory.table_bytes=256
; LACKS: aie_eqsat.table
; SAYS: slowed by a lack of table memory; --set memory.table_bytes=
;
; RUN: --set memory.table_bytes=8192
; USES: synthesize
; AT-MOST: 1672 cycles
;
; RUN: --fp fast --disable synthesis
; LACKS: aie_eqsat.table
; SLOWER: 3
;
; With no instruction for the look-up, the function keeps its own recipes.
; RUN: --fp fast --set ops.gather_load.illegal=absent
; LACKS: aie_eqsat.table
target triple = "aie2"

define internal float @below_zero(float %x) {
  %power = call float @expm1f(float %x)
  ret float %power
}

define void @elu(ptr align 32 %data) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %join ]
  %at = getelementptr inbounds bfloat, ptr %data, i32 %i
  %x = load bfloat, ptr %at
  %is_negative = fcmp olt bfloat %x, 0.0
  br i1 %is_negative, label %curved, label %join

curved:
  %wide = fpext bfloat %x to float
  %power = call float @below_zero(float %wide)
  %rounded = fptrunc float %power to bfloat
  br label %join

join:
  %y = phi bfloat [ %rounded, %curved ], [ %x, %loop ]
  store bfloat %y, ptr %at
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, 512
  br i1 %done, label %exit, label %loop

exit:
  ret void
}

declare float @expm1f(float)
