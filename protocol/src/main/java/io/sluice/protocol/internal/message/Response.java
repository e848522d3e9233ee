package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.Struct;

/** The body of a response. */
public interface Response extends Struct {
    /** How long the broker will not read from this connection because of a quota (KIP-219). */
    default int throttleTimeMs() {
        return 0;
    }
}
