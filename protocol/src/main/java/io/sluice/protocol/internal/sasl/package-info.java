/**
 * The client's side of PLAIN, SCRAM and OAUTHBEARER, as tokens in and tokens out. A login is used by one thread at a
 * time, and does no I/O. Start at {@link io.sluice.protocol.internal.sasl.ScramClient}.
 */
package io.sluice.protocol.internal.sasl;
