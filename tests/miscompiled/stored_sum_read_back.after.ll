target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2"
define void @f(ptr noalias %a, ptr noalias %p) {
entry:
  %0 = ptrtoint ptr %a to i32
  %1 = and i32 %0, 31
  %2 = icmp eq i32 %1, 0
  br i1 %2, label %then, label %else, !prof !{!"branch_weights", i32 99, i32 1}

then:
  %3 = load i32, ptr %p, align 4
  %4 = call <16 x i32> @llvm.aie2.vbroadcast32.I512(i32 %3)
  br label %loop

loop:
  %at = phi ptr [ %a, %then ], [ %16, %loop ]
  %trip = phi i32 [ 0, %then ], [ %trip.next, %loop ]
  %acc = phi <16 x i32> [ zeroinitializer, %then ], [ %9, %loop ]
  %acc.1 = phi <16 x i32> [ zeroinitializer, %then ], [ %15, %loop ]
  %5 = load <16 x i32>, ptr %at, align 32
  %6 = or <16 x i32> %5, %4
  %7 = and <16 x i32> %5, %4
  %8 = sub <16 x i32> %6, %7
  %9 = add <16 x i32> %acc, %8
  %10 = getelementptr i8, ptr %at, i32 64
  %11 = load <16 x i32>, ptr %10, align 32
  %12 = or <16 x i32> %11, %4
  %13 = and <16 x i32> %11, %4
  %14 = sub <16 x i32> %12, %13
  %15 = add <16 x i32> %acc.1, %14
  %16 = getelementptr [128 x i8], ptr %at, i32 1
  %trip.next = add i32 %trip, 1
  %more = icmp ne i32 %trip.next, 8
  br i1 %more, label %loop, label %done, !llvm.loop !0

done:
  %17 = add <16 x i32> %9, %15
  %18 = call <8 x i32> @llvm.aie2.ext.I256.I512(<16 x i32> %17, i32 1)
  %19 = call <16 x i32> @llvm.aie2.set.I512.I256(<8 x i32> %18, i32 0)
  %20 = add <16 x i32> %17, %19
  %21 = call <16 x i32> @llvm.aie2.vshuffle(<16 x i32> %20, <16 x i32> %20, i32 9)
  %22 = add <16 x i32> %20, %21
  %23 = call <16 x i32> @llvm.aie2.vshift.I512.I512(<16 x i32> %22, <16 x i32> %22, i32 0, i32 8)
  %24 = add <16 x i32> %22, %23
  %25 = call <16 x i32> @llvm.aie2.vshift.I512.I512(<16 x i32> %24, <16 x i32> %24, i32 0, i32 4)
  %26 = add <16 x i32> %24, %25
  %27 = extractelement <16 x i32> %26, i32 0
  store i32 %27, ptr %p, align 4
  br label %join

else:
  %28 = load i32, ptr %p, align 4
  br label %loop.1

loop.1:
  %at.1 = phi ptr [ %a, %else ], [ %32, %loop.1 ]
  %trip.1 = phi i32 [ 0, %else ], [ %trip.next.1, %loop.1 ]
  %acc.2 = phi i32 [ 0, %else ], [ %31, %loop.1 ]
  %29 = load i32, ptr %at.1, align 4
  %30 = xor i32 %29, %28
  %31 = add i32 %acc.2, %30
  %32 = getelementptr [4 x i8], ptr %at.1, i32 1
  %trip.next.1 = add i32 %trip.1, 1
  %more.1 = icmp ne i32 %trip.next.1, 256
  br i1 %more.1, label %loop.1, label %done.1, !llvm.loop !1

done.1:
  store i32 %31, ptr %p, align 4
  br label %join

join:
  ret void
}

declare <16 x i32> @llvm.aie2.vbroadcast32.I512(i32)

declare <8 x i32> @llvm.aie2.ext.I256.I512(<16 x i32>, i32)

declare <16 x i32> @llvm.aie2.set.I512.I256(<8 x i32>, i32)

declare <16 x i32> @llvm.aie2.vshuffle(<16 x i32>, <16 x i32>, i32)

declare <16 x i32> @llvm.aie2.vshift.I512.I512(<16 x i32>, <16 x i32>, i32, i32)

!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.itercount.range", i64 8}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.itercount.range", i64 256}}
