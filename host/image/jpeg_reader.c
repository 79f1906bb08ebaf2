#include "image/jpeg_reader.h"

#include "base/room.h"
#include "image/vetting.h"

#include <setjmp.h>

#include <jpeglib.h>

#include <jerror.h>

enum { MAX_SCANS = 500 }; // each may pass over the whole image, in a few bytes

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf way_out;
    Error *error;
} Decoder;

static _Noreturn void give_up(j_common_ptr jpeg)
{
    Decoder *decoder = (Decoder *)jpeg;
    char cause[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, cause);
    if (jpeg->err->msg_code == JERR_OUT_OF_MEMORY)
        refuse_block((double)decoder->jpeg.image_width * decoder->jpeg.image_height, decoder->error);
    else if (jpeg->err->msg_code == JWRN_JPEG_EOF)
        set_error(decoder->error, STATUS_BAD_INPUT, "it is cut off");
    else
        set_error(decoder->error, STATUS_BAD_INPUT, "this JPEG is damaged, or of a kind that cannot be read (%s)",
                  cause);
    longjmp(decoder->way_out, 1);
}

// After any other warning some of the picture would be made up.
static void note_message(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR && code != JWRN_ADOBE_XFORM &&
        code != JWRN_NOT_SEQUENTIAL)
        give_up(jpeg);
}

static void count_scans(j_common_ptr jpeg)
{
    Decoder *decoder = (Decoder *)jpeg;
    if (decoder->jpeg.input_scan_number <= MAX_SCANS)
        return;
    set_error(decoder->error, STATUS_BAD_INPUT, "it has more than %d scans, which is the limit", MAX_SCANS);
    longjmp(decoder->way_out, 1);
}

// Adobe's programs store what each ink leaves.
static void mix_inks(Image *image, bool is_inverted)
{
    uint8_t *texels = image->texels, flip = is_inverted ? 0 : UINT8_MAX;
    for (size_t i = 0; i < (size_t)image->width * image->height; ++i)
        for (size_t k = 0; k < 3; ++k)
            texels[3 * i + k] = (uint8_t)(((texels[4 * i + k] ^ flip) * (texels[4 * i + 3] ^ flip) + 127) / UINT8_MAX);
    image->channels = 3;
}

static bool decode(Decoder *decoder, Bytes file, Image *image)
{
    struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
    if (setjmp(decoder->way_out))
        return false;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &decoder->progress;
    jpeg_mem_src(jpeg, (const unsigned char *)file.bytes, file.size);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->out_color_space == JCS_UNKNOWN)
        return FAIL(decoder->error, STATUS_BAD_INPUT, "it is neither grey, RGB nor CMYK");
    image->width = jpeg->image_width;
    image->height = jpeg->image_height;
    image->channels = (uint32_t)jpeg->num_components;
    if (!vet_image(file, (double)image->width * image->height, decoder->error) ||
        !allocate_texels(image, decoder->error))
        return false;
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < image->height)
        jpeg_read_scanlines(
            jpeg, &(JSAMPROW){(JSAMPROW)image->texels + (size_t)jpeg->output_scanline * image->width * image->channels},
            1);
    if (image->channels == 4)
        mix_inks(image, jpeg->saw_Adobe_marker);
    return true;
}

bool decode_jpeg(Bytes file, Image *image, Error *error)
{
    Decoder decoder = {.progress.progress_monitor = count_scans, .error = error};
    decoder.jpeg.err = jpeg_std_error(&decoder.errors);
    decoder.errors.error_exit = give_up;
    decoder.errors.emit_message = note_message;
    bool done = decode(&decoder, file, image);
    jpeg_destroy_decompress(&decoder.jpeg);
    return done;
}
