; Reductions with scalar users are joined too, and a maximum of a uniform value is that value.
; RUN: --cost xe
; USES: join-waves fit-inserts uniform-wave
; COUNT: 1 WaveAll
; HAS: WaveAll.v4i32

define i32 @joined(i32 %x0, i32 %x1, i32 %x2, i32 %x3) {
  %s0 = call i32 @llvm.genx.GenISA.WaveAll.i32(i32 %x0, i8 0, i1 true, i32 0)
  %s1 = call i32 @llvm.genx.GenISA.WaveAll.i32(i32 %x1, i8 0, i1 true, i32 0)
  %s2 = call i32 @llvm.genx.GenISA.WaveAll.i32(i32 %x2, i8 0, i1 true, i32 0)
  %s3 = call i32 @llvm.genx.GenISA.WaveAll.i32(i32 %x3, i8 0, i1 true, i32 0)
  %again = call i32 @llvm.genx.GenISA.WaveAll.i32(i32 %x0, i8 0, i1 true, i32 0)
  %a = sub i32 %s0, %s1
  %b = xor i32 %a, %s2
  %c = mul i32 %b, %s3
  %d = add i32 %c, %again
  ret i32 %d
}

define spir_kernel void @uniform(i32 %x, ptr addrspace(1) %out) {
  %top = call i32 @llvm.genx.GenISA.WaveAll.i32(i32 %x, i8 5, i1 true, i32 0)
  store i32 %top, ptr addrspace(1) %out
  ret void
}

declare i32 @llvm.genx.GenISA.WaveAll.i32(i32, i8, i1, i32)
