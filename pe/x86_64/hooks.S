/* The way from the middle of a program's code into pe/cost/hooks/, and back with every register as it was. */

#define GATE_UPCALL 0
#define BLOCK_COUNTER 4
#define RED_ZONE 128
#define FRAME (16*8+16+RED_ZONE)	/* from the saved registers to the block's stack pointer */
#define VECTOR_STATE 0xe7	/* x87, SSE, AVX and AVX-512 */
#define VECTOR_STATE_BYTES 2688
#define XSAVE_HEADER 512

	.text

/* A block comes here by way of its stub (shell/assembler/rewrite.c), with the flags dead:
 *
 *	lea -RED_ZONE(%rsp), %rsp;  push %r11;  call t3e_price_block
 *	nopl RECORD(%rax)	7 bytes, of which the last 4 lead to its struct block_record
 *	jmp BACK		5 bytes
 */
	.globl	t3e_price_block
	.type	t3e_price_block, @function
	.p2align 4
t3e_price_block:
	.irp	register, r15, r14, r13, r12, r11, r10, r9, r8, rdi, rsi, rbp, rsp, rbx, rdx, rcx, rax
	push	%\register
	.endr
	mov	%rsp, %rbx
	lea	FRAME(%rbx), %rax
	mov	%rax, 4*8(%rbx)			/* the block's own stack pointer */
	mov	16*8(%rbx), %r13
	movslq	3(%r13), %r12
	lea	3(%r13,%r12), %r12		/* its record */

	mov	current_task(%rip), %rax
	mov	GATE_UPCALL(%rax), %rsp		/* the kernel stack */
	and	$-16, %rsp
	mov	%r12, %rdi
	mov	%rbx, %rsi
	mov	17*8(%rbx), %edx
	call	meter_visit
	mov	%rbx, %rsp
	test	%al, %al
	jnz	2f

1:	movslq	BLOCK_COUNTER(%r12), %rax
	mov	(%r12,%rax), %r11d
	.irp	register, rax, rcx, rdx, rbx, rbp, rbp, rsi, rdi, r8, r9, r10, r12, r12, r13, r14, r15
	pop	%\register
	.endr
	ret	$8+RED_ZONE

	/* The slice is over. Other ranks will run, so the vector registers are saved too. */
2:	movslq	8(%r13), %rdi
	lea	12(%r13,%rdi), %rdi		/* BACK */
	mov	%rdi, 11*8(%rbx)
	/* To whoever walks the stack, the block itself was interrupted. */
	.cfi_startproc
	.cfi_signal_frame
	.cfi_def_cfa %rbx, FRAME
	.cfi_offset %rip, 11*8-FRAME
	.cfi_offset %rbx, 3*8-FRAME
	.cfi_offset %r12, 12*8-FRAME
	.cfi_offset %r13, 13*8-FRAME
	sub	$VECTOR_STATE_BYTES, %rsp
	and	$-64, %rsp
	.irp	word, 0, 1, 2, 3, 4, 5, 6, 7
	movq	$0, XSAVE_HEADER+8*\word(%rsp)
	.endr
	mov	$VECTOR_STATE, %eax
	xor	%edx, %edx
	cmpb	$0, hooks_have_avx(%rip)
	je	3f
	xsave	(%rsp)
	vzeroupper
	jmp	4f
3:	fxsave	(%rsp)
4:	emms
	call	*hooks_slice_end_stub(%rip)
	mov	$VECTOR_STATE, %eax
	xor	%edx, %edx
	cmpb	$0, hooks_have_avx(%rip)
	je	5f
	xrstor	(%rsp)
	jmp	6f
5:	fxrstor	(%rsp)
6:	mov	%rbx, %rsp
	jmp	1b
	.cfi_endproc

/* From a stub or from the gate, with a struct priced_call in %r11 and the routine's arguments in place. */
	.macro	price_call name, changes_stack
	.globl	\name
	.hidden	\name
	.type	\name, @function
	.p2align 4
\name:
	.cfi_startproc
	.irp	register, rax, r9, r8, rcx, rdx, rsi, rdi
	push	%\register
	.endr
	mov	%r11, %rdi
	mov	%rsp, %rsi
	.if	\changes_stack
	mov	current_task(%rip), %rax
	mov	GATE_UPCALL(%rax), %rsp
	.endif
	and	$-16, %rsp
	push	%rsi
	push	%rsi
	.cfi_escape 0x0f, 5, 0x77, 0, 0x06, 0x23, 64	/* the frame ends at *%rsp + 64 */
	call	library_visit
	pop	%rsp
	mov	%rax, %r11
	xor	%r10d, %r10d
	.irp	register, rdi, rsi, rdx, rcx, r8, r9, rax
	pop	%\register
	.endr
	jmp	*%r11
	.cfi_endproc
	.endm

	price_call hook_library_call, 1
	price_call hook_gate_call, 0

	.section .note.GNU-stack, "", @progbits
