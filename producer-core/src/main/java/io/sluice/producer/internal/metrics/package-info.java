/**
 * Counts what the other parts report, and publishes it as a map, as MBeans and to the adapter. Any thread may record
 * or read, under one short lock; subscribers run on a thread of their own. It calls other parts only through the
 * gauges that they hand in. Read {@code ProducerMetrics} first, then {@code MetricCatalog}.
 */
package io.sluice.producer.internal.metrics;
