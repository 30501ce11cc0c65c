target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2"
define void @f(ptr noalias %c, ptr noalias %b) {
entry:
  %0 = ptrtoint ptr %c to i32
  %1 = and i32 %0, 31
  %2 = icmp eq i32 %1, 0
  %3 = getelementptr i8, ptr %b, i32 4
  %4 = getelementptr i8, ptr %b, i32 8
  %5 = getelementptr i8, ptr %b, i32 12
  br i1 %2, label %then, label %else, !prof !{!"branch_weights", i32 99, i32 1}

then:
  %6 = load i32, ptr %b, align 4
  %7 = call <16 x i32> @llvm.aie2.vbroadcast32.I512(i32 %6)
  %8 = load i32, ptr %3, align 4
  %9 = call <16 x i32> @llvm.aie2.vbroadcast32.I512(i32 %8)
  %10 = load i32, ptr %4, align 4
  %11 = call <16 x i32> @llvm.aie2.vbroadcast32.I512(i32 %10)
  %12 = load i32, ptr %5, align 4
  %13 = call <16 x i32> @llvm.aie2.vbroadcast32.I512(i32 %12)
  br label %loop

loop:
  %at = phi ptr [ %c, %then ], [ %27, %loop ]
  %trip = phi i32 [ 0, %then ], [ %trip.next, %loop ]
  %14 = load <16 x i32>, ptr %at, align 32
  %15 = or <16 x i32> %14, %7
  %16 = and <16 x i32> %14, %7
  %17 = sub <16 x i32> %15, %16
  %18 = or <16 x i32> %17, %9
  %19 = and <16 x i32> %17, %9
  %20 = sub <16 x i32> %18, %19
  %21 = or <16 x i32> %20, %11
  %22 = and <16 x i32> %20, %11
  %23 = sub <16 x i32> %21, %22
  %24 = or <16 x i32> %23, %13
  %25 = and <16 x i32> %23, %13
  %26 = sub <16 x i32> %24, %25
  store <16 x i32> %26, ptr %at, align 32
  %27 = getelementptr [64 x i8], ptr %at, i32 1
  %trip.next = add i32 %trip, 1
  %more = icmp ne i32 %trip.next, 4
  br i1 %more, label %loop, label %join.1, !llvm.loop !0

else:
  %28 = lshr i32 %0, 2
  %29 = and i32 %28, 7
  %30 = add i32 64, %29
  %31 = add i32 %30, 15
  %32 = lshr i32 %31, 4
  %33 = load i32, ptr %b, align 4
  %34 = call <16 x i32> @llvm.aie2.vbroadcast32.I512(i32 %33)
  %35 = load i32, ptr %3, align 4
  %36 = call <16 x i32> @llvm.aie2.vbroadcast32.I512(i32 %35)
  %37 = load i32, ptr %4, align 4
  %38 = call <16 x i32> @llvm.aie2.vbroadcast32.I512(i32 %37)
  %39 = load i32, ptr %5, align 4
  %40 = call <16 x i32> @llvm.aie2.vbroadcast32.I512(i32 %39)
  br label %loop.1

loop.1:
  %trip.1 = phi i32 [ 0, %else ], [ %trip.next.2, %join ]
  %41 = shl i32 %trip.1, 4
  %42 = call i32 @llvm.umax.i32(i32 %41, i32 %29)
  %43 = add i32 %41, 16
  %44 = call i32 @llvm.umin.i32(i32 %43, i32 %30)
  %45 = sub i32 %44, %42
  %46 = sub i32 %42, %29
  %47 = shl i32 %45, 2
  %48 = getelementptr [4 x i8], ptr %c, i32 %46
  %49 = ptrtoint ptr %48 to i32
  %50 = and i32 %49, 31
  %51 = sub i32 0, %50
  %52 = add i32 %50, %47
  %53 = add i32 %52, -1
  %54 = and i32 %53, -32
  %55 = call i32 @llvm.umin.i32(i32 %54, i32 32)
  %56 = call i32 @llvm.umin.i32(i32 %54, i32 64)
  %57 = getelementptr i8, ptr %48, i32 %51
  %58 = load <8 x i32>, ptr %57, align 32
  %59 = getelementptr i8, ptr %57, i32 %55
  %60 = load <8 x i32>, ptr %59, align 32
  %61 = call <16 x i32> @llvm.aie2.concat.I512.I256(<8 x i32> %58, <8 x i32> %60)
  %62 = getelementptr i8, ptr %57, i32 %56
  %63 = load <8 x i32>, ptr %62, align 32
  %64 = call <16 x i32> @llvm.aie2.set.I512.I256(<8 x i32> %63, i32 0)
  %65 = call <16 x i32> @llvm.aie2.vshift.I512.I512(<16 x i32> %61, <16 x i32> %64, i32 0, i32 %50)
  %66 = or <16 x i32> %65, %34
  %67 = and <16 x i32> %65, %34
  %68 = sub <16 x i32> %66, %67
  %69 = or <16 x i32> %68, %36
  %70 = and <16 x i32> %68, %36
  %71 = sub <16 x i32> %69, %70
  %72 = or <16 x i32> %71, %38
  %73 = and <16 x i32> %71, %38
  %74 = sub <16 x i32> %72, %73
  %75 = or <16 x i32> %74, %40
  %76 = and <16 x i32> %74, %40
  %77 = sub <16 x i32> %75, %76
  %78 = icmp eq i32 %45, 16
  %79 = icmp eq i32 %50, 0
  %80 = and i1 %78, %79
  br i1 %80, label %then.1, label %else.1, !prof !{!"branch_weights", i32 90, i32 10}

then.1:
  store <16 x i32> %77, ptr %48, align 32
  br label %join

else.1:
  br label %by.lane

by.lane:
  %at.1 = phi ptr [ %48, %else.1 ], [ %82, %by.lane ]
  %trip.2 = phi i32 [ 0, %else.1 ], [ %trip.next.1, %by.lane ]
  %81 = extractelement <16 x i32> %77, i32 %trip.2
  store i32 %81, ptr %at.1, align 4
  %82 = getelementptr [4 x i8], ptr %at.1, i32 1
  %trip.next.1 = add i32 %trip.2, 1
  %more.1 = icmp ne i32 %trip.next.1, %45
  br i1 %more.1, label %by.lane, label %join, !prof !{!"branch_weights", i32 7, i32 1}, !llvm.loop !1

join:
  %trip.next.2 = add i32 %trip.1, 1
  %more.2 = icmp ne i32 %trip.next.2, %32
  br i1 %more.2, label %loop.1, label %join.1, !prof !{!"branch_weights", i32 3, i32 1}, !llvm.loop !2

join.1:
  ret void
}

declare <16 x i32> @llvm.aie2.vbroadcast32.I512(i32)

declare i32 @llvm.umax.i32(i32, i32)

declare i32 @llvm.umin.i32(i32, i32)

declare <16 x i32> @llvm.aie2.concat.I512.I256(<8 x i32>, <8 x i32>)

declare <16 x i32> @llvm.aie2.set.I512.I256(<8 x i32>, i32)

declare <16 x i32> @llvm.aie2.vshift.I512.I512(<16 x i32>, <16 x i32>, i32, i32)

!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.itercount.range", i64 4}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}}
!2 = distinct !{!2, !{!"llvm.loop.unroll.disable"}}
