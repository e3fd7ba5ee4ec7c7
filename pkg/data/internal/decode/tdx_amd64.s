//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define SIGNS   X10 // a lane is negative after any fault
#define LARGEST Y11 // amount, in the upper half
#define LEAST   Y12 // close, in the upper half
#define ONE     X13
#define HIGHEST X14 // integer price
#define TWO_52  Y15 // a float whose last 32 bits count units

#define COLUMN(field) (24*field)(AX)

// FOLD leaves in the first lane of X0 the extreme of the four in the upper half of a register.
#define FOLD(op, from) \
	VEXTRACTI128 $1, from, X0 \
	VPSHUFD      $0x4e, X0, X1 \
	op           X1, X0, X0    \
	VPSHUFD      $0xb1, X0, X1 \
	op           X1, X0, X0

// func tdxByFours(columns *tdxColumns, records []byte, found *tdxExtremes) (sound bool)
TEXT ·tdxByFours(SB), NOSPLIT, $0-41
	MOVQ columns+0(FP), AX
	MOVQ COLUMN(const_Open), R8
	MOVQ COLUMN(const_High), R9
	MOVQ COLUMN(const_Low), R10
	MOVQ COLUMN(const_Close), R11
	MOVQ COLUMN(const_Volume), R12
	MOVQ COLUMN(const_Amount), R13
	MOVQ records_base+8(FP), SI
	MOVQ records_len+16(FP), DX
	MOVQ found+32(FP), DI

	// A record is four times as long as a number, so one offset serves both. DX is that of the last four.
	SHRQ $5, DX
	LEAQ -32(DX*8), DX
	XORQ CX, CX

	VPXOR        SIGNS, SIGNS, SIGNS
	VPBROADCASTD tdxExtremes_largestAmount(DI), LARGEST
	VPBROADCASTD tdxExtremes_leastClose(DI), LEAST
	MOVQ         $1, AX
	VMOVQ        AX, ONE
	VPBROADCASTD ONE, ONE
	MOVQ         $(const_leastFloatWord-1), AX
	VMOVQ        AX, HIGHEST
	VPBROADCASTD HIGHEST, HIGHEST
	MOVQ         $0x4330000000000000, AX
	VMOVQ        AX, X0
	VPBROADCASTQ X0, TWO_52

four:
	// Four records become four pairs of columns.
	VMOVDQU     (SI)(CX*4), Y0
	VMOVDQU     64(SI)(CX*4), Y2
	VPUNPCKLDQ  32(SI)(CX*4), Y0, Y4
	VPUNPCKHDQ  32(SI)(CX*4), Y0, Y5
	VPUNPCKLDQ  96(SI)(CX*4), Y2, Y6
	VPUNPCKHDQ  96(SI)(CX*4), Y2, Y7
	VPUNPCKLQDQ Y6, Y4, Y0           // time, close
	VPUNPCKHQDQ Y6, Y4, Y1           // open, amount
	VPUNPCKLQDQ Y7, Y5, Y2           // high, volume
	VPUNPCKHQDQ Y7, Y5, Y3           // low, spare

	VPMINUD      Y0, LEAST, LEAST
	VPMAXUD      Y1, LARGEST, LARGEST
	VEXTRACTI128 $1, Y0, X0
	VEXTRACTI128 $1, Y1, X4
	VEXTRACTI128 $1, Y2, X5

	VCVTDQ2PD X1, Y6
	VMOVUPD   Y6, (R8)(CX*1)
	VCVTDQ2PD X2, Y6
	VMOVUPD   Y6, (R9)(CX*1)
	VCVTDQ2PD X3, Y6
	VMOVUPD   Y6, (R10)(CX*1)
	VCVTDQ2PD X0, Y6
	VMOVUPD   Y6, (R11)(CX*1)
	VPMOVZXDQ X5, Y6              // a volume may use its top bit
	VPOR      TWO_52, Y6, Y6
	VSUBPD    TWO_52, Y6, Y6
	VMOVUPD   Y6, (R12)(CX*1)
	VCVTPS2PD X4, Y6
	VMOVUPD   Y6, (R13)(CX*1)

	// 1 ≤ low ≤ open, close ≤ high ≤ HIGHEST. With all four prices positive, no difference overflows.
	VPMINUD X0, X1, X4
	VPMAXUD X0, X1, X5
	VPOR    X2, X3, X6
	VPOR    X5, X6, X6
	VPSUBD  X3, X4, X4
	VPSUBD  X5, X2, X5
	VPSUBD  ONE, X3, X3
	VPSUBD  X2, HIGHEST, X2
	VPOR    X4, X5, X4
	VPOR    X2, X3, X2
	VPOR    X4, X6, X4
	VPOR    X2, X4, X4
	VPOR    X4, SIGNS, SIGNS

	// The last four may overlap those before.
	CMPQ    CX, DX
	JE      done
	ADDQ    $32, CX
	CMPQ    CX, DX
	CMOVQGT DX, CX
	JMP     four

done:
	FOLD(VPMAXUD, LARGEST)
	VMOVD     X0, tdxExtremes_largestAmount(DI)
	FOLD(VPMINUD, LEAST)
	VMOVD     X0, tdxExtremes_leastClose(DI)
	VMOVMSKPS SIGNS, AX
	TESTL     AX, AX
	SETEQ     sound+40(FP)
	VZEROUPPER
	RET
