; What no rule can make legal is refused at its line, and nothing is printed.
; RUN: --cost aie2
; FAILS: no_route.ll:5:
define <3 x i7> @f(<3 x i7> %x) {
  %y = add <3 x i7> %x, %x
  ret <3 x i7> %y
}
