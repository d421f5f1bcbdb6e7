"""Everything that the benchmark can run."""

from tools.bench.programs import Design

SERIAL = Design("00 serial (the plain loop)", "00-unbounded", "serial")
INDEXED = Design("00 indexed", "00-unbounded", "indexed", slow=True)
COROUTINES = Design("00 coroutines", "00-unbounded", "coroutines")
CHANNEL = Design("01 workers", "01-channel-limit", "workers")
JOINED = Design("02 joined", "02-semaphore", "joined", slow=True)
CHUNKS = Design("03 chunks", "03-reusable-pool", "chunks")
BASIC = Design("03 basic", "03-reusable-pool", "basic", slow=True)
ELASTIC = Design("03 elastic", "03-reusable-pool", "elastic")
TYPED = Design("04 typed", "04-func-pool", "typed")
TASKS = Design("04 tasks", "04-func-pool", "tasks")
RING = Design("04 ring", "04-func-pool", "ring")
STREAM = Design("05 stream", "05-batch-results", "stream")
ORDERED = Design("05 ordered", "05-batch-results", "ordered")
ONE_CALLER = Design("06 one-caller", "06-sync-process", "one-caller")
MANY_CALLERS = Design("06 many-callers", "06-sync-process", "many-callers", slow=True)

TBB_GROUP = Design("oneTBB task_group", "bench-tbb", "group")
TBB_GROUP_INLINE = Design("oneTBB task_group, caller works", "bench-tbb", "group-inline")
TBB_QUEUE = Design("oneTBB bounded queue", "bench-tbb", "queue")
TBB_FOR = Design("oneTBB parallel_for (bulk)", "bench-tbb", "parallel-for")
TBB_PIPELINES = [
    Design("oneTBB parallel_pipeline", "bench-tbb", "pipeline"),
    Design("oneTBB parallel_pipeline, caller works", "bench-tbb", "pipeline-inline"),
]
ASIO = Design("Asio post", "bench-asio", "post")
ASIO_FUTURES = Design("Asio, a future per item", "bench-asio", "futures")
ASIO_GET = Design("Asio, post then get", "bench-asio", "post-get", slow=True)
MOODYCAMEL = Design("moodycamel", "bench-moodycamel", "queue")

UNMETERED = Design("the plain loop, no meter", "bench-ours", "unmetered")

POOLS = [CHANNEL, BASIC, ELASTIC, TYPED, TASKS, RING, STREAM, ORDERED, ONE_CALLER, MANY_CALLERS]
PEER_QUEUES = [TBB_GROUP, TBB_GROUP_INLINE, TBB_QUEUE, ASIO, MOODYCAMEL]
QUEUES = [CHANNEL, TYPED, RING, *PEER_QUEUES]
BESIDE_PEERS = [
    *QUEUES, SERIAL, CHUNKS, TBB_FOR, JOINED, BASIC, ELASTIC,
    STREAM, ASIO_FUTURES, ORDERED, *TBB_PIPELINES, ONE_CALLER, ASIO_GET,
]

SEVERAL_SUBMITTERS = [
    Design(TYPED.label, "bench-ours", "typed-several"),
    Design(RING.label, "bench-ours", "ring-several"),
    Design(TBB_GROUP.label, "bench-tbb", "group-several"),
    Design(ASIO.label, "bench-asio", "post-several"),
    Design(MOODYCAMEL.label, "bench-moodycamel", "queue-several"),
]

RING_STEPS = [
    Design("0 the channel", CHANNEL.program, CHANNEL.variant),
    Design("1 a ring, notifying for every item", "bench-ring_steps", "always"),
    Design("2 only when somebody sleeps", "bench-ring_steps", "sleepers"),
    Design("3 one wake-up at a time", "bench-ring_steps", "once"),
    Design("4 head and tail on their own lines", "bench-ring_steps", "apart"),
    Design("5 a pause before the caller parks", "bench-ring_steps", "pause"),
    Design("6 a nap if it parks often", "bench-ring_steps", "nap"),
    Design("7 RingPool, with its whole contract", RING.program, RING.variant),
    Design("step 5, with a mutex in place of the ring", "bench-ring_steps", "locked"),
]

SHARED_POOLS = ["BasicPool", "ElasticPool", "FuncPool", "RingPool", "BatchPool", "SyncPool"]


def used_by(callers: str, pool: str) -> Design:
    """`callers` is "2", "200" or "idle"."""
    return Design(pool, "bench-callers", f"{pool}-{callers}")
