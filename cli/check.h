/* `bipole check`: prints the detected components, why any is unavailable, and how to fix that. */
#pragma once

void bp_check_print(void);
