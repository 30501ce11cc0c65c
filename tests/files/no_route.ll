; What no rule can make legal is refused at its line, and nothing is printed.
; RUN: --cost aie2
; FAILS: no_route.ll:6:
; FAILS: pass it through memory
define <3 x i32> @f(<3 x i32> %x) {
  %y = add <3 x i32> %x, %x
  ret <3 x i32> %y
}
