/**
 * {@code sluice perf}. The main thread sends, through the producer's public API, and the callback thread records
 * latencies. Read {@code PerfRun} first.
 */
package io.sluice.cli.internal.perf;
