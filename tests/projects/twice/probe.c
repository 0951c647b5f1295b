#include <stdio.h>
#include <sys/utsname.h>

int main(void)
{
	struct utsname name;

	return uname(&name) < 0 || fputs(name.machine, stdout) < 0;
}
