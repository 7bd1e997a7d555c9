# t3ecc has the assembler read this before the compiler's output.
# It puts the common case of the counting hook (kernel/crt/crt.c) in line, which changes no count.
# The spelling callq only keeps the macro from calling itself.

	.comm	t3e_blocks_left, 8, 8
	.hidden	t3e_blocks_left

	.macro	call target:vararg
	.ifc	"\target", "*__sanitizer_cov_trace_pc@GOTPCREL(%rip)"
	subq	$1, t3e_blocks_left(%rip)
	jns	.Lcounted\@
	addq	$1, t3e_blocks_left(%rip)
	callq \target
.Lcounted\@:
	.else
	callq \target
	.endif
	.endm
