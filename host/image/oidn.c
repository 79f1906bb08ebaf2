#include "image/oidn.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/module.h"

static const char *const FILE_NAMES[] = {"libOpenImageDenoise.so.2", "libOpenImageDenoise.so.1",
                                         "libOpenImageDenoise.so"};

// The TBB that comes with conda-forge's build needs a newer C++ runtime than Debian 12 has, and the process already
// has the system's. The system's TBB serves as well if it is loaded first.
static bool load_tbb(const char *library, Error *error)
{
    static const char name[] = "libtbb.so.12";
    Error cause = {0};
    char *own = path_beside(library, name, error);
    bool done =
        own && (!file_exists(own) || load_module(own, &cause) || load_module(name, &cause) ||
                FAIL(error, cause.status, "%s; install the system's TBB (libtbb12) to stand in for it", cause.message));
    free(own);
    return done;
}

static void *load_file(const char *path, Error *error)
{
    return file_name(path) == path || load_tbb(path, error) ? load_module(path, error) : NULL;
}

// Sets no error if the folder has no such file.
static void *load_from_folder(const char *prefix, const char *folder, Error *error)
{
    void *module = NULL;
    for (size_t k = 0; !module && k < COUNT_OF(FILE_NAMES); ++k) {
        char *path = format_text(error, "%s/%s%s", prefix, folder, FILE_NAMES[k]);
        module = path && file_exists(path) ? load_file(path, error) : NULL;
        free(path);
    }
    return module;
}

static void *find_module(Error *error)
{
    const char *named = environment_variable("TESSERA_OIDN"), *conda = environment_variable("CONDA_PREFIX");
    void *module = NULL;
    if (named) {
        module = load_from_folder(named, "lib/", error);
        module = module ? module : load_from_folder(named, "", error);
        return module ? module : load_file(named, error);
    }
    for (size_t k = 0; !module && k < COUNT_OF(FILE_NAMES); ++k)
        module = load_module(FILE_NAMES[k], &(Error){0});
    module = module || !conda ? module : load_from_folder(conda, "lib/", error);
    return module ? module : load_module(FILE_NAMES[0], error); // for the system's reason
}

static bool find_functions(void *module, Oidn *oidn, Error *error)
{
    const struct {
        void *pointer;
        const char *name, *old_name;
    } functions[] = {
        {&oidn->new_device, "oidnNewDevice", NULL},
        {&oidn->set_device_bool, "oidnSetDeviceBool", "oidnSetDevice1b"},
        {&oidn->set_device_int, "oidnSetDeviceInt", "oidnSetDevice1i"},
        {&oidn->commit_device, "oidnCommitDevice", NULL},
        {&oidn->take_error, "oidnGetDeviceError", NULL},
        {&oidn->release_device, "oidnReleaseDevice", NULL},
        {&oidn->new_filter, "oidnNewFilter", NULL},
        {&oidn->set_image, "oidnSetSharedFilterImage", NULL},
        {&oidn->set_filter_bool, "oidnSetFilterBool", "oidnSetFilter1b"},
        {&oidn->set_monitor, "oidnSetFilterProgressMonitorFunction", NULL},
        {&oidn->commit_filter, "oidnCommitFilter", NULL},
        {&oidn->execute_filter, "oidnExecuteFilter", NULL},
        {&oidn->release_filter, "oidnReleaseFilter", NULL},
    };
    for (size_t k = 0; k < COUNT_OF(functions); ++k)
        if (!find_function(module, functions[k].name, functions[k].pointer) &&
            !(functions[k].old_name && find_function(module, functions[k].old_name, functions[k].pointer)))
            return FAIL(error, STATUS_BAD_INPUT, "the library has no function %s", functions[k].name);
    return true;
}

bool load_oidn(Oidn *oidn, Error *error)
{
    Error cause = {0};
    void *module = find_module(&cause);
    Error lack = {0};
    if (module && find_functions(module, oidn, &lack))
        return true;
    return FAIL(error, STATUS_BAD_OPTION,
                "denoising needs Open Image Denoise 1.4 or 2, which was not loaded: %s\n"
                "Get it from https://www.openimagedenoise.org, or from conda-forge:\n"
                "    micromamba create -p ~/oidn -c conda-forge openimagedenoise\n"
                "Then name its folder or its library file:\n"
                "    export TESSERA_OIDN=~/oidn",
                module ? lack.message : cause.message);
}
