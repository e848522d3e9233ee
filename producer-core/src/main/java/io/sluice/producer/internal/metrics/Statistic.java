package io.sluice.producer.internal.metrics;

/** Ways to read a {@link SampleSeries}. The first two cover its whole life, the others its recent window. */
enum Statistic {
    SUM,
    COUNT,
    SUM_PER_SECOND,
    COUNT_PER_SECOND,
    AVERAGE,
    MAX,
    P50,
    P99
}
