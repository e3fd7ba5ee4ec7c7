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
#define ZERO    X15

#define RUN     DI
#define NOW     R8
#define EXTREME R9
#define NUMBER  R10

#define SWAP(from, to) PSHUFD $0x4e, from, to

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

// func mergeBatch(b *batch, c *candle, total *gauge) (fractals int)
TEXT ·mergeBatch(SB), NOSPLIT, $0-32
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

	MOVQ b+0(FP), AX
	MOVQ batch_highs(AX), R11
	MOVQ batch_lows(AX), R12
	MOVQ batch_closes(AX), R13
	MOVQ batch_closes+8(AX), DX
	MOVL batch_first(AX), NOW
	LEAQ batch_candles(AX), SI
	LEAQ batch_runs(AX), RUN
	SHLQ $3, DX
	JZ   done
	XORQ CX, CX // the bar's offset in each column

	PCALIGN $32

bar:
	STORE_RUN

	// The next batch is fetched meanwhile.
	PREFETCHT1 (8*const_batchSize)(R11)(CX*1)
	PREFETCHT1 (8*const_batchSize)(R12)(CX*1)
	PREFETCHT1 (8*const_batchSize)(R13)(CX*1)

	// MACD, and its areas.
	MOVSD    (R13)(CX*1), X10
	UNPCKLPD X10, X10
	SUBPD    AVERAGE, X10
	MULPD    TO_EMA, X10
	ADDPD    X10, AVERAGE
	SWAP(AVERAGE, X10)
	SUBPD    AVERAGE, X10 // DIF, facing each way
	MOVAPD   X10, X11
	SUBPD    DEA, X11
	MULPD    TO_DEA, X11
	ADDPD    X11, DEA
	SUBPD    DEA, X10
	ADDPD    X10, X10     // the histogram
	MAXPD    ZERO, X10
	ADDPD    X10, AREAS

	// The direction.
	MOVSD  (R12)(CX*1), BAR
	MOVHPD (R11)(CX*1), BAR
	XORPD  flipLow<>(SB), BAR
	MOVAPD CANDLE, X10
	CMPPD  BAR, X10, $1    // the bar goes further
	MOVAPD BAR, X11
	CMPPD  CANDLE, X11, $1 // the bar falls short
	SWAP(X10, X12)
	SWAP(X11, X13)
	ANDPD  X11, X12        // it opens a candle toward the other side
	ANDPD  X10, X13        // it opens one toward this side
	ANDNPD LEAD, X12
	ORPD   X13, X12        // the new LEAD
	XORPD  X12, LEAD       // both set if it completes a fractal

	// A fractal starts the next run. Its mask makes REACH a NaN, which MAXPD replaces.
	MOVQ   LEAD, AX
	ORPD   LEAD, REACH
	MAXPD  BAR, REACH
	ANDQ   $run__size, AX // a power of two
	ADDQ   AX, RUN
	MOVAPD X12, LEAD

	// Each edge is the lesser of the two, turned into the other on the leading side.
	MOVAPD BAR, X11
	XORPD  CANDLE, X11
	MINPD  BAR, CANDLE
	ANDPD  LEAD, X11
	XORPD  X11, CANDLE
	MOVUPD CANDLE, (SI)(CX*2)

	MOVMSKPD X13, AX
	NEGL     AX
	ADCL     $0, NUMBER

	// If the leading edge went further, this is the extreme. Areas only grow, so MAXPD takes the newer.
	ANDPD   LEAD, X10
	SWAP(X10, X11)
	ORPD    X11, X10
	MOVQ    X10, AX
	ANDPD   AREAS, X10
	MAXPD   X10, FORCE
	TESTL   AX, AX
	CMOVLNE NOW, EXTREME

	INCL NOW
	ADDQ $8, CX
	CMPQ CX, DX
	JB   bar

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
