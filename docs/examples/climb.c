/* A hill climber that swarmlens can run. It shows all that a program has to do.
 *
 *     cc -o climb climb.c
 *     swarmlens examine 'program:./climb' --set step=0.2
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DIMENSION 1000

static int dimension;
static uint64_t state;

/* Return a random number from 0 to 1, made by SplitMix64. */
static double uniform(void) {
    uint64_t z = (state += 0x9e3779b97f4a7c15u);
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9u;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebu;
    return (double)((z ^ (z >> 31)) >> 11) / 9007199254740992.0;
}

/* Read the next number from swarmlens. If there is none, the run is over. */
static double read_number(void) {
    double number;
    if (scanf("%lf", &number) != 1) exit(0);
    return number;
}

/* Finish a line with the coordinates of a point. Without the flush, swarmlens would never get the line. */
static void send_point(const double *point) {
    for (int d = 0; d < dimension; d++) printf(" %.17g", point[d]);
    printf("\n");
    fflush(stdout);
}

static double evaluate(const double *point) {
    printf("evaluate");
    send_point(point);
    return read_number();
}

int main(int argument_count, char **arguments) {
    double step = 0.1; /* as a share of each range */
    for (int i = 1; i < argument_count; i++) sscanf(arguments[i], "step=%lf", &step);

    double low[MAX_DIMENSION], high[MAX_DIMENSION], best[MAX_DIMENSION], trial[MAX_DIMENSION];
    dimension = (int)read_number();
    long budget = (long)read_number();
    state = (uint64_t)read_number();
    for (int d = 0; d < dimension; d++) low[d] = read_number();
    for (int d = 0; d < dimension; d++) high[d] = read_number();

    for (int d = 0; d < dimension; d++) best[d] = low[d] + uniform() * (high[d] - low[d]);
    double best_value = evaluate(best);

    for (long spent = 1; spent < budget; spent++) {
        for (int d = 0; d < dimension; d++) {
            trial[d] = best[d] + step * (high[d] - low[d]) * (2 * uniform() - 1);
            if (trial[d] < low[d]) trial[d] = low[d];
            if (trial[d] > high[d]) trial[d] = high[d];
        }
        double value = evaluate(trial);
        if (value < best_value) {
            best_value = value;
            memcpy(best, trial, dimension * sizeof(double));
            step *= 1.5; /* longer steps after a success, and shorter ones after a failure */
        } else {
            step *= 0.93;
        }
    }

    printf("result %.17g", best_value);
    send_point(best);
    return 0;
}
