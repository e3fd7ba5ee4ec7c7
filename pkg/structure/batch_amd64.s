//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Each vector register holds a pair, [down, up], as a band does. A mask is all ones or all zeros.
#define CANDLE  X0
#define LEAD    X1  // a mask, set on the candle's leading side
#define FORCE   X2  // AREAS at the candle's extreme
#define REACH   X3
#define AVERAGE X4  // fast, slow
#define DEA     X5  // facing each way
#define AREAS   X6
#define TO_EMA  X7  // the weights of AVERAGE
#define TO_DEA  X8
#define BAR     X9
#define FLIP    X14
#define ZERO    X15

#define RUN     DI
#define NOW     R8
#define EXTREME R9
#define NUMBER  R10

#define SWAP(from, to) VPSHUFD $0x4e, from, to

#define STORE_RUN \
	MOVUPD CANDLE, run_candle(RUN)  \
	MOVUPD FORCE, run_force(RUN)    \
	MOVUPD REACH, run_reach(RUN)    \
	MOVL   EXTREME, run_extreme(RUN) \
	MOVL   NUMBER, run_number(RUN)  \
	MOVL   NOW, run_end(RUN)

DATA  flipLow<>+0(SB)/8, $0x8000000000000000
DATA  flipLow<>+8(SB)/8, $0
GLOBL flipLow<>(SB), RODATA|NOPTR, $16

// func mergeBatchInPairs(b *batch, c *candle, total *gauge) (fractals int)
TEXT ·mergeBatchInPairs(SB), NOSPLIT, $0-32
	MOVQ     c+8(FP), AX
	MOVUPD   candle_Range(AX), CANDLE
	MOVUPD   candle_Mark+effort_Force(AX), FORCE
	MOVL     candle_Extreme(AX), EXTREME
	MOVL     candle_Number(AX), NUMBER
	MOVBQZX  candle_Side(AX), BX
	LEAQ     -1(BX), CX
	NEGQ     BX
	MOVQ     CX, LEAD
	MOVQ     BX, X10
	UNPCKLPD X10, LEAD
	MOVUPD   ·nowhere(SB), REACH

	MOVQ     total+16(FP), AX
	MOVSD    gauge_MACD+macd_Fast(AX), AVERAGE
	MOVHPD   gauge_MACD+macd_Slow(AX), AVERAGE
	MOVSD    gauge_MACD+macd_DEA(AX), DEA
	UNPCKLPD DEA, DEA
	XORPD    flipLow<>(SB), DEA
	MOVUPD   gauge_MACD+macd_Weights(AX), TO_EMA
	MOVSD    gauge_MACD+macd_Weights+16(AX), TO_DEA
	UNPCKLPD TO_DEA, TO_DEA
	MOVUPD   gauge_Total+effort_Force(AX), AREAS
	XORPD    ZERO, ZERO
	MOVUPD   flipLow<>(SB), FLIP

	// The columns are indexed by the bar's own number.
	MOVQ    b+0(FP), AX
	MOVLQSX batch_first(AX), NOW
	MOVQ    NOW, CX
	SHLQ    $3, CX
	MOVQ    batch_highs(AX), R11
	MOVQ    batch_lows(AX), R12
	MOVQ    batch_closes(AX), R13
	SUBQ    CX, R11
	SUBQ    CX, R12
	SUBQ    CX, R13
	LEAQ    batch_candles(AX), SI
	LEAQ    batch_runs(AX), RUN
	MOVQ    batch_closes+8(AX), DX
	ADDQ    NOW, DX
	CMPQ    NOW, DX
	JE      done

	PCALIGN $32

eight:
	// The next batch is fetched meanwhile.
	PREFETCHT1 (8*const_batchSize)(R11)(NOW*8)
	PREFETCHT1 (8*const_batchSize)(R12)(NOW*8)
	PREFETCHT1 (8*const_batchSize)(R13)(NOW*8)
	LEAQ       8(NOW), CX
	CMPQ       CX, DX
	CMOVQGT    DX, CX

bar:
	STORE_RUN

	// MACD, and its areas.
	VMOVDDUP (R13)(NOW*8), X10
	VSUBPD   AVERAGE, X10, X10
	VMULPD   TO_EMA, X10, X10
	VADDPD   X10, AVERAGE, AVERAGE
	SWAP(AVERAGE, X10)
	VSUBPD   AVERAGE, X10, X10 // DIF, facing each way
	VSUBPD   DEA, X10, X11
	VMULPD   TO_DEA, X11, X11
	VADDPD   X11, DEA, DEA
	VSUBPD   DEA, X10, X10
	VADDPD   X10, X10, X10     // the histogram
	VMAXPD   ZERO, X10, X10
	VADDPD   X10, AREAS, AREAS

	// The direction.
	VMOVSD  (R12)(NOW*8), BAR
	VMOVHPD (R11)(NOW*8), BAR, BAR
	VXORPD  FLIP, BAR, BAR
	VCMPPD  $1, BAR, CANDLE, X10 // the bar goes further
	VCMPPD  $1, CANDLE, BAR, X11 // the bar falls short
	SWAP(X10, X12)
	SWAP(X11, X13)
	VANDPD  X11, X12, X12        // it opens a candle toward the other side
	VANDPD  X10, X13, X13        // it opens one toward this side
	VANDNPD LEAD, X12, X11
	VORPD   X13, X11, X11
	VXORPD  X11, LEAD, X12       // both set if it completes a fractal
	VMOVAPD X11, LEAD

	// A fractal starts the next run. Its mask makes REACH a NaN, which VMAXPD replaces.
	VMOVQ  X12, AX
	VORPD  X12, REACH, REACH
	VMAXPD BAR, REACH, REACH
	ANDQ   $run__size, AX // a power of two
	ADDQ   AX, RUN

	// The leading edge is the greater of the two, and the other the lesser.
	VMAXPD    BAR, CANDLE, X11
	VMINPD    BAR, CANDLE, CANDLE
	VBLENDVPD LEAD, X11, CANDLE, CANDLE
	VMOVUPD   CANDLE, (SI)

	VTESTPD X13, ZERO // carries if no candle opens
	SBBL    $-1, NUMBER

	// If the leading edge went further, this is the extreme.
	VANDPD    LEAD, X10, X10
	SWAP(X10, X11)
	VORPD     X11, X10, X10
	VBLENDVPD X10, AREAS, FORCE, FORCE
	VTESTPD   X10, X10
	CMOVLNE   NOW, EXTREME

	ADDQ $16, SI
	INCQ NOW
	CMPQ NOW, CX
	JLT  bar
	CMPQ NOW, DX
	JLT  eight

done:
	STORE_RUN

	MOVQ     c+8(FP), AX
	MOVUPD   CANDLE, candle_Range(AX)
	MOVUPD   FORCE, candle_Mark+effort_Force(AX)
	MOVL     EXTREME, candle_Extreme(AX)
	MOVL     NUMBER, candle_Number(AX)
	MOVMSKPD LEAD, BX
	SHRL     $1, BX
	MOVB     BX, candle_Side(AX)

	MOVQ   total+16(FP), AX
	MOVLPD AVERAGE, gauge_MACD+macd_Fast(AX)
	MOVHPD AVERAGE, gauge_MACD+macd_Slow(AX)
	MOVHPD DEA, gauge_MACD+macd_DEA(AX)
	MOVUPD AREAS, gauge_Total+effort_Force(AX)

	SUBQ b+0(FP), RUN
	SUBQ $batch_runs, RUN
	SHRQ $6, RUN // run__size
	MOVQ RUN, fractals+24(FP)
	RET
