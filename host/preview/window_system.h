// What the module that links GLFW and OpenGL offers. Positions are in the framebuffer's pixels, from the top left.
#ifndef TESSERA_PREVIEW_WINDOW_SYSTEM_H
#define TESSERA_PREVIEW_WINDOW_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WINDOW_SYSTEM_FUNCTION "tessera_window_system"

typedef enum {
    EVENT_CHARACTER,
    EVENT_KEY,
    EVENT_BUTTON,
    EVENT_MOTION,
    EVENT_LEAVE,
    EVENT_WHEEL,
    EVENT_SIZE,
    EVENT_DAMAGE,
    EVENT_CLOSE
} EventKind;

// Letters are their capitals, by their place on an American keyboard.
enum { KEY_OTHER = 256, KEY_ESCAPE, KEY_TAB, KEY_HOME };
enum { BUTTON_LEFT, BUTTON_RIGHT, BUTTON_MIDDLE };
enum { WITH_SHIFT = 1, WITH_CONTROL = 2, WITH_ALT = 4 }; // the space bar counts as Alt

typedef struct {
    EventKind kind;
    int code;
    bool is_down;
    int modifiers;
    double x, y; // a position, a size, or in y the wheel's turn
} WindowEvent;

typedef struct {
    float left, top, right, bottom;
} Rectangle;

typedef struct {
    Rectangle place;
    uint8_t colour[4]; // with straight alpha
} Blot;

typedef void EventHandler(void *user, WindowEvent event);

// There is one window at a time. Only `wake` may be called from another thread than the one that opened it.
typedef struct {
    bool (*open)(const char *title, EventHandler *handler, void *user, char *problem, size_t problem_size);
    void (*close)(void);
    // Shows it at this size, or a smaller one of the same shape that fits the screen. An EVENT_SIZE follows.
    void (*show)(uint32_t width, uint32_t height);
    void (*set_title)(const char *title);
    float (*text_scale)(void);
    void (*handle_events)(double longest_wait);
    void (*wake)(void);
    void (*set_picture)(const uint32_t *rgba, uint32_t width, uint32_t height);
    void (*draw)(Rectangle picture, const Blot *blots, size_t count);
} WindowSystem;

typedef const WindowSystem *WindowSystemFunction(void);

#endif
