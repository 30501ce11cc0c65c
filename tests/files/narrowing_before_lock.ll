; RUN:
; IN-ORDER: acquire(i32 50 ... set.ctrl.reg(i32 6, i32 12) ... v16accfloat.to.v16bf16 ... store ... %callers.mode) ... release(i32 51
; call: @f(f32[16], bf16[16])
; Narrows 16 floats, gives the input buffer back, takes the output buffer, stores.
target triple = "aie2"
define void @f(ptr noalias align 32 %in, ptr noalias align 32 %out) {
  call void @llvm.aie2.acquire(i32 49, i32 -1)
  %x = load <16 x float>, ptr %in, align 32
  %n = fptrunc <16 x float> %x to <16 x bfloat>
  call void @llvm.aie2.release(i32 48, i32 1)
  call void @llvm.aie2.acquire(i32 50, i32 -1)
  store <16 x bfloat> %n, ptr %out, align 32
  call void @llvm.aie2.release(i32 51, i32 1)
  ret void
}
declare void @llvm.aie2.acquire(i32, i32)
declare void @llvm.aie2.release(i32, i32)
