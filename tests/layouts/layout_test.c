#include "tests/support/layout_fixture.h"

#include <limits.h>

#include "audit/binary.h"
#include "base/inroot.h"
#include "layouts/cuda/layout.h"
#include "store/store.h"

static const char header[] = "#define CUDA_VERSION 12040\n"
			     "#define cuMemAlloc   cuMemAlloc_v2\n"
			     "#define cuMemcpy     __CUDA_API_PTDS(cuMemcpy)\n"
			     "/* cuInComment(void) */\n"
			     "CUresult CUDAAPI cuInit(unsigned int Flags);\n"
			     "CUresult CUDAAPI\ncuOnNextLine(void);\n"
			     "typedef CUresult (CUDAAPI *PFN_cuPointer)(void);\n";

#define TREE(root) (&(struct editor){root, "/", .stays_in_place = true, .keeps_entries = true})

/* Twice, since a store may hold a layer that is laid out already. */
static void apply(struct fixture *fixture)
{
	const struct editor *tree = TREE(fixture->root);

	assert_int_equal(layout_cuda(tree, arch_named("aarch64"), &fixture->err), 0);

	const char *once = seal_digest(fixture->folder);

	assert_int_equal(layout_cuda(tree, arch_named("aarch64"), &fixture->err), 0);
	assert_string_equal(once, seal_digest(fixture->folder));
}

static void assert_link(const struct fixture *fixture, const char *path, const char *target)
{
	char found[PATH_MAX] = "";

	assert_true(readlinkat(fixture->root, path, found, sizeof(found) - 1) > 0);
	assert_string_equal(found, target);
}

static void headers_give_each_variant(void **state)
{
	struct list names = {0};

	(void)state;
	driver_api_scan(header, &names);
	text_sort(&names);
	assert_string_equal(text_join(&names, " "),
			    "cuInit cuMemAlloc_v2 cuMemcpy cuMemcpy_ptds cuOnNextLine");
}

static void stub_depends_on_the_set_of_names(void **state)
{
	struct list one = text_split("cuA cuB", " "), other = text_split("cuB cuA cuB", " ");
	size_t size, other_size;
	const void *stub = stub_build(STUB_DRIVER, arch_named("aarch64"), &one, 0, &size);

	(void)state;
	assert_memory_equal(
		stub, stub_build(STUB_DRIVER, arch_named("aarch64"), &other, 0, &other_size), size);
	assert_int_equal(size, other_size);
	assert_null(stub_build(STUB_DRIVER, arch_named("armv7"), &one, 0, &size));
}

static void wheels_gain_links_and_a_stub(void **state)
{
	struct fixture *fixture = *state;

	put_file(fixture, "include/cuda.h", header);
	put_file(fixture, "lib/libcudart.so.12", "");
	apply(fixture);
	assert_link(fixture, "lib64", "lib");
	assert_link(fixture, "targets/aarch64-linux/lib/libcudart.so", "libcudart.so.12");
	assert_string_equal(inroot_read(fixture->root, "version.txt"), "CUDA Version 12.4.0\n");
	elf_version(EV_CURRENT);

	AUTO_CLOSE int fd = openat(fixture->root, "lib64/stubs/libcuda.so.1", O_RDONLY);
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	const struct binary *stub = binary_read(elf);

	elf_end(elf);
	assert_true(binary_is_loadable(stub));
	assert_true(equal(stub->soname, "libcuda.so.1") && stub->page_size == LARGE_PAGE);
	assert_true(binary_provides(stub, &(struct symbol){.name = "cuMemcpy_ptds"}, NULL));
}

static void installer_shape_is_turned_round(void **state)
{
	struct fixture *fixture = *state;

	put_file(fixture, "targets/sbsa-linux/include/cuda.h", header);
	put_file(fixture, "targets/sbsa-linux/lib/stubs/libcuda.so", "NVIDIA's");
	put_link(fixture, "include", "targets/sbsa-linux/include");
	put_link(fixture, "lib64", "targets/sbsa-linux/lib");
	apply(fixture);
	assert_true(edit_is_real_folder(TREE(fixture->root), "include"));
	assert_true(edit_is_real_folder(TREE(fixture->root), "lib"));
	assert_string_equal(inroot_read(fixture->root, "lib64/stubs/libcuda.so.1"), "NVIDIA's");
}

static void add_on_says_nothing_of_the_toolkit(void **state)
{
	struct fixture *fixture = *state;

	put_file(fixture, "lib64/libcublas.so.13", "");
	apply(fixture);
	assert_link(fixture, "lib/libcublas.so", "libcublas.so.13");
	assert_false(inroot_exists(fixture->root, "version.json"));
	assert_false(inroot_exists(fixture->root, "lib/stubs"));
}

static void debian_packages_are_gathered(void **state)
{
	struct fixture *fixture = *state;

	put_file(fixture, "bin/nvcc", "script");
	put_file(fixture, "lib/nvidia-cuda-toolkit/bin/nvcc", "program");
	put_file(fixture, "lib/nvidia-cuda-toolkit/bin/cicc", "cicc");
	put_file(fixture, "lib/aarch64-linux-gnu/libcudart.so.12", "");
	put_link(fixture, "lib/aarch64-linux-gnu/libcublas.so", "libcublas.so.12");
	apply(fixture);
	assert_string_equal(inroot_read(fixture->root, "bin/nvcc"), "program");
	assert_string_equal(inroot_read(fixture->root, "lib/nvidia-cuda-toolkit/bin/cicc"), "cicc");
	assert_true(inroot_exists(fixture->root, "lib64/libcudart.so"));

	struct list names = inroot_names(fixture->root, "lib");

	assert_false(text_in(&names, "libcublas.so"));
}

static void links_do_not_lead_out(void **state)
{
	struct fixture *fixture = *state;

	put_file(fixture, "outside/libcudart.so.12", "");
	put_file(fixture, "layer/include/cuda.h", header);
	put_link(fixture, "layer/lib", path_join(fixture->folder, "outside"));

	AUTO_CLOSE int layer = openat(fixture->root, "layer", O_RDONLY);

	layout_cuda(TREE(layer), arch_named("aarch64"), &fixture->err);
	assert_int_equal(inroot_names(fixture->root, "outside").count, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(headers_give_each_variant),
		cmocka_unit_test(stub_depends_on_the_set_of_names),
		TREE_TEST(wheels_gain_links_and_a_stub),
		TREE_TEST(installer_shape_is_turned_round),
		TREE_TEST(add_on_says_nothing_of_the_toolkit),
		TREE_TEST(debian_packages_are_gathered),
		TREE_TEST(links_do_not_lead_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
