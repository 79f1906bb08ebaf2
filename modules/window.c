// The preview's window. It is a module, so that the program starts where there is no X or OpenGL.
#include "preview/window_system.h"

#include <GLFW/glfw3.h>
#include <math.h>
#include <stdio.h>

enum { FIRST_WIDTH = 640, FIRST_HEIGHT = 360 };

static GLFWwindow *window;
static EventHandler *handler;
static void *handler_user;

static int modifiers_of(int held)
{
    return (held & GLFW_MOD_SHIFT ? WITH_SHIFT : 0) | (held & GLFW_MOD_CONTROL ? WITH_CONTROL : 0) |
           (held & GLFW_MOD_ALT || glfwGetKey(window, GLFW_KEY_SPACE) == GLFW_PRESS ? WITH_ALT : 0);
}

static void on_character(GLFWwindow *source, unsigned character)
{
    (void)source;
    handler(handler_user, (WindowEvent){.kind = EVENT_CHARACTER, .code = (int)character});
}

static void on_key(GLFWwindow *source, int key, int scan_code, int action, int held)
{
    (void)source, (void)scan_code;
    int code = key >= GLFW_KEY_A && key <= GLFW_KEY_Z ? key
               : key == GLFW_KEY_ESCAPE               ? KEY_ESCAPE
               : key == GLFW_KEY_TAB                  ? KEY_TAB
               : key == GLFW_KEY_HOME                 ? KEY_HOME
                                                      : KEY_OTHER;
    if (action != GLFW_REPEAT)
        handler(handler_user, (WindowEvent){EVENT_KEY, code, action == GLFW_PRESS, modifiers_of(held), 0, 0});
}

// Where the screen is scaled, a window's units are not its pixels.
static void on_motion(GLFWwindow *source, double x, double y)
{
    int units[2], pixels[2];
    glfwGetWindowSize(source, units, units + 1);
    glfwGetFramebufferSize(source, pixels, pixels + 1);
    if (units[0] > 0 && units[1] > 0)
        handler(handler_user,
                (WindowEvent){.kind = EVENT_MOTION, .x = x * pixels[0] / units[0], .y = y * pixels[1] / units[1]});
}

static void on_button(GLFWwindow *source, int button, int action, int held)
{
    _Static_assert(GLFW_MOUSE_BUTTON_RIGHT == BUTTON_RIGHT && GLFW_MOUSE_BUTTON_MIDDLE == BUTTON_MIDDLE,
                   "the same values");
    (void)source;
    if (button <= BUTTON_MIDDLE)
        handler(handler_user, (WindowEvent){EVENT_BUTTON, button, action == GLFW_PRESS, modifiers_of(held), 0, 0});
}

static void on_entry(GLFWwindow *source, int has_entered)
{
    double x = 0, y = 0;
    glfwGetCursorPos(source, &x, &y);
    if (has_entered)
        on_motion(source, x, y);
    else
        handler(handler_user, (WindowEvent){.kind = EVENT_LEAVE});
}

static void on_wheel(GLFWwindow *source, double x, double y)
{
    (void)source, (void)x;
    handler(handler_user, (WindowEvent){.kind = EVENT_WHEEL, .y = y});
}

static void on_size(GLFWwindow *source, int width, int height)
{
    (void)source;
    if (width > 0 && height > 0)
        handler(handler_user, (WindowEvent){.kind = EVENT_SIZE, .x = width, .y = height});
}

static void on_damage(GLFWwindow *source)
{
    (void)source;
    handler(handler_user, (WindowEvent){.kind = EVENT_DAMAGE});
}

static void on_close(GLFWwindow *source)
{
    (void)source;
    handler(handler_user, (WindowEvent){.kind = EVENT_CLOSE});
}

static void close_window(void)
{
#ifdef TESSERA_SANITIZE
    glfwDestroyWindow(window); // a driver that is unloaded leaves leaks which no suppression can name
#else
    glfwTerminate();
#endif
    window = NULL;
}

static bool open_window(const char *title, EventHandler *events, void *user, char *problem, size_t problem_size)
{
    if (window) {
        snprintf(problem, problem_size, "a window is open already");
        return false;
    }
    if (glfwInit()) {
        glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
        glfwWindowHint(GLFW_DEPTH_BITS, 0);
        glfwWindowHint(GLFW_STENCIL_BITS, 0);
        window = glfwCreateWindow(FIRST_WIDTH, FIRST_HEIGHT, title, NULL, NULL);
    }
    if (!window) {
        const char *cause = NULL;
        glfwGetError(&cause);
        snprintf(problem, problem_size, "%s", cause ? cause : "GLFW gives no reason");
        close_window();
        return false;
    }
    handler = events;
    handler_user = user;
    glfwSetCharCallback(window, on_character);
    glfwSetKeyCallback(window, on_key);
    glfwSetCursorPosCallback(window, on_motion);
    glfwSetCursorEnterCallback(window, on_entry);
    glfwSetMouseButtonCallback(window, on_button);
    glfwSetScrollCallback(window, on_wheel);
    glfwSetFramebufferSizeCallback(window, on_size);
    glfwSetWindowRefreshCallback(window, on_damage);
    glfwSetWindowCloseCallback(window, on_close);
    glfwMakeContextCurrent(window);
    glfwSwapInterval(0); // it draws only when something has changed, and must not wait then
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    return true;
}

static void show_window(uint32_t width, uint32_t height)
{
    int room[2] = {0}, units = 0, pixels = 0;
    GLFWmonitor *monitor = glfwGetPrimaryMonitor();
    if (monitor)
        glfwGetMonitorWorkarea(monitor, NULL, NULL, room, room + 1);
    glfwGetWindowSize(window, &units, NULL);
    glfwGetFramebufferSize(window, &pixels, NULL);
    double density = units > 0 && pixels > 0 ? (double)pixels / units : 1, scale = 1 / density;
    if (room[0] > 0 && room[1] > 0)
        scale = fmin(scale, fmin((double)room[0] / width, (double)room[1] / height));
    int size[2] = {(int)fmax(round(width * scale), 1), (int)fmax(round(height * scale), 1)};
    glfwSetWindowSize(window, size[0], size[1]);
    glfwShowWindow(window);
    on_size(window, (int)(size[0] * density), (int)(size[1] * density));
}

static void set_title(const char *title) { glfwSetWindowTitle(window, title); }

static float text_scale(void)
{
    float scale = 1;
    glfwGetWindowContentScale(window, NULL, &scale);
    return scale;
}

static void handle_events(double longest_wait)
{
    if (longest_wait > 0)
        glfwWaitEventsTimeout(longest_wait);
    else
        glfwPollEvents();
}

static void set_picture(const uint32_t *rgba, uint32_t width, uint32_t height)
{
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, (GLsizei)width, (GLsizei)height, 0, GL_RGBA, GL_UNSIGNED_BYTE, rgba);
}

static void add_quad(Rectangle place)
{
    for (int corner = 0; corner < 4; ++corner) {
        bool is_right = corner == 1 || corner == 2, is_low = corner >= 2;
        glTexCoord2i(is_right, is_low);
        glVertex2f(is_right ? place.right : place.left, is_low ? place.bottom : place.top);
    }
}

static void draw(Rectangle picture, const Blot *blots, size_t count)
{
    int width = 0, height = 0;
    glfwGetFramebufferSize(window, &width, &height);
    if (width <= 0 || height <= 0)
        return;
    glViewport(0, 0, width, height);
    glLoadIdentity();
    glOrtho(0, width, height, 0, -1, 1);
    glClearColor(0.1F, 0.1F, 0.1F, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glEnable(GL_TEXTURE_2D);
    glColor3f(1, 1, 1);
    glBegin(GL_QUADS);
    add_quad(picture);
    glEnd();
    glDisable(GL_TEXTURE_2D);
    glEnable(GL_BLEND);
    glBegin(GL_QUADS);
    for (const Blot *blot = blots; blot < blots + count; ++blot) {
        glColor4ubv(blot->colour);
        add_quad(blot->place);
    }
    glEnd();
    glDisable(GL_BLEND);
    glfwSwapBuffers(window);
}

const WindowSystem *tessera_window_system(void)
{
    static const WindowSystem system = {open_window,   close_window,       show_window, set_title, text_scale,
                                        handle_events, glfwPostEmptyEvent, set_picture, draw};
    return &system;
}
