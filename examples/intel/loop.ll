; Up to four values wait in a private array until their sum is known, and are then scaled by it.
; aie-eqsat loop.ll --cost xe
target datalayout = "e-p:64:64-i64:64-n8:16:32:64"
target triple = "spir64-unknown-unknown"

define spir_kernel void @loop(float addrspace(1)* %data, i32 %n) !intel_reqd_sub_group_size !0 {
entry:
  %kept = alloca [4 x float], align 4
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %first = shl i64 %id, 2
  %own = getelementptr float, float addrspace(1)* %data, i64 %first
  br label %gather

gather:
  %i = phi i32 [ 0, %entry ], [ %i.next, %gather ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %gather ]
  %i.wide = zext i32 %i to i64
  %from = getelementptr inbounds float, float addrspace(1)* %own, i64 %i.wide
  %x = load float, float addrspace(1)* %from, align 4
  %slot = getelementptr inbounds [4 x float], [4 x float]* %kept, i64 0, i64 %i.wide
  store float %x, float* %slot, align 4
  %sum.next = fadd float %sum, %x
  %i.next = add nuw nsw i32 %i, 1
  %i.more = icmp slt i32 %i.next, %n
  br i1 %i.more, label %gather, label %between

between:
  br label %scale

scale:
  %j = phi i32 [ 0, %between ], [ %j.next, %scale ]
  %j.wide = zext i32 %j to i64
  %again = getelementptr inbounds [4 x float], [4 x float]* %kept, i64 0, i64 %j.wide
  %y = load float, float* %again, align 4
  %scaled = fmul float %y, %sum.next
  %to = getelementptr inbounds float, float addrspace(1)* %own, i64 %j.wide
  store float %scaled, float addrspace(1)* %to, align 4
  %j.next = add nuw nsw i32 %j, 1
  %j.more = icmp slt i32 %j.next, %n
  br i1 %j.more, label %scale, label %done

done:
  ret void
}

declare spir_func i64 @_Z13get_global_idj(i32)

!0 = !{i32 16}
