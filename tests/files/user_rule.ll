; A rule file takes effect without a rebuild.
; RUN: --cost aie2
; HAS: or i32
; RUN: --cost aie2 --rules user_rule.rules
; LACKS: or i32
; USES: sum-of-or-and-and
define i32 @f(i32 %x, i32 %y) {
  %either = or i32 %x, %y
  %both = and i32 %x, %y
  %sum = add i32 %either, %both
  ret i32 %sum
}

; A report must not take the place of another file that the command names.
; RUN: --cost aie2 -o /dev/null --egraph /dev/null
; FAILS: would be overwritten
; RUN: --cost aie2 --rules user_rule.rules --egraph ./user_rule.rules
; FAILS: would be overwritten
