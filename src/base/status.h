/* The exit statuses that are crossbox's own. */
#pragma once

enum {
	STATUS_CHECK_FAILED = 1, /* verify, matrix or audit found something */
	STATUS_TIMEOUT = 124,
	STATUS_FAILED = 125,
	STATUS_CANNOT_RUN = 126,
	STATUS_NOT_FOUND = 127,
	STATUS_SIGNAL = 128, /* plus the signal's number */
};
