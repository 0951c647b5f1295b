/* landlock-1 COMMAND...: the command hears that Landlock has version 1, which no Debian release
 * has. It then leaves out the rights of later versions, and a later kernel treats such rules just
 * as version 1 did. */
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { CREATE_RULESET = 444, ASK_VERSION = 1 };

static void answer(int listener)
{
	struct seccomp_notif *request;
	struct seccomp_notif_resp *response;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (seccomp_notify_alloc(&request, &response) < 0)
		_exit(99);
	for (;;) {
		memset(request, 0, sizeof(*request));
		if (seccomp_notify_receive(listener, request) < 0)
			continue;
		*response = (struct seccomp_notif_resp){.id = request->id, .val = 1};
		seccomp_notify_respond(listener, response);
	}
}

int main(int argc, char **argv)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	if (argc < 2 ||
	    seccomp_rule_add(filter, SCMP_ACT_NOTIFY, CREATE_RULESET, 1,
			     SCMP_A2(SCMP_CMP_EQ, ASK_VERSION)) < 0 ||
	    seccomp_load(filter) < 0) {
		fputs("landlock-1: no command, or no filter\n", stderr);
		return 99;
	}
	if (fork() == 0)
		answer(seccomp_notify_fd(filter));
	execvp(argv[1], argv + 1);
	perror(argv[1]);
	return 99;
}
