; The input changes a mode between its own narrowings and their stores, where Peano would select them.
; RUN:
; SAYS: store of a narrowing after a change of its mode
; COUNT: 2 store <16 x bfloat>
target triple = "aie2"

define void @one(ptr noalias align 32 %in, ptr noalias align 32 %out) {
  %x = load <8 x i64>, ptr %in, align 32
  %old = call i32 @llvm.aie2.get.ctrl.reg(i32 9)
  call void @llvm.aie2.set.ctrl.reg(i32 9, i32 1)
  %n = call <16 x i16> @llvm.aie2.I256.v16.acc32.srs(<8 x i64> %x, i32 3, i32 1)
  call void @llvm.aie2.set.ctrl.reg(i32 9, i32 %old)
  br label %later
later:
  %bytes = bitcast <16 x i16> %n to <32 x i8>
  store <32 x i8> %bytes, ptr %out, align 32
  %m = call <32 x i8> @llvm.aie2.pack.I8.I16(<32 x i16> splat (i16 300), i32 1)
  call void @llvm.aie2.set.ctrl.reg(i32 9, i32 1)
  %second = getelementptr i8, ptr %out, i32 32
  store <32 x i8> %m, ptr %second, align 32
  call void @llvm.aie2.set.ctrl.reg(i32 9, i32 %old)
  ret void
}

define void @joined(ptr noalias align 32 %in, ptr noalias align 32 %out) {
  %x = load <8 x i64>, ptr %in, align 32
  %old = call i32 @llvm.aie2.get.ctrl.reg(i32 6)
  call void @llvm.aie2.set.ctrl.reg(i32 6, i32 0)
  %down = call <16 x bfloat> @llvm.aie2.v16accfloat.to.v16bf16(<8 x i64> %x)
  call void @llvm.aie2.set.ctrl.reg(i32 6, i32 1)
  %up = call <16 x bfloat> @llvm.aie2.v16accfloat.to.v16bf16(<8 x i64> %x)
  %both = call <32 x bfloat> @llvm.aie2.concat.bf512.bf256(<16 x bfloat> %down, <16 x bfloat> %up)
  store <32 x bfloat> %both, ptr %out, align 32
  call void @llvm.aie2.set.ctrl.reg(i32 6, i32 %old)
  ret void
}

declare i32 @llvm.aie2.get.ctrl.reg(i32)
declare void @llvm.aie2.set.ctrl.reg(i32, i32)
declare <16 x i16> @llvm.aie2.I256.v16.acc32.srs(<8 x i64>, i32, i32)
declare <32 x i8> @llvm.aie2.pack.I8.I16(<32 x i16>, i32)
declare <16 x bfloat> @llvm.aie2.v16accfloat.to.v16bf16(<8 x i64>)
declare <32 x bfloat> @llvm.aie2.concat.bf512.bf256(<16 x bfloat>, <16 x bfloat>)
