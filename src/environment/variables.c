#include "environment/environment.h"

#define IGNORE_VARIABLE "CROSSBOX_IGNORE_ENV"

static const char *const passed_variables[] = {
	"TERM",	     "COLORTERM",    "NO_COLOR",	  "MAKEFLAGS",
	"MAKELEVEL", "MFLAGS",	     "SOURCE_DATE_EPOCH", "CMAKE_BUILD_PARALLEL_LEVEL",
	"DESTDIR",   "INSTALL_ROOT",
};
static const char *const gpu_variables[] = {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"};
/* An outside build's values of these are about the host's compilers and libraries. */
#define HOST_VARIABLES                                                                             \
	"PATH=*|LD_LIBRARY_PATH=*|LIBRARY_PATH=*|CPATH=*|C_INCLUDE_PATH=*|CPLUS_INCLUDE_PATH=*|"   \
	"CUDA_HOME=*|CUDA_PATH=*|GCC_EXEC_PREFIX=*|COMPILER_PATH=*|PYTHONHOME=*"

/* These say what to build, and how. Those that say where the host keeps things are not among them:
 * CUDA_HOME, CUDACXX, CMAKE_PREFIX_PATH and the other search paths. */
#define STEERING_VARIABLES                                                                         \
	"CC|CXX|CPP|FC|F77|AR|LD|CFLAGS|CXXFLAGS|CPPFLAGS|FFLAGS|FCFLAGS|ASFLAGS|LDFLAGS|LDLIBS|"  \
	"LIBS|RUSTFLAGS|CUDAARCHS|CUDAFLAGS|CUDAHOSTCXX|NVCCFLAGS|NVCC_FLAGS|NVCC_GENCODE|"        \
	"NVCC_CCBIN|NVCC_PREPEND_FLAGS|NVCC_APPEND_FLAGS|TORCH_CUDA_ARCH_LIST|TORCH_NVCC_FLAGS|"   \
	"FORCE_CUDA|USE_CUDA|MAX_JOBS|CMAKE_ARGS|CMAKE_BUILD_TYPE|CMAKE_GENERATOR|"                \
	"CMAKE_TOOLCHAIN_FILE|CMAKE_CUDA_ARCHITECTURES|MESON_ARGS|SKBUILD_*|"                      \
	"SETUPTOOLS_SCM_PRETEND_*"

static void pass_variable(struct list *env, const char *name)
{
	if (getenv(name))
		env_set(env, format("%s=%s", name, getenv(name)));
}

static void pass_matching(struct list *env, const char *pattern)
{
	pass_variable(env, pattern);
	for (char **setting = environ; *setting; setting++)
		if (strchr(*setting, '=') && text_matches(text_before(*setting, "="), pattern))
			env_set(env, *setting);
}

void variables_plan(const struct request *request, const struct box *box, struct plan *plan)
{
	LIST_ADD(&plan->box_env, "PATH=" USUAL_PATH, "LANG=C.UTF-8");
	if (box)
		LIST_EACH (const struct setting, setting, box->env)
			env_set(&plan->box_env, format("%s=%s", setting->key, setting->value));
	TABLE_EACH (name, passed_variables)
		pass_variable(&plan->env, *name);
	if (request->has_gpu)
		TABLE_EACH (name, gpu_variables)
			pass_variable(&plan->env, *name);
	for (char **setting = environ; plan->is_unconfined && *setting; setting++)
		if (strchr(*setting, '=') && (!box || !text_matches(*setting, HOST_VARIABLES)))
			env_set(&plan->env, *setting);
	LIST_EACH (const char, setting, request->env) {
		if (strchr(setting, '='))
			env_set(&plan->env, setting);
		else
			pass_matching(&plan->env, setting);
	}
}

static bool matches_one(const struct list *patterns, const char *name)
{
	LIST_EACH (const char, pattern, *patterns)
		if (!strchr(pattern, '=') && text_matches(name, pattern))
			return true;
	return false;
}

bool variable_is_asked_for(const struct request *request, const char *name)
{
	return matches_one(&request->env, name);
}

bool variable_is_ignored(const struct request *request, const char *name)
{
	struct list patterns = text_split(getenv(IGNORE_VARIABLE), " ,");

	return matches_one(&request->ignored_env, name) || matches_one(&patterns, name);
}

static void remark_on_unpassed(const struct request *request, const struct plan *plan,
			       struct list *remarks)
{
	struct list names = {0};

	for (char **setting = environ; *setting; setting++) {
		const char *name = text_before(*setting, "="), *value = *setting + strlen(name);

		if (*value && value[1] && text_matches(name, STEERING_VARIABLES) &&
		    !env_get(&plan->env, name) &&
		    !equal(env_get(&plan->box_env, name), value + 1) &&
		    !variable_is_ignored(request, name))
			list_add(&names, name);
	}
	if (!names.count)
		return;
	text_sort(&names);
	list_add(remarks, format("%s %s set, but not passed to the box: --env %s passes it, "
				 "--ignore-env %s hides this",
				 text_join(&names, ", "), names.count == 1 ? "is" : "are",
				 list_argv(&names)[0], list_argv(&names)[0]));
}

int variables_check_install(const struct request *request, const struct plan *plan,
			    struct error *err)
{
	static const char *const places[] = {"PREFIX", "CMAKE_INSTALL_PREFIX"};

	TABLE_EACH (name, places) {
		const char *place = getenv(*name), *command = text_join(&plan->argv, " ");

		if (place &&
		    text_matches(command, "*make* install*|*ninja* install*|cmake *--install*") &&
		    *place && !env_get(&plan->env, *name) &&
		    !strstr(command, format("%s=", *name)) && !variable_is_ignored(request, *name))
			return fail(
				err,
				"%s is set and not passed to the box, so nothing would be installed in %s\n"
				"add --env %s, or --ignore-env %s if it is not meant for this command",
				*name, place, *name, *name);
	}
	return 0;
}

static bool names_itself(const struct setting *setting)
{
	const char *name = setting->key;

	return strchr(setting->value, '$') &&
	       text_matches(setting->value,
			    format("*${%s}*|*$%s|*$%s[!A-Za-z0-9_]*", name, name, name));
}

void variables_remark(const struct request *request, const struct box *box, const struct plan *plan,
		      struct list *remarks)
{
	remark_on_unpassed(request, plan, remarks);
	LIST_EACH (const struct setting, setting, box->env)
		if (names_itself(setting) && !variable_is_ignored(request, setting->key))
			list_add(remarks,
				 format("%s: $%s is plain text here, and is not expanded: write "
					"'%s += ITEM' to append, or '%s ^= ITEM' to prepend",
					setting_where(setting), setting->key, setting->key,
					setting->key));
}
