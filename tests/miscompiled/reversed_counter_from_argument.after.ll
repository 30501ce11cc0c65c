target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2"
define void @f(ptr align 32 %a, i64 %start, i32 %hi) {
en:
  %0 = trunc i64 %start to i32
  %1 = sub i32 0, %0
  %2 = add i32 %1, %hi
  %3 = sext i32 %hi to i64
  %4 = sub i32 0, %hi
  %5 = lshr i32 %2, 5
  %6 = shl i32 %5, 5
  %7 = shl i32 %0, 2
  %8 = shl i32 %hi, 2
  %9 = or i32 %7, %8
  %10 = and i32 %9, 31
  %11 = icmp eq i32 %10, 0
  %12 = icmp uge i32 %5, 16
  %13 = and i1 %11, %12
  %14 = getelementptr [4 x i8], ptr %a, i32 %0
  %15 = getelementptr [4 x i8], ptr %14, i32 %4
  %16 = bitcast <32 x i32> <i32 0, i32 0, i32 -1, i32 -1, i32 -2, i32 -1, i32 -3, i32 -1, i32 -4, i32 -1, i32 -5, i32 -1, i32 -6, i32 -1, i32 -7, i32 -1, i32 -8, i32 -1, i32 -9, i32 -1, i32 -10, i32 -1, i32 -11, i32 -1, i32 -12, i32 -1, i32 -13, i32 -1, i32 -14, i32 -1, i32 -15, i32 -1> to <16 x i64>
  %17 = bitcast <32 x i32> <i32 -16, i32 -1, i32 -17, i32 -1, i32 -18, i32 -1, i32 -19, i32 -1, i32 -20, i32 -1, i32 -21, i32 -1, i32 -22, i32 -1, i32 -23, i32 -1, i32 -24, i32 -1, i32 -25, i32 -1, i32 -26, i32 -1, i32 -27, i32 -1, i32 -28, i32 -1, i32 -29, i32 -1, i32 -30, i32 -1, i32 -31, i32 -1> to <16 x i64>
  br i1 %13, label %then, label %else, !prof !{!"branch_weights", i32 99, i32 1}

then:
  %callers.mode = call i32 @llvm.aie2.get.ctrl.reg(i32 6)
  call void @llvm.aie2.set.ctrl.reg(i32 6, i32 0)
  %callers.mode.1 = call i32 @llvm.aie2.get.ctrl.reg(i32 9)
  call void @llvm.aie2.set.ctrl.reg(i32 9, i32 0)
  br label %loop

loop:
  %at = phi ptr [ %15, %then ], [ %32, %loop ]
  %trip = phi i32 [ 0, %then ], [ %trip.next, %loop ]
  %18 = sext i32 %trip to i64
  %19 = shl i64 %18, 5
  %20 = sub i64 %3, %19
  %21 = add i64 %20, -1
  %22 = bitcast i64 %21 to <2 x i32>
  %23 = call <16 x i32> @llvm.aie2.vbroadcast64.I512(<2 x i32> %22)
  %24 = bitcast <16 x i32> %23 to <8 x i64>
  %25 = call <16 x i64> @llvm.aie2.concat.1024.512.acc(<8 x i64> %24, <8 x i64> %24)
  %26 = call <16 x i64> @llvm.aie2.add.acc(<16 x i64> %17, <16 x i64> %25, i32 2)
  %27 = call <16 x i32> @llvm.aie2.I512.v16.acc64.srs(<16 x i64> %26, i32 16, i32 1)
  %28 = call <16 x i64> @llvm.aie2.add.acc(<16 x i64> %16, <16 x i64> %25, i32 2)
  %29 = call <16 x i32> @llvm.aie2.I512.v16.acc64.srs(<16 x i64> %28, i32 16, i32 1)
  %30 = getelementptr i8, ptr %at, i32 256
  store <16 x i32> %29, ptr %30, align 32
  %31 = getelementptr i8, ptr %at, i32 320
  store <16 x i32> %27, ptr %31, align 32
  %32 = getelementptr [128 x i8], ptr %at, i32 1
  %trip.next = add i32 %trip, 1
  %more = icmp ne i32 %trip.next, %5
  br i1 %more, label %loop, label %done, !prof !{!"branch_weights", i32 31, i32 1}, !llvm.loop !0

done:
  call void @llvm.aie2.set.ctrl.reg(i32 6, i32 %callers.mode)
  call void @llvm.aie2.set.ctrl.reg(i32 9, i32 %callers.mode.1)
  %33 = icmp ne i32 %6, %2
  br i1 %33, label %then.2, label %join.3, !prof !{!"branch_weights", i32 1, i32 99}

else:
  %34 = icmp uge i32 %5, 2
  %35 = and i1 %11, %34
  br i1 %35, label %then.1, label %join, !prof !{!"branch_weights", i32 99, i32 1}

then.1:
  %callers.mode.2 = call i32 @llvm.aie2.get.ctrl.reg(i32 6)
  call void @llvm.aie2.set.ctrl.reg(i32 6, i32 0)
  %callers.mode.3 = call i32 @llvm.aie2.get.ctrl.reg(i32 9)
  call void @llvm.aie2.set.ctrl.reg(i32 9, i32 0)
  br label %loop.1

loop.1:
  %at.1 = phi ptr [ %15, %then.1 ], [ %50, %loop.1 ]
  %trip.1 = phi i32 [ 0, %then.1 ], [ %trip.next.1, %loop.1 ]
  %36 = sext i32 %trip.1 to i64
  %37 = shl i64 %36, 5
  %38 = sub i64 %3, %37
  %39 = add i64 %38, -1
  %40 = bitcast i64 %39 to <2 x i32>
  %41 = call <16 x i32> @llvm.aie2.vbroadcast64.I512(<2 x i32> %40)
  %42 = bitcast <16 x i32> %41 to <8 x i64>
  %43 = call <16 x i64> @llvm.aie2.concat.1024.512.acc(<8 x i64> %42, <8 x i64> %42)
  %44 = call <16 x i64> @llvm.aie2.add.acc(<16 x i64> %17, <16 x i64> %43, i32 2)
  %45 = call <16 x i32> @llvm.aie2.I512.v16.acc64.srs(<16 x i64> %44, i32 16, i32 1)
  %46 = call <16 x i64> @llvm.aie2.add.acc(<16 x i64> %16, <16 x i64> %43, i32 2)
  %47 = call <16 x i32> @llvm.aie2.I512.v16.acc64.srs(<16 x i64> %46, i32 16, i32 1)
  %48 = getelementptr i8, ptr %at.1, i32 256
  store <16 x i32> %47, ptr %48, align 32
  %49 = getelementptr i8, ptr %at.1, i32 320
  store <16 x i32> %45, ptr %49, align 32
  %50 = getelementptr [128 x i8], ptr %at.1, i32 1
  %trip.next.1 = add i32 %trip.1, 1
  %more.1 = icmp ne i32 %trip.next.1, %5
  br i1 %more.1, label %loop.1, label %done.1, !prof !{!"branch_weights", i32 7, i32 1}, !llvm.loop !1

done.1:
  call void @llvm.aie2.set.ctrl.reg(i32 6, i32 %callers.mode.2)
  call void @llvm.aie2.set.ctrl.reg(i32 9, i32 %callers.mode.3)
  br label %join

join:
  %acc = phi i32 [ %6, %done.1 ], [ 0, %else ]
  br label %join.1

join.1:
  %acc.1 = phi i32 [ %acc, %join ]
  %51 = icmp ne i32 %acc.1, %2
  br i1 %51, label %then.2, label %join.3, !prof !{!"branch_weights", i32 1, i32 99}

then.2:
  %52 = phi i32 [ %acc.1, %join.1 ], [ %6, %done ]
  %53 = sub i32 %2, %52
  %54 = sext i32 %52 to i64
  %55 = sub i64 %3, %54
  %56 = getelementptr [4 x i8], ptr %15, i32 %52
  %57 = getelementptr i8, ptr %56, i32 256
  %58 = ptrtoint ptr %57 to i32
  %59 = lshr i32 %58, 2
  %60 = and i32 %59, 7
  %61 = add i32 %53, %60
  %62 = add i32 %61, 31
  %63 = lshr i32 %62, 5
  %callers.mode.4 = call i32 @llvm.aie2.get.ctrl.reg(i32 6)
  call void @llvm.aie2.set.ctrl.reg(i32 6, i32 0)
  %callers.mode.5 = call i32 @llvm.aie2.get.ctrl.reg(i32 9)
  call void @llvm.aie2.set.ctrl.reg(i32 9, i32 0)
  br label %loop.2

loop.2:
  %trip.2 = phi i32 [ 0, %then.2 ], [ %trip.next.3, %join.2 ]
  %64 = shl i32 %trip.2, 5
  %65 = call i32 @llvm.umax.i32(i32 %64, i32 %60)
  %66 = add i32 %64, 32
  %67 = call i32 @llvm.umin.i32(i32 %66, i32 %61)
  %68 = sub i32 %67, %65
  %69 = sub i32 %65, %60
  %70 = sext i32 %69 to i64
  %71 = sub i64 %55, %70
  %72 = add i64 %71, -1
  %73 = bitcast i64 %72 to <2 x i32>
  %74 = call <16 x i32> @llvm.aie2.vbroadcast64.I512(<2 x i32> %73)
  %75 = bitcast <16 x i32> %74 to <8 x i64>
  %76 = call <16 x i64> @llvm.aie2.concat.1024.512.acc(<8 x i64> %75, <8 x i64> %75)
  %77 = call <16 x i64> @llvm.aie2.add.acc(<16 x i64> %17, <16 x i64> %76, i32 2)
  %78 = call <16 x i32> @llvm.aie2.I512.v16.acc64.srs(<16 x i64> %77, i32 16, i32 1)
  %79 = call <16 x i64> @llvm.aie2.add.acc(<16 x i64> %16, <16 x i64> %76, i32 2)
  %80 = call <16 x i32> @llvm.aie2.I512.v16.acc64.srs(<16 x i64> %79, i32 16, i32 1)
  %81 = call <32 x i32> @llvm.aie2.concat.I1024.I512(<16 x i32> %80, <16 x i32> %78)
  %82 = icmp eq i32 %68, 32
  %83 = getelementptr [4 x i8], ptr %56, i32 %69
  %84 = getelementptr i8, ptr %83, i32 256
  %85 = ptrtoint ptr %84 to i32
  %86 = and i32 %85, 31
  %87 = icmp eq i32 %86, 0
  %88 = and i1 %82, %87
  br i1 %88, label %then.3, label %else.1, !prof !{!"branch_weights", i32 90, i32 10}

then.3:
  store <32 x i32> %81, ptr %84, align 32
  br label %join.2

else.1:
  br label %by.lane

by.lane:
  %at.2 = phi ptr [ %84, %else.1 ], [ %90, %by.lane ]
  %trip.3 = phi i32 [ 0, %else.1 ], [ %trip.next.2, %by.lane ]
  %89 = extractelement <32 x i32> %81, i32 %trip.3
  store i32 %89, ptr %at.2, align 4
  %90 = getelementptr [4 x i8], ptr %at.2, i32 1
  %trip.next.2 = add i32 %trip.3, 1
  %more.2 = icmp ne i32 %trip.next.2, %68
  br i1 %more.2, label %by.lane, label %join.2, !prof !{!"branch_weights", i32 15, i32 1}, !llvm.loop !2

join.2:
  %trip.next.3 = add i32 %trip.2, 1
  %more.3 = icmp ne i32 %trip.next.3, %63
  br i1 %more.3, label %loop.2, label %done.2, !prof !{!"branch_weights", i32 31, i32 1}, !llvm.loop !3

done.2:
  call void @llvm.aie2.set.ctrl.reg(i32 6, i32 %callers.mode.4)
  call void @llvm.aie2.set.ctrl.reg(i32 9, i32 %callers.mode.5)
  br label %join.3

join.3:
  ret void
}

declare i32 @llvm.aie2.get.ctrl.reg(i32)

declare void @llvm.aie2.set.ctrl.reg(i32, i32)

declare <16 x i32> @llvm.aie2.vbroadcast64.I512(<2 x i32>)

declare <16 x i64> @llvm.aie2.concat.1024.512.acc(<8 x i64>, <8 x i64>)

declare <16 x i64> @llvm.aie2.add.acc(<16 x i64>, <16 x i64>, i32)

declare <16 x i32> @llvm.aie2.I512.v16.acc64.srs(<16 x i64>, i32, i32)

declare i32 @llvm.umax.i32(i32, i32)

declare i32 @llvm.umin.i32(i32, i32)

declare <32 x i32> @llvm.aie2.concat.I1024.I512(<16 x i32>, <16 x i32>)

!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.itercount.range", i64 16}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.itercount.range", i64 2}}
!2 = distinct !{!2, !{!"llvm.loop.unroll.disable"}}
!3 = distinct !{!3, !{!"llvm.loop.unroll.disable"}}
