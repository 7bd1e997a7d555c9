/* The way from the middle of a program's code into pe/cost/hooks/, and back with every register as it was. */

#include "thread.inc"

#define GATE_UPCALL 0
#define BLOCK_COUNTER 4
#define RED_ZONE 128
#define FRAME (11*8+RED_ZONE)	/* from the saved registers to the block's stack pointer */
#define VECTOR_STATE 0xe7	/* x87, SSE, AVX and AVX-512 */
#define VECTOR_STATE_BYTES 2688
#define XSAVE_HEADER 512

	.text

/* A block jumps here from its stub (shell/assembler/rewrite.c), with the flags dead and the counter in memory.
 * %r11 points at two words of 32 bits, each a distance from itself: to the block's record, and back into the
 * block. The program's stack is left alone, since it may be about to overflow. */
	.globl	t3e_price_block
	.type	t3e_price_block, @function
	.p2align 4
t3e_price_block:
	mov	%rsp, THREAD_PROGRAM_STACK
	mov	THREAD_HOOK_STACK, %rsp
	.irp	register, r15, r14, r13, r12, r11, r10, r9, r8, rdi, rsi, rbp
	push	%\register
	.endr
	push	THREAD_PROGRAM_STACK
	.irp	register, rbx, rdx, rcx, rax
	push	%\register
	.endr
	movslq	4(%r11), %rax
	lea	4(%r11,%rax), %rax
	mov	%rax, THREAD_WAY_BACK
	movslq	(%r11), %rbx
	add	%r11, %rbx
	mov	%rbx, %rdi
	mov	%rsp, %rsi
	call	meter_visit
	movslq	BLOCK_COUNTER(%rbx), %r11
	add	%rbx, %r11
	test	%al, %al
	.irp	register, rax, rcx, rdx, rbx, rbp, rbp, rsi, rdi, r8, r9, r10
	pop	%\register
	.endr
	mov	THREAD_PROGRAM_STACK, %rsp
	jnz	end_slice
	mov	(%r11), %r11d
	jmp	*THREAD_WAY_BACK

/* Other ranks will run, so every register is saved, on the program's stack. %r11 points at the counter. To
 * whoever walks the stack, the block itself was interrupted. */
end_slice:
	lea	-RED_ZONE(%rsp), %rsp
	push	THREAD_WAY_BACK
	.irp	register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax, rbx
	push	%\register
	.endr
	mov	%rsp, %rbx
	.cfi_startproc
	.cfi_signal_frame
	.cfi_def_cfa %rbx, FRAME
	.cfi_offset %rip, 10*8-FRAME
	.cfi_offset %rbx, -FRAME
	sub	$VECTOR_STATE_BYTES, %rsp
	and	$-64, %rsp
	.irp	word, 0, 1, 2, 3, 4, 5, 6, 7
	movq	$0, XSAVE_HEADER+8*\word(%rsp)
	.endr
	mov	$VECTOR_STATE, %eax
	xor	%edx, %edx
	cmpb	$0, hooks_have_avx(%rip)
	je	1f
	xsave	(%rsp)
	vzeroupper
	jmp	2f
1:	fxsave	(%rsp)
2:	emms
	mov	10*8(%rbx), %rdi
	call	*hooks_slice_end_stub(%rip)
	mov	$VECTOR_STATE, %eax
	xor	%edx, %edx
	cmpb	$0, hooks_have_avx(%rip)
	je	3f
	xrstor	(%rsp)
	jmp	4f
3:	fxrstor	(%rsp)

	/* The host's addresses differ from run to run, so none may stay on the stack. */
4:	lea	-8(%rsp), %rdi
	mov	$VECTOR_STATE_BYTES/8+1, %ecx
	xor	%eax, %eax
	rep stosq
	mov	%rbx, %rsp
	.irp	register, rbx, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
	pop	%\register
	movq	$0, -8(%rsp)
	.endr
	mov	(%r11), %r11d
	ret	$RED_ZONE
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
	mov	THREAD_TASK, %rax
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
