#include "wrappers/patch/code.h"

#include <string.h>

/* What follows each opcode, sixteen opcodes a row. A capital means a ModRM operand first.
 *   n, N  no constant     b, B  one byte     w  two bytes     d  four bytes
 *   z, Z  four bytes, or two after the prefix 66     v  the same, or eight after REX.W
 *   T, U  as B and Z for `test`, and as N for the other operations of the opcode
 *   p     it is a prefix     -  unknown */
static const char plain_opcodes[] = "NNNNbz--NNNNbz--"
				    "NNNNbz--NNNNbz--"
				    "NNNNbzp-NNNNbzp-"
				    "NNNNbzp-NNNNbzp-"
				    "pppppppppppppppp"
				    "nnnnnnnnnnnnnnnn"
				    "---NppppzZbB----"
				    "bbbbbbbbbbbbbbbb"
				    "BZ-BNNNNNNNNNNNN"
				    "nnnnnnnnnn-nnnnn"
				    "----nnnnbznnnnnn"
				    "bbbbbbbbvvvvvvvv"
				    "BBwn--BZ-n--n---"
				    "NNNN----NNNNNNNN"
				    "--------dd-b----"
				    "p-ppnnTUnn--nnNN";
/* After the byte 0f. */
static const char escaped_opcodes[] = "-----n-----n-N--"
				      "NNNNNNNNNNNNNNNN"
				      "--------NNNNNNNN"
				      "----------------"
				      "NNNNNNNNNNNNNNNN"
				      "NNNNNNNNNNNNNNNN"
				      "NNNNNNNNNNNNNNNN"
				      "BBBBNNNn------NN"
				      "dddddddddddddddd"
				      "NNNNNNNNNNNNNNNN"
				      "--nNBN-----NBNNN"
				      "NN-N--NNN-BNNNNN"
				      "NNBNBBBNnnnnnnnn"
				      "NNNNNNNNNNNNNNNN"
				      "NNNNNNNNNNNNNNNN"
				      "NNNNNNNNNNNNNNN-";

enum { LONGEST = 15 };

/* The ModRM byte, with the index byte and the displacement that it asks for. */
static size_t operand_size(const unsigned char *operand)
{
	unsigned mode = operand[0] >> 6, base = operand[0] & 7;
	size_t size = 1;

	if (mode == 3)
		return size;
	if (base == 4) {
		base = operand[1] & 7;
		size++;
	}
	if (mode == 1)
		return size + 1;
	return mode == 2 || base == 5 ? size + 4 : size;
}

static size_t constant_size(char form, bool is_narrow, bool is_wide)
{
	size_t word = is_narrow && !is_wide ? 2 : 4;

	if (strchr("bBT", form))
		return 1;
	if (form == 'w')
		return 2;
	if (form == 'd')
		return 4;
	if (form == 'v' && is_wide)
		return 8;
	return strchr("zZUv", form) ? word : 0;
}

struct instruction instruction_read(const unsigned char *code, size_t room)
{
	unsigned char bytes[2 * LONGEST] = {0};
	bool is_narrow = false, is_wide = false;
	size_t at = 0;

	memcpy(bytes, code, room < LONGEST ? room : LONGEST);
	for (; plain_opcodes[bytes[at]] == 'p'; at++) {
		is_narrow |= bytes[at] == 0x66;
		is_wide = (bytes[at] & 0xf8) == 0x48;
	}

	size_t opcode_at = at;
	const char *forms = bytes[at] == 0x0f ? escaped_opcodes : plain_opcodes;

	at += forms == escaped_opcodes;

	char form = forms[bytes[at++]];

	if ((form == 'T' || form == 'U') && (bytes[at] & 0x38))
		form = 'N';
	if (form >= 'A' && form <= 'Z')
		at += operand_size(bytes + at);
	at += constant_size(form, is_narrow, is_wide);
	return (struct instruction){form == '-' || at > room || at > LONGEST ? 0 : at, opcode_at};
}
