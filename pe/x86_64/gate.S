/* The gate's changes of stack. See pe/gate.h for the structures; a task begins with its struct gate. */

#include "thread.inc"

#define ENTRY_FUNCTION 8
#define ENTRY_ARGUMENT_BYTES 16
#define ENTRY_KIND 20
#define ENTRY_IS_PRIVATE 48
#define KIND_LIBRARY 3
#define CALL_ENTRY 0
#define CALL_PROGRAM_FRAME 8
#define CALL_ARITHMETIC 16
#define CALL_REGISTERS 24
#define UPCALL_LIMIT 0
#define UPCALL_PROGRAM_STACK 8
#define UPCALL_OUTER 16
#define GATE_UPCALL 0
#define GATE_CALL 8
#define GATE_THREAD_POINTER 16
#define GATE_ERRNO 24
#define GATE_IS_IN_STRETCH 40

	.macro	function name
	.globl	\name
	.hidden	\name
	.type	\name, @function
	.p2align 4
\name:
	.endm

	.text

/* Sets the thread pointer to %r13, and changes no other register. */
	.type	set_thread_pointer, @function
set_thread_pointer:
	cmpb	$0, gate_can_write_fs(%rip)
	je	1f
	wrfsbase %r13
	ret
1:	.irp	register, rax, rdi, rsi, rcx, r11
	push	%\register
	.endr
	mov	$158, %eax		/* arch_prctl */
	mov	$0x1002, %edi		/* ARCH_SET_FS */
	mov	%r13, %rsi
	syscall
	.irp	register, r11, rcx, rsi, rdi, rax
	pop	%\register
	.endr
	ret

/* task_end_stretch, which leaves the registers of arguments and results as they are. */
	.type	end_stretch, @function
end_stretch:
	.irp	register, rax, rcx, rdx, rsi, rdi, r8, r9, r11
	push	%\register
	.endr
	sub	$8*16+8, %rsp
	.irp	number, 0, 1, 2, 3, 4, 5, 6, 7
	movaps	%xmm\number, 16*\number(%rsp)
	.endr
	call	task_end_stretch
	.irp	number, 0, 1, 2, 3, 4, 5, 6, 7
	movaps	16*\number(%rsp), %xmm\number
	.endr
	add	$8*16+8, %rsp
	.irp	register, r11, r9, r8, rdi, rsi, rdx, rcx, rax
	pop	%\register
	.endr
	ret

/* The two directions, for a task whose gate is in %r12. Only a program with thread-local data pays. */
	.macro	use_host_thread_pointer
	cmpq	$0, GATE_THREAD_POINTER(%r12)
	je	.Ldone\@
	mov	THREAD_POINTER, %r13
	call	set_thread_pointer
.Ldone\@:
	.endm

	.macro	use_program_thread_pointer
	mov	GATE_THREAD_POINTER(%r12), %r13
	test	%r13, %r13
	jz	.Ldone\@
	call	set_thread_pointer
.Ldone\@:
	.endm

/* From a stub, with its entry in %r11 and the program's arguments in place. */
function gate_enter
	.cfi_startproc
	push	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	mov	%rsp, %rbp
	.cfi_def_cfa_register %rbp

	/* Move to the kernel stack, below the innermost upcall that the program has not left by longjmp. */
	mov	THREAD_TASK, %r10
	mov	GATE_UPCALL(%r10), %rsp
1:	cmp	UPCALL_LIMIT(%rsp), %rbp
	jb	2f
	mov	UPCALL_OUTER(%rsp), %rsp
	mov	%rsp, GATE_UPCALL(%r10)
	jmp	1b

	/* Push a struct gate_call. It stays in %rbx, and the gate in %r12. */
2:	.irp	register, r15, r14, r13, r12, rbx
	push	%\register
	.endr
	push	$0
	push	%rbp
	push	%r11
	mov	%rsp, %rbx
	mov	%r10, %r12
	mov	%rbx, GATE_CALL(%r12)
	use_host_thread_pointer

	/* A call that is not private ends a stretch, and goes on on the main thread. */
	cmpb	$0, GATE_IS_IN_STRETCH(%r12)
	je	6f
	cmpb	$0, ENTRY_IS_PRIVATE(%r11)
	jne	6f
	call	end_stretch

	/* Copy what may be arguments on the program's stack. */
6:	mov	ENTRY_ARGUMENT_BYTES(%r11), %r13d
	sub	%r13, %rsp
3:	movups	(%rbp,%r13), %xmm15
	sub	$16, %r13
	movaps	%xmm15, (%rsp,%r13)
	jnz	3b

	/* MPI and SHMEM leave errno alone. Any other function sees the program's, and may change it. */
	cmpl	$KIND_LIBRARY, ENTRY_KIND(%r11)
	jne	4f
	call	*ENTRY_FUNCTION(%r11)
	jmp	.Lleave
4:	mov	GATE_ERRNO(%r12), %r14
	mov	THREAD_ERRNO, %r15
	mov	(%r14), %r13d
	mov	%r13d, (%r15)
	call	*ENTRY_FUNCTION(%r11)
	mov	THREAD_ERRNO, %r15	/* the thread may be another by now */
	mov	(%r15), %ecx
	mov	%ecx, (%r14)

.Lleave:
	cmpq	$0, CALL_ARITHMETIC(%rbx)
	je	5f
	ldmxcsr	CALL_ARITHMETIC(%rbx)
5:	use_program_thread_pointer
	movq	$0, GATE_CALL(%r12)
	mov	CALL_REGISTERS+8(%rbx), %r12
	mov	CALL_REGISTERS+16(%rbx), %r13
	mov	CALL_REGISTERS+24(%rbx), %r14
	mov	CALL_REGISTERS+32(%rbx), %r15
	mov	CALL_REGISTERS(%rbx), %rbx
	/* The host's addresses differ from run to run, so none may stay in a register. */
	.irp	register, ecx, esi, edi, r8d, r9d, r10d, r11d
	xor	%\register, %\register
	.endr
	leave
	.cfi_def_cfa %rsp, 8
	ret
	.cfi_endproc

function gate_return
	mov	%rdi, %rax
	mov	THREAD_TASK, %r12
	mov	GATE_CALL(%r12), %rbx
	mov	CALL_PROGRAM_FRAME(%rbx), %rbp
	jmp	.Lleave

/* (gate, function, arguments, program_stack, limit) */
function gate_switch_to_program
	.irp	register, rbp, rbx, r12, r13, r14, r15
	push	%\register
	.endr
	sub	$8, %rsp
	/* Push a struct upcall. */
	pushq	GATE_CALL(%rdi)
	pushq	GATE_UPCALL(%rdi)
	push	%rcx
	push	%r8
	mov	%rdi, %r12
	mov	%rsp, GATE_UPCALL(%r12)
	use_program_thread_pointer
	movq	$0, GATE_CALL(%r12)
	mov	%rcx, %rsp
	mov	%rsi, %r11
	mov	(%rdx), %rdi
	mov	8(%rdx), %rsi
	mov	24(%rdx), %rcx
	mov	32(%rdx), %r8
	mov	40(%rdx), %r9
	mov	16(%rdx), %rdx
	.irp	register, eax, ebx, ebp, r10d, r12d, r13d, r14d, r15d
	xor	%\register, %\register
	.endr
	jmp	*gate_upcall_stub(%rip)

/* The function has returned to that stub. No register is trusted, since it may have overrun its stack. */
function gate_upcall_returned
	mov	%rsp, %rbp
	mov	THREAD_TASK, %r12
	mov	GATE_UPCALL(%r12), %rsp
1:	cmp	UPCALL_PROGRAM_STACK(%rsp), %rbp
	je	2f
	cmp	UPCALL_LIMIT(%rsp), %rbp
	jb	3f
	mov	UPCALL_OUTER(%rsp), %rsp
	jmp	1b
2:	add	$UPCALL_OUTER, %rsp
	popq	GATE_UPCALL(%r12)
	popq	GATE_CALL(%r12)
	use_host_thread_pointer
	cmpb	$0, GATE_IS_IN_STRETCH(%r12)
	je	4f
	call	end_stretch
4:	add	$8, %rsp
	.irp	register, r15, r14, r13, r12, rbx, rbp
	pop	%\register
	.endr
	ret
3:	use_host_thread_pointer
	call	gate_report_lost_upcall

function gate_restore_thread_pointer
	push	%r13
	mov	THREAD_POINTER, %r13
	call	set_thread_pointer
	pop	%r13
	ret

function thread_data_address
	mov	%fs:0, %rax
	add	(%rdi), %rax
	add	8(%rdi), %rax
	ret

function thread_data_offset
	mov	8(%rax), %rax
	ret

	.section .note.GNU-stack, "", @progbits
