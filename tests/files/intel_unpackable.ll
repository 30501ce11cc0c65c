; The emitter has no vector minnum, and no vector select on data that differs from lane to lane.
; Nor has it any vector arithmetic at SIMD32.
; RUN: --cost xe --rewrite-all
; COUNT: 4 llvm.minnum.f32
; COUNT: 4 select i1
; COUNT: 2 fmul float

define <4 x float> @minimum(<4 x float> %v) {
  %x0 = extractelement <4 x float> %v, i32 0
  %x1 = extractelement <4 x float> %v, i32 1
  %x2 = extractelement <4 x float> %v, i32 2
  %x3 = extractelement <4 x float> %v, i32 3
  %y0 = call float @llvm.minnum.f32(float %x0, float 1.0)
  %y1 = call float @llvm.minnum.f32(float %x1, float 1.0)
  %y2 = call float @llvm.minnum.f32(float %x2, float 1.0)
  %y3 = call float @llvm.minnum.f32(float %x3, float 1.0)
  %v0 = insertelement <4 x float> undef, float %y0, i32 0
  %v1 = insertelement <4 x float> %v0, float %y1, i32 1
  %v2 = insertelement <4 x float> %v1, float %y2, i32 2
  %v3 = insertelement <4 x float> %v2, float %y3, i32 3
  ret <4 x float> %v3
}

define <4 x float> @choice(<4 x float> %v) {
  %x0 = extractelement <4 x float> %v, i32 0
  %x1 = extractelement <4 x float> %v, i32 1
  %x2 = extractelement <4 x float> %v, i32 2
  %x3 = extractelement <4 x float> %v, i32 3
  %c0 = fcmp olt float %x0, 2.0
  %c1 = fcmp olt float %x1, 2.0
  %c2 = fcmp olt float %x2, 2.0
  %c3 = fcmp olt float %x3, 2.0
  %y0 = select i1 %c0, float %x0, float 1.0
  %y1 = select i1 %c1, float %x1, float 1.0
  %y2 = select i1 %c2, float %x2, float 1.0
  %y3 = select i1 %c3, float %x3, float 1.0
  %v0 = insertelement <4 x float> undef, float %y0, i32 0
  %v1 = insertelement <4 x float> %v0, float %y1, i32 1
  %v2 = insertelement <4 x float> %v1, float %y2, i32 2
  %v3 = insertelement <4 x float> %v2, float %y3, i32 3
  ret <4 x float> %v3
}

define <2 x float> @simd32(<2 x float> %v) !intel_reqd_sub_group_size !0 {
  %x0 = extractelement <2 x float> %v, i32 0
  %x1 = extractelement <2 x float> %v, i32 1
  %y0 = fmul float %x0, 3.0
  %y1 = fmul float %x1, 3.0
  %v0 = insertelement <2 x float> undef, float %y0, i32 0
  %v1 = insertelement <2 x float> %v0, float %y1, i32 1
  ret <2 x float> %v1
}

!0 = !{i32 32}

declare float @llvm.minnum.f32(float, float)
