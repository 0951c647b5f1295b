/* The probes of CUDA's tools. */
#include "wrappers/protocol/shim.h"
#include "wrappers/rules/cuda/cuda.h"

/* As nvcc runs them. */
#define BOTH                                                                                       \
	"--c++17 --gnu_version=110300 --display_error_number --diag_suppress=177 "                 \
	"--orig_src_file_name a.cu --orig_src_path_name /a.cu --unsigned_chars "                   \
	"--unsigned_wchar_t --gen_module_id_file --module_id_file_name id "                        \
	"--stub_file_name stub.c "
#define CUDAFE BOTH "--m64 --parse_templates --gen_c_file_name host.cpp a.ii"
#define CICC                                                                                       \
	BOTH "-arch compute_80 -m64 --no-version-ident --include_file_name fat.c -tused "          \
	     "--device-c --gen_c_file_name host.c --gen_device_file_name device.c a.ii -o a.ptx"

#define DEVICE " __attribute__((device)) "
/* A function with a symbol keeps the process's id out of the module's. */
#define SOURCE(text) "a.ii", "# 1 \"a.cu\"\nvoid symbol() {}\n" text "\n"

/* A part of each kind that rules/cuda/source.c takes for safe. */
#define SAFE_CODE                                                                                  \
	"typedef float pair __attribute__((vector_size(8)));"                                      \
	"struct __attribute__((packed)) Bits { char c; int : 0; long b : 33; wchar_t w; };"        \
	"constexpr double half(double x) { return x / 2; }" DEVICE                                 \
	"float f[] = {0.1f, 1e-45f, 3.40282346638528859811704183484516925e+38F, 16777218.0f,"      \
	"  0x1.8p-140f, (float)0.7, 1e-20f * 1e-20f, 1e30f * 1e30f, -0.0f, (float)-1ul};" DEVICE   \
	"double d[] = {0.7, 5e-324, 1e19, 1.0 / 3, half(2.5e-308), 1.0 / 0.0, 1e23,"               \
	"  (double)((0.1L + 0.2L - 0.3L) * 1e30L), (double)((__int128)1 << 100 | 12345),"          \
	"  __builtin_fabs(-0.3), __builtin_nan(\"\"), -__builtin_nanf(\"5\")};" DEVICE             \
	"long n[] = {'\\xff', L'\\xffffffff', \"\\xe9\"[0], (long)-2.5e18,"                        \
	"  (long)(unsigned long)9e18, sizeof(long double), sizeof(Bits), sizeof(pair),"            \
	"  __builtin_strcmp(\"\\xff\", \"a\"), __builtin_strncmp(\"az\", \"aa\", 2), 0.1f < 0.1};" \
	"long double wide[] = {0.1L, 1e30L, 1.0L / 3, 6.5e-4966L, 0x1.8p3L};"                      \
	"template <class T, char C> __attribute__((global)) void k(T *p) { *p = *p * 0.3f + C; }"  \
	"template __attribute__((global)) void k<double, '\\xe9'>(double *);"
#define CLASSES                                                                                    \
	"struct Point { float x;" DEVICE "Point(float);" DEVICE "~Point(); };" DEVICE              \
	"Point::Point(float v) : x(v) {}" DEVICE "Point::~Point() {}"
#define VIRTUALS                                                                                   \
	"struct Key {" DEVICE "virtual int key();" DEVICE "virtual ~Key(); };" DEVICE              \
	"inline int Key::key() { return 1; }" DEVICE "void end(Key *k) { k->~Key(); }" DEVICE      \
	"int use() { Key k; return k.key(); }"
#define ARRAYS "typedef unsigned long size; struct Cell {" DEVICE "~Cell() {} "

#define KERNEL " __attribute__((global)) void k"
#define FINDS_MEMCMP "constexpr int n = __builtin_memcmp(\"" MEMCMP_MARK "\", \"another\", 8);"
#define SHOWS_VA_LIST                                                                              \
	"template <class T>" KERNEL "(T *) {} template" KERNEL "(__builtin_va_list *);"            \
	"template" KERNEL "(char (*)[sizeof(__builtin_va_list)]);"                                 \
	"char size[sizeof(__builtin_va_list)]; static_assert(sizeof(size) != 8, \"\");"
#define VECTOR_MATH                                                                                     \
	"\n# 1 \"/usr/include/bits/math-vector.h\" 3\n"                                                 \
	"extern \"C\" __attribute__((__aarch64_vector_pcs__)) __Float32x4_t _ZGVnN4v_f(__Float32x4_t);" \
	"extern \"C\" __attribute__((__simd__(\"notinbranch\"))) float f(float);"
/* Each holds only for the x86_64 build. */
#define FOLDS_MEMCMP "static_assert(__builtin_memcmp(\"az\", \"aa\", 2) == 25, \"\");"
#define CONVERTS_FLOAT "static_assert((__int128)1e30 % 1000000000000000 == 0, \"\");"
#define READS_NAN "static_assert(__builtin_signbit(__builtin_inf() * 0), \"\");"

const struct probe cudafe_probes[] = {
	{.name = "the place of memcmp",
	 CUDAFE,
	 SOURCE(FINDS_MEMCMP),
	 .learn = front_end_find_memcmp},
	{.name = "va_list", CUDAFE, SOURCE(SHOWS_VA_LIST), .grants = SAME_VA_LIST},
	{.name = "vector functions", CUDAFE, SOURCE(VECTOR_MATH), .grants = SAME_VECTOR_MATH},
	{.name = "constants", CUDAFE, SOURCE(SAFE_CODE)},
	{.name = "a folded memcmp", CUDAFE, SOURCE(FOLDS_MEMCMP)},
	{.name = "a large float as an integer", CUDAFE, SOURCE(CONVERTS_FLOAT)},
	{.name = "the sign of a NaN", CUDAFE, SOURCE(READS_NAN)},
	{0},
};

const struct probe cicc_probes[] = {
	{.name = "the place of memcmp", CICC, SOURCE(FINDS_MEMCMP), .learn = front_end_find_memcmp},
	{.name = "va_list", CICC, SOURCE(SHOWS_VA_LIST), .grants = SAME_VA_LIST},
	{.name = "vector functions", CICC, SOURCE(VECTOR_MATH), .grants = SAME_VECTOR_MATH},
	{.name = "constants", CICC, SOURCE(SAFE_CODE)},
	{.name = "a folded memcmp", CICC, SOURCE(FOLDS_MEMCMP)},
	{.name = "a large float as an integer", CICC, SOURCE(CONVERTS_FLOAT)},
	{.name = "the sign of a NaN", CICC, SOURCE(READS_NAN)},
	{.name = "what constructors return",
	 CICC,
	 SOURCE(CLASSES VIRTUALS),
	 .grants = SAME_STRUCTORS},
	{.name = "constructors", CICC, SOURCE(CLASSES), .unless = SAME_STRUCTORS},
	{.name = "virtual functions", CICC, SOURCE(VIRTUALS), .unless = SAME_STRUCTORS},
	{.name = "rounding up",
	 CICC,
	 SOURCE(DEVICE "double up() { return __builtin_ceil(4e19); }")},
	{.name = "the bits of a NaN",
	 CICC,
	 SOURCE(DEVICE
		"constexpr long bits() { return __builtin_bit_cast(long, 0.0 / 0.0); }" DEVICE
		"long use() { return bits(); }")},
	{.name = "a computed NaN", CICC, SOURCE(DEVICE "double made = __builtin_inf() * 0;")},
	{.name = "a NaN as an integer",
	 CICC,
	 SOURCE(DEVICE "constexpr unsigned to(double x) { return x; }" DEVICE
		       "unsigned use() { return to(__builtin_nan(\"\")); }")},
	{.name = "a pointer to a member function",
	 CICC,
	 SOURCE("struct A {}; " DEVICE "void call(A *a, void (A::*f)()) { (a->*f)(); }")},
	{.name = "an array's cookie",
	 CICC,
	 SOURCE(ARRAYS "static" DEVICE "void *operator new[](size); };" DEVICE
		       "Cell *make(int n) { return new Cell[n]; }")},
	{.name = "a long double in a name",
	 CICC,
	 SOURCE("template <class T> __attribute__((global)) void k(T t, decltype(t * 0.1L) *) {}"
		"template __attribute__((global)) void k(int, long double *);")},
	{0},
};

#define PTXAS "-arch=sm_80 a.ptx -o a.cubin"
#define PTX(text) "a.ptx", ".version 7.0\n.target sm_80\n.address_size 64\n" text "\n"

const struct probe ptxas_probes[] = {
	{.name = "constants",
	 PTXAS,
	 PTX(".visible .global .f32 a[] = {0.1, 1e-45, 1.0 / 3.0};\n"
	     ".visible .entry k(.param .u64 p) { .reg .u64 %p; .reg .f32 %f; .reg .s32 %n;\n"
	     "ld.param.u64 %p, [p]; sqrt.rn.f32 %f, 0f40400000; st.f32 [%p], %f;\n"
	     "cvt.rzi.s32.f32 %n, 0fC0600000; st.s32 [%p + 4], %n; }")},
	{.name = "a computed NaN",
	 PTXAS,
	 PTX(".visible .global .f64 a = (1e308 * 1e308 - 1e308 * 1e308);")},
	{0},
};

/* With -keep, no name holds a process id. */
const struct probe nvcc_probes[] = {{.name = "its commands", "-dryrun -keep -rdc=true a.cu"}, {0}};

const struct probe fatbinary_probes[] = {
	{.name = "packing PTX",
	 "-64 --image3=kind=ptx,sm=80,file=a.ptx --embedded-fatbin=fat.c",
	 PTX("")},
	{0},
};

const struct probe nvlink_probes[] = {
	{.name = "an empty link", "-arch=sm_80 -m64 -cpu-arch=AARCH64 -o a.cubin", NULL},
	{0},
};
