// This prints what C exports answer, as JSON. The test adds the rows and a main function.
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// A number past a float's range would become infinite, and so missing.
#define NARROW(x) ((x) > FLT_MAX ? FLT_MAX : (x) < -FLT_MAX ? -FLT_MAX : (float)(x))

static const char *separator = "";

static void open_list(void)
{
    printf("%s[", separator);
    separator = "";
}

static void close_list(void)
{
    printf("]");
    separator = ",";
}

static void print_number(double value)
{
    printf("%s%.17g", separator, value);
    separator = ",";
}

void print_class(const char *label, const float *probabilities, int count)
{
    printf("%s\"", separator);
    for (; *label; label++)
        printf((unsigned char)*label < ' ' || *label == '"' || *label == '\\' ? "\\u%04x" : "%c", *label);
    printf("\"");
    separator = ",";
    for (int i = 0; i < count; i++)
        print_number(probabilities[i]);
}

static double nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

#define RUN(name, rows, print) do { \
    const size_t count = sizeof rows / sizeof *rows; \
    name##_answer answer; \
    separator = "{\"Values\":"; \
    open_list(); \
    for (size_t i = 0; i < count; i++) { \
        name##_predict(&rows[i], &answer); \
        open_list(); \
        print; \
        close_list(); \
    } \
    close_list(); \
    separator = ",\"Nanoseconds\":"; \
    open_list(); \
    for (int repeats = atoi(argv[argc - 1]); repeats > 0; repeats--) { \
        const double start = nanoseconds(); \
        for (size_t i = 0; i < count; i++) \
            name##_predict(&rows[i], &answer); \
        print_number(nanoseconds() - start); \
    } \
    close_list(); \
    puts("}"); \
} while (0)
