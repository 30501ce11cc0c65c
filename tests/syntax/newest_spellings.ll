; Spellings from LLVM 19 to 23 that some Peano lacks. newest_spellings.portable holds what becomes of them.
target triple = "aie2"

@third = constant float f0x3EAAAAAB ; a comment stays, f0x0 and all
@table = constant { <2 x half>, double, ptr } { <2 x half> splat (half -inf), double +qnan, ptr getelementptr inbounds nuw (i8, ptr @third, i32 4) }
@slot = constant ptr getelementptr inrange(0, 4) (i8, ptr @third, i32 2)

declare range(i32 0, 8) i32 @callee(ptr captures(none) initializes((0, 4)), ptr dead_on_return captures(address, ret: provenance)) #0
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1
declare <2 x i32> @llvm.masked.load.v2i32.p0(ptr captures(none), <2 x i1>, <2 x i32>) #2

define float @spellings(ptr %captures, i32 %nuw, <2 x i1> %mask) nocreateundeforpoison !dbg !3 {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr nonnull %slot)
  %next = getelementptr   inbounds nuw i8, ptr %captures, i32 %nuw
  %kept = add nuw nsw i32 %nuw, /* one */ 1
    #dbg_value(i32 %kept, !4, !DIExpression(), !5)
  %byte = trunc nuw nsw i32 %kept to i8
  %less = icmp samesign ult i8 %byte, 7
  %real = uitofp nneg i8 %byte to float
  %wide = fpext nnan float %real to double
  %address = ptrtoaddr ptr %next to i64
  %lanes = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 %next, <2 x i1> %mask, <2 x i32> splat (i32 -1))
  call void @llvm.masked.store.v2i32.p0(<2 x i32> %lanes, ptr align 8 %slot, <2 x i1> %mask)
  %tenth = fmul fast float %real, 1.000000e-01, !dbg !5
  %chosen = select i1 %less, float %tenth, float +snan(0x1), !prof !6
  %exact = fadd float %chosen, 0.5
  ret float %exact
}

attributes #0 = { nounwind memory(argmem: read, errnomem: write) denormal_fpenv(preservesign) }
attributes #1 = { nocreateundeforpoison }
attributes #2 = { memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none) }

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)
!2 = !DIFile(filename: "a.c", directory: "")
!3 = distinct !DISubprogram(name: "spellings", unit: !1, spFlags: DISPFlagDefinition | DISPFlagOptimized, keyInstructions: true)
!4 = !DILocalVariable(name: "kept", scope: !3)
!5 = !DILocation(line: 1, scope: !3, atomGroup: 1, atomRank: 2)
!6 = !{!"branch_weights", !"expected", i32 2000, i32 1}
