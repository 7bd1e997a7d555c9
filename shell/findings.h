/* The result of mpprun --check, and its text. */
#pragma once

#include "ipc/check/check.h"

#include <jansson.h>

/* Of a program that has findings and exits with 0. */
enum { STATUS_FINDINGS = 123 };

json_t *findings_result(const struct checker *checker);

/* On standard error, since a command that fails shows no result. */
void findings_show(const json_t *findings);
