; Scalar chains, phis and reductions between two matrix products become vectors.
; RUN: --cost xe
; USES: pack-phis pack-lanes
; COUNT: 1 WaveAll.v4f32
; HAS: phi <4 x float>
; LACKS: insertelement
; COUNT: 1 extractelement
; RUN: --cost xe --disable vectorize-joint
; COUNT: 4 WaveAll.f32
; RUN: --cost xe --set ops.wave_of_4.repeat=1000
; COUNT: 4 WaveAll.f32

define spir_kernel void @f(i32 %n, ptr addrspace(1) %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum0 = phi float [ 0.0, %entry ], [ %new0, %loop ]
  %sum1 = phi float [ 0.0, %entry ], [ %new1, %loop ]
  %sum2 = phi float [ 0.0, %entry ], [ %new2, %loop ]
  %sum3 = phi float [ 0.0, %entry ], [ %new3, %loop ]
  %row = call <4 x float> @llvm.genx.GenISA.LSC2DBlockRead.v4f32(i32 %i)
  %x0 = extractelement <4 x float> %row, i32 0
  %x1 = extractelement <4 x float> %row, i32 1
  %x2 = extractelement <4 x float> %row, i32 2
  %x3 = extractelement <4 x float> %row, i32 3
  %top0 = call float @llvm.genx.GenISA.WaveAll.f32(float %x0, i8 12, i1 true, i32 0)
  %top1 = call float @llvm.genx.GenISA.WaveAll.f32(float %x1, i8 12, i1 true, i32 0)
  %top2 = call float @llvm.genx.GenISA.WaveAll.f32(float %x2, i8 12, i1 true, i32 0)
  %top3 = call float @llvm.genx.GenISA.WaveAll.f32(float %x3, i8 12, i1 true, i32 0)
  %scaled0 = fmul float %sum0, %top0
  %scaled1 = fmul float %sum1, %top1
  %scaled2 = fmul float %sum2, %top2
  %scaled3 = fmul float %sum3, %top3
  %v0 = insertelement <4 x float> undef, float %scaled0, i32 0
  %v1 = insertelement <4 x float> %v0, float %scaled1, i32 1
  %v2 = insertelement <4 x float> %v1, float %scaled2, i32 2
  %v3 = insertelement <4 x float> %v2, float %scaled3, i32 3
  %product = call <4 x float> @llvm.genx.GenISA.sub.group.dpas.v4f32(<4 x float> %v3)
  %new0 = extractelement <4 x float> %product, i32 0
  %new1 = extractelement <4 x float> %product, i32 1
  %new2 = extractelement <4 x float> %product, i32 2
  %new3 = extractelement <4 x float> %product, i32 3
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  store float %new0, ptr addrspace(1) %out
  ret void
}

declare <4 x float> @llvm.genx.GenISA.LSC2DBlockRead.v4f32(i32)
declare float @llvm.genx.GenISA.WaveAll.f32(float, i8, i1, i32)
declare <4 x float> @llvm.genx.GenISA.sub.group.dpas.v4f32(<4 x float>)
