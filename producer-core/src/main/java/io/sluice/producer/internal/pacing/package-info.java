/**
 * Decides when a connection's next Produce request leaves, and how wide the way to a broker is. The classes here have no
 * socket or clock: they are told what was sent and answered, and when. Sender thread only.
 */
package io.sluice.producer.internal.pacing;
