package io.sluice.broker.internal.fault;

import io.sluice.protocol.internal.wire.ApiKey;

/**
 * What is known of a request before its body is parsed.
 *
 * @param sizeBytes the length that its frame announces
 * @param loggedInBefore whether its connection has completed a SASL login
 */
public record RequestSummary(ApiKey api, int node, short version, int sizeBytes, boolean loggedInBefore) {}
