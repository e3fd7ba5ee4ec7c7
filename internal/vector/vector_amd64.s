//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Each function takes n numbers, which is a multiple of four and not zero.

#define NEXT(loop) \
	ADDQ $4, AX \
	CMPQ AX, CX \
	JB   loop

// func multiply(dst, a, b *float64, n int)
TEXT ·multiply(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DX
	MOVQ n+24(FP), CX
	XORQ AX, AX

four:
	VMOVUPD (SI)(AX*8), Y0
	VMULPD  (DX)(AX*8), Y0, Y0
	VMOVUPD Y0, (DI)(AX*8)
	NEXT(four)
	VZEROUPPER
	RET

// WIDEN takes the integers in low into Y0 where they are less, and those in high into Y1 where they are greater.
#define WIDEN(low, high) \
	VPCMPGTQ  low, Y0, Y4      \
	VPCMPGTQ  Y1, high, Y5     \
	VBLENDVPD Y4, low, Y0, Y0  \
	VBLENDVPD Y5, high, Y1, Y1

// func extremes(lows, highs *float64, n int, low, high int64) (least, most int64)
TEXT ·extremes(SB), NOSPLIT, $0-56
	MOVQ         lows+0(FP), SI
	MOVQ         highs+8(FP), DX
	MOVQ         n+16(FP), CX
	VPBROADCASTQ low+24(FP), Y0
	VPBROADCASTQ high+32(FP), Y1
	XORQ         AX, AX

four:
	VMOVDQU (SI)(AX*8), Y2
	VMOVDQU (DX)(AX*8), Y3
	WIDEN(Y2, Y3)
	NEXT(four)

	VPERMQ $0x4e, Y0, Y2
	VPERMQ $0x4e, Y1, Y3
	WIDEN(Y2, Y3)
	VPERMQ $0xb1, Y0, Y2
	VPERMQ $0xb1, Y1, Y3
	WIDEN(Y2, Y3)
	VMOVQ  X0, least+40(FP)
	VMOVQ  X1, most+48(FP)
	VZEROUPPER
	RET

// func sumOfProducts(column *float64, n int, a, b float64)
TEXT ·sumOfProducts(SB), NOSPLIT, $0-32
	MOVQ         column+0(FP), DI
	MOVQ         n+8(FP), CX
	VBROADCASTSD a+16(FP), Y2
	VBROADCASTSD b+24(FP), Y3
	XORQ         AX, AX

four:
	VMULPD  (DI)(AX*8), Y2, Y0
	VMULPD  (DI)(AX*8), Y3, Y1
	VADDPD  Y0, Y1, Y0
	VMOVUPD Y0, (DI)(AX*8)
	NEXT(four)
	VZEROUPPER
	RET

// func addReturns(totals *float64, counts *int32, entries, exits *float64, n int)
TEXT ·addReturns(SB), NOSPLIT, $0-40
	MOVQ         totals+0(FP), DI
	MOVQ         counts+8(FP), BX
	MOVQ         entries+16(FP), SI
	MOVQ         exits+24(FP), DX
	MOVQ         n+32(FP), CX
	MOVQ         $0x3ff0000000000000, AX
	VMOVQ        AX, X4
	VBROADCASTSD X4, Y4                  // 1
	VXORPD       Y5, Y5, Y5
	XORQ         AX, AX

four:
	VMOVUPD   (SI)(AX*8), Y0
	VMOVUPD   (DX)(AX*8), Y1
	VMOVUPD   (DI)(AX*8), Y3
	VCMPPD    $4, Y5, Y0, Y2 // all ones, or −1, where there is an entry
	VDIVPD    Y0, Y1, Y1
	VSUBPD    Y4, Y1, Y1
	VADDPD    Y1, Y3, Y1
	VBLENDVPD Y2, Y1, Y3, Y1
	VMOVUPD   Y1, (DI)(AX*8)

	VEXTRACTF128 $1, Y2, X0
	VPACKSSDW    X0, X2, X2
	VMOVDQU      (BX)(AX*4), X0
	VPSUBD       X2, X0, X0
	VMOVDQU      X0, (BX)(AX*4)
	NEXT(four)
	VZEROUPPER
	RET

// func countWithin(b *Band, lows, highs, references *float64, n int) int
TEXT ·countWithin(SB), NOSPLIT, $0-48
	MOVQ         b+0(FP), AX
	VBROADCASTSD Band_Down(AX), Y3
	VBROADCASTSD Band_Up(AX), Y4
	VBROADCASTSD Band_Margin(AX), Y5
	MOVQ         lows+8(FP), SI
	MOVQ         highs+16(FP), DI
	MOVQ         references+24(FP), DX
	MOVQ         n+32(FP), CX
	XORQ         AX, AX

four:
	VMULPD    (DX)(AX*8), Y3, Y0
	VMULPD    (DX)(AX*8), Y4, Y1
	VADDPD    Y5, Y0, Y0
	VSUBPD    Y5, Y1, Y1
	VCMPPD    $0x11, (SI)(AX*8), Y0, Y0 // less
	VCMPPD    $0x1e, (DI)(AX*8), Y1, Y1 // greater
	VANDPD    Y0, Y1, Y0
	VMOVMSKPD Y0, BX
	XORL      $15, BX
	JNZ       outside
	NEXT(four)
	MOVL      $1, BX

outside:
	BSFL BX, BX
	ADDQ BX, AX
	MOVQ AX, ret+40(FP)
	VZEROUPPER
	RET

// func soundBars(opens, highs, lows, closes, volumes *float64, n int) int
TEXT ·soundBars(SB), NOSPLIT, $0-56
	MOVQ         opens+0(FP), R8
	MOVQ         highs+8(FP), DI
	MOVQ         lows+16(FP), SI
	MOVQ         closes+24(FP), R9
	MOVQ         volumes+32(FP), DX
	MOVQ         n+40(FP), CX
	MOVQ         $0x7ff0000000000000, AX // infinity
	VMOVQ        AX, X6
	VBROADCASTSD X6, Y6
	VXORPD       Y7, Y7, Y7
	XORQ         AX, AX

four:
	// A NaN fails every comparison.
	VMOVUPD   (SI)(AX*8), Y0
	VMOVUPD   (DI)(AX*8), Y1
	VCMPPD    $0x1e, Y7, Y0, Y2         // greater
	VCMPPD    $0x12, (R8)(AX*8), Y0, Y3 // at most
	VCMPPD    $0x12, (R9)(AX*8), Y0, Y4
	VCMPPD    $0x12, (DX)(AX*8), Y7, Y5
	VANDPD    Y3, Y2, Y2
	VANDPD    Y5, Y4, Y4
	VCMPPD    $0x1d, (R8)(AX*8), Y1, Y3 // at least
	VCMPPD    $0x1d, (R9)(AX*8), Y1, Y5
	VANDPD    Y3, Y2, Y2
	VANDPD    Y5, Y4, Y4
	VADDPD    (DX)(AX*8), Y1, Y1
	VCMPPD    $0x11, Y6, Y1, Y1         // less
	VANDPD    Y4, Y2, Y2
	VANDPD    Y1, Y2, Y2
	VMOVMSKPD Y2, BX
	CMPL      BX, $15
	JNE       done
	NEXT(four)

done:
	MOVQ AX, ret+48(FP)
	VZEROUPPER
	RET
