/**
 * {@code sluice produce}. The main thread reads and sends, the producer's callback thread files the outcomes, and a
 * third draws the progress bar. It sends through the producer's public API. Read {@code ProduceRun} first, then
 * {@code ReadLoop} and {@code RecordSender}.
 */
package io.sluice.cli.internal.produce;
