/* An engine is a private folder, which ENGINE_VARIABLE names. It has no daemon: each container is a
 * run of its own, whose command is the agent of wrappers/protocol/agent.h, and a folder in the
 * engine's. */
#pragma once

#include "base/json.h"
#include "build/build.h"
#include "engine/engine.h"
#include "plan/request.h"
#include "wrappers/protocol/agent.h"

#define ENGINE_VARIABLE "CROSSBOX_ENGINE"
#define ENGINE_SETTINGS "settings" /* JSON: the engine's options and working folder */
#define ENGINE_NOTICES "notices"   /* a FIFO, from containers to the engine's standard error */
#define ENGINE_LIFELINE "lifeline" /* a FIFO that only the engine holds open for writing */
#define ENGINE_CONTAINERS "containers"
#define ENGINE_VOLUMES "volumes" /* those without a name, by their container's id */
#define ENGINE_STATS "stats"	 /* the RUN_STATS of the containers that have been removed */
#define ENGINE_LAST "last"	 /* the container that is kept for --shell-on-failure */

enum { SHORT_ID = 12 };

struct engine {
	const char *folder;
	const char *start_folder;  /* where paths in its options and in names of boxes begin */
	struct request request;	   /* what its options ask for every container */
	struct project project;	   /* around that folder */
	const char *output_folder; /* cibuildwheel's, where its command names one; or NULL */
	bool is_podman;
};

/* The flags of all of Docker's commands. */
struct flags {
	const char *name, *platform, *pull, *folder, *user, *entrypoint, *network, *hostname;
	const char *format, *signal, *type, *file, *user_namespace, *ipc;
	struct list env, env_files, volumes, mounts, labels;
	struct list ulimits, security_options, capabilities;
	const char *gpus;
	uint64_t memory, shared_memory;
	int64_t pids, seconds;
	bool interactive, tty, detach, removes, attach, force, quiet, all, has_no_effect;
	bool follows, is_privileged;
};

struct call {
	struct engine engine;
	const char *command; /* as in "docker run", for messages */
	struct flags flags;
	struct list operands;
};

/* Reads the flags that `accepted` lists by their long names. */
int flags_read(char **argv, const char *accepted, bool takes_command, struct call *call,
	       struct error *err);
/* Prints `value` as the call's --format says, and else as JSON. */
int template_print(const struct call *call, const json_t *value, struct error *err);

/* Images. */
#define CONFIG_PLACE "/.image.json"

struct image {
	const char *name; /* as it was given */
	const char *box;  /* for --box */
	const struct arch *arch;
	const char *root; /* of its view, once it is open */
	json_t *config;	  /* Env, Cmd, Entrypoint, WorkingDir and User */
};

/* Pulls the box if need be, without the engine's --with and --layer, which the container's own run
 * adds. Sets *root to that of its view. */
int engine_open_box(const struct engine *engine, const char *name, struct box *box,
		    const char **root, struct error *err);
/* Pulls it as the flags --pull and --platform say. */
int image_open(const struct call *call, const char *name, struct image *image, struct error *err);
/* Says if a box does that image's job faster, or if it is not for Arm. */
void image_remark(const struct call *call, const struct image *image);
/* The name and the key of each that the engine has pulled. */
struct list images_pulled(void);
/* Gives an image that src/build keeps a box. */
int built_open(struct image *image, struct error *err);
/* These two get their flags as operands. */
int docker_build(struct call *call, struct error *err);
int docker_use_builder(struct call *call, struct error *err);
int docker_list_images(struct call *call, struct error *err);
int docker_tag(struct call *call, struct error *err);
int docker_push(struct call *call, struct error *err);
int docker_save(struct call *call, struct error *err);
int docker_load(struct call *call, struct error *err);
int docker_pull(struct call *call, struct error *err);
int docker_inspect_image(struct call *call, struct error *err);
int docker_remove_image(struct call *call, struct error *err);

/* Whether a container or a volume may be called so. */
bool docker_is_name(const char *name);

/* Adds the call's --volume and --mount to the request of the container `id`. */
int volumes_mount(const struct call *call, const struct image *image, const char *id,
		  struct request *request, struct error *err);
int docker_create_volume(struct call *call, struct error *err);
int docker_list_volumes(struct call *call, struct error *err);
int docker_remove_volume(struct call *call, struct error *err);

struct user {
	uid_t uid;
	gid_t gid;
	const char *home; /* NULL for a user without an account */
};

/* `text` is as for --user, and the accounts are those below `root`. */
int user_find(const struct call *call, int root, const char *text, struct user *user,
	      struct error *err);
/* Replaces *user if the call's --userns implies another. */
int user_of_namespace(const struct call *call, const char **user, struct error *err);
/* Its limits, and what it shares with the host. */
int rights_choose(const struct call *call, struct request *request, struct error *err);

/* Containers. */
struct container {
	const char *name, *folder;
	json_t *record; /* as `docker inspect` shows it, less its state */
};

/* The main process's arguments, from the call's operands and the image's settings. */
struct list call_command(const struct call *call, const struct image *image);
/* Turns the call's flags and image into the request for a run, and into the container's record. */
int container_describe(const struct call *call, const struct image *image, const char *id,
		       struct request *request, json_t **record, struct error *err);
/* NAME=VALUE for each of the call's --env and --env-file. */
int container_variables(const struct call *call, struct list *env, struct error *err);
int container_create(const struct call *call, struct container *container, struct error *err);
/* By its name, or by the start of its id. */
int container_find(const struct engine *engine, const char *name, struct container *container,
		   struct error *err);
/* Its record is NULL if the folder holds none. */
struct container *container_at(const char *folder);
/* Of struct container. */
struct list containers_all(const struct engine *engine);
/* The main process's arguments. */
struct list container_command(const struct container *container);
/* Whether it was made with --rm. */
bool container_is_temporary(const struct container *container);
/* Ends its run, waits for that, and forgets it. */
int container_end(const struct engine *engine, const struct container *container,
		  struct error *err);
/* The same as the user sees it. For --shell-on-failure, the last one's files are kept. */
int container_remove(const struct engine *engine, const struct container *container,
		     struct error *err);
/* After the engine's command has failed: opens a shell in the container that was made last. */
void last_container_enter(const struct engine *engine, int status);
/* Also that which was kept for it. */
int containers_end(const struct engine *engine, struct error *err);

/* Talking to a container's agent. These fail if the container's run has ended. */
int agent_connect(const struct container *container, struct error *err);
int agent_await(const struct container *container, int connection, struct agent_reply *reply,
		int *fd, struct error *err);
/* One request without descriptors, and its reply. `fd` may be NULL. */
int agent_ask(const struct container *container, enum agent_verb verb, int signal,
	      struct agent_reply *reply, int *fd, struct error *err);

struct program_start {
	enum agent_verb verb;
	const char *folder;
	struct list env, argv;
	bool reads, has_terminal, is_detached;
	const struct user *user; /* NULL for the container's own */
	int64_t seconds;	 /* for a main process; 0 for no limit */
};

/* The container's root, open. */
int container_root(const struct container *container, struct error *err);

/* Returns the program's exit status; if it is detached, 0 at once. */
int container_run(const struct container *container, const struct program_start *start,
		  struct error *err);

/* Where a detached main process writes that stream. */
const char *container_log(const struct container *container, int stream);

int docker_create(struct call *call, struct error *err);
int docker_run(struct call *call, struct error *err);
int docker_exec(struct call *call, struct error *err);
int docker_remove(struct call *call, struct error *err);
int docker_inspect(struct call *call, struct error *err);
int docker_list(struct call *call, struct error *err);
int docker_start(struct call *call, const struct container *container, struct error *err);
int docker_wait(struct call *call, const struct container *container, struct error *err);
int docker_stop(struct call *call, const struct container *container, struct error *err);
int docker_kill(struct call *call, const struct container *container, struct error *err);
int docker_logs(struct call *call, const struct container *container, struct error *err);
int docker_copy(struct call *call, struct error *err);

/* Pulls and pairs all that a container of this request needs, where the caller sees the progress.
 */
int engine_prepare(const struct engine *engine, const struct request *request, struct error *err);
