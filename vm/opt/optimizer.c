/* Runs the passes over a function or a chunk. */
#include "vm/opt/optimizer.h"

#include "vm/bytecode/listing.h"
#include "vm/opt/guards.h"
#include "vm/opt/output.h"
#include "vm/opt/passes.h"
#include "vm/opt/remarks.h"
#include "vm/runtime/error.h"

typedef struct Pass {
    const char *name;
    void (*run)(Session *session, Body *body);
} Pass;

/* `sweep` is about all bodies at once, and the linker fuses. */
static const Pass passes[] = {
    {"resolve", pass_resolve}, {"infer", pass_infer},   {"collect", pass_collect},
    {"clone", pass_clone},     {"inline", pass_inline}, {"fold", pass_fold},
    {"prune", pass_prune},     {"sweep", NULL},         {"fuse", NULL}};

enum {
    PASS_INLINE = 4, /* the passes before it can find further bodies */
    PASS_SWEEP = 7,
    PASS_FUSE
};

typedef struct Job {
    Session session;
    Proto *proto;
    bool covers_chunk;
    Linker *link;
    VECTOR(Guards *) functions;
    Code *entry;
} Job;

const char *optimizer_pass_name(int index)
{
    return index < (int)COUNT_OF(passes) ? passes[index].name : NULL;
}

/* Whether this session is the one that makes the body, and so reports on it. */
static bool is_new(const Body *body)
{
    return !body->code;
}

static void print_after(const Session *session, int pass, const Body *body)
{
    if (is_new(body) && output_is_wanted(session->vm, passes[pass].name, body->proto))
        output_print(passes[pass].name, body);
}

static void run_pass(Session *session, int pass, Body *body)
{
    int known = session->bodies.count;
    if (body->nodes && (!body_is_too_long(body) || passes[pass].run == pass_collect))
        passes[pass].run(session, body);
    print_after(session, pass, body);
    for (int i = known; i < session->bodies.count; i++)
        print_after(session, pass, session->bodies.items[i]);
}

static void run_passes(Session *session)
{
    for (int i = 0; i < session->bodies.count; i++)
        for (int pass = 0; pass < PASS_INLINE; pass++)
            run_pass(session, pass, session->bodies.items[i]);
    for (int pass = PASS_INLINE; pass < PASS_SWEEP; pass++)
        for (int i = 0; i < session->bodies.count; i++)
            run_pass(session, pass, session->bodies.items[i]);
}

/* Returns whether that is news. */
static bool mark(Body *body, bool is_live)
{
    bool is_news = !body->is_used || (is_live && !body->is_live);
    body->is_used = true;
    body->is_live |= is_live;
    return is_news;
}

static bool mark_callees(const Body *body)
{
    bool is_news = false;
    for (const Call *call = body->calls; call; call = call->next)
        if (call->target)
            is_news |= mark(call->target, false);
    for (int i = 0; body->is_live && i < body->count; i++)
        if (node_calls_clone(&body->nodes[i]))
            is_news |= mark(body->nodes[i].call->target, true);
    return is_news;
}

/* Finds the bodies that something still enters. */
static void sweep(Job *job)
{
    for (int i = 0; i < job->functions.count; i++) {
        Guards *guards = job->functions.items[i];
        guards_choose(guards);
        mark(guards->generic, !body_is_too_long(guards->generic));
        for (int j = 0; j < guards->count; j++)
            if (guards->calls[j].target)
                mark(guards->calls[j].target, true);
    }
    for (bool is_news = true; is_news;) {
        is_news = false;
        for (int i = 0; i < job->session.bodies.count; i++) {
            const Body *body = job->session.bodies.items[i];
            is_news |= body->is_used && is_new(body) && mark_callees(body);
        }
    }
}

/* The report on a chunk has the annotated guards. The others are known only once calls are seen. */
static void report(const Job *job)
{
    const Session *session = &job->session;
    for (int pass = PASS_SWEEP; pass <= PASS_FUSE; pass++)
        for (int i = 0; i < session->bodies.count; i++)
            if (session->bodies.items[i]->is_live)
                print_after(session, pass, session->bodies.items[i]);
    if (!session->vm->options.remarks)
        return;
    for (int i = 0; i < job->functions.count; i++) {
        const Guards *guards = job->functions.items[i];
        for (int j = job->covers_chunk ? 0 : guards->annotated_count; j < guards->count; j++)
            remark_on_guard(session->vm, &guards->calls[j]);
    }
    for (int i = 0; i < session->bodies.count; i++) {
        const Body *body = session->bodies.items[i];
        for (const Call *call = body->calls; call && body->is_used && is_new(body);
             call = call->next)
            remark_on_call(session->vm, body, call);
    }
}

static void add_function(Job *job, Proto *proto)
{
    for (uint32_t i = 0; job->covers_chunk && i < proto->child_count; i++)
        add_function(job, proto->children[i]);
    Guards *guards = arena_allocate(&job->session.arena, sizeof(Guards));
    guards_propose(&job->session, proto, guards);
    VECTOR_ADD(&job->session.arena, job->functions, guards);
}

static void run_job(Vm *vm, void *data)
{
    Job *job = data;
    add_function(job, job->proto);
    run_passes(&job->session);
    sweep(job);
    report(job);
    output_install(&job->session, job->link);
    if (job->covers_chunk)
        return;
    job->entry = guards_install(vm, job->functions.items[0]);
    if (job->entry->kind != CODE_GUARDS)
        return;
    job->link(vm, job->entry);
    if (output_is_wanted(vm, passes[PASS_FUSE].name, job->proto)) {
        printf("-- after %s\n", passes[PASS_FUSE].name);
        listing_print_code(stdout, job->entry);
    }
}

static Code *optimize(Vm *vm, Proto *proto, bool covers_chunk, Linker *link)
{
    Job job = {.session = {.vm = vm, .arena.vm = vm},
               .proto = proto,
               .covers_chunk = covers_chunk,
               .link = link};
    /* A message handler, or a variable's __close, may grow hot while an error is under way. */
    Value error = vm->error;
    bool error_is_final = vm->error_is_final;
    error_protect(vm, run_job, &job);
    vm->error = error;
    vm->error_is_final = error_is_final;
    arena_free(&job.session.arena);
    for (size_t i = 0; i < COUNT_OF(job.session.flow_arenas); i++)
        arena_free(&job.session.flow_arenas[i]);
    return job.entry;
}

Code *optimize_function(Vm *vm, Proto *proto, Linker *link)
{
    return proto->source_code->count > BODY_SIZE_LIMIT ? NULL : optimize(vm, proto, false, link);
}

void optimize_chunk(Vm *vm, Proto *chunk, Linker *link)
{
    optimize(vm, chunk, true, link);
}
