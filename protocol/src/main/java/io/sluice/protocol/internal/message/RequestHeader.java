package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ApiKey;
import org.jspecify.annotations.Nullable;

/** What precedes a request's body. The version is the sender's choice, and may be one that we cannot read. */
public record RequestHeader(
        ApiKey apiKey,
        short version,
        int correlationId,
        @Nullable String clientId) {}
