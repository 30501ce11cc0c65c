; The first step of a softmax: each of eight rows has its maximum over the sub-group taken away.
; aie-eqsat waves.ll --cost xe
target datalayout = "e-p:64:64-i64:64-n8:16:32:64"
target triple = "spir64-unknown-unknown"

define spir_kernel void @waves(<8 x float> addrspace(1)* %rows) !intel_reqd_sub_group_size !0 {
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %at = getelementptr <8 x float>, <8 x float> addrspace(1)* %rows, i64 %id
  %column = load <8 x float>, <8 x float> addrspace(1)* %at, align 32
  %x0 = extractelement <8 x float> %column, i32 0
  %x1 = extractelement <8 x float> %column, i32 1
  %x2 = extractelement <8 x float> %column, i32 2
  %x3 = extractelement <8 x float> %column, i32 3
  %x4 = extractelement <8 x float> %column, i32 4
  %x5 = extractelement <8 x float> %column, i32 5
  %x6 = extractelement <8 x float> %column, i32 6
  %x7 = extractelement <8 x float> %column, i32 7
  %top0 = call float @llvm.genx.GenISA.WaveAll.f32(float %x0, i8 12, i1 true, i32 0)
  %top1 = call float @llvm.genx.GenISA.WaveAll.f32(float %x1, i8 12, i1 true, i32 0)
  %top2 = call float @llvm.genx.GenISA.WaveAll.f32(float %x2, i8 12, i1 true, i32 0)
  %top3 = call float @llvm.genx.GenISA.WaveAll.f32(float %x3, i8 12, i1 true, i32 0)
  %top4 = call float @llvm.genx.GenISA.WaveAll.f32(float %x4, i8 12, i1 true, i32 0)
  %top5 = call float @llvm.genx.GenISA.WaveAll.f32(float %x5, i8 12, i1 true, i32 0)
  %top6 = call float @llvm.genx.GenISA.WaveAll.f32(float %x6, i8 12, i1 true, i32 0)
  %top7 = call float @llvm.genx.GenISA.WaveAll.f32(float %x7, i8 12, i1 true, i32 0)
  %y0 = fsub float %x0, %top0
  %y1 = fsub float %x1, %top1
  %y2 = fsub float %x2, %top2
  %y3 = fsub float %x3, %top3
  %y4 = fsub float %x4, %top4
  %y5 = fsub float %x5, %top5
  %y6 = fsub float %x6, %top6
  %y7 = fsub float %x7, %top7
  %v0 = insertelement <8 x float> undef, float %y0, i32 0
  %v1 = insertelement <8 x float> %v0, float %y1, i32 1
  %v2 = insertelement <8 x float> %v1, float %y2, i32 2
  %v3 = insertelement <8 x float> %v2, float %y3, i32 3
  %v4 = insertelement <8 x float> %v3, float %y4, i32 4
  %v5 = insertelement <8 x float> %v4, float %y5, i32 5
  %v6 = insertelement <8 x float> %v5, float %y6, i32 6
  %v7 = insertelement <8 x float> %v6, float %y7, i32 7
  store <8 x float> %v7, <8 x float> addrspace(1)* %at, align 32
  ret void
}

declare spir_func i64 @_Z13get_global_idj(i32)
declare float @llvm.genx.GenISA.WaveAll.f32(float, i8, i1, i32) convergent inaccessiblememonly nounwind

!0 = !{i32 16}
