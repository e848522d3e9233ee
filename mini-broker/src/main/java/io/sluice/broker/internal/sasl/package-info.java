/**
 * The broker's side of PLAIN, SCRAM and OAUTHBEARER. It runs on the broker's one thread, and is handed a way to look
 * up credentials. Start at {@link io.sluice.broker.internal.sasl.ServerLogin}.
 */
package io.sluice.broker.internal.sasl;
