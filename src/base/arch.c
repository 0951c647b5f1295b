#include "base/arch.h"

#include "base/base.h"
#include <elf.h>

static const struct arch arches[] = {
	{"x86_64", "x86_64", "amd64", "amd64", "x86_64-linux-gnu", "x86_64-pc-linux-gnu",
	 "ld-linux-x86-64.so.2", NULL, NULL, EM_X86_64, ELFCLASS64},
	/* qemu's own default, "max", computes pointer authentication, which is slow. */
	{"aarch64", "aarch64", "arm64", "arm64", "aarch64-linux-gnu", "aarch64-unknown-linux-gnu",
	 "ld-linux-aarch64.so.1", "qemu-aarch64", "neoverse-n1", EM_AARCH64, ELFCLASS64},
	{"ppc64le", "ppc64le", "ppc64el", "ppc64le", "powerpc64le-linux-gnu",
	 "powerpc64le-unknown-linux-gnu", "ld64.so.2", "qemu-ppc64le", NULL, EM_PPC64, ELFCLASS64},
	{"riscv64", "riscv64", "riscv64", "riscv64", "riscv64-linux-gnu",
	 "riscv64-unknown-linux-gnu", "ld-linux-riscv64-lp64d.so.1", "qemu-riscv64", NULL, EM_RISCV,
	 ELFCLASS64},
	{"armv7", "armv7l", "armhf", "arm", "arm-linux-gnueabihf", "arm-unknown-linux-gnueabihf",
	 "ld-linux-armhf.so.3", "qemu-arm", "cortex-a15", EM_ARM, ELFCLASS32},
};

static const struct {
	unsigned elf_machine;
	const char *name;
} others[] = {
	{EM_386, "i386"},	 {EM_S390, "s390x"},   {EM_MIPS, "mips"},   {EM_PPC, "ppc"},
	{EM_SPARCV9, "sparc64"}, {258, "loongarch64"}, {190, "NVIDIA GPU"},
};

const struct arch *arch_at(size_t index)
{
	return index < COUNT_OF(arches) ? &arches[index] : NULL;
}

const struct arch *arch_host(void)
{
	return &arches[0];
}

const struct arch *arch_named(const char *name)
{
	TABLE_EACH (arch, arches)
		if (equal(name, arch->name) || equal(name, arch->machine) ||
		    equal(name, arch->debian))
			return arch;
	return NULL;
}

const struct arch *arch_of_elf(unsigned elf_machine, unsigned elf_class)
{
	TABLE_EACH (arch, arches)
		if (arch->elf_machine == elf_machine && arch->elf_class == elf_class)
			return arch;
	return NULL;
}

const char *arch_describe(unsigned elf_machine, unsigned elf_class)
{
	const struct arch *arch = arch_of_elf(elf_machine, elf_class);

	if (arch)
		return arch->name;
	TABLE_EACH (other, others)
		if (other->elf_machine == elf_machine)
			return other->name;
	return format("ELF machine %u", elf_machine);
}
