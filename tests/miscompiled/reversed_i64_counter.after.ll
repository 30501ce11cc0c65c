target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2"
define void @f(ptr align 32 %a, i64 %end) {
en:
  %0 = trunc i64 %end to i32
  %1 = sub i32 0, %0
  %2 = lshr i32 %0, 5
  %3 = shl i32 %2, 5
  %4 = shl i32 %0, 2
  %5 = and i32 %4, 31
  %6 = icmp eq i32 %5, 0
  %7 = icmp uge i32 %2, 16
  %8 = and i1 %6, %7
  %9 = getelementptr [4 x i8], ptr %a, i32 %1
  %10 = bitcast <32 x i32> <i32 0, i32 0, i32 -1, i32 -1, i32 -2, i32 -1, i32 -3, i32 -1, i32 -4, i32 -1, i32 -5, i32 -1, i32 -6, i32 -1, i32 -7, i32 -1, i32 -8, i32 -1, i32 -9, i32 -1, i32 -10, i32 -1, i32 -11, i32 -1, i32 -12, i32 -1, i32 -13, i32 -1, i32 -14, i32 -1, i32 -15, i32 -1> to <16 x i64>
  %11 = bitcast <32 x i32> <i32 -16, i32 -1, i32 -17, i32 -1, i32 -18, i32 -1, i32 -19, i32 -1, i32 -20, i32 -1, i32 -21, i32 -1, i32 -22, i32 -1, i32 -23, i32 -1, i32 -24, i32 -1, i32 -25, i32 -1, i32 -26, i32 -1, i32 -27, i32 -1, i32 -28, i32 -1, i32 -29, i32 -1, i32 -30, i32 -1, i32 -31, i32 -1> to <16 x i64>
  br i1 %8, label %then, label %else, !prof !{!"branch_weights", i32 99, i32 1}

then:
  %callers.mode = call i32 @llvm.aie2.get.ctrl.reg(i32 6)
  call void @llvm.aie2.set.ctrl.reg(i32 6, i32 0)
  %callers.mode.1 = call i32 @llvm.aie2.get.ctrl.reg(i32 9)
  call void @llvm.aie2.set.ctrl.reg(i32 9, i32 0)
  br label %loop

loop:
  %at = phi ptr [ %9, %then ], [ %26, %loop ]
  %trip = phi i32 [ 0, %then ], [ %trip.next, %loop ]
  %12 = sext i32 %trip to i64
  %13 = shl i64 %12, 5
  %14 = sub i64 %end, %13
  %15 = add i64 %14, 4294967295
  %16 = bitcast i64 %15 to <2 x i32>
  %17 = call <16 x i32> @llvm.aie2.vbroadcast64.I512(<2 x i32> %16)
  %18 = bitcast <16 x i32> %17 to <8 x i64>
  %19 = call <16 x i64> @llvm.aie2.concat.1024.512.acc(<8 x i64> %18, <8 x i64> %18)
  %20 = call <16 x i64> @llvm.aie2.add.acc(<16 x i64> %11, <16 x i64> %19, i32 2)
  %21 = call <16 x i32> @llvm.aie2.I512.v16.acc64.srs(<16 x i64> %20, i32 16, i32 1)
  %22 = call <16 x i64> @llvm.aie2.add.acc(<16 x i64> %10, <16 x i64> %19, i32 2)
  %23 = call <16 x i32> @llvm.aie2.I512.v16.acc64.srs(<16 x i64> %22, i32 16, i32 1)
  %24 = getelementptr i8, ptr %at, i32 256
  store <16 x i32> %23, ptr %24, align 32
  %25 = getelementptr i8, ptr %at, i32 320
  store <16 x i32> %21, ptr %25, align 32
  %26 = getelementptr [128 x i8], ptr %at, i32 1
  %trip.next = add i32 %trip, 1
  %more = icmp ne i32 %trip.next, %2
  br i1 %more, label %loop, label %done, !prof !{!"branch_weights", i32 31, i32 1}, !llvm.loop !0

done:
  call void @llvm.aie2.set.ctrl.reg(i32 6, i32 %callers.mode)
  call void @llvm.aie2.set.ctrl.reg(i32 9, i32 %callers.mode.1)
  %27 = icmp ne i32 %3, %0
  br i1 %27, label %then.2, label %join.3, !prof !{!"branch_weights", i32 1, i32 99}

else:
  %28 = icmp uge i32 %2, 2
  %29 = and i1 %6, %28
  br i1 %29, label %then.1, label %join, !prof !{!"branch_weights", i32 99, i32 1}

then.1:
  %callers.mode.2 = call i32 @llvm.aie2.get.ctrl.reg(i32 6)
  call void @llvm.aie2.set.ctrl.reg(i32 6, i32 0)
  %callers.mode.3 = call i32 @llvm.aie2.get.ctrl.reg(i32 9)
  call void @llvm.aie2.set.ctrl.reg(i32 9, i32 0)
  br label %loop.1

loop.1:
  %at.1 = phi ptr [ %9, %then.1 ], [ %44, %loop.1 ]
  %trip.1 = phi i32 [ 0, %then.1 ], [ %trip.next.1, %loop.1 ]
  %30 = sext i32 %trip.1 to i64
  %31 = shl i64 %30, 5
  %32 = sub i64 %end, %31
  %33 = add i64 %32, 4294967295
  %34 = bitcast i64 %33 to <2 x i32>
  %35 = call <16 x i32> @llvm.aie2.vbroadcast64.I512(<2 x i32> %34)
  %36 = bitcast <16 x i32> %35 to <8 x i64>
  %37 = call <16 x i64> @llvm.aie2.concat.1024.512.acc(<8 x i64> %36, <8 x i64> %36)
  %38 = call <16 x i64> @llvm.aie2.add.acc(<16 x i64> %11, <16 x i64> %37, i32 2)
  %39 = call <16 x i32> @llvm.aie2.I512.v16.acc64.srs(<16 x i64> %38, i32 16, i32 1)
  %40 = call <16 x i64> @llvm.aie2.add.acc(<16 x i64> %10, <16 x i64> %37, i32 2)
  %41 = call <16 x i32> @llvm.aie2.I512.v16.acc64.srs(<16 x i64> %40, i32 16, i32 1)
  %42 = getelementptr i8, ptr %at.1, i32 256
  store <16 x i32> %41, ptr %42, align 32
  %43 = getelementptr i8, ptr %at.1, i32 320
  store <16 x i32> %39, ptr %43, align 32
  %44 = getelementptr [128 x i8], ptr %at.1, i32 1
  %trip.next.1 = add i32 %trip.1, 1
  %more.1 = icmp ne i32 %trip.next.1, %2
  br i1 %more.1, label %loop.1, label %done.1, !prof !{!"branch_weights", i32 7, i32 1}, !llvm.loop !1

done.1:
  call void @llvm.aie2.set.ctrl.reg(i32 6, i32 %callers.mode.2)
  call void @llvm.aie2.set.ctrl.reg(i32 9, i32 %callers.mode.3)
  br label %join

join:
  %acc = phi i32 [ %3, %done.1 ], [ 0, %else ]
  br label %join.1

join.1:
  %acc.1 = phi i32 [ %acc, %join ]
  %45 = icmp ne i32 %acc.1, %0
  br i1 %45, label %then.2, label %join.3, !prof !{!"branch_weights", i32 1, i32 99}

then.2:
  %46 = phi i32 [ %acc.1, %join.1 ], [ %3, %done ]
  %47 = sub i32 %0, %46
  %48 = sext i32 %46 to i64
  %49 = sub i64 %end, %48
  %50 = getelementptr [4 x i8], ptr %9, i32 %46
  %51 = getelementptr i8, ptr %50, i32 256
  %52 = ptrtoint ptr %51 to i32
  %53 = lshr i32 %52, 2
  %54 = and i32 %53, 7
  %55 = add i32 %47, %54
  %56 = add i32 %55, 31
  %57 = lshr i32 %56, 5
  %callers.mode.4 = call i32 @llvm.aie2.get.ctrl.reg(i32 6)
  call void @llvm.aie2.set.ctrl.reg(i32 6, i32 0)
  %callers.mode.5 = call i32 @llvm.aie2.get.ctrl.reg(i32 9)
  call void @llvm.aie2.set.ctrl.reg(i32 9, i32 0)
  br label %loop.2

loop.2:
  %trip.2 = phi i32 [ 0, %then.2 ], [ %trip.next.3, %join.2 ]
  %58 = shl i32 %trip.2, 5
  %59 = call i32 @llvm.umax.i32(i32 %58, i32 %54)
  %60 = add i32 %58, 32
  %61 = call i32 @llvm.umin.i32(i32 %60, i32 %55)
  %62 = sub i32 %61, %59
  %63 = sub i32 %59, %54
  %64 = sext i32 %63 to i64
  %65 = sub i64 %49, %64
  %66 = add i64 %65, 4294967295
  %67 = bitcast i64 %66 to <2 x i32>
  %68 = call <16 x i32> @llvm.aie2.vbroadcast64.I512(<2 x i32> %67)
  %69 = bitcast <16 x i32> %68 to <8 x i64>
  %70 = call <16 x i64> @llvm.aie2.concat.1024.512.acc(<8 x i64> %69, <8 x i64> %69)
  %71 = call <16 x i64> @llvm.aie2.add.acc(<16 x i64> %11, <16 x i64> %70, i32 2)
  %72 = call <16 x i32> @llvm.aie2.I512.v16.acc64.srs(<16 x i64> %71, i32 16, i32 1)
  %73 = call <16 x i64> @llvm.aie2.add.acc(<16 x i64> %10, <16 x i64> %70, i32 2)
  %74 = call <16 x i32> @llvm.aie2.I512.v16.acc64.srs(<16 x i64> %73, i32 16, i32 1)
  %75 = call <32 x i32> @llvm.aie2.concat.I1024.I512(<16 x i32> %74, <16 x i32> %72)
  %76 = icmp eq i32 %62, 32
  %77 = getelementptr [4 x i8], ptr %50, i32 %63
  %78 = getelementptr i8, ptr %77, i32 256
  %79 = ptrtoint ptr %78 to i32
  %80 = and i32 %79, 31
  %81 = icmp eq i32 %80, 0
  %82 = and i1 %76, %81
  br i1 %82, label %then.3, label %else.1, !prof !{!"branch_weights", i32 90, i32 10}

then.3:
  store <32 x i32> %75, ptr %78, align 32
  br label %join.2

else.1:
  br label %by.lane

by.lane:
  %at.2 = phi ptr [ %78, %else.1 ], [ %84, %by.lane ]
  %trip.3 = phi i32 [ 0, %else.1 ], [ %trip.next.2, %by.lane ]
  %83 = extractelement <32 x i32> %75, i32 %trip.3
  store i32 %83, ptr %at.2, align 4
  %84 = getelementptr [4 x i8], ptr %at.2, i32 1
  %trip.next.2 = add i32 %trip.3, 1
  %more.2 = icmp ne i32 %trip.next.2, %62
  br i1 %more.2, label %by.lane, label %join.2, !prof !{!"branch_weights", i32 15, i32 1}, !llvm.loop !2

join.2:
  %trip.next.3 = add i32 %trip.2, 1
  %more.3 = icmp ne i32 %trip.next.3, %57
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
