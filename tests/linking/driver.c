/* Calls the kernels of linkers.rs, and walks the stack from inside one. */
#include <stdio.h>
#include <unwind.h>

int weigh(int n);
int pick(size_t k);
int magnitude(int n);
double scale(double x);

static void *beyond;
static int reached;

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *unused) {
    reached |= (void *)_Unwind_GetIP(frame) == beyond;
    return _URC_NO_REASON;
}

int step(int n) {
    _Unwind_Backtrace(visit, 0);
    return 10 * n;
}

__attribute__((noinline)) static int through_generated_frames(int n) {
    beyond = __builtin_return_address(0);
    return weigh(n) + 1;
}

int main(void) {
    int weight = through_generated_frames(-3) - 1;
    printf("%d %d %d %d %.2f %d %d", weight, pick(0), pick(1), pick(2), scale(3),
           magnitude(-9), reached);
    return 0;
}
