package io.sluice.idempotence.internal.transaction;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;

/** The role of the broker that a request is for, and how to ask any broker who has that role. */
public sealed interface Recipient<R extends Response> permits Coordinator, PartitionLeader {
    /** An address, or why there is none. */
    record Location(ErrorCode error, int nodeId, String host, int port) {
        static Location unknown(ErrorCode error) {
            return new Location(error, -1, "", -1);
        }
    }

    Request<R> lookup();

    short minLookupVersion();

    Location locationIn(R response);
}
