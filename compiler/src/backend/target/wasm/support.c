/* What the driver needs of a machine, from the functions that host.js gives a module. */

void hostFail(const char *complaint);
int hostRead(void *data, size_t bytes);
void hostWrite(const void *data, size_t bytes);
double hostNanoseconds(void);

static void require(int holds, const char *complaint) {
    if (!holds) hostFail(complaint);
}

static void *allocate(size_t bytes) {
    enum { page = 1 << 16 };
    size_t first = __builtin_wasm_memory_grow(0, bytes / page + 1);
    require(first != (size_t)-1, "out of memory");
    return (void *)(first * page);
}

static void receive(void *data, size_t bytes) { require(hostRead(data, bytes), "cannot read the inputs"); }

static void reply(const void *data, size_t bytes) { hostWrite(data, bytes); }

typedef int64_t moment;

static moment now(void) { return (moment)hostNanoseconds(); }

static int64_t between(moment start, moment end) { return end - start; }

/* The stack is measured only on a board. */
static void paint_stack(void) {}
static int64_t stack_used(void) { return 0; }

int main(void);

__attribute__((export_name("start"))) int start(void) { return main(); }
