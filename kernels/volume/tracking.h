// Follows a ray through media that have no shader, without bias. Where all are even it is solved in closed form.
// Elsewhere it is spectral tracking, after Kutz, Habel, Li and Novak, which is ratio tracking if nothing may scatter.
#ifndef KERNELS_VOLUME_TRACKING_H
#define KERNELS_VOLUME_TRACKING_H

#include "base/random.h"
#include "volume/crossing.h"

#ifdef FEATURE_VOLUMES

enum {
    TRACKING_STEPS = 2048, // of one call, which keeps a launch short
};

// A ray that is dimmer than this share of what it was goes on by chance.
#define DIM_SHARE 0.4F

typedef struct {
    float3 throughput, light; // the second is what the media gave off, times the first
    float distance;           // that it has come
    const Passage *scatterer; // 0 unless it has collided
    uint random;
    float first_random; // stratified, for the first flight
    bool scatters, takes_light;
} Flight;

// The sum of some media at a point. `chosen` is one of them, by its share of the scattering.
typedef struct {
    float3 absorption, scattering, light;
    const Passage *chosen;
    float3 chosen_scattering;
} Mixture;

INLINE void add_to_mixture(Heap heap, Mixture *sum, const Passage *passage, float3 place, Flight *flight)
{
    Coefficients own = coefficients_at(heap, passage->medium, place);
    own.absorption *= passage->speed;
    own.scattering *= passage->speed;
    bool is_first = !(average(sum->scattering) > 0);
    sum->absorption += own.absorption;
    sum->scattering += own.scattering;
    if (flight->takes_light)
        sum->light += own.absorption * emission_at(heap, passage->medium, place);
    if (is_first ||
        (flight->scatters && next_random(&flight->random) * average(sum->scattering) < average(own.scattering))) {
        sum->chosen = passage;
        sum->chosen_scattering = own.scattering;
    }
}

INLINE float3 scattering_of_chosen(const Mixture *sum)
{
    return sum->chosen_scattering * (average(sum->scattering) / average(sum->chosen_scattering));
}

INLINE float draw_depth(Flight *flight)
{
    float u = flight->first_random >= 0 ? flight->first_random : next_random(&flight->random);
    flight->first_random = -1;
    return -M_LN2_F * binary_log(1 - u);
}

// A colour that the throughput picks draws the distance, by its scattering alone.
INLINE void fly_evenly(const Mixture *even, float until, Flight *flight)
{
    float3 extinction = even->absorption + even->scattering, rates = flight->scatters ? even->scattering : 0;
    float3 colour = flight->throughput;
    float length = until - flight->distance, pick = next_random(&flight->random) * (colour.x + colour.y + colour.z);
    float rate = pick < colour.x ? rates.x : pick < colour.x + colour.y ? rates.y : rates.z;
    flight->light += colour * even->light * visible_length(extinction, length);
    float free_path = rate > 0 ? draw_depth(flight) / rate : INFINITY;
    bool collides = free_path < length;
    length = min1(free_path, length);
    float density = average(colour * transmittance(rates * length) * (collides ? rates : 1)) / average(colour);
    flight->throughput *= keep_if(
        transmittance(extinction * length) * (collides ? scattering_of_chosen(even) : 1) / density, density > 0);
    flight->distance = collides ? flight->distance + length : until;
    flight->scatterer = collides ? even->chosen : 0;
}

// At a point that the majorant has drawn.
INLINE void collide(const Mixture *sum, float majorant, Flight *flight)
{
    float3 colour = flight->throughput * (1 / majorant);
    float3 nothing = colour * max3(majorant - sum->absorption - sum->scattering, (float3)(0.0F));
    float scatters = flight->scatters ? average(colour * sum->scattering) : 0, passes = average(nothing);
    flight->light += colour * sum->light;
    if (scatters > 0 && next_random(&flight->random) * (scatters + passes) < scatters) {
        flight->throughput = colour * scattering_of_chosen(sum) * ((scatters + passes) / scatters);
        flight->scatterer = sum->chosen;
    } else {
        flight->throughput = scatters > 0 ? nothing * ((scatters + passes) / passes) : nothing;
    }
}

// Stops at `end`, at a collision, with no throughput left, or after TRACKING_STEPS.
INLINE void track(Heap heap, const Crossing *crossing, float end, Flight *flight)
{
    const Passage *last = crossing->passages + crossing->count;
    Mixture even = {0};
    for (const Passage *passage = crossing->passages; passage < last; ++passage)
        if (!passage->medium->majorants)
            add_to_mixture(heap, &even, passage, 0, flight);
    float even_majorant = largest(even.absorption + even.scattering),
          dim = DIM_SHARE * largest(abs3(flight->throughput));
    float depth = -1, majorant = 0, until = flight->distance;
    for (uint step = 0; step < TRACKING_STEPS && flight->distance < end && !flight->scatterer; ++step) {
        if (flight->distance >= until) {
            until = end;
            majorant = 0;
            for (const Passage *passage = crossing->passages; passage < last; ++passage)
                majorant += passage->medium->majorants ? majorant_at(heap, passage, flight->distance, &until) : 0;
            if (majorant == 0) {
                if (even_majorant > 0)
                    fly_evenly(&even, until, flight);
                else
                    flight->distance = until;
                continue;
            }
            majorant += even_majorant;
        }
        depth = depth < 0 ? draw_depth(flight) : depth;
        if (depth >= majorant * (until - flight->distance)) {
            depth -= majorant * (until - flight->distance);
            flight->distance = until;
            continue;
        }
        flight->distance = max1(flight->distance + depth / majorant, flight->distance * (1 + 0x1p-23F));
        depth = -1;
        Mixture sum = even;
        for (const Passage *passage = crossing->passages; passage < last; ++passage)
            if (passage->medium->majorants)
                add_to_mixture(heap, &sum, passage, place_along(heap, passage, flight->distance, crossing->time),
                               flight);
        collide(&sum, majorant, flight);
        float left = largest(abs3(flight->throughput));
        if (left >= dim)
            continue;
        if (!(next_random(&flight->random) * dim < left)) {
            flight->throughput = 0;
            return;
        }
        flight->throughput *= dim / left;
    }
}

#endif

#endif
