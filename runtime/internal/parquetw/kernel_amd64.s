//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func findShortAVX2(indices []uint16, values []byte, slots []uint16, keys []stringKey) (count, size, slot int)
TEXT ·findShortAVX2(SB), NOSPLIT, $0-120
	MOVQ  indices_base+0(FP), DI
	MOVQ  indices_len+8(FP), R14
	MOVQ  values_base+24(FP), SI
	MOVQ  values_len+32(FP), R8
	ADDQ  SI, R8                  // the end of the values
	MOVQ  slots_base+48(FP), R9
	MOVQ  slots_len+56(FP), R10
	DECQ  R10
	MOVQ  keys_base+72(FP), R11
	LEAQ  ·shortMasks+const_longestShort(SB), R12
	XORL  R13, R13                // count
	XORL  BX, BX                  // slot
	VPXOR X4, X4, X4

next:
	CMPQ SI, R8
	JAE  done
	CMPQ R13, R14
	JAE  done
	MOVL (SI), AX
	CMPL AX, $const_longestShort
	JA   done

	// Y0 is the key. After three rounds of AES, every bit of it bears on every bit of the hash.
	MOVQ         R12, DX
	SUBQ         AX, DX
	VMOVDQU      (SI), Y0
	VPAND        (DX), Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VAESENC      X1, X0, X1
	VAESENC      X4, X1, X1
	VAESENC      X4, X1, X1
	VMOVD        X1, BX

probe:
	ANDL    R10, BX
	MOVWLZX (R9)(BX*2), CX
	SUBL    $1, CX
	JCS     done
	MOVL    CX, DX
	SHLL    $5, DX
	VPXOR   (R11)(DX*1), Y0, Y2
	VPTEST  Y2, Y2
	JNZ     taken

	MOVW CX, (DI)(R13*2)
	INCQ R13
	LEAQ 4(SI)(AX*1), SI
	JMP  next

taken:
	INCL BX
	JMP  probe

done:
	SUBQ values_base+24(FP), SI
	MOVQ R13, count+96(FP)
	MOVQ SI, size+104(FP)
	MOVQ BX, slot+112(FP)
	VZEROUPPER
	RET

// func packStringsAVX2(out []byte, values []string, rows []int32) (count, size int)
TEXT ·packStringsAVX2(SB), NOSPLIT, $0-88
	MOVQ out_base+0(FP), DI
	MOVQ out_len+8(FP), R8
	LEAQ -const_slack(DI)(R8*1), R8 // where the values must end
	MOVQ values_base+24(FP), R9
	MOVQ values_len+32(FP), R10
	MOVQ rows_base+48(FP), R11
	MOVQ rows_len+56(FP), R12
	LEAQ ·shortMasks(SB), R14       // something to read for an empty string, whose pointer may be nil
	XORL R13, R13                   // count

next:
	CMPQ    R13, R12
	JAE     done
	MOVL    (R11)(R13*4), AX
	CMPQ    AX, R10
	JAE     done
	SHLQ    $4, AX
	MOVQ    (R9)(AX*1), SI
	MOVQ    8(R9)(AX*1), CX
	LEAQ    4(DI)(CX*1), BX // the end of this value
	CMPQ    BX, R8
	JHI     done
	MOVL    CX, (DI)
	INCQ    R13
	CMPQ    CX, $32
	JHI     long
	TESTL   CX, CX
	CMOVQEQ R14, SI
	MOVL    SI, AX
	ANDL    $4095, AX
	CMPL    AX, $(4096-32)
	JHI     bytes
	VMOVDQU (SI), Y0
	VMOVDQU Y0, 4(DI)
	MOVQ    BX, DI
	JMP     next

long:
	VMOVDQU (SI), Y0
	VMOVDQU Y0, 4(DI)
	ADDQ    $32, SI
	ADDQ    $32, DI
	SUBQ    $32, CX
	CMPQ    CX, $32
	JHI     long
	VMOVDQU -32(SI)(CX*1), Y0
	VMOVDQU Y0, -32(BX)
	MOVQ    BX, DI
	JMP     next

byte:
	MOVB (SI)(CX*1), AX
	MOVB AX, 4(DI)(CX*1)

bytes:
	DECQ CX
	JGE  byte
	MOVQ BX, DI
	JMP  next

done:
	SUBQ out_base+0(FP), DI
	MOVQ R13, count+72(FP)
	MOVQ DI, size+80(FP)
	VZEROUPPER
	RET
