; Branches inside the body.
source_filename = "control.c"
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2-none-unknown-elf"

@q = external dso_local local_unnamed_addr global [2112 x i16], align 64
@r = external dso_local local_unnamed_addr global [2112 x i16], align 64
@s = external dso_local local_unnamed_addr global [2112 x i16], align 64
@p = external dso_local local_unnamed_addr global [2112 x i16], align 64
@t = external dso_local local_unnamed_addr global [2112 x i16], align 64

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @either_value() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %cond.end
  ret void

for.body:                                         ; preds = %entry, %cond.end
  %i.08 = phi i32 [ 0, %entry ], [ %inc, %cond.end ]
  %0 = trunc nuw i32 %i.08 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %cmp3 = icmp sgt i16 %1, %2
  br i1 %cmp3, label %cond.true, label %cond.false

cond.true:                                        ; preds = %for.body
  %sub = sub i16 %1, %2
  br label %cond.end

cond.false:                                       ; preds = %for.body
  %arrayidx9 = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %0
  %3 = load i16, ptr %arrayidx9, align 2, !tbaa !0
  br label %cond.end

cond.end:                                         ; preds = %cond.false, %cond.true
  %cond = phi i16 [ %sub, %cond.true ], [ %3, %cond.false ]
  %arrayidx12 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %cond, ptr %arrayidx12, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.08, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !4
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @store_in_both_arms() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.inc
  ret void

for.body:                                         ; preds = %entry, %for.inc
  %i.08 = phi i32 [ 0, %entry ], [ %inc, %for.inc ]
  %0 = trunc nuw i32 %i.08 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %cmp1 = icmp slt i16 %1, 0
  br i1 %cmp1, label %if.then, label %if.else

if.then:                                          ; preds = %for.body
  %arrayidx3 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx3, align 2, !tbaa !0
  %mul = mul i16 %2, 3
  br label %for.inc

if.else:                                          ; preds = %for.body
  %arrayidx7 = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %0
  %3 = load i16, ptr %arrayidx7, align 2, !tbaa !0
  %arrayidx9 = getelementptr inbounds [2112 x i16], ptr @t, i20 0, i20 %0
  %4 = load i16, ptr %arrayidx9, align 2, !tbaa !0
  %add = add i16 %4, %3
  br label %for.inc

for.inc:                                          ; preds = %if.then, %if.else
  %add.sink = phi i16 [ %mul, %if.then ], [ %add, %if.else ]
  %5 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %add.sink, ptr %5, align 2
  %inc = add nuw nsw i32 %i.08, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !6
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @three_ways() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.inc
  ret void

for.body:                                         ; preds = %entry, %for.inc
  %i.013 = phi i32 [ 0, %entry ], [ %inc, %for.inc ]
  %0 = trunc nuw i32 %i.013 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %cmp1 = icmp slt i16 %1, 0
  br i1 %cmp1, label %if.then, label %if.else

if.then:                                          ; preds = %for.body
  %arrayidx3 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx3, align 2, !tbaa !0
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %0
  %3 = load i16, ptr %arrayidx5, align 2, !tbaa !0
  %mul = mul i16 %3, %2
  %arrayidx7 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %4 = load i16, ptr %arrayidx7, align 2, !tbaa !0
  %add = add i16 %mul, %4
  store i16 %add, ptr %arrayidx7, align 2, !tbaa !0
  br label %for.inc

if.else:                                          ; preds = %for.body
  %cmp12 = icmp eq i16 %1, 0
  %arrayidx20 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %5 = load i16, ptr %arrayidx20, align 2, !tbaa !0
  br i1 %cmp12, label %if.then14, label %if.else24

if.then14:                                        ; preds = %if.else
  %arrayidx15 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %6 = load i16, ptr %arrayidx15, align 2, !tbaa !0
  %mul19 = mul i16 %6, %6
  %add22 = add i16 %mul19, %5
  store i16 %add22, ptr %arrayidx20, align 2, !tbaa !0
  br label %for.inc

if.else24:                                        ; preds = %if.else
  %arrayidx25 = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %0
  %7 = load i16, ptr %arrayidx25, align 2, !tbaa !0
  %mul29 = mul i16 %7, %7
  %add32 = add i16 %mul29, %5
  store i16 %add32, ptr %arrayidx20, align 2, !tbaa !0
  br label %for.inc

for.inc:                                          ; preds = %if.then, %if.else24, %if.then14
  %inc = add nuw nsw i32 %i.013, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !7
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: read, inaccessiblemem: none)
define dso_local void @both_conditions() local_unnamed_addr #1 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.inc
  ret void

for.body:                                         ; preds = %entry, %for.inc
  %i.08 = phi i32 [ 0, %entry ], [ %inc, %for.inc ]
  %0 = trunc nuw i32 %i.08 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %cmp1 = icmp sgt i16 %1, 0
  br i1 %cmp1, label %land.lhs.true, label %if.else

land.lhs.true:                                    ; preds = %for.body
  %arrayidx3 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx3, align 2, !tbaa !0
  %cmp5 = icmp sgt i16 %2, 0
  br i1 %cmp5, label %for.inc, label %if.else

if.else:                                          ; preds = %land.lhs.true, %for.body
  br label %for.inc

for.inc:                                          ; preds = %land.lhs.true, %if.else
  %s.sink = phi ptr [ @t, %if.else ], [ @s, %land.lhs.true ]
  %.sink9 = phi i16 [ -1, %if.else ], [ 1, %land.lhs.true ]
  %arrayidx7 = getelementptr inbounds [2112 x i16], ptr %s.sink, i20 0, i20 %0
  %3 = load i16, ptr %arrayidx7, align 2, !tbaa !0
  %add = add i16 %3, %.sink9
  %arrayidx10 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %add, ptr %arrayidx10, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.08, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !8
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @either_condition() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.inc
  ret void

for.body:                                         ; preds = %entry, %for.inc
  %i.08 = phi i32 [ 0, %entry ], [ %inc, %for.inc ]
  %0 = trunc nuw i32 %i.08 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %cmp1 = icmp sgt i16 %1, 9
  br i1 %cmp1, label %if.then, label %lor.lhs.false

lor.lhs.false:                                    ; preds = %for.body
  %arrayidx3 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx3, align 2, !tbaa !0
  %cmp5 = icmp slt i16 %2, 9
  br i1 %cmp5, label %if.then, label %if.else

if.then:                                          ; preds = %lor.lhs.false, %for.body
  %arrayidx7 = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %0
  %3 = load i16, ptr %arrayidx7, align 2, !tbaa !0
  %mul = mul i16 %3, 5
  br label %for.inc

if.else:                                          ; preds = %lor.lhs.false
  %arrayidx11 = getelementptr inbounds [2112 x i16], ptr @t, i20 0, i20 %0
  %4 = load i16, ptr %arrayidx11, align 2, !tbaa !0
  br label %for.inc

for.inc:                                          ; preds = %if.then, %if.else
  %mul.sink = phi i16 [ %mul, %if.then ], [ %4, %if.else ]
  %arrayidx10 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %mul.sink, ptr %arrayidx10, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.08, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !9
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @switch_on_data() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.inc
  ret void

for.body:                                         ; preds = %entry, %for.inc
  %i.013 = phi i32 [ 0, %entry ], [ %inc, %for.inc ]
  %0 = trunc nuw i32 %i.013 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %2 = and i16 %1, 3
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %3 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  switch i16 %2, label %default.unreachable14 [
    i16 0, label %for.inc
    i16 1, label %sw.bb3
    i16 2, label %sw.bb10
    i16 3, label %sw.default
  ]

sw.bb3:                                           ; preds = %for.body
  %arrayidx6 = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %0
  %4 = load i16, ptr %arrayidx6, align 2, !tbaa !0
  %add = add i16 %4, %3
  br label %for.inc

sw.bb10:                                          ; preds = %for.body
  %arrayidx13 = getelementptr inbounds [2112 x i16], ptr @t, i20 0, i20 %0
  %5 = load i16, ptr %arrayidx13, align 2, !tbaa !0
  %sub = sub i16 %3, %5
  br label %for.inc

default.unreachable14:                            ; preds = %for.body
  unreachable

sw.default:                                       ; preds = %for.body
  %sub19 = sub i16 0, %3
  br label %for.inc

for.inc:                                          ; preds = %for.body, %sw.bb3, %sw.bb10, %sw.default
  %.sink = phi i16 [ %add, %sw.bb3 ], [ %sub, %sw.bb10 ], [ %sub19, %sw.default ], [ %3, %for.body ]
  %arrayidx2 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %.sink, ptr %arrayidx2, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.013, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !10
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @switch_on_mode(i32 noundef %mode) local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.inc
  ret void

for.body:                                         ; preds = %entry, %for.inc
  %i.013 = phi i32 [ 0, %entry ], [ %inc, %for.inc ]
  %0 = trunc nuw i32 %i.013 to i20
  switch i32 %mode, label %for.inc [
    i32 1, label %sw.bb
    i32 2, label %sw.bb5
    i32 7, label %sw.bb12
  ]

sw.bb:                                            ; preds = %for.body
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %2, %1
  br label %for.inc

sw.bb5:                                           ; preds = %for.body
  %arrayidx6 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %3 = load i16, ptr %arrayidx6, align 2, !tbaa !0
  %arrayidx8 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %4 = load i16, ptr %arrayidx8, align 2, !tbaa !0
  %mul = mul i16 %4, %3
  br label %for.inc

sw.bb12:                                          ; preds = %for.body
  %arrayidx13 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %5 = load i16, ptr %arrayidx13, align 2, !tbaa !0
  %arrayidx15 = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %0
  %6 = load i16, ptr %arrayidx15, align 2, !tbaa !0
  %and12 = and i16 %6, %5
  br label %for.inc

for.inc:                                          ; preds = %for.body, %sw.bb, %sw.bb5, %sw.bb12
  %add.sink = phi i16 [ %add, %sw.bb ], [ %mul, %sw.bb5 ], [ %and12, %sw.bb12 ], [ 0, %for.body ]
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %add.sink, ptr %arrayidx4, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.013, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !11
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @optional_output(i32 noundef %wanted) local_unnamed_addr #0 {
entry:
  %tobool.not = icmp eq i32 %wanted, 0
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.inc
  ret void

for.body:                                         ; preds = %entry, %for.inc
  %i.08 = phi i32 [ 0, %entry ], [ %inc, %for.inc ]
  %0 = trunc nuw i32 %i.08 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %2, %1
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %add, ptr %arrayidx4, align 2, !tbaa !0
  br i1 %tobool.not, label %for.inc, label %if.then

if.then:                                          ; preds = %for.body
  %sub = sub i16 %1, %2
  %arrayidx10 = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %0
  store i16 %sub, ptr %arrayidx10, align 2, !tbaa !0
  br label %for.inc

for.inc:                                          ; preds = %for.body, %if.then
  %inc = add nuw nsw i32 %i.08, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !12
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @clip_in_place() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.inc
  ret void

for.body:                                         ; preds = %entry, %for.inc
  %i.04 = phi i32 [ 0, %entry ], [ %inc, %for.inc ]
  %0 = trunc nuw i32 %i.04 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %cmp1 = icmp sgt i16 %1, 100
  br i1 %cmp1, label %if.then, label %for.inc

if.then:                                          ; preds = %for.body
  store i16 100, ptr %arrayidx, align 2, !tbaa !0
  br label %for.inc

for.inc:                                          ; preds = %for.body, %if.then
  %inc = add nuw nsw i32 %i.04, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !13
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @keep_larger() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.inc
  ret void

for.body:                                         ; preds = %entry, %for.inc
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.inc ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %cmp3 = icmp sgt i16 %1, %2
  br i1 %cmp3, label %if.then, label %for.inc

if.then:                                          ; preds = %for.body
  store i16 %1, ptr %arrayidx1, align 2, !tbaa !0
  br label %for.inc

for.inc:                                          ; preds = %for.body, %if.then
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !14
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @sort_pairs() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.inc
  ret void

for.body:                                         ; preds = %entry, %for.inc
  %i.08 = phi i32 [ 0, %entry ], [ %inc, %for.inc ]
  %0 = trunc nuw i32 %i.08 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %cmp3 = icmp sgt i16 %1, %2
  br i1 %cmp3, label %if.then, label %for.inc

if.then:                                          ; preds = %for.body
  store i16 %2, ptr %arrayidx, align 2, !tbaa !0
  store i16 %1, ptr %arrayidx1, align 2, !tbaa !0
  br label %for.inc

for.inc:                                          ; preds = %for.body, %if.then
  %inc = add nuw nsw i32 %i.08, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !15
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @skip_with_continue() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.inc
  ret void

for.body:                                         ; preds = %entry, %for.inc
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.inc ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %cmp1 = icmp eq i16 %1, 0
  br i1 %cmp1, label %for.inc, label %if.end

if.end:                                           ; preds = %for.body
  %arrayidx3 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx3, align 2, !tbaa !0
  %sub = sub i16 %2, %1
  store i16 %sub, ptr %arrayidx, align 2, !tbaa !0
  br label %for.inc

for.inc:                                          ; preds = %for.body, %if.end
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !16
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @with_gotos() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %done
  ret void

for.body:                                         ; preds = %entry, %done
  %i.011 = phi i32 [ 0, %entry ], [ %inc, %done ]
  %0 = trunc nuw i32 %i.011 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %cmp1 = icmp sgt i16 %1, 0
  %arrayidx9 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx9, align 2, !tbaa !0
  br i1 %cmp1, label %other, label %if.end

if.end:                                           ; preds = %for.body
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %0
  %3 = load i16, ptr %arrayidx5, align 2, !tbaa !0
  %add = add i16 %3, %2
  br label %done

other:                                            ; preds = %for.body
  %arrayidx11 = getelementptr inbounds [2112 x i16], ptr @t, i20 0, i20 %0
  %4 = load i16, ptr %arrayidx11, align 2, !tbaa !0
  %mul = mul i16 %4, %2
  br label %done

done:                                             ; preds = %other, %if.end
  %add.sink = phi i16 [ %mul, %other ], [ %add, %if.end ]
  %5 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %add.sink, ptr %5, align 2
  %add17 = add i16 %add.sink, 1
  %arrayidx19 = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %0
  store i16 %add17, ptr %arrayidx19, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.011, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !17
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: write, inaccessiblemem: none)
define dso_local void @halves_by_index() local_unnamed_addr #2 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.09 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %cmp1 = icmp ult i32 %i.09, 300
  %0 = trunc nuw i32 %i.09 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx2 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx2, align 2, !tbaa !0
  %p.sink = select i1 %cmp1, ptr @p, ptr @s
  %3 = sub i16 0, %2
  %add.sink.p = select i1 %cmp1, i16 %2, i16 %3
  %add.sink = add i16 %1, %add.sink.p
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr %p.sink, i20 0, i20 %0
  store i16 %add.sink, ptr %arrayidx5, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.09, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !18
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @masked_tail(i32 noundef %length) local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %cond.end
  ret void

for.body:                                         ; preds = %entry, %cond.end
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %cond.end ]
  %cmp1 = icmp slt i32 %i.05, %length
  %0 = trunc nuw i32 %i.05 to i20
  br i1 %cmp1, label %cond.true, label %cond.end

cond.true:                                        ; preds = %for.body
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  br label %cond.end

cond.end:                                         ; preds = %for.body, %cond.true
  %cond = phi i16 [ %1, %cond.true ], [ 0, %for.body ]
  %arrayidx3 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %cond, ptr %arrayidx3, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !19
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @zero_borders() local_unnamed_addr #0 {
for.body.peel.next:
  %0 = load i16, ptr @q, align 64
  %1 = load i16, ptr getelementptr inbounds (i8, ptr @q, i20 2), align 2, !tbaa !0
  %add13.peel = add i16 %1, %0
  store i16 %add13.peel, ptr @p, align 64, !tbaa !0
  %add22 = add i16 %1, %0
  br label %cond.end11

for.cond.cleanup:                                 ; preds = %cond.end11
  store i16 %add, ptr getelementptr inbounds (i8, ptr @p, i20 2046), align 2, !tbaa !0
  ret void

cond.end11:                                       ; preds = %for.body.peel.next, %cond.end11
  %add24 = phi i16 [ %add22, %for.body.peel.next ], [ %add, %cond.end11 ]
  %2 = phi i20 [ 1, %for.body.peel.next ], [ %7, %cond.end11 ]
  %i.01523 = phi i32 [ 1, %for.body.peel.next ], [ %add7, %cond.end11 ]
  %add7 = add nuw nsw i32 %i.01523, 1
  %3 = trunc nuw i32 %add7 to i20
  %arrayidx8 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %3
  %4 = load i16, ptr %arrayidx8, align 2, !tbaa !0
  %add13 = add i16 %4, %add24
  %arrayidx15 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %2
  store i16 %add13, ptr %arrayidx15, align 2, !tbaa !0
  %5 = trunc i32 %i.01523 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %5
  %6 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %7 = trunc nuw i32 %add7 to i20
  %arrayidx2 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %7
  %8 = load i16, ptr %arrayidx2, align 2, !tbaa !0
  %add = add i16 %8, %6
  %cmp4.not = icmp eq i32 %add7, 1023
  br i1 %cmp4.not, label %for.cond.cleanup, label %cond.end11
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @clamped_borders(i32 noundef %n) local_unnamed_addr #0 {
entry:
  %cmp9 = icmp sgt i32 %n, 0
  br i1 %cmp9, label %for.body.lr.ph, label %for.cond.cleanup

for.body.lr.ph:                                   ; preds = %entry
  %sub7 = add nuw i32 %n, 1048575
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body, %entry
  ret void

for.body:                                         ; preds = %for.body.lr.ph, %for.body
  %i.010 = phi i32 [ 0, %for.body.lr.ph ], [ %add, %for.body ]
  %cond = tail call i32 @llvm.usub.sat.i32(i32 %i.010, i32 1)
  %0 = trunc i32 %cond to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %add = add nuw nsw i32 %i.010, 1
  %cmp2 = icmp slt i32 %add, %n
  %cond9 = select i1 %cmp2, i32 %add, i32 %sub7
  %2 = trunc i32 %cond9 to i20
  %arrayidx10 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %2
  %3 = load i16, ptr %arrayidx10, align 2, !tbaa !0
  %add12 = add i16 %3, %1
  %4 = trunc i32 %i.010 to i20
  %arrayidx14 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %4
  store i16 %add12, ptr %arrayidx14, align 2, !tbaa !0
  %exitcond.not = icmp eq i32 %add, %n
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !20
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @by_parity() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.inc
  ret void

for.body:                                         ; preds = %entry, %for.inc
  %i.09 = phi i32 [ 0, %entry ], [ %inc, %for.inc ]
  %and = and i32 %i.09, 1
  %tobool.not = icmp eq i32 %and, 0
  %0 = trunc nuw i32 %i.09 to i20
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx5, align 2, !tbaa !0
  %arrayidx10 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  br i1 %tobool.not, label %if.else, label %if.then

if.then:                                          ; preds = %for.body
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %2, %1
  br label %for.inc

if.else:                                          ; preds = %for.body
  %arrayidx7 = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %0
  %3 = load i16, ptr %arrayidx7, align 2, !tbaa !0
  %sub = sub i16 %1, %3
  br label %for.inc

for.inc:                                          ; preds = %if.then, %if.else
  %add.sink = phi i16 [ %add, %if.then ], [ %sub, %if.else ]
  store i16 %add.sink, ptr %arrayidx10, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.09, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !21
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @safe_quotient() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %cond.end
  ret void

for.body:                                         ; preds = %entry, %cond.end
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %cond.end ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %cmp1.not = icmp eq i16 %1, 0
  br i1 %cmp1.not, label %cond.end, label %cond.true

cond.true:                                        ; preds = %for.body
  %conv = sext i16 %1 to i32
  %arrayidx3 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx3, align 2, !tbaa !0
  %conv4 = sext i16 %2 to i32
  %div = sdiv i32 %conv4, %conv
  br label %cond.end

cond.end:                                         ; preds = %for.body, %cond.true
  %cond = phi i32 [ %div, %cond.true ], [ 0, %for.body ]
  %conv7 = trunc i32 %cond to i16
  %arrayidx8 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %conv7, ptr %arrayidx8, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !22
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @masked_store() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.inc
  ret void

for.body:                                         ; preds = %entry, %for.inc
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.inc ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %cmp1 = icmp sgt i16 %1, 0
  br i1 %cmp1, label %if.then, label %for.inc

if.then:                                          ; preds = %for.body
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx5, align 2, !tbaa !0
  %add = add i16 %2, %1
  %arrayidx8 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %add, ptr %arrayidx8, align 2, !tbaa !0
  br label %for.inc

for.inc:                                          ; preds = %for.body, %if.then
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !23
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @masked_update() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.inc
  ret void

for.body:                                         ; preds = %entry, %for.inc
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.inc ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %cmp3 = icmp sgt i16 %1, %2
  br i1 %cmp3, label %if.then, label %for.inc

if.then:                                          ; preds = %for.body
  %arrayidx7 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %3 = load i16, ptr %arrayidx7, align 2, !tbaa !0
  %add = add i16 %3, %1
  store i16 %add, ptr %arrayidx7, align 2, !tbaa !0
  br label %for.inc

for.inc:                                          ; preds = %for.body, %if.then
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !24
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.usub.sat.i32(i32, i32) #3

attributes #0 = { nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none) "no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { nofree norecurse nosync nounwind memory(readwrite, argmem: read, inaccessiblemem: none) "no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { nofree norecurse nosync nounwind memory(readwrite, argmem: write, inaccessiblemem: none) "no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!0 = !{!1, !1, i64 0}
!1 = !{!"short", !2, i64 0}
!2 = !{!"omnipotent char", !3, i64 0}
!3 = !{!"Simple C/C++ TBAA"}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.mustprogress"}
!6 = distinct !{!6, !5}
!7 = distinct !{!7, !5}
!8 = distinct !{!8, !5}
!9 = distinct !{!9, !5}
!10 = distinct !{!10, !5}
!11 = distinct !{!11, !5}
!12 = distinct !{!12, !5}
!13 = distinct !{!13, !5}
!14 = distinct !{!14, !5}
!15 = distinct !{!15, !5}
!16 = distinct !{!16, !5}
!17 = distinct !{!17, !5}
!18 = distinct !{!18, !5}
!19 = distinct !{!19, !5}
!20 = distinct !{!20, !5}
!21 = distinct !{!21, !5}
!22 = distinct !{!22, !5}
!23 = distinct !{!23, !5}
!24 = distinct !{!24, !5}
