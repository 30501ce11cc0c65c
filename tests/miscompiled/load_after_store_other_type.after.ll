target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2"
define void @f(ptr noalias %x, ptr noalias %t, ptr noalias %out) {
entry:
  %0 = ptrtoint ptr %x to i32
  %1 = ptrtoint ptr %t to i32
  %2 = or i32 %0, %1
  %3 = ptrtoint ptr %out to i32
  %4 = or i32 %2, %3
  %5 = and i32 %4, 31
  %6 = icmp eq i32 %5, 0
  br i1 %6, label %then, label %else, !prof !{!"branch_weights", i32 99, i32 1}

then:
  br label %loop

loop:
  %at = phi ptr [ %out, %then ], [ %12, %loop ]
  %at.1 = phi ptr [ %t, %then ], [ %11, %loop ]
  %at.2 = phi ptr [ %x, %then ], [ %10, %loop ]
  %trip = phi i32 [ 0, %then ], [ %trip.next, %loop ]
  %7 = load <16 x i32>, ptr %at.2, align 32
  %8 = and <16 x i32> %7, <i32 1073741823, i32 1073741823, i32 1073741823, i32 1073741823, i32 1073741823, i32 1073741823, i32 1073741823, i32 1073741823, i32 1073741823, i32 1073741823, i32 1073741823, i32 1073741823, i32 1073741823, i32 1073741823, i32 1073741823, i32 1073741823>
  %9 = load <16 x float>, ptr %at.1, align 32
  store <16 x i32> %8, ptr %at.1, align 32
  store <16 x float> %9, ptr %at, align 32
  %10 = getelementptr [64 x i8], ptr %at.2, i32 1
  %11 = getelementptr [64 x i8], ptr %at.1, i32 1
  %12 = getelementptr [64 x i8], ptr %at, i32 1
  %trip.next = add i32 %trip, 1
  %more = icmp ne i32 %trip.next, 4
  br i1 %more, label %loop, label %join, !llvm.loop !0

else:
  br label %loop.1

loop.1:
  %at.3 = phi ptr [ %out, %else ], [ %18, %loop.1 ]
  %at.4 = phi ptr [ %t, %else ], [ %17, %loop.1 ]
  %at.5 = phi ptr [ %x, %else ], [ %16, %loop.1 ]
  %trip.1 = phi i32 [ 0, %else ], [ %trip.next.1, %loop.1 ]
  %13 = load i32, ptr %at.5, align 4
  %14 = and i32 %13, 1073741823
  %15 = load float, ptr %at.4, align 4
  store i32 %14, ptr %at.4, align 4
  store float %15, ptr %at.3, align 4
  %16 = getelementptr [4 x i8], ptr %at.5, i32 1
  %17 = getelementptr [4 x i8], ptr %at.4, i32 1
  %18 = getelementptr [4 x i8], ptr %at.3, i32 1
  %trip.next.1 = add i32 %trip.1, 1
  %more.1 = icmp ne i32 %trip.next.1, 64
  br i1 %more.1, label %loop.1, label %join, !llvm.loop !1

join:
  ret void
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.itercount.range", i64 4}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.itercount.range", i64 64}}
