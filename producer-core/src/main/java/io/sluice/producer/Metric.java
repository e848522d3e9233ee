package io.sluice.producer;

/** One live figure about a producer. Keep the object and ask it again: it is not a snapshot. */
public interface Metric {
    /** What this measures, and for which producer, topic or broker. */
    MetricName metricName();

    /** The value now, as a {@link Double}. An average, maximum or percentile is NaN while it has no recent samples. */
    Object metricValue();
}
