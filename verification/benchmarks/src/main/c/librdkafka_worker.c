/*
 * The comparison's base workload on librdkafka. It talks as the Java worker does: for each line of input, a run's
 * length in milliseconds, it runs and prints a sample.
 *
 * Usage: librdkafka_worker BOOTSTRAP_SERVERS TOPIC FILE_OF_KEY_TAB_VALUE_LINES
 */
#include <librdkafka/rdkafka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_PAYLOADS = 1 << 17, RECORDS_PER_POLL = 1024, FLUSH_LIMIT_MILLIS = 120000 };

static struct payload {
    char *key, *value;
    size_t key_bytes, value_bytes;
} payloads[MAX_PAYLOADS];
static long payload_count;
static long acknowledged;

static void fail(const char *what, const char *why) {
    fprintf(stderr, "librdkafka worker: %s: %s\n", what, why);
    exit(1);
}

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static void load_payloads(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file) fail("cannot read", path);
    char line[1024];
    while (payload_count < MAX_PAYLOADS && fgets(line, sizeof line, file)) {
        char *key = strdup(line);
        char *tab = strchr(key, '\t');
        if (!tab) fail("a line has no tab", path);
        payloads[payload_count++] = (struct payload){key, tab + 1, tab - key, strcspn(tab + 1, "\n")};
    }
    if (payload_count == 0) fail("no records", path);
    fclose(file);
}

static void on_outcome(rd_kafka_t *producer, const rd_kafka_message_t *record, void *unused) {
    if (record->err) fail("a record failed", rd_kafka_err2str(record->err));
    acknowledged++;
}

static rd_kafka_t *open_producer(const char *bootstrap_servers) {
    /* Its defaults, but for the two that make it do the same job as the Java clients. */
    const char *settings[][2] = {
        {"bootstrap.servers", bootstrap_servers}, {"enable.idempotence", "true"}, {"partitioner", "murmur2_random"}};
    char error[512];
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        if (rd_kafka_conf_set(conf, settings[i][0], settings[i][1], error, sizeof error)) fail(settings[i][0], error);
    }
    rd_kafka_conf_set_dr_msg_cb(conf, on_outcome);
    rd_kafka_t *producer = rd_kafka_new(RD_KAFKA_PRODUCER, conf, error, sizeof error);
    if (!producer) fail("cannot start", error);
    return producer;
}

/* Copies the value, because the Java clients also leave the caller free to reuse its arrays. */
static void send_record(rd_kafka_t *producer, rd_kafka_topic_t *topic, const struct payload *record) {
    while (rd_kafka_produce(topic, RD_KAFKA_PARTITION_UA, RD_KAFKA_MSG_F_COPY, record->value, record->value_bytes,
                            record->key, record->key_bytes, NULL)) {
        if (rd_kafka_last_error() != RD_KAFKA_RESP_ERR__QUEUE_FULL) {
            fail("a record was refused", rd_kafka_err2str(rd_kafka_last_error()));
        }
        rd_kafka_poll(producer, 100);
    }
}

static void run(rd_kafka_t *producer, rd_kafka_topic_t *topic, long millis) {
    double start_cpu = seconds(CLOCK_PROCESS_CPUTIME_ID), start = seconds(CLOCK_MONOTONIC);
    long sent = 0;
    acknowledged = 0;
    do {
        for (int i = 0; i < RECORDS_PER_POLL; i++) send_record(producer, topic, &payloads[sent++ % payload_count]);
        rd_kafka_poll(producer, 0);
    } while (seconds(CLOCK_MONOTONIC) - start < millis / 1e3);
    rd_kafka_flush(producer, FLUSH_LIMIT_MILLIS);
    if (acknowledged != sent) fail("flush", "not every record was acknowledged");
    printf("sample RECORDS=%ld CPU=%f THROUGHPUT=%f\n", sent,
           (seconds(CLOCK_PROCESS_CPUTIME_ID) - start_cpu) * 1e6 / sent, sent / (seconds(CLOCK_MONOTONIC) - start));
    fflush(stdout);
}

int main(int argc, char **argv) {
    if (argc == 1) return puts(rd_kafka_version_str()) < 0;
    if (argc != 4) fail("usage", "BOOTSTRAP_SERVERS TOPIC FILE, or nothing for librdkafka's version");
    load_payloads(argv[3]);
    rd_kafka_t *producer = open_producer(argv[1]);
    rd_kafka_topic_t *topic = rd_kafka_topic_new(producer, argv[2], NULL);
    long millis;
    while (scanf("%ld", &millis) == 1) run(producer, topic, millis);
    return 0;
}
