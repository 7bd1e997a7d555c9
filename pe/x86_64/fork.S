/* How the child of a fork enters its program. See kernel/libc/fork.c. */

	.text
/* (program_frame, rbx, r12, r13, r14, r15), called on the program's stack: returns 0 from the call that has
 * that frame, with the registers that the call had to keep. */
	.globl	return_from_fork
	.hidden	return_from_fork
	.type	return_from_fork, @function
return_from_fork:
	mov	%rdi, %rbp
	mov	%rsi, %rbx
	mov	%rdx, %r12
	mov	%rcx, %r13
	mov	%r8, %r14
	mov	%r9, %r15
	xor	%r11d, %r11d
	xor	%eax, %eax
	leave
	ret

	.section .note.GNU-stack, "", @progbits
