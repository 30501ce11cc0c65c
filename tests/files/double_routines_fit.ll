; The two longest recipes on doubles fit one module, with the library routines that they link.
; RUN: --cost aie2
; LACKS: frem
; AT-MOST: 6600 bytes
define double @wrapped_power(double %x, double %y, double %period) {
  %power = call double @llvm.pow.f64(double %x, double %y)
  %rest = frem double %power, %period
  ret double %rest
}

declare double @llvm.pow.f64(double, double)
