// The preview's rendering thread: loads the scene whenever a file is saved, and renders what is wished for.
#ifndef TESSERA_PREVIEW_WORKER_H
#define TESSERA_PREVIEW_WORKER_H

#include "preview/mailbox.h"

// It returns when the mailbox is closing, or has a failure.
void run_worker(const char *path, const TesseraOptions *options, Mailbox *mailbox);

#endif
