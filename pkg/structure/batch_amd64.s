//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Each vector register holds a pair: [base, tip] as edges does, or [down, up]. A mask is all ones or all zeros.
#define CANDLE  X0
#define RISING  X1  // a mask
#define FLOOR   X2
#define AVERAGE X3  // fast, slow
#define DEA     X4  // facing each way
#define AREAS   X5
#define TO_EMA  X6  // the weights of AVERAGE
#define TO_DEA  X7
#define BAR     X8
#define TURNED  X9  // the bar, facing the other way
#define TURNS   X12 // a mask
#define TWO     X13
#define SIGNS   X14
#define ZERO    X15

#define AFTER   SI
#define RUN     DI
#define NOW     R8
#define EXTREME R9
#define NUMBER  R10

#define SWAP(from, to) VPSHUFD $0x4e, from, to

#define STORE_RUN \
	VMOVUPD CANDLE, run_edges(RUN)    \
	VMOVSD  FLOOR, run_floor(RUN)     \
	MOVL    EXTREME, run_extreme(RUN) \
	MOVL    NUMBER, run_number(RUN)   \
	MOVL    NOW, run_end(RUN)

// func mergeBatchInPairs(b *batch, s side, total *gauge) (fractals int)
TEXT ·mergeBatchInPairs(SB), NOSPLIT, $0-32
	VXORPD   ZERO, ZERO, ZERO
	MOVSD    $2.0, TWO
	VMOVDDUP TWO, TWO
	VPCMPEQD SIGNS, SIGNS, SIGNS
	VPSLLQ   $63, SIGNS, SIGNS

	MOVQ      total+16(FP), AX
	VMOVSD    gauge_MACD+macd_Fast(AX), AVERAGE
	VMOVHPD   gauge_MACD+macd_Slow(AX), AVERAGE, AVERAGE
	VMOVSD    gauge_MACD+macd_DEA(AX), DEA
	VXORPD    SIGNS, DEA, X10
	VUNPCKLPD DEA, X10, DEA
	VMOVUPD   gauge_MACD+macd_Weights(AX), TO_EMA
	VMOVDDUP  gauge_MACD+macd_Weights+16(AX), TO_DEA
	VMOVUPD   gauge_Total+effort_Force(AX), AREAS

	MOVBQZX  s+8(FP), AX
	NEGQ     AX
	VMOVQ    AX, RISING
	VMOVDDUP RISING, RISING

	MOVQ    b+0(FP), AX
	LEAQ    batch_after(AX), AFTER
	LEAQ    batch_runs(AX), RUN
	VMOVUPD run_edges(RUN), CANDLE
	VMOVSD  run_floor(RUN), FLOOR
	MOVL    run_extreme(RUN), EXTREME
	MOVL    run_number(RUN), NUMBER

	// The columns are indexed by the bar's own number.
	MOVLQSX batch_first(AX), NOW
	MOVQ    NOW, CX
	SHLQ    $3, CX
	MOVQ    batch_highs(AX), R11
	MOVQ    batch_lows(AX), R12
	MOVQ    batch_closes(AX), R13
	SUBQ    CX, R11
	SUBQ    CX, R12
	SUBQ    CX, R13
	MOVQ    batch_closes+8(AX), DX
	ADDQ    NOW, DX
	CMPQ    NOW, DX
	JE      done

	PCALIGN $32

eight:
	// The next batch is fetched meanwhile.
	PREFETCHT0 (8*const_batchSize)(R11)(NOW*8)
	PREFETCHT0 (8*const_batchSize)(R12)(NOW*8)
	PREFETCHT0 (8*const_batchSize)(R13)(NOW*8)
	LEAQ       8(NOW), CX
	CMPQ       CX, DX
	CMOVQGT    DX, CX

bar:
	STORE_RUN

	// MACD, and its areas. Doubling is exact, so to fuse it changes no digit.
	VMOVDDUP    (R13)(NOW*8), X10
	VSUBPD      AVERAGE, X10, X10
	VMULPD      TO_EMA, X10, X10
	VADDPD      X10, AVERAGE, AVERAGE
	SWAP(AVERAGE, X10)
	VSUBPD      AVERAGE, X10, X10 // DIF, facing each way
	VSUBPD      DEA, X10, X11
	VMULPD      TO_DEA, X11, X11
	VADDPD      X11, DEA, DEA
	VSUBPD      DEA, X10, X10
	VMAXPD      ZERO, X10, X10
	VFMADD231PD TWO, X10, AREAS
	VMOVUPD     AREAS, afterBar_force(AFTER)

	// The bar, facing up and facing down.
	VMOVSD    (R12)(NOW*8), X10
	VMOVHPD   (R11)(NOW*8), X10, X10
	SWAP(X10, X11)
	VXORPD    SIGNS, X11, X11
	VBLENDVPD RISING, X10, X11, BAR
	VBLENDVPD RISING, X11, X10, TURNED

	VCMPPD $1, CANDLE, BAR, X10 // its edges fall short
	SWAP(X10, X11)
	VANDPD X10, X11, TURNS
	VXORPD TURNS, RISING, RISING
	VCMPPD $1, BAR, CANDLE, X10 // they go further

	VMAXPD    BAR, CANDLE, CANDLE
	VBLENDVPD TURNS, TURNED, CANDLE, CANDLE
	VMOVUPD   CANDLE, afterBar_edges(AFTER)
	VMINPD    BAR, FLOOR, FLOOR
	VBLENDVPD TURNS, TURNED, FLOOR, FLOOR

	// BX is at least 2 for a new extreme, and at least 3 for a new candle.
	VMOVQ     TURNS, AX
	VMOVMSKPD X10, BX
	ORL       AX, BX
	CMPL      BX, $2
	CMOVLCC   NOW, EXTREME
	CMPL      BX, $3
	SBBL      $-1, NUMBER
	ANDL      $run__size, AX
	ADDQ      AX, RUN

	ADDQ $afterBar__size, AFTER
	INCQ NOW
	CMPQ NOW, CX
	JLT  bar
	CMPQ NOW, DX
	JLT  eight

done:
	STORE_RUN

	MOVQ    total+16(FP), AX
	VMOVSD  AVERAGE, gauge_MACD+macd_Fast(AX)
	VMOVHPD AVERAGE, gauge_MACD+macd_Slow(AX)
	VMOVHPD DEA, gauge_MACD+macd_DEA(AX)
	VMOVUPD AREAS, gauge_Total+effort_Force(AX)

	LEAQ -batch_runs(RUN), AX
	SUBQ b+0(FP), AX
	XORL DX, DX
	MOVL $run__size, CX
	DIVL CX
	MOVQ AX, fractals+24(FP)
	RET
