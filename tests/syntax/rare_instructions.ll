; Exceptions, atomics, computed branches, scalable vectors and odd spellings.
module asm "nop"

$once = comdat any

@counter = thread_local(initialexec) global i32 0, section "fast", align 4
@other = alias i32, ptr @counter
@picked = ifunc void (), ptr @resolver
@targets = constant [2 x ptr] [ptr blockaddress(@jump, %2), ptr blockaddress(@jump, %named)]
@0 = global i128 -170141183460469231731687303715884105728
@"größe" = global x86_fp80 0xK3FFF8000000000000000

declare i32 @personality(...)
declare i32 @may_throw(ptr)
declare void @llvm.assume(i1)
declare float @llvm.experimental.constrained.fadd.f32(float, float, metadata, metadata)

define ptr @resolver() { ret ptr null }

define linkonce_odr i32 @once(ptr %p) comdat personality ptr @personality {
entry:
  %result = invoke noundef i32 @may_throw(ptr nonnull %p) #0 [ "deopt"(i32 1, ptr %p) ]
          to label %fine unwind label %landing, !note !0
fine:
  ret i32 %result
landing:
  %caught = landingpad { ptr, i32 }
          cleanup
          catch ptr @0
          filter [1 x ptr] [ptr @0]
  %selector = extractvalue { ptr, i32 } %caught, 1
  resume { ptr, i32 } %caught
}

define void @funclets() personality ptr @personality {
  invoke i32 @may_throw(ptr null) to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %clean
handler:
  %pad = catchpad within %switch [ptr null, i32 64]
  catchret from %pad to label %done
clean:
  %cleanup = cleanuppad within none []
  cleanupret from %cleanup unwind to caller
done:
  ret void
}

define i32 @atomics(ptr %p, ptr %list, ...) {
  %a = load atomic volatile i32, ptr %p syncscope("agent") acquire, align 4
  %b = atomicrmw volatile add ptr %p, i32 %a seq_cst, align 4
  %c = cmpxchg weak ptr @counter, i32 %a, i32 %b acq_rel monotonic
  %d = extractvalue { i32, i1 } %c, 0
  fence seq_cst store atomic i32 %d, ptr %p release, align 4
  va_arg ptr %list, i16
  %e = sext i16 %1 to i32
  %f = alloca inalloca i32
  ret i32 %e
}

define i32 @jump(ptr %to, i32 %x) {
  %1 = add i32 %x, %x
  indirectbr ptr %to, [label %2, label %named]
2:
  callbr void asm sideeffect "", "r,!i"(i32 %x) to label %named [label %"odd \22name\22"]
named:
  switch i32 %1, label %"odd \22name\22" [ i32 u0xFF, label %2 i32 -1, label %2 ]
"odd \22name\22":
  %"0" = phi i32 [ 1, %2 ], [ %1, %named ]
  ret i32 %"\30"
}

define <vscale x 4 x i32> @scalable(ptr %p, <vscale x 4 x i32> %v) {
  %w = load <vscale x 4 x i32>, ptr %p
  %less = icmp slt <vscale x 4 x i32> %v, %w
  %least = select <vscale x 4 x i1> %less, <vscale x 4 x i32> %v, <vscale x 4 x i32> splat (i32 1)
  %first = extractelement <vscale x 4 x i32> %least, i32 0
  %one = insertelement <vscale x 4 x i32> poison, i32 %first, i32 0
  %all = shufflevector <vscale x 4 x i32> %one, <vscale x 4 x i32> poison, <vscale x 4 x i32> zeroinitializer
  ret <vscale x 4 x i32> %all
}

define <2x half> @constants(ptr %p, float %x, target("spirv.Image", float, 1) %image) strictfp {
  call void @llvm.assume(i1 true) strictfp [ "align"(ptr %p, i64 32), "nonnull"(ptr %p) ]
  %sum = call float @llvm.experimental.constrained.fadd.f32(float %x, float -2.5e+3, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  store <3 x i1> <i1 true, i1 undef, i1 poison>, ptr %p
  store <2 x ptr> <ptr @counter, ptr null>, ptr %p
  store { bfloat, [2 x i8], {} } { bfloat 1.5, [2 x i8] c"\00\FF", {} zeroinitializer }, ptr %p
  %spread = getelementptr { i8, double }, ptr %p, <2 x i64> <i64 0, i64 1>, i32 1
  ret <2 x half> <half 0xH7C01, half -0.0>
}

attributes #0 = { nounwind "key"="value" alignstack=8 }

!0 = !{!"note", null, ptr @once, !{}, float 1.0}
