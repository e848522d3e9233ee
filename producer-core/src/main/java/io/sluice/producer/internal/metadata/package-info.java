/**
 * What the producer knows of the cluster: its brokers, each topic's leaders, and when to ask again.
 *
 * <p>Sender thread only; other threads see the routes and the summary that it publishes. It uses connections and reads
 * the accumulator's topics, and leaves records to its listener. Read {@link io.sluice.producer.internal.metadata.Metadata}
 * first.
 */
package io.sluice.producer.internal.metadata;
