; Element calls go by value, their slots go, and only exact conversions fold.
; RUN: --cost spirv
; USES: element-by-value
; LACKS: alloca
; LACKS: sret
; LACKS: byval
; HAS: fmul float %wide, 3.000000e+00
; COUNT: 4 FToBF16
; COUNT: 3 BF16ToF
; RUN: --cost spirv --disable bf16-softening
; FAILS: takes its element by value

%"class.sycl::_V1::ext::oneapi::bfloat16" = type { i16 }

define spir_func i64 @scale(i64 %matrix, i64 %index) {
  %from = alloca %"class.sycl::_V1::ext::oneapi::bfloat16", align 2
  %to = alloca %"class.sycl::_V1::ext::oneapi::bfloat16", align 2
  %generic = addrspacecast ptr %to to ptr addrspace(4)
  call spir_func void @_Z28__spirv_VectorExtractDynamicI1TE(ptr sret(%"class.sycl::_V1::ext::oneapi::bfloat16") %from, i64 %matrix, i64 %index)
  %element = load i16, ptr %from
  %wide = call spir_func float @_Z27__spirv_ConvertBF16ToFINTELt(i16 %element)
  %rounded = call spir_func i16 @_Z27__spirv_ConvertFToBF16INTELf(float 0x4008010000000000)
  %three = call spir_func float @_Z27__spirv_ConvertBF16ToFINTELt(i16 %rounded)
  %product = fmul float %wide, %three
  %narrow = call spir_func i16 @_Z27__spirv_ConvertFToBF16INTELf(float %product)
  store i16 %narrow, ptr addrspace(4) %generic
  %new = call spir_func i64 @_Z27__spirv_VectorInsertDynamicI1TE(i64 %matrix, ptr byval(%"class.sycl::_V1::ext::oneapi::bfloat16") %to, i64 %index)
  ret i64 %new
}

; Rounding loses bits, and what becomes of a NaN or a subnormal is unconfirmed.
define spir_func void @inexact(float %y, i16 %x, ptr %wide.out, ptr %narrow.out, ptr %nan.out) {
  %narrow = call spir_func i16 @_Z27__spirv_ConvertFToBF16INTELf(float %y)
  %again = call spir_func float @_Z27__spirv_ConvertBF16ToFINTELt(i16 %narrow)
  store float %again, ptr %wide.out
  %wide = call spir_func float @_Z27__spirv_ConvertBF16ToFINTELt(i16 %x)
  %back = call spir_func i16 @_Z27__spirv_ConvertFToBF16INTELf(float %wide)
  store i16 %back, ptr %narrow.out
  %nan = call spir_func i16 @_Z27__spirv_ConvertFToBF16INTELf(float 0x7FF8000000000000)
  store i16 %nan, ptr %nan.out
  ret void
}

declare spir_func void @_Z28__spirv_VectorExtractDynamicI1TE(ptr sret(%"class.sycl::_V1::ext::oneapi::bfloat16"), i64, i64)
declare spir_func i64 @_Z27__spirv_VectorInsertDynamicI1TE(i64, ptr byval(%"class.sycl::_V1::ext::oneapi::bfloat16"), i64)
declare spir_func float @_Z27__spirv_ConvertBF16ToFINTELt(i16)
declare spir_func i16 @_Z27__spirv_ConvertFToBF16INTELf(float)
