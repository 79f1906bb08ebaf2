// Removes a picture's noise with Open Image Denoise, on the CPU.
#ifndef TESSERA_IMAGE_DENOISE_H
#define TESSERA_IMAGE_DENOISE_H

#include "image/picture.h"

// The layer that keeps the colour as it was rendered.
#define NOISY_LAYER "noisy"

typedef struct {
    bool drops_albedo, drops_normal; // from the picture, once they have served
    int threads;
    // Called on the caller's thread, and may be NULL. Returns whether to go on.
    bool (*on_progress)(const void *user, double share_done);
    const void *user;
} Denoising;

// Finds out whether the library is there, and runs on this machine.
bool check_denoiser(Error *error);

// The picture needs the layers albedo and normal as guides. It is unchanged on failure.
bool denoise_picture(Picture *picture, Denoising how, Error *error);

#endif
