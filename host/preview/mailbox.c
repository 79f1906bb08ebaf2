#include "preview/mailbox.h"

bool open_mailbox(Mailbox *mailbox, Error *error)
{
    bool has_lock = mtx_init(&mailbox->lock, mtx_plain) == thrd_success;
    if (has_lock && cnd_init(&mailbox->has_orders) == thrd_success)
        return true;
    if (has_lock)
        mtx_destroy(&mailbox->lock);
    return FAIL(error, STATUS_NO_MEMORY, "out of memory while opening the window");
}

void close_mailbox(Mailbox *mailbox)
{
    tessera_free_picture(mailbox->proof.picture);
    cnd_destroy(&mailbox->has_orders);
    mtx_destroy(&mailbox->lock);
}

void send_orders(Mailbox *mailbox)
{
    cnd_broadcast(&mailbox->has_orders);
    mtx_unlock(&mailbox->lock);
}

void send_news(Mailbox *mailbox)
{
    mailbox->has_news = true;
    if (mailbox->wake)
        mailbox->wake();
    mtx_unlock(&mailbox->lock);
}

void post_proof(Mailbox *mailbox, Proof proof)
{
    mtx_lock(&mailbox->lock);
    Proof missed = mailbox->proof;
    if (missed.picture && missed.changed_since > 0) {
        proof.changed_since = missed.changed_since;
        proof.keeps_geometry = missed.keeps_geometry;
    }
    mailbox->proof = proof;
    send_news(mailbox);
    tessera_free_picture(missed.picture);
}
