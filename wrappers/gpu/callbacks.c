/* From a native library to the program. A library's own thread cannot run guest code, so it hands
 * the call to a worker, which is a thread of the program's, and waits. */
#include <semaphore.h>

#include "wrappers/gpu/bridge.h"

struct callback {
	uint64_t function;
	struct glue_span signature;
	void *code;
	struct callback *next;
};

struct queued_call {
	const struct callback *callback;
	void **values, *result;
	sem_t done;
	struct queued_call *next;
};

static struct callback *callbacks;
static struct queued_call *queue;
static sem_t queue_length;
static size_t idle_workers;

/* libffi wants a whole word for a small integer. */
static void give_result(const struct glue_type *type, void *value, void *result)
{
	unsigned spare = 64 - 8 * type->size;
	uint64_t *word = value;

	if (type->kind == TYPE_INTEGER && type->is_signed)
		*word = (uint64_t)((int64_t)(*word << spare) >> spare);
	if (type->kind != TYPE_VOID)
		memcpy(result, value, type->kind == TYPE_STRUCT ? type->size : sizeof(*word));
}

static void call_guest(const struct callback *callback, void **values, void *result)
{
	size_t room = values_room(callback->signature);
	struct registers registers = {.function = callback->function, .stack = alloca(room)};
	struct arm_walk walk = {&registers, .is_writing = true};
	struct arguments arguments;

	values_lay_out(&arguments, callback->signature, memset(alloca(room), 0, room));
	for (size_t i = 0; i < arguments.count; i++) {
		const struct glue_type *type = &arguments.types[i + 1];

		memcpy(arguments.values[i], values[i],
		       type->kind == TYPE_HOLDER ? sizeof(void *) : type->size);
	}
	values_before_call(&arguments, SIDE_GUEST);
	for (size_t i = 0; i < arguments.count; i++)
		arm_argument(&walk, &arguments.types[i + 1], arguments.values[i]);
	registers.stack_size = (walk.stack + 15) / 16 * 16;
	registers.x[8] = (uint64_t)arguments.result;
	process_flush_output();
	stack_call_guest(&registers);
	walk.is_writing = false;
	arm_result(&walk, arguments.types, arguments.result);
	values_after_call(&arguments, SIDE_GUEST);
	give_result(arguments.types, arguments.result, result);
}

static void wait_for(sem_t *semaphore)
{
	while (sem_wait(semaphore) < 0)
		continue;
}

static void on_call(ffi_cif *interface, void *result, void **values, void *callback)
{
	struct queued_call call = {callback, values, .result = result};

	(void)interface;
	if (stack_can_call_guest()) {
		call_guest(callback, values, result);
		return;
	}
	sem_init(&call.done, 0, 0);
	bridge_lock();

	struct queued_call **last = &queue;

	while (*last)
		last = &(*last)->next;
	*last = &call;
	bridge_unlock();
	sem_post(&queue_length);
	wait_for(&call.done);
}

/* One is always free, since a callback may wait for another. */
static void keep_idle_worker(void)
{
	bridge_lock();

	bool is_needed = idle_workers == 0;

	idle_workers += is_needed;
	bridge_unlock();

	int error = is_needed ? (int)stack_call_service(bridge.services->start_worker, 0, 0) : 0;

	if (error)
		bridge_stop("--gpu: cannot start a thread for callbacks: %s\n"
			    "allow more processes, and link the program with -pthread",
			    strerror(error));
}

void callbacks_work(void)
{
	for (;;) {
		wait_for(&queue_length);
		bridge_lock();

		struct queued_call *call = queue;

		queue = call->next;
		idle_workers--;
		bridge_unlock();
		keep_idle_worker();
		call_guest(call->callback, call->values, call->result);
		bridge_lock();
		idle_workers++;
		bridge_unlock();
		sem_post(&call->done);
	}
}

void callbacks_forget_workers(void)
{
	idle_workers = 0;
	queue = NULL;
	sem_init(&queue_length, 0, 0);
}

static struct callback *add_callback(uint64_t function, struct glue_span signature)
{
	struct callback *callback = bridge_allocate(sizeof(*callback));

	*callback = (struct callback){function, signature, .next = callbacks};

	ffi_closure *closure = ffi_closure_alloc(sizeof(*closure), &callback->code);

	if (!closure || ffi_prep_closure_loc(closure, interface_make(signature), on_call, callback,
					     callback->code) != FFI_OK)
		bridge_stop("--gpu: libffi cannot make code for a callback");
	return callbacks = callback;
}

void *callback_for(uint64_t function, struct glue_span signature)
{
	keep_idle_worker();
	bridge_lock();

	/* libffi maps memory, which must not turn into a callback while the lock is held. */
	struct callback *callback = callbacks;

	is_in_native_code = false;
	while (callback &&
	       (callback->function != function || callback->signature.first != signature.first))
		callback = callback->next;
	if (!callback)
		callback = add_callback(function, signature);
	is_in_native_code = true;
	bridge_unlock();
	return callback->code;
}

uint64_t callback_target(const void *address)
{
	bridge_lock();

	const struct callback *callback = callbacks;

	while (callback && callback->code != address)
		callback = callback->next;
	bridge_unlock();
	return callback ? callback->function : 0;
}
