; The benchmark's families of small loops.
; INPUT: ../../benchmark/loops/control.ll
; RUN: --extractor greedy --set memory.program_bytes=1000000
; AT-MOST: 124734 cycles
; INPUT: ../../benchmark/loops/dependences.ll
; RUN: --extractor greedy --set memory.program_bytes=1000000
; AT-MOST: 60168 cycles
; INPUT: ../../benchmark/loops/indirect.ll
; RUN: --extractor greedy --set memory.program_bytes=1000000
; AT-MOST: 35577 cycles
; INPUT: ../../benchmark/loops/induction.ll
; RUN: --extractor greedy --set memory.program_bytes=1000000
; AT-MOST: 109379 cycles
; INPUT: ../../benchmark/loops/packing.ll
; RUN: --extractor greedy --set memory.program_bytes=1000000
; AT-MOST: 60232 cycles
; INPUT: ../../benchmark/loops/recurrences.ll
; RUN: --extractor greedy --set memory.program_bytes=1000000
; USES: narrow-phis
; AT-MOST: 20343 cycles
; INPUT: ../../benchmark/loops/reductions.ll
; RUN: --extractor greedy --set memory.program_bytes=1000000
; AT-MOST: 4477 cycles
; INPUT: ../../benchmark/loops/searches.ll
; RUN: --extractor greedy --set memory.program_bytes=1000000
; USES: search-whole-range
; AT-MOST: 31500 cycles
