; Counters, pointers and temporaries that go from trip to trip.
source_filename = "induction.c"
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2-none-unknown-elf"

@q = external dso_local local_unnamed_addr global [2112 x i16], align 64
@r = external dso_local local_unnamed_addr global [2112 x i16], align 64
@p = external dso_local local_unnamed_addr global [2112 x i16], align 64
@grid = external dso_local local_unnamed_addr global [64 x [64 x i16]], align 64
@rows = external dso_local local_unnamed_addr global [64 x [64 x i16]], align 64
@s = external dso_local local_unnamed_addr global [2112 x i16], align 64
@t = external dso_local local_unnamed_addr global [2112 x i16], align 64

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @second_counter() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 0, %entry ], [ %inc5, %for.body ]
  %j.04 = phi i32 [ 5, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.05 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %2, %1
  %inc = add nuw nsw i32 %j.04, 1
  %3 = trunc i32 %j.04 to i20
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %3
  store i16 %add, ptr %arrayidx4, align 2, !tbaa !0
  %inc5 = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc5, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !4
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @two_steps_a_trip() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.08 = phi i32 [ 0, %entry ], [ %inc12, %for.body ]
  %j.07 = phi i32 [ 0, %entry ], [ %inc10, %for.body ]
  %0 = trunc nuw i32 %i.08 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %2, %1
  %inc = or disjoint i32 %j.07, 1
  %3 = trunc i32 %j.07 to i20
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %3
  store i16 %add, ptr %arrayidx4, align 4, !tbaa !0
  %sub = sub i16 %1, %2
  %inc10 = add nuw nsw i32 %j.07, 2
  %4 = trunc i32 %inc to i20
  %arrayidx11 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %4
  store i16 %sub, ptr %arrayidx11, align 2, !tbaa !0
  %inc12 = add nuw nsw i32 %i.08, 1
  %exitcond.not = icmp eq i32 %inc12, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !6
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @counter_down() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.04 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %j.03 = phi i32 [ 1024, %entry ], [ %dec, %for.body ]
  %dec = add nsw i32 %j.03, -1
  %0 = trunc i32 %dec to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %2 = trunc nuw i32 %i.04 to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %2
  store i16 %1, ptr %arrayidx1, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.04, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !7
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @counter_through_nest() local_unnamed_addr #0 {
entry:
  br label %for.cond1.preheader

for.cond1.preheader:                              ; preds = %entry, %for.cond.cleanup3
  %y.010 = phi i32 [ 0, %entry ], [ %inc13, %for.cond.cleanup3 ]
  %k.09 = phi i32 [ 0, %entry ], [ %inc, %for.cond.cleanup3 ]
  %0 = trunc nuw i32 %y.010 to i20
  br label %for.body4

for.cond.cleanup:                                 ; preds = %for.cond.cleanup3
  ret void

for.cond.cleanup3:                                ; preds = %for.body4
  %inc13 = add nuw nsw i32 %y.010, 1
  %exitcond11.not = icmp eq i32 %inc13, 32
  br i1 %exitcond11.not, label %for.cond.cleanup, label %for.cond1.preheader, !llvm.loop !8

for.body4:                                        ; preds = %for.cond1.preheader, %for.body4
  %x.08 = phi i32 [ 0, %for.cond1.preheader ], [ %inc11, %for.body4 ]
  %k.17 = phi i32 [ %k.09, %for.cond1.preheader ], [ %inc, %for.body4 ]
  %1 = trunc nuw i32 %x.08 to i20
  %arrayidx5 = getelementptr inbounds [64 x [64 x i16]], ptr @grid, i20 0, i20 %0, i20 %1
  %2 = load i16, ptr %arrayidx5, align 2, !tbaa !0
  %arrayidx7 = getelementptr inbounds [64 x [64 x i16]], ptr @rows, i20 0, i20 %0, i20 %1
  %3 = load i16, ptr %arrayidx7, align 2, !tbaa !0
  %add = add i16 %3, %2
  %inc = add nsw i32 %k.17, 1
  %4 = trunc i32 %k.17 to i20
  %arrayidx10 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %4
  store i16 %add, ptr %arrayidx10, align 2, !tbaa !0
  %inc11 = add nuw nsw i32 %x.08, 1
  %exitcond.not = icmp eq i32 %inc11, 64
  br i1 %exitcond.not, label %for.cond.cleanup3, label %for.body4, !llvm.loop !9
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @counter_in_both_arms() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.inc
  ret void

for.body:                                         ; preds = %entry, %for.inc
  %i.011 = phi i32 [ 0, %entry ], [ %inc16, %for.inc ]
  %j.010 = phi i32 [ -1, %entry ], [ %inc, %for.inc ]
  %0 = trunc nuw i32 %i.011 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %cmp1 = icmp sgt i16 %1, 0
  %inc = add nsw i32 %j.010, 1
  br i1 %cmp1, label %if.then, label %if.else

if.then:                                          ; preds = %for.body
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx5, align 2, !tbaa !0
  %add = add i16 %2, %1
  br label %for.inc

if.else:                                          ; preds = %for.body
  %arrayidx10 = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %0
  %3 = load i16, ptr %arrayidx10, align 2, !tbaa !0
  %arrayidx12 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %4 = load i16, ptr %arrayidx12, align 2, !tbaa !0
  %sub = sub i16 %3, %4
  br label %for.inc

for.inc:                                          ; preds = %if.then, %if.else
  %add.sink = phi i16 [ %add, %if.then ], [ %sub, %if.else ]
  %5 = trunc i32 %inc to i20
  %arrayidx8 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %5
  store i16 %add.sink, ptr %arrayidx8, align 2, !tbaa !0
  %inc16 = add nuw nsw i32 %i.011, 1
  %exitcond.not = icmp eq i32 %inc16, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !10
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @index_as_value() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.05 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %2 = trunc nuw i32 %i.05 to i16
  %3 = mul nuw nsw i16 %2, 3
  %conv1 = add i16 %1, %3
  %arrayidx2 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %conv1, ptr %arrayidx2, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !11
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @ramp(i16 noundef signext %step) local_unnamed_addr #0 {
entry:
  %conv8 = zext i16 %step to i32
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.07 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %level.06 = phi i32 [ 0, %entry ], [ %add, %for.body ]
  %sext = shl i32 %level.06, 16
  %conv1 = ashr exact i32 %sext, 16
  %add = add nsw i32 %conv1, %conv8
  %0 = trunc nuw i32 %i.07 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %2 = trunc i32 %add to i16
  %conv5 = mul i16 %1, %2
  %arrayidx6 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %conv5, ptr %arrayidx6, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.07, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !12
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @squares() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %mul = mul nuw nsw i32 %i.06, %i.06
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %2 = trunc i32 %mul to i16
  %conv1 = add i16 %1, %2
  %arrayidx2 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %conv1, ptr %arrayidx2, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !13
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, inaccessiblemem: none)
define dso_local void @bumped_pointers(i32 noundef %n) local_unnamed_addr #1 {
entry:
  %tobool.not1 = icmp eq i32 %n, 0
  br i1 %tobool.not1, label %while.end, label %while.body

while.body:                                       ; preds = %entry, %while.body
  %from.04 = phi ptr [ %incdec.ptr, %while.body ], [ @q, %entry ]
  %n.addr.03 = phi i32 [ %dec, %while.body ], [ %n, %entry ]
  %to.02 = phi ptr [ %incdec.ptr2, %while.body ], [ @p, %entry ]
  %dec = add nsw i32 %n.addr.03, -1
  %incdec.ptr = getelementptr inbounds i8, ptr %from.04, i20 2
  %0 = load i16, ptr %from.04, align 2, !tbaa !0
  %add = add i16 %0, 1
  %incdec.ptr2 = getelementptr inbounds i8, ptr %to.02, i20 2
  store i16 %add, ptr %to.02, align 2, !tbaa !0
  %tobool.not = icmp eq i32 %dec, 0
  br i1 %tobool.not, label %while.end, label %while.body, !llvm.loop !14

while.end:                                        ; preds = %while.body, %entry
  ret void
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @pointer_to_end() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %at.0.idx4 = phi i20 [ 0, %entry ], [ %at.0.add, %for.body ]
  %at.0.ptr = getelementptr inbounds i8, ptr @p, i20 %at.0.idx4
  %0 = load i16, ptr %at.0.ptr, align 2, !tbaa !0
  %sub = sub i16 0, %0
  store i16 %sub, ptr %at.0.ptr, align 2, !tbaa !0
  %at.0.add = add nuw nsw i20 %at.0.idx4, 2
  %cmp.not = icmp eq i20 %at.0.add, 2048
  br i1 %cmp.not, label %for.cond.cleanup, label %for.body, !llvm.loop !15
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, inaccessiblemem: none)
define dso_local void @pointers_through_nest(i32 noundef %height, i32 noundef %width) local_unnamed_addr #1 {
entry:
  %cmp8 = icmp sgt i32 %height, 0
  br i1 %cmp8, label %for.cond1.preheader.lr.ph, label %for.cond.cleanup

for.cond1.preheader.lr.ph:                        ; preds = %entry
  %cmp23 = icmp sgt i32 %width, 0
  br label %for.cond1.preheader

for.cond1.preheader:                              ; preds = %for.cond1.preheader.lr.ph, %for.cond.cleanup3
  %y.011 = phi i32 [ 0, %for.cond1.preheader.lr.ph ], [ %inc8, %for.cond.cleanup3 ]
  %from.010 = phi ptr [ @q, %for.cond1.preheader.lr.ph ], [ %from.1.lcssa, %for.cond.cleanup3 ]
  %to.09 = phi ptr [ @p, %for.cond1.preheader.lr.ph ], [ %to.1.lcssa, %for.cond.cleanup3 ]
  br i1 %cmp23, label %for.body4, label %for.cond.cleanup3

for.cond.cleanup:                                 ; preds = %for.cond.cleanup3, %entry
  ret void

for.cond.cleanup3:                                ; preds = %for.body4, %for.cond1.preheader
  %to.1.lcssa = phi ptr [ %to.09, %for.cond1.preheader ], [ %incdec.ptr6, %for.body4 ]
  %from.1.lcssa = phi ptr [ %from.010, %for.cond1.preheader ], [ %incdec.ptr, %for.body4 ]
  %inc8 = add nuw nsw i32 %y.011, 1
  %exitcond12.not = icmp eq i32 %inc8, %height
  br i1 %exitcond12.not, label %for.cond.cleanup, label %for.cond1.preheader, !llvm.loop !16

for.body4:                                        ; preds = %for.cond1.preheader, %for.body4
  %x.06 = phi i32 [ %inc, %for.body4 ], [ 0, %for.cond1.preheader ]
  %from.15 = phi ptr [ %incdec.ptr, %for.body4 ], [ %from.010, %for.cond1.preheader ]
  %to.14 = phi ptr [ %incdec.ptr6, %for.body4 ], [ %to.09, %for.cond1.preheader ]
  %incdec.ptr = getelementptr inbounds i8, ptr %from.15, i20 2
  %0 = load i16, ptr %from.15, align 2, !tbaa !0
  %1 = ashr i16 %0, 1
  %incdec.ptr6 = getelementptr inbounds i8, ptr %to.14, i20 2
  store i16 %1, ptr %to.14, align 2, !tbaa !0
  %inc = add nuw nsw i32 %x.06, 1
  %exitcond.not = icmp eq i32 %inc, %width
  br i1 %exitcond.not, label %for.cond.cleanup3, label %for.body4, !llvm.loop !17
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: read, inaccessiblemem: none)
define dso_local void @pitch_at_run_time(i32 noundef %pitch) local_unnamed_addr #2 {
entry:
  %0 = trunc i32 %pitch to i20
  br label %for.cond1.preheader

for.cond1.preheader:                              ; preds = %entry, %for.cond.cleanup3
  %y.09 = phi i32 [ 0, %entry ], [ %inc9, %for.cond.cleanup3 ]
  %row.08 = phi ptr [ @q, %entry ], [ %add.ptr, %for.cond.cleanup3 ]
  %1 = trunc nuw i32 %y.09 to i20
  br label %for.body4

for.cond.cleanup:                                 ; preds = %for.cond.cleanup3
  ret void

for.cond.cleanup3:                                ; preds = %for.body4
  %inc9 = add nuw nsw i32 %y.09, 1
  %add.ptr = getelementptr inbounds i16, ptr %row.08, i20 %0
  %exitcond10.not = icmp eq i32 %inc9, 16
  br i1 %exitcond10.not, label %for.cond.cleanup, label %for.cond1.preheader, !llvm.loop !18

for.body4:                                        ; preds = %for.cond1.preheader, %for.body4
  %x.07 = phi i32 [ 0, %for.cond1.preheader ], [ %inc, %for.body4 ]
  %2 = trunc nuw i32 %x.07 to i20
  %arrayidx = getelementptr inbounds i16, ptr %row.08, i20 %2
  %3 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %add = add i16 %3, 1
  %arrayidx7 = getelementptr inbounds [64 x [64 x i16]], ptr @grid, i20 0, i20 %1, i20 %2
  store i16 %add, ptr %arrayidx7, align 2, !tbaa !0
  %inc = add nuw nsw i32 %x.07, 1
  %exitcond.not = icmp eq i32 %inc, 64
  br i1 %exitcond.not, label %for.cond.cleanup3, label %for.body4, !llvm.loop !19
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @step_at_run_time(i32 noundef %step) local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %mul = mul nsw i32 %i.05, %step
  %0 = trunc i32 %mul to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %2 = trunc nuw i32 %i.05 to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %2
  %3 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %3, %1
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %2
  store i16 %add, ptr %arrayidx4, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 512
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !20
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @start_at_run_time(i32 noundef %first) local_unnamed_addr #0 {
entry:
  %cmp4 = icmp slt i32 %first, 1024
  br i1 %cmp4, label %for.body, label %for.cond.cleanup

for.cond.cleanup:                                 ; preds = %for.body, %entry
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ %inc, %for.body ], [ %first, %entry ]
  %0 = trunc i32 %i.05 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %2, %1
  store i16 %add, ptr %arrayidx1, align 2, !tbaa !0
  %inc = add i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !21
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @temporary() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %2, %1
  %mul = mul i16 %add, %add
  %arrayidx7 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %mul, ptr %arrayidx7, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !22
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @last_temporary() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  store i16 %add, ptr @t, align 64, !tbaa !0
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.07 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.07 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %2, %1
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %3 = load i16, ptr %arrayidx5, align 2, !tbaa !0
  %mul = mul i16 %add, %3
  store i16 %mul, ptr %arrayidx, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.07, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !23
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @previous_index() local_unnamed_addr #0 {
entry:
  %.pre = load i16, ptr getelementptr inbounds (i8, ptr @q, i20 2046), align 2, !tbaa !0
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %0 = phi i16 [ %.pre, %entry ], [ %2, %for.body ]
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %1 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %1
  %2 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %add = add i16 %0, %2
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %1
  store i16 %add, ptr %arrayidx4, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !24
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @two_previous_indices() local_unnamed_addr #0 {
entry:
  %.pre = load i16, ptr getelementptr inbounds (i8, ptr @q, i20 2046), align 2, !tbaa !0
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %0 = phi i16 [ %.pre, %entry ], [ %2, %for.body ]
  %i.08 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %two.07 = phi i32 [ 1022, %entry ], [ %one.06, %for.body ]
  %one.06 = phi i32 [ 1023, %entry ], [ %i.08, %for.body ]
  %1 = trunc nuw i32 %i.08 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %1
  %2 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %add = add i16 %0, %2
  %3 = trunc i32 %two.07 to i20
  %arrayidx3 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %3
  %4 = load i16, ptr %arrayidx3, align 2, !tbaa !0
  %sub = sub i16 %add, %4
  %arrayidx6 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %1
  store i16 %sub, ptr %arrayidx6, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.08, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !25
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @unrolled_by_five() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.012 = phi i32 [ 0, %entry ], [ %add36, %for.body ]
  %0 = trunc nuw i32 %i.012 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %2, %1
  store i16 %add, ptr %arrayidx1, align 2, !tbaa !0
  %add4 = add nuw nsw i32 %i.012, 1
  %3 = trunc nuw i32 %add4 to i20
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %3
  %4 = load i16, ptr %arrayidx5, align 2, !tbaa !0
  %arrayidx8 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %3
  %5 = load i16, ptr %arrayidx8, align 2, !tbaa !0
  %add10 = add i16 %5, %4
  store i16 %add10, ptr %arrayidx8, align 2, !tbaa !0
  %add12 = add nuw nsw i32 %i.012, 2
  %6 = trunc nuw i32 %add12 to i20
  %arrayidx13 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %6
  %7 = load i16, ptr %arrayidx13, align 2, !tbaa !0
  %arrayidx16 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %6
  %8 = load i16, ptr %arrayidx16, align 2, !tbaa !0
  %add18 = add i16 %8, %7
  store i16 %add18, ptr %arrayidx16, align 2, !tbaa !0
  %add20 = add nuw nsw i32 %i.012, 3
  %9 = trunc nuw i32 %add20 to i20
  %arrayidx21 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %9
  %10 = load i16, ptr %arrayidx21, align 2, !tbaa !0
  %arrayidx24 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %9
  %11 = load i16, ptr %arrayidx24, align 2, !tbaa !0
  %add26 = add i16 %11, %10
  store i16 %add26, ptr %arrayidx24, align 2, !tbaa !0
  %add28 = add nuw nsw i32 %i.012, 4
  %12 = trunc nuw i32 %add28 to i20
  %arrayidx29 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %12
  %13 = load i16, ptr %arrayidx29, align 2, !tbaa !0
  %arrayidx32 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %12
  %14 = load i16, ptr %arrayidx32, align 2, !tbaa !0
  %add34 = add i16 %14, %13
  store i16 %add34, ptr %arrayidx32, align 2, !tbaa !0
  %add36 = add nuw nsw i32 %i.012, 5
  %cmp = icmp ult i32 %i.012, 995
  br i1 %cmp, label %for.body, label %for.cond.cleanup, !llvm.loop !26
}

attributes #0 = { nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none) "no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { nofree norecurse nosync nounwind memory(readwrite, inaccessiblemem: none) "no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { nofree norecurse nosync nounwind memory(readwrite, argmem: read, inaccessiblemem: none) "no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }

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
!25 = distinct !{!25, !5}
!26 = distinct !{!26, !5}
