// All that the window's thread and the rendering thread share. Neither holds the lock for more than a copy.
#ifndef TESSERA_PREVIEW_MAILBOX_H
#define TESSERA_PREVIEW_MAILBOX_H

#include "api/internal.h"

#include <threads.h>

enum { MAX_LAYERS = 96, LAYER_NAME_SIZE = CHANNEL_NAME_SIZE };
enum { CLAMP_DIRECT, CLAMP_INDIRECT };

// Channels that are shown together.
typedef struct {
    char name[LAYER_NAME_SIZE], pass[LAYER_NAME_SIZE]; // the second as in the options; both are empty for the colour
} Layer;

// What the person wants to see. Each change counts in `serial`.
typedef struct {
    uint64_t serial;
    double moved_at;        // by the clock
    uint32_t width, height; // 0 until the window knows
    bool is_steered;        // else the camera is the scene's
    SceneCamera camera;
    double region[4]; // as the settings' crop; all 0 takes that
    TesseraEngine engine;
    double sample_factor;
    double clamps[2]; // as in the options
    char pass[LAYER_NAME_SIZE];
    bool shows_grids, denoises;
} Wishes;

// Of the scene as it was last loaded. Each loading counts in `serial`.
typedef struct {
    uint64_t serial;
    SceneCamera camera;
    Bounds bounds;
    uint32_t width, height;
    Layer layers[MAX_LAYERS];
    size_t layer_count;
} SceneFacts;

typedef struct {
    TesseraPicture *picture;
    uint32_t width, height; // that it stands for, which are larger than a draft's own
    uint64_t serial;        // of the wishes that it answers
    double clamp_direct;
    double changed_since; // if not 0, it is the first picture since a file changed after this time
    bool is_draft, is_finished, keeps_geometry;
} Proof;

typedef enum { PICK_NONE, PICK_WANTED, PICK_FOUND, PICK_MISSED } PickState;

typedef struct {
    PickState state;
    double x, y; // as shares of the picture
    enum { FOR_PIVOT, FOR_FOCUS, FOR_FRAMING } purpose;
    uint64_t serial;
    Vec3 point;
    Bounds thing; // the shape or instance there, if it is for framing
} Pick;

typedef struct {
    mtx_t lock;
    cnd_t has_orders;
    void (*wake)(void); // the window, while it is open
    bool is_closing;
    Wishes wishes;
    Pick pick;

    SceneFacts facts;
    Proof proof;       // the latest, until the window takes it
    const char *doing; // if that is not rendering
    char problem[MESSAGE_SIZE];
    bool has_news;
    Error failure; // that ends the preview
} Mailbox;

bool open_mailbox(Mailbox *mailbox, Error *error);
void close_mailbox(Mailbox *mailbox);

// Each ends a change that was made under the lock, and tells the other side.
void send_orders(Mailbox *mailbox);
void send_news(Mailbox *mailbox);

// It takes the place of one that the window has not taken.
void post_proof(Mailbox *mailbox, Proof proof);

#endif
