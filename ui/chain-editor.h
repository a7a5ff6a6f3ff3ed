/* A notebook that edits a chain of filters. */
#pragma once

#include "engine/chain.h"

#include <gtk/gtk.h>

GtkWidget *bp_chain_editor_new(const BpChain *chain);
BpChain bp_chain_editor_get_chain(GtkWidget *steps);
